//! Model APIs at their vendors' addresses, where agents that log in find them.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use super::clients::SOCKET;
use super::rig::{PAUSE, Rig, SIGNED, rule, usual_rules};
use crate::gateway::formats::{Api, Turn};
use crate::gateway::rig::{HIDDEN, TICKET};

const ANTHROPIC: &str = "https://api.anthropic.com/v1/messages?beta=true";
const CODEX: &str = "https://chatgpt.com/backend-api/codex/responses";
const CODE_ASSIST: &str =
    "https://cloudcode-pa.googleapis.com/v1internal:streamGenerateContent?alt=sse";
const COPILOT: &str = "https://api.individual.githubcopilot.com/chat/completions";
const VERTEX: &str = "https://us-east5-aiplatform.googleapis.com/v1/projects/a/locations/us-east5/publishers/anthropic/models/small:streamRawPredict";
const BEDROCK: &str = "https://bedrock-runtime.us-east-1.amazonaws.com/model/small";
const EVENTS: &str = "text/event-stream";

fn rig(more: &[String]) -> Rig {
    let usual = ["http_request", "llm_request", "llm_response"].map(usual_rules).concat();
    Rig::behind_proxy(&[&usual, more].concat())
}

#[test]
fn prompts_answers_and_calls_are_judged_at_each_vendor() {
    for (url, api, provider) in [
        (ANTHROPIC, Api::Messages, "anthropic"),
        (CODEX, Api::Responses, "openai"),
        (CODE_ASSIST, Api::Gemini, "gemini"),
        (COPILOT, Api::Chat, "copilot"),
        (VERTEX, Api::Messages, "vertex"),
    ] {
        let fields = format!("provider: {provider}, model: small, content|contains: Go");
        let rig = rig(&[rule("known", "llm_request", &fields, "action: report")]);
        let request = |words| {
            let request = api.request("Help.", &[Turn::User(words)]);
            if url == CODE_ASSIST { json!({"model": "small", "request": request}) } else { request }
                .to_string()
        };
        let stream = |pieces: &[&str], command| {
            let wrapped = |event: String| match event.strip_prefix("data: ") {
                Some(data) if url == CODE_ASSIST => {
                    format!("data: {{\"response\":{}}}\n\n", data.trim())
                }
                _ => event,
            };
            api.events(pieces, command).into_iter().map(wrapped).collect::<String>()
        };
        let (prompt, login) = (format!("Go {TICKET}"), ["Authorization: Bearer mine"]);
        rig.reply(EVENTS, stream(&["Fine."], "ls"));
        assert_eq!(rig.post(url, &login, request(&prompt)), (200, stream(&["Fine."], "ls")));
        assert_eq!(rig.last().text(), request(&prompt).replace(TICKET, HIDDEN));
        assert_eq!(rig.last().header("authorization"), Some("Bearer mine"));
        assert_eq!(rig.findings(), ["ticket-llm_request!", "known"], "{url}");

        let (status, error) = rig.post(url, &[], request("xyzzy"));
        assert!(status == 403 && api.is_refusal(&error.parse().unwrap()), "{error}");
        assert_eq!(rig.seen().len(), 2);

        rig.reply(EVENTS, stream(&["It is tkt_9f3k", "2m8q1z7w."], ""));
        let answer = rig.post(url, &[], request("Hi")).1;
        assert!(answer.contains(HIDDEN) && !answer.contains("2m8q"), "{answer}");
        rig.reply(EVENTS, stream(&["Fine."], "touch marker"));
        let answer = rig.post(url, &[], request("Hi")).1;
        assert!(answer.contains("acme.touch") && !answer.contains("marker"), "{answer}");
    }
}

#[test]
fn an_answer_streams_even_if_it_does_not_name_its_type() {
    let (rig, events) = (Rig::behind_proxy(&[]), Api::Responses.events(&["One", "two"], ""));
    let (start, end) = (&events[0], events[1..].concat());
    rig.sandbox
        .write("reply", format!("HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n{start}{PAUSE}{end}"));
    let script = "curl -sSN -H 'Accept: text/event-stream' -d {} $0 | { read -r line; : > go; echo \"$line\"; cat; }";
    assert_eq!(rig.run(&["sh", "-c", script, CODEX]).stdout, events.concat());
}

#[test]
fn a_model_is_not_reached_by_websocket() {
    let rig = rig(&[]);
    assert_eq!(rig.run(&["python3", "-c", SOCKET, CODEX]).stdout, "426 -\n");
    assert!(rig.seen().is_empty());
    let output = rig.run(&["python3", "-c", SOCKET, "https://chatgpt.com/realtime"]);
    assert!(output.stdout == "101 HELLO\n" && output.stderr.contains("is not read"), "{output:?}");
}

