//! `picket replay`: shows what rules would have done to recorded sessions; start at [`replay`].
//!
//! The [`source`]s are read twice: once for the times and the sessions that each holds, and then for
//! their events, which are [`merge`]d into one stream in order of time. So a script sees what a hook
//! would have, sub-agents and other sessions included, and no source is held whole. Each verdict
//! becomes [`hit`]s, which the [`report`] writes as they come.

mod blind;
mod hit;
mod merge;
mod report;
mod source;
pub mod uploaded;
mod walk;

use std::collections::BTreeMap;
use std::io::{self, BufWriter};
use std::ops::RangeInclusive;
use std::path::PathBuf;

use picket_agents::Agent;
use picket_engine::Mode;
use picket_host::scripts::Setting;
use picket_host::{Places, RuleOptions};
use picket_rules::{Standing, State};

use self::report::{Report, Unrun};
use self::source::Survey;
use self::walk::Walk;
use crate::catalog::{self, Catalog};
use crate::terminal::{self, count};
use crate::{Error, Format, rules};

#[derive(Debug)]
pub struct Options {
    /// Rule files and folders. With any, the built-in rules and the usual policy are left out.
    pub drafts: Vec<PathBuf>,
    pub rules: RuleOptions,
    pub past: Past,
    /// Nanoseconds since 1970.
    pub period: RangeInclusive<i64>,
    /// As in a [`Filter`](crate::filter::Filter). What was done elsewhere is only history.
    pub projects: Vec<String>,
    /// The starts of the ids of the sessions to replay. None means all.
    pub sessions: Vec<String>,
    /// Where scripts may call.
    pub hosts: Vec<String>,
    /// The most hits that are written for one rule.
    pub limit: Option<u64>,
    pub format: Format,
}

/// What is replayed.
#[derive(Debug)]
pub enum Past {
    /// The sessions' logs in this folder, or else in the usual one.
    Journals(Option<PathBuf>),
    /// With no agents and no paths, those in every agent's usual folders.
    Transcripts { agents: Vec<&'static Agent>, paths: Vec<PathBuf>, include_reasoning: bool },
}

/// One of [`Options::hosts`].
pub fn host(entry: &str) -> Result<String, &'static str> {
    let host = picket_rules::policy::is_host(entry).then(|| entry.into());
    host.ok_or("write a host such as `hooks.example`, `*.example` or `127.0.0.1:8080`")
}

/// Hits do not make it fail. A rule that cannot be loaded does, once the others have been replayed.
pub fn replay(options: &Options) -> Result<(), Error> {
    if options.period.is_empty() {
        return Err(Error::Usage("`--since` is later than `--until`".into()));
    }
    let mut catalog = load(options)?;
    let mut unrun = unrun(&mut catalog)?;
    let mut loaded = catalog.loaded();
    if let Past::Journals(folder) = &options.past
        && let Some(folder) = Places::here().sessions(folder.as_deref())
    {
        loaded.capabilities = crate::run::recorded::in_logs(&folder);
    }
    loaded.troubles.iter().try_for_each(|trouble| terminal::warn(&trouble.to_string()))?;
    let book = loaded.rulebook();
    let rules: Vec<_> = book.rules().filter(|rule| book.mode(*rule) != Mode::Disabled).collect();
    unrun.retain(|it| it.state != State::Skipped || rules.iter().all(|rule| rule.id() != it.id));
    let out = BufWriter::new(anstream::stdout().lock());
    let mut report = Report::new(out, options, &rules, &catalog.standings, &unrun);
    if !rules.is_empty() {
        let (survey, keeps_bodies) =
            (Survey::of(options)?, matches!(options.past, Past::Transcripts { .. }));
        report.totals.unread = survey.unread;
        let setting =
            Setting { hosts: Some(options.hosts.clone()), keeps_bodies, ..Setting::default() };
        let mut walk = Walk::new(options.period.clone(), setting, book, &rules, &mut report);
        walk.projects = &options.projects;
        let late =
            merge::in_order(&survey.sources, |turn, source, item| walk.step(turn, source, &item))?;
        if late > 0 {
            let sources = count(late, "session");
            terminal::warn(&format!("too many sessions overlap; {sources} came out of turn"))?;
        }
        walk.finish()?;
        if report.totals.events == 0 {
            return Err(Error::Failed(
                if options.projects.is_empty() {
                    "nothing was recorded in that time"
                } else {
                    "nothing was recorded in that project and time"
                }
                .into(),
            ));
        }
    }
    report.finish()?;
    match unrun.iter().filter(|rule| rule.state == State::Failed).count() {
        0 if rules.is_empty() => Err(Error::Failed("no rule is enabled".into())),
        0 => Ok(()),
        failed => Err(Error::Failed(format!("{} failed", count(failed, "rule")))),
    }
}

fn load(Options { drafts, rules, .. }: &Options) -> Result<Catalog, Error> {
    let catalog = if drafts.is_empty() {
        Catalog::read(rules, Places::here())?
    } else {
        let dirs = [&rules.dirs[..], drafts].concat();
        let rules = RuleOptions { dirs, without_builtin: true, ..rules.clone() };
        Catalog::read(&rules, catalog::for_trial(&rules))?
    };
    catalog.refuse_bad_policy()?;
    Ok(catalog)
}

/// Shows each error at its place, and gives the rules and the files that cannot work.
fn unrun(catalog: &mut Catalog) -> io::Result<Vec<Unrun>> {
    let broken = rules::check_scripts(&mut catalog.standings);
    let mut files = BTreeMap::new();
    for error in catalog.problems.iter().filter(|problem| problem.is_error()) {
        terminal::problem(error, &[])?;
        let line = error.position().map(|it| format!("line {}: ", it.line)).unwrap_or_default();
        files.entry(&error.source.path).or_insert(line + &error.diagnostic.message);
    }
    let mut faults = catalog.standings.iter().flat_map(Standing::faults);
    faults.try_for_each(|fault| terminal::problem(fault, &[]))?;
    let files = files.into_iter().map(|(path, reason)| Unrun {
        id: String::new(),
        path: path.clone(),
        state: State::Failed,
        reason,
    });
    let documents = catalog.standings.iter().filter_map(|it| {
        let is_broken = it.state == State::Loaded && broken.contains(&it.id);
        let state = if is_broken { State::Failed } else { it.state };
        let (id, path, reason) = (it.id.clone(), it.source.path.clone(), it.reason.clone());
        (state != State::Loaded).then_some(Unrun { id, path, state, reason })
    });
    Ok(files.chain(documents).collect())
}
