//! What has happened lately, for `picket log`, `why` and `allow`; start at [`Log`].
//!
//! The record file will not do for these: it may be anywhere, in either schema, of any size, or
//! carried off by a shipper. A file for each day needs no rotation, so hooks only ever append.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, ErrorKind};
use std::path::{Path, PathBuf};

use picket_engine::Answer;
use picket_event::{Event, EventType, SourceType};
use picket_records::{FileError, RecordFile, mask};
use serde::{Deserialize, Serialize};

use crate::graph::Fields;
use crate::{Observation, Occasion, journal, outcome, probe};

const EXTENSION: &str = "ndjson";
const VERSION: u32 = 1;
/// How much of each text is kept.
const TEXT_BYTES: usize = 16 << 10;
/// The same in a step of a kill chain, of which there may be hundreds.
const STEP_TEXT_BYTES: usize = 1 << 10;

/// The folder of the last thirty days' files.
#[derive(Debug)]
pub struct Log {
    pub folder: PathBuf,
}

/// One line of JSON: a finding or, without an id, something else that a person should know of.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    pub version: u32,
    /// RFC 3339, in UTC.
    pub time: String,
    /// What became of it, in a word such as `blocked`.
    pub outcome: String,
    /// What had become of the action by then; [`Observations::outcome_of`](crate::Observations::outcome_of)
    /// knows what came later.
    pub action_outcome: String,
    /// The rule's title, or what happened.
    pub title: String,
    pub finding_id: String,
    pub rule_id: String,
    pub rule_version: String,
    pub severity: String,
    /// Why that became of it.
    pub reason: String,
    /// Every rule that stopped the action and that a person can allow.
    pub stopped_by: Vec<String>,
    pub occasion: Occasion,
    pub observed: Observed,
    /// The hook's arguments, which say where its rules are.
    pub arguments: Vec<String>,
    pub trail: Trail,
}

/// Where a finding is in the [graph](crate::Graph), and what its rule's script gave.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Trail {
    pub source_agent: String,
    /// The id of the session that acted or, for a periodic rule, of the chain's root.
    pub session: String,
    pub callid: String,
    /// What the tool call that it asks for has in common with its answer, if anything.
    pub call: String,
    pub execute_reason: String,
    pub execute_meta_chain: Vec<Fields>,
}

/// What an event asked for, masked and bounded.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Observed {
    pub event_type: String,
    pub tool_name: String,
    pub command: String,
    pub working_directory: String,
    pub file_path: String,
    pub url: String,
    pub mcp_server: String,
    pub mcp_tool: String,
}

impl Log {
    pub fn in_folder(picket_home: &Path) -> Self {
        Self { folder: picket_home.join("log") }
    }

    /// Adds entries that are all of one moment. Those about a [probe] are left out.
    pub fn append(&self, time: &str, mut entries: Vec<Entry>) -> Result<(), FileError> {
        entries.retain(|it| !it.is_of_probe());
        if entries.is_empty() {
            return Ok(());
        }
        let mut lines = Vec::new();
        for entry in entries {
            let entry = Entry { version: VERSION, time: time.into(), ..entry };
            lines.extend(serde_json::to_vec(&entry).unwrap_or_default());
            lines.push(b'\n');
        }
        let day = time.split('T').next().unwrap_or(time);
        RecordFile::append(&self.folder.join(format!("{day}.{EXTENSION}")))?.write(&lines)
    }

    /// The last `count` entries that are wanted, oldest first. A torn line, or one of another
    /// version, is passed over.
    pub fn latest(
        &self,
        count: usize,
        is_wanted: impl Fn(&Entry) -> bool,
    ) -> io::Result<Vec<Entry>> {
        let mut days = self.days()?;
        let mut latest = Vec::new();
        while latest.len() < count
            && let Some(day) = days.pop()
        {
            let mut of_day = VecDeque::new();
            read(&day, |entry| {
                of_day.extend(Some(entry).filter(&is_wanted));
                of_day.drain(..of_day.len().saturating_sub(count - latest.len()));
            })?;
            latest.splice(..0, of_day);
        }
        Ok(latest)
    }

    /// Gives `each` every entry, oldest first.
    pub fn each(&self, mut each: impl FnMut(Entry)) -> io::Result<()> {
        self.days()?.iter().try_for_each(|day| read(day, &mut each))
    }

    /// Removes the files of days long past.
    pub fn expire(&self) {
        journal::expire(&self.folder, EXTENSION);
    }

    /// Oldest first.
    fn days(&self) -> io::Result<Vec<PathBuf>> {
        let mut days = match fs::read_dir(&self.folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            listed => listed?.map(|day| Ok(day?.path())).collect::<io::Result<_>>()?,
        };
        days.retain(|day| day.extension().is_some_and(|it| it == EXTENSION) && day.is_file());
        days.sort();
        Ok(days)
    }
}

