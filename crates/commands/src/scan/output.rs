//! Writes what the threads of a scan hand on, and ends it; start at [`Output`].

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use picket_fleet::{Sink, SinkError};
use picket_host::Trouble;
use picket_records::{Diagnostic, HttpTotals, Indicators, Level, ScanStatus, ScanSummary};
use picket_sources::Transcript;

use super::reader::{Batch, Plan};
use super::views::Views;
use crate::{Error, transcripts};

pub(super) struct Output<'a> {
    plan: Plan<'a>,
    sink: Sink,
    /// Why records have not reached a sink.
    problems: Vec<String>,
    progress: Option<ProgressBar>,
    views: Views<'a>,
    indicators: Indicators,
    summary: ScanSummary,
    failed_files: u64,
}

impl<'a> Output<'a> {
    /// The record file is emptied, unless it is one of the scan's own inputs.
    pub(super) fn open(
        plan: Plan<'a>,
        views: Views<'a>,
        transcripts: &[Transcript],
        rule_paths: &[PathBuf],
    ) -> Result<Self, Error> {
        let listing =
            picket_rules::list(if plan.options.file.is_some() { rule_paths } else { &[] });
        let rule_files = listing
            .files
            .iter()
            .flat_map(|it| it.companion.iter().chain([&it.path]))
            .chain(listing.definitions.iter().flatten());
        let inputs = transcripts.iter().map(|it| &it.path).chain(rule_files);
        let sink = Sink::truncate(plan.options, inputs);
        Ok(Self {
            plan,
            sink: sink.map_err(|error| Error::Usage(error.to_string()))?,
            problems: Vec::new(),
            progress: plan.reports.then(|| progress(transcripts.iter().map(|it| it.bytes).sum())),
            views,
            indicators: Indicators::default(),
            summary: ScanSummary::default(),
            failed_files: 0,
        })
    }

    pub(super) fn take(&mut self, batch: Batch) -> Result<(), Error> {
        let (total, more) = (&mut self.summary, batch.summary);
        total.artifacts_scanned += more.artifacts_scanned;
        total.events_emitted += more.events_emitted;
        total.findings_emitted += more.findings_emitted;
        total.diagnostics += more.diagnostics;
        total.tool_calls_seen += more.tool_calls_seen;
        total.tool_calls_lost += more.tool_calls_lost;
        self.failed_files += batch.failed_files;
        self.views.add(batch.notes, batch.steps)?;
        batch.mentions.into_iter().for_each(|mentions| self.indicators.add(mentions));
        self.progress.iter().for_each(|progress| progress.inc(batch.bytes_read));
        io::stderr().write_all(&batch.diagnostics)?;
        self.write(&batch.records)
    }

    /// Ends a scan that cannot start because of errors in its policy or its rules.
    pub(super) fn refuse(mut self, troubles: &[&Trouble]) -> Result<(), Error> {
        for Trouble { code, errors, .. } in troubles {
            errors.iter().try_for_each(|error| self.say(Level::Error, code, error))?;
        }
        self.summarise(ScanStatus::Error)?;
        Err(Error::Reported)
    }

    /// Whether anything has been found that `picket why` could be asked about.
    pub(super) fn has_findings(&self) -> bool {
        self.summary.findings_emitted > 0 || self.views.report.total() > 0
    }

    /// `paths` are the places that the user has named.
    pub(super) fn finish(mut self, discovered: usize, paths: &[PathBuf]) -> Result<(), Error> {
        self.write_indicators()?;
        let ScanSummary { artifacts_scanned: parsed, findings_emitted: findings, .. } =
            self.summary;
        let failure = (parsed == 0).then(|| transcripts::none_read(discovered, paths));
        self.progress = None;
        let is_whole = failure.is_none() && self.failed_files == 0;
        self.views.finish(self.plan.rules, &self.summary, is_whole)?;
        if !self.plan.reports {
            failure.map_or(Ok(()), |message| self.say(Level::Error, "nothing_scanned", message))?;
            let totals = format!("{discovered} discovered, {parsed} parsed, {findings} findings");
            self.say(Level::Info, "scan_complete", &format!("scan complete: {totals}"))?;
        }
        self.summarise(match failure {
            Some(_) => ScanStatus::Error,
            None if self.failed_files > 0 || self.indicators.is_partial() => ScanStatus::Partial,
            None => ScanStatus::Complete,
        })?;
        match failure {
            Some(message) if self.plan.reports => Err(Error::Failed(message.into())),
            None if self.problems.is_empty() => self.views.verdict(),
            None if self.plan.reports => Err(Error::Failed(self.problems.join("; "))),
            _ => Err(Error::Reported),
        }
    }

    pub(super) fn say(&mut self, level: Level, code: &str, message: &str) -> Result<(), Error> {
        let mut batch = Batch::default();
        batch.diagnose(self.plan, &Diagnostic { level, code, message, ..Diagnostic::default() });
        self.take(batch)
    }

    fn write_indicators(&mut self) -> Result<(), Error> {
        let mut batch = Batch::default();
        self.summary.indicators_emitted =
            self.plan.encoder.indicators(&mut batch.records, &mut self.indicators);
        self.indicators.take_warning().inspect(|warning| batch.diagnose(self.plan, warning));
        self.take(batch)
    }

    /// Ends the records. The others are sent first, so that the summary can say how that went.
    fn summarise(&mut self, status: ScanStatus) -> Result<(), Error> {
        self.flush()?;
        let status = match status {
            ScanStatus::Complete if !self.problems.is_empty() => ScanStatus::Partial,
            _ => status,
        };
        let mut line = Vec::new();
        if self.plan.writes_records {
            self.plan.encoder.scan_summary(&mut line, &ScanSummary { status, ..self.summary });
        }
        self.write(&line)?;
        self.flush()
    }

    fn flush(&mut self) -> Result<(), Error> {
        let delivery = self.sink.flush();
        self.summary.http = delivery.http.map(|tally| HttpTotals {
            batches_sent: tally.batches,
            records_sent: tally.records,
            last_status: tally.last_status.unwrap_or(0),
            failed: !delivery.problems.is_empty(),
        });
        delivery.problems.into_iter().try_for_each(|problem| self.complain(problem))
    }

    /// While another sink may still take records, one that fails does not end the scan.
    fn write(&mut self, records: &[u8]) -> Result<(), Error> {
        match self.sink.write(records) {
            Ok(()) => Ok(()),
            Err(SinkError::Stdout(error)) => Err(error.into()),
            Err(error) if self.sink.count() > 1 => self.complain(error.to_string()),
            Err(error) => Err(Error::Failed(error.to_string())),
        }
    }

    /// Says once that records have not arrived. A report ends with that instead.
    fn complain(&mut self, problem: String) -> Result<(), Error> {
        if !self.problems.contains(&problem) {
            if !self.plan.reports {
                self.say(Level::Error, "delivery_failed", &problem)?;
            }
            self.problems.push(problem);
        }
        Ok(())
    }
}

/// A bar on standard error, if that is a terminal. It clears itself when it is dropped.
fn progress(bytes: u64) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{spinner} scanning {wide_bar} {bytes} of {total_bytes}");
    let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
    let progress = ProgressBar::new(bytes).with_style(style).with_finish(ProgressFinish::AndClear);
    progress.enable_steady_tick(Duration::from_millis(100));
    progress
}
