//! A running gateway, and a server that notes what reaches it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::sandbox::{PICKET, Sandbox};

pub(crate) const TICKET: &str = "tkt_9f3k2m8q1z7w";
pub(crate) const HIDDEN: &str = "[REDACTED:ticket]";
/// One redacts tickets, and one blocks a word, both anywhere.
pub(crate) const RULES: &str = r"
title: Ticket
id: ticket
logsource: {category: agent_events}
detection: {it: {content|re: '\btkt_[a-z0-9]{12}\b'}}
action: redact
replace: '[REDACTED:ticket]'
---
title: Forbidden word
id: word
level: high
logsource: {category: agent_events}
detection: {it: {content|contains: xyzzy}}
reason: Not that word.
";

#[derive(Clone, Debug, Default)]
pub(crate) struct Seen {
    /// The request line and the headers, in lower case.
    pub(crate) head: String,
    pub(crate) body: String,
}

pub(crate) struct Mock {
    pub(crate) url: String,
    seen: Arc<Mutex<Vec<Seen>>>,
}

impl Mock {
    pub(crate) fn new(answer: impl Fn(&Seen, &mut TcpStream) + Send + Sync + 'static) -> Self {
        let (listener, seen) =
            (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::<Mutex<Vec<_>>>::default());
        let (url, all, answer) =
            (format!("http://{}", listener.local_addr().unwrap()), seen.clone(), Arc::new(answer));
        thread::spawn(move || {
            for mut stream in listener.incoming().map(Result::unwrap) {
                let (all, answer) = (all.clone(), answer.clone());
                thread::spawn(move || {
                    let (mut reader, mut head) =
                        (BufReader::new(stream.try_clone().unwrap()), String::new());
                    while reader.read_line(&mut head).unwrap() > 2 {}
                    let head = head.to_lowercase();
                    let length = head.lines().find_map(|it| it.strip_prefix("content-length: "));
                    let mut body = vec![0; length.map_or(0, |it| it.parse().unwrap())];
                    reader.read_exact(&mut body).unwrap();
                    let seen = Seen { head, body: String::from_utf8_lossy(&body).into() };
                    all.lock().unwrap().push(seen.clone());
                    stream.set_nodelay(true).unwrap();
                    answer(&seen, &mut stream);
                });
            }
        });
        Self { url, seen }
    }

    /// It answers `{}`, or the text of a request's member `reply`.
    pub(crate) fn echoing() -> Self {
        Self::new(|seen, stream| {
            let request: Value = seen.body.parse().unwrap_or_default();
            match request["reply"].as_str().unwrap_or("{}") {
                events if events.contains("data:") => {
                    _ = stream
                        .write_all((EVENTS.to_owned() + &chunk(events) + &chunk("")).as_bytes());
                }
                whole => json(stream, whole),
            }
        })
    }

    pub(crate) fn seen(&self) -> Vec<Seen> {
        self.seen.lock().unwrap().clone()
    }

    pub(crate) fn last(&self) -> Seen {
        self.seen().pop().unwrap()
    }
}

/// The head of a stream.
pub(crate) const EVENTS: &str = "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\nconnection: close\r\n\r\n";

/// An empty one ends the stream.
pub(crate) fn chunk(text: &str) -> String {
    format!("{:x}\r\n{text}\r\n", text.len())
}

pub(crate) fn json(stream: &mut TcpStream, body: &str) {
    let head =
        "HTTP/1.1 200 OK\r\ncontent-type: application/json\r\nconnection: close\r\ncontent-length";
    _ = stream.write_all(format!("{head}: {}\r\n\r\n{body}", body.len()).as_bytes());
}

pub(crate) struct Gateway {
    pub(crate) sandbox: Sandbox,
    pub(crate) url: String,
    pub(crate) child: Child,
    said: Arc<Mutex<String>>,
}

impl Gateway {
    /// With [`RULES`], and `acme.touch`.
    pub(crate) fn before(mock: &Mock) -> Self {
        Self::with(RULES, &format!("--upstream {}", mock.url), "")
    }

    /// `config` follows the version in the file of settings.
    pub(crate) fn with(rules: &str, flags: &str, config: &str) -> Self {
        let sandbox = Sandbox::guarded();
        sandbox.write("rules/sigma.yaml", rules);
        sandbox.write("gateway.yaml", format!("version: 1\n{config}"));
        Self::start(sandbox, flags)
    }

    pub(crate) fn start(sandbox: Sandbox, flags: &str) -> Self {
        let line = "gateway --listen 127.0.0.1:0 --config gateway.yaml --rules-dir rules --output-file records.ndjson";
        let mut command = sandbox.command(PICKET, &format!("{line} {flags}"));
        command
            .env("HELD_KEY", "held-key")
            .env("ANA_TOKEN", "ana-token")
            .env("BO_TOKEN", "bo-token");
        command
            .envs(sandbox.path("trusted.pem").exists().then_some(("SSL_CERT_FILE", "trusted.pem")));
        let (mut child, said) = (command.spawn().unwrap(), Arc::<Mutex<String>>::default());
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
        let url = lines.find_map(|line| {
            said.lock().unwrap().extend([&line, "\n"]);
            Some(line.split_once("listening on ")?.1.split(' ').next()?.to_owned())
        });
        let all = said.clone();
        thread::spawn(move || lines.for_each(|line| all.lock().unwrap().extend([&line, "\n"])));
        Self { url: url.unwrap_or_else(|| panic!("{said:?}")), sandbox, child, said }
    }

    pub(crate) fn said(&self) -> String {
        self.said.lock().unwrap().clone()
    }

    pub(crate) fn open(
        &self,
        path: &str,
        headers: &[(&str, &str)],
        body: &[u8],
    ) -> ureq::http::Response<ureq::Body> {
        let config =
            ureq::Agent::config_builder().http_status_as_error(false).proxy(None).max_redirects(0);
        let mut request = ureq::http::Request::builder().uri(format!("{}{path}", self.url));
        for (name, value) in headers {
            request = request.header(*name, *value);
        }
        let agent = ureq::Agent::from(config.build());
        if body.is_empty() {
            agent.run(request.body(()).unwrap())
        } else {
            agent.run(request.method("POST").body(body).unwrap())
        }
        .unwrap()
    }

    /// It is a `GET` if there is no body.
    pub(crate) fn send(
        &self,
        path: &str,
        headers: &[(&str, &str)],
        body: impl AsRef<[u8]>,
    ) -> (u16, String) {
        let mut response = self.open(path, headers, body.as_ref());
        (response.status().as_u16(), response.body_mut().read_to_string().unwrap())
    }

    pub(crate) fn post(&self, path: &str, body: &Value) -> (u16, String) {
        self.send(path, &[], body.to_string())
    }

    pub(crate) fn connect(&self) -> TcpStream {
        TcpStream::connect(self.url.trim_start_matches("http://")).unwrap()
    }

    pub(crate) fn findings(&self) -> Vec<Value> {
        self.sandbox.recorded("finding", "rule_id")
    }

    pub(crate) fn terminate(&self) {
        assert!(Command::new("kill").arg(self.child.id().to_string()).status().unwrap().success());
    }
}

impl Drop for Gateway {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

pub(crate) fn eventually(mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(30), "it never came true");
        thread::sleep(Duration::from_millis(20));
    }
}
