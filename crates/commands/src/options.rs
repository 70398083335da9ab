//! What several commands make of the same options; start at [`check`].

use std::io::{self, IsTerminal};

use picket_host::RuleOptions;
use picket_host::records::RecordOptions;
use picket_records::Content;

use crate::{Error, Format, catalog, policy};

/// Refuses options that could not work together.
pub(crate) fn check(rules: &RuleOptions, records: &RecordOptions) -> Result<(), Error> {
    let idle_content = (records.content == Content::Full && !records.emit.events)
        .then_some("`--content full` is about event records; add `--emit all`");
    catalog::flaw(rules).or(idle_content).map_or(Ok(()), |flaw| Err(Error::Usage(flaw.into())))
}

/// Whether records that no report shows are wanted, and have only standard output to go to.
pub(crate) fn needs_stdout(records: &RecordOptions) -> bool {
    (records.emit.events || records.emit.indicators) && !records.has_sink()
}

/// Whether a command that stays running prints lines for a person, in place of records.
pub(crate) fn reports(format: Option<Format>, records: &RecordOptions) -> bool {
    let is_watched = || io::stdout().is_terminal() && !needs_stdout(records);
    format.map_or_else(is_watched, |format| format == Format::Text)
}

/// For a command whose standard output is another program's. With no sink, it has the hooks' usual file.
pub(crate) fn with_sink(mut records: RecordOptions) -> Result<RecordOptions, Error> {
    if !records.has_sink() {
        records.file = Some(policy::picket_home()?.join("findings.ndjson"));
    }
    Ok(records)
}
