//! Delivers records to other machines; start at [`Sink`], or at [`endpoint`] for a fleet's server.
//!
//! Whatever is sent is read from a file: a [spool](picket_host::spool) that hooks and commands add
//! to, or the record file that a [`Shipper`] follows. A file's position moves only once the receiver
//! has answered, so each record arrives at least once, wherever a process is killed.

mod backoff;
mod batch;
mod carrier;
pub mod chat;
mod client;
mod courier;
pub mod endpoint;
mod lane;
mod otlp;
pub mod protocol;
mod secrets;
mod ship;
mod sink;

pub use carrier::Carrier;
pub use client::{SetupError, configured, cryptography, is_local, is_loopback, serving};
pub use courier::{Failure, Tally};
pub use lane::Report;
pub use ship::{ShipError, Shipper, Step};
pub use sink::{Sink, SinkError};
