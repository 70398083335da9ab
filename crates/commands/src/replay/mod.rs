//! `picket replay`: shows what rules would have done to recorded sessions; start at [`replay`].
//!
//! The [`source`]s are read twice: once for the times and the sessions that each holds, and then for
//! their events, which are [`merge`]d into one stream in order of time. So a script sees what a hook
//! would have, sub-agents and other sessions included, and no source is held whole. Each verdict
//! becomes [`hit`]s, which the [`report`] writes as they come.

mod blind;
mod hit;
mod merge;
mod report;
mod source;
mod time;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufWriter, Write};
use std::ops::RangeInclusive;
use std::path::PathBuf;

use picket_agents::Agent;
use picket_engine::{Cause, Memory, Mode, Outcome, Rulebook, Verdict};
use picket_event::{Body, Event, EventType};
use picket_expr::Search;
use picket_history::{Observation, observation};
use picket_host::scripts::{Judge, Setting};
use picket_host::{Places, RuleOptions};
use picket_rules::compiled::CompiledRule;
use picket_rules::{Standing, State};
use picket_script::LIMITS;

use self::blind::Blind;
use self::report::{Report, Unrun};
use self::source::{Item, Survey};
pub use self::time::{since, until};
use crate::catalog::{self, Catalog};
use crate::terminal::{self, count};
use crate::{Error, Format, rules};

/// How many of the latest events are remembered, to notice their copies in other transcripts.
const REMEMBERED_EVENTS: usize = 1 << 16;

#[derive(Debug)]
pub struct Options {
    /// Rule files and folders. With any, the built-in rules and the usual policy are left out.
    pub drafts: Vec<PathBuf>,
    pub rules: RuleOptions,
    pub past: Past,
    /// Nanoseconds since 1970.
    pub period: RangeInclusive<i64>,
    /// The starts of the ids of the sessions to replay. None means all.
    pub sessions: Vec<String>,
    /// Where scripts may call.
    pub hosts: Vec<String>,
    /// The most hits that are written for one rule.
    pub limit: Option<u64>,
    pub format: Format,
}

/// What is replayed.
#[derive(Debug)]
pub enum Past {
    /// The sessions' logs in this folder, or else in the usual one.
    Journals(Option<PathBuf>),
    /// With no agents and no paths, those in every agent's usual folders.
    Transcripts { agents: Vec<&'static Agent>, paths: Vec<PathBuf>, include_reasoning: bool },
}

/// One of [`Options::hosts`].
pub fn host(entry: &str) -> Result<String, &'static str> {
    let host = picket_rules::policy::is_host(entry).then(|| entry.into());
    host.ok_or("write a host such as `hooks.example`, `*.example` or `127.0.0.1:8080`")
}

/// Hits do not make it fail. A rule that cannot be loaded does, once the others have been replayed.
pub fn replay(options: &Options) -> Result<(), Error> {
    if options.period.is_empty() {
        return Err(Error::Usage("`--since` is later than `--until`".into()));
    }
    let mut catalog = load(options)?;
    let unrun = unrun(&mut catalog)?;
    let loaded = catalog.loaded();
    loaded.troubles.iter().try_for_each(|trouble| terminal::warn(&trouble.to_string()))?;
    let book = loaded.rulebook();
    let rules: Vec<_> = book.rules().filter(|rule| book.mode(*rule) != Mode::Disabled).collect();
    let out = BufWriter::new(anstream::stdout().lock());
    let mut report = Report::new(out, options, &rules, &catalog.standings, &unrun);
    if !rules.is_empty() {
        Replay::new(options, book, &rules, &mut report).run(&Survey::of(options)?)?;
        if report.totals.events == 0 {
            return Err(Error::Failed("nothing was recorded in that time".into()));
        }
    }
    report.finish()?;
    match unrun.iter().filter(|rule| rule.state == State::Failed).count() {
        0 if rules.is_empty() => Err(Error::Failed("no rule is enabled".into())),
        0 => Ok(()),
        failed => Err(Error::Failed(format!("{} failed", count(failed, "rule")))),
    }
}

fn load(Options { drafts, rules, .. }: &Options) -> Result<Catalog, Error> {
    let catalog = if drafts.is_empty() {
        Catalog::read(rules, Places::here())?
    } else {
        let dirs = [&rules.dirs[..], drafts].concat();
        let rules = RuleOptions { dirs, without_builtin: true, ..rules.clone() };
        Catalog::read(&rules, catalog::for_trial(&rules))?
    };
    catalog.refuse_bad_policy()?;
    Ok(catalog)
}

/// Shows each error at its place, and gives the rules and the files that cannot work.
fn unrun(catalog: &mut Catalog) -> io::Result<Vec<Unrun>> {
    let broken = rules::check_scripts(&mut catalog.standings);
    let mut files = BTreeMap::new();
    for error in catalog.problems.iter().filter(|problem| problem.is_error()) {
        terminal::problem(error, &[])?;
        let line = error.position().map(|it| format!("line {}: ", it.line)).unwrap_or_default();
        files.entry(&error.source.path).or_insert(line + &error.diagnostic.message);
    }
    let mut faults = catalog.standings.iter().flat_map(Standing::faults);
    faults.try_for_each(|fault| terminal::problem(fault, &[]))?;
    let files = files.into_iter().map(|(path, reason)| Unrun {
        id: String::new(),
        path: path.clone(),
        state: State::Failed,
        reason,
    });
    let documents = catalog.standings.iter().filter_map(|it| {
        let is_broken = it.state == State::Loaded && broken.contains(&it.id);
        let state = if is_broken { State::Failed } else { it.state };
        let (id, path, reason) = (it.id.clone(), it.source.path.clone(), it.reason.clone());
        (state != State::Loaded).then_some(Unrun { id, path, state, reason })
    });
    Ok(files.chain(documents).collect())
}

