//! `picket watch`, the resident process; start at [`watch`].
//!
//! It is a set of duties that share nothing but [`Shared`], and no hook waits for any of them. The
//! [`schedule`] has each [`periodic`] rule run in its turn, on threads that a reload replaces. The main
//! thread serves each [`request`] of the debug page. Another thread syncs with a fleet's server.

pub mod api;
mod claim;
mod console;
mod findings;
mod graph;
mod periodic;
mod request;
mod rules;
mod schedule;
mod search;
mod sessions;
mod token;

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use picket_history::{Graph, Log, Observations, observation};
use picket_host::records::RecordOptions;
use picket_host::{Loaded, Places, RuleOptions, scripts};
use picket_records::{Encoder, Level};

pub(crate) use self::claim::idle_rules;
pub use self::findings::step;
pub use self::graph::of_family as graph_of;
use self::request::Room;
use self::schedule::{Crew, Schedule, periodic_rules};
pub use self::sessions::rows as rows_of;
use self::token::Token;
use crate::resident::Resident;
use crate::resident::output::Output;
use crate::resident::reload::{self, Crews};
use crate::resident::server::Server;
use crate::{Error, Format, fleet, options, policy, terminal};

/// How many periodic rules may run at once.
const RUNNERS: usize = 4;
/// How long the runs that have begun may take once the connections have been drained.
const LAST_RUNS: Duration = Duration::from_secs(5);

#[derive(Debug)]
pub struct Options {
    /// Where the debug page is served, if it is. It must be loopback.
    pub address: Option<SocketAddr>,
    /// The hooks' `--state-db`.
    pub state: Option<PathBuf>,
    pub rules: RuleOptions,
    pub records: RecordOptions,
    pub format: Option<Format>,
    pub sync_interval: Duration,
}

/// What all the threads work with.
struct Shared {
    rules: RuleOptions,
    records: RecordOptions,
    picket_home: PathBuf,
    /// The folder of the sessions' logs and the rules' stores.
    sessions: PathBuf,
    started: i64,
    encoder: Encoder,
    output: Output,
    schedule: Schedule,
    token: Token,
    room: Room,
    states: rules::States,
}

/// Runs until SIGINT or SIGTERM. Findings do not make it fail.
pub fn watch(options: &Options) -> Result<(), Error> {
    options::check(&options.rules, &options.records)?;
    if let Some(address) = options.address.filter(|it| !it.ip().is_loopback()) {
        return Err(Error::Usage(format!(
            "`--listen` takes only a loopback address, such as 127.0.0.1:{}; \
             from another machine, forward the port with SSH",
            address.port()
        )));
    }
    let shared = Arc::new(Shared::open(options)?);
    let mut server = Server::new().map_err(|it| Error::Failed(format!("cannot start: {it}")))?;
    let address = options.address.map(|address| listen(&mut server, address, &shared));
    let address = address.transpose()?.flatten();
    reload::follow(&options.rules, &shared)?;
    announce(address, &shared)?;
    fleet::duty::start(&shared, options.sync_interval, |_| ());
    server.run(&shared);
    if !shared.schedule.stops_within(LAST_RUNS) {
        shared.output.say(
            Level::Warn,
            "run_abandoned",
            "stopped while a periodic rule was running",
        );
    }
    shared.output.close()
}

/// It does not listen if the link would end up in a file, where the guarded agent could read it.
fn listen(
    server: &mut Server,
    address: SocketAddr,
    shared: &Shared,
) -> Result<Option<SocketAddr>, Error> {
    if is_stderr_a_file() {
        let message = "the debug page is off, because its token would be written to the file that \
                       standard error goes to; `--no-page` says that this is meant";
        shared.output.say(Level::Warn, "page_off", message);
        return Ok(None);
    }
    server.listen(address).map(Some).map_err(|error| {
        let hint = match error.kind() {
            io::ErrorKind::AddrInUse => {
                "; is `picket watch` running? `--listen` takes another port"
            }
            _ => "",
        };
        Error::Failed(format!("cannot listen on {address}: {error}{hint}"))
    })
}

fn is_stderr_a_file() -> bool {
    #[cfg(unix)]
    let stderr = std::os::fd::AsFd::as_fd(&io::stderr()).try_clone_to_owned();
    #[cfg(windows)]
    let stderr = std::os::windows::io::AsHandle::as_handle(&io::stderr()).try_clone_to_owned();
    !io::stderr().is_terminal()
        && stderr.and_then(|it| File::from(it).metadata()).is_ok_and(|it| it.is_file())
}

/// The link goes past the [`Output`], which would mask it, and never into a record.
fn announce(address: Option<SocketAddr>, shared: &Shared) -> io::Result<()> {
    let rules = terminal::count(shared.schedule.len(), "periodic rule");
    let mut lines = vec![format!("picket watch: running {rules} (Ctrl-C to stop)\n")];
    if let Some(address) = address {
        let link = format!("http://{address}/debug#token={}", shared.token.as_str());
        lines.push(format!("picket watch: the debug page is at {link}\n"));
    }
    io::stderr().write_all(lines.concat().as_bytes())
}

impl Shared {
    fn open(Options { state, rules, records, format, .. }: &Options) -> Result<Self, Error> {
        let (picket_home, encoder) = (policy::picket_home()?, records.encoder());
        let reports = options::reports(*format, records);
        Ok(Self {
            rules: rules.clone(),
            records: records.clone(),
            sessions: Places::here().sessions(state.as_deref()).unwrap_or_default(),
            picket_home,
            started: observation::now(),
            output: Output::open(records, &encoder, reports)?,
            encoder,
            schedule: Schedule::default(),
            token: Token::new()
                .map_err(|it| Error::Failed(format!("cannot make a token: {it}")))?,
            room: Room::default(),
            states: rules::States::default(),
        })
    }

    fn log(&self) -> Log {
        Log::in_folder(&self.picket_home)
    }

    fn observations(&self) -> Observations {
        Observations::new(self.sessions.clone())
    }

    /// As it is now. It is never kept, since hooks add to the logs that it has read.
    fn graph(&self) -> Graph {
        Graph::open(self.observations(), scripts::identity(&self.encoder.run), observation::now())
    }
}

impl Resident for Shared {
    fn output(&self) -> &Output {
        &self.output
    }
}

impl Crews for Shared {
    type Crew = Crew;

    fn capabilities(&self) -> picket_engine::Capabilities {
        crate::run::recorded::in_logs(&self.sessions)
    }

    fn change_crew(&self, loaded: &Loaded<'_>) -> Crew {
        self.schedule.change_crew(periodic_rules(loaded.rulebook()))
    }

    fn work(&self, crew: Crew, loaded: &Loaded<'_>) {
        thread::scope(|scope| {
            for _ in 0..RUNNERS {
                scope.spawn(|| periodic::work(crew, loaded, self));
            }
        });
    }
}
