//! Server-sent events, as the bytes in which they came; start at [`Splitter`].

use std::borrow::Cow;
use std::mem;

use memchr::memchr2;
use picket_event::json::repair;

/// Cuts a stream into frames. Joined, they are the stream again.
#[derive(Debug, Default)]
pub struct Splitter {
    frame: Vec<u8>,
    /// Whether the current line has anything in it.
    is_in_line: bool,
    is_after_cr: bool,
}

impl Splitter {
    /// The frames that these bytes complete, each with its blank line.
    pub fn push(&mut self, mut bytes: &[u8]) -> Vec<Vec<u8>> {
        let mut frames = Vec::new();
        if !bytes.is_empty() && mem::take(&mut self.is_after_cr) && bytes[0] == b'\n' {
            // The end of a frame that has been given already must not wait for the next.
            if self.frame.is_empty() {
                frames.push(vec![b'\n']);
            } else {
                self.frame.push(b'\n');
            }
            bytes = &bytes[1..];
        }
        while let Some(at) = memchr2(b'\n', b'\r', bytes) {
            let (line, rest) =
                bytes.split_at(at + 1 + usize::from(bytes[at..].starts_with(b"\r\n")));
            self.frame.extend_from_slice(line);
            if !mem::take(&mut self.is_in_line) && at == 0 {
                frames.push(mem::take(&mut self.frame));
            }
            (self.is_after_cr, bytes) = (rest.is_empty() && line.ends_with(b"\r"), rest);
        }
        self.is_in_line |= !bytes.is_empty();
        self.frame.extend_from_slice(bytes);
        frames
    }

    /// The size of the frame that has begun.
    pub fn pending(&self) -> usize {
        self.frame.len()
    }

    /// What is left at the end. Some clients act on it.
    pub fn finish(&mut self) -> Option<Vec<u8>> {
        Some(mem::take(&mut self.frame)).filter(|frame| !frame.is_empty())
    }
}

/// A frame's data lines, joined. It is empty if there are none.
pub fn data(frame: &[u8]) -> String {
    let text = repair(frame);
    text.split(['\n', '\r']).filter_map(value).collect::<Vec<_>>().join("\n")
}

/// The frame with other data, and all else as it was.
pub fn with_data(frame: &[u8], data: &str) -> Vec<u8> {
    let (text, mut new) = (repair(frame), data.split('\n').peekable());
    let mut left = text.split(['\n', '\r']).filter_map(value).count();
    let lines = text.split_inclusive(['\n', '\r']).map(|line| {
        let content = line.trim_end_matches(['\n', '\r']);
        let Some(old) = value(content) else { return Cow::from(line) };
        left -= 1;
        // Between the tokens of JSON, a line break is a blank like any other.
        let own: Vec<_> = new.by_ref().take(if left == 0 { usize::MAX } else { 1 }).collect();
        [&content[..content.len() - old.len()], &own.join(" "), &line[content.len()..]]
            .concat()
            .into()
    });
    lines.collect::<String>().into()
}

fn value(line: &str) -> Option<&str> {
    line.strip_prefix("data:").map(|rest| rest.strip_prefix(' ').unwrap_or(rest))
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    #[test]
    fn any_line_end_and_any_cut_give_the_same_events_and_the_same_bytes() {
        let mut rng = Rng::with_seed(1);
        for end in ["\n", "\r\n", "\r"].repeat(200) {
            let stream =
                ": hi\n\nevent: a\ndata: {\ndata:1}\n\ndata: é\n\ndata: 3".replace('\n', end);
            let (mut splitter, mut frames, mut rest) =
                (Splitter::default(), vec![], stream.as_bytes());
            while !rest.is_empty() {
                let (chunk, after) = rest.split_at(rng.usize(..=rest.len().min(6)));
                frames.extend(splitter.push(chunk));
                rest = after;
            }
            frames.extend(splitter.finish());
            assert_eq!(frames.concat(), stream.as_bytes());
            frames.retain(|frame| !data(frame).is_empty());
            assert_eq!(frames.iter().map(|it| data(it)).collect::<Vec<_>>(), ["{\n1}", "é", "3"]);
            assert_eq!(with_data(&frames[0], "{\n1}"), frames[0]);
            assert_eq!(data(&with_data(&frames[1], "a\nb")), "a b");
        }
    }
}
