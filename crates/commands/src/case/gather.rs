//! Picks the records of one case out of record files; start at [`Gathered::from`].
//!
//! The files are read twice, since an event comes before the finding that cites it. Only the case's
//! own records are ever held.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::PathBuf;

use jiff::Timestamp;
use picket_event::LIMITS;
use serde_json::{Map, Value};

use super::build::Warnings;
use super::manifest::{EVENTS, FINDINGS, Kind};
use super::reading::{Cited, Head, each_line, open};
use super::selection::Scope;
use crate::Error;

/// Where and by whom an event was read. A transcript grows and moves, and a resumed session copies
/// the earlier one's lines, ids included. A later scan may know what became of an action.
const CIRCUMSTANCES: [&str; 11] = [
    "action_outcome",
    "case_id",
    "cli_version",
    "entrypoint",
    "evidence",
    "evidence_refs",
    "git_branch",
    "parent_session_id",
    "run_id",
    "session_id",
    "session_tree_id",
];

/// The first of the records with one id.
pub(super) struct Record {
    pub(super) head: Head,
    pub(super) line: Vec<u8>,
}

/// By `record_type` and id.
#[derive(Default)]
pub(super) struct Gathered(BTreeMap<(&'static str, String), Record>);

impl Gathered {
    pub(super) fn from(
        files: &[PathBuf],
        scope: Scope<'_>,
        warn: &mut Warnings,
    ) -> Result<Self, Error> {
        let mut gathered = Self::default();
        gathered.read(files, scope, |kind, _| *kind != EVENTS, |it| warn.add(it))?;
        let findings = gathered.of(&FINDINGS).into_iter();
        let cited: BTreeSet<_> = findings.flat_map(|it| it.head.cited_event_ids.clone()).collect();
        gathered.read(files, scope, |kind, id| *kind == EVENTS && cited.contains(id), |_| {})?;
        for id in cited {
            if !gathered.0.contains_key(&(EVENTS.record_type, id.clone())) {
                warn.add(&format!(
                    "the cited event `{id}` is missing; `--emit all` records events"
                ));
            }
        }
        Ok(gathered)
    }

    /// In order of time, then of id. Those with no time come first.
    pub(super) fn of(&self, kind: &Kind) -> Vec<&Record> {
        let records = self.0.iter().filter(|((it, _), _)| *it == kind.record_type);
        let mut records: Vec<_> = records.map(|(_, record)| record).collect();
        records.sort_by_cached_key(|record| record.head.timestamp.parse::<Timestamp>().ok());
        records
    }

    pub(super) fn cited_files(&self) -> BTreeSet<&Cited> {
        let cited = self.0.values().flat_map(|record| &record.head.evidence_refs);
        cited.filter(|it| !it.local_path.is_empty()).collect()
    }

    pub(super) fn latest_schema(&self) -> Option<&str> {
        self.0.values().map(|record| &*record.head.schema_version).max()
    }

    fn read(
        &mut self,
        files: &[PathBuf],
        scope: Scope<'_>,
        wants: impl Fn(&Kind, &str) -> bool,
        warn: impl FnMut(&str),
    ) -> Result<(), Error> {
        let visit = |head: Head, line: &[u8], number| {
            if scope.covers(&head) { self.keep(head, line, number, &wants) } else { Ok(()) }
        };
        each_record(files, visit, warn)
    }

    fn keep(
        &mut self,
        head: Head,
        line: &[u8],
        number: usize,
        wants: impl Fn(&Kind, &str) -> bool,
    ) -> io::Result<()> {
        let Some((kind, id)) = head.identity().filter(|(kind, id)| wants(kind, id)) else {
            return Ok(());
        };
        let fault = match self.0.entry((kind.record_type, id.to_owned())) {
            _ if id.is_empty() => "has no id".to_owned(),
            Entry::Occupied(first) if lasting(kind, &first.get().line) != lasting(kind, line) => {
                format!("differs from an earlier one with the id `{id}`")
            }
            entry => {
                entry.or_insert_with(|| Record { head, line: line.to_vec() });
                return Ok(());
            }
        };
        Err(io::Error::other(format!("the {} on line {number} {fault}", kind.record_type)))
    }
}

/// Gives `visit` each record with its line and that line's number.
pub(super) fn each_record(
    files: &[PathBuf],
    mut visit: impl FnMut(Head, &[u8], usize) -> io::Result<()>,
    mut warn: impl FnMut(&str),
) -> Result<(), Error> {
    for path in files {
        let visit = |line: &[u8], number: usize| {
            let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
            match Head::of(line) {
                Ok(head) => return visit(head, line, number),
                Err(_) if line.is_empty() => {}
                Err(cause) => warn(&format!("{}:{number}: {cause}", path.display())),
            }
            Ok(())
        };
        open(path)
            .and_then(|file| each_line(file, LIMITS.fixture_line_bytes, visit))
            .map_err(|cause| Error::cannot("use", path, cause))?;
    }
    Ok(())
}

/// What stays the same when a record is written again.
fn lasting(kind: &Kind, line: &[u8]) -> Option<Map<String, Value>> {
    let mut record: Map<String, Value> = serde_json::from_slice(line).ok()?;
    record.retain(|key, _| !CIRCUMSTANCES.contains(&&**key) && Some(&**key) != kind.varies);
    Some(record)
}
