//! Writes each hit as it comes, and at the end what each rule has done; start at [`Report`].

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::mem;
use std::path::PathBuf;

use jiff::Timestamp;
use picket_engine::Outcome;
use picket_event::text::printable;
use picket_event::{Event, EventType};
use picket_records::mask;
use picket_rules::compiled::CompiledRule;
use picket_rules::{Standing, State};
use serde_json::{Value, json};

use super::hit::Hit;
use super::walk::Account;
use super::{Options, Past};
use crate::terminal::{self, BAD, BOLD, DIM, NOTABLE, count};
use crate::{Format, script};

/// How many hits of one rule a person is shown, unless they say otherwise.
const SHOWN_HITS: u64 = 10;
/// With more rules than this, those with nothing to tell are only counted.
const LISTED_RULES: usize = 20;

pub(super) struct Report<'r, W> {
    out: W,
    format: Format,
    limit: u64,
    is_of_journals: bool,
    tallies: BTreeMap<&'r str, Tally<'r>>,
    unrun: &'r [Unrun],
    pub(super) totals: Totals,
}

/// A rule that is skipped or has failed, or a file that has, which has no id.
pub(super) struct Unrun {
    pub(super) id: String,
    pub(super) path: PathBuf,
    pub(super) state: State,
    pub(super) reason: String,
}

#[derive(Default)]
pub(super) struct Totals {
    pub(super) events: u64,
    pub(super) sessions: u64,
    /// The times of the earliest event and the latest.
    pub(super) period: Option<(i64, i64)>,
    /// Files, or parts of one.
    pub(super) unread: u64,
    /// Commands that could not be read in full.
    pub(super) unverified: u64,
    /// Events whose text the log has masked or cut.
    altered: u64,
    /// Events, by their gravest hit.
    pub(super) counts: Counts,
}

#[derive(Default)]
pub(super) struct Counts {
    pub(super) blocked: u64,
    pub(super) asked: u64,
    pub(super) reported: u64,
}

/// What one rule has done.
struct Tally<'r> {
    rule: CompiledRule<'r>,
    /// What its author should know of it. Empty means nothing.
    note: &'r str,
    counts: Counts,
    allowed: u64,
    errors: u64,
    /// The events of which it could not be sure, and for want of what.
    partial: u64,
    lacks: BTreeSet<&'static str>,
    notable: u64,
}

impl<'r, W: Write> Report<'r, W> {
    pub(super) fn new(
        out: W,
        options: &Options,
        rules: &[CompiledRule<'r>],
        standings: &'r [Standing],
        unrun: &'r [Unrun],
    ) -> Self {
        let loaded = standings.iter().filter(|it| it.state == State::Loaded);
        let notes: BTreeMap<_, _> = loaded.map(|it| (&*it.id, &*it.reason)).collect();
        let tally = |&rule: &CompiledRule<'r>| {
            let (counts, allowed, errors, partial, lacks, notable) = Default::default();
            let note = notes.get(rule.id()).copied().unwrap_or_default();
            (rule.id(), Tally { rule, note, counts, allowed, errors, partial, lacks, notable })
        };
        let usual = if options.format == Format::Text { SHOWN_HITS } else { u64::MAX };
        Self {
            out,
            format: options.format,
            limit: options.limit.unwrap_or(usual),
            is_of_journals: matches!(options.past, Past::Journals(_)),
            tallies: rules.iter().map(tally).collect(),
            unrun,
            totals: Totals::default(),
        }
    }

    pub(super) fn finish(mut self) -> io::Result<()> {
        let mut tallies: Vec<_> = mem::take(&mut self.tallies).into_values().collect();
        // A host loads a rule whose script cannot start. It is listed once, as failed.
        tallies.retain(|it| {
            !self.unrun.iter().any(|rule| rule.id == it.rule.id() && rule.reason == it.note)
        });
        tallies.sort_by_key(|it| (it.counts.total() == 0, Reverse(it.rule.severity())));
        match self.format {
            Format::Text => self.write_rules(&tallies).and_then(|()| self.write_totals())?,
            Format::Json => self.write_json(&tallies)?,
        }
        self.out.flush()
    }

