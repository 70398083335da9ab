//! `json`; start at [`functions`].
//!
//! Starlark's own decoder sorts keys and rounds large integers, and it has no `indent`.

use std::iter;

use anyhow::{Result, anyhow, ensure};
use num_bigint::BigInt;
use picket_script::LIMITS;
use serde_json::value::RawValue;
use starlark::collections::SmallMap;
use starlark::environment::GlobalsBuilder;
use starlark::starlark_module;
use starlark::values::dict::AllocDict;
use starlark::values::{Heap, Value};

/// Longer strings are rarely the same.
const SHARED_BYTES: usize = 128;

#[starlark_module]
pub(super) fn functions(builder: &mut GlobalsBuilder) {
    fn encode<'v>(x: Value<'v>) -> anyhow::Result<String> {
        x.to_json()
    }

    fn decode<'v>(s: &str, heap: Heap<'v>) -> anyhow::Result<Value<'v>> {
        to_value(parse(&picket_event::json::repair(s.as_bytes()))?, heap)
    }

    fn indent(
        s: &str,
        #[starlark(default = "")] prefix: &str,
        #[starlark(default = "\t")] indent: &str,
    ) -> anyhow::Result<String> {
        let (mut text, mut depth, mut previous) = (String::new(), 0, "");
        for token in tokens(parse(s)?) {
            let (has_opened, closes) = (matches!(previous, "[" | "{"), matches!(token, "]" | "}"));
            depth = depth + usize::from(has_opened) - usize::from(closes);
            if previous == "," || has_opened != closes {
                text.extend(["\n", prefix].into_iter().chain(iter::repeat_n(indent, depth)));
            }
            text.push_str(if token == ":" { ": " } else { token });
            previous = token;
        }
        Ok(text)
    }
}

fn parse(text: &str) -> Result<&RawValue> {
    serde_json::from_str(text).map_err(|error| anyhow!("invalid JSON: {error}"))
}

pub(super) fn to_value<'v>(json: &RawValue, heap: Heap<'v>) -> Result<Value<'v>> {
    check_depth(json)?;
    allocate(json, heap)
}

pub(super) fn check_depth(json: &RawValue) -> Result<()> {
    let mut depth = 0;
    for token in tokens(json) {
        depth = depth + usize::from(matches!(token, "[" | "{"))
            - usize::from(matches!(token, "]" | "}"));
        ensure!(depth <= LIMITS.json_depth, "the JSON is over {} deep", LIMITS.json_depth);
    }
    Ok(())
}

fn allocate<'v>(json: &RawValue, heap: Heap<'v>) -> Result<Value<'v>> {
    // Rows repeat their keys and most of their values, and nothing is freed while a function runs.
    let string = |text: &str| match text.len() {
        ..=SHARED_BYTES => heap.alloc_str_intern(text).to_value(),
        _ => heap.alloc(text),
    };
    let text = json.get();
    Ok(match text.as_bytes() {
        [b'{', ..] => {
            let entries: SmallMap<String, &RawValue> = serde_json::from_str(text)?;
            let entries = entries.iter().map(|(key, it)| Ok((string(key), allocate(it, heap)?)));
            heap.alloc(AllocDict(entries.collect::<Result<Vec<_>>>()?))
        }
        [b'[', ..] => {
            let items: Vec<&RawValue> = serde_json::from_str(text)?;
            heap.alloc(items.iter().map(|it| allocate(it, heap)).collect::<Result<Vec<_>>>()?)
        }
        [b'"', ..] => string(&serde_json::from_str::<String>(text)?),
        b"null" => Value::new_none(),
        b"true" | b"false" => Value::new_bool(text == "true"),
        _ if text.contains(['.', 'e', 'E']) => heap.alloc(text.parse::<f64>()?),
        _ => heap.alloc(text.parse::<BigInt>()?),
    })
}

/// The strings, other values and punctuation.
fn tokens(json: &RawValue) -> impl Iterator<Item = &str> {
    const PUNCTUATION: &[u8] = b"[]{},:";
    let mut rest = json.get();
    iter::from_fn(move || {
        rest = rest.trim_ascii_start();
        let (bytes, mut length) = (rest.as_bytes(), 1);
        match *bytes.first()? {
            b'"' => {
                while *bytes.get(length)? != b'"' {
                    length += 1 + usize::from(bytes[length] == b'\\');
                }
                length += 1;
            }
            first if PUNCTUATION.contains(&first) => {}
            _ => {
                let ends = |it: &u8| it.is_ascii_whitespace() || PUNCTUATION.contains(it);
                length = bytes.iter().position(ends).unwrap_or(bytes.len());
            }
        }
        let token;
        (token, rest) = rest.split_at(length);
        Some(token)
    })
}
