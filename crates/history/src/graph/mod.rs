//! The behaviour graph, which is folded from observations; start at [`Graph`].
//!
//! Only sessions, rows and their targets are held. Nodes and edges are made from them when they are
//! asked for, so folding costs little, and the order in which logs are read changes no answer.
//!
//! An answer is made of [`Fields`], because scripts see every value as a string and hand the same
//! dicts back as the steps of a chain.

pub(crate) mod address;
mod chain;
mod edges;
mod fold;
pub(crate) mod id;
mod load;
mod nodes;
mod rows;
mod schema;
mod sessions;

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::Arc;

use picket_event::words;

pub use self::chain::{NotAStep, step};
pub use self::edges::Direction;
use self::fold::OpenCall;
pub use self::id::outermost;
use self::load::Disk;
pub use self::rows::{EventFilter, FileActivity, FileOp};
pub use self::schema::{EDGES, NODES};
pub use self::sessions::SessionFilter;
use crate::observation::{Entry, Link};
use crate::{Observation, Observations};

/// A session, node, edge, row or step, by the keys that scripts know. Times are nanoseconds since 1970.
pub type Fields = BTreeMap<String, String>;

/// The most sessions, nodes, edges or rows in one answer.
pub const MAX_LISTED: usize = 10_000;

const MINUTE: i64 = 60_000_000_000;
/// A session that does nothing for so long has ended.
const IDLE: i64 = 30 * MINUTE;
/// How long a session is still listed after it has ended.
const LINGERS: i64 = 120 * MINUTE;

/// What sessions have done. A query takes `&mut self` because it reads the logs that it needs.
///
/// For a replay, start with [`Graph::new`] and [`add`](Self::add) each event in turn: the graph then
/// holds only what came before, and its present is the time of the last.
#[derive(Debug, Default)]
pub struct Graph {
    identity: Identity,
    now: i64,
    lists_all: bool,
    disk: Option<Disk>,
    gaps: Vec<String>,
    sessions: Vec<Session>,
    session_places: HashMap<String, usize>,
    /// Those of one log are in the order in which they were written.
    rows: Vec<Row>,
    targets: Vec<Target>,
    target_places: HashMap<String, usize>,
}

/// Whose sessions they are. No observation says so, since a folder of logs is one user's.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Identity {
    /// The account's name. The `User` node is `user://` and this.
    pub user: String,
    /// The machine's name. Without one there is no `Device` node.
    pub device: String,
}

impl Identity {
    /// The id of the `User` node.
    pub fn owner(&self) -> String {
        format!("user://{}", if self.user.is_empty() { "unknown" } else { &self.user })
    }
}

words! {
    /// What a row says was done, which is also the kind of its edge.
    pub enum Activity {
        Spawned = "SPAWNED",
        LlmRequest = "LLM_REQUEST",
        LlmResponse = "LLM_RESPONSE",
        ToolCall = "TOOL_CALL",
        ToolResult = "TOOL_RESULT",
        HttpRequest = "HTTP_REQUEST",
        Connects = "CONNECTS",
        AcquiredSkill = "ACQUIRED_SKILL",
        ReadFile = "READ_FILE",
        WriteFile = "WRITE_FILE",
        CreateFile = "CREATE_FILE",
        DeleteFile = "DELETE_FILE",
        RenameFile = "RENAME_FILE",
    }
}

#[derive(Debug, Default)]
struct Session {
    id: String,
    log: u128,
    source_agent: String,
    source_type: String,
    /// A sub-agent's type.
    name: String,
    /// The path of a process's program and its command line, as of its latest start.
    process: Option<(String, String)>,
    /// Its id, because its log may not have been read.
    parent: String,
    /// The ids of its children, and for each the log that tells of it.
    children: BTreeMap<String, u128>,
    first_seen: i64,
    last_seen: i64,
    /// When it said that it had ended, if it has done nothing since.
    closed: Option<i64>,
    callid: String,
    /// The provider and the model that it last named.
    model: (String, String),
    /// An agent also has those of its processes' files, connections and requests.
    rows: Vec<usize>,
    /// The old path of a rename whose new one comes next.
    moving: String,
    /// Its latest calls that have no result yet.
    open_calls: VecDeque<OpenCall>,
}