    fn write_rules(&mut self, tallies: &[Tally<'_>]) -> io::Result<()> {
        let (listed, quiet): (Vec<_>, Vec<_>) = tallies
            .iter()
            .partition(|it| tallies.len() <= LISTED_RULES || !it.results().is_empty());
        let names = listed.iter().map(|it| it.rule.id()).chain(self.unrun.iter().map(|it| &*it.id));
        let (width, out) = (names.map(|id| id.chars().count()).max().unwrap_or(0), &mut self.out);
        for tally in listed {
            let (id, severity) = (tally.rule.id(), terminal::severity(tally.rule.severity()));
            let results = Some(tally.results().join(", ")).filter(|it| !it.is_empty());
            let results = results.unwrap_or_else(|| "no match".into());
            writeln!(out, "{severity} {BOLD}{id:width$}{BOLD:#}  {results}")?;
            let hidden = match tally.notable.saturating_sub(self.limit) {
                0 => String::new(),
                more => format!("{} not shown; see `--limit`", count(more, "hit")),
            };
            for note in [&*hidden, tally.note].into_iter().filter(|note| !note.is_empty()) {
                writeln!(out, "{:8} {:width$}  {DIM}{}{DIM:#}", "", "", printable(note))?;
            }
        }
        for Unrun { id, path, state, reason } in self.unrun {
            let style = if *state == State::Failed { BAD } else { NOTABLE };
            let (id, reason) = (printable(id), format!("{}: {reason}", path.display()));
            writeln!(
                out,
                "{style}{state:8}{style:#} {BOLD}{id:width$}{BOLD:#}  {}",
                printable(&reason)
            )?;
        }
        if !quiet.is_empty() {
            writeln!(out, "{DIM}{} had no match.{DIM:#}", count(quiet.len(), "other rule"))?;
        }
        if self.is_of_journals && tallies.iter().any(|it| it.partial > 0) {
            let advice = "Partial rules need what logs do not keep; `--transcripts` has it.";
            writeln!(out, "{NOTABLE}{advice}{NOTABLE:#}")?;
        }
        Ok(())
    }

    fn write_totals(&mut self) -> io::Result<()> {
        let Totals { events, sessions, period, unread, unverified, altered, counts } = &self.totals;
        let Some((first, last)) = *period else { return Ok(()) };
        let notes = [
            (*altered, "event", "had text masked or cut, which no rule could see"),
            (*unverified, "command", "could not be read in full"),
            (*unread, "part", "of the input could not be read; see the warnings"),
        ];
        for (number, noun, rest) in notes.into_iter().filter(|note| note.0 > 0) {
            writeln!(self.out, "{NOTABLE}{} {rest}.{NOTABLE:#}", count(number, noun))?;
        }
        let (events, sessions) = (count(*events, "event"), count(*sessions, "session"));
        let [first, last] = [first, last].map(|time| terminal::minute(&written(time)));
        writeln!(self.out, "\nReplayed {events} of {sessions}, from {first} to {last}.")?;
        let Counts { blocked, asked, reported } = counts;
        let asked = if *asked == 0 { String::new() } else { format!(", asked about {asked}") };
        let outcome = format!("blocked {blocked}{asked} and reported {reported}");
        writeln!(self.out, "{BOLD}The rules would have {outcome}.{BOLD:#}")
    }

    fn write_json(&mut self, tallies: &[Tally<'_>]) -> io::Result<()> {
        for Tally { rule, note, counts, allowed, errors, partial, lacks, .. } in tallies {
            self.line(&json!({
                "type": "rule", "rule_id": rule.id(), "path": rule.path(),
                "state": State::Loaded.as_str(), "reason": note,
                "blocked": counts.blocked, "asked": counts.asked, "reported": counts.reported,
                "allowed": allowed, "errors": errors,
                "partial": *partial > 0, "partial_events": partial, "lacks": lacks,
            }))?;
        }
        for Unrun { id, path, state, reason } in self.unrun {
            self.line(&json!({
                "type": "rule", "rule_id": id, "path": path.to_string_lossy(),
                "state": state.as_str(), "reason": reason,
            }))?;
        }
        let Totals { events, sessions, period, unread, unverified, altered, counts } = &self.totals;
        self.line(&json!({
            "type": "summary", "source": if self.is_of_journals { "journals" } else { "transcripts" },
            "events": events, "sessions": sessions,
            "first": period.map(|it| written(it.0)), "last": period.map(|it| written(it.1)),
            "blocked": counts.blocked, "asked": counts.asked, "reported": counts.reported,
            "partial": tallies.iter().any(|it| it.partial > 0),
            "failed_rules": self.unrun.iter().filter(|it| it.state == State::Failed).count(),
            "altered_events": altered, "unverified_commands": unverified, "unread": unread,
        }))
    }

    fn line(&mut self, value: &Value) -> io::Result<()> {
        writeln!(self.out, "{}", terminal::json(value))
    }
}

impl<'r, W: Write> Account<'r> for Report<'r, W> {
    fn totals(&mut self) -> &mut Totals {
        &mut self.totals
    }

    fn add(&mut self, event: &Event<'_>, time: i64, hits: &[Hit<'_, 'r>]) -> io::Result<()> {
        self.totals.counts.add(hits.iter().map(Hit::outcome).max().unwrap_or_default());
        for hit in hits {
            let Some(tally) = self.tallies.get_mut(hit.rule.id()) else { continue };
            tally.add(hit);
            if hit.is_notable() && tally.notable <= self.limit {
                match self.format {
                    Format::Text => write_hit(&mut self.out, event, time, hit)?,
                    Format::Json => self.line(&hit_json(event, time, hit))?,
                }
                self.out.flush()?;
            }
        }
        Ok(())
    }

    fn warn(&mut self, message: &str) -> io::Result<()> {
        terminal::warn(message)
    }
}

impl Totals {
    pub(super) fn add(&mut self, time: i64, is_altered: bool) {
        let (first, last) = self.period.unwrap_or((time, time));
        self.period = Some((first.min(time), last.max(time)));
        self.events += 1;
        self.altered += u64::from(is_altered);
    }
}

impl Counts {
    pub(super) fn add(&mut self, outcome: Outcome) {
        match outcome {
            Outcome::Block => self.blocked += 1,
            Outcome::Ask => self.asked += 1,
            Outcome::Report => self.reported += 1,
            Outcome::Allow => {}
        }
    }

