//! Judges the events of one transcript; start at [`Reader::read`].

use std::borrow::Cow;
use std::mem;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use picket_engine::{Cause, Match, Memory, Outcome, Partition, Rulebook, Verdict};
use picket_event::{Decision, Event, EventType, EventTypes, Field, SourceType};
use picket_expr::Search;
use picket_history::Entry;
use picket_host::records::{self, RecordOptions};
use picket_host::scripts::{Judge, Setting};
use picket_host::waive;
use picket_records::{Diagnostic, Encoder, Level, Mentions, ScanSummary};
use picket_rules::compiled::RuleSet;
use picket_sources::{Problem, Totals, Transcript, Visitor, Wanted};

use super::activity::Noticer;
use super::recall::Sighting;
use super::report::Notes;
use super::step::{Found, Step, Steps};
use crate::filter::{self, Filter, Hunter};
use crate::policy;
use crate::rules::Sample;
use crate::transcripts::pool::Outbox;

/// A batch is handed on when it has grown to this.
const BATCH_BYTES: usize = 2 << 20;
/// It waits up to this for the result that a finding in it lacks.
const WAITING_BATCH_BYTES: usize = 4 * BATCH_BYTES;
/// The events that say what became of a call.
const ENDINGS: EventTypes =
    EventTypes::RESULTS.union(EventTypes::of(&[EventType::PermissionDenied]));

/// What is the same for every file of a scan.
#[derive(Clone, Copy)]
pub(super) struct Plan<'a> {
    pub(super) rules: Rulebook<'a>,
    /// That of `--where`.
    pub(super) hunt: Option<&'a RuleSet<'a>>,
    /// The built-in rules.
    pub(super) catalog: &'a RuleSet<'a>,
    pub(super) filter: &'a Filter,
    pub(super) wish: Wish<'a>,
    pub(super) options: &'a RecordOptions,
    pub(super) encoder: &'a Encoder,
    pub(super) writes_records: bool,
    /// A person gets a report, in place of diagnostic records.
    pub(super) reports: bool,
}

/// What is wanted besides records.
#[derive(Clone, Copy, Default)]
pub(super) struct Wish<'a> {
    /// The steps with findings.
    pub(super) findings: bool,
    /// Those with items of the account.
    pub(super) account: bool,
    /// One for each prompt and call, and for the event with this `number`.
    pub(super) all_steps: bool,
    pub(super) number: Option<u64>,
    /// The start of a finding's id, unless it is empty.
    pub(super) sought: &'a str,
    /// The ids of the events to make samples of.
    pub(super) cited: &'a [String],
}

