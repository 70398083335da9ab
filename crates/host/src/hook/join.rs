//! Brings a hook's session to the `picket run` that its agent is under; see [`Call::join_run`].

use picket_engine::{Outcome, Verdict};
use picket_event::Event;
use picket_history::probe;

use super::Call;
use crate::run::{Foresight, Visit};

impl Call<'_> {
    /// It comes before the reply, and so before anything that the call starts.
    pub(super) fn join_run(&mut self, events: &[Event<'_>], verdict: &Verdict<'_>) {
        let Some((run, first)) = self.run.as_ref().zip(events.first()) else { return };
        if probe::is_probe(&first.session_id, &first.command) {
            return;
        }
        let will_run = self.phase.can_block() && !matches!(self.stop, Some((Outcome::Block, _)));
        let visit = Visit {
            source_agent: first.source_agent.into(),
            session_id: first.session_id.to_string(),
            project_path: first.project_path.to_string(),
            call: will_run.then(|| Foresight::of(events, verdict, self.enforces())),
        };
        match run.visit(&visit) {
            Ok(notices) => self.notices.extend(notices),
            Err(error) => {
                let message = format!("`picket run` no longer watches this agent ({error})");
                self.fail("run_lost", &message);
            }
        }
    }
}
