//! Logging in with a password, and the links that set one; start at [`login`].

use std::time::Duration;

use axum::http::header;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::attempts::{
    self, LOGINS_FROM_ADDRESS, LOGINS_OF_ACCOUNT, LOGINS_OF_ACCOUNT_FROM_ADDRESS,
};
use super::{COOKIE, Role, logged_in, password};
use crate::api::audit::{self, Author};
use crate::api::users::{self, User};
use crate::app::App;
use crate::db::{On, Sql, Transaction, sql};
use crate::http::{Call, Error, Nothing, Reply, Result};
use crate::organisation::Change;
use crate::secret;
use crate::text::Name;
use crate::time::{DAY, Time};

const LOGIN_LASTS: Duration = Duration::from_hours(12);
const INVITATION_LASTS: Duration = DAY.saturating_mul(3);

/// What the console needs before anything else.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Welcome {
    /// Whoever is logged in.
    user: Option<User>,
    has_owner: bool,
    has_oidc: bool,
    /// The server's, as clients should be told it.
    url: String,
    version: &'static str,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Credentials {
    email: String,
    password: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Setup {
    /// From the link that the server has printed.
    token: String,
    email: String,
    name: Name,
    password: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Acceptance {
    /// From an invitation's link.
    token: String,
    password: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct NewPassword {
    current_password: String,
    password: String,
}

pub(crate) async fn welcome(call: Call, _: Nothing) -> Result<Reply<Welcome>> {
    let (member, organisation) = (logged_in(&call).await?, call.organisation().await?);
    Ok(Welcome {
        user: member.and_then(|it| organisation.users.get(&it.user_id).cloned()),
        has_owner: organisation.owners() > 0,
        has_oidc: organisation.settings.oidc.is_some(),
        url: call.url(),
        version: env!("CARGO_PKG_VERSION"),
    }
    .into())
}

pub(crate) async fn login(
    call: Call,
    Credentials { email, password }: Credentials,
) -> Result<Reply<()>> {
    let email = email.trim().to_lowercase();
    let user_id = prove(&call, &email, password).await?;
    enter(&call, call.app.db.begin().await?, &user_id, &email, "password").await
}

pub(crate) async fn logout(call: Call, _: Nothing) -> Result<Reply<()>> {
    let hash = secret::digest(call.cookie(COOKIE).unwrap_or_default());
    sql!("DELETE FROM logins WHERE hash = ?", hash).run(&call.app.db).await?;
    Ok(Reply::from(()).header(header::SET_COOKIE, cookie(&call, COOKIE, "", Duration::ZERO)))
}

pub(crate) async fn setup(
    call: Call,
    Setup { token, email, name, password }: Setup,
) -> Result<Reply<()>> {
    LOGINS_FROM_ADDRESS.spend(&call.app.db, &attempts::network(call.address)).await?;
    let user = User::new(users::email(&email)?, name.0, Role::Owner);
    let hash = password::hash(&call.app, password).await?;
    let mut change = Change::begin(&call).await?;
    if spend_link(&mut change.transaction, &token).await?.is_some()
        || change.organisation.owners() > 0
    {
        return Err(spent());
    }
    Sql::insert("users", &user).run(&mut change).await?;
    set_password(&mut change.transaction, &user.id, hash).await?;
    let author = Author::named(&user.email, &call);
    audit::note(&mut change.transaction, &author, "user.create", &user.email, json!(user)).await?;
    enter(&call, change.transaction, &user.id, &user.email, "setup").await
}

pub(crate) async fn accept(
    call: Call,
    Acceptance { token, password }: Acceptance,
) -> Result<Reply<()>> {
    LOGINS_FROM_ADDRESS.spend(&call.app.db, &attempts::network(call.address)).await?;
    let hash = password::hash(&call.app, password).await?;
    let mut transaction = call.app.db.begin().await?;
    let user_id = spend_link(&mut transaction, &token).await?.ok_or_else(spent)?;
    let email = sql!(
        "SELECT email FROM users WHERE id = ? AND is_blocked = 0 AND is_service_user = 0",
        &user_id
    );
    let email: String = email.values(&mut transaction).await?.pop().ok_or_else(spent)?;
    set_password(&mut transaction, &user_id, hash).await?;
    enter(&call, transaction, &user_id, &email, "invitation").await
}

/// Every other login of the user's ends.
pub(crate) async fn change_password(call: Call, new: NewPassword) -> Result<Reply<()>> {
    let member = call.member()?;
    let hash = password::hash(&call.app, new.password).await?;
    prove(&call, &member.email, new.current_password).await?;
    let mut transaction = call.app.db.begin().await?;
    set_password(&mut transaction, &member.user_id, hash).await?;
    enter(&call, transaction, &member.user_id, &member.email, "new password").await
}

/// The token of a link that creates the owner, unless there is one.
pub(crate) async fn invite_owner(app: &App) -> Result<Option<String>> {
    if app.organisation.get(&app.db, None).await?.owners() > 0 {
        return Ok(None);
    }
    invite((&app.db).into(), None).await.map(Some)
}

/// The token of a link for a user who is locked out, by whoever can reach the database.
pub(crate) async fn reset(app: &App, email: &str) -> Result<String> {
    let (email, mut transaction) = (email.trim().to_lowercase(), app.db.begin().await?);
    let id: Option<String> =
        sql!("SELECT id FROM users WHERE email = ?", &email).values(&mut transaction).await?.pop();
    let token =
        invite((&mut transaction).into(), Some(&id.ok_or_else(|| Error::missing("user"))?)).await?;
    audit::note(&mut transaction, &Author::command_line(), "user.invite", &email, json!({}))
        .await?;
    transaction.commit().await?;
    Ok(token)
}

/// The token of a link that works once. A user's earlier ones no longer do.
pub(crate) async fn invite(mut on: On<'_>, user_id: Option<&str>) -> Result<String> {
    sql!("DELETE FROM logins WHERE kind = 'link' AND user_id = ?", user_id).run(&mut on).await?;
    issue(on, "link", user_id, INVITATION_LASTS).await
}

/// Logs the user in, and commits.
pub(super) async fn enter(
    call: &Call,
    mut transaction: Transaction,
    user_id: &str,
    email: &str,
    how: &str,
) -> Result<Reply<()>> {
    let token = issue((&mut transaction).into(), "cookie", Some(user_id), LOGIN_LASTS).await?;
    audit::note(
        &mut transaction,
        &Author::named(email, call),
        "login.succeed",
        email,
        json!({"by": how}),
    )
    .await?;
    transaction.commit().await?;
    Ok(Reply::from(()).header(header::SET_COOKIE, cookie(call, COOKIE, &token, LOGIN_LASTS)))
}

/// It is `Lax`, so that it comes along when an identity provider sends the browser back.
pub(super) fn cookie(call: &Call, name: &str, value: &str, age: Duration) -> String {
    let secure = if call.url().starts_with("https:") { "; Secure" } else { "" };
    format!("{name}={value}; Path=/; Max-Age={}; HttpOnly; SameSite=Lax{secure}", age.as_secs())
}

/// The id of the user whose password it is.
async fn prove(call: &Call, email: &str, password: String) -> Result<String> {
    let (db, network) = (&call.app.db, attempts::network(call.address));
    let both = format!("{network} {email}");
    LOGINS_FROM_ADDRESS.spend(db, &network).await?;
    LOGINS_OF_ACCOUNT_FROM_ADDRESS.spend(db, &both).await?;
    LOGINS_OF_ACCOUNT.spend(db, email).await?;
    let user = sql!(
        "SELECT id, password_hash FROM users WHERE email = ? AND is_blocked = 0 AND is_service_user = 0",
        email
    );
    let (id, hash): (Option<String>, Option<Option<String>>) = user.first(db).await?.unzip();
    let is_right = password::verify(&call.app, password, hash.flatten()).await?;
    match id {
        Some(id) if is_right => {
            LOGINS_OF_ACCOUNT_FROM_ADDRESS.forgive(db, &both).await?;
            LOGINS_OF_ACCOUNT.forgive(db, email).await?;
            return Ok(id);
        }
        // What is no account's name may be a password in the wrong field.
        Some(_) => {
            audit::note(db, &Author::named(email, call), "login.fail", email, json!({})).await?;
        }
        None => {}
    }
    Err(Error::new(403, "invalid_login", "the email or the password is wrong"))
}

async fn issue(on: On<'_>, kind: &str, user_id: Option<&str>, life: Duration) -> Result<String> {
    let token = secret::token("pkl");
    let (hash, expires_at) = (secret::digest(&token), Time::now().after(life));
    sql!(
        "INSERT INTO logins (hash, kind, user_id, expires_at) VALUES (?, ?, ?, ?)",
        hash,
        kind,
        user_id,
        expires_at
    )
    .run(on)
    .await?;
    Ok(token)
}

/// The id of the link's user. The link for the owner has none.
async fn spend_link(transaction: &mut Transaction, token: &str) -> Result<Option<String>> {
    let hash = secret::digest(token.trim());
    let link = sql!(
        "DELETE FROM logins WHERE hash = ? AND kind = 'link' AND expires_at > ? RETURNING user_id",
        hash,
        Time::now()
    );
    link.values(transaction).await?.pop().ok_or_else(spent)
}

async fn set_password(transaction: &mut Transaction, user_id: &str, hash: String) -> Result<()> {
    sql!("UPDATE users SET password_hash = ? WHERE id = ?", hash, user_id)
        .run(&mut *transaction)
        .await?;
    sql!("DELETE FROM logins WHERE user_id = ?", user_id).run(transaction).await.map(drop)
}

fn spent() -> Error {
    Error::new(403, "invalid_link", "this link is wrong, has expired or has been used")
}
