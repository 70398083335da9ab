//! What a verdict asks a source to change, and what it keeps out of records.

use picket_engine::{Memory, Outcome, Relay, Route, Ruling, Verdict};
use picket_event::{Body, Event, EventType, text};
use picket_expr::Facts;

use crate::command;
use crate::sigma::{Scripted, judge, prompt, redacted, rule, with};

const ANY: &str = "{s: {content|re: '.'}}";

fn redact(id: &str, test: &str, rest: &str) -> String {
    rule(id, &format!("{{s: {{{test}}}}}"), &format!("action: redact\n{rest}"))
}

fn traffic(event_type: EventType, model: &'static str) -> Event<'static> {
    Event { event_type, model: model.into(), ..prompt("a body") }
}

fn result(json: &str) -> Event<'_> {
    Event {
        event_type: EventType::ToolResult,
        tool_result: Body::payload(json),
        ..Event::default()
    }
}

fn concealed<'e>(files: &[String], event: &Event<'e>) -> Event<'e> {
    with(files, |engine| judge(engine, event).concealed(event).into_owned())
}

fn headers(pairs: &[(&str, &str)]) -> Vec<(String, String)> {
    pairs.iter().map(|&(name, value)| (name.into(), value.into())).collect()
}

#[test]
fn redactions_chain_and_give_the_bytes_of_any_text() {
    let files = [
        redact("a", r"content|re: 'tk_\d+'", "replace: '<key>'"),
        redact("b", "content|contains: 'key'", "replace: K"),
        // Only the first rule's replacement has this, and conditions see the original.
        redact("c", "content|contains: '<'", ""),
    ];
    with(&files, |engine| {
        let verdict = judge(engine, &prompt("the key tk_1"));
        let redacted = verdict.redactor(0).unwrap().text("é tk_22, KEY").unwrap();
        let edits = redacted.edits.iter().map(|it| (it.original.clone(), it.redacted.clone()));
        assert_eq!(redacted.text, "é <K>, K");
        assert_eq!(edits.collect::<Vec<_>>(), [(3..8, 3..6), (10..13, 8..9)]);
    });
}

#[test]
fn a_rule_that_matched_on_no_text_is_a_report() {
    with(&[redact("a", "event_type: llm_request", "")], |engine| {
        let verdict = judge(engine, &prompt("a"));
        assert!(verdict.redactor(0).is_none() && verdict.outcome() == Outcome::Report);
    });
}

