//! The behaviour graph, in a size that can be drawn; start at [`graph`].
//!
//! A script sees an edge for each call of a tool or a model. Here those are merged like the others.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use picket_history::graph::{Direction, EDGES, MAX_LISTED, SessionFilter};

use super::Shared;
use super::api::{Edge, Fields, Graph, Node};
use super::request::{Query, Refusal, bounded};
use super::sessions::{family, number, value};

/// Those that acted last are drawn.
const MOST_SESSIONS: usize = 200;
/// The kinds that say where a session comes from. Each leads to it.
const DESCENT: [&str; 2] = ["RUNS", "SPAWNED"];

pub(super) fn graph(shared: &Shared, query: &Query) -> Result<Graph, Refusal> {
    let (limit, mut graph) = (query.number("limit", 2000, 1..=MAX_LISTED)?, shared.graph());
    let Some(id) = query.text("session") else {
        return Ok(draw(graph.sessions(&SessionFilter::default()), &mut graph, limit));
    };
    of_family(&mut graph.listing_all(), id, limit).ok_or(Refusal::NoSession)
}

/// That of a session and its descendants, with at most `limit` edges.
pub fn of_family(graph: &mut picket_history::Graph, id: &str, limit: usize) -> Option<Graph> {
    graph.session(id)?;
    let sessions = family(graph, id).iter().filter_map(|id| graph.session(id)).collect();
    Some(draw(sessions, graph, limit))
}

fn draw(mut sessions: Vec<Fields>, graph: &mut picket_history::Graph, limit: usize) -> Graph {
    let mut gaps = BTreeSet::new();
    if sessions.len() > MOST_SESSIONS {
        sessions.sort_by_cached_key(|session| Reverse(number(session, "last_seen")));
        sessions.truncate(MOST_SESSIONS);
        gaps.insert(format!("only the {MOST_SESSIONS} sessions that acted last are drawn"));
    }

    let mut merged = BTreeMap::new();
    for session in &sessions {
        for (kind, _) in EDGES {
            let direction = if DESCENT.contains(kind) { Direction::In } else { Direction::Both };
            let edges = graph.edges(value(session, "id"), direction, kind);
            if edges.len() == MAX_LISTED {
                gaps.insert(format!("only a session's newest {MAX_LISTED} edges of a kind count"));
            }
            for edge in edges {
                merge(&mut merged, edge);
            }
        }
    }
    let mut edges: Vec<Edge> = merged.into_values().collect();
    edges.sort_by_cached_key(|edge| {
        let time = edge.last_ts.parse::<i64>().unwrap_or_default();
        Reverse((DESCENT.contains(&&*edge.kind), edge.risk.is_some(), time))
    });
    let (edges, more) = bounded(edges, limit);
    gaps.extend(more.then(|| "older edges are left out, those with a finding last".into()));

    let ends: BTreeSet<_> = edges.iter().flat_map(|edge| [&edge.from, &edge.to]).collect();
    let nodes: Vec<_> = ends.into_iter().map(|id| node(id, graph)).collect();
    let gaps = graph.gaps().iter().cloned().chain(gaps).collect();
    Graph { node_count: nodes.len(), edge_count: edges.len(), nodes, edges, gaps }
}

/// Edges must come oldest first.
fn merge(merged: &mut BTreeMap<[String; 3], Edge>, mut props: Fields) {
    let mut take = |key| props.remove(key);
    let key = ["from", "to", "kind"].map(|key| take(key).unwrap_or_default());
    let [ts, first_ts, last_ts, count, risk, _] =
        ["ts", "first_ts", "last_ts", "count", "risk_context", "dir"].map(take);
    let [from, to, kind] = key.clone();
    let mut edge = Edge {
        from,
        to,
        kind,
        count: count.and_then(|count| count.parse().ok()).unwrap_or(1),
        first_ts: first_ts.or(ts.clone()).unwrap_or_default(),
        last_ts: last_ts.or(ts).unwrap_or_default(),
        risk: risk.and_then(|risk| serde_json::from_str(&risk).ok()),
        props,
    };
    if let Some(earlier) = merged.remove(&key) {
        edge.count += earlier.count;
        (edge.first_ts, edge.risk) = (earlier.first_ts, edge.risk.or(earlier.risk));
    }
    merged.insert(key, edge);
}

fn node(id: &str, graph: &mut picket_history::Graph) -> Node {
    // Only a parent session can be named without a log that tells of it.
    let mut props = graph.node(id).unwrap_or_else(|| [("_type".into(), "Session".into())].into());
    let [_, node_type, first_seen, last_seen] =
        ["id", "_type", "first_seen", "last_seen"].map(|key| props.remove(key).unwrap_or_default());
    Node { id: id.into(), node_type, label: graph.label(id), first_seen, last_seen, props }
}
