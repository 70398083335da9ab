//! `picket case verify`; start at [`verify`].
//!
//! A bundle comes from someone else, so its manifest may name only files inside it, and no link is
//! followed.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Path;

use jiff::Timestamp;
use picket_event::LIMITS;
use picket_event::text::printable;
use picket_records::Schema;

use super::UNSIGNED;
use super::manifest::{
    EVENTS, EVIDENCE, Entry, EvidenceMode, FILES, FINDINGS, KINDS, Kind, MANIFEST, MANIFEST_BYTES,
    Manifest, SIGNATURE, TOOLS, is_evidence_path,
};
use super::reading::{Hashed, Head, each_line, open, whole};
use super::signature::{FILE_BYTES, PublicKey};
use crate::Error;

/// Of one file's lines. The rest would only bury the other files' problems.
const LINE_PROBLEMS: usize = 20;

/// Checks the bundle in `folder` against its manifest, and prints every problem. With `key`, it
/// has to be signed by that one.
pub fn verify(folder: &Path, key: Option<&Path>) -> Result<(), Error> {
    let required = key.map(PublicKey::read).transpose()?;
    let path = folder.join(MANIFEST);
    let (manifest, bytes) =
        read_manifest(&path).map_err(|cause| Error::cannot("read", &path, cause))?;
    let mut check = Check { folder, manifest: &manifest, problems: BTreeSet::new() };
    check.manifest();
    let mut unlisted = check.present()?;
    if let Some(signer) = &manifest.signer {
        unlisted.remove(SIGNATURE);
        check.signature(signer, &bytes);
    }
    match (&manifest.signer, required.as_ref().map(PublicKey::line)) {
        (None, Some(_)) => check.fail(MANIFEST, "it is not signed"),
        (Some(signer), Some(required)) if *signer != required => {
            check.fail(MANIFEST, &format!("its signer is {signer}, not {required}"));
        }
        _ => {}
    }
    for entry in &manifest.files {
        if !unlisted.remove(&entry.path) {
            check.fail(&entry.path, "it is missing, listed twice, or no file of a bundle");
        } else if let Err(cause) = check.file(entry) {
            check.fail(&entry.path, &cause.to_string());
        }
    }
    for path in unlisted {
        check.fail(&path, "the manifest does not list it");
    }

    let mut out = io::stdout().lock();
    if check.problems.is_empty() {
        let (id, count) = (printable(&manifest.case_id), manifest.files.len());
        writeln!(out, "bundle verified: case {id}, {count} files match the manifest")?;
        let trust = match required {
            Some(_) => "which is the key that you gave",
            None => "which anyone could have made; `--key` requires a key that you trust",
        };
        match &manifest.signer {
            Some(signer) => writeln!(out, "integrity: signed by {signer}, {trust}")?,
            None => writeln!(out, "{UNSIGNED}")?,
        }
        return Ok(());
    }
    check.problems.iter().try_for_each(|it| writeln!(out, "problem: {}", printable(it)))?;
    writeln!(out, "bundle FAILED verification: {} problem(s)", check.problems.len())?;
    Err(Error::Reported)
}

/// With the very bytes that it was read from, for the signature.
fn read_manifest(path: &Path) -> io::Result<(Manifest, Vec<u8>)> {
    let bytes = whole(open(path)?, MANIFEST_BYTES)?;
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    Ok((serde_json::from_slice(text)?, bytes))
}

struct Check<'a> {
    folder: &'a Path,
    manifest: &'a Manifest,
    problems: BTreeSet<String>,
}

