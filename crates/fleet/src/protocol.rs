//! What an enrolled machine and its server say to each other; start at [`Bundle`].
//!
//! The two may be of different releases, so each passes over the keys that it does not know.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use picket_event::words;
use picket_history::Observation;
use ring::signature::{ED25519, Ed25519KeyPair, KeyPair, UnparsedPublicKey};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Raised when a bundle holds something that an older client must not pass over.
pub const FORMAT: u32 = 1;
/// The most that one upload may have.
pub const UPLOAD_BYTES: usize = 8 << 20;
pub const UPLOAD_EVENTS: usize = 5000;
/// What precedes the payload in what is signed, so that a signature serves no other purpose.
const PURPOSE: &str = "picket bundle\n";

words! {
    /// What a client guards: its user's agents, or the traffic of its callers.
    #[derive(Default, Serialize, Deserialize, JsonSchema)]
    #[serde(rename_all = "snake_case")]
    pub enum ClientKind {
        #[default]
        Endpoint = "endpoint",
        Gateway = "gateway",
    }
}

words! {
    /// What a rule does when it matches, mildest first.
    #[derive(Serialize, Deserialize, JsonSchema)]
    #[serde(rename_all = "snake_case")]
    pub enum Mode {
        Disabled = "disabled",
        Monitor = "monitor",
        Ask = "ask",
        Enforce = "enforce",
    }
}

words! {
    /// What happens to an action that could not be judged.
    #[derive(Default, Serialize, Deserialize, JsonSchema)]
    #[serde(rename_all = "snake_case")]
    pub enum OnError {
        #[default]
        Open = "open",
        Ask = "ask",
        Closed = "closed",
    }
}

words! {
    #[derive(Serialize, Deserialize, JsonSchema)]
    #[serde(rename_all = "snake_case")]
    pub enum Protection {
        Enforcing = "enforcing",
        Monitoring = "monitoring",
        NotWorking = "not_working",
        NotInstalled = "not_installed",
    }
}

