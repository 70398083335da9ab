//! Picks values out of a record; start at [`members`].

use memchr::memmem;
use picket_agents::json::{Cursor, Json, SyntaxError};
use picket_event::Text;

use crate::emitter::Place;

/// Takes an object, and gives the value of each of `keys`.
pub(crate) fn members<'a, const N: usize>(
    cursor: &mut Cursor<'a>,
    keys: [&str; N],
) -> Result<[Json<'a>; N], SyntaxError> {
    let mut values = [Json::default(); N];
    cursor
        .object(|key, cursor| cursor.value().map(|value| keep(&keys, &mut values, key, value)))?;
    Ok(values)
}

/// As [`members`], and in the same pass the values of `inner` in the object under the first key.
/// That object is most of the line.
pub(crate) fn nested<'a, const N: usize, const M: usize>(
    cursor: &mut Cursor<'a>,
    keys: [&str; N],
    inner: [&str; M],
) -> Result<([Json<'a>; N], [Json<'a>; M]), SyntaxError> {
    let (mut values, mut inside) = ([Json::default(); N], [Json::default(); M]);
    cursor.object(|key, cursor| {
        let value = if key == keys[0] {
            cursor.object(|key, at| at.value().map(|value| keep(&inner, &mut inside, key, value)))
        } else {
            cursor.value()
        };
        value.map(|value| keep(&keys, &mut values, key, value))
    })?;
    Ok((values, inside))
}

fn keep<'a>(keys: &[&str], values: &mut [Json<'a>], key: &str, value: Json<'a>) {
    if let Some(index) = keys.iter().position(|wanted| *wanted == key) {
        values[index] = value;
    }
}

/// The first of `values` that is not empty.
pub(crate) fn first<const N: usize>(values: [Json<'_>; N]) -> Json<'_> {
    values.into_iter().find(|value| !value.is_empty()).unwrap_or_default()
}

/// A place in a record that has no id.
pub(crate) fn at(pointer: &'static str) -> Place<'static> {
    Place { pointer, ..Place::default() }
}

/// `text` as a JSON string.
pub(crate) fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// The value of JSON that a parser has put together.
pub(crate) fn built(json: &str) -> Json<'_> {
    Json::parse(json).unwrap_or_default()
}

/// The number after the last `marker` in a tool's output, to which the agent adds the exit code.
pub(crate) fn number_after(marker: &str, output: Json<'_>) -> Option<i64> {
    let rest =
        &output.raw()[memmem::rfind(output.raw().as_bytes(), marker.as_bytes())? + marker.len()..];
    rest[..rest.find(|char: char| !char.is_ascii_digit() && char != '-')?].parse().ok()
}

/// The path of a `file:` URL. Any other text is a path already.
pub(super) fn path_of(url: Text<'_>) -> Text<'_> {
    let Some(path) = url.strip_prefix("file://") else { return url };
    let bytes: Vec<_> = percent_encoding::percent_decode_str(path).collect();
    let path = match &bytes[..] {
        [b'/', letter, b':', ..] if letter.is_ascii_alphabetic() => &bytes[1..],
        whole => whole,
    };
    String::from_utf8_lossy(path).into_owned().into()
}
