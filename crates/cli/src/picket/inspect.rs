//! The flags of the HTTPS proxy. The doc comments here are the text of `--help`.

use clap::Args;
use picket_commands::inspect::Options;

#[derive(Args, Debug)]
#[command(next_help_heading = "HTTPS proxy")]
pub(crate) struct InspectFlags {
    /// Send the agent's HTTP and HTTPS traffic past the rules too
    #[arg(long)]
    inspect: bool,
}

impl InspectFlags {
    pub(crate) fn options(self) -> Option<Options> {
        self.inspect.then(Options::default)
    }
}
