//! The processes of the run and who started whom; start at [`Tree::of`].
//!
//! Forks are not held, since they are many and say nothing. A process is found in `/proc`, with its
//! ancestors, when it first does something.

use std::collections::HashMap;
use std::iter;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::Task;
use crate::rota::locked;

/// For so long a thread's id is taken to be the same thread's.
const TRUSTED: Duration = Duration::from_millis(250);
/// Below this depth, a process counts as a child of its ancestor there.
const MAX_DEPTH: usize = 48;
/// How many threads are known before those that have ended are first looked for.
const FIRST_SWEEP: usize = 1024;

/// `T` is what the caller keeps about each process.
#[derive(Debug)]
pub struct Tree<T> {
    known: Mutex<Known<T>>,
    /// In nanoseconds: since 1970, and of one clock tick.
    boot: u64,
    tick: u64,
}

#[derive(Debug)]
struct Known<T> {
    threads: HashMap<i32, (Arc<Process<T>>, Instant)>,
    /// It adopts the processes whose parent has ended unseen.
    root: Option<Arc<Process<T>>>,
    sweep_at: usize,
}

#[derive(Debug)]
pub struct Process<T> {
    pub task: Task,
    /// In nanoseconds since 1970, to a clock tick.
    pub start: u64,
    /// The agent has none.
    pub parent: Option<Arc<Self>>,
    program: Mutex<Arc<Program>>,
    pub notes: T,
}

/// What a process runs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Program {
    pub path: String,
    pub words: Vec<String>,
}

impl<T> Process<T> {
    pub fn program(&self) -> Arc<Program> {
        let mut known = locked(&self.program);
        if known.path.is_empty() {
            *known = Arc::new(program(self.task));
        }
        Arc::clone(&known)
    }

    /// It has been allowed to start this. One without a path is looked up when it is asked for.
    pub fn set_program(&self, program: Arc<Program>) {
        *locked(&self.program) = program;
    }

    /// Itself, and then each ancestor.
    pub fn lineage(self: &Arc<Self>) -> impl Iterator<Item = &Arc<Self>> {
        iter::successors(Some(self), |process| process.parent.as_ref())
    }
}

impl<T> Default for Tree<T> {
    fn default() -> Self {
        let status = std::fs::read_to_string("/proc/stat").unwrap_or_default();
        let boot: u64 = value(&status, "btime").unwrap_or(0);
        let known = Known { threads: HashMap::new(), root: None, sweep_at: FIRST_SWEEP };
        let tick = 1_000_000_000 / rustix::param::clock_ticks_per_second();
        Self { known: Mutex::new(known), boot: boot * 1_000_000_000, tick }
    }
}

impl<T: Default> Tree<T> {
    /// The process of a thread. There is none if it has ended.
    pub fn of(&self, task: Task) -> Option<Arc<Process<T>>> {
        let mut known = locked(&self.known);
        if known.threads.len() >= known.sweep_at {
            known.threads.retain(|id, _| Task { id: *id }.file("comm").is_some());
            known.sweep_at = FIRST_SWEEP.max(2 * known.threads.len());
        }
        self.find(&mut known, task, MAX_DEPTH)
    }

    /// The same, only if it has made a call. Any other process may be a stranger.
    pub fn known(&self, task: Task) -> Option<Arc<Process<T>>> {
        let process = Arc::clone(&locked(&self.known).threads.get(&task.id)?.0);
        (self.status(process.task)?.1 == process.start).then_some(process)
    }

    fn find(&self, known: &mut Known<T>, task: Task, room: usize) -> Option<Arc<Process<T>>> {
        let old = known.threads.get(&task.id).cloned();
        if let Some((process, _)) = old.as_ref().filter(|(_, seen)| seen.elapsed() < TRUSTED) {
            return Some(Arc::clone(process));
        }
        let leader = Task { id: value(&task.file("status")?, "Tgid:")? };
        let process = if leader == task {
            let (parent, start) = self.status(task)?;
            match old.filter(|(old, _)| (old.task, old.start) == (task, start)) {
                Some((process, _)) => process,
                None => self.add(known, task, (parent, start), room),
            }
        } else {
            self.find(known, leader, room)?
        };
        known.threads.insert(task.id, (Arc::clone(&process), Instant::now()));
        Some(process)
    }

    fn add(
        &self,
        known: &mut Known<T>,
        task: Task,
        (parent, start): (Task, u64),
        room: usize,
    ) -> Arc<Process<T>> {
        let is_inside = room > 0 && parent.id.cast_unsigned() != std::process::id();
        let parent = is_inside.then(|| self.find(known, parent, room - 1)).flatten();
        // Until it starts a program of its own, it runs its parent's.
        let program = parent.as_ref().map_or_else(|| Arc::new(program(task)), |it| it.program());
        let parent = parent.or_else(|| known.root.clone()).and_then(|parent| {
            let excess = parent.lineage().count().saturating_sub(MAX_DEPTH);
            parent.lineage().nth(excess).cloned()
        });
        let process =
            Arc::new(Process { task, start, parent, program: program.into(), notes: T::default() });
        known.root.get_or_insert_with(|| Arc::clone(&process));
        process
    }

    /// Its parent and its start.
    fn status(&self, task: Task) -> Option<(Task, u64)> {
        let status = task.file("stat")?;
        // The name before them may hold anything.
        let mut fields = status.rsplit_once(") ")?.1.split(' ');
        let parent = Task { id: fields.nth(1)?.parse().ok()? };
        Some((parent, self.boot + self.tick * fields.nth(17)?.parse::<u64>().ok()?))
    }
}

fn program(task: Task) -> Program {
    let words = task.file("cmdline").unwrap_or_default();
    let words = words.split_terminator('\0').map(Into::into).collect();
    Program { path: task.link("exe").unwrap_or_default(), words }
}

/// The number on the line that starts with `key`.
fn value<N: std::str::FromStr>(lines: &str, key: &str) -> Option<N> {
    lines.lines().find_map(|line| line.strip_prefix(key)?.trim().parse().ok())
}
