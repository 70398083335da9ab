//! Conditions in the flat form that hosts map and run; start at [`Builder`], then [`Evaluator`].
//!
//! A program holds numbers where the tree holds pointers, so it is used straight from its file.
//! Equal subtrees are stored once. It is indexed twice: by the event's source and type, and through
//! the [filter](crate::filter) by the literals that each condition needs.

mod build;
mod evaluator;
mod patterns;
mod run;

use picket_event::{EventType, SourceType};
use rkyv::{Archive, Serialize};

pub use self::build::Builder;
pub use self::evaluator::{Evaluator, Scratch, Search};
pub use self::patterns::Dfas;
use self::patterns::StoredPattern;
use crate::filter::Filter;
use crate::pool::Run;

/// Conditions, numbered in the order in which they were added. Only the build that made a program
/// may read it, since it refers to fields and functions by number.
#[derive(Debug, Archive, Serialize)]
#[rkyv(derive(Debug))]
pub struct Program {
    conditions: Vec<Condition>,
    /// One for each source and event type; see [`plan_number`].
    plans: Vec<Plan>,
    filter: Filter,
    /// A bit for each field that is read.
    fields: u64,
    /// The same for views.
    views: u8,
    nodes: Vec<Node>,
    /// Lists of nodes, and the plans' lists of conditions.
    lists: Vec<u32>,
    text: String,
    bytes: Vec<u8>,
    patterns: Vec<StoredPattern>,
}

#[derive(Debug, Archive, Serialize)]
#[rkyv(derive(Debug))]
struct Condition {
    node: u32,
    /// For each source, the event types on which it can be anything but false.
    types: [u64; SourceType::ALL.len()],
}

/// What to do with an event of one source and type.
#[derive(Debug, Archive, Serialize)]
#[rkyv(derive(Debug))]
struct Plan {
    /// Whether any condition is about such events.
    is_wanted: bool,
    /// The domains to search.
    domains: u128,
    /// The conditions that need no literal.
    unfiltered: Run,
}

/// An [`ExprKind`](crate::ExprKind), or one of the last few shortcuts. A `u32` is a node unless it
/// is named otherwise, a `u8` is a place in the `ALL` of an enum, and a [`Run`] is of nodes or text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Archive, Serialize)]
#[rkyv(derive(Debug))]
enum Node {
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    /// Its bits, so that nodes can be compared.
    Double(u64),
    Text(Run),
    Bytes(Run),
    Type(u8),
    Field(u8),
    HasField(u8),
    Attribute(Run),
    HasAttribute(Run),
    Aspect(u8),
    Lowered(u8),
    HasAspect(u8),
    View(u8),
    HasView(u8),
    Variable(u16),
    Member(u8, u32),
    List(Run),
    Map(Run),
    Not(u32),
    And(Run),
    Or(Run),
    If(u32, u32, u32),
    Call(u8, Run),
    Loop(u8, u32, u32),
    Bind(u32, u32),
    /// The pattern cannot match unless the gate is open.
    Matches {
        subject: u32,
        pattern: u32,
        gate: u32,
    },
    /// `==` or `in` with literal texts.
    IsOneOf {
        subject: u32,
        texts: Run,
    },
    /// False, without a look at the node, unless the gate is open.
    Guard {
        gate: u32,
        node: u32,
    },
}

fn plan_number(source: SourceType, event_type: EventType) -> usize {
    source as usize * EventType::ALL.len() + event_type as usize
}
