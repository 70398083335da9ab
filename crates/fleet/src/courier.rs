//! Settles batches one at a time, for a spool and for `ship` alike; start at [`Courier::send`].
//!
//! A line is settled once the receiver has taken it or it has been set aside. Until then its file
//! keeps it.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use picket_host::records::{Protocol, Receiver};
use picket_records::{FileError, RecordFile, Rotation};
use serde::de::IgnoredAny;

use crate::batch::{self, Limits};
use crate::client::{Answer, Client};

const BATCH_BYTES: usize = 4 << 20;
/// Attributes make a request larger than its lines, and collectors often stop at 4 MiB.
const OTLP_BATCH_BYTES: usize = 1 << 20;

/// Why lines are still unsettled. Another attempt may succeed.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{cause}")]
pub struct Failure {
    pub(crate) cause: String,
    /// The wait that the receiver asks for.
    pub(crate) asked: Option<Duration>,
}

impl Failure {
    pub(crate) fn of(cause: &impl ToString) -> Self {
        Self { cause: cause.to_string(), asked: None }
    }
}

impl From<io::Error> for Failure {
    fn from(cause: io::Error) -> Self {
        Self::of(&cause)
    }
}

/// What one process has had a receiver take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub batches: u64,
    pub records: u64,
    /// Of the last answer, whatever it was.
    pub last_status: Option<u16>,
}

/// The start of a batch, which need not be sent again.
#[derive(Debug)]
pub(crate) struct Settled {
    pub(crate) bytes: usize,
    /// How many of its records were set aside, and why.
    pub(crate) refused: Option<(u64, String)>,
}

#[derive(Debug)]
pub(crate) struct Courier {
    client: Client,
    refused_file: PathBuf,
    /// It shrinks when a request is too large, and creeps back.
    bytes: usize,
    pub(crate) tally: Tally,
}

impl Courier {
    pub(crate) fn new(client: Client, refused_file: PathBuf) -> Self {
        Self { bytes: most_bytes(&client.receiver), client, refused_file, tally: Tally::default() }
    }

    /// What to read for the next request. `lines` applies if no flag gives a number.
    pub(crate) fn limits(&self, lines: usize, line_bytes: u64) -> Limits {
        let lines = self.client.receiver.batch_size.unwrap_or(lines);
        Limits { lines, bytes: self.bytes, line_bytes }
    }

    /// Settles at least the first of these whole lines, and usually all of them.
    pub(crate) fn send(&mut self, mut lines: &[u8]) -> Result<Settled, Failure> {
        let most = most_bytes(&self.client.receiver);
        loop {
            let refused = match self.post(lines) {
                Answer::Taken => None,
                Answer::Failed(cause, asked) => return Err(Failure { cause, asked }),
                Answer::TooLarge(_) if let Some(half) = first_half(lines) => {
                    (lines, self.bytes) = (half, half.len());
                    continue;
                }
                Answer::TooLarge(cause) => {
                    self.bytes = most;
                    Some(self.set_aside(lines, cause)?)
                }
                Answer::PartlyTaken(cause) => Some(self.set_aside(lines, cause)?),
                Answer::Refused(cause) => Some(self.salvage(lines, cause)?),
            };
            self.bytes = most.min(self.bytes + self.bytes.div_ceil(16));
            return Ok(Settled { bytes: lines.len(), refused });
        }
    }

    fn post(&mut self, lines: &[u8]) -> Answer {
        let records = batch::records(lines).count() as u64;
        if records == 0 {
            return Answer::Taken;
        }
        let (status, answer) = self.client.post(lines);
        self.tally.last_status = status.or(self.tally.last_status);
        if matches!(answer, Answer::Taken) {
            self.tally.batches += 1;
            self.tally.records += records;
        }
        answer
    }

    /// A line that a killed writer left torn must not take its neighbours with it.
    fn salvage(&mut self, lines: &[u8], cause: String) -> Result<(u64, String), Failure> {
        let is_json = |line: &&[u8]| serde_json::from_slice::<IgnoredAny>(line).is_ok();
        let (sound, torn): (Vec<_>, Vec<_>) = batch::lines(lines).partition(is_json);
        if !torn.is_empty() {
            match self.post(&sound.concat()) {
                Answer::Taken => return self.set_aside(&torn.concat(), cause),
                Answer::Failed(cause, asked) => return Err(Failure { cause, asked }),
                _ => {}
            }
        }
        self.set_aside(lines, cause)
    }

    fn set_aside(&self, lines: &[u8], cause: String) -> Result<(u64, String), Failure> {
        let written = keep_refused(&self.refused_file, lines);
        written.map_err(|error| Failure::of(&format!("{cause}, and {error}")))?;
        Ok((batch::lines(lines).count() as u64, cause))
    }
}

/// Adds lines that their receiver will never take to the file for such.
pub(crate) fn keep_refused(path: &Path, lines: &[u8]) -> Result<(), FileError> {
    RecordFile::append(path)?.rotating(Some(Rotation::default())).write(lines)
}

fn most_bytes(receiver: &Receiver) -> usize {
    match receiver.protocol {
        Protocol::Http => BATCH_BYTES,
        Protocol::Otlp => OTLP_BATCH_BYTES,
    }
}

/// The lines up to about the middle, unless there is only one.
fn first_half(lines: &[u8]) -> Option<&[u8]> {
    let end = memchr::memrchr(b'\n', &lines[..lines.len() / 2]).or(memchr::memchr(b'\n', lines))?;
    Some(&lines[..=end]).filter(|half| half.len() < lines.len())
}
