//! The state file of `ship`; start at [`Checkpoint`].
//!
//! It is numbat's, with one more key. numbat lists finished files by id alone, but a new file can get
//! the id of one that was removed, and would then never be sent. So `marks` has a guard for each.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use picket_records::owner_only;
use serde::{Deserialize, Serialize};

use super::BYTE_ORDER_MARK;
use super::mark::{self, Ends, Mark};
use super::tail::Segment;

const VERSION: u64 = 1;

#[derive(Debug)]
pub(super) struct Checkpoint {
    path: PathBuf,
    destination: String,
}

#[derive(Deserialize, Serialize)]
struct State {
    version: u64,
    /// The mark that moved last.
    #[serde(flatten)]
    latest: Mark,
    #[serde(default)]
    destination_sha256: String,
    #[serde(default, skip_serializing)]
    drained_file_ids: Option<Vec<String>>,
    marks: Option<Vec<Mark>>,
}

impl Checkpoint {
    pub(super) fn new(path: &Path, url: &str) -> Self {
        Self { path: path.into(), destination: mark::digest(url.as_bytes()) }
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    /// Where the next state is written before it replaces the last. The name is always the same, so
    /// that killed processes leave no more than one.
    pub(super) fn draft(&self) -> PathBuf {
        self.path.with_added_extension("new")
    }

    /// The marks, and a sentence if the file is of no use and everything will be sent again.
    pub(super) fn load(&self, files: &[Segment]) -> io::Result<(Vec<Mark>, Option<String>)> {
        let text = match fs::read(&self.path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok((Vec::new(), None)),
            read => read?,
        };
        let text = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&text);
        let flaw = match serde_json::from_slice::<State>(text) {
            Ok(state) if state.version != VERSION => "has an unknown version",
            Ok(state) if state.destination_sha256 != self.destination => "is for another URL",
            Ok(State { marks: Some(marks), .. }) => return Ok((marks, None)),
            Ok(state) => return Ok((self.converted(state, files)?, None)),
            Err(_) => "is not a valid state file",
        };
        let remark = format!("`{}` {flaw}; starting from the oldest record", self.path.display());
        Ok((Vec::new(), Some(remark)))
    }

    /// Losing the file in a power cut only means that records go twice, so it is not synced.
    pub(super) fn save(&self, marks: &[Mark]) -> io::Result<()> {
        let state = State {
            version: VERSION,
            latest: marks.first().cloned().unwrap_or_default(),
            destination_sha256: self.destination.clone(),
            drained_file_ids: None,
            marks: Some(marks.into()),
        };
        let draft = self.draft();
        // If it cannot be removed, creating it says why.
        _ = fs::remove_file(&draft);
        let mut file = owner_only(File::options().write(true).create_new(true)).open(&draft)?;
        file.write_all(&[serde_json::to_vec(&state)?, b"\n".into()].concat())?;
        fs::rename(draft, &self.path)
    }

    /// The marks for a state that numbat wrote. It has finished the files that it lists, and those
    /// that are older than the one that it was at. One that has changed since then is not among them.
    fn converted(&self, state: State, files: &[Segment]) -> io::Result<Vec<Mark>> {
        let written = fs::metadata(&self.path)?.modified()?;
        let drained = state.drained_file_ids.unwrap_or_default();
        let is_current = |it: &Segment| {
            let file = it.open().ok().flatten();
            file.is_some_and(|file| state.latest.is_in(&it.id, &file).unwrap_or(false))
        };
        let current = files.iter().position(is_current);
        let is_drained = |(at, it): &(usize, &Segment)| {
            it.is_rotated
                && it.modified <= written
                && it.id != state.latest.file_id
                && (drained.contains(&it.id) || Some(*at) < current)
        };
        let mut marks = vec![state.latest.clone()];
        for (_, segment) in files.iter().enumerate().filter(is_drained) {
            let Some(file) = segment.open()? else { continue };
            marks.extend(Ends::of(&file, segment.length)?.map(|it| it.mark(&segment.id, &[])));
        }
        Ok(marks)
    }
}
