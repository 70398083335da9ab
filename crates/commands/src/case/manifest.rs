//! What a bundle holds, and how its manifest says so; start at [`Manifest`].

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::selection::{Scope, Selection};

pub(super) const MANIFEST: &str = "manifest.json";
/// The 64 bytes of Ed25519 over the manifest's file.
pub(super) const SIGNATURE: &str = "manifest.sig";
pub(super) const EVIDENCE: &str = "evidence";
/// The first is what a build writes. Bundles of the other have the same form.
pub(super) const TOOLS: [&str; 2] = ["picket", "numbat"];
pub(super) const MANIFEST_BYTES: u64 = 4 << 20;
pub(super) const FILES: usize = 10_000;
const NAME_CHARS: usize = 180;

#[derive(Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Manifest {
    /// The latest among the bundle's records.
    pub(super) schema_version: String,
    pub(super) case_id: String,
    pub(super) created_at: String,
    pub(super) tool: String,
    pub(super) tool_version: String,
    pub(super) evidence_mode: EvidenceMode,
    /// Absent if the records have the case's id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) selection: Option<Selection>,
    /// The public key, if it is signed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) signer: Option<String>,
    /// Sorted by path.
    pub(super) files: Vec<Entry>,
}

impl Manifest {
    pub(super) fn scope(&self) -> Scope<'_> {
        self.selection.as_ref().map_or(Scope::Marked(&self.case_id), Scope::Selected)
    }
}

/// Whether a bundle has copies of the files that its findings cite.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum EvidenceMode {
    None,
    Raw,
    Redacted,
}

#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Entry {
    pub(super) path: String,
    pub(super) sha256: String,
    /// Absent for none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) records: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) source_path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) source_sha256: Option<String>,
}

/// A kind of record, which has a file of its own.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Kind {
    pub(super) file: &'static str,
    pub(super) record_type: &'static str,
    /// The key that says when the record was made, and so differs when it is made again.
    pub(super) varies: Option<&'static str>,
}

pub(super) const FINDINGS: Kind =
    Kind { file: "findings.ndjson", record_type: "finding", varies: Some("detected_at") };
pub(super) const EVENTS: Kind = Kind { file: "events.ndjson", record_type: "event", varies: None };
pub(super) const DECISIONS: Kind =
    Kind { file: "enforcements.ndjson", record_type: "enforcement", varies: Some("timestamp") };
pub(super) const KINDS: [&Kind; 3] = [&FINDINGS, &EVENTS, &DECISIONS];

/// Where the copy of the file at `source` goes.
pub(super) fn evidence_path(source: &str) -> String {
    let name = source.rsplit(['/', '\\']).next().unwrap_or(source).chars().take(NAME_CHARS);
    let name: String = name.map(|it| if is_portable(it) { it } else { '_' }).collect();
    let name = Some(name.trim_matches(['.', '_', '-'])).filter(|it| !it.is_empty());
    let hash = hex::encode(&Sha256::digest(source)[..12]);
    format!("{EVIDENCE}/{hash}-{}", name.unwrap_or("file"))
}

/// Whether `path` names a file in the folder of evidence, and so cannot lead out of the bundle.
pub(super) fn is_evidence_path(path: &str) -> bool {
    let name = path.strip_prefix(EVIDENCE).and_then(|rest| rest.strip_prefix('/'));
    name.is_some_and(|name| {
        name.starts_with(|it: char| it.is_ascii_hexdigit()) && name.chars().all(is_portable)
    })
}

fn is_portable(char: char) -> bool {
    char.is_ascii_alphanumeric() || matches!(char, '.' | '_' | '-')
}
