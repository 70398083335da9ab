//! The enrolled machines; start at [`Client`].

use std::collections::BTreeMap;
use std::time::Duration;

use picket_event::words;
use picket_fleet::protocol::{AgentStatus, ClientKind, ClientStatus, Mode, RuleStatus};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::audit;
use super::groups::ALL;
use crate::bundle;
use crate::db::{Cell, Db, Sql, sql};
use crate::http::{Call, Error, Nothing, Page, Reply, Result};
use crate::organisation::{Change, Organisation};
use crate::time::Time;

/// `last_seen` may be a minute and a half behind for a client that polls as it should.
const OFFLINE_AFTER: Duration = Duration::from_mins(3);

words! {
    #[derive(Default)]
    #[derive(Serialize, Deserialize, JsonSchema)]
    #[serde(rename_all = "snake_case")]
    pub(crate) enum Health {
        #[default]
        Healthy = "healthy",
        /// An agent is not guarded, a rule has failed, or it tells of a problem.
        Degraded = "degraded",
        /// It has not taken the bundle on offer.
        Refused = "refused",
        Offline = "offline",
        Revoked = "revoked",
    }
}

/// A row of `clients`, without the hash of its token.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Client {
    pub(crate) id: String,
    pub(crate) hostname: String,
    pub(crate) os: String,
    pub(crate) kind: ClientKind,
    pub(crate) version: String,
    pub(crate) user_id: Option<String>,
    pub(crate) groups: Vec<String>,
    pub(crate) ephemeral: bool,
    pub(crate) revoked: bool,
    pub(crate) created_at: Time,
    pub(crate) last_seen: Time,
    pub(crate) reported_health: Health,
    pub(crate) status: ClientStatus,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Client")]
