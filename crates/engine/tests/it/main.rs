//! The engine, as a host sees it.

#![cfg(test)]

mod denied;
mod memory;
mod policies;
mod rewrites;
mod sequences;
mod sigma;
mod verdicts;

use picket_event::{Event, EventType, SourceType};
use picket_expr::Dfas;
use picket_rules::{Definitions, Problem, Source, compiled};

/// The image of rules, each given as its id, its severity and the rest of its file.
fn image(rules: &[(&str, &str, &str)]) -> Vec<u8> {
    let source = |(id, severity, rest): &(&str, &str, &str)| {
        let text = format!("id: {id}\nversion: '1'\ntitle: Test\nseverity: {severity}\n{rest}\n");
        Source::new(format!("{id}.yaml"), &text)
    };
    let (sources, mut problems) = (rules.iter().map(source).collect::<Vec<_>>(), Vec::new());
    let rules = picket_rules::load(&sources, &Definitions::default(), &mut problems);
    assert!(!problems.iter().any(Problem::is_error), "{problems:?}");
    compiled::compile(&rules, Dfas::Skipped)
}

/// A request to run `command`, as a hook sees it.
fn command(command: &str) -> Event<'static> {
    Event {
        event_id: command.to_owned().into(),
        event_type: EventType::CommandExec,
        source_agent: "claude-code",
        source_type: SourceType::Hook,
        session_id: "session".into(),
        tool_name: "Bash".into(),
        command: command.to_owned().into(),
        ..Event::default()
    }
}
