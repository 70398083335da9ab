//! Finds where a part of a scalar's value stands in the file; start at [`Origin`].
//!
//! The styles of YAML differ in what they do to blanks: they indent, fold and chomp. All of them
//! keep every other character, in order. So we lay the value along the text as written and skip
//! the blanks that were dropped, which needs none of those rules a second time.

use granit_parser::ScalarKind;
use picket_expr::Span;

/// How and where a scalar is written.
#[derive(Clone, Debug)]
pub struct Origin {
    pub(super) style: ScalarKind,
    /// With its quotes, if any.
    pub(super) span: Span,
}

/// A value laid along its file.
#[derive(Debug)]
pub struct Alignment {
    /// They cover the value up to its last character that is not blank.
    pieces: Vec<Piece>,
    /// Where the file goes on after the last piece.
    end: usize,
}

/// One character, or a run of those that take as many bytes in the file as in the value.
#[derive(Debug)]
struct Piece {
    value: Span,
    file: Span,
}

/// What a stretch of the file adds to the value.
#[derive(Clone, Copy, PartialEq)]
enum Yield {
    Character,
    /// A blank, or nothing if it is indentation or is folded away.
    Blank,
    Nothing,
}

impl Origin {
    /// Lays `value` along `file`, the whole text that it was read from.
    pub fn align(&self, value: &str, file: &str) -> Alignment {
        let mut at = self.span.start + usize::from(self.is_quoted());
        let mut pieces: Vec<Piece> = Vec::new();
        for (offset, char) in value.trim_end_matches(is_blank).char_indices() {
            let length = loop {
                match (self.next(file.get(at..).unwrap_or_default()), is_blank(char)) {
                    ((length, Yield::Nothing), _) | ((length, Yield::Blank), false) => at += length,
                    // The blank lines that open a block come before its span.
                    ((_, Yield::Character), true) => break 0,
                    ((length, _), _) => break length,
                }
            };
            let piece = Piece { value: offset..offset + char.len_utf8(), file: at..at + length };
            match pieces.last_mut() {
                Some(last) if last.file.end == at && last.is_even() && piece.is_even() => {
                    (last.value.end, last.file.end) = (piece.value.end, piece.file.end);
                }
                _ => pieces.push(piece),
            }
            at += length;
        }
        Alignment { pieces, end: at }
    }

    pub fn is_quoted(&self) -> bool {
        matches!(self.style, ScalarKind::SingleQuoted | ScalarKind::DoubleQuoted)
    }

    /// Whether a comment follows at once, which is how YAML reads ` #` in a value without quotes.
    pub fn ends_at_comment(&self, file: &str) -> bool {
        let after = file[self.span.end..].trim_start_matches([' ', '\t']);
        self.style == ScalarKind::Plain && after.starts_with('#')
    }

    /// The length and the yield of the first character or escape in `written`.
    fn next(&self, written: &str) -> (usize, Yield) {
        match (self.style, written.as_bytes()) {
            (ScalarKind::SingleQuoted, [b'\'', b'\'', ..]) => (2, Yield::Character),
            (ScalarKind::DoubleQuoted, [b'\\', ..]) => escape(written),
            (_, [b'\r', b'\n', ..]) => (2, Yield::Blank),
            _ if written.starts_with(is_blank) => (1, Yield::Blank),
            _ => (written.chars().next().map_or(0, char::len_utf8), Yield::Character),
        }
    }
}

impl Alignment {
    /// The bytes of the file that state `span` of the value.
    pub fn locate(&self, span: &Span) -> Span {
        let start = self.piece(span.start).map_or(self.end, |piece| {
            piece.file.start + if piece.is_even() { span.start - piece.value.start } else { 0 }
        });
        if span.is_empty() {
            return start..start;
        }
        let end = self.piece(span.end - 1).map_or(self.end, |piece| {
            piece.file.end - if piece.is_even() { piece.value.end - span.end } else { 0 }
        });
        start..end
    }

    fn piece(&self, offset: usize) -> Option<&Piece> {
        self.pieces.get(self.pieces.partition_point(|piece| piece.value.end <= offset))
    }
}

impl Piece {
    fn is_even(&self) -> bool {
        self.value.len() == self.file.len()
    }
}

/// The parser has accepted the escape that `written` starts with.
fn escape(written: &str) -> (usize, Yield) {
    let length = match written.as_bytes().get(1) {
        Some(b'\r' | b'\n') => {
            let rest =
                written[1..].trim_start_matches(['\r', '\n']).trim_start_matches([' ', '\t']);
            return (written.len() - rest.len(), Yield::Nothing);
        }
        Some(b' ' | b'\t' | b't' | b'n' | b'r') => return (2, Yield::Blank),
        Some(b'x') => 4,
        Some(b'u') => 6,
        Some(b'U') => 10,
        _ => return (2, Yield::Character),
    };
    match written.get(2..length).and_then(|digits| u32::from_str_radix(digits, 16).ok()) {
        // The other half of a surrogate pair follows.
        Some(0xd800..=0xdbff) => (2 * length, Yield::Character),
        code if code.and_then(char::from_u32).is_some_and(is_blank) => (length, Yield::Blank),
        _ => (length, Yield::Character),
    }
}

