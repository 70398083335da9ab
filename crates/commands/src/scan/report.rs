//! What a scan found, for a person; start at [`Report::write`].
//!
//! It keeps counts and a few examples, so its size has a bound however much is found. A resumed
//! session repeats earlier calls under their old ids, and a person wants to see each of them once.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};

use picket_agents::Agent;
use picket_engine::Outcome;
use picket_event::{Event, Severity};
use picket_records::{Diagnostic, ScanSummary, id};

use super::account::Account;
use super::page;
use super::step::{Found, Step, digest, place};
use crate::terminal::{self, BAD, BOLD, DIM, NOTABLE, count, shown};

/// How many findings are shown for a rule: the latest.
const SHOWN_FINDINGS: usize = 5;
/// How many findings and steps are remembered in order to know their repeats.
const REMEMBERED: usize = 900_000;

#[derive(Default)]
pub(super) struct Report {
    pub(super) account: Account,
    pub(super) rules: BTreeMap<(Reverse<Severity>, String), Findings>,
    seen: HashSet<u64>,
    /// How many actions the policy would have stopped, by how.
    stopped: BTreeMap<Outcome, u64>,
    warnings: BTreeMap<(String, String), Warnings>,
    /// How many transcripts were read, by their agent's name.
    agents: BTreeMap<&'static str, u64>,
    may_lack_calls: bool,
    has_passed: bool,
}

/// What one thread has for the report.
#[derive(Default)]
pub(super) struct Notes {
    /// With the digests of their events' ids.
    stopped: Vec<(u64, Outcome)>,
    /// By code, and by rule if it is about one.
    warnings: BTreeMap<(String, String), Warnings>,
    /// The agent's name for each transcript that was read to its end.
    agents: Vec<&'static str>,
    /// Something was passed over, so the calls that are known to be lost may not be all.
    pub(super) may_lack_calls: bool,
    /// Some event has passed the filters.
    pub(super) has_passed: bool,
}

#[derive(Default)]
pub(super) struct Findings {
    pub(super) title: String,
    pub(super) count: u64,
    fates: BTreeMap<&'static str, u64>,
    /// The latest first, each with only this rule's finding.
    pub(super) latest: Vec<Step>,
}

struct Warnings {
    count: u64,
    /// Those of the first.
    message: String,
    place: String,
}

impl Notes {
    /// About how much memory they take.
    pub(super) fn bytes(&self) -> usize {
        size_of_val(&*self.stopped)
    }

    pub(super) fn add_transcript(&mut self, agent: &Agent) {
        self.agents.push(agent.display_name);
    }

    pub(super) fn add_stopped(&mut self, outcome: Outcome, event: &Event<'_>) {
        self.stopped.push((!digest(&event.event_id), outcome));
    }

    pub(super) fn add_warning(&mut self, diagnostic: &Diagnostic<'_>) {
        let Diagnostic { code, rule_id, message, path, line, .. } = *diagnostic;
        let first = || Warnings { count: 0, message: shown(message), place: place(path, line) };
        self.warnings.entry((code.into(), rule_id.into())).or_insert_with(first).count += 1;
    }
}

impl Report {
    pub(super) fn add(&mut self, later: Notes) {
        self.may_lack_calls |= later.may_lack_calls;
        self.has_passed |= later.has_passed;
        for agent in later.agents {
            *self.agents.entry(agent).or_default() += 1;
        }
        for (digest, outcome) in later.stopped {
            *self.stopped.entry(outcome).or_default() += u64::from(is_new(&mut self.seen, digest));
        }
        for (kind, warnings) in later.warnings {
            let count = warnings.count;
            self.warnings.entry(kind).or_insert(Warnings { count: 0, ..warnings }).count += count;
        }
    }

    /// Takes out the findings that have been seen before, and says whether the step itself is new.
    pub(super) fn add_step(&mut self, step: &mut Step) -> bool {
        step.findings.retain(|found| is_new(&mut self.seen, digest(&found.id)));
        step.findings.iter().for_each(|found| self.add_finding(step, found));
        let is_new = is_new(&mut self.seen, step.digest);
        if is_new {
            self.account.add(step);
        }
        is_new
    }

    fn add_finding(&mut self, step: &Step, found: &Found) {
        let findings =
            self.rules.entry((Reverse(found.severity), found.rule_id.clone())).or_default();
        findings.title.clone_from(&found.title);
        findings.count += 1;
        if let Some(fate) = found.fate {
            *findings.fates.entry(fate).or_default() += 1;
        }
        let at = findings.latest.partition_point(|later| later.time >= step.time);
        if at < page::SHOWN {
            findings.latest.insert(
                at,
                Step { findings: vec![found.clone()], items: Vec::new(), ..step.clone() },
            );
            findings.latest.truncate(page::SHOWN);
        }
    }

    pub(super) fn total(&self) -> u64 {
        self.rules.values().map(|it| it.count).sum()
    }

