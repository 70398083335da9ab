//! Periodic rules: their alerts, their failures, and who runs them.

use serde_json::{Value, json};

use super::client::{Watcher, each};
use super::{SESSION, hook, manuals_rule};
use crate::sandbox::{POLICY, Sandbox, column};

/// Writes `rules/ID.yml`, with `keys` among its keys. It runs at once, and then not for an hour.
fn rule(sandbox: &Sandbox, id: &str, keys: &str, script: &str) {
    let interval = if keys.contains("interval") { "" } else { "interval: 1h" };
    let text = format!(
        "title: A periodic rule\nid: {id}\nlogsource: {{product: ai_agent, category: periodic}}\n\
         detection:\n  tick: {{content: periodic}}\naction: execute\n{interval}\n{keys}\n\
         script: |\n  {}\n",
        script.replace('\n', "\n  ")
    );
    sandbox.write(&format!("rules/{id}.yml"), text);
}

fn alerts(sandbox: &Sandbox, record_type: &str, key: &str) -> Vec<Value> {
    column(&sandbox.read("alerts.ndjson"), record_type, key)
}

fn says(reason: &str) -> String {
    format!("result = {{'action': 'report', 'reason': '{reason}'}}")
}

#[test]
fn the_manuals_rule_finds_what_hooks_have_seen_and_its_chain_is_kept() {
    let (sandbox, id) = (Sandbox::new(), "acme.credential_sweep");
    manuals_rule(&sandbox, include_str!("../../../../../docs/watch.md"));
    assert_eq!(sandbox.picket("rules lint rules").stderr, "");
    for (session, file) in
        [("other", ".aws/config"), ("one", ".aws/config"), ("one", ".kube/config")]
    {
        hook(&sandbox, session, &format!("cat ~/{file}"), &[]);
    }
    let watcher = Watcher::start(&sandbox);
    assert!(watcher.preamble.contains("running 1 periodic rule "), "{}", watcher.preamble);
    let state = watcher.await_runs(id, 1);
    assert_eq!(
        (&state["matches"], &state["periodic"]["interval_seconds"]),
        (&json!(1), &json!(300))
    );

    let found = &watcher.get(&format!("findings?rule={id}"))["findings"][0];
    assert_eq!(
        (&found["session"], &found["reason"]),
        (&json!(SESSION), &json!("2 kinds were read"))
    );
    assert_eq!(each(&found["chain"], "to"), json!([SESSION, "~/.aws/config", "~/.kube/config"]));
    assert_eq!(watcher.stop(), 0);
    assert_eq!(alerts(&sandbox, "finding", "finding_id"), [found["id"].clone()]);
    assert_eq!(alerts(&sandbox, "finding", "session_id"), ["one"]);
    assert_eq!(alerts(&sandbox, "finding", "source_agent"), ["claude-code"]);
    assert!(sandbox.picket("log").stdout.contains(&format!("{id}  2 kinds were read")));
    let why = sandbox.picket("why").stdout;
    assert!(why.contains("Credential Access") && why.contains("~/.kube/config"), "{why}");
}

#[test]
fn a_rule_runs_at_its_interval_with_its_store_and_repeats_no_alert() {
    let sandbox = Sandbox::new();
    let count = "store_set('runs', (store_get('runs') or 0) + 1)\nprint(store_get('runs'))\n";
    rule(&sandbox, "counts", "interval: 5s", &format!("{count}result = 'report'"));
    rule(&sandbox, "same", "interval: 5s", "result = {'action': 'block', 'reason': 'again'}");
    rule(&sandbox, "seldom", "", &format!("{count}result = 'allow'"));
    sandbox.rule("acme.any", "expr: event.event_type != 'command.exec'");
    let watcher = Watcher::start(&sandbox);
    watcher.await_runs("counts", 2);
    assert!(watcher.await_runs("same", 2)["periodic"]["repeats"].as_u64() >= Some(1));
    assert_eq!(watcher.await_runs("seldom", 1)["periodic"]["runs"], 1);
    assert_eq!(watcher.stop(), 0);

    let again = Watcher::start(&sandbox);
    again.await_runs("counts", 1);
    assert_eq!(again.await_runs("same", 1)["matches"], 1);
    assert_eq!(again.stop(), 0);
    let mut reasons = alerts(&sandbox, "finding", "execute_reason");
    let block = reasons.iter().position(|reason| reason == "again").unwrap();
    assert_eq!(alerts(&sandbox, "finding", "enforced")[block], false);
    reasons.remove(block);
    let counted: Vec<_> = (1..=reasons.len().max(3)).map(|run| json!(run.to_string())).collect();
    assert_eq!(reasons, counted);
}

