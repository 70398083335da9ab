//! Makes one stream of the sources' events, in order of time; start at [`in_order`].
//!
//! A source hands its events to a visitor and cannot be paused, so each open one has a thread. It is
//! opened only when its first event is due, so most of the time few are.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::iter::{Flatten, Peekable};
use std::sync::mpsc::{self, IntoIter, SyncSender};
use std::{mem, thread};

use super::source::{Item, Source};

/// Past either of these, a source waits for another to end, and so comes out of turn.
const MAX_OPEN: usize = 128;
const MAX_OPEN_BYTES: u64 = 256 << 20;
/// A thread hands on its events when they have grown to this.
const BATCH_BYTES: usize = 128 << 10;

type Batch = Vec<(i64, Item)>;
type Stream = Peekable<Flatten<IntoIter<Batch>>>;

/// Gives `each` every event with its turn and its source's number. `sources` are in order of their
/// first events, and each keeps its own order. It returns how many came out of turn.
pub(super) fn in_order<E>(
    sources: &[Source],
    mut each: impl FnMut(i64, usize, Item) -> Result<(), E>,
) -> Result<u64, E> {
    thread::scope(|scope| {
        let mut waiting = sources.iter().enumerate().peekable();
        let mut open = HashMap::<usize, Stream>::new();
        let mut due = BinaryHeap::<Reverse<(i64, usize)>>::new();
        let (mut bytes, mut latest, mut late) = (0, i64::MIN, 0);
        loop {
            let next = due.peek().map(|Reverse((time, _))| *time);
            let has_room = open.len() < MAX_OPEN && bytes < MAX_OPEN_BYTES;
            let is_due =
                |(_, it): &(_, &Source)| next.is_none_or(|next| has_room && it.first < next);
            let number = if let Some((number, source)) = waiting.next_if(is_due) {
                let (sender, receiver) = mpsc::sync_channel(0);
                scope.spawn(move || send(source, &sender));
                open.insert(number, receiver.into_iter().flatten().peekable());
                bytes += source.held_bytes;
                late += u64::from(source.first < latest);
                number
            } else if let Some(Reverse((_, number))) = due.pop() {
                if let Some((time, item)) = open.get_mut(&number).and_then(Iterator::next) {
                    latest = latest.max(time);
                    each(time, number, item)?;
                }
                number
            } else {
                return Ok(late);
            };
            if let Some((time, _)) = open.get_mut(&number).and_then(Peekable::peek) {
                due.push(Reverse((*time, number)));
            } else {
                open.remove(&number);
                bytes -= sources[number].held_bytes;
            }
        }
    })
}

/// An event's turn is the latest time so far in its source. If nobody listens, the rest is dropped.
fn send(source: &Source, sender: &SyncSender<Batch>) {
    let (mut batch, mut bytes, mut turn) = (Vec::new(), 0, source.first);
    source.read(&mut |time, item| {
        turn = turn.max(time.unwrap_or(turn));
        bytes += item.bytes();
        batch.push((turn, item));
        if bytes >= BATCH_BYTES {
            _ = sender.send(mem::take(&mut batch));
            bytes = 0;
        }
    });
    _ = sender.send(batch);
}
