//! Decides what happens to an action; start at [`Engine::judge`].
//!
//! Hooks, scans, tests and explanations all come through here, so they cannot disagree. The engine
//! does no I/O and reads no clock: what it must remember, it keeps in a [`History`] that its host
//! supplies.
//!
//! Judging has two halves. The first finds every match, and the second weighs them into a verdict.
//! Whatever a match needs from outside, such as a script's answer, comes from a [`Consultant`]
//! between the two.

mod correlation;
mod denied;
mod history;
mod judge;
mod memory;
mod redaction;
mod request;
mod route;
mod rulebook;
mod secrecy;
mod sequence;
mod sigma;
pub mod signal;
pub mod skill;
mod verdict;

pub use history::{History, Partition, Sighting, Window};
pub use judge::{Action, Engine, Subject};
pub use memory::Memory;
pub use picket_rules::policy::Mode;
pub use picket_sigma::{Capabilities, Capability};
pub use redaction::{Edit, Erasure, Redacted, Redactor};
pub use request::{Answer, Consultant, Failure, Request, Ruling, Task, Unattended};
pub use route::{Relay, Route};
pub use rulebook::{Authority, Rulebook, Tier};
pub use verdict::{
    Cause, Demand, Gap, Match, Obstacle, Outcome, Rewrite, Verdict, WaivedBy, Waiver,
};
