//! Finds the words that made a condition true; start at [`witnesses`].
//!
//! Matching answers only yes or no. This second pass, over the few conditions that held, evaluates
//! the tree again. A text value is a slice of the event or of a parsed command, so its address says
//! where it came from, and no value has to carry its origin around. An effect knows its own place.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use bumpalo::Bump;
use picket_effects::Effect;
use picket_event::{Event, Field, FieldValue};
use picket_shell::Command;

use crate::control::{Scope, items};
use crate::naive::Naive;
use crate::{Expr, ExprKind, Facts, Function, Loop, Meter, Record, Span, Value, function};

/// How many of a call's arguments are looked through for a word.
const MAX_ARGUMENTS: usize = 64;

/// Bytes of a field's text that a rule matched.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Witness {
    pub field: Field,
    pub span: Span,
}

/// What the tests in `expr` found, by field and then place. What a rule asks to be absent has none.
/// The search has one evaluation's steps, and gives what it has found when they run out.
pub fn witnesses(expr: &Expr, facts: &Facts<'_>) -> Vec<Witness> {
    let arena = Bump::new();
    let naive = Naive { facts, meter: &Meter::for_event(&arena, facts.event) };
    let mut search = Search { naive, words: OnceCell::new(), effect: None, found: Vec::new() };
    search.visit(expr, &Scope::EMPTY);
    let mut found = search.found;
    found.sort_by_key(|witness| (witness.field, witness.span.start, witness.span.end));
    found.dedup();
    found
}

struct Search<'m, 'a, 'e> {
    naive: Naive<'m, 'a, 'e>,
    words: OnceCell<Words<'a>>,
    /// The effect that the innermost loop over effects is at.
    effect: Option<&'a Effect>,
    found: Vec<Witness>,
}

/// Each parsed word and its place in the command, by the address of its text.
type Words<'a> = BTreeMap<usize, (&'a str, &'a Span)>;

impl<'a> Search<'_, 'a, '_> {
    fn visit(&mut self, expr: &'a Expr, scope: &Scope<'_, 'a>) -> Option<()> {
        self.naive.holds(expr, scope).ok().filter(|holds| *holds)?;
        match (&expr.kind, expr.children()) {
            (ExprKind::And(_) | ExprKind::Or(_) | ExprKind::Named(..), parts) => {
                for part in parts {
                    self.visit(part, scope);
                }
            }
            (ExprKind::If(_), [condition, then, otherwise]) => {
                let branch = if self.visit(condition, scope).is_some() { then } else { otherwise };
                self.visit(branch, scope);
            }
            (ExprKind::Bind(_), [value, body]) => {
                self.visit(body, &scope.with(self.naive.value(value, scope)));
            }
            (ExprKind::Loop(Loop::Exists | Loop::ExistsOne | Loop::All, _), [range, body]) => {
                let range = self.naive.value(range, scope);
                for item in
                    range.and_then(|it| items(it, self.naive.meter)).iter().flat_map(|it| it.iter())
                {
                    let scope = &scope.with(Ok(item));
                    match item {
                        Value::Record(Record::Effect(effect)) => {
                            self.visit_effect(effect, body, scope);
                        }
                        _ => _ = self.visit(body, scope),
                    }
                }
            }
            _ => _ = self.test(expr, scope),
        }
        Some(())
    }

    fn visit_effect(&mut self, effect: &'a Effect, body: &'a Expr, scope: &Scope<'_, 'a>) {
        let facts = self.naive.facts;
        // What was denied is in an earlier event.
        let is_earlier =
            facts.surroundings.denied.iter().any(|it| std::ptr::eq(&raw const **it, effect));
        let own = Some(effect).filter(|_| !is_earlier);
        let outer = std::mem::replace(&mut self.effect, own);
        if self.visit(body, scope).is_some() {
            self.found.extend(own.and_then(|effect| target(effect, facts.event)));
        }
        self.effect = outer;
    }

    /// Notes what a test of text that holds has found.
    fn test(&mut self, expr: &'a Expr, scope: &Scope<'_, 'a>) -> Option<()> {
        let (mut subject, other) = (expr.children().first()?, expr.children().get(1));
        let value = self.naive.value(subject, scope).ok()?;
        let other = other.and_then(|other| self.naive.value(other, scope).ok());
        let texts: Vec<&str> = match (&expr.kind, value, other) {
            (ExprKind::Matches(_, pattern), Value::Text(text), _) => {
                self.paid_for(pattern.find_all(text).map(|span| &text[span]))
            }
            (ExprKind::Call(Function::HasFlag, _), _, Some(Value::List(names))) => {
                names.iter().filter_map(as_text).collect()
            }
            (ExprKind::Call(function, _), _, Some(other)) => self.compared(*function, value, other),
            _ => return None,
        };
        let before = self.found.len();
        for text in &texts {
            self.found.extend(self.locate(text));
        }
        // A text that a function made, such as a canonical path, stands for the one it was made from.
        while !texts.is_empty()
            && self.found.len() == before
            && let ExprKind::Call(_, arguments) = &subject.kind
        {
            subject = arguments.first()?;
            let Ok(Value::Text(text)) = self.naive.value(subject, scope) else { break };
            self.found.extend(self.locate(text));
        }
        Some(())
    }

