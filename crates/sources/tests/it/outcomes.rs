//! What each agent's transcript says became of a call, and when it ran with no permission checks.

use picket_event::{Event, tag};
use picket_records::ActionOutcome;
use picket_sources::{Discovery, Problem, Visitor, Wanted};
use serde_json::{Value, json};

use crate::write;

const CLAUDE: &str = ".claude/projects/shop/chat.jsonl";
const CODEX: &str = ".codex/sessions/rollout-a.jsonl";
const COPILOT: &str = ".copilot/session-state/s/events.jsonl";
const KIMI: &str = ".kimi-code/sessions/w/s/agents/main/wire.jsonl";
const DECLINED: &str = "The user doesn't want to proceed with this tool use. Wait.";

/// The outcomes of the call `c`, and the modes, with `!` after one that has no checks.
#[derive(Default)]
struct Told {
    words: Vec<String>,
    ids: Vec<String>,
}

impl Visitor for Told {
    fn event(&mut self, event: &mut Event<'_>) {
        assert_eq!(event.validate(), Ok(()), "{event:?}");
        assert!(!self.ids.contains(&event.event_id.to_string()), "{event:?}");
        self.ids.push(event.event_id.to_string());
        if let Some(outcome) = ActionOutcome::told_by(event) {
            assert_eq!(event.tool_call_id, "c");
            self.words.push(outcome.to_string());
        } else if event.event_type == picket_event::EventType::ConfigAgent {
            let mark = if event.has_tag(tag::PERMISSION_CHECKS_OFF) { "!" } else { "" };
            self.words.push(format!("{}{mark}", event.content_preview));
        }
    }

    fn skipped(&mut self, _: &str, _: &str) {}

    fn problem(&mut self, problem: Problem) {
        panic!("{problem}");
    }
}

fn told(path: &str, records: &[Value]) -> String {
    let lines: Vec<_> = records.iter().map(Value::to_string).collect();
    let home = tempfile::tempdir().expect("a temporary folder");
    let (mut found, mut told) = (Discovery::default(), Told::default());
    found.add_path(&write(home.path(), path, lines.join("\n") + "\n"));
    found.transcripts[0].read(Wanted::EVERYTHING, &mut told);
    told.words.join(" ")
}

/// Each line of `cases` is an outcome and the text that should give it.
#[track_caller]
fn assert_outcomes(path: &str, cases: &str, record: impl Fn(&str) -> Value) {
    for case in cases.trim().lines() {
        let (outcome, text) = case.trim().split_once(' ').expect("two columns");
        assert_eq!(told(path, &[record(&text.replace('⏎', "\n"))]), outcome, "{text}");
    }
}

fn claude(text: &str, is_error: bool, mut record: Value) -> Value {
    let block =
        json!({"type": "tool_result", "tool_use_id": "c", "content": text, "is_error": is_error});
    (record["type"], record["message"]) = ("user".into(), json!({"content": [block]}));
    record
}

#[test]
fn claudes_words_are_a_denial_only_at_the_start_of_an_error() {
    let cases = "
        refused The user doesn't want to proceed with this tool use. Use make.
        refused The user doesn't want to take this action right now.
        blocked Hook PreToolUse:Bash denied this tool
        blocked PreToolUse:Write hook error: no
        blocked Edit operation blocked by hook:⏎- no
        blocked Permission to use Bash with command make⏎make has been denied.
        blocked <tool_use_error>File is in a directory that is denied by your permission settings.
        blocked Claude requested permissions to write to /a, but you haven't granted it yet.
        blocked This command requires approval
        blocked This Bash command contains multiple operations. The following parts require approval: a, b
        blocked cat in '/a' was blocked. For security, Claude Code may only read files in /shop.
        failed [Request interrupted by user for tool use]
        failed Exit code 1⏎The user doesn't want to proceed with this tool use.
        failed a.txt:3:cat in '/a' was blocked. For security, Claude Code may only
        failed cat: /a: Permission denied";
    assert_outcomes(CLAUDE, cases, |text| claude(text, true, json!({})));
    assert_eq!(told(CLAUDE, &[claude(DECLINED, false, json!({}))]), "ran");
}

#[test]
fn claudes_own_account_counts_before_its_words() {
    let by =
        |decision, source| json!({"permissionDecision": {"decision": decision, "source": source}});
    for (text, record, outcome) in [
        ("no", by("reject", "user_reject"), "refused"),
        (DECLINED, by("reject", "hook"), "blocked"),
        (DECLINED, by("accept", "config"), "failed"),
        ("no", json!({"toolDenialKind": "user-rejected"}), "refused"),
        ("no", json!({"toolDenialKind": "automode-blocked"}), "blocked"),
        (DECLINED, json!({"toolDenialKind": "interrupted"}), "failed"),
    ] {
        assert_eq!(told(CLAUDE, &[claude(text, true, record.clone())]), outcome, "{record}");
    }
}

