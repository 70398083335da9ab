//! Works out what an event's context alone says of a condition; see [`settled`].

use picket_expr::{Aspect, Expr, ExprKind, Function, Input, Literal};

use crate::context::Context;
use crate::field;

/// What `expr` is for every event of this context, if that is always the same.
pub(super) fn settled(expr: &Expr, context: Context) -> Option<bool> {
    let decide = |decisive: bool| {
        let parts: Vec<_> = expr.children().iter().map(|part| settled(part, context)).collect();
        let is_settled = parts.iter().all(Option::is_some);
        if parts.contains(&Some(decisive)) {
            Some(decisive)
        } else {
            is_settled.then_some(!decisive)
        }
    };
    match (&expr.kind, expr.children()) {
        (ExprKind::Literal(Literal::Bool(truth)), _) => Some(*truth),
        (ExprKind::And(_) | ExprKind::Named(..), _) => decide(false),
        (ExprKind::Or(_), _) => decide(true),
        (ExprKind::Not(inner), _) => settled(inner, context).map(|truth| !truth),
        (ExprKind::Call(Function::In, _), [subject, words])
            if subject.kind == ExprKind::Read(Input::Aspect(Aspect::Kind)) =>
        {
            Some(words.children().iter().any(|word| word.as_text() == Some(context.event_type())))
        }
        // Every test of an absent field is false.
        _ => expr.inputs().any(|input| !field::carriers(input).has(context)).then_some(false),
    }
}
