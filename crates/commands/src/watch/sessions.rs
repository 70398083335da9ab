//! The sessions, and what one of them did; start at [`list`] and [`timeline`].

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use picket_event::Severity;
use picket_history::Graph;
use picket_history::graph::{EventFilter, MAX_LISTED, SessionFilter};

use super::api::{Fields, Row, Session, Sessions, Timeline};
use super::request::{Query, Refusal, bounded};
use super::{Shared, findings};

/// The keys of a row that say nothing which its session does not.
const IMPLIED: [&str; 5] = ["parent_session", "owner_id", "program", "source", "content_id"];

/// A session's findings.
#[derive(Clone, Copy, Debug, Default)]
struct Count {
    findings: usize,
    gravest: Option<Severity>,
    last: i64,
}

/// Those that the graph lists, and then older ones that have a finding.
pub(super) fn list(shared: &Shared, query: &Query) -> Result<Sessions, Refusal> {
    let limit = query.number("limit", 200, 1..=2000)?;
    let (mut graph, counts) = (shared.graph(), counts(shared)?);
    let listed = graph.sessions(&SessionFilter::default());
    let mut all: BTreeMap<_, _> =
        listed.into_iter().map(|it| (value(&it, "id").to_owned(), it)).collect();
    let mut notable: Vec<_> = counts.iter().collect();
    notable.sort_by_key(|(_, count)| Reverse(count.last));
    for (id, _) in notable {
        if all.len() < limit && !all.contains_key(id) {
            all.extend(graph.lineage(id).into_iter().map(|it| (value(&it, "id").to_owned(), it)));
        }
    }
    let mut all: Vec<_> = all.into_values().collect();
    all.sort_by_cached_key(|session| Reverse(number(session, "last_seen")));
    let (sessions, more) = bounded(all.iter().map(|it| session(it, &counts)), limit);
    let mut gaps = graph.gaps().to_vec();
    gaps.extend(more.then(|| "older sessions are left out".into()));
    Ok(Sessions { sessions, gaps })
}

pub(super) fn timeline(shared: &Shared, query: &Query) -> Result<Timeline, Refusal> {
    let id = query.text("session").ok_or_else(|| Refusal::Invalid("`session` is needed".into()))?;
    let (limit, skip) =
        (query.number("limit", 500, 1..=5000)?, query.number("skip", 0, 0..=MAX_LISTED)?);
    let mut graph = shared.graph().listing_all();
    let own = graph.session(id).ok_or(Refusal::NoSession)?;
    let (rows, more, gaps) = rows(&mut graph, id, limit, skip);
    Ok(Timeline { session: session(&own, &counts(shared)?), rows, more, gaps })
}

/// The rows of a session and its descendants, whether there are older ones, and the gaps.
pub fn rows(
    graph: &mut Graph,
    id: &str,
    limit: usize,
    skip: usize,
) -> (Vec<Row>, bool, Vec<String>) {
    let (wanted, mut rows) = ((skip + limit + 1).min(MAX_LISTED), Vec::new());
    for member in family(graph, id) {
        let filter =
            EventFilter { session: Some(&member), limit: wanted, ..EventFilter::default() };
        rows.extend(
            graph.events(&filter).into_iter().map(|row| (Reverse(number(&row, "ts")), row)),
        );
        rows.sort_by_key(|(time, _)| *time);
        rows.truncate(wanted);
    }
    let is_cut = rows.len() == MAX_LISTED;
    let rows = rows.into_iter().skip(skip).map(|(_, fields)| row(fields, graph));
    let (mut rows, more) = bounded(rows, limit);
    rows.reverse();
    let mut gaps = graph.gaps().to_vec();
    gaps.extend(
        (is_cut && !more).then(|| format!("only the newest {MAX_LISTED} rows can be shown")),
    );
    (rows, more, gaps)
}

/// The id, and those of the session's descendants.
pub(super) fn family(graph: &mut Graph, id: &str) -> BTreeSet<String> {
    let (mut family, mut waiting) = (BTreeSet::new(), vec![id.to_owned()]);
    while let Some(id) = waiting.pop() {
        if !family.contains(&id) {
            waiting.extend(graph.children(&id).iter().map(|child| value(child, "id").to_owned()));
            family.insert(id);
        }
    }
    family
}

/// The value of a key, which is empty if it is absent.
pub(super) fn value<'f>(fields: &'f Fields, key: &str) -> &'f str {
    fields.get(key).map_or("", String::as_str)
}

pub(super) fn number(fields: &Fields, key: &str) -> i64 {
    value(fields, key).parse().unwrap_or_default()
}

/// By the session's id.
fn counts(shared: &Shared) -> Result<BTreeMap<String, Count>, Refusal> {
    let mut counts = BTreeMap::<_, Count>::new();
    shared.log().each(|entry| {
        if !entry.finding_id.is_empty() {
            let (last, severity) = (findings::time(&entry), Severity::parse(&entry.severity));
            let count = counts.entry(entry.trail.session).or_default();
            *count =
                Count { findings: count.findings + 1, gravest: count.gravest.max(severity), last };
        }
    })?;
    Ok(counts)
}

fn session(fields: &Fields, counts: &BTreeMap<String, Count>) -> Session {
    let text = |key| value(fields, key).to_owned();
    let count = counts.get(value(fields, "id")).copied().unwrap_or_default();
    Session {
        id: text("id"),
        parent: text("parent"),
        name: text("name"),
        agent: text("path"),
        first_seen: text("first_seen"),
        last_seen: text("last_seen"),
        active: number(fields, "ended") == 0,
        findings: count.findings,
        severity: count.gravest.map_or("", Severity::as_str).into(),
    }
}

fn row(mut props: Fields, graph: &mut Graph) -> Row {
    props.retain(|key, _| !IMPLIED.contains(&key.as_str()));
    let label = match value(&props, "target_kind") {
        "FileSystem" => value(&props, "path").into(),
        _ => graph.label(value(&props, "target_id")),
    };
    let mut take = |key| props.remove(key).unwrap_or_default();
    Row {
        ts: take("ts"),
        kind: take("kind"),
        session: take("session_id"),
        callid: take("callid"),
        verdict: take("verdict"),
        target: take("target_id"),
        label,
        props,
    }
}
