//! The file that records go to; start at [`RecordFile`].
//!
//! Many hooks append to one file at once, and an agent may kill any of them. So a batch is one
//! write under a lock, no wait is endless, and a torn last line costs only itself. Nothing is
//! synced: that would cost more than the rest of a hook.

mod rotation;

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use memchr::memmem;

pub use self::rotation::Rotation;
use crate::create_private_folder;

/// How long an appender waits for the lock, or for a pipe's reader. An agent is waiting for it.
const HOOK_PATIENCE: Duration = Duration::from_millis(250);
/// How long a scan waits for a pipe's reader to take more.
const SCAN_PATIENCE: Duration = Duration::from_mins(1);
const RETRY_PAUSE: Duration = Duration::from_micros(500);
/// How often one write follows a file that others rotate. Some file systems never show it in place.
const MOST_REOPENINGS: usize = 32;
/// How much of a file is searched for a hook's records before it is emptied.
const SEARCHED_BYTES: u64 = 1 << 20;

/// Why records cannot be written.
#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("the record file `{}` is a symbolic link; name the file itself", .0.display())]
    Symlink(PathBuf),
    #[error("will not empty `{}`: it is an input, or a hook's record file", .0.display())]
    Protected(PathBuf),
    #[error("cannot write records to `{}`: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
}

/// An open file that only its owner can read, or a pipe or device.
#[derive(Debug)]
pub struct RecordFile {
    file: File,
    path: PathBuf,
    /// A pipe or device has no end to look at, and its mode is not ours to change.
    is_regular: bool,
    /// Other processes write to it too.
    is_shared: bool,
    rotation: Option<Rotation>,
}

impl RecordFile {
    /// Opens a file to add to, and creates it and its folders if need be.
    pub fn append(path: &Path) -> Result<Self, FileError> {
        let file = match (Self::open(path, true), path.parent()) {
            (Err(FileError::Io { cause, .. }), Some(folder))
                if cause.kind() == ErrorKind::NotFound =>
            {
                create_private_folder(folder).map_err(|cause| failed(path, cause))?;
                Self::open(path, true)
            }
            (opened, _) => opened,
        }?;
        if file.is_regular {
            os::tighten(&file.file).map_err(|cause| failed(path, cause))?;
        }
        Ok(file)
    }

