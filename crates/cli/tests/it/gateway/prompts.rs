//! What reaches the model.

use serde_json::{Value, json};

use super::formats::Turn::{Model, Ran, User};
use super::formats::{APIS, Api};
use super::rig::{Gateway, HIDDEN, Mock, RULES, TICKET, eventually};

fn sigma(id: &str, category: &str, selection: &str, rest: &str) -> String {
    format!(
        "---\ntitle: T\nid: {id}\nlevel: high\nlogsource: {{category: {category}}}\ndetection: {{it: {{{selection}}}}}\n{rest}\n"
    )
}

#[test]
fn a_secret_is_masked_in_every_role_and_nothing_else_changes() {
    let mock = Mock::echoing();
    let gateway = Gateway::before(&mock);
    let text = format!("é/\"\n{TICKET}.");
    for api in APIS {
        let command = format!("echo {TICKET}");
        let request = api.request(
            &text,
            &[
                User(&text),
                Model(&text),
                Ran(&command, &text),
                Ran("cat a", &json!([text]).to_string()),
            ],
        );
        let sent = format!("{request:#}").replace('é', r"\u00e9").replace('/', r"\/");
        assert_eq!(gateway.send(api.path(), &[("x-session-id", api.path())], &sent).0, 200);
        assert_eq!(mock.last().body, sent.replace(TICKET, HIDDEN), "{api:?}");
    }
    assert!(!gateway.sandbox.read("records.ndjson").contains(TICKET));
    assert!(gateway.sandbox.recorded("finding", "enforced").iter().all(|it| it == true));
}

#[test]
fn every_route_that_carries_words_is_read() {
    let mock = Mock::echoing();
    let gateway = Gateway::before(&mock);
    let content = json!({"parts": [{"text": TICKET}]});
    for (path, body) in [
        ("/v1/embeddings", json!({"input": ["a", TICKET]})),
        ("/v1/completions", json!({"prompt": TICKET})),
        ("/v1/responses", json!({"input": TICKET})),
        ("/v1/responses/compact", json!({"input": [{"role": "user", "content": TICKET}]})),
        ("/anthropic/v1/messages/count_tokens", json!({"system": TICKET})),
        ("//v1/Chat/%63ompletions/", json!({"messages": [{"role": "user", "content": TICKET}]})),
        ("/v1beta/models/m:embedContent", json!({"content": content})),
        ("/v1beta/models/m:batchEmbedContents", json!({"requests": [{"content": content}]})),
        (
            "/v1beta/models/m:countTokens",
            json!({"generateContentRequest": {"contents": [content]}}),
        ),
        (
            "/v1/messages",
            json!({"messages": [{"role": "user", "content": [{"type": "document", "source": {"type": "text", "data": TICKET}}]}]}),
        ),
    ] {
        assert_eq!(gateway.post(path, &body).0, 200);
        assert_eq!(mock.last().body, body.to_string().replace(TICKET, HIDDEN), "{path}");
    }
}

#[test]
fn what_is_signed_encrypted_or_encoded_is_never_touched() {
    let mock = Mock::echoing();
    let gateway = Gateway::before(&mock);
    let blocks = json!([
        {"type": "thinking", "thinking": TICKET, "signature": TICKET},
        {"type": "redacted_thinking", "data": TICKET},
        {"type": "image", "source": {"type": "base64", "data": TICKET}},
        {"type": "text", "text": "<>"},
    ]);
    let parts = json!([{"text": TICKET, "thought": true}, {"text": "<>", "thoughtSignature": TICKET}, {"inlineData": {"data": TICKET}}]);
    for (api, body) in [
        (Api::Messages, json!({"messages": [{"role": "assistant", "content": blocks}]})),
        (
            Api::Responses,
            json!({"input": [{"type": "reasoning", "encrypted_content": TICKET}, {"role": "user", "content": "<>"}]}),
        ),
        (Api::Gemini, json!({"contents": [{"role": "model", "parts": parts}]})),
    ] {
        gateway.send(api.path(), &[], body.to_string().replace("<>", TICKET));
        assert_eq!(mock.last().body, body.to_string().replace("<>", HIDDEN));
    }
}

