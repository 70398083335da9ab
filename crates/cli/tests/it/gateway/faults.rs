//! Clients and upstreams that misbehave.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::json;

use super::formats::Api;
use super::rig::{EVENTS, Gateway, HIDDEN, Mock, RULES, TICKET, chunk, eventually};
use crate::sandbox::Sandbox;

const CHAT: &str = "/v1/chat/completions";

fn gzipped(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_bad_body_gets_its_own_error_and_a_compressed_one_is_read() {
    let mock = Mock::echoing();
    let gateway =
        Gateway::with(RULES, &format!("--upstream {}", mock.url), "max_body_bytes: 100000");
    let (large, gzip) =
        (json!({"prompt": "a".repeat(100_000)}).to_string(), [("content-encoding", "gzip")]);
    assert!(
        matches!(gateway.send(CHAT, &[], "{\"a\": ]"), (400, error) if error.contains("byte 7"))
    );
    assert_eq!(gateway.send(CHAT, &[], "[".repeat(50_000)).0, 400);
    assert_eq!(gateway.send(CHAT, &gzip, "{}").0, 400);
    assert_eq!(
        [gateway.send(CHAT, &[], &large).0, gateway.send(CHAT, &gzip, gzipped(&large)).0],
        [413, 413]
    );
    assert_eq!(gateway.send("/v1/responses", &[("upgrade", "websocket")], "").0, 426);
    assert!(mock.seen().is_empty());
    assert_eq!(gateway.send(CHAT, &gzip, gzipped(&json!({"prompt": TICKET}).to_string())).0, 200);
    assert!(mock.last().body.contains(HIDDEN) && !mock.last().head.contains("gzip"));
}

#[test]
fn thirty_megabytes_are_read_to_their_end() {
    let mock = Mock::echoing();
    let gateway = Gateway::before(&mock);
    let body = format!(r#"{{"prompt": "{} {TICKET}"}}"#, "some words ".repeat(30_000_000 / 11));
    assert_eq!(gateway.send("/v1/embeddings", &[], &body).0, 200);
    assert!(mock.last().body.ends_with(&format!("{HIDDEN}\"}}")));
}

#[test]
fn what_cannot_be_inspected_follows_the_policy() {
    let mock = Mock::echoing();
    let scan = "title: T\nlogsource: {category: llm_request}\ndetection: {it: {content: scan}}\naction: scan";
    for (on_error, status) in [("open", 200), ("closed", 403)] {
        let sandbox = Sandbox::guarded();
        sandbox.write(".picket/policy.yaml", format!("version: 1\non_error: {on_error}"));
        sandbox.write("rules/scan.yaml", scan);
        sandbox.write("gateway.yaml", "version: 1");
        let gateway = Gateway::start(sandbox, &format!("--upstream {}", mock.url));
        let unreadable_call = json!({"choices": [{"message": {"tool_calls": [{"function": {"name": "bash", "arguments": "{\"comm"}}]}}]});
        let statuses = [
            gateway.send(CHAT, &[("content-encoding", "br")], "?").0,
            gateway.send("/v1/batches", &[], "{}").0,
            gateway.post(CHAT, &json!({"prompt": "scan"})).0,
            gateway.post(CHAT, &json!({"reply": "{\"choices"})).0,
            gateway.post(CHAT, &json!({"reply": unreadable_call.to_string()})).0,
        ];
        assert_eq!(statuses, [status; 5]);
        let codes = [
            "unknown_encoding",
            "unknown_route",
            "rule_unanswered",
            "unreadable_answer",
            "unreadable_call",
        ];
        assert_eq!(gateway.sandbox.recorded("diagnostic", "code"), codes);
    }
}

#[test]
fn an_upstream_that_is_down_silent_or_cut_off_is_an_error_and_its_own_errors_pass() {
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    assert_eq!(
        Gateway::with(RULES, &format!("--upstream http://{closed}"), "").send(CHAT, &[], "{}").0,
        502
    );
    let mock = Mock::new(|seen, stream| match &*seen.body {
        "1" => _ = stream.read(&mut [0]),
        "2" => {
            _ = stream.write_all(
                (EVENTS.to_owned() + &chunk(&Api::Chat.events(&["Hi."], "ls")[..4].concat()))
                    .as_bytes(),
            );
        }
        "3" => _ = stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\n{"),
        _ => _ = stream.write_all(b"HTTP/1.1 529 Busy\r\ncontent-length: 4\r\n\r\nbusy"),
    });
    let gateway = Gateway::with(RULES, &format!("--upstream {}", mock.url), "silence_seconds: 1");
    assert_eq!([gateway.send(CHAT, &[], "1").0, gateway.send(CHAT, &[], "3").0], [504, 502]);
    let cut = gateway.send(CHAT, &[], "2").1;
    assert!(
        cut.contains("Hi.") && !cut.contains("bash") && cut.contains("the upstream failed"),
        "{cut}"
    );
    assert_eq!(gateway.send(CHAT, &[], "4"), (529, "busy".into()));
}

#[test]
fn a_held_stream_outlasts_the_timer_and_a_shutdown_and_a_slow_sender_delays_nobody() {
    let events = Api::Chat.events(&["a"; 12], "ls");
    let (whole, (begun, has_begun)) = (events.concat(), mpsc::channel());
    let mock = Mock::new(move |_, stream| {
        stream.write_all(EVENTS.as_bytes()).unwrap();
        begun.send(()).unwrap();
        for event in events.iter().map(String::as_str).chain([""]) {
            stream.write_all(chunk(event).as_bytes()).unwrap();
            thread::sleep(Duration::from_millis(200));
        }
    });
    let mut gateway = Gateway::with(
        RULES,
        &format!("--upstream {}", mock.url),
        "silence_seconds: 2\nbody_seconds: 1",
    );
    let (mut slow, mut told) = (gateway.connect(), String::new());
    slow.write_all(b"POST /v1/messages HTTP/1.1\r\nhost: localhost\r\ncontent-length: 9\r\n\r\n{")
        .unwrap();
    thread::scope(|scope| {
        let answer = scope.spawn(|| gateway.send(CHAT, &[], "{}"));
        has_begun.recv().unwrap();
        slow.read_to_string(&mut told).unwrap();
        gateway.terminate();
        assert_eq!(answer.join().unwrap(), (200, whole));
    });
    assert!(told.starts_with("HTTP/1.1 408") && gateway.child.wait().unwrap().success());
}

#[test]
fn a_client_that_leaves_frees_its_upstream_and_what_it_got_is_recorded() {
    let (freed, is_freed) = mpsc::channel();
    let mock = Mock::new(move |seen, stream| {
        if seen.body == "1" {
            stream
                .write_all(
                    (EVENTS.to_owned() + &chunk(&Api::Chat.events(&[TICKET], "")[..2].concat()))
                        .as_bytes(),
                )
                .unwrap();
        }
        freed.send(stream.read(&mut [0]).unwrap_or(0)).unwrap();
    });
    let gateway = Gateway::before(&mock);
    for (body, count) in [("1", 1), ("2", 2)] {
        let mut client = gateway.connect();
        write!(
            client,
            "POST {CHAT} HTTP/1.1\r\nhost: localhost\r\ncontent-length: 1\r\n\r\n{body}"
        )
        .unwrap();
        eventually(|| mock.seen().len() == count);
        if body == "1" {
            client.read_exact(&mut [0; 8]).unwrap();
        }
        drop(client);
        assert_eq!(is_freed.recv_timeout(Duration::from_secs(30)), Ok(0));
    }
    eventually(|| gateway.send("/metrics", &[], "").1.contains("open_streams 0"));
    assert_eq!(gateway.findings(), ["ticket"]);
}
