//! `picket gateway`, between a client and a made-up model on loopback.

mod access;
mod answers;
mod faults;
mod formats;
mod prompts;
pub(crate) mod rig;
