//! Tells how far the clock has been set back; start at [`Reading`].
//!
//! A length of time cannot be kept as its end alone, or it would grow by whatever the clock loses.

use std::fs;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// A hook reads the clock some seconds before it has a file's lock.
const SLACK_SECONDS: i64 = 10;

/// The clocks at one moment, in seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Reading {
    /// Since 1970.
    wall: i64,
    /// A digest of the boot's id, and the time since then, which nobody can set. Linux tells them.
    uptime: Option<(u64, i64)>,
}

impl Reading {
    pub(crate) fn at(wall: i64) -> Self {
        let uptime = || {
            let boot = xxh3_64(&fs::read("/proc/sys/kernel/random/boot_id").ok()?);
            Some((boot, fs::read_to_string("/proc/uptime").ok()?.split('.').next()?.parse().ok()?))
        };
        Self { wall, uptime: uptime() }
    }

    /// The least that the clock has lost since then. Across boots, no time is known to have passed.
    pub(crate) fn lost_since(self, earlier: Self) -> Option<i64> {
        let passed = match (earlier.uptime, self.uptime) {
            (Some((boot, then)), Some((same, now))) if boot == same => now.saturating_sub(then),
            _ => 0,
        };
        let lost = earlier.wall.saturating_add(passed).saturating_sub(self.wall);
        (lost > SLACK_SECONDS).then_some(lost)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_that_has_passed_in_one_boot_counts_as_lost_too() {
        let earlier = Reading { wall: 5000, uptime: Some((1, 100)) };
        let lost = |wall, uptime| Reading { wall, uptime }.lost_since(earlier);
        assert_eq!([5600, 5595, 9000].map(|wall| lost(wall, Some((1, 700)))), [None; 3]);
        assert_eq!([5000, 4000].map(|wall| lost(wall, Some((1, 700)))), [Some(600), Some(1600)]);
        assert_eq!([lost(5000, Some((2, 700))), lost(4000, None)], [None, Some(1000)]);
    }
}
