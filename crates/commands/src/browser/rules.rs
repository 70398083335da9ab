//! What the popup shows of the rules; start at [`status`].

use picket_engine::{Capabilities, Capability, Mode, Rulebook};
use picket_host::{Places, RuleOptions};
use picket_records::mask;
use picket_rules::State;

use super::wire::{Rule, Status};
use crate::catalog::Catalog;

/// A browser sees prompts and answers, and the tool calls in those of a model's API.
pub(super) const CAPABILITIES: Capabilities =
    Capabilities::of(&[Capability::Session, Capability::Llm, Capability::Tool, Capability::Skill]);

/// The rules in force, and those in the user's files that are not.
pub(super) fn status(book: Rulebook<'_>) -> Status {
    // With these, it lists the rules that it would skip.
    let book = Rulebook { capabilities: Capabilities::ALL, ..book };
    let in_force = book.rules().map(|rule| {
        let (state, note) = match (book.mode(rule), CAPABILITIES.lacks(rule.requires())) {
            (Mode::Disabled, _) => (State::Skipped, "it is disabled".into()),
            (_, Some(lacked)) => (State::Skipped, format!("it requires `{lacked}`")),
            (mode, None) => (State::Loaded, mode.to_string()),
        };
        Rule { id: rule.id().into(), title: rule.title().into(), state: state.as_str(), note }
    });
    let catalog = read();
    let standings = catalog.iter().flat_map(|it| &it.standings);
    let is_missing =
        |state, id| state == State::Failed || state == State::Skipped && book.get(id).is_none();
    let others = standings.filter(|it| is_missing(it.state, &it.id)).map(|it| Rule {
        id: it.id.clone(),
        title: it.title.clone(),
        state: it.state.as_str(),
        note: format!("{}: {}", it.source.path.display(), mask(&it.reason)),
    });
    Status {
        version: env!("CARGO_PKG_VERSION"),
        capabilities: CAPABILITIES.each().map(Capability::as_str).collect(),
        rules: in_force.chain(others).collect(),
        problems: catalog.as_ref().map(Catalog::errors).unwrap_or_default(),
    }
}

/// What keeps the rules from loading, if that is in their files.
pub(super) fn first_problem() -> Option<String> {
    read()?.errors().into_iter().next()
}

fn read() -> Option<Catalog> {
    Catalog::read(&RuleOptions::default(), Places::here()).ok()
}
