//! The keys with which clients enrol; start at [`create`].

use std::time::Duration;

use picket_fleet::protocol::ClientKind;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::audit;
use crate::db::{Db, Sql, Transaction, sql};
use crate::http::{Call, Error, Nothing, Page, Reply, Result};
use crate::organisation::Change;
use crate::secret::{self, Hashed, Shown};
use crate::text::Name;
use crate::time::{DAY, Time, WEEK};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum KeyType {
    OneOff,
    #[default]
    Reusable,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub(super) struct EnrollmentKey {
    id: String,
    pub(super) name: String,
    r#type: KeyType,
    /// What it enrols. A gateway is told of users, so a key for endpoints enrols none.
    pub(super) kind: ClientKind,
    /// 0 means none.
    usage_limit: u32,
    used_times: i64,
    /// The ids of the groups that its clients join.
    pub(super) auto_groups: Vec<String>,
    /// Whose its clients are.
    pub(super) user_id: Option<String>,
    /// Its clients are removed after ten minutes offline.
    pub(super) ephemeral: bool,
    revoked: bool,
    created_at: Time,
    expires_at: Time,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Terms {
    name: Name,
    #[serde(default)]
    r#type: KeyType,
    #[serde(default)]
    kind: ClientKind,
    /// In seconds: from 1 to 365 days, and by default 7.
    #[schemars(range(min = 86_400, max = 31_536_000))]
    expires_in: Option<u32>,
    #[serde(default)]
    usage_limit: u32,
    #[serde(default)]
    auto_groups: Vec<String>,
    user_id: Option<String>,
    #[serde(default)]
    ephemeral: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Amendment {
    /// It cannot be undone.
    #[serde(default)]
    revoked: bool,
    auto_groups: Option<Vec<String>>,
}

pub(super) async fn list(call: Call, _: Nothing) -> Result<Reply<Page<EnrollmentKey>>> {
    let rows = sql!("SELECT * FROM enrollment_keys WHERE true");
    call.paging.newest(rows, &call.app.db, |it: &EnrollmentKey| &it.id).await.map(Into::into)
}

pub(super) async fn read(call: Call, _: Nothing) -> Result<Reply<EnrollmentKey>> {
    find(&call.app.db, &call.id).await.map(Into::into)
}

pub(super) async fn create(call: Call, terms: Terms) -> Result<Reply<Shown<EnrollmentKey>>> {
    let Terms { name, r#type, kind, user_id, ephemeral, .. } = terms;
    let (life, now) =
        (terms.expires_in.map_or(WEEK, |seconds| Duration::from_secs(seconds.into())), Time::now());
    if !(DAY..=DAY * 365).contains(&life) {
        return Err(Error::invalid(
            "expires_in",
            "it is in seconds, and must be from 1 to 365 days",
        ));
    }
    let mut change = Change::begin(&call).await?;
    change.organisation.check_user(user_id.as_ref())?;
    let key = EnrollmentKey {
        id: secret::timely_id(now),
        name: name.0,
        r#type,
        kind,
        usage_limit: if r#type == KeyType::OneOff { 1 } else { terms.usage_limit },
        used_times: 0,
        auto_groups: change.organisation.checked_membership("auto_groups", terms.auto_groups)?,
        user_id,
        ephemeral,
        revoked: false,
        created_at: now,
        expires_at: now.after(life),
    };
    let shown = Shown::new("pke", key);
    Sql::insert("enrollment_keys", &Hashed::of(&shown)).run(&mut change).await?;
    change.commit("key.create", &shown.item.name, json!(shown.item)).await?;
    Ok(shown.into())
}

pub(super) async fn update(
    call: Call,
    Amendment { revoked, auto_groups }: Amendment,
) -> Result<Reply<EnrollmentKey>> {
    let mut change = Change::begin(&call).await?;
    let groups = auto_groups
        .map(|ids| change.organisation.checked_membership("auto_groups", ids))
        .transpose()?;
    let key = sql!(
        "UPDATE enrollment_keys SET revoked = revoked | ?, auto_groups = COALESCE(?, auto_groups) WHERE id = ? RETURNING *",
        revoked,
        json!(groups),
        &call.id,
    );
    let key: EnrollmentKey = key.first(&mut change).await?.ok_or_else(|| Error::missing("key"))?;
    change.commit(if revoked { "key.revoke" } else { "key.update" }, &key.name, json!(key)).await?;
    Ok(key.into())
}

pub(super) async fn delete(call: Call, _: Nothing) -> Result<Reply<()>> {
    let key = find(&call.app.db, &call.id).await?;
    audit::noted(
        &call,
        sql!("DELETE FROM enrollment_keys WHERE id = ?", &key.id),
        "key.delete",
        &key.name,
        json!({}),
    )
    .await?;
    Ok(().into())
}

/// Counts one use of the key with this secret, if it has one left.
pub(super) async fn spend(transaction: &mut Transaction, key: &str) -> Result<EnrollmentKey> {
    let spent = sql!(
        "UPDATE enrollment_keys SET used_times = used_times + 1
         WHERE hash = ? AND revoked = 0 AND expires_at > ? AND (usage_limit = 0 OR used_times < usage_limit) RETURNING *",
        secret::digest(key),
        Time::now(),
    );
    spent.first(transaction).await?.ok_or_else(|| {
        Error::new(403, "invalid_key", "the key is wrong, revoked, expired or used up")
    })
}

async fn find(db: &Db, id: &str) -> Result<EnrollmentKey> {
    sql!("SELECT * FROM enrollment_keys WHERE id = ?", id)
        .first(db)
        .await?
        .ok_or_else(|| Error::missing("key"))
}
