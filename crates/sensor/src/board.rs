//! What the keeper must know if the supervisor dies without a word; start at [`Board`].

use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU64};
use std::{io, ptr};

/// A page that both processes have.
#[derive(Debug)]
pub(crate) struct Board {
    /// The ids of the first and of the latest call that the supervisor has taken. They count up.
    pub(crate) first: AtomicU64,
    pub(crate) latest: AtomicU64,
    /// What `on_error` says.
    pub(crate) fails_closed: AtomicBool,
    /// Its process id, or 0 until it has started.
    pub(crate) agent: AtomicI32,
}

impl Board {
    #[expect(unsafe_code, reason = "memory that outlives a process is a mapping")]
    pub(crate) fn shared() -> io::Result<&'static Self> {
        let (access, kind) =
            (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_SHARED | libc::MAP_ANON);
        // SAFETY: a new mapping touches no memory that is in use.
        let page = unsafe { libc::mmap(ptr::null_mut(), size_of::<Self>(), access, kind, -1, 0) };
        if page == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: it is aligned and never unmapped, and zeros are valid for these atomics.
        Ok(unsafe { &*page.cast() })
    }
}
