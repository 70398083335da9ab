//! The sessions that clients have uploaded, and their graphs; start at [`list`].

use picket_commands::watch::api::{Graph, Row};
use picket_commands::watch::{graph_of, rows_of};
use picket_history::Observation;
use picket_history::graph::Identity;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::db::{Db, Sql, sql};
use crate::http::{Call, Error, Nothing, Page, Reply, Result};
use crate::ingest::Severity;
use crate::time::Time;

/// What is read of a session and its descendants: the newest events, and no more sessions or bytes than this.
const EVENTS: usize = 10_000;
const FAMILY: usize = 200;
const BYTES: usize = 64 << 20;
/// So many observations are read at once, each of which may have some megabytes.
const CHUNK: usize = 500;
const EDGES: usize = 2000;
const ROWS: usize = 2000;

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub(super) struct Session {
    pub(super) id: String,
    pub(super) client_id: String,
    pub(super) hostname: String,
    pub(super) user_id: Option<String>,
    pub(super) user_email: Option<String>,
    /// Its id in the graph, which ends with the agent's own.
    pub(super) graph_id: String,
    agent: String,
    /// The session that started it, or else empty.
    parent_id: String,
    project: String,
    started_at: Time,
    last_seen: Time,
    events: i64,
    findings: i64,
    /// Of its gravest finding.
    #[serde(rename(deserialize = "gravity"), deserialize_with = "severity")]
    severity: Option<Severity>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Search {
    client_id: Option<String>,
    user_id: Option<String>,
    agent: Option<String>,
    /// Only those with a finding.
    #[serde(default)]
    flagged: bool,
    /// These two are of its last event.
    since: Option<Time>,
    until: Option<Time>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Timeline {
    /// The newest, oldest first.
    rows: Vec<Row>,
    /// What may be missing, as sentences.
    gaps: Vec<String>,
}

/// The column counts from 1, and is 0 for none.
fn severity<'de, D: serde::Deserializer<'de>>(
    column: D,
) -> std::result::Result<Option<Severity>, D::Error> {
    Ok(usize::deserialize(column)?
        .checked_sub(1)
        .and_then(|place| Severity::ALL.get(place).copied()))
}

pub(super) async fn list(call: Call, search: Search) -> Result<Reply<Page<Session>>> {
    let mut rows = sql!("SELECT * FROM sessions WHERE true")
        .and("client_id = ?", search.client_id)
        .and("user_id = ?", search.user_id)
        .and("agent = ?", search.agent)
        .and("findings > 0", search.flagged.then_some(true))
        .and("last_seen >= ?", search.since)
        .and("last_seen < ?", search.until);
    if let Some((time, id)) = &call.paging.after {
        rows = rows.then(sql!("AND (last_seen, id) < (?, ?)", time, id));
    }
    let rows = rows
        .then(sql!("ORDER BY last_seen DESC, id DESC LIMIT ?", call.paging.wanted()))
        .all(&call.app.db)
        .await?;
    Ok(call.paging.page(rows, |it: &Session| (it.last_seen.to_string(), it.id.clone())).into())
}

pub(super) async fn read(call: Call, _: Nothing) -> Result<Reply<Session>> {
    find(&call.app.db, &call.id).await.map(Into::into)
}

pub(super) async fn graph(call: Call, _: Nothing) -> Result<Reply<Graph>> {
    let draw = |graph: &mut picket_history::Graph, id: &str| {
        graph_of(graph, id, EDGES).unwrap_or(Graph {
            node_count: 0,
            edge_count: 0,
            nodes: Vec::new(),
            edges: Vec::new(),
            gaps: Vec::new(),
        })
    };
    fold(&call, draw).await.map(Into::into)
}

pub(super) async fn timeline(call: Call, _: Nothing) -> Result<Reply<Timeline>> {
    let list = |graph: &mut picket_history::Graph, id: &str| {
        let (rows, has_older, mut gaps) = rows_of(graph, id, ROWS, 0);
        gaps.extend(has_older.then(|| format!("only the newest {ROWS} rows are shown")));
        Timeline { rows, gaps }
    };
    fold(&call, list).await.map(Into::into)
}

pub(super) async fn find(db: &Db, id: &str) -> Result<Session> {
    sql!("SELECT * FROM sessions WHERE id = ?", id)
        .first(db)
        .await?
        .ok_or_else(|| Error::missing("session"))
}

/// The ids of a session and its descendants.
pub(super) async fn family(db: &Db, id: &str) -> Result<Vec<String>> {
    let text = "WITH RECURSIVE family (id) AS (SELECT id FROM sessions WHERE id = ?
        UNION SELECT sessions.id FROM sessions JOIN family ON parent_id = family.id WHERE parent_id <> '')
        SELECT id FROM family LIMIT ?";
    sql!(text, id, FAMILY).values(db).await
}

/// The newest observations of some sessions that meet a condition, oldest first, and whether that is
/// all of them.
pub(super) async fn observations(
    db: &Db,
    sessions: &[String],
    condition: &Sql,
    most: usize,
) -> Result<(Vec<Observation>, bool)> {
    let keys = sql!("SELECT fingerprint FROM observations WHERE session_id IN")
        .list(sessions)
        .then(condition.clone());
    let keys: Vec<String> =
        keys.then(sql!("ORDER BY nanoseconds DESC LIMIT ?", most + 1)).values(db).await?;
    let (mut all, mut bytes) = (Vec::<Observation>::new(), 0);
    for chunk in keys[..keys.len().min(most)].chunks(CHUNK) {
        if bytes > BYTES {
            break;
        }
        for text in sql!("SELECT observation FROM observations WHERE fingerprint IN")
            .list(chunk)
            .values::<String>(db)
            .await?
        {
            bytes += text.len();
            all.push(serde_json::from_str(&text).map_err(Error::fault)?);
        }
    }
    // The events of one action have one time, and ids in their order.
    all.sort_by(|one, other| {
        (one.time, one.event_id.len(), &one.event_id).cmp(&(
            other.time,
            other.event_id.len(),
            &other.event_id,
        ))
    });
    let is_whole = all.len() == keys.len();
    Ok((all, is_whole))
}

/// Gives `ask` the graph of the session's family, and the session's id in that.
async fn fold<T: Send + 'static>(
    call: &Call,
    ask: fn(&mut picket_history::Graph, &str) -> T,
) -> Result<T> {
    let db = &call.app.db;
    let Session { id, hostname, user_email, graph_id, .. } = find(db, &call.id).await?;
    let (observations, is_whole) =
        observations(db, &family(db, &id).await?, &Sql::default(), EVENTS).await?;
    let fold = move || {
        let mut graph = picket_history::Graph::new(Identity {
            user: user_email.unwrap_or_default(),
            device: hostname,
        })
        .listing_all();
        for observation in &observations {
            graph.add(observation);
        }
        if !is_whole {
            graph.note_gap(format!("only the newest {} events are read", observations.len()));
        }
        ask(&mut graph, &graph_id)
    };
    call.app.compiling.run(fold).await
}
