//! Reads a saved conversation, which names no session and no time; start at [`read`].

use std::collections::{HashMap, VecDeque};

use picket_agents::json::Json;
use picket_event::EventType::{self, MessageAssistant, MessageReasoning, PromptUser};

use super::parts;
use crate::Cause;
use crate::context::digest;
use crate::emitter::{Answer, Emitter, Place, Request};
use crate::entries::Entries;
use crate::logs::values::at;

/// The types of the calls that wait for a response, by name and id. Many have no id, and those of
/// one name are answered in order.
type Waiting = HashMap<u64, VecDeque<EventType>>;

/// The list of turns, and its pointer.
pub(super) fn turns(document: Json<'_>) -> (Json<'_>, &'static str) {
    if document.is_array() { (document, "") } else { (document.get(&["history"]), "/history") }
}

pub(super) fn read(document: Json<'_>, entries: &mut Entries<'_>) -> Result<(), Cause> {
    let ((turns, pointer), mut waiting) = (turns(document), Waiting::new());
    if !turns.is_array() {
        return Err(Cause::UnknownFormat);
    }
    for (index, turn) in turns.elements().enumerate() {
        let [role, parts] = turn.members(["role", "parts"]);
        entries.take(format_args!("{pointer}/{index}"), turn.raw(), |out| {
            let speech = if role.text() == "user" { PromptUser } else { MessageAssistant };
            for (block, value) in parts.elements().enumerate() {
                part(
                    value,
                    speech,
                    Place { block: Some(block), ..at("/parts") },
                    &mut waiting,
                    out,
                );
            }
            if parts.is_array() { Ok(()) } else { Err(Cause::MissingField("parts")) }
        });
    }
    Ok(())
}

fn part(
    part: Json<'_>,
    speech: EventType,
    place: Place<'_>,
    waiting: &mut Waiting,
    out: &mut Emitter<'_>,
) {
    let [words, is_thought, call, response] =
        part.members(["text", "thought", "functionCall", "functionResponse"]);
    if call.is_object() {
        let [id, name, input] = call.members(["id", "name", "args"]);
        let (id, name) = (id.text(), name.text());
        let request = out.request(place, &Request::new(&id, &name, input), |_| {});
        waiting.entry(digest((id, name))).or_default().push_back(request);
    } else if response.is_object() {
        let [id, name, result] = response.members(["id", "name", "response"]);
        let (id, name) = (id.text(), name.text());
        let request = waiting.get_mut(&digest((&id, &name))).and_then(VecDeque::pop_front);
        let call = request.map(|request| (request, &*name));
        parts::answer(Answer { call_id: &id, call, result, ..Answer::default() }, place, out);
    } else {
        let is_thought = is_thought.boolean() == Some(true);
        parts::speech(if is_thought { MessageReasoning } else { speech }, words, place, out);
    }
}
