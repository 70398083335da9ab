//! The flags of the HTTPS proxy. The doc comments here are the text of `--help`.

use std::path::PathBuf;

use clap::Args;
use picket_commands::inspect::{Hosts, Options};

#[derive(Args, Debug)]
#[command(next_help_heading = "HTTPS proxy")]
pub(crate) struct InspectFlags {
    /// Send the agent's HTTP and HTTPS traffic past the rules too
    #[arg(long)]
    inspect: bool,
    /// Pass connections to this host unopened; `*.DOMAIN` is every host below it (repeatable)
    #[arg(long, value_name = "HOST", requires = "inspect")]
    tunnel: Vec<Hosts>,
    /// Treat this host as a vendor's model API (repeatable)
    #[arg(long, value_name = "HOST", requires = "inspect")]
    model_host: Vec<Hosts>,
    /// Also trust the servers that an authority in this PEM file has signed for (repeatable)
    #[arg(long, value_name = "FILE", requires = "inspect")]
    upstream_ca: Vec<PathBuf>,
    /// Keep this variable from the agent; rules can still put it into a header (repeatable)
    #[arg(long, value_name = "NAME", requires = "inspect")]
    secret: Vec<String>,
}

impl InspectFlags {
    pub(crate) fn options(self) -> Option<Options> {
        self.inspect.then_some(Options {
            tunnels: self.tunnel,
            model_hosts: self.model_host,
            upstream_cas: self.upstream_ca,
            secrets: self.secret,
        })
    }
}
