//! What the agents have done, by project; start at [`Account`].

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use picket_records::ActionOutcome;

use super::activity::Kind;
use super::step::Step;
use crate::terminal::{BOLD, DIM, count};

/// How many different subjects are kept. Further ones are only counted.
const SUBJECTS: usize = 100_000;
/// What a report has room for: the latest projects, and the commonest subjects in each line.
const SHOWN_PROJECTS: usize = 8;
const LINE_CHARS: usize = 70;

#[derive(Default)]
pub(super) struct Account {
    projects: BTreeMap<String, Project>,
    subjects: usize,
}

#[derive(Default)]
pub(super) struct Project {
    /// The time of its latest item.
    latest: String,
    pub(super) kinds: BTreeMap<Kind, Tally>,
}

#[derive(Default)]
pub(super) struct Tally {
    pub(super) total: u64,
    pub(super) failed: u64,
    subjects: BTreeMap<String, u64>,
}

impl Account {
    pub(super) fn add(&mut self, step: &Step) {
        if step.items.is_empty() {
            return;
        }
        let name = if self.subjects < SUBJECTS || self.projects.contains_key(&step.project) {
            &step.project
        } else {
            "(others)"
        };
        let project = self.projects.entry(name.into()).or_default();
        if step.time > project.latest {
            project.latest.clone_from(&step.time);
        }
        for item in &step.items {
            let tally = project.kinds.entry(item.kind).or_default();
            match tally.subjects.get_mut(&item.subject) {
                // A session may switch its checks off again and again.
                Some(_) if item.kind == Kind::Unchecked => continue,
                Some(count) => *count += 1,
                None if self.subjects >= SUBJECTS => {}
                None => {
                    tally.subjects.insert(item.subject.clone(), 1);
                    self.subjects += 1;
                }
            }
            tally.total += 1;
            tally.failed += u64::from(step.outcome == Some(ActionOutcome::Failed));
        }
    }

    /// The latest first, each under the name that a person reads.
    pub(super) fn projects(&self) -> Vec<(&str, &Project)> {
        let named = self
            .projects
            .iter()
            .map(|(name, it)| (if name.is_empty() { "(no project)" } else { name }, it));
        let mut projects: Vec<_> = named.collect();
        projects.sort_by_key(|(_, project)| Reverse(&project.latest));
        projects
    }

    pub(super) fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let projects = self.projects();
        if projects.is_empty() {
            return Ok(());
        }
        writeln!(out, "{BOLD}What happened{BOLD:#}")?;
        for (name, project) in projects.iter().take(SHOWN_PROJECTS) {
            writeln!(out, "  {BOLD}{name}{BOLD:#}")?;
            project.kinds.iter().try_for_each(|(kind, tally)| tally.write(out, *kind))?;
        }
        let rest = projects.get(SHOWN_PROJECTS..).unwrap_or_default();
        if !rest.is_empty() {
            writeln!(out, "  {BOLD}{}{BOLD:#}", count(rest.len(), "earlier project"))?;
            let mut sums = BTreeMap::<_, Tally>::new();
            for (kind, tally) in rest.iter().flat_map(|(_, project)| &project.kinds) {
                sums.entry(*kind).or_default().merge(tally);
            }
            sums.iter().try_for_each(|(kind, tally)| tally.write(out, *kind))?;
        }
        let is_there = |kind: &&Kind| self.projects.values().any(|it| it.kinds.contains_key(kind));
        let kinds: Vec<_> = Kind::ALL.iter().filter(is_there).map(|it| it.as_str()).collect();
        writeln!(out, "  {DIM}To see each, add `--show {}`.{DIM:#}\n", kinds.join(","))
    }
}

impl Tally {
    /// The commonest first.
    pub(super) fn subjects(&self) -> Vec<(&str, u64)> {
        let mut subjects: Vec<_> =
            self.subjects.iter().map(|(it, count)| (&**it, *count)).collect();
        subjects.sort_by_key(|(_, count)| Reverse(*count));
        subjects
    }

    fn merge(&mut self, other: &Self) {
        (self.total, self.failed) = (self.total + other.total, self.failed + other.failed);
        for (subject, count) in &other.subjects {
            *self.subjects.entry(subject.clone()).or_default() += count;
        }
    }

    fn write(&self, out: &mut impl Write, kind: Kind) -> io::Result<()> {
        let (subjects, mut line, mut shown) = (self.subjects(), String::new(), 0);
        for (subject, times) in &subjects {
            if shown > 0 && line.chars().count() + subject.chars().count() > LINE_CHARS {
                break;
            }
            let start = &subject[..subject.floor_char_boundary(LINE_CHARS)];
            let (comma, dots) =
                (if shown > 0 { ", " } else { "" }, if start == *subject { "" } else { "..." });
            let times = if *times > 1 { format!(" x{times}") } else { String::new() };
            line.extend([comma, start, dots, &times]);
            shown += 1;
        }
        write!(out, "    {:20} {:>4}  {line}", kind.title(), self.total)?;
        if let more @ 1.. = subjects.len() - shown {
            write!(out, "{DIM} and {more} more{DIM:#}")?;
        }
        if self.failed > 0 {
            write!(out, "{DIM}; {} in a call that failed{DIM:#}", self.failed)?;
        }
        writeln!(out)
    }
}
