//! One text or one call of an answer, as it grows; start at [`Channel`].

use picket_expr::Span;

use super::said::{Key, Kind};
use crate::edit::Change;

/// How much a text grows between two looks at it, at most.
const STEP_BYTES: usize = 128;

#[derive(Debug)]
pub(super) struct Channel {
    pub(super) key: Key,
    pub(super) kind: Kind,
    /// Of a call.
    pub(super) id: String,
    pub(super) name: String,
    pub(super) text: String,
    /// What is before this is decided, and may be sent.
    pub(super) decided: usize,
    /// They are all in what is decided, in order.
    pub(super) changes: Vec<Change>,
    /// Something else has begun, so nothing is likely to follow.
    pub(super) is_closed: bool,
    /// Its length at the last look.
    seen: usize,
}

impl Channel {
    pub(super) fn new(key: Key, kind: Kind) -> Self {
        let (id, name, text, decided, changes, is_closed, seen) = Default::default();
        Self { key, kind, id, name, text, decided, changes, is_closed, seen }
    }

    /// Whether a look could decide more of it, if `hold` bytes are kept back.
    pub(super) fn is_due(&self, hold: usize) -> bool {
        let length = self.text.len();
        // While one match runs on, each look reads all of it again, so they must grow rarer.
        let step = STEP_BYTES.min(hold).max(length.saturating_sub(self.decided + hold) / 8);
        self.kind == Kind::Text
            && length > self.decided
            && (self.is_closed || length > self.decided + hold && length - self.seen >= step)
    }

    /// Where a look starts. A pattern may need what stands before its match.
    pub(super) fn window(&self, hold: usize) -> usize {
        self.text.floor_char_boundary(self.decided.saturating_sub(hold))
    }

    /// Decides all but the last `hold` bytes, and but a match that runs into them. `found` are the
    /// redactions of the text from `start` on. It tells whether one of them came too late.
    pub(super) fn decide(&mut self, start: usize, found: Vec<Change>, hold: usize) -> bool {
        let kept_back = if self.is_closed { 0 } else { hold };
        let mut limit = self.text.floor_char_boundary(self.text.len().saturating_sub(kept_back));
        let mut is_late = false;
        for (span, text) in found {
            let span = span.start + start..span.end + start;
            if span.start < self.decided {
                is_late |= self.changes.binary_search_by_key(&span.start, |it| it.0.start).is_err();
            }
            if span.end > limit {
                limit = limit.min(span.start);
            } else if span.end > self.decided {
                self.changes.push((span.start.max(self.decided)..span.end, text));
            }
        }
        (self.decided, self.seen) = (self.decided.max(limit), self.text.len());
        is_late
    }

    /// The changes to a stretch of it. A placeholder goes where its match starts.
    pub(super) fn changes_in(&self, range: &Span) -> Vec<Change> {
        let from = self.changes.partition_point(|(span, _)| span.end <= range.start);
        let own = self.changes[from..].iter().take_while(|(span, _)| span.start < range.end);
        let cut = |(span, text): &Change| {
            let text = if span.start < range.start { "" } else { text };
            (
                span.start.max(range.start) - range.start..span.end.min(range.end) - range.start,
                text.into(),
            )
        };
        own.map(cut).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_match_that_runs_on_is_read_a_few_times_over() {
        let (mut channel, mut read) = (Channel::new(Key::default(), Kind::Text), 0);
        while channel.text.len() < 1 << 20 {
            channel.text += "0123456789abcdef";
            if channel.is_due(1024) {
                read += channel.text.len() - channel.window(1024);
                channel.decide(0, vec![(0..channel.text.len(), String::new())], 1024);
            }
        }
        assert!(channel.decided == 0 && read < 10 << 20, "{read}");
    }
}
