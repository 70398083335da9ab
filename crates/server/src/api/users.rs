//! People, their roles and their groups; start at [`User`].
//!
//! Nobody changes their own role or shuts themselves out, so there is always an owner.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::audit::{self, Author};
use crate::access::{Member, Role, login};
use crate::db::{Sql, sql};
use crate::http::{Call, Error, Nothing, Page, Reply, Result};
use crate::organisation::{Change, Organisation};
use crate::secret;
use crate::text::Line;
use crate::time::Time;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[expect(clippy::struct_field_names, reason = "the API names it")]
pub(crate) struct User {
    pub(crate) id: String,
    pub(crate) email: String,
    pub(crate) name: String,
    pub(crate) role: Role,
    /// The ids of the groups that the user and the user's clients are in.
    pub(crate) auto_groups: Vec<String>,
    /// It cannot log in, and has only the tokens that an admin gives it.
    pub(crate) is_service_user: bool,
    pub(crate) is_blocked: bool,
    created_at: Time,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Terms {
    #[schemars(email)]
    email: String,
    #[serde(default)]
    name: Line<0, 128>,
    role: Role,
    #[serde(default)]
    auto_groups: Vec<String>,
    #[serde(default)]
    is_service_user: bool,
    #[serde(default)]
    is_blocked: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Search {
    /// Part of the email or the name.
    q: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Invitation {
    /// It works once, within three days.
    url: String,
}

impl User {
    pub(crate) fn new(email: String, name: String, role: Role) -> Self {
        let (id, created_at) = (secret::id("usr"), Time::now());
        Self {
            id,
            email,
            name,
            role,
            auto_groups: Vec::new(),
            is_service_user: false,
            is_blocked: false,
            created_at,
        }
    }

    fn with(self, terms: Terms, organisation: &Organisation) -> Result<Self> {
        let Terms { name, role, is_service_user, is_blocked, .. } = terms;
        let (email, auto_groups) = (
            email(&terms.email)?,
            organisation.checked_membership("auto_groups", terms.auto_groups)?,
        );
        if organisation.user_by_email(&email).is_some_and(|other| other.id != self.id) {
            return Err(Error::conflict(format!("`{email}` is a user already")));
        }
        Ok(Self { email, name: name.0, role, auto_groups, is_service_user, is_blocked, ..self })
    }
}

/// In lower case. It also names a folder at a gateway, so the rare characters are left out.
pub(crate) fn email(text: &str) -> Result<String> {
    let text = text.trim().to_lowercase();
    let is_plain = |part: &str| {
        !part.is_empty()
            && !part.starts_with('.')
            && part.chars().all(|it| it.is_ascii_alphanumeric() || "-_.+'".contains(it))
    };
    let is_email = text.len() <= 128
        && text.split_once('@').is_some_and(|(name, host)| is_plain(name) && is_plain(host));
    is_email
        .then_some(text)
        .ok_or_else(|| Error::invalid("email", "write an address such as name@company.example"))
}

pub(super) async fn list(call: Call, Search { q }: Search) -> Result<Reply<Page<User>>> {
    let (organisation, q) = (call.organisation().await?, q.unwrap_or_default().to_lowercase());
    let users = organisation
        .users
        .values()
        .filter(|it| it.email.contains(&q) || it.name.to_lowercase().contains(&q));
    Ok(call.paging.slice(users, |it| (it.email.clone(), String::new())).map(User::clone).into())
}

pub(super) async fn read(call: Call, _: Nothing) -> Result<Reply<User>> {
    Ok(call
        .organisation()
        .await?
        .users
        .get(&call.id)
        .cloned()
        .ok_or_else(|| Error::missing("user"))?
        .into())
}

pub(super) async fn create(call: Call, terms: Terms) -> Result<Reply<User>> {
    let change = Change::begin(&call).await?;
    let user =
        User::new(String::new(), String::new(), Role::Viewer).with(terms, &change.organisation)?;
    save(&call, change, user, "user.create").await
}

pub(super) async fn update(call: Call, terms: Terms) -> Result<Reply<User>> {
    let mut change = Change::begin(&call).await?;
    let before = managed(call.member()?, &change.organisation, &call.id)?;
    let user = before.clone().with(terms, &change.organisation)?;
    let is_shut_out = user.is_blocked || user.is_service_user;
    if user.id == call.member()?.user_id
        && (user.role != before.role
            || user.is_blocked
            || user.is_service_user != before.is_service_user)
    {
        return Err(Error::forbidden("nobody changes their own role or shuts themselves out"));
    }
    // A link that an admin has made for a viewer must not come to open an owner's account.
    let ended = sql!(
        "DELETE FROM logins WHERE user_id = ? AND (? = 1 OR kind = 'link' AND ? = 1)",
        &user.id,
        is_shut_out,
        user.role > before.role
    );
    ended.run(&mut change).await?;
    save(&call, change, user, "user.update").await
}

pub(super) async fn delete(call: Call, _: Nothing) -> Result<Reply<()>> {
    let mut change = Change::begin(&call).await?;
    let user = managed(call.member()?, &change.organisation, &call.id)?;
    if user.id == call.member()?.user_id {
        return Err(Error::forbidden("nobody removes themselves"));
    }
    sql!("DELETE FROM users WHERE id = ?", &user.id).run(&mut change).await?;
    check_owners(&mut change).await?;
    change.commit("user.delete", &user.email, json!({})).await.map(Into::into)
}

pub(super) async fn invite(call: Call, _: Nothing) -> Result<Reply<Invitation>> {
    let user = managed(call.member()?, &*call.organisation().await?, &call.id)?;
    if user.is_blocked || user.is_service_user {
        return Err(Error::conflict("a user who is blocked, or a service user, cannot log in"));
    } else if call.member()?.token.is_some() && user.id == call.member()?.user_id {
        return Err(Error::forbidden("a token cannot set the password of its own user"));
    }
    let mut transaction = call.app.db.begin().await?;
    let token = login::invite((&mut transaction).into(), Some(&user.id)).await?;
    audit::note(&mut transaction, &Author::of(&call), "user.invite", &user.email, json!({}))
        .await?;
    transaction.commit().await?;
    Ok(Invitation { url: format!("{}/#/welcome?token={token}", call.url()) }.into())
}

/// The user, if the caller's role is no lower.
pub(super) fn managed(member: &Member, organisation: &Organisation, id: &str) -> Result<User> {
    let user = organisation.users.get(id).ok_or_else(|| Error::missing("user"))?;
    check_rank(member, user).map(|()| user.clone())
}

fn check_rank(member: &Member, user: &User) -> Result<()> {
    (member.role >= user.role)
        .then_some(())
        .ok_or_else(|| Error::forbidden(format!("this needs the role `{}`", user.role)))
}

async fn save(call: &Call, mut change: Change, user: User, action: &str) -> Result<Reply<User>> {
    check_rank(call.member()?, &user)?;
    Sql::save("users", &user).run(&mut change).await?;
    check_owners(&mut change).await?;
    change.commit(action, &user.email, json!(user)).await?;
    Ok(user.into())
}

/// Two owners could remove each other at once, and a service user any of them.
async fn check_owners(change: &mut Change) -> Result<()> {
    let owners = sql!(
        "SELECT COUNT(*) FROM users WHERE role = 'owner' AND is_blocked = 0 AND is_service_user = 0"
    );
    (owners.value::<i64>(change).await? > 0)
        .then_some(())
        .ok_or_else(|| Error::conflict("there must be an owner who can log in"))
}
