//! Finds the logs or the transcripts to replay, and reads one; start at [`Survey::of`].

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::{io, mem};

use picket_agents::Agent;
use picket_event::{Body, Event, Text};
use picket_history::observation::{self, LOGS_KEPT_FOR};
use picket_history::{Observation, Observations};
use picket_host::{Places, scripts};
use picket_sources::{Problem, Transcript, Visitor, Wanted};

use super::{Options, Past};
use crate::terminal::{self, count};
use crate::transcripts::pool::{self, Outbox};
use crate::{Error, filter, transcripts};

/// How many problems are written out. The rest are counted.
const SHOWN_PROBLEMS: usize = 20;
/// About what an event takes besides its long texts.
const EVENT_BYTES: usize = 1 << 10;

/// What there is to replay.
#[derive(Default)]
pub(super) struct Survey {
    /// In order of their first events.
    pub(super) sources: Vec<Source>,
    /// How many files, or parts of one, could not be read.
    pub(super) unread: u64,
}

/// One session's log, or one transcript.
pub(super) struct Source {
    origin: Origin,
    /// The time of its first event that has one, or else of its file.
    pub(super) first: i64,
    /// About what it takes while it is being read.
    pub(super) held_bytes: u64,
    outline: Outline,
}

enum Origin {
    Log(Observations, String),
    Transcript(Transcript, Wanted),
}

pub(super) enum Item {
    Event(Box<Event<'static>>),
    Observation(Box<Observation>),
}

/// What the first reading of a source has shown.
#[derive(Default)]
struct Outline {
    /// The first, the earliest and the latest.
    times: Option<[i64; 3]>,
    /// Each session's id, with its parent's.
    sessions: BTreeMap<String, String>,
    bytes: u64,
    problems: Vec<String>,
    unread: u64,
}

impl Survey {
    /// Warns of what cannot be read, and fails if there is nothing.
    pub(super) fn of(options: &Options) -> Result<Self, Error> {
        // A hook's script would have seen nothing older.
        let kept_for = i64::try_from(LOGS_KEPT_FOR.as_nanos()).unwrap_or(i64::MAX);
        let (since, until) =
            (options.period.start().saturating_sub(kept_for), *options.period.end());
        let mut survey = Self::default();
        match &options.past {
            Past::Journals(folder) => survey.add_logs(folder.as_deref())?,
            Past::Transcripts { agents, paths, include_reasoning } => {
                let wanted = Wanted { reasoning: *include_reasoning, ..Wanted::EVERYTHING };
                survey.add_transcripts(agents, paths, wanted)?;
            }
        }
        if let more @ 1.. = survey.unread.saturating_sub(SHOWN_PROBLEMS as u64) {
            terminal::warn(&format!("and {}", count(more, "more problem")))?;
        }
        if !options.sessions.is_empty() {
            survey.keep_families(&options.sessions)?;
        }
        survey.sources.retain(|source| {
            let [_, earliest, latest] = source.outline.times.unwrap_or([source.first; 3]);
            earliest <= until && latest >= since
        });
        survey.sources.sort_by_key(|source| source.first);
        Ok(survey)
    }

    fn add_logs(&mut self, folder: Option<&Path>) -> Result<(), Error> {
        let folder = Places::here().sessions(folder);
        let folder = folder.ok_or(Error::Usage("there is no home; add `--state-db`".into()))?;
        let (logs, mut outlines) = (Observations::new(folder), BTreeMap::<_, Outline>::new());
        let gaps = logs.read_all(i64::MIN, |it| {
            let outline = outlines.entry(it.session_id.clone()).or_default();
            outline.add(Some(it.time), &it.session_id, &it.parent_session_id);
            outline.bytes += (EVENT_BYTES / 4 + it.command.len()) as u64;
        });
        self.warn(&gaps, gaps.len() as u64)?;
        self.sources.extend(outlines.into_iter().map(|(id, outline)| Source {
            origin: Origin::Log(logs.clone(), id),
            first: outline.times.unwrap_or_default()[0],
            held_bytes: outline.bytes,
            outline,
        }));
        if self.sources.is_empty() {
            let (folder, advice) =
                (logs.folder.display(), "`--transcripts` replays the agents' own files");
            return Err(Error::Failed(format!(
                "no hook has logged a session in `{folder}`; {advice}"
            )));
        }
        Ok(())
    }

