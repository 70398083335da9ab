//! Records that wait on disk for another machine; start at [`Spool`].
//!
//! It is a [`Queue`], with the status of its receiver and the process that sends in the background.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::ops::Deref;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use jiff::Timestamp;
use picket_records::FileError;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;
use xxhash_rust::xxh3::xxh3_128;

use crate::records::{Receiver, RecordOptions, SinkFlags};
use crate::{Places, Queue, paths};

/// The layout's version is in the path, so one release never misreads another's files.
const FOLDER: &str = "spool/v1";
const STATUS: &str = "status.json";
/// Held for as long as the process that a hook has started lives.
const BACKGROUND_LOCK: &str = "background.lock";
/// One failure that the next attempt mends is not worth a person's attention.
const FAILURES_TO_TELL: u32 = 2;
/// No wait is longer, whatever a receiver asks for and wherever the clock is moved.
pub const LONGEST_WAIT_SECONDS: u32 = 3600;

/// Why records cannot wait in a spool or be taken from it.
#[derive(Debug, thiserror::Error)]
pub enum SpoolError {
    #[error("records for another machine wait in Picket's folder; set `HOME` or `PICKET_HOME`")]
    NoHome,
    #[error("the spool `{}` is full, as its receiver takes nothing", .0.display())]
    Full(PathBuf),
    #[error(transparent)]
    File(#[from] FileError),
    #[error("cannot use the spool `{}`: {cause}", folder.display())]
    Io { folder: PathBuf, cause: io::Error },
}

/// The folder for one receiver.
#[derive(Clone, Debug)]
pub struct Spool {
    picket_home: PathBuf,
    queue: Queue,
    receiver: Receiver,
}

/// How sending has gone. Only the holder of the sender's lock changes it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(default)]
pub struct Status {
    /// Attempts that have failed since one last succeeded.
    pub failures: u32,
    /// Why the last of them did.
    pub cause: String,
    /// Before this time, in milliseconds since 1970, no hook starts another.
    pub retry_at: i64,
    /// How many records have ever been set aside.
    pub refused: u64,
    /// Why the last of them were.
    pub refusal: String,
}

impl Status {
    /// The milliseconds until the next attempt is due.
    pub fn wait(&self) -> u64 {
        let wait = self.retry_at.saturating_sub(Timestamp::now().as_millisecond());
        let wait = u64::try_from(wait).unwrap_or(0);
        if wait > u64::from(LONGEST_WAIT_SECONDS) * 1000 { 0 } else { wait }
    }
}

/// What is wrong with the delivery of a hook that has these options, as sentences for a person.
pub fn troubles(options: &RecordOptions, places: &Places) -> Vec<String> {
    if let Err(error) = options.sinks.check(options.file.is_some()) {
        return vec![error.to_string()];
    }
    let of = |receiver: Receiver| match Spool::of(&receiver, places) {
        Ok(spool) => spool.troubles(&spool.status()).into_iter().map(|(_, it)| it).collect(),
        Err(error) => vec![error.to_string()],
    };
    options.sinks.receivers().into_iter().flatten().flat_map(of).collect()
}

impl Deref for Spool {
    type Target = Queue;

    fn deref(&self) -> &Queue {
        &self.queue
    }
}

impl Spool {
    /// Nothing is created until it is needed.
    pub fn of(receiver: &Receiver, places: &Places) -> Result<Self, SpoolError> {
        let picket_home = places.picket_home.clone().ok_or(SpoolError::NoHome)?;
        let name = format!("{}-{:032x}", receiver.protocol, xxh3_128(receiver.url.as_bytes()));
        let queue = Queue::new(picket_home.join(FOLDER).join(name));
        Ok(Self { picket_home, queue, receiver: receiver.clone() })
    }

    pub fn receiver(&self) -> &Receiver {
        &self.receiver
    }

    /// A status that is absent or damaged has nothing to report.
    pub fn status(&self) -> Status {
        let text = fs::read(self.folder().join(STATUS)).unwrap_or_default();
        serde_json::from_slice(&text).unwrap_or_default()
    }

    pub fn set_status(&self, status: &Status) -> io::Result<()> {
        let mut temporary = NamedTempFile::new_in(self.folder())?;
        temporary.write_all(&serde_json::to_vec(status)?)?;
        temporary.persist(self.folder().join(STATUS))?;
        Ok(())
    }

    /// A code and a sentence for each thing that a person should know of.
    pub fn troubles(&self, status: &Status) -> Vec<(&'static str, String)> {
        let failing =
            (status.failures >= FAILURES_TO_TELL).then(|| self.undelivered(&status.cause));
        let refused = (status.refused > 0 && self.refused_file().exists())
            .then(|| self.set_aside(&status.refusal));
        let kinds = [("delivery_failing", failing), ("delivery_refused", refused)];
        kinds.into_iter().filter_map(|(code, message)| Some((code, message?))).collect()
    }

    /// The sentence for records that still wait.
    pub fn undelivered(&self, cause: &str) -> String {
        let (origin, folder) = (self.receiver.origin(), self.folder().display());
        format!("records are not reaching {origin}: {cause}; they wait in `{folder}`")
    }

    /// The sentence for records that were refused.
    pub fn set_aside(&self, cause: &str) -> String {
        let (origin, file) = (self.receiver.origin(), self.refused_file());
        format!("{origin} refused records: {cause}; they are set aside in `{}`", file.display())
    }

    /// The lock of the one background process, unless there is one already.
    pub fn lock_for_background(&self) -> io::Result<Option<File>> {
        let file = File::create(self.folder().join(BACKGROUND_LOCK))?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(cause),
        }
    }

    /// Starts `picket` on what waits, unless one is at work or an attempt is not due yet.
    pub fn start_delivery(&self, flags: &SinkFlags, status: &Status) -> io::Result<()> {
        if status.wait() > 0 || self.is_empty() || self.lock_for_background()?.is_none() {
            return Ok(());
        }
        let picket = paths::sibling("picket")?;
        let mut command = Command::new(&picket);
        command.args(["ship", "--spool", "--background", self.receiver.protocol.as_str()]);
        command.arg("--picket-home").arg(&self.picket_home).args(flags.receiver_arguments());
        // An agent waits until the hook's pipes are closed, and may then kill its process group.
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command.spawn().map(drop).map_err(|cause| match cause.kind() {
            ErrorKind::NotFound => io::Error::other(format!("`{}` is missing", picket.display())),
            _ => cause,
        })
    }
}
