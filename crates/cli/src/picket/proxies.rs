//! The arguments of `gateway`, `mcp` and `scanner`. The doc comments here are the text of `--help`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Subcommand};
use picket_agents::Agent;
use picket_agents::install::mcp::CONFIGS;
use picket_commands::{Error, Format, gateway, mcp, scanner};

use crate::flags::{Consent, RecordFlags, RuleFlags, agent_among, one_of};
use crate::fleet::SyncFlags;

/// Guard what goes to and comes from models
///
/// Point an agent's base URL here. Prompts, tool results, answers and tool calls are judged, redacted
/// or blocked on their way, and the rules are reloaded when they change.
#[derive(Args, Debug)]
pub(crate) struct Gateway {
    /// Listen here. Port 0 takes any that is free [default: 127.0.0.1:8447]
    #[arg(long, value_name = "HOST:PORT")]
    listen: Option<String>,
    /// Send the requests of every API to this server, and not to their vendors
    #[arg(long, value_name = "URL")]
    upstream: Option<String>,
    /// Take upstreams, keys, callers, limits, MCP servers and TLS from this file
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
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

impl Gateway {
    pub(crate) fn run(self) -> Result<(), Error> {
        let Self { listen, upstream, config, format, sync, rules, records } = self;
        let (rules, records) = (rules.into(), records.try_into()?);
        gateway::gateway(&gateway::Options {
            listen,
            upstream,
            config,
            rules,
            records,
            format,
            sync_interval: sync.sync_interval,
        })
    }
}

/// Run an MCP server behind the rules, or put an agent's servers behind them
///
/// Descriptions, calls, results, prompts and sampling are judged, and all else passes unchanged.
/// Records go to ~/.picket/findings.ndjson unless another output is named.
#[derive(Args, Debug)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
pub(crate) struct Mcp {
    #[command(subcommand)]
    change: Option<Change>,
    /// What rules see as the server's name [default: that of its program]
    #[arg(long, value_name = "NAME")]
    name: Option<String>,
    /// The server's command
    #[arg(last = true, required = true, value_name = "SERVER")]
    server: Vec<OsString>,
    #[command(flatten)]
    rules: RuleFlags,
    #[command(flatten)]
    records: RecordFlags,
}

#[derive(Debug, Subcommand)]
enum Change {
    /// Have an agent start each of its local servers through `picket mcp`
    Wrap(Settings),
    /// Undo `wrap`
    Unwrap {
        #[command(flatten)]
        settings: Settings,
        #[command(flatten)]
        consent: Consent,
    },
}

#[derive(Args, Debug)]
struct Settings {
    /// The agent whose MCP settings are changed
    #[arg(long, value_name = "NAME", ignore_case = true)]
    #[arg(value_parser = agent_among(CONFIGS.iter().filter_map(|it| Agent::named(it.agent))))]
    agent: &'static Agent,
    /// Change this file, such as a project's `.mcp.json`, and not the user's
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
}

impl Mcp {
    pub(crate) fn run(self) -> Result<(), Error> {
        match self.change {
            Some(Change::Wrap(it)) => mcp::wrap(it.agent.id, it.settings),
            Some(Change::Unwrap { settings: it, consent }) => {
                mcp::unwrap(it.agent.id, it.settings, consent.yes)
            }
            None if self.records.asks_for_stdout() => Err(Error::Usage(
                "standard output is the protocol's, so records need another".into(),
            )),
            None => {
                mcp::proxy(self.name, &self.server, &self.rules.into(), self.records.try_into()?)
            }
        }
    }
}

#[derive(Debug, Subcommand)]
pub(crate) enum Scanner {
    /// Download the policy's classifier from the Hugging Face hub, or from `HF_ENDPOINT`
    Fetch {
        #[command(flatten)]
        rules: RuleFlags,
    },
    /// Show what the classifier, or with `--prompt` the judge model, says of a text
    Try {
        /// The text, in quotes
        text: String,
        /// The instruction for the judge model
        #[arg(long, value_name = "TEXT")]
        prompt: Option<String>,
        #[command(flatten)]
        rules: RuleFlags,
    },
    /// Ask the judge model for another process of Picket
    #[command(hide = true)]
    Judge,
}

impl Scanner {
    pub(crate) fn run(self) -> Result<(), Error> {
        match self {
            Self::Fetch { rules } => scanner::fetch(&rules.into()),
            Self::Try { text, prompt, rules } => scanner::show(&rules.into(), text, prompt),
            Self::Judge => scanner::judge(),
        }
    }
}
