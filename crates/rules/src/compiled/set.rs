//! The rules in force, as layers of images; start at [`RuleSet`].
//!
//! The built-in rules are compiled once, at build time, and never again with an operator's. A later
//! layer replaces a rule of an earlier one by having its id. That is looked up when the rule is about
//! to be evaluated, so putting the layers together costs nothing.

use picket_event::{EventTypes, Field, SourceType};
use picket_expr::{Evaluator, Facts, Fault, Scratch, Search, View};
use picket_sigma::ActionKind;

use super::{ArchivedStored, ArchivedStoredStep, CompiledRule, Shelf, frame};
use crate::Definitions;

/// An opened image.
#[derive(Debug)]
pub struct Image<'a> {
    stored: &'a ArchivedStored,
    appendix: &'a [u8],
    evaluator: Evaluator<'a>,
    file_evaluator: Option<Evaluator<'a>>,
}

impl<'a> Image<'a> {
    /// The image that [`compile`](super::compile) made these bytes of, unless they are damaged.
    pub fn open(bytes: &'a [u8]) -> Option<Self> {
        let (payload, appendix) = frame::split(bytes)?;
        let stored = rkyv::access::<ArchivedStored, rkyv::rancor::Failure>(payload).ok()?;
        let evaluator = Evaluator::new(&stored.program, appendix);
        let file_evaluator = stored.file_program.as_ref().map(|it| Evaluator::new(it, appendix));
        Some(Self { stored, appendix, evaluator, file_evaluator })
    }

    /// Every rule, the disabled ones too.
    pub fn rules(&self) -> impl Iterator<Item = CompiledRule<'a>> {
        (0..self.stored.rules.len()).map(|place| self.rule(place))
    }

    /// The definitions that it offers to other rules.
    pub fn definitions(&self) -> Definitions<'a> {
        Shelf::new(&self.stored.offered, &self.stored.definitions, self.appendix).into()
    }

    fn rule(&self, place: usize) -> CompiledRule<'a> {
        CompiledRule {
            stored: &self.stored.rules[place],
            definitions: &self.stored.definitions,
            appendix: self.appendix,
        }
    }

    fn evaluators(&self) -> impl Iterator<Item = &Evaluator<'a>> {
        [&self.evaluator].into_iter().chain(&self.file_evaluator)
    }

    fn step(&self, stored: &ArchivedStoredStep) -> Step<'a> {
        let ArchivedStoredStep { rule, number, reads_shell, reads_effects } = *stored;
        Step { rule: self.rule(rule.to_native() as usize), number, reads_shell, reads_effects }
    }

    fn place_of(&self, id: &str) -> Option<usize> {
        let place = |number: &rkyv::Archived<u32>| number.to_native() as usize;
        let by_id = &self.stored.by_id;
        let found = by_id.binary_search_by_key(&id, |number| self.rule(place(number)).id());
        found.ok().map(|at| place(&by_id[at]))
    }
}

/// Images, each of which adds to and replaces the rules of those before it. Threads can share one.
#[derive(Debug, Default)]
pub struct RuleSet<'a> {
    layers: Vec<Image<'a>>,
}

/// The condition of a rule, or one of the conditions of a sequence.
#[derive(Clone, Copy, Debug)]
pub struct Step<'a> {
    pub rule: CompiledRule<'a>,
    /// Counted from 0.
    pub number: u8,
    pub reads_shell: bool,
    pub reads_effects: bool,
}

impl<'a> RuleSet<'a> {
    pub fn new(layers: impl IntoIterator<Item = Image<'a>>) -> Self {
        Self { layers: layers.into_iter().collect() }
    }