    fn compared(&self, function: Function, left: Value<'a>, right: Value<'a>) -> Vec<&'a str> {
        let texts = |value| match value {
            Value::Text(text) => vec![text],
            Value::List(list) => list.iter().filter_map(as_text).collect(),
            _ => Vec::new(),
        };
        match (function, left, right) {
            (Function::Contains, Value::Text(text), Value::Text(part)) => {
                self.paid_for(text.matches(part))
            }
            (Function::StartsWith | Function::EndsWith, ..) => texts(left),
            (Function::Equal, ..) => [texts(left), texts(right)].concat(),
            (Function::In, _, Value::List(list)) => {
                let is_item =
                    |it: &Value<'a>| function::equal(left, *it, self.naive.meter) == Ok(true);
                list.iter().filter(is_item).chain([left]).filter_map(as_text).collect()
            }
            _ => Vec::new(),
        }
    }

    /// As many of the texts as there are steps left, since one search can find millions.
    fn paid_for(&self, texts: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
        texts.take_while(|_| self.naive.meter.room::<Witness>(1).is_ok()).collect()
    }

    /// Where in the event `text` is, or the word that it was parsed from.
    fn locate(&self, text: &str) -> Option<Witness> {
        let (facts, address) = (self.naive.facts, text.as_ptr().addr());
        let offset_in = |whole: &str| {
            let offset = address.checked_sub(whole.as_ptr().addr())?;
            (!text.is_empty() && offset + text.len() <= whole.len()).then_some(offset)
        };
        let in_field = Field::ALL.iter().find_map(|&field| {
            let FieldValue::Text(whole) = facts.event.get(field) else { return None };
            offset_in(whole).map(|start| Witness { field, span: start..start + text.len() })
        });
        in_field.or_else(|| argument(self.effect?, text, &facts.event.command)).or_else(|| {
            let commands = &facts.shell_if_read()?.commands;
            let words = self.words.get_or_init(|| words(commands));
            let (_, &(word, span)) = words.range(..=address).next_back()?;
            offset_in(word).map(|_| Witness { field: Field::Command, span: span.clone() })
        })
    }
}

/// The words that name what the effect is about.
fn target(effect: &Effect, event: &Event<'_>) -> Option<Witness> {
    let whole =
        |field, text: &str| (!text.is_empty()).then_some(Witness { field, span: 0..text.len() });
    match &*event.command {
        "" => whole(Field::FilePath, &event.file_path).or(whole(Field::Url, &event.url)),
        _ => Some(Witness { field: Field::Command, span: effect.span.clone() }),
    }
}

/// Where `text` stands after the effect's own words, if it is an argument that is plainly written.
fn argument(effect: &Effect, text: &str, command: &str) -> Option<Witness> {
    let words = effect.call.argv.iter().skip(1).take(MAX_ARGUMENTS);
    words.clone().find(|word| *word == text)?;
    let after = command.get(effect.span.end..)?.split_ascii_whitespace().take(words.len());
    let word = after.map(|word| word.trim_matches(['"', '\'', ';', ')'])).find(|it| *it == text)?;
    let start = word.as_ptr().addr() - command.as_ptr().addr();
    Some(Witness { field: Field::Command, span: start..start + word.len() })
}

fn as_text(value: Value<'_>) -> Option<&str> {
    match value {
        Value::Text(text) => Some(text),
        _ => None,
    }
}

fn words<'a>(commands: &'a [Command<'_>]) -> Words<'a> {
    let words = commands.iter().flat_map(|command| {
        let name = command.arguments.first().map(|first| (&command.name, &first.span));
        let targets = command.redirects.iter().map(|redirect| &redirect.target);
        let arguments = command.arguments.iter().chain(targets);
        let arguments = arguments.flat_map(|it| [(&it.value, &it.span), (&it.source, &it.span)]);
        let assignments =
            command.assignments.iter().flat_map(|it| [(&it.name, &it.span), (&it.value, &it.span)]);
        let wrappers = command.wrappers.iter().flat_map(|wrapper| {
            wrapper.argv.iter().chain([&wrapper.name]).map(|word| (word, &wrapper.span))
        });
        name.into_iter().chain(arguments).chain(assignments).chain(wrappers)
    });
    let words = words.filter(|(word, _)| !word.is_empty());
    words.map(|(word, span)| (word.as_ptr().addr(), (&**word, span))).collect()
}
