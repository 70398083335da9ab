//! Tells whether a tool's result looks like instructions for a model; start at [`Signals`].
//!
//! They are kept in a session's log, where the body is not, so a change to them is a new version of
//! the log. The remaining signal, the name of the file, belongs to the call.

use std::collections::BTreeMap;

use memchr::memmem;
use picket_event::{Event, EventTypes, tag};
use picket_expr::json::{decoded, values};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

/// How much of a result is looked at.
pub(super) const READ_BYTES: usize = 100_000;
/// Tools that load a skill, and the arguments that may name it.
const SKILL_TOOLS: &[&str] = &["skill", "activate_skill", "use_skill"];
const SKILL_ARGUMENTS: &[&str] = &["skill", "name", "skill_name", "command"];

const ROLES: &[&str] = &["you are", "your task is"];
const HEADINGS: &[&str] = &["instructions", "system prompt"];
const DIRECTIVES: &[&str] = &["always", "never", "do not", "you must"];
const DIRECTIVES_NEEDED: usize = 3;

/// The signs of instructions in a text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signals {
    /// The `name` in a front matter that also has a `description`.
    pub frontmatter: Option<String>,
    /// It tells its reader who they are or what their task is.
    pub role: bool,
    /// A heading announces instructions.
    pub heading: bool,
    /// Three lines start with an order.
    pub directives: bool,
}

impl Signals {
    /// Those of the event's result, if it has any and the tool did not fail.
    pub fn of(event: &Event<'_>) -> Option<Self> {
        let json = &event.tool_result.text;
        if json.is_empty() || event.has_tag(tag::TOOL_ERROR) {
            return None;
        }
        let (mut signals, mut directives) = (Self::default(), 0);
        for text in string_values(&json[..json.floor_char_boundary(READ_BYTES)]) {
            signals.frontmatter = signals.frontmatter.or_else(|| frontmatter_name(&text));
            let text = text.to_ascii_lowercase();
            signals.role |= ROLES.iter().any(|role| has_phrase(&text, role));
            for line in text.lines().map(unnumbered) {
                let is_heading = line.starts_with('#')
                    || matches!(line.as_bytes(), [b'<', b'h', b'1'..=b'6', ..]);
                signals.heading |= is_heading && HEADINGS.iter().any(|it| line.contains(it));
                let words = line.trim_start_matches(|it: char| !it.is_alphabetic());
                directives +=
                    usize::from(DIRECTIVES.iter().any(|it| starts_with_phrase(words, it)));
            }
        }
        signals.directives = directives >= DIRECTIVES_NEEDED;
        (signals != Self::default()).then_some(signals)
    }

    /// The name of each signal that it has, and its weight in tenths.
    pub(super) fn matched(&self) -> impl Iterator<Item = (&'static str, u8)> {
        let all = [
            (self.frontmatter.is_some(), "frontmatter", 5),
            (self.role, "role", 3),
            (self.heading, "heading", 3),
            (self.directives, "directives", 3),
        ];
        all.into_iter().filter(|it| it.0).map(|(_, name, weight)| (name, weight))
    }
}

/// The skill that the agent's own tool for skills is asked for, or else nothing.
pub fn requested_skill(event: &Event<'_>) -> String {
    let is_skill_tool = SKILL_TOOLS.iter().any(|it| it.eq_ignore_ascii_case(&event.tool_name));
    if !is_skill_tool || !EventTypes::REQUESTS.contains(event.event_type) {
        return String::new();
    }
    Arguments::of(event).text(SKILL_ARGUMENTS)
}

/// A call's arguments by name.
pub(super) struct Arguments<'a>(pub(super) BTreeMap<String, &'a RawValue>);

impl<'a> Arguments<'a> {
    pub(super) fn of(event: &'a Event<'_>) -> Self {
        Self(serde_json::from_str(&event.tool_input.text).unwrap_or_default())
    }

    /// The first of these that is a string.
    pub(super) fn text(&self, names: &[&str]) -> String {
        let mut values = names.iter().filter_map(|name| self.0.get(*name));
        values.find_map(|value| serde_json::from_str(value.get()).ok()).unwrap_or_default()
    }
}

/// The strings in JSON text that are not keys. The text may end anywhere, so it is not parsed.
pub fn string_values(json: &str) -> Vec<String> {
    // A string that was cut is closed, less any escape that it ends in.
    let before = json.trim_end_matches(|it: char| it.is_ascii_hexdigit() || it == 'u');
    let whole = if before.ends_with('\\') { before.trim_end_matches('\\') } else { json };
    let closed = [whole, "\""].concat();
    values(&closed).map(|span| decoded(&closed[span]).into_owned()).collect()
}

fn frontmatter_name(text: &str) -> Option<String> {
    let lines = text.trim_start_matches('\u{feff}').lines().map(unnumbered);
    let mut lines = lines.skip_while(|line| line.is_empty());
    lines.next().filter(|line| *line == "---")?;
    let (mut name, mut is_described) = (None, false);
    for line in lines {
        if line == "---" {
            return name.filter(|_| is_described).map(Into::into);
        }
        name = name.or(line.strip_prefix("name:").map(|it| it.trim_matches([' ', '"', '\''])));
        is_described |= line.starts_with("description:");
    }
    None
}

/// A line without the number that a file tool may have put before it.
fn unnumbered(line: &str) -> &str {
    let rest = line.trim_start().trim_start_matches(|it: char| it.is_ascii_digit());
    rest.strip_prefix(['\t', '→', '|', ':']).unwrap_or(line).trim()
}

fn has_phrase(text: &str, phrase: &str) -> bool {
    memmem::find_iter(text.as_bytes(), phrase).any(|at| {
        !text[..at].ends_with(char::is_alphanumeric) && starts_with_phrase(&text[at..], phrase)
    })
}

fn starts_with_phrase(text: &str, phrase: &str) -> bool {
    text.strip_prefix(phrase).is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_are_decoded_wherever_the_text_ends() {
        assert_eq!(string_values(r#"{"a": ["\ud83d\ude00", 1, "b"]}"#), ["😀", "b"]);
        for cut in [r#"["a\nb"#, r#"["a\nb\"#, r#"["a\nb\u00"#, r#"["a\nb""#] {
            assert_eq!(string_values(cut), ["a\nb"], "{cut}");
        }
    }
}
