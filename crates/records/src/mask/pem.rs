//! Private keys in PEM or PGP armour; start at [`private_key`].
//!
//! A key is seldom seen as its file holds it. Its lines come numbered, quoted, escaped or joined,
//! and its end may be cut off. So the body is whatever long runs of Base64 follow closely.

use std::ops::Range;

use memchr::memmem;

use super::run_end;

const DASHES: &str = "-----";
/// A run this long is a line of the key, wherever it stands.
const LINE_BYTES: usize = 48;
/// A run this long may be its last line, or one that was cut.
const PART_BYTES: usize = 8;
/// The room between two lines of a key, which is enough for the headers of an encrypted one.
const GAP_BYTES: usize = 96;

/// The key whose first line starts at `at`.
pub(super) fn private_key(text: &[u8], at: usize) -> Option<Range<usize>> {
    let header_end = marker_end(text, at, "BEGIN ")?;
    let (mut end, mut next) = (header_end, header_end);
    while next < text.len() && next - end <= GAP_BYTES {
        if let Some(footer_end) = marker_end(text, next, "END ") {
            // What stands between may be a command, which has to stay in the record.
            let stops: &[u8] = if end == header_end { b" ;|&" } else { b";|&" };
            let is_body = !text[end..next].iter().any(|byte| stops.contains(byte));
            return Some(at..if is_body { footer_end } else { end });
        }
        let run = &text[next..run_end(text, next, is_base64)];
        let starts_line = matches!(text[next - 1], b'\n' | b'\\');
        let is_part = run.len() >= PART_BYTES
            && (starts_line || end > header_end)
            && run.iter().any(u8::is_ascii_uppercase);
        next += run.len().max(1);
        if run.len() >= LINE_BYTES || is_part {
            end = next;
        }
    }
    Some(at..end)
}

/// The first line of a key, and its full lines of Base64 joined, which are the same however the key
/// was quoted or numbered.
pub(super) fn parts(key: &str) -> (&str, String) {
    let (header, rest) = key.split_at(marker_end(key.as_bytes(), 0, "BEGIN ").unwrap_or(0));
    let rest = rest.replace("\\n", "\n").replace("\\/", "/");
    let runs = rest.split(|char| !u8::try_from(char).is_ok_and(is_base64));
    // A diff has a plus before each line.
    let lines = runs.map(|run| run.trim_start_matches('+')).filter(|run| run.len() >= LINE_BYTES);
    (header, lines.collect())
}

/// The end of `-----BEGIN RSA PRIVATE KEY-----` or the like, if that starts at `at`.
fn marker_end(text: &[u8], at: usize, verb: &str) -> Option<usize> {
    text[at..].strip_prefix(DASHES.as_bytes())?.strip_prefix(verb.as_bytes())?;
    let is_label = |byte: u8| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b' ';
    let end = run_end(text, at + DASHES.len(), is_label);
    memmem::find(&text[at..end], b"PRIVATE KEY")?;
    Some(if text[end..].starts_with(DASHES.as_bytes()) { end + DASHES.len() } else { end })
}

pub(super) fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}
