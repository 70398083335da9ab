//! Tokens for the API and for gateways; start at [`create`].

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::users;
use crate::access::{API_TOKEN, Role, Scope};
use crate::db::{Sql, sql};
use crate::http::{Call, Error, Nothing, Page, Reply, Result};
use crate::organisation::Change;
use crate::secret::{self, Hashed, Shown};
use crate::text::Name;
use crate::time::{DAY, Time};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub(super) struct Token {
    id: String,
    name: String,
    user_id: String,
    role: Role,
    scopes: Vec<Scope>,
    created_at: Time,
    expires_at: Time,
    /// With the API. A gateway does not tell.
    last_used_at: Option<Time>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Terms {
    name: Name,
    /// No higher than that of whoever asks, which it is by default.
    role: Option<Role>,
    /// By default, all that whoever asks has, but for `gateway`.
    scopes: Option<Vec<Scope>>,
    /// In days.
    #[schemars(range(min = 1, max = 365))]
    expires_in: u32,
    /// An admin can make one for somebody else.
    user_id: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Search {
    user_id: Option<String>,
}

pub(super) async fn list(call: Call, Search { user_id }: Search) -> Result<Reply<Page<Token>>> {
    let member = call.member()?;
    let rows = sql!("SELECT * FROM tokens WHERE true")
        .and("user_id = ?", user_id)
        .and("user_id = ?", (member.role < Role::Admin).then_some(&member.user_id))
        .and("id > ?", call.paging.after_id())
        .then(sql!("ORDER BY id LIMIT ?", call.paging.wanted()));
    Ok(call
        .paging
        .page(rows.all(&call.app.db).await?, |it: &Token| (it.id.clone(), String::new()))
        .into())
}

/// A token can make none that could do more than itself, or for longer.
pub(super) async fn create(call: Call, terms: Terms) -> Result<Reply<Shown<Token>>> {
    let (member, now) = (call.member()?, Time::now());
    let own = member.token.as_ref().map_or(Scope::ALL, |it| &it.scopes);
    let mut scopes = terms
        .scopes
        .unwrap_or_else(|| own.iter().copied().filter(|it| *it != Scope::Gateway).collect());
    scopes.sort();
    scopes.dedup();
    let role = terms.role.unwrap_or(member.role);
    if !(1..=365).contains(&terms.expires_in) {
        return Err(Error::invalid("expires_in", "it must be from 1 to 365 days"));
    } else if scopes.is_empty() {
        return Err(Error::invalid("scopes", "name at least one"));
    } else if role > member.role || scopes.iter().any(|it| !own.contains(it)) {
        return Err(Error::forbidden("a token cannot have a role or a scope that its maker lacks"));
    }
    let mut change = Change::begin(&call).await?;
    let user_id = terms.user_id.unwrap_or_else(|| member.user_id.clone());
    let (user, role) =
        manager_of(&call, &change, &user_id).map(|user| (user.email, role.min(user.role)))?;
    let expires_at = now.after(DAY * terms.expires_in);
    let expires_at = member.token.as_ref().map_or(expires_at, |it| it.expires_at.min(expires_at));
    let token = Token {
        id: secret::id("tok"),
        name: terms.name.0,
        user_id,
        role,
        scopes,
        created_at: now,
        expires_at,
        last_used_at: None,
    };
    let shown = Shown::new(API_TOKEN, token);
    Sql::insert("tokens", &Hashed::of(&shown)).run(&mut change).await?;
    change
        .commit("token.create", &format!("{} of {user}", shown.item.name), json!(shown.item))
        .await?;
    Ok(shown.into())
}

pub(super) async fn delete(call: Call, _: Nothing) -> Result<Reply<()>> {
    let mut change = Change::begin(&call).await?;
    let token: Option<Token> =
        sql!("DELETE FROM tokens WHERE id = ? RETURNING *", &call.id).first(&mut change).await?;
    let token = token.ok_or_else(|| Error::missing("token"))?;
    let user = manager_of(&call, &change, &token.user_id)?;
    change
        .commit("token.delete", &format!("{} of {}", token.name, user.email), json!({}))
        .await
        .map(Into::into)
}

/// The user, if that is the caller or the caller may manage them.
fn manager_of(call: &Call, change: &Change, user_id: &str) -> Result<users::User> {
    let member = call.member()?;
    match change.organisation.users.get(user_id) {
        Some(user) if user.id == member.user_id => Ok(user.clone()),
        _ if member.role < Role::Admin => {
            Err(Error::forbidden("somebody else's tokens need the role `admin`"))
        }
        _ => users::managed(member, &change.organisation, user_id),
    }
}
