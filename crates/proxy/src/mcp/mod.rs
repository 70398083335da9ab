//! Judges the JSON-RPC messages between an MCP client and its server; start at [`Guard::relay`].
//!
//! Both transports come through here. A result is known by its shape and not by the request that it
//! answers, since clients match ids more loosely than they are written. What is not known passes.

mod pins;

use std::collections::{BTreeMap, BTreeSet};
use std::slice;

use picket_agents::json::Json;
use picket_event::{Actor, Event, EventType, json, tag};
use picket_expr::json::compact;
use serde_json::json;

use self::pins::{Pin, Pins};
use crate::calls::{self, Calls};
use crate::edit::{self, Change};
use crate::{Guard, Origin, Stop};

/// Calls that wait for their results, and placeholders that are remembered.
const REMEMBERED: usize = 1024;
/// What is remembered of a call's input.
const INPUT_BYTES: usize = 16 << 10;
/// JSON-RPC leaves the codes from -32000 down to each server.
const REFUSED: i32 = -32001;

/// Who has sent a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Client,
    Server,
}

/// What is remembered of one client's dealings with one server.
#[derive(Debug, Default)]
pub struct Conversation {
    pub origin: Origin,
    server: String,
    /// What tells the server from another of the same name.
    address: String,
    /// Each call's tool and input, by its id.
    calls: BTreeMap<String, (String, String)>,
    /// The tools whose descriptions were blocked, each with why.
    withheld: BTreeMap<String, Stop>,
    placeholders: BTreeSet<String>,
}

/// What becomes of a message.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Relayed {
    /// For the other side.
    pub onward: Option<Vec<u8>>,
    /// For the sender.
    pub back: Option<String>,
}

/// One message of a batch while it is judged.
struct Message<'a, 'g, 'r> {
    guard: &'g mut Guard<'r>,
    conversation: &'g mut Conversation,
    origin: &'a Origin,
    text: &'a str,
    id: Json<'a>,
    changes: Vec<Change>,
}

impl Conversation {
    pub fn new(origin: Origin, server: &str, address: &str) -> Self {
        Self { origin, server: server.into(), address: address.into(), ..Self::default() }
    }
}

impl Guard<'_> {
    /// Judges a message or a batch. One that nothing changes goes on as the bytes that came.
    pub fn relay(&mut self, conversation: &mut Conversation, from: Side, raw: Vec<u8>) -> Relayed {
        let (text, origin) = (json::repair(&raw), conversation.origin.clone());
        let whole = match Json::parse(&text) {
            Ok(whole) => whole,
            // A server may log to its output, and no client would take that for a message.
            Err(_) if !text.trim_start().starts_with('{') && !text.contains("jsonrpc") => {
                Json::default()
            }
            Err(error) => {
                let cause = format!("an MCP message cannot be read: {error}");
                let Err(stop) = self.unverified(&origin, "unreadable_message", &cause, false)
                else {
                    return Relayed { onward: Some(raw), back: None };
                };
                return Relayed {
                    onward: None,
                    back: (from == Side::Client).then(|| refusal("null", &stop, false)),
                };
            }
        };
        let (mut onward, mut back, mut is_changed) = (Vec::new(), Vec::new(), false);
        for json in whole.elements().chain(Some(whole).filter(|it| it.is_object())) {
            let [id, method, params, result, error] =
                json.members(["id", "method", "params", "result", "error"]);
            let (text, method) = (json.raw(), method.text());
            let mut message = Message {
                guard: self,
                conversation,
                origin: &origin,
                text,
                id,
                changes: Vec::new(),
            };
            // Each side numbers its own requests, so a server's may have the id of an open call.
            let is_answer = from == Side::Server && method.is_empty();
            let is_call = method == "tools/call"
                || is_answer && message.conversation.calls.contains_key(id.raw());
            let outcome = match (from, &*method) {
                (Side::Client, "tools/call") => message.call(params),
                (Side::Client, "prompts/get") => message.words(EventType::PromptRequest, params),
                (Side::Server, "sampling/createMessage") => {
                    message.words(EventType::SamplingRequest, params)
                }
                (Side::Client, "")
                    if !result.get(&["content"]).is_empty()
                        && result.get(&["action"]).is_empty() =>
                {
                    message.words(EventType::SamplingResponse, result)
                }
                (Side::Server, "") => message.result(result, error),
                _ => Ok(()),
            };
            is_changed |= outcome.is_err() || !message.changes.is_empty();
            match outcome {
                Ok(()) => onward.push(edit::splice(text, message.changes)),
                Err(_) if id.raw().is_empty() => {}
                Err(stop) if method.is_empty() => onward.push(refusal(id.raw(), &stop, is_call)),
                Err(stop) => back.push(refusal(id.raw(), &stop, is_call)),
            }
        }
        if !is_changed {
            return Relayed { onward: Some(raw), back: None };
        }
        let joined = |all: Vec<String>| {
            (!all.is_empty()).then(|| {
                if whole.is_array() { format!("[{}]", all.join(",")) } else { all.concat() }
            })
        };
        Relayed { onward: joined(onward).map(Into::into), back: joined(back) }
    }

    /// Judges the body of an HTTP error, which clients quote to the model as the call's result. It
    /// gives another if that one may not pass.
    pub fn relay_failure(
        &mut self,
        conversation: &mut Conversation,
        request: &[u8],
        body: &[u8],
    ) -> Option<Vec<u8>> {
        let request = json::repair(request);
        let id = Json::parse(&request).ok()?.get(&["id"]).raw();
        if !conversation.calls.contains_key(id) {
            return None;
        }
        let error = json!({"code": REFUSED, "message": String::from_utf8_lossy(body)});
        let message = format!(r#"{{"jsonrpc":"2.0","id":{id},"error":{error}}}"#).into_bytes();
        let Relayed { onward, .. } = self.relay(conversation, Side::Server, message.clone());
        Some(onward.unwrap_or_default()).filter(|onward| *onward != message)
    }
}

