//! Finds the texts in a JSON value, and changes bytes of them where they stand; start at [`strings`].

use picket_agents::json::Json;
use picket_engine::{Redacted, Redactor};
use picket_expr::{Span, json};
use serde_json::Value;

/// The members of an API's own objects that hold no words, or that must reach it as they are. All
/// others are read, so that a new kind of block is not passed over.
const OPAQUE: &[&str] = &[
    "_meta",
    "blob",
    "bytes",
    "cache_control",
    "call_id",
    "detail",
    "encrypted_content",
    "encrypted_index",
    "fileData",
    "file_data",
    "file_id",
    "id",
    "image_url",
    "inlineData",
    "inline_data",
    "input_audio",
    "media_type",
    "mimeType",
    "mime_type",
    "name",
    "role",
    "signature",
    "status",
    "thoughtSignature",
    "thought_signature",
    "toolUseId",
    "tool_call_id",
    "tool_name",
    "tool_use_id",
    "type",
];
/// The members whose keys are a tool's, and say nothing.
const FREE: [&str; 6] = ["args", "arguments", "input", "json", "response", "structuredContent"];

/// These bytes of a text give way to that text.
pub(crate) type Change = (Span, String);

/// Adds the strings of an API's value that hold words.
pub(crate) fn strings<'a>(value: Json<'a>, found: &mut Vec<Json<'a>>) {
    if !value.is_object() {
        found.extend(Some(value).filter(|it| it.is_string() && !it.is_empty()));
        return value.elements().for_each(|element| strings(element, found));
    }
    let (mut data, mut kind) = Default::default();
    value.each_member(|key, member| match key {
        "data" => data = member,
        "type" => kind = member.raw(),
        _ if FREE.contains(&key) => all_strings(member, found),
        _ if OPAQUE.contains(&key) => {}
        _ => strings(member, found),
    });
    // Any other `data` is Base64.
    if kind == r#""text""# {
        strings(data, found);
    }
}

/// Adds every string of a value that is not a key.
pub(crate) fn all_strings<'a>(value: Json<'a>, found: &mut Vec<Json<'a>>) {
    let all = json::values(value.raw()).filter_map(|span| Json::parse(&value.raw()[span]).ok());
    found.extend(all.filter(|it| !it.is_empty()));
}

/// Their texts, a line each.
pub(crate) fn lines<'a>(strings: impl IntoIterator<Item = &'a Json<'a>>) -> String {
    strings.into_iter().map(|it| it.text()).collect::<Vec<_>>().join("\n")
}

/// Whether a text is itself a JSON object or list.
pub(crate) fn is_nested(text: &str) -> bool {
    text.trim_start().starts_with(['{', '[']) && json::is_json(text)
}

/// What a redactor changes in a text. One that is JSON stays JSON, unless a match runs over its
/// structure and `may_break` allows that.
pub(crate) fn redactions(text: &str, redactor: &Redactor<'_>, may_break: bool) -> Vec<Change> {
    let plain = |text: &str| -> Vec<Change> {
        let Redacted { text, edits } = redactor.text(text).unwrap_or_default();
        edits.into_iter().map(|edit| (edit.original, text[edit.redacted].into())).collect()
    };
    if redactor.whole.is_some() || !is_nested(text) {
        return plain(text);
    }
    let inner = json::values(text).flat_map(|span| {
        let raw = &text[span.clone()];
        spelt(raw, span.start, &plain(&json::decoded(raw)))
    });
    let mut changes: Vec<_> = inner.collect();
    let is_apart = |(span, _): &Change| {
        let next = changes.get(changes.partition_point(|(it, _)| it.end <= span.start));
        next.is_none_or(|(it, _)| span.end <= it.start)
    };
    let mut all: Vec<_> = plain(text).into_iter().filter(is_apart).collect();
    all.extend(changes.iter().cloned());
    all.sort_by_key(|(span, _)| span.start);
    if may_break || json::is_json(&splice(text, all.clone())) {
        changes = all;
    }
    changes
}

/// Changes to the text of a JSON string, as changes to the JSON in which `raw` starts at `start`.
pub(crate) fn spelt(raw: &str, start: usize, changes: &[Change]) -> Vec<Change> {
    let (mut at, mut decoded) = (1, 0);
    let mut place = |wanted: usize| {
        while decoded < wanted && at < raw.len() - 1 {
            let plain = raw[at..raw.len() - 1].bytes().take(wanted - decoded);
            let (spelling, length) = match plain.take_while(|byte| *byte != b'\\').count() {
                0 => picket_agents::json::escape(&raw[at..])
                    .map_or((1, 1), |(it, n)| (n, it.len_utf8())),
                plain => (plain, plain),
            };
            (at, decoded) = (at + spelling, decoded + length);
        }
        start + at
    };
    let spell = |(span, text): &Change| {
        let quoted = Value::from(&**text).to_string();
        (place(span.start)..place(span.end), quoted[1..quoted.len() - 1].into())
    };
    changes.iter().map(spell).collect()
}

/// The same for a string that is part of `whole`.
pub(crate) fn within(whole: &str, string: Json<'_>, changes: &[Change]) -> Vec<Change> {
    spelt(string.raw(), place(whole, string).start, changes)
}

/// Where a value is in the text that it was taken from.
pub(crate) fn place(whole: &str, value: Json<'_>) -> Span {
    let start = value.raw().as_ptr().addr() - whole.as_ptr().addr();
    start..start + value.raw().len()
}

/// The text with changes that do not overlap.
pub(crate) fn splice(text: &str, mut changes: Vec<Change>) -> String {
    changes.sort_by_key(|(span, _)| span.start);
    let (mut spliced, mut at) = (String::with_capacity(text.len()), 0);
    for (span, new) in &changes {
        spliced.extend([&text[at..span.start], new]);
        at = span.end;
    }
    spliced + &text[at..]
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    #[test]
    fn a_change_to_a_string_leaves_the_spelling_of_the_rest() {
        let spellings = [
            ("a", "a"),
            ("é", "é"),
            (r"\u00e9", "é"),
            (r"\n", "\n"),
            (r"\/", "/"),
            (r"\\", "\\"),
            (r"\ud83d\ude00", "😀"),
            (r"\udc00", "\u{fffd}"),
        ];
        let mut rng = Rng::with_seed(1);
        for _ in 0..2_000 {
            let [before, gone, after] = [(); 3].map(|()| -> (String, String) {
                (0..rng.usize(..4)).map(|_| spellings[rng.usize(..spellings.len())]).unzip()
            });
            let json = format!(r#"["{}{}{}"]"#, before.0, gone.0, after.0);
            let string = Json::parse(&json).unwrap().elements().next().unwrap();
            let change = (before.1.len()..before.1.len() + gone.1.len(), "\"x".into());
            let changed = splice(&json, within(&json, string, &[change]));
            assert_eq!(changed, format!(r#"["{}\"x{}"]"#, before.0, after.0));
        }
    }
}
