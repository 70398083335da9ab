//! The records as they are written: one module for each kind, and here what they share.
//!
//! They are their own types, so renaming a field of the event breaks no receiver. What schema 1.0.0
//! added to a kind is a struct named `Added`, which the older schema leaves out as a whole.

/// Defines a struct that is written as an object. Fields after `@optional` are left out when they
/// are absent, and those after `@flattened` put their own fields in their place.
macro_rules! wire_struct {
    ($(#[$meta:meta])* $vis:vis struct $name:ident {
        $($(#[$required_meta:meta])* $required:ident: $required_type:ty,)*
        $(@optional $($(#[$optional_meta:meta])* $optional:ident: $optional_type:ty,)+)?
        $(@flattened $($(#[$flattened_meta:meta])* $flattened:ident: $flattened_type:ty,)+)?
    }) => {
        $(#[$meta])*
        #[derive(serde::Serialize, schemars::JsonSchema)]
        $vis struct $name<'a> {
            $($(#[$required_meta])* $required: $required_type,)*
            $($(
                $(#[$optional_meta])*
                #[serde(skip_serializing_if = "crate::wire::is_absent")]
                $optional: $optional_type,
            )+)?
            $($($(#[$flattened_meta])* #[serde(flatten)] $flattened: $flattened_type,)+)?
        }
    };
}

pub(crate) mod diagnostic;
pub(crate) mod enforcement;
pub(crate) mod event;
pub(crate) mod finding;
pub(crate) mod indicator;
pub(crate) mod summary;

use picket_event::{Event, EventTypes, LIMITS, SOURCE_AGENTS, SourceType, Text, text};
use schemars::JsonSchema;
use serde::Serialize;

use crate::run::Endpoint;
use crate::{Schema, id, mask};

/// What every line starts with.
#[derive(JsonSchema, Serialize)]
pub(crate) struct Envelope<'a, R> {
    pub(crate) schema_version: &'a str,
    pub(crate) record_type: &'a str,
    pub(crate) run_id: &'a str,
    pub(crate) endpoint: &'a Endpoint,
    #[serde(skip_serializing_if = "is_absent")]
    pub(crate) case_id: &'a str,
    #[serde(flatten)]
    pub(crate) record: R,
}

wire_struct! {
    /// Who acted, as events, findings and decisions all say it.
    struct Origin {
        #[schemars(extend("enum" = SOURCE_AGENTS))]
        source_agent: &'a str,
        #[schemars(extend("enum" = SourceType::NAMES))]
        source_type: &'a str,
        @optional
        session_id: Text<'a>,
        parent_session_id: Text<'a>,
        session_tree_id: Text<'a>,
        sub_agent: Text<'a>,
        sub_agent_id: Text<'a>,
        model: Text<'a>,
        model_provider: Text<'a>,
        /// The gateway's caller.
        user: &'a str,
    }
}

impl<'a> Origin<'a> {
    fn new(event: &'a Event<'_>, schema: Schema) -> Self {
        let added = |value: &'a str| if schema == Schema::Current { value } else { "" };
        Self {
            source_agent: event.source_agent,
            source_type: event.source_type.as_str(),
            session_id: id::masked(&event.session_id),
            parent_session_id: id::masked(added(&event.parent_session_id)),
            session_tree_id: id::masked(added(&event.session_tree_id)),
            sub_agent: mask(&event.sub_agent),
            sub_agent_id: id::masked(added(&event.sub_agent_id)),
            model: mask(&event.model),
            model_provider: mask(&event.model_provider),
            user: added(event.attribute("actor_id").unwrap_or_default()),
        }
    }
}

wire_struct! {
    /// The path is not masked, because it has to lead back to the file.
    struct Evidence {
        artifact_type: &'a str,
        @optional
        local_path: &'a str,
        line: Option<u64>,
        json_pointer: &'a str,
        sha256: &'a str,
    }
}

impl<'a> From<&'a picket_event::Evidence<'_>> for Evidence<'a> {
    fn from(evidence: &'a picket_event::Evidence<'_>) -> Self {
        Self {
            artifact_type: &evidence.artifact_type,
            local_path: &evidence.local_path,
            line: evidence.line,
            json_pointer: &evidence.json_pointer,
            sha256: &evidence.sha256,
        }
    }
}

/// The masked preview, and whether it leaves anything out.
///
/// A cut can leave too little of a secret to know it by, so a message's is made anew from its
/// masked content.
fn preview<'a>(event: &'a Event<'_>) -> (Text<'a>, bool) {
    if let Text::Owned(content) = mask(&event.content.text) {
        let (preview, truncated) = text::message_preview(&content);
        return (preview.into(), truncated || event.content.truncated);
    }
    let masked = mask(&event.content_preview);
    if masked.chars().nth(LIMITS.preview_chars).is_none() {
        (masked, event.content_preview_truncated)
    } else if EventTypes::TEXTS.contains(event.event_type) {
        (text::message_preview(&masked).0.into(), true)
    } else {
        (text::preview(&masked).into(), event.content_preview_truncated)
    }
}

/// Empty, zero, false or none. A reported zero or false is `Some`, and so is written.
fn is_absent<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
