//! Text from people and from clients, made fit to keep; start at [`Name`].

use std::borrow::Cow;
use std::ops::Deref;

use picket_event::text::is_unprintable;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

pub(crate) type Name = Line<1, 128>;
pub(crate) type Note = Line<0, 1024>;

/// One line of so many characters, without space at its ends.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Line<const LEAST: usize, const MOST: usize>(pub(crate) String);

impl<const LEAST: usize, const MOST: usize> TryFrom<String> for Line<LEAST, MOST> {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text.trim() {
            line if line.contains(is_unprintable) => {
                Err("it must be one line, without control characters".into())
            }
            line if (LEAST..=MOST).contains(&line.chars().count()) => Ok(Self(line.into())),
            _ => Err(format!("it must have from {LEAST} to {MOST} characters")),
        }
    }
}

impl<const LEAST: usize, const MOST: usize> Deref for Line<LEAST, MOST> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl<const LEAST: usize, const MOST: usize> JsonSchema for Line<LEAST, MOST> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        format!("Line{LEAST}To{MOST}").into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "minLength": LEAST, "maxLength": MOST})
    }
}

/// What a client has sent is cut, since to refuse it would lose the rest.
pub(crate) fn cut(text: &str, bytes: usize) -> String {
    text[..text.floor_char_boundary(bytes)].into()
}

/// The same for what becomes a key of an index.
pub(crate) fn word(text: &str) -> String {
    cut(text, 128)
}
