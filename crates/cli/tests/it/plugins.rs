//! The generated plugins inside a stand-in for each agent, and the generated scripts, with the real
//! hook behind them. The plugins need Node 18 or newer on `PATH`.

#![cfg(unix)]

use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;
use std::{env, fs};

use picket_agents::generated::files;
use picket_agents::install::Launch;
use picket_agents::setup::Os;
use picket_agents::{Agent, Phase};
use serde_json::{Value, json};

use crate::redaction::{SECRET, write_rule};
use crate::sandbox::{NO_TOUCH, Output, Sandbox, repository};

const PLUGINS: [&str; 5] = ["pi", "amp", "opencode", "kilo", "openclaw"];
const PICKET_HOOK: &str = env!("CARGO_BIN_EXE_picket-hook");
const DENIAL: &str = "Ask first, \"señor\".";
/// What a shell, JavaScript, a comment or a template would take for its own.
const ODD: &str = "it's \"a\" $(b) `c` ${d} \\n *\n\u{2028}é {call}";

/// A sandbox whose rule blocks `touch`, and a launch that enforces it and records everything.
fn guarded() -> (Sandbox, Launch) {
    let sandbox = Sandbox::new();
    sandbox.rule("acme.touch", &format!("deny_message: '{DENIAL}'\n{NO_TOUCH}"));
    let flags = "--enforce --rules-dir rules --emit all --output=file --output-file records.ndjson";
    let arguments = flags.split(' ').map(Into::into).collect();
    (sandbox, Launch { executable: PICKET_HOOK.into(), arguments })
}

/// The same with [`ODD`] in the hook's path and in an argument.
fn oddly_named() -> (Sandbox, Launch) {
    let (sandbox, mut launch) = guarded();
    launch.executable = sandbox.path(ODD);
    symlink(PICKET_HOOK, &launch.executable).unwrap();
    launch.arguments.extend(["--case-id".into(), format!("*/ {ODD}")]);
    (sandbox, launch)
}

fn write_program(sandbox: &Sandbox, name: &str, text: &str) -> PathBuf {
    sandbox.write(name, text);
    fs::set_permissions(sandbox.path(name), fs::Permissions::from_mode(0o700)).unwrap();
    sandbox.path(name)
}

fn node() -> String {
    let folders = env::var_os("PATH").unwrap_or_default();
    let found = env::split_paths(&folders).map(|it| it.join("node")).find(|it| it.is_file());
    let found = found.expect("the tests of the plugins need Node 18 or newer on `PATH`");
    // A version manager's stand-in would not work without its environment.
    let real = std::process::Command::new(found).args(["-p", "process.execPath"]).output().unwrap();
    String::from_utf8(real.stdout).unwrap().trim().into()
}

/// Plays a session with these commands, and gives its `refusals`, `results` and `notices`.
fn play(sandbox: &Sandbox, agent: &str, launch: &Launch, commands: &[&str]) -> Value {
    let module = &files(Agent::named(agent).unwrap(), launch, Os::HERE)[0];
    // Node goes by the extension, and an older one knows no `.ts`.
    sandbox.write("plugin.mjs", &module.text);
    let mut host = sandbox.command(&node(), "");
    host.arg(repository("crates/cli/tests/it/plugins/host.mjs"));
    let output = sandbox.run(host.args([agent, "plugin.mjs", "/work/a shop"]).args(commands), "");
    assert!(output.code == 0 && output.stderr.is_empty(), "{agent}: {}", output.shown());
    output.stdout.parse().unwrap()
}

fn event_types(sandbox: &Sandbox) -> Vec<String> {
    let types = sandbox.recorded("event", "event_type");
    types.iter().map(|it| it.as_str().unwrap().into()).collect()
}

#[test]
fn a_plugin_blocks_what_a_rule_forbids_and_reports_the_session_in_order() {
    for agent in PLUGINS {
        let (sandbox, launch) = guarded();
        let played = play(&sandbox, agent, &launch, &["fail", "touch marker"]);
        assert_eq!(played["refusals"], json!([null, DENIAL]), "{agent}");
        let notices = played["notices"].as_array().unwrap();
        assert!(notices.len() == 1 && notices[0].to_string().contains("acme.touch"), "{played}");

        let mut expected = vec![
            "session.start",
            "prompt.user",
            "command.exec",
            "command.result",
            "command.exec",
            "message.assistant",
        ];
        expected.extend((agent != "amp").then_some("session.end"));
        assert_eq!(event_types(&sandbox), expected, "{agent}");
        let column = |key| sandbox.recorded("event", key);
        assert!(column("session_id").iter().all(|it| it == "session-1"), "{agent}");
        assert!(column("project_path").iter().all(|it| it == "/work/a shop"), "{agent}");
        assert_eq!(column("content_preview")[1], "Tidy up", "{agent}");
        assert_eq!(column("tool_call_id")[2..5], ["call-0", "call-0", "call-1"], "{agent}");
        assert_eq!(column("exit_code")[3], 3, "{agent}");
        assert_eq!(column("content_preview")[5], "All tidy", "{agent}");
    }
}

#[test]
fn a_plugin_puts_the_redacted_result_in_place() {
    for agent in ["pi", "opencode", "kilo"] {
        let (sandbox, launch) = guarded();
        write_rule(&sandbox, "action: redact");
        let results =
            &play(&sandbox, agent, &launch, &[&format!("echo {SECRET}"), "ls"])["results"];
        assert!(results[0].as_str().unwrap().starts_with("[REDACTED]\n"), "{results}");
        assert_eq!(results[1], "done", "{agent}");
    }
}

