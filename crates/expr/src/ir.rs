//! The tree that every rule format lowers to; start at [`Expr`].
//!
//! It is made to be built and explained, so each node keeps its place in the rule. Hosts run the
//! flat [`Program`](crate::Program) that is compiled from it.

use picket_event::Field;

use crate::{Aspect, Function, Kind, Member, Pattern, Span};

/// An expression that a front end has checked. Its depth is within `LIMITS.expression_nesting`.
#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    /// Bytes of the text that it was read from.
    pub span: Span,
}

/// What an [`Expr`] computes.
#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Literal(Literal),
    /// The value of an input: empty, zero or null if it is absent.
    Read(Input),
    /// Whether the input has a value at all.
    Present(Input),
    /// The variable of an enclosing [`Loop`] or [`Bind`](Self::Bind), counted from the innermost,
    /// which is 0. Without names, equal subtrees are equal wherever they stand.
    Variable(u16),
    /// A member of something that is known to be a [`Record`](crate::Record).
    Member(Box<Expr>, Member),
    List(Vec<Expr>),
    /// Keys and values by turns.
    Map(Vec<Expr>),
    Not(Box<Expr>),
    /// False if any operand is false, even when another fails.
    And(Vec<Expr>),
    /// True if any operand is true, even when another fails.
    Or(Vec<Expr>),
    /// The condition, the value if it holds and the value if not.
    If(Box<[Expr; 3]>),
    /// The receiver, if any, is the first argument. It fails if an argument does.
    Call(Function, Vec<Expr>),
    /// Whether a pattern that is known when the rule loads is found in the text.
    Matches(Box<Expr>, Pattern),
    /// What to go through, and the body, in which the item is variable 0.
    Loop(Loop, Box<[Expr; 2]>),
    /// A value, and the body, in which it is variable 0. The value fails only where it is used.
    Bind(Box<[Expr; 2]>),
    /// A part of a rule that its author named, such as a Sigma selection.
    Named(String, Box<Expr>),
}

/// A value that is written in a rule.
#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Double(f64),
    Text(String),
    Bytes(Vec<u8>),
    Type(Kind),
}

/// Something that a rule can know about an action.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    Field(Field),
    View(View),
    /// Text that a source adds to the event's own fields.
    Attribute(String),
    Aspect(Aspect),
    /// The same in [lower case](crate::lowered), which is worked out once for all rules.
    Lowered(Aspect),
}

picket_event::words! {
    /// A list that Picket works out from an event, or from what surrounds it.
    pub enum View {
        ShellCommands = "shell_commands",
        Effects = "effects",
        Denied = "denied",
        OwnPaths = "own_paths",
    }
}

picket_event::words! {
    /// A way to go through the items of a list or the keys of a map.
    pub enum Loop {
        /// Like [`ExprKind::Or`] over the items.
        Exists = "exists",
        /// Like [`ExprKind::And`] over the items.
        All = "all",
        ExistsOne = "exists_one",
        Filter = "filter",
        Map = "map",
        /// The items in the order of what the body gives for each.
        SortBy = "sortBy",
    }
}

impl Expr {
    pub fn new(kind: ExprKind, span: Span) -> Self {
        Self { kind, span }
    }

    /// The expressions directly below this one, in the order in which they are evaluated.
    pub fn children(&self) -> &[Expr] {
        use ExprKind as E;
        match &self.kind {
            E::Literal(_) | E::Read(_) | E::Present(_) | E::Variable(_) => &[],
            E::Member(one, _) | E::Not(one) | E::Matches(one, _) | E::Named(_, one) => {
                std::slice::from_ref(one)
            }
            E::List(all) | E::Map(all) | E::And(all) | E::Or(all) | E::Call(_, all) => all,
            E::If(three) => &**three,
            E::Loop(_, two) | E::Bind(two) => &**two,
        }
    }

    /// The same, to be changed.
    pub fn children_mut(&mut self) -> &mut [Expr] {
        use ExprKind as E;
        match &mut self.kind {
            E::Literal(_) | E::Read(_) | E::Present(_) | E::Variable(_) => &mut [],
            E::Member(one, _) | E::Not(one) | E::Matches(one, _) | E::Named(_, one) => {
                std::slice::from_mut(one)
            }
            E::List(all) | E::Map(all) | E::And(all) | E::Or(all) | E::Call(_, all) => all,
            E::If(three) => &mut **three,
            E::Loop(_, two) | E::Bind(two) => &mut **two,
        }
    }

    /// This expression and every one below it, parents first.
    pub fn walk(&self) -> impl Iterator<Item = &Expr> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(next.children().iter().rev());
            Some(next)
        })
    }

    /// Gives one span to it and to all below it, which were written somewhere else.
    pub fn place(&mut self, span: &Span) {
        self.span = span.clone();
        self.children_mut().iter_mut().for_each(|child| child.place(span));
    }

    /// The inputs that the expression reads, with repeats.
    pub fn inputs(&self) -> impl Iterator<Item = &Input> {
        self.walk().filter_map(|expr| match &expr.kind {
            ExprKind::Read(input) | ExprKind::Present(input) => Some(input),
            _ => None,
        })
    }

    /// The text, if this is a literal one.
    pub fn as_text(&self) -> Option<&str> {
        match &self.kind {
            ExprKind::Literal(Literal::Text(text)) => Some(text),
            _ => None,
        }
    }
}
