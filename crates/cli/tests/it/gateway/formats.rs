//! What requests and answers look like in each API.

use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Api {
    Messages,
    Chat,
    Responses,
    Gemini,
}

pub(crate) const APIS: [Api; 4] = [Api::Messages, Api::Chat, Api::Responses, Api::Gemini];

#[derive(Clone, Copy, Debug)]
pub(crate) enum Turn<'a> {
    User(&'a str),
    Model(&'a str),
    /// A command, and its output.
    Ran(&'a str, &'a str),
}

impl Api {
    pub(crate) fn path(self) -> &'static str {
        match self {
            Self::Messages => "/v1/messages?beta=true",
            Self::Chat => "/v1/chat/completions",
            Self::Responses => "/v1/responses",
            Self::Gemini => "/v1beta/models/small:streamGenerateContent?alt=sse",
        }
    }

    /// `about` is both the system prompt and a tool's description.
    pub(crate) fn request(self, about: &str, turns: &[Turn<'_>]) -> Value {
        let all: Vec<_> = turns
            .iter()
            .enumerate()
            .flat_map(|(at, turn)| self.turn(&format!("c{at}"), *turn))
            .collect();
        let tool = json!({"name": "bash", "description": about});
        match self {
            Self::Messages => {
                json!({"model": "small", "system": [{"type": "text", "text": about}], "messages": all, "tools": [tool]})
            }
            Self::Chat => {
                let all = [vec![json!({"role": "system", "content": about})], all].concat();
                json!({"model": "small", "messages": all, "tools": [{"type": "function", "function": tool}]})
            }
            Self::Responses => {
                json!({"model": "small", "instructions": about, "input": all, "tools": [tool]})
            }
            Self::Gemini => {
                json!({"systemInstruction": {"parts": [{"text": about}]}, "contents": all, "tools": [{"functionDeclarations": [tool]}]})
            }
        }
    }

    fn turn(self, id: &str, turn: Turn<'_>) -> Vec<Value> {
        let (command, output) = match (self, turn) {
            (Self::Gemini, Turn::User(text)) => {
                return vec![json!({"role": "user", "parts": [{"text": text}]})];
            }
            (Self::Gemini, Turn::Model(text)) => {
                return vec![json!({"role": "model", "parts": [{"text": text}]})];
            }
            (_, Turn::User(text)) => return vec![json!({"role": "user", "content": text})],
            (_, Turn::Model(text)) => {
                return vec![
                    json!({"role": "assistant", "content": [{"type": "text", "text": text}]}),
                ];
            }
            (_, Turn::Ran(command, output)) => (json!({"command": command}), output),
        };
        let function = json!({"name": "bash", "arguments": command.to_string()});
        match self {
            Self::Messages => vec![
                json!({"role": "assistant", "content": [{"type": "tool_use", "id": id, "name": "bash", "input": command}]}),
                json!({"role": "user", "content": [{"type": "tool_result", "tool_use_id": id, "content": [{"type": "text", "text": output}]}]}),
            ],
            Self::Chat => vec![
                json!({"role": "assistant", "content": null, "tool_calls": [{"id": id, "type": "function", "function": function}]}),
                json!({"role": "tool", "tool_call_id": id, "content": output}),
            ],
            Self::Responses => vec![
                json!({"type": "function_call", "call_id": id, "name": "bash", "arguments": command.to_string()}),
                json!({"type": "function_call_output", "call_id": id, "output": output}),
            ],
            Self::Gemini => vec![
                json!({"role": "model", "parts": [{"functionCall": {"name": "bash", "args": command}}]}),
                json!({"role": "user", "parts": [{"functionResponse": {"name": "bash", "response": {"data": output}}}]}),
            ],
        }
    }

    /// A request that the echoing server answers with `reply`.
    pub(crate) fn asking(self, reply: &str) -> Value {
        let mut request = self.request("Help.", &[Turn::User("Go.")]);
        request["reply"] = reply.into();
        request
    }

    /// The events of a text in these pieces, and then of a call of `bash` if there is a command.
    pub(crate) fn events(self, pieces: &[&str], command: &str) -> Vec<String> {
        let input = json!({"command": command});
        let (text, arguments, mut all) = (pieces.concat(), input.to_string(), Vec::new());
        let halves = <[&str; 2]>::from(arguments.split_at(arguments.len() - 4))
            .into_iter()
            .filter(|_| !command.is_empty());
        let if_called = |event: Value| (!command.is_empty()).then_some(event);
        match self {
            Self::Messages => {
                all.push(json!({"type": "message_start", "message": {"content": [], "usage": {"input_tokens": 7}}}));
                all.extend(pieces.iter().map(|it| json!({"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": it}})));
                all.extend(if_called(json!({"type": "content_block_start", "index": 1, "content_block": {"type": "tool_use", "id": "c", "name": "bash", "input": {}}})));
                all.extend(halves.map(|it| json!({"type": "content_block_delta", "index": 1, "delta": {"type": "input_json_delta", "partial_json": it}})));
                all.push(json!({"type": "message_delta", "usage": {"output_tokens": 3}}));
            }
            Self::Chat => {
                let delta = |delta: Value| json!({"choices": [{"index": 0, "delta": delta}]});
                all.push(delta(json!({"role": "assistant"})));
                all.extend(pieces.iter().map(|it| delta(json!({"content": it}))));
                all.extend(if_called(delta(json!({"tool_calls": [{"index": 0, "id": "c", "function": {"name": "bash", "arguments": ""}}]}))));
                all.extend(halves.map(|it| {
                    delta(json!({"tool_calls": [{"index": 0, "function": {"arguments": it}}]}))
                }));
                all.push(json!({"choices": [], "usage": {"total_tokens": 10}}));
            }
            Self::Responses => {
                all.push(json!({"type": "response.created", "response": {"output": []}}));
                all.extend(pieces.iter().map(|it| json!({"type": "response.output_text.delta", "output_index": 0, "content_index": 0, "delta": it})));
                all.push(
                    json!({"type": "response.output_text.done", "output_index": 0, "text": text}),
                );
                all.extend(if_called(json!({"type": "response.output_item.added", "output_index": 1, "item": {"type": "function_call", "call_id": "c", "name": "bash", "arguments": ""}})));
                all.extend(halves.map(|it| json!({"type": "response.function_call_arguments.delta", "output_index": 1, "delta": it})));
                all.push(
                    json!({"type": "response.completed", "response": self.whole(&text, command)}),
                );
            }
            Self::Gemini => {
                let part = |part: Value| json!({"candidates": [{"content": {"parts": [part]}}], "usageMetadata": {"totalTokenCount": 10}});
                all.push(part(json!({"text": "Hm.", "thought": true})));
                all.extend(pieces.iter().map(|it| part(json!({"text": it}))));
                all.extend(if_called(part(
                    json!({"functionCall": {"name": "bash", "args": input}}),
                )));
            }
        }
        let framed = |event: Value| match event["type"].as_str() {
            Some(name) => format!("event: {name}\ndata: {event}\n\n"),
            None => format!("data: {event}\r\n\r\n"),
        };
        all.into_iter().map(framed).collect()
    }

    /// The same, not streamed.
    pub(crate) fn whole(self, text: &str, command: &str) -> Value {
        let input = json!({"command": command});
        let both = |first: Value, call: Value| {
            if command.is_empty() { json!([first]) } else { json!([first, call]) }
        };
        match self {
            Self::Messages => {
                json!({"content": both(json!({"type": "text", "text": text}), json!({"type": "tool_use", "id": "c", "name": "bash", "input": input}))})
            }
            Self::Chat => {
                let calls = (!command.is_empty()).then(|| json!([{"id": "c", "function": {"name": "bash", "arguments": input.to_string()}}]));
                json!({"choices": [{"message": {"content": text, "tool_calls": calls}}]})
            }
            Self::Responses => {
                let message =
                    json!({"type": "message", "content": [{"type": "output_text", "text": text}]});
                let call = json!({"type": "function_call", "call_id": "c", "name": "bash", "arguments": input.to_string()});
                json!({"output": both(message, call), "usage": {"total_tokens": 10}})
            }
            Self::Gemini => {
                json!({"candidates": [{"content": {"parts": both(json!({"text": text}), json!({"functionCall": {"name": "bash", "args": input}}))}}]})
            }
        }
    }

    /// The text that a client puts together from a stream's deltas.
    pub(crate) fn text(self, stream: &str) -> String {
        let pointer = match self {
            Self::Messages => "/delta/text",
            Self::Chat => "/choices/0/delta/content",
            Self::Responses => "/delta",
            Self::Gemini => "/candidates/0/content/parts/0/text",
        };
        let events = stream
            .lines()
            .filter_map(|it| it.strip_prefix("data: "))
            .map(|it| it.parse::<Value>().unwrap());
        events.skip(1).filter_map(|it| Some(it.pointer(pointer)?.as_str()?.to_owned())).collect()
    }

    /// Whether this is the API's own way to refuse.
    pub(crate) fn is_refusal(self, error: &Value) -> bool {
        match self {
            Self::Messages => {
                error["type"] == "error" && error["error"]["type"] == "permission_error"
            }
            Self::Chat | Self::Responses => error["error"]["type"] == "picket_policy",
            Self::Gemini => {
                error["error"]["code"] == 403 && error["error"]["status"] == "PERMISSION_DENIED"
            }
        }
    }
}