    /// Gives `report` each step that is true or fails for these facts, a rule's steps in order.
    pub fn evaluate(
        &self,
        facts: &Facts<'_>,
        search: Search,
        scratch: &mut Scratch,
        mut report: impl FnMut(Step<'a>, Result<(), Fault>),
    ) {
        for (depth, layer) in self.layers.iter().enumerate() {
            let (evaluator, steps) = match (facts.file, &layer.file_evaluator) {
                (None, _) => (&layer.evaluator, &layer.stored.steps),
                (Some(_), Some(evaluator)) => (evaluator, &layer.stored.file_steps),
                (Some(_), None) => continue,
            };
            let choose = |condition: u32| {
                let step = layer.step(&steps[condition as usize]);
                // An empty list would tell the rule that nothing runs.
                let is_blind = step.reads_shell && !facts.shell().is_usable();
                (!self.is_replaced(step.rule, depth) && !is_blind).then_some(step)
            };
            evaluator.select(facts, search, scratch, choose, |step, result| {
                if result != Ok(false) {
                    report(step, result.map(drop));
                }
            });
        }
    }

    /// The steps of the enabled rules.
    pub fn steps(&self) -> impl Iterator<Item = Step<'a>> {
        self.layers.iter().enumerate().flat_map(move |(depth, layer)| {
            let steps =
                layer.stored.steps.iter().chain(&*layer.stored.file_steps).map(|it| layer.step(it));
            steps.filter(move |step| !self.is_replaced(step.rule, depth))
        })
    }

    fn is_replaced(&self, rule: CompiledRule<'_>, depth: usize) -> bool {
        self.layers[depth + 1..].iter().any(|layer| layer.place_of(rule.id()).is_some())
    }

    /// The rule with this id, enabled or not.
    pub fn get(&self, id: &str) -> Option<CompiledRule<'a>> {
        self.layers.iter().rev().find_map(|layer| Some(layer.rule(layer.place_of(id)?)))
    }

    /// A key that sorts rules into catalog order, where a replacement stands for what it replaces.
    pub fn order(&self, rule: CompiledRule<'_>) -> impl Ord + use<> {
        let mut layers = self.layers.iter().enumerate();
        layers.find_map(|(depth, layer)| Some((depth, layer.place_of(rule.id())?)))
    }

    /// The enabled rules, in catalog order.
    pub fn rules(&self) -> impl Iterator<Item = CompiledRule<'a>> {
        let firsts = self.layers.iter().enumerate().flat_map(|(depth, layer)| {
            let earlier = &self.layers[..depth];
            layer.rules().filter(|rule| earlier.iter().all(|it| it.place_of(rule.id()).is_none()))
        });
        firsts.filter_map(|rule| self.get(rule.id())).filter(|rule| rule.enabled())
    }

    /// The event types from this source that a rule may be about.
    pub fn event_types(&self, source: SourceType) -> EventTypes {
        let types = self.layers.iter().flat_map(Image::evaluators).map(|it| it.event_types(source));
        types.fold(EventTypes::NONE, EventTypes::union)
    }

    /// Whether a rule may read the field.
    pub fn reads(&self, field: Field) -> bool {
        // Correlations, scripts and scans read what no condition names, and effects come from a call's arguments.
        let is_read = |layer: &Image<'_>| match field {
            _ if layer.evaluator.reads(field) => true,
            Field::ToolInput if layer.file_evaluator.is_some() => true,
            Field::Content | Field::ToolInput | Field::ToolResult => layer.rules().any(|rule| {
                rule.is_correlation()
                    || matches!(rule.action(), Some(ActionKind::Execute | ActionKind::Scan))
            }),
            _ => false,
        };
        self.layers.iter().any(is_read)
    }

    /// Whether a rule is about file events.
    pub fn reads_files(&self) -> bool {
        self.layers.iter().any(|layer| layer.file_evaluator.is_some())
    }

    /// Whether a rule reads `denied`.
    pub fn reads_denied(&self) -> bool {
        self.layers.iter().any(|layer| layer.evaluator.reads_view(View::Denied))
    }

    /// A number that changes with the sequence rules, if there are any.
    pub fn sequences(&self) -> Option<u64> {
        let digests = self.layers.iter().map(|layer| layer.stored.sequences.to_native());
        Some(digests.fold(0, u64::wrapping_add)).filter(|digest| *digest != 0)
    }

    /// Whether evaluation has met damage in an image, and worked around it.
    pub fn is_damaged(&self) -> bool {
        self.layers.iter().flat_map(Image::evaluators).any(Evaluator::is_damaged)
    }
}
