//! What can be learnt of a thread from outside; start at [`Task`].

use std::fs::{self, File};
use std::io::{IoSliceMut, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;

use nix::sys::socket::getsockopt;
use nix::sys::socket::sockopt::PeerCredentials;
use nix::sys::uio::{RemoteIoVec, process_vm_readv};
use nix::unistd::Pid;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{PidfdFlags, PidfdGetfdFlags, pidfd_getfd, pidfd_open};

use crate::Unreadable;

/// No page is smaller, and the next one may not be there.
const PAGE: usize = 4096;
/// Most texts are shorter.
const FIRST_READ: usize = 256;
/// The kernel takes no longer argument, and less than that for all of them.
const TEXT_BYTES: usize = 32 * PAGE;
const WORDS_BYTES: usize = 6 << 20;

/// A thread, by its id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Task {
    pub id: i32,
}

impl Task {
    pub(crate) fn read(self, address: u64, into: &mut [u8]) -> Result<(), Unreadable> {
        let from = RemoteIoVec { base: usize::try_from(address).unwrap_or(0), len: into.len() };
        match process_vm_readv(Pid::from_raw(self.id), &mut [IoSliceMut::new(into)], &[from]) {
            Ok(length) if length == from.len => Ok(()),
            _ => Err(Unreadable::Memory),
        }
    }

    pub(crate) fn number(self, address: u64) -> Result<u64, Unreadable> {
        let mut bytes = [0; 8];
        self.read(address, &mut bytes).map(|()| u64::from_ne_bytes(bytes))
    }

    /// The bytes up to a zero. A null pointer gives none.
    pub(crate) fn text(self, address: u64) -> Result<Vec<u8>, Unreadable> {
        let mut text = Vec::new();
        while address != 0 && text.len() < TEXT_BYTES {
            let (start, at) = (text.len(), address.wrapping_add(text.len() as u64));
            let room = PAGE - usize::try_from(at % PAGE as u64).unwrap_or(0);
            text.resize(start + if start == 0 { room.min(FIRST_READ) } else { room }, 0);
            self.read(at, &mut text[start..])?;
            if let Some(end) = text[start..].iter().position(|byte| *byte == 0) {
                text.truncate(start + end);
                break;
            }
        }
        Ok(text)
    }

    /// The texts of a list that ends with a null pointer.
    pub(crate) fn words(self, mut address: u64) -> Result<Vec<String>, Unreadable> {
        let (mut words, mut bytes) = (Vec::new(), 0);
        while address != 0
            && bytes < WORDS_BYTES
            && let word @ 1.. = self.number(address)?
        {
            let word = self.text(word)?;
            (bytes, address) = (bytes + word.len() + 8, address.wrapping_add(8));
            words.push(String::from_utf8_lossy(&word).into_owned());
        }
        Ok(words)
    }

    /// Where a link of its folder in `/proc` leads, such as `cwd` or `fd/3`.
    pub fn link(self, name: &str) -> Option<String> {
        let target = fs::read_link(format!("/proc/{}/{name}", self.id)).ok()?;
        Some(target.to_string_lossy().into_owned())
    }

    pub(crate) fn file(self, name: &str) -> Option<String> {
        let bytes = fs::read(format!("/proc/{}/{name}", self.id)).ok()?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// Whether the socket with this descriptor is for datagrams.
    pub(crate) fn is_udp(self, descriptor: i32) -> bool {
        let (path, mut name) = (format!("/proc/{}/fd/{descriptor}", self.id), [0; 32]);
        _ = rustix::fs::getxattr(path, "system.sockprotoname", &mut name[..]);
        name.starts_with(b"UDP")
    }

    /// A copy of one of a process's descriptors. Some containers do not allow that.
    pub fn borrow(self, descriptor: i32) -> Option<OwnedFd> {
        let process = pidfd_open(rustix::process::Pid::from_raw(self.id)?, PidfdFlags::empty());
        pidfd_getfd(process.ok()?, descriptor, PidfdGetfdFlags::empty()).ok()
    }

    /// The process at the other end of a socket.
    pub fn at_end_of(socket: &UnixStream) -> Option<Self> {
        Some(Self { id: getsockopt(socket, PeerCredentials).ok()?.pid() })
    }

    /// Adds a line to a process's standard error, if that can be done without waiting.
    pub fn tell(self, line: &str) {
        if let Some(stream) = self.borrow(2)
            && poll(&mut [PollFd::new(&stream.as_fd(), PollFlags::OUT)], Some(&Timespec::default()))
                == Ok(1)
        {
            _ = File::from(stream).write(&line.as_bytes()[..line.len().min(PAGE)]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_is_read_whole_wherever_it_lies() {
        let (task, mut random) =
            (Task { id: std::process::id().cast_signed() }, fastrand::Rng::with_seed(1));
        let mut memory = vec![b'x'; 8 * PAGE];
        for _ in 0..300 {
            let (start, length) = (random.usize(..2 * PAGE), random.usize(..3 * PAGE));
            memory[start + length] = 0;
            assert_eq!(task.text(memory[start..].as_ptr() as u64).unwrap().len(), length);
            memory[start + length] = b'x';
        }
        assert_eq!((task.text(0), task.text(8)), (Ok(Vec::new()), Err(Unreadable::Memory)));
    }
}
