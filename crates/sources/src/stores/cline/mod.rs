//! The rows for Cline, whose sessions are each one list of messages; start at [`SESSION`].

mod markup;

use std::path::{Path, PathBuf};

use picket_agents::CLINE;
use picket_agents::json::Json;
use picket_event::EventType::{MessageAssistant, PromptUser};
use picket_event::text;

use super::name;
use crate::denial::Permit;
use crate::emitter::{Emitter, Outcome, Place};
use crate::entries::Entries;
use crate::format::{Format, Location, Reading};
use crate::location::absolute;
use crate::logs::content::{self, Block};
use crate::logs::values::{at, built};
use crate::logs::{position_id, side_file};
use crate::{Cause, document};

/// A session of the CLI, or of one of its sub-agents.
pub(super) const SESSION: Format = Format {
    agent: &CLINE,
    locations: &[
        Location::Config("data/sessions"),
        Location::Variable("CLINE_DATA_DIR", "sessions"),
        Location::Variable("CLINE_SESSION_DATA_DIR", ""),
    ],
    claims: |path| name(path).ends_with(".messages.json"),
    recognises: |start| {
        let [version, agent, session_id] = start.members(["version", "agent", "sessionId"]);
        version.integer().is_some() && agent.is_string() && session_id.is_string()
    },
    artifact_type: "cline_messages",
    fallback_id: |at| position_id("cline", at),
    record_key: "role",
    call_markers: &[r#""type":"tool_use""#, r#""type": "tool_use""#],
    reading: Reading::Document(|pass| {
        let folder = folder(&pass.transcript.path);
        let description = side_file(&folder.join(format!("{}.json", name(&folder))));
        let project = built(&description).get(&["cwd"]).text();
        document::read(pass, |document, entries| session(document, &project, entries))
    }),
};

/// A task of the editor extension, as the model saw it.
pub(super) const TASK: Format = Format {
    locations: &[
        Location::Config("data/tasks"),
        Location::Variable("CLINE_DATA_DIR", "tasks"),
        Location::Home(".config/Code*/User/globalStorage/saoudrizwan.claude-dev/tasks"),
        Location::Home(".vscode-server/data/User/globalStorage/saoudrizwan.claude-dev/tasks"),
        Location::Home("AppData/Roaming/Code*/User/globalStorage/saoudrizwan.claude-dev/tasks"),
        Location::Home(
            "Library/Application Support/Code*/User/globalStorage/saoudrizwan.claude-dev/tasks",
        ),
    ],
    claims: |path| name(path) == TASK_FILE,
    recognises: |start| {
        let content = start.elements().next().unwrap_or_default().get(&["content"]);
        content::texts(content).any(|words| words.raw().starts_with("\"<task>"))
    },
    artifact_type: "cline_task",
    reading: Reading::Document(|pass| {
        let path = &pass.transcript.path;
        let folder = folder(path);
        let id = if name(path).starts_with(TASK_FILE) { name(&folder) } else { "" };
        document::read(pass, |document, entries| task(document, id, entries))
    }),
    ..SESSION
};

const TASK_FILE: &str = "api_conversation_history.json";

/// Gives the events of a block of text. The first argument says whose it is.
type Speak = fn(bool, &str, Place<'_>, &mut Emitter<'_>);

fn folder(file: &Path) -> PathBuf {
    absolute(file).parent().unwrap_or(file).into()
}

fn session(document: Json<'_>, project: &str, entries: &mut Entries<'_>) -> Result<(), Cause> {
    let [session_id, origin, messages] = document.members(["sessionId", "origin", "messages"]);
    let [parent, sub_agent, version, source] =
        origin.members(["parentThreadId", "subagent", "version", "source"]);
    let messages = if document.is_array() { document } else { messages };
    entries.take(format_args!(""), "", |out| {
        let context = &mut out.context;
        // Hooks give a sub-agent's calls its parent's session, and so does this.
        context.session_id.update(if parent.has_words() { parent } else { session_id });
        context.project_path.set(&text::slashed(project.into()));
        context.sub_agent.update(sub_agent);
        context.sub_agent_id.update(sub_agent);
        context.cli_version.update(version);
        context.entrypoint.update(source);
        Ok(())
    });
    let pointer = if document.is_array() { "" } else { "/messages" };
    each_message(messages, pointer, plain_speech, entries)
}

fn task(messages: Json<'_>, id: &str, entries: &mut Entries<'_>) -> Result<(), Cause> {
    entries.take(format_args!(""), "", |out| {
        let first = messages.elements().next().unwrap_or_default().get(&["content"]);
        let project = content::texts(first).find_map(|words| markup::project(&words.text()));
        out.context.project_path.set(&project.unwrap_or_default());
        out.context.session_id.set(id);
        Ok(())
    });
    each_message(messages, "", markup::speech, entries)
}

fn each_message(
    messages: Json<'_>,
    pointer: &str,
    speak: Speak,
    entries: &mut Entries<'_>,
) -> Result<(), Cause> {
    if !messages.is_array() {
        return Err(Cause::UnknownFormat);
    }
    for (index, value) in messages.elements().enumerate() {
        entries
            .take(format_args!("{pointer}/{index}"), value.raw(), |out| message(value, speak, out));
    }
    Ok(())
}

fn message(message: Json<'_>, speak: Speak, out: &mut Emitter<'_>) -> Result<(), Cause> {
    let [record_id, role, content, time, model] =
        message.members(["id", "role", "content", "ts", "modelInfo"]);
    let is_user = match &*role.text() {
        "" => return Err(Cause::MissingField("role")),
        _ if !content.is_array() && !content.is_string() => {
            return Err(Cause::MissingField("content"));
        }
        role => role != "assistant",
    };
    out.context.timestamp.update_time(time);
    out.context.model.update(model.get(&["id", "modelId"]));
    out.context.model_provider.update(model.get(&["provider", "providerId"]));
    out.start_session(record_id);
    let place = Place { record_id, ..at("/content") };
    if content.has_words() {
        speak(is_user, &content.text(), place, out);
    }
    for (index, block) in content::blocks(content).enumerate() {
        let place = Place { block: Some(index), ..place };
        match &*block.kind.text() {
            "text" if block.words.has_words() => speak(is_user, &block.words.text(), place, out),
            "tool_use" => out.call(place, block.call_id, block.tool_name, block.input),
            "tool_result" => result(&block, place, out),
            _ => block.emit(MessageAssistant, place, out),
        }
    }
    Ok(())
}

fn plain_speech(is_user: bool, words: &str, place: Place<'_>, out: &mut Emitter<'_>) {
    let typed = words.strip_prefix("<user_input").and_then(|rest| {
        Some(rest.strip_suffix("</user_input>")?.split_once('>')?.1).filter(|_| is_user)
    });
    let speech = if is_user { PromptUser } else { MessageAssistant };
    out.message(speech, place, || typed.unwrap_or(words).into());
}

/// The editor extension does not mark a refusal as an error, so it must be all that is said.
fn is_refusal(result: Json<'_>) -> bool {
    const REFUSAL: &str = "The user denied this operation.";
    let last = content::texts(result).last().filter(|it| it.raw().contains(REFUSAL));
    last.map(Json::text).is_some_and(|text| {
        let headed = text.strip_prefix('[').and_then(|rest| rest.split_once("] Result:"));
        headed.map_or(&*text, |(_, said)| said).trim() == REFUSAL
    })
}

/// A tool reports on each thing that it was given: in a list, or for one thing as a string of JSON.
fn result(block: &Block<'_>, place: Place<'_>, out: &mut Emitter<'_>) {
    let encoded = block.result.raw().starts_with("\"{").then(|| block.result.text());
    let lone = encoded.as_deref().and_then(|text| Json::parse(text).ok());
    let mut reports = block.result.elements().chain(lone);
    let failed = block.is_error.boolean() == Some(true)
        || reports.any(|report| report.get(&["success"]).boolean() == Some(false));
    let decision = is_refusal(block.result)
        .then_some(Permit::Refused)
        .or_else(|| Permit::in_error(&[], lone.unwrap_or(block.result), failed));
    let outcome = Outcome { call_id: block.call_id, result: block.result, failed, decision };
    out.result(place, outcome, || {
        let is_one = block.result.elements().nth(1).is_none();
        [CLINE.exit_code(block.result).filter(|_| failed && is_one), None]
    });
}
