//! The routes that clients call; start at [`enrol`].

use axum::http::{StatusCode, header};
use picket_fleet::protocol::{
    self, Admission, Application, Bundle, ClientStatus, Protection, Receipt, Rejection, RuleState,
    SignedBundle, UPLOAD_EVENTS, Upload,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;

use super::audit::{self, Author};
use super::clients::{Client, Health};
use super::keys;
use crate::access::CLIENT_TOKEN;
use crate::db::{Sql, sql};
use crate::http::{Call, Error, Nothing, Reply, Result};
use crate::ingest::Parcel;
use crate::secret::{self, Hashed, Shown};
use crate::text::{cut, word};
use crate::time::Time;
use crate::{bundle, metrics};

/// No serial that a client claims is believed beyond this, which JavaScript can still hold.
const LAST_SERIAL: u64 = 1 << 52;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Batch {
    /// One that is not valid is rejected alone.
    #[schemars(with = "Vec<Upload>", length(max = UPLOAD_EVENTS))]
    events: Vec<Box<RawValue>>,
}

pub(super) async fn enrol(call: Call, application: Application) -> Result<Reply<Admission>> {
    let (organisation, now) = (call.organisation().await?, Time::now());
    let mut transaction = call.app.db.begin().await?;
    let mut key = keys::spend(&mut transaction, &application.key).await?;
    if key.kind != application.kind {
        return Err(Error::new(
            403,
            "invalid_key",
            format!("the key enrols only the kind `{}`", key.kind),
        ));
    }
    key.auto_groups.retain(|id| organisation.groups.contains_key(id));
    let client = Client {
        id: secret::id("cli"),
        hostname: word(&application.hostname),
        os: word(&application.os),
        kind: key.kind,
        version: word(&application.version),
        user_id: key.user_id,
        groups: key.auto_groups,
        ephemeral: key.ephemeral,
        created_at: now,
        last_seen: now,
        ..Client::default()
    };
    let shown = Shown::new(CLIENT_TOKEN, client);
    Sql::insert("clients", &Hashed::of(&shown)).run(&mut transaction).await?;
    let (author, Shown { item: client, secret: token }) =
        (Author::named(&format!("the key {}", key.name), &call), shown);
    audit::note(
        &mut transaction,
        &author,
        "client.enroll",
        &client.hostname,
        json!({"id": client.id}),
    )
    .await?;
    transaction.commit().await?;
    Ok(Admission { client_id: client.id, token, bundle_public_key: call.app.signer.public_key() }
        .into())
}

/// A client keeps its bundle for as long as its content would be the same. A new one's serial is above
/// the client's own, even if the database has been put back to an earlier day.
pub(super) async fn bundle(call: Call, _: Nothing) -> Result<Reply<SignedBundle>> {
    let (client, organisation) = (call.client()?, call.organisation().await?);
    let digest = bundle::digest(&organisation, client);
    let (held, held_digest) =
        call.header(&header::IF_NONE_MATCH).and_then(protocol::read_etag).unwrap_or_default();
    if held_digest == digest {
        return Ok(Reply::status(StatusCode::NOT_MODIFIED)
            .header(header::ETAG, protocol::etag(held, &digest)));
    }
    let serial = organisation.serial.unsigned_abs().max(held.min(LAST_SERIAL) + 1);
    let (etag, content) = (protocol::etag(serial, &digest), bundle::content(&organisation, client));
    let bundle =
        Bundle { format: protocol::FORMAT, client_id: client.id.clone(), serial, digest, content };
    let signed = call.app.signer.sign(serde_json::to_string(&bundle).map_err(Error::fault)?);
    Ok(Reply::from(signed).header(header::ETAG, etag))
}

/// A gateway keeps the name that it enrolled with, since filters go by that.
pub(super) async fn status(call: Call, mut status: ClientStatus) -> Result<Reply<()>> {
    let client = call.client()?;
    trim(&mut status);
    let is_degraded = !status.problems.is_empty()
        || status.agents.iter().any(|it| it.protection != Protection::Enforcing)
        || status.rules.iter().any(|it| it.state == RuleState::Failed);
    let health = match (&status.refusal, is_degraded) {
        (Some(_), _) => Health::Refused,
        (None, true) => Health::Degraded,
        (None, false) => Health::Healthy,
    };
    let is_renamed = !status.hostname.is_empty() && client.kind != protocol::ClientKind::Gateway;
    let hostname = if is_renamed { &status.hostname } else { &client.hostname };
    let text = "UPDATE clients SET hostname = ?, version = ?, reported_health = ?, status = ?, last_seen = ? WHERE id = ?";
    sql!(text, hostname, &status.version, health.as_str(), json!(status), Time::now(), &client.id)
        .run(&call.app.db)
        .await?;
    Ok(().into())
}

pub(super) async fn events(call: Call, Batch { events }: Batch) -> Result<Reply<Receipt>> {
    if events.len() > UPLOAD_EVENTS {
        return Err(Error::new(
            413,
            "too_large",
            format!("an upload may have {UPLOAD_EVENTS} events"),
        ));
    }
    let (client, organisation) = (call.client()?, call.organisation().await?);
    let (mut parcels, mut rejected) = (Vec::new(), Vec::new());
    for (index, event) in events.into_iter().enumerate() {
        let upload = serde_json::from_str(event.get()).map_err(|error| word(&error.to_string()));
        match upload.and_then(|upload| Parcel::of(upload, client, &organisation)) {
            Ok(parcel) => parcels.push(parcel),
            Err(message) => rejected.push(Rejection { index, message }),
        }
    }
    let accepted = parcels.len();
    call.app.ingest.store(parcels).await?;
    call.app.metrics.count_outcome(metrics::EVENTS, "accepted", accepted);
    call.app.metrics.count_outcome(metrics::EVENTS, "rejected", rejected.len());
    Ok(Receipt { accepted, rejected }.into())
}

/// A page of clients must stay small, whatever one of them says.
fn trim(status: &mut ClientStatus) {
    let ClientStatus {
        hostname,
        version,
        bundle_version,
        bundle_digest,
        refusal,
        capabilities,
        agents,
        rules,
        problems,
    } = status;
    *bundle_version = bundle_version.map(|it| it.min(LAST_SERIAL));
    capabilities.truncate(32);
    agents.truncate(64);
    rules.sort_by_key(|it| it.reason.is_empty());
    rules.truncate(500);
    problems.truncate(16);
    let names = agents.iter_mut().flat_map(|it| [&mut it.id, &mut it.name]);
    let (ids, reasons): (Vec<_>, Vec<_>) =
        rules.iter_mut().map(|it| (&mut it.id, &mut it.reason)).unzip();
    [hostname, version, bundle_digest]
        .into_iter()
        .chain(capabilities)
        .chain(names)
        .chain(ids)
        .for_each(|it| *it = word(it));
    refusal.iter_mut().chain(problems).chain(reasons).for_each(|it| *it = cut(it, 512));
}
