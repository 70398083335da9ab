//! Drafts from a model, which here is a mock.

use serde_json::{Value, json};

use crate::rig::{Mock, Server, text, touching};

const TESTS: &str = "rule_id: acme.marker\ncases:\n  - {name: a, expect: match, events: [{event_type: command.exec, command: touch marker}]}\n";

/// It gives these rules in turn, and then the last for ever.
fn model(server: &Server, rules: Vec<String>) -> Mock {
    let mock = Mock::new(move |request| {
        let content = format!(
            "Done.\n```yaml\n{}```\n```yaml\n{TESTS}```",
            rules[request.place.min(rules.len() - 1)]
        );
        (200, json!({"choices": [{"message": {"content": content}, "finish_reason": "stop"}]}))
    });
    server.ok(
        "PUT /settings",
        json!({"assistant": {"api": "openai", "url": mock.url, "model": "small", "key": "hush"}}),
    );
    mock
}

fn prompt() -> Value {
    json!({"prompt": "Catch the marker"})
}

#[test]
fn errors_and_failed_tests_go_back_to_the_model_before_a_person_sees_the_draft() {
    for server in Server::on_both() {
        assert!(
            text(&server.fails(428, "POST /rules/generate", prompt())["message"])
                .contains("under Settings")
        );
        let good = touching("marker");
        let model = model(
            &server,
            vec![
                good.replace("command", "comand"),
                good.replace("touch marker", "other"),
                good.clone(),
            ],
        );
        let draft = server.ok("POST /rules/generate", prompt());
        assert_eq!(
            [&draft["yaml"], &draft["tests"], &draft["attempts"]],
            [&json!(good), &json!(TESTS), &json!(3)]
        );
        let last = &model.requests()[2];
        assert!(
            last.body.contains("did you mean `command`") && last.body.contains("tests, line 3"),
            "{}",
            last.body
        );
        assert_eq!(last.header("authorization"), "Bearer hush");
        assert_eq!(server.count("/rules?origin=custom"), 0);
    }
}

#[test]
fn a_model_that_fails_is_said_to_and_requests_are_limited() {
    let server = Server::new();
    let stubborn = model(&server, vec!["id: 7\n".into()]);
    assert!(
        text(&server.fails(422, "POST /rules/generate", prompt())["message"])
            .contains("in 3 attempts")
    );
    assert_eq!(stubborn.requests().len(), 3);

    let down = Mock::new(|_| (500, json!({})));
    server.ok(
        "PUT /settings",
        json!({"assistant": {"api": "anthropic", "url": down.url, "model": "small"}}),
    );
    for _ in 1..30 {
        server.fails(502, "POST /rules/generate", prompt());
    }
    server.fails(429, "POST /rules/generate", prompt());
    assert!(
        !format!("{:?}", down.requests()).contains("hush"),
        "a key does not follow to another address"
    );
}
