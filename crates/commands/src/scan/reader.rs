//! Judges the events of one transcript; start at [`Reader::read`].

use std::mem;
use std::panic::{self, AssertUnwindSafe};

use picket_engine::{Memory, Outcome, Partition, Rulebook, Verdict};
use picket_event::{Event, EventTypes, Field, SourceType};
use picket_expr::Search;
use picket_host::records::{self, RecordOptions};
use picket_host::scripts::{Judge, Setting};
use picket_records::{Diagnostic, Encoder, Level, Mentions, ScanSummary};
use picket_sources::{Problem, Totals, Transcript, Visitor, Wanted};

use super::pool::Outbox;
use super::report::Notes;

/// A batch is handed on when it has grown to this.
const BATCH_BYTES: usize = 2 << 20;

/// What is the same for every file of a scan.
#[derive(Clone, Copy)]
pub(super) struct Plan<'a> {
    pub(super) rules: Rulebook<'a>,
    pub(super) options: &'a RecordOptions,
    pub(super) encoder: &'a Encoder,
    pub(super) writes_records: bool,
    /// A person gets a report, in place of diagnostic records.
    pub(super) reports: bool,
}

/// What some part of a scan has given.
#[derive(Default)]
pub(super) struct Batch {
    pub(super) records: Vec<u8>,
    pub(super) diagnostics: Vec<u8>,
    pub(super) notes: Notes,
    pub(super) mentions: Vec<Mentions>,
    mentioned_bytes: usize,
    pub(super) summary: ScanSummary,
    /// The sizes of the files that it finishes, and how many of them could not be read to the end.
    pub(super) bytes_read: u64,
    pub(super) failed_files: u64,
}

impl Batch {
    pub(super) fn diagnose(&mut self, plan: Plan<'_>, diagnostic: &Diagnostic<'_>) {
        self.summary.diagnostics += 1;
        if plan.reports {
            self.notes.add_warning(diagnostic);
        } else {
            plan.encoder.diagnostic(&mut self.diagnostics, diagnostic);
        }
    }

    pub(super) fn add_problem(&mut self, plan: Plan<'_>, problem: &Problem) {
        self.notes.may_lack_calls |= problem.cause.may_hide_calls();
        let message = if plan.reports { problem.cause.to_string() } else { problem.to_string() };
        let diagnostic = Diagnostic {
            code: problem.cause.code(),
            message: &message,
            path: &problem.path.to_string_lossy(),
            line: problem.line,
            ..Diagnostic::default()
        };
        self.diagnose(plan, &diagnostic);
    }

    fn bytes(&self) -> usize {
        self.records.len() + self.diagnostics.len() + self.notes.bytes() + self.mentioned_bytes
    }
}

/// One thread's part of a scan.
pub(super) struct Reader<'a> {
    plan: Plan<'a>,
    wanted: Wanted,
    /// Its worker serves all of the thread's files.
    judge: Judge<'a>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(plan: Plan<'a>) -> Self {
        let Plan { rules, options, .. } = plan;
        let events = options.emit.events;
        let judge = Judge::new(rules, Search::Filtered, Setting::default());
        let wanted = Wanted {
            types: if events || judge.has_scripts() || options.emit.indicators {
                EventTypes::ALL
            } else {
                rules.event_types(SourceType::Artifact)
            },
            reasoning: options.include_reasoning,
            diffs: events || rules.reads(Field::DiffSha256) || rules.reads(Field::DiffBytes),
            denials: rules.reads_denied(),
        };
        Self { plan, wanted, judge }
    }

    pub(super) fn read(&mut self, transcript: &Transcript, outbox: &Outbox<Batch>) {
        let (plan, path) = (self.plan, transcript.path.to_string_lossy());
        // Each file starts afresh, so that no result depends on which thread read what.
        self.judge.restart();
        self.judge.set_time(0);
        let mut pass = Pass {
            plan,
            transcript,
            path: &path,
            judges: plan.options.emit.findings || plan.reports || plan.rules.redacts(),
            judge: &mut self.judge,
            history: Memory::default(),
            sha256: None,
            batch: Batch::default(),
            outbox,
        };
        // A fault of our own on one file must not cost the findings in all the others.
        let totals =
            panic::catch_unwind(AssertUnwindSafe(|| transcript.read(self.wanted, &mut pass)));
        let mut batch = pass.batch;
        let totals = totals.unwrap_or_else(|_| {
            let (code, message) = ("internal_error", "Picket met a fault of its own in this file");
            batch.diagnose(
                plan,
                &Diagnostic {
                    level: Level::Error,
                    code,
                    message,
                    path: &path,
                    ..Diagnostic::default()
                },
            );
            Totals { failed: true, ..Totals::default() }
        });
        batch.notes.may_lack_calls |= totals.failed;
        batch.summary.artifacts_scanned = u64::from(!totals.failed);
        batch.summary.tool_calls_seen = totals.tool_calls;
        batch.summary.tool_calls_lost = totals.lost_tool_calls;
        if plan.reports && !totals.failed {
            batch.notes.add_transcript(transcript.agent());
        }
        (batch.bytes_read, batch.failed_files) = (transcript.bytes, totals.failed.into());
        let bytes = batch.bytes();
        outbox.send(batch, bytes);
    }
}

