//! What waits for the fleet's server; start at [`Outbox`].
//!
//! A host only adds to it, and `picket sync` empties it. Lines are in the forms that the logs keep,
//! so they are masked already and hold no body.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use picket_event::SourceType;
use picket_history::{Entry, Observation, observation};
use picket_records::timestamp;
use serde::{Deserialize, Serialize};

use crate::spool::SpoolError;
use crate::{Places, Queue};

/// The layout's version is in the path, so one release never misreads another's files.
const FOLDER: &str = "outbox/v1";
/// A busy proxy looks for an enrolment once in so many nanoseconds, which is less than one takes.
const LOOKS_EVERY: i64 = 1_000_000;

/// It takes nothing unless the machine is enrolled.
#[derive(Clone, Debug)]
pub struct Outbox {
    enrolment: PathBuf,
    /// When that was last found missing.
    missed: Arc<AtomicI64>,
    pub queue: Queue,
}

/// One line.
#[derive(Debug, Serialize, Deserialize)]
pub struct Parcel<'a> {
    /// A gateway's caller. Empty means the machine's own user.
    pub user: Cow<'a, str>,
    pub item: Item<'a>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Item<'a> {
    Finding { source: String, entry: Box<Entry> },
    Observation(Box<Cow<'a, Observation>>),
    Usage(Usage),
}

/// One request that a gateway has passed on, to a model or to an MCP tool.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    /// Nanoseconds since 1970.
    pub time: i64,
    pub provider: String,
    pub model: String,
    pub mcp_server: String,
    pub mcp_tool: String,
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub duration_ms: u64,
}

impl Outbox {
    pub fn in_folder(picket_home: &Path) -> Self {
        let fleet = picket_home.join(Places::FLEET);
        Self {
            enrolment: fleet.join(Places::ENROLMENT),
            missed: Arc::default(),
            queue: Queue::new(fleet.join(FOLDER)),
        }
    }

    pub fn add_findings(
        &self,
        source: SourceType,
        user: &str,
        entries: &[Entry],
    ) -> Result<(), SpoolError> {
        let item = |entry: &Entry| {
            let entry = Entry { time: timestamp::now(), arguments: Vec::new(), ..entry.clone() };
            Item::Finding { source: source.to_string(), entry: entry.into() }
        };
        self.add(user, entries.iter().filter(|it| !it.is_of_probe()).map(item))
    }

    pub fn add_observations(&self, user: &str, all: &[Observation]) -> Result<(), SpoolError> {
        self.add(user, all.iter().map(|it| Item::Observation(Box::new(Cow::Borrowed(it)))))
    }

    pub fn add_usage(&self, user: &str, usage: Usage) -> Result<(), SpoolError> {
        self.add(user, [Item::Usage(usage)].into_iter())
    }

    fn is_enrolled(&self) -> bool {
        let now = observation::now();
        if (0..LOOKS_EVERY).contains(&(now - self.missed.load(Ordering::Relaxed))) {
            return false;
        }
        let exists = self.enrolment.exists();
        if !exists {
            self.missed.store(now, Ordering::Relaxed);
        }
        exists
    }

    fn add<'a>(
        &self,
        user: &'a str,
        items: impl Iterator<Item = Item<'a>>,
    ) -> Result<(), SpoolError> {
        if !self.is_enrolled() {
            return Ok(());
        }
        let mut lines = Vec::new();
        for item in items {
            lines.extend(
                serde_json::to_vec(&Parcel { user: user.into(), item }).unwrap_or_default(),
            );
            lines.push(b'\n');
        }
        if lines.is_empty() { Ok(()) } else { self.queue.add(&lines) }
    }
}
