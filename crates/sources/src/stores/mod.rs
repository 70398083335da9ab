//! The formats that are more than a log: journals, documents, folders and databases; start at
//! [`FORMATS`].

mod cline;
mod cowork;
mod gemini;
mod opencode;

use std::path::Path;

use crate::format::Format;

pub(crate) const FORMATS: &[&Format] = &[
    &cline::SESSION,
    &cline::TASK,
    &cowork::AUDIT,
    &cowork::SESSION,
    &gemini::JOURNAL,
    &gemini::QWEN_CHAT,
    &gemini::CHAT,
    &gemini::PROMPTS,
    &gemini::CHECKPOINT,
    &opencode::DATABASE,
    &opencode::STORAGE,
    &opencode::OBJECT,
    &opencode::EXPORT,
];

fn is_json(path: &Path) -> bool {
    path.extension().is_some_and(|end| end == "json")
}

/// The name of a file or folder.
fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}
