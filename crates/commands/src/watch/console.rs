//! Runs a script that a person has typed; start at [`run`].
//!
//! It sees what a periodic rule sees, but its store is thrown away and it may reach no host.

use std::time::Instant;

use picket_history::observation;
use picket_host::scripts;
use picket_script::{Action, Ending, Scripts, Stores};

use super::api::{Script, ScriptResult};
use super::request::bounded;
use super::{Shared, findings};

pub(super) fn run(shared: &Shared, Script { script }: Script) -> ScriptResult {
    let (began, now) = (Instant::now(), observation::now());
    let mut scripts = Scripts::new(scripts::worker(), shared.graph(), Stores::in_memory());
    let Ending { result, output, .. } = scripts.console(&script, now);
    let mut told = ScriptResult {
        output,
        duration_ms: began.elapsed().as_millis().try_into().unwrap_or(u64::MAX),
        gaps: scripts.graph.gaps().to_vec(),
        ..ScriptResult::default()
    };
    match result {
        Ok(outcome) => {
            let action = match outcome.action {
                Action::Allow => "allow",
                Action::Block => "block",
                // There is nothing to rewrite.
                _ => "report",
            };
            let (chain, more) = bounded(outcome.chain.into_iter().map(findings::step), usize::MAX);
            told.gaps.extend(more.then(|| "the chain's last steps are left out".into()));
            ScriptResult { action: action.into(), reason: outcome.reason, chain, ..told }
        }
        Err(failure) => {
            let (line, column) = failure.place.map_or((0, 0), |it| (it.line, it.column));
            ScriptResult { error: failure.message, line, column, ..told }
        }
    }
}
