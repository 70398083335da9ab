//! The [`Event`] itself.
//!
//! Its text borrows from the payload or transcript line wherever it can, so that a scan copies
//! next to nothing.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::{Actor, Confidence, Decision, EventType, LIMITS, SourceType, text};

/// Text that borrows from the input when it needs no decoding. Empty means absent.
pub type Text<'a> = Cow<'a, str>;

/// The start of a text that is sure to hold its preview, unless it is nearly all blank.
const PREVIEWED_BYTES: usize = 8 << 10;

/// One observed request, result, message or boundary. A request does not prove that it ran.
///
/// Values are as the source gave them: secrets are masked when a record is written, not here.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Event<'a> {
    pub event_id: Text<'a>,
    pub event_type: EventType,
    /// One of [`SOURCE_AGENTS`](crate::SOURCE_AGENTS).
    pub source_agent: &'static str,
    pub source_type: SourceType,
    pub confidence: Confidence,
    pub evidence: Evidence<'a>,
    pub actor: Option<Actor>,
    pub timestamp: Text<'a>,
    /// With `/` as its separator; see [`text::slashed`].
    pub project_path: Text<'a>,
    /// Where the call asks for its command to run, if that is not `project_path`. It may be relative.
    pub working_directory: Text<'a>,
    pub session_id: Text<'a>,
    pub parent_session_id: Text<'a>,
    pub session_tree_id: Text<'a>,
    pub sub_agent: Text<'a>,
    pub sub_agent_id: Text<'a>,
    pub model: Text<'a>,
    pub model_provider: Text<'a>,
    pub git_branch: Text<'a>,
    pub entrypoint: Text<'a>,
    pub cli_version: Text<'a>,
    pub tags: Vec<Text<'a>>,
    pub content_preview: Text<'a>,
    pub content_preview_truncated: bool,

    pub tool_name: Text<'a>,
    pub tool_call_id: Text<'a>,
    pub command: Text<'a>,
    /// With `/` as its separator; see [`text::slashed`].
    pub file_path: Text<'a>,
    pub url: Text<'a>,
    pub mcp_server: Text<'a>,
    pub mcp_tool: Text<'a>,
    pub decision: Option<Decision>,
    pub exit_code: Option<i64>,
    pub duration_ms: Option<i64>,
    pub diff_sha256: Text<'a>,
    pub diff_bytes: i64,
    pub approval_required: Option<bool>,
    pub approval_decision: Option<Decision>,
    pub approval_reason: Text<'a>,

    /// The words of a message; see [`Event::set_message`].
    pub content: Body<'a>,
    /// The tool's arguments as JSON; see [`Body::payload`].
    pub tool_input: Body<'a>,
    /// The tool's answer as JSON; see [`Body::payload`].
    pub tool_result: Body<'a>,
    /// The names of bodies that a replayed record left out.
    pub content_omitted: Vec<Text<'a>>,
    /// What only some sources know, by the names that Sigma gives it: `method`, `header_accept`.
    pub attributes: BTreeMap<Text<'a>, Text<'a>>,
}

impl<'a> Event<'a> {
    /// An empty one counts as absent.
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.get(name).map(|value| &**value).filter(|value| !value.is_empty())
    }

    /// Sets the content of a prompt, answer or reasoning, and its preview.
    pub fn set_message(&mut self, message: Text<'a>) {
        self.set_preview(&message);
        self.content = Body::bounded(message, LIMITS.content_bytes);
    }

    /// The same for traffic, which its source has bounded, and of which a rule must see all.
    pub fn set_whole_message(&mut self, message: Text<'a>) {
        self.set_preview(&message[..message.floor_char_boundary(PREVIEWED_BYTES)]);
        self.content = Body::whole(message);
    }

    fn set_preview(&mut self, message: &str) {
        let (preview, truncated) = text::message_preview(message);
        (self.content_preview, self.content_preview_truncated) = (preview.into(), truncated);
    }
}

/// Where an event can be looked up again.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Evidence<'a> {
    pub artifact_type: Text<'a>,
    pub local_path: Text<'a>,
    /// Counted from 1.
    pub line: Option<u64>,
    /// The place inside the record on that line.
    pub json_pointer: Text<'a>,
    /// Of the whole file. A scan works it out only when it writes a record about that file.
    pub sha256: Text<'a>,
}

impl Evidence<'_> {
    /// A copy that outlives the input.
    pub fn to_static(&self) -> Evidence<'static> {
        Evidence {
            artifact_type: self.artifact_type.to_string().into(),
            local_path: self.local_path.to_string().into(),
            line: self.line,
            json_pointer: self.json_pointer.to_string().into(),
            sha256: self.sha256.to_string().into(),
        }
    }
}

/// Text that may be too long to keep whole.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Body<'a> {
    pub text: Text<'a>,
    /// The size before any cut.
    pub bytes: i64,
    pub truncated: bool,
}

impl<'a> Body<'a> {
    /// A tool's input or result, given as JSON text.
    pub fn payload(json: impl Into<Text<'a>>) -> Self {
        Self::bounded(json.into(), LIMITS.payload_bytes)
    }

    /// A text that its source has bounded.
    pub fn whole(text: impl Into<Text<'a>>) -> Self {
        Self::bounded(text.into(), usize::MAX)
    }

    fn bounded(mut text: Text<'a>, limit: usize) -> Self {
        let whole = text.len();
        let kept = text.floor_char_boundary(limit);
        match &mut text {
            Cow::Borrowed(text) => *text = &text[..kept],
            Cow::Owned(text) => text.truncate(kept),
        }
        Self { text, bytes: i64::try_from(whole).unwrap_or(i64::MAX), truncated: kept < whole }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_content_is_cut_on_a_character_and_keeps_its_size() {
        let mut event = Event::default();
        event.set_message(format!("a{}", "é".repeat(LIMITS.content_bytes)).into());
        assert_eq!(event.content.text.len(), LIMITS.content_bytes - 1);
        assert_eq!(usize::try_from(event.content.bytes), Ok(2 * LIMITS.content_bytes + 1));
        assert!(event.content.truncated && event.content_preview_truncated);
    }
}