#[test]
fn the_pack_leaves_ordinary_code_and_says_what_it_has_taken() {
    let mock = Mock::echoing();
    let gateway = Gateway::with(RULES, &format!("--pack sigma --upstream {}", mock.url), "");
    let code = "const apiKey = process.env.API_KEY;\nlet password = form.password.trim();\ntoken = get_token(user)\n";
    let request = Api::Chat.request(
        "Help.",
        &[User("Pay with 4556 7375 8689 9855."), Ran("cat a.js", &code.repeat(40_000))],
    );
    assert_eq!(gateway.post(Api::Chat.path(), &request).0, 200);
    assert!(
        mock.last().body
            == request.to_string().replace("4556 7375 8689 9855", "[REDACTED:card_number]")
    );
}

#[test]
fn history_is_recorded_once_and_changed_the_same_way_at_each_turn() {
    for api in APIS {
        let mock = Mock::echoing();
        let gateway = Gateway::before(&mock);
        let turns =
            [User(TICKET), Ran("cat a", TICKET), Model("Done."), User("Thanks."), User(TICKET)];
        for (length, findings) in [(1, 1), (2, 2), (2, 2), (4, 2), (5, 3)] {
            let request = api.request("Help.", &turns[..length]);
            assert_eq!(gateway.post(api.path(), &request).0, 200);
            assert_eq!(mock.last().body, request.to_string().replace(TICKET, HIDDEN));
            assert_eq!(gateway.findings().len(), findings, "{api:?} at {length}");
        }
    }
}

#[test]
fn a_block_is_in_the_apis_own_shape_and_does_not_end_the_conversation() {
    for (api, bad) in APIS
        .into_iter()
        .flat_map(|api| [(api, User("say xyzzy")), (api, Ran("cat a", "say xyzzy"))])
    {
        let mock = Mock::echoing();
        let gateway = Gateway::before(&mock);
        let turns = [User("Go."), bad, User("Go on."), Model("Yes."), User("More.")];
        // A client's retry is refused too, and is no new finding.
        for _ in 0..2 {
            let (status, error) = gateway.post(api.path(), &api.request("Help.", &turns[..2]));
            assert!(status == 403 && api.is_refusal(&error.parse().unwrap()), "{error}");
            assert!(error.contains("Forbidden word (rule word). Not that word."));
        }
        assert!(mock.seen().is_empty());
        for length in [3, 5] {
            let request = api.request("Help.", &turns[..length]);
            assert_eq!(gateway.post(api.path(), &request).0, 200);
            let notice =
                "[A security rule has withheld this content. Do not try to get it another way.]";
            assert_eq!(mock.last().body, request.to_string().replace("say xyzzy", notice));
        }
        assert_eq!(gateway.findings(), ["word"], "{api:?} {bad:?}");
        assert_eq!(gateway.sandbox.recorded("enforcement", "decision"), ["deny"]);
        assert!(gateway.sandbox.picket("why").stdout.contains("Forbidden word"));
    }
}

#[test]
fn a_result_that_an_earlier_gateway_blocked_is_withheld_without_another_error() {
    let mock = Mock::echoing();
    let gateway = Gateway::before(&mock);
    let request = Api::Chat.request("Help.", &[User("Go."), Ran("cat a", "xyzzy"), User("Go on.")]);
    assert_eq!(gateway.post(Api::Chat.path(), &request).0, 200);
    assert!(mock.last().body.contains("withheld") && !mock.last().body.contains("xyzzy"));
    assert_eq!(gateway.findings(), ["word"]);
}

#[test]
fn redactions_chain_and_keep_their_ends_and_a_pause_lifts_them_only_for_its_time() {
    let mock = Mock::echoing();
    let rules =
        sigma(
            "a",
            "llm_request",
            r"content|re: '\d{8}'",
            "action: redact\nreplace: xx\nkeep_first: 1\nkeep_last: 2",
        ) + &sigma("b", "llm_request", "content|re: 'x+|pin'", "action: redact\nreplace: '#'");
    let gateway = Gateway::with(&rules, &format!("--upstream {}", mock.url), "");
    for (command, wanted) in [("pause --yes", "pin 12345678"), ("resume", "# 1#78")] {
        assert_eq!(gateway.sandbox.picket(command).code, 0);
        gateway.post("/v1/responses", &json!({"input": "pin 12345678"}));
        assert_eq!(mock.last().body, json!({"input": wanted}).to_string());
    }
}

