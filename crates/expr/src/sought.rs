//! Lists what a flat condition has found in an event's texts; start at [`sought`].
//!
//! It gives patterns and not places, since a redaction has to find the same words again in a text
//! that an earlier one has changed, or inside the strings of a JSON text.

use bumpalo::Bump;

use crate::control::Scope;
use crate::naive::Naive;
use crate::pattern::escape;
use crate::{Expr, ExprKind, Facts, Function, Input, Meter, Pattern};

/// A test of an aspect or an attribute that holds, in a part of the condition that holds.
#[derive(Clone, Debug)]
pub struct Sought<'x> {
    pub input: &'x Input,
    /// Finds the words in the input's text as it is written.
    pub pattern: Pattern,
    /// That of the closest [named](ExprKind::Named) part around it.
    pub name: &'x str,
}

/// The tests that made `expr` true. What it asks to be absent is not among them.
pub fn sought<'x>(expr: &'x Expr, facts: &Facts<'_>) -> Vec<Sought<'x>> {
    let (mut found, mut pending) = (Vec::new(), vec![(expr, "")]);
    while let Some((expr, name)) = pending.pop() {
        let arena = Bump::new();
        let naive = Naive { facts, meter: &Meter::for_event(&arena, facts.event) };
        if naive.holds(expr, &Scope::EMPTY) != Ok(true) {
            continue;
        }
        match &expr.kind {
            ExprKind::Named(name, inner) => pending.push((inner, name)),
            ExprKind::And(parts) | ExprKind::Or(parts) => {
                pending.extend(parts.iter().rev().map(|part| (part, name)));
            }
            _ => found.extend(test(expr).map(|(input, pattern)| Sought { input, pattern, name })),
        }
    }
    found
}

fn test(expr: &Expr) -> Option<(&Input, Pattern)> {
    let subject = expr.children().first()?;
    let input = subject.inputs().next()?;
    let (before, after) = match &expr.kind {
        ExprKind::Matches(_, pattern) => return Some((input, pattern.clone())),
        ExprKind::Call(Function::Contains, _) => ("", ""),
        ExprKind::Call(Function::StartsWith, _) => ("^", ""),
        ExprKind::Call(Function::EndsWith, _) => ("", "$"),
        ExprKind::Call(Function::Equal, _) => ("^", "$"),
        _ => return None,
    };
    let is_cased = matches!(subject.kind, ExprKind::Read(Input::Aspect(_) | Input::Attribute(_)));
    let (flag, words) = (if is_cased { "" } else { "(?i)" }, expr.children().get(1)?.as_text()?);
    Some((input, Pattern::parse(&format!("{flag}{before}{}{after}", escape(words))).ok()?))
}
