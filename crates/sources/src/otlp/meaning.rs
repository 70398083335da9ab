//! Makes the events that a record's meaning asks for; start at [`describe`].

use picket_agents::json::Json;
use picket_event::{Actor, Decision, Event, EventType, Text, text};

use super::attributes::{Key, Keys};
use super::record::{Record, lowercase};
use super::table::{self, Dialect, Entry, Meaning};
use super::{Detail, Scripts, Visit, conventions};

/// What agents write in place of a prompt or an answer that they are not to log.
const WITHHELD: [&str; 2] = ["<REDACTED>", "[REDACTED]"];

/// `place` is the request's id and the record's position in it.
pub(super) fn describe(
    record: &Record<'_>,
    place: (&str, u64),
    scripts: &Scripts,
    detail: Detail,
    visit: Visit<'_>,
) {
    let name = record.name();
    let Some(Entry { agent, dialect, meaning }) = table::look_up(record, &name) else { return };
    let mut event = record.event(agent, place);
    if !dialect.has_version {
        event.cli_version = record.word(&[Key::AppVersion]).into();
    }
    let Some(meaning) = meaning else {
        return conventions::describe(record, &name, event, detail, visit);
    };
    let sub_agent = record.word(dialect.sub_agent);
    if !sub_agent.is_empty() && sub_agent != dialect.main_agent {
        (event.sub_agent, event.sub_agent_id) =
            (sub_agent.into(), record.word(&[Key::AgentId]).into());
    }
    let words = |keys| Text::from(record.attributes.text(keys));
    match meaning {
        Meaning::Start(keys) => {
            set_mode(&mut event, EventType::SessionStart, record, keys, dialect);
        }
        Meaning::End => event.event_type = EventType::SessionEnd,
        Meaning::StartOrEnd => {
            event.event_type = match record.word(&[Key::Status]) {
                "started" => EventType::SessionStart,
                "completed" | "failed" | "cancelled" => EventType::SessionEnd,
                _ => return,
            };
        }
        Meaning::ModeChange => {
            set_mode(&mut event, EventType::ConfigAgent, record, &[Key::ToMode], dialect);
        }
        Meaning::Prompt => set_message(&mut event, EventType::PromptUser, words(&[Key::Prompt])),
        Meaning::Answer => {
            set_message(&mut event, EventType::MessageAssistant, words(&[Key::Response]));
        }
        Meaning::Response => return response(record, event, detail, visit),
        Meaning::Decision => {
            let (decision, source) = (record.word(&[Key::Decision]), record.word(&[Key::Source]));
            let decision = decision_in(decision).unwrap_or(Decision::Asked);
            return (dialect.call)(record).decided(event, decision, source, detail, visit);
        }
        Meaning::Result => {
            return scripts.ended((dialect.call)(record), event, dialect.remedy, detail, visit);
        }
        Meaning::Repeat => return,
    }
    visit(&event, None);
}

fn set_mode(
    event: &mut Event<'_>,
    event_type: EventType,
    record: &Record<'_>,
    keys: Keys,
    dialect: &Dialect,
) {
    let mode = record.word(keys);
    (event.event_type, event.content_preview) = (event_type, text::preview(mode).into());
    (dialect.freedom)(mode, record.word(&[Key::ApprovalPolicy])).mark(event);
}

pub(super) fn set_message<'a>(event: &mut Event<'a>, event_type: EventType, words: Text<'a>) {
    let is_prompt = event_type == EventType::PromptUser;
    event.event_type = event_type;
    event.actor = Some(if is_prompt { Actor::User } else { Actor::Assistant });
    if !WITHHELD.contains(&&*words) {
        event.set_message(words);
    }
}

/// A response with no words in it gives no event, nor does one that the agent asked for on its own.
fn response<'a>(record: &Record<'a>, mut event: Event<'a>, detail: Detail, visit: Visit<'_>) {
    if record.word(&[Key::Role]).starts_with("utility") {
        return;
    }
    let text = record.attributes.text(&[Key::ResponseText]);
    let [answer, thoughts] = match chunked_words(Json::parse(text).unwrap_or_default()) {
        Some(words) => words.map(Text::from),
        None => [text.into(), Text::default()],
    };
    if detail.reasoning && !thoughts.trim().is_empty() {
        let event_id = format!("{}-reasoning", event.event_id).into();
        let mut reasoning = Event { event_id, ..event.clone() };
        set_message(&mut reasoning, EventType::MessageReasoning, thoughts);
        visit(&reasoning, None);
    }
    if !answer.trim().is_empty() {
        set_message(&mut event, EventType::MessageAssistant, answer);
        visit(&event, None);
    }
}

/// The answer and the thoughts, if this is a response of the Gemini API or a list of its chunks.
fn chunked_words(response: Json<'_>) -> Option<[String; 2]> {
    let mut words = None::<[String; 2]>;
    for chunk in response.elements().chain([response]) {
        let Some(candidate) = chunk.get(&["candidates"]).elements().next() else { continue };
        let words = words.get_or_insert_default();
        for part in candidate.get(&["content"]).get(&["parts"]).elements() {
            let [text, thought] = part.members(["text", "thought"]);
            words[usize::from(thought.boolean() == Some(true))].push_str(&text.text());
        }
    }
    words
}

/// Agents add to their words, as in `approved_for_session`.
pub(super) fn decision_in(word: &str) -> Option<Decision> {
    const STEMS: [(&[&str], Decision); 3] = [
        (&["accept", "auto_accept", "modify", "approv", "allow", "grant"], Decision::Allowed),
        (
            &["reject", "deny", "denied", "block", "abort", "timed_out", "timedout"],
            Decision::Denied,
        ),
        (&["ask", "pending"], Decision::Asked),
    ];
    let word = lowercase(word);
    let row = STEMS.iter().find(|(stems, _)| stems.iter().any(|stem| word.starts_with(stem)));
    row.map(|(_, decision)| *decision)
}

/// The event has no `tool_input`, so that a rule on it finds the call once.
pub(super) fn set_permission<'a>(event: &mut Event<'a>, decision: Decision, reason: &'a str) {
    event.event_type = match decision {
        Decision::Asked => EventType::PermissionRequested,
        Decision::Allowed => EventType::PermissionApproved,
        Decision::Denied => EventType::PermissionDenied,
    };
    event.actor = Some(Actor::Assistant);
    (event.decision, event.approval_decision) = (Some(decision), Some(decision));
    (event.approval_required, event.approval_reason) = (Some(true), reason.into());
}
