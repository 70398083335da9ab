//! Starts the agent under the filter, and follows it to its end; start at [`Supervisor::run`].

use std::io::{self, ErrorKind, IoSlice, Read};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{self, Command, Stdio};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, mpsc};
use std::thread;

use nix::sys::signal::{SigSet, Signal, kill};
use nix::sys::socket::{ControlMessage, MsgFlags, sendmsg};
use nix::unistd::Pid;

use crate::board::Board;
use crate::family::{News, has_children};
use crate::listener::Listener;
use crate::{Rota, filter};

/// The process that judges. Its standard error goes to the keeper.
#[derive(Debug)]
pub struct Supervisor {
    pub(crate) line: UnixStream,
    pub(crate) board: &'static Board,
    /// The user's, for the agent.
    pub(crate) streams: [Option<OwnedFd>; 3],
    pub(crate) mask: SigSet,
}

impl Supervisor {
    /// Runs the agent, and ends this process once the last of its descendants has ended.
    ///
    /// The calling thread must be the main one. It comes under the filter, so `serve`, which sets
    /// others to answer calls, and `finish` run on another. That follows the agent's end and
    /// this process's own, and is told whether all the others have ended.
    pub fn run(
        mut self,
        mut agent: Command,
        serve: impl FnOnce(Arc<Rota>) + Send,
        finish: impl Fn(bool) + Send,
    ) -> ! {
        let ((give_listener, listener), (tell_ready, ready)) = (mpsc::channel(), mpsc::channel());
        let ((tell_end, ends), streams) =
            (mpsc::channel::<(News, bool)>(), std::mem::take(&mut self.streams));
        let this = &self;
        thread::scope(|scope| {
            scope.spawn(|| this.follow_keeper());
            scope.spawn(move || {
                let Ok(listener) = listener.recv() else { return };
                _ = tell_ready.send(this.share(listener).map(serve));
                for (news, is_over) in ends {
                    finish(is_over);
                    news.send(&this.line);
                }
                finish(true);
                process::exit(0)
            });
            let sensing = filter::install().and_then(|listener| {
                _ = give_listener.send(listener);
                ready.recv().map_err(io::Error::other)?
            });
            if let Err(error) = sensing {
                eprintln!("error: cannot watch the agent's system calls: {}", cause(&error));
                process::exit(1);
            }
            let (program, started) =
                (agent.get_program().to_owned(), this.start(&mut agent, streams));
            // It holds the user's streams.
            drop(agent);
            let id = started.unwrap_or_else(|error| {
                eprintln!("error: cannot start `{}`: {error}", program.display());
                let code = if error.kind() == ErrorKind::NotFound { 127 } else { 126 };
                _ = tell_end.send((News::Exited(code), true));
                0
            });
            while let Some(news) = News::next(id) {
                if let News::Stopped(_) = news {
                    news.send(&this.line);
                } else {
                    this.board.agent.store(0, SeqCst);
                    _ = tell_end.send((news, !has_children()));
                }
            }
            drop(tell_end);
        });
        process::exit(0)
    }

    /// Gives the keeper the listener, without which a death here would fail every call.
    fn share(&self, listener: OwnedFd) -> io::Result<Arc<Rota>> {
        let (line, descriptors) = (self.line.as_raw_fd(), [listener.as_raw_fd()]);
        let rights = [ControlMessage::ScmRights(&descriptors)];
        sendmsg::<()>(line, &[IoSlice::new(b"\n")], &rights, MsgFlags::empty(), None)?;
        Ok(Arc::new(Rota::new(Listener::new(listener, self.board))))
    }

    /// The agent stays in the shell's job. This process leaves it, so that it judges on while that
    /// is stopped.
    #[expect(unsafe_code, reason = "the agent must have the signals that it would without Picket")]
    fn start(&self, agent: &mut Command, streams: [Option<OwnedFd>; 3]) -> io::Result<i32> {
        let [input, output, errors] = streams.map(|it| it.map_or_else(Stdio::null, Stdio::from));
        let (mask, board) = (self.mask, self.board);
        let prepare = move || {
            board.agent.store(Pid::this().as_raw(), SeqCst);
            Ok(mask.thread_set_mask()?)
        };
        // SAFETY: it makes two system calls and one atomic store, and allocates nothing.
        let child =
            unsafe { agent.stdin(input).stdout(output).stderr(errors).pre_exec(prepare) }.spawn();
        _ = nix::unistd::setsid();
        child.map(|it| it.id().cast_signed()).inspect_err(|_| board.agent.store(0, SeqCst))
    }

    /// A keeper that ends before the agent has been killed, and the user meant the agent.
    fn follow_keeper(&self) {
        _ = (&self.line).read_to_end(&mut Vec::new());
        if let agent @ 1.. = self.board.agent.load(SeqCst) {
            _ = kill(Pid::from_raw(agent), Signal::SIGKILL);
        }
    }
}

fn cause(error: &io::Error) -> String {
    match error.raw_os_error() {
        Some(libc::EBUSY) => "they are watched already, perhaps by another `picket run`".into(),
        Some(_) => format!("{error}; it takes Linux 5.5 or later, with seccomp"),
        None => format!("{error}; it takes x86-64 or AArch64"),
    }
}
