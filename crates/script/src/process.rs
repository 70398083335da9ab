//! A child that answers a line of JSON with another, and is killed at a deadline; see [`Process`].

use std::ffi::OsStr;
use std::io::{self, BufReader, ErrorKind, Read};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use picket_event::text::preview;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::alarm::Alarm;
use crate::{Failure, protocol};

/// What is read of a dead child's stderr.
const SAID_BYTES: u64 = 64 << 10;

/// It is ended when this is dropped.
#[derive(Debug)]
pub(crate) struct Process {
    shared: Arc<Shared>,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    /// It kills the child, which closes the pipes and so ends any wait for them.
    pub(crate) alarm: Alarm,
}

/// What the alarm needs.
#[derive(Debug)]
struct Shared {
    child: Mutex<Child>,
    is_late: AtomicBool,
}

impl Shared {
    fn child(&self) -> MutexGuard<'_, Child> {
        self.child.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Process {
    pub(crate) fn start(executable: &Path, arguments: &[&OsStr]) -> Result<Self, Failure> {
        let mut command = Command::new(executable);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command.spawn().and_then(Self::of).map_err(|error| {
            Failure::error(format!("cannot start `{}`: {error}", executable.display()))
        })
    }

    fn of(mut child: Child) -> io::Result<Self> {
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (input, output) = pipes.ok_or(ErrorKind::BrokenPipe)?;
        let shared = Arc::new(Shared { child: Mutex::new(child), is_late: false.into() });
        let late = Arc::clone(&shared);
        let alarm = Alarm::new(move || {
            late.is_late.store(true, Ordering::SeqCst);
            _ = late.child().kill();
        })?;
        Ok(Self { shared, input, output: BufReader::new(output), alarm })
    }

    pub(crate) fn id(&self) -> u32 {
        self.shared.child().id()
    }

    pub(crate) fn is_alive(&self) -> bool {
        !self.is_late() && matches!(self.shared.child().try_wait(), Ok(None))
    }

    /// Whether the alarm has rung.
    pub(crate) fn is_late(&self) -> bool {
        self.shared.is_late.load(Ordering::SeqCst)
    }

    pub(crate) fn exchange<T: DeserializeOwned>(&mut self, sent: &impl Serialize) -> io::Result<T> {
        protocol::send(&mut self.input, sent)?;
        protocol::receive(&mut self.output)
    }

    /// One exchange. A failure names the child as `who`.
    pub(crate) fn ask<T: DeserializeOwned>(
        &mut self,
        question: &impl Serialize,
        deadline: Instant,
        who: &str,
    ) -> Result<T, Failure> {
        self.alarm.set(Some(deadline));
        let answer = self.exchange(question).map_err(|_| match self.end() {
            _ if self.is_late() => Failure::timeout(format!("{who} did not answer in time")),
            (status, said) => Failure::error(format!("{who} ended ({status}): {}", preview(&said))),
        });
        self.alarm.set(None);
        answer
    }

    /// Gives its exit status and its stderr.
    pub(crate) fn end(&self) -> (String, String) {
        let mut child = self.shared.child();
        _ = child.kill();
        let (status, mut said) = (child.wait(), Vec::new());
        if let Some(stderr) = child.stderr.take() {
            _ = stderr.take(SAID_BYTES).read_to_end(&mut said);
        }
        let status = status.map_or_else(|error| error.to_string(), |it| it.to_string());
        (status, String::from_utf8_lossy(&said).into_owned())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let mut child = self.shared.child();
        _ = child.kill();
        _ = child.wait();
    }
}
