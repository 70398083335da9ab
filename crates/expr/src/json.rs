//! Reads and edits the strings of a JSON text where they stand; start at [`compact`].
//!
//! A tree of values would sort the keys, respell the numbers and copy what needs no change.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde_json::Value;
use serde_json::value::RawValue;

use crate::Span;

/// Without blanks between its tokens, and with only the escapes that JSON requires. There is none
/// if that changes nothing, or if the text is not JSON.
pub fn compact(json: &str) -> Option<String> {
    let is_respelt = |raw: &str| raw.contains('\\') && (raw.contains("\\u") || raw.contains("\\/"));
    let has_blank = |between: &str| between.bytes().any(|byte| byte.is_ascii_whitespace());
    let mut at = 0;
    let is_loose = strings(json).any(|span| {
        let between = &json[std::mem::replace(&mut at, span.end)..span.start];
        has_blank(between) || is_respelt(&json[span])
    });
    if !(is_loose || has_blank(&json[at..])) || !is_json(json) {
        return None;
    }
    let (mut compact, mut at) = (String::with_capacity(json.len()), 0);
    for span in strings(json) {
        compact.extend(json[at..span.start].split_ascii_whitespace());
        at = span.end;
        match &json[span] {
            raw if is_respelt(raw) => compact += &Value::from(decoded(raw)).to_string(),
            raw => compact += raw,
        }
    }
    compact.extend(json[at..].split_ascii_whitespace());
    Some(compact)
}

/// The values that are strings and not empty, a line each. There are none if the text is not JSON.
pub(crate) fn lines(json: &str) -> Option<String> {
    let texts = values(json).map(|span| decoded(&json[span])).filter(|text| !text.is_empty());
    is_json(json).then(|| texts.collect::<Vec<_>>().join("\n"))
}

/// The text of the first of these keys that has one. A list is joined with spaces.
pub(crate) fn member(compact: &str, keys: &[&str]) -> Option<String> {
    keys.iter().find(|key| compact.contains(*key))?;
    let members: BTreeMap<String, &RawValue> = serde_json::from_str(compact).ok()?;
    let word = |raw: &RawValue| match raw.get() {
        "null" => String::new(),
        raw if raw.starts_with('"') => decoded(raw).into_owned(),
        raw => raw.to_owned(),
    };
    let text = |raw: &&RawValue| match serde_json::from_str::<Vec<&RawValue>>(raw.get()) {
        Ok(items) => items.into_iter().map(word).collect::<Vec<_>>().join(" "),
        Err(_) => word(raw),
    };
    keys.iter().filter_map(|key| members.get(*key)).map(text).find(|text| !text.is_empty())
}

/// The text with each string value that `edit` changes put back as JSON. A text that is not JSON
/// is edited as a whole.
pub fn edit(json: &str, edit: impl Fn(&str) -> Option<String>) -> Option<String> {
    if !is_json(json) {
        return edit(json);
    }
    let (mut edited, mut at) = (String::new(), 0);
    for span in values(json) {
        if let Some(text) = edit(&decoded(&json[span.clone()])) {
            edited.extend([&json[at..span.start], &Value::from(text).to_string()]);
            at = span.end;
        }
    }
    (at > 0).then(|| edited + &json[at..])
}

/// Whether the text is one JSON value.
pub fn is_json(text: &str) -> bool {
    serde_json::from_str::<&RawValue>(text).is_ok()
}

/// The strings that are not keys, each with its quotes.
pub fn values(json: &str) -> impl Iterator<Item = Span> {
    strings(json).filter(|span| !json[span.end..].trim_ascii_start().starts_with(':'))
}

/// Each string, with its quotes.
fn strings(json: &str) -> impl Iterator<Item = Span> {
    let (bytes, mut at) = (json.as_bytes(), 0);
    std::iter::from_fn(move || {
        let start = at + memchr::memchr(b'"', bytes.get(at..)?)?;
        at = start + 1;
        loop {
            at += memchr::memchr2(b'"', b'\\', bytes.get(at..)?)? + 1;
            if bytes[at - 1] == b'"' {
                return Some(start..at);
            }
            at += 1;
        }
    })
}

/// Half of a surrogate pair becomes U+FFFD, so that it cannot hide the rest of its string.
pub fn decoded(raw: &str) -> Cow<'_, str> {
    let inner = &raw[1..raw.len() - 1];
    if !inner.contains('\\') {
        return inner.into();
    }
    let repaired = picket_event::json::repair(raw.as_bytes());
    serde_json::from_str::<String>(&repaired).map_or(inner.into(), Cow::Owned)
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    fn generate(rng: &mut Rng, depth: u8) -> Value {
        let text = |rng: &mut Rng| -> String {
            let chars = ['a', ' ', '"', '\\', 'u', '/', ':', '\n', '\u{1}', 'é', '😀'];
            (0..rng.usize(..6)).map(|_| chars[rng.usize(..chars.len())]).collect()
        };
        match rng.u8(..if depth == 0 { 2 } else { 4 }) {
            0 => text(rng).into(),
            1 => rng.i8(..).into(),
            2 => (0..rng.usize(..4)).map(|_| generate(rng, depth - 1)).collect(),
            _ => (0..rng.usize(..4)).map(|_| (text(rng), generate(rng, depth - 1))).collect(),
        }
    }

    fn texts(value: &Value) -> Vec<&str> {
        match value {
            Value::String(text) if !text.is_empty() => vec![text],
            Value::Array(items) => items.iter().flat_map(texts).collect(),
            Value::Object(members) => members.values().flat_map(texts).collect(),
            _ => Vec::new(),
        }
    }

    #[test]
    fn any_spelling_reads_as_a_json_library_reads_it() {
        let mut rng = Rng::with_seed(1);
        for _ in 0..5_000 {
            let value = generate(&mut rng, 3);
            let loose = format!("{value:#}").replace('é', r"\u00e9").replace('/', r"\/");
            assert_eq!(compact(&loose).unwrap_or(loose.clone()), value.to_string());
            assert_eq!(lines(&loose), Some(texts(&value).join("\n")));
            let doubled = |text: &str| Some(text.repeat(2));
            let edited = edit(&loose, doubled).unwrap_or(loose.clone());
            let edited: Value = serde_json::from_str(&edited).unwrap();
            assert!(texts(&value).into_iter().filter_map(doubled).eq(texts(&edited)));
            let cut = &loose[..loose.floor_char_boundary(rng.usize(..=loose.len()))];
            assert_eq!(lines(cut).is_some(), serde_json::from_str::<Value>(cut).is_ok());
            assert!(compact(cut).is_none_or(|it| is_json(&it)));
        }
    }
}
