//! Masks a JSON document string by string, so that it stays valid; start at [`mask`].
//!
//! Each string is decoded first, since an escape can hide where a secret starts or ends. The
//! document is walked and not rebuilt, so everything else keeps its spelling, at any depth.

use std::borrow::Cow;
use std::ops::Range;

use serde::de::IgnoredAny;

use super::name::Name;
use super::value::{self, Joint};
use super::{MASK, Splice, context, is_among, mask_nested, run_end};

/// Documents inside strings inside documents. Deeper ones are masked as plain text.
pub(super) const DEPTH: usize = 4;

/// A key, a string or a number that stands under the name of a password.
pub(super) struct Item<'a> {
    span: Range<usize>,
    pub(super) text: &'a str,
    /// What announces it as a secret, and how that is spelt.
    pub(super) name: Option<(Name, &'a str)>,
}

/// The masked document, or nothing if `text` is not one.
pub(super) fn mask(text: &str, depth: usize) -> Option<Cow<'_, str>> {
    let mut masked = Splice::new(text);
    walk(text, depth, |item| {
        let string = match item.secret() {
            Some(start) => [&item.text[..start], MASK].concat(),
            None => match mask_nested(item.text, depth + 1) {
                Cow::Borrowed(_) => return,
                Cow::Owned(string) => string,
            },
        };
        masked.replace(item.span, &serde_json::Value::String(string).to_string());
    })?;
    Some(masked.finish())
}

/// Gives `visit` each item, or gives nothing if `text` is not a document.
pub(super) fn walk(text: &str, depth: usize, mut visit: impl FnMut(Item<'_>)) -> Option<()> {
    if depth >= DEPTH || !text.trim_ascii_start().starts_with(['{', '[', '"']) {
        return None;
    }
    serde_json::from_str::<IgnoredAny>(text).ok()?;

    let bytes = text.as_bytes();
    // What the last key says of its value or list, and the last flag in a list of the next item.
    let (mut key, mut flag) = (None, None);
    // What `{"name": "DB_PASSWORD", "value": …}` or `{"token": {"value": …}}` is about.
    let (mut subject, mut is_naming) = (None, false);
    let mut at = 0;
    while let Some(byte) = bytes.get(at) {
        let start = at;
        at += 1;
        match byte {
            b'"' => {
                at = string_end(bytes, at);
                let (string, spelt) = (decode(&text[start..at]), &text[start + 1..at - 1]);
                let named = || Some((Name::of(string.as_bytes())?, spelt));
                let name = if text[at..].trim_ascii_start().starts_with(':') {
                    key = if string.eq_ignore_ascii_case("value") { subject } else { named() };
                    (subject, flag) = (key, None);
                    is_naming = is_among(string.as_bytes(), &["key", "name"]);
                    None
                } else {
                    let name = flag.filter(|_| !string.starts_with('-')).or(key);
                    flag = context::flag_name(string.as_bytes()).map(|name| (name, spelt));
                    subject = is_naming.then(named).flatten();
                    name
                };
                visit(Item { span: start..at, text: &string, name });
            }
            b'-' | b'0'..=b'9' => {
                at = run_end(bytes, at, |byte| byte.is_ascii_digit() || b".eE+-".contains(&byte));
                if matches!(key, Some((Name::Password, _))) {
                    visit(Item { span: start..at, text: &text[start..at], name: key });
                }
            }
            b']' | b'}' => (key, flag, subject) = (None, None, None),
            _ => {}
        }
    }
    Some(())
}

impl Item<'_> {
    /// Where the secret starts, if its name makes all the rest one.
    pub(super) fn secret(&self) -> Option<usize> {
        let text = self.text.as_bytes();
        let (start, name) = match (self.name?.0, value::after_scheme(text, 0)) {
            (Name::Authorization, Some(credential)) => (credential, Name::Secret),
            (name, _) => (0, name),
        };
        value::is_secret(&text[start..], name, Joint::Spaced).then_some(start)
    }
}

/// Just past the quote that closes the string whose text starts at `at`.
fn string_end(json: &[u8], mut at: usize) -> usize {
    while let Some(found) = memchr::memchr2(b'"', b'\\', &json[at..]) {
        at += found + 1;
        if json[at - 1] == b'"' {
            break;
        }
        at += 1;
    }
    at
}

/// The text of a string, given with its quotes.
fn decode(literal: &str) -> Cow<'_, str> {
    if !literal.contains('\\') {
        return literal[1..literal.len() - 1].into();
    }
    let repaired = picket_event::json::repair(literal.as_bytes());
    serde_json::from_str::<String>(&repaired).map_or(literal.into(), Cow::Owned)
}
