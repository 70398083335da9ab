//! Hooks that redact or withhold a result or stop a prompt, and what is written down of it.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::sandbox::{POLICY, Sandbox, call, column};

pub(crate) const SECRET: &str = "tkt_9f3k2m8q1z7w";
const FLAGS: &str = "--rules-dir rules --emit all --content full";

/// Writes a rule about [`SECRET`] in any event.
pub(crate) fn write_rule(sandbox: &Sandbox, rest: &str) {
    let rule = "title: Ticket\nid: ticket\nlogsource: {category: agent_events}\n\
        detection: {s: {content|re: '\\btkt_\\w{12}\\b'}}";
    sandbox.write("rules/ticket.yml", format!("{rule}\n{rest}\n"));
}

fn with(rest: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    write_rule(&sandbox, rest);
    sandbox
}

/// The reply, and what the last finding says of being `enforced`.
fn send(sandbox: &Sandbox, line: &str, payload: &Value) -> (Value, Value) {
    let line = format!("{line} {FLAGS} --output-file records.ndjson");
    let output = sandbox.run(&mut sandbox.hook_command(&line), payload.to_string());
    assert_eq!(output.code, 0, "{output:?}");
    let enforced = sandbox.recorded("finding", "enforced").pop().unwrap_or_default();
    (output.stdout.parse().unwrap_or_default(), enforced)
}

fn result(tool: &str, response: Value) -> Value {
    let mut payload = json!({"session_id": "s", "tool_name": tool, "transcript_path": "t"});
    payload["tool_response"] = response;
    payload
}

fn bash() -> Value {
    result("Bash", json!({"stdout": format!("a {SECRET} b"), "stderr": "", "isImage": false}))
}

/// Neither in the records, nor in anything that Picket keeps.
fn assert_unwritten(folder: &Path) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            assert_unwritten(&path);
        } else if let Ok(bytes) = fs::read(&path) {
            assert!(!String::from_utf8_lossy(&bytes).contains(SECRET), "{}", path.display());
        }
    }
}

#[test]
fn each_agent_gets_a_result_back_in_its_own_form() {
    let text = format!("a {SECRET} b");
    let copilot = json!({"toolName": "view", "toolResult": {"textResultForLlm": text}});
    let mcp = result("mcp__fs__read", json!([{"type": "text", "text": text}]));
    let file = result("Read", json!({"type": "text", "file": {"content": text, "numLines": 1}}));
    let codex = result("mcp__fs__read", json!({"content": [], "structuredContent": {"a": text}}));
    for (agent, payload, place) in [
        ("claude", bash(), "/hookSpecificOutput/updatedToolOutput/stdout"),
        ("claude", file, "/hookSpecificOutput/updatedToolOutput/file/content"),
        ("claude", mcp, "/hookSpecificOutput/updatedMCPToolOutput/0/text"),
        ("copilot", copilot, "/modifiedResult/textResultForLlm"),
        ("codex", result("Bash", json!(text)), "/reason"),
        ("codex", codex, "/reason"),
        ("gemini", result("read_file", json!({"llmContent": [{"text": text}]})), "/reason"),
        ("pi", result("read", json!(text)), "/result"),
    ] {
        for (rule, told) in [
            ("action: redact", "a [REDACTED] b"),
            ("action: block\nreason: Ask first.", "has withheld its result. Ask first."),
        ] {
            let sandbox = with(rule);
            let line = format!("post-tool --agent {agent}");
            assert_eq!(send(&sandbox, &line, &payload), (Value::Null, json!(false)), "{agent}");
            let (reply, enforced) = send(&sandbox, &format!("{line} --enforce"), &payload);
            let heard = reply.pointer(place).and_then(Value::as_str).unwrap_or_default();
            assert!(heard.contains(told) && !heard.contains("ticket"), "{agent}: {reply}");
            assert!(enforced == true && !reply.to_string().contains(SECRET), "{agent}: {reply}");
        }
    }
}

#[test]
fn what_cannot_be_replaced_is_reported() {
    let failure =
        json!({"hook_event_name": "PostToolUseFailure", "tool_name": "Bash", "error": SECRET});
    for rule in ["action: redact", "action: block"] {
        for (agent, payload) in [("qwen", bash()), ("claude", failure.clone())] {
            let sandbox = with(rule);
            let line = format!("post-tool --enforce --agent {agent}");
            assert_eq!(send(&sandbox, &line, &payload), (Value::Null, json!(false)), "{agent}");
            assert_eq!(sandbox.recorded("finding", "verdict"), ["report"]);
        }
    }
}

