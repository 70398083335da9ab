//! Says which periodic rule runs next; start at [`Schedule`].
//!
//! It outlives each load of the rules, so a reload neither starts a rule that is still running nor
//! resets the clock of one that has not changed.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use picket_engine::{Mode, Rulebook};
use picket_sigma::{ActionKind, Behaviour};

use super::api;
use super::periodic::Duty;
use crate::resident::locked;

/// How soon a rule that another process runs is asked for again.
const STANDBY: Duration = Duration::from_secs(1);

#[derive(Debug, Default)]
pub(super) struct Schedule {
    state: Mutex<State>,
    has_changed: Condvar,
}

#[derive(Debug, Default)]
struct State {
    crew: Crew,
    is_stopping: bool,
    /// By the rule's id.
    slots: BTreeMap<String, Slot>,
    running: BTreeSet<String>,
}

/// The threads that work with one load of the rules.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Crew(u64);

#[derive(Debug)]
struct Slot {
    behaviour: Behaviour,
    due: Instant,
    /// Its run has this meanwhile.
    duty: Duty,
    progress: Progress,
}

/// How a rule has fared in this process.
#[derive(Clone, Debug, Default)]
pub(super) struct Progress {
    pub(super) counts: api::Periodic,
    /// Another process has the rule.
    pub(super) is_elsewhere: bool,
}

/// One rule's turn, which lasts until this is dropped.
#[derive(Debug)]
pub(super) struct Turn<'s> {
    schedule: &'s Schedule,
    began: Instant,
    pub(super) rule: String,
    pub(super) duty: Duty,
    pub(super) progress: Progress,
}

/// Those that are in force, each with its id.
pub(super) fn periodic_rules(book: Rulebook<'_>) -> Vec<(String, Behaviour)> {
    let rules = book.rules().filter(|rule| rule.action() == Some(ActionKind::Execute));
    let rules = rules.filter(|rule| book.mode(*rule) != Mode::Disabled);
    let rules = rules.filter_map(|rule| Some((rule.id().to_owned(), rule.behaviour()?)));
    rules.filter(|(_, behaviour)| behaviour.interval.is_some()).collect()
}

impl Schedule {
    /// The crew that gets every turn from now on. A rule that is new or changed is due at once.
    pub(super) fn change_crew(&self, rules: Vec<(String, Behaviour)>) -> Crew {
        let mut state = self.state();
        let (mut before, now) = (mem::take(&mut state.slots), Instant::now());
        for (id, behaviour) in rules {
            let slot = match before.remove(&id) {
                Some(slot) if slot.behaviour == behaviour => slot,
                Some(slot) => Slot { behaviour, due: now, ..slot },
                None => Slot {
                    behaviour,
                    due: now,
                    duty: Duty::default(),
                    progress: Progress::default(),
                },
            };
            state.slots.insert(id, slot);
        }
        state.crew.0 += 1;
        self.has_changed.notify_all();
        state.crew
    }

