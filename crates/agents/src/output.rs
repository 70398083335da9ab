//! Puts something else in place of a tool's result; start at [`Output::substitute`].
//!
//! The rules have seen all of a result, and the model reads only part of it. Each [`Replacer`]
//! knows which part, and the form in which its agent takes another.

use serde_json::{Value, json};

use crate::json::Json;
use crate::layout::Payload;

/// Without it a model takes a placeholder for the file's text, and writes it back.
const REDACTED: &str = "Parts of this result were redacted by a security rule. Do not write the \
    placeholders over the real values, and do not try to get those another way.";
/// The members in which Claude Code's tools have free text.
const FREE_TEXT: [&str; 6] = ["stdout", "stderr", "content", "text", "result", "output"];

/// A way in which a post-tool hook can replace a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Replacer {
    /// `updatedToolOutput` in the tool's own shape, or `updatedMCPToolOutput`.
    Claude,
    /// `modifiedResult`
    Copilot,
    /// The reason of `decision: block`, which the model reads as an error.
    Codex,
    /// The same with `decision: deny`.
    Gemini,
    /// `result`, which the generated plugin puts in place.
    Plugin,
}

/// A result that its agent would let the hook replace.
#[derive(Clone, Copy, Debug)]
pub struct Output<'a> {
    replacer: Replacer,
    result: Json<'a>,
    is_mcp: bool,
}

/// What should become of an [`Output`].
#[derive(Clone, Copy, Debug)]
pub enum Change<'a> {
    /// Its JSON with some strings redacted.
    Edited(&'a str),
    /// A redacted text in place of all of it.
    Rewritten(&'a str),
    /// A message in place of all of it.
    Withheld(&'a str),
}

/// The reply that makes a [`Change`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Substitute(pub(crate) Value);

impl<'a> Output<'a> {
    /// A failure that comes as an `error`, to a hook of its own, cannot be replaced in any agent.
    pub(crate) fn of(replacer: Replacer, payload: &Payload<'a>) -> Option<Self> {
        let key = if replacer == Replacer::Copilot { "toolResult" } else { "tool_response" };
        let is_mcp = payload.at("tool_name").text().starts_with("mcp__");
        let result = payload.at(key);
        (!result.raw().is_empty()).then_some(Self { replacer, result, is_mcp })
    }

    /// The result as the agent sent it.
    pub fn json(self) -> &'a str {
        self.result.raw()
    }

    /// There is none for an edit that changes nothing that the model reads.
    pub fn substitute(self, change: Change<'_>) -> Option<Substitute> {
        let original: Value = self.json().parse().unwrap_or_default();
        let is_withheld = matches!(change, Change::Withheld(_));
        let text = || match change {
            Change::Edited(edited) => {
                let text = self.replacer.text(&edited.parse().ok()?);
                (text != self.replacer.text(&original)).then_some(text)
            }
            Change::Rewritten(text) | Change::Withheld(text) => Some(text.into()),
        };
        let noted =
            || text().map(|text| if is_withheld { text } else { format!("{text}\n\n{REDACTED}") });
        let reason = || {
            let is_no_error = "The tool ran, and this is its result, not an error:\n";
            noted().map(|text| if is_withheld { text } else { format!("{is_no_error}{text}") })
        };
        Some(Substitute(match self.replacer {
            Replacer::Claude => self.for_claude(&original, change)?,
            Replacer::Copilot => {
                json!({"modifiedResult": {"resultType": "success", "textResultForLlm": noted()?}})
            }
            Replacer::Codex => json!({"decision": "block", "reason": reason()?}),
            Replacer::Gemini => json!({"decision": "deny", "reason": reason()?}),
            Replacer::Plugin => json!({"result": noted()?, "withheld": is_withheld}),
        }))
    }

    /// Claude Code passes the original on if the replacement does not have its tool's shape.
    fn for_claude(self, original: &Value, change: Change<'_>) -> Option<Value> {
        let output = match change {
            Change::Edited(edited) => {
                let mut edited = edited.parse().ok()?;
                keep_shape(original, &mut edited);
                Some(edited).filter(|edited| edited != original)?
            }
            Change::Rewritten(text) | Change::Withheld(text) => self.holding(original, text),
        };
        // Some tools tell the model a sentence of their own, whatever their output holds.
        let note = if let Change::Withheld(message) = change { message } else { REDACTED };
        let key = if self.is_mcp { "updatedMCPToolOutput" } else { "updatedToolOutput" };
        Some(json!({"hookSpecificOutput": {
            "hookEventName": "PostToolUse", key: output, "additionalContext": note,
        }}))
    }

    /// An output of the original's shape, with no text but this.
    fn holding(self, original: &Value, text: &str) -> Value {
        if original.is_string() {
            return text.into();
        } else if self.is_mcp {
            return json!([{"type": "text", "text": text}]);
        } else if let Some(file) = original.get("file").filter(|file| file.is_object()) {
            // An image or a PDF without its data would make the model's API refuse the session.
            let (path, lines) =
                (file["filePath"].as_str().unwrap_or_default(), text.lines().count());
            return json!({"type": "text", "file": {
                "filePath": path, "content": text, "startLine": 1, "numLines": lines, "totalLines": lines,
            }});
        }
        let (mut output, mut texts) = (original.clone(), Vec::new());
        free_texts(&mut output, None, &mut texts);
        texts.sort_by_key(|(is_main, text)| (*is_main, text.len()));
        for (_, text) in &mut texts {
            text.clear();
        }
        if let Some((_, longest)) = texts.pop() {
            longest.push_str(text);
        }
        if let Some(is_image) = output.get_mut("isImage") {
            *is_image = false.into();
        }
        output
    }
}

impl Replacer {
    /// What the model reads of a result.
    fn text(self, result: &Value) -> String {
        match (self, result) {
            // A script in code mode gets the whole object, with its `structuredContent`.
            (Self::Codex, Value::Object(members)) => {
                let rest = members.iter().filter(|(key, _)| *key != "content");
                let rest: Value = rest.map(|(key, value)| (key.clone(), value.clone())).collect();
                format!("{}\n{rest}", words(&result["content"]))
            }
            _ => words(result),
        }
    }
}

/// The text of a string, of a list of blocks, or of an object that holds either.
fn words(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(blocks) => blocks.iter().map(words).collect::<Vec<_>>().join("\n"),
        _ => {
            let keys = ["llmContent", "textResultForLlm", "text", "resource"];
            keys.iter().find_map(|key| value.get(key)).map(words).unwrap_or_default()
        }
    }
}