fn is_blank(char: char) -> bool {
    matches!(char, ' ' | '\t' | '\n' | '\r')
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::report::Report;
    use crate::{NodeKind, parse};

    /// Characters of the value, as they are written.
    type Spellings = &'static [(char, &'static str)];

    const COMMON: Spellings = &[('a', "a"), ('(', "("), ('é', "é"), ('😀', "😀"), ('n', "n")];
    const UNQUOTED: Spellings = &[('\\', "\\"), ('"', "\""), ('\'', "'")];
    const SINGLE: Spellings = &[('\\', "\\"), ('"', "\""), ('\'', "''"), ('#', "#")];
    const DOUBLE: Spellings = &[
        ('\\', r"\\"),
        ('"', r#"\""#),
        ('\'', "'"),
        ('\u{85}', r"\N"),
        ('\u{2028}', r"\L"),
        ('a', r"\x61"),
        ('é', r"\u00e9"),
        ('😀', r"\ud83d\ude00"),
        ('😀', r"\U0001F600"),
    ];
    /// What may stand between them. A line goes on at an indentation of two or more.
    const GAPS: &[&str] = &["", "", " ", "  \t", "\n  ", " \n     ", "\n\n  ", "\n \n\n   "];
    const ESCAPED_GAPS: &[&str] =
        &[r"\n", r"\t ", r"\ ", r"\x20", "\\\n  ", " \\\n\n  \\ ", r"\r\n"];

    /// A file with one scalar, and where each character that is not blank was written.
    fn generate(rng: &mut Rng) -> (String, Vec<(char, Span)>) {
        let (open, close, own, own_gaps): (_, _, _, &[_]) = match rng.u8(..9) {
            0 => ("", " # é", UNQUOTED, &[]),
            1 => ("\n  ", "", UNQUOTED, &[]),
            2 => ("'", "'", SINGLE, &[]),
            3 => ("\"", "\"", DOUBLE, ESCAPED_GAPS),
            4 => ("\"\n  \\t", " \"", DOUBLE, ESCAPED_GAPS),
            5 => ("|-\n  ", "", UNQUOTED, &[]),
            6 => ("|+ # a\n\n  ", "\n\n", UNQUOTED, &[]),
            7 => (">\n  ", "\n# a", UNQUOTED, &[]),
            _ => (">2-\n\n     ", "", UNQUOTED, &[]),
        };
        let newline = if rng.bool() { "\n" } else { "\r\n" };
        let mut file = format!("é: 1\nkey: {open}").replace('\n', newline);
        let mut written = Vec::new();
        for index in 0..rng.usize(1..12) {
            let spellings = if index > 0 && rng.bool() { own } else { COMMON };
            if index > 0 {
                let gaps = if own_gaps.is_empty() || rng.bool() { GAPS } else { own_gaps };
                file += &rng.choice(gaps).unwrap().replace('\n', newline);
            }
            let (char, spelling) = rng.choice(spellings).unwrap();
            written.push((*char, file.len()..file.len() + spelling.len()));
            file += spelling;
        }
        file += &format!("{close}\nnext: a\n").replace('\n', newline);
        (file, written)
    }

    #[test]
    fn each_character_is_found_where_it_was_written() {
        let mut rng = Rng::with_seed(1);
        for _ in 0..20_000 {
            let (file, written) = generate(&mut rng);
            let root = parse(&file, &mut Report::default()).expect(&file);
            let node = &root.pair("key").expect(&file).value;
            let NodeKind::Scalar(value, style) = &node.kind else { panic!("{file}") };
            let alignment = Origin { style: *style, span: node.span.clone() }.align(value, &file);

            let locate =
                |(at, char): (usize, char)| (char, alignment.locate(&(at..at + char.len_utf8())));
            let found: Vec<_> = value.char_indices().map(locate).collect();
            assert!(found.is_sorted_by(|(_, a), (_, b)| a.end <= b.start), "{file:?}");
            let found: Vec<_> = found.into_iter().filter(|(char, _)| !is_blank(*char)).collect();
            assert_eq!(found, written, "{file:?}");

            let end = written.last().unwrap().1.end;
            assert_eq!(alignment.locate(&(value.len()..value.len())), end..end, "{file:?}");
        }
    }
}
