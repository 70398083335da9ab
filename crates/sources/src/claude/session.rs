//! What each kind of record in a session transcript means; start at [`Session`].
//!
//! Only `assistant` records give tool calls. `progress`, `call-started` and `api-request-blob`
//! repeat calls that are written elsewhere, and reading them would count those twice.

use std::path::Path;

use picket_agents::json::{Cursor, Json};
use picket_agents::{Agent, exit_code_in, set_url};
use picket_event::EventType::{
    CommandExec, CommandResult, ConfigAgent, ConfigMcp, MessageAssistant, MessageReasoning,
    NetworkIndicator, PromptUser, ToolCall, ToolResult,
};
use picket_event::{Confidence, Text, text};

use super::record::Record;
use crate::Cause;
use crate::context::Context;
use crate::denial::{self, Permit};
use crate::emitter::{Emitter, Outcome, Place};
use crate::format::Parser;
use crate::logs::content::join;
use crate::logs::mode::{Freedom, Mode};
use crate::logs::side_file;
use crate::logs::values::built;

const CONTENT: &str = "/message/content";

/// Kinds of record that give no event.
const BOOKKEEPING: &[&str] = &[
    "agent-color",
    "agent-setting",
    "ai-title",
    "api-request",
    "api-request-blob",
    "api-request-route",
    "api-request-shape",
    "atis-latch",
    "attribution-snapshot",
    "bridge-session",
    "call-started",
    "content-replacement",
    "cost-state",
    "custom-title",
    "file-history-delta",
    "file-history-snapshot",
    "fork-context-ref",
    "last-prompt",
    "progress",
    "queue-operation",
    "relocated",
    "summary",
    "system",
    "tag",
    "tools-used",
    "worktree-state",
];

/// What is remembered of one transcript.
#[derive(Debug, Default)]
pub(super) struct Session {
    /// From the name of a sub-agent's file.
    agent_id: String,
    /// From the description beside a sub-agent's file; hooks send the same as `agent_type`.
    agent_type: String,
    permission_mode: Mode,
    mode: Mode,
}

impl Parser for Session {
    fn record(&mut self, cursor: &mut Cursor<'_>, out: &mut Emitter<'_>) -> Result<(), Cause> {
        let record = &Record::take(cursor)?;
        self.update_context(record, &mut out.context);
        out.start_session(record.uuid);
        let has_message = record.content.is_array() || record.content.is_string();
        match &*record.kind.text() {
            "assistant" if has_message => assistant(record, out),
            "user" if has_message || !record.tool_use_result.is_empty() => {
                self.follow_mode(record, out);
                user(record, out);
            }
            "assistant" | "user" => return Err(Cause::MissingField("message.content")),
            "attachment" => attachment(record, out),
            "permission-mode" => mode(&mut self.permission_mode, "/permissionMode", record, out),
            "mode" => mode(&mut self.mode, "/mode", record, out),
            "agent-name" => agent_name(record, out),
            "pr-link" => pull_request(record, out),
            kind if BOOKKEEPING.contains(&kind) => {}
            kind => return Err(Cause::unknown_kind(kind)),
        }
        Ok(())
    }
}

impl Session {
    pub(super) fn new(path: &Path) -> Self {
        let name = path.file_stem().and_then(|name| name.to_str()).unwrap_or_default();
        match name.strip_prefix("agent-") {
            Some(id) if path.ancestors().any(|folder| folder.ends_with("subagents")) => Self {
                agent_id: id.into(),
                agent_type: built(&side_file(&path.with_extension("meta.json")))
                    .get(&["agentType"])
                    .text()
                    .into_owned(),
                ..Self::default()
            },
            _ => Self::default(),
        }
    }

    /// Some sessions name their mode only beside each prompt. That is an event when it turns the
    /// permission checks off, or on again.
    fn follow_mode(&mut self, record: &Record<'_>, out: &mut Emitter<'_>) {
        let named = Freedom::of_claude(&record.permission_mode.text());
        if (named == Freedom::Unchecked) != (self.permission_mode.freedom == Freedom::Unchecked)
            && record.permission_mode.is_string()
        {
            // Its id must differ from those of the message and its blocks.
            out.part(record.blocks().count().max(1));
            mode(&mut self.permission_mode, "/permissionMode", record, out);
            out.part(0);
        }
    }

    fn update_context(&self, record: &Record<'_>, context: &mut Context) {
        context.session_id.update(record.session_id);
        context.project_path.update_path(record.cwd);
        context.timestamp.update_time(record.timestamp);
        context.model.update(record.model);
        context.git_branch.update(record.git_branch);
        context.entrypoint.update(record.entrypoint);
        context.cli_version.update(record.version);
        // Older versions write sub-agents' records among the parent's, so this does not carry over.
        let own_id = record.agent_id.text();
        let agent_id = if own_id.is_empty() { &self.agent_id } else { &*own_id };
        context.sub_agent_id.set(agent_id);
        context.sub_agent.set(if self.agent_type.is_empty() { agent_id } else { &self.agent_type });
    }
}

fn place<'a>(record: &Record<'a>, pointer: &'static str, block: Option<usize>) -> Place<'a> {
    Place { record_id: record.uuid, pointer, block }
}

