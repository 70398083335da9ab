//! Turns what an agent sends to a hook into events; start at [`Agent::decode`].
//!
//! The `EVENT` argument, not the payload, says what is happening.

mod call;

use picket_event::{
    Actor, Body, Confidence, Decision, Event, EventType, Evidence, LIMITS, SourceType, Text, tag,
    text,
};

use crate::json::{Json, SyntaxError};
use crate::layout::{Key, Payload};
use crate::table::PATH;
use crate::{Agent, Diffs, Hook, MAX_TARGETS, Output, Phase, Unreadable};

/// What one payload says.
#[derive(Debug)]
pub struct Decoded<'a> {
    /// The agent that sent it and must be answered. Some run the hooks of another.
    pub sender: &'static Agent,
    /// One action, or none if the payload says nothing.
    pub events: Vec<Event<'a>>,
    /// What is missing of a tool call. The events have the rest, which a rule may still match.
    pub unreadable: Option<Unreadable>,
    /// A tool's result, if the reply can replace it.
    pub output: Option<Output<'a>>,
}

/// Why a payload gives no event. No message quotes the payload.
#[derive(Debug, thiserror::Error)]
pub enum PayloadError {
    #[error("the payload is not a JSON object")]
    NotAnObject,
    #[error("the payload is larger than {} MiB", LIMITS.hook_payload_bytes >> 20)]
    TooLarge,
    #[error("the payload cannot be read: {0}")]
    Syntax(SyntaxError),
}

impl Agent {
    /// The events in one payload, which has been through [`picket_event::json::repair`]. `hook` is
    /// a [`Hook`] or a [`Phase`].
    ///
    /// Their ids are made from `run_id`, and their time is `now` unless the payload has one.
    pub fn decode<'a>(
        &'static self,
        hook: impl Into<Hook>,
        payload: &'a str,
        run_id: &str,
        now: &'a str,
    ) -> Result<Decoded<'a>, PayloadError> {
        let mut payload = parse(payload)?;
        let sender = (self.layout.sender)(&payload).unwrap_or(self);
        payload.places = sender.layout.places;
        let context = sender.context(&payload, run_id, now);
        let mut decoded = sender.events(hook.into(), &payload, context);
        (sender.layout.mend)(&payload, &mut decoded);
        Ok(decoded)
    }

    /// The agent to answer when a payload cannot be decoded, going by what can be read of its start.
    pub fn sender(&'static self, payload: &str) -> &'static Self {
        (self.layout.sender)(&Payload::of(Json::damaged(payload))).unwrap_or(self)
    }

    fn events<'a>(
        &'static self,
        hook: Hook,
        payload: &Payload<'a>,
        event: Event<'a>,
    ) -> Decoded<'a> {
        let mut unreadable = None;
        let events = match hook.phase {
            Phase::SessionStart => vec![Event { event_type: EventType::SessionStart, ..event }],
            Phase::PromptSubmit => prompt(event, payload).into_iter().collect(),
            Phase::PreTool => {
                let (events, outcome) = self.call(hook, payload, event, Diffs::Hash);
                unreadable = outcome.err();
                events
            }
            Phase::PermissionRequest => vec![permission(event, payload, decision(payload))],
            // An agent's own checks fire this hook, and the person's answer to a prompt does not.
            Phase::PermissionDenied => {
                let event = Event { tags: vec![tag::BLOCKED.into()], ..event };
                vec![permission(event, payload, Decision::Denied)]
            }
            Phase::PostTool => self.results(hook, payload, event),
            Phase::Stop => answers(&event, payload),
            Phase::SessionEnd => {
                let answer = closing_answer(&event, payload);
                let end = Event { event_type: EventType::SessionEnd, ..event };
                answer.into_iter().chain([end]).collect()
            }
        };
        let replacer = self.replacer.filter(|_| hook.phase == Phase::PostTool);
        let output = replacer.and_then(|replacer| Output::of(replacer, payload));
        Decoded { sender: self, events, unreadable, output }
    }

    fn context<'a>(&self, payload: &Payload<'a>, run_id: &str, now: &'a str) -> Event<'a> {
        let timestamp = payload.get(Key::Time).timestamp();
        Event {
            event_id: format!("hook-{run_id}").into(),
            source_agent: self.source_agent,
            source_type: SourceType::Hook,
            confidence: Confidence::Medium,
            evidence: Evidence { artifact_type: "hook".into(), ..Evidence::default() },
            actor: Some(Actor::System),
            timestamp: if timestamp.is_empty() { now.into() } else { timestamp },
            project_path: text::slashed(payload.text(Key::Project)),
            session_id: payload.text(Key::Session),
            parent_session_id: payload.text(Key::ParentSession),
            sub_agent: payload.text(Key::SubAgent),
            sub_agent_id: payload.text(Key::SubAgentId),
            model: payload.text(Key::Model),
            model_provider: payload.text(Key::Provider),
            git_branch: payload.text(Key::Branch),
            ..Event::default()
        }
    }
}

