//! `picket case build`; start at [`build`].
//!
//! The bundle is made under another name and then renamed, so nobody meets half of one.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use picket_event::text::printable;
use picket_records::timestamp;
use tempfile::{Builder, NamedTempFile};

use super::gather::Gathered;
use super::manifest::{
    DECISIONS, EVENTS, EVIDENCE, Entry, EvidenceMode, FILES, FINDINGS, KINDS, MANIFEST, Manifest,
    SIGNATURE, TOOLS, evidence_path,
};
use super::reading::Hashed;
use super::selection::{Selection, usual_files};
use super::signature::Signer;
use super::{UNSIGNED, evidence};
use crate::Error;

const SHOWN_WARNINGS: usize = 100;

#[derive(Debug)]
pub struct Options {
    /// The case id that its records have or, with a selection, only its name.
    pub id: Option<String>,
    pub selection: Selection,
    /// Files of records. With none, those of the hooks.
    pub from: Vec<PathBuf>,
    pub out: PathBuf,
    pub evidence: EvidenceMode,
    /// The file of the private key to sign with.
    pub key: Option<PathBuf>,
}

/// Writes the records of a case to a new folder.
pub fn build(options: &Options) -> Result<(), Error> {
    let Options { id, selection, from, out, evidence, key } = options;
    if out.symlink_metadata().is_ok() {
        return Err(Error::Failed(format!("`{}` exists already", out.display())));
    }
    let signer = key.as_deref().map(Signer::read).transpose()?;
    let from = if from.is_empty() { &usual_files()? } else { from };
    let selection = (!selection.is_empty()).then(|| selection.completed(from)).transpose()?;
    let id = id.as_deref().or(selection.as_ref().map(Selection::name)).unwrap_or_default();
    let mut manifest = Manifest {
        schema_version: String::new(),
        case_id: id.into(),
        created_at: timestamp::now(),
        tool: TOOLS[0].into(),
        tool_version: env!("CARGO_PKG_VERSION").into(),
        evidence_mode: *evidence,
        selection,
        signer: signer.as_ref().map(|signer| signer.public_key().line()),
        files: Vec::new(),
    };
    let mut warnings = Warnings::default();
    let gathered = Gathered::from(from, manifest.scope(), &mut warnings)?;
    let [findings, events, decisions] = KINDS.map(|kind| gathered.of(kind).len());
    if findings == 0 {
        let (id, advice) = (manifest.case_id, "see `--case-id`, `--session` and `--finding`");
        return Err(Error::Failed(format!("no finding has the case id `{id}`; {advice}")));
    }
    let copies = write(&mut manifest, &gathered, out, signer.as_ref(), &mut warnings)
        .map_err(|cause| Error::cannot("write", out, cause))?;
    if let Some(unshown @ 1..) = warnings.0.checked_sub(SHOWN_WARNINGS) {
        Warnings::default().add(&format!("{unshown} more warnings are not shown"));
    }

    let counts = [
        Some(format!("{findings} findings")),
        (decisions > 0).then(|| format!("{decisions} enforcement decisions")),
        Some(format!("{events} events")),
        (copies > 0).then(|| format!("{copies} evidence files")),
    ];
    let counts = counts.into_iter().flatten().collect::<Vec<_>>().join(", ");
    let out = out.to_string_lossy();
    let integrity =
        manifest.signer.map_or(UNSIGNED.into(), |it| format!("integrity: signed by {it}"));
    Ok(writeln!(io::stdout(), "case bundle written: {} ({counts})\n{integrity}", printable(&out))?)
}

/// How many there have been.
#[derive(Default)]
pub(super) struct Warnings(usize);

impl Warnings {
    pub(super) fn add(&mut self, message: &str) {
        self.0 += 1;
        if self.0 <= SHOWN_WARNINGS {
            _ = writeln!(io::stderr(), "case build: warning: {}", printable(message));
        }
    }
}

