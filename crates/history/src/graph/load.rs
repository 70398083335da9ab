//! Reads the logs that a query needs, and no others; start at [`Graph::load`].

use std::collections::HashSet;
use std::ops::Deref;

use super::{Graph, IDLE, LINGERS, id};
use crate::observation::{Entry, LOGS_KEPT_FOR, unreadable};
use crate::{Observation, Observations};

/// Once so much has been read, a query about every session opens no more logs.
const MAX_READ_BYTES: u64 = 64 << 20;
/// The same for a query about a family, which still has room after one about every session.
const MAX_FAMILY_BYTES: u64 = 2 * MAX_READ_BYTES;
/// The same, in sessions.
const MAX_SESSIONS: usize = 20_000;

#[derive(Debug)]
pub(super) struct Disk {
    logs: Observations,
    /// What is older has expired.
    oldest: i64,
    read: HashSet<u128>,
    bytes: u64,
    /// The logs that no query about every session has come to, oldest first, once one has listed them.
    unvisited: Option<Vec<(i64, u128)>>,
    /// What was added while its log had not been read, with that log's key.
    deferred: Vec<(u128, Entry)>,
}

impl Disk {
    pub(super) fn new(logs: Observations, now: i64) -> Self {
        let kept_for = i64::try_from(LOGS_KEPT_FOR.as_nanos()).unwrap_or(i64::MAX);
        let oldest = now.saturating_sub(kept_for);
        Self { logs, oldest, read: HashSet::new(), bytes: 0, unvisited: None, deferred: Vec::new() }
    }
}

impl Graph {
    /// Folds in a log, unless that has been done.
    pub(super) fn load(&mut self, key: u128) {
        let Some(disk) = self.disk.as_mut().filter(|disk| !disk.read.contains(&key)) else {
            return;
        };
        if disk.bytes >= MAX_FAMILY_BYTES {
            return self.note_limit();
        }
        disk.read.insert(key);
        let deferred: Vec<_> = disk.deferred.extract_if(.., |(its, _)| *its == key).collect();
        let (logs, oldest) = (disk.logs.clone(), disk.oldest);
        let reading = logs.entries(key, |entry| self.apply(&entry, oldest));
        for (_, entry) in &deferred {
            self.apply(entry, i64::MIN);
        }
        if let Some(disk) = &mut self.disk {
            disk.bytes += reading.bytes;
        }
        for gap in reading.gaps {
            self.note_gap(gap);
        }
    }

    /// Folds in an entry that no log holds, or keeps it until its log has been read.
    pub(super) fn take(&mut self, key: u128, entry: Entry<&Observation>) {
        let Some(disk) = self.disk.as_mut().filter(|disk| !disk.read.contains(&key)) else {
            return self.apply(&entry, i64::MIN);
        };
        let entry = match entry {
            Entry::Observation(observation) => Entry::Observation(Box::new(observation.clone())),
            Entry::Link(link) => Entry::Link(link),
            Entry::Overflow => Entry::Overflow,
        };
        disk.deferred.push((key, entry));
    }

    /// Reads the logs that something has been added to.
    pub(super) fn load_added(&mut self) {
        let deferred = self.disk.iter().flat_map(|disk| &disk.deferred);
        for key in deferred.map(|(key, _)| *key).collect::<Vec<_>>() {
            self.load(key);
        }
    }

    fn apply(&mut self, entry: &Entry<impl Deref<Target = Observation>>, oldest: i64) {
        match entry {
            Entry::Observation(observation) if observation.time >= oldest => self.fold(observation),
            Entry::Link(link) if link.time >= oldest => self.link(link),
            _ => {}
        }
    }

    /// The place of the session with this id, or with this file system.
    pub(super) fn find(&mut self, id: &str) -> Option<usize> {
        let id = id::session(id);
        if !id::is_process(id) {
            self.load(id::log(id)?);
        } else if !self.session_places.contains_key(id) {
            // It is nearly always the process that acts.
            self.load_added();
            if !self.session_places.contains_key(id) {
                self.load_listed();
            }
        }
        self.session_places.get(id).copied()
    }

    /// Reads the log of every session that can still be listed.
    pub(super) fn load_listed(&mut self) {
        self.load_added();
        while self.load_next(self.now.saturating_sub(IDLE + LINGERS)) {}
    }

    /// Goes on to the next newest log, if it can hold anything from `since` on.
    pub(super) fn load_next(&mut self, since: i64) -> bool {
        let Some(disk) = &mut self.disk else { return false };
        if disk.unvisited.is_none() {
            let listed = disk.logs.list().map_err(|error| unreadable(&disk.logs.folder, &error));
            disk.unvisited = Some(listed.clone().unwrap_or_default());
            if let Err(gap) = listed {
                self.note_gap(gap);
            }
            return true;
        }
        let is_recent = |(written, _): &mut (i64, u128)| *written >= since.max(disk.oldest);
        let Some((_, key)) = disk.unvisited.as_mut().and_then(|logs| logs.pop_if(is_recent)) else {
            return false;
        };
        if disk.bytes >= MAX_READ_BYTES || self.sessions.len() >= MAX_SESSIONS {
            self.note_limit();
            return false;
        }
        self.load(key);
        true
    }

    fn note_limit(&mut self) {
        self.note_gap("some sessions were left unread, because their logs are too large".into());
    }
}
