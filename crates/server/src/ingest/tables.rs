//! The columns that uploads write, in the order of their rows' cells; start at [`ALERTS`].

use std::time::Duration;

use picket_event::words;

use super::{Outcome, Severity};
use crate::api::alerts::Triage;
use crate::db::Merge::{Add, Greatest, Keep, Least};
use crate::db::{Cell, Table};
use crate::time::{DAY, HOUR, Time, WEEK};

pub(super) static ALERTS: Table = Table {
    name: "alerts",
    key: &["fingerprint"],
    rest: &[
        ("id", Keep),
        ("client_id", Keep),
        ("user_id", Keep),
        ("session_id", Keep),
        ("rule_id", Keep),
        ("severity", Keep),
        ("outcome", Keep),
        ("agent", Keep),
        ("status", Keep),
        ("words", Keep),
        ("finding", Keep),
        ("action_outcome", Keep),
        ("call_key", Keep),
        ("nanoseconds", Keep),
    ],
};

pub(super) static OBSERVATIONS: Table = Table {
    name: "observations",
    key: &["fingerprint"],
    rest: &[
        ("session_id", Keep),
        ("nanoseconds", Keep),
        ("observation", Keep),
        ("action_outcome", Keep),
        ("call_key", Keep),
    ],
};

pub(super) static USAGE_RECEIPTS: Table =
    Table { name: "usage_receipts", key: &["fingerprint"], rest: &[("received_at", Keep)] };

/// A finding does not know its session's parent, and some events have no project.
pub(super) static SESSIONS: Table = Table {
    name: "sessions",
    key: &["id"],
    rest: &[
        ("client_id", Keep),
        ("hostname", Keep),
        ("user_id", Keep),
        ("user_email", Keep),
        ("graph_id", Keep),
        ("agent", Keep),
        ("parent_id", Greatest),
        ("project", Greatest),
        ("started_at", Least),
        ("last_seen", Greatest),
        ("events", Add),
        ("findings", Add),
        ("gravity", Greatest),
    ],
};

pub(super) static ACTIVITY: Table = Table {
    name: "activity",
    key: &["span", "start", "client_id", "user_id", "agent", "mcp_server"],
    rest: &[("calls", Add), ("findings", Add), ("blocks", Add)],
};

pub(super) static USAGE: Table = Table {
    name: "usage",
    key: &["span", "start", "client_id", "user_id", "provider", "model", "mcp_server", "mcp_tool"],
    rest: &[("requests", Add), ("input_tokens", Add), ("output_tokens", Add), ("duration_ms", Add)],
};

pub(crate) static ALERT_COUNTS: Table = Table {
    name: "alert_counts",
    key: &["span", "start", "rule_id", "severity", "outcome", "status"],
    rest: &[("findings", Add)],
};

pub(crate) static DELIVERIES: Table = Table {
    name: "deliveries",
    key: &["id"],
    rest: &[
        ("webhook_id", Keep),
        ("event", Keep),
        ("body", Keep),
        ("created_at", Keep),
        ("due_at", Keep),
        ("attempts", Keep),
        ("state", Keep),
        ("answer", Keep),
    ],
};

words! {
    /// How long a row of counts is for.
    pub(crate) enum Span {
        Hour = "hour",
        Day = "day",
        Week = "week",
    }
}

impl Span {
    pub(crate) fn length(self) -> Duration {
        [HOUR, DAY, WEEK][self as usize]
    }

    /// The row of the span that has this time in it.
    pub(super) fn row(self, time: Time, rest: &[Cell]) -> Vec<Cell> {
        [&[self.as_str().into(), time.floor(self.length()).into()], rest].concat()
    }
}

/// The rows that add `count` such findings to [`ALERT_COUNTS`].
pub(crate) fn counted(
    time: Time,
    rule_id: &str,
    (severity, outcome): (Severity, Outcome),
    status: Triage,
    count: i64,
) -> [Vec<Cell>; 2] {
    let rest = [
        rule_id.into(),
        severity.as_str().into(),
        outcome.as_str().into(),
        status.as_str().into(),
        count.into(),
    ];
    [Span::Hour, Span::Day].map(|span| span.row(time, &rest))
}
