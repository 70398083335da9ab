//! Works on many files at once and hands on the results in order; start at [`in_order`].
//!
//! Output must not depend on which thread was quicker, and memory must not depend on how much output
//! there is. So a thread may run ahead by a number of small results, but waits with a large one.

use std::num::NonZero;
use std::sync::Mutex;
use std::sync::mpsc::{self, SyncSender};
use std::thread;

/// How many items may be finished or under way beyond the one whose results are being taken.
const LOOKAHEAD: usize = 128;
/// The largest result that a thread leaves behind without waiting for it to be taken.
const SMALL_BYTES: usize = 64 << 10;
/// More threads than this only wait for the disk, or for the one that writes.
const MAX_THREADS: usize = 16;

/// Where a thread puts the results of one item.
pub(crate) struct Outbox<R>(SyncSender<Option<R>>);

impl<R> Outbox<R> {
    /// Hands on a result that takes about `bytes`. It is dropped if nobody wants results any more.
    pub(crate) fn send(&self, result: R, bytes: usize) {
        _ = self.0.send(Some(result));
        if bytes > SMALL_BYTES {
            // There is room for this only once the result has been taken.
            _ = self.0.send(None);
        }
    }
}

/// One for each core.
pub(crate) fn threads() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get)
}

/// Gives `take` the results of each item in turn, until it fails. Each thread calls `worker` once.
pub(crate) fn in_order<I: Sync, R: Send, E, W: FnMut(&I, &Outbox<R>)>(
    items: &[I],
    threads: usize,
    worker: impl Fn() -> W + Sync,
    take: impl FnMut(R) -> Result<(), E>,
) -> Result<(), E> {
    let (order, inboxes) = mpsc::sync_channel(LOOKAHEAD);
    let queue = Mutex::new((items.iter(), order));
    let next = || {
        let (rest, order) = &mut *queue.lock().ok()?;
        let (item, (outbox, inbox)) = (rest.next()?, mpsc::sync_channel(1));
        order.send(inbox).ok().map(|()| (item, Outbox(outbox)))
    };
    thread::scope(|scope| {
        for _ in 0..threads.min(MAX_THREADS).min(items.len()) {
            scope.spawn(|| {
                let mut work = worker();
                while let Some((item, outbox)) = next() {
                    work(item, &outbox);
                }
            });
        }
        inboxes.into_iter().take(items.len()).flatten().flatten().try_for_each(take)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[expect(clippy::trivially_copy_pass_by_ref, reason = "a worker is lent its item")]
    fn thrice(item: &usize, outbox: &Outbox<usize>) {
        (0..3).for_each(|part| outbox.send(3 * item + part, item % 7 * SMALL_BYTES));
    }

    #[test]
    fn results_come_in_order_whatever_the_number_of_threads() {
        for threads in [1, 2, 5, 64] {
            let (items, mut results) = ((0..300).collect::<Vec<_>>(), Vec::new());
            let take = |result| {
                results.push(result);
                Ok::<_, ()>(())
            };
            in_order(&items, threads, || thrice, take).unwrap();
            assert!(results.into_iter().eq(0..900), "{threads} threads");
        }
    }

    #[test]
    fn a_failure_ends_the_work() {
        let items: Vec<_> = (0..1000).collect();
        assert_eq!(
            in_order(&items, 4, || thrice, |it| if it < 10 { Ok(()) } else { Err(it) }),
            Err(10)
        );
    }
}
