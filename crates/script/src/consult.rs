//! Answers the engine's requests by running scripts and scans; start at [`Scripts`].

use std::mem;
use std::time::{Duration, Instant};

use picket_engine::{self as engine, Answer, Consultant, Relay, Request, Route, Ruling, Task};
use picket_event::Event;
use picket_expr::{Aspect, Facts, json};
use picket_history::search::Index;
use picket_history::{Graph, Observation};

use crate::answers::{Extras, NO_SCANNER};
use crate::meta::PERIODIC;
use crate::{
    Action, Ending, Failure, Fields, LIMITS, Outcome, Run, Scan, Scanned, Scanner, Stores, Worker,
    meta,
};

/// The keys of `meta` that are what a rule's detection sees.
const ASPECTS: [(&str, Aspect); 7] = [
    ("context_type", Aspect::Context),
    ("event_type", Aspect::Kind),
    ("content", Aspect::Content),
    ("command", Aspect::Command),
    ("file_path", Aspect::Path),
    ("url", Aspect::Url),
    ("host", Aspect::Host),
];

/// All that a host needs to run scripts. It calls [`observe`](Self::observe) with each action, and
/// then judges with this as the consultant.
#[derive(Debug)]
pub struct Scripts {
    pub worker: Worker,
    pub graph: Graph,
    pub stores: Stores,
    /// For `search` and `search_in`, which raise without it. `observe` adds each event's bodies.
    pub index: Option<Index>,
    pub scanner: Option<Scanner>,
    /// Where `http` and `webhook` may go.
    pub hosts: Vec<String>,
    /// The most that a run may take. A periodic one has at most [`Limits::periodic_time`].
    ///
    /// [`Limits::periodic_time`]: crate::Limits::periodic_time
    pub time: Duration,
    /// When the host must have its verdict. A run gets half of what is left, so one that hangs
    /// does not take the time of the rules after it.
    pub deadline: Option<Instant>,
    /// The runs of this action that gave no result, by their rule's id.
    pub failures: Vec<(String, Failure)>,
    /// What the latest run for the engine printed, masked.
    pub output: String,
    /// The root of that run's kill chain.
    pub chain_root: String,
    /// Of this action's events.
    pub observations: Vec<Observation>,
}

impl Scripts {
    pub fn new(worker: Worker, graph: Graph, stores: Stores) -> Self {
        Self {
            worker,
            graph,
            stores,
            index: None,
            scanner: None,
            hosts: Vec::new(),
            time: LIMITS.event_time,
            deadline: None,
            failures: Vec::new(),
            output: String::new(),
            chain_root: String::new(),
            observations: Vec::new(),
        }
    }

