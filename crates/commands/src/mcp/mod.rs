//! `picket mcp`: carries an MCP server's standard streams past the rules; start at [`proxy`].
//!
//! Each direction has a thread, so a server can ask its client something while a call is open.

mod wrap;

use std::env;
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::Duration;

use picket_engine::Capabilities;
use picket_event::SourceType;
use picket_host::RuleOptions;
use picket_host::records::RecordOptions;
use picket_proxy::Origin;
use picket_proxy::mcp::{Conversation, Relayed, Side};

pub use self::wrap::{unwrap, wrap};
use crate::resident::desk::Desk;
use crate::resident::locked;
use crate::{Error, options};

/// The most that one message may take.
const LINE_BYTES: u64 = 32 << 20;
/// How long a server has to end once its input is closed, and how often that is looked at.
const PATIENCE: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(10);

struct Proxy {
    desk: Arc<Desk>,
    conversation: Arc<Mutex<Conversation>>,
    /// There is none once the client has left.
    to_server: Mutex<Option<ChildStdin>>,
    server: Mutex<Child>,
}

/// Runs until the server ends, which it is made to once the client has left.
pub fn proxy(
    name: Option<String>,
    command: &[OsString],
    rules: &RuleOptions,
    records: RecordOptions,
) -> Result<(), Error> {
    let [program, arguments @ ..] = command else {
        return Err(Error::Usage("no server is named".into()));
    };
    let records = options::with_sink(records)?;
    let desk = Desk::open((SourceType::Mcp, Capabilities::HOOKS), rules, &records, false, 2)?;
    let started =
        Command::new(program).args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut server = started.map_err(|error| Error::cannot("start", program.as_ref(), error))?;
    let (to_server, from_server) = (server.stdin.take().into(), server.stdout.take());
    let origin = Origin {
        source_type: SourceType::Mcp,
        session_id: format!("mcp-{}", picket_records::Run::start().id()),
        project_path: env::current_dir().unwrap_or_default().to_string_lossy().into(),
        ..Origin::default()
    };
    let name = name.unwrap_or_else(|| {
        Path::new(program).file_stem().unwrap_or_default().to_string_lossy().into()
    });
    let conversation =
        Conversation::new(origin, &name, &command.join(" ".as_ref()).to_string_lossy());
    let proxy = Arc::new(Proxy {
        desk,
        conversation: Arc::new(conversation.into()),
        to_server,
        server: server.into(),
    });

    let ((end, ends), of_client, of_server) =
        (mpsc::channel(), Arc::clone(&proxy), Arc::clone(&proxy));
    let (client_end, server_end) = (end.clone(), end.clone());
    thread::spawn(move || {
        of_client.carry(Side::Client, io::stdin().lock());
        client_end.send(Side::Client)
    });
    thread::spawn(move || {
        if let Some(lines) = from_server {
            of_server.carry(Side::Server, BufReader::new(lines));
        }
        server_end.send(Side::Server)
    });
    #[cfg(unix)]
    end_on_signal(end)?;
    let has_client = ends.recv() == Ok(Side::Server);
    proxy.end_server();
    // Its last words are still carried, but a child of its own may keep its output open for ever.
    while !has_client && ends.recv_timeout(PATIENCE) == Ok(Side::Client) {}
    let status = locked(&proxy.server).wait()?;
    proxy.desk.close()?;
    if status.success() || !has_client {
        Ok(())
    } else {
        Err(Error::Failed(format!("the server `{name}` ended ({status})")))
    }
}

/// A client that signals the proxy has left.
#[cfg(unix)]
fn end_on_signal(end: mpsc::Sender<Side>) -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGTERM])?;
    thread::spawn(move || signals.forever().next().map(|_| end.send(Side::Client)));
    Ok(())
}

impl Proxy {
    /// Until the sender's stream ends.
    fn carry(&self, from: Side, mut lines: impl BufRead) {
        let to = if from == Side::Client { Side::Server } else { Side::Client };
        loop {
            let mut line = Vec::new();
            if lines.by_ref().take(LINE_BYTES).read_until(b'\n', &mut line).unwrap_or(0) == 0 {
                return;
            }
            if line.len() as u64 == LINE_BYTES && !line.ends_with(b"\n") {
                let message = format!(
                    "an MCP message is larger than {} MiB, and was dropped",
                    LINE_BYTES >> 20
                );
                self.desk.output.complain("payload_limit", &message);
                _ = lines.skip_until(b'\n');
                continue;
            }
            let conversation = Arc::clone(&self.conversation);
            let relayed =
                self.desk.ask(move |guard| guard.relay(&mut locked(&conversation), from, line));
            let Relayed { onward, back } = relayed.blocking_recv().unwrap_or_else(|_| {
                self.desk.output.complain(
                    "internal_error",
                    "Picket met a fault of its own, and dropped a message",
                );
                Relayed::default()
            });
            for (side, message) in [(to, onward), (from, back.map(Into::into))] {
                if message.is_some_and(|it| self.send(side, it).is_err()) && side == Side::Client {
                    return;
                }
            }
        }
    }

    fn send(&self, to: Side, mut line: Vec<u8>) -> io::Result<()> {
        line.extend((!line.ends_with(b"\n")).then_some(b'\n'));
        match to {
            Side::Client => io::stdout().lock().write_all(&line),
            Side::Server => {
                locked(&self.to_server).as_mut().map_or(Ok(()), |it| it.write_all(&line))
            }
        }
    }

    /// Closes its input, and kills it if that does not end it.
    fn end_server(&self) {
        for _ in 0..PATIENCE.as_millis() / POLL.as_millis() {
            // A write to a server that reads nothing holds the lock.
            if let Ok(mut input) = self.to_server.try_lock() {
                *input = None;
            }
            if !matches!(locked(&self.server).try_wait(), Ok(None)) {
                return;
            }
            thread::sleep(POLL);
        }
        _ = locked(&self.server).kill();
    }
}
