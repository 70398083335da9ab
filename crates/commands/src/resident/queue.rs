//! Hands requests to the threads that judge them, and keeps each session in order; start at [`Queue`].
//!
//! Which sessions a request is about is known only once it is decoded, so a session cannot be given
//! to a thread. Any thread decodes any request, and then waits for the earlier ones that share a
//! session with it.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::num::NonZero;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use super::locked;

/// If no job is taken for so long, those in hand may be waiting for a script, and another thread
/// joins in. Sooner, it would only take a core from one whose caches are warm.
const STALL: Duration = Duration::from_millis(1);

/// Jobs in the order of their arrival. Whoever adds them bounds their number.
#[derive(Debug)]
pub(crate) struct Queue<T> {
    state: Mutex<State<T>>,
    has_work: Condvar,
    has_moved: Condvar,
    cores: usize,
}

#[derive(Debug)]
struct State<T> {
    waiting: VecDeque<T>,
    /// The jobs that are being worked on, by number, with their sessions once those are known.
    taken: BTreeMap<u64, Option<BTreeSet<u64>>>,
    next_number: u64,
    crew: Crew,
    /// How many threads wait for a job, and for other jobs to move on. A signal is a system call
    /// even if nobody hears it.
    idle: usize,
    following: usize,
    /// Whether an idle thread has been called and has yet to come. It calls the next, if need be.
    is_called: bool,
    /// Whether a thread looks out for a stall.
    is_watched: bool,
}

type Locked<'q, T> = MutexGuard<'q, State<T>>;

/// The threads that work with one load of the rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Crew(pub(crate) u64);

/// A job's place in the order, which it keeps until this is dropped.
#[derive(Debug)]
pub(crate) struct Turn<'q, T> {
    queue: &'q Queue<T>,
    number: u64,
}

impl<T> Queue<T> {
    pub(crate) fn new() -> Self {
        let state = State {
            waiting: VecDeque::new(),
            taken: BTreeMap::new(),
            next_number: 0,
            crew: Crew(0),
            idle: 0,
            following: 0,
            is_called: false,
            is_watched: false,
        };
        let (has_work, has_moved) = Default::default();
        let cores = thread::available_parallelism().map_or(1, NonZero::get).max(2);
        Self { state: Mutex::new(state), has_work, has_moved, cores }
    }

    pub(crate) fn push(&self, job: T) {
        let mut state = self.state();
        state.waiting.push_back(job);
        self.call_for_help(state);
    }

    /// The crew that gets every job from now on. The one before it finishes what it has taken.
    pub(crate) fn change_crew(&self) -> Crew {
        let mut state = self.state();
        state.crew.0 += 1;
        self.has_work.notify_all();
        state.crew
    }

    /// Waits until every job is done, and tells whether they were in time.
    pub(crate) fn empties_within(&self, patience: Duration) -> bool {
        let is_busy = |it: &mut State<T>| !(it.waiting.is_empty() && it.taken.is_empty());
        let mut state = self.state();
        state.following += 1;
        self.has_moved.wait_timeout_while(state, patience, is_busy).is_ok_and(
            |(mut state, wait)| {
                state.following -= 1;
                !wait.timed_out()
            },
        )
    }

    /// Waits for the next job. There is none once the crew has been relieved.
    pub(crate) fn take(&self, crew: Crew) -> Option<(T, Turn<'_, T>)> {
        let mut state = self.state();
        if state.waiting.is_empty() {
            state = self.rest(state, crew);
        }
        let job = (state.crew == crew).then(|| state.waiting.pop_front()).flatten();
        let number = state.next_number;
        if job.is_some() {
            state.next_number += 1;
            state.taken.insert(number, None);
        }
        self.call_for_help(state);
        job.map(|job| (job, Turn { queue: self, number }))
    }

