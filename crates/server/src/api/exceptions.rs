//! Matches that are recorded and stop nothing; start at [`create`].

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::groups::ALL;
use crate::db::{Sql, sql};
use crate::http::{Call, Error, Nothing, Page, Reply, Result};
use crate::organisation::Change;
use crate::secret;
use crate::text::Line;
use crate::time::Time;

const CONDITION_BYTES: usize = 32 << 10;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Exception {
    id: String,
    pub(crate) rule_id: String,
    pub(crate) when: Option<String>,
    pub(crate) until: Option<Time>,
    pub(crate) reason: String,
    pub(crate) group_ids: Vec<String>,
    pub(crate) client_id: Option<String>,
    created_at: Time,
    author: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Terms {
    rule_id: String,
    /// A condition on the event, in CEL. Without one, every match is excepted.
    when: Option<String>,
    until: Option<Time>,
    /// It is copied to findings.
    reason: Line<1, 1024>,
    /// By default, all.
    #[serde(default)]
    group_ids: Vec<String>,
    /// Only on this client.
    client_id: Option<String>,
}

pub(super) async fn list(call: Call, _: Nothing) -> Result<Reply<Page<Exception>>> {
    let organisation = call.organisation().await?;
    Ok(call
        .paging
        .slice(&organisation.exceptions, |it| (it.rule_id.clone(), it.id.clone()))
        .map(Exception::clone)
        .into())
}

pub(super) async fn create(call: Call, terms: Terms) -> Result<Reply<Exception>> {
    let (Terms { rule_id, when, until, reason, mut group_ids, client_id }, now) =
        (terms, Time::now());
    when.as_deref().map(check_condition).transpose()?;
    if until.is_some_and(|until| until <= now) {
        return Err(Error::invalid("until", "that time has passed"));
    }
    let mut change = Change::begin(&call).await?;
    change
        .organisation
        .rules
        .holder(&rule_id)
        .ok_or_else(|| Error::invalid("rule_id", "there is no such rule"))?;
    if let Some(id) = &client_id
        && sql!("SELECT COUNT(*) FROM clients WHERE id = ?", id).value::<i64>(&mut change).await?
            == 0
    {
        return Err(Error::invalid("client_id", "there is no such client"));
    }
    group_ids.extend(group_ids.is_empty().then(|| ALL.into()));
    let (group_ids, author) =
        (change.organisation.checked_groups("group_ids", group_ids)?, change.author.name.clone());
    let exception = Exception {
        id: secret::timely_id(now),
        rule_id,
        when,
        until,
        reason: reason.0,
        group_ids,
        client_id,
        created_at: now,
        author,
    };
    Sql::insert("exceptions", &exception).run(&mut change).await?;
    change.commit("exception.create", &exception.rule_id, json!(exception)).await?;
    Ok(exception.into())
}

pub(super) async fn delete(call: Call, _: Nothing) -> Result<Reply<()>> {
    let mut change = Change::begin(&call).await?;
    let removed: Option<Exception> =
        sql!("DELETE FROM exceptions WHERE id = ? RETURNING *", &call.id)
            .first(&mut change)
            .await?;
    let removed = removed.ok_or_else(|| Error::missing("exception"))?;
    change.commit("exception.delete", &removed.rule_id, json!(removed)).await.map(Into::into)
}

/// One that a client could not compile would make it refuse its whole bundle.
fn check_condition(text: &str) -> Result<()> {
    if text.len() > CONDITION_BYTES || text.contains('\0') {
        return Err(Error::invalid(
            "when",
            format!("it must have at most {} KiB, and no NUL", CONDITION_BYTES >> 10),
        ));
    }
    let mut diagnostics = Vec::new();
    picket_cel::compile(text, &mut diagnostics);
    let Some(error) = diagnostics.iter().find(|it| it.is_error()) else { return Ok(()) };
    let help = error.help.as_ref().map(|help| format!(" ({help})")).unwrap_or_default();
    Err(Error::invalid("when", format!("{}{help}", error.message)))
}
