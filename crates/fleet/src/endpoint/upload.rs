//! Empties the outbox into the server; start at [`send`].
//!
//! An event's id is the digest of its line, so one that is sent twice is stored once.

use std::fs::File;
use std::io;
use std::time::Instant;

use jiff::Timestamp;
use picket_history::Entry;
use picket_host::Queue;
use picket_host::outbox::{Item, Parcel, Usage};
use sha2::{Digest, Sha256};

use super::link::Link;
use super::{Round, SyncError, failed};
use crate::batch::{self, Batch, Limits};
use crate::courier::keep_refused;
use crate::protocol::{UPLOAD_BYTES, Upload, Uploaded, UploadedFinding, UploadedUsage};

/// An event on the wire is a little longer than its line.
const BATCH: Limits = Limits { lines: 1000, bytes: UPLOAD_BYTES / 2, line_bytes: u64::MAX };
/// The rule's id for an action that was stopped because it could not be judged.
const UNVERIFIED: &str = "unverified";

pub(super) fn send(
    queue: &Queue,
    link: &Link,
    deadline: Option<Instant>,
    round: &mut Round,
) -> Result<(), SyncError> {
    let failed = failed(queue.folder());
    if queue.is_empty() {
        return Ok(());
    }
    queue.seal().map_err(|error| failed(io::Error::other(error)))?;
    let mut limits = BATCH;
    while let Some(mut sending) = queue.next().map_err(&failed)? {
        let file = File::open(sending.path()).map_err(&failed)?;
        while let Batch::Lines(text) =
            batch::read(&file, sending.offset(), limits).map_err(&failed)?
        {
            if deadline.is_some_and(|deadline| Instant::now() > deadline) {
                return Ok(());
            }
            let lines: Vec<_> = batch::records(&text).collect();
            let refused = match post(link, &lines) {
                // A proxy may take less than the server does.
                Err(SyncError::Refused { status: 413, .. }) if lines.len() > 1 => {
                    limits.lines = lines.len() / 2;
                    continue;
                }
                Err(SyncError::Refused { status: 413, message }) => vec![(&*text, message)],
                outcome => outcome?,
            };
            for (line, cause) in &refused {
                let written = keep_refused(&queue.refused_file(), line);
                written.map_err(|error| failed(io::Error::other(error)))?;
                round.progress.set_aside = (round.progress.set_aside.0 + 1, cause.clone());
            }
            round.uploaded += lines.len().saturating_sub(refused.len());
            sending.advance(text.len() as u64).map_err(&failed)?;
        }
        sending.remove().map_err(&failed)?;
    }
    Ok(())
}

/// Gives the lines that the server will never take, each with the cause.
fn post<'l>(link: &Link, lines: &[&'l [u8]]) -> Result<Vec<(&'l [u8], String)>, SyncError> {
    let (mut events, mut sent, mut refused) = (Vec::new(), Vec::new(), Vec::new());
    for line in lines {
        match serde_json::from_slice(line) {
            Ok(parcel) => {
                events.push(upload(parcel, line));
                sent.push(*line);
            }
            Err(_) => refused.push((*line, "a line of the outbox is damaged".into())),
        }
    }
    let rejected = link.upload(&events)?.rejected.into_iter();
    refused.extend(rejected.filter_map(|it| Some((*sent.get(it.index)?, it.message))));
    Ok(refused)
}

fn upload(Parcel { user, item }: Parcel<'_>, line: &[u8]) -> Upload {
    let event = match item {
        Item::Finding { source, entry } => Uploaded::Finding(finding(*entry, source).into()),
        Item::Observation(observation) => Uploaded::Observation(observation.into_owned().into()),
        Item::Usage(it) => Uploaded::Usage(usage(it)),
    };
    Upload { id: hex::encode(&Sha256::digest(line)[..12]), user: user.into(), event }
}

fn finding(entry: Entry, source: String) -> UploadedFinding {
    let Entry { observed, trail, rule_id, severity, .. } = entry;
    let (rule_id, severity) =
        if rule_id.is_empty() { (UNVERIFIED.into(), "info".into()) } else { (rule_id, severity) };
    UploadedFinding {
        time: entry.time,
        finding_id: entry.finding_id,
        rule_id,
        rule_version: entry.rule_version,
        title: entry.title,
        severity,
        outcome: entry.outcome,
        action_outcome: entry.action_outcome,
        call: trail.call,
        explanation: entry.reason,
        reason: trail.execute_reason,
        source,
        session: trail.session,
        callid: trail.callid,
        agent: trail.source_agent,
        project: entry.occasion.project,
        event_type: observed.event_type,
        tool: observed.tool_name,
        command: observed.command,
        file_path: observed.file_path,
        url: observed.url,
        chain: trail.execute_meta_chain,
    }
}

fn usage(usage: Usage) -> UploadedUsage {
    let Usage { time, provider, model, mcp_server, mcp_tool, .. } = usage;
    let time = Timestamp::from_nanosecond(time.into()).unwrap_or_default().to_string();
    let [input_tokens, output_tokens, duration_ms] =
        [usage.input_tokens, usage.output_tokens, usage.duration_ms]
            .map(|it| it.try_into().unwrap_or(u32::MAX));
    UploadedUsage {
        time,
        provider,
        model,
        mcp_server,
        mcp_tool,
        input_tokens,
        output_tokens,
        duration_ms,
    }
}
