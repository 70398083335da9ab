//! The arguments of `agents` and `doctor`. The doc comments here are the text of `--help`.

use clap::Args;
use picket_agents::Agent;
use picket_commands::{Error, Format, doctor, inventory};

use crate::flags::{any_agent, one_of};

/// List the agents on this machine
///
/// For each it says whether it has transcripts and Picket's hooks, and what to run next.
#[derive(Args, Debug)]
pub(crate) struct Agents {
    /// List those of which there is no sign, too
    #[arg(long)]
    all: bool,
    /// For a person, or a JSON array
    #[arg(long, default_value_t = Format::Text, value_parser = one_of(Format::NAMES, Format::parse))]
    format: Format,
}

impl Agents {
    pub(crate) fn run(self) -> Result<(), Error> {
        inventory::list(self.all, self.format)
    }
}

/// Prove that the guard is on
///
/// It runs each agent's hook on made-up calls and checks the replies, looks for settings that keep
/// hooks from running, and lists the tool calls in transcripts that no hook saw. The current folder
/// is taken for the project. It exits 1 if protection is not working.
#[derive(Args, Debug)]
pub(crate) struct Doctor {
    /// Examine only this agent, and fail if it has no hooks (repeatable)
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = any_agent())]
    agent: Vec<&'static Agent>,
    /// For a person, or one line of JSON
    #[arg(long, default_value_t = Format::Text, value_parser = one_of(Format::NAMES, Format::parse))]
    format: Format,
}

impl Doctor {
    pub(crate) fn run(self) -> Result<(), Error> {
        doctor::doctor(&self.agent, self.format)
    }
}