    fn total(&self) -> u64 {
        self.blocked + self.asked + self.reported
    }
}

impl Tally<'_> {
    fn add(&mut self, hit: &Hit<'_, '_>) {
        self.counts.add(hit.outcome());
        self.allowed += u64::from(hit.has_allowed());
        self.errors += u64::from(hit.error.is_some());
        self.partial += u64::from(hit.lacks.is_some());
        self.lacks.extend(hit.lacks);
        self.notable += u64::from(hit.is_notable());
    }

    /// Each that is not nothing, in words.
    fn results(&self) -> Vec<String> {
        let Self { counts: Counts { blocked, asked, reported }, allowed, errors, partial, .. } =
            *self;
        let lacks = self.lacks.iter().copied().collect::<Vec<_>>().join("` or `");
        let unsure = format!("{} without `{lacks}`", count(partial, "event"));
        let results = [
            (blocked, format!("{BAD}{blocked} blocked{BAD:#}")),
            (asked, format!("{asked} asked about")),
            (reported, format!("{reported} reported")),
            (allowed, format!("{allowed} allowed")),
            (errors, format!("{BAD}{}{BAD:#}", count(errors, "error"))),
            (partial, format!("{NOTABLE}partial{NOTABLE:#}: {unsure}")),
        ];
        results.into_iter().filter(|(number, _)| *number > 0).map(|(_, text)| text).collect()
    }
}

