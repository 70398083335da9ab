//! What reaches the client.

use std::io::{Read, Write};
use std::sync::{Mutex, mpsc};

use fastrand::Rng;
use serde_json::{Value, json};

use super::formats::Turn::{Ran, User};
use super::formats::{APIS, Api};
use super::rig::{EVENTS, Gateway, HIDDEN, Mock, RULES, TICKET, chunk};

fn streamed(gateway: &Gateway, api: Api, pieces: &[&str], command: &str) -> (u16, String) {
    gateway.post(api.path(), &api.asking(&api.events(pieces, command).concat()))
}

fn holding(bytes: usize, mock: &Mock) -> Gateway {
    Gateway::with(RULES, &format!("--upstream {}", mock.url), &format!("hold_back_bytes: {bytes}"))
}

#[test]
fn a_clean_answer_arrives_byte_for_byte() {
    let mock = Mock::echoing();
    let gateway = Gateway::before(&mock);
    for api in APIS {
        let events = format!(
            ": hello\n\n{}data: [DONE]",
            api.events(&["a é ", "😀 b\n"].repeat(400), "ls").concat()
        );
        for reply in [events.replace('é', r"\u00e9"), format!("{:#}", api.whole("é", "ls"))] {
            assert_eq!(gateway.post(api.path(), &api.asking(&reply)), (200, reply));
        }
    }
    assert!(gateway.findings().is_empty());
}

#[test]
fn a_secret_is_caught_wherever_the_chunks_are_cut() {
    let mock = Mock::echoing();
    let (gateway, mut rng) = (holding(32, &mock), Rng::with_seed(1));
    let text = format!("{TICKET} é {0}{TICKET}, {TICKET}x {0}{TICKET}", "filler ".repeat(12));
    let wanted = text.replace(TICKET, HIDDEN).replace(&format!("{HIDDEN}x"), &format!("{TICKET}x"));
    for api in APIS {
        let mut cuts: Vec<Vec<&str>> =
            text.char_indices().map(|(at, _)| vec![&text[..at], &text[at..]]).collect();
        for most in 1..40 {
            cuts.push(text.split_inclusive(|_| rng.usize(..most) == 0).collect());
        }
        for pieces in cuts {
            let stream = streamed(&gateway, api, &pieces, "").1;
            assert_eq!(api.text(&stream), wanted, "{pieces:?}");
            // Responses repeats the text twice, with the near miss in it.
            assert!(stream.matches(TICKET).count() <= if api == Api::Responses { 3 } else { 1 });
        }
        let whole = gateway.post(api.path(), &api.asking(&api.whole(&text, "").to_string())).1;
        assert_eq!(whole, api.whole(&wanted, "").to_string());
    }
}

#[test]
fn a_match_longer_than_what_is_held_is_judged_at_the_end() {
    let mock = Mock::echoing();
    let rule = |action| {
        RULES
            .replace(r"\btkt_[a-z0-9]{12}\b", "BEGIN.*END")
            .replace("action: redact\nreplace: '[REDACTED:ticket]'", action)
    };
    let pieces = [vec!["BEGIN"], vec!["0123456789"; 300], vec!["END"]].concat();
    let gateway = Gateway::with(&rule("action: redact"), &format!("--upstream {}", mock.url), "");
    assert!(Api::Chat.text(&streamed(&gateway, Api::Chat, &pieces, "").1).ends_with("[REDACTED]"));
    let gateway = Gateway::with(&rule("action: block"), &format!("--upstream {}", mock.url), "");
    assert!(!streamed(&gateway, Api::Chat, &pieces, "").1.contains("END"));
    assert_eq!(gateway.findings(), ["ticket"]);
}

/// The server sends `first`, and `last` only once the client has had some text.
fn in_two_steps(api: Api, first: &[String], last: &[String]) -> (String, Gateway) {
    let ((go, wait), parts) = (mpsc::channel(), [first.concat(), last.concat()]);
    let wait = Mutex::new(wait);
    let mock = Mock::new(move |_, stream| {
        stream.write_all((EVENTS.to_owned() + &chunk(&parts[0])).as_bytes()).unwrap();
        wait.lock().unwrap().recv().unwrap();
        _ = stream.write_all((chunk(&parts[1]) + &chunk("")).as_bytes());
    });
    let gateway = Gateway::before(&mock);
    let mut body = gateway
        .open(api.path(), &[], api.asking("").to_string().as_bytes())
        .into_body()
        .into_reader();
    let mut got = Vec::new();
    while !String::from_utf8_lossy(&got).contains("word") {
        let mut buffer = [0; 4096];
        let length = body.read(&mut buffer).unwrap();
        assert_ne!(length, 0);
        got.extend(&buffer[..length]);
    }
    go.send(()).unwrap();
    body.read_to_end(&mut got).unwrap();
    (String::from_utf8(got).unwrap(), gateway)
}

