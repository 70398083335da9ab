//! Turns CEL text into a checked expression; start at [`compile`].
//!
//! The parser builds a syntax tree, and one pass over that tree checks types and lowers it. We have
//! our own because no CEL library gives whole spans and also survives deep input.

mod check;
mod definition;
mod lexer;
mod lint;
mod literal;
mod parser;
mod report;
mod signature;
mod slips;
mod syntax;
mod types;

use picket_event::LIMITS;
use picket_expr::{Arena, Diagnostic, Expr};

use crate::check::Typed;
use crate::definition::Uses;
pub use crate::definition::{Definition, Resolve};
use crate::report::Report;

/// The condition that `source` states, unless an error is added to `diagnostics`.
///
/// Diagnostics are added in the order of their spans, which are bytes of `source`.
pub fn compile(source: &str, diagnostics: &mut Vec<Diagnostic>) -> Option<Expr> {
    let refusal = |span| Diagnostic::error("unknown-definition", "only rules have `defs`", span);
    compile_with(source, &mut |_, span| Err(refusal(span).into()), diagnostics)
}

/// The same for a condition that may use definitions.
pub fn compile_with(
    source: &str,
    resolve: &mut Resolve<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Expr> {
    checked(source, Some("a rule's expression"), resolve, diagnostics).map(|it| it.expr)
}

/// With a `role`, which says what it is to the author, the value must be true or false.
fn checked(
    source: &str,
    role: Option<&str>,
    resolve: &mut Resolve<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Definition> {
    let (mut uses, mut report) = (Uses::new(source), Report::default());
    let value = lower(source, role, resolve, &mut uses, &mut report);
    let value = value.map_err(|fatal| report.add(*fatal)).ok().filter(|_| !report.has_errors());
    if let Some(value) = &value {
        lint::clauses(&value.expr, &mut report);
    }
    let mut found = report.into_sorted();
    // All the parts of a definition have one span, so they can get the same warning.
    found.dedup();
    diagnostics.extend(found.into_iter().filter(|it| !uses.excuses(it)));
    value.map(|Typed { expr, known }| Definition { expr, known, bytes: uses.bytes })
}

fn lower(
    source: &str,
    role: Option<&str>,
    resolve: &mut Resolve<'_>,
    uses: &mut Uses,
    report: &mut Report,
) -> Result<Typed, Box<Diagnostic>> {
    if source.len() > LIMITS.expression_bytes {
        let message = format!("the expression is over {} KiB long", LIMITS.expression_bytes >> 10);
        let first = 0..source.ceil_char_boundary(1);
        return Err(Diagnostic::error("too-long", message, first).help("split the rule").into());
    }
    let arena = Arena::with_capacity(source.len() * 8);
    let tree = parser::parse(source, &arena, report)?;
    let value = check::expression(source, &tree, role, resolve, uses, report);
    // The parser has bounded the syntax, but definitions and a `map` with a filter add levels.
    match below(&value.expr, LIMITS.expression_nesting) {
        Some(deep) => Err(parser::too_deep(deep.span.clone()).into()),
        None => Ok(value),
    }
}

/// An expression that lies `levels` below this one.
fn below(expr: &Expr, levels: usize) -> Option<&Expr> {
    match levels {
        0 => Some(expr),
        _ => expr.children().iter().find_map(|child| below(child, levels - 1)),
    }
}

/// The functions that are written as methods, as in `text.contains(part)`.
pub fn methods() -> impl Iterator<Item = &'static str> {
    use signature::Style::{Either, Method};
    let all = picket_expr::Function::ALL.iter();
    all.filter(|it| matches!(signature::signatures(**it).0, Method | Either)).map(|it| it.as_str())
}
