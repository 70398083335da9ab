//! A place where rules run: it loads them, judges actions and writes the records; start at [`hook`].
//!
//! An agent starts this code before every tool call, so it links nothing that is slow to start, and
//! leaves slow work to the `picket` executable. There is no daemon to install or to find dead.

mod cache;
mod flags;
pub mod hook;
mod inputs;
mod last_good;
pub mod outbox;
pub mod paths;
mod places;
mod queue;
pub mod reach;
pub mod records;
mod rules;
pub mod run;
pub mod scripts;
pub mod spool;
mod stamp;
pub mod waive;
mod watch;

pub use cache::Cache;
pub use flags::{FlagError, Flags, Invocation};
pub use inputs::{Inputs, Reading};
pub use picket_rules::policy::Pack;
pub use places::{Pins, Places, example_own_paths};
pub use queue::{Queue, Sending};
pub use rules::{Loaded, RuleOptions, Storage, Trouble};
pub use watch::Watch;
