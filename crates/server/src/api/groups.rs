//! Groups of clients and users, to which rules are given; start at [`Group`].

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::db::{Cell, Db, Sql, sql};
use crate::http::{Call, Error, Nothing, Page, Reply, Result};
use crate::organisation::{Change, Organisation};
use crate::secret;
use crate::text::{Name, Note};
use crate::time::Time;

/// The id of the group that everybody is in. It has no row.
pub(crate) const ALL: &str = "all";

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct StoredGroup {
    pub(crate) id: String,
    pub(crate) name: String,
    description: String,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Group {
    #[serde(flatten)]
    stored: StoredGroup,
    /// The clients that are in it themselves or by their user.
    peers_count: i64,
    users_count: usize,
    /// The custom rules that it has, directly or by a filter.
    rule_ids: Vec<String>,
    /// The ids of the clients that were put in it. A list of groups leaves them out.
    #[serde(skip_serializing_if = "Option::is_none")]
    peers: Option<Vec<String>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Terms {
    name: Name,
    #[serde(default)]
    description: Note,
    /// The ids of its clients. If it is left out, they stay.
    peers: Option<Vec<String>>,
}

impl StoredGroup {
    pub(crate) fn all() -> Self {
        Self {
            id: ALL.into(),
            name: "All".into(),
            description: "Every client and every user".into(),
        }
    }
}

impl Group {
    fn of(group: &StoredGroup, organisation: &Organisation, sizes: &HashMap<String, i64>) -> Self {
        let id = &group.id;
        let filters: Vec<_> = organisation
            .filters
            .iter()
            .filter(|it| it.terms.enabled && it.terms.groups.contains(id))
            .collect();
        let rules = organisation.rules.iter().filter(|rule| {
            rule.group_ids().contains(id)
                || filters.iter().any(|it| it.terms.guardrails.contains(rule.id))
        });
        Self {
            stored: group.clone(),
            peers_count: sizes.get(id).copied().unwrap_or(0),
            users_count: organisation
                .users
                .values()
                .filter(|it| id == ALL || it.auto_groups.contains(id))
                .count(),
            rule_ids: rules.map(|it| it.id.clone()).collect(),
            peers: None,
        }
    }
}

pub(super) async fn list(call: Call, _: Nothing) -> Result<Reply<Page<Group>>> {
    let organisation = call.organisation().await?;
    let sizes = sizes(&call.app.db, &organisation).await?;
    let order = |it: &&StoredGroup| {
        (if it.id == ALL { String::new() } else { it.name.to_lowercase() }, it.id.clone())
    };
    Ok(call
        .paging
        .slice(organisation.groups.values(), order)
        .map(|it| Group::of(it, &organisation, &sizes))
        .into())
}

pub(super) async fn read(call: Call, _: Nothing) -> Result<Reply<Group>> {
    let (organisation, db) = (call.organisation().await?, &call.app.db);
    let group = organisation.groups.get(&call.id).ok_or_else(|| Error::missing("group"))?;
    let peers = sql!(
        r#"SELECT id FROM clients WHERE "groups" LIKE ? ESCAPE '\' ORDER BY id"#,
        Cell::listing(&group.id)
    );
    let peers = Some(peers.values(db).await?);
    Ok(Group { peers, ..Group::of(group, &organisation, &sizes(db, &organisation).await?) }.into())
}

pub(super) async fn create(call: Call, terms: Terms) -> Result<Reply<Group>> {
    let change = Change::begin(&call).await?;
    save(Call { id: secret::id("grp"), ..call }, change, terms, "group.create").await
}

pub(super) async fn update(call: Call, terms: Terms) -> Result<Reply<Group>> {
    let change = Change::begin(&call).await?;
    changeable(&change.organisation, &call.id)?;
    save(call, change, terms, "group.update").await
}

/// Its members leave it. A rule that was given to it would silently reach nobody, so that is refused.
pub(super) async fn delete(call: Call, _: Nothing) -> Result<Reply<()>> {
    let mut change = Change::begin(&call).await?;
    let (organisation, id) = (Arc::clone(&change.organisation), &call.id);
    let name = &changeable(&organisation, id)?.name;
    let keys = r"SELECT name FROM enrollment_keys WHERE auto_groups LIKE ? ESCAPE '\' AND revoked = 0 AND expires_at > ?
        AND (usage_limit = 0 OR used_times < usage_limit)";
    let keys: Vec<String> = sql!(keys, Cell::listing(id), Time::now()).values(&mut change).await?;
    let rules = organisation
        .rules
        .iter()
        .filter(|it| it.group_ids().contains(id))
        .map(|it| ("the rule", &**it.id));
    let filters = organisation
        .filters
        .iter()
        .filter(|it| it.terms.groups.contains(id))
        .map(|it| ("the filter", &*it.terms.name));
    let exceptions = organisation
        .exceptions
        .iter()
        .filter(|it| it.group_ids.contains(id))
        .map(|it| ("an exception to", &*it.rule_id));
    let user = rules
        .chain(filters)
        .chain(exceptions)
        .chain(keys.iter().map(|it| ("the enrolment key", &**it)))
        .next();
    if let Some((kind, user)) = user {
        return Err(Error::conflict(format!("`{name}` is used by {kind} `{user}`")));
    }
    set_peers(&mut change, id, &[]).await?;
    for mut user in organisation
        .users
        .values()
        .filter(|it| it.auto_groups.contains(id))
        .cloned()
        .collect::<Vec<_>>()
    {
        user.auto_groups.retain(|its| its != id);
        Sql::save("users", &user).run(&mut change).await?;
    }
    sql!("DELETE FROM \"groups\" WHERE id = ?", id).run(&mut change).await?;
    change.commit("group.delete", name, json!({})).await.map(Into::into)
}

fn changeable<'o>(organisation: &'o Organisation, id: &str) -> Result<&'o StoredGroup> {
    let group = organisation.groups.get(id).ok_or_else(|| Error::missing("group"))?;
    (id != ALL).then_some(group).ok_or_else(|| Error::conflict("the group `All` is fixed"))
}

