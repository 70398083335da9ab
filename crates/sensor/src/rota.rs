//! Shares held calls among threads; start at [`Rota::next`].
//!
//! The kernel wakes every thread that waits on a listener, so only one does, and it judges what it
//! takes. A spare steps in once none has been taken for a millisecond, so that a script or a slow
//! disk holds up only the call that it is about.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, Thread};
use std::time::Duration;

use crate::Held;
use crate::listener::Listener;

const STALL: Duration = Duration::from_millis(1);

#[derive(Debug)]
pub struct Rota {
    pub(crate) listener: Listener,
    is_waiting: AtomicBool,
    taken: AtomicU64,
    /// Held by the spare whose turn it is.
    watch: Mutex<()>,
    /// That spare, while there is nothing to watch.
    asleep: Mutex<Option<Thread>>,
    /// Calls that came to a thread with old rules.
    passed_on: Mutex<Vec<Held>>,
}

impl Rota {
    pub(crate) fn new(listener: Listener) -> Self {
        let (is_waiting, taken, watch, asleep, passed_on) = Default::default();
        Self { listener, is_waiting, taken, watch, asleep, passed_on }
    }

    /// Waits for a call, which must then be [answered](Self::answer). There is none once the thread
    /// is relieved.
    pub fn next(&self, is_relieved: &dyn Fn() -> bool) -> Option<Held> {
        while !is_relieved() {
            if self.is_waiting.swap(true, SeqCst) {
                self.stand_by(is_relieved);
                continue;
            }
            let passed_on = locked(&self.passed_on).pop();
            let held = passed_on.or_else(|| self.listener.take());
            let is_mine = !is_relieved();
            if !is_mine {
                locked(&self.passed_on).extend(held);
            }
            self.taken.fetch_add(1, SeqCst);
            self.is_waiting.store(false, SeqCst);
            locked(&self.asleep).take().inspect(Thread::unpark);
            match held {
                Some(_) if is_mine => return held,
                // With no process left, the kernel does not wait.
                _ => thread::sleep(STALL / 10),
            }
        }
        None
    }

    /// Lets the call go on, or fails it with `EPERM`.
    pub fn answer(&self, held: &Held, is_allowed: bool) {
        self.listener.answer(held.id, is_allowed);
    }

    /// Whether its thread is still there.
    pub fn holds(&self, held: &Held) -> bool {
        self.listener.holds(held.id)
    }

    /// What the keeper does with calls if this process dies.
    pub fn set_fails_closed(&self, fails_closed: bool) {
        self.listener.board.fails_closed.store(fails_closed, SeqCst);
    }

    /// Returns when nobody has been taking calls for a while.
    fn stand_by(&self, is_relieved: &dyn Fn() -> bool) {
        let _turn = locked(&self.watch);
        while !is_relieved() {
            let taken = self.taken.load(SeqCst);
            thread::sleep(STALL);
            if self.taken.load(SeqCst) != taken {
                continue;
            }
            *locked(&self.asleep) = Some(thread::current());
            if !self.is_waiting.load(SeqCst) {
                return;
            }
            thread::park();
        }
    }
}

pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
