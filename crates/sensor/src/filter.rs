//! The kernel's side: a program that says which calls to hold; start at [`install`].

use std::io;
use std::mem::offset_of;
use std::os::fd::{FromRawFd, OwnedFd};

use libc::{BPF_JEQ, BPF_JGE, BPF_JSET, seccomp_data, sock_filter};

use crate::table::{self, ARCHITECTURE, Flags, NO_CONTENT, Shape};

const HOLD: u32 = libc::SECCOMP_RET_USER_NOTIF;
const ALLOW: u32 = libc::SECCOMP_RET_ALLOW;
const ABSENT: u32 = libc::SECCOMP_RET_ERRNO | libc::ENOSYS.cast_unsigned();
/// From here on, the numbers are those of the x32 interface.
const X32: u32 = 0x4000_0000;

/// Puts the calling thread, and all that it starts from now on, under the filter.
#[expect(unsafe_code, reason = "no safe wrapper gives the listener")]
pub(crate) fn install() -> io::Result<OwnedFd> {
    let mut code = program(ARCHITECTURE.ok_or(io::ErrorKind::Unsupported)?);
    let len = code.len().try_into().map_err(io::Error::other)?;
    let program = libc::sock_fprog { len, filter: code.as_mut_ptr() };
    nix::sys::prctl::set_no_new_privs()?;
    // Without `SPEC_ALLOW`, some kernels slow all that runs under a filter.
    let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    // Since Linux 5.19, a call that is being judged can be kept from starting again on a signal.
    for flags in [flags | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, flags] {
        // SAFETY: `program` and its code outlive the call, which copies them.
        let listener = unsafe {
            libc::syscall(
                libc::SYS_seccomp,
                libc::SECCOMP_SET_MODE_FILTER,
                flags,
                &raw const program,
            )
        };
        if let Ok(listener @ 0..) = i32::try_from(listener) {
            // SAFETY: the call has just made it, and nothing else has it.
            return Ok(unsafe { OwnedFd::from_raw_fd(listener) });
        }
    }
    Err(io::Error::last_os_error())
}

fn program(architecture: u32) -> Vec<sock_filter> {
    let mut code = vec![
        load(offset_of!(seccomp_data, arch)),
        jump(BPF_JEQ, architecture, 1, 0),
        give(HOLD),
        load(offset_of!(seccomp_data, nr)),
        jump(BPF_JGE, X32, 0, 1),
        give(ABSENT),
    ];
    let mut add = |number: libc::c_long, body: &[sock_filter]| {
        let (number, length) = (number.try_into(), body.len().try_into());
        code.push(jump(BPF_JEQ, number.unwrap_or_default(), 0, length.unwrap_or_default()));
        code.extend(body);
    };
    for (number, shape) in table::rows() {
        let unless = |place, test, value| {
            // The lower half, on the architectures of the table.
            let argument = load(offset_of!(seccomp_data, args) + place * size_of::<u64>());
            vec![argument, jump(test, value, 0, 1), give(ALLOW), give(HOLD)]
        };
        let body = match *shape {
            Shape::Open { flags: Flags::In(place), .. } => {
                unless(place, BPF_JSET, NO_CONTENT.cast_unsigned())
            }
            Shape::Connect { address } => unless(address + 1, BPF_JEQ, 0),
            _ => vec![give(HOLD)],
        };
        add(*number, &body);
    }
    // A ring opens files and connects with no system call. Its users do without where it is absent.
    add(libc::SYS_io_uring_setup, &[give(ABSENT)]);
    code.push(give(ALLOW));
    code
}

fn load(offset: usize) -> sock_filter {
    step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, offset.try_into().unwrap_or_default(), 0, 0)
}

fn jump(test: u32, value: u32, if_true: u8, if_false: u8) -> sock_filter {
    step(libc::BPF_JMP | test | libc::BPF_K, value, if_true, if_false)
}

fn give(outcome: u32) -> sock_filter {
    step(libc::BPF_RET | libc::BPF_K, outcome, 0, 0)
}

fn step(code: u32, k: u32, jt: u8, jf: u8) -> sock_filter {
    sock_filter { code: code.try_into().unwrap_or_default(), jt, jf, k }
}
