//! The findings of the log, with their kill chains; start at [`list`].

use std::collections::VecDeque;

use picket_history::Entry;

use super::Shared;
use super::api::{Fields, Finding, Findings, Step};
use super::request::{Query, Refusal, bounded};
use super::sessions::family;
use crate::filter;

pub(super) fn list(shared: &Shared, query: &Query) -> Result<Findings, Refusal> {
    let limit = query.number("limit", 100, 1..=1000)?;
    let (rule, id) = (query.text("rule"), query.text("id"));
    let family = query.text("session").map(|id| family(&mut shared.graph().listing_all(), id));
    let mut newest = VecDeque::new();
    shared.log().each(|entry| {
        if !entry.finding_id.is_empty()
            && rule.is_none_or(|rule| entry.rule_id == rule)
            && id.is_none_or(|id| entry.finding_id.starts_with(id))
            && family.as_ref().is_none_or(|it| it.contains(&entry.trail.session))
        {
            newest.push_front(entry);
            newest.truncate(limit + 1);
        }
    })?;
    let (findings, more) = bounded(newest.into_iter().map(finding), limit);
    Ok(Findings { findings, more })
}

/// In nanoseconds since 1970.
pub(super) fn time(entry: &Entry) -> i64 {
    filter::time(&entry.time).unwrap_or_default()
}

fn finding(entry: Entry) -> Finding {
    let ts = time(&entry).to_string();
    let Entry { observed, trail, .. } = entry;
    let subjects = [observed.command, observed.file_path, observed.url];
    Finding {
        id: entry.finding_id,
        ts,
        rule_id: entry.rule_id,
        title: entry.title,
        severity: entry.severity,
        outcome: entry.outcome,
        explanation: entry.reason,
        reason: trail.execute_reason,
        session: trail.session,
        callid: trail.callid,
        agent: trail.source_agent,
        project: entry.occasion.project,
        event_type: observed.event_type,
        tool: observed.tool_name,
        action: subjects.into_iter().find(|it| !it.is_empty()).unwrap_or_default(),
        chain: trail.execute_meta_chain.into_iter().map(step).collect(),
    }
}

/// A step of a chain, as a script has left it.
pub fn step(mut props: Fields) -> Step {
    // A merged edge counts from its last time.
    let ts = props.remove("ts").or_else(|| props.get("last_ts").cloned()).unwrap_or_default();
    let mut take = |key| props.remove(key).unwrap_or_default();
    Step {
        kind: take("kind"),
        from: take("from"),
        to: take("to"),
        from_label: take("from_path"),
        to_label: take("to_path"),
        ts,
        stage_id: take("stage_id"),
        stage_desc: take("stage_desc"),
        props,
    }
}
