//! `picket scan`: runs the rules over agents' transcripts; start at [`scan`].

mod account;
mod activity;
mod listing;
mod output;
mod page;
mod reader;
pub(crate) mod recall;
mod report;
mod sarif;
pub(crate) mod step;
mod views;

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use picket_agents::Agent;
use picket_event::{Severity, words};
use picket_host::records::RecordOptions;
use picket_host::{Places, RuleOptions, Storage};
use picket_records::Level;
use picket_rules::compiled::RuleSet;
use picket_sources::Discovery;

pub use self::activity::Kind;
use self::output::Output;
use self::reader::{Batch, Plan, Reader, Wish};
use self::views::Views;
use crate::catalog::Catalog;
use crate::filter::Filter;
use crate::transcripts::{discover, pool};
use crate::{Error, options};

words! {
    /// What goes to standard output.
    pub enum Form {
        Text = "text",
        Json = "json",
        Sarif = "sarif",
    }
}

#[derive(Debug)]
pub struct Options {
    /// Whose usual folders to search. With no paths either, it is everybody's.
    pub agents: Vec<&'static Agent>,
    pub paths: Vec<PathBuf>,
    pub rules: RuleOptions,
    pub records: RecordOptions,
    pub format: Option<Form>,
    pub filter: Filter,
    /// Whether a report and a page have the account of what happened.
    pub account: bool,
    /// The parts of it to list, in place of the findings.
    pub show: Vec<Kind>,
    /// Where to save one.
    pub page: Option<PathBuf>,
    pub fail_on: Option<Severity>,
}

impl Options {
    fn form(&self) -> Form {
        let asks_for_records = options::needs_stdout(&self.records);
        let is_for_person =
            io::stdout().is_terminal() || !self.show.is_empty() || self.page.is_some();
        self.format.unwrap_or(if is_for_person && !asks_for_records {
            Form::Text
        } else {
            Form::Json
        })
    }
}

/// Writes records, or a report if a person is looking. Findings make it fail only with `fail_on`.
pub fn scan(options: &Options) -> Result<(), Error> {
    let Options { rules, records, .. } = options;
    options::check(rules, records)?;
    let form = options.form();
    if form == Form::Sarif && !options.show.is_empty() {
        return Err(Error::Usage(
            "SARIF is for findings, so `--show` needs `text` or `json`".into(),
        ));
    }
    options.page.as_deref().map_or(Ok(()), views::check_page)?;
    let reports = form != Form::Json || !options.show.is_empty();

    let (storage, encoder, discovery) =
        (Storage::default(), records.encoder(), discover(&options.agents, &options.paths));
    if records.file.as_ref().is_some_and(|file| is_input(file, &options.paths, &discovery)) {
        return Err(Error::Usage("`--output-file` names one of the scan's own inputs".into()));
    }
    let loaded = rules.load(&Places::here(), &storage);
    let (book, writes_records) = (loaded.rulebook(), !reports || records.has_sink());
    let (system, own): (Vec<_>, Vec<_>) = loaded.troubles.iter().partition(|it| it.is_bearable());
    if reports && !own.is_empty() {
        Catalog::load(rules, Places::here())?;
    }
    let hunt = options.filter.check(own.is_empty().then_some(book))?;
    let (hunt, catalog) = (hunt.rules(), RuleSet::new(picket_catalog::image()));
    let has_page = options.page.is_some();
    let plan = Plan {
        rules: book,
        hunt: hunt.as_ref(),
        catalog: &catalog,
        filter: &options.filter,
        wish: Wish {
            findings: reports || has_page || options.fail_on.is_some(),
            account: !options.show.is_empty()
                || options.account && (form == Form::Text || has_page),
            all_steps: has_page,
            ..Wish::default()
        },
        options: records,
        encoder: &encoder,
        writes_records,
        reports,
    };
    let views = Views::new(options, form);
    let mut output = Output::open(plan, views, &discovery.transcripts, &loaded.paths)?;
    if !own.is_empty() {
        return output.refuse(&own);
    }
    system.iter().try_for_each(|it| output.say(Level::Warn, it.code, &it.to_string()))?;
    let mut first = Batch::default();
    discovery.problems.iter().for_each(|problem| first.add_problem(plan, problem));
    first.failed_files =
        discovery.problems.iter().filter(|it| it.cause.may_hide_calls()).count() as u64;
    output.take(first)?;
    let worker = || {
        let mut reader = Reader::new(plan);
        move |transcript: &_, outbox: &_| reader.read(transcript, outbox)
    };
    pool::in_order(&discovery.transcripts, pool::threads(), worker, |batch| output.take(batch))?;
    loaded.maintain();
    if output.has_findings() {
        recall::remember(options);
    }
    output.finish(discovery.transcripts.len(), &options.paths)
}

/// Whether `file` is an input that is not a transcript itself, and so is not protected as one: a
/// named file of no known format, or a file in a store.
fn is_input(file: &Path, named: &[PathBuf], discovery: &Discovery) -> bool {
    let Ok(file) = file.canonicalize() else { return false };
    let folders = discovery.transcripts.iter().filter(|it| it.bytes == 0).map(|it| &it.path);
    let mut inputs = named.iter().filter(|path| path.is_file()).chain(folders);
    inputs.any(|input| input.canonicalize().is_ok_and(|input| file.starts_with(input)))
}

/// The agents that `--agent` can name.
pub fn agents() -> Vec<&'static Agent> {
    picket_sources::agents()
}