fn assistant(record: &Record<'_>, out: &mut Emitter<'_>) {
    if record.content.has_words() {
        out.message(MessageAssistant, place(record, CONTENT, None), || record.content.text());
    }
    for (index, block) in record.blocks() {
        let place = place(record, CONTENT, Some(index));
        match &*block.kind.text() {
            // The last two are run by the model's provider.
            "tool_use" | "server_tool_use" | "mcp_tool_use" => {
                out.call(place, block.call_id, block.tool_name, block.input);
            }
            _ if !block.words.has_words() => {}
            "thinking" => out.message(MessageReasoning, place, || block.words.text()),
            _ => out.message(MessageAssistant, place, || block.words.text()),
        }
    }
}

fn user(record: &Record<'_>, out: &mut Emitter<'_>) {
    let results = || record.blocks().filter(|(_, block)| block.is("tool_result"));
    let count = results().count();
    // These describe one call, and do not say which.
    let (details, permission, denial_kind) = match count {
        0 if record.tool_use_result.is_empty() => return prompt(record, out),
        0 => return lone_result(record, out),
        1 => (record.tool_use_result, record.permission_decision, record.denial_kind),
        _ => Default::default(),
    };
    for (index, block) in results() {
        let failed = block.is_error.boolean() == Some(true);
        let decision =
            permit(permission, denial_kind, Permit::in_error(denial::CLAUDE, block.result, failed));
        let outcome = Outcome { call_id: block.call_id, result: block.result, failed, decision };
        out.result(place(record, CONTENT, Some(index)), outcome, || {
            let [code, duration] = command_details(details);
            [code.or_else(|| exit_code_in(block.result).filter(|_| failed)), duration]
        });
    }
}

/// Later versions say who decided. Earlier ones have only the words that the model was `told`.
fn permit(permission: Json<'_>, denial_kind: Json<'_>, told: Option<Permit>) -> Option<Permit> {
    let [decision, source] = permission.members(["decision", "source"]).map(Json::text);
    match (&*decision, &*denial_kind.text()) {
        ("reject", _) if source.starts_with("user") => Some(Permit::Refused),
        ("reject", _) if !source.is_empty() => Some(Permit::Blocked),
        // A call that is stopped while it runs may get the words of a refusal.
        ("accept", "" | "interrupted" | "cancelled" | "user-rejected") => Some(Permit::Allowed),
        (_, "interrupted") => None,
        (_, "user-rejected") => Some(Permit::Refused),
        ("reject", "" | "cancelled") => told.or(Some(Permit::Refused)),
        (_, "" | "cancelled") => told,
        _ => Some(Permit::Blocked),
    }
}

/// A result that names no call. It is known to be a command's only if it has an exit code.
fn lone_result(record: &Record<'_>, out: &mut Emitter<'_>) {
    let [code, duration] = command_details(record.tool_use_result);
    let (request, result) =
        if code.is_some() { (CommandExec, CommandResult) } else { (ToolCall, ToolResult) };
    out.event(result, place(record, "/toolUseResult", None), |event| {
        let name = Text::default();
        Agent::describe_result(event, request, name, record.tool_use_result, false);
        (event.exit_code, event.duration_ms) = (code, code.and(duration));
    });
}

/// The exit code and the duration.
fn command_details(details: Json<'_>) -> [Option<i64>; 2] {
    let [code, duration, total] = details.members(["exit_code", "durationMs", "totalDurationMs"]);
    [code.integer(), duration.milliseconds().or(total.milliseconds())]
}

fn prompt(record: &Record<'_>, out: &mut Emitter<'_>) {
    let parts = || {
        let blocks = record.blocks().map(|(_, block)| block.words);
        std::iter::once(record.content).chain(blocks).filter(|words| words.has_words())
    };
    if parts().next().is_some() {
        out.message(PromptUser, place(record, CONTENT, None), || join(parts(), " "));
    }
}

fn mode(last: &mut Mode, pointer: &'static str, record: &Record<'_>, out: &mut Emitter<'_>) {
    let mode = record.whole.get(&[&pointer[1..]]).text();
    last.update(&mode, Freedom::of_claude(&mode), place(record, pointer, None), out);
}

fn agent_name(record: &Record<'_>, out: &mut Emitter<'_>) {
    let name = record.whole.get(&["agentName"]);
    if name.has_words() {
        out.event(ConfigAgent, place(record, "/agentName", None), |event| {
            event.sub_agent = name.text();
        });
    }
}

fn pull_request(record: &Record<'_>, out: &mut Emitter<'_>) {
    let url = record.whole.get(&["prUrl"]);
    if url.has_words() {
        out.event(NetworkIndicator, place(record, "/prUrl", None), |event| {
            set_url(event, url.text());
        });
    }
}

/// Of all the context that is attached for the model, only a change of tools is an event.
fn attachment(record: &Record<'_>, out: &mut Emitter<'_>) {
    if record.attachment_kind.text() != "deferred_tools_delta" {
        return;
    }
    let [added, removed] = record.attachment.members(["addedNames", "removedNames"]);
    let changes = [("added", added), ("removed", removed)].into_iter();
    let changes = changes.filter(|(_, names)| names.elements().next().is_some());
    if changes.clone().next().is_some() {
        out.event(ConfigMcp, place(record, "/attachment", None), |event| {
            let changes =
                changes.map(|(verb, names)| format!("{verb}: {}", join(names.elements(), ", ")));
            event.confidence = Confidence::Medium;
            event.content_preview = text::preview(&changes.collect::<Vec<_>>().join("; ")).into();
        });
    }
}
