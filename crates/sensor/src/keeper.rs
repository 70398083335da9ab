//! The process that the shell knows; start at [`keep`].
//!
//! It passes signals on, stops when the agent does, and ends as the agent has. If the supervisor
//! dies it answers the calls, since with no listener each would fail.

use std::io::{self, BufRead, BufReader, IoSliceMut, IsTerminal, Read, Write};
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::{process, thread};

use nix::sys::signal::{SigSet, Signal, kill};
use nix::sys::signalfd::SignalFd;
use nix::sys::socket::{ControlMessageOwned, MsgFlags, recvmsg};
use nix::unistd::{self, ForkResult, Pid};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::process::{Resource, Rlimit, setrlimit};

use crate::Task;
use crate::board::Board;
use crate::family::{News, SIGNALS};
use crate::listener::Listener;

/// How many different warnings are shown once the agent has started.
const WARNINGS: usize = 20;
/// How far before and after the latest call those are looked for that the supervisor died with.
const LOST_BEFORE: u64 = 16 << 20;
const LOST_AFTER: u64 = 4096;

/// The line from the supervisor, on which the listener comes too.
struct Line {
    stream: UnixStream,
    listener: Option<OwnedFd>,
}

pub(crate) fn keep(supervisor: Pid, stream: UnixStream, board: &'static Board) -> ! {
    thread::spawn(|| pass_signals_on(board));
    let (mut lines, mut line) = (BufReader::new(Line { stream, listener: None }), Vec::new());
    // An agent draws on its terminal, so warnings wait there until it has ended.
    let (waits, mut warnings) = (io::stderr().is_terminal(), Vec::<String>::new());
    let mut end = None;
    while end.is_none() && lines.read_until(b'\n', &mut line).is_ok_and(|length| length > 0) {
        let text = String::from_utf8_lossy(&line).trim_end().to_owned();
        let has_started = lines.get_ref().listener.is_some();
        match News::parse(&text) {
            Some(News::Stopped(_)) => stop(board),
            Some(news) => end = Some(news),
            None if !has_started => say(&text),
            // The summary comes once the agent has ended, however much came before it.
            None if warnings.len() >= WARNINGS && board.agent.load(SeqCst) != 0 => {}
            None if text.is_empty() || warnings.contains(&text) => {}
            None if waits => warnings.push(text),
            None => {
                say(&text);
                warnings.push(text);
            }
        }
        line.clear();
    }
    let end = end.or_else(|| match lines.get_mut().listener.take() {
        Some(listener) => stand_in(listener, board),
        // It has refused to start, and said why.
        None => News::next(supervisor.as_raw()),
    });
    warnings.iter().filter(|_| waits).for_each(|warning| say(warning));
    match end {
        Some(News::Exited(code)) => process::exit(code),
        Some(News::Killed(signal)) => die_of(signal),
        _ => process::exit(1),
    }
}

/// A terminal signals the whole job, and so has reached the agent itself, unless it has hung up on
/// the leader of its session.
fn pass_signals_on(board: &Board) -> nix::Result<()> {
    let signals = SignalFd::new(&SigSet::from_iter(SIGNALS))?;
    let leads = unistd::getsid(None) == Ok(Pid::this());
    loop {
        let Ok(Some(info)) = signals.read_signal() else { continue };
        let (signal, agent) =
            (Signal::try_from(info.ssi_signo.cast_signed())?, board.agent.load(SeqCst));
        let is_ours_alone = match signal {
            Signal::SIGCONT => is_stopped(agent),
            _ if info.ssi_code == libc::SI_KERNEL => leads && signal == Signal::SIGHUP,
            _ => info.ssi_pid.cast_signed() != agent,
        };
        if agent == 0 && matches!(signal, Signal::SIGINT | Signal::SIGTERM | Signal::SIGHUP) {
            if board.first.load(SeqCst) == 0 {
                die_of(signal as i32);
            }
        } else if agent != 0 && is_ours_alone {
            _ = kill(Pid::from_raw(agent), signal);
        }
    }
}

