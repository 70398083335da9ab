//! Whose each process is, and what has been foreseen of it; start at [`Family::origin`].
//!
//! A process whose hook has called is an agent, and all below it belong to the session that the hook
//! has named. The first process is one from the start, with the run's own session.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use picket_host::run::{Cover, Foresight};
use picket_proxy::Origin;
use picket_sensor::{Program, Tree};

use crate::resident::locked;

/// How many lines wait for a hook that can show them.
const NOTICES: usize = 4;
/// How many command lines of one process are remembered.
const LINES: usize = 4;

pub(super) type Process = Arc<picket_sensor::Process<Mutex<Notes>>>;

pub(super) struct Family {
    pub(super) tree: Tree<Mutex<Notes>>,
    /// The run's own session.
    pub(super) first: Origin,
    pub(super) notices: Mutex<Vec<String>>,
}

/// What is known of one process.
#[derive(Default)]
pub(super) struct Notes {
    /// If it is an agent whose hook has called.
    pub(super) session: Option<Origin>,
    /// That agent's latest calls, oldest first.
    pub(super) calls: VecDeque<Arc<Foresight>>,
    /// The call that it was started for.
    call: Option<Arc<Foresight>>,
    /// What its latest command lines have shown. A shell becomes its last command.
    own: Vec<Arc<Foresight>>,
    /// The session whose log has its start, and with which program.
    told: Option<(String, Arc<Program>)>,
    /// The rules that it has been told of, and an empty id once it has gone unverified.
    pub(super) stopped_by: Vec<String>,
}

/// What has been foreseen of a program's start.
pub(super) struct Start {
    pub(super) foreseen: Vec<Arc<Foresight>>,
    pub(super) is_whole: bool,
    call: Option<Arc<Foresight>>,
}

impl Family {
    pub(super) fn new(first: Origin) -> Self {
        Self { tree: Tree::default(), first, notices: Mutex::default() }
    }

    /// For what the process does with the program at `path`.
    pub(super) fn origin(&self, process: &Process, path: &str) -> Origin {
        let (below, agent) = descent(process);
        let notes = locked(&agent.notes);
        let mut origin = notes.session.as_ref().unwrap_or(&self.first).clone();
        if below.is_empty() {
            origin.foreseen.extend(notes.calls.iter().cloned());
        }
        origin.foreseen.extend(notes.own.clone());
        drop(notes);
        for ancestor in &below {
            let notes = locked(&ancestor.notes);
            origin.foreseen.extend(notes.call.iter().chain(&notes.own).cloned());
        }
        origin.process = below.first().map(|process| picket_event::Process {
            id: id(process).into(),
            parent: below.get(1).map(|parent| id(parent)).unwrap_or_default().into(),
            path: path.to_owned().into(),
        });
        origin
    }

    /// Keeps a line for the person.
    pub(super) fn notify(&self, line: String) {
        let mut notices = locked(&self.notices);
        if notices.len() < NOTICES && !notices.contains(&line) {
            notices.push(line);
        }
    }
}

/// The process and its ancestors below their agent, and that agent.
fn descent(process: &Process) -> (Vec<&Process>, &Process) {
    let is_agent = |it: &Process| it.parent.is_none() || locked(&it.notes).session.is_some();
    let below: Vec<_> = process.lineage().take_while(|it| !is_agent(it)).collect();
    let agent = below.last().and_then(|it| it.parent.as_ref()).unwrap_or(process);
    (below, agent)
}

fn id(process: &Process) -> String {
    format!("{}:{}", process.task.id, process.start)
}

/// The process and those of its ancestors whose start the session's log lacks, oldest first. From
/// now on it is taken to have them.
pub(super) fn untold(process: &Process, session_id: &str) -> Vec<Process> {
    let is_untold = |process: &&Process| {
        let (program, told) = (process.program(), &mut locked(&process.notes).told);
        let is_told = told.as_ref().is_some_and(|it| it.0 == session_id && it.1 == program);
        if !is_told {
            *told = Some((session_id.into(), program));
        }
        !is_told
    };
    let mut untold: Vec<_> =
        descent(process).0.into_iter().take_while(is_untold).cloned().collect();
    untold.reverse();
    untold
}

impl Start {
    /// Only a process that runs for no call yet can be a call's. A script could otherwise pass for
    /// one that the person has refused.
    pub(super) fn of(process: &Process, origin: &Origin, words: &[String]) -> Self {
        let (below, agent) = descent(process);
        let is_free = below.iter().all(|it| locked(&it.notes).call.is_none());
        let calls = if is_free { locked(&agent.notes).calls.clone() } else { VecDeque::new() };
        let fitting = calls.into_iter().filter_map(|call| Some((call.fit(words)?, call)));
        let call = fitting.max_by_key(|(fit, _)| *fit).map(|(_, call)| call);
        let above = origin.foreseen.iter().map(|it| match it.fit(words) {
            Some(_) => (Cover::Whole, it),
            None => (it.start(words), it),
        });
        let all = above.chain(call.iter().map(|it| (Cover::Whole, it)));
        let (covers, foreseen): (Vec<_>, _) =
            all.filter(|it| it.0 > Cover::None).map(|(cover, it)| (cover, Arc::clone(it))).unzip();
        Self { foreseen, is_whole: covers.contains(&Cover::Whole), call }
    }

    /// The start has been allowed, and is in the session's log.
    pub(super) fn keep(
        self,
        process: &Process,
        program: Program,
        own: Foresight,
        session_id: &str,
    ) {
        let program = Arc::new(program);
        process.set_program(Arc::clone(&program));
        let mut notes = locked(&process.notes);
        notes.call = notes.call.take().or(self.call);
        notes.own.insert(0, Arc::new(own));
        notes.own.truncate(LINES);
        notes.told = Some((session_id.into(), program));
    }
}
