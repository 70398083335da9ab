//! Works out which event types an expression is about; start at [`event_types`].
//!
//! The event type alone settles some conditions: those on the type itself, and those on fields that
//! the type never has. We evaluate them on a blank event of each type and combine the answers,
//! which needs no knowledge of how the author chose to spell the test.

use bumpalo::Bump;
use picket_effects::Effects;
use picket_event::{Event, EventTypes, Field, SourceType};

use crate::{Aspect, Expr, ExprKind, Facts, Input, Loop, Meter, Value, View, naive};

/// The event types on which `expr` can be anything but false.
pub fn event_types(expr: &Expr) -> EventTypes {
    Assumed { carriers: Field::event_types, source: None }.event_types(expr)
}

/// The same, for events from one source.
pub(crate) fn event_types_from(expr: &Expr, source: SourceType) -> EventTypes {
    Assumed { carriers: Field::event_types, source: Some(source) }.event_types(expr)
}

/// The event types going only by what `expr` says of `event.event_type`: the types that its author meant.
pub fn selected_event_types(expr: &Expr) -> EventTypes {
    Assumed { carriers: |_| EventTypes::ALL, source: None }.event_types(expr)
}

/// The event types on which a condition is the same for every event.
#[derive(Clone, Copy, Default)]
struct Settled {
    true_on: EventTypes,
    false_on: EventTypes,
}

impl Settled {
    const TRUE: Self = Self { true_on: EventTypes::ALL, false_on: EventTypes::NONE };

    fn not(self) -> Self {
        Self { true_on: self.false_on, false_on: self.true_on }
    }

    fn and(self, other: Self) -> Self {
        Self {
            true_on: self.true_on.intersection(other.true_on),
            false_on: self.false_on.union(other.false_on),
        }
    }
}

/// What is taken as given about events, besides their type.
#[derive(Clone, Copy)]
struct Assumed {
    /// The event types that may have a field.
    carriers: fn(Field) -> EventTypes,
    source: Option<SourceType>,
}

impl Assumed {
    fn event_types(self, expr: &Expr) -> EventTypes {
        let source_type = self.source.unwrap_or_default();
        let blank = |event_type| Event { event_type, source_type, ..Event::default() };
        let blanks: Vec<_> = EventTypes::ALL.iter().map(blank).collect();
        let facts: Vec<_> = blanks.iter().map(Facts::new).collect();
        // One budget for all of them, so that a costly expression is given up on once.
        let arena = Bump::new();
        let settled = self.settled(expr, EventTypes::ALL, &facts, &Meter::new(&arena));
        EventTypes::ALL.without(settled.false_on)
    }

    /// What is settled about `expr`, on the event types `asked` at least.
    fn settled<'a>(
        self,
        expr: &'a Expr,
        asked: EventTypes,
        blanks: &'a [Facts<'_>],
        meter: &Meter<'a>,
    ) -> Settled {
        let all = |negated: bool| {
            expr.children().iter().fold(Settled::TRUE, |so_far, part| {
                let part = self.settled(part, asked.without(so_far.false_on), blanks, meter);
                so_far.and(if negated { part.not() } else { part })
            })
        };
        match &expr.kind {
            ExprKind::And(_) | ExprKind::Named(..) => all(false),
            ExprKind::Not(_) => all(false).not(),
            ExprKind::Or(_) => all(true).not(),
            // Whatever uses the variable fails on its own, and so stays unsettled.
            ExprKind::Bind(parts) => self.settled(&parts[1], asked, blanks, meter),
            // Whatever the host's list holds, no item passes a test that is always false.
            ExprKind::Loop(Loop::Exists, parts)
                if matches!(
                    parts[0].kind,
                    ExprKind::Read(Input::View(View::Denied | View::OwnPaths))
                ) =>
            {
                Settled {
                    true_on: EventTypes::NONE,
                    ..self.settled(&parts[1], asked, blanks, meter)
                }
            }
            _ => {
                let mut settled = Settled::default();
                for event_type in asked.without(self.varies_on(expr)).iter() {
                    let this = EventTypes::of(&[event_type]);
                    match naive::evaluate(expr, &blanks[event_type as usize], meter) {
                        Ok(Value::Bool(true)) => settled.true_on = settled.true_on.union(this),
                        Ok(Value::Bool(false)) => settled.false_on = settled.false_on.union(this),
                        _ => {}
                    }
                }
                settled
            }
        }
    }

    /// The event types on which two events can give `expr` different inputs.
    fn varies_on(self, expr: &Expr) -> EventTypes {
        match &expr.kind {
            ExprKind::Read(input) | ExprKind::Present(input) => self.carriers_of(input),
            // Where there are no effects, the body is never reached.
            ExprKind::Loop(_, parts) if is_from_effects(&parts[0]) => {
                self.carriers_of(&Input::View(View::Effects))
            }
            _ => {
                let parts = expr.children().iter().map(|part| self.varies_on(part));
                parts.fold(EventTypes::NONE, EventTypes::union)
            }
        }
    }

    fn carriers_of(self, input: &Input) -> EventTypes {
        match input {
            Input::Field(Field::EventType)
            | Input::Aspect(Aspect::Context | Aspect::Kind)
            | Input::Lowered(Aspect::Context | Aspect::Kind) => EventTypes::NONE,
            Input::Field(Field::SourceType) if self.source.is_some() => EventTypes::NONE,
            Input::Field(field) => (self.carriers)(*field),
            Input::View(View::ShellCommands) => (self.carriers)(Field::Command),
            Input::View(View::Effects) => {
                let sources = SourceType::ALL.iter().copied();
                let sources = sources.filter(|it| self.source.is_none_or(|own| own == *it));
                sources.map(Effects::event_types).fold(EventTypes::NONE, EventTypes::union)
            }
            Input::View(View::Denied | View::OwnPaths) | Input::Attribute(_) => EventTypes::ALL,
            Input::Aspect(aspect) | Input::Lowered(aspect) => aspect.event_types(),
        }
    }
}

/// Whether the list is `effects`, or is made from it item by item.
fn is_from_effects(list: &Expr) -> bool {
    match &list.kind {
        ExprKind::Loop(_, parts) => is_from_effects(&parts[0]),
        kind => *kind == ExprKind::Read(Input::View(View::Effects)),
    }
}
