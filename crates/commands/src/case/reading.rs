//! Reads files that someone else may have written; start at [`each_line`].

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;

use picket_records::Schema;
use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::manifest::{DECISIONS, EVENTS, FINDINGS, Kind};

/// What a bundle goes by in a record.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Head {
    pub(super) schema_version: String,
    record_type: String,
    pub(super) case_id: String,
    pub(super) timestamp: String,
    event_id: String,
    pub(super) session_id: String,
    pub(super) finding_id: String,
    /// Those that a decision is about.
    pub(super) finding_ids: Vec<String>,
    decision_id: String,
    pub(super) cited_event_ids: Vec<String>,
    pub(super) evidence_refs: Vec<Cited>,
}

#[derive(Debug, Default, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(default)]
pub(super) struct Cited {
    pub(super) local_path: String,
    pub(super) sha256: String,
}

impl Head {
    /// The error quotes nothing of the line.
    pub(super) fn of(line: &[u8]) -> Result<Self, &'static str> {
        let head =
            serde_json::from_slice::<Self>(line).ok().filter(|it| !it.record_type.is_empty());
        let head = head.ok_or("the line is not a record")?;
        Schema::parse(&head.schema_version).ok_or("the record has an unknown `schema_version`")?;
        Ok(head)
    }

    /// The kind and the id, for a record that a bundle can hold.
    pub(super) fn identity(&self) -> Option<(&'static Kind, &str)> {
        let ids = [
            (&FINDINGS, &self.finding_id),
            (&EVENTS, &self.event_id),
            (&DECISIONS, &self.decision_id),
        ];
        let (kind, id) = ids.into_iter().find(|(kind, _)| kind.record_type == self.record_type)?;
        Some((kind, id))
    }

    pub(super) fn is(&self, kind: &Kind) -> bool {
        self.record_type == kind.record_type
    }
}

/// Refuses a link, which could lead anywhere, and a pipe or a device, which might never end.
pub(super) fn open(path: &Path) -> io::Result<File> {
    match fs::symlink_metadata(path)?.file_type() {
        kind if kind.is_file() => File::open(path),
        kind if kind.is_symlink() => Err(io::Error::other("it is a symbolic link")),
        _ => Err(io::Error::other("it is not a regular file")),
    }
}

/// Gives `visit` each line, with its end, and its number. One longer than `limit` is an error.
pub(super) fn each_line(
    input: impl Read,
    limit: usize,
    mut visit: impl FnMut(&[u8], usize) -> io::Result<()>,
) -> io::Result<()> {
    let (mut input, mut line) = (BufReader::new(input), Vec::new());
    for number in 1.. {
        line.clear();
        if input.by_ref().take(limit as u64 + 1).read_until(b'\n', &mut line)? == 0 {
            break;
        }
        if line.len() > limit {
            let cause = format!("line {number} is longer than {} MiB", limit >> 20);
            return Err(io::Error::other(cause));
        }
        visit(&line, number)?;
    }
    Ok(())
}

/// All of `input`, unless that is more than `limit`.
pub(super) fn whole(input: impl Read, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if input.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(io::Error::other(format!("it is larger than {} MiB", limit >> 20)));
    }
    Ok(bytes)
}

/// A reader or a writer that works out the SHA-256 of what passes.
pub(super) struct Hashed<T>(T, Sha256);

impl<T> Hashed<T> {
    pub(super) fn new(inner: T) -> Self {
        Self(inner, Sha256::new())
    }

    pub(super) fn digest(self) -> String {
        hex::encode(self.1.finalize())
    }
}

impl<T: Read> Read for Hashed<T> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|count| self.1.update(&buffer[..*count]))
    }
}

impl<T: Write> Write for Hashed<T> {
    fn write(&mut self, buffer: &[u8]) -> io::Result<usize> {
        self.0.write(buffer).inspect(|count| self.1.update(&buffer[..*count]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
