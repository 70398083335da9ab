//! Runs the scripts of the rules that match a call; start at [`OnDemand`].

use std::path::PathBuf;
use std::time::{Duration, Instant};

use picket_engine::{Answer, Consultant, Failure, Request, Rulebook, Verdict};
use picket_event::Event;
use picket_history::{Graph, Observations, observation, probe};
use picket_records::Run;
use picket_script::{OVERTIME, Scripts, Stores};

use super::{Call, sessions_folder};
use crate::scripts;

/// A call that no script is asked about pays nothing for them.
pub(super) struct OnDemand<'a, 'e> {
    events: &'a [Event<'e>],
    book: Rulebook<'a>,
    folder: PathBuf,
    run: Run,
    time: i64,
    deadline: Instant,
    pub(super) scripts: Option<Scripts>,
}

/// When scripts must be done, if the agent waits so long for a hook that starts now.
pub(super) fn deadline(patience: Duration) -> Instant {
    Instant::now() + patience * 4 / 5
}

impl<'a, 'e> OnDemand<'a, 'e> {
    pub(super) fn new(events: &'a [Event<'e>], book: Rulebook<'a>, call: &Call<'_>) -> Self {
        let (folder, run) = (sessions_folder(call.flags, &call.places), call.encoder.run.clone());
        Self { events, book, folder, run, time: call.time, deadline: call.deadline, scripts: None }
    }
}

impl Consultant for OnDemand<'_, '_> {
    fn answer(&mut self, request: &Request<'_, '_>) -> Result<Answer, Failure> {
        let scripts = self.scripts.get_or_insert_with(|| {
            let (logs, now) = (Observations::new(self.folder.clone()), self.time);
            let graph = Graph::open(logs, scripts::identity(&self.run), now);
            // The doctor's own probes leave nothing.
            let is_probe =
                matches!(self.events, [it] if probe::is_probe(&it.session_id, &it.command));
            let stores = if is_probe { Stores::in_memory() } else { scripts::stores(&self.folder) };
            let mut scripts = Scripts::new(scripts::worker(), graph, stores);
            scripts.deadline = Some(self.deadline);
            scripts.observe(self.events, now);
            scripts
        });
        scripts.hosts = self.book.script_hosts(request.rule.id());
        scripts.scanner = Some(scripts::scanner(self.book.scanner(request.rule.id())));
        scripts.answer(request)
    }
}

impl Call<'_> {
    /// Counts each failure and tells the person of it. The verdict's gaps are what records it.
    pub(super) fn account_for_scripts(&mut self, scripts: Option<Scripts>, verdict: &Verdict<'_>) {
        let Some(Scripts { graph, mut stores, failures, .. }) = scripts else { return };
        for gap in graph.gaps() {
            self.fail(
                "incomplete_history",
                &format!("a script saw only part of the history: {gap}"),
            );
        }
        for (rule, mut failure) in failures {
            verdict.conceal(&mut failure.message);
            self.tell("script_failed", &format!("the script of rule `{rule}` failed: {failure}"));
            // A count may have to wait for a lock, and the agent will not.
            if Instant::now() < self.deadline + OVERTIME
                && let Err(error) = stores.count(&rule, &failure, observation::now())
            {
                let folder = sessions_folder(self.flags, &self.places);
                let message =
                    format!("cannot count a script's failure in `{}`: {error}", folder.display());
                self.diagnose("bad_journal", &message);
            }
        }
    }
}
