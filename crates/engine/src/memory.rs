//! A history that lasts as long as its process; start at [`Memory`].

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use picket_effects::{Effect, Effects};
use picket_event::{Event, LIMITS};
use picket_expr::Facts;
use rustc_hash::FxHashMap;

use crate::{History, Partition, Sighting, Window};

/// How many blocked actions are kept, of all sessions together.
const DENIED_IN_ALL: usize = 16 * LIMITS.denied_actions;
/// How many calls wait for an answer. An agent asks for only a few at once.
const OPEN_CALLS: usize = 16;

/// Windows in memory. Past a limit, those that have been idle longest are dropped.
#[derive(Debug, Default)]
pub struct Memory {
    windows: FxHashMap<u64, Kept>,
    /// The windows' keys, by when each was last used.
    by_use: BTreeMap<u64, u64>,
    clock: u64,
    bytes: usize,
    /// With their sessions' keys, oldest first.
    denied: Vec<(u64, Vec<Arc<Effect>>)>,
    /// With their ids, oldest first.
    calls: VecDeque<(String, Effects)>,
}

#[derive(Debug, Default)]
struct Kept {
    window: Window,
    used: u64,
    /// As of its last new sighting. It only shrinks in between.
    bytes: usize,
}

impl History for Memory {
    fn update(
        &mut self,
        partition: Partition<'_>,
        rules: u64,
        create: bool,
        change: impl FnOnce(&mut Window),
    ) {
        if !create && self.windows.is_empty() {
            return;
        }
        let key = partition.key(rules);
        if !create && !self.windows.contains_key(&key) {
            return;
        }
        let kept = self.windows.entry(key).or_default();
        change(&mut kept.window);
        if kept.used == 0 || kept.used != self.clock {
            self.clock += 1;
            self.by_use.remove(&kept.used);
            self.by_use.insert(self.clock, key);
            kept.used = self.clock;
        }
        if create {
            let bytes = kept.window.sightings.iter().map(size).sum();
            self.bytes = self.bytes + bytes - std::mem::replace(&mut kept.bytes, bytes);
            self.trim();
        }
    }

    fn denied(&mut self, session: Partition<'_>) -> Vec<Arc<Effect>> {
        if self.denied.is_empty() {
            return Vec::new();
        }
        let key = session.session_key();
        self.denied.iter().filter(|(of, _)| *of == key).flat_map(|(_, it)| it).cloned().collect()
    }

    fn deny(&mut self, session: Partition<'_>, _: &[Event<'_>], effects: Vec<Arc<Effect>>) {
        let key = session.session_key();
        self.denied.push((key, effects));
        let mut places = (0..self.denied.len()).rev().filter(|place| self.denied[*place].0 == key);
        let oldest = (self.denied.len() > DENIED_IN_ALL).then_some(0);
        if let Some(place) = places.nth(LIMITS.denied_actions).or(oldest) {
            self.denied.remove(place);
        }
    }

    fn asked(&mut self, call: &Facts<'_>) {
        if call.event.tool_call_id.is_empty() {
            return;
        } else if self.calls.len() == OPEN_CALLS {
            self.calls.pop_front();
        }
        let effects = Effects { effects: call.effects().effects.clone(), diagnostics: Vec::new() };
        self.calls.push_back((call.event.tool_call_id.to_string(), effects));
    }

    fn answered(&mut self, answer: &Event<'_>) -> Option<Effects> {
        let place = self.calls.iter().rposition(|(id, _)| *id == answer.tool_call_id)?;
        self.calls.remove(place).map(|(_, effects)| effects)
    }
}

/// For threads that share one. The lock is held for a look-up, never for a rule.
impl History for &Mutex<Memory> {
    fn update(
        &mut self,
        partition: Partition<'_>,
        rules: u64,
        create: bool,
        change: impl FnOnce(&mut Window),
    ) {
        locked(self).update(partition, rules, create, change);
    }

    fn denied(&mut self, session: Partition<'_>) -> Vec<Arc<Effect>> {
        locked(self).denied(session)
    }

    fn deny(&mut self, session: Partition<'_>, events: &[Event<'_>], effects: Vec<Arc<Effect>>) {
        locked(self).deny(session, events, effects);
    }
}

fn locked(memory: &Mutex<Memory>) -> MutexGuard<'_, Memory> {
    memory.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Memory {
    fn trim(&mut self) {
        while (self.windows.len() > LIMITS.sequence_partitions
            || self.bytes > LIMITS.sequence_bytes)
            && let Some((_, key)) = self.by_use.pop_first()
        {
            self.bytes -= self.windows.remove(&key).map_or(0, |kept| kept.bytes);
        }
    }
}

fn size(sighting: &Sighting) -> usize {
    let Sighting { event_id, evidence, .. } = sighting;
    size_of::<Sighting>() + event_id.len() + evidence.local_path.len() + evidence.json_pointer.len()
}
