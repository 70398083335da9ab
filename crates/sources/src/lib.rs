//! Turns agents' transcripts into events; start at [`Discovery`], then [`Transcript::read`].
//!
//! Events are handed to a [`Visitor`] one at a time and borrow from the line being read. An
//! iterator would have to copy each one, and a list would grow with the file. One transcript is
//! read by one thread; the caller reads several at once.

mod claude;
mod context;
mod database;
mod denial;
mod discovery;
mod document;
mod emitter;
mod entries;
mod format;
mod input;
mod lines;
mod location;
mod logs;
mod open_calls;
pub mod otlp;
mod problem;
mod recognition;
mod stores;
mod transcript;

pub use discovery::Discovery;
pub use format::{agents, has_parser};
pub use logs::codex::script as codex_script;
pub use problem::{Cause, Problem};
pub use transcript::{Totals, Transcript, Visitor, Wanted};
