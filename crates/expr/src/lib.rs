//! The expressions that every rule format lowers to, and their evaluation; start at [`Expr`].
//!
//! A front end makes a tree. A [`Builder`] compiles trees into a [`Program`], which an [`Evaluator`]
//! runs. The [`naive`] evaluator runs the tree itself, to explain a result and to check the other.

mod appendix;
mod aspect;
mod blame;
mod control;
mod diagnostic;
mod facts;
mod fault;
mod filter;
pub mod function;
mod ir;
pub mod json;
mod meter;
pub mod naive;
mod pasted;
pub mod pattern;
mod pool;
mod program;
mod reach;
mod record;
mod sought;
mod value;
mod witness;

pub use appendix::{Appendix, ArchivedPart, Part};
pub use aspect::{Aspect, FileOperation, host, lowered};
pub use blame::{Clause, false_clause};
pub use bumpalo::Bump as Arena;
pub use diagnostic::{Diagnostic, Level, Span};
pub use facts::{Facts, Surroundings};
pub use fault::Fault;
pub use function::Function;
pub use ir::{Expr, ExprKind, Input, Literal, Loop, View};
pub use meter::Meter;
pub use pasted::{NO_BREAK_SPACES, pasted};
pub use pattern::Pattern;
pub use program::{ArchivedProgram, Builder, Dfas, Evaluator, Program, Scratch, Search};
pub use reach::{event_types, selected_event_types};
pub use record::{Member, MemberType, Record, Shape};
pub use sought::{Sought, sought};
pub use value::{Kind, List, Value};
pub use witness::{Witness, witnesses};