/// The way through the events.
struct Replay<'a, 'r, W> {
    options: &'a Options,
    judge: Judge<'r>,
    history: Memory,
    blind: Blind<'r>,
    periodic: Vec<&'r str>,
    report: &'a mut Report<'r, W>,
    /// The digests of the latest events, each with its source.
    recent: HashMap<u64, usize>,
    hasher: RandomState,
    sessions: HashSet<u64>,
}

impl<'a, 'r, W: Write> Replay<'a, 'r, W> {
    fn new(
        options: &'a Options,
        book: Rulebook<'r>,
        rules: &[CompiledRule<'r>],
        report: &'a mut Report<'r, W>,
    ) -> Self {
        let keeps_bodies = matches!(options.past, Past::Transcripts { .. });
        let (hosts, time) = (Some(options.hosts.clone()), LIMITS.replay_time);
        let setting = Setting { lasting: None, hosts, time, keeps_bodies };
        let periodic =
            rules.iter().filter(|it| it.behaviour().is_some_and(|it| it.interval.is_some()));
        Self {
            options,
            // A hook passes over a rule that can only fail, as one does that lacks its body.
            judge: Judge::new(book, Search::Exhaustive, setting),
            history: Memory::default(),
            blind: if keeps_bodies { Blind::default() } else { Blind::of(rules) },
            periodic: periodic.map(|rule| rule.id()).collect(),
            report,
            recent: HashMap::new(),
            hasher: RandomState::new(),
            sessions: HashSet::new(),
        }
    }

    fn run(mut self, survey: &Survey) -> io::Result<()> {
        self.report.totals.unread = survey.unread;
        let late = merge::in_order(&survey.sources, |time, source, item| match item {
            Item::Event(event) if self.is_copy(&event, source) => Ok(()),
            Item::Event(event) => self.event(&event, None, time),
            Item::Observation(it) => self.event(&blind::event(&it), Some(&it), time),
        })?;
        if late > 0 {
            let sources = count(late, "session");
            terminal::warn(&format!("too many sessions overlap; {sources} came out of turn"))?;
        }
        self.report.totals.sessions = self.sessions.len() as u64;
        match self.report.totals.period {
            Some((_, last)) if !self.periodic.is_empty() => self.tick(last),
            _ => Ok(()),
        }
    }

    /// A resumed or forked session may repeat what an earlier transcript has.
    fn is_copy(&mut self, event: &Event<'_>, source: usize) -> bool {
        let Event { session_id, event_id, timestamp, command, content_preview, .. } = event;
        if timestamp.is_empty() {
            return false;
        } else if self.recent.len() == REMEMBERED_EVENTS {
            self.recent.clear();
        }
        let digest =
            self.hasher.hash_one([session_id, event_id, timestamp, command, content_preview]);
        *self.recent.entry(digest).or_insert(source) != source
    }

    /// `turn` is when it comes in the stream, which stands for its time if it has none.
    fn event(
        &mut self,
        event: &Event<'_>,
        recorded: Option<&Observation>,
        turn: i64,
    ) -> io::Result<()> {
        let time = observation::time_of(event).unwrap_or(turn);
        if time > *self.options.period.end() {
            return Ok(());
        }
        self.judge.set_time(time);
        if time < *self.options.period.start() {
            self.judge.recall(event, recorded, &mut self.history);
        } else {
            let verdict = self.judge.judge_as(event.into(), recorded, &mut self.history);
            let lacks = recorded.map(|it| self.blind.lacks(event, it)).unwrap_or_default();
            let session = recorded.map_or(&*event.session_id, |it| &it.session_id);
            self.sessions.insert(self.hasher.hash_one((event.source_agent, session)));
            self.report.totals.add(time, recorded.is_some_and(blind::is_altered));
            self.account(event, time, &verdict, lacks)?;
        }
        // What the rules would block was not: only a real block can have been worked around.
        if recorded.is_some_and(|it| it.verdict == Outcome::Block.as_str()) {
            self.judge.blocked(event.into(), &mut self.history);
        }
        Ok(())
    }

    /// Runs the periodic rules.
    fn tick(&mut self, time: i64) -> io::Result<()> {
        let event = &Event {
            event_id: "periodic".into(),
            event_type: EventType::Periodic,
            source_agent: "unknown",
            content: Body::payload("periodic"),
            ..Event::default()
        };
        self.judge.set_time(time);
        let mut verdict = self.judge.judge(event.into(), &mut self.history);
        let is_periodic = |rule: CompiledRule<'_>| self.periodic.contains(&rule.id());
        verdict.matches.retain(|found| is_periodic(found.rule));
        verdict.passed.retain(|found| is_periodic(found.rule));
        verdict
            .gaps
            .retain(|gap| matches!(gap.cause, Cause::Unanswered { rule, .. } if is_periodic(rule)));
        self.account(event, time, &verdict, Vec::new())
    }

    fn account(
        &mut self,
        event: &Event<'_>,
        time: i64,
        verdict: &Verdict<'r>,
        lacks: Vec<(CompiledRule<'r>, &'static str)>,
    ) -> io::Result<()> {
        for (_, message) in self.judge.take_troubles() {
            terminal::warn(&message)?;
        }
        let is_unread = verdict.gaps.iter().any(|gap| matches!(gap.cause, Cause::Shell(_)));
        self.report.totals.unverified += u64::from(is_unread);
        self.report.add(event, time, &hit::hits(verdict, self.judge.runs(), lacks))
    }
}
