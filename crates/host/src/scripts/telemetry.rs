//! Shows Sigma rules the command that telemetry reports only by its result; start at [`request`].
//!
//! A CEL rule reads `event.command` on a result. To Sigma a result has no command and no file events,
//! so the request is judged too, and of that verdict only Sigma's part is kept.

use std::sync::Arc;

use picket_effects::Effect;
use picket_engine::{Cause, Gap, History, Match, Partition, Verdict, Window};
use picket_event::{Actor, Body, Event, EventType, SourceType};
use picket_history::Observation;

/// The tag of a request that no source gave.
const IMPLIED: &str = "implied";

/// Whether a judge made this up from the observation that follows it, as it will again in a replay.
pub fn is_implied(observation: &Observation) -> bool {
    observation.tags.iter().any(|tag| tag == IMPLIED)
}

/// The request that the action's one event implies. It has the same id.
pub(super) fn request<'e>(events: &[Event<'e>]) -> Option<Event<'e>> {
    let [result] = events else { return None };
    let is_such = result.source_type == SourceType::Otel
        && result.event_type == EventType::CommandResult
        && !result.command.is_empty();
    is_such.then(|| Event {
        event_type: EventType::CommandExec,
        actor: Some(Actor::Assistant),
        tags: vec![IMPLIED.into()],
        tool_result: Body::default(),
        exit_code: None,
        duration_ms: None,
        ..result.clone()
    })
}

/// A rule that matches both the request and the result counts once.
pub(super) fn add_sigma<'r>(of_request: Verdict<'r>, verdict: &mut Verdict<'r>) {
    for (found, list) in
        [(of_request.matches, &mut verdict.matches), (of_request.passed, &mut verdict.passed)]
    {
        for found in found.into_iter().filter(|found| found.rule.action().is_some()) {
            if list.iter().all(|other| other.rule.id() != found.rule.id()) {
                list.push(Match { is_request: false, ..found });
            }
        }
    }
    let is_unread = verdict.gaps.iter().any(|gap| matches!(gap.cause, Cause::Shell(_)));
    let is_new = |gap: &Gap<'_>| match gap.cause {
        Cause::Rule { rule, .. } | Cause::Unanswered { rule, .. } => rule.action().is_some(),
        Cause::Shell(_) => !is_unread,
    };
    verdict.gaps.extend(of_request.gaps.into_iter().filter(is_new));
}

/// A history in which correlations count, and in which no sequence moves.
pub(super) struct OnlyCounts<'h, H>(pub(super) &'h mut H);

impl<H: History> History for OnlyCounts<'_, H> {
    fn update(
        &mut self,
        partition: Partition<'_>,
        rules: u64,
        create: bool,
        change: impl FnOnce(&mut Window),
    ) {
        // A correlation's group is no agent's.
        if partition.source_agent.is_empty() {
            self.0.update(partition, rules, create, change);
        }
    }

    fn denied(&mut self, _: Partition<'_>) -> Vec<Arc<Effect>> {
        Vec::new()
    }

    fn deny(&mut self, _: Partition<'_>, _: &[Event<'_>], _: Vec<Arc<Effect>>) {}
}