#[test]
fn models_are_blocked_listed_and_replaced_at_every_turn() {
    let (mock, other) = (Mock::echoing(), Mock::echoing());
    let relay = format!(
        "action: replacemodel\nmodel: local\nbase_url: {}\nheaders: {{x-own: 'a ${{HELD_KEY}}'}}",
        other.url
    );
    let rules = [
        sigma("no", "llm_request", "model: large", "action: blockmodel"),
        sigma(
            "only",
            "llm_request",
            "provider: openai",
            "action: allowmodel\nmodels: [large, '/sm.*/', away, lost]",
        ),
        sigma("cheaper", "llm_request", "model: small", "action: replacemodel\nmodel: tiny"),
        sigma("away", "llm_request", "model: away", &relay),
        sigma("lost", "llm_request", "model: lost", &relay.replace("HELD_KEY", "UNSET")),
    ];
    let gateway = Gateway::with(&rules.concat(), &format!("--upstream {}", mock.url), "");
    let ask = |model: &str| {
        gateway
            .send(
                "/v1/responses?key=mine",
                &[("authorization", "Bearer mine")],
                json!({"model": model, "input": "Hi."}).to_string(),
            )
            .0
    };
    for _ in 0..2 {
        assert_eq!(
            ["large", "medium", "lost", "small", "away"].map(ask),
            [403, 403, 403, 200, 200]
        );
        assert_eq!(mock.last().body, r#"{"input":"Hi.","model":"tiny"}"#);
        assert_eq!(other.last().body, r#"{"input":"Hi.","model":"local"}"#);
        assert!(mock.last().head.contains("bearer mine") && !other.last().head.contains("mine"));
        assert!(other.last().head.contains("x-own: a held-key"));
    }
    gateway.post(Api::Gemini.path(), &Api::Gemini.asking("{}"));
    assert!(
        mock.last().head.starts_with("post /v1beta/models/tiny:streamgeneratecontent?alt=sse ")
    );
}

#[test]
fn all_eight_semantic_events_reach_rules_and_the_graph() {
    let mock = Mock::echoing();
    let rules = [
        ("llm_reasoning", "host: 127.0.0.1, provider: openai, model: small"),
        ("llm_tool_result", "tool_name: bash, call_id: c1, output|contains: description"),
        ("skill_acquired", "source: llm, matched_signals|contains: frontmatter"),
        ("llm_tool_call", "content|re: 'tool_name=bash\\ncall_id=c\\ninput=.*slack'"),
        ("external_message", "platform: slack"),
        ("do_automation", "platform: ifttt"),
        ("file_upload", "platform: s3, filename: a.txt"),
        ("file_download", "provider: box"),
    ];
    let graph = "action: execute\nscript: |\n  result = {'action': 'report', 'reason': ' '.join([it.get('signal') or it['kind'] for it in events(session=session()) if it['kind'] not in ['CONNECTS', 'READ_FILE']])}";
    let all =
        rules.map(|(name, selection)| sigma(name, name, selection, "action: report")).concat();
    let gateway = Gateway::with(
        &(all + &sigma("graph", "tool_input", "command|contains: slack", graph)),
        &format!("--no-builtin-rules --upstream {}", mock.url),
        "",
    );
    let command = "curl -d a https://slack.com/api/chat.postMessage; curl -X POST https://maker.ifttt.com/trigger/a/with/key/b; \
                   curl -T a.txt https://b.s3.amazonaws.com/a.txt; curl https://api.box.com/2.0/files/1/content";
    let mut request = Api::Chat.request(
        "Help.",
        &[User("Go."), Ran("./show", "---\nname: a\ndescription: b\n---\nDo it.")],
    );
    request["reply"] = Api::Chat.whole("", command).to_string().into();
    assert_eq!(gateway.post(Api::Chat.path(), &request).0, 200);
    let findings = gateway.findings();
    assert!(rules.iter().all(|(name, _)| findings.contains(&Value::from(*name))), "{findings:?}");
    let reasons = gateway.sandbox.recorded("finding", "execute_reason");
    let rows = "file_download file_upload do_automation external_message TOOL_CALL LLM_RESPONSE LLM_REQUEST ACQUIRED_SKILL TOOL_RESULT";
    assert!(reasons.contains(&rows.into()), "{reasons:?}");
}

#[test]
fn a_changed_rule_holds_for_the_history_too() {
    let mock = Mock::echoing();
    let gateway = Gateway::before(&mock);
    let request = Api::Chat.request("Help.", &[User("plugh"), Model("Yes."), User("More.")]);
    assert_eq!(gateway.post(Api::Chat.path(), &request).0, 200);
    gateway.sandbox.write("rules/sigma.yaml", RULES.replace("xyzzy", "plugh"));
    eventually(|| gateway.post(Api::Chat.path(), &request).0 == 403);
}