fn read(day: &Path, mut each: impl FnMut(Entry)) -> io::Result<()> {
    for line in BufReader::new(File::open(day)?).split(b'\n') {
        match serde_json::from_slice::<Entry>(&line?) {
            Ok(entry) if entry.version == VERSION => each(entry),
            _ => {}
        }
    }
    Ok(())
}

/// Masking comes first, since half a secret would not be recognised.
fn bounded(text: &str, bytes: usize) -> String {
    let masked = mask(text);
    let start = &masked[..masked.floor_char_boundary(bytes)];
    [start, if start.len() < masked.len() { "…" } else { "" }].concat()
}

impl Trail {
    pub fn of(event: &Event<'_>, answer: Option<&Answer>) -> Self {
        // Only what names the event and its session, so that no effects are worked out again.
        let names = Event {
            event_id: event.event_id.clone(),
            source_agent: event.source_agent,
            session_id: event.session_id.clone(),
            sub_agent_id: event.sub_agent_id.clone(),
            project_path: event.project_path.clone(),
            tool_call_id: event.tool_call_id.clone(),
            evidence: event.evidence.clone(),
            ..Event::default()
        };
        let observation = Observation::new(&names, 0);
        let reason = answer.and_then(|it| it.reason.as_deref()).unwrap_or_default();
        let chain = answer.and_then(|it| serde_json::from_str(it.chain.as_ref()?).ok());
        let mut chain: Vec<Fields> = chain.unwrap_or_default();
        for text in chain.iter_mut().flat_map(Fields::values_mut) {
            *text = bounded(text, STEP_TEXT_BYTES);
        }
        Self {
            source_agent: event.source_agent.into(),
            session: observation.session(),
            call: outcome::call_name(&observation.tool_call_id, &mask(&event.command)),
            callid: observation.event_id,
            execute_reason: bounded(reason, TEXT_BYTES),
            execute_meta_chain: chain,
        }
    }
}

impl Observed {
    pub fn of(event: &Event<'_>) -> Self {
        let kept = |text: &str| bounded(text, TEXT_BYTES);
        Self {
            event_type: event.event_type.to_string(),
            tool_name: kept(&event.tool_name),
            command: kept(&event.command),
            working_directory: kept(&event.working_directory),
            file_path: kept(&event.file_path),
            url: kept(match event.event_type {
                EventType::NetworkConnect => &event.content.text,
                _ => &event.url,
            }),
            mcp_server: kept(&event.mcp_server),
            mcp_tool: kept(&event.mcp_tool),
        }
    }
}

impl Entry {
    pub fn is_of_probe(&self) -> bool {
        probe::is_probe(&self.occasion.session_id, &self.observed.command)
    }

    /// As much of the event as has been kept.
    pub fn event(&self) -> Event<'_> {
        let Observed {
            event_type, tool_name, command, file_path, url, mcp_server, mcp_tool, ..
        } = &self.observed;
        Event {
            event_type: EventType::parse(event_type).unwrap_or_default(),
            source_type: SourceType::Hook,
            session_id: (&self.occasion.session_id).into(),
            project_path: (&self.occasion.project).into(),
            tool_name: tool_name.into(),
            command: command.into(),
            working_directory: (&self.observed.working_directory).into(),
            file_path: file_path.into(),
            url: url.into(),
            mcp_server: mcp_server.into(),
            mcp_tool: mcp_tool.into(),
            ..Event::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn the_latest_entries_span_days_and_survive_a_torn_line() {
        let folder = tempfile::tempdir().unwrap();
        let log = Log::in_folder(folder.path());
        assert_eq!(log.latest(5, |_| true).unwrap(), []);
        for (day, title) in [(1, "a"), (1, "b"), (1, "skip"), (2, "c"), (3, "d"), (3, "e")] {
            let entry = Entry { title: title.into(), ..Entry::default() };
            log.append(&format!("2026-01-0{day}T00:00:00Z"), vec![entry]).unwrap();
            let path = log.folder.join(format!("2026-01-0{day}.ndjson"));
            let mut file = File::options().append(true).open(path).unwrap();
            file.write_all(b"{\"version\":2}\n{\"version\":1,\"title\":\"\xff").unwrap();
        }
        let titles = |count| {
            let entries = log.latest(count, |entry| entry.title != "skip").unwrap();
            entries.into_iter().map(|entry| entry.title).collect::<String>()
        };
        assert_eq!([0, 1, 4, 9].map(titles), ["", "e", "bcde", "abcde"]);
    }
}
