//! What one event of a stream, or a whole answer, says in each API; start at [`read`].

use picket_agents::json::Json;

use crate::Api;

/// The items of Responses that ask the client for something, each with the name of a tool that does
/// the same, and the member that holds its input.
const BUILT_IN_CALLS: [(&str, &str, &str); 4] = [
    ("local_shell_call", "\"local_shell\"", "action"),
    ("shell_call", "\"run_commands\"", "action"),
    ("apply_patch_call", "\"write_file\"", "operation"),
    ("computer_call", "\"computer\"", "action"),
];

/// Tells the texts and calls of an answer apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Key {
    /// Which of several alternative answers it is in.
    pub(super) choice: i64,
    name: &'static str,
    index: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Text,
    /// Reasoning that is signed, and so can be read but not changed.
    Signed,
    Call,
}

/// Part of a text or of a call.
#[derive(Clone, Copy, Debug)]
pub(super) struct Said<'a> {
    pub(super) key: Key,
    pub(super) kind: Kind,
    /// A string, or a call's whole input as an object.
    pub(super) value: Json<'a>,
    pub(super) id: Json<'a>,
    pub(super) name: Json<'a>,
    pub(super) extent: Extent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Extent {
    /// It goes on from what has the same key.
    Delta,
    /// The same, but it means nothing unless that has begun.
    Sequel,
    /// It is all of it, and may have been said before.
    Whole,
    /// It is all of it, and new.
    Single,
}

/// Adds what `data` says, and gives the tokens that it reports as read and as written.
pub(super) fn read<'a>(api: Api, data: Json<'a>, said: &mut Vec<Said<'a>>) -> [u64; 2] {
    let usage = match api {
        Api::Messages => messages(data, said),
        Api::Chat => chat(data, said),
        Api::Responses => responses(data, said),
        Api::Gemini => gemini(data, said),
        Api::Bedrock => bedrock(data, said),
    };
    let (mut total, mut read, mut written) = (None, 0_u64, 0);
    usage.each_member(|key, count| {
        let count = count.integer().and_then(|it| u64::try_from(it).ok()).unwrap_or(0);
        match key {
            "total_tokens" | "totalTokenCount" => total = Some(count),
            "output_tokens" | "completion_tokens" => written = count,
            "candidatesTokenCount" | "thoughtsTokenCount" => {
                written = written.saturating_add(count);
            }
            _ if key.ends_with("_tokens") => read = read.saturating_add(count),
            _ => {}
        }
    });
    total.map_or([read, written], |total| [total.saturating_sub(written), written])
}

impl<'a> Said<'a> {
    fn text(name: &'static str, index: i64, value: Json<'a>) -> Self {
        let (key, none) = (Key { choice: 0, name, index }, Json::default());
        Self { key, kind: Kind::Text, value, id: none, name: none, extent: Extent::Delta }
    }

    fn call(index: i64, [id, name, value]: [Json<'a>; 3]) -> Self {
        Self { kind: Kind::Call, id, name, ..Self::text("call", index, value) }
    }

    fn with(self, extent: Extent) -> Self {
        Self { extent, ..self }
    }

    fn of_choice(self, choice: i64) -> Self {
        Self { key: Key { choice, ..self.key }, ..self }
    }
}

fn messages<'a>(data: Json<'a>, said: &mut Vec<Said<'a>>) -> Json<'a> {
    let [index, block, delta, content, message, usage] =
        data.members(["index", "content_block", "delta", "content", "message", "usage"]);
    let index = index.integer().unwrap_or(0);
    for (index, block) in
        [(index, block), (index, delta)].into_iter().chain((0..).zip(content.elements()))
    {
        let [kind, text, thinking, id, name, input, partial] =
            block.members(["type", "text", "thinking", "id", "name", "input", "partial_json"]);
        said.push(match &*kind.text() {
            // A stream's call starts with an empty input, which its deltas replace.
            "tool_use" if input.raw() == "{}" => Said::call(index, [id, name, Json::default()]),
            "tool_use" => Said::call(index, [id, name, input]),
            // The server runs its own tools, whose deltas look the same.
            "input_json_delta" => Said::call(index, [id, name, partial]).with(Extent::Sequel),
            "thinking" | "thinking_delta" => {
                Said { kind: Kind::Signed, ..Said::text("thinking", index, thinking) }
            }
            _ => Said::text("text", index, text),
        });
    }
    if message.is_object() { messages(message, said) } else { usage }
}

fn chat<'a>(data: Json<'a>, said: &mut Vec<Said<'a>>) -> Json<'a> {
    const TEXTS: [&str; 4] = ["reasoning_content", "reasoning", "content", "refusal"];
    let [choices, usage] = data.members(["choices", "usage"]);
    for (place, choice) in (0..).zip(choices.elements()) {
        let [index, delta, message, text] = choice.members(["index", "delta", "message", "text"]);
        let (first, message) = (said.len(), if delta.is_object() { delta } else { message });
        said.push(Said::text("text", 0, text));
        said.extend(
            TEXTS.into_iter().zip(message.members(TEXTS)).map(|(name, it)| Said::text(name, 0, it)),
        );
        let [calls, older] = message.members(["tool_calls", "function_call"]);
        let call = |index, id, function: Json<'a>| {
            let [name, arguments, input] = function.members(["name", "arguments", "input"]);
            Said::call(index, [id, name, if input.is_empty() { arguments } else { input }])
        };
        for (place, own) in (0..).zip(calls.elements()) {
            let [index, id] = own.members(["index", "id"]);
            said.push(call(index.integer().unwrap_or(place), id, own.get(&["function", "custom"])));
        }
        said.extend(older.is_object().then(|| call(-1, Json::default(), older)));
        said[first..]
            .iter_mut()
            .for_each(|it| *it = it.of_choice(index.integer().unwrap_or(place)));
    }
    usage
}

