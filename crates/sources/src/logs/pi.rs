//! The row for Pi's sessions, whose format `OpenClaw` shares; start at [`SESSION`].
//!
//! The entries form a tree. A branch that was left behind still ran, so all are read, in order.

use std::path::{Path, PathBuf};

use picket_agents::PI;
use picket_agents::json::{Cursor, Json};
use picket_event::EventType::{MessageAssistant, PromptUser, SessionStart};

use super::content::{self, Typed};
use super::values::{at, first, nested, number_after};
use super::{is_json_lines, position_id};
use crate::Cause;
use crate::context::bounded;
use crate::denial::{self, Permit};
use crate::emitter::{Emitter, Outcome};
use crate::format::{Format, Location, Parser, Reading};

pub(super) const SESSION: Format = Format {
    agent: &PI,
    locations: &[
        Location::Config("sessions"),
        Location::Variable("PI_CODING_AGENT_SESSION_DIR", ""),
    ],
    claims: is_json_lines,
    recognises: |record| {
        let [kind, cwd, message] = record.members(["type", "cwd", "message"]);
        match &*kind.text() {
            "session" => cwd.is_string(),
            "message" => message.get(&["role"]).is_string(),
            _ => false,
        }
    },
    artifact_type: "pi_session",
    fallback_id: |at| position_id("pi", at),
    record_key: "message",
    call_markers: &[r#""type":"toolCall""#, r#""type": "toolCall""#],
    reading: Reading::Lines(|path| Box::new(Session::new(path, true))),
};

/// Kinds of entry that give no event.
const BOOKKEEPING: &[&str] = &[
    "branch_summary",
    "compaction",
    "custom",
    "custom_message",
    "label",
    "leaf",
    "session_info",
    "thinking_level_change",
];
/// Roles of messages that the agent adds for the model.
const CONTEXT_ROLES: &[&str] =
    &["branchSummary", "compactionSummary", "custom", "hookMessage", "system"];

pub(super) struct Session {
    path: PathBuf,
    /// Whether the header is an event.
    announces: bool,
    /// When this session was forked from one whose file is still there. Entries from before then
    /// are copies of that file's.
    forked_at: String,
}

impl Session {
    pub(super) fn new(path: &Path, announces: bool) -> Self {
        Self { path: path.into(), announces, forked_at: String::new() }
    }

    fn header(&mut self, header: Json<'_>, out: &mut Emitter<'_>) {
        let keys = ["id", "cwd", "modelId", "provider", "parentSession", "branchedFrom"];
        let [id, cwd, model, provider, parent, origin] = header.members(keys);
        out.context.session_id.update(id);
        out.context.project_path.update_path(cwd);
        out.context.model.update(model);
        out.context.model_provider.update(provider);
        if self.has_beside(&first([parent, origin]).text()) {
            out.context.timestamp.get().clone_into(&mut self.forked_at);
        }
        if self.announces {
            out.event(SessionStart, at(""), |_| {});
        }
    }

    /// Whether another session's file lies in this folder or the one beside it. The path is as it
    /// was on the machine that wrote it, and only its end is used.
    fn has_beside(&self, other: &str) -> bool {
        let mut names = bounded(other).rsplit(['/', '\\']);
        let (file, folder) = (names.next().unwrap_or_default(), names.next().unwrap_or_default());
        let places = [
            self.path.with_file_name(file),
            self.path.with_file_name("..").join(folder).join(file),
        ];
        !file.is_empty() && !self.path.ends_with(file) && places.iter().any(|path| path.is_file())
    }
}

impl Parser for Session {
    fn record(&mut self, cursor: &mut Cursor<'_>, out: &mut Emitter<'_>) -> Result<(), Cause> {
        let line = cursor.rest();
        let ([message, kind, time, new_model, new_provider], inside) = nested(
            cursor,
            ["message", "type", "timestamp", "modelId", "provider"],
            [
                "role",
                "content",
                "responseModel",
                "model",
                "provider",
                "toolCallId",
                "isError",
                "details",
            ],
        )?;
        let [role, content, response_model, model, provider, call_id, is_error, details] = inside;
        out.context.timestamp.update_time(time);
        out.context.model.update(first([response_model, model, new_model]));
        out.context.model_provider.update(first([provider, new_provider]));
        // Times are all written alike, in UTC, so they sort as text.
        let is_copy = time.is_string() && out.context.timestamp.get() < &*self.forked_at;
        match (&*kind.text(), &*role.text()) {
            ("session", _) => self.header(Cursor::new(line).value()?, out),
            ("message", _) if is_copy => {}
            ("message", "user") => {
                content::message(PromptUser, content, at("/message/content"), out);
            }
            ("message", "assistant") => {
                content::message(MessageAssistant, content, at("/message/content"), out);
            }
            ("message", "toolResult") => result(call_id, content, is_error, details, out),
            ("message", "bashExecution") => {
                let [command, output, code] = message.members(["command", "output", "exitCode"]);
                let (command, exit_code) = (&command.text(), code.integer());
                Typed { tool: "bash", command, output, exit_code }.emit(at("/message"), out);
            }
            ("message", "") => return Err(Cause::MissingField("message.role")),
            ("message", role) if CONTEXT_ROLES.contains(&role) => {}
            ("message", role) => return Err(Cause::unknown_kind(role)),
            (kind, _) if kind == "model_change" || BOOKKEEPING.contains(&kind) => {}
            (kind, _) => return Err(Cause::unknown_kind(kind)),
        }
        Ok(())
    }
}

fn result(
    call_id: Json<'_>,
    result: Json<'_>,
    is_error: Json<'_>,
    details: Json<'_>,
    out: &mut Emitter<'_>,
) {
    let [status, code, duration] = details.members(["status", "exitCode", "durationMs"]);
    // OpenClaw's tools report a failure as an ordinary result with this status.
    let status = status.text();
    let failed = is_error.boolean() == Some(true) || matches!(&*status, "error" | "failed");
    let decision = (status == "blocked")
        .then_some(Permit::Blocked)
        .or_else(|| Permit::in_error(denial::PI, result, failed));
    out.result(at("/message"), Outcome { call_id, result, failed, decision }, || {
        let in_text = || number_after("Command exited with code ", result).filter(|_| failed);
        [code.integer().or_else(in_text), duration.milliseconds()]
    });
}
