//! One rule of a mapped image; start at [`CompiledRule`].

use std::time::Duration;

use picket_event::Severity;
use picket_expr::Part;
use picket_sigma::{ActionKind, Behaviour, Capabilities};
use rkyv::{Archive, Archived, Serialize};

use super::{ArchivedStoredRule, Shelf};
use crate::{EnforceScope, Rule, Source};

/// A view of a rule's keys, which mean what those of a [`Rule`] do.
#[derive(Clone, Copy, Debug)]
pub struct CompiledRule<'a> {
    pub(super) stored: &'a ArchivedStoredRule,
    pub(super) definitions: &'a [Archived<Part>],
    pub(super) appendix: &'a [u8],
}

/// What a [`Sequence`](crate::Sequence) asks of a chain of events, besides its conditions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Archive, Serialize)]
#[rkyv(derive(Debug))]
pub struct Chain {
    pub steps: u8,
    pub within: Option<Duration>,
    pub within_events: Option<u32>,
    pub max_matches: u32,
}

impl<'a> CompiledRule<'a> {
    pub fn id(self) -> &'a str {
        &self.stored.id
    }

    pub fn version(self) -> &'a str {
        &self.stored.version
    }

    pub fn title(self) -> &'a str {
        &self.stored.title
    }

    pub fn severity(self) -> Severity {
        Severity::ALL[usize::from(self.stored.severity)]
    }

    pub fn tags(self) -> impl Iterator<Item = &'a str> {
        self.stored.tags.iter().map(AsRef::as_ref)
    }

    pub fn enabled(self) -> bool {
        self.stored.enabled
    }

    pub fn enforce(self) -> bool {
        self.stored.enforce
    }

    pub fn enforce_scope(self) -> EnforceScope {
        EnforceScope::ALL[usize::from(self.stored.enforce_scope)]
    }

    pub fn deny_message(self) -> Option<&'a str> {
        self.stored.deny_message.as_deref()
    }

    /// What it asks of a chain, if it is a sequence rule.
    pub fn chain(self) -> Option<Chain> {
        self.stored.sequence.as_ref().map(|chain| Chain {
            steps: chain.steps,
            within: chain.within.as_ref().map(|within| (*within).into()),
            within_events: chain.within_events.as_ref().map(|count| count.to_native()),
            max_matches: chain.max_matches.to_native(),
        })
    }

    /// The kind of its action, if it is a Sigma rule.
    pub fn action(self) -> Option<ActionKind> {
        self.stored.sigma.as_ref().map(|sigma| ActionKind::ALL[usize::from(sigma.0)])
    }

    /// What a host must record to run it.
    pub fn requires(self) -> Capabilities {
        Capabilities(self.stored.requires)
    }

    /// Whether a match in the mode `enforce` can come to a block.
    pub fn can_block(self) -> bool {
        self.action().is_none_or(ActionKind::can_block)
    }

    pub fn is_correlation(self) -> bool {
        self.stored.sigma.as_ref().is_some_and(|sigma| sigma.1.correlation.is_some())
    }

    /// A copy of its action's parameters and the like, if it is a Sigma rule.
    pub fn behaviour(self) -> Option<Behaviour> {
        rkyv::deserialize::<_, rkyv::rancor::Failure>(&*self.stored.sigma.as_ref()?.1).ok()
    }

    /// The file that it was compiled from.
    pub fn path(self) -> &'a str {
        &self.stored.path
    }

    /// The rule as that file stated it then, unless the image is damaged there.
    pub fn parse(self) -> Option<Rule> {
        let text = str::from_utf8(self.stored.text.read(self.appendix)?).ok()?;
        let definitions = Shelf::new(&self.stored.uses, self.definitions, self.appendix).into();
        let source = Source::new(self.path(), text);
        if self.action().is_none() {
            return Rule::parse(&source, &definitions, &mut Vec::new());
        }
        let rules = crate::load(&[source], &definitions, &mut Vec::new());
        rules.into_iter().find(|rule| rule.id == self.id())
    }
}
