//! What a scan makes for people and for CI, besides its records; start at [`Views`].

use std::io::{self, BufWriter, Write};
use std::path::Path;

use picket_engine::Rulebook;
use picket_records::ScanSummary;

use super::listing::Listing;
use super::page::Page;
use super::report::{Notes, Report};
use super::sarif::Sarif;
use super::step::Step;
use super::{Form, Options};
use crate::terminal::{self, count};
use crate::{Error, Format};

/// How many kinds of warning the page has room for.
const CAVEATS: usize = 20;

pub(super) struct Views<'a> {
    options: &'a Options,
    pub(super) report: Report,
    /// What goes to standard output, unless records do.
    main: Option<Main<'a>>,
    page: Option<Page>,
    /// The findings that `--fail-on` is about.
    failing: u64,
}

enum Main<'a> {
    Report,
    Listing(Listing<'a>),
    Sarif(Sarif),
}

impl<'a> Views<'a> {
    pub(super) fn new(options: &'a Options, form: Form) -> Self {
        let format = if form == Form::Json { Format::Json } else { Format::Text };
        let main = match form {
            _ if !options.show.is_empty() => {
                Some(Main::Listing(Listing::new(&options.show, format)))
            }
            Form::Text => Some(Main::Report),
            Form::Sarif => Some(Main::Sarif(Sarif::default())),
            Form::Json => None,
        };
        let page = options.page.as_ref().map(|_| Page::default());
        Self { options, report: Report::default(), main, page, failing: 0 }
    }

    pub(super) fn add(&mut self, notes: Notes, steps: Vec<Step>) -> io::Result<()> {
        self.report.add(notes);
        let mut results = Vec::new();
        for mut step in steps {
            let is_new = self.report.add_step(&mut step);
            for found in &step.findings {
                let fails = self.options.fail_on.is_some_and(|least| found.severity >= least);
                self.failing += u64::from(fails && !found.is_excepted());
                if let Some(Main::Sarif(sarif)) = &mut self.main {
                    sarif.add(&mut results, &step, found)?;
                }
            }
            if let Some(Main::Listing(listing)) = self.main.as_mut().filter(|_| is_new) {
                listing.add(&step);
            }
            self.page.iter_mut().filter(|_| is_new).for_each(|page| page.add(&step));
        }
        io::stdout().write_all(&results)
    }

    /// `is_whole` says that every transcript was read.
    pub(super) fn finish(
        &mut self,
        book: Rulebook<'_>,
        summary: &ScanSummary,
        is_whole: bool,
    ) -> Result<(), Error> {
        let (mut out, is_filtered) =
            (BufWriter::new(anstream::stdout().lock()), self.options.filter.is_set());
        match self.main.take() {
            None => {}
            Some(Main::Report) => {
                self.report.write(&mut out, summary, book.can_stop(), is_filtered)?;
            }
            Some(Main::Listing(listing)) => {
                self.report.write_warnings(&mut anstream::stderr())?;
                listing.write(&mut out)?;
            }
            Some(Main::Sarif(sarif)) => {
                self.report.write_warnings(&mut anstream::stderr())?;
                sarif.finish(&mut out, book, is_whole)?;
            }
        }
        out.flush()?;
        if let Some((page, path)) = self.page.take().zip(self.options.page.as_ref())
            && summary.artifacts_scanned > 0
        {
            let filtered = is_filtered.then(|| "Only what passes the scan's filters is shown. Tool calls and transcripts count all that was read.".into());
            let notes: Vec<_> =
                filtered.into_iter().chain(self.report.caveats().take(CAVEATS)).collect();
            let text = page.render(&self.report, summary, &notes).map_err(io::Error::other)?;
            save(path, &text).map_err(|error| unwritable(path, &error))?;
            if self.options.form() == Form::Text {
                writeln!(out, "The page is {}.", terminal::shown(&path.to_string_lossy()))?;
            }
        }
        Ok(out.flush()?)
    }

    /// What `--fail-on` makes of the scan.
    pub(super) fn verdict(&self) -> Result<(), Error> {
        match self.options.fail_on.filter(|_| self.failing > 0) {
            None => Ok(()),
            Some(least) => Err(Error::Found(format!(
                "{} of severity {least} or above",
                count(self.failing, "finding")
            ))),
        }
    }
}

/// It holds prompts, so only its owner may read it. It takes an older page's place only once it is whole.
fn save(path: &Path, text: &str) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(folder(path))?;
    file.write_all(text.as_bytes())?;
    file.persist(path).map(drop).map_err(Into::into)
}

/// Refuses a page that could not be saved, before the scan has taken its time.
pub(super) fn check_page(path: &Path) -> Result<(), Error> {
    if !path
        .extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("html") || it.eq_ignore_ascii_case("htm"))
    {
        return Err(Error::Usage(
            "`--report` takes the name of a page, such as `report.html`".into(),
        ));
    }
    tempfile::tempfile_in(folder(path)).map(drop).map_err(|error| unwritable(path, &error))
}

fn folder(path: &Path) -> &Path {
    path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn unwritable(path: &Path, error: &io::Error) -> Error {
    Error::Failed(format!("cannot write `{}`: {}", path.display(), error.kind()))
}