/// What some part of a scan has given.
#[derive(Default)]
pub(super) struct Batch {
    pub(super) records: Vec<u8>,
    pub(super) diagnostics: Vec<u8>,
    pub(super) notes: Notes,
    pub(super) steps: Vec<Step>,
    step_bytes: usize,
    pub(super) sightings: Vec<(Transcript, Sighting)>,
    pub(super) samples: Vec<Sample>,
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
        self.notes.add_warning(diagnostic);
        if !plan.reports {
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

    pub(super) fn add_step(&mut self, step: Step) {
        self.step_bytes += step.bytes();
        self.steps.push(step);
    }

    fn bytes(&self) -> usize {
        let notes = self.notes.bytes() + self.mentioned_bytes + self.step_bytes;
        self.records.len() + self.diagnostics.len() + notes
    }
}

/// One thread's part of a scan.
pub(super) struct Reader<'a> {
    plan: Plan<'a>,
    wanted: Wanted,
    /// Those of the wanted events that the rules are given. The others only count for sequences.
    judged: EventTypes,
    /// Its worker serves all of the thread's files.
    judge: Judge<'a>,
    hunter: Hunter<'a>,
    noticer: Option<Noticer<'a>>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(plan: Plan<'a>) -> Self {
        let Plan { rules, options, wish, hunt, .. } = plan;
        let events = options.emit.events;
        let judge = Judge::new(rules, Search::Filtered, Setting::default());
        let judged = if events || judge.has_scripts() || options.emit.indicators {
            EventTypes::ALL
        } else {
            rules.event_types(SourceType::Artifact)
        };
        let told = EventTypes::REQUESTS.union(EventTypes::of(&[EventType::ConfigAgent]));
        let more = [
            (wish.account, told),
            (wish.all_steps, told.union(EventTypes::PROMPTS)),
            (wish.number.is_some(), EventTypes::ALL),
            (true, hunt.map_or(EventTypes::NONE, |it| it.event_types(SourceType::Artifact))),
        ];
        let more = more.into_iter().filter(|it| it.0).map(|it| it.1);
        let reads = |field| rules.reads(field) || hunt.is_some_and(|it| it.reads(field));
        let wanted = Wanted {
            types: more.fold(judged.union(ENDINGS), EventTypes::union),
            reasoning: options.include_reasoning,
            diffs: events || reads(Field::DiffSha256) || reads(Field::DiffBytes),
            denials: true,
        };
        let noticer = wish.account.then(|| Noticer::new(plan.catalog, rules));
        Self { plan, wanted, judged, judge, hunter: Hunter::new(hunt), noticer }
    }

    pub(super) fn read(&mut self, transcript: &Transcript, outbox: &Outbox<Batch>) {
        let (plan, path) = (self.plan, transcript.path.to_string_lossy());
        // Each file starts afresh, so that no result depends on which thread read what.
        self.judge.restart();
        self.judge.set_time(0);
        let (wanted, wish) = (self.wanted, plan.wish);
        let mut pass = Pass {
            plan,
            transcript,
            path: path.as_ref().into(),
            time: filter::of_file(&transcript.path),
            judges: plan.options.emit.findings
                || plan.reports
                || wish.findings
                || plan.filter.asks_for_findings()
                || plan.rules.redacts(),
            reader: self,
            history: Memory::default(),
            sha256: None,
            number: 0,
            project: String::new(),
            steps: Steps::new(wish.all_steps, wish.account),
            batch: Batch::default(),
            outbox,
        };
        // A fault of our own on one file must not cost the findings in all the others.
        let totals = panic::catch_unwind(AssertUnwindSafe(|| transcript.read(wanted, &mut pass)));
        let mut batch = pass.batch;
        pass.steps.close_all(&mut batch);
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
        if !totals.failed {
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
    path: Arc<str>,
    /// For the events that have none.
    time: Option<i64>,
    /// Even if no finding is wanted, `redact` rules say what must not be written.
    judges: bool,
    reader: &'p mut Reader<'a>,
    history: Memory,
    /// Most files give no record, so it is worked out for the first that does.
    sha256: Option<String>,
    /// That of the latest event, built or not.
    number: u64,
    /// The session's folder. An agent that goes down into it stays in the same project.
    project: String,
    steps: Steps,
    batch: Batch,
    outbox: &'p Outbox<Batch>,
}

impl Visitor for Pass<'_, '_> {
    fn event(&mut self, event: &mut Event<'_>) {
        self.number += 1;
        if !event.project_path.is_empty() && !filter::is_below(&event.project_path, &self.project) {
            self.project = event.project_path.to_string();
        }
        if ENDINGS.contains(event.event_type) {
            self.steps.hear(event);
        }
        let (Plan { filter, .. }, mut verdict) = (self.plan, self.judge(event));
        let hunted = filter.admits(event, self.time).then(|| self.reader.hunter.judge(event));
        let mut found: Vec<_> = verdict.matches.iter().filter(|it| it.is_finding).collect();
        found.retain(|it| filter.admits_finding(it.rule.id(), Some(it.rule.severity())));
        let is_shown =
            hunted.as_ref().is_some_and(|it| it.as_ref().is_none_or(|it| !it.matches.is_empty()));
        let hunted = hunted.flatten().unwrap_or_default();
        if is_shown && !(filter.asks_for_findings() && found.is_empty()) {
            found.extend(hunted.matches.iter().filter(|_| !filter.asks_for_findings()));
            self.show(event, &verdict, &found);
        }
        // What could not be judged may be what the filters would have let through.
        verdict
            .gaps
            .extend(hunted.gaps.into_iter().filter(|gap| matches!(gap.cause, Cause::Rule { .. })));
        for gap in &verdict.gaps {
            self.batch
                .diagnose(self.plan, &records::unverified(gap, &gap.cause.to_string(), event));
        }
        for (code, message) in &self.reader.judge.take_troubles() {
            let about = Diagnostic { path: &self.path, unverified: true, ..Diagnostic::default() };
            self.batch.diagnose(self.plan, &Diagnostic { code, message, ..about });
        }
        self.hand_on_if_full();
    }

    fn skipped(&mut self, session_id: &str, project_path: &str) {
        self.number += 1;
        self.pass_over(session_id, project_path);
    }

    fn problem(&mut self, problem: Problem) {
        self.batch.add_problem(self.plan, &problem);
        self.hand_on_if_full();
    }
}

impl<'a> Pass<'_, 'a> {
    fn judge(&mut self, event: &Event<'_>) -> Verdict<'a> {
        let is_denial = event.decision == Some(Decision::Denied)
            && EventTypes::RESULTS.contains(event.event_type);
        if !self.judges || !(self.reader.judged.contains(event.event_type) || is_denial) {
            self.pass_over(&event.session_id, &event.project_path);
            return Verdict::default();
        }
        let mut verdict = self.reader.judge.judge(event.into(), &mut self.history);
        picket_host::reach::confine(&mut verdict, event);
        verdict
    }

    fn pass_over(&mut self, session_id: &str, project_path: &str) {
        let source_agent = self.transcript.agent().source_agent;
        let (source_type, file) = (SourceType::Artifact, &*self.path);
        let partition = Partition { source_agent, source_type, session_id, project_path, file };
        self.reader.judge.pass_over(partition, &mut self.history);
    }

    /// The event has passed the filters, with these findings.
    fn show(&mut self, event: &mut Event<'_>, verdict: &Verdict<'_>, found: &[&Match<'_>]) {
        let (plan, emit) = (self.plan, self.plan.options.emit);
        if plan.writes_records && (emit.events || !found.is_empty()) {
            let digest = || self.transcript.sha256();
            event.evidence.sha256 = self.sha256.get_or_insert_with(digest).clone().into();
        }
        let shown = verdict.concealed(event);
        let (effects, event) =
            (verdict.effects.as_ref().filter(|_| matches!(shown, Cow::Borrowed(_))), &*shown);
        let starts = if plan.writes_records { self.record(event, found) } else { Vec::new() };
        self.batch.notes.has_passed = true;
        if plan.reports && verdict.outcome() >= Outcome::Ask {
            self.batch.notes.add_stopped(verdict.outcome(), event);
        }
        self.seek(event, found);

        let project = if event.project_path.is_empty() { "" } else { &self.project };
        let items =
            self.reader.noticer.as_mut().map(|it| it.items(event, verdict, effects, project));
        let is_call = EventTypes::REQUESTS.contains(event.event_type);
        let is_step = !found.is_empty()
            || items.as_ref().is_some_and(|items| is_call || !items.is_empty())
            || plan.wish.all_steps && (is_call || event.event_type == EventType::PromptUser)
            || plan.wish.number == Some(self.number);
        if is_step {
            let findings =
                found.iter().filter(|_| plan.wish.findings).map(|it| Found::of(it, event));
            let step = Step::of(event, self.number, &self.path, project);
            let step =
                Step { findings: findings.collect(), items: items.unwrap_or_default(), ..step };
            self.steps.add(event, step, starts, &mut self.batch);
        }
    }

    /// It gives where the record of each finding starts.
    fn record(&mut self, event: &Event<'_>, found: &[&Match<'_>]) -> Vec<usize> {
        let (Plan { encoder, options, .. }, batch) = (self.plan, &mut self.batch);
        if options.emit.events {
            encoder.event(&mut batch.records, event);
            batch.summary.events_emitted += 1;
        }
        if let Some(mentions) = options.emit.indicators.then(|| Mentions::of(event)).flatten() {
            batch.mentioned_bytes += mentions.bytes();
            batch.mentions.push(mentions);
        }
        let write = |found: &&Match<'_>| {
            let start = batch.records.len();
            records::finding(encoder, &mut batch.records, found, event);
            batch.summary.findings_emitted += 1;
            start
        };
        found.iter().filter(|_| options.emit.findings).map(write).collect()
    }

    /// Notes what `picket why` and `rules test --add` have asked for.
    fn seek(&mut self, event: &Event<'_>, found: &[&Match<'_>]) {
        let Wish { sought, cited, .. } = self.plan.wish;
        if cited.iter().any(|id| *id == event.event_id) {
            self.batch.samples.push(Sample::of(event));
        }
        let is_it = |it: &&&Match<'_>| {
            !sought.is_empty() && policy::names(sought, &records::finding_id(it, event))
        };
        for found in found.iter().filter(is_it) {
            let common = Entry {
                time: event.timestamp.to_string(),
                occasion: waive::occasion(std::slice::from_ref(event)),
                ..Entry::default()
            };
            let entry = records::entry(
                found,
                event,
                Found::of(found, event).fate.unwrap_or("reported"),
                common,
            );
            let cited = found
                .earlier
                .iter()
                .map(|it| it.event_id.clone())
                .chain([event.event_id.to_string()]);
            let sighting = Sighting { entry, number: self.number, cited: cited.collect() };
            self.batch.sightings.push((self.transcript.clone(), sighting));
        }
    }

    fn hand_on_if_full(&mut self) {
        let bytes = self.batch.bytes();
        if bytes < BATCH_BYTES {
            return;
        } else if self.steps.hold_records(&mut self.batch) {
            if bytes < WAITING_BATCH_BYTES {
                return;
            }
            self.steps.close_all(&mut self.batch);
        }
        self.outbox.send(mem::take(&mut self.batch), bytes);
    }
}
