//! Stores what clients upload; start at [`Ingest::store`].
//!
//! One task writes, and takes all the uploads that wait into one transaction. So the cost of a commit
//! and of each counter is shared, and the busier a replica is, the more it shares. An upload is
//! answered only once it is committed.

mod parcel;
mod tables;

use std::collections::HashSet;
use std::sync::Arc;

use picket_event::words;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::{Notify, mpsc, oneshot};

pub(crate) use self::parcel::{Finding, Parcel};
use self::tables::{ACTIVITY, ALERTS, OBSERVATIONS, SESSIONS, USAGE, USAGE_RECEIPTS};
pub(crate) use self::tables::{ALERT_COUNTS, DELIVERIES, Span, counted};
use crate::db::{Bulk, Db, Table, Transaction, sql};
use crate::http::{Error, Result};

/// A transaction takes no more uploads once it has so many events.
const EVENTS: usize = 2000;
/// Each event has a row in one of these, which tells whether it is new.
const KEPT: [&Table; 3] = [&ALERTS, &OBSERVATIONS, &USAGE_RECEIPTS];
/// These count only the events that are.
const MERGED: [&Table; 4] = [&SESSIONS, &ACTIVITY, &USAGE, &ALERT_COUNTS];

words! {
    #[derive(Serialize, Deserialize, JsonSchema)]
    #[serde(rename_all = "snake_case")]
    pub(crate) enum Severity {
        Info = "info",
        Low = "low",
        Medium = "medium",
        High = "high",
        Critical = "critical",
    }
}

words! {
    /// What Picket did about a finding's action.
    #[derive(Serialize, Deserialize, JsonSchema)]
    #[serde(rename_all = "snake_case")]
    pub(crate) enum Outcome {
        Excepted = "excepted",
        Reported = "reported",
        Redacted = "redacted",
        Asked = "asked",
        Blocked = "blocked",
    }
}

impl From<picket_event::Severity> for Severity {
    fn from(severity: picket_event::Severity) -> Self {
        Self::parse(severity.as_str()).unwrap_or(Self::Info)
    }
}

type Job = (Vec<Parcel>, oneshot::Sender<Result<()>>);

pub(crate) struct Ingest(mpsc::UnboundedSender<Job>);

impl Ingest {
    /// What waits is bounded by the room for bodies, which each upload keeps until it is answered.
    pub(crate) fn start(db: Db, deliveries: Arc<Notify>) -> Self {
        let (sender, mut jobs) = mpsc::unbounded_channel::<Job>();
        tokio::spawn(async move {
            while let Some((mut parcels, first)) = jobs.recv().await {
                let mut waiting = vec![first];
                while parcels.len() < EVENTS
                    && let Ok((more, next)) = jobs.try_recv()
                {
                    parcels.extend(more);
                    waiting.push(next);
                }
                let outcome = write(&db, parcels).await;
                if matches!(outcome, Ok(true)) {
                    deliveries.notify_one();
                }
                for upload in waiting {
                    _ = upload.send(outcome.clone().map(drop));
                }
            }
        });
        Self(sender)
    }

    pub(crate) async fn store(&self, parcels: Vec<Parcel>) -> Result<()> {
        let (sender, outcome) = oneshot::channel();
        self.0.send((parcels, sender)).map_err(Error::fault)?;
        outcome.await.map_err(Error::fault)?
    }
}

/// Says whether a webhook has something to deliver. Every transaction takes the tables in one order.
async fn write(db: &Db, parcels: Vec<Parcel>) -> Result<bool> {
    let (mut kept, mut merged, mut deliveries) =
        (KEPT.map(Bulk::new), MERGED.map(Bulk::new), Bulk::new(&DELIVERIES));
    let (mut consequences, mut call_keys) = (Vec::new(), Vec::new());
    for Parcel { fingerprint, row: (table, row), rows, call_key } in parcels {
        call_keys.extend(call_key);
        if let Some(bulk) = kept.iter_mut().find(|it| it.is_for(table)) {
            bulk.add(row);
        }
        consequences.push((fingerprint, rows));
    }
    let (mut transaction, mut new) = (db.begin().await?, HashSet::new());
    for bulk in kept {
        new.extend(bulk.insert(db, &mut transaction).await?);
    }
    for (table, row) in
        consequences.into_iter().filter(|(it, _)| new.remove(it)).flat_map(|(_, rows)| rows)
    {
        merged.iter_mut().find(|it| it.is_for(table)).unwrap_or(&mut deliveries).add(row);
    }
    let [sessions, counts @ ..] = merged;
    sessions.merge(db, &mut transaction).await?;
    settle(call_keys, &mut transaction).await?;
    for bulk in counts {
        bulk.merge(db, &mut transaction).await?;
    }
    let has_deliveries = !deliveries.insert(db, &mut transaction).await?.is_empty();
    transaction.commit().await?;
    Ok(has_deliveries)
}

/// Gives each finding about one of these calls the first answer that came after it, whichever of the
/// two was uploaded first. Their session's row is locked by now, so no other replica holds the other.
async fn settle(call_keys: Vec<String>, transaction: &mut Transaction) -> Result<()> {
    const SETTLE: &str = "UPDATE alerts SET action_outcome = (\
        SELECT answer.action_outcome FROM observations AS answer \
        WHERE answer.session_id = alerts.session_id AND answer.nanoseconds >= alerts.nanoseconds \
        AND answer.call_key = alerts.call_key \
        ORDER BY answer.nanoseconds, answer.action_outcome = 'ran' LIMIT 1) \
        WHERE call_key IS NOT NULL AND action_outcome IS NULL AND call_key IN";
    if !call_keys.is_empty() {
        sql!(SETTLE).list(call_keys).run(transaction).await?;
    }
    Ok(())
}