#[test]
fn codex_says_who_rejected_a_call() {
    let cases = r#"
        refused patch rejected by user
        refused exec_command failed for `make`: CreateProcess { message: "Rejected(\"rejected by user\")" }
        blocked exec_command failed for `make`: CreateProcess { message: "Rejected(\"`make` rejected: blocked by policy\")" }
        blocked Command blocked by PreToolUse hook: no
        blocked approval policy is Never; reject command
        blocked patch rejected: writing outside of the project
        failed exec_command failed for `make`: CreateProcess { message: "no such folder" }
        failed apply_patch verification failed: no such file
        failed aborted by user after 1.5s
        failed Wall time: 1.5 seconds⏎aborted by user
        ran Exit code: 0⏎Wall time: 0 seconds⏎Output:⏎patch rejected by user
        ran Wall time: 0 seconds⏎Output:⏎aborted"#;
    assert_outcomes(
        CODEX,
        cases,
        |text| json!({"type": "response_item", "payload": {"type": "function_call_output", "call_id": "c", "output": text}}),
    );
}

#[test]
fn copilot_has_codes_for_it() {
    let record = |kind, data| json!({"type": kind, "data": data, "parentId": null});
    assert_outcomes(COPILOT, "refused rejected\nblocked denied\nfailed failure", |code| {
        record("tool.execution_complete", json!({"toolCallId": "c", "error": {"code": code}}))
    });
    let cases = "refused denied-interactively-by-user\nblocked denied-by-rules";
    assert_outcomes(COPILOT, cases, |kind| {
        record("permission.completed", json!({"toolCallId": "c", "result": {"kind": kind}}))
    });
}

#[test]
fn gemini_and_qwen_tell_a_refusal_from_a_cancellation() {
    let cases = "
        refused [Operation Cancelled] Reason: User denied execution.
        refused [Operation Cancelled] Reason: User did not allow tool call
        blocked Tool execution blocked: no
        blocked Tool execution denied by policy.
        failed [Operation Cancelled] Reason: Operation cancelled";
    let part = |text: &str| json!({"functionResponse": {"id": "c", "response": {"error": text}}});
    assert_outcomes(".gemini/tmp/shop/chats/session-a.jsonl", cases, |text| {
        let call = json!({"id": "c", "name": "run_shell_command", "args": {"command": "make"},
            "status": "cancelled", "result": [part(text)]});
        json!({"sessionId": "s", "messages": [{"id": "m", "type": "gemini", "toolCalls": [call]}]})
    });
    assert_outcomes(
        ".qwen/projects/shop/chats/s.jsonl",
        cases,
        |text| json!({"type": "tool_result", "sessionId": "s", "message": {"parts": [part(text)]}}),
    );
}

#[test]
fn the_other_agents_have_words_of_their_own() {
    let cases = r#"
        refused Tool "Bash" was not run because the user rejected the approval request.
        failed Command failed with exit code: 1."#;
    assert_outcomes(KIMI, cases, |text| {
        let result = json!({"output": text, "isError": true});
        json!({"type": "context.append_loop_event", "event": {"type": "tool.result", "toolCallId": "c", "result": result}})
    });
    let cases = "
        blocked Action denied. Do not retry or attempt an equivalent action.
        failed Command aborted";
    assert_outcomes(".pi/agent/sessions/shop/1_s.jsonl", cases, |text| {
        json!({"type": "message", "message": {"role": "toolResult", "toolCallId": "c", "isError": true,
            "content": [{"type": "text", "text": text}]}})
    });
    let cases = "
        refused The user rejected permission to use this specific tool call.
        blocked The user has specified a rule which prevents you from using this specific tool call.
        failed Tool execution aborted";
    assert_outcomes("export.json", cases, |text| {
        let state = json!({"status": "error", "input": {"command": "make"}, "error": text});
        let part =
            json!({"id": "prt_1", "type": "tool", "tool": "bash", "callID": "c", "state": state});
        let info = json!({"id": "msg_1", "sessionID": "ses_1", "role": "assistant"});
        json!({"info": {"id": "ses_1", "directory": "/shop"}, "messages": [{"info": info, "parts": [part]}]})
    });
    let cases = "
        refused [execute_command for 'make'] Result:⏎The user denied this operation.
        ran [read_file for 'a'] Result:⏎It says: The user denied this operation.";
    assert_outcomes(
        ".cline/data/tasks/17/api_conversation_history.json",
        cases,
        |text| json!([{"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": text}]}]),
    );
}

#[test]
fn only_a_mode_that_never_asks_has_the_checks_off() {
    let modes = ["default", "bypassPermissions", "bypassPermissions", "acceptEdits"];
    let prompts = modes.iter().zip(1..).map(|(mode, number)| {
        json!({"type": "user", "uuid": format!("u{number}"), "permissionMode": mode, "message": {"content": "go"}})
    });
    assert_eq!(told(CLAUDE, &prompts.collect::<Vec<_>>()), "bypassPermissions! acceptEdits");
    let changes = modes.map(|mode| json!({"type": "permission-mode", "permissionMode": mode}));
    assert_eq!(told(CLAUDE, &changes), "default bypassPermissions! acceptEdits");
    let full = "danger-full-access";
    let turns = [("read-only", "never"), (full, "on-request"), (full, "never")].map(|(sandbox, approval)| {
        json!({"type": "turn_context", "payload": {"sandbox_policy": {"type": sandbox}, "approval_policy": approval}})
    });
    assert_eq!(told(CODEX, &turns), "read-only danger-full-access danger-full-access!");
    let all = json!({"type": "session.permissions_changed", "data": {"allowAllPermissions": true}});
    assert_eq!(told(COPILOT, &[all]), "yolo!");
    let changes =
        ["manual", "yolo"].map(|mode| json!({"type": "permission.set_mode", "mode": mode}));
    assert_eq!(told(KIMI, &changes), "manual yolo!");
}
