//! Searches the events of one transcript; start at [`read`].

use std::collections::BTreeSet;
use std::mem;

use picket_event::{Event, EventType, EventTypes};
use picket_records::credentials;
use picket_sources::{Problem, Transcript, Visitor, Wanted};

use super::list::{Known, Part, Place, Sighting, kept};
use crate::filter::{self, Filter};
use crate::transcripts::pool::Outbox;

/// A batch is handed on when it has this many sightings and warnings.
const BATCH_ITEMS: usize = 1000;
/// About what each of them takes.
const ITEM_BYTES: usize = 512;

#[derive(Clone, Copy)]
pub(super) enum Search<'a> {
    /// For what masking knows; with `all`, for its placeholders too.
    Detected { all: bool },
    /// For the text of what that has found.
    Repeated(&'a Known),
}

/// What some part of a transcript has given.
#[derive(Default)]
pub(super) struct Batch {
    pub(super) sightings: Vec<Sighting>,
    pub(super) warnings: Vec<String>,
    pub(super) passed_over: bool,
    /// How many it finishes.
    pub(super) transcripts: u64,
}

pub(super) fn read(
    transcript: &Transcript,
    filter: &Filter,
    search: Search<'_>,
    outbox: &Outbox<Batch>,
) {
    let time = filter::of_file(&transcript.path);
    let mut pass = Pass { filter, time, search, batch: Batch::default(), outbox };
    let totals = transcript.read(Wanted { diffs: false, ..Wanted::EVERYTHING }, &mut pass);
    pass.batch.transcripts = u64::from(!totals.failed || totals.records > 0);
    pass.hand_on(0);
}

struct Pass<'a> {
    filter: &'a Filter,
    /// That of the events that have none.
    time: Option<i64>,
    search: Search<'a>,
    batch: Batch,
    outbox: &'a Outbox<Batch>,
}

impl Visitor for Pass<'_> {
    fn event(&mut self, event: &mut Event<'_>) {
        if !self.filter.admits(event, self.time) {
            return;
        }
        let Event { content, tool_input, tool_result, .. } = &*event;
        if content.truncated || tool_input.truncated || tool_result.truncated {
            let place = place(event, Part::Other).spelt();
            self.batch
                .warnings
                .push(format!("{place}: only the start of a long text was searched"));
        }
        let message = match event.event_type {
            it if EventTypes::PROMPTS.contains(it) => Part::Prompt,
            EventType::MessageAssistant => Part::Answer,
            EventType::MessageReasoning => Part::Reasoning,
            _ => Part::Other,
        };
        // A call's input repeats its command, and its preview can end in half a secret.
        let input = if event.command.is_empty() { Part::ToolInput } else { Part::Command };
        let texts = [
            (message, &content.text),
            (Part::Command, &event.command),
            (input, &tool_input.text),
            (input, &event.url),
            (Part::ToolResult, &tool_result.text),
        ];
        for (part, text) in texts {
            self.search(text, || place(event, part));
        }
        self.hand_on(BATCH_ITEMS);
    }

    fn skipped(&mut self, _: &str, _: &str) {}

    fn problem(&mut self, problem: Problem) {
        self.batch.warnings.push(problem.to_string());
        self.hand_on(BATCH_ITEMS);
    }
}

impl Pass<'_> {
    fn search(&mut self, text: &str, place: impl Fn() -> Place) {
        match self.search {
            Search::Detected { all } => credentials(text, &mut |credential| {
                if credential.is_likely || all {
                    self.batch.sightings.push(Sighting::of(&credential, place()));
                    self.hand_on(BATCH_ITEMS);
                } else {
                    self.batch.passed_over = true;
                }
            }),
            Search::Repeated(known) => {
                for id in known.find(text).collect::<BTreeSet<_>>() {
                    self.batch.sightings.push(Sighting { id, about: None, place: place() });
                }
            }
        }
    }

    fn hand_on(&mut self, fewest: usize) {
        let items = self.batch.sightings.len() + self.batch.warnings.len();
        if items >= fewest {
            self.outbox.send(mem::take(&mut self.batch), items * ITEM_BYTES);
        }
    }
}

fn place(event: &Event<'_>, part: Part) -> Place {
    let evidence = &event.evidence;
    Place {
        time: kept(&event.timestamp),
        file: picket_records::mask(&evidence.local_path).into(),
        line: evidence.line,
        pointer: if evidence.line.is_some() { String::new() } else { kept(&evidence.json_pointer) },
        part,
        agent: event.source_agent,
        session: kept(&event.session_id),
        project: kept(&event.project_path),
    }
}

impl Place {
    /// `file:line`, or the file and the pointer into it.
    pub(super) fn spelt(&self) -> String {
        match self.line {
            Some(line) => format!("{}:{line}", self.file),
            None => format!("{}#{}", self.file, self.pointer),
        }
    }
}
