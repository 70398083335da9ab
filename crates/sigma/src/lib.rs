//! Reads Sigma documents into the expression IR; start at [`read`], then [`link`].
//!
//! Each document is read alone, so that one that is broken fails alone. Filters and correlations
//! name rules in other documents, and are applied afterwards, to all that were read. Every span is
//! bytes of a [`Document`]'s own text.

mod action;
mod condition;
mod context;
mod correlation;
mod detection;
mod document;
mod encoding;
mod field;
mod link;
mod lint;
mod modifier;
mod value;

pub use action::{
    Action, ActionKind, ArchivedBehaviour, Behaviour, Fallback, Fallbacks, Headers, Redaction,
};
pub use context::{Capabilities, Capability, categories};
pub use correlation::{Bound, Correlation, CorrelationKind, Key};
pub use document::{Document, read};
pub use field::{input, is_redacted, names as field_names};
pub use link::{Linked, Test, link};
pub use lint::{is_advice, is_refused};
pub use modifier::names as modifier_names;
