//! The sessions' logs on disk; start at [`Observations`].
//!
//! A hook adds to a log with one write in append mode, which the system keeps whole among others, so
//! it takes no lock and reads nothing. A log that is full becomes the session's older log, in place of
//! the one before.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use super::frame::{self, Frames, VERSION};
use super::{Observation, kept_open};
use crate::file;

/// How long an observation counts, and how long a log is kept after it was last written.
pub const LOGS_KEPT_FOR: Duration = Duration::from_hours(7 * 24);
/// The extensions of a session's two logs, in the order in which they are read.
const EXTENSIONS: [&str; 2] = ["older", "observed"];
const FULL_BYTES: u64 = 32 << 20;
/// Its time says when old logs were last removed.
const SWEPT: &str = "logs.swept";
const SWEPT_EVERY: Duration = Duration::from_hours(1);

/// The logs in the folder of the sessions' journals.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Observations {
    pub folder: PathBuf,
    full_bytes: u64,
}

/// What a frame holds, encoded with `postcard`.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Entry<O = Box<Observation>> {
    Observation(O),
    Link(Link),
    /// The log before this one was dropped before its time.
    Overflow,
}

/// Tells a parent's log that a child with a log of its own has acted.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Link {
    pub(crate) time: i64,
    pub(crate) source_agent: String,
    pub(crate) source_type: String,
    pub(crate) parent: String,
    pub(crate) child: String,
}

/// What came of reading a session's logs.
#[derive(Debug, Default)]
pub(crate) struct Reading {
    pub(crate) bytes: u64,
    /// What is missing, each as a sentence.
    pub(crate) gaps: Vec<String>,
}

impl Observations {
    /// The folder is created when there is first something to keep.
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, full_bytes: FULL_BYTES }
    }

    /// The same with another size at which a log is full.
    #[must_use]
    pub fn full_at(self, full_bytes: u64) -> Self {
        Self { full_bytes, ..self }
    }

    /// Adds the observations of one action.
    pub fn append(&self, observations: &[Observation]) -> io::Result<()> {
        for run in observations.chunk_by(|one, other| one.session_id == other.session_id) {
            self.write(&run[0].session_id, &framed(run.iter().map(Entry::Observation))?)?;
            if let Some(link) = run[0].link() {
                self.write(&link.parent.clone(), &framed([Entry::Link(link)])?)?;
            }
        }
        Ok(())
    }

    /// Gives `each` the observations of the session with this id, its sub-agents' included, in the
    /// order in which they were written. It returns what could not be read, each as a sentence.
    pub fn read(&self, session_id: &str, mut each: impl FnMut(Observation)) -> Vec<String> {
        let visit = |entry| {
            if let Entry::<Box<_>>::Observation(observation) = entry {
                each(*observation);
            }
        };
        self.entries(Self::key(session_id), visit).gaps
    }

    /// Gives `each` the observations of every session that has acted since that time, one session
    /// after another. It returns what could not be read.
    pub fn read_all(&self, since: i64, mut each: impl FnMut(Observation)) -> Vec<String> {
        let mut visit = |entry| {
            if let Entry::<Box<_>>::Observation(observation) = entry {
                each(*observation);
            }
        };
        match self.list() {
            Ok(logs) => {
                let recent = logs.into_iter().filter(|(written, _)| *written >= since);
                recent.flat_map(|(_, key)| self.entries(key, &mut visit).gaps).collect()
            }
            Err(error) => vec![unreadable(&self.folder, &error)],
        }
    }

    /// Removes the logs that have not been written for seven days. What cannot be removed is left.
    pub fn expire(&self) {
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let path = entry.path();
            if key_of(&path).is_some() && age(&path) > Some(LOGS_KEPT_FOR) {
                _ = fs::remove_file(path);
            }
        }
    }

    /// What a session's files are named after.
    pub(crate) fn key(session_id: &str) -> u128 {
        xxh3_128(session_id.as_bytes())
    }

    /// For each session, a time that none of its entries is later than, and its key; oldest first.
    pub(crate) fn list(&self) -> io::Result<Vec<(i64, u128)>> {
        /// A file's time comes from a coarser clock than an observation's.
        const SLACK: Duration = Duration::from_secs(2);
        let entries = match fs::read_dir(&self.folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            listed => listed?,
        };
        let logs = entries.flatten().filter_map(|entry| {
            let key = key_of(&entry.path())?;
            let written =
                entry.metadata().ok()?.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
            Some((i64::try_from((written + SLACK).as_nanos()).unwrap_or(i64::MAX), key))
        });
        let mut logs: Vec<_> = logs.collect();
        logs.sort_unstable_by_key(|&(written, key)| (key, -written));
        logs.dedup_by_key(|(_, key)| *key);
        logs.sort_unstable();
        Ok(logs)
    }

    pub(crate) fn entries(&self, key: u128, mut each: impl FnMut(Entry)) -> Reading {
        let mut reading = Reading::default();
        // Both are opened at once, since one may take the other's place while this one is read.
        let paths = EXTENSIONS.map(|extension| self.file(key, extension));
        for (opened, path) in paths.map(|path| (open(&path), path)) {
            let bytes = match opened.and_then(|(file, size)| read(file, size)) {
                Ok(bytes) => bytes,
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                Err(error) => {
                    reading.gaps.push(unreadable(&path, &error));
                    continue;
                }
            };
            reading.bytes += bytes.len() as u64;
            let (mut frames, mut is_later, mut is_odd) = (Frames::new(&bytes), false, false);
            let mut has_overflowed = false;
            for (version, content) in &mut frames {
                match decode(version, content) {
                    Some(Ok(Entry::Overflow)) => has_overflowed = true,
                    Some(Ok(entry)) => each(entry),
                    Some(Err(_)) => is_odd = true,
                    None => is_later = true,
                }
            }
            let gaps = [
                (frames.is_damaged || is_odd, "is damaged"),
                (has_overflowed, "was dropped, because the session has done too much"),
                (is_later, "was written by a later release of Picket"),
            ];
            let gaps = gaps.into_iter().filter(|gap| gap.0);
            reading.gaps.extend(gaps.map(|(_, gap)| format!("part of `{}` {gap}", path.display())));
        }
        reading
    }

    fn write(&self, session_id: &str, frames: &[u8]) -> io::Result<()> {
        let (key, [older, latest]) = (Self::key(session_id), EXTENSIONS);
        // One that is full may have become the older log since.
        if let Some(file) = kept_open::get(&self.folder, key)
            && file.metadata()?.len() < self.full_bytes
        {
            return (&*file).write_all(frames);
        }
        let path = self.file(key, latest);
        let mut options = OpenOptions::new();
        // If it is a pipe, opening it only to write would wait for a reader.
        options.read(true).append(true);
        let mut file = match options.open(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                let file = file::create(&path, &mut options)?;
                self.sweep();
                file
            }
            opened => opened?,
        };
        let size = regular_size(&file.metadata()?)?;
        file.write_all(frames)?;
        if size < self.full_bytes {
            kept_open::keep(&self.folder, key, file);
            return Ok(());
        }
        // A hook that gets the lock second finds a new, small log at the path, or none.
        if file.try_lock().is_ok()
            && fs::metadata(&path).is_ok_and(|it| it.len() >= self.full_bytes)
        {
            let older = self.file(key, older);
            if age(&older).is_some_and(|age| age < LOGS_KEPT_FOR) {
                file.write_all(&framed([Entry::Overflow])?)?;
            }
            fs::rename(&path, older)?;
        }
        Ok(())
    }

    /// It follows the start of a log, since not every agent has a hook for the start of a session.
    fn sweep(&self) {
        let stamp = self.folder.join(SWEPT);
        if age(&stamp).is_none_or(|age| age > SWEPT_EVERY) {
            _ = fs::remove_file(&stamp);
            _ = file::create(&stamp, OpenOptions::new().write(true).create_new(true));
            self.expire();
        }
    }

    fn file(&self, key: u128, extension: &str) -> PathBuf {
        self.folder.join(format!("{key:032x}.{extension}"))
    }
}

