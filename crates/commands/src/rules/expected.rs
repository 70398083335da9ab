//! Holds a verdict to a case's `expect_action` and `expect_redacted`; see [`unmet`].

use picket_engine::{Outcome, Verdict};
use picket_event::Event;
use picket_expr::Facts;
use picket_rules::{Case, ExpectedAction};
use serde_json::Value;

/// How the verdict on a matching event differs from what the case expects, if it does.
pub(super) fn unmet(case: &Case, event: &Event<'_>, verdict: &Verdict<'_>) -> Option<String> {
    let blocks = verdict.matches.iter().any(|found| found.action == Outcome::Block);
    let got = if blocks { ExpectedAction::Block } else { ExpectedAction::Report };
    if let Some(want) = case.expect_action.filter(|want| *want != got) {
        return Some(format!("the action is {got}, want {want}"));
    }
    let want = case.expect_redacted.as_ref()?;
    let Some(got) = verdict.redacted(0, &Facts::new(event)) else {
        return Some(format!("nothing is redacted, want {want}"));
    };
    let is_met = *want == got || got.parse::<Value>().is_ok_and(|got| got == *want);
    (!is_met).then(|| format!("the redacted text is {}, want {want}", Value::from(got)))
}