words! {
    #[derive(Serialize, Deserialize, JsonSchema)]
    #[serde(rename_all = "snake_case")]
    pub enum RuleState {
        Loaded = "loaded",
        Skipped = "skipped",
        Failed = "failed",
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Application {
    /// An enrolment key.
    pub key: String,
    pub hostname: String,
    /// `linux`, `macos` or `windows`.
    pub os: String,
    #[serde(default)]
    pub kind: ClientKind,
    /// Picket's.
    pub version: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Admission {
    pub client_id: String,
    pub token: String,
    /// Ed25519, in Base64.
    pub bundle_public_key: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SignedBundle {
    /// The bundle as JSON.
    pub payload: String,
    /// Of the line `picket bundle` and then the payload, in Base64.
    pub signature: String,
}

/// All that one client is to enforce.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bundle {
    pub format: u32,
    pub client_id: String,
    /// It only rises, so a rollback is a new one.
    pub serial: u64,
    /// Changes with the content, and only with that.
    pub digest: String,
    pub content: Content,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Content {
    /// The text of each rule that the client does not have built in, by id.
    pub rules: BTreeMap<String, String>,
    /// For every rule that the server knows and gives the client.
    pub modes: BTreeMap<String, Mode>,
    pub packs: Vec<String>,
    pub audiences: Vec<Audience>,
    pub exceptions: Vec<Exception>,
    pub on_error: OnError,
    pub on_limit: OnError,
    pub script_hosts: Vec<String>,
    /// The client's user.
    pub subject: Option<Person>,
    /// A gateway's.
    pub callers: Vec<Caller>,
}

/// As in a policy.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Audience {
    pub rule: String,
    pub groups: Vec<String>,
    pub agents: Vec<String>,
}

/// As in a policy.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Exception {
    pub rule: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub when: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub until: Option<String>,
    #[serde(default)]
    pub groups: Vec<String>,
    pub reason: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Person {
    pub name: String,
    pub email: String,
    /// Their names.
    pub groups: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Caller {
    pub person: Person,
    pub tokens: Vec<CallerToken>,
    /// Patterns of `UPSTREAM/MODEL`.
    pub models: Vec<String>,
    pub mcp: Vec<McpGrant>,
    pub limits: Limits,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CallerToken {
    pub sha256: String,
    /// Seconds since 1970.
    pub expires: i64,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct McpGrant {
    /// The server's name in the gateway's settings.
    pub server_id: String,
    /// Patterns of the tools that may be called. None means all.
    #[serde(default)]
    pub tools: Vec<String>,
}

/// For each user at each gateway. What is not set has no limit.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Limits {
    #[schemars(range(min = 1))]
    pub requests_per_minute: Option<u32>,
    #[schemars(range(min = 1))]
    pub tokens_per_day: Option<u32>,
}

/// How a client is doing, in its own words.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ClientStatus {
    pub hostname: String,
    pub version: String,
    /// The serial and the digest of the bundle in force.
    pub bundle_version: Option<u64>,
    pub bundle_digest: String,
    /// Why it has not taken the bundle that it was last offered.
    pub refusal: Option<String>,
    pub capabilities: Vec<String>,
    pub agents: Vec<AgentStatus>,
    /// The bundle's own rules, and any other that does not run or has failed.
    pub rules: Vec<RuleStatus>,
    pub problems: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct AgentStatus {
    pub id: String,
    pub name: String,
    pub protection: Protection,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct RuleStatus {
    pub id: String,
    pub state: RuleState,
    pub reason: String,
    /// Of its script, ever.
    pub errors: u64,
    pub timeouts: u64,
}

/// One thing that a client has seen. None has a prompt, an answer or a tool's arguments.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Upload {
    /// The server keeps one event with this id for each client.
    pub id: String,
    /// The email of a gateway's caller.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub user: String,
    #[serde(flatten)]
    pub event: Uploaded,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Uploaded {
    Finding(Box<UploadedFinding>),
    Observation(#[schemars(with = "serde_json::Map<String, serde_json::Value>")] Box<Observation>),
    Usage(UploadedUsage),
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct UploadedFinding {
    /// RFC 3339.
    pub time: String,
    pub finding_id: String,
    pub rule_id: String,
    pub rule_version: String,
    pub title: String,
    pub severity: String,
    /// `blocked`, `asked`, `redacted`, `reported` or `excepted`.
    pub outcome: String,
    /// `ran`, `failed`, `refused`, `blocked` or `unknown`, as far as the client knew then.
    pub action_outcome: String,
    /// The id of the tool call, or else a digest of its command. A later observation may answer it.
    pub call: String,
    /// Why that became of it.
    pub explanation: String,
    /// What the rule's script said.
    pub reason: String,
    /// Where the rule ran, such as `hook`.
    pub source: String,
    /// The session's id in the graph, and the event's.
    pub session: String,
    pub callid: String,
    pub agent: String,
    pub project: String,
    pub event_type: String,
    pub tool: String,
    pub command: String,
    pub file_path: String,
    pub url: String,
    pub chain: Vec<BTreeMap<String, String>>,
}

/// One request that a gateway has passed on.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct UploadedUsage {
    /// RFC 3339.
    pub time: String,
    pub provider: String,
    pub model: String,
    pub mcp_server: String,
    pub mcp_tool: String,
    pub input_tokens: u32,
    pub output_tokens: u32,
    pub duration_ms: u32,
}

/// What has become of an upload. None of it need be sent again.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Receipt {
    /// Those that are stored, now or from before.
    pub accepted: usize,
    pub rejected: Vec<Rejection>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Rejection {
    /// The event's place in the upload, from 0.
    pub index: usize,
    pub message: String,
}

/// The key with which a server signs.
#[derive(Debug)]
pub struct Signer(Ed25519KeyPair);

impl Signer {
    pub fn new(seed: &[u8; 32]) -> Option<Self> {
        Ed25519KeyPair::from_seed_unchecked(seed).ok().map(Self)
    }

    pub fn public_key(&self) -> String {
        BASE64_STANDARD.encode(self.0.public_key())
    }

    pub fn sign(&self, payload: String) -> SignedBundle {
        let signature = self.0.sign([PURPOSE, &payload].concat().as_bytes());
        SignedBundle { signature: BASE64_STANDARD.encode(signature), payload }
    }
}

impl SignedBundle {
    pub fn is_signed_by(&self, public_key: &str) -> bool {
        let [key, signature] =
            [public_key, &self.signature].map(|it| BASE64_STANDARD.decode(it).unwrap_or_default());
        let message = [PURPOSE, &self.payload].concat();
        UnparsedPublicKey::new(&ED25519, key).verify(message.as_bytes(), &signature).is_ok()
    }
}

/// The `ETag` of a bundle. It tells the server which serial the next one must be above.
pub fn etag(serial: u64, digest: &str) -> String {
    format!("\"{serial}-{digest}\"")
}

/// The serial and the digest in an [`etag`], which a proxy may have made weak.
pub fn read_etag(etag: &str) -> Option<(u64, &str)> {
    let (serial, digest) = etag.trim_start_matches("W/").trim_matches('"').split_once('-')?;
    Some((serial.parse().ok()?, digest))
}

impl Limits {
    /// The lowest of each.
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        let lowest = |limits: [Option<u32>; 2]| limits.into_iter().flatten().min();
        Self {
            requests_per_minute: lowest([self.requests_per_minute, other.requests_per_minute]),
            tokens_per_day: lowest([self.tokens_per_day, other.tokens_per_day]),
        }
    }
}

impl From<picket_rules::policy::Mode> for Mode {
    fn from(mode: picket_rules::policy::Mode) -> Self {
        Self::ALL[mode as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signature_holds_for_one_key_and_one_payload() {
        let [ours, other] = [[1; 32], [2; 32]].map(|seed| Signer::new(&seed).unwrap());
        let signed = ours.sign(r#"{"serial":7}"#.into());
        assert!(signed.is_signed_by(&ours.public_key()));
        assert!(!signed.is_signed_by(&other.public_key()) && !signed.is_signed_by(""));
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..50 {
            let mut payload = signed.payload.clone();
            payload.insert(random.usize(..=payload.len()), random.alphanumeric());
            assert!(!SignedBundle { payload, ..signed.clone() }.is_signed_by(&ours.public_key()));
        }
    }

    #[test]
    fn an_etag_is_read_back_and_modes_keep_their_names() {
        assert_eq!(read_etag(&format!("W/{}", etag(7, "ab"))), Some((7, "ab")));
        assert_eq!(read_etag("*"), None);
        assert_eq!(Mode::NAMES, picket_rules::policy::Mode::NAMES);
    }
}
