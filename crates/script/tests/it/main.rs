//! Scripts, run by the real worker on made-up events. The commands in these tests are never run.

#![cfg(test)]

mod builtins;
mod check;
mod examples;
mod history;
mod limits;
mod outbound;
mod picket;
mod results;
mod store;
#[cfg(unix)]
mod worker;

use picket_event::{Event, EventType, SourceType};
use picket_history::graph::Identity;
use picket_history::{Graph, Observation};
use picket_script::{Ending, Failure, Fields, Outcome, Run, Stores, Worker};

const MAIN: &str = "session://agent/claude-code/main";
const SECOND: i64 = 1_000_000_000;

/// A host with one worker, in which events happen a second apart.
struct Host {
    worker: Worker,
    graph: Graph,
    stores: Stores,
    /// Of the next run.
    run: Run,
    time: i64,
}

impl Host {
    fn new() -> Self {
        let meta = fields([("rule_id", "r1"), ("rule_name", "The title")]);
        Self {
            worker: Worker::new(env!("CARGO_BIN_EXE_picket-script")),
            graph: Graph::new(Identity { user: "dev".into(), device: "laptop".into() }),
            stores: Stores::in_memory(),
            run: Run::new("", meta),
            time: 0,
        }
    }

    /// Adds an event to the graph, and makes it the triggering one.
    fn see(&mut self, event: &Event<'_>) -> &mut Self {
        self.time += SECOND;
        let observation = Observation::new(event, self.time);
        self.graph.add(&observation);
        self.run.meta.extend(picket_script::meta(event, &observation, self.graph.identity()));
        self
    }

    fn with(&mut self, key: &str, value: &str) -> &mut Self {
        self.run.meta.insert(key.into(), value.into());
        self
    }

    fn end(&mut self, source: &str) -> Ending {
        self.run.source = source.into();
        self.worker.run(&self.run, &mut self.graph, &mut self.stores)
    }

    #[track_caller]
    fn outcome(&mut self, source: &str) -> Outcome {
        self.end(source).result.unwrap()
    }

    #[track_caller]
    fn failure(&mut self, source: &str) -> Failure {
        self.end(source).result.unwrap_err()
    }

    /// Each row is an expression and a Starlark literal for its value.
    #[track_caller]
    fn gives(&mut self, rows: &[(&str, &str)]) {
        for (expression, wanted) in rows {
            let ending =
                self.end(&format!("print([{expression}])\nprint([{wanted}])\nresult = 'allow'"));
            assert_eq!(ending.result.err(), None, "{expression}");
            let (got, wanted) = ending.output.split_once('\n').unwrap();
            assert_eq!(got, wanted, "{expression}");
        }
    }

    /// Each row is an expression and a part of its error.
    #[track_caller]
    fn raises(&mut self, rows: &[(&str, &str)]) {
        for (expression, wanted) in rows {
            let failure = self.failure(&format!("result = 'allow'\n{expression}"));
            assert!(failure.message.contains(wanted), "{expression}: {failure}");
            assert_eq!((failure.is_timeout, line(&failure)), (false, 2), "{expression}: {failure}");
        }
    }
}

#[track_caller]
fn line(failure: &Failure) -> usize {
    failure.place.unwrap_or_else(|| panic!("no place: {failure}")).line
}

fn fields<const N: usize>(pairs: [(&str, &str); N]) -> Fields {
    pairs.into_iter().map(|(key, value)| (key.into(), value.into())).collect()
}

fn event(event_type: EventType) -> Event<'static> {
    Event {
        event_type,
        event_id: "e1".into(),
        source_agent: "claude-code",
        source_type: SourceType::Hook,
        session_id: "main".into(),
        project_path: "/work/shop".into(),
        ..Event::default()
    }
}

fn command(text: &str) -> Event<'static> {
    let (command, tool_name) = (text.to_owned().into(), "Bash".into());
    Event { command, tool_name, ..event(EventType::CommandExec) }
}

/// A command of the main session's sub-agent.
fn delegated(text: &str) -> Event<'static> {
    Event { sub_agent: "scout".into(), sub_agent_id: "a1".into(), ..command(text) }
}

/// For each step, its values for these keys. `-` is an absent one.
fn show(chain: &[Fields], keys: &str) -> Vec<String> {
    let line = |step: &Fields| {
        let values = keys.split(' ').map(|key| step.get(key).map_or("-", String::as_str));
        values.collect::<Vec<_>>().join(" ")
    };
    chain.iter().map(line).collect()
}
