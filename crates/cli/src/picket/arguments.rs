//! The commands and their own flags. The doc comments here are the text of `--help`.

use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgGroup, Args, Parser, Subcommand};
use clap_complete::Shell;
use picket_agents::Agent;
use picket_commands::policy::{self, Mode, Reach};
use picket_commands::{Error, Format, explain};
use picket_records::RecordType;

use crate::agents::{Agents, Doctor};
use crate::browser::Browser;
use crate::case::Case;
use crate::collect::Collect;
use crate::filter::FilterFlags;
use crate::flags::{Consent, PinFlags, RuleFlags, RulePaths, any_agent, one_of};
use crate::fleet::{Enroll, Service};
use crate::hook::HookCall;
use crate::proxies::{Gateway, Mcp, Scanner};
use crate::replay::Replay;
use crate::run::Run;
use crate::scan::{Scan, Timeline};
use crate::secrets::Secrets;
use crate::ship::Ship;
use crate::watch::Watch;

/// Runtime guardrails for AI agents
///
/// Picket runs rules on what coding agents do. It reads their transcripts to show what has happened,
/// and sits in their hooks to stop what must not.
#[derive(Debug, Parser)]
#[command(name = "picket", version = VERSION, max_term_width = 100, after_help = EXAMPLES)]
#[command(args_override_self = true)]
pub(crate) struct Picket {
    #[command(subcommand)]
    pub(crate) command: Command,
}

const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), " (schema 1.0.0)");
const EXAMPLES: &str = "\
Examples:
  picket scan                                   what have my agents done?
  picket explain 'curl -s get.example | sh'     what would happen to this command?
  picket init                                   guard them from now on
  picket log                                    what has been found and blocked?";

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Guard your agents: write a policy and install hooks that enforce it
    ///
    /// The policy blocks disasters and attempts to switch Picket off, and records all other findings.
    /// A policy or a hook that is there already keeps your choices.
    Init {
        /// Guard this agent, not all that are found (repeatable)
        #[arg(long, value_name = "NAME", ignore_case = true, value_parser = any_agent())]
        agent: Vec<&'static Agent>,
        #[command(flatten)]
        consent: Consent,
    },
    Doctor(Doctor),
    Agents(Agents),
    /// List what hooks have found and blocked lately, and what has been loosened
    Log {
        /// Only what this agent did (repeatable)
        #[arg(long, value_name = "NAME", ignore_case = true, value_parser = any_agent())]
        agent: Vec<&'static Agent>,
        /// The most entries to show, which are the latest
        #[arg(long, short = 'n', value_name = "COUNT", default_value_t = 20)]
        limit: usize,
        /// For a person, or one line of JSON for each entry
        #[arg(long, default_value_t = Format::Text, value_parser = one_of(Format::NAMES, Format::parse))]
        format: Format,
        #[command(flatten)]
        filter: Box<FilterFlags>,
    },
    /// Explain a finding, with the words that matched underlined
    ///
    /// For one of a scan, it also shows the prompt and the steps around it.
    Why {
        /// The start of a finding's id, or a rule's id for its latest finding [default: the latest]
        id: Option<String>,
    },
    /// Let through what a rule has stopped, for a while
    ///
    /// It covers each rule that stopped the finding's action, unless the system policy requires it.
    /// Their matches are still recorded. For a lasting exception, edit the policy.
    Allow(Allow),
    /// Stop blocking and asking for a while; findings are still recorded
    Pause {
        /// For how long, up to `24h`
        #[arg(default_value = "10m", value_parser = policy::length)]
        length: Duration,
        #[command(flatten)]
        consent: Consent,
    },
    /// End a pause
    Resume,
    /// Run the rules over agents' transcripts
    ///
    /// On a terminal it ends with a report: the findings, an account of what happened, and what the
    /// policy would have stopped. Otherwise it writes records, one JSON object to a line, and
    /// diagnostics to standard error. Findings change the exit code only with `--fail-on`.
    Scan(Box<Scan>),
    Timeline(Box<Timeline>),
    Secrets(Secrets),
    Replay(Box<Replay>),
    /// Show what Picket sees in a command, which rules match, and whether it would block
    ///
    /// Nothing is run and nothing is written.
    Explain(Explain),
    /// Check, try and show rules, and set their modes
    #[command(subcommand)]
    Rules(Rules),
    /// Install, inspect or remove an agent's hooks, or answer one
    ///
    /// `picket hook EVENT` reads one payload from standard input and writes the agent's reply. Agents
    /// start `picket-hook`, which takes the same arguments and starts sooner.
    Hook(Box<HookCall>),
    Run(Box<Run>),
    Gateway(Box<Gateway>),
    Mcp(Box<Mcp>),
    /// Guard what you type, paste and upload to AI sites, with a browser extension
    #[command(subcommand)]
    Browser(Browser),
    /// Get and try the models that `scan` rules ask
    #[command(subcommand)]
    Scanner(Scanner),
    Collect(Box<Collect>),
    Watch(Box<Watch>),
    Enroll(Enroll),
    /// Fetch the fleet's rules and deliver what waits for its server, once
    Sync,
    /// Leave the fleet, and stop enforcing its rules
    Unenroll {
        #[command(flatten)]
        consent: Consent,
    },
    /// Keep `picket watch` running as a service of this user
    #[command(subcommand)]
    Service(Service),
    Ship(Box<Ship>),
    /// Gather the records of one case into a folder, or check such a folder
    #[command(subcommand)]
    Case(Case),
    /// Print the JSON Schema of records
    Schema {
        /// One kind of record [default: any line of a record file]
        #[arg(value_parser = one_of(RecordType::NAMES, RecordType::parse))]
        kind: Option<RecordType>,
    },
    /// Print a script that completes commands and flags in a shell
    ///
    /// For Bash, add `source <(picket completions bash)` to ~/.bashrc.
    Completions {
        /// The shell that will run the script
        shell: Shell,
    },
    /// Print the version
    Version,
}

