//! The arguments of `run`. The doc comments here are the text of `--help`.

use std::ffi::OsString;

use clap::Args;
use picket_commands::{Error, run};

use crate::flags::{RecordFlags, RuleFlags};
use crate::inspect::InspectFlags;

/// Start an agent, and guard what its processes run, open and connect to
///
/// A rule that blocks fails the system call. It needs Linux, but no root. Records go to
/// ~/.picket/findings.ndjson unless another output is named, and the exit status is the agent's.
#[derive(Args, Debug)]
pub(crate) struct Run {
    /// The agent's command
    #[arg(required = true, trailing_var_arg = true, value_name = "AGENT")]
    command: Vec<OsString>,
    /// Watch no system calls, and run with the HTTPS proxy alone, as on other systems
    #[arg(long, requires = "inspect")]
    no_sensor: bool,
    #[command(flatten)]
    inspect: InspectFlags,
    #[command(flatten)]
    rules: RuleFlags,
    #[command(flatten)]
    records: RecordFlags,
}

impl Run {
    pub(crate) fn run(self) -> Result<(), Error> {
        if self.records.asks_for_stdout() {
            return Err(Error::Usage(
                "standard output is the agent's, so records need another".into(),
            ));
        }
        run::run(run::Options {
            command: self.command,
            senses: !self.no_sensor,
            inspect: self.inspect.options(),
            rules: self.rules.into(),
            records: self.records.try_into()?,
        })
    }
}
