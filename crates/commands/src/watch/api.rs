//! What the debug API takes and gives; start at [`Api`]. The page's types are generated from [`schema`].
//!
//! | Route, under `/debug/api/` | Takes | Gives |
//! |---|---|---|
//! | `GET status` | | [`Status`] |
//! | `GET sessions` | `limit` (200, at most 2,000) | [`Sessions`] |
//! | `GET timeline` | `session`; `limit` (500, at most 5,000); `skip`, the number of newer rows | [`Timeline`] |
//! | `GET graph` | `session`, or else every recent one; `limit` on edges (2,000, at most 10,000) | [`Graph`] |
//! | `GET findings` | `session`, `rule`, `id`; `limit` (100, at most 1,000) | [`Findings`] |
//! | `GET search` | `q`; `topk` (20, at most 200) | [`Search`] |
//! | `GET rules` | | [`Rules`] |
//! | `POST script` | [`Script`] | [`ScriptResult`] |
//!
//! Each needs `Authorization: Bearer TOKEN`. The link that `watch` prints is
//! `http://ADDRESS/debug#token=TOKEN`. Any status but 200 comes with a [`Problem`].
//!
//! Every field is always there, and text that does not apply is empty. A time is what scripts see:
//! nanoseconds since 1970 as decimal text, since a number that large loses digits in JavaScript.
//! Each `gaps` holds sentences that say what the answer may lack.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::{Deserialize, Serialize};

/// Raised when a field goes or changes its meaning.
pub const VERSION: u32 = 1;

/// The keys and values that a script sees.
pub type Fields = BTreeMap<String, String>;

/// Every body that the API takes or gives.
#[derive(Debug, JsonSchema)]
pub struct Api {
    pub status: Status,
    pub sessions: Sessions,
    pub timeline: Timeline,
    pub graph: Graph,
    pub findings: Findings,
    pub search: Search,
    pub rules: Rules,
    pub script: Script,
    pub script_result: ScriptResult,
    pub problem: Problem,
}

/// The JSON Schema of [`Api`], with each type under `$defs`.
pub fn schema() -> serde_json::Value {
    let generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
    generator.into_root_schema_for::<Api>().to_value()
}

/// Why a request was refused, or failed.
#[derive(Debug, JsonSchema, Serialize)]
pub struct Problem {
    pub error: String,
}

#[derive(Debug, JsonSchema, Serialize)]
pub struct Status {
    pub api_version: u32,
    /// Picket's.
    pub version: String,
    pub user: String,
    pub device: String,
    pub started: String,
    pub now: String,
    /// False while another `watch` runs them.
    pub runs_periodic_rules: bool,
}

#[derive(Debug, JsonSchema, Serialize)]
pub struct Sessions {
    /// The one that acted last is first. Sub-agents are among them.
    pub sessions: Vec<Session>,
    pub gaps: Vec<String>,
}

#[derive(Clone, Debug, Default, JsonSchema, Serialize)]
pub struct Session {
    /// Such as `session://agent/claude-code/ID`.
    pub id: String,
    /// The id of the session that spawned it.
    pub parent: String,
    /// The agent's, or a sub-agent's type.
    pub name: String,
    pub agent: String,
    pub first_seen: String,
    pub last_seen: String,
    pub active: bool,
    /// How many findings of the log are about it.
    pub findings: usize,
    /// Of the gravest of them.
    pub severity: String,
}

#[derive(Debug, JsonSchema, Serialize)]
pub struct Timeline {
    pub session: Session,
    /// The newest rows of the session and its sub-agents, oldest first.
    pub rows: Vec<Row>,
    /// Whether there are older ones.
    pub more: bool,
    pub gaps: Vec<String>,
}

/// One thing that an event did. The rows of an event share its `callid`.
#[derive(Clone, Debug, Default, JsonSchema, Serialize)]
pub struct Row {
    pub ts: String,
    /// Such as `TOOL_CALL`, `READ_FILE` or `CONNECTS`.
    pub kind: String,
    pub session: String,
    pub callid: String,
    /// `allow`, `report`, `ask` or `block`, if rules ran.
    pub verdict: String,
    /// The id of a node.
    pub target: String,
    /// What a person would call the target: a tool, a model, a host or a path.
    pub label: String,
    /// The keys of its kind, such as `command`, `path`, `host` and `method`.
    pub props: Fields,
}

#[derive(Debug, JsonSchema, Serialize)]
pub struct Graph {
    pub node_count: usize,
    pub edge_count: usize,
    pub nodes: Vec<Node>,
    /// Both ends of each are among the nodes.
    pub edges: Vec<Edge>,
    pub gaps: Vec<String>,
}

#[derive(Debug, JsonSchema, Serialize)]
pub struct Node {
    pub id: String,
    /// `Session`, `User`, `Device`, `Program`, `FileSystem`, `LLM`, `Tool`, `URL`, `Host` or `Skill`.
    #[serde(rename = "type")]
    pub node_type: String,
    pub label: String,
    pub first_seen: String,
    pub last_seen: String,
    pub props: Fields,
}

