//! What one record leaves behind for the next; start at [`Context`].
//!
//! Not every record names its session, folder or time, and the line that did is gone by then.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use picket_agents::json::Json;
use picket_event::{LIMITS, Text, text};

use crate::Visitor;

/// What every event says about its surroundings.
#[derive(Debug, Default)]
pub(crate) struct Context {
    pub session_id: Carried,
    pub parent_session_id: Carried,
    pub session_tree_id: Carried,
    pub project_path: Carried,
    pub timestamp: Carried,
    pub sub_agent: Carried,
    pub sub_agent_id: Carried,
    pub model: Carried,
    pub model_provider: Carried,
    pub git_branch: Carried,
    pub entrypoint: Carried,
    pub cli_version: Carried,
}

/// A value that holds until a record gives another.
#[derive(Debug, Default)]
pub(crate) struct Carried {
    /// As it was last written, because records repeat it and comparing is cheaper than decoding.
    raw: String,
    text: String,
}

impl Context {
    /// Tells `visitor` of an event that is not built.
    pub(crate) fn skip(&self, visitor: &mut dyn Visitor) {
        visitor.skipped(&self.session_id.text, &self.project_path.text);
    }
}

impl Carried {
    pub(crate) fn get(&self) -> &str {
        &self.text
    }

    /// Takes a record's value, if it has one that is text.
    pub(crate) fn update(&mut self, value: Json<'_>) {
        self.update_with(value, Json::text);
    }

    pub(crate) fn update_path(&mut self, value: Json<'_>) {
        self.update_with(value, |value| text::slashed(value.text()));
    }

    pub(crate) fn update_time(&mut self, value: Json<'_>) {
        self.update_with(value, Json::timestamp);
    }

    pub(crate) fn set(&mut self, text: &str) {
        self.raw.clear();
        bounded(text).clone_into(&mut self.text);
    }

    fn update_with<'a>(&mut self, value: Json<'a>, read: impl FnOnce(Json<'a>) -> Text<'a>) {
        if !value.raw().is_empty() && value.raw() != self.raw {
            let text = read(value);
            if !text.is_empty() || value.is_string() {
                self.set(&text);
                self.raw.push_str(bounded(value.raw()));
            }
        }
    }
}

/// As much of `text` as may be kept from one line to the next.
pub(crate) fn bounded(text: &str) -> &str {
    &text[..text.floor_char_boundary(LIMITS.transcript_context_bytes)]
}

/// Stands for `key` among things that have been seen, so that a long key costs no memory.
pub(crate) fn digest(key: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(key)
}
