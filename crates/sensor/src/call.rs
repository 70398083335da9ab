//! Reads what a held call would do; start at [`Held::acts`].
//!
//! A call that is bound to fail does nothing. So a search along `PATH`, or for a library, is no event.

use std::fmt;
use std::mem::offset_of;
use std::net::{IpAddr, SocketAddr};

use rustix::fs::FileType;

use crate::path::Walk;
use crate::table::{self, ARCHITECTURE, At, Flags, NO_CONTENT, Shape};
use crate::{Held, Located, Program};

const EXISTING: Walk = Walk { follows: true, creates: false };
const ENTRY: Walk = Walk { follows: false, creates: false };
const NEW_ENTRY: Walk = Walk { follows: false, creates: true };
/// The most messages that the kernel sends at once.
const MESSAGES: u64 = 1024;

/// One thing that a call would do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Act {
    Read(Located),
    Write(Located, Change),
    MakeFolder(Located),
    Delete(Located),
    Rename { old: Located, new: Located },
    Start(Program),
    Connect { address: SocketAddr, is_udp: bool, descriptor: i32 },
}

/// What becomes of a file's old content.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Replace,
    Append,
    Edit,
}

/// Why nobody knows what a call would do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unreadable {
    Memory,
    Architecture,
}

impl fmt::Display for Unreadable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Memory => "its memory cannot be read",
            Self::Architecture => "it is built for another architecture",
        })
    }
}

impl Held {
    pub fn acts(&self) -> Result<Vec<Act>, Unreadable> {
        let row = table::rows().find(|(number, _)| *number == self.number.into());
        let row = row.filter(|_| ARCHITECTURE == Some(self.architecture));
        let written = |file: Located| file.is_new().then_some(Act::Write(file, Change::Replace));
        Ok(match row.ok_or(Unreadable::Architecture)?.1 {
            Shape::Open { at, flags } => self.open(at, flags)?,
            Shape::Make(at) => Vec::from_iter(self.locate(at, NEW_ENTRY)?.and_then(written)),
            Shape::MakeFolder(at) => Vec::from_iter(
                self.locate(at, NEW_ENTRY)?.filter(Located::is_new).map(Act::MakeFolder),
            ),
            // A second name is a way to the content that no rule about the first would see.
            Shape::Link { old, new } => match self.locate(new, NEW_ENTRY)?.and_then(written) {
                Some(new) => {
                    self.locate(old, EXISTING)?.map(Act::Read).into_iter().chain([new]).collect()
                }
                None => Vec::new(),
            },
            Shape::Remove(at) => Vec::from_iter(self.locate(at, ENTRY)?.map(Act::Delete)),
            Shape::Rename { old, new, flags } => {
                let ends = self.locate(old, ENTRY)?.zip(self.locate(new, NEW_ENTRY)?);
                let swaps = flags
                    .is_some_and(|at| self.arguments[at] & u64::from(libc::RENAME_EXCHANGE) != 0);
                let back = ends.clone().filter(|_| swaps).map(|(old, new)| (new, old));
                ends.into_iter().chain(back).map(|(old, new)| Act::Rename { old, new }).collect()
            }
            Shape::Exec { at, words } => Vec::from_iter(self.start(at, words)?),
            Shape::Connect { address } => Vec::from_iter(self.connection(self.arguments[address])?),
            Shape::Send { count } => {
                let mut acts = Vec::new();
                for number in 0..count.map_or(1, |at| self.arguments[at].min(MESSAGES)) {
                    let header =
                        self.arguments[1].wrapping_add(number * size_of::<libc::mmsghdr>() as u64);
                    let name = header.wrapping_add(offset_of!(libc::msghdr, msg_name) as u64);
                    acts.extend(self.connection(self.task.number(name)?)?);
                    acts.dedup();
                }
                acts
            }
        })
    }

    fn open(&self, at: At, flags: Flags) -> Result<Vec<Act>, Unreadable> {
        let flags = match flags {
            Flags::In(place) => int(self.arguments[place]),
            Flags::Behind(place) => int(self.task.number(self.arguments[place])?),
            Flags::Always(flags) => flags,
        };
        let has = |flag| flags & flag != 0;
        let walk = Walk { follows: !has(libc::O_NOFOLLOW), creates: has(libc::O_CREAT) };
        let is_opened = |file: &Located| match file.kind {
            Some(FileType::RegularFile | FileType::BlockDevice) => {
                !(walk.creates && has(libc::O_EXCL))
            }
            Some(_) => false,
            None => true,
        };
        let file = self.locate(at, walk)?.filter(|file| !has(NO_CONTENT) && is_opened(file));
        let Some(file) = file else { return Ok(Vec::new()) };
        let (access, is_emptied) = (flags & libc::O_ACCMODE, file.is_new() || has(libc::O_TRUNC));
        let change = match (is_emptied, has(libc::O_APPEND)) {
            (true, _) => Some(Change::Replace),
            _ if access == libc::O_RDONLY => None,
            (false, true) => Some(Change::Append),
            (false, false) => Some(Change::Edit),
        };
        let write = change.map(|change| Act::Write(file.clone(), change));
        let read = (access != libc::O_WRONLY && !is_emptied).then_some(Act::Read(file));
        Ok(read.into_iter().chain(write).collect())
    }

    fn start(&self, at: At, words: usize) -> Result<Option<Act>, Unreadable> {
        let is_program = |it: &Located| it.is_executable && it.kind == Some(FileType::RegularFile);
        let Some(file) = self.locate(at, EXISTING)?.filter(is_program) else { return Ok(None) };
        let mut words = self.task.words(self.arguments[words])?;
        // The first word is whatever the caller likes, so it counts only if it names the file.
        let named = file.alias.unwrap_or_else(|| file.real.clone());
        let names_it = |word: &String| [&named, &file.real].iter().any(|it| name(it) == name(word));
        if !words.first().is_some_and(names_it) {
            words.splice(..words.len().min(1), [named]);
        }
        Ok(Some(Act::Start(Program { path: file.real, words })))
    }

    /// Sockets of other families do not leave the machine.
    fn connection(&self, address: u64) -> Result<Option<Act>, Unreadable> {
        // The family, the port, and an IPv4 address or the flow and an IPv6 address.
        let mut bytes = [0; 24];
        if address != 0 {
            self.task.read(address, &mut bytes[..2])?;
        }
        let length = match u16::from_ne_bytes([bytes[0], bytes[1]]).into() {
            libc::AF_INET => 8,
            libc::AF_INET6 => 24,
            _ => return Ok(None),
        };
        self.task.read(address, &mut bytes[..length])?;
        let [_, _, high, low, a, b, c, d, v6 @ ..] = bytes;
        let host = if length == 8 { IpAddr::from([a, b, c, d]) } else { IpAddr::from(v6) };
        let address = SocketAddr::new(host.to_canonical(), u16::from_be_bytes([high, low]));
        let descriptor = int(self.arguments[0]);
        Ok(Some(Act::Connect { address, is_udp: self.task.is_udp(descriptor), descriptor }))
    }

    fn locate(&self, At(folder, path): At, walk: Walk) -> Result<Option<Located>, Unreadable> {
        let folder = folder.map(|place| int(self.arguments[place]));
        Ok(self.task.locate(folder, &self.task.text(self.arguments[path])?, walk))
    }
}

#[expect(clippy::cast_possible_truncation, reason = "the kernel reads the lower half too")]
fn int(argument: u64) -> i32 {
    argument as i32
}

fn name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
