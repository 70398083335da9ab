//! `scan --show`: each item of the account, oldest first; start at [`Listing`].

use std::io::{self, Write};

use picket_records::mask;
use serde_json::json;

use super::activity::{Item, Kind};
use super::step::Step;
use crate::terminal::{self, BOLD, DIM};
use crate::{Format, filter};

pub(super) struct Listing<'a> {
    kinds: &'a [Kind],
    format: Format,
    /// With their times.
    entries: Vec<(Option<i64>, String)>,
}

impl<'a> Listing<'a> {
    pub(super) fn new(kinds: &'a [Kind], format: Format) -> Self {
        Self { kinds, format, entries: Vec::new() }
    }

    pub(super) fn add(&mut self, step: &Step) {
        for item in step.items.iter().filter(|item| self.kinds.contains(&item.kind)) {
            let entry =
                if self.format == Format::Json { line(step, item) } else { text(step, item) };
            self.entries.push((filter::time(&step.time), entry));
        }
    }

    pub(super) fn write(mut self, out: &mut impl Write) -> io::Result<()> {
        self.entries.sort_by_key(|(time, _)| *time);
        if self.entries.is_empty() && self.format == Format::Text {
            writeln!(out, "The transcripts show none.")?;
        }
        self.entries.iter().try_for_each(|(_, entry)| writeln!(out, "{entry}"))
    }
}

fn text(step: &Step, Item { kind, subject }: &Item) -> String {
    let mut lines = vec![format!("{kind:11} {BOLD}{subject}{BOLD:#}")];
    lines.extend((*subject != step.action).then(|| step.action.clone()));
    lines.push(format!("{DIM}{}{DIM:#}", step.context()));
    lines.push(format!("{DIM}{} session {}, {}{DIM:#}", step.agent, step.session, step.place()));
    lines.join("\n  ")
}

fn line(step: &Step, item: &Item) -> String {
    terminal::json(&json!({
        "kind": item.kind.as_str(),
        "subject": item.subject,
        "action": step.action,
        "action_outcome": step.outcome.unwrap_or_default().as_str(),
        "timestamp": step.time,
        "source_agent": step.agent,
        "session_id": step.session,
        "project_path": step.project,
        "local_path": mask(&step.file),
        "line": step.line,
    }))
}
