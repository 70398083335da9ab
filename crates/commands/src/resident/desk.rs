//! The threads on which a proxy's traffic is judged; start at [`Desk::ask`].
//!
//! A script or a scan may take seconds, so nothing is judged on a thread that carries bytes.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread;
use std::time::Duration;

use picket_engine::{Capabilities, Match};
use picket_event::{Event, SourceType};
use picket_history::Log;
use picket_host::outbox::Outbox;
use picket_host::records::RecordOptions;
use picket_host::{Loaded, RuleOptions};
use picket_proxy::{Guard, Ledger, Witness};
use picket_records::{Diagnostic, Schema};
use picket_rules::compiled::CompiledRule;
use picket_sigma::ActionKind;
use tokio::sync::oneshot;

use super::output::{Batch, Output};
use super::queue::{Crew, Queue};
use super::reload::{self, Crews};
use super::{Resident, locked};
use crate::{Error, options, policy};

/// The most threads that compute, and how many there are if they may also wait for a script or a scan.
const BUSY_JUDGES: usize = 8;
const WAITING_JUDGES: usize = 16;
/// How many stand at a [`Post`]. All but one are spares.
const SENTRIES: usize = 8;
/// How long the jobs that are left at the end may take.
const LAST_JOBS: Duration = Duration::from_secs(2);

type Job = Box<dyn FnOnce(&mut Guard<'_>, i64) + Send>;
/// Work that a thread fetches for itself, until it is told that its rules are out of date.
pub(crate) type Post = Box<dyn Fn(&mut Guard<'_>, &dyn Fn() -> bool) + Send + Sync>;

pub(crate) struct Desk {
    ledger: Ledger,
    queue: Queue<Job>,
    pub(crate) output: Output,
    has_sink: bool,
    capabilities: Capabilities,
    most_judges: usize,
    /// A desk that records processes waits for it.
    pub(crate) post: OnceLock<Post>,
    /// The number of the crew that is at work.
    crew: AtomicU64,
    /// How many there have been, by rule and verdict.
    pub(crate) findings: Mutex<BTreeMap<(String, &'static str), u64>>,
}

impl Desk {
    /// Loads the rules and follows them. `load` is how many things may be judged at once.
    pub(crate) fn open(
        (source, capabilities): (SourceType, Capabilities),
        rules: &RuleOptions,
        records: &RecordOptions,
        reports: bool,
        load: usize,
    ) -> Result<Arc<Self>, Error> {
        options::check(rules, records)?;
        let unfit = (records.schema == Schema::Legacy)
            .then_some("schema 0.3.0 has no form for a proxy's records");
        let unfit = unfit
            .or(records.emit.indicators.then_some("a proxy emits only `findings` and `events`"));
        if let Some(flaw) = unfit {
            return Err(Error::Usage(flaw.into()));
        }
        let picket_home = policy::picket_home()?;
        Log::in_folder(&picket_home).expire();
        let ledger = Ledger::new(source, &picket_home, rules, records);
        let desk = Arc::new(Self {
            output: Output::open(records, &ledger.encoder, reports)?,
            ledger,
            queue: Queue::new(),
            has_sink: records.has_sink(),
            capabilities,
            most_judges: load,
            post: OnceLock::new(),
            crew: AtomicU64::new(0),
            findings: Mutex::default(),
        });
        reload::follow(rules, &desk)?;
        Ok(desk)
    }

    /// The job's outcome comes once its records are written. There is none if it has panicked.
    pub(crate) fn ask<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Guard<'_>) -> T + Send + 'static,
    ) -> oneshot::Receiver<T> {
        let (reply, outcome) = oneshot::channel();
        self.queue.push(Box::new(move |guard, now| _ = reply.send(guard.serve(now, job))));
        outcome
    }

    pub(crate) fn outbox(&self) -> &Outbox {
        &self.ledger.outbox
    }

    pub(crate) fn close(&self) -> Result<(), Error> {
        self.queue.empties_within(LAST_JOBS);
        self.output.close()
    }
}

impl Resident for Desk {
    fn output(&self) -> &Output {
        &self.output
    }
}

impl Crews for Desk {
    type Crew = Crew;

    fn capabilities(&self) -> Capabilities {
        self.capabilities
    }

    fn change_crew(&self, _: &Loaded<'_>) -> Crew {
        let crew = self.queue.change_crew();
        self.crew.store(crew.0, Ordering::Release);
        crew
    }

    fn work(&self, crew: Crew, loaded: &Loaded<'_>) {
        let mut actions = loaded.rulebook().rules().map(CompiledRule::action);
        let judges = if actions.any(|it| matches!(it, Some(ActionKind::Execute | ActionKind::Scan)))
        {
            WAITING_JUDGES
        } else {
            thread::available_parallelism().map_or(1, NonZero::get).clamp(2, BUSY_JUDGES)
        };
        let guard = || {
            let notes = Notes { desk: self, batch: Batch::default() };
            Guard::new(&self.ledger, loaded.rulebook(), crew.0, notes)
        };
        let is_relieved = || self.crew.load(Ordering::Acquire) != crew.0;
        let sentry = || self.post.wait()(&mut guard(), &is_relieved);
        let has_post = self.capabilities.lacks(Capabilities::PROCESSES).is_none();
        let judge = || {
            let mut guard = guard();
            while let Some((job, _turn)) = self.queue.take(crew) {
                _ = panic::catch_unwind(AssertUnwindSafe(|| {
                    job(&mut guard, loaded.rulebook().now);
                }));
            }
        };
        thread::scope(|scope| {
            (0..judges.min(self.most_judges)).for_each(|_| _ = scope.spawn(judge));
            (0..SENTRIES).filter(|_| has_post).for_each(|_| _ = scope.spawn(sentry));
        });
    }
}

/// What one thread has yet to write.
struct Notes<'d> {
    desk: &'d Desk,
    batch: Batch,
}

impl Witness for Notes<'_> {
    fn records(&mut self) -> &mut Vec<u8> {
        &mut self.batch.records
    }

    fn finding(&mut self, found: &Match<'_>, event: &Event<'_>) {
        self.desk.output.show(&mut self.batch, found, event);
        let verdict =
            found.measure().filter(|_| found.is_applied).unwrap_or(found.outcome().as_str());
        let mut findings = locked(&self.desk.findings);
        *findings.entry((found.rule.id().into(), verdict)).or_default() += 1;
    }

    fn diagnostic(&mut self, diagnostic: &Diagnostic<'_>) {
        self.desk.output.diagnose(&mut self.batch, diagnostic);
        if self.desk.has_sink {
            self.desk.ledger.encoder.diagnostic(&mut self.batch.records, diagnostic);
        }
    }

    fn flush(&mut self) {
        if self.batch.bytes() > 0 {
            // Records that the sink refused before are tried again.
            self.desk.output.is_ready();
            self.desk.output.write(&mut self.batch);
        }
    }
}
