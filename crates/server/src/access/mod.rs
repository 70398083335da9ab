//! Who calls, and whether they may; start at [`admit`].

pub(crate) mod attempts;
pub(crate) mod login;
pub(crate) mod oidc;
mod password;

use std::time::Duration;

use axum::http::{HeaderName, Method, header};
use picket_event::words;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::clients::Client;
use crate::db::sql;
use crate::http::{Access, Call, Error, Result};
use crate::secret;
use crate::time::Time;

pub(crate) const COOKIE: &str = "picket_login";
/// What tokens start with.
pub(crate) const API_TOKEN: &str = "pkt";
pub(crate) const CLIENT_TOKEN: &str = "pkc";
/// When a token was last used is written no more often than this.
pub(crate) const SEEN_EVERY: Duration = Duration::from_mins(1);

words! {
    /// Each may do all that those before it may.
    #[derive(Serialize, Deserialize, JsonSchema)]
    #[serde(rename_all = "snake_case")]
    pub(crate) enum Role {
        Viewer = "viewer",
        Analyst = "analyst",
        Admin = "admin",
        Owner = "owner",
    }
}

words! {
    /// A part of the API that a token may use. With `gateway` it is a key for the fleet's gateways.
    #[derive(Serialize, Deserialize, JsonSchema)]
    #[serde(rename_all = "snake_case")]
    pub(crate) enum Scope {
        Rules = "rules",
        Fleet = "fleet",
        Findings = "findings",
        Users = "users",
        Audit = "audit",
        Settings = "settings",
        Metrics = "metrics",
        Gateway = "gateway",
    }
}

pub(crate) enum Caller {
    Nobody,
    Member(Member),
    /// With the organisation's serial, which the same query has read.
    Client(Box<Client>, i64),
}

/// A person, or a token that acts for one.
#[derive(Clone, Debug)]
pub(crate) struct Member {
    pub(crate) user_id: String,
    pub(crate) email: String,
    pub(crate) role: Role,
    pub(crate) token: Option<Grant>,
}

/// What a token allows.
#[derive(Clone, Debug)]
pub(crate) struct Grant {
    pub(crate) name: String,
    pub(crate) scopes: Vec<Scope>,
    pub(crate) expires_at: Time,
}

pub(crate) async fn admit(call: &Call, access: Access, method: &Method) -> Result<Caller> {
    let bearer = call.header(&header::AUTHORIZATION).map(|value| {
        value
            .split_once(' ')
            .filter(|it| it.0.eq_ignore_ascii_case("bearer"))
            .map_or("", |it| it.1.trim())
    });
    if bearer.is_none() && !method.is_safe() && is_from_another_site(call) {
        return Err(Error::new(403, "cross_site", "a page of another site may not do this"));
    }
    let caller = match bearer {
        _ if access == Access::Anybody => return Ok(Caller::Nobody),
        Some(token) if token.starts_with(CLIENT_TOKEN) => client(call, token).await?,
        Some(token) => holder(call, token).await?.map(Caller::Member),
        None => logged_in(call).await?.map(Caller::Member),
    };
    let caller = caller.ok_or_else(|| {
        Error::new(
            401,
            "invalid_token",
            "the token or the login is missing, wrong, revoked or expired",
        )
    })?;
    match (access, &caller) {
        (Access::Member(role, _), Caller::Member(it)) if it.role < role => {
            Err(Error::forbidden(format!("this needs the role `{role}`")))
        }
        (Access::Member(_, scope), Caller::Member(Member { token: Some(it), .. }))
            if !it.scopes.contains(&scope) =>
        {
            Err(Error::forbidden(format!("this needs a token with the scope `{scope}`")))
        }
        (Access::Member(..), Caller::Member(_)) | (Access::Client, Caller::Client(..)) => {
            Ok(caller)
        }
        (Access::Client, _) => Err(Error::forbidden("this needs a client's token")),
        _ => Err(Error::forbidden("a client's token serves only to sync")),
    }
}

/// The cookie is `SameSite`, but another port or a sibling domain is the same site.
fn is_from_another_site(call: &Call) -> bool {
    if let Some(site) = call.header(&HeaderName::from_static("sec-fetch-site")) {
        return site != "same-origin";
    }
    call.header(&header::ORIGIN).is_some_and(|origin| origin != call.url())
}

/// The person whose cookie the request has.
pub(crate) async fn logged_in(call: &Call) -> Result<Option<Member>> {
    let Some(cookie) = call.cookie(COOKIE) else { return Ok(None) };
    let row = sql!(
        "SELECT users.id, email, role FROM logins JOIN users ON users.id = user_id
         WHERE hash = ? AND kind = 'cookie' AND expires_at > ? AND is_blocked = 0 AND is_service_user = 0",
        secret::digest(cookie),
        Time::now(),
    );
    Ok(row.first(&call.app.db).await?.map(|(user_id, email, role)| Member {
        user_id,
        email,
        role,
        token: None,
    }))
}

/// A token can do no more than its user can now.
async fn holder(call: &Call, token: &str) -> Result<Option<Member>> {
    let (db, hash, now) = (&call.app.db, secret::digest(token), Time::now());
    let row = sql!(
        "SELECT users.id, email, users.role, tokens.role, tokens.name, scopes, expires_at, last_used_at
         FROM tokens JOIN users ON users.id = user_id WHERE hash = ? AND expires_at > ? AND is_blocked = 0",
        &hash,
        now,
    );
    let Some((user_id, email, own, granted, name, scopes, expires_at, used)) =
        row.first(db).await?
    else {
        return Ok(None);
    };
    if Option::<Time>::is_none_or(used, |used| used < now.before(SEEN_EVERY)) {
        sql!("UPDATE tokens SET last_used_at = ? WHERE hash = ?", now, hash).run(db).await?;
    }
    Ok(Some(Member {
        user_id,
        email,
        role: Role::min(own, granted),
        token: Some(Grant { name, scopes, expires_at }),
    }))
}

async fn client(call: &Call, token: &str) -> Result<Option<Caller>> {
    let row = sql!(
        "SELECT id, hostname, os, kind, user_id, \"groups\", last_seen, (SELECT serial FROM organisation)
         FROM clients WHERE hash = ? AND revoked = 0",
        secret::digest(token),
    );
    let Some((id, hostname, os, kind, user_id, groups, last_seen, serial)) =
        row.first(&call.app.db).await?
    else {
        return Ok(None);
    };
    let now = Time::now();
    if now.before(SEEN_EVERY) > last_seen {
        sql!("UPDATE clients SET last_seen = ? WHERE id = ?", now, &id).run(&call.app.db).await?;
    }
    let client = Client { id, hostname, os, kind, user_id, groups, ..Client::default() };
    Ok(Some(Caller::Client(client.into(), serial)))
}

impl Member {
    /// As the audit log has it.
    pub(crate) fn signature(&self) -> String {
        self.token
            .as_ref()
            .map_or_else(|| self.email.clone(), |it| format!("{} (token {})", self.email, it.name))
    }
}
