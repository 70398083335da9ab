//! The flags that narrow what a command shows of the past. The doc comments here are the text of `--help`.

use clap::Args;
use picket_commands::filter::{self, Filter};
use picket_event::Severity;

use crate::flags::one_of;

#[derive(Args, Debug)]
#[command(next_help_heading = "Scope")]
pub(crate) struct ScopeFlags {
    /// Only from this time on: `2h` or `3d` ago, `2030-01-31` or `2030-01-31T18:00:00Z`
    #[arg(long, value_name = "TIME", value_parser = filter::since)]
    since: Option<i64>,
    /// Only up to this time
    #[arg(long, value_name = "TIME", value_parser = filter::until)]
    until: Option<i64>,
    /// Only in this folder, such as `.`, or in one of this name (repeatable)
    #[arg(long, value_name = "DIR", value_parser = filter::project)]
    project: Vec<String>,
    /// Only the sessions whose id starts with this (repeatable)
    #[arg(long, value_name = "ID")]
    session: Vec<String>,
}

impl From<ScopeFlags> for Filter {
    fn from(ScopeFlags { since, until, project, session }: ScopeFlags) -> Self {
        Self { since, until, projects: project, sessions: session, ..Self::default() }
    }
}

#[derive(Args, Debug)]
#[command(next_help_heading = "Filters")]
pub(crate) struct FilterFlags {
    /// Only what this rule finds; a pattern is like `secrets.*` (repeatable)
    #[arg(long, value_name = "ID")]
    rule: Vec<String>,
    /// Only what rules of this severity or above find
    #[arg(long, value_parser = one_of(Severity::NAMES, Severity::parse))]
    severity: Option<Severity>,
    /// Only the events for which this CEL expression holds. In a scan, each is a finding
    #[arg(long = "where", value_name = "EXPR")]
    condition: Option<String>,
    #[command(flatten)]
    scope: ScopeFlags,
}

impl From<FilterFlags> for Filter {
    fn from(FilterFlags { rule, severity, condition, scope }: FilterFlags) -> Self {
        Self { rules: rule, severity, condition, ..scope.into() }
    }
}
