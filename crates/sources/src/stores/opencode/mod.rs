//! The rows for the ways in which `OpenCode` has kept its sessions; start at [`DATABASE`].
//!
//! All hold the same objects: sessions, their messages, and the messages' parts.

mod database;
mod session;
mod storage;

use picket_agents::OPENCODE;
use picket_agents::json::Json;

use self::session::Session;
use super::{is_json, name};
use crate::entries::Entries;
use crate::format::{Format, Location, Reading};
use crate::logs::long_id;
use crate::{Cause, document};

/// A release channel has a database of its own, such as `opencode-dev.db`.
pub(super) const DATABASE: Format = Format {
    agent: &OPENCODE,
    locations: &[
        Location::Home(".local/share/opencode/opencode*.db"),
        Location::Variable("XDG_DATA_HOME", "opencode/opencode*.db"),
        Location::Variable("OPENCODE_DB", ""),
    ],
    claims: |_| true,
    recognises: database::has_sessions,
    artifact_type: "opencode_sqlite",
    fallback_id: |at| long_id("opencode", at),
    record_key: "sessionID",
    call_markers: &[r#""type":"tool""#, r#""type": "tool""#],
    reading: Reading::Database(database::read),
};

/// A file for each object, as before version 1.2.
pub(super) const STORAGE: Format = Format {
    locations: &[
        Location::Home(".local/share/opencode/storage"),
        Location::Home(".local/share/opencode/project/*/storage"),
        Location::Variable("XDG_DATA_HOME", "opencode/storage"),
        Location::Variable("XDG_DATA_HOME", "opencode/project/*/storage"),
    ],
    claims: |path| name(path) == "storage",
    recognises: |_| false,
    artifact_type: "opencode_storage",
    reading: Reading::Folder(storage::read),
    ..DATABASE
};

/// One of those files, when the rest of the folder is not being read.
pub(super) const OBJECT: Format = Format {
    claims: |path| {
        is_json(path) && path.ancestors().take(4).any(|it| matches!(name(it), "message" | "part"))
    },
    recognises: |object| {
        let [session_id, role, message_id] = object.members(["sessionID", "role", "messageID"]);
        session_id.is_string() && (role.is_string() || message_id.is_string())
    },
    reading: Reading::Document(|pass| document::read(pass, object)),
    ..STORAGE
};

/// What `opencode export` prints.
pub(super) const EXPORT: Format = Format {
    locations: &[],
    recognises: |start| {
        let [info, messages] = start.members(["info", "messages"]);
        let [id, directory] = info.members(["id", "directory"]);
        // With its keys in another order, `info` can lie past the start.
        let [message, parts] =
            messages.elements().next().unwrap_or_default().members(["info", "parts"]);
        let mut objects = parts.elements().take(1).chain([message]);
        id.text().starts_with("ses_") && directory.is_string()
            || objects.any(|object| object.get(&["sessionID"]).text().starts_with("ses_"))
    },
    artifact_type: "opencode_export",
    reading: Reading::Document(|pass| document::read(pass, export)),
    ..DATABASE
};

#[expect(clippy::unnecessary_wraps, reason = "it has the signature of a document's reader")]
fn object(object: Json<'_>, entries: &mut Entries<'_>) -> Result<(), Cause> {
    let mut session = Session::default();
    entries.take(format_args!(""), object.raw(), |out| {
        if object.get(&["role"]).is_empty() {
            session.part(object.get(&["id"]), object, out)
        } else {
            session.message(object, out);
            session.without_parts(object, out);
            Ok(())
        }
    });
    Ok(())
}

fn export(export: Json<'_>, entries: &mut Entries<'_>) -> Result<(), Cause> {
    let ([info, messages], mut session) =
        (export.members(["info", "messages"]), Session::default());
    if !messages.is_array() {
        return Err(Cause::UnknownFormat);
    }
    entries.take(format_args!("/info"), "", |out| Session::start(info, out));
    for (number, message) in messages.elements().enumerate() {
        let [info, parts, kind] = message.members(["info", "parts", "type"]);
        entries.take(format_args!("/messages/{number}"), message.raw(), |out| {
            if kind.is_string() {
                return session.whole_message(message.get(&["id"]), &kind.text(), message, out);
            }
            session.message(info, out);
            if parts.is_array() { Ok(()) } else { Err(Cause::MissingField("parts")) }
        });
        for (index, part) in parts.elements().enumerate() {
            entries.take(format_args!("/messages/{number}/parts/{index}"), part.raw(), |out| {
                session.part(part.get(&["id"]), part, out)
            });
        }
    }
    Ok(())
}
