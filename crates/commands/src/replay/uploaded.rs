//! Replays a draft over the observations that a fleet's clients have uploaded; start at [`Replay`].
//!
//! Each machine is replayed by itself, since a script there sees no other. Scripts call no host.

use std::collections::BTreeSet;
use std::io;
use std::time::Instant;

use picket_engine::{Outcome, Rulebook, Tier};
use picket_event::{Event, Severity};
use picket_history::graph::Identity;
use picket_history::{Observation, Trail};
use picket_host::scripts::{self, Setting};
use picket_rules::policy::{Person, Policy};

use super::hit::Hit;
use super::report::Totals;
use super::source::Item;
use super::walk::{Account, Walk};
use crate::draft::Draft;
use crate::terminal;
use crate::watch::api::{Fields, Step};
use crate::watch::step;

/// What a draft has made of the machines so far.
#[derive(Debug, Default)]
pub struct Replay {
    pub hits: Vec<Found>,
    pub events: u64,
    pub sessions: u64,
    /// Events, by their gravest hit.
    pub blocked: u64,
    pub asked: u64,
    pub reported: u64,
    pub errors: u64,
    /// The ids of the rules that have had one.
    pub failed: BTreeSet<String>,
    /// The events of which a rule could not be sure, and for want of what.
    pub partial: u64,
    pub lacks: BTreeSet<&'static str>,
    pub warnings: BTreeSet<String>,
}

/// A rule that fired, failed or printed something on an event.
#[derive(Debug)]
pub struct Found {
    /// Nanoseconds since 1970.
    pub time: i64,
    pub rule_id: String,
    pub severity: Severity,
    pub verdict: Outcome,
    pub reason: String,
    pub chain: Vec<Step>,
    pub output: String,
    pub error: Option<String>,
    pub is_partial: bool,
    pub event_type: &'static str,
    pub agent: &'static str,
    /// Its id in the graph.
    pub session: String,
    /// The command, path or address.
    pub action: String,
}

/// One user's observations on one machine, in order of time.
#[derive(Debug)]
pub struct Machine {
    pub name: String,
    pub user: Option<Person>,
    pub observations: Vec<Observation>,
}

struct Tally<'a> {
    replay: &'a mut Replay,
    totals: Totals,
    most_hits: usize,
}

impl Replay {
    /// It keeps at most `most_hits` in all, and says whether it was done before the `deadline`.
    pub fn add(
        &mut self,
        draft: &Draft,
        machine: Machine,
        most_hits: usize,
        deadline: Instant,
    ) -> bool {
        let user = machine.user.as_ref().map(|it| it.name.clone()).unwrap_or_default();
        let identity = Some(Identity { user, device: machine.name });
        let (set, policy) = (draft.rule_set(), Policy { subject: machine.user, ..draft.policy() });
        let book = Rulebook { user: Tier { rules: &set, policy: &policy }, ..(&set).into() };
        let rules: Vec<_> = book.rules().collect();
        let setting = Setting { keeps_bodies: false, identity, ..Setting::default() };
        let mut tally = Tally { replay: self, totals: Totals::default(), most_hits };
        let mut walk = Walk::new(i64::MIN..=i64::MAX, setting, book, &rules, &mut tally);
        let mut observations =
            machine.observations.into_iter().filter(|it| !scripts::is_implied(it));
        let is_done = observations.all(|it| {
            Instant::now() < deadline
                && walk.step(it.time, 0, &Item::Observation(it.into())).is_ok()
        });
        let is_done = is_done && walk.finish().is_ok();
        let Totals { events, sessions, counts, .. } = tally.totals;
        (self.events, self.sessions) = (self.events + events, self.sessions + sessions);
        (self.blocked, self.asked) = (self.blocked + counts.blocked, self.asked + counts.asked);
        self.reported += counts.reported;
        is_done
    }
}

impl<'r> Account<'r> for Tally<'_> {
    fn totals(&mut self) -> &mut Totals {
        &mut self.totals
    }

    fn add(&mut self, event: &Event<'_>, time: i64, hits: &[Hit<'_, 'r>]) -> io::Result<()> {
        self.totals.counts.add(hits.iter().map(Hit::outcome).max().unwrap_or_default());
        let replay = &mut *self.replay;
        replay.partial += u64::from(hits.iter().any(|hit| hit.lacks.is_some()));
        for hit in hits {
            replay.errors += u64::from(hit.error.is_some());
            replay.failed.extend(hit.error.as_ref().map(|_| hit.rule.id().into()));
            replay.lacks.extend(hit.lacks);
            if hit.is_notable() && replay.hits.len() < self.most_hits {
                replay.hits.push(found(event, time, hit));
            }
        }
        Ok(())
    }

    fn warn(&mut self, message: &str) -> io::Result<()> {
        self.replay.warnings.insert(message.into());
        Ok(())
    }
}

fn found(event: &Event<'_>, time: i64, hit: &Hit<'_, '_>) -> Found {
    let chain: Vec<Fields> =
        hit.chain().and_then(|it| serde_json::from_str(it).ok()).unwrap_or_default();
    Found {
        time,
        rule_id: hit.rule.id().into(),
        severity: hit.rule.severity(),
        verdict: hit.outcome(),
        reason: hit.reason().into(),
        chain: chain.into_iter().map(step).collect(),
        output: hit.output.clone(),
        error: hit.error.clone(),
        is_partial: hit.lacks.is_some(),
        event_type: event.event_type.as_str(),
        agent: event.source_agent,
        session: Trail::of(event, None).session,
        action: terminal::action(event),
    }
}