fn write_hit(
    out: &mut impl Write,
    event: &Event<'_>,
    time: i64,
    hit: &Hit<'_, '_>,
) -> io::Result<()> {
    let (style, word) = match hit.outcome() {
        Outcome::Allow if hit.error.is_some() => (BAD, "error"),
        Outcome::Allow => (DIM, "allow"),
        Outcome::Block => (BAD, "block"),
        outcome => (NOTABLE, outcome.as_str()),
    };
    let (id, title) = (hit.rule.id(), hit.rule.title());
    writeln!(out, "{style}{word:6}{style:#} {BOLD}{}{BOLD:#}  {DIM}{id}{DIM:#}", printable(title))?;
    let mut place = vec![terminal::minute(&written(time)), event.event_type.to_string()];
    if event.event_type != EventType::Periodic {
        let action = terminal::action(event);
        if !action.is_empty() {
            writeln!(out, "  {action}")?;
        }
        place.push(format!("{} {}", event.source_agent, event.session_id).trim_end().into());
        let agent = [&event.sub_agent, &event.sub_agent_id].into_iter().find(|it| !it.is_empty());
        place.extend(agent.map(|name| format!("sub-agent {name}")));
    }
    writeln!(out, "  {DIM}{}{DIM:#}", printable(&place.join(", ")))?;
    if !event.evidence.local_path.is_empty() {
        let line = event.evidence.line.map(|line| format!(":{line}")).unwrap_or_default();
        writeln!(out, "  {DIM}{}{line}{DIM:#}", printable(&event.evidence.local_path))?;
    }
    let file = hit.found.and_then(|it| it.file.as_ref());
    let is_new = |reason: &&str| ![title, "", &hit.output].contains(reason);
    let held_back = hit.found.filter(|it| it.is_let_through() || it.obstacle.is_some());
    let details = [
        file.map(|(operation, path)| (operation.as_str(), path.clone())),
        Some(hit.reason()).filter(is_new).map(|reason| ("reason", reason.into())),
        held_back.map(|found| ("not blocked", found.reason())),
        hit.error.clone().map(|error| ("error", error)),
        hit.lacks.map(|lacked| ("partial", format!("there is no `{lacked}` to read"))),
    ];
    for (label, text) in details.into_iter().flatten() {
        writeln!(out, "  {DIM}{label}:{DIM:#} {}", printable(&mask(&text)))?;
    }
    script::printed(out, &hit.output)?;
    hit.chain().map_or(Ok(()), |chain| script::chain(out, chain))?;
    writeln!(out)
}

fn hit_json(event: &Event<'_>, time: i64, hit: &Hit<'_, '_>) -> Value {
    let earlier = hit.found.iter().flat_map(|found| &found.earlier);
    json!({
        "type": "hit", "rule_id": hit.rule.id(), "severity": hit.rule.severity().as_str(),
        "verdict": hit.outcome().as_str(), "reason": hit.reason(),
        "chain": hit.chain().and_then(|chain| chain.parse::<Value>().ok()),
        "output": hit.output, "error": hit.error, "partial": hit.lacks.is_some(),
        "timestamp": written(time), "event_type": event.event_type.as_str(),
        "event_id": event.event_id, "source_agent": event.source_agent,
        "session_id": event.session_id, "sub_agent_id": event.sub_agent_id,
        "action": terminal::action(event),
        "file": hit.found.and_then(|it| it.file.as_ref()).map(|(_, path)| mask(path)),
        "earlier_event_ids": earlier.map(|it| &it.event_id).collect::<Vec<_>>(),
        "path": event.evidence.local_path, "line": event.evidence.line,
    })
}

fn written(time: i64) -> String {
    Timestamp::from_nanosecond(time.into()).map(|time| time.to_string()).unwrap_or_default()
}
