//! Judges one action after another, scripts included; start at [`Judge`].
//!
//! A hook lives for one action, and so starts nothing until a script is asked for. A host that lives
//! longer keeps a worker, and must give the graph every action whether or not a script looks at it.

use std::borrow::Cow;
use std::path::PathBuf;
use std::time::Duration;
use std::{mem, slice};

use picket_engine::{
    self as engine, Action, Answer, Consultant, Engine, History, Mode, Outcome, Partition, Request,
    Rulebook, Verdict,
};
use picket_event::{Event, EventType, EventTypes, tag};
use picket_expr::Search;
use picket_history::graph::Identity;
use picket_history::search::Index;
use picket_history::{Graph, Observation, Observations, observation};
use picket_records::Run;
use picket_rules::compiled::CompiledRule;
use picket_script::{Failure, LIMITS, Scripts, Stores};
use picket_sigma::{self as sigma, ActionKind};

use super::telemetry;
use crate::outbox::Outbox;

/// A graph in memory holds at least so much of the latest history, and at most twice that.
const GENERATION_BYTES: usize = 48 << 20;
/// In nanoseconds. An event without a time comes so long after the one before it.
const TICK: i64 = 1_000;
const INCOMPLETE: &str = "incomplete_history";

/// An [`Engine`] that runs scripts. If no rule has one, it adds nothing to the engine's work.
#[derive(Debug)]
pub struct Judge<'r> {
    book: Rulebook<'r>,
    engine: Engine<'r>,
    has_sigma: bool,
    stage: Option<Stage>,
}

/// What scripts are given. The default is for a trial: they start with nothing, and leave nothing.
#[derive(Clone, Debug)]
pub struct Setting {
    /// Without it, history and stores are in memory, and failures are not counted.
    pub lasting: Option<Lasting>,
    /// Where `http`, `webhook` and the judge model may be. Without a list, each rule has the policies'.
    pub hosts: Option<Vec<String>>,
    /// For each run.
    pub time: Duration,
    /// Whether bodies are kept in memory for a script that searches them.
    pub keeps_bodies: bool,
    /// Whose sessions they are, if not those of this machine's user.
    pub identity: Option<Identity>,
}

/// The folders of a host whose scripts remember from one process to the next.
#[derive(Clone, Debug)]
pub struct Lasting {
    /// For its logs and its stores. Any number of judges can share it.
    pub own: PathBuf,
    /// That of the hooks' sessions, where `doctor` looks for failures.
    pub hooks: PathBuf,
    /// Whether events are logged even if no rule has a script.
    pub always_logs: bool,
    /// Where they also go for the fleet's server.
    pub outbox: Option<Outbox>,
}

/// One run of a script.
#[derive(Clone, Debug)]
pub struct Ran {
    pub rule_id: String,
    /// What it printed, masked.
    pub output: String,
    pub failure: Option<Failure>,
}

/// What only a host with scripts needs.
#[derive(Debug)]
struct Stage {
    setting: Setting,
    scripts: Scripts,
    /// That of the machine's user.
    identity: Identity,
    /// Where the latest action goes, if the history lasts.
    logs: Observations,
    /// Of the latest event.
    time: i64,
    /// The later part of the history, which takes the place of the whole when that is full.
    young: Option<Graph>,
    /// About what has been added since `young` began.
    bytes: usize,
    has_forgotten: bool,
    runs: Vec<Ran>,
    troubles: Vec<(&'static str, String)>,
    /// Each is told once.
    gaps: Vec<String>,
}

impl Default for Setting {
    fn default() -> Self {
        Self {
            lasting: None,
            hosts: Some(Vec::new()),
            time: LIMITS.event_time,
            keeps_bodies: true,
            identity: None,
        }
    }
}

impl<'r> Judge<'r> {
    pub fn new(book: Rulebook<'r>, search: Search, setting: Setting) -> Self {
        let rules = book.rules().filter(|it| it.action().is_some());
        let rules: Vec<_> = rules.filter(|it| book.mode(*it) != Mode::Disabled).collect();
        let scripted = rules.iter().filter(|it| it.action() == Some(ActionKind::Execute));
        let searches = |rule: &CompiledRule<'_>| {
            let action = rule.behaviour().map(|it| it.action);
            matches!(action, Some(sigma::Action::Execute { script, .. }) if script.contains("search"))
        };
        let is_needed = scripted.clone().next().is_some()
            || rules.iter().any(|it| it.action() == Some(ActionKind::Scan))
            || setting.lasting.as_ref().is_some_and(|it| it.always_logs);
        let stage = is_needed.then(|| {
            let keeps_bodies = setting.keeps_bodies && scripted.clone().any(searches);
            Stage::new(Setting { keeps_bodies, ..setting })
        });
        Self { book, engine: Engine::new(book, search), has_sigma: !rules.is_empty(), stage }
    }

