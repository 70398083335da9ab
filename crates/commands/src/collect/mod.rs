//! `picket collect`: judges the telemetry that agents export; start at [`collect`].
//!
//! The [`Server`] reads each [`request`] and puts its body in the [`Queue`]. The threads that
//! [`reload`] starts for the rules in force [`judge`] it and write to the [`Output`]. Only then is
//! the request answered, so a 200 means that its records are safe.

mod history;
mod judge;
mod request;

use std::io::{self, Write};
use std::num::NonZero;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use picket_host::records::RecordOptions;
use picket_host::{Loaded, RuleOptions};
use picket_records::{Encoder, Indicators};
use picket_sources::otlp::Scripts;
use tokio::sync::Semaphore;

use self::history::Sessions;
use self::request::{HELD_BYTES, Job};
use crate::resident::Resident;
use crate::resident::output::Output;
use crate::resident::queue::{Crew, Queue};
use crate::resident::reload::{self, Crews};
use crate::resident::server::{Server, TIMEOUTS, Timeouts};
use crate::{Error, Format, options, terminal};

/// How long the judges have for what is left once the connections have been drained.
const LAST_JOBS: Duration = Duration::from_secs(2);
/// Each judge may hold a decoded request, so more cores must not mean ever more memory.
const MOST_JUDGES: usize = 8;

#[derive(Debug)]
pub struct Options {
    /// `HOST:PORT`.
    pub address: String,
    pub rules: RuleOptions,
    pub records: RecordOptions,
    pub format: Option<Format>,
}

/// What all the threads work with.
struct Shared {
    options: RecordOptions,
    encoder: Encoder,
    /// A permit for each byte of the bodies that may be held.
    room: Arc<Semaphore>,
    queue: Queue<Job>,
    sessions: Sessions,
    scripts: Scripts,
    indicators: Mutex<Indicators>,
    output: Output,
    timeouts: Timeouts,
}

impl Shared {
    fn open(options: &RecordOptions, reports: bool) -> Result<Self, Error> {
        let encoder = options.encoder();
        Ok(Self {
            options: options.clone(),
            output: Output::open(options, &encoder, reports)?,
            encoder,
            room: Arc::new(Semaphore::new(HELD_BYTES)),
            queue: Queue::new(),
            sessions: Sessions::default(),
            scripts: Scripts::default(),
            indicators: Mutex::default(),
            timeouts: TIMEOUTS,
        })
    }
}

impl Resident for Shared {
    fn output(&self) -> &Output {
        &self.output
    }
}

impl Crews for Shared {
    type Crew = Crew;

    fn change_crew(&self, _: &Loaded<'_>) -> Crew {
        self.queue.change_crew()
    }

    fn work(&self, crew: Crew, loaded: &Loaded<'_>) {
        let judges = thread::available_parallelism().map_or(1, NonZero::get).min(MOST_JUDGES);
        thread::scope(|scope| {
            for _ in 0..judges {
                scope.spawn(|| judge::work(crew, loaded, self));
            }
        });
    }
}

/// Runs until SIGINT or SIGTERM. Findings do not make it fail.
pub fn collect(Options { address, rules, records, format }: &Options) -> Result<(), Error> {
    options::check(rules, records)?;
    let address = with_host(address)?;
    let reports = options::reports(*format, records);

    let shared = Arc::new(Shared::open(records, reports)?);
    reload::follow(rules, &shared)?;
    serve(&address, &shared)?;
    if !shared.queue.empties_within(LAST_JOBS) {
        return Err(Error::Failed("stopped before all the records were written".into()));
    }
    shared.output.close()
}

fn serve(address: &str, shared: &Arc<Shared>) -> Result<(), Error> {
    let failed = |error| Error::Failed(format!("cannot listen on {address}: {error}"));
    let mut server = Server::new().map_err(failed)?;
    let bound = server.listen(address).map_err(failed)?;
    if !bound.ip().to_canonical().is_loopback() {
        terminal::warn(&format!(
            "{bound} is not loopback, and there is neither TLS nor authentication: \
             whoever can reach it can send records, and read them on their way"
        ))?;
    }
    let place = format!("http://{bound}/v1/logs");
    let line =
        format!("picket collect: listening for OTLP/HTTP logs on {place} (Ctrl-C to stop)\n");
    io::stderr().write_all(line.as_bytes())?;
    server.run(shared);
    Ok(())
}

/// `:4318` means every interface, as it does to other collectors.
fn with_host(address: &str) -> Result<String, Error> {
    match address.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()) {
        Some(("", port)) => Ok(format!("0.0.0.0:{port}")),
        Some((host, _)) if !host.contains('/') => Ok(address.into()),
        _ => Err(Error::Usage("`--listen` takes HOST:PORT, such as 127.0.0.1:4318".into())),
    }
}
