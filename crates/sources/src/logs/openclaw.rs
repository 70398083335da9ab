//! The rows for `OpenClaw`'s sessions; start at [`SESSION`].
//!
//! `OpenClaw` drives either Pi or Codex, and keeps what that one writes. Later versions keep each of
//! Pi's records in a row of a database, and move the rows of old sessions out to files.

use std::path::Path;

use picket_agents::json::Cursor;
use picket_agents::{CODEX, OPENCLAW};
use picket_event::{LIMITS, json};
use rusqlite::Connection;

use super::codex::Rollout;
use super::{long_id, pi};
use crate::emitter::Emitter;
use crate::format::{Format, Location, Parser, Reading};
use crate::logs::values::members;
use crate::transcript::Pass;
use crate::{Cause, Problem, database, input};

pub(super) const SESSION: Format = Format {
    agent: &OPENCLAW,
    locations: &[Location::FirstOf(&[
        Location::Variable("OPENCLAW_STATE_DIR", "agents"),
        Location::Variable("OPENCLAW_HOME", ".openclaw/agents"),
        Location::Variable("OPENCLAW_HOME", ".clawdbot/agents"),
        Location::Home(".openclaw/agents"),
        Location::Home(".clawdbot/agents"),
    ])],
    claims: is_session,
    // Away from its folders, such a file is Pi's or Codex's.
    recognises: |_| false,
    artifact_type: "openclaw_jsonl",
    fallback_id: |at| long_id("openclaw", at),
    record_key: "timestamp",
    call_markers: &[
        r#""type":"toolCall""#,
        r#""type":"toolUse""#,
        r#""type":"tool_use""#,
        r#""type":"function_call""#,
        r#""type":"custom_tool_call""#,
    ],
    reading: Reading::Lines(|path| {
        let (pi, codex) = (pi::Session::new(path, false), Rollout::new(path, false));
        Box::new(Session { pi, codex, is_codex: None })
    }),
};

/// All the sessions of one agent. It also holds credentials, in tables that are not looked at.
pub(super) const DATABASE: Format = Format {
    claims: |path| path.ends_with("openclaw-agent.sqlite"),
    recognises: |tables| {
        let has = |table| tables.elements().any(|name| name.text() == table);
        has("transcript_events") && has("session_windows")
    },
    artifact_type: "openclaw_sqlite",
    reading: Reading::Database(read_database),
    ..SESSION
};

/// Tables of archived sessions, and what is true of a row that is not also a file.
const ARCHIVES: [(&str, &str); 3] = [
    ("session_transcript_archives", "published_at IS NULL"),
    ("session_transcript_cold_archives", "archive_blob IS NOT NULL"),
    ("session_transcript_cold_archive_chunks", "archive_blob IS NOT NULL"),
];

fn read_database(pass: &mut Pass<'_>) -> Result<(), Cause> {
    let path = &pass.transcript.path;
    let db = database::open(path)?;
    let has = |table: &str, column: &str| {
        db.prepare("SELECT 1 FROM pragma_table_info(?) WHERE name = ?")?.exists([table, column])
    };
    // At first it had no sessions, and then none that were compressed.
    if has("transcript_events", "event_json")? {
        let packed = if has("transcript_events", "event_zstd")? { "event_zstd" } else { "NULL" };
        read_events(&db, packed, pass)?;
    }
    for (table, is_only_here) in ARCHIVES {
        let query = format!("SELECT 1 FROM {table} WHERE {is_only_here}");
        if has(table, "archive_blob")? && db.prepare(&query)?.exists([])? {
            pass.visitor.problem(Problem::at(path, Cause::Archived(table)));
        }
    }
    Ok(())
}

/// `packed` is the column that has a record in place of `event_json`.
fn read_events(db: &Connection, packed: &str, pass: &mut Pass<'_>) -> Result<(), Cause> {
    let (path, limit) = (&pass.transcript.path, LIMITS.transcript_line_bytes);
    let fits = format!("coalesce(octet_length(event_json), octet_length({packed}), 0) <= {limit}");
    let mut events = db.prepare(&format!(
        "SELECT seq, {fits}, iif({fits}, event_json, NULL), iif({fits}, {packed}, NULL)
         FROM transcript_events WHERE session_id = ? ORDER BY seq"
    ))?;
    let mut sessions =
        db.prepare("SELECT DISTINCT session_id FROM transcript_events ORDER BY 1")?;
    for id in sessions.query_map([], |row| row.get::<_, String>(0))? {
        let (id, mut session) = (id?, pi::Session::new(path, false));
        pass.entries(|entries| {
            let mut rows = events.query([&id])?;
            while let Some(row) = rows.next()? {
                let bytes =
                    match (row.get(1)?, row.get_ref(2)?.as_bytes(), row.get_ref(3)?.as_bytes()) {
                        (false, ..) => Err(Cause::LongLine),
                        (_, Ok(text), _) => Ok(text.to_vec()),
                        (_, _, packed) => {
                            input::unpack(packed.unwrap_or_default(), limit).map_err(Cause::Io)
                        }
                    };
                let text = json::repair(bytes.as_deref().unwrap_or_default()).into_owned();
                let number: i64 = row.get(0)?;
                entries.take(format_args!("/transcript_events/{id}:{number}"), &text, |out| {
                    out.context.session_id.set(&id);
                    bytes.and_then(|_| session.record(&mut Cursor::new(&text), out))
                });
            }
            Ok::<_, Cause>(())
        })?;
    }
    Ok(())
}

/// A session, or one that was reset or deleted. Trajectories and checkpoints repeat a session.
fn is_session(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let Some((stem, end)) = name.rsplit_once(".jsonl") else { return false };
    (end.is_empty() || end.starts_with(".reset.") || end.starts_with(".deleted."))
        && !stem.ends_with(".trajectory")
        && !stem.contains(".checkpoint.")
        && path
            .ancestors()
            .take_while(|it| !it.ends_with("agents"))
            .any(|it| it.ends_with("sessions"))
}

struct Session {
    pi: pi::Session,
    codex: Rollout,
    /// The first record that is whole decides.
    is_codex: Option<bool>,
}

impl Session {
    /// A row that was moved out of the database. Those of other tables are indexes of the events.
    fn cold(&mut self, cursor: &mut Cursor<'_>, out: &mut Emitter<'_>) -> Result<(), Cause> {
        let [kind, row, session_id] = members(cursor, ["kind", "row", "sessionId"])?;
        out.context.session_id.update(session_id);
        if kind.text() != "event" {
            return Ok(());
        }
        let text = row.get(&["event_json"]).text();
        let text = json::repair(text.as_bytes());
        self.pi
            .record(&mut Cursor::new(&text), out)
            .map_err(|_| Cause::MissingField("row.event_json"))
    }
}

impl Parser for Session {
    fn record(&mut self, cursor: &mut Cursor<'_>, out: &mut Emitter<'_>) -> Result<(), Cause> {
        if self.is_codex.is_none() {
            let record = Cursor::new(cursor.rest()).value()?;
            let [kind, payload, cold_kind] = record.members(["type", "payload", "kind"]);
            if kind.is_empty() && cold_kind.is_string() {
                return self.cold(cursor, out);
            }
            self.is_codex = kind.is_string().then(|| payload.is_object());
        }
        if self.is_codex == Some(true) {
            out.tools = &CODEX;
            self.codex.record(cursor, out)
        } else {
            self.pi.record(cursor, out)
        }
    }

    fn finish(&mut self, out: &mut Emitter<'_>) {
        self.codex.finish(out);
    }
}