    /// If it has, a source must give it every event, and not only those that rules are about.
    pub fn has_scripts(&self) -> bool {
        self.stage.is_some()
    }

    /// As [`Engine::renew`].
    pub fn renew(&mut self, now: i64) {
        self.engine.renew(now);
    }

    /// Empties the history and the stores that are in memory, and keeps the worker.
    pub fn restart(&mut self) {
        if let Some(stage) = self.stage.as_mut().filter(|it| it.setting.lasting.is_none()) {
            stage.scripts.graph = Graph::new(stage.scripts.graph.identity().clone());
            stage.scripts.stores = Stores::in_memory();
            stage.scripts.index = stage.setting.keeps_bodies.then(Index::default);
            (stage.young, stage.bytes, stage.has_forgotten) = (None, 0, false);
            stage.gaps.clear();
        }
    }

    /// The time of the next event, if that has none of its own. At first it is the present.
    pub fn set_time(&mut self, time: i64) {
        if let Some(stage) = &mut self.stage {
            stage.time = time.saturating_sub(TICK);
        }
    }

    /// What an enforcing host should do with the action, which enters the history as one that ran.
    pub fn judge(&mut self, action: Action<'_>, history: &mut impl History) -> Verdict<'r> {
        self.judge_as(action, None, history)
    }

    /// The same for a host that stops actions. `settle` may waive matches, and gives what is done.
    pub fn enforce(
        &mut self,
        action: Action<'_>,
        history: &mut impl History,
        settle: impl FnOnce(&mut Verdict<'r>) -> Option<Outcome>,
    ) -> Verdict<'r> {
        self.stage.iter_mut().for_each(|stage| stage.runs.clear());
        self.step(action, None, history, settle)
    }

    /// The same for an event that was made of `recorded`, which is what scripts then see of it. Once
    /// it has been judged, its rows have the verdict that was recorded.
    pub fn judge_as(
        &mut self,
        action: Action<'_>,
        recorded: Option<&Observation>,
        history: &mut impl History,
    ) -> Verdict<'r> {
        self.stage.iter_mut().for_each(|stage| stage.runs.clear());
        let request = self.has_sigma.then(|| telemetry::request(action.events)).flatten();
        let of_request = request.map(|request| {
            let action = Action { events: slice::from_ref(&request), ..action };
            self.step(action, None, &mut telemetry::OnlyCounts(&mut *history), |_| None)
        });
        let mut verdict = self.step(action, recorded, history, |_| None);
        if let Some(of_request) = of_request {
            telemetry::add_sigma(of_request, &mut verdict);
        }
        verdict
    }

    /// Enters an event in every history, and runs no script for it.
    pub fn recall(
        &mut self,
        event: &Event<'_>,
        recorded: Option<&Observation>,
        history: &mut impl History,
    ) {
        let verdict = self.engine.judge(event.into(), history);
        if let Some(stage) = &mut self.stage {
            stage.observe(event.into(), recorded);
            stage.decide(event.into(), &verdict, recorded, None);
        }
    }

    /// Enters an event in the log alone.
    pub fn note(&mut self, event: &Event<'_>) {
        if let Some(stage) = &mut self.stage {
            stage.observe(event.into(), None);
            stage.decide(event.into(), &Verdict::default(), None, None);
        }
    }

    /// As [`Engine::blocked`].
    pub fn blocked(&self, action: Action<'_>, history: &mut impl History) {
        self.engine.blocked(action, history);
    }

    /// As [`Engine::pass_over`].
    pub fn pass_over(&self, partition: Partition<'_>, history: &mut impl History) {
        self.engine.pass_over(partition, history);
    }

