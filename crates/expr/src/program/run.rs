//! Evaluates the nodes of a program; start at [`Machine::holds`].
//!
//! Nearly every node of a rule is a test, so tests have a path of their own that makes no [`Value`].

use std::cell::RefCell;

use picket_event::Field;

use super::patterns::Patterns;
use super::{ArchivedNode as Node, ArchivedProgram};
use crate::control::{Scope, collect, decide, items, run_loop, truth};
use crate::filter::Sieve;
use crate::pool::{ArchivedRun, Number};
use crate::{
    Aspect, Facts, Fault, Function, Kind, List, Loop, Member, Meter, Value, View, function,
};

/// A shorter field is searched again sooner than its result is looked up.
const REMEMBERED_BYTES: usize = 256;

/// One evaluation of one condition.
pub(super) struct Machine<'a, 'p, 'e> {
    pub(super) program: &'a ArchivedProgram,
    pub(super) patterns: &'a Patterns<'p>,
    pub(super) sieve: &'a Sieve,
    pub(super) facts: &'a Facts<'e>,
    pub(super) meter: Meter<'a>,
    /// The nodes that have searched a long field, and what came of it. In a loop over a command's
    /// parts, a search of the whole command would otherwise cost the square of its length.
    pub(super) searched: RefCell<Vec<(Number, bool)>>,
}

impl<'a> Machine<'a, '_, '_> {
    pub(super) fn holds(&self, number: Number, scope: &Scope<'_, 'a>) -> Result<bool, Fault> {
        self.meter.charge(1)?;
        let is_open = |gate| self.sieve.is_open(&self.program.filter, gate);
        let each = |nodes| self.list(nodes).iter().map(|node| self.holds(*node, scope));
        match *self.node(number) {
            Node::Guard { gate, node } => Ok(is_open(gate) && self.holds(node, scope)?),
            Node::Not(operand) => Ok(!self.holds(operand, scope)?),
            Node::And(operands) => decide(false, each(operands)),
            Node::Or(operands) => decide(true, each(operands)),
            Node::IsOneOf { subject, texts } => {
                let Value::Text(text) = self.operand(subject, scope)? else { return Ok(false) };
                let texts = self.list(texts);
                self.meter.charge(texts.len())?;
                for other in texts {
                    if let Node::Text(run) = *self.node(*other)
                        && run.range().len() == text.len()
                    {
                        self.meter.read(text.len())?;
                        if self.program.text.as_bytes()[run.range()] == *text.as_bytes() {
                            return Ok(true);
                        }
                    }
                }
                Ok(false)
            }
            Node::Matches { subject, pattern, gate } => match self.operand(subject, scope)? {
                Value::Text(_) if !is_open(gate) => Ok(false),
                Value::Text(text)
                    if text.len() > REMEMBERED_BYTES
                        && matches!(self.node(subject), Node::Field(_)) =>
                {
                    self.search_once(number, pattern, text)
                }
                Value::Text(text) => self.search(pattern, text),
                _ => Err(Fault::WrongType),
            },
            Node::Loop(kind, range, body)
                if kind == Loop::Exists as u8 || kind == Loop::All as u8 =>
            {
                let items = items(self.operand(range, scope)?, &self.meter)?;
                let parts = items.iter().map(|item| self.holds(body, &scope.with(Ok(item))));
                decide(kind == Loop::Exists as u8, parts)
            }
            _ => truth(self.compute(number, scope)?),
        }
    }

    fn search(&self, pattern: Number, text: &str) -> Result<bool, Fault> {
        self.meter.read(text.len())?;
        self.patterns.is_match(pattern.to_native() as usize, text)
    }

    fn search_once(&self, node: Number, pattern: Number, text: &str) -> Result<bool, Fault> {
        let mut searched = self.searched.borrow_mut();
        if let Some((_, is_found)) = searched.iter().find(|(it, _)| *it == node) {
            return Ok(*is_found);
        }
        self.search(pattern, text).inspect(|is_found| searched.push((node, *is_found)))
    }