    fn add_transcripts(
        &mut self,
        agents: &[&'static Agent],
        paths: &[PathBuf],
        wanted: Wanted,
    ) -> Result<(), Error> {
        let discovery = transcripts::discover(agents, paths);
        let problems: Vec<_> = discovery.problems.iter().map(ToString::to_string).collect();
        self.warn(&problems, problems.len() as u64)?;
        let worker = || {
            |it: &Transcript, outbox: &Outbox<_>| outbox.send(Source::of_transcript(it, wanted), 0)
        };
        pool::in_order(&discovery.transcripts, pool::threads(), worker, |mut source: Source| {
            self.warn(&mem::take(&mut source.outline.problems), source.outline.unread)?;
            self.sources.extend((!source.outline.sessions.is_empty()).then_some(source));
            Ok::<_, io::Error>(())
        })?;
        let failure = match discovery.transcripts.len() {
            _ if !self.sources.is_empty() => return Ok(()),
            0 => transcripts::none_read(0, paths),
            _ => "no transcript has an event",
        };
        Err(Error::Failed(failure.into()))
    }

    /// `problems` are the first of `total`.
    fn warn(&mut self, problems: &[String], total: u64) -> io::Result<()> {
        let room = SHOWN_PROBLEMS.saturating_sub(self.unread.try_into().unwrap_or(usize::MAX));
        self.unread += total;
        problems.iter().take(room).try_for_each(|problem| terminal::warn(problem))
    }

    /// Leaves the sources of the sessions whose ids start so, and of their descendants.
    fn keep_families(&mut self, starts: &[String]) -> Result<(), Error> {
        let all = || self.sources.iter().flat_map(|source| &source.outline.sessions);
        let mut pending = Vec::new();
        for start in starts {
            let before = pending.len();
            pending.extend(all().map(|(id, _)| id).filter(|id| id.starts_with(start)));
            if pending.len() == before {
                return Err(Error::Failed(format!("no session's id starts with `{start}`")));
            }
        }
        let mut children = BTreeMap::<_, Vec<_>>::new();
        all().for_each(|(id, parent)| children.entry(parent).or_default().push(id));
        let mut chosen = BTreeSet::new();
        while let Some(id) = pending.pop() {
            if chosen.insert(id.clone()) {
                pending.extend(children.get(id).into_iter().flatten());
            }
        }
        for source in &mut self.sources {
            source.outline.sessions.retain(|id, _| chosen.contains(id));
        }
        self.sources.retain(|source| !source.outline.sessions.is_empty());
        Ok(())
    }
}

impl Source {
    fn of_transcript(transcript: &Transcript, wanted: Wanted) -> Self {
        /// A line or a document is held whole, and this is a guess at the longest.
        const HELD_BYTES: u64 = 2 << 20;
        let mut outline = Outline::default();
        let read = || transcript.read(Wanted { diffs: false, ..wanted }, &mut outline);
        // A fault of our own on one file must not cost the hits in all the others.
        if panic::catch_unwind(AssertUnwindSafe(read)).is_err() {
            let path = transcript.path.display();
            let problems = vec![format!("{path}: Picket met a fault of its own in this file")];
            outline = Outline { problems, unread: 1, ..Outline::default() };
        }
        let written = || filter::of_file(&transcript.path);
        Self {
            origin: Origin::Transcript(transcript.clone(), wanted),
            first: outline.times.map(|[first, ..]| first).or_else(written).unwrap_or_default(),
            held_bytes: transcript.bytes.min(HELD_BYTES),
            outline,
        }
    }