/// There is nothing for a later version. Version 1 ends before `process`, which a zero leaves empty.
fn decode(version: u8, content: &[u8]) -> Option<postcard::Result<Entry>> {
    match version {
        1 => Some(postcard::from_bytes(&[content, &[0]].concat())),
        VERSION => Some(postcard::from_bytes(content)),
        _ => None,
    }
}

fn framed<'o>(entries: impl IntoIterator<Item = Entry<&'o Observation>>) -> io::Result<Vec<u8>> {
    const USUAL_BYTES: usize = 512;
    let mut frames = Vec::with_capacity(USUAL_BYTES);
    for entry in entries {
        let content = postcard::to_extend(&entry, Vec::with_capacity(USUAL_BYTES));
        frame::write(&mut frames, &content.map_err(io::Error::other)?);
    }
    Ok(frames)
}

fn key_of(path: &Path) -> Option<u128> {
    let (key, extension) = path.file_name()?.to_str()?.split_once('.')?;
    u128::from_str_radix(key, 16).ok().filter(|_| EXTENSIONS.contains(&extension))
}

fn age(path: &Path) -> Option<Duration> {
    fs::metadata(path).ok()?.modified().ok()?.elapsed().ok()
}

/// A log can be one action past full, and then as many more as were under way.
fn open(path: &Path) -> io::Result<(File, u64)> {
    regular_size(&fs::metadata(path)?)?;
    let file = File::open(path)?;
    match file.metadata()?.len() {
        size if size > 2 * FULL_BYTES => Err(io::Error::other("it is larger than a log can be")),
        size => Ok((file, size)),
    }
}

fn read(file: File, size: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(usize::try_from(size).map_err(io::Error::other)?);
    file.take(size).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn regular_size(metadata: &fs::Metadata) -> io::Result<u64> {
    metadata.is_file().then_some(metadata.len()).ok_or_else(|| io::Error::other("it is not a file"))
}

pub(crate) fn unreadable(path: &Path, error: &io::Error) -> String {
    format!("`{}` cannot be read: {error}", path.display())
}
