//! Finds a scan's finding again by its id; start at [`find`].
//!
//! A scan keeps no findings. It notes where it looked and with which rules, and an id is the same
//! whenever it is worked out, so the scan is simply made again.

use std::collections::BTreeMap;
use std::fs;
use std::path::{self, PathBuf};

use picket_history::Entry;
use picket_host::records::RecordOptions;
use picket_host::{Flags, Places, Storage, paths};
use picket_records::mask;
use picket_rules::compiled::RuleSet;
use picket_sources::Transcript;
use serde::{Deserialize, Serialize};

use super::Options;
use super::reader::{Batch, Plan, Reader, Wish};
use super::step::Step;
use crate::Error;
use crate::filter::Filter;
use crate::rules::Sample;
use crate::transcripts::{discover, pool};

const FILE: &str = "scans.json";
const VERSION: u32 = 1;
const REMEMBERED: usize = 4;
/// How many steps are shown before a finding, and after it.
const AROUND: (usize, usize) = (5, 3);

/// What a scan was made of, as far as its findings depend on that.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
struct Scan {
    version: u32,
    agents: Vec<String>,
    /// As they were given, since some events are named after their file's path.
    paths: Vec<PathBuf>,
    folder: PathBuf,
    /// The rule flags.
    arguments: Vec<String>,
    condition: Option<String>,
    include_reasoning: bool,
}

/// A finding, and how it came about.
pub(crate) struct Recalled {
    pub(crate) entry: Entry,
    /// The events that it cites, in order.
    pub(crate) samples: Vec<Sample>,
    pub(crate) prompt: Option<Step>,
    /// Its own is among them, at `own`.
    pub(crate) steps: Vec<Step>,
    pub(crate) own: usize,
}

/// What the reading of a file has for a finding that is sought.
#[derive(Default)]
pub(super) struct Sighting {
    pub(super) entry: Entry,
    pub(super) number: u64,
    pub(super) cited: Vec<String>,
}

/// The usual scan needs no note. If none can be kept, `why` says that it finds nothing.
pub(super) fn remember(options: &Options) {
    let flags = Flags { rules: options.rules.absolute(), ..Flags::default() };
    let scan = Scan {
        agents: options.agents.iter().map(|agent| agent.id.into()).collect(),
        paths: options.paths.clone(),
        arguments: flags.arguments(),
        // A hunt for a key has the key in it.
        condition: options.filter.condition.clone().filter(|it| mask(it) == *it),
        include_reasoning: options.records.include_reasoning,
        ..Scan::default()
    };
    let Some(home) = paths::picket_home().filter(|_| scan != Scan::default()) else { return };
    let scan = Scan { version: VERSION, folder: path::absolute(".").unwrap_or_default(), ..scan };
    let others = remembered().into_iter().filter(|other| *other != scan).take(REMEMBERED - 1);
    let scans: Vec<_> = [scan.clone()].into_iter().chain(others).collect();
    _ = paths::create_private_folder(&home).and_then(|()| {
        let file = tempfile::NamedTempFile::new_in(&home)?;
        serde_json::to_writer(&file, &scans)?;
        Ok(file.persist(home.join(FILE))?)
    });
}

/// The latest first.
fn remembered() -> Vec<Scan> {
    let text = paths::picket_home().and_then(|home| fs::read(home.join(FILE)).ok());
    let scans: Vec<Scan> = serde_json::from_slice(&text.unwrap_or_default()).unwrap_or_default();
    scans.into_iter().filter(|scan| scan.version == VERSION).collect()
}

/// The finding whose id starts so, in one of the latest scans or else in the usual one.
pub(crate) fn find(id: &str) -> Result<Option<Recalled>, Error> {
    let here = path::absolute(".")?;
    let mut scans =
        remembered().into_iter().chain([Scan { folder: here.clone(), ..Scan::default() }]);
    let found = scans.find_map(|scan| {
        std::env::set_current_dir(&scan.folder).ok()?;
        scan.find(id).transpose()
    });
    std::env::set_current_dir(here)?;
    found.transpose()
}

impl Scan {
    fn find(&self, id: &str) -> Result<Option<Recalled>, Error> {
        let agents =
            super::agents().into_iter().filter(|it| self.agents.iter().any(|id| id == it.id));
        let transcripts = discover(&agents.collect::<Vec<_>>(), &self.paths).transcripts;
        let (options, storage) =
            (Flags::parse(&self.arguments).unwrap_or_default().rules, Storage::default());
        let filter = Filter { condition: self.condition.clone(), ..Filter::default() };
        let (loaded, hunt) = (options.peek(&Places::here(), &storage), filter.check(None)?);
        let records =
            RecordOptions { include_reasoning: self.include_reasoning, ..RecordOptions::default() };
        let (hunt, encoder) = (hunt.rules(), records.encoder());
        let catalog = RuleSet::new(picket_catalog::image());
        let plan = Plan {
            rules: loaded.rulebook(),
            hunt: hunt.as_ref(),
            catalog: &catalog,
            filter: &filter,
            options: &records,
            encoder: &encoder,
            writes_records: false,
            reports: true,
            wish: Wish { sought: id, ..Wish::default() },
        };
        let mut sightings = BTreeMap::new();
        read(plan, &transcripts, |batch| {
            for (file, sighting) in batch.sightings {
                sightings.entry(sighting.entry.finding_id.clone()).or_insert((file, sighting));
            }
        });
        if sightings.len() > 1 {
            return Err(Error::Failed(format!(
                "more than one finding starts with `{id}`; give more of its id"
            )));
        }
        let Some((_, (file, sighting))) = sightings.pop_first() else { return Ok(None) };
        let wish = Wish { all_steps: true, cited: &sighting.cited, ..Wish::default() };
        let plan = Plan { wish, filter: &Filter::default(), hunt: None, ..plan };
        let recalled = recall(plan, file, sighting.number);
        let entry = Entry { arguments: self.arguments.clone(), ..sighting.entry.clone() };
        Ok(Some(Recalled { entry, ..recalled }))
    }
}

/// Reads the one transcript again, for what is around its event with this number.
fn recall(plan: Plan<'_>, file: Transcript, number: u64) -> Recalled {
    let (mut before, mut after, mut samples) = (BTreeMap::new(), BTreeMap::new(), Vec::new());
    let mut prompt = None::<Step>;
    let wish = Wish { number: Some(number), ..plan.wish };
    read(Plan { wish, ..plan }, &[file], |batch| {
        samples.extend(batch.samples);
        for step in batch.steps {
            if step.number > number {
                after.insert(step.number, step);
            } else if step.event_type == picket_event::EventType::PromptUser && step.number < number
            {
                before.retain(|earlier, _| *earlier > step.number);
                prompt = Some(step);
            } else if prompt.as_ref().is_none_or(|prompt| prompt.number < step.number) {
                before.insert(step.number, step);
            }
            if before.len() > AROUND.0 + 1 {
                before.pop_first();
            }
            if after.len() > AROUND.1 {
                after.pop_last();
            }
        }
    });
    let own = before.len().saturating_sub(1);
    let steps = before.into_values().chain(after.into_values()).collect();
    Recalled { entry: Entry::default(), samples, prompt, steps, own }
}

fn read(plan: Plan<'_>, transcripts: &[Transcript], mut take: impl FnMut(Batch)) {
    let worker = || {
        let mut reader = Reader::new(plan);
        move |transcript: &_, outbox: &_| reader.read(transcript, outbox)
    };
    let Ok(()) = pool::in_order(transcripts, pool::threads(), worker, |batch| {
        take(batch);
        Ok::<_, std::convert::Infallible>(())
    });
}
