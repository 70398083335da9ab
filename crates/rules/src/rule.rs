//! A rule as its file states it; start at [`Rule::parse`].

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use picket_event::{Severity, words};
use picket_expr::{Expr, Span};
use picket_sigma::Behaviour;

use crate::load::shifted;
use crate::yaml::Origin;
use crate::{Definition, Definitions, Problem, Source, parse, report};

/// One valid rule.
#[derive(Clone, Debug)]
pub struct Rule {
    pub id: String,
    /// Bytes of the source's text.
    pub id_span: Span,
    pub version: String,
    pub title: String,
    /// Empty means none.
    pub description: String,
    pub severity: Severity,
    pub tags: Vec<String>,
    pub enabled: bool,
    pub enforce: bool,
    pub enforce_scope: EnforceScope,
    pub deny_message: Option<String>,
    pub detection: Detection,
    pub source: Arc<Source>,
}

words! {
    /// Which matches of a rule that reads `shell_commands` may block.
    #[derive(Default)]
    pub enum EnforceScope {
        /// Those in which every command is known before it runs.
        #[default]
        Static = "static",
        /// All but previews.
        Match = "match",
    }
}

/// What a rule looks for.
#[derive(Clone, Debug)]
pub enum Detection {
    Event(Condition),
    Sequence(Sequence),
    Sigma(Box<Sigma>),
}

/// A Sigma rule or correlation.
#[derive(Clone, Debug)]
pub struct Sigma {
    /// The rule's condition, or that of each rule that the correlation names.
    pub events: Vec<Condition>,
    /// For each of those, its form for file events, if it names them.
    pub on_files: Vec<Option<Expr>>,
    pub behaviour: Behaviour,
    /// It only feeds correlations.
    pub is_silent: bool,
    pub requires: picket_sigma::Capabilities,
    /// Its document, and then each other one that it depends on.
    pub text: String,
}

/// A test of one event.
#[derive(Clone, Debug)]
pub struct Condition {
    /// Its spans are bytes of `text`. A Sigma rule has no text, and its spans are of its document.
    pub expr: Expr,
    pub text: String,
    pub(crate) place: Place,
    /// The definitions that `text` names.
    pub(crate) uses: Vec<Arc<Definition>>,
}

/// Where in its file a [`Condition`] is.
#[derive(Clone, Debug)]
pub(crate) enum Place {
    Scalar(Origin),
    /// In the document that starts at this byte.
    Document(usize),
}

/// Events that must happen in order.
#[derive(Clone, Debug)]
pub struct Sequence {
    pub steps: Vec<Condition>,
    pub within: Option<Duration>,
    pub within_events: Option<u32>,
    pub max_matches: u32,
}

impl Rule {
    /// The CEL rule in `source`, unless an error is added to `problems`.
    pub fn parse(
        source: &Arc<Source>,
        definitions: &Definitions<'_>,
        problems: &mut Vec<Problem>,
    ) -> Option<Self> {
        report::gather(source, problems, |report| parse::rule(source, definitions, report))
    }

    /// The one condition, or the steps in order.
    pub fn conditions(&self) -> &[Condition] {
        match &self.detection {
            Detection::Event(condition) => std::slice::from_ref(condition),
            Detection::Sequence(sequence) => &sequence.steps,
            Detection::Sigma(sigma) => &sigma.events,
        }
    }

    pub fn sigma(&self) -> Option<&Sigma> {
        if let Detection::Sigma(sigma) = &self.detection { Some(sigma) } else { None }
    }

    /// The YAML from which it can be loaded again, without the other rules of its file.
    pub fn text(&self) -> &str {
        self.sigma().map_or(&self.source.text, |sigma| &sigma.text)
    }

    /// The definitions that it names, and then those that they use.
    pub fn definitions(&self) -> Vec<&Definition> {
        Definition::closure(self.uses())
    }

    /// The definitions that it names, by name.
    pub(crate) fn uses(&self) -> impl Iterator<Item = &Arc<Definition>> {
        let uses = self.conditions().iter().flat_map(|condition| &condition.uses);
        uses.map(|it| (&it.name, it)).collect::<BTreeMap<_, _>>().into_values()
    }
}

impl Condition {
    /// The bytes of `source`, its rule's file, that state `span` of its `text`.
    pub fn locate(&self, span: &Span, source: &Source) -> Span {
        match &self.place {
            Place::Scalar(origin) => origin.align(&self.text, &source.text).locate(span),
            Place::Document(offset) => shifted(span, *offset),
        }
    }
}