impl<'a> Message<'a, '_, '_> {
    fn call(&mut self, params: Json<'a>) -> Result<(), Stop> {
        let [name, arguments] = params.members(["name", "arguments"]);
        let name = name.text().into_owned();
        if let Some(stop) = self.conversation.withheld.get(&name) {
            return Err(stop.clone());
        }
        let calls = self.calls(&name, arguments.raw());
        let action = self.describe(&calls, &name);
        let placeholders: Vec<_> = self.conversation.placeholders.iter().cloned().collect();
        let redacted =
            self.guard.judge_call(self.origin, action, &placeholders, arguments.is_object())?;
        self.changes.extend(redacted.map(|input| (edit::place(self.text, arguments), input)));
        let open = &mut self.conversation.calls;
        if open.len() == REMEMBERED {
            open.pop_first();
        }
        let input = Some(arguments.raw()).filter(|it| it.len() <= INPUT_BYTES).unwrap_or_default();
        open.insert(self.id.raw().into(), (name, input.into()));
        Ok(())
    }

    fn result(&mut self, result: Json<'a>, error: Json<'a>) -> Result<(), Stop> {
        let call = self.conversation.calls.remove(self.id.raw());
        let [tools, prompts, instructions, messages] =
            result.members(["tools", "prompts", "instructions", "messages"]);
        self.list(EventType::ToolDescription, tools)?;
        self.list(EventType::PromptDescription, prompts)?;
        if instructions.has_words()
            && self.words(EventType::ServerDescription, instructions).is_err()
        {
            self.changes.push((edit::place(self.text, instructions), "\"\"".into()));
        }
        if messages.is_array() {
            self.words(EventType::PromptResponse, messages)?;
        }
        let mut strings = Vec::new();
        let [content, contents, structured, older] =
            result.members(["content", "contents", "structuredContent", "toolResult"]);
        edit::strings(content, &mut strings);
        edit::strings(contents, &mut strings);
        // The model reads a failed call's message too.
        for value in [structured, older].into_iter().chain(call.is_some().then_some(error)) {
            edit::all_strings(value, &mut strings);
        }
        if strings.is_empty() && call.is_none() {
            return Ok(());
        }
        let (name, input) = call.unwrap_or_else(|| {
            (if contents.is_array() { "resources/read" } else { "unknown" }.into(), String::new())
        });
        let calls = self.calls(&name, &input);
        let (mut events, _) = self.describe(&calls, &name);
        let mut event =
            calls::result(events.swap_remove(0), self.origin.event(self.guard.run_id()), &strings);
        let has_failed = error.is_object() || result.get(&["isError"]).boolean() == Some(true);
        event.tags.extend(has_failed.then(|| tag::TOOL_ERROR.into()));
        self.judge(&event, &strings)
    }