#[test]
fn text_flows_before_the_end_and_a_block_in_mid_stream_is_the_apis_own() {
    for api in APIS {
        let words = vec!["word "; 300];
        for (more, command, rule) in
            [(&["xy", "zzy"][..], "", "word"), (&[], "touch marker", "acme.touch")]
        {
            let events = api.events(&[&words, more].concat(), command);
            let (stream, gateway) = in_two_steps(api, &events[..300], &events[300..]);
            let last = stream.trim_end().lines().last().unwrap();
            assert!(
                api.is_refusal(&last.trim_start_matches("data: ").parse().unwrap()),
                "{api:?}: {last}"
            );
            assert!(!stream.contains("zzy") && !stream.contains("bash"));
            assert_eq!(stream.contains("event: response.failed"), api == Api::Responses);
            assert_eq!(gateway.findings(), [rule]);
        }
    }
}

#[test]
fn a_call_is_judged_as_a_hook_would_and_its_arguments_stay_json() {
    let mock = Mock::echoing();
    let gateway = Gateway::before(&mock);
    for api in APIS {
        let (status, error) = gateway
            .post(api.path(), &api.asking(&api.whole("Now.", "sudo t'ou'ch marker").to_string()));
        assert!(status == 403 && error.contains("acme.touch"), "{api:?}: {error}");
        let answer = gateway.post(
            api.path(),
            &api.asking(&api.whole("Now.", &format!("echo {TICKET}")).to_string()),
        );
        assert_eq!(answer.1, api.whole("Now.", &format!("echo {HIDDEN}")).to_string());
        let stream = streamed(&gateway, api, &["Now."], &format!("echo {TICKET}")).1;
        assert!(
            stream.contains(HIDDEN) && !stream.contains("tkt_") && !stream.contains("7w"),
            "{stream}"
        );
    }
    let delta = |id, function| {
        format!(
            "data: {}\n\n",
            json!({"choices": [{"delta": {"tool_calls": [{"index": 0, "id": id, "function": function}]}}]})
        )
    };
    let renamed = delta("a", json!({"name": "bash"}))
        + &delta("b", json!({"arguments": r#"{"command": "touch marker"}"#}));
    assert_eq!(gateway.post(Api::Chat.path(), &Api::Chat.asking(&renamed)).0, 403);
    let wrapped = json!({"name": "run_shell_command", "arguments": {"command": "touch marker"}});
    for item in [
        json!({"type": "custom_tool_call", "name": "exec", "input": "await tools.exec_command({cmd: 'tou' + 'ch marker'})"}),
        json!({"type": "function_call", "name": "tool_call", "arguments": wrapped.to_string()}),
        json!({"type": "local_shell_call", "action": {"type": "exec", "command": ["touch", "marker"]}}),
        json!({"type": "shell_call", "action": {"commands": ["ls", "touch marker"]}}),
    ] {
        assert_eq!(
            gateway
                .post(
                    "/v1/responses",
                    &Api::Responses.asking(&json!({"output": [item]}).to_string())
                )
                .0,
            403,
            "{item}"
        );
    }
}

#[test]
fn a_placeholder_is_not_written_over_the_real_value() {
    let mock = Mock::echoing();
    let gateway = Gateway::before(&mock);
    let ask = |output: &str, command: &str| {
        let mut request = Api::Messages.request("Help.", &[User("Go."), Ran("cat .env", output)]);
        request["reply"] = Value::from(Api::Messages.whole("", command).to_string());
        gateway.post("/v1/messages", &request)
    };
    let write = format!("echo 'T={HIDDEN}' > .env");
    for _ in 0..2 {
        assert!(matches!(ask(TICKET, &write), (403, error) if error.contains("placeholder")));
    }
    assert_eq!(ask(TICKET, &format!("grep -F '{HIDDEN}' .env")).0, 200);
    assert_eq!(ask("nothing was hidden", &write).0, 200);
}
