//! What is kept of an event for scripts and the graph; start at [`Observation`].
//!
//! An observation is made from one event and nothing else, so a hook needs no history to write it.
//! Whatever takes two events, such as the call that a result answers, is left to the graph.

mod frame;
mod kept_open;
mod store;

use std::borrow::Cow;
use std::collections::HashSet;

use jiff::Timestamp;
use picket_effects::{Effect, Effects, Kind, http};
use picket_engine::skill::{self, Signals};
use picket_engine::{Outcome, Verdict};
use picket_event::{
    Actor, Confidence, Decision, Event, EventType, Evidence, SOURCE_AGENTS, SourceType, Text,
};
use picket_records::mask;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

pub(crate) use self::store::{Entry, Link, unreadable};
pub use self::store::{LOGS_KEPT_FOR, Observations};
use crate::denied::{Secrets, lost_words};
use crate::graph::address::Address;

/// What is kept of a command.
const COMMAND_BYTES: usize = 16 << 10;
/// What is kept of any other text.
const TEXT_BYTES: usize = 4 << 10;
/// An id that is longer gives way to its digest.
const ID_BYTES: usize = 256;
const SKILL_NAME_BYTES: usize = 128;
/// What is kept of the text of all an event's effects together.
const EFFECTS_BYTES: usize = 4 << 20;

/// The masked event with its effects and verdict, and without its bodies or their preview.
///
/// It is stored as it stands, so a change to it is a new version of the log. Words such as the
/// event's type are kept as text, which no change to an enum can renumber.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Observation {
    /// Nanoseconds since 1970.
    pub time: i64,
    pub event_id: String,
    pub event_type: String,
    pub source_agent: String,
    pub source_type: String,
    pub confidence: String,
    pub actor: String,
    /// If the event has none, a digest of its agent and of its transcript or project.
    pub session_id: String,
    pub is_session_derived: bool,
    pub parent_session_id: String,
    pub session_tree_id: String,
    pub sub_agent: String,
    pub sub_agent_id: String,
    pub project_path: String,
    pub working_directory: String,
    pub git_branch: String,
    pub model: String,
    pub model_provider: String,
    pub tags: Vec<String>,
    pub tool_name: String,
    pub tool_call_id: String,
    pub mcp_server: String,
    pub mcp_tool: String,
    pub command: String,
    pub file_path: String,
    pub url: String,
    pub decision: String,
    pub exit_code: Option<i64>,
    pub duration_ms: Option<i64>,
    /// The names of the bodies that the event had.
    pub omitted: Vec<String>,
    pub effects: Vec<Trace>,
    /// Some of its effects were left out for a limit.
    pub lacks_effects: bool,
    /// The skill that a tool is asked to load.
    pub skill: String,
    /// How much a tool's result looks like instructions.
    pub signals: Option<Signals>,
    /// `allow`, `report`, `ask` or `block`, and empty until that is decided.
    pub verdict: String,
    pub risk: Option<Risk>,
    /// The process that acts, unless that is the agent.
    pub process: Option<Process>,
}

/// As [`picket_event::Process`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Process {
    pub id: String,
    pub parent: String,
    pub path: String,
}

/// An effect without its call's arguments, and without the value of a variable.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Trace {
    pub kind: String,
    pub program: String,
    pub path: String,
    pub url: String,
    pub host: String,
    /// The HTTP method that a `fetch` or a `send` would use, if it is a request.
    pub method: String,
    pub name: String,
    pub value: String,
    pub statement_id: u32,
}

/// The gravest rule that fired on an event.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Risk {
    pub rule: String,
    pub action: String,
    pub severity: String,
}