pub(super) struct Shown {
    id: String,
    hostname: String,
    os: String,
    kind: ClientKind,
    /// Picket's.
    version: String,
    user_id: Option<String>,
    user_email: Option<String>,
    /// The ids of those that it was put in. It is in its user's too.
    groups: Vec<String>,
    ephemeral: bool,
    created_at: Time,
    last_seen: Time,
    connected: bool,
    health: Health,
    /// That of the bundle in force, and whether a sync would bring no other.
    bundle_version: Option<u64>,
    is_up_to_date: bool,
    /// Why it has not taken the bundle on offer.
    refusal: Option<String>,
    capabilities: Vec<String>,
    agents: Vec<AgentStatus>,
    /// The custom rules that it has, and any other that does not run or has failed.
    rules: Vec<RuleStatus>,
    problems: Vec<String>,
    /// The mode of each rule that its next bundle has. A list of clients leaves them out.
    #[serde(skip_serializing_if = "Option::is_none")]
    modes: Option<BTreeMap<String, Mode>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Search {
    /// Part of the host name.
    q: Option<String>,
    health: Option<Health>,
    kind: Option<ClientKind>,
    group_id: Option<String>,
    user_id: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Terms {
    groups: Vec<String>,
    user_id: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub(super) struct HealthCount {
    pub(super) health: Health,
    pub(super) clients: i64,
}

impl Shown {
    fn of(client: Client, organisation: &Organisation) -> Self {
        let is_up_to_date = client.status.bundle_digest == bundle::digest(organisation, &client);
        let Client {
            id,
            hostname,
            os,
            kind,
            version,
            user_id,
            groups,
            ephemeral,
            created_at,
            last_seen,
            ..
        } = client;
        let ClientStatus { bundle_version, refusal, capabilities, agents, rules, problems, .. } =
            client.status;
        let connected = !client.revoked && last_seen >= Time::now().before(OFFLINE_AFTER);
        let health = match (client.revoked, connected) {
            (true, _) => Health::Revoked,
            (_, false) => Health::Offline,
            (_, true) => client.reported_health,
        };
        let user_email = organisation.user(user_id.as_ref()).map(|it| it.email.clone());
        Self {
            id,
            hostname,
            os,
            kind,
            version,
            user_id,
            user_email,
            groups,
            ephemeral,
            created_at,
            last_seen,
            connected,
            health,
            bundle_version,
            is_up_to_date,
            refusal,
            capabilities,
            agents,
            rules,
            problems,
            modes: None,
        }
    }
}

/// What [`Shown::of`] works out, for a query.
fn health() -> Sql {
    let end = Time::now().before(OFFLINE_AFTER);
    sql!(
        "CASE WHEN revoked = 1 THEN 'revoked' WHEN last_seen < ? THEN 'offline' ELSE reported_health END",
        end
    )
}

/// Each health, even if no client has it.
pub(super) async fn by_health(db: &Db) -> Result<Vec<HealthCount>> {
    let counts: Vec<(Health, i64)> = sql!("SELECT")
        .then(health())
        .then(sql!(", COUNT(*) FROM clients GROUP BY 1"))
        .all(db)
        .await?;
    let count = |&health| HealthCount {
        health,
        clients: counts.iter().find(|it| it.0 == health).map_or(0, |it| it.1),
    };
    Ok(Health::ALL.iter().map(count).collect())
}

pub(super) async fn list(call: Call, search: Search) -> Result<Reply<Page<Shown>>> {
    let in_group = r#"("groups" LIKE ? ESCAPE '\' OR user_id IN (SELECT id FROM users WHERE auto_groups LIKE ? ESCAPE '\'))"#;
    let mut rows = sql!("SELECT * FROM clients WHERE true")
        .and(r"lower(hostname) LIKE ? ESCAPE '\'", search.q.as_deref().map(Cell::containing))
        .and("kind = ?", search.kind.map(ClientKind::as_str))
        .and("user_id = ?", search.user_id)
        .and(in_group, search.group_id.filter(|id| id != ALL).as_deref().map(Cell::listing));
    if let Some(wanted) = search.health {
        rows = rows.then(sql!("AND ? =", wanted.as_str())).then(health());
    }
    if let Some((hostname, id)) = &call.paging.after {
        rows = rows.then(sql!("AND (hostname, id) > (?, ?)", hostname, id));
    }
    let rows = rows
        .then(sql!("ORDER BY hostname, id LIMIT ?", call.paging.wanted()))
        .all(&call.app.db)
        .await?;
    let (page, organisation) = (
        call.paging.page(rows, |it: &Client| (it.hostname.clone(), it.id.clone())),
        call.organisation().await?,
    );
    Ok(page.map(|it| Shown::of(it, &organisation)).into())
}

pub(super) async fn read(call: Call, _: Nothing) -> Result<Reply<Shown>> {
    let (client, organisation) = (find(&call).await?, call.organisation().await?);
    let modes = Some(bundle::content(&organisation, &client).modes);
    Ok(Shown { modes, ..Shown::of(client, &organisation) }.into())
}

pub(super) async fn update(call: Call, Terms { groups, user_id }: Terms) -> Result<Reply<Shown>> {
    let (client, mut change) = (find(&call).await?, Change::begin(&call).await?);
    let groups = change.organisation.checked_membership("groups", groups)?;
    change.organisation.check_user(user_id.as_ref())?;
    sql!(
        "UPDATE clients SET \"groups\" = ?, user_id = ? WHERE id = ?",
        json!(groups),
        user_id.as_ref(),
        &client.id
    )
    .run(&mut change)
    .await?;
    let details = json!({"id": client.id, "groups": change.organisation.group_names(&groups), "user_id": user_id});
    change.commit("client.update", &client.hostname, details).await?;
    read(call, Nothing {}).await
}

/// The machine goes on enforcing its last bundle.
pub(super) async fn revoke(call: Call, _: Nothing) -> Result<Reply<Shown>> {
    let Client { id, hostname, .. } = find(&call).await?;
    let revocation = sql!("UPDATE clients SET revoked = 1 WHERE id = ? AND revoked = 0", &id);
    audit::noted(&call, revocation, "client.revoke", &hostname, json!({"id": id})).await?;
    read(call, Nothing {}).await
}

pub(super) async fn delete(call: Call, _: Nothing) -> Result<Reply<()>> {
    let (Client { id, hostname, .. }, mut change) =
        (find(&call).await?, Change::begin(&call).await?);
    sql!("DELETE FROM exceptions WHERE client_id = ?", &id).run(&mut change).await?;
    sql!("DELETE FROM clients WHERE id = ?", &id).run(&mut change).await?;
    change.commit("client.delete", &hostname, json!({"id": id})).await.map(Into::into)
}

async fn find(call: &Call) -> Result<Client> {
    sql!("SELECT * FROM clients WHERE id = ?", &call.id)
        .first(&call.app.db)
        .await?
        .ok_or_else(|| Error::missing("client"))
}