#[derive(Debug)]
struct Row {
    activity: Activity,
    session: usize,
    /// There is none where the target is the session itself or its file system.
    target: Option<usize>,
    stamp: Arc<Stamp>,
    extra: Extra,
}

/// The keys that only one kind of row or node has.
type Extra = Box<[(&'static str, Box<str>)]>;

/// What the rows of one observation have in common.
#[derive(Debug)]
struct Stamp {
    time: i64,
    callid: Box<str>,
    source: &'static str,
    verdict: &'static str,
    /// As JSON, or empty.
    risk: Box<str>,
}

/// A model, tool, site, host or skill.
#[derive(Debug)]
struct Target {
    id: String,
    node_type: &'static str,
    /// Those that its id settles.
    properties: Extra,
    rows: Vec<usize>,
}

impl Graph {
    /// An empty graph, which knows only what it is given.
    pub fn new(identity: Identity) -> Self {
        Self { identity, ..Self::default() }
    }

    /// The graph of these logs at the time `now`. Nothing is read until it is asked about, and each
    /// log is read once.
    pub fn open(logs: Observations, identity: Identity, now: i64) -> Self {
        Self { disk: Some(Disk::new(logs, now)), now, ..Self::new(identity) }
    }

    /// The same, in which a session that ended long ago is still among its parent's children.
    #[must_use]
    pub fn listing_all(self) -> Self {
        Self { lists_all: true, ..self }
    }

    /// Adds an observation that is not in the logs, such as that of the event being judged. It comes
    /// after those that are, and no log is read for it.
    pub fn add(&mut self, observation: &Observation) {
        self.advance(observation.time);
        if observation.event_type == "periodic" {
            return;
        }
        if let Some(link) = observation.link() {
            self.take(Observations::key(&link.parent), Entry::Link(link));
        }
        self.take(Observations::key(&observation.session_id), Entry::Observation(observation));
    }

    /// Gives an observation that has just been added the verdict that it has now.
    pub fn decide(&mut self, observation: &Observation) {
        let Some(session) = self.find(&observation.session()) else { return };
        let stamp = fold::stamp(observation);
        for place in self.sessions[session].rows.iter().rev() {
            match &mut self.rows[*place].stamp {
                old if old.time != stamp.time => break,
                old if old.callid == stamp.callid => *old = Arc::clone(&stamp),
                _ => {}
            }
        }
    }

    /// Moves its present on, by which sessions end and leave the lists.
    pub fn advance(&mut self, now: i64) {
        self.now = self.now.max(now);
    }

    pub fn identity(&self) -> &Identity {
        &self.identity
    }

    /// Why the answers so far may lack something, each as a sentence. A host should report them.
    pub fn gaps(&self) -> &[String] {
        &self.gaps
    }

    /// Adds to [`gaps`](Self::gaps).
    pub fn note_gap(&mut self, gap: String) {
        const MAX_GAPS: usize = 16;
        if self.gaps.len() < MAX_GAPS && !self.gaps.contains(&gap) {
            self.gaps.push(gap);
        }
    }

    /// What rows are sorted by: the time, and then whatever is the same however logs were read.
    fn order(&self, place: usize) -> (i64, u128, usize) {
        let row = &self.rows[place];
        (row.stamp.time, self.sessions[row.session].log, place)
    }
}

impl Row {
    fn get(&self, key: &str) -> &str {
        self.extra.iter().find(|(name, _)| *name == key).map_or("", |(_, value)| value)
    }
}

impl Link {
    pub(crate) fn parent_id(&self) -> String {
        id::of("agent", &self.source_agent, &self.parent)
    }
}

fn extra<const N: usize>(pairs: [(&'static str, &str); N]) -> Extra {
    pairs.into_iter().map(|(key, value)| (key, value.into())).collect()
}

fn fields<'a>(pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Fields {
    pairs.into_iter().map(|(key, value)| (key.into(), value.into())).collect()
}

fn pairs(extra: &Extra) -> impl Iterator<Item = (&str, &str)> {
    extra.iter().map(|(key, value)| (*key, &**value))
}

/// The value of a key, which is empty if it is absent.
fn value<'f>(fields: &'f Fields, key: &str) -> &'f str {
    fields.get(key).map_or("", String::as_str)
}

fn flag(holds: bool) -> &'static str {
    if holds { "1" } else { "0" }
}
