//! The arguments of `scan` and `timeline`. The doc comments here are the text of `--help`.

use std::path::PathBuf;

use clap::Args;
use picket_agents::Agent;
use picket_commands::scan::{self, Form, Kind};
use picket_commands::{Error, Format, timeline};
use picket_event::Severity;
use picket_records::{Content, Schema};

use crate::filter::FilterFlags;
use crate::flags::{RecordFlags, RuleFlags, agent_among, one_of};

// Not every agent with hooks has transcripts, and Cowork has transcripts but no hooks.
#[derive(Args, Debug)]
pub(crate) struct Places {
    /// Search only this agent's usual folders (repeatable)
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = agent_among(scan::agents()))]
    pub(crate) agent: Vec<&'static Agent>,
    /// Read this file or folder, not the usual ones (repeatable)
    #[arg(long, conflicts_with = "agent")]
    pub(crate) path: Vec<PathBuf>,
}

#[derive(Args, Debug)]
pub(crate) struct Scan {
    #[command(flatten)]
    places: Places,
    /// A report, records or SARIF, whether or not the output is a terminal
    #[arg(long, value_parser = one_of(Form::NAMES, Form::parse))]
    format: Option<Form>,
    /// List each item of these parts of the account, in place of the findings (repeatable, or with commas)
    #[arg(long, value_name = "PART", value_delimiter = ',', value_parser = one_of(Kind::NAMES, Kind::parse))]
    show: Vec<Kind>,
    /// Leave the account of what happened out of the report
    #[arg(long, conflicts_with = "show")]
    no_account: bool,
    /// Also save one page with activity, findings, the account and the sessions
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Exit with 3 if there is a finding of this severity or above
    #[arg(long, value_name = "SEVERITY", value_parser = one_of(Severity::NAMES, Severity::parse))]
    fail_on: Option<Severity>,
    /// `full` means `--include-reasoning`
    #[arg(long, hide = true, value_parser = ["evidence", "full"])]
    profile: Option<String>,
    #[command(flatten)]
    filter: FilterFlags,
    #[command(flatten)]
    rules: RuleFlags,
    #[command(flatten)]
    records: RecordFlags,
}

impl TryFrom<Scan> for scan::Options {
    type Error = Error;

    fn try_from(mut scan: Scan) -> Result<Self, Error> {
        scan.records.include_reasoning |= scan.profile.as_deref() == Some("full");
        Ok(Self {
            agents: scan.places.agent,
            paths: scan.places.path,
            rules: scan.rules.into(),
            records: scan.records.try_into()?,
            format: scan.format,
            filter: scan.filter.into(),
            account: !scan.no_account,
            show: scan.show,
            page: scan.report,
            fail_on: scan.fail_on,
        })
    }
}

impl Scan {
    pub(crate) fn run(self) -> Result<(), Error> {
        scan::scan(&self.try_into()?)
    }
}

/// Show each session as a list of events
#[derive(Args, Debug)]
pub(crate) struct Timeline {
    #[command(flatten)]
    places: Places,
    /// A table, or one JSON document
    #[arg(long, default_value_t = Format::Text, value_parser = one_of(Format::NAMES, Format::parse))]
    format: Format,
    /// How much of messages and tool payloads the JSON holds
    #[arg(long, value_name = "MODE", default_value_t, value_parser = one_of(Content::NAMES, Content::parse))]
    content: Content,
    /// Show the model's reasoning too
    #[arg(long)]
    include_reasoning: bool,
    /// `full` means `--include-reasoning`
    #[arg(long, hide = true, value_parser = ["evidence", "full"])]
    profile: Option<String>,
    /// The form of the events in the JSON
    #[arg(long, value_name = "VERSION", default_value_t, value_parser = one_of(Schema::NAMES, Schema::parse))]
    record_schema: Schema,
    /// Mark each event in the JSON as part of a case
    #[arg(long, value_name = "ID")]
    case_id: Option<String>,
    #[command(flatten)]
    filter: FilterFlags,
    #[command(flatten)]
    rules: RuleFlags,
}

impl Timeline {
    pub(crate) fn run(self) -> Result<(), Error> {
        timeline::timeline(&timeline::Options {
            agents: self.places.agent,
            paths: self.places.path,
            filter: self.filter.into(),
            rules: self.rules.into(),
            format: self.format,
            content: self.content,
            schema: self.record_schema,
            case_id: self.case_id.unwrap_or_default(),
            include_reasoning: self.include_reasoning || self.profile.as_deref() == Some("full"),
        })
    }
}
