//! Delivers records to other machines; start at [`Sink`].
//!
//! Whatever is sent is read from a file: a [spool](picket_host::spool) that hooks and commands add
//! to, or the record file that a [`Shipper`] follows. A file's position moves only once the receiver
//! has answered, so each record arrives at least once, wherever a process is killed.

mod backoff;
mod batch;
mod carrier;
mod client;
mod courier;
mod lane;
mod otlp;
mod secrets;
mod ship;
mod sink;

pub use carrier::Carrier;
pub use client::{SetupError, configured, cryptography};
pub use courier::{Failure, Tally};
pub use lane::Report;
pub use ship::{ShipError, Shipper, Step};
pub use sink::{Sink, SinkError};
