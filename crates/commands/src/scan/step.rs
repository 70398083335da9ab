//! One thing that an agent did, with its findings and what became of it; start at [`Steps`].
//!
//! A call's result comes lines later, so the call waits here until it has one. Everything that is
//! written for a person is made from steps, whose text is masked, short and safe to print.

use std::collections::VecDeque;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;
use std::sync::Arc;

use picket_engine::{Match, Outcome};
use picket_event::text::{message_preview, printable};
use picket_event::{Event, EventType, EventTypes, LIMITS, Severity};
use picket_host::{paths, records};
use picket_records::{ActionOutcome, id, mask};

use super::activity::{self, Item, Kind};
use super::reader::Batch;
use crate::terminal::{self, SHOWN_CHARS, shown};

/// How much of a call's text waits with it. Far less is shown, but masking needs what follows.
const WAITING_BYTES: usize = 32 << 10;

#[derive(Clone, Debug, Default)]
pub(crate) struct Step {
    /// Of its event's id. A resumed session repeats earlier calls under their old ids.
    pub(crate) digest: u64,
    /// Its place among the transcript's events.
    pub(crate) number: u64,
    pub(crate) event_type: EventType,
    pub(crate) agent: &'static str,
    pub(crate) session: String,
    pub(crate) project: String,
    pub(crate) time: String,
    pub(crate) file: Arc<str>,
    pub(crate) line: Option<u64>,
    /// Where it is in a file that has no lines.
    pub(crate) pointer: String,
    pub(crate) action: String,
    /// Only a call and a result have one.
    pub(crate) outcome: Option<ActionOutcome>,
    pub(crate) findings: Vec<Found>,
    pub(crate) items: Vec<Item>,
}

#[derive(Clone, Debug)]
pub(crate) struct Found {
    pub(crate) id: String,
    pub(crate) rule_id: String,
    pub(crate) title: String,
    pub(crate) severity: Severity,
    /// What the policy makes of it, if that is more than a report.
    pub(crate) fate: Option<&'static str>,
    /// The transcript lines of a sequence's earlier steps.
    pub(crate) earlier: Vec<u64>,
}

/// The steps of one transcript that may yet be told of.
pub(super) struct Steps {
    /// Oldest first.
    open: VecDeque<Open>,
    /// Whether one is handed on even if nothing is notable in it.
    keeps_all: bool,
    notes_refusals: bool,
}

struct Open {
    call_id: String,
    /// Its text is still as the transcript has it.
    step: Step,
    /// Where the records of its findings start in the batch.
    records: Vec<usize>,
    /// It has had a result of its own, and not only one of the same call.
    is_answered: bool,
}

impl Step {
    /// With its text as the transcript has it.
    pub(super) fn of(event: &Event<'_>, number: u64, file: &Arc<str>, project: &str) -> Self {
        let (evidence, content) = (&event.evidence, &event.content.text);
        let mut action = if EventTypes::MESSAGES.contains(event.event_type) && !content.is_empty() {
            // The event's own preview may end in half a secret, which would not be recognised.
            message_preview(&mask(&content[..content.floor_char_boundary(WAITING_BYTES)])).0
        } else {
            terminal::subject(event)
        };
        action.truncate(action.floor_char_boundary(WAITING_BYTES));
        let is_call = EventTypes::REQUESTS.contains(event.event_type);
        Self {
            digest: digest(&event.event_id),
            number,
            event_type: event.event_type,
            agent: event.source_agent,
            session: event.session_id.to_string(),
            project: project.into(),
            time: event.timestamp.to_string(),
            file: Arc::clone(file),
            line: evidence.line,
            pointer: evidence
                .line
                .map_or_else(|| evidence.json_pointer.to_string(), |_| String::new()),
            action,
            outcome: ActionOutcome::told_by(event).or(is_call.then_some(ActionOutcome::Unknown)),
            ..Self::default()
        }
    }

    /// Its file and line, for a person.
    pub(crate) fn place(&self) -> String {
        place(&self.file, self.line) + &self.pointer
    }

    /// What became of it, when and where.
    pub(crate) fn context(&self) -> String {
        let time = terminal::minute(&self.time);
        let when: Vec<_> = [&time, &self.project]
            .into_iter()
            .filter(|it| !it.is_empty())
            .map(|it| &**it)
            .collect();
        let parts =
            [self.outcome.map(terminal::fate).unwrap_or_default().into(), when.join(" in ")];
        parts.into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join(", ")
    }

    /// About how much memory it takes.
    pub(super) fn bytes(&self) -> usize {
        size_of::<Self>() + SHOWN_CHARS * (2 + self.findings.len() + self.items.len())
    }
}

