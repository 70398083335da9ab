//! Who changed what; start at [`note`]. A line is written in the transaction of its change.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::access::Caller;
use crate::db::{Cell, On, Sql, sql};
use crate::http::{Call, Page, Reply, Result};
use crate::secret;
use crate::time::Time;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub(super) struct AuditEntry {
    id: String,
    time: Time,
    /// An email, with the name of the token if one was used.
    author: String,
    address: String,
    /// Such as `rule.update`.
    action: String,
    target: String,
    /// What was set. It never has a secret.
    details: Map<String, Value>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Search {
    /// Part of the author, the action or the target.
    q: Option<String>,
    since: Option<Time>,
    until: Option<Time>,
}

pub(crate) struct Author {
    pub(crate) name: String,
    address: String,
}

impl Author {
    pub(crate) fn of(call: &Call) -> Self {
        let name = if let Caller::Member(member) = &call.caller {
            member.signature()
        } else {
            String::new()
        };
        Self::named(&name, call)
    }

    /// For somebody who was not known when the call came.
    pub(crate) fn named(name: &str, call: &Call) -> Self {
        Self { name: name.into(), address: call.address.to_string() }
    }

    pub(crate) fn command_line() -> Self {
        Self { name: "the command line".into(), address: String::new() }
    }
}

pub(crate) async fn note(
    on: impl Into<On<'_>>,
    author: &Author,
    action: &str,
    target: &str,
    details: Value,
) -> Result<()> {
    let (time, Author { name, address }) = (Time::now(), author);
    let entry = AuditEntry {
        id: secret::timely_id(time),
        time,
        author: name.clone(),
        address: address.clone(),
        action: action.into(),
        target: target.into(),
        details: serde_json::from_str(&picket_records::mask(&details.to_string()))
            .unwrap_or_default(),
    };
    Sql::insert("audit", &entry).run(on).await.map(drop)
}

/// Runs a statement that changes no bundle, with its line. It says whether there was a row to change.
pub(super) async fn noted(
    call: &Call,
    statement: Sql,
    action: &str,
    target: &str,
    details: Value,
) -> Result<bool> {
    let mut transaction = call.app.db.begin().await?;
    let is_changed = statement.run(&mut transaction).await? > 0;
    if is_changed {
        note(&mut transaction, &Author::of(call), action, target, details).await?;
        transaction.commit().await?;
    }
    Ok(is_changed)
}

pub(super) async fn list(
    call: Call,
    Search { q, since, until }: Search,
) -> Result<Reply<Page<AuditEntry>>> {
    let rows = sql!("SELECT * FROM audit WHERE true")
        .and("id >= ?", since.map(Time::key))
        .and("id < ?", until.map(Time::key))
        .and(
            r"lower(author || ' ' || action || ' ' || target) LIKE ? ESCAPE '\'",
            q.as_deref().map(Cell::containing),
        );
    call.paging.newest(rows, &call.app.db, |it: &AuditEntry| &it.id).await.map(Into::into)
}
