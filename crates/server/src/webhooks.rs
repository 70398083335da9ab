//! Delivers webhooks, at least once; start at [`run`].
//!
//! A delivery is a row that is written with its finding. A replica claims it by putting it off for a
//! while, so one that dies leaves it to the others.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::Sha256;
use ureq::Agent;

use crate::api::alerts::Alert;
use crate::api::webhooks::{DeliveryState, WebhookEvent};
use crate::app::App;
use crate::db::{Cell, sql};
use crate::http::Result;
use crate::ingest::Outcome;
use crate::organisation::Organisation;
use crate::time::Time;
use crate::{metrics, secret};

const POLL: Duration = Duration::from_secs(1);
const PATIENCE: Duration = Duration::from_secs(10);
const CLAIMED_FOR: Duration = Duration::from_mins(2);
/// So many go to one receiver at once.
const AT_ONCE: usize = 8;
/// The seconds after each failure. One more gives it up, some 21 hours after the first.
const WAITS: [u64; 9] = [1, 5, 30, 120, 600, 1800, 7200, 21_600, 43_200];

#[derive(Deserialize)]
struct Due {
    id: String,
    event: String,
    body: String,
    attempts: usize,
    url: String,
    secret: String,
}

/// The rows of `deliveries` that tell of a new finding.
pub(crate) fn announcing(alert: &Alert, organisation: &Organisation) -> Vec<Vec<Cell>> {
    let is_block = alert.finding.outcome == Outcome::Blocked;
    let events =
        [Some(WebhookEvent::FindingCreated), is_block.then_some(WebhookEvent::ActionBlocked)];
    let mut rows = Vec::new();
    for webhook in organisation.webhooks.iter().filter(|it| it.enabled) {
        let wanted = events.iter().flatten().filter(|it| webhook.events.contains(it));
        rows.extend(wanted.map(|event| delivery(&webhook.id, event.as_str(), alert)));
    }
    rows
}

/// A row of `deliveries` that is due now.
pub(crate) fn delivery(webhook_id: &str, event: &str, data: &impl Serialize) -> Vec<Cell> {
    let (now, state) = (Time::now(), DeliveryState::Pending.as_str());
    let id = secret::timely_id(now);
    let body = json!({"id": id, "type": event, "created_at": now, "data": data}).to_string();
    vec![
        id.into(),
        webhook_id.into(),
        event.into(),
        body.into(),
        now.into(),
        now.into(),
        Cell::Int(0),
        state.into(),
        "".into(),
    ]
}

/// Each receiver has a task of its own, so a slow one delays no other.
pub(crate) async fn run(app: Arc<App>) {
    let busy = Arc::new(Mutex::new(HashSet::new()));
    loop {
        _ = tokio::time::timeout(POLL, app.deliveries.notified()).await;
        let Ok(organisation) = app.organisation.get(&app.db, None).await else { continue };
        for webhook in organisation.webhooks.iter().filter(|it| it.enabled) {
            let (app, busy, id) = (Arc::clone(&app), Arc::clone(&busy), webhook.id.clone());
            if busy.lock().unwrap_or_else(PoisonError::into_inner).insert(id.clone()) {
                let agent = app.options.outbound.agent(&webhook.url, PATIENCE);
                tokio::spawn(async move {
                    while matches!(send_some(&app, &agent, &id).await, Ok(true)) {}
                    busy.lock().unwrap_or_else(PoisonError::into_inner).remove(&id);
                });
            }
        }
    }
}

/// Says whether any was delivered.
async fn send_some(app: &Arc<App>, agent: &Agent, webhook_id: &str) -> Result<bool> {
    let now = Time::now();
    let ids: Vec<String> = sql!(
        "SELECT id FROM deliveries WHERE webhook_id = ? AND due_at <= ? ORDER BY due_at LIMIT ?",
        webhook_id,
        now,
        AT_ONCE
    )
    .values(&app.db)
    .await?;
    if ids.is_empty() {
        return Ok(false);
    }
    let claim = sql!(
        "UPDATE deliveries SET due_at = ?, attempts = attempts + 1 WHERE due_at <= ? AND id IN",
        now.after(CLAIMED_FOR),
        now
    )
    .list(ids);
    let claim = claim.then(sql!(
        "AND webhook_id IN (SELECT id FROM webhooks WHERE enabled = 1) RETURNING id, event, body, attempts,
         (SELECT url FROM webhooks WHERE webhooks.id = ?) AS url, (SELECT secret FROM webhooks WHERE webhooks.id = ?) AS secret",
        webhook_id,
        webhook_id,
    ));
    let claimed: Vec<Due> = claim.all(&app.db).await?;
    let attempts = claimed.into_iter().map(|due| attempt(Arc::clone(app), agent.clone(), due));
    let outcomes = attempts.collect::<tokio::task::JoinSet<_>>().join_all().await;
    Ok(outcomes.iter().any(|it| matches!(it, Ok(DeliveryState::Delivered))))
}

async fn attempt(app: Arc<App>, agent: Agent, due: Due) -> Result<DeliveryState> {
    let (id, attempts) = (due.id.clone(), due.attempts);
    let status = tokio::task::spawn_blocking(move || post(&agent, &due))
        .await
        .map_err(crate::http::Error::fault)?;
    let may_mend = status.as_ref().map_or(true, |status| matches!(status, 408 | 429 | 500..));
    let wait =
        WAITS.get(attempts - 1).filter(|_| may_mend).map(|seconds| Duration::from_secs(*seconds));
    let state = match (&status, wait) {
        (Ok(200..300), _) => DeliveryState::Delivered,
        (_, Some(_)) => DeliveryState::Pending,
        (_, None) => DeliveryState::Failed,
    };
    app.metrics.count_outcome(metrics::DELIVERIES, state.as_str(), 1);
    let answer = status.map_or_else(
        |error| crate::text::word(&error.into_io().to_string()),
        |status| status.to_string(),
    );
    let due_at = wait.map(|wait| Time::now().after(wait));
    sql!(
        "UPDATE deliveries SET state = ?, answer = ?, due_at = ? WHERE id = ?",
        state.as_str(),
        answer,
        due_at,
        id
    )
    .run(&app.db)
    .await?;
    Ok(state)
}

/// Only the status is read, so a webhook shows nobody what some inner server says.
fn post(
    agent: &Agent,
    Due { id, event, body, url, secret, .. }: &Due,
) -> std::result::Result<u16, ureq::Error> {
    let timestamp = Time::now().seconds();
    let mut signature =
        Hmac::<Sha256>::new_from_slice(secret.as_bytes()).expect("any length will do");
    signature.update(format!("{timestamp}.{body}").as_bytes());
    let request = agent
        .post(url)
        .content_type("application/json")
        .header("x-picket-event", event)
        .header("x-picket-event-id", id);
    let request = request
        .header("x-picket-timestamp", timestamp)
        .header("x-picket-signature", hex::encode(signature.finalize().into_bytes()));
    Ok(request.send(body)?.status().as_u16())
}
