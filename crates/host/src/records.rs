//! Turns the parts of a verdict into records, the same way for every host; start at [`finding`].

mod sinks;

use std::path::PathBuf;

use picket_engine::{Cause, Gap, Match};
use picket_event::{Event, Evidence};
use picket_history::{Entry, Observed, Trail};
use picket_records::{
    ActionOutcome, Citation, Content, Diagnostic, Encoder, Finding, Ruling, Run, Schema, id, mask,
};

pub use self::sinks::{
    Auth, Protocol, Receiver, SinkFlag, SinkFlagError, SinkFlags, is_free_header, positive_duration,
};

/// Which records to write, in what form, and where.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RecordOptions {
    pub emit: Emit,
    pub content: Content,
    pub schema: Schema,
    /// Empty means none.
    pub case_id: String,
    pub include_reasoning: bool,
    pub file: Option<PathBuf>,
    /// The other machines that get them, and how the file rotates.
    pub sinks: SinkFlags,
}

impl RecordOptions {
    /// The values of `--output`.
    pub const OUTPUTS: [&str; 4] = ["stdout", "file", "http", "otlp"];

    /// Whether records go to a file or another machine. If not, they go to a standard stream.
    pub fn has_sink(&self) -> bool {
        self.file.is_some() || !self.sinks.protocols.is_empty()
    }

    /// The encoder for a run that starts now.
    pub fn encoder(&self) -> Encoder {
        let Self { schema, content, .. } = *self;
        Encoder { run: Run::start(), case_id: self.case_id.clone(), schema, content }
    }
}

/// The kinds of record that are wanted, besides diagnostics.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Emit {
    pub findings: bool,
    pub events: bool,
    pub indicators: bool,
}

impl Default for Emit {
    fn default() -> Self {
        Self { findings: true, events: false, indicators: false }
    }
}

impl Emit {
    /// The values of `--emit`.
    pub const KINDS: [&str; 4] = ["findings", "events", "indicators", "all"];

    /// What these of the [`KINDS`](Self::KINDS) ask for.
    pub fn of(kinds: &[String]) -> Self {
        let has = |wanted: &str| kinds.iter().any(|kind| kind == wanted || kind == "all");
        let findings = kinds.is_empty() || has("findings");
        Self { findings, events: has("events"), indicators: has("indicators") }
    }

    /// The fewest words that [`of`](Self::of) makes this of.
    pub fn kinds(self) -> Vec<&'static str> {
        match [self.findings, self.events, self.indicators] {
            [true, false, false] => Vec::new(),
            [true, true, true] => vec!["all"],
            wanted => {
                Self::KINDS.into_iter().zip(wanted).filter(|it| it.1).map(|it| it.0).collect()
            }
        }
    }
}

/// Appends the finding for a match of `event`, and gives its id.
pub fn finding(
    encoder: &Encoder,
    out: &mut Vec<u8>,
    found: &Match<'_>,
    event: &Event<'_>,
) -> String {
    finding_with(encoder, out, found, event, action_outcome(event, false))
}

/// What has become of the action of `event`, for a host that has stopped it or has not. To withhold
/// a result is not to block its call.
pub fn action_outcome(event: &Event<'_>, is_stopped: bool) -> ActionOutcome {
    ActionOutcome::told_by(event)
        .or(is_stopped.then_some(ActionOutcome::Blocked))
        .unwrap_or_default()
}

/// As [`finding`], for a host that knows more of the action than its event tells.
pub fn finding_with(
    encoder: &Encoder,
    out: &mut Vec<u8>,
    found: &Match<'_>,
    event: &Event<'_>,
    outcome: ActionOutcome,
) -> String {
    // A chain stays within one file, whose digest is worked out only now that it is needed.
    let sha256 = &*event.evidence.sha256;
    let with_digest = |it: &Evidence<'static>| Evidence { sha256: sha256.into(), ..it.clone() };
    let evidence: Vec<_> = found.earlier.iter().map(|it| with_digest(&it.evidence)).collect();
    let earlier = found.earlier.iter().zip(&evidence);
    let earlier = earlier.map(|(it, evidence)| Citation { event_id: &it.event_id, evidence });
    let (rule, answer) = (found.rule, found.answer.as_ref());
    let finding = Finding {
        rule_id: rule.id(),
        rule_version: rule.version(),
        title: rule.title(),
        severity: rule.severity(),
        tags: &rule.tags().collect::<Vec<_>>(),
        event,
        confidence: found.confidence,
        cited: &earlier.chain([event.into()]).collect::<Vec<_>>(),
        ruling: Ruling {
            verdict: found.outcome().as_str(),
            action: found.measure().unwrap_or_default(),
            enforced: found.is_applied,
            excepted_by: found.waiver.as_ref().map_or("", |waiver| waiver.by.as_str()),
            exception_reason: found.waiver.as_ref().map_or("", |waiver| &waiver.reason),
            execute_reason: answer.and_then(|it| it.reason.as_deref()).unwrap_or_default(),
            execute_chain: answer.and_then(|it| it.chain.as_deref()).unwrap_or_default(),
            outcome,
        },
    };
    encoder.finding(out, &finding)
}

/// A sequence that has been reported enough has no record, but still needs a name.
pub fn finding_id(found: &Match<'_>, event: &Event<'_>) -> String {
    let earlier = found.earlier.iter().map(|step| &*step.event_id);
    id::finding(found.rule.id(), found.rule.version(), earlier.chain([&*event.event_id]))
}

/// The log's entry for a match of `event`, with what the host knows of its action in `common`.
pub fn entry(found: &Match<'_>, event: &Event<'_>, outcome: &str, common: Entry) -> Entry {
    Entry {
        outcome: outcome.into(),
        title: found.rule.title().into(),
        finding_id: finding_id(found, event),
        rule_id: found.rule.id().into(),
        rule_version: found.rule.version().into(),
        severity: found.rule.severity().to_string(),
        reason: mask(&found.reason()).into(),
        observed: Observed::of(event),
        trail: Trail::of(event, found.answer.as_ref()),
        ..common
    }
}

/// The diagnostic for a gap in the verdict on `event`. `message` is its cause, written out.
pub fn unverified<'a>(gap: &Gap<'a>, message: &'a str, event: &'a Event<'_>) -> Diagnostic<'a> {
    Diagnostic {
        code: gap.cause.code(),
        message,
        path: &event.evidence.local_path,
        line: event.evidence.line,
        rule_id: match gap.cause {
            Cause::Rule { rule, .. } | Cause::Unanswered { rule, .. } => rule.id(),
            Cause::Shell(_) => "",
        },
        event_id: &event.event_id,
        session_id: &event.session_id,
        unverified: true,
        ..Diagnostic::default()
    }
}