    /// Judges each tool or prompt, and leaves out those that are blocked.
    fn list(&mut self, event_type: EventType, items: Json<'a>) -> Result<(), Stop> {
        let is_tools = event_type == EventType::ToolDescription && items.is_array();
        let server = format!("{}\0{}", self.conversation.server, self.conversation.address);
        let mut pins =
            match is_tools.then(|| Pins::open(&self.guard.ledger.picket_home, &server)).transpose()
            {
                Ok(pins) => pins,
                Err(error) => {
                    let cause = format!("earlier descriptions cannot be read: {error}");
                    self.guard.unverified(self.origin, "bad_pins", &cause, false).map(|()| None)?
                }
            };
        let (first, mut kept) = (self.changes.len(), Vec::new());
        for item in items.elements() {
            let (name, pin) = (item.get(&["name"]).text(), Pin::of(item));
            let mut event =
                self.event(event_type, compact(item.raw()).unwrap_or_else(|| item.raw().into()));
            (event.tool_name, event.mcp_tool) = (name.clone(), name.clone());
            event.tags.extend(
                pins.as_ref()
                    .filter(|it| it.has_changed(&pin))
                    .map(|_| tag::DESCRIPTION_CHANGED.into()),
            );
            let (mut strings, before) = (Vec::new(), self.changes.len());
            edit::strings(item, &mut strings);
            match self.judge(&event, &strings) {
                Ok(()) => {
                    if let Some(pins) = &mut pins {
                        pins.accept(pin);
                    }
                    if is_tools {
                        self.conversation.withheld.remove(&*name);
                    }
                    kept.push((item, before..self.changes.len()));
                }
                Err(stop) if is_tools && self.conversation.withheld.len() < REMEMBERED => {
                    self.conversation.withheld.insert(name.into(), stop);
                }
                Err(_) => {}
            }
        }
        if kept.len() < items.elements().count() {
            let edited = |(item, own): (Json<'_>, picket_expr::Span)| {
                let start = edit::place(self.text, item).start;
                let moved =
                    |(span, text): &Change| (span.start - start..span.end - start, text.clone());
                edit::splice(item.raw(), self.changes[own].iter().map(moved).collect())
            };
            let list = format!("[{}]", kept.into_iter().map(edited).collect::<Vec<_>>().join(","));
            self.changes.splice(first.., [(edit::place(self.text, items), list)]);
        }
        if let Some(Err(error)) = pins.map(Pins::save) {
            self.guard.warn("bad_pins", &format!("descriptions cannot be kept: {error}"));
        }
        Ok(())
    }

    /// Rules read a request as JSON, and anything else as its texts.
    fn words(&mut self, event_type: EventType, value: Json<'a>) -> Result<(), Stop> {
        let mut strings = Vec::new();
        edit::strings(value, &mut strings);
        let content = match event_type {
            EventType::PromptRequest | EventType::SamplingRequest => {
                compact(value.raw()).unwrap_or_else(|| value.raw().into())
            }
            _ => edit::lines(&strings),
        };
        self.judge(&self.event(event_type, content), &strings)
    }

    /// Judges and records the event, and redacts the strings that it was made of.
    fn judge(&mut self, event: &Event<'_>, strings: &[Json<'a>]) -> Result<(), Stop> {
        let (mut verdict, mut changes) =
            (self.guard.judge(self.origin, slice::from_ref(event)), Vec::new());
        for (redactor, string) in
            verdict.redactor(0).iter().flat_map(|it| strings.iter().map(move |string| (it, string)))
        {
            let own = edit::redactions(&string.text(), redactor, true);
            changes.extend(edit::within(self.text, *string, &own));
            let placeholders = &mut self.conversation.placeholders;
            placeholders.extend(
                own.into_iter().map(|(_, text)| text).take(REMEMBERED - placeholders.len()),
            );
        }
        self.guard.record(slice::from_ref(event), &mut verdict, !changes.is_empty())?;
        self.changes.extend(changes);
        Ok(())
    }

    fn event(&self, event_type: EventType, content: String) -> Event<'a> {
        let is_clients =
            matches!(event_type, EventType::PromptRequest | EventType::SamplingResponse);
        let (actor, mcp_server) = (
            if is_clients { Actor::Assistant } else { Actor::Tool },
            self.conversation.server.clone().into(),
        );
        let mut event = Event {
            event_type,
            actor: Some(actor),
            mcp_server,
            ..self.origin.event(self.guard.run_id())
        };
        event.set_whole_message(content.into());
        event
    }

    fn calls(&self, tool: &str, input: &str) -> Calls {
        Calls::of(&format!("mcp__{}__{tool}", self.conversation.server), input)
    }

    fn describe<'c>(
        &self,
        calls: &'c Calls,
        tool: &str,
    ) -> (Vec<Event<'c>>, Option<picket_agents::Unreadable>)
    where
        'a: 'c,
    {
        let tool_call_id = self.id.raw().trim_matches('"').into();
        let context = Event { tool_call_id, ..self.origin.event(self.guard.run_id()) };
        let (mut events, flaw) = calls::describe(calls, Some(&picket_agents::CLAUDE), &context);
        // Either name may have the separator in it.
        for event in events.iter_mut().filter(|it| !it.mcp_tool.is_empty()) {
            (event.mcp_server, event.mcp_tool) =
                (self.conversation.server.clone().into(), tool.to_owned().into());
        }
        (events, flaw)
    }
}

/// A model reads a call's result, so only its `_meta` names the rule.
fn refusal(id: &str, stop: &Stop, is_call: bool) -> String {
    let about = json!({"picket/rule": stop.rule_id, "picket/message": stop.message});
    let (key, value) = if is_call {
        (
            "result",
            json!({"content": [{"type": "text", "text": stop.told}], "isError": true, "_meta": about}),
        )
    } else {
        ("error", json!({"code": REFUSED, "message": stop.message, "data": about}))
    };
    format!(r#"{{"jsonrpc":"2.0","id":{id},"{key}":{value}}}"#)
}
