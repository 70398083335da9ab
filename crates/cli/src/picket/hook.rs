//! The arguments of `picket hook`. The doc comments here are the text of `--help`.

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Args, Subcommand};
use picket_agents::{AGENTS, Agent, Phase};
use picket_commands::Error;
use picket_commands::hooks::{self, Target};
use picket_host::Flags;

use crate::flags::{Consent, PinFlags, RecordFlags, RuleFlags, agent_name, any_agent};

/// `picket_host::Invocation` parses a call. Its flags are here for help and completions.
#[derive(Args, Debug)]
#[command(
    args_conflicts_with_subcommands = true,
    subcommand_negates_reqs = true,
    arg_required_else_help = true
)]
pub(crate) struct HookCall {
    #[command(subcommand)]
    pub(crate) command: Option<Hook>,
    /// What is happening; the agent's own name for it works too
    #[arg(required = true, value_parser = Phase::NAMES.to_vec())]
    event: Option<String>,
    /// The agent that calls
    #[arg(long, value_name = "NAME", required = true, value_parser = any_agent())]
    agent: Option<&'static Agent>,
    /// Block or ask, as the rules' modes say
    #[arg(long)]
    enforce: bool,
    /// Where hooks keep what is remembered of sessions [default: ~/.picket/sessions]
    #[arg(long, value_name = "DIR")]
    state_db: Option<PathBuf>,
    #[command(flatten)]
    pins: PinFlags,
    #[command(flatten)]
    rules: RuleFlags,
    #[command(flatten)]
    records: RecordFlags,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Hook {
    /// Add Picket's hooks to an agent's settings, in place of any that it added before
    ///
    /// Everything else in the file stays as it is. Records go to ~/.picket/findings.ndjson unless you
    /// choose otherwise. Changes to the policy and the rules take effect at the next tool call.
    ///
    /// The hooks go into the user's settings, unless only the current project has them already.
    Install {
        #[command(flatten)]
        target: TargetFlags,
        /// Block or ask, as the rules' modes say; without it, findings are only recorded
        #[arg(long)]
        enforce: bool,
        #[command(flatten)]
        consent: Consent,
        #[command(flatten)]
        rules: RuleFlags,
        #[command(flatten)]
        records: Box<RecordFlags>,
    },
    /// Show whether the hooks are installed, their mode and rules, and what keeps them from working
    Status {
        #[command(flatten)]
        target: TargetFlags,
    },
    /// Remove Picket's hooks, and leave the settings as they were before
    Uninstall {
        #[command(flatten)]
        target: TargetFlags,
        #[command(flatten)]
        consent: Consent,
    },
}

impl HookCall {
    pub(crate) fn run(self) -> Result<(), Error> {
        match self.command {
            Some(Hook::Install { target, enforce, consent, rules, records }) => {
                let to_stream = records.asks_for_stdout();
                let flags = Flags {
                    enforce,
                    rules: rules.into(),
                    records: (*records).try_into()?,
                    ..Flags::default()
                };
                if enforce && target.names_all() {
                    let message = "`--enforce` needs the agents by name; `picket init` guards all that it finds";
                    return Err(Error::Usage(message.into()));
                }
                hooks::install(&target.resolve(true)?, &flags, to_stream, consent.yes)
            }
            Some(Hook::Status { target }) => hooks::status(&target.resolve(false)?),
            Some(Hook::Uninstall { target, consent }) => {
                hooks::uninstall(&target.resolve(true)?, consent.yes)
            }
            None => Err(Error::Usage("`picket hook` needs an event or a command".into())),
        }
    }
}

#[derive(Args, Debug)]
pub(crate) struct TargetFlags {
    /// The agent whose settings to use; `install` and `uninstall` need it (repeatable)
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = agents_or_all())]
    agent: Vec<String>,
    /// Use a project's settings, not the user's [default: the current folder]
    #[arg(long, value_name = "DIR", num_args = 0..=1, default_missing_value = ".")]
    #[arg(conflicts_with_all = ["settings", "managed"])]
    project: Option<PathBuf>,
    /// Use this settings file, plugin file or folder, not the agent's usual one
    #[arg(long, value_name = "PATH", requires = "agent")]
    settings: Option<PathBuf>,
    /// Use the machine's managed settings, which apply to every user
    #[arg(long, requires = "agent")]
    managed: bool,
}

const ALL: &str = "all";

fn agents_or_all() -> PossibleValuesParser {
    PossibleValuesParser::new(AGENTS.iter().copied().map(agent_name).chain([ALL.into()]))
}

impl TargetFlags {
    fn names_all(&self) -> bool {
        self.agent.iter().any(|name| name.eq_ignore_ascii_case(ALL))
    }

    /// A command that `changes` settings does not take silence for every agent.
    fn resolve(self, changes: bool) -> Result<Target, Error> {
        let is_all = self.names_all() || self.agent.is_empty();
        let Self { agent: names, project, settings, managed } = self;
        let has_own = |agent: &&Agent| {
            let files = if project.is_some() { agent.setup.project } else { agent.setup.user };
            agent.setup.borrows.is_none() && !files.is_empty()
        };
        let is_named = |agent: &&Agent| names.iter().any(|it| agent_name(agent).matches(it, true));
        let is_meant = |agent: &&Agent| is_named(agent) || is_all && has_own(agent);
        let agents: Vec<_> = AGENTS.iter().copied().filter(is_meant).collect();
        if names.is_empty() && changes {
            return Err(Error::Usage("name the agent, as in `--agent claude`".into()));
        } else if agents.len() > 1 && (settings.is_some() || managed) {
            return Err(Error::Usage("`--settings` and `--managed` need one agent".into()));
        }
        Ok(Target { agents, settings, project, managed })
    }
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;
    use crate::arguments::Picket;

    #[test]
    fn a_hook_obeys_every_flag_in_its_help() {
        let picket = Picket::command();
        for flag in picket.find_subcommand("hook").unwrap().get_arguments() {
            let Some(name) = flag.get_long() else { continue };
            let value =
                flag.get_possible_values().last().map_or("x".into(), |it| it.get_name().to_owned());
            let value = if flag.get_action().takes_values() { value } else { "true".into() };
            let line =
                [format!("--{name}={value}"), "--rules-dir=r".into(), "--output-file=f".into()];
            Flags::parse(&line).unwrap();
        }
    }
}
