//! Answers what a worker asks during one run; start at [`Answers`].

use std::time::Instant;

use picket_history::Graph;
use picket_history::search::Index;
use serde::Serialize;
use serde_json::json;

use crate::protocol::{Change, Question, Reply};
use crate::store::Store;
use crate::{Failure, LIMITS, Scanned, Scanner, StoreError, Stores, history};

pub(crate) const NO_SCANNER: &str = "no scanner is set up";

/// What only some hosts have.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Extras<'a> {
    pub(crate) index: Option<&'a Index>,
    pub(crate) scanner: Option<&'a Scanner>,
}

pub(crate) struct Answers<'a> {
    rule: &'a str,
    graph: &'a mut Graph,
    extras: Extras<'a>,
    stores: &'a mut Stores,
    /// The rule's, from its first use.
    store: Option<Store>,
    deadline: Instant,
}

impl<'a> Answers<'a> {
    pub(crate) fn new(
        rule: &'a str,
        graph: &'a mut Graph,
        extras: Extras<'a>,
        stores: &'a mut Stores,
        deadline: Instant,
    ) -> Self {
        Self { rule, graph, extras, stores, store: None, deadline }
    }

    pub(crate) fn reply(&mut self, question: Question) -> Reply {
        let stored = match question {
            Question::History(query) => {
                return history::look_up(self.graph, self.extras.index, &query);
            }
            Question::Scan(scan) => {
                let scanner = self.extras.scanner.ok_or_else(|| Failure::error(NO_SCANNER));
                let outcome = scanner.and_then(|it| it.scan(&scan, self.deadline));
                return reply(outcome.unwrap_or_else(|failure| Scanned::failed(failure.message)));
            }
            Question::Chain { root, steps } => {
                return reply(self.graph.finish_chain(&root, &steps));
            }
            Question::Store(change) => self.change(change),
            Question::Level(None) => self.stores.integrity_level(self.deadline).map(reply),
            Question::Level(Some(level)) => {
                self.stores.set_integrity_level(level, self.deadline).map(|()| reply(true))
            }
        };
        stored.map_err(|error| error.to_string())?
    }

    /// Saves and unlocks the store, if the run used it.
    pub(crate) fn finish(self) -> Result<(), StoreError> {
        self.store.map_or(Ok(()), |store| self.stores.close(store))
    }

    fn change(&mut self, change: Change) -> Result<Reply, StoreError> {
        let store = match &mut self.store {
            Some(store) => store,
            closed => closed.insert(self.stores.open(Some(self.rule), self.deadline)?),
        };
        match change {
            Change::Get(key) => return Ok(reply(store.get(&key))),
            Change::Keys => return Ok(reply(store.keys())),
            Change::Usage => {
                let (bytes, limit) = (store.bytes(), LIMITS.store_bytes);
                let free = limit.saturating_sub(bytes);
                return Ok(reply(json!({"bytes": bytes, "limit": limit, "free": free})));
            }
            Change::Set(key, value) => store.set(key, value)?,
            Change::Delete(key) => store.delete(&key),
            Change::Reset => store.reset(),
        }
        Ok(reply(true))
    }
}

pub(crate) fn reply(value: impl Serialize) -> Reply {
    serde_json::value::to_raw_value(&value).map_err(|error| error.to_string())
}
