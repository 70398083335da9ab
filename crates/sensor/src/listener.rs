//! Takes held calls from the kernel, and answers them; start at [`Listener`].

#![expect(unsafe_code, reason = "the listener is worked through `ioctl`")]

use std::mem;
use std::os::fd::{AsRawFd, OwnedFd};
use std::sync::atomic::Ordering::Relaxed;

use nix::errno::Errno;

use crate::Task;
use crate::board::Board;

/// `SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP`, of Linux 6.6: the caller and its judge share a core, which
/// spares each call two wakings of another.
const SAME_CORE: libc::c_ulong = 1;

#[derive(Debug)]
pub(crate) struct Listener {
    pub(crate) descriptor: OwnedFd,
    pub(crate) board: &'static Board,
}

/// A system call whose thread waits for an answer.
#[derive(Clone, Copy, Debug)]
pub struct Held {
    pub task: Task,
    pub(crate) id: u64,
    pub(crate) architecture: u32,
    pub(crate) number: i32,
    pub(crate) arguments: [u64; 6],
}

impl Listener {
    pub(crate) fn new(descriptor: OwnedFd, board: &'static Board) -> Self {
        // SAFETY: it takes its flags by value.
        unsafe {
            libc::ioctl(descriptor.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS, SAME_CORE)
        };
        Self { descriptor, board }
    }

    /// Waits for the next. There is none if its thread has given up meanwhile.
    pub(crate) fn take(&self) -> Option<Held> {
        // SAFETY: it is plain numbers, and the kernel wants them zero.
        let mut call: libc::seccomp_notif = unsafe { mem::zeroed() };
        // SAFETY: this request writes one `seccomp_notif`.
        unsafe { self.request(libc::SECCOMP_IOCTL_NOTIF_RECV, &mut call) }.ok()?;
        _ = self.board.first.compare_exchange(0, call.id, Relaxed, Relaxed);
        self.board.latest.store(call.id, Relaxed);
        Some(Held {
            task: Task { id: call.pid.cast_signed() },
            id: call.id,
            architecture: call.data.arch,
            number: call.data.nr,
            arguments: call.data.args,
        })
    }

    /// Lets the call go on, or fails it. It may be gone already.
    pub(crate) fn answer(&self, id: u64, is_allowed: bool) {
        let go_on = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE.try_into().unwrap_or_default();
        let (error, flags) = if is_allowed { (0, go_on) } else { (-libc::EPERM, 0) };
        let mut answer = libc::seccomp_notif_resp { id, val: 0, error, flags };
        // SAFETY: this request reads one `seccomp_notif_resp`.
        let mut send = || unsafe { self.request(libc::SECCOMP_IOCTL_NOTIF_SEND, &mut answer) };
        while send() == Err(Errno::EINTR) {}
    }

    /// Whether its thread still waits.
    pub(crate) fn holds(&self, mut id: u64) -> bool {
        // SAFETY: this request reads one id.
        unsafe { self.request(libc::SECCOMP_IOCTL_NOTIF_ID_VALID, &mut id) }.is_ok()
    }

    /// `T` must be what the request reads or writes.
    unsafe fn request<T>(&self, request: libc::Ioctl, argument: &mut T) -> Result<(), Errno> {
        // SAFETY: the caller vouches for the type, and the reference for the memory.
        let outcome =
            unsafe { libc::ioctl(self.descriptor.as_raw_fd(), request, &raw mut *argument) };
        Errno::result(outcome).map(drop)
    }
}
