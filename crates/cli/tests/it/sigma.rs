//! Sigma rules in hooks, scans and the `rules` commands.

use std::thread;

use serde_json::Value;

use crate::sandbox::{POLICY, Sandbox, call, column};

const OWN: &str = "--no-builtin-rules --rules-dir rules";

fn rule(id: &str, test: &str, rest: &str) -> String {
    format!(
        "---\ntitle: Test\nid: {id}\nlevel: high\nlogsource: {{product: ai_agent, category: agent_events}}\n\
         detection:\n  sel:\n    {test}\n{rest}\n"
    )
}

fn touch() -> String {
    rule("Touch-1", "command|startswith: 'touch '", "reason: >\n  Do not\n  touch.")
}

fn broken(id: &str) -> String {
    rule(id, "command|re: 'a(?!b)'", "")
}

fn with(documents: &[String]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("rules/pack.yml", documents.concat());
    sandbox
}

/// The values of the keys in each line of JSON.
fn rows(lines: &str, keys: &[&str]) -> Vec<String> {
    let row = |line: Value| {
        keys.iter().map(|key| line[key].as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    lines.lines().map(|line| row(line.parse().unwrap())).collect()
}

#[test]
fn a_hook_blocks_with_the_reason_beside_a_failed_document_and_the_policy_sets_the_mode() {
    let sandbox = with(&[broken("bad"), touch()]);
    assert_eq!(sandbox.guard("touch marker").denial().unwrap(), "Do not touch.");
    assert!(!sandbox.guard("ls").blocks());
    assert_eq!(sandbox.recorded("finding", "rule_id"), ["Touch-1"]);
    assert!(sandbox.recorded("diagnostic", "code").contains(&"bad_sigma".into()));
    for (mode, decision) in [("monitor", None), ("ask", Some("ask"))] {
        sandbox.write(POLICY, format!("version: 1\nmodes:\n  Touch-1: {mode}\n"));
        assert_eq!(sandbox.guard("touch marker").decision().as_deref(), decision);
    }
}

#[test]
fn a_rule_that_breaks_stays_in_force_and_one_that_is_removed_does_not() {
    let mkdir = rule("mkdir", "command: mkdir *", "");
    let sandbox = with(&[touch(), mkdir]);
    let blocks = || ["touch a", "mkdir a"].map(|command| sandbox.guard(command).blocks());
    assert_eq!(blocks(), [true, true]);
    sandbox.write("rules/pack.yml", broken("Touch-1"));
    assert_eq!(blocks(), [true, false]);
}

#[test]
fn a_scan_that_cannot_run_is_recorded_and_follows_on_error() {
    let scan = |id, rest| rule(id, &format!("command: {id}"), &format!("action: scan\n{rest}"));
    let sandbox =
        with(&[scan("a", "on_error: block"), scan("b", "on_error: allow"), scan("c", "")]);
    let blocks = || ["a", "b", "c"].map(|command| sandbox.guard(command).blocks());
    assert_eq!(blocks(), [true, false, false]);
    assert_eq!(sandbox.recorded("diagnostic", "rule_id"), ["a", "b", "c"]);
    sandbox.write(POLICY, "version: 1\non_error: closed\n");
    assert_eq!(blocks(), [true, false, true]);
}

#[test]
fn hooks_that_run_at_once_lose_no_count() {
    let count = "{type: event_count, rules: [Touch-1], timespan: 1h, condition: {gt: 12}}";
    let sandbox =
        with(&[touch(), format!("---\ntitle: Many\nlevel: high\ncorrelation: {count}\n")]);
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert!(!(0..3).any(|_| sandbox.guard("touch a").blocks())));
        }
    });
    assert!(sandbox.guard("touch a").blocks());
    assert_eq!(sandbox.recorded("finding", "rule_id"), ["many"]);
}

#[test]
fn a_scan_of_transcripts_goes_on_past_a_failed_document() {
    let sandbox = with(&[touch(), broken("bad")]);
    sandbox.write(".claude/projects/shop/session.jsonl", call(1, "ls") + &call(2, "touch a"));
    let output = sandbox.picket(&format!("scan {OWN}"));
    assert_eq!(column(&output.stdout, "finding", "rule_id"), ["Touch-1"]);
    assert!(output.code == 0 && output.stderr.contains("bad_sigma"), "{output:?}");
}

#[test]
fn list_gives_each_state_and_lint_each_problem() {
    let dials = rule("dials", "host: a", "requires: [connect]");
    let sandbox = with(&[touch(), dials, broken("bad"), rule("typo", "content|re2: a", "")]);
    sandbox.rule("acme.never", "expr: 'false'");
    let listed = sandbox.picket(&format!("rules list --format json {OWN}"));
    let states =
        ["acme.never loaded", "Touch-1 loaded", "typo loaded", "dials skipped", "bad failed"];
    assert_eq!(
        (rows(&listed.stdout, &["rule_id", "state"]), listed.code),
        (states.map(String::from).into(), 0)
    );
    assert!(rows(&listed.stdout, &["reason"])[3].contains("`connect`"));
    let report = sandbox.picket(&format!("rules lint --format json {OWN}"));
    let mut said = rows(&report.stdout, &["rule_id", "severity", "code"]);
    said.retain(|row| !row.ends_with("missing-requires"));
    assert_eq!(
        said,
        [
            "acme.never warning never-matches",
            "bad error invalid-pattern",
            "typo error unknown-modifier"
        ]
    );
    assert_eq!([report.code, sandbox.picket("rules check rules").code], [1, 1]);
}

#[test]
fn each_rule_of_a_file_takes_companion_tests() {
    let sandbox = with(&[touch(), rule("mkdir", "command: mkdir *", "")]);
    let tests = |id, command| {
        format!(
            "---\nrule_id: {id}\ncases:\n- expect: match\n  events: [{{event_type: command.exec, command: {command}}}]\n"
        )
    };
    sandbox.write("rules/pack_tests.yml", tests("Touch-1", "touch a") + &tests("mkdir", "mkdir a"));
    let check = || sandbox.picket(&format!("rules check {OWN}"));
    assert_eq!(check().stdout, "rules ok: 2 compiled, 2 tests passed\n");
    sandbox.write("rules/pack_tests.yml", tests("mkdir", "rmdir a"));
    assert!(check().stderr.contains("command: mkdir *"), "{:?}", check());
}
