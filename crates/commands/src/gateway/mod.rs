//! `picket gateway`: carries model and MCP traffic past the rules; start at [`gateway`].
//!
//! One thread carries all the bytes. It checks a [`request`], and gives it to the [`Carrier`], which
//! has it judged and sends it on.

mod callers;
mod config;
mod mcp;
mod metrics;
mod model;
mod request;

use std::io::{self, Write};
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use hyper_rustls::HttpsConnectorBuilder;
use picket_engine::Capabilities;
use picket_event::SourceType;
use picket_fleet::endpoint::{Endpoint, SyncError};
use picket_fleet::protocol::ClientKind;
use picket_host::outbox::Usage;
use picket_host::records::RecordOptions;
use picket_host::{Places, RuleOptions};
use picket_proxy::Provider;

use self::callers::{Caller, Roster};
use self::config::Config;
use self::metrics::Metrics;
use crate::carrier::Carrier;
use crate::carrier::dialer::Dialer;
use crate::carrier::upstream::Client;
use crate::resident::desk::Desk;
use crate::resident::locked;
use crate::resident::server::Server;
use crate::{Error, Format, fleet, options, terminal};

/// For each provider, the variable that its clients read, and what follows the address in it.
const VARIABLES: [(Provider, &str, &str); 3] = [
    (Provider::Anthropic, "ANTHROPIC_BASE_URL", ""),
    (Provider::OpenAi, "OPENAI_BASE_URL", "/v1"),
    (Provider::Gemini, "GOOGLE_GEMINI_BASE_URL", ""),
];

#[derive(Debug)]
pub struct Options {
    /// These two come before the file's.
    pub listen: Option<String>,
    pub upstream: Option<String>,
    pub config: Option<PathBuf>,
    pub rules: RuleOptions,
    pub records: RecordOptions,
    pub format: Option<Format>,
    pub sync_interval: Duration,
}

/// What all the connections work with.
struct Gateway {
    config: Config,
    /// Once the machine has been enrolled as a gateway. To leave the fleet only empties it.
    roster: Mutex<Option<Roster>>,
    carrier: Arc<Carrier>,
    conversations: mcp::Conversations,
    metrics: Metrics,
}

/// Runs until SIGINT or SIGTERM. Findings do not make it fail.
pub fn gateway(options: &Options) -> Result<(), Error> {
    let (config, records) = (Config::of(options)?, &options.records);
    let endpoint = enrolled()?;
    let address = address(&config, endpoint.is_some())?;
    let reports = options::reports(options.format, records);
    let host = (SourceType::Gateway, Capabilities::HOOKS);
    let desk = Desk::open(host, &options.rules, records, reports, usize::MAX)?;
    let tls = HttpsConnectorBuilder::new()
        .with_provider_and_platform_verifier(picket_fleet::cryptography())
        .map_err(|it| Error::Failed(format!("cannot set up TLS: {it}")))?;
    let gateway = Arc::new(Gateway {
        carrier: Carrier::new(desk, Client::new(tls, Dialer::direct()), config.limits),
        config,
        roster: Mutex::default(),
        conversations: mcp::Conversations::default(),
        metrics: Metrics::default(),
    });
    gateway.take_callers(endpoint);
    // An enrolment that cannot be read has been reported by the round.
    fleet::duty::start(&gateway, options.sync_interval, |it| {
        _ = enrolled().map(|endpoint| it.take_callers(endpoint));
    });
    crate::carrier::raise_file_limit();
    let failed = |error| Error::Failed(format!("cannot listen on {address}: {error}"));
    let mut server = Server::new().map_err(failed)?;
    announce(server.listen(address).map_err(failed)?, &gateway.config)?;
    server.run(&gateway);
    gateway.carrier.desk.close()
}

fn enrolled() -> Result<Option<Endpoint>, SyncError> {
    Ok(Endpoint::open(&Places::here())?.filter(|it| it.enrolment.kind == ClientKind::Gateway))
}

impl Gateway {
    fn take_callers(&self, endpoint: Option<Endpoint>) {
        let (bundle, mut roster) = (endpoint.map(|it| it.bundle()), locked(&self.roster));
        match bundle {
            Some(Some(bundle)) => roster.get_or_insert_default().update(&bundle),
            None if roster.is_none() => {}
            _ => *roster = Some(Roster::default()),
        }
    }

    /// Notes a request for the fleet's reports.
    fn note_usage(&self, caller: Option<&Caller>, usage: Usage) {
        let user = caller.map_or("", |it| &it.user.name);
        if let Err(error) = self
            .carrier
            .desk
            .outbox()
            .add_usage(user, Usage { time: picket_history::observation::now(), ..usage })
        {
            self.carrier.desk.output.complain("bad_sink", &error.to_string());
        }
    }
}

fn address(config: &Config, has_roster: bool) -> Result<SocketAddr, Error> {
    let given = config
        .listen
        .strip_prefix(':')
        .map_or(config.listen.clone(), |port| format!("0.0.0.0:{port}"));
    let address = given.to_socket_addrs().ok().and_then(|mut all| all.next());
    let address = address
        .ok_or_else(|| Error::Usage("`--listen` takes HOST:PORT, such as 127.0.0.1:8447".into()))?;
    if !address.ip().to_canonical().is_loopback() {
        if config.callers.is_empty() && !has_roster {
            return Err(Error::Usage(format!(
                "{address} is not loopback, so it needs `callers` with tokens in `--config`"
            )));
        } else if config.tls.is_none() {
            terminal::warn(&format!(
                "{address} is not loopback and has no `tls`: tokens and prompts travel in the clear"
            ))?;
        }
    }
    Ok(address)
}

fn announce(address: SocketAddr, config: &Config) -> io::Result<()> {
    let base = format!("{}://{address}", if config.tls.is_some() { "https" } else { "http" });
    let mut lines =
        vec![format!("picket gateway: listening on {base} (Ctrl-C to stop). For an agent, set:\n")];
    let served =
        VARIABLES.iter().filter(|row| config.upstreams.iter().any(|it| it.provider == row.0));
    lines.extend(served.map(|(_, name, path)| format!("  export {name}={base}{path}\n")));
    lines.extend(config.servers.iter().map(|it| format!("  {base}/mcp/{}\n", it.name)));
    io::stderr().write_all(lines.concat().as_bytes())
}
