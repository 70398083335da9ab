//! Evaluates the tree as it was written; start at [`evaluate`].
//!
//! It has no index, shares nothing and skips nothing. That makes it the oracle that the compiled
//! form is tested against, and the evaluator that can say which part of a rule did what.

use crate::control::{Scope, collect, decide, items, run_loop, truth};
use crate::{Expr, ExprKind, Facts, Fault, Input, List, Meter, Value, function};

/// The value of `expr` for these facts.
pub fn evaluate<'a>(
    expr: &'a Expr,
    facts: &'a Facts<'_>,
    meter: &Meter<'a>,
) -> Result<Value<'a>, Fault> {
    Naive { facts, meter }.value(expr, &Scope::EMPTY)
}

pub(crate) struct Naive<'m, 'a, 'e> {
    pub(crate) facts: &'a Facts<'e>,
    pub(crate) meter: &'m Meter<'a>,
}

impl<'a> Naive<'_, 'a, '_> {
    pub(crate) fn holds(&self, expr: &'a Expr, scope: &Scope<'_, 'a>) -> Result<bool, Fault> {
        truth(self.value(expr, scope)?)
    }

    pub(crate) fn value(&self, expr: &'a Expr, scope: &Scope<'_, 'a>) -> Result<Value<'a>, Fault> {
        self.meter.charge(1)?;
        let meter = self.meter;
        let values = || {
            let children = expr.children();
            collect(children.len(), children.iter().map(|child| self.value(child, scope)), meter)
        };
        match &expr.kind {
            ExprKind::Literal(literal) => Ok(literal.into()),
            ExprKind::Read(input) => self.read(input),
            ExprKind::Present(input) => Ok(Value::Bool(self.is_present(input))),
            ExprKind::Variable(index) => scope.get((*index).into()),
            ExprKind::Member(record, member) => match self.value(record, scope)? {
                Value::Record(record) => record.get(*member).ok_or(Fault::NoSuchKey),
                _ => Err(Fault::WrongType),
            },
            ExprKind::List(_) => Ok(Value::List(List::Values(values()?))),
            ExprKind::Map(_) => function::map(values()?, meter),
            ExprKind::Not(operand) => Ok(Value::Bool(!self.holds(operand, scope)?)),
            ExprKind::And(operands) | ExprKind::Or(operands) => {
                let parts = operands.iter().map(|operand| self.holds(operand, scope));
                decide(matches!(expr.kind, ExprKind::Or(_)), parts).map(Value::Bool)
            }
            ExprKind::If(parts) => {
                let [condition, then, otherwise] = &**parts;
                self.value(if self.holds(condition, scope)? { then } else { otherwise }, scope)
            }
            ExprKind::Call(function, arguments) => {
                let mut values = [Value::Null; function::MAX_ARGUMENTS];
                let values = values.get_mut(..arguments.len()).ok_or(Fault::WrongType)?;
                for (value, argument) in values.iter_mut().zip(arguments) {
                    *value = self.value(argument, scope)?;
                }
                function.call(values, meter)
            }
            ExprKind::Matches(subject, pattern) => match self.value(subject, scope)? {
                Value::Text(text) => {
                    meter.read(text.len())?;
                    // Rules are tried on blank events as they load, which must compile nothing.
                    let fits = pattern.hir().properties().minimum_len() <= Some(text.len());
                    Ok(Value::Bool(fits && pattern.is_match(text)?))
                }
                _ => Err(Fault::WrongType),
            },
            ExprKind::Loop(kind, parts) => {
                let [range, body] = &**parts;
                let items = items(self.value(range, scope)?, meter)?;
                run_loop(*kind, items, meter, |item| self.value(body, &scope.with(Ok(item))))
            }
            ExprKind::Bind(parts) => {
                let [value, body] = &**parts;
                self.value(body, &scope.with(self.value(value, scope)))
            }
            ExprKind::Named(_, inner) => self.value(inner, scope),
        }
    }

    fn read(&self, input: &Input) -> Result<Value<'a>, Fault> {
        match input {
            Input::Field(field) => self.facts.field(*field),
            Input::View(view) => Ok(Value::List(self.facts.view(*view))),
            Input::Attribute(name) => {
                Ok(Value::Text(self.facts.event.attribute(name).unwrap_or("")))
            }
            Input::Aspect(aspect) => self.facts.aspect(*aspect).map(Value::Text),
            Input::Lowered(aspect) => self.facts.lowered(*aspect).map(Value::Text),
        }
    }

    fn is_present(&self, input: &Input) -> bool {
        match input {
            Input::Field(field) => self.facts.has_field(*field),
            Input::View(view) => !self.facts.view(*view).is_empty(),
            Input::Attribute(name) => self.facts.event.attribute(name).is_some(),
            Input::Aspect(aspect) | Input::Lowered(aspect) => self.facts.aspect(*aspect) != Ok(""),
        }
    }
}
