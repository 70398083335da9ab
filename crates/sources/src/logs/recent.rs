//! Remembers a bounded number of things by name; see [`Recent`].

use std::collections::VecDeque;
use std::hash::Hash;

use crate::context::digest;

/// How many are remembered before the oldest is forgotten.
pub(super) const CAPACITY: usize = 1024;

/// Values under the digests of their keys, so that a long key costs no memory. A key may be there
/// more than once, and the latest is found first.
#[derive(Debug)]
pub(super) struct Recent<T>(VecDeque<(u64, T)>);

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

impl<T> Recent<T> {
    pub(super) fn add(&mut self, key: impl Hash, value: T) {
        if self.0.len() == CAPACITY {
            self.0.pop_front();
        }
        self.0.push_back((digest(key), value));
    }

    pub(super) fn get(&mut self, key: impl Hash) -> Option<&mut T> {
        self.find(key).map(|index| &mut self.0[index].1)
    }

    pub(super) fn take(&mut self, key: impl Hash) -> Option<T> {
        self.find(key).and_then(|index| self.0.remove(index)).map(|(_, value)| value)
    }

    pub(super) fn retain(&mut self, keep: impl Fn(&T) -> bool) {
        self.0.retain(|(_, value)| keep(value));
    }

    fn find(&self, key: impl Hash) -> Option<usize> {
        let wanted = digest(key);
        self.0.iter().rposition(|(key, _)| *key == wanted)
    }
}
