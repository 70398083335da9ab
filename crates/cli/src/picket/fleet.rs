//! The arguments of `enroll` and `service`. The doc comments here are the text of `--help`.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Subcommand};
use picket_agents::Agent;
use picket_commands::{Error, fleet, policy};

use crate::flags::{Consent, any_agent};

/// Join a fleet: pin its server's key, take its rules, and install hooks that enforce them
///
/// From then on `picket watch` or `picket sync` fetches new rules, and delivers findings and what
/// agents have done, without prompts, answers or tools' arguments.
#[derive(Args, Debug)]
pub(crate) struct Enroll {
    /// The server's address, which must be HTTPS unless it is on this machine
    url: String,
    /// An enrolment key from the console
    #[arg(long, value_name = "KEY", env = "PICKET_ENROLL_KEY", hide_env_values = true)]
    key: String,
    /// Guard this agent, not all that are found (repeatable)
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = any_agent())]
    agent: Vec<&'static Agent>,
    /// Also do what `picket service install` does
    #[arg(long)]
    service: bool,
    /// Enrol as a gateway, which gets callers and their grants too, and no hooks
    #[arg(long, conflicts_with_all = ["agent", "service"])]
    gateway: bool,
    /// Trust the authorities in this PEM file for the server, and not the system's
    #[arg(long, value_name = "FILE")]
    ca_file: Option<PathBuf>,
    #[command(flatten)]
    consent: Consent,
}

impl Enroll {
    pub(crate) fn run(self) -> Result<(), Error> {
        let Self { url, key, agent, service, gateway, ca_file, consent: Consent { yes } } = self;
        fleet::enroll(&fleet::Options {
            url,
            key,
            is_gateway: gateway,
            agents: agent,
            ca_file,
            installs_service: service,
            yes,
        })
    }
}

#[derive(Debug, Subcommand)]
pub(crate) enum Service {
    /// Start it now and at each login, with systemd or launchd
    Install,
    /// Stop it, and remove its file
    Uninstall {
        #[command(flatten)]
        consent: Consent,
    },
}

impl Service {
    pub(crate) fn run(self) -> Result<(), Error> {
        match self {
            Self::Install => fleet::service::install(),
            Self::Uninstall { consent } => fleet::service::uninstall(consent.yes),
        }
    }
}

#[derive(Args, Debug)]
pub(crate) struct SyncFlags {
    /// How often an enrolled machine syncs with its server
    #[arg(long, value_name = "LENGTH", default_value = "30s", value_parser = policy::length)]
    pub(crate) sync_interval: Duration,
}