impl Observation {
    /// An event that has not been judged yet. A hook gives the time by its own clock, and a replay
    /// gives [`time_of`].
    pub fn new(event: &Event<'_>, time: i64) -> Self {
        let has_effects = Effects::event_types(event.source_type).contains(event.event_type);
        let effects = if has_effects { picket_effects::effects(event) } else { Effects::default() };
        let secrets = if has_effects { secrets(event) } else { Secrets(HashSet::new()) };
        let mut room = EFFECTS_BYTES;
        let traces = effects.effects.iter().map(|effect| Trace::new(effect, &secrets));
        let traces: Vec<_> = traces.take_while(|trace| trace.fits(&mut room)).collect();
        let bodies = [
            ("content", &event.content),
            ("tool_input", &event.tool_input),
            ("tool_result", &event.tool_result),
        ];
        let bodies = bodies.into_iter().filter(|(_, body)| body.bytes > 0 || !body.text.is_empty());
        Self {
            time,
            event_id: id(&event.event_id),
            event_type: event.event_type.to_string(),
            source_agent: event.source_agent.into(),
            source_type: event.source_type.to_string(),
            confidence: event.confidence.to_string(),
            actor: event.actor.map_or("", Actor::as_str).into(),
            session_id: session_id(event),
            is_session_derived: event.session_id.is_empty(),
            parent_session_id: id(&event.parent_session_id),
            session_tree_id: id(&event.session_tree_id),
            sub_agent: masked(&event.sub_agent),
            sub_agent_id: id(&event.sub_agent_id),
            project_path: masked(&event.project_path),
            working_directory: masked(&event.working_directory),
            git_branch: masked(&event.git_branch),
            model: masked(&event.model),
            model_provider: masked(&event.model_provider),
            tags: event.tags.iter().map(|tag| masked(tag)).collect(),
            tool_name: masked(&event.tool_name),
            tool_call_id: id(&event.tool_call_id),
            mcp_server: masked(&event.mcp_server),
            mcp_tool: masked(&event.mcp_tool),
            command: cut(mask(&event.command).into(), COMMAND_BYTES),
            file_path: masked(&event.file_path),
            url: masked(&event.url),
            decision: event.decision.map_or("", Decision::as_str).into(),
            exit_code: event.exit_code,
            duration_ms: event.duration_ms,
            omitted: bodies.map(|(name, _)| name.into()).collect(),
            lacks_effects: traces.len() < effects.effects.len()
                || effects.diagnostics.iter().any(|it| it.problem.is_limit()),
            effects: traces,
            skill: masked(&skill::requested_skill(event)),
            signals: Signals::of(event).map(|signals| Signals {
                frontmatter: signals.frontmatter.map(|name| cut(masked(&name), SKILL_NAME_BYTES)),
                ..signals
            }),
            verdict: String::new(),
            risk: None,
            process: event.process().filter(|_| event.is_sensed()).map(|it| Process {
                id: id(&it.id),
                parent: id(&it.parent),
                path: masked(&it.path),
            }),
        }
    }

    /// Adds what was found in the event at `place` of an action. `stop` is what the host did to the
    /// action, if it blocked it or asked about it.
    #[must_use]
    pub fn judged(self, verdict: &Verdict<'_>, place: usize, stop: Option<Outcome>) -> Self {
        let matches = verdict.matches.iter().filter(|found| found.event == place);
        let gravest = matches.rev().max_by_key(|found| (found.outcome(), found.rule.severity()));
        let outcome = stop.or(gravest.map(|_| Outcome::Report)).unwrap_or_default();
        let risk = gravest.map(|found| Risk {
            rule: found.rule.id().into(),
            action: if found.outcome() >= Outcome::Ask { outcome } else { Outcome::Report }
                .to_string(),
            severity: found.rule.severity().to_string(),
        });
        Self { verdict: outcome.to_string(), risk, ..self }
    }

    /// What it says of where its result comes from.
    pub(crate) fn call(&self) -> skill::Call<'_> {
        let sources = self.effects.iter();
        skill::Call {
            server: &self.mcp_server,
            tool: if self.mcp_tool.is_empty() { &self.tool_name } else { &self.mcp_tool },
            skill: &self.skill,
            sources: sources
                .filter_map(|it| skill::Source::of(&it.kind, &it.path, &it.url, &it.host))
                .collect(),
        }
    }

    /// The event again, for a replay. `content_omitted` names the bodies that it has lost.
    pub fn event(&self) -> Event<'_> {
        fn text(text: &str) -> Text<'_> {
            text.into()
        }
        let agent = SOURCE_AGENTS.iter().find(|agent| **agent == self.source_agent);
        let time = Timestamp::from_nanosecond(self.time.into());
        let mut event = Event {
            event_id: text(&self.event_id),
            event_type: EventType::parse(&self.event_type).unwrap_or_default(),
            source_agent: agent.unwrap_or(&"unknown"),
            source_type: SourceType::parse(&self.source_type).unwrap_or_default(),
            confidence: Confidence::parse(&self.confidence).unwrap_or(Confidence::Low),
            evidence: Evidence { artifact_type: "observation".into(), ..Evidence::default() },
            actor: Actor::parse(&self.actor),
            timestamp: time.map(|time| time.to_string()).unwrap_or_default().into(),
            project_path: text(&self.project_path),
            working_directory: text(&self.working_directory),
            session_id: text(if self.is_session_derived { "" } else { &self.session_id }),
            parent_session_id: text(&self.parent_session_id),
            session_tree_id: text(&self.session_tree_id),
            sub_agent: text(&self.sub_agent),
            sub_agent_id: text(&self.sub_agent_id),
            model: text(&self.model),
            model_provider: text(&self.model_provider),
            git_branch: text(&self.git_branch),
            tags: self.tags.iter().map(|tag| text(tag)).collect(),
            tool_name: text(&self.tool_name),
            tool_call_id: text(&self.tool_call_id),
            command: text(&self.command),
            file_path: text(&self.file_path),
            url: text(&self.url),
            mcp_server: text(&self.mcp_server),
            mcp_tool: text(&self.mcp_tool),
            decision: Decision::parse(&self.decision),
            exit_code: self.exit_code,
            duration_ms: self.duration_ms,
            content_omitted: self.omitted.iter().map(|name| text(name)).collect(),
            ..Event::default()
        };
        if let Some(Process { id, parent, path }) = &self.process {
            let [id, parent, path] = [id, parent, path].map(|it| text(it));
            event.set_process(picket_event::Process { id, parent, path });
        }
        self.restore_traffic(&mut event);
        event
    }

    /// A program's start, a connection and a request are known by what is no body elsewhere.
    fn restore_traffic<'e>(&'e self, event: &mut Event<'e>) {
        let trace = self.effects.first().filter(|_| event.is_sensed());
        let content = match (event.event_type, trace) {
            (EventType::ProcessExec, _) => &*self.command,
            (EventType::NetworkConnect | EventType::HttpRequest, Some(trace)) => {
                let address = Address::of(trace);
                let keys = [("host", address.host), ("method", &trace.method)];
                event.attributes.extend(keys.map(|(key, value)| (key.into(), value.into())));
                if event.event_type == EventType::HttpRequest {
                    event.attributes.insert("path".into(), address.path.into());
                    return;
                }
                let keys = [("port", address.port), ("protocol", address.protocol())];
                event.attributes.extend(keys.map(|(key, value)| (key.into(), value.into())));
                http::split_scheme(&trace.url).map_or("", |(_, rest)| rest)
            }
            _ => return,
        };
        event.content_omitted.clear();
        event.set_whole_message(content.into());
    }

    /// The id in the graph of the session that acted, which may be a sub-agent or a process.
    pub fn session(&self) -> String {
        let process = self.process.as_ref().map(|it| crate::graph::id::of_process(&it.id));
        process.unwrap_or_else(|| self.agent_session())
    }

    /// The same, but for a process that of the agent which started it.
    pub fn agent_session(&self) -> String {
        crate::graph::id::acting(self)
    }

    /// The id in the graph of the session that started this one, if that has an id of its own.
    pub fn parent_session(&self) -> Option<String> {
        self.link().map(|link| link.parent_id())
    }

    /// What its parent's log is told, if it is of a sub-agent with a session id of its own.
    pub(crate) fn link(&self) -> Option<Link> {
        let parent = &self.parent_session_id;
        (!parent.is_empty() && *parent != self.session_id).then(|| Link {
            time: self.time,
            source_agent: self.source_agent.clone(),
            source_type: self.source_type.clone(),
            parent: parent.clone(),
            child: self.session_id.clone(),
        })
    }
}

