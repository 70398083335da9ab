//! Runs the Starlark scripts of rules in a limited child process; start at [`Scripts`].
//!
//! This library is the host's side, and links no Starlark. The other side is the executable
//! `picket-script`, in `src/worker`. Starlark's own limits are tested only now and then, so a script
//! could not be stopped inside the host; and merely linking it would slow every start.

mod alarm;
mod answers;
mod client;
mod consult;
mod history;
mod hosts;
mod limits;
mod meta;
mod problem;
mod process;
pub mod protocol;
mod run;
mod scanner;
mod store;
mod tally;

pub use alarm::Alarm;
pub use client::{EXECUTABLE, OVERTIME, Worker};
pub use consult::Scripts;
pub use hosts::is_allowed;
pub use limits::{LIMITS, Limits};
pub use meta::meta;
pub use problem::{Checked, Problem, ProblemKind};
pub use run::{Action, Ending, Failure, Fields, META_KEYS, Outcome, Place, Run};
pub use scanner::{CLASSIFIER, SCAN_TIME, Scan, Scanned, Scanner};
pub use store::{StoreError, Stores};
pub use tally::Tally;
