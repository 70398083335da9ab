//! Reads YAML into a tree in which every node knows its place; start at [`parse`].
//!
//! We build on the parser's events and not on `serde`, which stops at the first error and forgets
//! how a scalar was spelt. Aliases are refused, so the tree is never larger than the text.

mod origin;
mod report;
mod syntax;
mod typed;

use std::borrow::Cow;
use std::collections::HashSet;

use granit_parser::{Event, Parser, ScalarKind, StrInput};
use picket_event::LIMITS;
use picket_expr::{Diagnostic, Span};

pub use origin::{Alignment, Origin};
pub use report::{Report, cited, error};
pub use syntax::USE_A_BLOCK;
pub use typed::{Entry, Keys};

/// A value and the bytes of the file that state it.
#[derive(Debug)]
pub struct Node<'a> {
    pub kind: NodeKind<'a>,
    pub span: Span,
}

#[derive(Debug)]
pub enum NodeKind<'a> {
    Null,
    /// Its spelling is kept: only the key says whether `1.0` is a number or a version.
    Scalar(Cow<'a, str>, ScalarKind),
    List(Vec<Node<'a>>),
    /// In the order written, each key once.
    Map(Vec<Pair<'a>>),
}

#[derive(Debug)]
pub struct Pair<'a> {
    pub key: Cow<'a, str>,
    pub key_span: Span,
    pub value: Node<'a>,
}

/// The one document in `text`, unless the text is too broken to hold one.
pub fn parse<'a>(text: &'a str, report: &mut Report) -> Option<Node<'a>> {
    read(text, 1, report)?.pop()
}

/// The same for a text that may hold several. There is at least one.
pub fn parse_all<'a>(text: &'a str, report: &mut Report) -> Option<Vec<Node<'a>>> {
    read(text, usize::MAX, report)
}

fn read<'a>(text: &'a str, most: usize, report: &mut Report) -> Option<Vec<Node<'a>>> {
    if text.len() > LIMITS.rule_file_bytes {
        return report.refuse(too_large());
    }
    let options = granit_parser::options! {
        emit_comments: false,
        emit_unresolved_aliases: true,
        block_scalar_eof_without_line_feed: true,
    };
    Builder { text, events: Parser::new_from_str_with_options(text, options), report }
        .documents(most)
}

/// The bytes of each document in `text`, so that one can be parsed though another is broken.
///
/// YAML lets no value hold a line that starts with `---` and a blank, so no parser is needed.
pub fn documents(text: &str) -> Vec<Span> {
    let (mut documents, mut start, mut at, mut is_filled) = (Vec::new(), 0, 0, false);
    for line in text.split_inclusive(['\n', '\r']) {
        let after = |mark| line.strip_prefix(mark).filter(|it| !it.starts_with(|c| c > ' '));
        if after("---").is_some() && is_filled {
            documents.push(start..at);
            (start, is_filled) = (at, false);
        }
        let rest = after("---").or(after("...")).unwrap_or(line).trim_start();
        is_filled |= !(rest.is_empty() || rest.starts_with('#') || line.starts_with('%'));
        at += line.len();
    }
    documents.extend(is_filled.then_some(start..at));
    documents
}

/// The error for a file that is past the limit.
pub fn too_large() -> Diagnostic {
    let message = format!("the file is larger than {} MiB", LIMITS.rule_file_bytes >> 20);
    Diagnostic::error("file-too-large", message, 0..0)
}

impl<'a> Node<'a> {
    /// The pair with this key, if this is a map that has one.
    pub fn pair(&self, key: &str) -> Option<&Pair<'a>> {
        let NodeKind::Map(pairs) = &self.kind else { return None };
        pairs.iter().find(|pair| pair.key == key)
    }

    /// Where to point at the node without underlining many lines.
    pub fn head(&self) -> &Span {
        match &self.kind {
            NodeKind::Map(pairs) => pairs.first().map_or(&self.span, |pair| &pair.key_span),
            NodeKind::List(items) => items.first().map_or(&self.span, Node::head),
            NodeKind::Null | NodeKind::Scalar(..) => &self.span,
        }
    }
}

/// Each method gives `None` after an error that nothing can be read past.
struct Builder<'a, 'r> {
    text: &'a str,
    events: Parser<'a, StrInput<'a>>,
    report: &'r mut Report,
}

