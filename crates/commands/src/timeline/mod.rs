//! `picket timeline`: shows each session as a list of events; start at [`timeline`].
//!
//! A session can span files, and its events are sorted, so nothing is printed until all is read.
//! What is kept of an event is only its masked output.

mod json;
mod session;
mod table;

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use picket_agents::Agent;
use picket_engine::Memory;
use picket_event::text::printable;
use picket_event::{Event, EventTypes};
use picket_expr::Search;
use picket_host::scripts::{Judge, Setting};
use picket_host::{Loaded, Places, RuleOptions};
use picket_records::{Content, Encoder, Run, Schema};
use picket_sources::{Problem, Transcript, Visitor, Wanted};

use self::session::{Entry, Key, Sessions};
use crate::catalog::Catalog;
use crate::filter::{self, Filter, Hunter};
use crate::transcripts::pool::{self, Outbox};
use crate::{Error, Format, transcripts};

/// How many problems are written out for one transcript. The rest are counted.
const SHOWN_PROBLEMS: usize = 20;

#[derive(Debug)]
pub struct Options {
    /// Whose usual folders to search. With no paths either, it is everybody's.
    pub agents: Vec<&'static Agent>,
    pub paths: Vec<PathBuf>,
    pub filter: Filter,
    /// They run only if the filter asks for findings.
    pub rules: RuleOptions,
    pub format: Format,
    pub content: Content,
    pub schema: Schema,
    /// Empty means none.
    pub case_id: String,
    pub include_reasoning: bool,
}

/// It fails if no transcript could be read.
pub fn timeline(options: &Options) -> Result<(), Error> {
    let Options { format, content, schema, .. } = *options;
    if content == Content::Full && format != Format::Json {
        return Err(Error::Usage("`--content full` needs `--format json`".into()));
    }
    let filter = &options.filter;
    let catalog = filter
        .asks_for_findings()
        .then(|| Catalog::load(&options.rules, Places::here()))
        .transpose()?;
    let loaded = catalog.as_ref().map(Catalog::loaded);
    let book = loaded.as_ref().map(Loaded::rulebook);
    let hunt = filter.check(book)?;
    let hunt = hunt.rules();
    let discovery = transcripts::discover(&options.agents, &options.paths);
    discovery.problems.iter().try_for_each(|problem| warn(&problem.to_string()))?;

    let encoder = Encoder { run: Run::start(), case_id: options.case_id.clone(), schema, content };
    let worker = || {
        let judge = book.map(|book| Judge::new(book, Search::Filtered, Setting::default()));
        let (mut sieve, encoder) = (Sieve { hunter: Hunter::new(hunt.as_ref()), judge }, &encoder);
        move |transcript: &Transcript, outbox: &Outbox<_>| {
            outbox.send(read(transcript, options, encoder, &mut sieve), 0);
        }
    };
    let (mut sessions, mut parsed) = (Sessions::default(), 0);
    pool::in_order(&discovery.transcripts, pool::threads(), worker, |part: Part| {
        parsed += usize::from(!part.failed);
        sessions.extend(part.sessions);
        part.warnings.iter().try_for_each(|warning| warn(warning))
    })?;

    let sessions = sessions.sorted();
    let failure = match parsed {
        _ if !sessions.is_empty() => None,
        0 => Some(transcripts::none_read(discovery.transcripts.len(), &options.paths)),
        _ if Filter { sessions: Vec::new(), ..filter.clone() }.is_set() => {
            Some("no event passes the filters")
        }
        _ if !filter.sessions.is_empty() => {
            Some("no session's id starts like `--session`, as `5b1e7c52` would")
        }
        _ => None,
    };
    if let Some(message) = failure {
        return Err(Error::Failed(message.into()));
    }
    let mut out = BufWriter::new(io::stdout().lock());
    match format {
        Format::Text => table::write(&mut out, &sessions)?,
        Format::Json => json::write(&mut out, &sessions, schema)?,
    }
    Ok(out.flush()?)
}

fn warn(message: &str) -> io::Result<()> {
    writeln!(io::stderr(), "timeline: {message}")
}

/// What one transcript has given.
#[derive(Default)]
struct Part {
    sessions: Sessions,
    warnings: Vec<String>,
    failed: bool,
}

/// What one thread needs for the filter.
struct Sieve<'r> {
    hunter: Hunter<'r>,
    judge: Option<Judge<'r>>,
}

fn read(
    transcript: &Transcript,
    options: &Options,
    encoder: &Encoder,
    sieve: &mut Sieve<'_>,
) -> Part {
    if let Some(judge) = &mut sieve.judge {
        judge.restart();
        judge.set_time(0);
    }
    let is_json = options.format == Format::Json;
    let reasoning = options.include_reasoning;
    let wanted = Wanted {
        types: EventTypes::ALL,
        reasoning,
        diffs: is_json || options.filter.is_set(),
        denials: true,
    };
    let mut collector = Collector {
        options,
        encoder,
        transcript,
        sieve,
        history: Memory::default(),
        time: filter::of_file(&transcript.path),
        sha256: None,
        part: Part::default(),
        problems: 0,
    };
    let failed = transcript.read(wanted, &mut collector).failed;
    let Collector { mut part, problems, .. } = collector;
    if let more @ 1.. = problems - part.warnings.len() {
        let path = transcript.path.to_string_lossy();
        let path = printable(&path);
        part.warnings.push(format!("{path}: {more} more; `picket scan` lists them all"));
    }
    Part { failed, ..part }
}

struct Collector<'a, 'r> {
    options: &'a Options,
    encoder: &'a Encoder,
    transcript: &'a Transcript,
    sieve: &'a mut Sieve<'r>,
    history: Memory,
    /// For the events that have none.
    time: Option<i64>,
    sha256: Option<String>,
    part: Part,
    problems: usize,
}

impl Visitor for Collector<'_, '_> {
    fn event(&mut self, event: &mut Event<'_>) {
        let (filter, Sieve { hunter, judge }) = (&self.options.filter, &mut *self.sieve);
        let verdict = judge.as_mut().map(|it| it.judge((&*event).into(), &mut self.history));
        let has_finding = verdict.as_ref().is_none_or(|verdict| {
            let mut found = verdict.matches.iter().filter(|it| it.is_finding);
            found.any(|it| filter.admits_finding(it.rule.id(), Some(it.rule.severity())))
        });
        if !(has_finding && filter.admits(event, self.time) && hunter.admits(event)) {
            return;
        }
        if self.options.format == Format::Json {
            let digest = self.sha256.get_or_insert_with(|| self.transcript.sha256());
            event.evidence.sha256 = digest.clone().into();
        }
        let shown = verdict.unwrap_or_default().concealed(event);
        let output = match self.options.format {
            Format::Text => table::row(&shown),
            Format::Json => json::record(self.encoder, &shown),
        };
        self.part.sessions.add(Key::of(event), &event.project_path, Entry::new(event, output));
    }

    fn skipped(&mut self, _: &str, _: &str) {}

    fn problem(&mut self, problem: Problem) {
        self.problems += 1;
        if self.problems <= SHOWN_PROBLEMS {
            self.part.warnings.push(problem.to_string());
        }
    }
}
