//! Takes values of a known type out of the tree; start at [`Keys`].
//!
//! Each method reports what is wrong and gives `None`, so that its caller can go on to the next
//! key. What is accepted follows Go's YAML decoder, which numbat's rule files were written for: any
//! scalar is text, a key with no value is not set, and `yes` is true.

use std::ops::RangeInclusive;

use granit_parser::ScalarKind;
use picket_event::text;
use picket_expr::{Diagnostic, Span};

use super::{Node, NodeKind, Origin, Pair};
use crate::report::{Report, cited, error};

/// A map whose keys come from a closed set.
#[derive(Debug)]
pub struct Keys<'a> {
    node: &'a Node<'a>,
    /// Such as "the rule".
    what: &'static str,
    /// What unknown keys were taken to mean. They are not reported again as missing.
    misspelt: Vec<&'static str>,
}

/// A key that is set, or an item of its list.
#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    pub key: &'a str,
    pub key_span: &'a Span,
    pub node: &'a Node<'a>,
    is_item: bool,
}

impl<'a> Keys<'a> {
    /// Reports `node` unless it is a map, and each of its keys that is not `known`.
    pub fn of(
        node: &'a Node<'a>,
        what: &'static str,
        known: &[&'static str],
        report: &mut Report,
    ) -> Option<Self> {
        let NodeKind::Map(pairs) = &node.kind else {
            let message = format!("{what} must be a map of keys, not {}", described(node));
            return report.refuse(error("wrong-type", message, node.head()).help(choice(known)));
        };
        let mut misspelt = Vec::new();
        for Pair { key, key_span, .. } in pairs.iter().filter(|pair| !known.contains(&&*pair.key)) {
            if report.is_full() {
                return None;
            }
            let meant = text::nearest(key, known.iter().copied());
            let unknown =
                error("unknown-key", format!("unknown key {} in {what}", cited(key)), key_span);
            report.add(unknown.help(choice(known)).suggest(key, meant));
            misspelt.extend(meant);
        }
        Some(Self { node, what, misspelt })
    }

    /// The same for a map that may have any other key too.
    pub fn open(node: &'a Node<'a>, what: &'static str, report: &mut Report) -> Option<Self> {
        if !matches!(node.kind, NodeKind::Map(_)) {
            let message = format!("{what} must be a map of keys, not {}", described(node));
            return report.refuse(error("wrong-type", message, node.head()));
        }
        Some(Self { node, what, misspelt: Vec::new() })
    }

    /// Every key in the order written, those with no value too.
    pub fn entries(&self) -> impl Iterator<Item = Entry<'a>> + use<'a> {
        let pairs = if let NodeKind::Map(pairs) = &self.node.kind { &pairs[..] } else { &[] };
        pairs.iter().map(Entry::from)
    }

    pub fn get(&self, key: &str) -> Option<Entry<'a>> {
        self.node.pair(key).map(Entry::from).filter(|it| !matches!(it.node.kind, NodeKind::Null))
    }

    /// The texts in a list that may be absent.
    pub fn texts(&self, key: &str, report: &mut Report) -> Vec<String> {
        let items = self.get(key).and_then(|it| it.items(report)).into_iter().flatten();
        items.filter_map(|it| it.filled(report)).map(Into::into).collect()
    }

    pub fn require(&self, key: &str, report: &mut Report) -> Option<Entry<'a>> {
        self.require_any(&[key], report);
        self.get(key)
    }

    /// Reports an error unless at least one of `keys` is set.
    pub fn require_any(&self, keys: &[&str], report: &mut Report) {
        if keys.iter().any(|key| self.get(key).is_some() || self.misspelt.contains(key)) {
            return;
        }
        if let Some(Pair { key, key_span, .. }) = keys.iter().find_map(|key| self.node.pair(key)) {
            report.add(error("empty-value", format!("`{key}` has no value"), key_span));
        } else {
            let message = format!("{} needs `{}`", self.what, keys.join("` or `"));
            report.add(error("missing-key", message, self.node.head()));
        }
    }
}

impl<'a> From<&'a Pair<'a>> for Entry<'a> {
    fn from(Pair { key, key_span, value }: &'a Pair<'a>) -> Self {
        Self { key, key_span, node: value, is_item: false }
    }
}

impl<'a> Entry<'a> {
    /// A problem with the value, in a sentence that goes on from its key.
    pub fn error(self, code: &'static str, complaint: &str) -> Diagnostic {
        let (subject, span) = match self.node.kind {
            _ if self.is_item => ("each item of ", self.node.head()),
            NodeKind::Scalar(..) => ("", &self.node.span),
            _ => ("", self.key_span),
        };
        error(code, format!("{subject}`{}` {complaint}", self.key), span)
    }