fn parse(payload: &str) -> Result<Payload<'_>, PayloadError> {
    if payload.len() > LIMITS.hook_payload_bytes {
        Err(PayloadError::TooLarge)
    } else if payload.trim_start().starts_with('{') {
        Json::parse(payload).map(Payload::of).map_err(PayloadError::Syntax)
    } else {
        Err(PayloadError::NotAnObject)
    }
}

/// An empty prompt is none: Qwen submits one after each tool result.
fn prompt<'a>(event: Event<'a>, payload: &Payload<'a>) -> Option<Event<'a>> {
    let mut words = payload.text(Key::Prompt);
    let path = |it: Json<'a>| if it.is_object() { it.get(PATH) } else { it }.text();
    let paths = payload.at("attachments").elements().map(path).filter(|path| !path.is_empty());
    let paths = paths.collect::<Vec<_>>().join(" ");
    if !paths.is_empty() {
        words = format!("{words} [attachments: {paths}]").into();
    } else if words.is_empty() && payload.get(Key::Prompt).is_string() {
        return None;
    }
    Some(message(event, EventType::PromptUser, words))
}

/// The model's answer, or an event for each of its parts.
fn answers<'a>(context: &Event<'a>, payload: &Payload<'a>) -> Vec<Event<'a>> {
    let parts = payload.at("message_parts").elements().filter_map(|part| {
        let [kind, text] = part.members(["type", "text"]);
        let event_type = match &*kind.text() {
            "text" => EventType::MessageAssistant,
            "reasoning" | "thinking" => EventType::MessageReasoning,
            _ => return None,
        };
        text.has_words().then(|| message(context.clone(), event_type, text.text()))
    });
    let mut events: Vec<_> = parts.take(MAX_TARGETS).collect();
    if events.is_empty() {
        events.push(message(
            context.clone(),
            EventType::MessageAssistant,
            payload.text(Key::Answer),
        ));
    } else if events.len() > 1 {
        for (event, number) in events.iter_mut().zip(1..) {
            event.event_id = format!("{}-{number}", context.event_id).into();
        }
    }
    events
}

/// A sub-agent's last words come with the end of its session, not with a `stop` of their own.
fn closing_answer<'a>(context: &Event<'a>, payload: &Payload<'a>) -> Option<Event<'a>> {
    let words = payload.all(Key::Answer).find(|words| words.has_words())?;
    let event_id = format!("{}-assistant", context.event_id).into();
    Some(message(Event { event_id, ..context.clone() }, EventType::MessageAssistant, words.text()))
}

fn message<'a>(mut event: Event<'a>, event_type: EventType, words: Text<'a>) -> Event<'a> {
    let is_prompt = event_type == EventType::PromptUser;
    event.event_type = event_type;
    event.actor = Some(if is_prompt { Actor::User } else { Actor::Assistant });
    event.set_message(words);
    event
}

fn permission<'a>(context: Event<'a>, payload: &Payload<'a>, decision: Decision) -> Event<'a> {
    Event {
        event_type: match decision {
            Decision::Asked => EventType::PermissionRequested,
            Decision::Allowed => EventType::PermissionApproved,
            Decision::Denied => EventType::PermissionDenied,
        },
        actor: Some(Actor::Assistant),
        tool_name: payload.text(Key::Tool),
        tool_call_id: payload.text(Key::CallId),
        tool_input: Body::payload(payload.get(Key::Input).raw()),
        decision: Some(decision),
        approval_required: Some(true),
        approval_decision: Some(decision),
        approval_reason: payload.text(Key::Reason),
        ..context
    }
}

fn decision(payload: &Payload<'_>) -> Decision {
    match payload.text(Key::Decision).to_ascii_lowercase().as_str() {
        "allow" | "allowed" | "approve" | "approved" | "accept" | "accepted" | "once"
        | "session" | "always" | "smart_approve" => Decision::Allowed,
        "deny" | "denied" | "block" | "blocked" | "reject" | "rejected" | "timeout"
        | "smart_deny" => Decision::Denied,
        _ => Decision::Asked,
    }
}

#[cfg(test)]
mod agent_tests;
#[cfg(test)]
mod tests;
