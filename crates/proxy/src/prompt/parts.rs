//! Takes a request of any API apart into what is judged once; start at [`parts`].
//!
//! The formats differ in names more than in shape, and no name means two things, so one walk reads
//! them all. That also covers a server that takes one format's fields in another's request.

use picket_agents::json::Json;

use crate::edit::{all_strings, strings};

/// Blocks and items that are signed or encrypted as a whole.
const SEALED: [&str; 4] = ["thinking", "redacted_thinking", "reasoning", "compaction"];

/// One text, call, result or tool definition.
#[derive(Debug, Default)]
pub(super) struct Part<'a> {
    pub(super) kind: Kind,
    pub(super) strings: Vec<Json<'a>>,
    /// Of a call or a result, as far as it says.
    pub(super) id: Json<'a>,
    pub(super) name: Json<'a>,
    pub(super) input: Json<'a>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Kind {
    System,
    Definition,
    #[default]
    User,
    Assistant,
    Call,
    Result,
}

/// Adds the parts of a request's member.
pub(super) fn parts<'a>(key: &str, value: Json<'a>, found: &mut Vec<Part<'a>>) {
    match key {
        "system" | "instructions" | "systemInstruction" | "system_instruction" => {
            each(value, |it| item(it, Kind::System, found));
        }
        "messages" | "input" | "contents" | "content" | "prompt" | "suffix" | "prediction" => {
            each(value, |it| item(it, Kind::User, found));
        }
        "tools" | "functions" => definitions(value, found),
        "toolConfig" => definitions(value.get(&["tools"]), found),
        "request" | "requests" | "generateContentRequest" | "generate_content_request" => {
            each(value, |it| it.each_member(|key, value| parts(key, value, found)));
        }
        _ => {}
    }
}

/// A message, or a block of one.
fn item<'a>(value: Json<'a>, mut kind: Kind, found: &mut Vec<Part<'a>>) {
    let (mut part, mut inner) = (Part::default(), Vec::new());
    let [mut of_type, mut role, mut call_id, mut output] = [Json::default(); 4];
    let mut is_thought = false;
    value.each_member(|key, member| match key {
        "type" => of_type = member,
        "role" => role = member,
        "id" => part.id = member,
        "call_id" | "tool_call_id" | "tool_use_id" | "toolUseId" => call_id = member,
        "name" => part.name = member,
        "input" | "arguments" | "args" | "action" => part.input = member,
        "output" | "response" => output = member,
        "thought" => is_thought = member.boolean() == Some(true),
        "reasoningContent" => is_thought = member.is_object(),
        "content" | "parts" | "tool_calls" => inner.push((None, member)),
        "function" | "custom" | "function_call" | "functionCall" | "toolUse" => {
            inner.push((Some(Kind::Call), member));
        }
        "functionResponse" | "function_response" | "toolResult" => {
            inner.push((Some(Kind::Result), member));
        }
        _ => {}
    });
    let (of_type, role) = (of_type.text(), role.text());
    part.id = if call_id.is_empty() { part.id } else { call_id };
    kind = match (&*of_type, &*role) {
        _ if is_thought || SEALED.contains(&&*of_type) => return,
        ("additional_tools", _) => return definitions(value.get(&["tools"]), found),
        ("tool_result", _) | (_, "tool" | "function") if !inner.iter().any(|it| it.0.is_some()) => {
            Kind::Result
        }
        (name, _) if name.ends_with("_call_output") => Kind::Result,
        (name, _) if name == "tool_use" || name.ends_with("_call") && output.is_empty() => {
            Kind::Call
        }
        _ if matches!(kind, Kind::System | Kind::Call | Kind::Result) => kind,
        (_, "system" | "developer") => Kind::System,
        (_, "assistant" | "model") => Kind::Assistant,
        _ => kind,
    };
    let is_container =
        !inner.is_empty() && (!role.is_empty() || of_type.is_empty() || inner[0].0.is_some());
    if is_container && kind != Kind::Result {
        for (own, member) in inner {
            let first = found.len();
            each(member, |it| item(it, own.unwrap_or(kind), found));
            // Chat Completions has a call's id outside the call.
            found[first..]
                .iter_mut()
                .filter(|it| own.is_some() && it.id.is_empty())
                .for_each(|it| it.id = part.id);
        }
        return;
    }
    if kind == Kind::Call {
        all_strings(part.input, &mut part.strings);
    } else {
        strings(value, &mut part.strings);
    }
    found.push(Part { kind, ..part });
}

/// Of a definition, only the descriptions are words. The rest is a schema.
fn definitions<'a>(tools: Json<'a>, found: &mut Vec<Part<'a>>) {
    fn descriptions<'a>(value: Json<'a>, found: &mut Vec<Json<'a>>) {
        value.elements().for_each(|element| descriptions(element, found));
        value.each_member(|key, member| match key {
            "description" if member.is_string() => strings(member, found),
            _ => descriptions(member, found),
        });
    }
    for tool in tools.elements() {
        let several = tool.get(&["functionDeclarations", "function_declarations", "tools"]);
        if several.is_array() {
            definitions(several, found);
        } else {
            let mut part = Part { kind: Kind::Definition, ..Part::default() };
            descriptions(tool, &mut part.strings);
            found.push(part);
        }
    }
}

/// Gemini and others take one value in place of a list of them.
fn each<'a>(value: Json<'a>, mut visit: impl FnMut(Json<'a>)) {
    if value.is_array() {
        value.elements().for_each(visit);
    } else if !value.is_empty() {
        visit(value);
    }
}
