//! What an agent did or asked to do, in one shape for every source; start at [`Event`].
//!
//! The event is a flat struct with every field present, because that is what rules see. An enum
//! with a variant per event type would be tighter, but each rule, record and fixture would have to
//! flatten it again. [`Event::validate`] holds the flat form to its contract instead.

mod contract;
mod event;
mod field;
pub mod fixture;
pub mod json;
mod limits;
mod process;
mod signal;
pub mod text;
mod vocabulary;

pub use contract::ContractError;
pub use event::{Body, Event, Evidence, Text};
pub use field::{Field, FieldType, FieldValue};
pub use limits::{LIMITS, Limits};
pub use process::Process;
pub use vocabulary::{
    Actor, Confidence, Decision, EventType, EventTypes, SOURCE_AGENTS, Severity, SourceType, tag,
};
