//! The arguments of `collect`. The doc comments here are the text of `--help`.

use clap::Args;
use picket_commands::{Error, Format, collect};

use crate::flags::{RecordFlags, RuleFlags, one_of};

/// Judge the telemetry that agents export, as it arrives
///
/// Receives OpenTelemetry logs over HTTP until it is stopped, and reloads the rules and the policy when
/// they change. Telemetry tells of a call after it has run, so nothing is blocked.
#[derive(Args, Debug)]
pub(crate) struct Collect {
    /// Listen here. Port 0 takes any that is free
    #[arg(
        long,
        visible_alias = "addr",
        value_name = "HOST:PORT",
        default_value = "127.0.0.1:4318"
    )]
    listen: String,
    /// A line for each finding or records, whether or not the output is a terminal
    #[arg(long, value_parser = one_of(Format::NAMES, Format::parse))]
    format: Option<Format>,
    #[command(flatten)]
    rules: RuleFlags,
    #[command(flatten)]
    records: RecordFlags,
}

impl Collect {
    pub(crate) fn run(self) -> Result<(), Error> {
        let Self { listen: address, format, rules, records } = self;
        let (rules, records) = (rules.into(), records.try_into()?);
        collect::collect(&collect::Options { address, rules, records, format })
    }
}