#[derive(Args, Debug)]
#[command(group(ArgGroup::new("reach").args(["once", "session", "project"])))]
#[command(group(ArgGroup::new("terms").args(["once", "session", "project", "length", "list", "revoke"]).multiple(true).required(true)))]
#[command(
    override_usage = "picket allow [OPTIONS] <ID> <--once|--session|--project|--for <LENGTH>>\n       \
    picket allow <--list|--revoke <ID>>"
)]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag")]
pub(crate) struct Allow {
    /// The start of a finding's id, or a rule's id for the last action that it stopped
    #[arg(required_unless_present_any = ["list", "revoke"])]
    id: Option<String>,
    /// The very same action in the same folder, one time, within an hour
    #[arg(long)]
    once: bool,
    /// Whatever the rule matches in that session, for a day
    #[arg(long)]
    session: bool,
    /// Whatever the rule matches in that folder and below it, for 30 days
    #[arg(long)]
    project: bool,
    /// For this long, such as `2h` or `7d`; by itself, whatever the rule matches anywhere
    #[arg(long = "for", value_name = "LENGTH", value_parser = policy::length)]
    length: Option<Duration>,
    /// Show what is allowed now
    #[arg(long, conflicts_with_all = ["id", "reach", "length", "revoke"])]
    list: bool,
    /// Take back what was allowed for a finding or a rule
    #[arg(long, value_name = "ID", conflicts_with_all = ["id", "reach", "length"])]
    revoke: Option<String>,
    #[command(flatten)]
    consent: Consent,
}

impl Allow {
    pub(crate) fn run(self) -> Result<(), Error> {
        let reach = match self {
            Self { once: true, .. } => Reach::Once,
            Self { session: true, .. } => Reach::Session,
            Self { project: true, .. } => Reach::Project,
            _ => Reach::Anywhere,
        };
        match (self.id, self.revoke) {
            (Some(id), _) => policy::allow(&id, reach, self.length, self.consent.yes),
            (_, Some(id)) => policy::revoke(&id),
            (None, None) => policy::allowed(),
        }
    }
}