    /// Adds an action to the graph, before it is judged. A `periodic` event only moves the time on.
    pub fn observe(&mut self, events: &[Event<'_>], time: i64) {
        self.failures.clear();
        self.observations = events.iter().map(|event| Observation::new(event, time)).collect();
        for (event, observation) in events.iter().zip(&self.observations) {
            self.graph.add(observation);
            if let Some(index) = &mut self.index
                && observation.event_type != PERIODIC
            {
                index.add_event(&observation.event_id, event, time);
            }
        }
    }

    /// Runs a rule's script at the time `now`, with no event and no session. It is what the engine
    /// asks for when it judges a `periodic` event, but for the rule's condition and its `on_error`.
    pub fn periodic(&mut self, rule_id: &str, title: &str, script: &str, now: i64) -> Ending {
        self.graph.advance(now);
        let mut meta = meta::periodic(now, self.graph.identity());
        meta.extend([("rule_id".into(), rule_id.into()), ("rule_name".into(), title.into())]);
        self.execute(Run { time: LIMITS.periodic_time, ..Run::new(script, meta) })
    }

    /// The same for a script that a person tries out. Its store is thrown away, and it reaches no host.
    pub fn console(&mut self, script: &str, now: i64) -> Ending {
        let stores = mem::replace(&mut self.stores, Stores::in_memory());
        let hosts = mem::take(&mut self.hosts);
        let ending = self.periodic("console", "", script, now);
        (self.stores, self.hosts) = (stores, hosts);
        ending
    }

    fn run(&mut self, script: &str, request: &Request<'_, '_>) -> Result<Ending, Failure> {
        let (event, rule) = (request.facts.event, request.rule);
        let own = self.observations.iter().find(|it| it.event_id == event.event_id);
        let own = own.or(self.observations.last());
        let own = own.ok_or_else(|| Failure::error("the event has not been observed"))?;
        if own.event_type == PERIODIC {
            let now = own.time;
            return Ok(self.periodic(rule.id(), rule.title(), script, now));
        }
        let mut meta = meta(event, own, self.graph.identity());
        meta.extend(aspects(request.facts, script)?.into_iter().filter(|it| !it.1.is_empty()));
        meta.insert("rule_id".into(), rule.id().into());
        meta.insert("rule_name".into(), rule.title().into());
        let picket_engine::Subject { user, email, groups } = request.subject;
        let known = [("actor_id", user), ("actor_name", user), ("actor_email", email)];
        let known = known.into_iter().filter(|(_, value)| !value.is_empty());
        meta.extend(known.map(|(key, value)| (key.into(), value.into())));
        Ok(self.execute(Run { groups: groups.to_vec(), ..Run::new(script, meta) }))
    }

    fn execute(&mut self, mut run: Run) -> Ending {
        run.time = run.time.min(self.share_of_time());
        if run.time.is_zero() {
            let result = Err(Failure::timeout("no time was left for the script"));
            return Ending { result, output: String::new() };
        }
        run.hosts.clone_from(&self.hosts);
        let extras = Extras { index: self.index.as_ref(), scanner: self.scanner.as_ref() };
        self.worker.run_with(&run, &mut self.graph, extras, &mut self.stores)
    }

    /// What a scan's model says is for people: it has read the text, and could be made to repeat it.
    fn scan(&mut self, prompt: Option<&str>, facts: &Facts<'_>) -> Result<Answer, Failure> {
        let text = facts.file.map_or_else(|| facts.aspect(Aspect::Content), |(_, path)| Ok(path));
        let text = text.map_err(|fault| Failure::error(fault.to_string()))?.into();
        let scan = Scan { text, instruction: prompt.map(Into::into), model: String::new() };
        let scanner = self.scanner.as_ref().ok_or_else(|| Failure::error(NO_SCANNER))?;
        let Scanned { allowed, label, confidence, reason, model, .. } =
            scanner.scan(&scan, Instant::now() + self.share_of_time())?;
        let ruling = match (&*label, prompt) {
            ("redact", Some(_)) => Ruling::Redact(None),
            ("report", Some(_)) => Ruling::Report,
            _ if allowed => Ruling::Allow,
            _ => Ruling::Block,
        };
        let reason = if prompt.is_some() { reason } else { format!("confidence {confidence:.2}") };
        self.output = format!("{model} says {label}: {reason}");
        Ok(Answer { ruling, reason: Some(self.output.clone()), chain: None })
    }

    fn share_of_time(&self) -> Duration {
        let left = self.deadline.map(|at| at.saturating_duration_since(Instant::now()));
        self.time.min(left.map_or(Duration::MAX, |left| left / 2))
    }
}

impl Consultant for Scripts {
    fn answer(&mut self, request: &Request<'_, '_>) -> Result<Answer, engine::Failure> {
        (self.output, self.chain_root) = Default::default();
        let answer = match request.task {
            Task::Scan { prompt } => self.scan(prompt, request.facts),
            Task::Execute { script } => self.run(script, request).and_then(|ending| {
                self.output = ending.output;
                let outcome = ending.result?;
                self.chain_root.clone_from(&outcome.root);
                answer(outcome, request)
            }),
        };
        answer.map_err(|failure| {
            let told = if failure.is_timeout {
                engine::Failure::Timeout(failure.to_string())
            } else {
                engine::Failure::Error(failure.to_string())
            };
            self.failures.push((request.rule.id().into(), failure));
            told
        })
    }
}

/// A text that the source has cut is an error for a script that names it, and empty for any other.
fn aspects(facts: &Facts<'_>, script: &str) -> Result<Fields, Failure> {
    let mut texts = Fields::new();
    for (key, aspect) in ASPECTS {
        let text = match (facts.file, aspect) {
            (Some((operation, _)), Aspect::Context | Aspect::Kind) => Ok(operation.as_str()),
            (Some((_, path)), Aspect::Content | Aspect::Path) => Ok(path),
            _ => facts.aspect(aspect),
        };
        let is_named = || ['"', '\''].iter().any(|it| script.contains(&format!("{it}{key}{it}")));
        match text {
            Ok(text) => _ = texts.insert(key.into(), text.into()),
            Err(fault) if is_named() => return Err(Failure::error(format!("`{key}`: {fault}"))),
            Err(_) => {}
        }
    }
    Ok(texts)
}

fn answer(outcome: Outcome, request: &Request<'_, '_>) -> Result<Answer, Failure> {
    let relay = |base_url, set: Fields, delete_headers| {
        let set_headers = set.into_iter().collect();
        Ruling::Route(Route::Relay(Relay { model: None, base_url, delete_headers, set_headers }))
    };
    let ruling = match outcome.action {
        Action::Allow => Ruling::Allow,
        Action::Report => Ruling::Report,
        Action::Block => Ruling::Block,
        Action::Redact { replace: Some(text) }
            if request.facts.aspect(Aspect::Context) == Ok("tool_input")
                && !json::is_json(&text) =>
        {
            return Err(Failure::error(
                "`replace` must be JSON, since it stands for a call's arguments",
            ));
        }
        Action::Redact { replace } => Ruling::Redact(replace),
        Action::Redirect { url, status_code } => {
            Ruling::Route(Route::Redirect { url, status_code })
        }
        Action::Inject { headers } => relay(None, headers, Vec::new()),
        Action::Replace { base_url, set_headers, delete_headers } => {
            relay(base_url, set_headers, delete_headers)
        }
    };
    // The rule's own `reason` comes before its title.
    let rule = request.rule;
    let reason =
        Some(outcome.reason).filter(|it| it != rule.title() || rule.deny_message().is_none());
    let chain = Some(outcome.chain).filter(|chain| !chain.is_empty());
    Ok(Answer { ruling, reason, chain: chain.and_then(|it| serde_json::to_string(&it).ok()) })
}
