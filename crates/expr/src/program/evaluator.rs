//! Runs a program on events; start at [`Evaluator::select`].

use std::cell::RefCell;
use std::sync::atomic::Ordering;

use bumpalo::Bump;
use picket_event::{EventType, EventTypes, Field, SourceType};

use super::patterns::Patterns;
use super::run::Machine;
use super::{ArchivedProgram, plan_number};
use crate::control::Scope;
use crate::filter::Sieve;
use crate::pool::index;
use crate::{Facts, Fault, Meter, View};

/// A mapped program, ready to run. Threads can share one.
#[derive(Debug)]
pub struct Evaluator<'p> {
    program: &'p ArchivedProgram,
    patterns: Patterns<'p>,
}

/// The memory in which one thread evaluates, kept from event to event.
#[derive(Debug, Default)]
pub struct Scratch {
    sieve: Sieve,
    arena: Bump,
}

/// Which conditions are evaluated. The same ones hold either way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Search {
    /// Those that could hold.
    Filtered,
    /// Also those that could only fail, which their author will want to know.
    Exhaustive,
}

impl<'p> Evaluator<'p> {
    /// `appendix` is what [`Builder::finish`](super::Builder::finish) added to.
    pub fn new(program: &'p ArchivedProgram, appendix: &'p [u8]) -> Self {
        Self { program, patterns: Patterns::new(program, appendix) }
    }

    /// Evaluates, in order, the conditions that could hold for these facts and that `choose` takes,
    /// and gives each one's choice and result to `report`. All others are not true.
    pub fn select<T>(
        &self,
        facts: &Facts<'_>,
        search: Search,
        scratch: &mut Scratch,
        mut choose: impl FnMut(u32) -> Option<T>,
        mut report: impl FnMut(T, Result<bool, Fault>),
    ) {
        let (program, Scratch { sieve, arena }) = (self.program, scratch);
        let (source, event_type) = (facts.event.source_type, facts.event.event_type);
        let plan = &program.plans[plan_number(source, event_type)];
        if !plan.is_wanted {
            return;
        }
        sieve.sift(&program.filter, plan.domains.to_native(), facts);
        sieve.is_aside |= search == Search::Exhaustive;
        if sieve.is_aside {
            sieve.conditions.clear();
            sieve.conditions.extend(0..index(program.conditions.len()));
        } else {
            let unfiltered = &program.lists[plan.unfiltered.range()];
            sieve.conditions.extend(unfiltered.iter().map(|number| number.to_native()));
            sieve.conditions.sort_unstable();
        }
        for &number in &sieve.conditions {
            let condition = &program.conditions[number as usize];
            let types = EventTypes::from_bits(condition.types[source as usize].to_native());
            if types.contains(event_type)
                && let Some(choice) = choose(number)
            {
                arena.reset();
                let meter = Meter::for_event(arena, facts.event);
                let (patterns, searched) = (&self.patterns, RefCell::default());
                let machine = Machine { program, patterns, sieve, facts, meter, searched };
                report(choice, machine.holds(condition.node, &Scope::EMPTY));
            }
        }
    }

    /// The event types from this source on which some condition can be anything but false.
    pub fn event_types(&self, source: SourceType) -> EventTypes {
        let is_wanted = |it: &EventType| self.program.plans[plan_number(source, *it)].is_wanted;
        EventTypes::of(&EventTypes::ALL.iter().filter(is_wanted).collect::<Vec<_>>())
    }

    /// Whether some condition reads the field.
    pub fn reads(&self, field: Field) -> bool {
        self.program.fields & (1 << field as u8) != 0
    }

    /// Whether some condition reads the view.
    pub fn reads_view(&self, view: View) -> bool {
        self.program.views & (1 << view as u8) != 0
    }

    /// Whether a damaged DFA has been met, and its pattern compiled instead.
    pub fn is_damaged(&self) -> bool {
        self.patterns.is_damaged.load(Ordering::Relaxed)
    }
}
