//! Makes the keeper and the supervisor, and the line between them; start at [`split`].
//!
//! The line is also the supervisor's standard error, so its warnings come before the news that the
//! agent has ended, and it holds none of the user's streams if it outlives the keeper.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;

use nix::sys::signal::{SigSet, SigmaskHow, Signal};
use nix::unistd::{self, ForkResult};
use rustix::process::{Pid, WaitOptions};

use crate::board::Board;
use crate::{Supervisor, keeper};

/// What starts a line that is no warning.
const MARK: char = '\0';
/// The children of other threads run scripts, and those threads wait for them.
const OF_THIS_THREAD: WaitOptions =
    WaitOptions::from_bits_retain(libc::__WNOTHREAD.cast_unsigned());

/// Those that the keeper passes on, and that neither of the two may die of or stop for.
pub(crate) const SIGNALS: [Signal; 11] = [
    Signal::SIGHUP,
    Signal::SIGINT,
    Signal::SIGQUIT,
    Signal::SIGTERM,
    Signal::SIGUSR1,
    Signal::SIGUSR2,
    Signal::SIGWINCH,
    Signal::SIGCONT,
    Signal::SIGTSTP,
    Signal::SIGTTIN,
    Signal::SIGTTOU,
];

/// What has become of the agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum News {
    Stopped(i32),
    Exited(i32),
    Killed(i32),
}

/// Forks. It returns only in the supervisor, and the keeper ends as the agent does.
///
/// The process must have no other thread yet.
#[expect(unsafe_code, reason = "the supervisor goes on with the arguments that have been parsed")]
pub fn split() -> io::Result<Supervisor> {
    if std::fs::read_dir("/proc/self/task")?.count() > 1 {
        return Err(io::Error::other("a thread has been started too early"));
    }
    let (board, (of_keeper, of_supervisor)) = (Board::shared()?, UnixStream::pair()?);
    // Blocking them leaves their handling as it was inherited, for the agent.
    let mask = SigSet::from_iter(SIGNALS).thread_swap_mask(SigmaskHow::SIG_BLOCK)?;
    nix::sys::prctl::set_child_subreaper(true)?;
    // SAFETY: there is one thread, so the child finds no lock held.
    if let ForkResult::Parent { child } = unsafe { unistd::fork() }? {
        drop(of_supervisor);
        keeper::keep(child, of_keeper, board);
    }
    drop(of_keeper);
    nix::sys::prctl::set_child_subreaper(true)?;
    let streams = [io::stdin().as_fd(), io::stdout().as_fd(), io::stderr().as_fd()]
        .map(|stream| stream.try_clone_to_owned().ok());
    let null = File::options().read(true).write(true).open("/dev/null")?;
    unistd::dup2_stdin(&null)?;
    unistd::dup2_stdout(&null)?;
    unistd::dup2_stderr(&of_supervisor)?;
    Ok(Supervisor { line: of_supervisor, board, streams, mask })
}

/// Whether a child of this thread still runs.
pub(crate) fn has_children() -> bool {
    loop {
        match rustix::process::wait(WaitOptions::NOHANG | OF_THIS_THREAD) {
            Ok(Some(_)) => {}
            outcome => return outcome.is_ok(),
        }
    }
}

impl News {
    /// Waits for the next news of the agent, and reaps any other child of this thread. There is
    /// none once no child is left.
    pub(crate) fn next(agent: i32) -> Option<Self> {
        let options = WaitOptions::UNTRACED | OF_THIS_THREAD;
        loop {
            match rustix::io::retry_on_intr(|| rustix::process::wait(options)).ok()? {
                Some((child, status)) if Pid::as_raw(Some(child)) == agent => {
                    let stopped = status.stopping_signal().map(Self::Stopped);
                    let killed = status.terminating_signal().map(Self::Killed);
                    return stopped.or(killed).or(status.exit_status().map(Self::Exited));
                }
                _ => {}
            }
        }
    }

    pub(crate) fn send(self, mut line: &UnixStream) {
        let (word, number) = match self {
            Self::Stopped(signal) => ("stopped", signal),
            Self::Exited(code) => ("exited", code),
            Self::Killed(signal) => ("killed", signal),
        };
        _ = line.write_all(format!("{MARK}{word} {number}\n").as_bytes());
    }

    pub(crate) fn parse(line: &str) -> Option<Self> {
        let (word, number) = line.rsplit_once(MARK)?.1.split_once(' ')?;
        let news = match word {
            "stopped" => Self::Stopped,
            "exited" => Self::Exited,
            _ => Self::Killed,
        };
        number.parse().ok().map(news)
    }
}