    /// Opens a file to start anew, in a folder that exists.
    ///
    /// It is left as it is if it is one of the `protected` files under any name, or if it holds a
    /// hook's records. Those cannot be made again, and not every hook's settings can be found.
    pub fn truncate(
        path: &Path,
        protected: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<Self, FileError> {
        let file = Self::open(path, false)?;
        if file.is_regular {
            let failed = |cause| failed(path, cause);
            let identity = os::identity(path).map_err(failed)?;
            let is_same = |other: &Path| os::identity(other).is_ok_and(|other| other == identity);
            if protected.into_iter().any(|other| is_same(other.as_ref()))
                || file.holds_hook_records().map_err(failed)?
            {
                return Err(FileError::Protected(path.to_owned()));
            }
            os::tighten(&file.file).map_err(failed)?;
            file.file.set_len(0).and_then(|()| (&file.file).rewind()).map_err(failed)?;
        }
        Ok(file)
    }

    /// The same file, which appending now rotates.
    #[must_use]
    pub fn rotating(self, rotation: Option<Rotation>) -> Self {
        Self { rotation, ..self }
    }

    /// Makes it the newest of the [older](Rotation::older) files now, whatever its size.
    pub fn rotate(self) -> Result<(), FileError> {
        let turned = match (self.lock(Instant::now() + HOOK_PATIENCE), self.size_in_place()) {
            (_, None) => Ok(()),
            (true, Some(_)) => rotation::turn(&self.path, None),
            (false, Some(_)) => Err(io::Error::other("another process holds its lock")),
        };
        turned.map_err(|cause| failed(&self.path, cause))
    }

    /// Writes whole lines, which stay together.
    pub fn write(&mut self, lines: &[u8]) -> Result<(), FileError> {
        let written = match self {
            _ if lines.is_empty() => Ok(()),
            Self { is_regular: false, .. } => self.write_to_stream(lines),
            Self { is_shared: true, .. } => return self.write_in_turn(lines),
            Self { file, .. } => file.write_all(lines),
        };
        written.map_err(|cause| failed(&self.path, cause))
    }

    fn open(path: &Path, is_shared: bool) -> Result<Self, FileError> {
        let kind = fs::symlink_metadata(path).ok().map(|found| found.file_type());
        if kind.is_some_and(|kind| kind.is_symlink()) {
            return Err(FileError::Symlink(path.to_owned()));
        }
        let mut options = OpenOptions::new();
        // Opening a pipe for reading would make us the reader that it lacks.
        options.read(kind.is_none_or(|kind| kind.is_file()));
        options.write(true).append(is_shared).create(true);
        let file =
            os::private_file(&mut options).open(path).map_err(|cause| failed(path, cause))?;
        let is_regular = file.metadata().is_ok_and(|found| found.is_file());
        Ok(Self { file, path: path.to_owned(), is_regular, is_shared, rotation: None })
    }

    fn holds_hook_records(&self) -> io::Result<bool> {
        let mut start = Vec::new();
        (&self.file).take(SEARCHED_BYTES).read_to_end(&mut start)?;
        Ok(memmem::find(&start, br#""source_type":"hook""#).is_some())
    }

    /// Without the lock it still appends: a stuck process must not cost everyone's records.
    fn write_in_turn(&mut self, lines: &[u8]) -> Result<(), FileError> {
        let deadline = Instant::now() + HOOK_PATIENCE;
        let is_consumed = self.rotation.is_some_and(|rotation| rotation.kept.is_none());
        for _ in 0..MOST_REOPENINGS {
            let is_locked = self.lock(deadline);
            if self.size_in_place().is_some_and(|size| !(is_locked && self.made_way(size, lines))) {
                self.append_and_unlock(lines)?;
                // If the file was taken meanwhile, its reader may have missed the lines.
                if is_locked || !is_consumed || self.size_in_place().is_some() {
                    return Ok(());
                }
            }
            _ = self.file.unlock();
            *self = Self::append(&self.path)?.rotating(self.rotation);
        }
        self.append_and_unlock(lines)
    }

    fn lock(&self, deadline: Instant) -> bool {
        loop {
            match self.file.try_lock() {
                Err(TryLockError::WouldBlock) if pause(deadline) => {}
                outcome => return outcome.is_ok(),
            }
        }
    }

    /// The file's size, unless it has been renamed or removed since it was opened.
    fn size_in_place(&self) -> Option<u64> {
        let (open, named) = (self.file.metadata().ok()?, fs::symlink_metadata(&self.path).ok()?);
        os::is_same(&open, &named).then_some(open.len())
    }

    /// Rotates a file that the lines would take past its size. One that cannot be renamed grows.
    fn made_way(&self, size: u64, lines: &[u8]) -> bool {
        self.rotation.is_some_and(|Rotation { bytes, kept }| {
            size > 0
                && size + lines.len() as u64 > bytes
                && rotation::turn(&self.path, kept).is_ok()
        })
    }

    fn append_and_unlock(&mut self, lines: &[u8]) -> Result<(), FileError> {
        let written = if self.ends_mid_line() {
            self.file.write_all(&[b"\n", lines].concat())
        } else {
            self.file.write_all(lines)
        };
        // This fails only if the lock was not taken.
        _ = self.file.unlock();
        written.map_err(|cause| failed(&self.path, cause))
    }

    fn ends_mid_line(&mut self) -> bool {
        let mut last = [0];
        let read = self.file.seek(SeekFrom::End(-1)).and_then(|_| self.file.read_exact(&mut last));
        read.is_ok() && last != *b"\n"
    }

    fn write_to_stream(&mut self, mut lines: &[u8]) -> io::Result<()> {
        let patience = if self.is_shared { HOOK_PATIENCE } else { SCAN_PATIENCE };
        let mut deadline = Instant::now() + patience;
        while !lines.is_empty() {
            match self.file.write(lines) {
                Ok(0) => return Err(ErrorKind::WriteZero.into()),
                Ok(count) => (lines, deadline) = (&lines[count..], Instant::now() + patience),
                Err(error) if error.kind() != ErrorKind::WouldBlock => return Err(error),
                Err(_) if pause(deadline) => {}
                Err(_) => {
                    return Err(io::Error::new(ErrorKind::TimedOut, "its reader has stopped"));
                }
            }
        }
        Ok(())
    }
}

/// Waits a moment, and says whether there is time for another try.
fn pause(deadline: Instant) -> bool {
    thread::sleep(RETRY_PAUSE);
    Instant::now() < deadline
}

fn failed(path: &Path, cause: io::Error) -> FileError {
    FileError::Io { path: path.to_owned(), cause }
}

#[cfg(unix)]
mod os {
    use std::fs::{self, File, Metadata, OpenOptions, Permissions};
    use std::io;
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
    use std::path::Path;

    use rustix::fs::OFlags;

    const OWNER_ONLY: u32 = 0o600;

    /// Also refuses a link that has just appeared, and does not wait for a pipe to get a reader.
    pub(super) fn private_file(options: &mut OpenOptions) -> &mut OpenOptions {
        let flags = OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::NOCTTY;
        options.mode(OWNER_ONLY).custom_flags(flags.bits().cast_signed())
    }

    pub(super) fn tighten(file: &File) -> io::Result<()> {
        if file.metadata()?.mode() & 0o777 == OWNER_ONLY {
            return Ok(());
        }
        file.set_permissions(Permissions::from_mode(OWNER_ONLY))
    }

    pub(super) fn is_same(one: &Metadata, other: &Metadata) -> bool {
        (one.dev(), one.ino()) == (other.dev(), other.ino())
    }

    pub(super) fn identity(path: &Path) -> io::Result<(u64, u64)> {
        fs::metadata(path).map(|found| (found.dev(), found.ino()))
    }
}

/// Here a file takes its access list from its folder.
#[cfg(not(unix))]
mod os {
    use std::fs::{File, Metadata, OpenOptions};
    use std::io;
    use std::path::{Path, PathBuf};

    pub(super) fn private_file(options: &mut OpenOptions) -> &mut OpenOptions {
        options
    }

    #[expect(clippy::unnecessary_wraps, reason = "it can fail on Unix")]
    pub(super) fn tighten(_: &File) -> io::Result<()> {
        Ok(())
    }

    /// The standard library has no file ids here. A new file differs from a full one in both of these.
    pub(super) fn is_same(one: &Metadata, other: &Metadata) -> bool {
        (one.len(), one.modified().ok()) == (other.len(), other.modified().ok())
    }

    pub(super) fn identity(path: &Path) -> io::Result<PathBuf> {
        path.canonicalize()
    }
}