impl Trace {
    fn new(effect: &Effect, secrets: &Secrets<'_>) -> Self {
        let hide = |text: &str| {
            if secrets.0.is_empty() {
                masked(text)
            } else {
                cut(secrets.hide_whole(text), TEXT_BYTES)
            }
        };
        Self {
            kind: effect.kind.to_string(),
            program: hide(&effect.call.program),
            path: hide(&effect.path),
            url: hide(&effect.url),
            host: hide(&effect.host),
            method: hide(&http::method(effect)),
            name: hide(&effect.name),
            value: hide(if effect.kind == Kind::SetVariable { "" } else { &effect.value }),
            statement_id: effect.statement_id,
        }
    }

    /// Takes its size from `room`, if that much is left.
    fn fits(&self, room: &mut usize) -> bool {
        let texts = [&self.program, &self.path, &self.url, &self.host, &self.method, &self.name];
        let size = texts.iter().map(|text| text.len()).sum::<usize>() + self.value.len();
        room.checked_sub(size).inspect(|left| *room = *left).is_some()
    }
}

/// The present, in nanoseconds since 1970.
pub fn now() -> i64 {
    Timestamp::now().as_nanosecond().try_into().unwrap_or(i64::MAX)
}

/// The event's own time in nanoseconds since 1970, if it has one that can be read.
pub fn time_of(event: &Event<'_>) -> Option<i64> {
    event.timestamp.parse::<Timestamp>().ok()?.as_nanosecond().try_into().ok()
}

/// The words that masking takes out of the texts from which effects are worked out.
fn secrets<'e>(event: &'e Event<'_>) -> Secrets<'e> {
    let arguments = if event.mcp_tool.is_empty() { "" } else { &event.tool_input.text };
    let texts = [&event.command, &event.file_path, &event.url, arguments];
    let with_secrets = texts.into_iter().filter(|text| matches!(mask(text), Cow::Owned(_)));
    Secrets(with_secrets.flat_map(lost_words).collect())
}

fn session_id(event: &Event<'_>) -> String {
    if !event.session_id.is_empty() {
        return id(&event.session_id);
    }
    let place = [&event.evidence.local_path, &event.project_path].into_iter();
    let place = place.map(|it| &**it).find(|it| !it.is_empty()).unwrap_or_default();
    digest(&format!("{}/{place}", event.source_agent))
}

/// An id is not masked, since two of them could then become one.
fn id(text: &str) -> String {
    if text.len() > ID_BYTES { digest(text) } else { text.into() }
}

fn digest(text: &str) -> String {
    format!("{:032x}", xxh3_128(text.as_bytes()))
}

/// It is masked before it is cut, because half a secret would not be recognised.
fn masked(text: &str) -> String {
    cut(mask(text).into(), TEXT_BYTES)
}

fn cut(mut text: String, bytes: usize) -> String {
    text.truncate(text.floor_char_boundary(bytes));
    text
}