/// Whether a member may say what kind of object it is in, as `"type": "text"` does.
fn is_kind(key: &str, value: &str) -> bool {
    let is_fit = |byte: u8| byte.is_ascii_lowercase() || b"_/".contains(&byte);
    !FREE_TEXT.contains(&key) && (1..=32).contains(&value.len()) && value.bytes().all(is_fit)
}

/// Takes back the edits that would spoil a kind, or the data of an image.
fn keep_shape(original: &Value, edited: &mut Value) {
    match (original, edited) {
        (Value::Array(old), Value::Array(new)) => {
            old.iter().zip(new).for_each(|(old, new)| keep_shape(old, new));
        }
        (Value::Object(members), Value::Object(new)) => {
            let is_encoded =
                matches!(original["type"].as_str(), Some("base64" | "image" | "audio"));
            for ((key, old), new) in members.iter().zip(new.values_mut()) {
                let is_data = key == "base64" || key == "data" && is_encoded;
                match old.as_str() {
                    Some(text) if is_data || is_kind(key, text) => new.clone_from(old),
                    _ => keep_shape(old, new),
                }
            }
        }
        _ => {}
    }
}

/// The strings that are not kinds, each with whether its key is one for text.
fn free_texts<'v>(
    value: &'v mut Value,
    key: Option<&str>,
    texts: &mut Vec<(bool, &'v mut String)>,
) {
    match value {
        Value::String(text) if !key.is_some_and(|key| is_kind(key, text)) => {
            texts.push((key.is_some_and(|key| FREE_TEXT.contains(&key)), text));
        }
        Value::Array(items) => items.iter_mut().for_each(|item| free_texts(item, None, texts)),
        Value::Object(members) => {
            members.iter_mut().for_each(|(key, member)| free_texts(member, Some(key), texts));
        }
        _ => {}
    }
}
