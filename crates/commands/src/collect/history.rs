//! What is remembered of sessions, for every thread and across reloads; start at [`Sessions`].

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex};

use picket_effects::Effect;
use picket_engine::{History, Memory, Partition, Window};
use picket_event::{Event, LIMITS};

use crate::resident::locked;

/// Its size has the bounds of a [`Memory`]. The lock is held for a look-up, never for a rule.
#[derive(Debug, Default)]
pub(super) struct Sessions {
    memory: Mutex<Memory>,
    /// Those whose hidden arguments have been reported.
    warned: Mutex<HashSet<u64>>,
    hasher: RandomState,
}

impl Sessions {
    pub(super) fn key(&self, session_id: &str) -> u64 {
        self.hasher.hash_one(session_id)
    }

    /// True once for each session, and again only after many others.
    pub(super) fn is_first_warning(&self, session_id: &str) -> bool {
        let mut warned = locked(&self.warned);
        if warned.len() > LIMITS.sequence_partitions {
            warned.clear();
        }
        warned.insert(self.key(session_id))
    }
}

/// No call is kept for a later answer: an event that is denied has its own effects.
impl History for &Sessions {
    /// Telemetry names a folder for a few calls at most, which must not set them apart.
    fn update(
        &mut self,
        partition: Partition<'_>,
        rules: u64,
        create: bool,
        change: impl FnOnce(&mut Window),
    ) {
        (&self.memory).update(Partition { project_path: "", ..partition }, rules, create, change);
    }

    fn denied(&mut self, session: Partition<'_>) -> Vec<Arc<Effect>> {
        (&self.memory).denied(session)
    }

    fn deny(&mut self, session: Partition<'_>, events: &[Event<'_>], effects: Vec<Arc<Effect>>) {
        (&self.memory).deny(session, events, effects);
    }
}
