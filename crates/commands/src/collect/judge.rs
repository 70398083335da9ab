//! Decodes requests, judges their events and writes the records; start at [`work`].

use std::collections::BTreeSet;
use std::io::Read;
use std::mem;
use std::panic::{self, AssertUnwindSafe};

use flate2::read::MultiGzDecoder;
use picket_engine::Verdict;
use picket_event::{Event, Field};
use picket_expr::Search;
use picket_host::scripts::{self, Lasting, Setting};
use picket_host::{Loaded, paths, records};
use picket_records::{Diagnostic, Level, Mentions};
use picket_sources::otlp::{Blind, Detail, Request};

use super::Shared;
use super::request::{BODY_BYTES, Job, Refusal};
use crate::resident::locked;
use crate::resident::output::Batch;
use crate::resident::queue::{Crew, Turn};

/// A batch is written when it has grown to this, and at the end of its request.
const BATCH_BYTES: usize = 256 << 10;

/// Takes jobs until the crew is relieved.
pub(super) fn work(crew: Crew, loaded: &Loaded<'_>, shared: &Shared) {
    let (rules, events) = (loaded.rulebook(), shared.options.emit.events);
    let reads = |fields: &[Field]| events || fields.iter().any(|field| rules.reads(*field));
    let detail = Detail {
        diffs: reads(&[Field::DiffSha256, Field::DiffBytes]),
        results: reads(&[Field::ToolResult, Field::ToolResultBytes]),
        reasoning: shared.options.include_reasoning,
    };
    let (mut batch, redacts) = (Batch::default(), rules.redacts());
    let mut engine = scripts::Judge::new(rules, Search::Filtered, setting());
    while let Some((mut job, turn)) = shared.queue.take(crew) {
        // Exceptions expire, so the rulebook is as of each request.
        engine.renew(loaded.rulebook().now);
        let (engine, batch) = (&mut engine, &mut batch);
        let mut judge = Judge { shared, detail, redacts, engine, batch, is_written: true };
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| judge.request(&mut job, &turn)));
        // A client that has left has had its records judged all the same.
        _ = job.reply.send(outcome.unwrap_or(Err(Refusal::Fault)));
    }
}

/// The threads share their scripts' history through its files. Those are apart from the hooks', since
/// an agent with both would otherwise have each call twice in its log, and in every store's counts.
fn setting() -> Setting {
    // Without a home there is nowhere safe, and this path fails with a diagnostic.
    let hooks = paths::picket_home().unwrap_or_else(|| "/dev/null".into()).join("sessions");
    let lasting =
        Some(Lasting { own: hooks.join("telemetry"), hooks, always_logs: false, outbox: None });
    Setting { lasting, hosts: None, keeps_bodies: false, ..Setting::default() }
}

/// The way through one request.
struct Judge<'a, 'r> {
    shared: &'a Shared,
    detail: Detail,
    /// A rule says what must not be written, so events are judged even if no finding is wanted.
    redacts: bool,
    engine: &'a mut scripts::Judge<'r>,
    batch: &'a mut Batch,
    is_written: bool,
}

