//! Gives number, string and bytes tokens their values; start at [`number`] and [`quoted`].
//!
//! A string is read as [`pieces`] that each know their place in the source. Decoding and pointing
//! at part of a pattern both use them, so the two cannot disagree.

use picket_expr::{Diagnostic, Literal, Span, pasted};

use crate::report::{self, Report};

/// The value of a number token, unless it is out of range.
pub(crate) fn number(token: &str, is_negative: bool) -> Option<Literal> {
    let (digits, radix) = token.strip_prefix("0x").map_or((token, 10), |digits| (digits, 16));
    if let Some(digits) = digits.strip_suffix(['u', 'U']) {
        return u64::from_str_radix(digits, radix).ok().filter(|_| !is_negative).map(Literal::Uint);
    }
    if radix == 10 && digits.contains(['.', 'e', 'E']) {
        let size = digits.parse().ok().filter(|size: &f64| size.is_finite())?;
        return Some(Literal::Double(if is_negative { -size } else { size }));
    }
    let size = i128::from_str_radix(digits, radix).ok()?;
    i64::try_from(if is_negative { -size } else { size }).ok().map(Literal::Int)
}

/// The value of the string or bytes token at `span`, unless it has bad escapes, which are reported.
pub(crate) fn quoted(source: &str, span: Span, report: &mut Report) -> Option<Literal> {
    let is_bytes = Quotes::opening(&source[span.clone()])?.is_bytes;
    if let Some(warning) = pasted(source, span.clone()) {
        report.add(warning);
    }
    let (mut value, mut is_valid) = (Vec::with_capacity(span.len()), true);
    for (piece, span) in pieces(source, span) {
        match piece {
            Piece::Plain => value.extend(source[span].as_bytes()),
            Piece::Char(char) => value.extend(char.encode_utf8(&mut [0; 4]).as_bytes()),
            Piece::Byte(byte) => value.push(byte),
            Piece::Bad(label) => {
                report.add(bad_escape(source, span, label));
                is_valid = false;
            }
        }
    }
    match (is_valid, is_bytes) {
        (false, _) => None,
        (true, true) => Some(Literal::Bytes(value)),
        (true, false) => String::from_utf8(value).ok().map(Literal::Text),
    }
}

fn bad_escape(source: &str, span: Span, label: &str) -> Diagnostic {
    let escape = &source[span.clone()];
    let doubled = report::cited(&format!("\\{escape}"));
    Diagnostic::error("bad-escape", format!("invalid escape {}", report::cited(escape)), span)
        .label(label)
        .help(format!("to keep the backslash, write {doubled} or use a raw string, `r\"…\"`"))
}

/// How a string or bytes token is delimited.
#[derive(Clone, Copy)]
pub(crate) struct Quotes {
    pub(crate) is_raw: bool,
    is_bytes: bool,
    /// One quote or three.
    pub(crate) mark: &'static str,
    pub(crate) body_start: usize,
}

impl Quotes {
    /// The prefix and quotes that `text` starts with, if it starts a string or bytes.
    pub(crate) fn opening(text: &str) -> Option<Self> {
        let (is_raw, is_bytes) = match text.as_bytes() {
            [b'b' | b'B', b'r' | b'R', ..] | [b'r' | b'R', b'b' | b'B', ..] => (true, true),
            [b'r' | b'R', ..] => (true, false),
            [b'b' | b'B', ..] => (false, true),
            _ => (false, false),
        };
        let prefix = usize::from(is_raw) + usize::from(is_bytes);
        let mark = match text.as_bytes()[prefix..] {
            [b'"', b'"', b'"', ..] => "\"\"\"",
            [b'\'', b'\'', b'\'', ..] => "'''",
            [b'"', ..] => "\"",
            [b'\'', ..] => "'",
            _ => return None,
        };
        Some(Self { is_raw, is_bytes, mark, body_start: prefix + mark.len() })
    }
}

/// What part of a string or bytes token stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Piece {
    /// Its own text.
    Plain,
    Char(char),
    Byte(u8),
    /// An escape that is not valid, and why.
    Bad(&'static str),
}

/// The pieces between the quotes of the token at `span`, each with its own span.
pub(crate) fn pieces(source: &str, span: Span) -> impl Iterator<Item = (Piece, Span)> {
    let quotes = Quotes::opening(&source[span.clone()]);
    let mut done = 0;
    std::iter::from_fn(move || {
        let quotes = quotes?;
        let start = span.start + quotes.body_start + done;
        let rest = &source[start..span.end - quotes.mark.len()];
        let (piece, length) = match rest.as_bytes() {
            [] => return None,
            // However the file was saved, a line ends in a line feed.
            [b'\r', b'\n', ..] => (Piece::Char('\n'), 2),
            [b'\r', ..] => (Piece::Char('\n'), 1),
            [b'\\', ..] if !quotes.is_raw => escape(rest, quotes.is_bytes),
            bytes => {
                let ends_plain = |byte: &u8| *byte == b'\r' || (*byte == b'\\' && !quotes.is_raw);
                (Piece::Plain, bytes.iter().position(ends_plain).unwrap_or(bytes.len()))
            }
        };
        done += length;
        Some((piece, start..start + length))
    })
}

/// The escape that `text` starts with, and its length.
fn escape(text: &str, is_bytes: bool) -> (Piece, usize) {
    let simple = |char| (Piece::Char(char), 2);
    let bad = |why| (Piece::Bad(why), text.ceil_char_boundary(2));
    let (digits, radix, expected) = match text.as_bytes().get(1) {
        Some(b'a') => return simple('\x07'),
        Some(b'b') => return simple('\x08'),
        Some(b'f') => return simple('\x0c'),
        Some(b'n') => return simple('\n'),
        Some(b'r') => return simple('\r'),
        Some(b't') => return simple('\t'),
        Some(b'v') => return simple('\x0b'),
        Some(&byte @ (b'\\' | b'?' | b'"' | b'\'' | b'`')) => return simple(byte.into()),
        Some(b'u' | b'U') if is_bytes => return bad("bytes have no Unicode escapes"),
        Some(b'u') => (2..6, 16, "needs four hexadecimal digits"),
        Some(b'U') => (2..10, 16, "needs eight hexadecimal digits"),
        Some(b'x' | b'X') => (2..4, 16, "needs two hexadecimal digits"),
        Some(b'0'..=b'3') => (1..4, 8, "needs three octal digits"),
        _ => return bad("a CEL string has no such escape"),
    };
    let add = |code: u32, digit: char| Some(code * radix + digit.to_digit(radix)?);
    let Some(code) = text.get(digits.clone()).and_then(|digits| digits.chars().try_fold(0, add))
    else {
        return bad(expected);
    };
    let piece = match u8::try_from(code) {
        Ok(byte) if is_bytes => Piece::Byte(byte),
        _ => char::from_u32(code).map_or(Piece::Bad("not a Unicode character"), Piece::Char),
    };
    (piece, digits.end)
}
