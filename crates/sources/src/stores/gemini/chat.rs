//! What the records of a chat mean; start at [`Chat`].
//!
//! A journal repeats a message whenever it gains a call or a call moves on, and may repeat all of
//! them at once. Keeping the last version of each would hold the session in memory, and would lose
//! what a rewind took back. So each thing is an event where it first appears, and only a digest
//! of it is remembered.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;

use picket_agents::json::{Cursor, Json};
use picket_event::EventType::{
    self, MessageAssistant, MessageReasoning, PermissionRequested, PromptUser, SessionStart,
};
use picket_event::{Actor, Decision, LIMITS, text};

use super::parts;
use crate::Cause;
use crate::context::{bounded, digest};
use crate::emitter::{Answer, Emitter, Place, Request};
use crate::entries::Entries;
use crate::format::{Parser, Position};
use crate::location::absolute;
use crate::logs::content::join;
use crate::logs::long_id;
use crate::logs::values::{built, members, quoted};
use crate::stores::name;

const MESSAGE: [&str; 7] = ["id", "type", "timestamp", "model", "content", "thoughts", "toolCalls"];

/// What is remembered of one chat.
#[derive(Default)]
pub(super) struct Chat {
    path: String,
    project: String,
    /// The name of the folder that a sub-agent's file lies in.
    parent_session: String,
    has_started: bool,
    /// How many messages have had no id.
    nameless: usize,
    /// The steps that have been events.
    seen: HashSet<u64>,
    /// Each call under its two names: its id in its message, and its id with its arguments.
    calls: HashMap<u64, Call>,
}

#[derive(Clone, Copy)]
struct Call {
    /// Its first name.
    key: u64,
    event_type: EventType,
}

/// Makes the places of one message's events, whose ids are the same in every version of it.
#[derive(Clone, Copy)]
struct Message<'a> {
    id: &'a str,
    /// The list of messages that it is in, if that is not in the place of the record already.
    list: Option<&'static str>,
}

impl Parser for Chat {
    fn record(&mut self, cursor: &mut Cursor<'_>, out: &mut Emitter<'_>) -> Result<(), Cause> {
        let start = cursor.rest();
        let message = members(cursor, MESSAGE)?;
        if !message[1].is_empty() {
            return self.message(message, None, out);
        }
        let record = built(&start[..start.len() - cursor.rest().len()]);
        let [change, rewind, session_id] = record.members(["$set", "$rewindTo", "sessionId"]);
        let (header, list) = match change {
            _ if change.is_object() => (change, "/$set/messages"),
            _ if session_id.is_string() || rewind.is_string() => (record, "/messages"),
            _ => return Err(Cause::MissingField("type")),
        };
        self.header(header, out);
        for message in header.get(&["messages"]).elements() {
            if let Err(cause) = self.message(message.members(MESSAGE), Some(list), out) {
                out.lose(cause, message.get(&["toolCalls"]).elements().count() as u64);
            }
        }
        Ok(())
    }
}

impl Chat {
    pub(super) fn new(path: &Path) -> Self {
        let absolute = absolute(path);
        let chats = absolute.ancestors().find(|folder| name(folder) == "chats");
        let folder = absolute.parent().filter(|folder| folder.parent() == chats);
        Self {
            path: path.to_string_lossy().into(),
            project: chats.and_then(project).unwrap_or_default(),
            parent_session: folder.map(name).unwrap_or_default().into(),
            ..Self::default()
        }
    }

    pub(super) fn document(&mut self, chat: Json<'_>, entries: &mut Entries<'_>) {
        let messages = chat.get(&["messages"]);
        if !messages.is_array() {
            // What follows a long first line of a journal, which passes for a document.
            let text = chat.raw();
            entries.take(format_args!(""), text, |out| self.record(&mut Cursor::new(text), out));
            return;
        }
        entries.take(format_args!(""), "", |out| {
            self.header(chat, out);
            Ok(())
        });
        for (index, message) in messages.elements().enumerate() {
            entries.take(format_args!("/messages/{index}"), message.raw(), |out| {
                self.message(message.members(MESSAGE), None, out)
            });
        }
    }

    fn header(&mut self, header: Json<'_>, out: &mut Emitter<'_>) {
        let [session_id, start, kind] = header.members(["sessionId", "startTime", "kind"]);
        if !session_id.has_words() {
            return;
        }
        let context = &mut out.context;
        context.project_path.set(&self.project);
        context.session_id.update(session_id);
        if kind.text() == "subagent" {
            context.sub_agent.update(session_id);
            context.sub_agent_id.update(session_id);
        }
        // Hooks give a sub-agent's calls its parent's session, and so does this.
        if !context.sub_agent_id.get().is_empty() && !self.parent_session.is_empty() {
            context.session_id.set(&self.parent_session);
        }
        if !std::mem::replace(&mut self.has_started, true) {
            context.timestamp.update_time(start);
            out.event(SessionStart, Place { record_id: session_id, ..Place::default() }, |event| {
                event.event_id.to_mut().push_str(".start");
            });
        }
    }

