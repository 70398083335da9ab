//! The arguments of `watch`. The doc comments here are the text of `--help`.

use std::net::SocketAddr;
use std::path::PathBuf;

use clap::Args;
use picket_commands::{Error, Format, watch};

use crate::flags::{RecordFlags, RuleFlags, one_of};
use crate::fleet::SyncFlags;

/// Run the periodic rules, sync with a fleet's server, and serve the debug page
///
/// The page shows sessions, their graph, findings with their kill chains and the rules' states, and has
/// a console for scripts. Open the link that is printed: it holds a token. Hooks work without `watch`.
#[derive(Args, Debug)]
pub(crate) struct Watch {
    /// Serve the page here, which must be loopback. Port 0 takes any that is free
    #[arg(long, value_name = "HOST:PORT", default_value = "127.0.0.1:41336", value_parser = address)]
    listen: SocketAddr,
    /// Serve no page, as a service should not: its log would hold the token
    #[arg(long, conflicts_with = "listen")]
    no_page: bool,
    /// Where hooks keep what is remembered of sessions [default: ~/.picket/sessions]
    #[arg(long, value_name = "DIR")]
    state_db: Option<PathBuf>,
    /// A line for each finding or records, whether or not the output is a terminal
    #[arg(long, value_parser = one_of(Format::NAMES, Format::parse))]
    format: Option<Format>,
    #[command(flatten)]
    sync: SyncFlags,
    #[command(flatten)]
    rules: RuleFlags,
    #[command(flatten)]
    records: RecordFlags,
}

impl Watch {
    pub(crate) fn run(self) -> Result<(), Error> {
        let Self { listen, no_page, state_db: state, format, sync, rules, records } = self;
        let (address, rules, records) =
            ((!no_page).then_some(listen), rules.into(), records.try_into()?);
        watch::watch(&watch::Options {
            address,
            state,
            rules,
            records,
            format,
            sync_interval: sync.sync_interval,
        })
    }
}

/// No name is looked up, since it could lead anywhere.
fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let text = match text.rsplit_once(':') {
        Some(("" | "localhost", port)) => &format!("127.0.0.1:{port}"),
        _ => text,
    };
    text.parse().map_err(|_| "it takes a loopback address and a port, such as 127.0.0.1:41336")
}