    /// The value of a node, with no call for the commonest ones.
    #[inline]
    fn operand(&self, number: Number, scope: &Scope<'_, 'a>) -> Result<Value<'a>, Fault> {
        match *self.node(number) {
            Node::Variable(variable) => scope.get(variable.to_native().into()),
            Node::Int(value) => Ok(Value::Int(value.to_native())),
            _ => self.value(number, scope),
        }
    }

    fn value(&self, number: Number, scope: &Scope<'_, 'a>) -> Result<Value<'a>, Fault> {
        self.meter.charge(1)?;
        self.compute(number, scope)
    }

    /// The value of a node that has been paid for.
    fn compute(&self, number: Number, scope: &Scope<'_, 'a>) -> Result<Value<'a>, Fault> {
        let (facts, meter) = (self.facts, &self.meter);
        let text = |run: ArchivedRun| &self.program.text[run.range()];
        let values = |nodes| {
            let nodes = self.list(nodes);
            collect(nodes.len(), nodes.iter().map(|node| self.operand(*node, scope)), meter)
        };
        Ok(match *self.node(number) {
            Node::Null => Value::Null,
            Node::Bool(value) => Value::Bool(value),
            Node::Int(value) => Value::Int(value.to_native()),
            Node::Uint(value) => Value::Uint(value.to_native()),
            Node::Double(bits) => Value::Double(f64::from_bits(bits.to_native())),
            Node::Text(run) => Value::Text(text(run)),
            Node::Bytes(run) => Value::Bytes(&self.program.bytes[run.range()]),
            Node::Type(kind) => Value::Type(nth(Kind::ALL, kind)),
            Node::Field(field) => facts.field(nth(Field::ALL, field))?,
            Node::HasField(field) => Value::Bool(facts.has_field(nth(Field::ALL, field))),
            Node::Attribute(name) => Value::Text(facts.event.attribute(text(name)).unwrap_or("")),
            Node::HasAttribute(name) => Value::Bool(facts.event.attribute(text(name)).is_some()),
            Node::Aspect(aspect) => Value::Text(facts.aspect(nth(Aspect::ALL, aspect))?),
            Node::Lowered(aspect) => Value::Text(facts.lowered(nth(Aspect::ALL, aspect))?),
            Node::HasAspect(aspect) => {
                Value::Bool(facts.aspect(nth(Aspect::ALL, aspect)) != Ok(""))
            }
            Node::View(view) => Value::List(facts.view(nth(View::ALL, view))),
            Node::HasView(view) => Value::Bool(!facts.view(nth(View::ALL, view)).is_empty()),
            Node::Variable(variable) => scope.get(variable.to_native().into())?,
            Node::Member(member, record) => match self.operand(record, scope)? {
                Value::Record(it) => it.get(nth(Member::ALL, member)).ok_or(Fault::NoSuchKey)?,
                _ => return Err(Fault::WrongType),
            },
            Node::List(nodes) => Value::List(List::Values(values(nodes)?)),
            Node::Map(nodes) => function::map(values(nodes)?, meter)?,
            Node::If(condition, then, otherwise) => {
                self.operand(if self.holds(condition, scope)? { then } else { otherwise }, scope)?
            }
            Node::Call(function, arguments) => {
                let arguments = self.list(arguments);
                let mut values = [Value::Null; function::MAX_ARGUMENTS];
                let values = values.get_mut(..arguments.len()).ok_or(Fault::WrongType)?;
                for (value, argument) in values.iter_mut().zip(arguments) {
                    *value = self.operand(*argument, scope)?;
                }
                nth(Function::ALL, function).call(values, meter)?
            }
            Node::Loop(kind, range, body) => {
                let items = items(self.operand(range, scope)?, meter)?;
                let body = |item| self.value(body, &scope.with(Ok(item)));
                run_loop(nth(Loop::ALL, kind), items, meter, body)?
            }
            Node::Bind(value, body) => {
                self.operand(body, &scope.with(self.operand(value, scope)))?
            }
            Node::Guard { .. }
            | Node::Not(_)
            | Node::And(_)
            | Node::Or(_)
            | Node::IsOneOf { .. }
            | Node::Matches { .. } => Value::Bool(self.holds(number, scope)?),
        })
    }

    #[inline]
    fn node(&self, number: Number) -> &'a Node {
        &self.program.nodes[number.to_native() as usize]
    }

    #[inline]
    fn list(&self, run: ArchivedRun) -> &'a [Number] {
        &self.program.lists[run.range()]
    }
}

#[inline]
fn nth<T: Copy>(all: &[T], number: u8) -> T {
    all[usize::from(number)]
}
