//! Lines that wait on disk to be sent; start at [`Queue`].
//!
//! Any process adds to a queue, and whichever holds its lock sends. The sender takes a whole file
//! by renaming it, and keeps its position in the file's name. Each step is then one rename, and
//! there is no second file that could disagree with it after a crash.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use picket_records::{RecordFile, Rotation};

use crate::paths;
use crate::spool::SpoolError;

const WAITING: &str = "waiting.ndjson";
/// Followed by the number of bytes that have been settled.
const SENDING: &str = "sending-from-";
const REFUSED: &str = "refused.ndjson";
/// Held while records are being sent.
const SENDER_LOCK: &str = "sender.lock";
const FILE_BYTES: u64 = 16 << 20;
/// With this many full files, which make 1 GiB, a spool takes no more.
const MOST_FILES: usize = 64;

/// A folder of such lines. Nothing is created until it is needed.
#[derive(Clone, Debug)]
pub struct Queue {
    folder: PathBuf,
}

/// The file that is being sent.
#[derive(Debug)]
pub struct Sending {
    path: PathBuf,
    offset: u64,
}

impl Sending {
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Where the first line that is still to be sent starts.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    pub fn advance(&mut self, bytes: u64) -> io::Result<()> {
        let offset = self.offset + bytes;
        let path = self.path.with_file_name(format!("{SENDING}{offset}"));
        fs::rename(&self.path, &path)?;
        *self = Self { path, offset };
        Ok(())
    }

    pub fn remove(self) -> io::Result<()> {
        fs::remove_file(self.path)
    }
}

impl Queue {
    pub(crate) fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Where records go that the receiver will never take.
    pub fn refused_file(&self) -> PathBuf {
        self.folder.join(REFUSED)
    }

    pub fn create(&self) -> Result<(), SpoolError> {
        paths::create_private_folder(&self.folder).map_err(|cause| self.failed(cause))
    }

    /// Adds whole lines.
    pub fn add(&self, lines: &[u8]) -> Result<(), SpoolError> {
        if self.is_full() {
            return Err(SpoolError::Full(self.folder.clone()));
        }
        let rotation = Rotation { bytes: FILE_BYTES, kept: None };
        Ok(RecordFile::append(&self.folder.join(WAITING))?.rotating(Some(rotation)).write(lines)?)
    }

    pub fn is_full(&self) -> bool {
        Rotation::older(&self.folder.join(WAITING)).is_ok_and(|files| files.len() >= MOST_FILES)
    }

    pub fn is_empty(&self) -> bool {
        let holds_records = |name: String| name.starts_with(WAITING) || name.starts_with(SENDING);
        !self.names().is_ok_and(|mut names| names.any(holds_records))
    }

    /// Waits for the sender's lock, which is held until the file is dropped.
    pub fn lock_for_sending(&self) -> io::Result<File> {
        let file = File::create(self.folder.join(SENDER_LOCK))?;
        file.lock()?;
        Ok(file)
    }

    /// Closes the file that is being added to, so that [`next`](Self::next) finds it.
    pub fn seal(&self) -> Result<(), SpoolError> {
        let path = self.folder.join(WAITING);
        if path.exists() { Ok(RecordFile::append(&path)?.rotate()?) } else { Ok(()) }
    }

    /// The file that an earlier sender left, or else the oldest that is closed.
    pub fn next(&self) -> io::Result<Option<Sending>> {
        let at =
            |offset: u64| Sending { path: self.folder.join(format!("{SENDING}{offset}")), offset };
        let left = self.names()?.find_map(|name| name.strip_prefix(SENDING)?.parse().ok());
        if let Some(offset) = left {
            return Ok(Some(at(offset)));
        }
        let Some(oldest) = Rotation::older(&self.folder.join(WAITING))?.into_iter().next() else {
            return Ok(None);
        };
        let sending = at(0);
        fs::rename(oldest, &sending.path)?;
        Ok(Some(sending))
    }

    fn names(&self) -> io::Result<impl Iterator<Item = String>> {
        Ok(fs::read_dir(&self.folder)?.flatten().filter_map(|it| it.file_name().into_string().ok()))
    }

    fn failed(&self, cause: io::Error) -> SpoolError {
        SpoolError::Io { folder: self.folder.clone(), cause }
    }
}
