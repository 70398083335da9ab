//! An expression that others use as `defs.name`; start at [`Definition`].
//!
//! It is checked once and copied into the tree of each user. A call would keep trees smaller, but the
//! filter, the lints and the witnesses would all have to see through it, and the compiled form stores
//! equal subtrees once anyway. The copy needs no renumbering: a definition has no free variable, and
//! bound ones are counted from the innermost.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use picket_event::{Field, LIMITS};
use picket_expr::{Arena, Diagnostic, Expr, Input, Span};

use crate::check::{Known, Typed};
use crate::parser;
use crate::report::Report;
use crate::syntax::{Node, NodeKind};

/// What comes before the dot.
pub(crate) const DEFS: &str = "defs";

/// Gives the definition with a name, or an error at the span of the reference.
pub type Resolve<'a> = dyn FnMut(&str, Span) -> Result<Arc<Definition>, Box<Diagnostic>> + 'a;

/// A checked expression of any type.
pub struct Definition {
    pub(crate) expr: Expr,
    pub(crate) known: Known,
    pub(crate) bytes: usize,
}

impl Definition {
    /// What `source` states, unless an error is added to `diagnostics`.
    pub fn compile(
        source: &str,
        resolve: &mut Resolve<'_>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<Self> {
        crate::checked(source, None, resolve, diagnostics)
    }

    /// The names that follow `defs.` in `source`, with repeats. They must be compiled before it.
    pub fn references(source: &str) -> Vec<String> {
        let (arena, mut names) = (Arena::new(), Vec::new());
        if source.contains(DEFS)
            && source.len() <= LIMITS.expression_bytes
            && let Ok(tree) = parser::parse(source, &arena, &mut Report::default())
        {
            collect(&tree, &mut names);
        }
        names
    }

    /// Whether `defs.name` can be written.
    pub fn is_name(name: &str) -> bool {
        Self::references(&format!("{DEFS}.{name}")) == [name]
    }

    /// The length of its text, with that of each definition that it uses written out.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Whether it reads several inputs, and so may be meant for several types of event.
    fn is_broad(&self) -> bool {
        let mut inputs = self.expr.inputs().filter(|it| **it != Input::Field(Field::EventType));
        inputs.next().is_some_and(|first| inputs.any(|other| other != first))
    }
}

impl fmt::Debug for Definition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.expr.fmt(f)
    }
}

fn collect(node: &Node<'_>, names: &mut Vec<String>) {
    match node.kind {
        NodeKind::Select(name) if node.parts[0].spells(DEFS) => names.push(name.text.into()),
        _ => node.parts.iter().for_each(|part| collect(part, names)),
    }
}

/// The definitions that one expression has taken in.
pub(crate) struct Uses {
    /// By where the reference starts.
    inlined: HashMap<usize, Arc<Definition>>,
    /// The expression's length, with these written out.
    pub(crate) bytes: usize,
}

impl Uses {
    pub(crate) fn new(source: &str) -> Self {
        Self { inlined: HashMap::new(), bytes: source.len() }
    }

    /// A copy of the definition in which every part stands at `span`, unless there is an error.
    pub(crate) fn inline(
        &mut self,
        definition: Arc<Definition>,
        span: &Span,
        report: &mut Report,
    ) -> Option<Typed> {
        let before = self.bytes;
        self.bytes = before.saturating_add(definition.bytes);
        if self.bytes > LIMITS.inlined_expression_bytes {
            if before <= LIMITS.inlined_expression_bytes {
                report.add(too_long(span.clone()));
            }
            return None;
        }
        let mut value = Typed { expr: definition.expr.clone(), known: definition.known };
        value.expr.place(span);
        self.inlined.insert(span.start, definition);
        Some(value)
    }

    /// The text that the reference at `span` stands for, if it is a literal one.
    pub(crate) fn text(&self, span: &Span) -> Option<&str> {
        self.inlined.get(&span.start)?.expr.as_text()
    }

    /// Whether the warning is only that a rule needs less than all of a definition.
    pub(crate) fn excuses(&self, warning: &Diagnostic) -> bool {
        warning.code == "absent-field"
            && self.inlined.get(&warning.span.start).is_some_and(|it| it.is_broad())
    }
}

fn too_long(span: Span) -> Diagnostic {
    let most = LIMITS.inlined_expression_bytes >> 10;
    let message = format!("with its definitions written out, the expression is over {most} KiB");
    Diagnostic::error("too-long", message, span)
        .help("to use a value several times, name it with `cel.bind`")
}
