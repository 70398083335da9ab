//! `picket gateway`, between a client and a made-up model on loopback.

mod access;
mod answers;
mod faults;
pub(crate) mod formats;
mod prompts;
pub(crate) mod rig;
