//! The system calls that are held, and what their arguments mean; see [`CALLS`].

use libc::c_long;

/// A path among the arguments: the place of its folder's descriptor, if it has one, and its own.
#[derive(Clone, Copy, Debug)]
pub(crate) struct At(pub(crate) Option<usize>, pub(crate) usize);

/// What a call does. Each number is the place of an argument.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Shape {
    Open {
        at: At,
        flags: Flags,
    },
    /// A device or a symbolic link.
    Make(At),
    MakeFolder(At),
    Link {
        old: At,
        new: At,
    },
    Remove(At),
    Rename {
        old: At,
        new: At,
        flags: Option<usize>,
    },
    Exec {
        at: At,
        words: usize,
    },
    /// The address's length comes after it.
    Connect {
        address: usize,
    },
    /// The address is in a header, of which there may be several.
    Send {
        count: Option<usize>,
    },
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Flags {
    In(usize),
    /// At the start of the structure that this argument points to.
    Behind(usize),
    Always(i32),
}

const PLAIN: At = At(None, 0);
const FIRST: At = At(Some(0), 1);
const SECOND: At = At(Some(2), 3);

pub(crate) const CALLS: &[(c_long, Shape)] = &[
    (libc::SYS_openat, Shape::Open { at: FIRST, flags: Flags::In(2) }),
    (libc::SYS_openat2, Shape::Open { at: FIRST, flags: Flags::Behind(2) }),
    (libc::SYS_truncate, Shape::Open { at: PLAIN, flags: Flags::Always(REPLACE) }),
    (libc::SYS_mkdirat, Shape::MakeFolder(FIRST)),
    (libc::SYS_mknodat, Shape::Make(FIRST)),
    (libc::SYS_symlinkat, Shape::Make(At(Some(1), 2))),
    (libc::SYS_linkat, Shape::Link { old: FIRST, new: SECOND }),
    (libc::SYS_unlinkat, Shape::Remove(FIRST)),
    (libc::SYS_renameat, Shape::Rename { old: FIRST, new: SECOND, flags: None }),
    (libc::SYS_renameat2, Shape::Rename { old: FIRST, new: SECOND, flags: Some(4) }),
    (libc::SYS_execve, Shape::Exec { at: PLAIN, words: 1 }),
    (libc::SYS_execveat, Shape::Exec { at: FIRST, words: 2 }),
    (libc::SYS_connect, Shape::Connect { address: 1 }),
    (libc::SYS_sendto, Shape::Connect { address: 4 }),
    (libc::SYS_sendmsg, Shape::Send { count: None }),
    (libc::SYS_sendmmsg, Shape::Send { count: Some(2) }),
];

/// The older forms, which later architectures do without.
#[cfg(target_arch = "x86_64")]
const OLDER: &[(c_long, Shape)] = &[
    (libc::SYS_open, Shape::Open { at: PLAIN, flags: Flags::In(1) }),
    (libc::SYS_creat, Shape::Open { at: PLAIN, flags: Flags::Always(REPLACE | libc::O_CREAT) }),
    (libc::SYS_mkdir, Shape::MakeFolder(PLAIN)),
    (libc::SYS_mknod, Shape::Make(PLAIN)),
    (libc::SYS_symlink, Shape::Make(At(None, 1))),
    (libc::SYS_link, Shape::Link { old: PLAIN, new: At(None, 1) }),
    (libc::SYS_unlink, Shape::Remove(PLAIN)),
    (libc::SYS_rmdir, Shape::Remove(PLAIN)),
    (libc::SYS_rename, Shape::Rename { old: PLAIN, new: At(None, 1), flags: None }),
];
#[cfg(not(target_arch = "x86_64"))]
const OLDER: &[(c_long, Shape)] = &[];

/// The `AUDIT_ARCH` of this build, if the table is known to be whole for it.
pub(crate) const ARCHITECTURE: Option<u32> = if cfg!(target_arch = "x86_64") {
    Some(0xC000_003E)
} else if cfg!(target_arch = "aarch64") {
    Some(0xC000_00B7)
} else {
    None
};

const REPLACE: i32 = libc::O_WRONLY | libc::O_TRUNC;
/// An open with one of these gives no file's content.
pub(crate) const NO_CONTENT: i32 = libc::O_DIRECTORY | libc::O_PATH;

pub(crate) fn rows() -> impl Iterator<Item = &'static (c_long, Shape)> {
    CALLS.iter().chain(OLDER)
}
