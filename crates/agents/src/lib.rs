//! What Picket knows about each coding agent; start at [`AGENTS`].
//!
//! An agent is a row of data: where its settings are, which hooks it has, what its tools do and how
//! it wants to be answered. Code is written once per format and reads the row, so nothing here
//! matches on an agent's id. A trait with an implementation per agent would let two agents, or one
//! agent's hooks and its transcripts, drift apart.

mod agent;
pub mod generated;
mod hook;
pub mod install;
pub mod json;
mod layout;
mod mcp;
mod output;
mod patch;
mod payload;
mod probe;
mod reply;
pub mod setup;
mod table;
mod tool;

pub use agent::{Agent, Environment};
pub use hook::{Hook, Phase};
pub use layout::Layout;
pub use mcp::McpName;
pub use output::{Change, Output, Replacer, Substitute};
pub use payload::{Decoded, PayloadError};
pub use reply::{Answer, Dialect, Quiet, Reply, Response};
pub use table::*;
pub use tool::{Diffs, MAX_TARGETS, Tool, Unreadable, exit_code_in, set_url};