    /// The scripts that ran for the latest action, in order.
    pub fn runs(&self) -> &[Ran] {
        self.stage.as_ref().map_or(&[], |stage| &stage.runs)
    }

    /// The code and the message of what has gone wrong around scripts since this was last asked. A
    /// script's own failure is a gap in its verdict.
    pub fn take_troubles(&mut self) -> Vec<(&'static str, String)> {
        self.stage.as_mut().map(|stage| mem::take(&mut stage.troubles)).unwrap_or_default()
    }

    fn step(
        &mut self,
        action: Action<'_>,
        recorded: Option<&Observation>,
        history: &mut impl History,
        settle: impl FnOnce(&mut Verdict<'r>) -> Option<Outcome>,
    ) -> Verdict<'r> {
        let Some(stage) = &mut self.stage else {
            let mut verdict = self.engine.judge(action, history);
            settle(&mut verdict);
            return verdict;
        };
        let mut asked = Asked { book: self.book, stage, unobserved: Some((action, recorded)) };
        // What is routine enters the history only if a rule is about it.
        if !action.events.iter().all(|event| event.has_tag(tag::ROUTINE)) {
            asked.observe();
        }
        let mut verdict = self.engine.judge_with(action, history, &mut asked);
        let stop = settle(&mut verdict);
        if asked.unobserved.is_none() || !verdict.matches.is_empty() {
            asked.observe();
            stage.decide(action, &verdict, recorded, stop);
        }
        verdict
    }
}

impl Stage {
    fn new(setting: Setting) -> Self {
        let identity = setting.identity.clone().unwrap_or_else(|| super::identity(&Run::start()));
        let (graph, logs) = (Graph::new(identity.clone()), Observations::new(PathBuf::new()));
        let stores =
            setting.lasting.as_ref().map_or_else(Stores::in_memory, |it| super::stores(&it.own));
        let mut scripts = Scripts::new(super::worker(), graph, stores);
        (scripts.time, scripts.index) = (setting.time, setting.keeps_bodies.then(Index::default));
        let (young, bytes, has_forgotten, runs, troubles, gaps) = Default::default();
        let time = observation::now();
        Self {
            setting,
            scripts,
            identity,
            logs,
            time,
            young,
            bytes,
            has_forgotten,
            runs,
            troubles,
            gaps,
        }
    }

    fn observe(&mut self, Action { events, subject }: Action<'_>, recorded: Option<&Observation>) {
        let (own, scripts) = (events.first().and_then(observation::time_of), &mut self.scripts);
        self.time = own.unwrap_or(self.time.saturating_add(TICK));
        if let Some(Lasting { own: folder, .. }) = &self.setting.lasting {
            // A log has nothing that is later than its file.
            self.time = own.unwrap_or(i64::MAX).min(observation::now());
            // A folder of logs is one user's.
            let (folder, identity) = match subject.user {
                "" => (folder.clone(), self.identity.clone()),
                user => (
                    folder.join("users").join(user),
                    Identity { user: user.into(), ..Identity::default() },
                ),
            };
            self.logs = Observations::new(folder);
            scripts.graph = Graph::open(self.logs.clone(), identity, self.time);
        }
        let Some(recorded) = recorded else { return scripts.observe(events, self.time) };
        let undecided = Observation { verdict: String::new(), risk: None, ..recorded.clone() };
        scripts.observe(&[], self.time);
        scripts.graph.add(&undecided);
        scripts.observations.push(undecided);
    }

