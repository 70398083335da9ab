//! What the commands that stay running have in common: a [`server`], rules that [`reload`], and an
//! [`output`].

pub(crate) mod desk;
pub(crate) mod output;
pub(crate) mod queue;
pub(crate) mod reload;
pub(crate) mod sender;
pub(crate) mod server;

use std::sync::{Mutex, MutexGuard, PoisonError};

use self::output::Output;

/// What all the threads of such a command work with.
pub(crate) trait Resident: Send + Sync + 'static {
    fn output(&self) -> &Output;
}

/// What a lock guards here stays usable after a panic.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