    /// What may be missing, each as a sentence.
    pub(super) fn caveats(&self) -> impl Iterator<Item = String> {
        self.warnings.values().map(|it| {
            format!(
                "Warning: {}. Seen {}, first at {}.",
                it.message,
                count(it.count, "time"),
                it.place
            )
        })
    }

    /// `can_stop` says that some rule has a mode that stops an action.
    pub(super) fn write(
        &self,
        out: &mut impl Write,
        summary: &ScanSummary,
        can_stop: bool,
        is_filtered: bool,
    ) -> io::Result<()> {
        for ((Reverse(severity), id), Findings { title, count: total, fates, latest }) in
            &self.rules
        {
            let (severity, findings) = (terminal::severity(*severity), count(*total, "finding"));
            write!(out, "{severity} {BOLD}{title}{BOLD:#}  {DIM}{id}, {findings}{DIM:#}")?;
            fates
                .iter()
                .try_for_each(|(fate, it)| write!(out, ", {NOTABLE}{it} {fate}{NOTABLE:#}"))?;
            writeln!(out)?;
            latest.iter().take(SHOWN_FINDINGS).try_for_each(|step| example(out, step))?;
            if let more @ 1.. = total.saturating_sub(SHOWN_FINDINGS as u64) {
                writeln!(out, "  {DIM}and {more} earlier; `--format json` gives them all{DIM:#}")?;
            }
            writeln!(out)?;
        }
        self.account.write(out)?;
        self.write_warnings(out)?;
        if summary.artifacts_scanned == 0 && self.rules.is_empty() {
            return Ok(());
        }
        if is_filtered {
            let passed = if self.has_passed {
                "Only what passes the filters is shown"
            } else {
                "Nothing passes the filters"
            };
            writeln!(out, "{passed}; the totals are of all that was read.")?;
        }
        self.write_totals(out, summary, can_stop)
    }

    pub(super) fn write_warnings(&self, out: &mut impl Write) -> io::Result<()> {
        for Warnings { count: total, message, place } in self.warnings.values() {
            let times =
                if *total > 1 { format!("{total} like it, first at ") } else { String::new() };
            writeln!(
                out,
                "{NOTABLE}warning{NOTABLE:#}  {message}\n  {DIM}{times}{place}{DIM:#}\n"
            )?;
        }
        Ok(())
    }

    fn write_totals(
        &self,
        out: &mut impl Write,
        summary: &ScanSummary,
        can_stop: bool,
    ) -> io::Result<()> {
        let agents = self.agents.iter().map(|(name, files)| format!("{name} ({files})"));
        let agents = format!("Transcripts read: {}.", agents.collect::<Vec<_>>().join(", "));
        if !self.agents.is_empty() {
            writeln!(out, "{}", terminal::paragraphs(&agents))?;
        }
        let stopped = [(Outcome::Block, "blocked"), (Outcome::Ask, "asked about")];
        let stopped = stopped.iter().filter_map(|(outcome, verb)| {
            Some(format!("{verb} {}", count(*self.stopped.get(outcome)?, "action")))
        });
        match stopped.collect::<Vec<_>>().join(" and ").as_str() {
            "" if can_stop => writeln!(out, "The policy would have stopped nothing.")?,
            "" => writeln!(out, "No rule is set to block or ask; `picket init` writes a policy.")?,
            stopped => writeln!(out, "The policy would have {stopped}.")?,
        }
        let lost = match summary.tool_calls_lost {
            0 if self.may_lack_calls => {
                format!("{NOTABLE}Calls may be missing; see the warnings.{NOTABLE:#}")
            }
            0 => "No tool call was lost.".into(),
            lost => {
                format!("{BAD}At least {} could not be read.{BAD:#}", count(lost, "more tool call"))
            }
        };
        let findings = count(self.total(), "finding");
        let calls = count(summary.tool_calls_seen, "tool call");
        let files = count(summary.artifacts_scanned, "transcript");
        writeln!(out, "{BOLD}{findings}{BOLD:#} in {calls} from {files}. {lost}")
    }
}

fn example(out: &mut impl Write, step: &Step) -> io::Result<()> {
    let (context, id) =
        (step.context(), step.findings.first().map_or("", |it| id::abridged(&it.id)));
    let earlier = step.findings.iter().flat_map(|found| &found.earlier);
    let lines: Vec<_> = earlier.map(|line| format!(", after line {line}")).collect();
    writeln!(out, "  {}", step.action)?;
    if !context.is_empty() {
        writeln!(out, "    {DIM}{context}{DIM:#}")?;
    }
    writeln!(out, "    {DIM}{id} at {}{}{DIM:#}", step.place(), lines.concat())
}

fn is_new(seen: &mut HashSet<u64>, digest: u64) -> bool {
    if seen.len() < REMEMBERED { seen.insert(digest) } else { !seen.contains(&digest) }
}
