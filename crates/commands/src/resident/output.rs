//! Writes records to the sink, and findings and diagnostics to the terminal; start at [`Output`].

use std::collections::BTreeMap;
use std::io::{ErrorKind, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use picket_engine::Match;
use picket_event::Event;
use picket_event::text::printable;
use picket_fleet::{Sink, SinkError};
use picket_host::records::RecordOptions;
use picket_records::{Diagnostic, Encoder, Level, mask};
use tokio::sync::Notify;

use super::locked;
use crate::Error;
use crate::terminal::{self, BAD, BOLD, DIM, NOTABLE};

/// Records that are kept while the sink fails.
const UNWRITTEN_BYTES: usize = 16 << 20;
/// How long the same complaint is not made again, and how many different ones that time may have.
const QUIET: Duration = Duration::from_mins(1);
const COMPLAINTS: usize = 32;

/// What some events have given.
#[derive(Debug, Default)]
pub(crate) struct Batch {
    pub(crate) records: Vec<u8>,
    /// For standard output, if a person is looking.
    findings: Vec<u8>,
    /// For standard error.
    diagnostics: Vec<u8>,
}

impl Batch {
    pub(crate) fn bytes(&self) -> usize {
        self.records.len() + self.findings.len() + self.diagnostics.len()
    }
}

pub(crate) struct Output {
    /// There is none if a person is looking and has named none.
    sink: Option<Sink>,
    voice: Voice,
    trouble: Mutex<Trouble>,
    complaints: Mutex<BTreeMap<String, Instant>>,
    abandoned: Notify,
    /// Standard output is another program's.
    is_off_stdout: AtomicBool,
}

/// What is left of writes that failed.
#[derive(Default)]
struct Trouble {
    /// The latest, unless a write has succeeded since.
    error: Option<SinkError>,
    /// A sequence is found only once, and not every exporter tries again, so these are tried here.
    unwritten: Vec<u8>,
    /// More have failed than could be kept.
    has_overflowed: bool,
}

/// The form that diagnostics take.
#[derive(Clone)]
struct Voice {
    encoder: Encoder,
    reports: bool,
}

impl Output {
    /// If it `reports`, it prints lines for a person in place of records.
    pub(crate) fn open(
        options: &RecordOptions,
        encoder: &Encoder,
        reports: bool,
    ) -> Result<Self, Error> {
        let voice = Voice { encoder: encoder.clone(), reports };
        let notifier = voice.clone();
        let notify = move |line: &str| notifier.say(Level::Warn, "delivery", line);
        let sink = (options.has_sink() || !reports).then(|| Sink::append(options, notify));
        let sink = sink.transpose().map_err(|error| Error::Usage(error.to_string()))?;
        let (trouble, complaints, abandoned, is_off_stdout) = Default::default();
        Ok(Self { sink, voice, trouble, complaints, abandoned, is_off_stdout })
    }

    /// From now on, a person gets warnings and no line for each finding.
    pub(crate) fn keep_off_stdout(&self) {
        self.is_off_stdout.store(true, Ordering::Relaxed);
    }

    pub(crate) fn reports(&self) -> bool {
        self.voice.reports
    }

    /// Whether the sink takes records, once it has taken those that it refused before.
    pub(crate) fn is_ready(&self) -> bool {
        let Some(sink) = &self.sink else { return true };
        let mut trouble = locked(&self.trouble);
        if !trouble.unwritten.is_empty()
            && !sink.is_backed_up()
            && sink.write(&trouble.unwritten).is_ok()
        {
            (trouble.error, trouble.unwritten) = (None, Vec::new());
        }
        trouble.unwritten.is_empty() && !sink.is_backed_up()
    }

    /// Empties the batch, and tells whether its records were written.
    pub(crate) fn write(&self, batch: &mut Batch) -> bool {
        let Batch { records, findings, diagnostics } = batch;
        _ = anstream::stderr().write_all(diagnostics);
        if anstream::stdout().write_all(findings).is_err() {
            self.abandoned.notify_one();
        }
        let sink = self.sink.as_ref().filter(|_| !records.is_empty());
        let is_written = sink.is_none_or(|sink| self.write_records(sink, records));
        for buffer in [records, findings, diagnostics] {
            buffer.clear();
        }
        is_written
    }

    fn write_records(&self, sink: &Sink, records: &[u8]) -> bool {
        let error = sink.write(records).err();
        let (mut trouble, is_written) = (locked(&self.trouble), error.is_none());
        match &error {
            Some(SinkError::Stdout(error)) if error.kind() == ErrorKind::BrokenPipe => {
                self.abandoned.notify_one();
            }
            Some(error) => self.complain("write_failed", &error.to_string()),
            None if trouble.unwritten.is_empty() => {}
            None => return true,
        }
        // With several sinks another has them, and would get them again at every try.
        if !is_written && sink.count() == 1 {
            if trouble.unwritten.len() < UNWRITTEN_BYTES {
                trouble.unwritten.extend_from_slice(records);
            } else {
                trouble.has_overflowed = true;
            }
        }
        trouble.error = error;
        is_written
    }

    /// Waits until standard output has lost its reader.
    pub(crate) async fn abandoned(&self) {
        self.abandoned.notified().await;
    }

    /// Adds a line about a finding, if a person is looking.
    pub(crate) fn show(&self, batch: &mut Batch, found: &Match<'_>, event: &Event<'_>) {
        if self.reports() && !self.is_off_stdout.load(Ordering::Relaxed) {
            let (time, severity) =
                (terminal::minute(&event.timestamp), terminal::severity(found.rule.severity()));
            let (id, agent, action) =
                (found.rule.id(), event.source_agent, terminal::action(event));
            let note = found.waiver.as_ref().map_or("", |_| " (excepted)");
            let line = format!(
                "{DIM}{time}{DIM:#}  {severity}  {BOLD}{id}{BOLD:#}{note}  {agent}  {action}"
            );
            _ = writeln!(batch.findings, "{}", line.trim_end());
        }
    }

    pub(crate) fn diagnose(&self, batch: &mut Batch, diagnostic: &Diagnostic<'_>) {
        self.voice.add(&mut batch.diagnostics, diagnostic);
    }

    pub(crate) fn say(&self, level: Level, code: &str, message: &str) {
        self.voice.say(level, code, message);
    }

    /// A warning that any client can cause at any rate, and that is therefore not repeated at once.
    pub(crate) fn complain(&self, code: &str, message: &str) {
        let mut recent = locked(&self.complaints);
        recent.retain(|_, made| made.elapsed() < QUIET);
        if recent.len() < COMPLAINTS && !recent.contains_key(message) {
            recent.insert(message.into(), Instant::now());
            self.say(Level::Warn, code, message);
        }
    }

    /// Fails if any record has not been written or delivered.
    pub(crate) fn close(&self) -> Result<(), Error> {
        self.is_ready();
        let problems = self.sink.as_ref().map(|sink| sink.flush().problems).unwrap_or_default();
        for problem in &problems {
            self.say(Level::Error, "delivery", problem);
        }
        let mut trouble = locked(&self.trouble);
        match trouble.error.take() {
            Some(SinkError::Stdout(error)) => Err(error.into()),
            Some(error) => Err(Error::Failed(error.to_string())),
            None if trouble.has_overflowed => {
                Err(Error::Failed("records were dropped while they could not be written".into()))
            }
            None if problems.is_empty() => Ok(()),
            None => Err(Error::Reported),
        }
    }
}

impl Voice {
    fn say(&self, level: Level, code: &str, message: &str) {
        let mut line = Vec::new();
        self.add(&mut line, &Diagnostic { level, code, message, ..Diagnostic::default() });
        // With standard error gone, there is nobody to tell.
        _ = anstream::stderr().write_all(&line);
    }

    fn add(&self, out: &mut Vec<u8>, diagnostic: &Diagnostic<'_>) {
        if !self.reports {
            return self.encoder.diagnostic(out, diagnostic);
        }
        let (style, label) = match diagnostic.level {
            Level::Info => (BOLD, "note"),
            Level::Warn => (NOTABLE, "warning"),
            Level::Error => (BAD, "error"),
        };
        _ = writeln!(out, "{style}{label}{style:#}: {}", printable(&mask(diagnostic.message)));
    }
}
