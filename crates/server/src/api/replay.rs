//! Runs a draft over what clients have uploaded; start at [`replay`].

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use picket_commands::replay::uploaded::{Found, Machine, Replay};
use picket_commands::watch::api::Step;
use picket_fleet::protocol::Mode;
use picket_history::graph::outermost;
use picket_rules::policy::Person;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::sessions::{self, Session};
use super::{drafts, groups};
use crate::db::{Sql, sql};
use crate::http::{Call, Error, Reply, Result};
use crate::ingest::Severity;
use crate::time::Time;

/// The sessions that acted last are replayed, for so long.
const SESSIONS: usize = 5000;
const TIME: Duration = Duration::from_secs(90);
const EVENTS_OF_MACHINE: usize = 50_000;
const HITS: usize = 2000;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Request {
    rules_yaml: String,
    /// By default, as the text says.
    mode: Option<Mode>,
    /// `account`, which is everything, or `source:CLIENT_ID`, `actor:USER_ID`, `group:ID` or `session:ID`.
    scope: Option<String>,
    since: Option<Time>,
    until: Option<Time>,
    /// On the hits that are listed, and not on the counts.
    #[schemars(range(min = 1, max = HITS))]
    limit: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Replay")]
pub(super) struct Report {
    /// Newest first.
    hits: Vec<ReplayHit>,
    summary: ReplaySummary,
    /// The rules whose script has failed.
    failed_rules: Vec<String>,
    /// What may be missing, as sentences.
    gaps: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct ReplaySummary {
    events: u64,
    sessions: u64,
    /// Events, by their gravest hit.
    blocked: u64,
    asked: u64,
    reported: u64,
    errors: u64,
    /// The events of which the rule could not be sure, and what it needs that is never uploaded.
    partial: u64,
    lacks: Vec<&'static str>,
}

/// A rule that fired, failed or printed something on an event.
#[derive(Serialize, JsonSchema)]
struct ReplayHit {
    ts: Time,
    /// The event's type.
    kind: &'static str,
    session_id: Option<String>,
    hostname: String,
    agent: &'static str,
    /// The command, path or address.
    target_id: String,
    rule_id: String,
    severity: Severity,
    /// `allow`, `report`, `ask` or `block`.
    verdict: &'static str,
    reason: String,
    chain: Vec<Step>,
    output: String,
    error: Option<String>,
    partial: bool,
}

pub(super) async fn replay(call: Call, request: Request) -> Result<Reply<Report>> {
    let limit = Some(request.limit.unwrap_or(HITS)).filter(|it| (1..=HITS).contains(it));
    let limit =
        limit.ok_or_else(|| Error::invalid("limit", format!("it must be from 1 to {HITS}")))?;
    let compiled = drafts::compile(&call.app, &request.rules_yaml, "", request.mode).await?;
    compiled.source()?;
    let (db, organisation, draft) =
        (&call.app.db, call.organisation().await?, Arc::new(compiled.draft));
    let chosen = chosen(&call, &request).await?;
    let period = Sql::default()
        .and("nanoseconds >= ?", request.since.map(Time::nanoseconds))
        .and("nanoseconds < ?", request.until.map(Time::nanoseconds));
    let (mut replay, mut hits, deadline) = (Replay::default(), Vec::new(), Instant::now() + TIME);
    replay.warnings.extend(
        (chosen.len() == SESSIONS)
            .then(|| format!("only the {SESSIONS} sessions that acted last are replayed")),
    );
    let mut machines = BTreeMap::<_, Vec<_>>::new();
    for session in chosen {
        machines
            .entry((session.client_id.clone(), session.user_email.clone()))
            .or_default()
            .push(session);
    }
    for sessions in machines.into_values() {
        let (first, ids): (_, Vec<_>) =
            (&sessions[0], sessions.iter().map(|it| it.id.clone()).collect());
        let (observations, is_whole) =
            sessions::observations(db, &ids, &period, EVENTS_OF_MACHINE).await?;
        replay.warnings.extend(
            (!is_whole)
                .then(|| format!("only the newest events of {} are replayed", first.hostname)),
        );
        let groups = organisation
            .user(first.user_id.as_ref())
            .map(|it| organisation.group_names(&it.auto_groups))
            .unwrap_or_default();
        let user =
            first.user_email.clone().map(|email| Person { name: email.clone(), email, groups });
        let (draft, machine, room) = (
            Arc::clone(&draft),
            Machine { name: first.hostname.clone(), user, observations },
            limit - hits.len(),
        );
        let is_done;
        (is_done, replay) = call
            .app
            .replaying
            .run(move || (replay.add(&draft, machine, room, deadline), replay))
            .await?;
        let ids: HashMap<_, _> = sessions.iter().map(|it| (&*it.graph_id, &it.id)).collect();
        hits.extend(replay.hits.drain(..).map(|it| ReplayHit::of(it, &ids, &first.hostname)));
        if !is_done {
            replay
                .warnings
                .insert(format!("the replay was stopped after {} seconds", TIME.as_secs()));
            break;
        }
    }
    hits.sort_by_key(|it| std::cmp::Reverse(it.ts));
    let Replay {
        events,
        sessions,
        blocked,
        asked,
        reported,
        errors,
        partial,
        lacks,
        failed,
        warnings,
        ..
    } = replay;
    let summary = ReplaySummary {
        events,
        sessions,
        blocked,
        asked,
        reported,
        errors,
        partial,
        lacks: lacks.into_iter().collect(),
    };
    Ok(Report {
        hits,
        summary,
        failed_rules: failed.into_iter().collect(),
        gaps: warnings.into_iter().collect(),
    }
    .into())
}

async fn chosen(call: &Call, request: &Request) -> Result<Vec<Session>> {
    let (db, scope) = (&call.app.db, request.scope.as_deref().unwrap_or("account"));
    let condition = match scope.split_once(':') {
        None if scope == "account" => Sql::default(),
        Some(("source", id)) => sql!("AND client_id = ?", id),
        Some(("actor", id)) => sql!("AND user_id = ?", id),
        Some(("group", id)) => groups::having(Some(id)),
        Some(("session", id)) => sql!("AND id IN").list(sessions::family(db, id).await?),
        _ => {
            return Err(Error::invalid(
                "scope",
                "write `account`, `source:ID`, `actor:ID`, `group:ID` or `session:ID`",
            ));
        }
    };
    let rows = sql!("SELECT * FROM sessions WHERE events > 0")
        .then(condition)
        .and("last_seen >= ?", request.since)
        .and("started_at < ?", request.until);
    rows.then(sql!("ORDER BY last_seen DESC LIMIT ?", SESSIONS)).all(db).await
}

impl ReplayHit {
    /// `sessions` are by their ids in the graph.
    fn of(it: Found, sessions: &HashMap<&str, &String>, hostname: &str) -> Self {
        Self {
            ts: Time::at_nanosecond(it.time),
            kind: it.event_type,
            session_id: sessions.get(outermost(&it.session)).map(|id| (*id).clone()),
            hostname: hostname.into(),
            agent: it.agent,
            target_id: it.action,
            rule_id: it.rule_id,
            severity: it.severity.into(),
            verdict: it.verdict.as_str(),
            reason: it.reason,
            chain: it.chain,
            output: it.output,
            error: it.error,
            partial: it.is_partial,
        }
    }
}