#[test]
fn the_same_reason_alerts_for_each_root() {
    let sandbox = Sandbox::new();
    let script = "last = sessions()[-1]\ntrail = new_chain(last)\n\
        trail.append(step(events('TOOL_CALL', last)[0], 'Seen'))\n\
        result = {'action': 'report', 'reason': 'seen', 'chain': trail}";
    rule(&sandbox, "roots", "", script);
    for more in [&[][..], &[("agent_id", "a1"), ("agent_type", "Explore")], &[]] {
        hook(&sandbox, "one", "ls", more);
        Watcher::start(&sandbox).await_runs("roots", 1);
    }
    assert_eq!(alerts(&sandbox, "finding", "sub_agent_id"), [Value::Null, "a1".into()]);
}

#[test]
fn a_failure_is_recorded_and_counted_and_follows_on_error() {
    let sandbox = Sandbox::new();
    rule(&sandbox, "fails", "on_error: report", "result = 1 // 0");
    rule(&sandbox, "loops", "", "def run():\n  for _ in range(1 << 30):\n    pass\nresult = run()");
    let watcher = Watcher::start(&sandbox);
    let (fails, loops) = (watcher.await_runs("fails", 1), watcher.await_runs("loops", 1));
    assert_eq!(
        [&fails["errors"], &fails["matches"], &loops["timeouts"], &loops["matches"]],
        [1, 1, 1, 0]
    );
    assert!(fails["last_failure"].as_str().unwrap().starts_with("script:1:"), "{fails}");
    assert_eq!(watcher.stop(), 0);
    let mut codes = alerts(&sandbox, "diagnostic", "code");
    codes.sort_by_key(ToString::to_string);
    assert_eq!(codes, ["rule_timeout", "rule_unanswered"]);
    assert!(
        sandbox.picket("doctor --format json").stdout.contains("the script of rule `fails` failed")
    );
}

#[test]
fn changes_to_the_rules_and_the_policy_come_into_force_unless_they_are_bad() {
    let sandbox = Sandbox::new();
    rule(&sandbox, "edited", "", &says("first"));
    let mut watcher = Watcher::start(&sandbox);
    watcher.await_runs("edited", 1);
    rule(&sandbox, "edited", "", &says("second"));
    watcher.await_runs("edited", 2);
    rule(&sandbox, "added", "", &says("third"));
    watcher.await_runs("added", 1);

    sandbox.write(POLICY, "version: 1\nmodes: [");
    watcher.await_message("the last good rules and policy stay in force");
    assert!(watcher.get("rules")["problems"][0].as_str().unwrap().contains("policy.yaml"));
    sandbox.write(POLICY, "version: 1\nmodes: {edited: disabled}\n");
    assert_eq!(watcher.await_rule("edited", |it| it["periodic"].is_null())["mode"], "disabled");
    assert_eq!(watcher.stop(), 0);
    assert_eq!(alerts(&sandbox, "finding", "execute_reason"), ["first", "second", "third"]);
}

#[test]
fn of_two_processes_one_runs_a_rule_and_the_other_takes_over() {
    let sandbox = Sandbox::new();
    rule(&sandbox, "shared", "", &says("once"));
    let first = Watcher::start(&sandbox);
    first.await_runs("shared", 1);
    let mut second = Watcher::start(&sandbox);
    second.await_message("another `picket watch` runs rule `shared`");
    let state = second.await_rule("shared", |rule| rule["reason"] != "");
    assert_eq!(state["periodic"]["runs"], 0);
    assert_eq!(second.get("status")["runs_periodic_rules"], false);

    drop(first);
    assert_eq!(second.await_runs("shared", 1)["periodic"]["repeats"], 1);
    assert_eq!(second.get("status")["runs_periodic_rules"], true);
    assert_eq!(alerts(&sandbox, "finding", "execute_reason"), ["once"]);
}

#[test]
fn a_person_is_told_of_a_rule_that_nothing_runs() {
    let sandbox = Sandbox::new();
    rule(&sandbox, "waits", "", "result = 'allow'");
    sandbox.write(POLICY, "version: 1\nrules_dirs: [../rules]\n");
    let told = || {
        ["rules list --format text", "doctor --format json"]
            .map(|line| sandbox.picket(line).stdout.contains("`picket watch`"))
    };
    assert_eq!(told(), [true, true]);
    let watcher = Watcher::start(&sandbox);
    watcher.await_runs("waits", 1);
    assert_eq!(told(), [false, false]);
    assert_eq!(watcher.stop(), 0);
    assert_eq!(told(), [true, true]);
}
