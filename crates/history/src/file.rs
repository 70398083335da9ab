//! A locked file whose content is replaced whole or not at all; start at [`edit`].
//!
//! The header says where the content is. New content is written clear of the old, and then the
//! header, so a process that is killed in between leaves the old content in force. A rename would do
//! the same, but would give the next hook another file than the one whose lock it is waiting for.

use std::fs::{File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use picket_records::{create_private_folder, owner_only};
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

/// The header is five little-endian words: the [`Format`], the content's start and end, its checksum.
const HEADER_BYTES: usize = 5 * size_of::<u64>();
/// Far more than the windows' own limits allow.
const MAX_FILE_BYTES: u64 = 64 << 20;
/// Long enough for a busy machine, and well short of an agent's own timeout.
const LOCK_PATIENCE: Duration = Duration::from_secs(2);

/// Why a session's journal, or the file of grants, could not be used.
#[derive(Debug, thiserror::Error)]
pub enum JournalError {
    #[error("it was damaged, and has been started afresh")]
    Damaged,
    #[error("it has format {0}, which a later release of Picket wrote")]
    Version(u64),
    #[error("another process keeps it locked")]
    Locked,
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// What kind of file it is, and the version that this release writes.
#[derive(Clone, Copy)]
pub(crate) struct Format {
    magic: u64,
    version: u64,
}

impl Format {
    pub(crate) const fn new(magic: [u8; 8], version: u64) -> Self {
        Self { magic: u64::from_le_bytes(magic), version }
    }
}

/// Lets `change` work on a file's content, which `decode` makes of a version and its bytes. A damaged
/// file is started afresh, and that is still an error.
pub(crate) fn edit<T: Clone + Default + PartialEq + Serialize>(
    path: &Path,
    format: Format,
    create: bool,
    decode: impl FnOnce(u64, &[u8]) -> Option<T>,
    change: impl FnOnce(&mut T),
) -> Result<(), JournalError> {
    let Some(mut slot) = Slot::open(path, format, create)? else { return Ok(()) };
    let before = match slot.read() {
        Ok(Some((version, bytes))) => decode(version, &bytes),
        Ok(None) => Some(T::default()),
        Err(JournalError::Damaged) => None,
        Err(error) => return Err(error),
    };
    let mut content = before.clone().unwrap_or_default();
    change(&mut content);
    if before.as_ref() != Some(&content) {
        slot.write(&postcard::to_stdvec(&content).map_err(io::Error::other)?)?;
    }
    before.map(drop).ok_or(JournalError::Damaged)
}

/// The content of a file, if it has any. Only [`edit`] mends a damaged one.
pub(crate) fn peek<T>(
    path: &Path,
    format: Format,
    decode: impl FnOnce(u64, &[u8]) -> Option<T>,
) -> Result<Option<T>, JournalError> {
    let Some(mut slot) = Slot::open(path, format, false)? else { return Ok(None) };
    slot.read()?
        .map(|(version, bytes)| decode(version, &bytes).ok_or(JournalError::Damaged))
        .transpose()
}

/// Opens a file that may be missing, as may its folders. Only their owner can read them.
pub(crate) fn create(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    path.parent().map_or(Ok(()), create_private_folder)?;
    owner_only(options).create(true).open(path)
}

/// An open file, locked until it is dropped.
struct Slot {
    file: File,
    format: Format,
    /// Where the present content is.
    content: Range<usize>,
}

impl Slot {
    /// The file at `path`, unless it does not exist and is not to be created.
    fn open(path: &Path, format: Format, create: bool) -> Result<Option<Self>, JournalError> {
        let mut options = OpenOptions::new();
        options.read(true).write(true);
        let file = match options.open(path) {
            Err(error) if error.kind() == ErrorKind::NotFound && create => {
                self::create(path, &mut options)?
            }
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            opened => opened?,
        };
        let deadline = Instant::now() + LOCK_PATIENCE;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Some(Self { file, format, content: 0..0 })),
                Err(TryLockError::Error(error)) => return Err(error.into()),
                Err(TryLockError::WouldBlock) if Instant::now() > deadline => {
                    return Err(JournalError::Locked);
                }
                Err(TryLockError::WouldBlock) => thread::sleep(Duration::from_micros(200)),
            }
        }
    }

    /// The version and the content, if any has been written.
    fn read(&mut self) -> Result<Option<(u64, Vec<u8>)>, JournalError> {
        let length = self.file.metadata()?.len().min(MAX_FILE_BYTES);
        let mut bytes = vec![0; usize::try_from(length).map_err(io::Error::other)?];
        self.file.read_exact(&mut bytes)?;
        let header = bytes.as_chunks().0.first_chunk().map(|words| words.map(u64::from_le_bytes));
        let [_, version, start, end, checksum] = match header {
            None if bytes.is_empty() => return Ok(None),
            Some([0, 0, 0, 0, 0]) => return Ok(None),
            Some(header @ [magic, 1..0x100, ..]) if magic == self.format.magic => header,
            _ => return Err(JournalError::Damaged),
        };
        if version > self.format.version {
            return Err(JournalError::Version(version));
        }
        let [start, end] = [start, end].map(|at| usize::try_from(at).unwrap_or(usize::MAX));
        let content = bytes.get(start..end).filter(|content| xxh3_64(content) == checksum);
        let content = content.ok_or(JournalError::Damaged)?.to_vec();
        self.content = start..end;
        Ok(Some((version, content)))
    }

    fn write(&mut self, content: &[u8]) -> io::Result<()> {
        let fits_before = HEADER_BYTES + content.len() <= self.content.start;
        let start = if fits_before { HEADER_BYTES } else { self.content.end.max(HEADER_BYTES) };
        let end = start + content.len();
        let Format { magic, version } = self.format;
        let header = [magic, version, start as u64, end as u64, xxh3_64(content)];
        for (at, bytes) in [(start, content), (0, header.map(u64::to_le_bytes).as_flattened())] {
            self.file.seek(SeekFrom::Start(at as u64))?;
            self.file.write_all(bytes)?;
        }
        self.content = start..end;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    const FORMAT: Format = Format::new(*b"picketxx", 1);

    fn read(path: &Path) -> Result<Option<Vec<u8>>, JournalError> {
        Ok(Slot::open(path, FORMAT, true)?.unwrap().read()?.map(|(_, content)| content))
    }

    #[test]
    fn a_write_that_is_cut_off_before_its_header_leaves_the_old_content() {
        let folder = tempfile::tempdir().unwrap();
        let (path, mut old) = (folder.path().join("new/slot"), None);
        for length in [5, 5, 50, 3, 20, 100, 1, 100, 100] {
            let mut slot = Slot::open(&path, FORMAT, true).unwrap().unwrap();
            let (before, new) = (fs::read(&path).unwrap(), vec![length; length.into()]);
            slot.read().unwrap();
            slot.write(&new).unwrap();
            drop(slot);
            let mut cut_off = fs::read(&path).unwrap();
            assert!(cut_off.len() <= HEADER_BYTES + 300);
            cut_off[..HEADER_BYTES]
                .copy_from_slice(before.first_chunk().unwrap_or(&[0; HEADER_BYTES]));
            fs::write(folder.path().join("cut"), cut_off).unwrap();
            assert_eq!(read(&folder.path().join("cut")).unwrap(), old);
            old = Some(new);
            assert_eq!(read(&path).unwrap(), old);
        }
    }

    #[test]
    fn a_later_format_is_told_from_damage() {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, [FORMAT.magic, 2, 0, 0, 0].map(u64::to_le_bytes).as_flattened()).unwrap();
        assert!(matches!(read(file.path()), Err(JournalError::Version(2))));
        fs::write(&file, b"picket").unwrap();
        assert!(matches!(read(file.path()), Err(JournalError::Damaged)));
    }
}
