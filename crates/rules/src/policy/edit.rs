//! Changes one setting in the text of a policy or of a rule; see [`with_mode`].
//!
//! Writing the policy out again would lose its comments and its layout, so the text is changed in
//! one place. YAML has more layouts than are worth knowing here: the result is read back instead.

use picket_expr::Span;

use super::{Mode, OnError, Policy};
use crate::Source;
use crate::report::Report;
use crate::yaml::{self, Node, NodeKind};

/// The text of a valid policy in which `id`, which may be a pattern, has this mode. There is none
/// if the layout is too unusual.
pub fn with_mode(text: &str, id: &str, mode: Mode) -> Option<String> {
    let root = yaml::parse(text, &mut Report::default())?;
    let key = if id.starts_with(['*', '-']) { format!("\"{id}\"") } else { id.to_owned() };
    let layout @ Layout { line_end, .. } = Layout::of(text);
    let change = match root.pair("modes") {
        None if layout.is_flow(&root) => layout.add(&root, &format!("modes: {{{key}: {mode}}}")),
        None => {
            let indent = layout.indent(root.head());
            layout.add(&root, &format!("modes:{line_end}{indent}  {key}: {mode}"))
        }
        Some(modes) => match (&modes.value.kind, modes.value.pair(id)) {
            (_, Some(pair)) => (pair.value.span.clone(), mode.to_string()),
            (NodeKind::Map(_), None) => layout.add(&modes.value, &format!("{key}: {mode}")),
            _ if matches!(text.get(modes.value.span.clone())?, "~" | "null" | "Null" | "NULL") => {
                (modes.value.span.clone(), format!("{{{key}: {mode}}}"))
            }
            _ => {
                let indent = layout.indent(&modes.key_span);
                layout.line_after(modes.key_span.end, &format!("{indent}  {key}: {mode}"))
            }
        },
    };
    let (edited, policy) = layout.apply(change)?;
    policy.modes.iter().any(|(ids, set)| ids.text == id && *set == mode).then_some(edited)
}

/// The same for `on_limit`, except that one which is there stays as it is.
pub fn with_on_limit(text: &str, on_limit: OnError) -> Option<String> {
    let (root, layout) = (yaml::parse(text, &mut Report::default())?, Layout::of(text));
    if root.pair("on_limit").is_some() {
        return Some(text.into());
    }
    let (edited, policy) = layout.apply(layout.add(&root, &format!("on_limit: {on_limit}")))?;
    (policy.on_limit >= on_limit).then_some(edited)
}

/// The text of a valid CEL rule with these values of `enabled` and `enforce`. A key is added only if
/// its absence would say otherwise.
pub fn with_switches(text: &str, enabled: bool, enforce: bool) -> Option<String> {
    let switches = [("enabled", enabled, true), ("enforce", enforce, false)];
    switches.into_iter().try_fold(text.to_owned(), |text, (key, value, usual)| {
        let (root, layout) = (yaml::parse(&text, &mut Report::default())?, Layout::of(&text));
        let (span, new) = match root.pair(key) {
            Some(pair) if pair.value.span.is_empty() => return None,
            Some(pair) => (pair.value.span.clone(), value.to_string()),
            None if value == usual => return Some(text.clone()),
            None if layout.is_flow(&root) => layout.add(&root, &format!("{key}: {value}")),
            // The last key is often a block, which would swallow what follows a comment.
            None => {
                let severity = root.pair("severity")?;
                layout.line_after(
                    severity.value.span.end,
                    &format!("{}{key}: {value}", layout.indent(&severity.key_span)),
                )
            }
        };
        let edited = [text.get(..span.start)?, &new, text.get(span.end..)?].concat();
        let read = yaml::parse(&edited, &mut Report::default())?;
        let is_right =
            yaml::Entry::from(read.pair(key)?).flag(&mut Report::default()) == Some(value);
        drop(read);
        is_right.then_some(edited)
    })
}

/// Each change is the bytes to replace, and what takes their place.
#[derive(Clone, Copy)]
struct Layout<'t> {
    text: &'t str,
    line_end: &'static str,
}

impl<'t> Layout<'t> {
    fn of(text: &'t str) -> Self {
        Self { text, line_end: if text.contains("\r\n") { "\r\n" } else { "\n" } }
    }

    /// The changed text and what it says, if it is valid.
    fn apply(&self, (span, new): (Span, String)) -> Option<(String, Policy)> {
        let edited = [self.text.get(..span.start)?, &new, self.text.get(span.end..)?].concat();
        let policy = Policy::parse(&Source::new("", &edited), &mut Vec::new())?;
        Some((edited, policy))
    }

    /// Adds a pair to a map.
    fn add(&self, map: &Node<'_>, pair: &str) -> (Span, String) {
        if self.is_flow(map) {
            let has_pairs = matches!(&map.kind, NodeKind::Map(pairs) if !pairs.is_empty());
            let inside = map.span.start + 1;
            (inside..inside, [pair, if has_pairs { ", " } else { "" }].concat())
        } else {
            self.line_after(map.span.end, &[self.indent(map.head()), pair].concat())
        }
    }

    /// Adds a line below the one that has the byte at `offset`, and so below its comment.
    fn line_after(&self, offset: usize, line: &str) -> (Span, String) {
        let rest = &self.text[offset..];
        let end = offset + rest.find(['\r', '\n']).unwrap_or(rest.len());
        (end..end, [self.line_end, line].concat())
    }

    fn is_flow(&self, map: &Node<'_>) -> bool {
        self.text[map.span.start..].starts_with('{')
    }

    fn indent(&self, key: &Span) -> &str {
        let before = &self.text[..key.start];
        &before[before.trim_end_matches(' ').len()..]
    }
}
