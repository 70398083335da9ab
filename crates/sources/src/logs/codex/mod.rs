//! The rows for Codex's rollouts and its prompt history; start at [`ROLLOUT`].
//!
//! A rollout holds most things twice: as a `response_item`, which the model sees, and as an
//! `event_msg`, which the person does. Calls and answers are read from the first, since a denied
//! call is only there. Prompts are read from the second, since the first also has the context that
//! Codex adds. The oldest rollouts have the items alone, without an envelope.

mod calls;
mod fork;
mod output;
mod prompts;
mod record;
mod rollout;
pub mod script;

use picket_agents::CODEX;
use picket_agents::json::Json;

pub(crate) use self::calls::unknown_part;
pub(super) use self::rollout::Rollout;
use super::history::History;
use super::{is_json_lines, position_id};
use crate::format::{Format, Location, Reading, hashed_id};

/// One thread: a session, or one sub-agent's part of it.
pub(super) const ROLLOUT: Format = Format {
    agent: &CODEX,
    locations: &[Location::Config("sessions"), Location::Config("archived_sessions")],
    claims: is_json_lines,
    recognises: is_rollout_record,
    artifact_type: "codex_rollout",
    fallback_id: |at| position_id("codex", at),
    record_key: "payload",
    call_markers: &[
        r#""type":"function_call""#,
        r#""type": "function_call""#,
        r#""type":"custom_tool_call""#,
        r#""type": "custom_tool_call""#,
        r#""type":"local_shell_call""#,
        r#""type":"web_search_call""#,
    ],
    reading: Reading::Lines(|path| Box::new(Rollout::new(path, true))),
};

/// The prompts of all sessions.
pub(super) const HISTORY: Format = Format {
    locations: &[Location::Config("history.jsonl")],
    claims: |path| path.ends_with("history.jsonl"),
    recognises: |record| {
        record.members(["session_id", "ts", "text"]).iter().all(|it| !it.is_empty())
    },
    artifact_type: "codex_history",
    fallback_id: |at| hashed_id("codex-hist", &format!("{}:{}", at.path, at.line)),
    record_key: "ts",
    reading: Reading::Lines(|_| {
        Box::new(History { prompt: "/text", session: "session_id", time: "ts" })
    }),
    ..ROLLOUT
};

fn is_rollout_record(record: Json<'_>) -> bool {
    let [kind, payload, call_id, state] =
        record.members(["type", "payload", "call_id", "record_type"]);
    match &*kind.text() {
        "session_meta" | "response_item" | "event_msg" | "turn_context" => payload.is_object(),
        "function_call" | "local_shell_call" => call_id.is_string(),
        _ => state.text() == "state",
    }
}