impl<'r> Judge<'_, 'r> {
    /// Returns how many of its records gave no event.
    fn request(&mut self, job: &mut Job, turn: &Turn<'_, Job>) -> Result<u64, Refusal> {
        let Shared { encoder, sessions, scripts, output, .. } = self.shared;
        // A request that will be sent again must not move any sequence on.
        if !output.is_ready() {
            return Err(Refusal::Output);
        }
        let mut body = mem::take(&mut job.body);
        if job.is_gzipped {
            body = gunzip(&body)?;
        }
        let request = Request::decode(&mut body, job.encoding, encoder.run.id())?;
        drop(body);

        let mut keys = BTreeSet::new();
        request.sessions(|id| keys.extend((!id.is_empty()).then(|| sessions.key(id))));
        turn.wait_for(&keys);
        let unmapped =
            request.events(scripts, self.detail, |event, blind| self.event(event, blind.as_ref()));
        self.write_with_indicators();
        if self.is_written { Ok(unmapped) } else { Err(Refusal::Output) }
    }

    fn event(&mut self, event: &Event<'_>, blind: Option<&Blind>) {
        let Shared { options, sessions, output, .. } = self.shared;
        match blind {
            Some(Blind::Hidden(_)) if !sessions.is_first_warning(&event.session_id) => {}
            Some(blind) => {
                let message = format!("{}: {blind}", event.source_agent);
                self.unverified(Level::Warn, blind.code(), &message, event);
            }
            None => {}
        }
        if !matches!(blind, Some(Blind::Invalid(_))) {
            let judges = options.emit.findings || output.reports() || self.redacts;
            let mut verdict = if judges { self.verdict(event) } else { Verdict::default() };
            picket_host::reach::confine(&mut verdict, event);
            self.record(&verdict.concealed(event), &verdict);
            for (code, message) in self.engine.take_troubles() {
                output.complain(code, &message);
            }
        }
        if self.batch.bytes() >= BATCH_BYTES {
            self.write();
        }
    }

    /// Every record about an event is made here.
    fn record(&mut self, event: &Event<'_>, verdict: &Verdict<'_>) {
        let Shared { options, encoder, output, .. } = self.shared;
        let (emit, batch) = (options.emit, &mut *self.batch);
        if emit.events {
            encoder.event(&mut batch.records, event);
        }
        if let Some(mentions) = emit.indicators.then(|| Mentions::of(event)).flatten() {
            locked(&self.shared.indicators).add(mentions);
        }
        for found in verdict.matches.iter().filter(|found| found.is_finding) {
            if emit.findings {
                records::finding(encoder, &mut batch.records, found, event);
            }
            output.show(batch, found, event);
        }
        for gap in &verdict.gaps {
            output.diagnose(batch, &records::unverified(gap, &gap.cause.to_string(), event));
        }
    }

    fn unverified(&mut self, level: Level, code: &str, message: &str, event: &Event<'_>) {
        let (event_id, session_id) = (&*event.event_id, &*event.session_id);
        let about = Diagnostic { event_id, session_id, unverified: true, ..Diagnostic::default() };
        self.shared.output.diagnose(self.batch, &Diagnostic { level, code, message, ..about });
    }

    fn write(&mut self) {
        self.is_written &= self.shared.output.write(self.batch);
    }

    /// They are written under their lock, so that a lower count never follows a higher one.
    fn write_with_indicators(&mut self) {
        let Shared { options, encoder, indicators, output, .. } = self.shared;
        let mut indicators = options.emit.indicators.then(|| locked(indicators));
        if let Some(indicators) = &mut indicators {
            encoder.indicators(&mut self.batch.records, indicators);
            indicators.take_warning().inspect(|warning| output.diagnose(self.batch, warning));
        }
        self.write();
    }

    /// A fault of our own on one event must not cost the findings in the rest of its request.
    fn verdict(&mut self, event: &Event<'_>) -> Verdict<'r> {
        let judge = || self.engine.judge(event.into(), &mut &self.shared.sessions);
        panic::catch_unwind(AssertUnwindSafe(judge)).unwrap_or_else(|_| {
            let message = "Picket met a fault of its own in this event";
            self.unverified(Level::Error, "internal_error", message, event);
            Verdict::default()
        })
    }
}

fn gunzip(compressed: &[u8]) -> Result<Vec<u8>, Refusal> {
    let (mut body, most) = (Vec::new(), BODY_BYTES as u64);
    match MultiGzDecoder::new(compressed).take(most + 1).read_to_end(&mut body) {
        Ok(..=BODY_BYTES) => Ok(body),
        Ok(_) => Err(Refusal::TooLarge),
        Err(_) => Err(Refusal::Gzip),
    }
}