impl Found {
    pub(super) fn of(found: &Match<'_>, event: &Event<'_>) -> Self {
        Self {
            id: records::finding_id(found, event),
            rule_id: found.rule.id().into(),
            title: shown(found.rule.title()),
            severity: found.rule.severity(),
            fate: match found.outcome() {
                Outcome::Block => Some("would block"),
                Outcome::Ask => Some("would ask"),
                _ => found.waiver.as_ref().map(|_| "excepted"),
            },
            earlier: found.earlier.iter().filter_map(|step| step.evidence.line).collect(),
        }
    }

    pub(crate) fn is_excepted(&self) -> bool {
        self.fate == Some("excepted")
    }
}

impl Steps {
    pub(super) fn new(keeps_all: bool, notes_refusals: bool) -> Self {
        Self { open: VecDeque::new(), keeps_all, notes_refusals }
    }

    pub(super) fn add(
        &mut self,
        event: &Event<'_>,
        step: Step,
        records: Vec<usize>,
        batch: &mut Batch,
    ) {
        let waits = step.outcome == Some(ActionOutcome::Unknown);
        let call_id = event.tool_call_id.to_string();
        if waits {
            while let Some(at) =
                self.open.iter().position(|it| it.is_told() && it.call_id != call_id)
            {
                self.close(at, batch);
            }
        }
        self.open.push_back(Open { call_id, step, records, is_answered: false });
        if !waits {
            self.close(self.open.len() - 1, batch);
        } else if self.open.len() > LIMITS.transcript_open_calls {
            self.close(0, batch);
        }
    }

    /// One call may be several steps. Its first result stands for all until each has had its own, and
    /// a command that runs long has its end in a later one.
    pub(super) fn hear(&mut self, event: &Event<'_>) {
        let Some(outcome) = ActionOutcome::told_by(event) else { return };
        let is_its = |open: &Open| open.call_id == event.tool_call_id;
        let unanswered = |open: &Open| is_its(open) && !open.is_answered;
        // Without an id, it is of the latest call.
        let own = self.open.iter().position(unanswered).filter(|_| !event.tool_call_id.is_empty());
        let Some(own) = own.or_else(|| self.open.iter().rposition(is_its)) else { return };
        for (at, open) in self.open.iter_mut().enumerate().filter(|(_, it)| is_its(it)) {
            let is_final =
                matches!(open.step.outcome, Some(ActionOutcome::Refused | ActionOutcome::Blocked));
            if at == own && !is_final || !open.is_told() && !open.call_id.is_empty() {
                open.step.outcome = Some(outcome);
                activity::complete(&mut open.step.items, event);
            }
            open.is_answered |= at == own;
        }
    }

    /// Whether a record in the batch still lacks its outcome. Those that have one are given it.
    pub(super) fn hold_records(&mut self, batch: &mut Batch) -> bool {
        while let Some(at) = self.open.iter().position(|it| it.is_told() && !it.records.is_empty())
        {
            self.close(at, batch);
        }
        self.open.iter().any(|open| !open.records.is_empty())
    }

    pub(super) fn close_all(&mut self, batch: &mut Batch) {
        while !self.open.is_empty() {
            self.close(0, batch);
        }
    }

    fn close(&mut self, at: usize, batch: &mut Batch) {
        let Some(Open { mut step, records, .. }) = self.open.remove(at) else { return };
        let outcome = step.outcome.unwrap_or_default();
        for start in records.into_iter().rev() {
            let before = batch.records.len();
            outcome.settle(&mut batch.records, start);
            let later =
                self.open.iter_mut().flat_map(|it| &mut it.records).filter(|it| **it > start);
            later.for_each(|later| *later = *later + batch.records.len() - before);
        }
        let is_call = EventTypes::REQUESTS.contains(step.event_type);
        let stop = match outcome {
            ActionOutcome::Refused => Some(Kind::Refused),
            ActionOutcome::Blocked => Some(Kind::Blocked),
            _ => None,
        };
        if let Some(kind) = stop.filter(|_| is_call && self.notes_refusals) {
            // It has done none of what it would have.
            step.items = vec![Item { kind, subject: step.action.clone() }];
        }
        if self.keeps_all || !step.findings.is_empty() || !step.items.is_empty() {
            step.session = printable(&id::masked(&step.session)).into();
            let subjects = step.items.iter_mut().map(|item| &mut item.subject);
            let texts = [&mut step.project, &mut step.time, &mut step.pointer, &mut step.action];
            texts.into_iter().chain(subjects).for_each(|text| *text = shown(text.trim()));
            batch.add_step(step);
        }
    }
}

impl Open {
    fn is_told(&self) -> bool {
        self.step.outcome != Some(ActionOutcome::Unknown)
    }
}

pub(super) fn digest(id: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(id)
}

pub(super) fn place(path: &str, line: Option<u64>) -> String {
    let inside = paths::home()
        .and_then(|home| Some(Path::new("~").join(Path::new(path).strip_prefix(home).ok()?)));
    let path = inside.as_deref().and_then(Path::to_str).unwrap_or(path);
    format!("{}{}", printable(&mask(path)), line.map(|line| format!(":{line}")).unwrap_or_default())
}
