//! Filters, which give rules and grants to some of a group's machines; start at [`Terms`].

use picket_event::{SOURCE_AGENTS, words};
use picket_fleet::protocol::{ClientKind, Limits, McpGrant};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::clients::Client;
use crate::db::{Sql, sql};
use crate::http::{Call, Error, Nothing, Page, Reply, Result};
use crate::organisation::{Change, Organisation};
use crate::secret;
use crate::text::{Name, Note, word};

words! {
    #[derive(Serialize, Deserialize, JsonSchema)]
    #[serde(rename_all = "snake_case")]
    pub(crate) enum Os {
        #[serde(alias = "Linux")]
        Linux = "linux",
        #[serde(alias = "Darwin")]
        Macos = "macos",
        #[serde(alias = "Windows")]
        Windows = "windows",
    }
}

/// In each list but `groups`, `guardrails`, `models` and `mcp`, none means any.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "FilterTerms")]
pub(crate) struct Terms {
    pub(crate) name: Name,
    #[serde(default)]
    description: Note,
    #[serde(default = "yes")]
    pub(crate) enabled: bool,
    #[serde(default)]
    r#type: ClientKind,
    /// Their ids. At a gateway they are the callers' groups.
    pub(crate) groups: Vec<String>,
    /// The ids of custom rules.
    #[serde(default)]
    pub(crate) guardrails: Vec<String>,
    #[serde(default)]
    os: Vec<Os>,
    /// Values of `event.source_agent`, such as `claude-code`.
    #[serde(default)]
    pub(crate) agents: Vec<String>,
    /// For a gateway, which needs at least one: patterns of `UPSTREAM/MODEL`.
    #[serde(default)]
    pub(crate) models: Vec<Name>,
    #[serde(default)]
    pub(crate) limits: Limits,
    #[serde(default)]
    pub(crate) mcp: Vec<McpGrant>,
    /// The host names of the gateways that it is for.
    #[serde(default)]
    gateways: Vec<Name>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct StoredFilter {
    pub(crate) id: String,
    pub(crate) revision: i64,
    pub(crate) terms: Terms,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Filter {
    id: String,
    revision: i64,
    #[serde(flatten)]
    terms: Terms,
}

pub(super) fn yes() -> bool {
    true
}

impl From<&StoredFilter> for Filter {
    fn from(it: &StoredFilter) -> Self {
        Self { id: it.id.clone(), revision: it.revision, terms: it.terms.clone() }
    }
}

impl Terms {
    /// Whether it is for such a machine, whatever groups that is in.
    pub(crate) fn covers(&self, client: &Client) -> bool {
        self.enabled
            && self.r#type == client.kind
            && (self.os.is_empty() || self.os.iter().any(|os| os.as_str() == client.os))
            && (self.gateways.is_empty()
                || self.gateways.iter().any(|name| name.eq_ignore_ascii_case(&client.hostname)))
    }

    fn checked(mut self, organisation: &Organisation) -> Result<Self> {
        self.groups = organisation.checked_groups("groups", self.groups)?;
        let is_custom =
            |id: &&String| organisation.rules.get(id).is_some_and(|it| it.built_in.is_none());
        let limits = [self.limits.requests_per_minute, self.limits.tokens_per_day];
        let has_grants = !self.models.is_empty()
            || !self.mcp.is_empty()
            || !self.gateways.is_empty()
            || limits != [None; 2];
        if let Some(id) = self.guardrails.iter().find(|id| !is_custom(id)) {
            Err(Error::invalid(
                "guardrails",
                format!("`{}` is no custom rule; a default one is for every client", word(id)),
            ))
        } else if let Some(agent) =
            self.agents.iter().find(|it| !SOURCE_AGENTS.contains(&it.as_str()))
        {
            Err(Error::invalid(
                "agents",
                format!("`{}` is not one of {}", word(agent), SOURCE_AGENTS.join(", ")),
            ))
        } else if self.groups.is_empty() {
            Err(Error::invalid("groups", "name at least one"))
        } else if limits.contains(&Some(0)) {
            Err(Error::invalid("limits", "a limit must be at least 1"))
        } else if self.r#type == ClientKind::Gateway && self.models.is_empty() {
            Err(Error::invalid(
                "models",
                "a filter for gateways must grant at least one, such as `anthropic/*`",
            ))
        } else if self.r#type == ClientKind::Endpoint && has_grants {
            Err(Error::invalid(
                "type",
                "`models`, `limits`, `mcp` and `gateways` are only for the type `gateway`",
            ))
        } else {
            Ok(self)
        }
    }
}

pub(super) async fn list(call: Call, _: Nothing) -> Result<Reply<Page<Filter>>> {
    let organisation = call.organisation().await?;
    Ok(call
        .paging
        .slice(&organisation.filters, |it| (it.terms.name.to_lowercase(), it.id.clone()))
        .map(Filter::from)
        .into())
}

pub(super) async fn read(call: Call, _: Nothing) -> Result<Reply<Filter>> {
    Ok(reply(find(&*call.organisation().await?, &call.id)?))
}

pub(super) async fn create(call: Call, terms: Terms) -> Result<Reply<Filter>> {
    save(
        Change::begin(&call).await?,
        StoredFilter { id: secret::id("flt"), revision: 1, terms },
        "filter.create",
    )
    .await
}

pub(super) async fn update(call: Call, terms: Terms) -> Result<Reply<Filter>> {
    let change = Change::begin(&call).await?;
    let revision = find(&change.organisation, &call.id)?.revision;
    call.check_revision(revision, "somebody")?;
    save(change, StoredFilter { id: call.id, revision: revision + 1, terms }, "filter.update").await
}

pub(super) async fn delete(call: Call, _: Nothing) -> Result<Reply<()>> {
    let mut change = Change::begin(&call).await?;
    let filter = find(&change.organisation, &call.id)?.clone();
    call.check_revision(filter.revision, "somebody")?;
    sql!("DELETE FROM filters WHERE id = ?", &filter.id).run(&mut change).await?;
    change.commit("filter.delete", &filter.terms.name, json!(filter.terms)).await.map(Into::into)
}

fn find<'o>(organisation: &'o Organisation, id: &str) -> Result<&'o StoredFilter> {
    organisation.filters.iter().find(|it| it.id == id).ok_or_else(|| Error::missing("filter"))
}

async fn save(mut change: Change, mut filter: StoredFilter, action: &str) -> Result<Reply<Filter>> {
    filter.terms = filter.terms.checked(&change.organisation)?;
    Sql::save("filters", &filter).run(&mut change).await?;
    change.commit(action, &filter.terms.name, json!(filter.terms)).await?;
    Ok(reply(&filter))
}

fn reply(filter: &StoredFilter) -> Reply<Filter> {
    Reply::from(Filter::from(filter)).at_revision(filter.revision)
}