impl Check<'_> {
    fn fail(&mut self, path: &str, problem: &str) {
        self.problems.insert(format!("{path}: {problem}"));
    }

    fn require(&mut self, path: &str, demands: &[(bool, &str)]) {
        demands
            .iter()
            .filter(|(holds, _)| !holds)
            .for_each(|(_, problem)| self.fail(path, problem));
    }

    fn manifest(&mut self) {
        let it = self.manifest;
        let entry = |kind: &Kind| it.files.iter().find(|entry| entry.path == kind.file);
        let demands = [
            (Schema::parse(&it.schema_version).is_some(), "`schema_version` is unknown"),
            (TOOLS.contains(&&*it.tool), "`tool` is unknown"),
            (!it.tool_version.is_empty(), "`tool_version` is empty"),
            (!it.case_id.is_empty(), "`case_id` is empty"),
            (it.created_at.parse::<Timestamp>().is_ok(), "`created_at` is not a time"),
            (it.files.len() <= FILES, "it lists too many files"),
            (entry(&FINDINGS).is_some_and(|it| it.records > Some(0)), "it lists no finding"),
            (entry(&EVENTS).is_some(), "it does not list the file of events"),
        ];
        self.require(MANIFEST, &demands);
    }

    fn signature(&mut self, signer: &str, manifest: &[u8]) {
        let signature = open(&self.folder.join(SIGNATURE)).and_then(|it| whole(it, FILE_BYTES));
        match (PublicKey::from_line(signer), signature) {
            (None, _) => self.fail(MANIFEST, "`signer` is not an Ed25519 key"),
            (_, Err(cause)) => self.fail(SIGNATURE, &format!("it cannot be read: {cause}")),
            (Some(key), Ok(signature)) if key.has_signed(manifest, &signature) => {}
            _ => self.fail(SIGNATURE, "it is not the signer's signature of this manifest"),
        }
    }

    /// The path of everything in the bundle but the manifest and the folder of evidence itself.
    fn present(&self) -> Result<BTreeSet<String>, Error> {
        let list = || {
            let mut paths = BTreeSet::new();
            for entry in self.folder.read_dir()? {
                let entry = entry?;
                if entry.file_name() == EVIDENCE && entry.file_type()?.is_dir() {
                    for copy in entry.path().read_dir()? {
                        paths.insert(format!("{EVIDENCE}/{}", copy?.file_name().display()));
                    }
                } else if entry.file_name() != MANIFEST {
                    paths.insert(entry.file_name().display().to_string());
                }
            }
            io::Result::Ok(paths)
        };
        list().map_err(|it| Error::cannot("list", self.folder, it))
    }

    fn file(&mut self, entry: &Entry) -> io::Result<()> {
        let Entry { path, sha256, records, source_path, source_sha256 } = entry;
        let mut file = Hashed::new(open(&self.folder.join(path))?);
        if let Some(kind) = KINDS.iter().find(|kind| kind.file == path) {
            let count = self.records(kind, &mut file)?;
            let demands = [
                (count == records.unwrap_or(0), "it has another number of records than is listed"),
                (source_path.is_none() && source_sha256.is_none(), "only evidence has a source"),
            ];
            self.require(path, &demands);
        } else {
            io::copy(&mut file, &mut io::sink())?;
            let mode = self.manifest.evidence_mode;
            let is_copy = source_sha256.as_ref() == Some(sha256);
            let demands = [
                (is_evidence_path(path), "it is no file of a bundle"),
                (mode != EvidenceMode::None, "the manifest says that there is no evidence"),
                (source_path.is_some() && source_sha256.is_some(), "its source is not listed"),
                (mode != EvidenceMode::Raw || is_copy, "it is not a copy of its source"),
                (records.is_none(), "evidence has no count of records"),
            ];
            self.require(path, &demands);
        }
        self.require(path, &[(file.digest() == *sha256, "its SHA-256 is not the listed one")]);
        Ok(())
    }

    /// Gives the number of lines.
    fn records(&mut self, kind: &Kind, file: impl io::Read) -> io::Result<usize> {
        let (mut ids, mut count, mut wrong) = (BTreeSet::new(), 0, 0);
        each_line(file, LIMITS.fixture_line_bytes, |line, number| {
            count = number;
            let verdict = Head::of(line).and_then(|head| match head.identity() {
                Some((it, id)) if it == kind && !id.is_empty() && ids.insert(id.to_owned()) => {
                    self.manifest.scope().covers(&head).then_some(()).ok_or("it is of another case")
                }
                Some((it, _)) if it == kind => Err("its id is missing, or used twice"),
                _ => Err("it is another kind of record"),
            });
            if let Err(problem) = verdict
                && wrong < LINE_PROBLEMS
            {
                wrong += 1;
                self.fail(&format!("{}:{number}", kind.file), problem);
            }
            Ok(())
        })?;
        Ok(count)
    }
}
