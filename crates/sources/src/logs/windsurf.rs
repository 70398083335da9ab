//! The row for Windsurf's transcripts; see [`TRANSCRIPT`].
//!
//! A line is a step of Cascade: `{"type": KIND, "status": …, KIND: {…}}`. The step of a tool has its
//! arguments and its result in one object, so it gives two events.

use picket_agents::WINDSURF;
use picket_agents::json::{Cursor, Json};
use picket_event::EventType::{MessageAssistant, MessageReasoning, PromptUser};

use super::values::{at, built, path_of, quoted};
use super::{chat, content, is_json_lines, name_above, position_id};
use crate::Cause;
use crate::denial::Permit;
use crate::emitter::{Answer, Emitter, set_details};
use crate::format::{Format, Location, Parser, Reading};

pub(super) const TRANSCRIPT: Format = Format {
    agent: &WINDSURF,
    locations: &[Location::Home(".windsurf/transcripts")],
    claims: is_json_lines,
    recognises: |record| {
        let [kind, status] = record.members(["type", "status"]);
        status.is_string() && record.get(&[&kind.text()]).is_object()
    },
    artifact_type: "windsurf_transcript",
    fallback_id: |at| position_id("windsurf", at),
    record_key: "status",
    call_markers: &[r#""run_command":"#, r#""view_file":"#, r#""code_action":"#, r#""mcp_tool":"#],
    reading: Reading::Lines(|path| Box::new(Steps { session: name_above(path, 0) })),
};

/// Steps that are not the model's doing. Any other is taken for a tool, so a new one is not missed.
const BOOKKEEPING: &[&str] =
    &["checkpoint", "ephemeral_message", "error_message", "retrieve_memory", "suggested_responses"];

/// Members of a step that hold what the tool gave back.
const RESULTS: &[&str] = &["output", "content", "result", "result_string"];
/// The other members that are not its arguments.
const OUTCOME: &[&str] =
    &["acknowledgement_type", "exit_code", "original_content", "total_results", "user_rejected"];

struct Steps {
    /// The file is named after it.
    session: String,
}

impl Parser for Steps {
    fn record(&mut self, cursor: &mut Cursor<'_>, out: &mut Emitter<'_>) -> Result<(), Cause> {
        let record = cursor.value()?;
        let [kind, status] = record.members(["type", "status"]).map(Json::text);
        let step = record.get(&[&kind]);
        let is_step = step.is_object() || !status.is_empty() && record.get(&["role"]).is_empty();
        if kind.is_empty() || !is_step {
            return chat::record(record, &self.session, out);
        }
        out.context.session_id.set(&self.session);
        // Only commands say where the work is done.
        out.context.project_path.update_path(step.get(&["cwd"]));
        out.start_session(Json::default());
        match &*kind {
            "user_input" => {
                let prompt = step.get(&["user_response"]);
                content::words(PromptUser, prompt, at("/user_input/user_response"), out);
            }
            "planner_response" => {
                let [answer, thinking] = step.members(["response", "thinking"]);
                out.part(1);
                content::words(MessageReasoning, thinking, at("/planner_response/thinking"), out);
                out.part(0);
                content::words(MessageAssistant, answer, at("/planner_response/response"), out);
            }
            kind if BOOKKEEPING.contains(&kind) => {}
            kind => tool(kind, &status, step, out),
        }
        Ok(())
    }
}

fn tool(name: &str, status: &str, step: Json<'_>, out: &mut Emitter<'_>) {
    let id = format!("line:{}", out.line());
    content::call(&id, name, built(&arguments(step)), at(""), out);
    let [code, rejected] = step.members(["exit_code", "user_rejected"]);
    let decision = (rejected.boolean() == Some(true)).then_some(Permit::Refused);
    if matches!(status, "done" | "error") || decision.is_some() {
        let (result, failed) = (step.get(RESULTS), status == "error");
        let code = code.integer().filter(|_| decision.is_none());
        out.part(1);
        let answer = Answer { call_id: &id, call: None, result, failed, decision };
        out.answer(at(""), &answer, |event| set_details(event, || [code, None]));
    }
}

/// The step without its outcome, and with paths for `file:` URLs.
fn arguments(step: Json<'_>) -> String {
    let mut members = Vec::new();
    // The text was checked when the step was taken from it.
    _ = Cursor::new(step.raw()).object(|key, cursor| {
        let value = cursor.value()?;
        if value.raw().starts_with("\"file:") && key != "url" {
            members.push(format!("{}:{}", quoted(key), quoted(&path_of(value.text()))));
        } else if !RESULTS.contains(&key) && !OUTCOME.contains(&key) {
            members.push(format!("{}:{}", quoted(key), value.raw()));
        }
        Ok(())
    });
    format!("{{{}}}", members.join(","))
}
