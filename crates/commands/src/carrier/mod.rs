//! What the gateway and the HTTPS proxy both carry traffic with; start at [`Carrier`].
//!
//! Each of them decides who may ask and where a request goes. From there on the way is the same: the
//! [`body`] is read, judged for a [`model`] and sent [`upstream`], and the answer comes back whole or
//! as a [`stream`].

pub(crate) mod body;
pub(crate) mod dialer;
mod eventstream;
pub(crate) mod model;
pub(crate) mod refusal;
pub(crate) mod stream;
pub(crate) mod upstream;

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

use tokio::sync::Semaphore;

use self::upstream::Client;
use crate::resident::desk::Desk;

/// What Anthropic's API takes.
const BODY_BYTES: usize = 32 << 20;
/// The bodies that are held at once may take so many times the largest.
const HELD_BODIES: usize = 16;

pub(crate) struct Carrier {
    pub(crate) desk: Arc<Desk>,
    pub(crate) client: Client,
    pub(crate) limits: Limits,
    /// How many are open.
    pub(crate) streams: AtomicU64,
    /// A permit for each byte of the bodies that may be held.
    room: Arc<Semaphore>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub(crate) hold_back: usize,
    pub(crate) body_bytes: usize,
    /// How long a client may take to send a body.
    pub(crate) body_time: Duration,
    /// How long an upstream may say nothing.
    pub(crate) silence: Duration,
}

impl Carrier {
    pub(crate) fn new(desk: Arc<Desk>, client: Client, limits: Limits) -> Arc<Self> {
        let room = Arc::new(Semaphore::new(limits.body_bytes.max(BODY_BYTES) * HELD_BODIES));
        Arc::new(Self { desk, client, limits, streams: AtomicU64::default(), room })
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            hold_back: 1 << 10,
            body_bytes: BODY_BYTES,
            body_time: Duration::from_mins(1),
            silence: Duration::from_mins(10),
        }
    }
}

/// Each stream takes two descriptors, and the usual limit is 1,024.
pub(crate) fn raise_file_limit() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        let maximum = getrlimit(Resource::Nofile).maximum;
        _ = setrlimit(Resource::Nofile, Rlimit { current: maximum.or(Some(10_240)), maximum });
    }
}