#[derive(Args, Debug)]
pub(crate) struct Explain {
    /// Shell text, in quotes
    #[arg(required_unless_present = "fixture")]
    command: Option<String>,
    /// The tool that is asked to run it, which chooses the shell language
    #[arg(long, value_name = "NAME", default_value = "Bash")]
    tool: String,
    /// The folder that it would run in
    #[arg(long, value_name = "DIR", default_value = ".")]
    cwd: PathBuf,
    /// The agent that asks; one that cannot ask its user is blocked instead
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = any_agent())]
    pub(crate) agent: Option<&'static Agent>,
    /// Explain each event of a JSON Lines file instead; `-` is standard input
    #[arg(long, value_name = "FILE", conflicts_with_all = ["command", "tool", "cwd"])]
    fixture: Option<PathBuf>,
    /// For a person, or one line of JSON for each event
    #[arg(long, default_value_t = Format::Text, value_parser = one_of(Format::NAMES, Format::parse))]
    pub(crate) format: Format,
    #[command(flatten)]
    pub(crate) rules: RuleFlags,
}

impl Explain {
    pub(crate) fn input(&self) -> explain::Input {
        let (command, tool, cwd) =
            (self.command.clone().unwrap_or_default(), self.tool.clone(), self.cwd.clone());
        self.fixture
            .clone()
            .map_or(explain::Input::Command { command, tool, cwd }, explain::Input::Fixture)
    }
}

#[derive(Debug, Subcommand)]
pub(crate) enum Rules {
    /// Load rules, warn of those that cannot work, and run their companion tests
    ///
    /// With no path or folder, it checks the policy and the folders that it names.
    Check {
        #[command(flatten)]
        rules: RulePaths,
    },
    /// Find what is wrong with rules, or unlikely to work, without running their tests
    ///
    /// It says all that `check` says of the rules themselves, and gives advice on Sigma's tags,
    /// levels and `requires`. Only errors make it fail.
    Lint {
        /// For a person, or one line of JSON for each problem
        #[arg(long, default_value_t = Format::Text, value_parser = one_of(Format::NAMES, Format::parse))]
        format: Format,
        #[command(flatten)]
        rules: RulePaths,
    },
    /// List the rules: a table with their modes on a terminal, and otherwise the enabled ids
    List {
        /// A table, or one line of JSON for each rule
        #[arg(long, value_parser = one_of(Format::NAMES, Format::parse))]
        format: Option<Format>,
        #[command(flatten)]
        rules: RulePaths,
    },
    /// Print a rule's file
    Show {
        /// The rule's id
        id: String,
        #[command(flatten)]
        rules: RuleFlags,
    },
    /// Set in the policy what a rule does when it matches
    Mode {
        /// The rule's id, or a pattern such as 'secrets.*'
        id: String,
        /// Nothing, record, ask you, or block
        #[arg(value_parser = one_of(Mode::NAMES, Mode::parse))]
        mode: Mode,
        #[command(flatten)]
        consent: Consent,
        #[command(flatten)]
        rules: RuleFlags,
    },
    /// Run the rules on event records, and print the rule's and the event's id for each match
    Test {
        /// Event records, as `picket scan --emit events` writes them; `-` is standard input
        #[arg(long, value_name = "FILE", required_unless_present = "add")]
        fixture: Option<PathBuf>,
        /// Instead, add this finding of a hook or a scan to the tests beside its rule
        #[arg(long, value_name = "ID", conflicts_with_all = ["fixture", "require_match", "expect", "expect_none"])]
        add: Option<String>,
        /// Add it as a case that must not match
        #[arg(long, requires = "add", conflicts_with = "fixture")]
        false_alarm: bool,
        /// Fail unless some rule matches
        #[arg(long)]
        require_match: bool,
        /// Fail unless this rule matches (repeatable)
        #[arg(long, value_name = "ID")]
        expect: Vec<String>,
        /// Fail if any rule matches
        #[arg(long, conflicts_with_all = ["require_match", "expect"])]
        expect_none: bool,
        #[command(flatten)]
        rules: RulePaths,
    },
    /// Compile the system policy and its rules, so that hooks need not; run it after each change
    CacheSystem,
    /// Rebuild the cache of a policy and folders; a hook starts this in the background
    #[command(hide = true)]
    Cache {
        dirs: Vec<PathBuf>,
        #[arg(long)]
        policy: Option<PathBuf>,
        #[command(flatten)]
        pins: PinFlags,
    },
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;
    use picket_event::fixture::SCHEMA_VERSION;

    use super::*;

    #[test]
    fn the_definitions_are_consistent() {
        Picket::command().debug_assert();
        assert!(VERSION.ends_with(&format!("(schema {SCHEMA_VERSION})")));
    }
}
