//! Counts the events that match a correlation's rules; start at [`advance`].
//!
//! Each group of each correlation has a [`Window`] of its own, filed under a made-up session. So a
//! host that can follow a sequence from one process to the next can do this too, also for a group
//! that spans sessions, and no text of an event is stored. The groups share a fixed number of such
//! sessions, as a session's folders do, so a host's limit on those bounds what a correlation keeps.

use std::collections::HashSet;
use std::hash::Hash;

use jiff::Timestamp;
use picket_event::LIMITS;
use picket_expr::Facts;
use picket_rules::compiled::CompiledRule;
use picket_sigma::{Correlation, CorrelationKind, Key};
use xxhash_rust::xxh3::{Xxh3, xxh3_64, xxh3_64_with_seed};

use crate::sigma::Held;
use crate::{History, Partition, Sighting, Subject, Window};

const NANOSECONDS: i128 = 1_000_000_000;
/// How many of the earlier events a finding cites: the latest.
const CITED: usize = 16;
/// How many made-up sessions the groups of one correlation are spread over.
const SHELVES: u64 = 256;

/// The present event, or one of its file events, matches a rule that a correlation names.
pub(crate) struct Tally<'r> {
    pub(crate) rule: CompiledRule<'r>,
    pub(crate) step: u8,
    pub(crate) file: Option<usize>,
}

/// The event that is being judged.
pub(crate) struct Present<'a, 'e, 'f> {
    pub(crate) facts: &'a Facts<'e>,
    pub(crate) files: &'a [Facts<'f>],
    pub(crate) subject: Subject<'a>,
    /// Seconds since 1970, for an event that has no time.
    pub(crate) now: i64,
}

/// A [`Tally`], with the digests of its group and of its counted value.
struct Entry {
    group: u64,
    file: Option<usize>,
    step: u8,
    value: u64,
}

/// Enters the tallies in the history, and adds the correlations that are then complete.
pub(crate) fn advance<'r>(
    mut tallies: Vec<Tally<'r>>,
    present: &Present<'_, '_, '_>,
    history: &mut impl History,
    held: &mut Vec<Held<'r>>,
) {
    let event = present.facts.event;
    let time = event.timestamp.parse().map(Timestamp::as_nanosecond);
    let time = time.unwrap_or(i128::from(present.now) * NANOSECONDS);
    tallies.sort_by_key(|tally| tally.rule.id());
    for of_rule in tallies.chunk_by(|one, next| one.rule.id() == next.rule.id()) {
        let rule = of_rule[0].rule;
        let Some(correlation) = rule.behaviour().and_then(|it| it.correlation) else { continue };
        let mut entries: Vec<_> =
            of_rule.iter().filter_map(|tally| present.entry(tally, &correlation)).collect();
        entries.sort_by_key(|entry| entry.group);
        // An edited correlation does not inherit the old one's counts.
        let mut digest = Xxh3::new();
        (rule.id(), &correlation).hash(&mut digest);
        let digest = digest.digest();
        let sighting = |entry: &Entry| Sighting {
            rule: digest,
            step: entry.step,
            position: 0,
            last_position: entry.value,
            time: Some(time),
            event_id: event.event_id.to_string(),
            evidence: event.evidence.to_static(),
            confidence: event.confidence,
        };
        for of_group in entries.chunk_by(|one, next| one.group == next.group) {
            let group = of_group[0].group;
            let partition = Partition {
                source_agent: "",
                source_type: event.source_type,
                session_id: &format!("correlation/{digest:016x}/{:02x}", group % SHELVES),
                project_path: &format!("{group:016x}"),
                file: "",
            };
            history.update(partition, digest, true, |window| {
                let span = i128::from(correlation.timespan) * NANOSECONDS;
                window
                    .sightings
                    .retain(|it| it.time.is_some_and(|then| (time - then).abs() <= span));
                let (was_met, mut completed) = (is_met(&correlation, window), None);
                for at_once in of_group.chunk_by(|one, next| one.file == next.file) {
                    let ends_chain = at_once.iter().any(|it| it.step + 1 == correlation.rules);
                    enter(&correlation, window, at_once.iter().map(sighting));
                    if completed.is_none()
                        && (ends_chain || correlation.kind != CorrelationKind::RulesInOrder)
                        && is_met(&correlation, window)
                    {
                        completed = Some((at_once[0].file, cited(window, &event.event_id)));
                    }
                }
                let is_news = !was_met;
                held.extend(completed.map(|(file, earlier)| Held { rule, file, earlier, is_news }));
            });
        }
    }
}

