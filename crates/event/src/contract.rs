//! Which fields each event type may have; start at [`Event::validate`].
//!
//! The rule index and the rule linter rely on this table, so hosts refuse an event that breaks it.

use std::collections::BTreeSet;

use crate::EventType::{
    CommandExec, CommandResult, ConfigMcp, FileDelete, FileRead, FileWrite, LlmToolCall,
    LlmToolResult, NetworkConnect, NetworkIndicator, ProcessExec, SkillAcquired, ToolCall,
    ToolResult,
};
use crate::{Event, EventType, EventTypes, Field, SourceType};

/// How an event breaks the field contract.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ContractError {
    #[error("a `{event_type}` event has no `{field}`")]
    ForeignField { event_type: EventType, field: Field },
    #[error("`{0}` cannot be negative")]
    Negative(Field),
    #[error("`diff_sha256` must be 64 lowercase hexadecimal digits")]
    Digest,
    #[error("`tags` must be distinct, not blank and without spaces around them")]
    Tags,
    #[error("`{0}` cannot be empty")]
    Empty(&'static str),
}

impl ContractError {
    /// The field at fault, if rules can read it.
    pub fn field(&self) -> Option<Field> {
        match self {
            Self::ForeignField { field, .. } | Self::Negative(field) => Some(*field),
            Self::Digest => Some(Field::DiffSha256),
            Self::Tags => Some(Field::Tags),
            Self::Empty(_) => None,
        }
    }
}

impl Field {
    /// The event types on which the field can have a value.
    pub const fn event_types(self) -> EventTypes {
        const CALLS: EventTypes =
            EventTypes::REQUESTS.union(EventTypes::RESULTS).union(EventTypes::PERMISSIONS);
        match self {
            Self::Command => EventTypes::of(&[CommandExec, CommandResult, ProcessExec]),
            Self::WorkingDirectory => EventTypes::of(&[CommandExec, ProcessExec]),
            Self::ExitCode | Self::DurationMs => EventTypes::of(&[CommandResult]),
            Self::FilePath => {
                EventTypes::of(&[ToolCall, FileRead, FileWrite, FileDelete, ProcessExec])
            }
            Self::DiffSha256 | Self::DiffBytes => EventTypes::of(&[FileWrite, FileDelete]),
            Self::Url => EventTypes::of(&[ToolCall, NetworkIndicator])
                .union(EventTypes::TRAFFIC.without(EventTypes::of(&[ProcessExec, NetworkConnect]))),
            Self::McpServer | Self::McpTool => {
                EventTypes::of(&[ToolCall, ToolResult, ConfigMcp, NetworkIndicator])
                    .union(EventTypes::MCP)
            }
            Self::Decision => CALLS.without(EventTypes::of(&[FileDelete])),
            Self::ApprovalRequired | Self::ApprovalDecision | Self::ApprovalReason => {
                EventTypes::PERMISSIONS
            }
            Self::Content | Self::ContentBytes | Self::ContentTruncated => EventTypes::TEXTS,
            Self::ToolName | Self::ToolCallId => CALLS
                .union(EventTypes::MCP)
                .union(EventTypes::of(&[SkillAcquired, LlmToolCall, LlmToolResult])),
            Self::ToolInput | Self::ToolInputBytes | Self::ToolInputTruncated => CALLS,
            // Telemetry can report a file or web action only once it has a result.
            Self::ToolResult | Self::ToolResultBytes | Self::ToolResultTruncated => {
                EventTypes::REQUESTS.union(EventTypes::RESULTS)
            }
            _ => EventTypes::ALL,
        }
    }
}

impl Event<'_> {
    /// Checks that the event has what it must and nothing that its type may not have.
    pub fn validate(&self) -> Result<(), ContractError> {
        let Self { event_type, evidence, .. } = self;
        for &field in Field::ALL {
            if !field.event_types().contains(*event_type) && !self.get(field).is_absent(field) {
                return Err(ContractError::ForeignField { event_type: *event_type, field });
            }
        }
        let is_digit = |byte: u8| matches!(byte, b'0'..=b'9' | b'a'..=b'f');
        let digest = &self.diff_sha256;
        let mut seen = BTreeSet::new();
        if self.event_id.is_empty() {
            Err(ContractError::Empty("event_id"))
        } else if evidence.artifact_type.is_empty() {
            Err(ContractError::Empty("evidence.artifact_type"))
        } else if self.source_type == SourceType::Artifact && evidence.local_path.is_empty() {
            Err(ContractError::Empty("evidence.local_path"))
        } else if self.duration_ms.is_some_and(i64::is_negative) {
            Err(ContractError::Negative(Field::DurationMs))
        } else if self.diff_bytes < 0 {
            Err(ContractError::Negative(Field::DiffBytes))
        } else if !(digest.is_empty() || digest.len() == 64 && digest.bytes().all(is_digit)) {
            Err(ContractError::Digest)
        } else if self
            .tags
            .iter()
            .any(|tag| tag.is_empty() || tag.trim() != tag || !seen.insert(tag))
        {
            Err(ContractError::Tags)
        } else {
            Ok(())
        }
    }
}
