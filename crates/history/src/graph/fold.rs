//! Turns an observation into sessions and rows; start at [`Graph::fold`].
//!
//! It looks only at sessions of the same log, so each log gives the same rows whenever it is read.

mod sensed;

use std::collections::HashSet;
use std::sync::Arc;

use picket_effects::Kind;
use picket_engine::skill::Skill;
use picket_engine::{Outcome, signal};
use picket_event::{EventType, EventTypes, SourceType};

use super::address::{Address, is_private};
use super::{Activity, Extra, Graph, Row, Session, Stamp, Target, extra, flag, id};
use crate::observation::{Link, Trace};
use crate::{Observation, Observations};

/// How many calls of a session can wait for their results.
const MAX_OPEN_CALLS: usize = 64;
const UNKNOWN: &str = "unknown";
/// The provider of a model whose name starts so, where the event names none.
const PROVIDERS: &[(&str, &str)] = &[
    ("claude", "anthropic"),
    ("gpt", "openai"),
    ("codex", "openai"),
    ("o1", "openai"),
    ("o3", "openai"),
    ("o4", "openai"),
    ("gemini", "gemini"),
];

/// What a result needs to know of its call.
#[derive(Debug)]
pub(super) struct OpenCall {
    id: String,
    source: &'static str,
    time: i64,
    tool: usize,
    has_effects: bool,
    /// There is none if its result does not count as a skill.
    origin: Option<Skill>,
}

/// The observation in hand.
struct Step<'g> {
    graph: &'g mut Graph,
    observation: &'g Observation,
    session: usize,
    /// The agent, if `session` is one of its processes.
    agent: Option<usize>,
    stamp: Arc<Stamp>,
}

impl Graph {
    pub(super) fn fold(&mut self, observation: &Observation) {
        let Some(event_type) = EventType::parse(&observation.event_type) else { return };
        if observation.lacks_effects {
            self.note_gap(format!("event `{}` has too many effects to keep", observation.event_id));
        }
        let stamp = stamp(observation);
        let mut step = Step { graph: self, observation, session: 0, agent: None, stamp };
        step.enter();
        let is_probed = observation.source_type == SourceType::Probe.as_str();
        if is_probed || matches!(event_type, EventType::HttpRequest | EventType::NetworkConnect) {
            return step.sensed(event_type);
        }
        match event_type {
            // A transcript ends where its file does, and its session may go on.
            EventType::SessionEnd if observation.source_type == SourceType::Artifact.as_str() => {}
            EventType::SessionEnd => step.session().closed = Some(observation.time),
            _ if EventTypes::PROMPTS.contains(event_type) => step.message(Activity::LlmRequest),
            _ if EventTypes::MESSAGES.contains(event_type) => step.message(Activity::LlmResponse),
            _ if EventTypes::REQUESTS.contains(event_type) => step.call(),
            _ if EventTypes::RESULTS.contains(event_type) => step.result(),
            _ => {}
        }
    }

    /// A child that acts keeps its parent from being idle.
    pub(super) fn link(&mut self, link: &Link) {
        let log = Observations::key(&link.parent);
        let source = (&*link.source_agent, &*link.source_type);
        let parent = self.touch(link.parent_id(), log, source, link.time);
        let child = id::of("agent", &link.source_agent, &link.child);
        self.sessions[parent].children.insert(child, Observations::key(&link.child));
    }

    /// Notes that a session, which may be new, was active.
    fn touch(&mut self, id: String, log: u128, source: (&str, &str), time: i64) -> usize {
        let place = *self.session_places.entry(id).or_insert_with_key(|id| {
            self.sessions.push(Session {
                id: id.clone(),
                log,
                source_agent: source.0.into(),
                source_type: source.1.into(),
                first_seen: time,
                last_seen: time,
                ..Session::default()
            });
            self.sessions.len() - 1
        });
        let session = &mut self.sessions[place];
        session.first_seen = session.first_seen.min(time);
        session.last_seen = session.last_seen.max(time);
        session.closed = session.closed.filter(|closed| *closed > time);
        place
    }
}

