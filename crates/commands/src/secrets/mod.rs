//! `picket secrets`: lists the credentials that lie in agents' transcripts; start at [`secrets`].
//!
//! A password is known only where something names it, and may be repeated where nothing does. So if
//! one is found, the transcripts are read a second time for its very text.

mod list;
mod reader;
mod report;

use std::io::{BufWriter, Write};
use std::path::PathBuf;

use picket_agents::Agent;
use picket_sources::{Discovery, Transcript};

use self::list::List;
use self::reader::{Batch, Search};
use crate::filter::Filter;
use crate::transcripts::pool::{self, Outbox};
use crate::{Error, Format, terminal, transcripts};

/// How many warnings are written out. The rest are counted.
const SHOWN_WARNINGS: u64 = 20;

#[derive(Debug)]
pub struct Options {
    /// Whose usual folders to search. With no paths either, it is everybody's.
    pub agents: Vec<&'static Agent>,
    pub paths: Vec<PathBuf>,
    /// Only its times, projects and sessions count.
    pub filter: Filter,
    /// Whether to list what looks like a placeholder, too.
    pub all: bool,
    pub format: Format,
}

/// How much of the transcripts was searched.
#[derive(Default)]
struct Coverage {
    transcripts: u64,
    /// Of parts that were passed over or cut.
    warnings: u64,
}

/// What it finds does not make it fail. It fails if no transcript could be read.
pub fn secrets(options: &Options) -> Result<(), Error> {
    options.filter.check(None)?;
    let discovery = transcripts::discover(&options.agents, &options.paths);
    let (mut list, mut coverage) = (List::default(), Coverage::default());
    discovery.problems.iter().try_for_each(|problem| coverage.warn(&problem.to_string()))?;
    read_all(&discovery, &options.filter, Search::Detected { all: options.all }, |batch| {
        coverage.transcripts += batch.transcripts;
        list.passed_over |= batch.passed_over;
        batch.sightings.into_iter().for_each(|sighting| list.add(sighting));
        batch.warnings.iter().try_for_each(|warning| coverage.warn(warning))
    })?;
    if let more @ 1.. = coverage.warnings.saturating_sub(SHOWN_WARNINGS) {
        terminal::warn(&format!("{more} more warnings are not shown"))?;
    }
    if coverage.transcripts == 0 {
        let message = transcripts::none_read(discovery.transcripts.len(), &options.paths);
        return Err(Error::Failed(message.into()));
    }
    let known = list.known()?;
    if !known.is_empty() {
        read_all(&discovery, &options.filter, Search::Repeated(&known), |batch| {
            batch.sightings.into_iter().for_each(|sighting| list.add(sighting));
            Ok(())
        })?;
    }

    let mut out = BufWriter::new(anstream::stdout().lock());
    let report = report::Report { list: &list, known: &known, coverage: &coverage };
    match options.format {
        Format::Text => report.text(&mut out)?,
        Format::Json => report.json(&mut out)?,
    }
    Ok(out.flush()?)
}

fn read_all(
    discovery: &Discovery,
    filter: &Filter,
    search: Search<'_>,
    take: impl FnMut(Batch) -> Result<(), Error>,
) -> Result<(), Error> {
    let worker = || {
        |transcript: &Transcript, outbox: &Outbox<Batch>| {
            reader::read(transcript, filter, search, outbox);
        }
    };
    pool::in_order(&discovery.transcripts, pool::threads(), worker, take)
}

impl Coverage {
    fn warn(&mut self, message: &str) -> Result<(), Error> {
        self.warnings += 1;
        if self.warnings <= SHOWN_WARNINGS {
            terminal::warn(&picket_records::mask(message))?;
        }
        Ok(())
    }
}
