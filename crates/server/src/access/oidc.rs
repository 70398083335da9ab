//! Logging in with `OpenID` Connect's code flow and PKCE; start at [`start`].
//!
//! The state, the nonce and the verifier are all made from one secret in a cookie, so any replica
//! can finish what another has begun, and only in the browser that began it.

use std::sync::Arc;
use std::time::Duration;

use axum::http::header;
use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, DecodingKey, Validation};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use url::form_urlencoded::byte_serialize;

use super::attempts::{self, LOGINS_FROM_ADDRESS};
use super::login::{cookie, enter};
use crate::api::audit::{self, Author};
use crate::api::settings::Oidc;
use crate::api::users::{self, User};
use crate::app::{self, App};
use crate::db::{Sql, sql};
use crate::http::{Call, Error, Nothing, Reply, Result};
use crate::organisation::Change;
use crate::outbound::Reach;
use crate::{secret, text};

const COOKIE: &str = "picket_oidc";
const FLOW_LASTS: Duration = Duration::from_mins(10);
const PATIENCE: Duration = Duration::from_secs(15);
/// What the console is told, in its address. The log has the cause.
const FAILED: &str = "provider";
const UNKNOWN: &str = "unknown_user";

/// A provider may add parameters of its own.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct Return {
    code: Option<String>,
    state: Option<String>,
}

#[derive(Deserialize)]
struct Provider {
    issuer: String,
    authorization_endpoint: String,
    token_endpoint: String,
    jwks_uri: String,
    token_endpoint_auth_methods_supported: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct Claims {
    sub: String,
    nonce: String,
    azp: Option<String>,
    #[serde(default)]
    email: String,
    /// Some providers send it as text.
    #[serde(default)]
    email_verified: Value,
    #[serde(default)]
    name: String,
}

/// The calls to the provider, which block.
struct Flow {
    settings: Oidc,
    reach: Reach,
    redirect: String,
    seed: String,
}

pub(crate) async fn start(call: Call, _: Nothing) -> Result<Reply<()>> {
    let seed = secret::token("pko");
    let flow = Flow::new(&call, &seed).await?;
    Ok(match consult(&call.app, move || flow.authorization()).await? {
        Some(url) => Reply::from(())
            .header(header::LOCATION, url)
            .header(header::SET_COOKIE, cookie(&call, COOKIE, &seed, FLOW_LASTS)),
        None => refusal(FAILED),
    })
}

pub(crate) async fn finish(call: Call, Return { code, state }: Return) -> Result<Reply<()>> {
    let flow = Flow::new(&call, call.cookie(COOKIE).unwrap_or_default()).await?;
    let Some(code) = code.filter(|_| !flow.seed.is_empty() && state == Some(flow.derived("state")))
    else {
        return Ok(refusal(FAILED));
    };
    let settings = flow.settings.clone();
    let Some(claims) = consult(&call.app, move || flow.claims(&code)).await? else {
        return Ok(refusal(FAILED));
    };
    let Some(user) =
        user(&call, &settings, claims).await?.filter(|it| !it.is_blocked && !it.is_service_user)
    else {
        return Ok(refusal(UNKNOWN));
    };
    let reply = enter(&call, call.app.db.begin().await?, &user.id, &user.email, "oidc").await?;
    Ok(reply
        .header(header::LOCATION, "/")
        .header(header::SET_COOKIE, cookie(&call, COOKIE, "", Duration::ZERO)))
}

/// An email finds a user only the first time. From then on the provider's own id does, which cannot
/// pass to somebody else.
async fn user(call: &Call, settings: &Oidc, claims: Claims) -> Result<Option<User>> {
    let issuer = secret::fingerprint(&[&settings.issuer]);
    let subject = format!("{issuer} {}", secret::fingerprint(&[&claims.sub]));
    if let Some(user) =
        sql!("SELECT * FROM users WHERE oidc_subject = ?", &subject).first(&call.app.db).await?
    {
        return Ok(Some(user));
    }
    let is_verified =
        settings.trust_email || claims.email_verified == true || claims.email_verified == "true";
    let Some(email) = users::email(&claims.email).ok().filter(|_| is_verified) else {
        return Ok(None);
    };
    let mut change = Change::begin(call).await?;
    let user = match (change.organisation.user_by_email(&email).cloned(), settings.default_role) {
        (Some(user), _) => user,
        (None, None) => return Ok(None),
        (None, Some(role)) => {
            let user = User::new(email, text::word(&claims.name), role);
            Sql::insert("users", &user).run(&mut change).await?;
            audit::note(
                &mut change,
                &Author::named(&user.email, call),
                "user.create",
                &user.email,
                json!(user),
            )
            .await?;
            user
        }
    };
    let unbound = "UPDATE users SET oidc_subject = ? WHERE id = ? AND (oidc_subject IS NULL OR oidc_subject NOT LIKE ?)";
    let is_bound = sql!(unbound, subject, &user.id, issuer + "%").run(&mut change).await? == 1;
    change.transaction.commit().await?;
    Ok(is_bound.then_some(user))
}

async fn consult<T: Send + 'static>(
    app: &Arc<App>,
    ask: impl FnOnce() -> anyhow::Result<T> + Send + 'static,
) -> Result<Option<T>> {
    Ok(app
        .calling
        .run(ask)
        .await?
        .inspect_err(|error| {
            app::log(format_args!("a login with OpenID Connect failed: {error:#}"));
        })
        .ok())
}

