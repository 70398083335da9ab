//! Splits a stream into lines in bounded memory; start at [`each_line`].
//!
//! Most lines are handed over where they lie in the read buffer. Mapping the file would save that
//! one copy, but its pages would count as the scan's memory, and a file that an agent truncates
//! meanwhile would end the process.

use std::io::{self, BufRead};

use memchr::{memchr, memmem};
use picket_event::LIMITS;

/// One line, without its `\n`.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Line<'a> {
    Whole(&'a [u8]),
    /// It was too long to keep, and the markers occurred this often in it.
    Long {
        markers: u64,
    },
}

/// Calls `visit` with each line of `input`, keeping no more than `limit` bytes and one buffer.
pub(crate) fn each_line(
    mut input: impl BufRead,
    limit: usize,
    markers: &[&str],
    mut visit: impl FnMut(Line<'_>),
) -> io::Result<()> {
    let mut partial = Partial { bytes: Vec::new(), dropped_markers: None, limit, markers };
    loop {
        let mut rest = match input.fill_buf() {
            Ok([]) => break,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            filled => filled?,
        };
        let filled = rest.len();
        while let Some(end) = memchr(b'\n', rest) {
            if partial.is_empty() && end <= limit {
                visit(Line::Whole(&rest[..end]));
            } else {
                partial.extend(&rest[..end]);
                partial.finish(&mut visit);
            }
            rest = &rest[end + 1..];
        }
        partial.extend(rest);
        input.consume(filled);
    }
    if !partial.is_empty() {
        partial.finish(&mut visit);
    }
    Ok(())
}

/// How often any of `markers` occurs in `bytes`.
pub(crate) fn count(bytes: &[u8], markers: &[&str]) -> u64 {
    markers.iter().map(|marker| memmem::find_iter(bytes, marker).count() as u64).sum()
}

/// The start of a line whose end has not been read.
struct Partial<'a> {
    bytes: Vec<u8>,
    /// Set once the line is past the limit; `bytes` then holds only its latest part.
    dropped_markers: Option<u64>,
    limit: usize,
    markers: &'a [&'a str],
}

impl Partial<'_> {
    fn is_empty(&self) -> bool {
        self.bytes.is_empty() && self.dropped_markers.is_none()
    }

    fn extend(&mut self, more: &[u8]) {
        self.bytes.extend_from_slice(more);
        if self.bytes.len() > self.limit || self.dropped_markers.is_some() {
            // The tail stays, because a marker may start in it and end in the next part.
            let longest = self.markers.iter().map(|marker| marker.len()).max().unwrap_or(0);
            let tail = self.bytes.len().saturating_sub(longest);
            let dropped =
                count(&self.bytes, self.markers) - count(&self.bytes[tail..], self.markers);
            *self.dropped_markers.get_or_insert(0) += dropped;
            self.bytes.drain(..tail);
        }
    }

    fn finish(&mut self, visit: &mut impl FnMut(Line<'_>)) {
        if self.bytes.len() > LIMITS.content_bytes {
            replace_invalid(&mut self.bytes);
        }
        visit(match self.dropped_markers.take() {
            None => Line::Whole(&self.bytes),
            Some(dropped) => Line::Long { markers: dropped + count(&self.bytes, self.markers) },
        });
        self.bytes.clear();
    }
}

/// Puts `?` for each byte that is not UTF-8. U+FFFD would change lengths, and so need a copy.
pub(crate) fn replace_invalid(mut bytes: &mut [u8]) {
    while let Err(error) = str::from_utf8(bytes) {
        bytes[error.valid_up_to()] = b'?';
        bytes = &mut bytes[error.valid_up_to() + 1..];
    }
}

#[cfg(test)]
mod tests {
    use std::io::BufReader;

    use super::*;

    #[test]
    fn the_size_of_the_buffer_changes_nothing() {
        const MARKERS: &[&str] = &["<a>", "< a>"];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let pieces = ["\n", "<a>", "< a>", "<a", "xxxxx", "\r"];
            let text: String = (0..30).map(|_| random.choice(pieces).unwrap()).collect();
            let limit = random.usize(..30);
            let mut expected = text.split_terminator('\n').map(|line| match line.as_bytes() {
                bytes if bytes.len() <= limit => Line::Whole(bytes),
                _ => Line::Long { markers: line.matches("a>").count() as u64 },
            });
            let input = BufReader::with_capacity(random.usize(1..50), text.as_bytes());
            each_line(input, limit, MARKERS, |line| assert_eq!(Some(line), expected.next()))
                .unwrap();
            assert_eq!(expected.next(), None);
        }
    }
}
