//! `picket log`: what hooks have found lately, and how a finding is named; start at [`log`].

use std::cell::RefCell;
use std::io::{self, BufWriter, Write};

use picket_agents::Agent;
use picket_event::text::printable;
use picket_event::{Event, SOURCE_AGENTS, Severity};
use picket_history::{Entry, Log, Observations};
use picket_host::{Flags, Places};
use picket_records::{ActionOutcome, id};

use super::picket_home;
use crate::filter::{Filter, Hunter};
use crate::scan::recall::{self, Recalled};
use crate::terminal::{self, BAD, BOLD, DIM, NOTABLE};
use crate::{Error, Format};

/// Fewer digits than this could be a slip of the hand.
const FEWEST_DIGITS: usize = 4;

/// Lists the last `count` entries that pass the filter, oldest first. With no `agents`, they are anybody's.
pub fn log(count: usize, agents: &[&Agent], filter: &Filter, format: Format) -> Result<(), Error> {
    let hunt = filter.check(None)?;
    let hunt = hunt.rules();
    let hunter = RefCell::new(Hunter::new(hunt.as_ref()));
    let passes = |entry: &Entry| {
        let agent = SOURCE_AGENTS.iter().find(|it| **it == entry.trail.source_agent);
        let event = Event {
            source_agent: agent.unwrap_or(&"unknown"),
            timestamp: (&entry.time).into(),
            ..entry.event()
        };
        (agents.is_empty() || agents.iter().any(|it| it.source_agent == event.source_agent))
            && filter.admits_finding(&entry.rule_id, Severity::parse(&entry.severity))
            && filter.admits(&event, None)
            && hunter.borrow_mut().admits(&event)
    };
    let (entries, mut out) = (latest(count, passes)?, BufWriter::new(anstream::stdout().lock()));
    for entry in &entries {
        let ending = action_outcome(entry);
        let entry = &Entry {
            action_outcome: if entry.finding_id.is_empty() {
                String::new()
            } else {
                ending.to_string()
            },
            ..entry.clone()
        };
        if format == Format::Json {
            let line = serde_json::to_value(entry).map_err(io::Error::from)?;
            writeln!(out, "{}", terminal::json(&line))?;
            continue;
        }
        let what = match entry.finding_id.as_str() {
            "" => entry.title.clone(),
            finding_id => format!("{}  {}", id::abridged(finding_id), entry.rule_id),
        };
        let (time, action) = (terminal::minute(&entry.time), terminal::action(&entry.event()));
        // A periodic rule has no action to show.
        let action =
            if action.is_empty() { terminal::shown(&entry.trail.execute_reason) } else { action };
        let line =
            format!("{DIM}{time}{DIM:#}  {}  {}  {action}", outcome(entry, 8), printable(&what));
        match ending {
            ActionOutcome::Unknown => writeln!(out, "{}", line.trim_end())?,
            _ if entry.outcome == ending.as_str() => writeln!(out, "{}", line.trim_end())?,
            _ => writeln!(out, "{}  {DIM}({}){DIM:#}", line.trim_end(), terminal::fate(ending))?,
        }
    }
    if entries.is_empty() && format == Format::Text && (filter.is_set() || !agents.is_empty()) {
        writeln!(out, "Nothing in the log passes the filters.")?;
    } else if entries.is_empty() && format == Format::Text {
        writeln!(out, "Hooks have found nothing lately. `picket hook status` shows if they run.")?;
    }
    Ok(out.flush()?)
}

/// What became of an entry's action, as far as its session's log tells.
pub(super) fn action_outcome(entry: &Entry) -> ActionOutcome {
    let named = Flags::parse(&entry.arguments).ok().and_then(|flags| flags.state);
    let folder = Places::here().sessions(named.as_deref());
    Observations::new(folder.unwrap_or_default()).outcome_of(entry)
}

/// The finding with this id or, for a rule's id, its latest that `suits`, or else its latest.
pub(super) fn find(id: &str, suits: fn(&Entry) -> bool) -> Result<Entry, Error> {
    let problem = format!("there is no recent finding for `{id}`; `picket log` lists them");
    let found = look_up(id, suits)?.map_or_else(|| look_up(id, |_| true), |it| Ok(Some(it)))?;
    found.ok_or(Error::Failed(problem))
}

/// The same in the log, or else in a scan, which also tells how it came about.
pub(crate) fn finding(id: &str) -> Result<(Entry, Option<Recalled>), Error> {
    if let Some(entry) = look_up(id, |_| true)? {
        return Ok((entry, None));
    }
    let digits = id.trim_start_matches("fnd-");
    let is_id = digits.len() >= FEWEST_DIGITS && digits.bytes().all(|it| it.is_ascii_hexdigit());
    let recalled = is_id.then(|| recall::find(id)).transpose()?.flatten().ok_or_else(|| {
        Error::Failed(format!(
            "there is no recent finding for `{id}`; `picket log` and `picket scan` list them, with ids such as \
             `fnd-7e42c81447`"
        ))
    })?;
    Ok((recalled.entry.clone(), Some(recalled)))
}

fn look_up(id: &str, suits: fn(&Entry) -> bool) -> Result<Option<Entry>, Error> {
    let of_rule = |entry: &Entry| !id.is_empty() && entry.rule_id == id && suits(entry);
    let mut found = latest(1, of_rule)?;
    if found.is_empty() {
        found = latest(2, |entry| names(id, &entry.finding_id))?;
    }
    if found.len() > 1 {
        return Err(Error::Failed(format!(
            "more than one finding starts with `{id}`; give more of its id"
        )));
    }
    Ok(found.pop())
}

/// Whether `typed` is the start of this finding's id, with or without its prefix.
pub(crate) fn names(typed: &str, finding_id: &str) -> bool {
    let [typed, digits] = [typed, finding_id].map(|id| id.trim_start_matches("fnd-"));
    typed.len() >= FEWEST_DIGITS && digits.starts_with(typed)
}

pub(super) fn latest(
    count: usize,
    is_wanted: impl Fn(&Entry) -> bool,
) -> Result<Vec<Entry>, Error> {
    let log = Log::in_folder(&picket_home()?);
    let entries = log.latest(count, is_wanted);
    entries
        .map_err(|error| Error::Failed(format!("cannot read `{}`: {error}", log.folder.display())))
}

/// In its colour, and padded to `width`.
pub(super) fn outcome(entry: &Entry, width: usize) -> String {
    let style = match entry.outcome.as_str() {
        "blocked" => BAD,
        "asked" => NOTABLE,
        _ => BOLD,
    };
    format!("{style}{:width$}{style:#}", printable(&entry.outcome))
}
