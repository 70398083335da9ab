//! Adds a call's events to its session's log, for scripts and the fleet; see [`Call::observe`].

use std::io;
use std::panic::{self, AssertUnwindSafe};

use picket_engine::Verdict;
use picket_event::Event;
use picket_history::{Observation, Observations, probe};
use picket_records::{Diagnostic, Level};

use super::deliver::BAD_SINK;
use super::{Call, sessions_folder};

impl Call<'_> {
    /// It follows the verdict and has no say in it, so not even a fault here counts as a failure to
    /// judge. A hook that runs no rules has no verdict. The doctor's own probes leave nothing.
    pub(super) fn observe(&mut self, events: &[Event<'_>], verdict: Option<&Verdict<'_>>) {
        if matches!(events, [event] if probe::is_probe(&event.session_id, &event.command)) {
            return;
        }
        let logs = Observations::new(sessions_folder(self.flags, &self.places));
        let (now, stop) = (self.time, self.stop.as_ref().map(|(outcome, _)| *outcome));
        let observe = |(place, event)| match (Observation::new(event, now), verdict) {
            (observation, Some(verdict)) => observation.judged(verdict, place, stop),
            (observation, None) => observation,
        };
        let (outbox, mut posted) = (self.outbox(), Ok(()));
        let append = || {
            let observations: Vec<_> = events.iter().enumerate().map(observe).collect();
            posted = outbox.map_or(Ok(()), |it| it.add_observations("", &observations));
            logs.append(&observations)
        };
        let appended = panic::catch_unwind(AssertUnwindSafe(append))
            .unwrap_or_else(|_| Err(io::Error::other("Picket met a fault of its own")));
        if let Err(error) = posted {
            self.fail(BAD_SINK, &error.to_string());
        }
        if let Err(error) = appended {
            let folder = logs.folder.display();
            let diagnostic = Diagnostic {
                level: Level::Error,
                code: "bad_observation_log",
                message: &format!("cannot add to the session's log in `{folder}`: {error}"),
                session_id: &self.session_id,
                ..Diagnostic::default()
            };
            self.encoder.diagnostic(&mut self.records, &diagnostic);
        }
    }
}
