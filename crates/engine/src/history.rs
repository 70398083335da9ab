//! What the engine remembers between actions, and asks its host to keep; start at [`History`].

use std::sync::Arc;

use picket_effects::{Effect, Effects};
use picket_event::{Confidence, Event, Evidence, SourceType};
use picket_expr::Facts;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A place to keep a [`Window`] for each partition, and the blocked actions of each session.
///
/// It cannot fail, as far as the engine knows: a store that is in trouble tells its host, and the
/// other rules still give their verdict.
pub trait History {
    /// Lets `change` work on the window filed under [`partition.key(rules)`](Partition::key), with
    /// nobody else in between. If there is none, it is given a new one only if `create` is set.
    fn update(
        &mut self,
        partition: Partition<'_>,
        rules: u64,
        create: bool,
        change: impl FnOnce(&mut Window),
    );

    /// The effects of the session's last blocked actions, oldest first.
    fn denied(&mut self, session: Partition<'_>) -> Vec<Arc<Effect>>;

    /// Adds a blocked action. Each of its effects comes after those that feed it.
    fn deny(&mut self, session: Partition<'_>, events: &[Event<'_>], effects: Vec<Arc<Effect>>);

    /// Hears of a call that a later event may say was denied. A host that decides for itself has no
    /// need to keep it.
    fn asked(&mut self, _call: &Facts<'_>) {}

    /// The effects of the call that this event answers, if they were kept.
    fn answered(&mut self, _answer: &Event<'_>) -> Option<Effects> {
        None
    }
}

/// The events among which a sequence is looked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Partition<'a> {
    pub source_agent: &'a str,
    pub source_type: SourceType,
    pub session_id: &'a str,
    pub project_path: &'a str,
    /// The transcript, if the events come from one.
    pub file: &'a str,
}

impl<'a> Partition<'a> {
    /// A live event without a session has none, since it could be anybody's. What is sensed below
    /// the hook shares that of the hook's events.
    pub fn of(event: &'a Event<'_>) -> Option<Self> {
        let is_artifact = event.source_type == SourceType::Artifact;
        (is_artifact || !event.session_id.is_empty()).then(|| Self {
            source_agent: event.source_agent,
            source_type: if event.is_sensed() { SourceType::Hook } else { event.source_type },
            session_id: &event.session_id,
            project_path: &event.project_path,
            file: if is_artifact { &event.evidence.local_path } else { "" },
        })
    }

    /// The name of its window under the sequence rules whose digest is `rules`. With the rules in
    /// it, a changed rule starts afresh, and two hooks with different rules each count for themselves.
    pub fn key(self, rules: u64) -> u64 {
        let Self { source_agent, source_type, session_id, project_path, file } = self;
        let parts = [source_agent, source_type.as_str(), session_id, project_path, file];
        parts.iter().fold(rules, |key, part| xxh3_64_with_seed(part.as_bytes(), key))
    }

    /// The name of its session, which stays the same when the agent changes folder.
    pub(crate) fn session_key(self) -> u64 {
        Self { project_path: "", ..self }.key(0)
    }
}

/// How far the sequence rules have come in one partition.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Window {
    /// Goes up by one with each event, for as long as there is a sighting.
    pub position: u64,
    /// Oldest first.
    pub sightings: Vec<Sighting>,
    /// The digests of a rule's id and of a chain of event ids, for each finding so far.
    pub reported: Vec<(u64, u64)>,
}

/// An event that matched a step which is not the last. It holds none of the event's own text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sighting {
    /// The digest of the rule's id.
    pub rule: u64,
    pub step: u8,
    pub position: u64,
    /// The last position at which a chain that has it can end. For a correlation, which ends by time
    /// alone, it is the digest of the value that is counted.
    pub last_position: u64,
    /// Nanoseconds since 1970, if the event's time could be read.
    pub time: Option<i128>,
    pub event_id: String,
    pub evidence: Evidence<'static>,
    pub confidence: Confidence,
}
