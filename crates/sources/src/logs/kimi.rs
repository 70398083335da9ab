//! The row for Kimi Code's wire logs; see [`WIRE`].
//!
//! Each agent of a session has its own, at `SESSION/agents/AGENT/wire.jsonl`, and only that path
//! names them. `context.append_message` repeats each prompt, so the user's are not read. The others
//! are all that there is of a session that was imported from the earlier Kimi CLI.

use std::path::Path;

use picket_agents::KIMI;
use picket_agents::json::{Cursor, Json};
use picket_event::EventType::{MessageAssistant, PromptUser, SessionStart};

use super::content::{self, Block};
use super::mode::{Freedom, Mode};
use super::values::{at, built, first, nested, number_after};
use super::{has_session_beside, last_mark, name_above, position_id, side_file};
use crate::Cause;
use crate::context::Context;
use crate::denial::{self, Permit};
use crate::emitter::{Emitter, Outcome};
use crate::format::{Format, Location, Parser, Reading};

pub(super) const WIRE: Format = Format {
    agent: &KIMI,
    locations: &[Location::Config("sessions")],
    claims: |path| path.ends_with("wire.jsonl"),
    recognises: |record| {
        let [kind, version, created] = record.members(["type", "protocol_version", "created_at"]);
        match &*kind.text() {
            "metadata" => version.is_string() && !created.is_empty(),
            kind => matches!(kind, "context.append_loop_event" | "turn.prompt"),
        }
    },
    artifact_type: "kimi_wire",
    fallback_id: |at| position_id("kimi", at),
    record_key: "time",
    call_markers: &[
        r#""type":"tool.call""#,
        r#""type": "tool.call""#,
        r#"{"type":"function","id""#,
    ],
    reading: Reading::Lines(|path| Box::new(Wire::new(path))),
};

/// Modes in which the agent approves every call itself.
const UNCHECKED_MODES: &[&str] = &["auto", "yolo"];

#[derive(Default)]
struct Wire {
    /// What the path says, until the first record.
    context: Option<Context>,
    mode: Mode,
    /// The last line that is a copy of one in a file that is still there.
    copied: u64,
    /// Whether whole messages can only be those that a sub-agent was given of its parent's.
    inherits: bool,
}

impl Wire {
    fn new(path: &Path) -> Self {
        let (mut wire, mut context) = (Self::default(), Context::default());
        if name_above(path, 2) == "agents" {
            let (agent, state) =
                (name_above(path, 1), side_file(&path.with_file_name("../../state.json")));
            let [folder, cwd, origin, custom] =
                built(&state).members(["workDir", "cwd", "forkedFrom", "custom"]);
            context.session_id.set(&name_above(path, 3));
            context.project_path.update_path(first([folder, cwd]));
            if agent != "main" {
                context.sub_agent.set(&agent);
                context.sub_agent_id.set(&agent);
                wire.inherits = custom.get(&["imported_from_kimi_cli"]).boolean() != Some(true);
            }
            if has_session_beside(path, 3, &origin.text()) {
                wire.copied =
                    last_mark(path, "forked", |record| record.get(&["type"]).text() == "forked");
            }
        } else {
            context.session_id.set(&name_above(path, 0));
        }
        Self { context: Some(context), ..wire }
    }
}

impl Parser for Wire {
    fn record(&mut self, cursor: &mut Cursor<'_>, out: &mut Emitter<'_>) -> Result<(), Cause> {
        if let Some(context) = self.context.take() {
            out.context = context;
        }
        let line = cursor.rest();
        let ([_, kind, time, created], event) = nested(
            cursor,
            ["event", "type", "time", "created_at"],
            ["type", "toolCallId", "name", "args", "result", "part"],
        )?;
        out.context.timestamp.update_time(first([time, created]));
        let whole = || Cursor::new(line).value();
        match &*kind.text() {
            "metadata" => out.event(SessionStart, at(""), |_| {}),
            "config.update" | "profile.bind" => {
                let [cwd, disclosed] = whole()?.members(["cwd", "environmentDisclosure"]);
                out.context.project_path.update_path(first([cwd, disclosed.get(&["cwd"])]));
            }
            "llm.request" => {
                let [model, provider] = whole()?.members(["model", "provider"]);
                out.context.model.update(model);
                out.context.model_provider.update(provider);
            }
            _ if out.line() <= self.copied => {}
            "context.append_loop_event" => return step(event, out),
            "context.append_message" if !self.inherits => message(whole()?.get(&["message"]), out),
            "turn.prompt" | "turn.steer" => {
                let [input, origin] = whole()?.members(["input", "origin"]);
                let [origin, name] = origin.members(["kind", "name"]).map(Json::text);
                // A sub-agent's task is its prompt. Other origins are the agent's own reminders.
                if matches!(&*origin, "user" | "") || name == "subagent" {
                    content::words(PromptUser, input, at("/input"), out);
                }
            }
            "permission.set_mode" => {
                let mode = whole()?.get(&["mode"]).text();
                let is_unchecked = UNCHECKED_MODES.contains(&&*mode);
                let freedom = if is_unchecked { Freedom::Unchecked } else { Freedom::Usual };
                self.mode.update(&mode, freedom, at("/mode"), out);
            }
            "permission.record_approval_result" => {
                let [call_id, result] = whole()?.members(["toolCallId", "result"]);
                let is_approved = result.get(&["decision"]).text() == "approved";
                let decision = if is_approved { Permit::Allowed } else { Permit::Refused };
                out.permission(at("/result"), call_id, decision);
            }
            // There are dozens of others, and more with each version.
            kind if kind.contains('.') || kind == "forked" => {}
            kind => return Err(Cause::unknown_kind(kind)),
        }
        Ok(())
    }
}

/// A message that was added whole, and not step by step.
fn message(message: Json<'_>, out: &mut Emitter<'_>) {
    let [role, words, calls, call_id, is_error] =
        message.members(["role", "content", "toolCalls", "toolCallId", "isError"]);
    match &*role.text() {
        "assistant" => {
            content::message(MessageAssistant, words, at("/message/content"), out);
            // Their ids must differ from those of the blocks.
            for (call, part) in calls.elements().zip(words.elements().count().max(1)..) {
                let [id, function] = call.members(["id", "function"]);
                let [name, input] = first([function, call]).members(["name", "arguments"]);
                out.part(part);
                out.call(at("/message/toolCalls"), id, name, input);
            }
        }
        "tool" => {
            let failed = is_error.boolean() == Some(true);
            let decision = Permit::in_error(denial::KIMI, words, failed);
            let outcome = Outcome { call_id, result: words, failed, decision };
            out.result(at("/message"), outcome, || [None; 2]);
        }
        _ => {}
    }
}

/// One thing that happened in the model's turn.
fn step(event: [Json<'_>; 6], out: &mut Emitter<'_>) -> Result<(), Cause> {
    let [kind, call_id, name, input, result, part] = event;
    match &*kind.text() {
        "tool.call" => out.call(at("/event"), call_id, name, input),
        "tool.result" => {
            let [output, is_error] = result.members(["output", "isError"]);
            let failed = is_error.boolean() == Some(true);
            let decision = Permit::in_error(denial::KIMI, output, failed);
            out.result(at("/event"), Outcome { call_id, result: output, failed, decision }, || {
                [number_after("Command failed with exit code: ", output).filter(|_| failed), None]
            });
        }
        "content.part" => Block::of(part).emit(MessageAssistant, at("/event/part"), out),
        kind if kind.starts_with("step.") || kind == "tool.progress" => {}
        kind => return Err(Cause::unknown_kind(kind)),
    }
    Ok(())
}
