//! Small text operations that every source and report must do the same way.

use std::borrow::Cow;
use std::fmt::Write;

use crate::{LIMITS, Text};

/// A path with `/` for every `\`, so that one rule serves every operating system.
pub fn slashed(path: Text<'_>) -> Text<'_> {
    if path.contains('\\') { path.replace('\\', "/").into() } else { path }
}

/// The start of a message on one line, and whether that leaves anything out.
pub fn message_preview(message: &str) -> (String, bool) {
    match whole_words(message) {
        (words, true) if words.is_empty() => {
            (message.trim_start().chars().take(LIMITS.preview_chars).collect(), true)
        }
        preview => preview,
    }
}

/// The start of a URL, query or output on one line. A first word that is too long gives nothing,
/// because half a token would be too short to be recognised and masked.
pub fn preview(text: &str) -> String {
    whole_words(text).0
}

fn whole_words(text: &str) -> (String, bool) {
    let (mut words, mut length) = (String::with_capacity(text.len().min(LIMITS.preview_chars)), 0);
    for word in text.split_whitespace() {
        let is_first = words.is_empty();
        length += usize::from(!is_first) + word.chars().take(LIMITS.preview_chars + 1).count();
        if length > LIMITS.preview_chars {
            return (words, true);
        } else if !is_first {
            words.push(' ');
        }
        words.push_str(word);
    }
    (words, false)
}

/// Whether a terminal would obey the character, or reorder text for it, instead of showing it.
pub fn is_unprintable(char: char) -> bool {
    char.is_control() || matches!(char, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Text that stays text, and stays on one line, in a terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for char in text.chars() {
        match char {
            '\n' | '\r' | '\t' => shown.extend(char.escape_default()),
            _ if is_unprintable(char) => _ = write!(shown, "\\u{:04x}", u32::from(char)),
            _ => shown.push(char),
        }
    }
    shown.into()
}

/// An author's words as a message cites them: short, printable and in backticks.
pub fn cited(words: &str) -> String {
    let start = &words[..words.floor_char_boundary(80)];
    format!("`{}{}`", printable(start), if start.len() < words.len() { "…" } else { "" })
}

/// The name that `typed` was probably meant to be, if any is close enough.
pub fn nearest<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // No name is this long, and the comparison is quadratic.
    if typed.len() > 256 {
        return None;
    }
    let typed = typed.to_lowercase();
    let candidates = names.into_iter().filter_map(|name| {
        let lower = name.to_lowercase();
        let distance = strsim::osa_distance(&typed, &lower);
        let is_typo = distance <= (typed.len().max(lower.len()) / 3).max(1);
        let is_part = typed.len().min(lower.len()) >= 3
            && (lower.starts_with(&typed) || lower.ends_with(&typed) || typed.starts_with(&lower));
        (is_typo || is_part).then_some((distance, name))
    });
    candidates.min_by_key(|(distance, _)| *distance).map(|(_, name)| name)
}

/// Whether `name` is what `pattern` spells, in which `*` stands for any text.
pub fn fits(pattern: &str, name: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = name.strip_prefix(start).and_then(|rest| rest.strip_suffix(end));
    let skip = |rest, part| str::split_once(rest, part).map(|(_, after)| after);
    between.is_some_and(|between| middle.split('*').try_fold(between, skip).is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn previews_collapse_space_and_end_on_a_word() {
        assert_eq!(message_preview("  a\n\tb  "), ("a b".to_owned(), false));
        let (cut, truncated) = message_preview(&"wörd ".repeat(100));
        assert_eq!((cut.chars().count(), truncated), (199, true));
    }

    #[test]
    fn one_long_word_is_cut_only_in_a_message() {
        let word = "x".repeat(201);
        assert_eq!(message_preview(&word), (word[..200].to_owned(), true));
        assert_eq!(preview(&word), "");
    }

    #[test]
    fn control_characters_are_spelt_out() {
        assert_eq!(printable("a\n\x1b[2J\u{9b}\u{202e}é"), "a\\n\\u001b[2J\\u009b\\u202eé");
    }

    #[test]
    fn suggestions_are_typos_or_parts_of_a_name() {
        let names = ["command", "file_path", "claude-code", "startsWith"];
        for (typed, meant) in [
            ("comand", Some("command")),
            ("path", Some("file_path")),
            ("claude", Some("claude-code")),
            ("startswith", Some("startsWith")),
            ("zebra", None),
        ] {
            assert_eq!(nearest(typed, names), meant);
        }
    }
}
