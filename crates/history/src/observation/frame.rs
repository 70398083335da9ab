//! The frames in which a log holds its entries; start at [`Frames`].
//!
//! A frame stands by itself, and the file has no header. So writers need not agree on who is first,
//! and a reader finds the next frame after a torn or damaged one.

use memchr::memmem;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// No text holds the first byte, so a command cannot bring a frame of its own into the log.
const MAGIC: [u8; 3] = *b"\xffpo";
pub(super) const VERSION: u8 = 2;
/// [`MAGIC`], the version, four bytes of length and eight of checksum, all little-endian.
const HEADER_BYTES: usize = 16;
/// How many times over a file is checksummed in vain before the rest of it is given up.
const PATIENCE: usize = 16;

/// Adds a frame. The content is at most a few MiB.
pub(super) fn write(out: &mut Vec<u8>, content: &[u8]) {
    out.extend(MAGIC);
    out.push(VERSION);
    out.extend(u32::try_from(content.len()).unwrap_or(u32::MAX).to_le_bytes());
    out.extend(xxh3_64_with_seed(content, VERSION.into()).to_le_bytes());
    out.extend(content);
}

/// The version and the content of each whole frame.
pub(super) struct Frames<'b> {
    rest: &'b [u8],
    /// The bytes that may still be checksummed in vain.
    patience: usize,
    /// Whether anything but a torn tail has been passed over.
    pub(super) is_damaged: bool,
}

impl<'b> Frames<'b> {
    pub(super) fn new(bytes: &'b [u8]) -> Self {
        Self { rest: bytes, patience: bytes.len().saturating_mul(PATIENCE), is_damaged: false }
    }
}

impl<'b> Iterator for Frames<'b> {
    type Item = (u8, &'b [u8]);

    fn next(&mut self) -> Option<Self::Item> {
        let mut is_first = true;
        while !self.rest.is_empty() {
            let is_torn = match claimed(self.rest) {
                Some((version, checksum, content)) => {
                    if xxh3_64_with_seed(content, version.into()) == checksum {
                        self.rest = &self.rest[HEADER_BYTES + content.len()..];
                        return Some((version, content));
                    }
                    self.patience = self.patience.saturating_sub(content.len());
                    false
                }
                None => is_first && self.rest.iter().zip(MAGIC).all(|(byte, it)| *byte == it),
            };
            let next = memmem::find(&self.rest[1..], &MAGIC).filter(|_| self.patience > 0);
            self.is_damaged |= !is_torn || next.is_some();
            self.rest = next.map_or(&[], |at| &self.rest[1 + at..]);
            is_first = false;
        }
        None
    }
}

/// The version, checksum and content of the frame that `bytes` seem to start with.
fn claimed(bytes: &[u8]) -> Option<(u8, u64, &[u8])> {
    let (version, rest) = bytes.strip_prefix(&MAGIC)?.split_first()?;
    let (length, rest) = rest.split_first_chunk()?;
    let (checksum, rest) = rest.split_first_chunk()?;
    let content = rest.get(..usize::try_from(u32::from_le_bytes(*length)).ok()?)?;
    Some((*version, u64::from_le_bytes(*checksum), content))
}
