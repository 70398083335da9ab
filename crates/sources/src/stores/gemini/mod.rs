//! The rows for Gemini CLI; start at [`JOURNAL`].

mod chat;
mod checkpoint;
mod parts;

use std::path::Path;

use picket_agents::json::Json;
use picket_agents::{GEMINI, QWEN};
use picket_event::EventType::PromptUser;

use self::chat::Chat;
use super::{is_json, name};
use crate::context::Context;
use crate::entries::Entries;
use crate::format::{Format, Location, Reading};
use crate::logs::values::at;
use crate::logs::{is_json_lines, long_id};
use crate::{Cause, document};

/// A session, or a sub-agent's, in which a message is written again each time it changes.
pub(super) const JOURNAL: Format = Format {
    agent: &GEMINI,
    locations: &[Location::Config("tmp")],
    claims: |path| is_json_lines(path) && is_chat(path),
    recognises: |record| {
        let [kind, id, change] = record.members(["type", "id", "$set"]);
        is_header(record) || is_header(change) || (kind.text() == "gemini" && id.is_string())
    },
    artifact_type: "gemini_chat",
    fallback_id: |at| long_id("gemini", at),
    record_key: "type",
    call_markers: &[r#""args":"#],
    reading: Reading::Lines(|path| Box::new(Chat::new(path))),
};

/// A session as older versions save it: whole, with each message once.
pub(super) const CHAT: Format = Format {
    claims: |path| is_json(path) && is_chat(path),
    recognises: |start| is_header(start) && start.get(&["messages"]).is_array(),
    reading: Reading::Document(|pass| {
        let mut chat = Chat::new(&pass.transcript.path);
        document::read(pass, |document, entries| {
            chat.document(document, entries);
            Ok(())
        })
    }),
    ..JOURNAL
};

/// The prompts of all sessions of a project.
pub(super) const PROMPTS: Format = Format {
    claims: |path| name(path) == "logs.json",
    recognises: |start| {
        let first = start.elements().next().unwrap_or_default();
        let [session_id, number, kind] = first.members(["sessionId", "messageId", "type"]);
        session_id.is_string() && number.integer().is_some() && kind.text() == "user"
    },
    reading: Reading::Document(|pass| document::read(pass, prompts)),
    ..JOURNAL
};

/// A conversation that `/chat save` has kept, as the model saw it.
pub(super) const CHECKPOINT: Format = Format {
    claims: |path| is_json(path) && name(path).starts_with("checkpoint"),
    recognises: |start| {
        let first = checkpoint::turns(start).0.elements().next().unwrap_or_default();
        let [role, parts] = first.members(["role", "parts"]);
        let has_kinds = parts.elements().any(|part| !part.get(&["type"]).is_empty());
        role.text() == "user" && parts.is_array() && !has_kinds
    },
    reading: Reading::Document(|pass| document::read(pass, checkpoint::read)),
    ..JOURNAL
};

/// Qwen Code began as a copy of Gemini CLI, and its early versions save a session in the same way.
pub(super) const QWEN_CHAT: Format = Format {
    agent: &QWEN,
    claims: |path| is_json(path) && path.parent().is_some_and(|folder| name(folder) == "chats"),
    recognises: |start| {
        let mut messages = start.get(&["messages"]).elements();
        is_header(start) && messages.any(|message| message.get(&["type"]).text() == "qwen")
    },
    artifact_type: "qwen_chat",
    fallback_id: |at| long_id("qwen", at),
    ..CHAT
};

fn is_chat(path: &Path) -> bool {
    path.ancestors().take_while(|folder| name(folder) != ".gemini").any(|it| name(it) == "chats")
}

fn is_header(record: Json<'_>) -> bool {
    let [session_id, start, project] = record.members(["sessionId", "startTime", "projectHash"]);
    session_id.is_string() && (start.is_string() || project.is_string())
}

fn prompts(log: Json<'_>, entries: &mut Entries<'_>) -> Result<(), Cause> {
    if !log.is_array() {
        return Err(Cause::UnknownFormat);
    }
    for (index, entry) in log.elements().enumerate() {
        let [kind, words, session_id, time] =
            entry.members(["type", "message", "sessionId", "timestamp"]);
        entries.take(format_args!("/{index}"), entry.raw(), |out| {
            out.context = Context::default();
            out.context.session_id.update(session_id);
            out.context.timestamp.update_time(time);
            match &*kind.text() {
                "user" if words.has_words() => {
                    out.message(PromptUser, at("/message"), || words.text());
                }
                "user" => {}
                kind => return Err(Cause::unknown_kind(kind)),
            }
            Ok(())
        });
    }
    Ok(())
}
