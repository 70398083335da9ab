//! The periodic rules that nothing runs; start at [`problem`].

use std::collections::BTreeSet;

use picket_host::{Places, RuleOptions, Storage};

use super::report::{Level, Problem};
use crate::{hooks, watch};

/// It looks at the rules of the usual policy, and at those of each hook.
pub(super) fn problem() -> Option<Problem> {
    let (places, mut idle) = (Places::here(), BTreeSet::new());
    let mut all = vec![RuleOptions::default()];
    all.extend(hooks::installed().into_iter().map(|flags| flags.rules.expanded().0));
    all.dedup();
    for options in all {
        let storage = Storage::default();
        idle.extend(watch::idle_rules(options.peek(&places, &storage).rulebook()));
    }
    let others = match idle.len().checked_sub(1)? {
        0 => String::new(),
        more => format!(", nor {more} more"),
    };
    let message = format!("nothing runs the periodic rule `{}`{others}", idle.first()?);
    let fix = "keep `picket watch` running, with the hooks' `--rules-dir` if they have one";
    Some(Level::Warning.problem("periodic_idle", &message, fix))
}
