//! What Picket remembers from one hook to the next; start at [`Journal`].
//!
//! Each session has one small file, which a hook locks, reads and writes in some tens of
//! microseconds. A database would cost more than the rest of the hook, and would make every session
//! wait for every other. A session in which no sequence has begun and nothing was blocked has no
//! such file.
//!
//! Beside it is the session's log of [`Observations`], which a hook adds to and never reads. Scripts
//! ask about it through the [`Graph`].
//!
//! What spans sessions has files of its own: the [`Log`], the [`GrantFile`] and the [`Receipts`].

mod checkpoint;
mod clock;
mod denied;
mod file;
mod grants;
pub mod graph;
mod journal;
mod log;
pub mod observation;
mod outcome;
pub mod probe;
mod receipts;
pub mod search;

pub use file::JournalError;
pub use grants::{Grant, GrantFile, Grants, Occasion, Scope};
pub use graph::Graph;
pub use journal::{Journal, KEPT_FOR};
pub use log::{Entry, Log, Observed, Trail};
pub use observation::{Observation, Observations};
pub use outcome::known_outcome;
pub use receipts::{Receipt, Receipts};