    pub fn text(self, report: &mut Report) -> Option<&'a str> {
        self.styled_text(report).map(|(text, _)| text)
    }

    /// Text that is not blank.
    pub fn filled(self, report: &mut Report) -> Option<&'a str> {
        self.located(report).map(|(text, _)| text)
    }

    /// Text that is not blank, and how it is written.
    pub fn located(self, report: &mut Report) -> Option<(&'a str, Origin)> {
        let (text, style) = self.styled_text(report)?;
        if text.trim().is_empty() {
            return report.refuse(self.error("empty-value", "cannot be blank"));
        }
        Some((text, Origin { style, span: self.node.span.clone() }))
    }

    /// The value of a `words!` enum, given its `NAMES` and `parse`.
    pub fn word<T>(
        self,
        names: &[&str],
        parse: fn(&str) -> Option<T>,
        report: &mut Report,
    ) -> Option<T> {
        let word = self.text(report)?;
        parse(word).or_else(|| {
            let unknown = self.error("unknown-value", &format!("cannot be {}", cited(word)));
            report.refuse(unknown.help(choice(names)).suggest(word, names.iter().copied()))
        })
    }

    pub fn flag(self, report: &mut Report) -> Option<bool> {
        const EXPECTED: &str = "`true` or `false`";
        let (word, style) = self.scalar(EXPECTED, report)?;
        let meant = match &*word.to_ascii_lowercase() {
            "true" if style == ScalarKind::Plain => return Some(true),
            "false" if style == ScalarKind::Plain => return Some(false),
            "true" | "false" => return report.refuse(self.quoted(EXPECTED)),
            "yes" | "y" | "on" => true,
            "no" | "n" | "off" => false,
            _ => return report.refuse(self.wrong_type(EXPECTED)),
        };
        let message = format!("`{word}` is read as `{meant}` here, but as text by most YAML tools");
        let warning = Diagnostic::warning("loose-boolean", message, self.node.span.clone());
        report.add(warning.help(format!("write `{meant}`")));
        Some(meant)
    }

    pub fn number(self, range: RangeInclusive<u32>, report: &mut Report) -> Option<u32> {
        let expected = format!("a whole number from {} to {}", range.start(), range.end());
        let (digits, style) = self.scalar(&expected, report)?;
        match digits.parse::<i128>().map(u32::try_from) {
            Err(_) => report.refuse(self.wrong_type(&expected)),
            Ok(_) if style != ScalarKind::Plain => report.refuse(self.quoted(&expected)),
            Ok(Ok(number)) if range.contains(&number) => Some(number),
            Ok(_) => report.refuse(self.error("out-of-range", &format!("must be {expected}"))),
        }
    }

    pub fn items(
        self,
        report: &mut Report,
    ) -> Option<impl ExactSizeIterator<Item = Self> + use<'a>> {
        let NodeKind::List(items) = &self.node.kind else {
            let help = "put each item on a line of its own that starts with `- `";
            return report.refuse(self.wrong_type("a list").help(help));
        };
        Some(items.iter().map(move |node| Self { node, is_item: true, ..self }))
    }

    /// The items of a list, or else the value itself.
    pub fn one_or_more(self) -> Vec<Self> {
        match &self.node.kind {
            NodeKind::List(items) => {
                items.iter().map(|node| Self { node, is_item: true, ..self }).collect()
            }
            _ => vec![self],
        }
    }

    pub fn wrong_type(self, expected: &str) -> Diagnostic {
        self.error("wrong-type", &format!("must be {expected}, not {}", described(self.node)))
    }

    fn quoted(self, expected: &str) -> Diagnostic {
        self.error("wrong-type", &format!("must be {expected}, not text")).help("remove the quotes")
    }

    fn styled_text(self, report: &mut Report) -> Option<(&'a str, ScalarKind)> {
        if matches!(self.node.kind, NodeKind::Map(_) | NodeKind::List(_)) {
            let help = "quote text that holds `: ` or starts with `[`, `{` or `- `";
            return report.refuse(self.wrong_type("text").help(help));
        }
        self.scalar("text", report)
    }

    fn scalar(self, expected: &str, report: &mut Report) -> Option<(&'a str, ScalarKind)> {
        match &self.node.kind {
            NodeKind::Scalar(text, style) => Some((text, *style)),
            _ => report.refuse(self.wrong_type(expected)),
        }
    }
}

fn described(node: &Node<'_>) -> String {
    match &node.kind {
        NodeKind::Null => "empty".to_owned(),
        NodeKind::Scalar(text, _) => cited(text),
        NodeKind::List(_) => "a list".to_owned(),
        NodeKind::Map(_) => "a map".to_owned(),
    }
}

fn choice(names: &[&str]) -> String {
    format!("expected {}`{}`", if names.len() > 1 { "one of " } else { "" }, names.join("`, `"))
}