async fn save(
    call: Call,
    mut change: Change,
    Terms { name, description, peers }: Terms,
    action: &str,
) -> Result<Reply<Group>> {
    let is_taken =
        |it: &StoredGroup| it.id != call.id && it.name.to_lowercase() == name.to_lowercase();
    if change.organisation.groups.values().any(is_taken) {
        return Err(Error::conflict(format!("there is a group `{}` already", &*name)));
    }
    let group = StoredGroup { id: call.id.clone(), name: name.0, description: description.0 };
    Sql::save("groups", &group).run(&mut change).await?;
    if let Some(peers) = &peers {
        set_peers(&mut change, &group.id, peers).await?;
    }
    change
        .commit(action, &group.name, json!({"description": group.description, "peers": peers}))
        .await?;
    read(call, Nothing {}).await
}

async fn set_peers(change: &mut Change, group: &String, peers: &[String]) -> Result<()> {
    let mut wanted: BTreeSet<_> = peers.iter().collect();
    let clients: Vec<(String, Vec<String>)> =
        sql!("SELECT id, \"groups\" FROM clients ORDER BY id").all(&mut *change).await?;
    for (id, mut groups) in clients {
        match (wanted.remove(&id), groups.binary_search(group)) {
            (true, Err(place)) => groups.insert(place, group.clone()),
            (false, Ok(place)) => _ = groups.remove(place),
            _ => continue,
        }
        sql!("UPDATE clients SET \"groups\" = ? WHERE id = ?", json!(groups), id)
            .run(&mut *change)
            .await?;
    }
    wanted.first().map_or(Ok(()), |id| {
        Err(Error::invalid("peers", format!("there is no client `{}`", crate::text::word(id))))
    })
}

/// How many clients that are not revoked each group has, by its id.
async fn sizes(db: &Db, organisation: &Organisation) -> Result<HashMap<String, i64>> {
    let kinds =
        sql!("SELECT \"groups\", user_id, COUNT(*) FROM clients WHERE revoked = 0 GROUP BY 1, 2");
    let mut sizes = HashMap::new();
    for (mut groups, user_id, count) in kinds.all::<(Vec<String>, Option<String>, i64)>(db).await? {
        groups.extend(
            organisation
                .user(user_id.as_ref())
                .into_iter()
                .flat_map(|it| it.auto_groups.clone())
                .chain([ALL.into()]),
        );
        groups.sort();
        groups.dedup();
        for id in groups {
            *sizes.entry(id).or_default() += count;
        }
    }
    Ok(sizes)
}

/// The condition that a row's `client_id` or its `user_id` is of this group.
pub(super) fn having(group: Option<&str>) -> Sql {
    let Some(pattern) = group.filter(|id| *id != ALL).map(Cell::listing) else {
        return Sql::default();
    };
    sql!(
        r#"AND (client_id IN (SELECT id FROM clients WHERE "groups" LIKE ? ESCAPE '\')
           OR user_id IN (SELECT id FROM users WHERE auto_groups LIKE ? ESCAPE '\'))"#,
        pattern.clone(),
        pattern,
    )
}
