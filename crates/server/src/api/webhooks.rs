//! The receivers that are told of findings; start at [`create`]. [`crate::webhooks`] delivers.

use picket_event::words;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::filters::yes;
use crate::db::{Bulk, Sql, sql};
use crate::http::{Call, Error, Nothing, Page, Reply, Result};
use crate::ingest::DELIVERIES;
use crate::organisation::{Change, Organisation};
use crate::secret::{self, Shown};
use crate::text::Name;
use crate::time::Time;

const SECRET: &str = "pkw";
const MOST: usize = 20;

words! {
    #[derive(Serialize, Deserialize, JsonSchema)]
    pub(crate) enum WebhookEvent {
        #[serde(rename = "agent.finding_created")]
        FindingCreated = "agent.finding_created",
        #[serde(rename = "agent.action_blocked")]
        ActionBlocked = "agent.action_blocked",
    }
}

words! {
    #[derive(Serialize, Deserialize, JsonSchema)]
    #[serde(rename_all = "snake_case")]
    pub(crate) enum DeliveryState {
        Pending = "pending",
        Delivered = "delivered",
        Failed = "failed",
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Webhook {
    pub(crate) id: String,
    name: String,
    pub(crate) url: String,
    pub(crate) events: Vec<WebhookEvent>,
    pub(crate) enabled: bool,
    created_at: Time,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Terms {
    name: Name,
    url: String,
    events: Vec<WebhookEvent>,
    #[serde(default = "yes")]
    enabled: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub(super) struct Delivery {
    /// As in `X-Picket-Event-Id`.
    id: String,
    event: String,
    created_at: Time,
    state: DeliveryState,
    attempts: i64,
    /// The last status, or why there was none.
    answer: String,
}

impl Webhook {
    fn new(
        call: &Call,
        id: String,
        created_at: Time,
        Terms { name, url, events, enabled }: Terms,
    ) -> Result<Self> {
        call.app.options.outbound.check("url", &url)?;
        if events.is_empty() {
            return Err(Error::invalid("events", "name at least one"));
        }
        Ok(Self { id, name: name.0, url, events, enabled, created_at })
    }

    /// The rest of its address may be a secret.
    fn details(&self) -> serde_json::Value {
        json!({"host": self.url.split(['/', '?', '#']).nth(2), "events": self.events, "enabled": self.enabled})
    }
}

pub(super) async fn list(call: Call, _: Nothing) -> Result<Reply<Page<Webhook>>> {
    let organisation = call.organisation().await?;
    Ok(call
        .paging
        .slice(&organisation.webhooks, |it| (it.name.to_lowercase(), it.id.clone()))
        .map(Webhook::clone)
        .into())
}

pub(super) async fn read(call: Call, _: Nothing) -> Result<Reply<Webhook>> {
    find(&*call.organisation().await?, &call.id).map(Into::into)
}

pub(super) async fn create(call: Call, terms: Terms) -> Result<Reply<Shown<Webhook>>> {
    let (webhook, mut change) =
        (Webhook::new(&call, secret::id("whk"), Time::now(), terms)?, Change::begin(&call).await?);
    if change.organisation.webhooks.len() >= MOST {
        return Err(Error::conflict(format!("there can be {MOST} webhooks")));
    }
    let shown = Shown::new(SECRET, webhook);
    Sql::insert("webhooks", &shown).run(&mut change).await?;
    change.commit("webhook.create", &shown.item.name, shown.item.details()).await?;
    Ok(shown.into())
}

pub(super) async fn update(call: Call, terms: Terms) -> Result<Reply<Webhook>> {
    let mut change = Change::begin(&call).await?;
    let Webhook { id, created_at, .. } = find(&change.organisation, &call.id)?;
    let webhook = Webhook::new(&call, id, created_at, terms)?;
    Sql::save("webhooks", &webhook).run(&mut change).await?;
    change.commit("webhook.update", &webhook.name, webhook.details()).await?;
    Ok(webhook.into())
}

/// Its deliveries are never tried again, and expire.
pub(super) async fn delete(call: Call, _: Nothing) -> Result<Reply<()>> {
    let mut change = Change::begin(&call).await?;
    let webhook = find(&change.organisation, &call.id)?;
    sql!("DELETE FROM webhooks WHERE id = ?", &webhook.id).run(&mut change).await?;
    change.commit("webhook.delete", &webhook.name, webhook.details()).await.map(Into::into)
}

pub(super) async fn renew(call: Call, _: Nothing) -> Result<Reply<Shown<Webhook>>> {
    let mut change = Change::begin(&call).await?;
    let shown = Shown::new(SECRET, find(&change.organisation, &call.id)?);
    Sql::save("webhooks", &shown).run(&mut change).await?;
    change.commit("webhook.renew", &shown.item.name, json!({})).await?;
    Ok(shown.into())
}

pub(super) async fn test(call: Call, _: Nothing) -> Result<Reply<()>> {
    let (webhook, db) = (find(&*call.organisation().await?, &call.id)?, &call.app.db);
    if !webhook.enabled {
        return Err(Error::conflict("the webhook is switched off"));
    }
    let (mut rows, mut transaction) = (Bulk::new(&DELIVERIES), db.begin().await?);
    rows.add(crate::webhooks::delivery(
        &webhook.id,
        "webhook.test",
        &json!({"name": webhook.name}),
    ));
    rows.insert(db, &mut transaction).await?;
    transaction.commit().await?;
    call.app.deliveries.notify_one();
    Ok(().into())
}

pub(super) async fn deliveries(call: Call, _: Nothing) -> Result<Reply<Page<Delivery>>> {
    let webhook = find(&*call.organisation().await?, &call.id)?;
    let rows = sql!(
        "SELECT id, event, created_at, state, attempts, answer FROM deliveries WHERE webhook_id = ?",
        webhook.id
    );
    call.paging.newest(rows, &call.app.db, |it: &Delivery| &it.id).await.map(Into::into)
}

fn find(organisation: &Organisation, id: &str) -> Result<Webhook> {
    organisation
        .webhooks
        .iter()
        .find(|it| it.id == id)
        .cloned()
        .ok_or_else(|| Error::missing("webhook"))
}
