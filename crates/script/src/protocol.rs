//! What a host and its worker say to each other: one JSON value to a line; start at [`Job`].
//!
//! The host writes a job. The worker writes any number of [`Question`]s, each answered with a
//! [`Reply`], and then the job's end. It keeps nothing that a script could miss: history and stores
//! stay with the host, so a killed worker is replaced by starting another.

use std::borrow::Cow;
use std::fmt;
use std::io::{self, BufRead, ErrorKind, Write};
use std::str::FromStr;
use std::time::Duration;

use picket_event::words;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::{Checked, Failure, Fields, Outcome, Run, Scan};

/// The worker's only argument. It changes with any message, and a worker refuses another.
pub const VERSION: &str = "--protocol=2";
/// How long after its deadline a worker that is still busy ends itself.
pub const GRACE: Duration = Duration::from_millis(50);

/// From the host.
#[derive(Debug, Deserialize, Serialize)]
pub enum Job<'a> {
    Run(Cow<'a, Run>),
    Check(Cow<'a, str>),
}

/// From the worker.
#[derive(Debug, Deserialize, Serialize)]
pub enum Message {
    Ask(Question),
    Ran { result: Result<Outcome, Failure>, output: String },
    Checked(Checked),
}

/// A builtin that only the host can answer.
#[derive(Debug, Deserialize, Serialize)]
pub enum Question {
    History(Query),
    Store(Change),
    Scan(Scan),
    /// Sets the integrity level, or reads it.
    Level(Option<u8>),
    /// The whole kill chain around a script's evidence.
    Chain {
        root: String,
        steps: Vec<Fields>,
    },
}

/// The builtin's value, or the error that it raises.
pub type Reply = Result<Box<RawValue>, String>;

/// A history builtin with its arguments. An empty filter lets everything pass.
#[derive(Debug, Deserialize, Serialize)]
pub enum Query {
    Session(String),
    Lineage(String),
    Children(String),
    Sessions(SessionFilter),
    Programs { agent: Option<bool> },
    Events(EventFilter),
    Files { session: String, op: String, pattern: String },
    Nodes { kind: String },
    Node(String),
    Edges { id: String, dir: String, kind: String },
    Schema,
    Search { text: String, top: usize },
    SearchIn { label: String, text: String },
}

#[derive(Debug, Deserialize, Serialize)]
pub struct SessionFilter {
    pub owner: String,
    pub program: String,
    pub agent: Option<bool>,
    pub active: Option<bool>,
    pub source: String,
    pub device: String,
    pub since_ns: i64,
    pub limit: usize,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct EventFilter {
    pub kind: String,
    pub session: Option<String>,
    pub owner: String,
    pub program: String,
    pub program_sub: String,
    pub source: String,
    pub target: String,
    pub target_sub: String,
    pub callid: String,
    pub since_ns: i64,
    pub until_ns: i64,
    pub limit: usize,
}

/// A store builtin with its arguments.
#[derive(Debug, Deserialize, Serialize)]
pub enum Change {
    Get(String),
    Set(String, Box<RawValue>),
    Delete(String),
    Reset,
    Keys,
    Usage,
}

words! {
    /// Why a worker ends in the middle of a job.
    pub enum Cause {
        Time = "time",
        Memory = "memory",
        Crash = "crash",
    }
}

/// The last line of such a worker's stderr. It is written without allocating.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LastWords {
    pub cause: Cause,
    /// The byte of the script at which the last statement began.
    pub offset: usize,
}

impl fmt::Display for LastWords {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ended by {} at {}", self.cause, self.offset)
    }
}

impl FromStr for LastWords {
    type Err = ();

    fn from_str(line: &str) -> Result<Self, ()> {
        let words = line.strip_prefix("ended by ").and_then(|rest| rest.split_once(" at "));
        let (cause, offset) = words.ok_or(())?;
        Ok(Self { cause: Cause::parse(cause).ok_or(())?, offset: offset.parse().map_err(drop)? })
    }
}

pub fn send(to: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    to.write_all(&line)?;
    to.flush()
}

/// The error is [`ErrorKind::UnexpectedEof`] if the other side has gone.
pub fn receive<T: DeserializeOwned>(from: &mut impl BufRead) -> io::Result<T> {
    let mut line = Vec::new();
    from.read_until(b'\n', &mut line)?;
    if !line.ends_with(b"\n") {
        return Err(ErrorKind::UnexpectedEof.into());
    }
    serde_json::from_slice(&line).map_err(|error| io::Error::new(ErrorKind::InvalidData, error))
}
