//! What one run of a script may cost; start at [`LIMITS`].

use std::time::Duration;

/// Past a limit of time or steps a run is a timeout, and past any other an error. Printed text, a
/// chain and an HTTP answer are cut instead.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub event_time: Duration,
    pub periodic_time: Duration,
    pub replay_time: Duration,
    /// Turns of loops, and calls.
    pub steps: u64,
    pub call_depth: usize,
    pub source_bytes: usize,
    /// Of the script's values. It is tested between steps.
    pub value_bytes: usize,
    /// Of the whole worker. It is tested at each allocation.
    pub process_bytes: usize,
    pub printed_lines: usize,
    /// Also of a reason.
    pub printed_bytes: usize,
    /// Of the keys and compact JSON in one rule's store.
    pub store_bytes: usize,
    /// Later ones are only counted.
    pub chain_steps: usize,
    pub json_depth: usize,
    /// What is read of an HTTP answer.
    pub answer_bytes: u64,
}

pub const LIMITS: Limits = Limits {
    event_time: Duration::from_secs(30),
    periodic_time: Duration::from_secs(25),
    replay_time: Duration::from_secs(20),
    steps: 10_000_000,
    call_depth: 100,
    source_bytes: 256 << 10,
    value_bytes: 64 << 20,
    process_bytes: 256 << 20,
    printed_lines: 1_000,
    printed_bytes: 64 << 10,
    store_bytes: 1 << 20,
    chain_steps: 256,
    json_depth: 128,
    answer_bytes: 1 << 20,
};
