//! The Sigma pack: how it is chosen, and what its rules do together.

use serde_json::{Value, json};

use crate::sandbox::{PICKET, POLICY, Sandbox, repository};

const CARD: &str = "sigma.personal.card_number";
const HOOK: &str = "UserPromptSubmit --agent claude --output-file records.ndjson";

/// The rules that a hook with these flags finds in a prompt with a card number.
fn found(sandbox: &Sandbox, flags: &str) -> Vec<Value> {
    sandbox.write("records.ndjson", "");
    let payload = json!({"session_id": "s", "prompt": "Charge 4111 1111 1111 1111."});
    sandbox.run(&mut sandbox.hook_command(&format!("{HOOK} {flags}")), payload.to_string());
    assert!(!sandbox.read("records.ndjson").contains("4111 1111"));
    sandbox.recorded("finding", "rule_id")
}

/// What all the rules make of a model request, if they change it.
fn redacted(text: &str) -> Option<String> {
    let sandbox = Sandbox::new();
    sandbox.write("a.jsonl", json!({"event_type": "llm.request", "content": text}).to_string());
    let output = sandbox.picket("explain --pack sigma --format json --fixture a.jsonl");
    output.stdout.parse::<Value>().unwrap()["redacted"].as_str().map(Into::into)
}

#[test]
fn its_rules_pass_their_tests_and_the_linter() {
    let sandbox = Sandbox::new();
    for (command, end) in [("check", "tests passed\n"), ("lint", "no errors, 0 warnings\n")] {
        let mut command = sandbox.command(PICKET, &format!("rules {command} --no-builtin-rules"));
        let output = sandbox.run(command.arg(repository("crates/catalog/packs/sigma")), "");
        assert!(output.code == 0 && output.stdout.ends_with(end), "{}", output.shown());
    }
}

#[test]
fn it_is_off_until_a_flag_or_the_policy_chooses_it() {
    let sandbox = Sandbox::new();
    assert!(found(&sandbox, "").is_empty());
    assert!(sandbox.picket("rules list --format text").stdout.contains("`--pack sigma`"));
    assert!(sandbox.picket(&format!("rules show {CARD}")).stderr.contains("`packs: [sigma]`"));
    assert_eq!(found(&sandbox, "--pack sigma --no-builtin-rules"), [CARD]);
    sandbox.write(POLICY, "version: 1\npacks: [sigma]\n");
    assert_eq!(found(&sandbox, ""), [CARD]);
    assert_eq!(found(&sandbox, "--pack sigma"), [CARD]);
    assert!(!sandbox.picket("rules list --format text").stdout.contains("`--pack sigma`"));
    sandbox.write(POLICY, "version: 1\npacks: [sigm]\n");
    assert!(sandbox.picket("rules check").stderr.contains("policy.yaml:2:9"));
}

#[test]
fn a_rule_takes_a_mode_and_gives_way_to_a_copy() {
    let sandbox = Sandbox::new();
    sandbox.write(POLICY, "version: 1\npacks: [sigma]\n");
    let rule = sandbox.picket(&format!("rules show {CARD}")).stdout;
    sandbox.write("rules/card.yaml", rule.replace("llm_request, ", ""));
    assert!(found(&sandbox, "--rules-dir rules").is_empty());
    assert_eq!(sandbox.picket("rules mode sigma.personal.* disabled --yes").code, 0);
    assert!(found(&sandbox, "").is_empty());
}

#[test]
fn installing_without_it_is_a_loss_unless_the_policy_has_it() {
    let sandbox = Sandbox::new();
    let install = |flags| sandbox.picket(&format!("hook install --agent claude {flags}"));
    assert!(install("--pack sigma").stdout.contains("the pack `sigma`"));
    assert!(install("--yes").stderr.contains("the pack `sigma` is off"));
    install("--pack sigma");
    sandbox.write(POLICY, "version: 1\npacks: [sigma]\n");
    assert!(!install("--yes").stderr.contains("is off"));
}

#[test]
fn the_closest_rule_names_a_secret_and_a_placeholder_stays() {
    let token = format!("ghp_{}", "a1B2".repeat(9));
    let once = redacted(&format!("API_TOKEN={token}\nhttps://me:{token}@git.example")).unwrap();
    assert_eq!(
        once,
        "API_TOKEN=[REDACTED:github_token]\nhttps://me:[REDACTED:github_token]@git.example"
    );
    assert_eq!(redacted(&once), None);
}

#[test]
fn source_code_and_hashes_pass_unchanged() {
    for path in ["Cargo.lock", "crates/host/src/cache.rs", "crates/host/src/records/sinks.rs"] {
        assert_eq!(redacted(&std::fs::read_to_string(repository(path)).unwrap()), None, "{path}");
    }
}
