//! The row for Copilot CLI's event log; see [`EVENTS`].
//!
//! A call is written three times: in the assistant's `toolRequests`, in the input of each hook, and
//! as `tool.execution_start`, which even a denied call has. Only the last is read. Sub-agents
//! write to their parent's file.

use std::path::Path;

use picket_agents::COPILOT;
use picket_agents::json::{Cursor, Json};
use picket_event::EventType::{
    self, MessageAssistant, MessageReasoning, PromptUser, SessionEnd, SessionStart, ToolCall,
};

use super::content::{by_user, words};
use super::mode::{Freedom, Mode};
use super::recent::Recent;
use super::values::{first, nested, number_after};
use super::{has_session_beside, last_mark, name_above, position_id};
use crate::Cause;
use crate::context::{Context, bounded};
use crate::denial::Permit;
use crate::emitter::{Emitter, Outcome, Place, Request};
use crate::format::{Format, Location, Parser, Reading};

pub(super) const EVENTS: Format = Format {
    agent: &COPILOT,
    locations: &[Location::Config("session-state")],
    // Early versions have `SESSION.jsonl` in place of a folder.
    claims: |path| path.ends_with("events.jsonl") || is_early(path),
    recognises: |record| {
        let [kind, data, parent] = record.members(["type", "data", "parentId"]);
        kind.text().contains('.') && data.is_object() && !parent.raw().is_empty()
    },
    artifact_type: "copilot_events",
    fallback_id: |at| position_id("copilot", at),
    record_key: "parentId",
    call_markers: &[r#""type":"tool.execution_start""#, r#""type": "tool.execution_start""#],
    reading: Reading::Lines(|path| {
        let session = name_above(path, path.ends_with("events.jsonl").into());
        Box::new(Log { session, copied: copied(path), ..Log::default() })
    }),
};

/// Copilot's own name for the mode in which it never asks, as in `--yolo`.
const ALLOW_ALL: &str = "yolo";

fn is_early(path: &Path) -> bool {
    super::is_json_lines(path) && name_above(path, 1) == "session-state"
}

/// The last line that a fork has copied from a file that is still there. The notice on it reads
/// `Forked from "NAME" (ID) as "NAME" (ID).`, and a name can hold anything.
fn copied(path: &Path) -> u64 {
    let own = format!("({}).", name_above(path, 1));
    last_mark(path, "Forked from", |record| {
        let [kind, notice] = record.get(&["data"]).members(["infoType", "message"]).map(Json::text);
        let ids = notice.split('(').filter_map(|part| part.split_once(") as "));
        kind == "fork"
            && notice.ends_with(&own)
            && ids.take(8).any(|(id, _)| has_session_beside(path, 1, id))
    })
}

#[derive(Default)]
struct Log {
    /// From the path, for a file that has lost its first record.
    session: String,
    copied: u64,
    mode: Mode,
    /// The names of sub-agents, by their ids.
    agents: Recent<String>,
}

impl Parser for Log {
    fn record(&mut self, cursor: &mut Cursor<'_>, out: &mut Emitter<'_>) -> Result<(), Cause> {
        let line = cursor.rest();
        let ([data, kind, record_id, time, agent_id], [model, parent_call]) = nested(
            cursor,
            ["data", "type", "id", "timestamp", "agentId"],
            ["model", "parentToolCallId"],
        )?;
        out.context.timestamp.update_time(time);
        if !data.is_object() {
            return self.flat(Cursor::new(line).value()?, out);
        }
        let (kind, place) = (kind.text(), Place { record_id, pointer: "/data", block: None });
        update_context(&kind, data, &mut out.context);
        out.context.model.update(model);
        self.update_agent(&kind, first([agent_id, parent_call]), data, &mut out.context);
        self.start_session(record_id, out);
        match &*kind {
            _ if out.line() <= self.copied => {}
            "user.message" => words(PromptUser, data.get(&["content"]), place, out),
            "assistant.message" => {
                let [answer, reasoning] = data.members(["content", "reasoningText"]);
                out.part(1);
                words(MessageReasoning, reasoning, place, out);
                out.part(0);
                words(MessageAssistant, answer, place, out);
            }
            "assistant.reasoning" => words(MessageReasoning, data.get(&["content"]), place, out),
            "tool.execution_start" => call(data, place, out),
            "tool.user_requested" => {
                let [id, name, input] = data.members(["toolCallId", "toolName", "arguments"]);
                out.request(place, &Request::new(&id.text(), &name.text(), input), by_user);
            }
            "tool.execution_complete" => result(data, place, out),
            "permission.requested" => {
                let call_id = data.get(&["permissionRequest"]).get(&["toolCallId"]);
                out.permission(place, call_id, Permit::Asked);
            }
            "permission.completed" => {
                let [call_id, result] = data.members(["toolCallId", "result"]);
                let permit = match &*result.get(&["kind"]).text() {
                    kind if kind.starts_with("approve") => Permit::Allowed,
                    "denied-interactively-by-user" | "reject" | "cancelled" => Permit::Refused,
                    _ => Permit::Blocked,
                };
                out.permission(place, call_id, permit);
            }
            "session.permissions_changed" => {
                let allows_all = data.get(&["allowAllPermissions"]).boolean() == Some(true);
                let (mode, freedom) = if allows_all {
                    (ALLOW_ALL, Freedom::Unchecked)
                } else {
                    ("default", Freedom::Usual)
                };
                self.mode.update(mode, freedom, place, out);
            }
            "subagent.started" => out.event(SessionStart, place, |_| {}),
            "subagent.completed" | "subagent.failed" => out.event(SessionEnd, place, |_| {}),
            "" => return Err(Cause::unknown_kind("")),
            // There are dozens of others, and more with each version.
            _ => {}
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut Emitter<'_>) {
        self.update_agent("", Json::default(), Json::default(), &mut out.context);
    }
}

impl Log {
    fn start_session(&self, record_id: Json<'_>, out: &mut Emitter<'_>) {
        if out.context.session_id.get().is_empty() {
            out.context.session_id.set(&self.session);
        }
        out.start_session(record_id);
    }

    /// Early versions know a sub-agent only by the call that started it.
    fn update_agent(&mut self, kind: &str, id: Json<'_>, data: Json<'_>, context: &mut Context) {
        let is_boundary = kind.starts_with("subagent.") && id.is_empty();
        let id = if is_boundary { data.get(&["toolCallId"]) } else { id }.text();
        if kind == "subagent.started" {
            self.agents.add(&*id, bounded(&data.get(&["agentType", "agentName"]).text()).into());
        }
        let name = if id.is_empty() { None } else { self.agents.get(&*id) };
        context.sub_agent.set(name.map_or(&id, |name| name));
        context.sub_agent_id.set(&id);
    }

    /// A record without `data`, which is a hook's payload as a logging hook saves it.
    fn flat(&self, record: Json<'_>, out: &mut Emitter<'_>) -> Result<(), Cause> {
        let kind = record.get(&["hookEventName", "event", "eventType", "type", "role"]).text();
        let record_id = record.get(&["id", "eventId", "messageId"]);
        let place = Place { record_id, ..Place::default() };
        out.context.session_id.update(record.get(&["sessionId"]));
        out.context.project_path.update_path(record.get(&["cwd"]));
        self.start_session(record_id, out);
        let say = |speech: EventType, out: &mut Emitter<'_>| {
            words(speech, record.get(&["prompt", "content"]), place, out);
        };
        match &*kind {
            "userPromptSubmitted" | "user" => say(PromptUser, out),
            "assistant" => say(MessageAssistant, out),
            "preToolUse" => call(record, place, out),
            "postToolUse" | "postToolUseFailure" => result(record, place, out),
            "sessionStart" | "sessionEnd" | "agentStop" => {}
            "tool.execution_start" => return Err(Cause::MissingField("data")),
            kind if kind.contains('.') => {}
            kind => return Err(Cause::unknown_kind(kind)),
        }
        Ok(())
    }
}

fn update_context(kind: &str, data: Json<'_>, context: &mut Context) {
    let surroundings = match kind {
        "session.start" | "session.resume" => {
            let [id, version, model, surroundings] =
                data.members(["sessionId", "copilotVersion", "selectedModel", "context"]);
            context.session_id.update(id);
            context.cli_version.update(version);
            context.model.update(model);
            surroundings
        }
        "session.context_changed" => data,
        "session.model_change" => return context.model.update(data.get(&["newModel"])),
        _ => return,
    };
    let [cwd, branch] = surroundings.members(["cwd", "branch"]);
    context.project_path.update_path(cwd);
    context.git_branch.update(branch);
}

fn call(data: Json<'_>, place: Place<'_>, out: &mut Emitter<'_>) {
    let keys = ["toolCallId", "toolName", "arguments", "toolArgs", "mcpServerName", "mcpToolName"];
    let [id, name, arguments, args, server, tool] = data.members(keys);
    let (id, name) = (id.text(), name.text());
    out.request(place, &Request::new(&id, &name, first([arguments, args])), |event| {
        // The name joins the two with a hyphen, which either may hold.
        if event.event_type == ToolCall && tool.has_words() {
            event.mcp_server = server.text().into_owned().into();
            event.mcp_tool = tool.text().into_owned().into();
        }
    });
}

fn result(data: Json<'_>, place: Place<'_>, out: &mut Emitter<'_>) {
    let keys =
        ["toolCallId", "success", "result", "toolResult", "error", "shellExecution", "exitCode"];
    let [call_id, success, result, tool_result, error, shell, code] = data.members(keys);
    let decision = match &*error.get(&["code"]).text() {
        "rejected" => Some(Permit::Refused),
        "denied" => Some(Permit::Blocked),
        _ => None,
    };
    let outcome = Outcome {
        call_id,
        result: first([result, tool_result, error]),
        failed: success.boolean() == Some(false) || !error.is_empty(),
        decision,
    };
    out.result(place, outcome, || {
        let code = first([code, shell.get(&["exitCode"])]).integer();
        [code.or_else(|| number_after(" with exit code ", result)), None]
    });
}