#[test]
fn without_enforce_a_plugin_only_reports_even_if_the_agent_quits_at_once() {
    for agent in PLUGINS {
        let (sandbox, mut launch) = guarded();
        launch.arguments.remove(0);
        let played = play(&sandbox, agent, &launch, &["touch marker", "quit"]);
        assert_eq!(played["refusals"], json!([null]), "{agent}");
        assert_eq!(sandbox.recorded("finding", "rule_id")[0], "acme.touch", "{agent}");
        assert!(event_types(&sandbox).contains(&"command.result".into()), "{agent}");
    }
}

#[test]
fn odd_events_neither_stop_the_agent_nor_get_past_the_rules() {
    for agent in PLUGINS {
        let (sandbox, launch) = guarded();
        let played = play(&sandbox, agent, &launch, &["malformed", "odd", "touch marker"]);
        assert_eq!(played["refusals"], json!([null, null, DENIAL]), "{agent}");
        assert!(event_types(&sandbox).contains(&"command.result".into()), "{agent}");
    }
}

#[test]
fn a_payload_larger_than_a_pipe_arrives_whole() {
    let (sandbox, launch) = guarded();
    sandbox.rule("acme.long", "enforce: true\nexpr: size(event.command) > 100000");
    assert!(play(&sandbox, "pi", &launch, &["huge"])["refusals"][0].is_string());
}

#[test]
fn paths_and_arguments_stay_text_in_a_plugin() {
    for agent in PLUGINS {
        let (sandbox, launch) = oddly_named();
        assert_eq!(play(&sandbox, agent, &launch, &["touch marker"])["refusals"], json!([DENIAL]));
        assert_eq!(sandbox.recorded("finding", "case_id"), [format!("*/ {ODD}")], "{agent}");
    }
}

#[test]
fn a_missing_hook_allows_and_the_person_hears_of_it_once() {
    for agent in PLUGINS {
        let (sandbox, mut launch) = guarded();
        launch.executable = sandbox.path("gone");
        let notice = "Picket is not checking this agent: <sandbox>/gone cannot be started (ENOENT). \
            Run `picket doctor`.";
        let played = play(&sandbox, agent, &launch, &["touch marker", "ls"]);
        assert_eq!(played["refusals"], json!([null, null]), "{agent}");
        assert_eq!(played["notices"], json!([notice]), "{agent}");
    }
}

#[test]
fn a_hook_that_misbehaves_allows_and_the_person_hears_how() {
    let cases = [
        (r#"echo '{"block": true}'; exit 1"#, "ended with status 1"),
        ("kill -9 $$", "ended with SIGKILL"),
        ("echo welcome", "did not answer in JSON"),
        ("exec yes", "said too much"),
        ("exec sleep 60", "did not answer in 7 s"),
    ];
    for (script, complaint) in cases {
        let (sandbox, mut launch) = guarded();
        // It reads nothing, so the write of a huge payload fails too.
        let text = format!("#!/bin/sh\n[ \"$1\" = pre-tool ] || exit 0\n{script}\n");
        launch.executable = write_program(&sandbox, "hook", &text);
        let played = play(&sandbox, "opencode", &launch, &["huge"]);
        assert_eq!(played["refusals"], json!([null]), "{script}");
        assert!(played["notices"][0].as_str().unwrap().contains(complaint), "{played}");
    }
}

/// Runs the script that the agent starts before a tool, which is to run `command`.
fn run_script(sandbox: &Sandbox, agent: &str, launch: &Launch, command: &str) -> Output {
    let payload = match agent {
        "cline" => json!({
            "taskId": "session-1", "hookName": "tool_call",
            "tool_call": {"id": "call-1", "name": "run_commands", "input": {"commands": [command]}},
        }),
        _ => json!({
            "conversation_id": "session-1", "tool_name": "launch-process",
            "tool_input": {"command": command},
        }),
    };
    let agent = Agent::named(agent).unwrap();
    let before_tool = agent.hooks.iter().position(|hook| hook.phase == Phase::PreTool).unwrap();
    let script = &files(agent, launch, Os::HERE)[before_tool];
    write_program(sandbox, &script.path, &script.text);
    // Started directly, a file that another thread's child still has open would be busy.
    let mut shell = sandbox.command("/bin/sh", "");
    sandbox.run(shell.arg(&script.path), payload.to_string())
}

#[test]
fn a_script_of_cline_relays_the_reply_and_always_gives_one() {
    let (sandbox, mut launch) = oddly_named();
    let reply = |launch: &Launch, command| {
        let output = run_script(&sandbox, "cline", launch, command);
        assert_eq!(output.code, 0, "{output:?}");
        output.stdout.parse::<Value>().unwrap()
    };
    assert_eq!(reply(&launch, "ls"), json!({"cancel": false}));
    let refusal = reply(&launch, "touch marker");
    assert_eq!((&refusal["cancel"], &refusal["errorMessage"]), (&json!(true), &json!(DENIAL)));
    assert_eq!(sandbox.recorded("finding", "case_id"), [format!("*/ {ODD}")]);
    launch.executable = sandbox.path("gone");
    assert_eq!(reply(&launch, "touch marker"), json!({"cancel": false}));
}

#[test]
fn a_script_of_auggie_keeps_the_exit_code_and_prints_nothing() {
    let (sandbox, mut launch) = oddly_named();
    let allowed = run_script(&sandbox, "auggie", &launch, "ls");
    assert_eq!((allowed.code, &*allowed.stdout), (0, ""));
    let blocked = run_script(&sandbox, "auggie", &launch, "touch marker");
    assert_eq!((blocked.code, &*blocked.stdout, blocked.stderr.trim()), (2, "", DENIAL));
    launch.executable = sandbox.path("gone");
    assert_eq!(run_script(&sandbox, "auggie", &launch, "touch marker").code, 127);
}
