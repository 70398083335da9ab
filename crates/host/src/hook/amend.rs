//! Redacts or withholds a tool's result, where the agent lets a hook; see [`Call::amend`].

use picket_agents::{Change, Output};
use picket_engine::{Outcome, Verdict};

use super::Call;

impl Call<'_> {
    /// Settles what takes the result's place, and notes which matches the reply carries out.
    pub(super) fn amend(&mut self, verdict: &mut Verdict<'_>, output: Option<Output<'_>>) {
        self.substitute = output.filter(|_| self.enforces()).and_then(|output| {
            if let Some((_, message)) = &self.stop {
                return output.substitute(Change::Withheld(message));
            }
            let redactor = verdict.redactor(0)?;
            if redactor.whole.is_some() {
                output.substitute(Change::Rewritten(&redactor.text(output.json())?.text))
            } else {
                output.substitute(Change::Edited(&redactor.result(output.json())?))
            }
        });
        let (is_stopped, is_amended) = (self.stop.is_some(), self.substitute.is_some());
        for found in &mut verdict.matches {
            found.is_applied = match found.rewrite_in_force() {
                Some(_) => is_amended,
                None => is_stopped && found.outcome() >= Outcome::Ask,
            };
        }
    }
}