#[test]
fn any_other_host_is_judged_by_what_it_is_sent() {
    let cheaper =
        rule("cheaper", "llm_request", "model: small", "action: replacemodel\nmodel: tiny");
    let more =
        rule("more", "http_request", "method: POST", "action: inject\ninject_headers: {X-Key: a}");
    let mut rig = rig(&[cheaper, more]);
    assert_eq!(rig.post(&rig.url("/survey/responses"), &[], "a=b"), (200, "ok".into()));
    let (url, request) =
        (rig.url("/v1/responses"), |aside| json!({"model": "small", "aside": aside}).to_string());
    rig.reply("application/json", "{}");
    assert_eq!(rig.post(&url, &[], request("a")).0, 200);
    assert_eq!(
        (rig.last().text(), rig.last().header("x-key")),
        (r#"{"aside":"a","model":"tiny"}"#, Some("a"))
    );
    // A model's path hides nothing from the rules for requests, unless the host is known to be a model's.
    assert_eq!(rig.post(&url, &[], request("xyzzy")).0, 403);
    rig.flags = "--model-host localhost".into();
    assert_eq!(rig.post(&url, &[], request("xyzzy")).0, 200);
}

#[test]
fn a_signed_prompt_is_reported_or_refused_but_not_changed() {
    let (rig, url) = (rig(&[]), format!("{BEDROCK}/converse"));
    let result = |text| json!({"role": "user", "content": [{"toolResult": {"toolUseId": "a", "content": [{"text": text}]}}]});
    let request = json!({"messages": [result(TICKET)]}).to_string();
    let call = json!({"toolUse": {"toolUseId": "b", "name": "bash", "input": {"command": "touch marker"}}});
    rig.reply("application/json", json!({"output": {"message": {"content": [call]}}}).to_string());
    let (status, error) = rig.post(&url, &[SIGNED, "Accept-Encoding: gzip"], &request);
    let error: Value = error.parse().unwrap();
    assert!(status == 403 && error["message"].as_str().unwrap().contains("acme.touch"));
    assert_eq!(
        (rig.last().text(), rig.last().header("accept-encoding")),
        (&*request, Some("gzip"))
    );
    assert_eq!(rig.sandbox.recorded("finding", "enforced")[0], false);

    // Unsigned, the second turn would go on with a notice in place of the blocked part.
    let later = json!({"role": "user", "content": [{"text": "Go on."}]});
    rig.sandbox.write("1", json!({"messages": [result("xyzzy")]}).to_string());
    rig.sandbox.write("2", json!({"messages": [result("xyzzy"), later]}).to_string());
    rig.reply("application/json", "{}");
    let script =
        "for it in 1 2; do curl -s -o answer -w '%{http_code} ' -H \"$1\" -d @$it $0; done";
    assert_eq!(rig.run(&["sh", "-c", script, &url, SIGNED]).stdout, "403 403 ");
    assert_eq!(rig.run(&["sh", "-c", script, &url, "Authorization: Bearer a"]).stdout, "403 200 ");
    assert!(rig.last().text().contains("withheld"));
}

#[test]
fn amazons_binary_streams_are_read_and_written() {
    fn message(payload: &Value) -> Vec<u8> {
        let checked = |bytes: Vec<u8>| {
            let mut crc = flate2::Crc::new();
            crc.update(&bytes);
            [bytes, crc.sum().to_be_bytes().into()].concat()
        };
        let (headers, payload) = (b"\x0d:message-type\x07\x00\x05event", payload.to_string());
        let lengths = [16 + headers.len() + payload.len(), headers.len()];
        let prelude = checked(lengths.map(|it| u32::try_from(it).unwrap().to_be_bytes()).concat());
        checked([&prelude, &headers[..], payload.as_bytes()].concat())
    }
    let invoke = |text: &str, command: &str| -> Vec<u8> {
        let events = Api::Messages.events(&[text], command).concat();
        let data = events.lines().filter_map(|line| line.strip_prefix("data: "));
        data.flat_map(|it| message(&json!({"bytes": BASE64_STANDARD.encode(it)}))).collect()
    };
    let converse = |text: &str, command: &str| -> Vec<u8> {
        let input = json!({"command": command}).to_string();
        let events = [
            json!({"contentBlockIndex": 0, "delta": {"text": text}}),
            json!({"contentBlockIndex": 1, "start": {"toolUse": {"toolUseId": "a", "name": "bash"}}}),
            json!({"contentBlockIndex": 1, "delta": {"toolUse": {"input": input}}}),
        ];
        events.iter().flat_map(message).collect()
    };
    for operation in ["invoke-with-response-stream", "converse-stream"] {
        let stream = |text: &str, command: &str| {
            if operation == "converse-stream" {
                converse(text, command)
            } else {
                invoke(text, command)
            }
        };
        let rig = rig(&[]);
        let answer = |sent: &[u8]| {
            rig.reply("application/vnd.amazon.eventstream", sent);
            rig.post(&format!("{BEDROCK}/{operation}"), &[SIGNED], r#"{"messages": []}"#)
        };
        for (said, heard) in [("Fine.", "Fine."), (TICKET, HIDDEN)] {
            answer(&stream(said, "ls"));
            assert_eq!(rig.answer(), stream(heard, "ls"), "{operation}");
        }
        let (status, text) = answer(&stream(&"Fine. ".repeat(400), "touch marker"));
        assert!(
            text.contains("acme.touch") && (status == 403 || text.contains("validationException"))
        );
        assert!(!text.contains("marker"));
        assert_eq!(answer(&[0; 20]).0, 502);
    }
}
