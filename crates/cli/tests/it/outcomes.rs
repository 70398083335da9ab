//! What became of the action of a hook's finding.

use picket_history::{Log, Observations};
use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const MARKER: &str = "touch marker";

/// Sends Claude's hook `event` for a command. Some agents give no `id`.
fn send(sandbox: &Sandbox, event: &str, id: &str, command: &str, flags: &str) {
    let mut payload = json!({"hook_event_name": event, "session_id": "s", "tool_use_id": id,
        "tool_name": "Bash", "tool_input": {"command": command}});
    if event == "PostToolUse" {
        payload["tool_response"] = json!({"stdout": ""});
    }
    let line = crate::sandbox::GUARD.replace("pre-tool", event).replace(" --enforce", flags);
    assert_eq!(sandbox.run(&mut sandbox.hook_command(&line), payload.to_string()).code, 0);
}

fn logged(sandbox: &Sandbox) -> Vec<&'static str> {
    let logs = Observations::new(sandbox.path(".picket/sessions"));
    let entries = Log::in_folder(&sandbox.path(".picket"))
        .latest(99, |it| it.observed.event_type == "command.exec");
    entries.unwrap().iter().map(|entry| logs.outcome_of(entry).as_str()).collect()
}

#[test]
fn a_finding_is_settled_by_the_answer_to_its_own_call() {
    let sandbox = Sandbox::guarded();
    for id in ["a", "b", "c", "d"] {
        send(&sandbox, "PreToolUse", id, MARKER, "");
    }
    assert_eq!(logged(&sandbox), ["unknown"; 4]);
    send(&sandbox, "PostToolUseFailure", "b", MARKER, "");
    send(&sandbox, "PostToolUse", "a", MARKER, "");
    send(&sandbox, "PermissionDenied", "c", MARKER, "");
    send(&sandbox, "PreToolUse", "e", MARKER, " --enforce");
    assert_eq!(logged(&sandbox), ["ran", "failed", "blocked", "unknown", "blocked"]);
    // The rule matches the two results as well.
    let recorded = sandbox.recorded("finding", "action_outcome");
    assert_eq!(
        Value::from(recorded),
        json!(["unknown", "unknown", "unknown", "unknown", "failed", "ran", "blocked"])
    );
}

#[test]
fn a_call_without_an_id_is_answered_by_the_next_result_of_its_command() {
    let sandbox = Sandbox::guarded();
    send(&sandbox, "PostToolUse", "", MARKER, "");
    send(&sandbox, "PreToolUse", "", MARKER, "");
    send(&sandbox, "PostToolUse", "", "ls", "");
    assert_eq!(logged(&sandbox), ["unknown"]);
    send(&sandbox, "PostToolUseFailure", "", MARKER, "");
    assert_eq!(logged(&sandbox), ["failed"]);
}
