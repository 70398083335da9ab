//! Judges and edits what passes between agents, models and MCP servers; start at [`Guard`].
//!
//! It opens no socket: a command carries the bytes, and gives each [`Prompt`], [`Answer`], MCP message
//! and [`http`] request to a guard. Nothing is decoded into a tree and written out again. Changes are made
//! in the text as it came, so signatures, key order and unknown fields stay as they were.

mod answer;
mod api;
mod calls;
mod edit;
mod guard;
pub mod http;
pub mod mcp;
mod origin;
pub mod page;
mod prompt;
mod recent;
mod services;
pub mod sse;

pub use answer::Answer;
pub use api::{Api, Endpoint, Provider};
pub use guard::{Guard, Ledger, Stop, Witness};
pub use origin::Origin;
pub use prompt::{Passed, Prompt};
pub use recent::Recent;
pub use services::provider_at;
