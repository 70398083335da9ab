//! Lets a pause, and what `picket allow` has granted, waive a verdict's matches; see [`apply`].

use std::collections::BTreeSet;

use picket_engine::{Match, Mode, Outcome, Verdict, WaivedBy, Waiver};
use picket_event::Event;
use picket_history::{Grant, GrantFile, Grants, JournalError, Occasion, Scope};
use picket_records::{id, mask};

/// Nothing is waived unless the file could be brought up to date, or a grant for one use would last.
pub fn apply(
    file: &GrantFile,
    now: i64,
    verdict: &mut Verdict<'_>,
    events: &[Event<'_>],
) -> Result<(), JournalError> {
    let (mut waivers, mut is_paused) = (Vec::new(), false);
    file.edit(now, false, |grants| {
        is_paused = grants.paused_until.is_some();
        let stopping = verdict.matches.iter().enumerate().filter(|(_, it)| can_be_paused(it));
        waivers = if is_paused {
            let pause = Waiver { by: WaivedBy::Pause, reason: String::new() };
            stopping.map(|(place, _)| (place, pause.clone())).collect()
        } else {
            take(grants, verdict, &occasion(events))
        };
    })?;
    for (place, waiver) in waivers {
        verdict.matches[place].waiver = Some(waiver);
    }
    if is_paused {
        verdict.unverified.wanted = verdict.unverified.required;
    }
    Ok(())
}

/// The ids of the rules that stop the action, and that a person can allow.
pub fn waivable(verdict: &Verdict<'_>) -> Vec<String> {
    let stopping = verdict.matches.iter().filter(|it| can_be_waived(it));
    stopping.map(|it| it.rule.id().to_owned()).collect::<BTreeSet<_>>().into_iter().collect()
}

/// Whether the match stops its action, and more than the system requires.
fn can_be_waived(found: &Match<'_>) -> bool {
    found.outcome() > found.required_outcome()
}

/// A grant is for the rules that stopped an action, so only a pause lifts a redaction.
fn can_be_paused(found: &Match<'_>) -> bool {
    can_be_waived(found) || found.rewrite_in_force().is_some() && found.required_mode < Mode::Ask
}

/// What a grant for this action would have to cover.
pub fn occasion(events: &[Event<'_>]) -> Occasion {
    let Some(first) = events.first() else { return Occasion::default() };
    let (session_id, project) =
        (id::masked(&first.session_id).into(), mask(&first.project_path).into());
    Occasion { action: id::action(events), session_id, project }
}

/// The waivers for matches, by place. A grant for one use is spent only if nothing else covers the
/// match, and the action is not blocked all the same.
fn take(grants: &mut Grants, verdict: &Verdict<'_>, occasion: &Occasion) -> Vec<(usize, Waiver)> {
    let is_once = |grant: &Grant| matches!(grant.scope, Scope::Once(_));
    let (mut used, mut left) = (Vec::new(), verdict.unverified.wanted);
    for (place, found) in verdict.matches.iter().enumerate() {
        let covering = grants.grants.iter().filter(|it| it.covers(found.rule.id(), occasion));
        let grant = covering.min_by_key(|grant| is_once(grant)).filter(|_| can_be_waived(found));
        left = left.max(if grant.is_some() { found.required_outcome() } else { found.outcome() });
        used.extend(grant.map(|grant| (place, grant.clone())));
    }
    used.retain(|(_, grant)| left < Outcome::Block || !is_once(grant));
    grants.grants.retain(|grant| !is_once(grant) || used.iter().all(|(_, spent)| spent != grant));
    let waiver = |grant: Grant| Waiver { by: WaivedBy::Allow, reason: grant.finding_id };
    used.into_iter().map(|(place, grant)| (place, waiver(grant))).collect()
}
