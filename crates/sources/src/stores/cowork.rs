//! The rows for Claude Cowork, the desktop agent that is built on Claude Code; start at [`AUDIT`].
//!
//! A session's folder may hold both an audit log and Claude Code's own transcript. Either can
//! outlive the other, so both are read.

use picket_agents::json::{Cursor, Json};
use picket_agents::{Agent, CLAUDE};
use picket_event::EventType::{MessageAssistant, PromptUser};

use super::name;
use crate::context::digest;
use crate::emitter::{Emitter, Place};
use crate::format::{Format, Location, Parser, Reading};
use crate::logs::content;
use crate::logs::values::{first, nested};
use crate::{Cause, claude};

/// It has transcripts but no hooks, so it is not in the table of agents.
const COWORK: Agent = Agent {
    id: "cowork",
    aliases: &[],
    source_agent: "cowork",
    display_name: "Claude Cowork",
    verified_with: None,
    hooks: &[],
    can_ask: false,
    ..CLAUDE
};

/// The messages that the desktop application exchanged with Claude Code.
pub(super) const AUDIT: Format = Format {
    claims: |path| name(path) == "audit.jsonl",
    recognises: |record| record.get(&["_audit_timestamp"]).is_string(),
    record_key: "session_id",
    reading: Reading::Lines(|_| Box::new(Audit::default())),
    ..SESSION
};

pub(super) const SESSION: Format = Format {
    agent: &COWORK,
    locations: &[
        Location::Home("Library/Application Support/Claude/local-agent-mode-sessions"),
        Location::Home("AppData/Roaming/Claude/local-agent-mode-sessions"),
    ],
    claims: |path| {
        let mut folders = path.ancestors().map(name).take_while(|it| !it.ends_with("-sessions"));
        let is_users = folders.any(|folder| matches!(folder, "outputs" | "uploads"));
        (claude::SESSION.claims)(path) && !is_users && name(path) != "history.jsonl"
    },
    // Away from its folder, it is Claude Code's.
    recognises: |_| false,
    artifact_type: "cowork_jsonl",
    ..claude::SESSION
};

/// Kinds of record that give no event.
const BOOKKEEPING: &[&str] = &[
    "auth_status",
    "prompt_suggestion",
    "rate_limit_event",
    "result",
    "stream_event",
    "system",
    "tool_progress",
    "tool_use_summary",
];

const KEYS: [&str; 10] = [
    "message",
    "type",
    "uuid",
    "session_id",
    "sessionId",
    "timestamp",
    "_audit_timestamp",
    "cwd",
    "parent_tool_use_id",
    "isReplay",
];

#[derive(Default)]
struct Audit {
    /// The digest of the latest prompt's id. Claude Code echoes each prompt when it takes it up.
    prompt: u64,
}

impl Parser for Audit {
    fn record(&mut self, cursor: &mut Cursor<'_>, out: &mut Emitter<'_>) -> Result<(), Cause> {
        let ([_, kind, record_id, rest @ ..], [content, model]) =
            nested(cursor, KEYS, ["content", "model"])?;
        let [session_id, other_id, time, audit_time, cwd, parent_call, is_replay] = rest;
        // Later records name the session of the process that answered, which can change each turn.
        if out.context.session_id.get().is_empty() {
            out.context.session_id.update(first([session_id, other_id]));
        }
        out.context.timestamp.update_time(first([time, audit_time]));
        out.context.project_path.update_path(cwd);
        out.context.model.update(model);
        out.context.sub_agent.set(&parent_call.text());
        out.context.sub_agent_id.set(&parent_call.text());
        out.start_session(record_id);
        let place = Place { record_id, pointer: "/message/content", block: None };
        match &*kind.text() {
            "user" | "assistant" if !content.is_array() && !content.is_string() => {
                return Err(Cause::MissingField("message.content"));
            }
            "user" if self.is_echo(record_id, is_replay, content) => {}
            "user" => content::message(PromptUser, content, place, out),
            "assistant" => content::message(MessageAssistant, content, place, out),
            kind if BOOKKEEPING.contains(&kind) => {}
            kind => return Err(Cause::unknown_kind(kind)),
        }
        Ok(())
    }
}

impl Audit {
    fn is_echo(&mut self, id: Json<'_>, is_replay: Json<'_>, content: Json<'_>) -> bool {
        let id = digest(id.raw());
        if is_replay.boolean() == Some(true) {
            return id == self.prompt;
        }
        if content::texts(content).next().is_some() {
            self.prompt = id;
        }
        false
    }
}
