//! How often each rule's script has failed in hooks, for the doctor; start at [`Tally`].

use std::time::{Duration, Instant};

use picket_event::text::preview;
use serde::{Deserialize, Serialize};

use crate::{Failure, StoreError, Stores};

/// Of the keys in the host's own store.
const PREFIX: &str = "failures/";
/// A hook does not wait long just to count.
const PATIENCE: Duration = Duration::from_millis(100);

/// One rule's failures, whatever its `on_error` and `on_timeout` made of them.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Eq, Serialize)]
pub struct Tally {
    pub errors: u64,
    pub timeouts: u64,
    /// The latest, and its time in nanoseconds since 1970.
    pub last: String,
    pub last_time: i64,
}

impl Stores {
    pub fn count(&mut self, rule: &str, failure: &Failure, time: i64) -> Result<(), StoreError> {
        let (mut store, key) =
            (self.open(None, Instant::now() + PATIENCE)?, format!("{PREFIX}{rule}"));
        let before = store.get(&key).and_then(|it| serde_json::from_str(it.get()).ok());
        let Tally { errors, timeouts, .. } = before.unwrap_or_default();
        let tally = Tally {
            errors: errors + u64::from(!failure.is_timeout),
            timeouts: timeouts + u64::from(failure.is_timeout),
            last: preview(&failure.to_string()),
            last_time: time,
        };
        store.set(key, serde_json::value::to_raw_value(&tally).map_err(std::io::Error::from)?)?;
        self.close(store)
    }

    /// By the rule's id. It creates nothing.
    pub fn tallies(&self) -> Result<Vec<(String, Tally)>, StoreError> {
        let tallies = self.hosts_own()?.into_iter().filter_map(|(key, value)| {
            Some((key.strip_prefix(PREFIX)?.to_owned(), serde_json::from_str(value.get()).ok()?))
        });
        Ok(tallies.collect())
    }
}
