//! The row for Qwen Code's chats; see [`CHAT`].
//!
//! The records are like Claude Code's and the messages like Gemini's. `system` records repeat each
//! call as telemetry, and the whole history after a compression, so they are not read.

use std::path::PathBuf;

use picket_agents::QWEN;
use picket_agents::json::{Cursor, Json};
use picket_event::EventType::{MessageAssistant, MessageReasoning, PromptUser};

use super::content::{self, Block};
use super::values::{first, nested, number_after};
use super::{is_json_lines, name_above, position_id};
use crate::Cause;
use crate::context::bounded;
use crate::denial::{self, Permit};
use crate::emitter::{Emitter, Outcome, Place};
use crate::format::{Format, Location, Parser, Reading};

pub(super) const CHAT: Format = Format {
    agent: &QWEN,
    locations: &[Location::Config("projects"), Location::Variable("QWEN_RUNTIME_DIR", "projects")],
    claims: |path| {
        let is_chat = name_above(path, 1) == "chats" || name_above(path, 2) == "chats";
        is_json_lines(path) && (is_chat || name_above(path, 2) == "subagents")
    },
    recognises: |record| {
        let [session_id, message] = record.members(["sessionId", "message"]);
        session_id.is_string() && message.get(&["parts"]).is_array()
    },
    artifact_type: "qwen_chat",
    fallback_id: |at| position_id("qwen", at),
    record_key: "sessionId",
    call_markers: &[r#""functionCall":"#],
    reading: Reading::Lines(|path| Box::new(Chat { path: path.into(), origin: None })),
};

const KEYS: [&str; 13] = [
    "message",
    "type",
    "uuid",
    "toolCallResult",
    "forkedFrom",
    "sessionId",
    "timestamp",
    "cwd",
    "version",
    "gitBranch",
    "model",
    "agentId",
    "agentName",
];

struct Chat {
    path: PathBuf,
    /// The session that this one was last said to be forked from, and whether its file is there.
    origin: Option<(String, bool)>,
}

impl Chat {
    /// Whether the record is a copy of one in a file beside this.
    fn is_copy(&mut self, forked_from: Json<'_>) -> bool {
        let session = forked_from.get(&["sessionId"]).text();
        let session = bounded(&session);
        if session.is_empty() || session.contains(['/', '\\']) {
            return false;
        }
        if self.origin.as_ref().is_none_or(|(known, _)| known != session) {
            let original = self.path.with_file_name(format!("{session}.jsonl"));
            self.origin = Some((session.into(), original != self.path && original.is_file()));
        }
        matches!(self.origin, Some((_, true)))
    }
}

impl Parser for Chat {
    fn record(&mut self, cursor: &mut Cursor<'_>, out: &mut Emitter<'_>) -> Result<(), Cause> {
        let ([_, kind, record_id, details, forked_from, rest @ ..], [parts]) =
            nested(cursor, KEYS, ["parts"])?;
        let [session_id, time, cwd, version, branch, model, agent_id, agent_name] = rest;
        out.context.session_id.update(session_id);
        out.context.timestamp.update_time(time);
        out.context.project_path.update_path(cwd);
        out.context.cli_version.update(version);
        out.context.git_branch.update(branch);
        out.context.model.update(model);
        out.context.sub_agent_id.set(&agent_id.text());
        out.context.sub_agent.set(&first([agent_name, agent_id]).text());
        if self.is_copy(forked_from) {
            return Ok(());
        }
        out.start_session(record_id);
        let place = Place { record_id, pointer: "/message/parts", block: None };
        match &*kind.text() {
            "system" => {}
            "user" | "assistant" | "tool_result" if !parts.is_array() => {
                return Err(Cause::MissingField("message.parts"));
            }
            "user" => content::words(PromptUser, parts, place, out),
            "assistant" | "tool_result" => {
                for (index, value) in parts.elements().enumerate() {
                    part(value, details, Place { block: Some(index), ..place }, out);
                }
            }
            kind => return Err(Cause::unknown_kind(kind)),
        }
        Ok(())
    }
}

/// `details` is the agent's own account of a result, beside what the model was told.
fn part(part: Json<'_>, details: Json<'_>, place: Place<'_>, out: &mut Emitter<'_>) {
    let [words, is_thought, call, response] =
        part.members(["text", "thought", "functionCall", "functionResponse"]);
    if call.is_object() {
        Block::of(call).call(place, out);
    } else if response.is_object() {
        let [call_id, result] = response.members(["id", "response"]);
        let [status, error, display, duration] =
            details.members(["status", "errorType", "resultDisplay", "durationMs"]);
        let failed =
            matches!(&*status.text(), "error" | "cancelled") || !result.get(&["error"]).is_empty();
        let decision = Permit::in_error(denial::GEMINI, result, failed)
            .or((error.text() == "execution_denied").then_some(Permit::Blocked));
        out.result(place, Outcome { call_id, result, failed, decision }, || {
            let code = display.get(&["exitCode"]).integer();
            [code.or_else(|| number_after(r"\nExit Code: ", result)), duration.milliseconds()]
        });
    } else if details.is_empty() {
        let speech =
            if is_thought.boolean() == Some(true) { MessageReasoning } else { MessageAssistant };
        content::words(speech, words, place, out);
    }
}
