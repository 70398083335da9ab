//! Callers, their keys and their limits.

use serde_json::json;

use super::formats::{APIS, Api};
use super::rig::{Gateway, Mock, RULES};
use crate::sandbox::Sandbox;

fn upstreams(mock: &Mock) -> String {
    let row = |api| {
        format!("  - {{name: {api}, api: {api}, url: '{}/v1', key_env: HELD_KEY}}\n", mock.url)
    };
    format!("upstreams:\n{}", ["anthropic", "openai", "gemini"].map(row).concat())
}

const CALLERS: &str = "
groups:
  - {name: eng, models: ['*/small'], requests_per_minute: 1000}
  - {name: trial, models: [openai/tiny], tokens_per_day: 20}
callers:
  - {user: ana, email: ana@example.com, groups: [eng], token_env: ANA_TOKEN}
  - {user: bo, groups: [eng, trial], token_env: BO_TOKEN}
  - {user: cy, requests_per_minute: 1, token_sha256: ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad}
";

#[test]
fn a_token_is_swapped_for_the_held_key_and_neither_is_written_down() {
    let mock = Mock::echoing();
    let gateway = Gateway::with(RULES, "--emit events", &(upstreams(&mock) + CALLERS));
    let places = [
        ("x-api-key", "ana-token"),
        ("authorization", "Bearer ana-token"),
        ("x-picket-token", "ana-token"),
        ("x-goog-api-key", "ana-token"),
    ];
    let held = [
        "x-api-key: held-key",
        "authorization: bearer held-key",
        "authorization: bearer held-key",
        "x-goog-api-key: held-key",
    ];
    for ((api, header), held) in APIS.into_iter().zip(places).zip(held) {
        assert_eq!(
            gateway.send(api.path(), &[(header.0, "wrong")], api.asking("{}").to_string()).0,
            401
        );
        assert_eq!(gateway.send(api.path(), &[header], api.asking("{}").to_string()).0, 200);
        assert!(mock.last().head.contains(held) && !mock.last().head.contains("ana-token"));
    }
    assert_eq!(
        gateway.post("/v1beta/models/small:countTokens?key=ana-token&a=b", &json!({})).0,
        200
    );
    assert!(
        mock.last().head.contains(":counttokens?a=b ")
            && mock.seen()[0].head.starts_with("post /v1/messages?")
    );
    let written = gateway.sandbox.read("records.ndjson") + &gateway.said();
    assert!(!written.contains("-token") && !written.contains("held-key"));
    assert!(gateway.sandbox.recorded("event", "user").iter().all(|it| it == "ana"));
    assert_eq!(
        ["/metrics", "/healthz", "/readyz"].map(|path| gateway.send(path, &[], "").0),
        [401, 200, 200]
    );
    let metrics = gateway.send("/metrics", &[places[0]], "").1;
    assert!(
        metrics.contains("picket_gateway_requests_total{api=\"chat\",status=\"200\"} 1\n"),
        "{metrics}"
    );
}

#[test]
fn grants_add_up_and_the_lowest_limit_wins() {
    let mock = Mock::echoing();
    let gateway = Gateway::with(RULES, "", &(upstreams(&mock) + CALLERS));
    let ask = |token, model| {
        let reply = Api::Chat.events(&["Hi."], "").concat();
        gateway
            .send(
                "/v1/chat/completions",
                &[("x-api-key", token)],
                json!({"model": model, "reply": reply}).to_string(),
            )
            .0
    };
    assert_eq!([ask("ana-token", "small"), ask("ana-token", "tiny")], [200, 403]);
    assert_eq!(
        [ask("bo-token", "small"), ask("bo-token", "tiny"), ask("bo-token", "tiny")],
        [200, 200, 429]
    );
    // A new minute may begin between two of them.
    assert!([(); 3].map(|()| ask("abc", "any")).contains(&429));
    let other = |path, body| gateway.send(path, &[("authorization", "Bearer ana-token")], body).0;
    assert_eq!(
        [other("/v1/models", ""), other("/v1/files", ""), other("/v1/batches", "{}")],
        [200, 403, 403]
    );
    assert_eq!(other("/v1/files/a/content;/models", ""), 403);
    assert_eq!(other("/v1/models/%2e%2e/files", ""), 404);
}

#[test]
fn a_script_knows_the_caller_and_the_task() {
    let mock = Mock::echoing();
    let rule = "title: T\nlogsource: {category: tool_input}\ndetection: {it: {command: ls}}\naction: execute\nscript: |\n  \
                result = {'action': 'block', 'reason': '%s %s %s %s' % (subject['owner'], subject['actor']['groups'], meta['actor_email'], meta['task'])}";
    let gateway = Gateway::with(rule, "", &(upstreams(&mock) + CALLERS));
    let request = Api::Chat.asking(&Api::Chat.whole("", "ls").to_string());
    let error =
        gateway.send(Api::Chat.path(), &[("x-api-key", "ana-token")], request.to_string()).1;
    assert!(error.contains(r#"user://ana [\"eng\"] ana@example.com Go."#), "{error}");
}

#[test]
fn a_web_page_cannot_spend_a_held_key() {
    let mock = Mock::echoing();
    let gateway = Gateway::with(RULES, "", &upstreams(&mock));
    let ask = |headers: &[_]| gateway.send("/v1/responses", headers, "{}").0;
    assert_eq!(
        [ask(&[("origin", "https://a.example")]), ask(&[("host", "a.example")]), ask(&[])],
        [403, 403, 200]
    );
}

#[test]
fn tls_is_served_and_an_upstreams_certificate_is_verified() {
    let (mock, sandbox) = (Mock::echoing(), Sandbox::guarded());
    let [own, other] =
        [(); 2].map(|()| rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap());
    sandbox.write("cert.pem", own.cert.pem());
    sandbox.write("key.pem", own.signing_key.serialize_pem());
    sandbox.write("gateway.yaml", "version: 1\ntls: {cert: cert.pem, key: key.pem}");
    let secure = Gateway::start(sandbox, &format!("--upstream {}", mock.url));
    for (trusted, status) in [(own, 200), (other, 502)] {
        let sandbox = Sandbox::guarded();
        sandbox.write("trusted.pem", trusted.cert.pem());
        sandbox.write("gateway.yaml", "version: 1");
        assert_eq!(
            Gateway::start(sandbox, &format!("--upstream {}", secure.url))
                .send("/v1/responses", &[], "{}")
                .0,
            status
        );
    }
}

#[test]
fn settings_that_cannot_work_are_refused_with_their_place() {
    let sandbox = Sandbox::new();
    let open = sandbox.picket("gateway --listen 0.0.0.0:0");
    assert!(open.code == 2 && open.stderr.contains("needs `callers`"));
    sandbox.write("a.yaml", "\u{feff}version: 1\r\n\r\n# Who\r\ncallers:\r\n  - {user: ../a, token_env: A}\r\n  - {user: b, token_env: UNSET}\r\nupstream: a\r\n");
    let output = sandbox.picket("gateway --config a.yaml");
    for words in ["a.yaml:5:", "a.yaml:6:", "not set", "did you mean `upstreams`"] {
        assert!(output.code == 1 && output.stderr.contains(words), "{}", output.stderr);
    }
}
