//! The arguments of `replay`. The doc comments here are the text of `--help`.

use std::path::PathBuf;

use clap::{ArgGroup, Args};
use picket_commands::filter::Filter;
use picket_commands::replay::{self, Past};
use picket_commands::{Error, Format};

use crate::filter::ScopeFlags;
use crate::flags::{RuleFlags, one_of};
use crate::scan::Places;

/// Show what draft rules would have done to recorded sessions
///
/// It replays the logs that hooks keep, which have no prompts, arguments or results, or else the
/// agents' transcripts, which do. Nothing is written. Hits do not change the exit code.
#[derive(Args, Debug)]
#[command(group(ArgGroup::new("files").args(["transcripts", "agent", "path"]).multiple(true)))]
pub(crate) struct Replay {
    /// Rule files or folders, in place of the built-in rules and the usual policy
    #[arg(value_name = "DRAFT")]
    drafts: Vec<PathBuf>,
    /// Replay the transcripts in every agent's usual folders, not the hooks' logs
    #[arg(long)]
    transcripts: bool,
    #[command(flatten)]
    places: Places,
    /// Make events of the model's reasoning in transcripts too
    #[arg(long, requires = "files")]
    include_reasoning: bool,
    /// Where hooks keep what is remembered of sessions [default: ~/.picket/sessions]
    #[arg(long, value_name = "DIR", conflicts_with = "files")]
    state_db: Option<PathBuf>,
    /// Let scripts' `http` and `webhook` really call this host (repeatable)
    #[arg(long, value_name = "HOST", value_parser = replay::host)]
    allow_host: Vec<String>,
    /// The most hits to show for each rule; all are counted [default: 10, and all as JSON]
    #[arg(long, short = 'n', value_name = "COUNT")]
    limit: Option<u64>,
    /// For a person, or a line of JSON for each hit, each rule and the totals
    #[arg(long, default_value_t = Format::Text, value_parser = one_of(Format::NAMES, Format::parse))]
    format: Format,
    #[command(flatten)]
    scope: ScopeFlags,
    #[command(flatten)]
    rules: RuleFlags,
}

impl Replay {
    pub(crate) fn run(self) -> Result<(), Error> {
        let (agents, paths) = (self.places.agent, self.places.path);
        let past = if self.transcripts || !agents.is_empty() || !paths.is_empty() {
            Past::Transcripts { agents, paths, include_reasoning: self.include_reasoning }
        } else {
            Past::Journals(self.state_db)
        };
        let Filter { since, until, projects, sessions, .. } = self.scope.into();
        replay::replay(&replay::Options {
            drafts: self.drafts,
            rules: self.rules.into(),
            past,
            period: since.unwrap_or(i64::MIN)..=until.unwrap_or(i64::MAX),
            projects,
            sessions,
            hosts: self.allow_host,
            limit: self.limit,
            format: self.format,
        })
    }
}
