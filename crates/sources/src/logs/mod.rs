//! The formats that are JSON Lines logs of a session, and what they share; start at [`FORMATS`].
//!
//! Each has a row and a parser that says what its records mean. No parser decides what a tool
//! does: it hands the name and the arguments to the agent's row, as a hook does.

mod chat;
pub(crate) mod codex;
pub(crate) mod content;
mod copilot;
mod cursor;
pub(crate) mod history;
mod kimi;
pub(crate) mod mode;
mod openclaw;
mod pi;
mod qwen;
mod recent;
pub(crate) mod values;
mod windsurf;

use std::fs;
use std::path::Path;

use picket_agents::json::Json;
use picket_event::{LIMITS, json};
use sha2::{Digest, Sha256};

use crate::format::{Format, Position, hashed_id};
use crate::input;
use crate::lines::{self, Line};
use crate::location::absolute;

pub(crate) const FORMATS: &[&Format] = &[
    &codex::ROLLOUT,
    &codex::HISTORY,
    &copilot::EVENTS,
    &cursor::TRANSCRIPT,
    &kimi::WIRE,
    &openclaw::DATABASE,
    &openclaw::SESSION,
    &pi::SESSION,
    &qwen::CHAT,
    &windsurf::TRANSCRIPT,
];

pub(crate) fn is_json_lines(path: &Path) -> bool {
    path.extension().is_some_and(|end| end == "jsonl")
}

/// The usual id of an event whose record has none.
pub(crate) fn position_id(prefix: &str, at: Position<'_>) -> String {
    hashed_id(prefix, &position(at))
}

/// The same with 32 digits.
pub(crate) fn long_id(prefix: &str, at: Position<'_>) -> String {
    format!("{prefix}-{}", hex::encode(&Sha256::digest(position(at))[..16]))
}

fn position(at: Position<'_>) -> String {
    format!("{}:{}:{}", at.path, at.line, at.block)
}

/// The text of a small JSON file that describes a transcript. Older versions do not write such a
/// file, so failure gives nothing and is silent.
pub(crate) fn side_file(path: &Path) -> String {
    let is_small = |file: fs::Metadata| file.is_file() && file.len() <= LIMITS.content_bytes as u64;
    let bytes = fs::metadata(path).is_ok_and(is_small).then(|| fs::read(path).ok());
    let bytes = bytes.flatten().unwrap_or_default();
    json::repair(&bytes).into_owned()
}

/// The line of the last record that `is_mark` accepts, or 0. Some agents mark where a fork's copy
/// ends and not where it starts. Only lines that hold `word` are parsed.
fn last_mark(path: &Path, word: &str, is_mark: impl Fn(Json<'_>) -> bool) -> u64 {
    let (mut number, mut last) = (0, 0);
    // The reading that follows reports any failure.
    let Ok(input) = input::open(path) else { return 0 };
    _ = lines::each_line(input, LIMITS.transcript_line_bytes, &[], |line| {
        number += 1;
        if let Line::Whole(bytes) = line
            && lines::count(bytes, &[word]) > 0
            && Json::parse(&json::repair(bytes)).is_ok_and(&is_mark)
        {
            last = number;
        }
    });
    last
}

/// Whether another `session` has this same file. Its own session's folder is `levels` above `path`.
fn has_session_beside(path: &Path, levels: usize, session: &str) -> bool {
    let path = absolute(path);
    let Some(folder) = path.ancestors().nth(levels) else { return false };
    let is_other =
        !session.is_empty() && !session.contains(['/', '\\']) && !folder.ends_with(session);
    let inside = path.strip_prefix(folder);
    is_other && inside.is_ok_and(|inside| folder.with_file_name(session).join(inside).is_file())
}

/// The name of the file or folder `levels` above `path`, up to its first dot.
fn name_above(path: &Path, levels: usize) -> String {
    let path = absolute(path);
    let name = path.ancestors().nth(levels).and_then(Path::file_prefix).unwrap_or_default();
    name.to_string_lossy().into_owned()
}
