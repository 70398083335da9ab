//! Takes secrets out of text before it is written; start at [`mask`].
//!
//! A secret is known by its own shape ([`token`], [`pem`]) or by what stands before it: a name, a
//! flag or a user ([`context`]). One pass looks for both, with no pattern to compile when a hook
//! starts. We do not guess from entropy alone, which would take out every commit id.
//!
//! A record is evidence, so as little as possible goes: only the value, and only a literal one.
//! [`credentials`] tells what the same pass finds, for a list of what to rotate.

mod context;
mod credential;
mod json;
mod likely;
mod name;
mod pem;
mod token;
mod value;

use std::borrow::Cow;
use std::iter;
use std::ops::Range;

pub use credential::{Credential, credentials};

const MASK: &str = "[redacted]";
/// Brackets in a URL's user part would be read as an IPv6 address.
const URL_MASK: &str = "***";

/// The text with `[redacted]` for each secret. It is borrowed exactly when nothing changed.
///
/// JSON stays valid JSON. Time is linear in the length.
pub fn mask(text: &str) -> Cow<'_, str> {
    mask_nested(text, 0)
}

/// `depth` counts the JSON strings that the text came out of.
fn mask_nested(text: &str, depth: usize) -> Cow<'_, str> {
    json::mask(text, depth).unwrap_or_else(|| mask_plain(text))
}

fn mask_plain(text: &str) -> Cow<'_, str> {
    let mut masked = Splice::new(text);
    for Secret { span, sign, .. } in secrets(text.as_bytes()) {
        masked.replace(span, if sign == Sign::Address { URL_MASK } else { MASK });
    }
    masked.finish()
}

/// What may be a secret.
struct Secret {
    span: Range<usize>,
    sign: Sign,
    /// Where it starts, or is announced.
    mark: usize,
}

/// What a secret is known by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Sign {
    Prefix,
    Armour,
    /// The user before it in a URL.
    Address,
    /// The user before it in an argument.
    User,
    Flag,
    Name,
}

/// Those of plain text, from left to right.
fn secrets(text: &[u8]) -> impl Iterator<Item = Secret> {
    let mut at = 0;
    iter::from_fn(move || {
        loop {
            at += text[at..].windows(2).position(may_start)?;
            let mark = at;
            let Some((span, sign)) = secret_at(text, mark) else {
                at += 1;
                continue;
            };
            // A token must not be passed over in the name before a value, nor cut in two at its end.
            let token = (mark + 1..span.start).find_map(|at| token::find(text, at));
            let (span, sign) = token.map_or((span, sign), |span| (span, Sign::Prefix));
            at = run_end(text, span.end - 1, is_word).max(span.end);
            return Some(Secret { span: span.start..at, sign, mark });
        }
    })
}

/// Whether [`secret_at`] is worth asking about these two bytes.
fn may_start(pair: &[u8]) -> bool {
    match pair[0] {
        b'=' | b':' | b'-' | b'>' => true,
        b' ' => pair[1].is_ascii_alphanumeric(),
        first => token::may_start(first, pair[1]),
    }
}

/// The secret that starts at `at` or is announced there.
fn secret_at(text: &[u8], at: usize) -> Option<(Range<usize>, Sign)> {
    let by = |sign, find: fn(&[u8], usize) -> Option<Range<usize>>| Some((find(text, at)?, sign));
    match text[at] {
        b':' => by(Sign::Address, context::url_password)
            .or_else(|| by(Sign::User, context::user_password))
            .or_else(|| by(Sign::Name, context::assigned)),
        b'=' => by(Sign::Name, context::assigned),
        b'-' => by(Sign::Armour, pem::private_key).or_else(|| by(Sign::Flag, context::flag_value)),
        b'>' => by(Sign::Name, context::element),
        b' ' => by(Sign::Name, context::next_word),
        _ => by(Sign::Prefix, token::find),
    }
}

/// Text with parts replaced from left to right. Nothing is copied until something differs.
struct Splice<'a> {
    original: &'a str,
    changed: String,
    /// How much of the original `changed` stands for.
    done: usize,
}

impl<'a> Splice<'a> {
    fn new(original: &'a str) -> Self {
        Self { original, changed: String::new(), done: 0 }
    }

    fn replace(&mut self, span: Range<usize>, with: &str) {
        if self.original[span.clone()] != *with {
            self.changed.extend([&self.original[self.done..span.start], with]);
            self.done = span.end;
        }
    }

    fn finish(self) -> Cow<'a, str> {
        match self.done {
            0 => self.original.into(),
            done => (self.changed + &self.original[done..]).into(),
        }
    }
}

/// Where the run of `wanted` bytes that starts at `start` ends.
fn run_end(text: &[u8], start: usize, wanted: impl Fn(u8) -> bool) -> usize {
    start + text[start..].iter().take_while(|byte| wanted(**byte)).count()
}

/// Where the run of `wanted` bytes that ends at `end` starts.
fn run_start(text: &[u8], end: usize, wanted: impl Fn(u8) -> bool) -> usize {
    end - text[..end].iter().rev().take_while(|byte| wanted(**byte)).count()
}

fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

fn is_quote(byte: u8) -> bool {
    matches!(byte, b'"' | b'\'' | b'`')
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Whether `word` is one of `words`, in any case.
fn is_among(word: &[u8], words: &[&str]) -> bool {
    words.iter().any(|known| known.as_bytes().eq_ignore_ascii_case(word))
}