impl Present<'_, '_, '_> {
    /// There is none if the event lacks something that it would be grouped or counted by.
    fn entry(&self, tally: &Tally<'_>, correlation: &Correlation) -> Option<Entry> {
        let Tally { step, file, .. } = *tally;
        let digest = |key: &Key| match key {
            Key::Session => Partition::of(self.facts.event).map(Partition::session_key),
            Key::Owner => Some(xxh3_64(self.subject.user.as_bytes())),
            Key::Device => Some(0),
            Key::Field(names) => {
                let input = picket_sigma::input(names.get(usize::from(step))?, file.is_some())?;
                let text = match file {
                    Some(place) => self.files[place].text(&input),
                    None => self.facts.text(&input),
                };
                (!text.is_empty()).then(|| xxh3_64(text.as_bytes()))
            }
        };
        let add = |group, key| Some(xxh3_64_with_seed(&digest(key)?.to_le_bytes(), group));
        let group = correlation.group_by.iter().try_fold(0, add)?;
        Some(Entry {
            group,
            file,
            step,
            value: correlation.counted.as_ref().map_or(Some(0), digest)?,
        })
    }
}

/// Adds one event, which has a sighting for each rule that it matches, and drops what can no
/// longer change the result.
fn enter(correlation: &Correlation, window: &mut Window, all: impl Iterator<Item = Sighting>) {
    let Window { position, sightings, .. } = window;
    *position += 1;
    for sighting in all {
        let is_alike = |other: &Sighting| match correlation.kind {
            CorrelationKind::Events => other.position == *position,
            CorrelationKind::Values => other.last_position == sighting.last_position,
            CorrelationKind::Rules | CorrelationKind::RulesInOrder => other.step == sighting.step,
        };
        let is_ordered = correlation.kind == CorrelationKind::RulesInOrder;
        let kept = if is_ordered { LIMITS.sequence_events } else { 1 };
        if sightings.iter().filter(|it| is_alike(it)).count() >= kept
            && let Some(oldest) = sightings.iter().position(is_alike)
        {
            sightings.remove(oldest);
        }
        sightings.push(Sighting { position: *position, ..sighting });
    }
    if correlation.kind <= CorrelationKind::Values {
        sightings.drain(..sightings.len().saturating_sub(correlation.largest_bound() + 1));
    }
}

fn is_met(correlation: &Correlation, window: &Window) -> bool {
    let count = match correlation.kind {
        // How far a chain gets in which each rule has a later event than the one before.
        CorrelationKind::RulesInOrder => {
            let follow = |(steps, after): (usize, u64), it: &Sighting| {
                let is_next = usize::from(it.step) == steps && it.position > after;
                if is_next { (steps + 1, it.position) } else { (steps, after) }
            };
            window.sightings.iter().fold((0, 0), follow).0
        }
        _ => window.sightings.len(),
    };
    count > 0 && correlation.is_met_by(count)
}

fn cited(window: &Window, present: &str) -> Vec<Sighting> {
    let mut seen = HashSet::from([present]);
    let earlier = window.sightings.iter().rev().filter(|it| seen.insert(&it.event_id));
    let mut earlier: Vec<_> = earlier.take(CITED).cloned().collect();
    earlier.reverse();
    earlier
}
