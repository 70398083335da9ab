//! Finds what a web page or a word processor has left in a rule's text; start at [`pasted`].
//!
//! Such a text looks right and matches nothing that is typed, so no error would ever show it.

use crate::{Diagnostic, Span};

/// Spaces that look like a plain one.
pub const NO_BREAK_SPACES: [char; 3] = ['\u{a0}', '\u{2007}', '\u{202f}'];

/// A warning for the first such character in a text that is to be matched, as `source` writes it at
/// `span`. One that touches no letter or digit is taken to be what the rule looks for.
pub fn pasted(source: &str, span: Span) -> Option<Diagnostic> {
    let text = source.get(span.clone())?;
    text.char_indices().filter(|(_, it)| !it.is_ascii()).find_map(|(start, char)| {
        let end = start + char.len_utf8();
        let follows_word = text[..start].ends_with(|it: char| it.is_ascii_alphanumeric());
        let leads_word = text[end..].starts_with(|it: char| it.is_ascii_alphanumeric());
        let (name, remedy) = match char {
            _ if !follows_word && !leads_word => return None,
            _ if NO_BREAK_SPACES.contains(&char) => ("a no-break space", "type a plain space"),
            '\u{ad}' | '\u{200b}' | '\u{2060}' | '\u{feff}' => ("invisible", "delete it"),
            '–' | '—' if !follows_word => ("a typographic dash", "type `-` or `--`"),
            _ => return None,
        };
        let (code, span) = (u32::from(char), span.start + start..span.start + end);
        let message = format!("this character, U+{code:04X}, is {name}");
        let help = format!("{remedy}; if it is meant, write `\\u{code:04x}` in double quotes");
        Some(Diagnostic::warning("pasted-character", message, span).help(help))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lookalike_is_found_in_a_word_but_not_where_it_is_sought_or_prose() {
        let place = |text: &str| pasted(text, 1..text.len()).map(|it| it.span.start);
        let found = ["'rm\u{a0}-rf'", "'cu\u{200b}rl'", "'push –force'"].map(place);
        assert_eq!(found, [Some(3), Some(3), Some(6)]);
        let clean = ["'\u{200b}'", "'[\u{a0}\u{ad}]'", "'1–2 – café'", r"'rm\u00a0-rf'"].map(place);
        assert_eq!(clean, [None; 4]);
    }
}
