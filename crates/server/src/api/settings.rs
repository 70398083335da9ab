//! What an owner sets for the whole organisation; start at [`Settings`].
//!
//! A secret is never given back. One that is left out stays, unless its address changes: it would
//! otherwise go to whoever is named next.

use picket_event::words;
use picket_fleet::protocol::OnError;
use picket_rules::policy::is_host;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::access::Role;
use crate::db::sql;
use crate::http::{Call, Error, Nothing, Reply, Result};
use crate::organisation::Change;
use crate::text::{Line, Name, word};

const DAYS: std::ops::RangeInclusive<u32> = 1..=3650;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    /// For an action that a client cannot judge.
    pub(crate) on_error: OnError,
    /// The same for one that is past a limit.
    pub(crate) on_limit: OnError,
    /// The hosts that the fleet's scripts may call.
    pub(crate) script_hosts: Vec<String>,
    pub(crate) retention: Retention,
    pub(crate) assistant: Option<Assistant>,
    pub(crate) oidc: Option<Oidc>,
    /// For the report on usage. The first that fits a model counts.
    pub(crate) prices: Vec<Price>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[expect(clippy::struct_field_names, reason = "each says its unit")]
pub(crate) struct Retention {
    #[schemars(range(min = 1, max = 3650))]
    pub(crate) findings_days: u32,
    /// With their sessions.
    #[schemars(range(min = 1, max = 3650))]
    pub(crate) observations_days: u32,
    #[schemars(range(min = 1, max = 3650))]
    pub(crate) audit_days: u32,
}

words! {
    #[derive(Serialize, Deserialize, JsonSchema)]
    #[serde(rename_all = "lowercase")]
    pub(crate) enum ModelApi {
        OpenAi = "openai",
        Anthropic = "anthropic",
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Assistant {
    pub(crate) api: ModelApi,
    pub(crate) url: String,
    pub(crate) model: Name,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) key: Option<Line<0, 4096>>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Oidc {
    pub(crate) issuer: String,
    pub(crate) client_id: Line<1, 512>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) client_secret: Option<Line<0, 4096>>,
    /// That of somebody who is not a user yet. Without one, they are turned away.
    pub(crate) default_role: Option<Role>,
    /// Believe an email without `email_verified`, which some providers never send.
    #[serde(default)]
    pub(crate) trust_email: bool,
}

/// Of a million tokens, in any one currency.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Price {
    /// A pattern of `UPSTREAM/MODEL`.
    pub(crate) model: Name,
    #[schemars(range(min = 0, max = 1_000_000))]
    pub(crate) input: f64,
    #[schemars(range(min = 0, max = 1_000_000))]
    pub(crate) output: f64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            on_error: OnError::Open,
            on_limit: OnError::Ask,
            script_hosts: Vec::new(),
            retention: Retention { findings_days: 90, observations_days: 7, audit_days: 365 },
            assistant: None,
            oidc: None,
            prices: Vec::new(),
        }
    }
}

impl Settings {
    fn without_secrets(mut self) -> Self {
        self.assistant.iter_mut().for_each(|it| it.key = None);
        self.oidc.iter_mut().for_each(|it| it.client_secret = None);
        self
    }

    fn check(&self, call: &Call) -> Result<()> {
        let (reach, Retention { findings_days, observations_days, audit_days }) =
            (call.app.options.outbound, self.retention);
        self.assistant.iter().try_for_each(|it| reach.check("assistant.url", &it.url))?;
        self.oidc.iter().try_for_each(|it| reach.check("oidc.issuer", &it.issuer))?;
        if let Some(host) = self.script_hosts.iter().find(|it| !is_host(it)) {
            Err(Error::invalid(
                "script_hosts",
                format!("`{}` is not a host such as `hooks.example` or `*.example`", word(host)),
            ))
        } else if ![findings_days, observations_days, audit_days]
            .iter()
            .all(|days| DAYS.contains(days))
        {
            Err(Error::invalid(
                "retention",
                format!("each must be from {} to {} days", DAYS.start(), DAYS.end()),
            ))
        } else if self.oidc.as_ref().is_some_and(|it| it.default_role > Some(Role::Analyst)) {
            Err(Error::invalid("oidc.default_role", "it must be `viewer` or `analyst`"))
        } else if !self
            .prices
            .iter()
            .flat_map(|it| [it.input, it.output])
            .all(|price| (0.0..=1e6).contains(&price))
        {
            Err(Error::invalid("prices", "each must be from 0 to 1,000,000"))
        } else {
            Ok(())
        }
    }
}

pub(super) async fn read(call: Call, _: Nothing) -> Result<Reply<Settings>> {
    Ok(call.organisation().await?.settings.clone().without_secrets().into())
}

pub(super) async fn update(call: Call, mut settings: Settings) -> Result<Reply<Settings>> {
    settings.check(&call)?;
    let mut change = Change::begin(&call).await?;
    let Settings { assistant, oidc, .. } = change.organisation.settings.clone();
    if let Some((new, old)) =
        settings.assistant.as_mut().zip(assistant).filter(|(new, old)| new.url == old.url)
    {
        new.key = new.key.take().or(old.key);
    }
    if let Some((new, old)) =
        settings.oidc.as_mut().zip(oidc).filter(|(new, old)| new.issuer == old.issuer)
    {
        new.client_secret = new.client_secret.take().or(old.client_secret);
    }
    sql!("UPDATE organisation SET settings = ?", json!(settings)).run(&mut change).await?;
    let shown = settings.without_secrets();
    change.commit("settings.update", "settings", json!(shown)).await?;
    Ok(shown.into())
}
