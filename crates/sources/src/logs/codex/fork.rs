//! Tells the history that a fork copied from the history that it made; start at [`Copied::of`].
//!
//! The copy is passed over only while the rollout that it came from is still there. Otherwise it is
//! the one record of those actions.

use std::fs;
use std::path::{Path, PathBuf};

use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};
use picket_agents::json::Json;

use crate::location::absolute;
use crate::logs::values::first;

/// The copy is written at once, so a pause this long comes after it.
const PAUSE: SignedDuration = SignedDuration::from_secs(2);

/// How far the copied history goes.
#[derive(Debug, Default)]
pub(super) enum Copied {
    #[default]
    Nothing,
    /// Up to the record with this `ordinal`.
    UntilOrdinal(i64),
    /// Up to the first turn that started after the fork.
    UntilOwnTurn {
        /// When the fork was made, in milliseconds, if its id tells.
        forked: Option<i64>,
        /// The time of the last record, as long as no turn's id has told its own.
        written: Option<Timestamp>,
    },
}

impl Copied {
    /// What follows the header `meta`, written at `time`, in the rollout at `path`.
    pub(super) fn of(meta: Json<'_>, time: Json<'_>, path: &Path) -> Self {
        let [id, origin, parent, start, base] = meta.members([
            "id",
            "forked_from_id",
            "parent_thread_id",
            "subagent_history_start_ordinal",
            "history_base",
        ]);
        let (copied, origin) = match start.integer() {
            Some(start) => (Self::UntilOrdinal(start), first([origin, parent])),
            // The history is referred to, and not copied.
            None if !base.is_empty() => return Self::Nothing,
            None => {
                let (forked, written) = (made_at(&id.text()), time.text().parse().ok());
                (Self::UntilOwnTurn { forked, written }, origin)
            }
        };
        let has_original = origin.has_words() && origin != id && exists(&origin.text(), path);
        if has_original { copied } else { Self::Nothing }
    }

    /// Whether the next record is part of the copy. `turn_id` is that of a turn that it starts.
    pub(super) fn holds(&mut self, ordinal: Json<'_>, time: Json<'_>, turn_id: Json<'_>) -> bool {
        let holds = match self {
            Self::Nothing => return false,
            Self::UntilOrdinal(start) => ordinal.integer().is_some_and(|ordinal| ordinal < *start),
            Self::UntilOwnTurn { forked, written } => match (*forked, made_at(&turn_id.text())) {
                (Some(forked), Some(started)) => {
                    *written = None;
                    started < forked
                }
                // A later turn whose id does not tell its time cannot be shown to be a copy.
                _ if written.is_none() => turn_id.is_empty() && forked.is_some(),
                _ => {
                    let (before, now) = (*written, time.text().parse::<Timestamp>().ok());
                    *written = before.max(now);
                    before.zip(now).is_some_and(|(before, now)| now.duration_since(before) < PAUSE)
                }
            },
        };
        if !holds {
            *self = Self::Nothing;
        }
        holds
    }
}

/// The milliseconds since 1970 that a version 7 UUID starts with.
fn made_at(id: &str) -> Option<i64> {
    let mut groups = id.split('-');
    let (high, low, version) = (groups.next()?, groups.next()?, groups.next()?);
    let digits =
        (high.len() == 8 && low.len() == 4 && version.starts_with('7')).then_some([high, low]);
    i64::from_str_radix(&digits?.concat(), 16).ok()
}

/// Whether the rollout of `thread` lies beside `path`, under the day when it began, or in the archive.
fn exists(thread: &str, path: &Path) -> bool {
    let path = absolute(path);
    let mut folders = Vec::from_iter(path.parent().map(PathBuf::from));
    let is_root =
        |folder: &&Path| folder.ends_with("sessions") || folder.ends_with("archived_sessions");
    if let Some(root) = path.ancestors().find(is_root) {
        folders.extend(days(thread).map(|day| root.with_file_name("sessions").join(day)));
        folders.push(root.with_file_name("archived_sessions"));
    }
    let mut entries = folders.iter().flat_map(fs::read_dir).flatten().flatten();
    entries.any(|entry| {
        let name = entry.file_name();
        let name = name.to_string_lossy();
        let stem = name.trim_end_matches(".zst").strip_suffix(".jsonl");
        stem.is_some_and(|stem| stem.ends_with(thread)) && entry.path() != path
    })
}

/// The folders of the days on which `thread` may have begun. Codex names them in local time.
fn days(thread: &str) -> impl Iterator<Item = String> {
    let began = made_at(thread).and_then(|time| Timestamp::from_millisecond(time).ok());
    [-12, 0, 14].into_iter().filter_map(move |hours| {
        let day = Offset::constant(hours).to_datetime(began?);
        Some(format!("{:04}/{:02}/{:02}", day.year(), day.month(), day.day()))
    })
}
