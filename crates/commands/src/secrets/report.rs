//! The list, for a person or as JSON; start at [`Report`].

use std::io::{self, Write};

use picket_event::text::printable;
use serde_json::{Value, json};

use super::Coverage;
use super::list::{About, CREDENTIALS, Entry, Known, List, PLACES, Part, Place};
use crate::terminal::{self, BOLD, DIM, NOTABLE, count};

/// How many places a person is shown for a credential: the latest.
const SHOWN_PLACES: usize = 10;

pub(super) struct Report<'a> {
    pub(super) list: &'a List,
    pub(super) known: &'a Known,
    pub(super) coverage: &'a Coverage,
}

impl Report<'_> {
    pub(super) fn text(&self, out: &mut impl Write) -> io::Result<()> {
        let entries = self.list.sorted();
        entries.iter().try_for_each(|entry| self.entry(out, entry))?;
        let likely = entries.iter().filter(|entry| entry.about.is_likely).count();
        let found = if likely == 0 { "No credentials".into() } else { count(likely, "credential") };
        let advice = if likely == 0 { "" } else { " Rotate each one that is still in use." };
        let files = count(self.coverage.transcripts, "transcript");
        writeln!(out, "{BOLD}{found}{BOLD:#} in {files}.{advice}")?;
        if self.list.passed_over {
            writeln!(out, "{DIM}`--all` adds what looks like a placeholder or an id.{DIM:#}")?;
        }
        if self.coverage.warnings > 0 {
            writeln!(out, "{NOTABLE}Not everything was searched; see the warnings.{NOTABLE:#}")?;
        }
        if self.list.is_full {
            let limits = format!("{CREDENTIALS} credentials and {PLACES} places");
            writeln!(
                out,
                "{NOTABLE}The list ends at {limits}; narrow it with `--path`.{NOTABLE:#}"
            )?;
        }
        Ok(())
    }

    fn entry(&self, out: &mut impl Write, Entry { about, places }: &Entry) -> io::Result<()> {
        let About { kind, hint, name, is_likely, .. } = about;
        let doubt = if *is_likely { "" } else { "probably no credential" };
        let notes = self.joined(&[name, &count(places.len(), "place"), doubt]);
        let hint = printable(hint);
        writeln!(out, "{BOLD}{kind}{BOLD:#}  {NOTABLE}{hint}{NOTABLE:#}  {DIM}{notes}{DIM:#}")?;
        for place in places.iter().rev().take(SHOWN_PLACES) {
            let Place { time, part, agent, session, project, .. } = place;
            let session = if session.is_empty() { "" } else { &format!("session {session}") };
            let context = self.joined(&[&terminal::minute(time), agent, session, project]);
            writeln!(out, "  in {}: {context}", phrase(*part))?;
            writeln!(out, "    {DIM}{}{DIM:#}", self.joined(&[&place.spelt()]))?;
        }
        if let more @ 1.. = places.len().saturating_sub(SHOWN_PLACES) {
            writeln!(out, "  {DIM}and {more} earlier; `--format json` gives them all{DIM:#}")?;
        }
        writeln!(out)
    }

    fn joined(&self, parts: &[&str]) -> String {
        let parts: Vec<_> = parts.iter().copied().filter(|part| !part.is_empty()).collect();
        printable(&self.known.hide(&parts.join(", "))).into()
    }

    /// One document, written a credential at a time.
    pub(super) fn json(&self, out: &mut impl Write) -> io::Result<()> {
        let Coverage { transcripts, warnings } = self.coverage;
        let is_complete = *warnings == 0 && !self.list.is_full;
        write!(out, r#"{{"transcripts":{transcripts},"complete":{is_complete},"credentials":["#)?;
        for (index, Entry { about, places }) in self.list.sorted().into_iter().enumerate() {
            let places: Vec<_> = places.iter().map(|place| self.place(place)).collect();
            let entry = without_blanks(json!({
                "kind": about.kind, "masked": about.hint, "name": self.known.hide(&about.name),
                "likely": about.is_likely, "places": places,
            }));
            write!(out, "{}\n{}", if index == 0 { "" } else { "," }, terminal::json(&entry))?;
        }
        writeln!(out, "\n]}}")
    }

    fn place(&self, place: &Place) -> Value {
        let hide = |text: &str| self.known.hide(text);
        without_blanks(json!({
            "in": place.part.as_str(), "local_path": hide(&place.file), "line": place.line,
            "json_pointer": hide(&place.pointer), "source_agent": place.agent,
            "session_id": hide(&place.session), "project_path": hide(&place.project),
            "timestamp": hide(&place.time),
        }))
    }
}

fn without_blanks(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null() && value != "");
    }
    object
}

fn phrase(part: Part) -> &'static str {
    match part {
        Part::Prompt => "a prompt",
        Part::Command => "a command",
        Part::ToolInput => "a tool's input",
        Part::ToolResult => "a tool's result",
        Part::Answer => "an answer",
        Part::Reasoning => "reasoning",
        Part::Other => "another record",
    }
}
