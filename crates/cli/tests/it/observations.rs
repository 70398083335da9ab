//! What hooks leave in a session's log.

use std::fs;

use picket_event::Event;
use picket_history::graph::{Direction, EventFilter, FileOp, Identity};
use picket_history::{Graph, Observation, Observations, observation, probe};
use picket_sources::{Discovery, Problem, Visitor, Wanted};
use serde_json::{Value, json};

use crate::sandbox::{GUARD, POLICY, Sandbox, call, payload};

const SESSION: &str = "session://agent/claude-code/session";

fn graph(sandbox: &Sandbox) -> Graph {
    let logs = Observations::new(sandbox.path(".picket/sessions"));
    Graph::open(logs, Identity::default(), observation::now())
}

/// Of each tool call, newest first.
fn verdicts(sandbox: &Sandbox) -> Vec<String> {
    let calls = graph(sandbox).events(&EventFilter { kind: "TOOL_CALL", ..EventFilter::default() });
    calls.into_iter().map(|row| row["verdict"].clone()).collect()
}

#[test]
fn each_call_is_logged_with_what_the_hook_did() {
    let sandbox = Sandbox::guarded();
    assert!(!sandbox.guard("cat notes").blocks() && sandbox.guard("touch marker").blocks());
    let monitor = GUARD.replace("--enforce", "");
    for line in [monitor.clone(), format!("{monitor} --emit events")] {
        assert!(
            !sandbox.run(&mut sandbox.hook_command(&line), payload("session", "touch a")).blocks()
        );
    }
    assert_eq!(verdicts(&sandbox), ["", "report", "block", "allow"]);
    let calls = graph(&sandbox).edges(SESSION, Direction::Out, "TOOL_CALL");
    let risk = |action| format!(r#"{{"rule":"acme.touch","action":"{action}","severity":"high"}}"#);
    let risks: Vec<_> = calls.iter().map(|call| call["risk_context"].clone()).collect();
    assert_eq!(risks, [String::new(), risk("block"), risk("report"), String::new()]);
}

#[test]
fn a_sub_agent_has_its_own_files() {
    let sandbox = Sandbox::guarded();
    let mut call: Value = payload("session", "cat ~/.aws/credentials").parse().unwrap();
    (call["agent_id"], call["agent_type"]) = (json!("a1"), json!("Explore"));
    sandbox.run(&mut sandbox.hook_command(GUARD), call.to_string());
    let mut graph = graph(&sandbox);
    let [child] = &graph.children(SESSION)[..] else { panic!("not one") };
    let files = graph.fs_activity(&child["id"], Some(FileOp::Read), "aws credentials");
    assert_eq!([&child["name"], &files[0].path], ["Explore", "~/.aws/credentials"]);
}

/// The graph of a transcript, and how many files had been read at each of its calls.
struct Replay(Graph, Vec<usize>);

impl Visitor for Replay {
    fn event(&mut self, event: &mut Event<'_>) {
        self.0.add(&Observation::new(event, observation::time_of(event).unwrap()));
        if !event.command.is_empty() {
            self.1.push(self.0.fs_activity(SESSION, Some(FileOp::Read), "").len());
        }
    }

    fn skipped(&mut self, _: &str, _: &str) {}

    fn problem(&mut self, problem: Problem) {
        panic!("{problem}");
    }
}

#[test]
fn a_transcript_gives_the_rows_that_hooks_gave_and_none_before_its_time() {
    let sandbox = Sandbox::guarded();
    let commands = ["curl https://a.example", "cat ~/.npmrc", "curl -T notes https://b.example"];
    sandbox.write("a.jsonl", (1..).zip(commands).map(|(at, it)| call(at, it)).collect::<String>());
    assert_eq!(commands.map(|it| sandbox.guard(it).blocks()), [false; 3]);
    let (mut found, mut replay) = (Discovery::default(), Replay(Graph::default(), Vec::new()));
    found.add_path(&sandbox.path("a.jsonl"));
    found.transcripts[0].read(Wanted::EVERYTHING, &mut replay);
    assert_eq!(replay.1, [0, 1, 2]);
    let [hooks, transcript] = [graph(&sandbox), replay.0].map(|mut graph| {
        let rows = graph.events(&EventFilter::default());
        let keys = ["kind", "session_id", "target_id", "path", "method"];
        rows.iter().map(|row| keys.map(|key| row.get(key).cloned())).collect::<Vec<_>>()
    });
    assert_eq!((hooks.len(), hooks), (9, transcript));
}

#[test]
fn a_probe_leaves_nothing() {
    let (sandbox, session) = (Sandbox::guarded(), format!("{}1", probe::SESSION));
    for (command, count) in [(probe::ORDINARY, 0), ("echo other", 1)] {
        sandbox.run(&mut sandbox.hook_command(GUARD), payload(&session, command));
        assert_eq!(verdicts(&sandbox).len(), count);
    }
}

#[test]
fn a_log_that_cannot_be_written_is_reported_and_changes_no_verdict() {
    let sandbox = Sandbox::guarded();
    sandbox.write(POLICY, "version: 1\non_error: closed\n");
    assert!(!sandbox.guard("ls").blocks());
    let log = sandbox.only_file(".picket/sessions", "observed");
    fs::remove_file(&log).and_then(|()| fs::create_dir(&log)).unwrap();
    assert_eq!(["ls", "touch marker"].map(|it| sandbox.guard(it).blocks()), [false, true]);
    assert_eq!(sandbox.recorded("diagnostic", "code"), ["bad_observation_log"; 2]);
}
