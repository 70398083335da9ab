//! One run of a script: what it is given, and how it ends; start at [`Run`].

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::LIMITS;

/// Named texts: `meta`, headers, or a step of a kill chain.
pub type Fields = BTreeMap<String, String>;

/// The keys that `meta` always has.
pub const META_KEYS: &[&str] = &[
    "rule_id",
    "rule_name",
    "filter_name",
    "context_type",
    "content",
    "event_ts",
    "callid",
    "session",
    "owner",
    "program",
    "source",
    "device",
    "actor_id",
    "actor_kind",
    "actor_name",
    "actor_email",
    "actor_groups",
    "agent_name",
    "tool_name",
    "server_name",
    "server_url",
    "provider",
    "model",
    "url",
    "host",
    "path",
    "method",
    "port",
    "protocol",
    "task",
    "instructions",
    "event_type",
    "command",
    "file_path",
];

/// A script and the event that it judges.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Run {
    pub source: String,
    /// Those of [`META_KEYS`] that apply, and any `header_*`. `subject` is made from it, `rule_id`
    /// names the store, and `rule_name` is the reason of last resort.
    pub meta: Fields,
    /// The user's groups, from which `meta["actor_groups"]` is made.
    pub groups: Vec<String>,
    /// Where `http` and `webhook` may go; see [`is_allowed`](crate::is_allowed).
    pub hosts: Vec<String>,
    /// A run that takes longer is a timeout. The worker's start counts.
    pub time: Duration,
}

impl Run {
    /// A run for an event, which may reach no host.
    pub fn new(source: impl Into<String>, meta: Fields) -> Self {
        let (groups, hosts) = Default::default();
        Self { source: source.into(), meta, groups, hosts, time: LIMITS.event_time }
    }

    /// A value of `meta`, which is empty if it does not apply.
    pub fn meta(&self, key: &str) -> &str {
        self.meta.get(key).map_or("", String::as_str)
    }
}

/// How a run ended. Secrets are masked in the reason, the chain, a failure and the output.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ending {
    pub result: Result<Outcome, Failure>,
    /// What the script printed. It is lost if the worker had to be ended.
    pub output: String,
}

/// A script's `result`.
#[derive(Clone, Debug, Deserialize, PartialEq, Eq, Serialize)]
pub struct Outcome {
    pub action: Action,
    /// The script's own, or else what it printed, or else the rule's title.
    pub reason: String,
    /// Context first, and then the evidence in the order of time.
    pub chain: Vec<Fields>,
    /// The session at which the chain is rooted, if there is one.
    pub root: String,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Eq, Serialize)]
pub enum Action {
    Allow,
    Report,
    Block,
    /// The text replaces the whole content. Without one, the rule's own parameters apply.
    Redact {
        replace: Option<String>,
    },
    Redirect {
        url: String,
        status_code: u16,
    },
    Inject {
        headers: Fields,
    },
    Replace {
        base_url: Option<String>,
        set_headers: Fields,
        delete_headers: Vec<String>,
    },
}

/// Why a script gave no result.
#[derive(Clone, Debug, Deserialize, PartialEq, Eq, Serialize, thiserror::Error)]
pub struct Failure {
    /// Whether the rule's `on_timeout` decides, rather than its `on_error`.
    pub is_timeout: bool,
    pub message: String,
    pub place: Option<Place>,
}

impl Failure {
    pub fn error(message: impl Into<String>) -> Self {
        Self { is_timeout: false, message: message.into(), place: None }
    }

    pub fn timeout(message: impl Into<String>) -> Self {
        Self { is_timeout: true, ..Self::error(message) }
    }

    pub fn out_of_time() -> Self {
        Self::timeout("the script ran out of time")
    }

    pub fn out_of_memory() -> Self {
        Self::error(format!("the script needs over {} MiB of memory", LIMITS.value_bytes >> 20))
    }

    #[must_use]
    pub fn at(self, source: &str, offset: usize) -> Self {
        let before = &source[..source.floor_char_boundary(offset)];
        let line = before.matches('\n').count() + 1;
        let column = before.chars().rev().take_while(|it| *it != '\n').count() + 1;
        Self { place: Some(Place { offset: before.len(), line, column }), ..self }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.place {
            Some(Place { line, column, .. }) => {
                write!(f, "script:{line}:{column}: {}", self.message)
            }
            None => f.write_str(&self.message),
        }
    }
}

/// A place in a script. Lines and columns count from 1.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, Serialize)]
pub struct Place {
    pub offset: usize,
    pub line: usize,
    pub column: usize,
}