    fn message(
        &mut self,
        [id, kind, time, model, content, thoughts, calls]: [Json<'_>; 7],
        list: Option<&'static str>,
        out: &mut Emitter<'_>,
    ) -> Result<(), Cause> {
        let speech = match &*kind.text() {
            "user" => PromptUser,
            "gemini" | "qwen" => MessageAssistant,
            "info" | "warning" | "error" => return Ok(()),
            kind => return Err(Cause::unknown_kind(kind)),
        };
        out.context.project_path.set(&self.project);
        out.context.timestamp.update_time(time);
        out.context.model.update(model);
        let mut id = id.text();
        if id.is_empty() {
            self.nameless += 1;
            id = long_id("gemini", Position { path: &self.path, line: 0, block: self.nameless })
                .into();
        }
        let message = Message { id: bounded(&id), list };
        for (index, thought) in thoughts.elements().enumerate() {
            let words = thought.members(["subject", "description"]);
            let words = words.into_iter().filter(|words| words.has_words());
            if words.clone().next().is_some() && self.seen.insert(digest((message.id, index))) {
                message.at(".thought", "/thoughts", Some(index), out, |place, out| {
                    out.message(MessageReasoning, place, || join(words, ": "));
                });
            }
        }
        if !self.seen.contains(&digest(message.id))
            && message
                .at("", "/content", None, out, |at, out| parts::speech(speech, content, at, out))
        {
            self.seen.insert(digest(message.id));
        }
        for (index, call) in calls.elements().enumerate() {
            self.call(message, index, call, out);
        }
        Ok(())
    }

    fn call(&mut self, message: Message<'_>, index: usize, call: Json<'_>, out: &mut Emitter<'_>) {
        const CALLS: &str = "/toolCalls";
        let [id, name, input, status, result, time, agent_id] =
            call.members(["id", "name", "args", "status", "result", "timestamp", "agentId"]);
        let (id, name) = (id.text(), name.text());
        out.context.timestamp.update_time(time);
        let key = digest((message.id, &id, id.is_empty().then_some(index)));
        let other_key = if id.is_empty() { key } else { digest((&id, &name, input.raw())) };
        let known = self.calls.get(&key).or_else(|| self.calls.get(&other_key)).copied();
        let call = known.unwrap_or_else(|| {
            let event_type = message.at(".call", CALLS, Some(index), out, |place, out| {
                out.request(place, &Request::new(&id, &name, input), |event| {
                    if agent_id.has_words() && event.sub_agent.is_empty() {
                        event.sub_agent = agent_id.text().into_owned().into();
                    }
                })
            });
            Call { key, event_type }
        });
        self.calls.extend([(key, call), (other_key, call)]);
        let status = status.text();
        if status == "awaiting_approval" && self.seen.insert(digest((call.key, "asked"))) {
            message.at(".approval", CALLS, Some(index), out, |place, out| {
                out.event(PermissionRequested, place, |event| {
                    event.actor = Some(Actor::Assistant);
                    event.tool_name = name.to_string().into();
                    event.tool_call_id = id.to_string().into();
                    event.approval_required = Some(true);
                    event.decision = Some(Decision::Asked);
                    event.approval_decision = event.decision;
                });
            });
        }
        let is_over = matches!(&*status, "success" | "error" | "cancelled");
        if is_over && self.seen.insert(digest((call.key, "over"))) {
            let answer = Answer {
                call_id: &id,
                call: Some((call.event_type, &name)),
                result: parts::response(result),
                failed: status != "success",
                decision: None,
            };
            message
                .at(".result", CALLS, Some(index), out, |at, out| parts::answer(answer, at, out));
        }
    }
}

impl Message<'_> {
    /// Has `describe` give the event of one `step` of the message.
    fn at<T>(
        self,
        step: &str,
        pointer: &'static str,
        block: Option<usize>,
        out: &mut Emitter<'_>,
        describe: impl FnOnce(Place<'_>, &mut Emitter<'_>) -> T,
    ) -> T {
        let id = quoted(&[self.id, step].concat());
        out.part(block.unwrap_or(0));
        let (pointer, block) = self.list.map_or((pointer, block), |list| (list, None));
        describe(Place { record_id: built(&id), pointer, block }, out)
    }
}

/// The folder that these chats were held in. Older versions keep only a hash of it.
fn project(chats: &Path) -> Option<String> {
    let marker = chats.with_file_name(".project_root");
    let is_small = |file: &fs::Metadata| file.len() <= LIMITS.transcript_context_bytes as u64;
    fs::metadata(&marker).ok().filter(|file| file.is_file() && is_small(file))?;
    let folder = fs::read_to_string(marker).ok()?;
    Some(text::slashed(folder.trim_start_matches('\u{feff}').trim().into()).into())
}
