//! The rule's store and the integrity level, which the host keeps; start at [`functions`].

use anyhow::Context;
use picket_script::protocol::{Change, Question};
use serde_json::value::RawValue;
use starlark::environment::GlobalsBuilder;
use starlark::starlark_module;
use starlark::values::{Heap, Value};

use super::{json, value_of};

const HIGHEST_LEVEL: u8 = 3;

#[starlark_module]
pub(super) fn functions(builder: &mut GlobalsBuilder) {
    fn store_get<'v>(key: String, heap: Heap<'v>) -> anyhow::Result<Value<'v>> {
        value_of(Question::Store(Change::Get(key)), heap)
    }

    fn store_set<'v>(key: String, value: Value<'v>, heap: Heap<'v>) -> anyhow::Result<Value<'v>> {
        let value = RawValue::from_string(value.to_json()?)?;
        // What could not be read back is not stored.
        json::check_depth(&value)?;
        value_of(Question::Store(Change::Set(key, value)), heap)
    }

    fn store_delete<'v>(key: String, heap: Heap<'v>) -> anyhow::Result<Value<'v>> {
        value_of(Question::Store(Change::Delete(key)), heap)
    }

    fn store_reset<'v>(heap: Heap<'v>) -> anyhow::Result<Value<'v>> {
        value_of(Question::Store(Change::Reset), heap)
    }

    fn store_keys<'v>(heap: Heap<'v>) -> anyhow::Result<Value<'v>> {
        value_of(Question::Store(Change::Keys), heap)
    }

    fn store_usage<'v>(heap: Heap<'v>) -> anyhow::Result<Value<'v>> {
        value_of(Question::Store(Change::Usage), heap)
    }

    fn set_integrity_level<'v>(level: i32, heap: Heap<'v>) -> anyhow::Result<Value<'v>> {
        let level = u8::try_from(level).ok().filter(|level| *level <= HIGHEST_LEVEL);
        value_of(Question::Level(Some(level.context("the level is 0, 1, 2 or 3")?)), heap)
    }

    fn get_integrity_level<'v>(heap: Heap<'v>) -> anyhow::Result<Value<'v>> {
        value_of(Question::Level(None), heap)
    }
}