/// It repeats each text and each call when that is done, and again at the end.
fn responses<'a>(data: Json<'a>, said: &mut Vec<Said<'a>>) -> Json<'a> {
    let [kind, index, delta, item, response, output, usage] =
        data.members(["type", "output_index", "delta", "item", "response", "output", "usage"]);
    let (kind, index, none) = (kind.text(), index.integer().unwrap_or(0), Json::default());
    let is_call =
        kind.contains("function_call_arguments") || kind.contains("custom_tool_call_input");
    if is_call && kind.ends_with(".delta") {
        said.push(Said::call(index, [none, none, delta]));
    } else if is_call {
        said.push(
            Said::call(index, [none, none, data.get(&["arguments", "input"])]).with(Extent::Whole),
        );
    } else if kind.ends_with("text.delta") || kind.ends_with("refusal.delta") {
        let [content, summary] =
            data.members(["content_index", "summary_index"]).map(Json::integer);
        let name = if summary.is_some() { "summary" } else { "text" };
        said.push(Said::text(
            name,
            index.wrapping_shl(20) ^ summary.or(content).unwrap_or(0),
            delta,
        ));
    } else if kind.ends_with(".done") {
        whole_texts([data, data.get(&["part"])].into_iter(), said);
    }
    for (index, item) in [(index, item)].into_iter().chain((0..).zip(output.elements())) {
        let [of_type, id, name, content, summary] =
            item.members(["type", "call_id", "name", "content", "summary"]);
        let of_type = of_type.text();
        let call = match BUILT_IN_CALLS.iter().find(|row| row.0 == of_type) {
            Some(_) if kind.ends_with(".added") => Some([id, none, none]),
            Some((_, name, input)) => {
                Some([id, Json::parse(name).unwrap_or(none), item.get(&[input])])
            }
            None if matches!(&*of_type, "function_call" | "custom_tool_call") => {
                Some([id, name, item.get(&["arguments", "input"])])
            }
            None => None,
        };
        said.extend(call.map(|call| Said::call(index, call).with(Extent::Whole)));
        whole_texts(summary.elements().chain(content.elements()), said);
    }
    if response.is_object() { responses(response, said) } else { usage }
}

fn whole_texts<'a>(parts: impl Iterator<Item = Json<'a>>, said: &mut Vec<Said<'a>>) {
    said.extend(
        parts.map(|it| Said::text("whole", 0, it.get(&["text", "refusal"])).with(Extent::Whole)),
    );
}

/// Without `alt=sse`, a stream is one list of what would have been its events.
fn gemini<'a>(data: Json<'a>, said: &mut Vec<Said<'a>>) -> Json<'a> {
    let [candidates, usage, inner] = data.members(["candidates", "usageMetadata", "response"]);
    // Code Assist, which serves those who log in, wraps each.
    if inner.is_object() {
        return gemini(inner, said);
    }
    for (place, candidate) in (0..).zip(candidates.elements()) {
        let [index, content] = candidate.members(["index", "content"]);
        for part in content.get(&["parts"]).elements() {
            let [text, thought, call] = part.members(["text", "thought", "functionCall"]);
            let own = match thought.boolean() {
                _ if call.is_object() => {
                    Said::call(0, call.members(["id", "name", "args"])).with(Extent::Single)
                }
                Some(true) => Said { kind: Kind::Signed, ..Said::text("thought", 0, text) },
                _ => Said::text("text", 0, text),
            };
            said.push(own.of_choice(index.integer().unwrap_or(place)));
        }
    }
    data.elements().map(|event| gemini(event, said)).fold(usage, |_, last| last)
}

/// Amazon's own models speak `Converse` through `InvokeModel` too, with each event under its name.
fn bedrock<'a>(data: Json<'a>, said: &mut Vec<Said<'a>>) -> Json<'a> {
    let [kind, choices, output, usage] = data.members(["type", "choices", "output", "usage"]);
    if kind.is_string() {
        return messages(data, said);
    } else if choices.is_array() {
        return chat(data, said);
    }
    let named = data.get(&["contentBlockStart", "contentBlockDelta"]);
    let event = if named.is_object() { named } else { data };
    let [index, start, delta] = event.members(["contentBlockIndex", "start", "delta"]);
    let (index, content) =
        (index.integer().unwrap_or(0), output.get(&["message"]).get(&["content"]));
    for (index, block) in
        [(index, start), (index, delta)].into_iter().chain((0..).zip(content.elements()))
    {
        let [text, call, reasoning] = block.members(["text", "toolUse", "reasoningContent"]);
        said.push(if call.is_object() {
            Said::call(index, call.members(["toolUseId", "name", "input"]))
        } else if reasoning.is_object() {
            let whole = reasoning.get(&["reasoningText"]);
            let text = if whole.is_object() { whole } else { reasoning }.get(&["text"]);
            Said { kind: Kind::Signed, ..Said::text("thinking", index, text) }
        } else {
            Said::text("text", index, text)
        });
    }
    usage
}