    /// Gives `each` the events of the sessions that are replayed, with their times. The first
    /// reading has told of what is damaged.
    pub(super) fn read(&self, each: &mut dyn FnMut(Option<i64>, Item)) {
        match &self.origin {
            Origin::Log(logs, id) => {
                logs.read(id, |observation| {
                    if !scripts::is_implied(&observation) {
                        each(Some(observation.time), Item::Observation(observation.into()));
                    }
                });
            }
            Origin::Transcript(transcript, wanted) => {
                transcript.read(*wanted, &mut Copier(&self.outline.sessions, each));
            }
        }
    }
}

impl Outline {
    fn add(&mut self, time: Option<i64>, session_id: &str, parent: &str) {
        if let Some(time) = time {
            let [_, earliest, latest] = self.times.get_or_insert([time; 3]);
            (*earliest, *latest) = (time.min(*earliest), time.max(*latest));
        }
        if self.sessions.get(session_id).is_none_or(|known| known.is_empty() && !parent.is_empty())
        {
            self.sessions.insert(session_id.into(), parent.into());
        }
    }
}

impl Visitor for Outline {
    fn event(&mut self, event: &mut Event<'_>) {
        self.add(observation::time_of(event), &event.session_id, &event.parent_session_id);
    }

    fn skipped(&mut self, _: &str, _: &str) {}

    fn problem(&mut self, problem: Problem) {
        self.unread += 1;
        self.problems.extend((self.problems.len() < SHOWN_PROBLEMS).then(|| problem.to_string()));
    }
}

/// Hands on the events of these sessions.
struct Copier<'a>(&'a BTreeMap<String, String>, &'a mut dyn FnMut(Option<i64>, Item));

impl Visitor for Copier<'_> {
    fn event(&mut self, event: &mut Event<'_>) {
        if self.0.contains_key(&*event.session_id) {
            self.1(observation::time_of(event), Item::Event(owned(event).into()));
        }
    }

    fn skipped(&mut self, _: &str, _: &str) {}

    fn problem(&mut self, _: Problem) {}
}

impl Item {
    pub(super) fn bytes(&self) -> usize {
        match self {
            Self::Event(it) => {
                let texts =
                    [&it.command, &it.content.text, &it.tool_input.text, &it.tool_result.text];
                EVENT_BYTES + texts.iter().map(|text| text.len()).sum::<usize>()
            }
            Self::Observation(it) => EVENT_BYTES * (1 + it.effects.len()) + it.command.len(),
        }
    }
}

/// A copy that outlives the line.
fn owned(event: &Event<'_>) -> Event<'static> {
    let text = |text: &Text<'_>| Text::Owned(text.to_string());
    let body =
        |it: &Body<'_>| Body { text: text(&it.text), bytes: it.bytes, truncated: it.truncated };
    macro_rules! event {
        (copied: $($plain:ident)*; texts: $($text:ident)*) => {
            Event {
                $($plain: event.$plain,)*
                $($text: text(&event.$text),)*
                evidence: event.evidence.to_static(),
                tags: event.tags.iter().map(text).collect(),
                content: body(&event.content),
                tool_input: body(&event.tool_input),
                tool_result: body(&event.tool_result),
                content_omitted: event.content_omitted.iter().map(text).collect(),
                attributes: event.attributes.iter().map(|(key, it)| (text(key), text(it))).collect(),
            }
        };
    }
    event! {
        copied: event_type source_agent source_type confidence actor content_preview_truncated
            decision exit_code duration_ms diff_bytes approval_required approval_decision;
        texts: event_id timestamp project_path working_directory session_id parent_session_id
            session_tree_id sub_agent sub_agent_id model model_provider git_branch entrypoint
            cli_version content_preview tool_name tool_call_id command file_path url mcp_server
            mcp_tool diff_sha256 approval_reason
    }
}