/// All the edges of one kind between two nodes.
#[derive(Debug, JsonSchema, Serialize)]
pub struct Edge {
    pub from: String,
    pub to: String,
    /// Such as `RUNS`, `SPAWNED`, `TOOL_CALL` or `CONNECTS`.
    pub kind: String,
    pub count: u64,
    pub first_ts: String,
    pub last_ts: String,
    /// Of the last on which a rule fired.
    pub risk: Option<Risk>,
    /// The other keys of the last.
    pub props: Fields,
}

#[derive(Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(default)]
pub struct Risk {
    pub rule: String,
    pub action: String,
    pub severity: String,
}

#[derive(Debug, JsonSchema, Serialize)]
pub struct Findings {
    /// Newest first.
    pub findings: Vec<Finding>,
    /// Whether there are older ones.
    pub more: bool,
}

#[derive(Debug, Default, JsonSchema, Serialize)]
pub struct Finding {
    /// What `picket why` takes.
    pub id: String,
    pub ts: String,
    pub rule_id: String,
    pub title: String,
    /// `info`, `low`, `medium`, `high` or `critical`.
    pub severity: String,
    /// What became of the action, in a word such as `blocked`, `asked` or `reported`.
    pub outcome: String,
    /// Why that became of it.
    pub explanation: String,
    /// What the rule's script said.
    pub reason: String,
    /// The session that acted. For a periodic rule, the root of its chain.
    pub session: String,
    /// That of the event's rows.
    pub callid: String,
    pub agent: String,
    pub project: String,
    /// `periodic` for a periodic rule.
    pub event_type: String,
    pub tool: String,
    /// The command, path or address.
    pub action: String,
    pub chain: Vec<Step>,
}

/// A step of a kill chain. Context has no `stage_id`, and comes before the evidence.
#[derive(Debug, Deserialize, JsonSchema, Serialize)]
pub struct Step {
    pub kind: String,
    /// The ids of nodes. The `to` of a step to a file is its path.
    pub from: String,
    pub to: String,
    pub from_label: String,
    pub to_label: String,
    pub ts: String,
    pub stage_id: String,
    pub stage_desc: String,
    /// The other keys of its edge or row, such as `callid`, `command` and `omitted`.
    pub props: Fields,
}

/// Commands, paths, addresses and names are searched. No log holds a prompt or a tool's result.
#[derive(Debug, JsonSchema, Serialize)]
pub struct Search {
    pub query: String,
    pub top_k: usize,
    pub count: usize,
    /// Best first, and one for each event.
    pub results: Vec<Hit>,
    pub gaps: Vec<String>,
}

#[derive(Clone, Debug, JsonSchema, Serialize)]
pub struct Hit {
    /// The event's `callid`.
    pub source: String,
    pub score: f64,
    /// The event's time.
    pub indexed_at: String,
    pub session: String,
    pub verdict: String,
    /// The start of what was searched.
    pub text: String,
}

#[derive(Clone, Debug, JsonSchema, Serialize)]
pub struct Rules {
    pub rules: Vec<Rule>,
    /// What is wrong with the policy or a rule file.
    pub problems: Vec<String>,
}

#[derive(Clone, Debug, Default, JsonSchema, Serialize)]
pub struct Rule {
    pub id: String,
    pub title: String,
    /// `cel` or `sigma`.
    pub format: String,
    pub severity: String,
    /// `disabled`, `monitor`, `ask` or `enforce`.
    pub mode: String,
    /// `loaded`, `skipped` or `failed`.
    pub state: String,
    /// Why it is skipped or has failed.
    pub reason: String,
    /// Its findings in the log, which spans 30 days.
    pub matches: u64,
    pub last_match: String,
    /// Of its script, in hooks and in `watch`.
    pub errors: u64,
    pub timeouts: u64,
    pub last_failure: String,
    pub last_failure_ts: String,
    pub periodic: Option<Periodic>,
}

/// How a periodic rule has fared in this process.
#[derive(Clone, Debug, Default, JsonSchema, Serialize)]
pub struct Periodic {
    pub interval_seconds: u64,
    pub runs: u64,
    pub last_run: String,
    /// Alerts that were left out, because the same one came within the hour.
    pub repeats: u64,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Script {
    /// Starlark, at most 256 KiB. It runs as a periodic rule's does, so there is no triggering session.
    pub script: String,
}

/// A script that fails is still answered with status 200.
#[derive(Debug, Default, JsonSchema, Serialize)]
pub struct ScriptResult {
    /// `allow`, `report` or `block`, unless it failed.
    pub action: String,
    pub reason: String,
    pub chain: Vec<Step>,
    /// What it printed.
    pub output: String,
    pub error: String,
    /// Where it failed, counted from 1, or else 0.
    pub line: usize,
    pub column: usize,
    pub duration_ms: u64,
    pub gaps: Vec<String>,
}
