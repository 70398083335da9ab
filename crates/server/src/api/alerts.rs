//! The fleet's findings, and their triage; start at [`list`].

use picket_event::words;
use picket_history::known_outcome;
use picket_records::ActionOutcome;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::audit::{self, Author};
use super::groups;
use crate::db::{Bulk, Cell, Db, Sql, Transaction, sql};
use crate::http::{Call, Error, Format, Nothing, Page, Paging, Reply, Result, csv};
use crate::ingest::{ALERT_COUNTS, Finding, Outcome, Severity, counted};
use crate::text::Note;
use crate::time::Time;

/// One page looks at no more findings than this, so no filter can make it slow, even if none is cached.
const EXAMINED: usize = 10_000;
/// The same for those that an index has found, each of which is on a page of its own.
const EXAMINED_BY_INDEX: usize = 4000;
const COLUMNS: &str = "id, finding, status, note, triaged_at, triaged_by, action_outcome";

words! {
    #[derive(Serialize, Deserialize, JsonSchema)]
    #[serde(rename_all = "snake_case")]
    pub(crate) enum Triage {
        Open = "open",
        Acknowledged = "acknowledged",
        Resolved = "resolved",
        FalsePositive = "false_positive",
    }
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Alert {
    id: String,
    #[serde(flatten)]
    pub(crate) finding: Finding,
    /// What became of the action. It may be `unknown` until the call's result has been uploaded.
    #[schemars(extend("enum" = ActionOutcome::NAMES))]
    action_outcome: &'static str,
    status: Triage,
    note: Option<String>,
    triaged_at: Option<Time>,
    triaged_by: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Search {
    /// Part of the title, the rule's id, the host name, the tool, the project or the action's start.
    q: Option<String>,
    status: Option<Triage>,
    severity: Option<Severity>,
    outcome: Option<Outcome>,
    rule_id: Option<String>,
    client_id: Option<String>,
    user_id: Option<String>,
    group_id: Option<String>,
    session_id: Option<String>,
    agent: Option<String>,
    since: Option<Time>,
    until: Option<Time>,
    #[serde(default)]
    format: Format,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Decision {
    status: Option<Triage>,
    note: Option<Note>,
}

type Row = (String, Finding, Triage, Option<String>, Option<Time>, Option<String>, Option<String>);

impl Alert {
    pub(crate) fn new(id: String, finding: Finding, known: Option<ActionOutcome>) -> Self {
        Self::of((id, finding, Triage::Open, None, None, None, known.map(|it| it.to_string())))
    }

    fn of((id, finding, status, note, triaged_at, triaged_by, told): Row) -> Self {
        let known =
            known_outcome(&told.unwrap_or_default(), finding.outcome.as_str(), &finding.event_type);
        let action_outcome = known.unwrap_or_default().as_str();
        Self { id, finding, action_outcome, status, note, triaged_at, triaged_by }
    }

    fn cells(self) -> Vec<String> {
        let (Self { id, finding: it, status, note, .. }, action) =
            (&self, self.finding.action().clone());
        let user = it.user_email.clone().unwrap_or_default();
        let (words, texts) = (
            [it.severity.as_str(), it.outcome.as_str(), status.as_str()],
            [&it.rule_id, &it.title, &it.hostname, &user, &it.agent, &it.project, &action],
        );
        let start = [id.clone(), it.time.to_string()].into_iter().chain(words.map(Into::into));
        let end = [note.clone().unwrap_or_default(), self.action_outcome.into()];
        start.chain(texts.map(String::clone)).chain(end).collect()
    }
}

impl Search {
    /// The conditions that have an index, the one that leaves the fewest rows first, and then the others.
    fn conditions(&self) -> (Vec<Sql>, Sql) {
        let (status, is_triaged) =
            (self.status.map(Triage::as_str), self.status > Some(Triage::Open));
        let (outcome, is_reported) =
            (self.outcome.map(Outcome::as_str), self.outcome == Some(Outcome::Reported));
        let indexed = [
            ("session_id = ?", self.session_id.as_deref()),
            ("client_id = ?", self.client_id.as_deref()),
            ("user_id = ?", self.user_id.as_deref()),
            ("status = ? AND status <> 'open'", status.filter(|_| is_triaged)),
            ("rule_id = ?", self.rule_id.as_deref()),
            ("outcome = ? AND outcome <> 'reported'", outcome.filter(|_| !is_reported)),
            ("severity = ?", self.severity.map(Severity::as_str)),
        ];
        let indexed = indexed
            .into_iter()
            .filter(|it| it.1.is_some())
            .map(|(text, value)| Sql::default().and(text, value));
        let others = groups::having(self.group_id.as_deref())
            .and("status = ?", status.filter(|_| !is_triaged))
            .and("outcome = ?", outcome.filter(|_| is_reported))
            .and("agent = ?", self.agent.as_ref())
            .and(r"words LIKE ? ESCAPE '\'", self.q.as_deref().map(Cell::containing));
        (indexed.collect(), others)
    }
}

/// A page may be short, or empty, and still have a cursor: that is how far the search has come.
pub(super) async fn list(call: Call, search: Search) -> Result<Reply<Page<Alert>>> {
    let ((indexed, others), db, paging) = (search.conditions(), &call.app.db, &call.paging);
    let most = if indexed.is_empty() { EXAMINED } else { EXAMINED_BY_INDEX };
    let mut indexed = indexed.into_iter();
    let range = indexed.next().unwrap_or_default().and("id < ?", paging.after_id());
    let range = range
        .and("id >= ?", search.since.map(Time::key))
        .and("id < ?", search.until.map(Time::key));
    let range = sql!("FROM alerts WHERE true").then(range).then(sql!("ORDER BY id DESC"));
    let examined = sql!("SELECT")
        .with(COLUMNS, [])
        .then(sql!("FROM (SELECT *"))
        .then(range.clone())
        .then(sql!("LIMIT ?) AS examined WHERE true", most));
    let rows = indexed
        .fold(examined, Sql::then)
        .then(others)
        .then(sql!("ORDER BY id DESC LIMIT ?", paging.wanted()));
    let mut page =
        paging.page(rows.all(db).await?, |it: &Row| (it.0.clone(), String::new())).map(Alert::of);
    if page.next_cursor.is_none() {
        // Findings that have come meanwhile can only make this end short of where the search got.
        let last: Vec<String> = sql!("SELECT id")
            .then(range)
            .then(sql!("LIMIT 1 OFFSET ?", most - 1))
            .values(db)
            .await?;
        let oldest = last
            .into_iter()
            .next()
            .map(|end| page.data.last().map_or(end.clone(), |it| end.min(it.id.clone())));
        page.next_cursor = oldest.map(|id| Paging::cursor(&(id, String::new())));
    }
    if search.format == Format::Json {
        return Ok(page.into());
    }
    let headings =
        "id time severity outcome status rule_id title hostname user agent project action note action_outcome"
            .split(' ')
            .map(Into::into)
            .collect();
    let reply =
        csv("findings", [headings].into_iter().chain(page.data.into_iter().map(Alert::cells)));
    Ok(page.next_cursor.into_iter().fold(reply, |reply, it| {
        reply.header(axum::http::HeaderName::from_static("x-next-cursor"), it)
    }))
}

pub(super) async fn read(call: Call, _: Nothing) -> Result<Reply<Alert>> {
    let row = sql!("SELECT")
        .with(COLUMNS, [])
        .then(sql!("FROM alerts WHERE id = ?", &call.id))
        .first(&call.app.db)
        .await?;
    row.map(|row| Alert::of(row).into()).ok_or_else(|| Error::missing("finding"))
}

pub(super) async fn triage(
    call: Call,
    Decision { status, note }: Decision,
) -> Result<Reply<Alert>> {
    let (db, author, note) = (&call.app.db, Author::of(&call), note.map(|it| it.0));
    let mut transaction = db.begin().await?;
    // This locks the row, and gives the status that it had.
    let noted = sql!(
        "UPDATE alerts SET note = COALESCE(?, note), triaged_at = ?, triaged_by = ?",
        note.as_ref(),
        Time::now(),
        &author.name
    );
    let mut alert = changed(noted, &call.id, &mut transaction).await?;
    if let Some(status) = status.filter(|it| *it != alert.status) {
        sql!("UPDATE alerts SET status = ? WHERE id = ?", status.as_str(), &call.id)
            .run(&mut transaction)
            .await?;
        recount(db, &mut transaction, &alert.finding, &[(alert.status, -1), (status, 1)]).await?;
        alert.status = status;
    }
    let details = json!({"id": alert.id, "status": alert.status, "note": note});
    audit::note(&mut transaction, &author, "finding.triage", &alert.finding.rule_id, details)
        .await?;
    transaction.commit().await?;
    Ok(alert.into())
}

pub(super) async fn delete(call: Call, _: Nothing) -> Result<Reply<()>> {
    let (db, mut transaction) = (&call.app.db, call.app.db.begin().await?);
    let Alert { id, finding, status, .. } =
        changed(sql!("DELETE FROM alerts"), &call.id, &mut transaction).await?;
    recount(db, &mut transaction, &finding, &[(status, -1)]).await?;
    audit::note(
        &mut transaction,
        &Author::of(&call),
        "finding.delete",
        &finding.rule_id,
        json!({"id": id}),
    )
    .await?;
    transaction.commit().await?;
    Ok(().into())
}

async fn changed(statement: Sql, id: &str, transaction: &mut Transaction) -> Result<Alert> {
    let row = statement
        .then(sql!("WHERE id = ? RETURNING", id))
        .with(COLUMNS, [])
        .first(transaction)
        .await?;
    row.map(Alert::of).ok_or_else(|| Error::missing("finding"))
}

async fn recount(
    db: &Db,
    transaction: &mut Transaction,
    it: &Finding,
    changes: &[(Triage, i64)],
) -> Result<()> {
    let mut counts = Bulk::new(&ALERT_COUNTS);
    for row in changes.iter().flat_map(|(status, count)| {
        counted(it.time, &it.rule_id, (it.severity, it.outcome), *status, *count)
    }) {
        counts.add(row);
    }
    counts.merge(db, transaction).await
}
