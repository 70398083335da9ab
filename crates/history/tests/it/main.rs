//! The log and the graph, from events to answers. The commands in these tests are never run.

#![cfg(test)]

mod chains;
mod folding;
mod loading;
mod log;
mod queries;
mod skills;

use picket_event::{Body, Event, EventType, SourceType};
use picket_history::graph::{EventFilter, Fields, Identity};
use picket_history::{Graph, Observation};

const MAIN: &str = "session://agent/claude-code/main";
const SECOND: i64 = 1_000_000_000;
const MINUTE: i64 = 60 * SECOND;

fn identity() -> Identity {
    Identity { user: "dev".into(), device: "laptop".into() }
}

fn event(event_type: EventType) -> Event<'static> {
    Event {
        event_type,
        source_agent: "claude-code",
        source_type: SourceType::Hook,
        session_id: "main".into(),
        project_path: "/work/shop".into(),
        ..Event::default()
    }
}

fn command(text: &str) -> Event<'static> {
    Event {
        command: text.to_owned().into(),
        tool_name: "Bash".into(),
        ..event(EventType::CommandExec)
    }
}

fn result(text: &str) -> Event<'static> {
    let json = serde_json::json!({"stdout": text}).to_string();
    Event { tool_result: Body::payload(json), ..event(EventType::ToolResult) }
}

/// The event of a session that has an id of its own and a parent.
fn within(session: &str, parent: &str, event: Event<'static>) -> Event<'static> {
    let (session_id, parent_session_id) = (session.to_owned().into(), parent.to_owned().into());
    Event { session_id, parent_session_id, ..event }
}

fn observed(event: &Event<'_>, time: i64) -> Observation {
    Observation { event_id: format!("e{time}"), ..Observation::new(event, time) }
}

/// The first event is at the time 1, the next at 2, and so on.
fn graph(events: impl IntoIterator<Item = Event<'static>>) -> Graph {
    let mut graph = Graph::new(identity());
    for (event, time) in events.into_iter().zip(1..) {
        graph.add(&observed(&event, time));
    }
    graph
}

/// Oldest first.
fn rows(graph: &mut Graph, kind: &str) -> Vec<Fields> {
    graph.events(&EventFilter { kind, ..EventFilter::default() }).into_iter().rev().collect()
}

/// For each item, its values for these keys. Both are separated by spaces, and `-` is an absent one.
fn show<'f>(items: impl IntoIterator<Item = &'f Fields>, keys: &str) -> Vec<String> {
    let line = |item: &Fields| {
        let values = keys.split(' ').map(|key| item.get(key).map_or("-", String::as_str));
        values.collect::<Vec<_>>().join(" ").replace("session://agent/claude-code/", "@")
    };
    items.into_iter().map(line).collect()
}