/// The news is stale if the whole job was stopped, and has been continued since.
fn stop(board: &Board) {
    if is_stopped(board.agent.load(SeqCst)) {
        _ = kill(Pid::this(), Signal::SIGSTOP);
    }
}

fn is_stopped(id: i32) -> bool {
    let status = Task { id }.file("stat").unwrap_or_default();
    status.rsplit_once(") ").is_some_and(|(_, fields)| fields.starts_with('T'))
}

/// Answers for a dead supervisor until the agent ends, and leaves a process to do so for the rest.
#[expect(unsafe_code, reason = "what the agent leaves behind needs a listener too")]
fn stand_in(listener: OwnedFd, board: &'static Board) -> Option<News> {
    let (agent, is_allowed) = (board.agent.load(SeqCst), !board.fails_closed.load(SeqCst));
    let fate = match (agent, is_allowed) {
        (0, _) => "",
        (_, true) => " The agent goes on unguarded, as `on_error` is `open`.",
        (_, false) => " The agent can open, start and reach nothing more, as `on_error` says.",
    };
    say(&format!("\rerror: Picket's supervisor has died.{fate}\r"));
    let listener = Arc::new(Listener::new(listener, board));
    let (first, latest) = (board.first.load(SeqCst), board.latest.load(SeqCst));
    let (for_lost, for_new) = (Arc::clone(&listener), Arc::clone(&listener));
    thread::spawn(move || {
        let count = latest.wrapping_sub(first).min(LOST_BEFORE) + LOST_AFTER;
        let last = latest.wrapping_add(LOST_AFTER);
        (0..=count).for_each(|back| for_lost.answer(last.wrapping_sub(back), is_allowed));
    });
    thread::spawn(move || answer_all(&for_new, is_allowed));
    let end = loop {
        match News::next(agent)? {
            News::Stopped(_) => stop(board),
            end => break end,
        }
    };
    // SAFETY: the child makes system calls alone, and so needs no lock that a thread may have held.
    if let Ok(ForkResult::Child) = unsafe { unistd::fork() } {
        (0..3).for_each(|stream| _ = unistd::close(stream));
        _ = unistd::setsid();
        answer_all(&listener, is_allowed);
        // SAFETY: it ends the process, and runs nothing on the way.
        unsafe { libc::_exit(0) }
    }
    Some(end)
}

/// Until no process is left under the filter.
fn answer_all(listener: &Listener, is_allowed: bool) {
    let mut ready = [PollFd::new(&listener.descriptor, PollFlags::IN)];
    while poll(&mut ready, None).is_err() || !ready[0].revents().contains(PollFlags::HUP) {
        listener.take().inspect(|held| listener.answer(held.id, is_allowed));
    }
}

/// So that the shell sees the same signal, and no second core is dumped.
#[expect(unsafe_code, reason = "the runtime has its own handling of some signals")]
fn die_of(signal: i32) -> ! {
    _ = setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
    _ = SigSet::empty().thread_set_mask();
    // SAFETY: the default handling runs none of this program's code.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
    process::exit(128 + signal)
}

fn say(line: &str) {
    if !line.is_empty() {
        _ = writeln!(io::stderr(), "{line}");
    }
}

impl Read for Line {
    #[expect(unsafe_code, reason = "a descriptor comes as a number")]
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let (mut into, mut space) = ([IoSliceMut::new(into)], nix::cmsg_space!(i32));
        let (stream, flags) = (self.stream.as_raw_fd(), MsgFlags::MSG_CMSG_CLOEXEC);
        let message = recvmsg::<()>(stream, &mut into, Some(&mut space), flags)?;
        if let Some(ControlMessageOwned::ScmRights(descriptors)) = message.cmsgs()?.next() {
            // SAFETY: the kernel has just made it for this process.
            self.listener = descriptors.first().map(|it| unsafe { OwnedFd::from_raw_fd(*it) });
        }
        Ok(message.bytes)
    }
}