fn refusal(code: &str) -> Reply<()> {
    Reply::from(()).header(header::LOCATION, format!("/#/?login_error={code}"))
}

impl Flow {
    async fn new(call: &Call, seed: &str) -> Result<Self> {
        let settings = call
            .organisation()
            .await?
            .settings
            .oidc
            .clone()
            .ok_or_else(|| Error::missing("identity provider"))?;
        LOGINS_FROM_ADDRESS.spend(&call.app.db, &attempts::network(call.address)).await?;
        let redirect = format!("{}/api/v1/auth/oidc/callback", call.url());
        Ok(Self { settings, reach: call.app.options.outbound, redirect, seed: seed.into() })
    }

    fn derived(&self, purpose: &str) -> String {
        secret::digest(&format!("{purpose} {}", self.seed))
    }

    fn authorization(&self) -> anyhow::Result<String> {
        let challenge = BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(self.derived("verifier")));
        let parameters = [
            ("response_type", "code"),
            ("scope", "openid email profile"),
            ("client_id", &self.settings.client_id),
            ("redirect_uri", &self.redirect),
            ("state", &self.derived("state")),
            ("nonce", &self.derived("nonce")),
            ("code_challenge", &challenge),
            ("code_challenge_method", "S256"),
        ];
        Ok(url::Url::parse_with_params(&self.provider()?.authorization_endpoint, parameters)?
            .into())
    }

    fn claims(&self, code: &str) -> anyhow::Result<Claims> {
        let provider = self.provider()?;
        let token = self.id_token(&provider, code)?;
        let head = jsonwebtoken::decode_header(&token)?;
        let is_shared = [Algorithm::HS256, Algorithm::HS384, Algorithm::HS512].contains(&head.alg);
        anyhow::ensure!(!is_shared, "the ID token is not signed with a published key");
        let mut validation = Validation::new(head.alg);
        validation.set_issuer(&[&provider.issuer]);
        validation.set_audience(&[&*self.settings.client_id]);
        validation.set_required_spec_claims(&["exp", "iss", "aud", "sub"]);
        // A set may hold kinds of key that are not known here.
        let keys: Value = self.get(&provider.jwks_uri)?;
        let keys = keys["keys"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|it| Jwk::deserialize(it).ok());
        let keys = keys.filter(|key| head.kid.is_none() || key.common.key_id == head.kid);
        let tries = keys.map(|key| {
            jsonwebtoken::decode::<Claims>(&token, &DecodingKey::from_jwk(&key)?, &validation)
        });
        let claims = tries
            .reduce(std::result::Result::or)
            .ok_or_else(|| anyhow::anyhow!("no key fits the ID token"))??
            .claims;
        anyhow::ensure!(claims.nonce == self.derived("nonce"), "the ID token is of another login");
        anyhow::ensure!(
            claims.azp.as_deref().is_none_or(|it| it == &*self.settings.client_id),
            "the ID token is for another client"
        );
        Ok(claims)
    }

    fn id_token(&self, provider: &Provider, code: &str) -> anyhow::Result<String> {
        let (id, secret) =
            (&*self.settings.client_id, self.settings.client_secret.as_deref().unwrap_or_default());
        let verifier = self.derived("verifier");
        let mut form = vec![
            ("grant_type", "authorization_code"),
            ("code", code),
            ("redirect_uri", &self.redirect),
            ("code_verifier", &verifier),
        ];
        let mut request =
            self.reach.agent(&provider.token_endpoint, PATIENCE).post(&provider.token_endpoint);
        let methods = provider.token_endpoint_auth_methods_supported.as_ref();
        if secret.is_empty() {
            form.push(("client_id", id));
        } else if methods.is_some_and(|all| !all.iter().any(|it| it == "client_secret_basic")) {
            form.extend([("client_id", id), ("client_secret", secret)]);
        } else {
            let pair =
                [id, secret].map(|it| byte_serialize(it.as_bytes()).collect::<String>()).join(":");
            request = request
                .header(header::AUTHORIZATION, format!("Basic {}", BASE64_STANDARD.encode(pair)));
        }
        let answer: Value = read(request.send_form(form)?)?;
        answer["id_token"]
            .as_str()
            .map(Into::into)
            .ok_or_else(|| anyhow::anyhow!("the provider gave no ID token"))
    }

    fn provider(&self) -> anyhow::Result<Provider> {
        let issuer = self.settings.issuer.trim_end_matches('/');
        let provider: Provider = self.get(&format!("{issuer}/.well-known/openid-configuration"))?;
        anyhow::ensure!(
            provider.issuer.trim_end_matches('/') == issuer,
            "the provider names another issuer"
        );
        for url in [&provider.authorization_endpoint, &provider.token_endpoint, &provider.jwks_uri]
        {
            self.reach.check(url, url)?;
        }
        Ok(provider)
    }

    fn get<T: DeserializeOwned>(&self, url: &str) -> anyhow::Result<T> {
        read(self.reach.agent(url, PATIENCE).get(url).call()?)
    }
}

fn read<T: DeserializeOwned>(mut response: ureq::http::Response<ureq::Body>) -> anyhow::Result<T> {
    anyhow::ensure!(response.status().is_success(), "the provider answered {}", response.status());
    Ok(serde_json::from_slice(&response.body_mut().read_to_vec()?)?)
}
