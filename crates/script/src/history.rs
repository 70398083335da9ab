//! The history builtins, as questions to the graph; start at [`look_up`].

use std::collections::BTreeMap;

use picket_history::Graph;
use picket_history::graph::{self, Direction, EDGES, FileOp, NODES};
use picket_history::search::Index;
use serde::Serialize;
use serde_json::json;

use crate::Fields;
use crate::answers::reply;
use crate::protocol::{EventFilter, Query, Reply, SessionFilter};

const NO_INDEX: &str = "there is no search index here, since bodies are not kept; \
                        the triggering event's is `meta[\"content\"]`";

pub(crate) fn look_up(graph: &mut Graph, index: Option<&Index>, query: &Query) -> Reply {
    match query {
        Query::Session(id) => reply(graph.session(id).map(Node::new)),
        Query::Lineage(id) => nodes(graph.lineage(id)),
        Query::Children(id) => nodes(graph.children(id)),
        Query::Sessions(filter) => nodes(graph.sessions(&filter.into())),
        Query::Programs { agent } => nodes(graph.programs(*agent)),
        Query::Events(filter) => reply(graph.events(&filter.into())),
        Query::Files { session, op, pattern } => {
            let op = (!op.is_empty()).then(|| word("op", op, FileOp::parse, FileOp::NAMES));
            let files = graph.fs_activity(session, op.transpose()?, pattern).into_iter();
            let files = files.map(|it| json!({"path": it.path, "ts": it.ts.to_string()}));
            reply(files.collect::<Vec<_>>())
        }
        Query::Nodes { kind } => nodes(graph.nodes(kind)),
        Query::Node(id) => reply(graph.node(id).map(Node::new)),
        Query::Edges { id, dir, kind } => {
            reply(graph.edges(id, word("dir", dir, Direction::parse, Direction::NAMES)?, kind))
        }
        Query::Schema => {
            let nodes = properties(NODES, &["id", "_type", "first_seen"]);
            reply(
                json!({"nodes": nodes, "edges": properties(EDGES, &["kind", "from", "to", "dir"])}),
            )
        }
        Query::Search { text, top } => {
            let hits = searchable(graph, index)?.search(text, *top).into_iter().map(|hit| {
                let time = hit.indexed_at.to_string();
                json!({"source": hit.source, "score": hit.score, "indexed_at": time})
            });
            reply(hits.collect::<Vec<_>>())
        }
        Query::SearchIn { label, text } => reply(searchable(graph, index)?.contains(label, text)),
    }
}

fn searchable<'i>(graph: &mut Graph, index: Option<&'i Index>) -> Result<&'i Index, &'static str> {
    if index.is_some_and(|index| index.dropped() > 0) {
        graph.note_gap("the oldest bodies were dropped from the search index".into());
    }
    index.ok_or(NO_INDEX)
}

/// A node or a session. Only a session has `aliases`, the one value that is not a string.
#[derive(Serialize)]
struct Node {
    #[serde(flatten)]
    fields: Fields,
    #[serde(skip_serializing_if = "Option::is_none")]
    aliases: Option<[&'static str; 0]>,
}

impl Node {
    fn new(fields: Fields) -> Self {
        let is_session = fields.get("id").is_some_and(|id| id.starts_with("session://"));
        Self { fields, aliases: is_session.then_some([]) }
    }
}

fn nodes(nodes: Vec<Fields>) -> Reply {
    reply(nodes.into_iter().map(Node::new).collect::<Vec<_>>())
}

fn properties<'a>(
    table: &[(&'a str, &[&'a str])],
    common: &[&'a str],
) -> BTreeMap<&'a str, Vec<&'a str>> {
    table.iter().map(|(name, own)| (*name, [common, own].concat())).collect()
}

/// A misspelt word raises, since finding nothing would look like no attack.
fn word<T>(
    argument: &str,
    given: &str,
    parse: fn(&str) -> Option<T>,
    names: &[&str],
) -> Result<T, String> {
    let name = names.iter().find(|name| name.eq_ignore_ascii_case(given));
    name.and_then(|name| parse(name)).ok_or_else(|| {
        format!("`{argument}` is one of `{}`, and not `{given}`", names.join("`, `"))
    })
}

impl<'a> From<&'a SessionFilter> for graph::SessionFilter<'a> {
    fn from(filter: &'a SessionFilter) -> Self {
        let SessionFilter { owner, program, source, device, .. } = filter;
        let SessionFilter { agent, active, since_ns, limit, .. } = *filter;
        Self { owner, program, agent, active, source, device, since_ns, limit }
    }
}

impl<'a> From<&'a EventFilter> for graph::EventFilter<'a> {
    fn from(filter: &'a EventFilter) -> Self {
        Self {
            kind: &filter.kind,
            session: filter.session.as_deref(),
            owner: &filter.owner,
            program: &filter.program,
            program_sub: &filter.program_sub,
            source: &filter.source,
            target: &filter.target,
            target_sub: &filter.target_sub,
            callid: &filter.callid,
            since_ns: filter.since_ns,
            until_ns: filter.until_ns,
            limit: filter.limit,
        }
    }
}