    /// Waits for the rule that has been due the longest. There is none once the crew is relieved.
    pub(super) fn take(&self, crew: Crew) -> Option<Turn<'_>> {
        let mut state = self.state();
        while state.crew == crew && !state.is_stopping {
            let (State { slots, running, .. }, now) = (&mut *state, Instant::now());
            let waiting = slots.iter_mut().filter(|(id, _)| !running.contains(*id));
            let pause = match waiting.min_by_key(|(_, slot)| slot.due) {
                Some((id, slot)) if slot.due <= now => {
                    running.insert(id.clone());
                    slot.due = now + slot.interval();
                    let (duty, progress) = (mem::take(&mut slot.duty), slot.progress.clone());
                    return Some(Turn {
                        schedule: self,
                        began: now,
                        rule: id.clone(),
                        duty,
                        progress,
                    });
                }
                Some((_, slot)) => slot.due - now,
                None => Duration::from_hours(1),
            };
            let waited = self.has_changed.wait_timeout(state, pause);
            state = waited.unwrap_or_else(PoisonError::into_inner).0;
        }
        None
    }

    /// Gives no more turns, and tells whether those that have begun end in time.
    pub(super) fn stops_within(&self, patience: Duration) -> bool {
        self.stop();
        let is_busy = |state: &mut State| !state.running.is_empty();
        let waited = self.has_changed.wait_timeout_while(self.state(), patience, is_busy);
        waited.is_ok_and(|(_, wait)| !wait.timed_out())
    }

    pub(super) fn stop(&self) {
        self.state().is_stopping = true;
        self.has_changed.notify_all();
    }

    /// Whether it has been told to stop, or is so within this time.
    pub(super) fn is_stopping_within(&self, patience: Duration) -> bool {
        let waited =
            self.has_changed.wait_timeout_while(self.state(), patience, |it| !it.is_stopping);
        waited.is_ok_and(|(state, _)| state.is_stopping)
    }

    pub(super) fn len(&self) -> usize {
        self.state().slots.len()
    }

    /// By the rule's id.
    pub(super) fn progress(&self) -> BTreeMap<String, Progress> {
        let of = |slot: &Slot| {
            let mut progress = slot.progress.clone();
            progress.counts.interval_seconds = slot.interval().as_secs();
            progress
        };
        self.state().slots.iter().map(|(id, slot)| (id.clone(), of(slot))).collect()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        locked(&self.state)
    }
}

impl Slot {
    fn interval(&self) -> Duration {
        Duration::from_secs(self.behaviour.interval.unwrap_or_default().into())
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let (mut state, now) = (self.schedule.state(), Instant::now());
        state.running.remove(&self.rule);
        if let Some(slot) = state.slots.get_mut(&self.rule) {
            if self.progress.is_elsewhere {
                slot.due = now + STANDBY;
            } else if slot.due == self.began + slot.interval() && slot.due < now {
                // A rule that is slower than its interval does not get a core to itself.
                slot.due = now + slot.interval();
            }
            (slot.duty, slot.progress) = (mem::take(&mut self.duty), mem::take(&mut self.progress));
        }
        self.schedule.has_changed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use picket_sigma::Action;

    use super::*;

    fn rules(intervals: &[(&str, u32)]) -> Vec<(String, Behaviour)> {
        let behaviour = |seconds| Behaviour {
            action: Action::Report,
            interval: Some(seconds),
            correlation: None,
        };
        intervals.iter().map(|(id, seconds)| ((*id).into(), behaviour(*seconds))).collect()
    }

    #[test]
    fn a_rule_has_one_turn_at_a_time_even_across_a_reload() {
        let schedule = Schedule::default();
        let old = schedule.change_crew(rules(&[("a", 0)]));
        let mut first = schedule.take(old).unwrap();
        let new = schedule.change_crew(rules(&[("a", 9000), ("b", 9000)]));
        assert!(schedule.take(old).is_none());
        assert_eq!(schedule.take(new).unwrap().rule, "b");
        first.progress.counts.runs = 1;
        drop(first);
        let second = schedule.take(new).unwrap();
        assert_eq!((&*second.rule, second.progress.counts.runs), ("a", 1));
        assert!(!schedule.stops_within(Duration::ZERO));
        assert!(schedule.take(new).is_none());
        drop(second);
        assert!(schedule.stops_within(Duration::from_secs(1)));
    }

    #[test]
    fn a_reload_brings_forward_only_what_has_changed() {
        let schedule = Schedule::default();
        let crew = schedule.change_crew(rules(&[("a", 9000), ("b", 9000)]));
        drop([schedule.take(crew), schedule.take(crew)]);
        let crew = schedule.change_crew(rules(&[("a", 9000), ("b", 8000)]));
        assert_eq!(schedule.take(crew).unwrap().rule, "b");
        assert!(schedule.state().slots.values().all(|slot| slot.due > Instant::now()));
    }
}
