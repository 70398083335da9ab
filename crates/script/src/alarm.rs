//! Does something at a deadline, whatever the calling thread is busy with; start at [`Alarm`].

use std::io;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::Instant;

/// A thread that waits for one deadline at a time. It ends when it has rung or this is dropped.
#[derive(Debug)]
pub struct Alarm(Sender<Option<Instant>>);

impl Alarm {
    pub fn new(ring: impl FnOnce() + Send + 'static) -> io::Result<Self> {
        let (sender, deadlines) = mpsc::channel::<Option<Instant>>();
        thread::Builder::new().spawn(move || {
            let mut deadline: Option<Instant> = None;
            loop {
                let next = match deadline {
                    Some(at) => {
                        deadlines.recv_timeout(at.saturating_duration_since(Instant::now()))
                    }
                    None => deadlines.recv().map_err(Into::into),
                };
                match next {
                    Ok(next) => deadline = next,
                    Err(RecvTimeoutError::Timeout) => return ring(),
                    Err(RecvTimeoutError::Disconnected) => return,
                }
            }
        })?;
        Ok(Self(sender))
    }

    /// Replaces the deadline, or takes it away.
    pub fn set(&self, deadline: Option<Instant>) {
        // Nobody listens once it has rung.
        _ = self.0.send(deadline);
    }
}
