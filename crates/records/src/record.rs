//! What a caller has to say for each kind of record, besides the event.
//!
//! These borrow and hold original values. The [`Encoder`](crate::Encoder) adds ids and times, and masks.

use picket_event::{Confidence, Event, Evidence, Severity, words};

/// A rule matched.
#[derive(Clone, Copy, Debug)]
pub struct Finding<'a> {
    pub rule_id: &'a str,
    pub rule_version: &'a str,
    pub title: &'a str,
    pub severity: Severity,
    /// The rule's tags. The event's are added.
    pub tags: &'a [&'a str],
    /// The event that matched, or the last one of a sequence.
    pub event: &'a Event<'a>,
    /// The weakest among the cited events.
    pub confidence: Confidence,
    /// Every event that took part, in order, `event` included.
    pub cited: &'a [Citation<'a>],
    pub ruling: Ruling<'a>,
}

/// What the policy makes of a match. Empty means absent.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ruling<'a> {
    /// What an enforcing hook does about this match alone.
    pub verdict: &'a str,
    /// What a Sigma rule came to, if that is more than a report, and whether it was carried out.
    pub action: &'a str,
    pub enforced: bool,
    pub excepted_by: &'a str,
    pub exception_reason: &'a str,
    /// What the rule's script gave: its reason, and its kill chain as JSON.
    pub execute_reason: &'a str,
    pub execute_chain: &'a str,
    pub outcome: crate::ActionOutcome,
}

/// An event that a finding rests on.
#[derive(Clone, Copy, Debug)]
pub struct Citation<'a> {
    pub event_id: &'a str,
    pub evidence: &'a Evidence<'a>,
}

impl<'a> From<&'a Event<'a>> for Citation<'a> {
    fn from(event: &'a Event<'a>) -> Self {
        Self { event_id: &event.event_id, evidence: &event.evidence }
    }
}

/// What a hook decided about an action that a rule matched or that it stopped. Repeats in the lists are dropped.
#[derive(Clone, Copy, Debug)]
pub struct Enforcement<'a> {
    pub outcome: Outcome<'a>,
    /// The first event that matched.
    pub event: &'a Event<'a>,
    /// The action's events that matched.
    pub event_ids: &'a [&'a str],
    pub rule_ids: &'a [&'a str],
    pub finding_ids: &'a [&'a str],
}

/// A hook's mode, decision and reason, in the combinations that can occur.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome<'a> {
    /// The hook does not enforce.
    Monitored,
    /// The hook enforces, but none of the matches may block.
    NotEligible,
    /// The hook enforces, and let the action pass because it could not judge all of it.
    FailedOpen,
    Denied {
        rule_id: &'a str,
        rule_version: &'a str,
    },
    /// The person is asked.
    Asked,
    /// A match would have stopped the action but for an exception or a pause.
    Excepted,
    /// The action could not be judged, and `on_error` blocks it.
    FailedClosed,
    /// The same, but `on_error` asks.
    FailedAsked,
}

words! {
    /// How much a diagnostic matters.
    #[derive(Default)]
    pub enum Level {
        Info = "info",
        #[default]
        Warn = "warn",
        Error = "error",
    }
}

/// Something that Picket has to say about its own work. Empty means absent.
#[derive(Clone, Copy, Debug, Default)]
pub struct Diagnostic<'a> {
    pub level: Level,
    /// Names the cause for programs, and stays the same when the message is reworded.
    pub code: &'a str,
    pub message: &'a str,
    pub path: &'a str,
    /// Counted from 1.
    pub line: Option<u64>,
    pub rule_id: &'a str,
    pub event_id: &'a str,
    pub session_id: &'a str,
    /// An action went by that could not be judged.
    pub unverified: bool,
}

words! {
    /// How a scan ended.
    #[derive(Default)]
    pub enum ScanStatus {
        #[default]
        Complete = "complete",
        /// A file could not be read to its end, or records could not be delivered.
        Partial = "partial",
        /// No file could be read.
        Error = "error",
    }
}

/// The totals of a scan.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ScanSummary {
    pub status: ScanStatus,
    pub artifacts_scanned: u64,
    pub events_emitted: u64,
    pub findings_emitted: u64,
    pub indicators_emitted: u64,
    pub diagnostics: u64,
    pub tool_calls_seen: u64,
    /// Tool calls that gave no event, and so met no rule.
    pub tool_calls_lost: u64,
    pub http: Option<HttpTotals>,
}

/// What an HTTP sink had done before the summary was written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct HttpTotals {
    pub batches_sent: u64,
    pub records_sent: u64,
    /// Zero before any answer.
    pub last_status: u16,
    pub failed: bool,
}
