//! `scan` rules and their builtins, with a made-up judge model.

use serde_json::json;

use crate::gateway::rig::{self, Gateway, Mock};
use crate::sandbox::{Sandbox, payload};

const RULE: &str = "title: T\nid: judged\nlevel: high\nlogsource: {category: agent_events}\ndetection: {it: {content|re: 'say \\w+'}}\n";
const HOOK: &str =
    "PreToolUse --agent claude --enforce --rules-dir rules --output-file records.ndjson";

/// It says what the text tells it to.
fn judge(api: &str, rest: &str) -> (Sandbox, Mock) {
    let mock = Mock::new(|seen, stream| {
        let word = seen
            .body
            .split("say ")
            .last()
            .unwrap()
            .split(|it: char| !it.is_alphabetic())
            .next()
            .unwrap();
        let said = json!({"verdict": word, "reason": "it is so"}).to_string();
        let answer = if seen.head.contains("/v1/messages") {
            json!({"content": [{"text": said}]})
        } else {
            json!({"choices": [{"message": {"content": said}}]})
        };
        rig::json(stream, &answer.to_string());
    });
    let sandbox = Sandbox::new();
    sandbox.write(
        ".picket/policy.yaml",
        format!(
            "version: 1\nscanner:\n  judge: {{url: '{}', api: {api}, model: m, key_env: HELD_KEY}}",
            mock.url
        ),
    );
    sandbox.write("rules/a.yaml", [RULE, rest].concat());
    (sandbox, mock)
}

#[test]
fn a_hook_obeys_the_judge_and_sends_it_no_secret() {
    for (api, key) in [("openai", "authorization: bearer k"), ("anthropic", "x-api-key: k")] {
        let (sandbox, mock) =
            judge(api, "action: scan\nprompt: Be strict.\non_error: block\nreason: No.");
        let hook = |command: &str| {
            sandbox.run(sandbox.hook_command(HOOK).env("HELD_KEY", "k"), payload("s", command))
        };
        assert_eq!(hook("API_TOKEN=hunter2hunter2 say block").denial().unwrap(), "No.");
        let seen = mock.last();
        assert!(
            seen.head.contains(key)
                && seen.body.contains("Be strict.")
                && !seen.body.contains("hunter2")
        );
        assert_eq!(
            ["say allow", "say report", "say maybe"].map(|it| hook(it).blocks()),
            [false, false, true]
        );
        assert_eq!(
            sandbox.recorded("finding", "execute_reason")[..2],
            ["m says block: it is so", "m says report: it is so"]
        );
        assert!(sandbox.picket("doctor").stdout.contains("holds no verdict"));
        let asked = mock.seen().len();
        assert!(
            sandbox
                .explain("--rules-dir rules", "say block")
                .stdout
                .contains("a trial asks no judge")
        );
        assert_eq!(mock.seen().len(), asked);
    }
}

#[test]
fn the_gateway_redacts_as_the_judge_says_and_scripts_can_ask_too() {
    let script = "---\ntitle: S\nlogsource: {category: llm_request}\ndetection: {it: {content: script}}\naction: execute\nscript: |\n  \
                  result = {'action': 'block', 'reason': '%s %s' % (llm_call('say report', 'Judge.', model='openai/n'), scan_prompt('a')['error'])}";
    let ((sandbox, _judge), mock) =
        (judge("openai", &format!("action: scan\nprompt: Judge.\n{script}")), Mock::echoing());
    sandbox.write("gateway.yaml", "version: 1");
    let gateway = Gateway::start(sandbox, &format!("--upstream {}", mock.url));
    gateway.post("/v1/responses", &json!({"input": "I say redact now"}));
    assert_eq!(mock.last().body, r#"{"input":"I [REDACTED] now"}"#);
    let error = gateway.post("/v1/responses", &json!({"input": "script"})).1.replace('\\', "");
    assert!(
        error.contains(r#""allowed": True, "label": "report""#)
            && error.contains(r#""model": "n""#),
        "{error}"
    );
    assert!(error.contains("is not here; `picket scanner fetch`"));
}

#[test]
fn a_classifier_is_fetched_whole_or_not_at_all() {
    let hub = Mock::new(|seen, stream| {
        if !seen.head.contains("/a/broken/resolve/main/model") {
            rig::json(stream, "{}");
        }
    });
    for (name, code) in [("a/broken", 1), ("a/whole", 0)] {
        let sandbox = Sandbox::new();
        sandbox
            .write(".picket/policy.yaml", format!("version: 1\nscanner: {{classifier: {name}}}"));
        let output = sandbox.run(
            sandbox.command(crate::sandbox::PICKET, "scanner fetch").env("HF_ENDPOINT", &hub.url),
            "",
        );
        assert_eq!(
            (output.code, sandbox.path(&format!(".picket/models/{name}/config.json")).exists()),
            (code, code == 0)
        );
    }
}