    fn decide(
        &mut self,
        Action { events, subject }: Action<'_>,
        verdict: &Verdict<'_>,
        recorded: Option<&Observation>,
        stop: Option<Outcome>,
    ) {
        let observations = mem::take(&mut self.scripts.observations).into_iter().enumerate();
        let observations =
            observations.filter(|(_, it)| it.event_type != EventType::Periodic.as_str());
        let judged = |(place, seen): (usize, Observation)| match verdict.concealed(&events[place]) {
            Cow::Borrowed(_) => seen.judged(verdict, place, stop),
            Cow::Owned(shown) => Observation::new(&shown, seen.time).judged(verdict, place, stop),
        };
        let judged: Vec<_> =
            observations.map(|it| recorded.cloned().unwrap_or_else(|| judged(it))).collect();
        let Some(Lasting { own, hooks, outbox, .. }) = &self.setting.lasting else {
            return judged.iter().for_each(|observation| self.keep(observation));
        };
        if let Err(error) = self.logs.append(&judged) {
            let message = format!("cannot add to a session's log in `{}`: {error}", own.display());
            self.troubles.push(("bad_observation_log", message));
        }
        // One build uses more files than an agent calls tools in a year.
        let is_bulk = !events.is_empty()
            && events
                .iter()
                .all(|it| it.is_sensed() && EventTypes::REQUESTS.contains(it.event_type));
        let outbox = outbox.as_ref().filter(|_| !is_bulk || !verdict.matches.is_empty());
        if let Some(Err(error)) = outbox.map(|it| it.add_observations(subject.user, &judged)) {
            self.troubles.push(("bad_sink", error.to_string()));
        }
        for (rule, failure) in &mut self.scripts.failures {
            verdict.conceal(&mut failure.message);
            if let Err(error) = super::stores(hooks).count(rule, failure, observation::now()) {
                let folder = hooks.display();
                let message = format!("cannot count a script's failure in `{folder}`: {error}");
                self.troubles.push(("bad_journal", message));
            }
        }
    }

    /// A graph cannot forget, so a second one is begun when the first is half full.
    fn keep(&mut self, observation: &Observation) {
        /// What a row takes besides its text.
        const ROW_BYTES: usize = 384;
        self.scripts.graph.decide(observation);
        self.young.iter_mut().for_each(|young| young.add(observation));
        let effects = observation.effects.iter().map(|it| ROW_BYTES + it.path.len() + it.url.len());
        self.bytes += ROW_BYTES + observation.command.len() + effects.sum::<usize>();
        if self.bytes >= GENERATION_BYTES {
            self.bytes = 0;
            let empty = Graph::new(self.scripts.graph.identity().clone());
            if let Some(young) = self.young.replace(empty) {
                (self.scripts.graph, self.has_forgotten) = (young, true);
            }
        }
    }

    fn note_gaps(&mut self) {
        const MAX_GAPS: usize = 64;
        let forgotten = self.has_forgotten.then_some("the oldest events were dropped for room");
        for gap in self.scripts.graph.gaps().iter().map(String::as_str).chain(forgotten) {
            if !self.gaps.iter().any(|told| told == gap) {
                if self.gaps.len() == MAX_GAPS {
                    self.gaps.clear();
                }
                self.gaps.push(gap.into());
                let message = format!("a script saw only part of the history: {gap}");
                self.troubles.push((INCOMPLETE, message));
            }
        }
    }
}

/// Gives each script or scan its hosts and its models, and notes how it ran.
struct Asked<'a, 'r> {
    book: Rulebook<'r>,
    stage: &'a mut Stage,
    unobserved: Option<(Action<'a>, Option<&'a Observation>)>,
}

impl Asked<'_, '_> {
    fn observe(&mut self) {
        if let Some((action, recorded)) = self.unobserved.take() {
            self.stage.observe(action, recorded);
        }
    }
}

impl Consultant for Asked<'_, '_> {
    fn answer(&mut self, request: &Request<'_, '_>) -> Result<Answer, engine::Failure> {
        self.observe();
        let (Self { book, stage, .. }, id) = (self, request.rule.id());
        let scripts = &mut stage.scripts;
        scripts.hosts = stage.setting.hosts.clone().unwrap_or_else(|| book.script_hosts(id));
        let mut scanner = super::scanner(book.scanner(id));
        if let (Some(hosts), Ok(judge)) = (&stage.setting.hosts, &scanner.judge)
            && !hosts.iter().any(|host| judge.url.split('/').nth(2) == Some(host))
        {
            scanner.judge = Err("a trial asks no judge model; `replay --allow-host` does");
        }
        scripts.scanner = Some(scanner);
        let (failures, answer) = (scripts.failures.len(), scripts.answer(request));
        let failure = scripts.failures.get(failures).map(|(_, failure)| failure.clone());
        stage.runs.push(Ran {
            rule_id: id.into(),
            output: mem::take(&mut scripts.output),
            failure,
        });
        stage.note_gaps();
        answer
    }
}
