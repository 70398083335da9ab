//! The sessions' timelines, as far as there is room; start at [`Sessions`].
//!
//! When it runs out, plain calls go first, then prompts and what the account has, and findings last.
//! Of each, the oldest goes first.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::fmt::{self, Write};

use picket_event::EventType;
use picket_records::id;

use super::{Text, left_out, row};
use crate::filter;
use crate::scan::step::Step;
use crate::terminal::{self, count};

const ROWS_BYTES: usize = 5_000_000;
/// With the sessions' own lines.
const ALL_BYTES: usize = 6_500_000;

#[derive(Default)]
pub(super) struct Sessions {
    /// By agent and id, or by file where there is no id.
    places: BTreeMap<(&'static str, String), usize>,
    all: Vec<Session>,
    rows: BinaryHeap<Reverse<Row>>,
    bytes: usize,
}

#[derive(Default)]
struct Session {
    agent: &'static str,
    id: String,
    project: String,
    /// The time of its first step.
    start: String,
    steps: u64,
    findings: u64,
}

/// The least is dropped first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Row {
    worth: u8,
    time: Option<i64>,
    number: u64,
    session: usize,
    markup: String,
}

impl Sessions {
    pub(super) fn count(&self) -> u64 {
        self.all.len() as u64
    }

    pub(super) fn add(&mut self, step: &Step) {
        let key =
            if step.session.is_empty() { step.file.to_string() } else { step.session.clone() };
        let place = *self.places.entry((step.agent, key)).or_insert_with(|| {
            self.all.push(Session {
                agent: step.agent,
                id: step.session.clone(),
                ..Session::default()
            });
            self.all.len() - 1
        });
        let session = &mut self.all[place];
        (session.steps, session.findings) =
            (session.steps + 1, session.findings + step.findings.len() as u64);
        if session.project.is_empty() {
            session.project.clone_from(&step.project);
        }
        if session.start.is_empty() || !step.time.is_empty() && step.time < session.start {
            session.start.clone_from(&step.time);
        }

        let is_notable = !step.items.is_empty() || step.event_type == EventType::PromptUser;
        let worth = if step.findings.is_empty() { is_notable.into() } else { 2 };
        let mut row = Row {
            worth,
            time: filter::time(&step.time),
            number: step.number,
            session: place,
            markup: String::new(),
        };
        _ = markup(&mut row.markup, step);
        self.bytes += row.markup.len();
        self.rows.push(Reverse(row));
        while self.bytes > ROWS_BYTES
            && let Some(Reverse(least)) = self.rows.pop()
        {
            self.bytes -= least.markup.len();
        }
    }

    /// Those with findings come first, and then the latest.
    pub(super) fn write(self, out: &mut String) -> fmt::Result {
        let (end, mut shown) = (out.len() + ALL_BYTES, 0);
        let mut rows: Vec<_> = self.rows.into_iter().map(|row| row.0).collect();
        rows.sort_by_key(|row| {
            let session = &self.all[row.session];
            (Reverse((session.findings > 0, &session.start)), row.session, row.time, row.number)
        });
        *out += "<h2 id=sessions>Sessions</h2><p class=dim>Prompts and tool calls. Answers and results are not shown.</p>";
        for rows in rows.chunk_by(|one, next| one.session == next.session) {
            if out.len() + rows.iter().map(|row| row.markup.len()).sum::<usize>() > end {
                continue;
            }
            let Session { agent, id, project, start, steps, findings } = &self.all[rows[0].session];
            let (start, project, name) = (terminal::minute(start), Text(project), Text(id));
            write!(
                out,
                "<details><summary><span class=time>{}</span> <b>{project}</b> <span class=dim>{agent} {name}</span>",
                Text(&start)
            )?;
            if *findings > 0 {
                write!(out, "<span class=\"tag high\">{}</span>", count(*findings, "finding"))?;
            }
            write!(out, "<span class=count>{steps}</span></summary><table>")?;
            out.extend(rows.iter().map(|row| &*row.markup));
            *out += "</table>";
            left_out(
                out,
                steps - rows.len() as u64,
                "step",
                &format!("picket timeline --session {id}"),
            )?;
            *out += "</details>";
            shown += 1;
        }
        left_out(out, (self.all.len() - shown) as u64, "session", "picket timeline")
    }
}

fn markup(out: &mut String, step: &Step) -> fmt::Result {
    let mut note = String::new();
    for found in &step.findings {
        let (severity, title, id) = (found.severity, Text(&found.title), id::abridged(&found.id));
        write!(
            note,
            "<div><span class=\"tag {severity}\">{severity}</span> {title} <span class=dim>{id}</span></div>"
        )?;
    }
    row(out, step, &note)
}