/// Completes the manifest, and gives the number of evidence files.
fn write(
    manifest: &mut Manifest,
    gathered: &Gathered,
    out: &Path,
    signer: Option<&Signer>,
    warnings: &mut Warnings,
) -> io::Result<usize> {
    let out = std::path::absolute(out)?;
    let mut draft = private_folder(out.parent().unwrap_or(&out))?;
    let folder = draft.path();
    let mut files = match manifest.evidence_mode {
        EvidenceMode::None => Vec::new(),
        mode => copy_evidence(gathered, folder, mode, warnings)?,
    };
    let copies = files.len();
    for kind in [&FINDINGS, &EVENTS, &DECISIONS] {
        let records = gathered.of(kind);
        if records.is_empty() && *kind == DECISIONS {
            continue;
        }
        let (sha256, ()) = create(folder, kind.file, |file| {
            records.iter().try_for_each(|it| file.write_all(&[&it.line[..], b"\n"].concat()))
        })?;
        let records = Some(records.len()).filter(|count| *count > 0);
        files.push(Entry { path: kind.file.into(), sha256, records, ..Entry::default() });
    }
    files.sort_by(|one, other| one.path.cmp(&other.path));
    manifest.files = files;
    manifest.schema_version = gathered.latest_schema().unwrap_or_default().into();
    let text = serde_json::to_string_pretty(manifest)? + "\n";
    create(folder, MANIFEST, |file| file.write_all(text.as_bytes()))?;
    if let Some(signer) = signer {
        create(folder, SIGNATURE, |file| file.write_all(signer.sign(text.as_bytes()).as_ref()))?;
    }
    fs::rename(folder, &out)?;
    draft.disable_cleanup(true);
    Ok(copies)
}

/// A file that cannot be copied is left out with a warning.
fn copy_evidence(
    gathered: &Gathered,
    folder: &Path,
    mode: EvidenceMode,
    warnings: &mut Warnings,
) -> io::Result<Vec<Entry>> {
    let mut digests: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for cited in gathered.cited_files() {
        digests.entry(&cited.local_path).or_default().push(&cited.sha256);
    }
    if digests.len() > FILES - KINDS.len() {
        return Err(io::Error::other(format!("a bundle holds at most {FILES} files")));
    }
    fs::rename(private_folder(folder)?.keep(), folder.join(EVIDENCE))?;
    let mut entries = Vec::new();
    for (source, digests) in digests {
        let path = evidence_path(source);
        match create(folder, &path, |file| evidence::copy(Path::new(source), mode, file)) {
            Ok((sha256, now)) => {
                // A finding has the digest of what a compressed file holds.
                let is_compressed = Path::new(source).extension().is_some_and(|it| it == "zst");
                if !is_compressed && digests.iter().any(|then| !then.is_empty() && *then != now) {
                    warnings.add(&format!("`{source}` has changed since a finding cited it"));
                }
                let (source_path, source_sha256) = (Some(source.into()), Some(now));
                entries.push(Entry { path, sha256, records: None, source_path, source_sha256 });
            }
            Err(cause) => warnings.add(&format!("`{source}` is left out: {cause}")),
        }
    }
    if entries.is_empty() {
        fs::remove_dir(folder.join(EVIDENCE))?;
    }
    Ok(entries)
}

fn private_folder(parent: &Path) -> io::Result<tempfile::TempDir> {
    let mut builder = Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix(".case").tempdir_in(parent)
}

/// Makes a file that only its owner can read, if `write` succeeds, and gives its digest.
fn create<T>(
    folder: &Path,
    name: &str,
    write: impl FnOnce(&mut Hashed<BufWriter<&File>>) -> io::Result<T>,
) -> io::Result<(String, T)> {
    let draft = NamedTempFile::new_in(folder)?;
    let mut file = Hashed::new(BufWriter::new(draft.as_file()));
    let written = write(&mut file)?;
    file.flush()?;
    let digest = file.digest();
    draft.persist(folder.join(name))?;
    Ok((digest, written))
}