#[test]
fn a_match_is_found_across_strings_and_after_an_escape() {
    let files = [redact("a", r"content|re: ['(?s)BEGIN.*END', '\btk_\d']", "replace: X")];
    let event = result(r#"["a BEGIN", "", "body", "END b", "tk_1 \"c\\ntk_2\""]"#);
    assert_eq!(redacted(&files, &event).unwrap(), r#"["a X", "", "X", "X b", "X \"c\\nX\""]"#);
    let files = [redact("a", r#"content|re: '"pin":"\d'"#, "")];
    let call = Event { tool_input: Body::payload(r#"{"pin": "12", "n": "3"}"#), ..command("a") };
    assert_eq!(redacted(&files, &call).unwrap(), r#"{"pin":"[REDACTED]","n":"3"}"#);
}

#[test]
fn a_scripts_text_undoes_no_other_redaction() {
    let files =
        [redact("a", "content|contains: tk_1", ""), rule("b", ANY, "action: execute\nscript: S")];
    let mut host = Scripted(Ok(Ruling::Redact(Some("only tk_1".into()))), Vec::new());
    with(&files, |engine| {
        let event = result(r#"{"out": "tk_1 and more"}"#);
        let verdict = engine.judge_with((&event).into(), &mut Memory::default(), &mut host);
        assert_eq!(verdict.redacted(0, &Facts::new(&event)).unwrap(), r#""only [REDACTED]""#);
        assert_eq!(verdict.concealed(&event).tool_result.text, r#""only [REDACTED]""#);
    });
}

#[test]
fn no_field_keeps_what_was_matched() {
    let with_input =
        |event: Event<'static>, json| Event { tool_input: Body::payload(json), ..event };
    let long = format!("{}4111 1111 1111 1234", "a ".repeat(95));
    let fetch = Event {
        event_type: EventType::NetworkIndicator,
        url: "https://a.example/4111".into(),
        content_preview: "https://a.example/4111".into(),
        ..Event::default()
    };
    let output = format!("{long:?}");
    let answered = Event { event_type: EventType::CommandResult, ..command("pay 4111") };
    for (test, event) in [
        (r"content|re: '4111( \d{4}){3}'", prompt(&long)),
        (
            r"content|re: '4111( \d{4}){3}'",
            Event { content_preview: text::preview(&long).into(), ..result(&output) },
        ),
        (r"command|re: '^pay \d+'", with_input(command("pay 4111"), r#"{"a": ["pay", "4111"]}"#)),
        (r#"content|re: '"url":"\S+'"#, with_input(fetch, r#"{"url": "https://a.example/4111"}"#)),
        (r"content|re: '\d{4}'", with_input(command("pay"), r#"{"pin": 4111}"#)),
        (r"command|re: '\d{4}'", with_input(answered, r#"{"command": "pay 4111"}"#)),
    ] {
        let event = Event { event_id: "1".into(), ..event };
        let shown = format!("{:?}", concealed(&[redact("a", test, "")], &event));
        assert!(!shown.contains("4111"), "{test}: {shown}");
    }
}

#[test]
fn only_a_model_that_every_list_has_may_be_asked() {
    let files = [
        rule("a", ANY, "action: allowmodel\nmodels: [small, large, old]"),
        rule("b", ANY, "action: allowmodel\nmodels: [small, old]"),
        rule("c", "{s: {model: old}}", "action: blockmodel"),
    ];
    let blocker = |event_type, model| {
        let id = |it: Verdict<'_>| it.blocking().map_or("", |it| it.rule.id()).to_owned();
        with(&files, |engine| id(judge(engine, &traffic(event_type, model))))
    };
    let models = ["small", "large", "old", ""];
    assert_eq!(models.map(|model| blocker(EventType::LlmRequest, model)), ["", "b", "c", "a"]);
    assert_eq!(
        [blocker(EventType::PromptUser, ""), blocker(EventType::LlmResponse, "old")],
        [""; 2]
    );
}

#[test]
fn relays_add_up_and_the_earlier_rule_wins() {
    let files = [
        rule("a", ANY, "action: replace\ndelete_headers: [X-A]\nbase_url: https://a.example"),
        rule("b", ANY, "action: inject\ninject_headers: {x-a: '1', X-B: '2'}"),
        rule("c", ANY, "action: replace\ndelete_headers: [x-b, x-c]\nset_headers: {x-c: '3'}"),
        rule("d", ANY, "action: replace\nbase_url: https://d.example\nset_headers: {key: d}"),
        rule("e", ANY, "action: replacemodel\nmodel: small"),
        rule("f", ANY, "action: replacemodel\nmodel: large\nheaders: {x-f: '4'}"),
    ];
    let route = |event_type| with(&files, |it| judge(it, &traffic(event_type, "m")).route(0));
    let http = Relay {
        model: None,
        base_url: Some("https://a.example".into()),
        delete_headers: vec!["X-A".into(), "x-c".into()],
        set_headers: headers(&[("X-B", "2"), ("x-c", "3")]),
    };
    let (model, set_headers) = (Some("small".into()), headers(&[("x-f", "4")]));
    assert_eq!(route(EventType::HttpRequest), Some(Route::Relay(http)));
    assert_eq!(
        route(EventType::LlmRequest),
        Some(Route::Relay(Relay { model, set_headers, ..Relay::default() }))
    );
    assert_eq!(route(EventType::LlmResponse), None);
}

#[test]
fn a_block_beats_a_redirect_which_beats_a_rewrite() {
    let redirect = Route::Redirect { url: "https://a.example".into(), status_code: 307 };
    let mut files = Vec::new();
    for (id, action, is_routed) in [
        ("a", "report", false),
        ("b", "inject\ninject_headers: {a: b}", true),
        ("c", "execute\nscript: S", true),
        ("d", "block", false),
    ] {
        files.push(rule(id, ANY, &format!("action: {action}")));
        with(&files, |engine| {
            let event = traffic(EventType::HttpRequest, "");
            let mut host = Scripted(Ok(Ruling::Route(redirect.clone())), Vec::new());
            let verdict = engine.judge_with((&event).into(), &mut Memory::default(), &mut host);
            assert_eq!(verdict.route(0).is_some(), is_routed);
            assert_eq!(verdict.route(0).as_ref() == Some(&redirect), id == "c");
        });
    }
}
