//! A map that forgets what has not been used lately; see [`Recent`].

use std::mem;

use rustc_hash::FxHashMap;

/// It holds between one and two times its room. Keys are digests, which need no further hashing.
#[derive(Debug)]
pub struct Recent<V> {
    young: FxHashMap<u128, (V, usize)>,
    old: FxHashMap<u128, (V, usize)>,
    used: usize,
    room: usize,
}

impl<V: Clone> Recent<V> {
    pub fn new(room: usize) -> Self {
        Self { young: FxHashMap::default(), old: FxHashMap::default(), used: 0, room }
    }

    pub fn get(&mut self, key: u128) -> Option<V> {
        if let Some((value, size)) = self.old.remove(&key) {
            self.insert(key, value, size);
        }
        self.young.get(&key).map(|(value, _)| value.clone())
    }

    pub fn insert(&mut self, key: u128, value: V, size: usize) {
        if self.used + size > self.room {
            (self.old, self.used) = (mem::take(&mut self.young), 0);
        }
        self.used += size;
        self.old.remove(&key);
        self.young.insert(key, (value, size));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_used_stays_and_the_rest_is_bounded() {
        let mut recent = Recent::new(10);
        for key in 0..100 {
            recent.insert(key, key, 1);
            assert_eq!(recent.get(0), Some(0));
            assert!(recent.young.len() + recent.old.len() <= 20);
        }
        assert_eq!((recent.get(1), recent.get(99)), (None, Some(99)));
    }
}