    /// Returns when this thread is needed. With a job on every core, that is only once those stall.
    fn rest<'q>(&'q self, mut state: Locked<'q, T>, crew: Crew) -> Locked<'q, T> {
        while state.crew == crew {
            if !self.needs_a_thread(&state) {
                state.idle += 1;
                state = self.has_work.wait(state).unwrap_or_else(PoisonError::into_inner);
                (state.idle, state.is_called) = (state.idle - 1, false);
            } else if state.taken.len() < self.cores {
                break;
            } else {
                let number = state.next_number;
                state.is_watched = true;
                drop(state);
                thread::sleep(STALL);
                state = self.state();
                state.is_watched = false;
                if state.next_number == number {
                    break;
                }
            }
        }
        state
    }

    fn needs_a_thread(&self, state: &State<T>) -> bool {
        !state.waiting.is_empty() && (state.taken.len() < self.cores || !state.is_watched)
    }

    fn call_for_help(&self, mut state: Locked<'_, T>) {
        if !state.is_called && state.idle > 0 && self.needs_a_thread(&state) {
            state.is_called = true;
            drop(state);
            self.has_work.notify_one();
        }
    }

    fn tell_followers(&self, state: &State<T>) {
        if state.following > 0 {
            self.has_moved.notify_all();
        }
    }

    fn state(&self) -> Locked<'_, T> {
        locked(&self.state)
    }
}

impl<T> Turn<'_, T> {
    /// Waits until no earlier job can be about any of these sessions.
    pub(crate) fn wait_for(&self, sessions: &BTreeSet<u64>) {
        let mut state = self.queue.state();
        state.taken.insert(self.number, Some(sessions.clone()));
        self.queue.tell_followers(&state);
        state.following += 1;
        let waited = self.queue.has_moved.wait_while(state, |state| {
            let mut earlier = state.taken.range(..self.number).map(|(_, theirs)| theirs);
            earlier.any(|theirs| theirs.as_ref().is_none_or(|it| !it.is_disjoint(sessions)))
        });
        waited.unwrap_or_else(PoisonError::into_inner).following -= 1;
    }
}

impl<T> Drop for Turn<'_, T> {
    fn drop(&mut self) {
        let mut state = self.queue.state();
        state.taken.remove(&self.number);
        self.queue.tell_followers(&state);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn each_session_keeps_its_order_on_any_number_of_threads() {
        let (queue, done) = (Queue::new(), Mutex::new(Vec::new()));
        (0..2000_u64).for_each(|job| queue.push(job));
        let crew = queue.change_crew();
        assert!(!queue.empties_within(Duration::ZERO));
        let work = || {
            while let Some((job, turn)) = queue.take(crew) {
                thread::yield_now();
                turn.wait_for(&[job % 3].into());
                done.lock().unwrap().push(job);
            }
        };
        thread::scope(|scope| {
            (0..8).for_each(|_| drop(scope.spawn(work)));
            assert!(queue.empties_within(Duration::MAX));
            queue.change_crew();
        });
        let done = done.into_inner().unwrap();
        assert_eq!(done.len(), 2000);
        assert!((0..3).all(|session| done.iter().filter(|job| *job % 3 == session).is_sorted()));
    }

    #[test]
    fn idle_threads_join_in_when_jobs_stall() {
        let (queue, together) = (Queue::new(), Barrier::new(4));
        let crew = queue.change_crew();
        let work = || {
            while let Some(_job) = queue.take(crew) {
                together.wait();
            }
        };
        thread::scope(|scope| {
            (0..4).for_each(|_| drop(scope.spawn(work)));
            let is_done = (0..100).all(|_| {
                (0..4).for_each(|job| queue.push(job));
                queue.empties_within(Duration::from_mins(1))
            });
            queue.change_crew();
            assert!(is_done);
        });
    }

    #[test]
    fn another_session_does_not_wait_and_a_relieved_crew_gets_no_job() {
        let queue = Queue::new();
        (1..=3).for_each(|job| queue.push(job));
        let old = queue.change_crew();
        let (first, second) = (queue.take(old).unwrap(), queue.take(old).unwrap());
        first.1.wait_for(&[1].into());
        second.1.wait_for(&[2].into());
        let new = queue.change_crew();
        assert!(queue.take(old).is_none());
        assert_eq!(queue.take(new).unwrap().0, 3);
    }
}