#[test]
fn a_replacement_keeps_the_shape_that_claude_insists_on() {
    let sandbox = with("action: block");
    let output = |payload| {
        let (reply, _) = send(&sandbox, "post-tool --agent claude --enforce", &payload);
        reply["hookSpecificOutput"]["updatedToolOutput"].clone()
    };
    let grep = json!({"mode": "content", "filenames": ["a"], "content": SECRET, "numFiles": 1});
    let withheld = output(result("Grep", grep));
    assert_eq!((&withheld["mode"], &withheld["filenames"]), (&json!("content"), &json!([""])));
    let image = json!({"type": "image", "file": {"base64": SECRET, "type": "image/png"}});
    assert_eq!(output(result("Read", image))["type"], "text");
    let rule = "title: T\nlogsource: {category: all}\ndetection: {s: [text]}\naction: redact";
    sandbox.write("rules/ticket.yml", rule);
    assert_eq!(
        output(result("Read", json!({"type": "text", "file": {"content": "text"}}))),
        json!({"type": "text", "file": {"content": "[REDACTED]"}})
    );
}

#[test]
fn a_prompt_is_stopped_where_the_agent_obeys_and_never_by_a_cel_rule() {
    let sandbox = with("action: block\nreason: No tickets.");
    sandbox.rule("acme.word", "enforce: true\nexpr: event.content.contains('word')");
    let prompt = |agent, text| {
        let line = format!("prompt-submit --enforce --agent {agent}");
        let (reply, enforced) = send(&sandbox, &line, &json!({"prompt": text}));
        json!([reply["decision"], reply["reason"], enforced])
    };
    for agent in ["claude", "codex", "gemini", "qwen", "copilot"] {
        assert_eq!(prompt(agent, SECRET), json!(["block", "No tickets.", true]), "{agent}");
    }
    assert_eq!(prompt("pi", SECRET), json!([null, null, false]));
    assert_eq!(prompt("claude", "word"), json!([null, null, null]));
    assert_eq!(sandbox.recorded("enforcement", "decision"), ["deny"; 5]);
}

#[test]
fn the_mode_monitor_leaves_a_result_as_it_is_and_still_hides_it_from_records() {
    let sandbox = with("action: redact");
    sandbox.write(POLICY, "version: 1\nmodes: {ticket: monitor}\n");
    let sent = send(&sandbox, "post-tool --agent claude --enforce", &bash());
    assert_eq!(sent, (Value::Null, json!(false)));
    assert_unwritten(&sandbox.path(""));
}

#[test]
fn a_hook_writes_down_nothing_that_was_matched() {
    let sandbox = with("action: redact");
    let blocked = "effects.exists(e, e.kind == 'fetch') || denied.size() > 5";
    sandbox.rule("acme.fetch", &format!("enforce: true\nexpr: {blocked}"));
    let command = format!("curl https://shop.example/{SECRET} -o /tmp/{SECRET}");
    let call = json!({"session_id": "s", "tool_name": "Bash", "tool_input": {"command": command}});
    let (reply, _) = send(&sandbox, "pre-tool --agent claude --enforce", &call);
    assert_eq!(reply["hookSpecificOutput"]["permissionDecision"], "deny");
    send(&sandbox, "post-tool --agent claude", &call);
    send(&sandbox, "post-tool --agent qwen --enforce", &bash());
    send(&sandbox, "prompt-submit --agent claude --enforce", &json!({"prompt": SECRET}));
    let quiet = "pre-tool --agent claude --rules-dir rules --emit events --output-file events";
    sandbox.run(&mut sandbox.hook_command(quiet), call.to_string());
    let hidden = command.replace(SECRET, "[REDACTED]");
    assert_eq!(sandbox.recorded("finding", "observed_command")[0], hidden);
    assert_eq!(column(&sandbox.read("events"), "event", "command"), [hidden]);
    assert_unwritten(&sandbox.path(""));
}

#[test]
fn a_scan_a_replay_and_a_timeline_show_nothing_that_was_matched() {
    let sandbox = with("action: redact");
    sandbox.write(".claude/projects/shop/session.jsonl", call(1, &format!("pay {SECRET}")));
    for line in [
        &format!("scan {FLAGS}"),
        "scan --rules-dir rules --emit events",
        "scan --rules-dir rules --format text",
        "replay rules --transcripts",
        "replay rules --transcripts --format json",
        "timeline --rules-dir rules --rule ticket",
        "timeline --rules-dir rules --rule ticket --format json --content full",
    ] {
        let shown = sandbox.picket(line).shown();
        assert!(shown.contains("pay [REDACTED]") && !shown.contains(SECRET), "{shown}");
    }
}

#[test]
fn only_the_person_hears_why_a_rule_got_no_answer() {
    let output = {
        let sandbox = with("action: execute\nscript: fail('no')\non_error: block");
        sandbox.guard(&format!("pay {SECRET}"))
    };
    assert!(output.notice().contains("\nexecute script failed (rule ticket): "), "{output:?}");
    assert!(output.denial().unwrap().starts_with("Action denied."));
}