/// The way through one transcript.
struct Pass<'p, 'a> {
    plan: Plan<'a>,
    transcript: &'p Transcript,
    path: &'p str,
    /// Even if no finding is wanted, `redact` rules say what must not be written.
    judges: bool,
    judge: &'p mut Judge<'a>,
    history: Memory,
    /// Most files give no record, so it is worked out for the first that does.
    sha256: Option<String>,
    batch: Batch,
    outbox: &'p Outbox<Batch>,
}

impl Visitor for Pass<'_, '_> {
    fn event(&mut self, event: &mut Event<'_>) {
        let (plan, emit) = (self.plan, self.plan.options.emit);
        let mut verdict = if self.judges {
            self.judge.judge((&*event).into(), &mut self.history)
        } else {
            Verdict::default()
        };
        picket_host::reach::confine(&mut verdict, event);
        let batch = &mut self.batch;
        if plan.writes_records && (emit.events || !verdict.matches.is_empty()) {
            let digest = || self.transcript.sha256();
            event.evidence.sha256 = self.sha256.get_or_insert_with(digest).clone().into();
        }
        let event = &*verdict.concealed(event);
        if plan.writes_records && emit.events {
            plan.encoder.event(&mut batch.records, event);
            batch.summary.events_emitted += 1;
        }
        if plan.writes_records
            && emit.indicators
            && let Some(mentions) = Mentions::of(event)
        {
            batch.mentioned_bytes += mentions.bytes();
            batch.mentions.push(mentions);
        }
        for found in verdict.matches.iter().filter(|found| found.is_finding) {
            if plan.writes_records && emit.findings {
                records::finding(plan.encoder, &mut batch.records, found, event);
                batch.summary.findings_emitted += 1;
            }
            if plan.reports {
                batch.notes.add_finding(found, event);
            }
        }
        if plan.reports && verdict.outcome() >= Outcome::Ask {
            batch.notes.add_stopped(verdict.outcome(), event);
        }
        for gap in &verdict.gaps {
            batch.diagnose(plan, &records::unverified(gap, &gap.cause.to_string(), event));
        }
        for (code, message) in &self.judge.take_troubles() {
            let about = Diagnostic { path: self.path, unverified: true, ..Diagnostic::default() };
            batch.diagnose(plan, &Diagnostic { code, message, ..about });
        }
        self.hand_on_if_full();
    }

    fn skipped(&mut self, session_id: &str, project_path: &str) {
        let source_agent = self.transcript.agent().source_agent;
        let (source_type, file) = (SourceType::Artifact, self.path);
        let partition = Partition { source_agent, source_type, session_id, project_path, file };
        self.judge.pass_over(partition, &mut self.history);
    }

    fn problem(&mut self, problem: Problem) {
        self.batch.add_problem(self.plan, &problem);
        self.hand_on_if_full();
    }
}

impl Pass<'_, '_> {
    fn hand_on_if_full(&mut self) {
        let bytes = self.batch.bytes();
        if bytes >= BATCH_BYTES {
            self.outbox.send(mem::take(&mut self.batch), bytes);
        }
    }
}