impl Step<'_> {
    /// Finds the session that acts, and those that it is part of.
    fn enter(&mut self) {
        let observation = self.observation;
        let outer = id::outer(observation);
        let inner = id::inner(observation, &outer);
        self.visit(outer);
        if let Some(link) = observation.link() {
            self.adopt(link.parent_id());
        }
        if let Some(inner) = inner {
            let Session { id, log, model, children, .. } = self.session();
            children.insert(inner.clone(), *log);
            let (outer, model) = (id.clone(), model.clone());
            self.visit(inner);
            if self.adopt(outer) {
                self.session().model = model;
            }
        }
        let session = self.session();
        if !session.parent.is_empty() && session.name.is_empty() {
            session.name.clone_from(&observation.sub_agent);
        }
        // Claude Code gives such a name to what it has written itself.
        if !observation.model.is_empty() && !observation.model.starts_with('<') {
            session.model = (observation.model_provider.clone(), observation.model.clone());
        }
    }

    fn visit(&mut self, id: String) {
        let Observation { session_id, source_agent, source_type, time, event_id, .. } =
            self.observation;
        let log = Observations::key(session_id);
        self.session = self.graph.touch(id, log, (source_agent, source_type), *time);
        if self.session().callid.is_empty() {
            self.session().callid.clone_from(event_id);
        }
    }

    /// Gives the session a parent, and says whether it had none.
    fn adopt(&mut self, parent: String) -> bool {
        let is_new = self.session().parent.is_empty();
        if is_new {
            self.session().parent = parent;
            self.row(Activity::Spawned, None, extra([("cmdline", &self.observation.sub_agent)]));
        }
        is_new
    }

    fn message(&mut self, activity: Activity) {
        let (provider, model) = self.session().model.clone();
        let usual = PROVIDERS.iter().find(|(start, _)| model.starts_with(start));
        let provider = or(&provider, usual.map_or(UNKNOWN, |row| row.1));
        let model = or(&model, UNKNOWN);
        let properties = || extra([("provider", provider), ("model", model)]);
        let target = self.target(format!("llm://{provider}/{model}"), "LLM", properties);
        let request_id = ("request_id", &*self.observation.event_id);
        let extra = match activity {
            Activity::LlmRequest => extra([request_id]),
            _ => extra([request_id, ("duration_ms", "")]),
        };
        self.row(activity, Some(target), extra);
    }

    fn call(&mut self) {
        let (observation, id) = (self.observation, &self.observation.tool_call_id);
        // Under `picket run`, a hook tells of a call that the proxy has seen in the model's answer.
        let is_known = |call: &OpenCall| call.id == *id && call.source != observation.source_type;
        if !id.is_empty() && self.session().open_calls.iter().any(is_known) {
            return;
        }
        let tool = self.tool();
        let extra = extra([("call_id", id), ("command", &observation.command)]);
        self.row(Activity::ToolCall, Some(tool), extra);
        self.effects();
        // A tool that writes a file answers with the model's own words.
        let writes = observation.event_type == EventType::FileWrite.as_str();
        let call = observation.call();
        let mut origin = (!writes).then(|| Skill::origin(&call));
        for skill in Skill::requested(&call) {
            self.skill(&skill);
            origin = None;
        }
        // Some sources tell of a call only together with its result.
        if let Some(signals) = &observation.signals
            && let Some(skill) = origin.take().and_then(|origin| origin.returned(signals))
        {
            self.skill(&skill);
        }
        let (source, open_calls) = (self.stamp.source, &mut self.session().open_calls);
        if open_calls.len() == MAX_OPEN_CALLS {
            open_calls.pop_front();
        }
        open_calls.push_back(OpenCall {
            id: id.clone(),
            source,
            time: observation.time,
            tool,
            has_effects: !observation.effects.is_empty(),
            origin,
        });
    }

    /// A result without an id answers the latest call without one.
    fn result(&mut self) {
        let (observation, open_calls) =
            (self.observation, &mut self.graph.sessions[self.session].open_calls);
        let id = &observation.tool_call_id;
        let call = open_calls.iter().rposition(|call| call.id == *id);
        let call = call.and_then(|place| open_calls.remove(place));
        let tool = match &call {
            Some(call) if !id.is_empty() || observation.tool_name.is_empty() => call.tool,
            _ => self.tool(),
        };
        let waited =
            call.as_ref().map(|call| observation.time.saturating_sub(call.time) / 1_000_000);
        let duration = observation.duration_ms.or(waited).map(|it| it.max(0).to_string());
        let extra = extra([("call_id", id), ("duration_ms", &duration.unwrap_or_default())]);
        self.row(Activity::ToolResult, Some(tool), extra);
        // Telemetry may tell of a command twice, and its effects count once.
        if call.as_ref().is_none_or(|call| !call.has_effects) {
            self.effects();
        }
        if let Some(signals) = &observation.signals
            && let Some(origin) =
                call.map_or_else(|| Some(Skill::origin(&observation.call())), |it| it.origin)
            && let Some(skill) = origin.returned(signals)
        {
            self.skill(&skill);
        }
    }

    fn tool(&mut self) -> usize {
        let observation = self.observation;
        let server = or(&observation.mcp_server, &observation.source_agent);
        let name = or(or(&observation.mcp_tool, &observation.tool_name), UNKNOWN);
        let properties = || {
            extra([("server", server), ("name", name), ("is_ztna_host", flag(is_private(server)))])
        };
        self.target(["tool://", server, "/", name].concat(), "Tool", properties)
    }

    fn effects(&mut self) {
        let effects = &self.observation.effects;
        // One request is a `send` and then a `fetch`, if it carries data.
        let mut sent = HashSet::new();
        for (place, trace) in effects.iter().enumerate() {
            match Kind::parse(&trace.kind) {
                Some(Kind::Read) => self.file(Activity::ReadFile, trace),
                Some(Kind::Write) => {
                    self.file(Activity::WriteFile, trace);
                    // Nobody has looked whether the file exists.
                    if trace.value == "replace" {
                        self.file(Activity::CreateFile, trace);
                    }
                }
                Some(Kind::Delete) => {
                    match effects.get(place + 1).filter(|it| is_move(trace, it)) {
                        Some(new) => {
                            let extra = extra([("path", &new.path), ("old_path", &trace.path)]);
                            self.row(Activity::RenameFile, None, extra);
                        }
                        None => self.file(Activity::DeleteFile, trace),
                    }
                }
                Some(Kind::Send) => {
                    sent.insert((trace.statement_id, &trace.url));
                    self.network(trace, true);
                }
                Some(Kind::Fetch) if !sent.contains(&(trace.statement_id, &trace.url)) => {
                    self.network(trace, false);
                }
                _ => {}
            }
        }
    }

    fn file(&mut self, activity: Activity, trace: &Trace) {
        if !trace.path.is_empty() {
            self.row(activity, None, extra([("path", &trace.path)]));
        }
    }

    fn network(&mut self, trace: &Trace, sends: bool) {
        if trace.host.is_empty() {
            return;
        }
        let address = Address::of(trace);
        let (Address { scheme, host, port, path }, protocol) = (&address, address.protocol());
        let (private, sends) = (("is_ztna_host", flag(is_private(host))), ("sends", flag(sends)));
        let [on, at, through] = [("host", *host), ("port", *port), ("protocol", protocol)];
        let id = format!("host://{protocol}:{host}:{port}");
        let target = self.target(id, "Host", || extra([on, at, through, private]));
        // A proxy has told of the connection already.
        if self.observation.event_type != EventType::HttpRequest.as_str() {
            self.row(Activity::Connects, Some(target), extra([on, at, through, sends]));
        }
        if !trace.method.is_empty() {
            let properties = || extra([("scheme", scheme), on, private]);
            let target = self.target(format!("{scheme}://{host}"), "URL", properties);
            let (signal, platform) = signal::platform(&trace.method, host, path).unzip();
            let signal = signal.map_or("", |it| it.as_str().trim_start_matches("signal."));
            let (signal, platform) =
                (("signal", signal), ("platform", platform.unwrap_or_default()));
            let extra =
                extra([("method", &trace.method), on, ("path", path), sends, signal, platform]);
            self.row(Activity::HttpRequest, Some(target), extra);
        }
    }

    fn skill(&mut self, skill: &Skill) {
        let Skill { host, name, source, .. } = skill;
        let properties =
            || extra([("host", host), ("name", name), ("is_ztna_host", flag(is_private(host)))]);
        let target = self.target(format!("skill://{host}/{name}"), "Skill", properties);
        let extra = extra([
            ("skill_source", source),
            ("confidence", &skill.confidence()),
            ("matched_signals", &skill.matched_signals()),
        ]);
        self.row(Activity::AcquiredSkill, Some(target), extra);
    }

    fn session(&mut self) -> &mut Session {
        &mut self.graph.sessions[self.session]
    }

    fn target(
        &mut self,
        id: String,
        node_type: &'static str,
        properties: impl FnOnce() -> Extra,
    ) -> usize {
        let Graph { targets, target_places, .. } = self.graph;
        *target_places.entry(id).or_insert_with_key(|id| {
            let (id, properties) = (id.clone(), properties());
            targets.push(Target { id, node_type, properties, rows: Vec::new() });
            targets.len() - 1
        })
    }

    fn row(&mut self, activity: Activity, target: Option<usize>, extra: Extra) {
        let (place, stamp) = (self.graph.rows.len(), Arc::clone(&self.stamp));
        self.graph.rows.push(Row { activity, session: self.session, target, stamp, extra });
        self.session().rows.push(place);
        if let Some(agent) = self.agent.filter(|_| activity.is_merged()) {
            self.graph.sessions[agent].rows.push(place);
        }
        if let Some(target) = target {
            self.graph.targets[target].rows.push(place);
        }
    }
}

pub(super) fn stamp(observation: &Observation) -> Arc<Stamp> {
    let risk = observation.risk.as_ref().and_then(|risk| serde_json::to_string(risk).ok());
    Arc::new(Stamp {
        time: observation.time,
        callid: observation.event_id.as_str().into(),
        source: SourceType::parse(&observation.source_type).map_or("", SourceType::as_str),
        verdict: Outcome::parse(&observation.verdict).map_or("", Outcome::as_str),
        risk: risk.unwrap_or_default().into(),
    })
}

fn is_move(delete: &Trace, next: &Trace) -> bool {
    delete.value == "move" && next.kind == "write" && next.statement_id == delete.statement_id
}

fn or<'t>(text: &'t str, otherwise: &'t str) -> &'t str {
    if text.is_empty() { otherwise } else { text }
}
