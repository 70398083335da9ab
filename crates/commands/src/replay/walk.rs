//! Judges recorded events one after another; start at [`Walk`].

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::ops::RangeInclusive;

use picket_engine::{Cause, Memory, Outcome, Rulebook, Verdict};
use picket_event::{Body, Event, EventType};
use picket_expr::Search;
use picket_history::{Observation, observation};
use picket_host::scripts::{Judge, Setting};
use picket_rules::compiled::CompiledRule;
use picket_script::LIMITS;

use super::blind::{self, Blind};
use super::hit::{self, Hit};
use super::report::Totals;
use super::source::Item;
use crate::filter;

/// How many of the latest events are remembered, to notice their copies in other transcripts.
const REMEMBERED_EVENTS: usize = 1 << 16;

/// Takes what a walk finds.
pub(super) trait Account<'r> {
    fn totals(&mut self) -> &mut Totals;
    fn add(&mut self, event: &Event<'_>, time: i64, hits: &[Hit<'_, 'r>]) -> io::Result<()>;
    fn warn(&mut self, message: &str) -> io::Result<()>;
}

pub(super) struct Walk<'a, 'r, A> {
    period: RangeInclusive<i64>,
    /// With any, the events of other projects are only history.
    pub(super) projects: &'a [String],
    /// The time of the latest event that was judged.
    last: Option<i64>,
    judge: Judge<'r>,
    history: Memory,
    blind: Blind<'r>,
    periodic: Vec<&'r str>,
    report: &'a mut A,
    /// The digests of the latest events, each with its source.
    recent: HashMap<u64, usize>,
    hasher: RandomState,
    sessions: HashSet<u64>,
}

impl<'a, 'r, A: Account<'r>> Walk<'a, 'r, A> {
    /// `setting` says whether the source has bodies.
    pub(super) fn new(
        period: RangeInclusive<i64>,
        setting: Setting,
        book: Rulebook<'r>,
        rules: &[CompiledRule<'r>],
        report: &'a mut A,
    ) -> Self {
        let keeps_bodies = setting.keeps_bodies;
        let setting = Setting { time: LIMITS.replay_time, ..setting };
        let periodic =
            rules.iter().filter(|it| it.behaviour().is_some_and(|it| it.interval.is_some()));
        Self {
            period,
            projects: &[],
            last: None,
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

    /// `source` is the number of the log or the transcript that it is from.
    pub(super) fn step(&mut self, turn: i64, source: usize, item: &Item) -> io::Result<()> {
        match item {
            Item::Event(event) if self.is_copy(event, source) => Ok(()),
            Item::Event(event) => self.event(event, None, turn),
            Item::Observation(it) => self.event(&blind::event(it), Some(it), turn),
        }
    }

    pub(super) fn finish(mut self) -> io::Result<()> {
        self.report.totals().sessions += self.sessions.len() as u64;
        match self.last {
            Some(last) if !self.periodic.is_empty() => self.tick(last),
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
        if time > *self.period.end() {
            return Ok(());
        }
        self.judge.set_time(time);
        if time < *self.period.start() || !filter::is_in_any(&event.project_path, self.projects) {
            self.judge.recall(event, recorded, &mut self.history);
        } else {
            let verdict = self.judge.judge_as(event.into(), recorded, &mut self.history);
            let lacks = recorded.map(|it| self.blind.lacks(event, it)).unwrap_or_default();
            let session = recorded.map_or(&*event.session_id, |it| &it.session_id);
            self.sessions.insert(self.hasher.hash_one((event.source_agent, session)));
            self.last = self.last.max(Some(time));
            self.report.totals().add(time, recorded.is_some_and(blind::is_altered));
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
            self.report.warn(&message)?;
        }
        let is_unread = verdict.gaps.iter().any(|gap| matches!(gap.cause, Cause::Shell(_)));
        self.report.totals().unverified += u64::from(is_unread);
        self.report.add(
            &verdict.concealed(event),
            time,
            &hit::hits(verdict, self.judge.runs(), lacks),
        )
    }
}