impl<'a> Builder<'a, '_> {
    fn documents(mut self, most: usize) -> Option<Vec<Node<'a>>> {
        let mut roots = Vec::new();
        loop {
            let (event, span) = self.next()?;
            if matches!(event, Event::StreamEnd { .. }) {
                let empty = || error("empty-file", "the file is empty or all comments", &(0..0));
                return if roots.is_empty() { self.report.refuse(empty()) } else { Some(roots) };
            } else if !event.is_node() {
                continue;
            }
            let node = self.node(event, span, 0)?;
            match node.kind {
                // A stray `---` starts a document with nothing in it.
                NodeKind::Null => {}
                _ if roots.len() < most => roots.push(node),
                _ => {
                    let second = error("multiple-documents", "a second YAML document", node.head());
                    self.report.add(second.help("give it a file of its own"));
                    return Some(roots);
                }
            }
        }
    }

    fn next(&mut self) -> Option<(Event<'a>, Span)> {
        let refusal = match self.events.next_event()? {
            Err(error) => syntax::explain(&error, self.text),
            Ok((event, span)) => match event.tag().filter(|tag| tag.core_suffix().is_none()) {
                Some(_) => syntax::tag(span.tag_span().unwrap_or(span).byte_range()?),
                None => return Some((event, span.byte_range()?)),
            },
        };
        self.report.refuse(refusal)
    }

    fn node(&mut self, event: Event<'a>, span: Span, depth: usize) -> Option<Node<'a>> {
        match event {
            Event::Scalar { value, style, .. } => Some(self.scalar(value, style.kind(), span)),
            Event::SequenceStart { .. } | Event::MappingStart { .. }
                if depth == LIMITS.yaml_nesting =>
            {
                self.report.refuse(syntax::too_deep(span))
            }
            Event::SequenceStart { .. } => {
                let (items, span) = self.children(span, depth)?;
                Some(Node { kind: NodeKind::List(items), span })
            }
            Event::MappingStart { .. } => {
                let (keys_and_values, span) = self.children(span, depth)?;
                Some(Node { kind: NodeKind::Map(self.pairs(keys_and_values)), span })
            }
            _ => self.report.refuse(
                Diagnostic::error("yaml-alias", "YAML aliases are not allowed", span)
                    .help("write the value out, or quote it if the `*` is part of the text"),
            ),
        }
    }

    fn scalar(&mut self, value: Cow<'a, str>, style: ScalarKind, span: Span) -> Node<'a> {
        // The span of a block runs on to whatever follows it.
        let written = self.text.get(span.clone()).unwrap_or_default().trim_ascii_end();
        if matches!(style, ScalarKind::Plain)
            && let Some(warning) = syntax::mistaken_for_text(written, span.start)
        {
            self.report.add(warning);
        }
        let kind = match (style, &*value) {
            (ScalarKind::Plain, "" | "~" | "null" | "Null" | "NULL") => NodeKind::Null,
            _ => NodeKind::Scalar(value, style),
        };
        Node { kind, span: span.start..span.start + written.len() }
    }

    /// The nodes up to the end of the collection that opens at `span`, and the span of all of it.
    fn children(&mut self, mut span: Span, depth: usize) -> Option<(Vec<Node<'a>>, Span)> {
        let mut children = Vec::new();
        loop {
            let (event, at) = self.next()?;
            if matches!(event, Event::SequenceEnd { .. } | Event::MappingEnd { .. }) {
                let is_bracket = matches!(self.text.get(at.clone()), Some("]" | "}"));
                return Some((children, if is_bracket { span.start..at.end } else { span }));
            }
            let child = self.node(event, at, depth + 1)?;
            span.end = span.end.max(child.span.end);
            children.push(child);
        }
    }

    fn pairs(&mut self, keys_and_values: Vec<Node<'a>>) -> Vec<Pair<'a>> {
        let (mut pairs, mut seen) = (Vec::new(), HashSet::new());
        let mut nodes = keys_and_values.into_iter();
        while let (Some(Node { kind, span }), Some(value)) = (nodes.next(), nodes.next()) {
            match kind {
                NodeKind::Scalar(key, _) if seen.insert(key.clone()) => {
                    pairs.push(Pair { key, key_span: span, value });
                }
                NodeKind::Scalar(key, _) => {
                    let message = format!("{} is set twice", cited(&key));
                    self.report.add(error("duplicate-key", message, &span));
                }
                _ => self.report.add(error("invalid-key", "a key must be a name", &span)),
            }
        }
        pairs
    }
}
