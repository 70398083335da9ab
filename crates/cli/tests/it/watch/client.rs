//! A running `watch`, and the requests that its page sends it; start at [`Watcher`].

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, ChildStderr, Command};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::sandbox::{PICKET, Sandbox};

/// It is killed when this is dropped.
pub(super) struct Watcher {
    child: Child,
    messages: BufReader<ChildStderr>,
    pub(super) address: String,
    pub(super) token: String,
    /// What it said before its link.
    pub(super) preamble: String,
}

#[derive(Debug)]
pub(super) struct Response {
    pub(super) status: u16,
    pub(super) head: String,
    pub(super) body: String,
}

impl Watcher {
    /// Returns once it listens. Its rules are the sandbox's, and its records go to `alerts.ndjson`.
    pub(super) fn start(sandbox: &Sandbox) -> Self {
        let worker = Path::new(PICKET).with_file_name("picket-script");
        assert!(worker.exists(), "run `cargo build -p picket-script --features worker` first");
        let line = "watch --listen localhost:0 --rules-dir rules --output-file alerts.ndjson";
        let mut child = sandbox.command(PICKET, line).spawn().unwrap();
        let messages = BufReader::new(child.stderr.take().unwrap());
        let (address, token, preamble) = Default::default();
        let mut watcher = Self { child, messages, address, token, preamble };
        loop {
            let line = watcher.message();
            if let Some(link) = line.strip_prefix("picket watch: the debug page is at http://") {
                let (address, token) = link.trim_end().split_once("/debug#token=").unwrap();
                (watcher.address, watcher.token) = (address.into(), token.into());
                return watcher;
            }
            watcher.preamble.push_str(&line);
        }
    }

    fn message(&mut self) -> String {
        let mut line = String::new();
        assert_ne!(self.messages.read_line(&mut line).unwrap(), 0, "it ended: {}", self.preamble);
        line
    }

    /// Waits for a line on its standard error that holds this text.
    pub(super) fn await_message(&mut self, text: &str) {
        while !self.preamble.contains(text) {
            let line = self.message();
            self.preamble.push_str(&line);
        }
        self.preamble.clear();
    }

    /// Sends a request with exactly these headers, besides its length.
    pub(super) fn begin(&self, line: &str, headers: &[&str], body: &str) -> TcpStream {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        let (line, length) =
            (format!("{line} HTTP/1.1"), format!("Content-Length: {}", body.len()));
        let parts = [&[&line, "Connection: close", &length], headers, &["", body]].concat();
        stream.write_all(parts.join("\r\n").as_bytes()).unwrap();
        stream
    }

    pub(super) fn send(&self, line: &str, headers: &[&str], body: &str) -> Response {
        Response::read(self.begin(line, headers, body))
    }

    /// The headers that the page sends.
    pub(super) fn headers(&self) -> [String; 2] {
        [format!("Host: {}", self.address), format!("Authorization: Bearer {}", self.token)]
    }

    pub(super) fn ask(&self, line: &str, body: &str) -> Response {
        self.send(line, &self.headers().each_ref().map(String::as_str), body)
    }

    pub(super) fn get(&self, route: &str) -> Value {
        self.ask(&format!("GET /debug/api/{route}"), "").json()
    }

    pub(super) fn script(&self, script: &str) -> Value {
        self.ask("POST /debug/api/script", &json!({"script": script}).to_string()).json()
    }

    /// Waits until the state of the rule with this id is as wanted, and gives it.
    pub(super) fn await_rule(&self, id: &str, is_wanted: impl Fn(&Value) -> bool) -> Value {
        let deadline = Instant::now() + Duration::from_mins(1);
        loop {
            let list = self.get("rules");
            let rule = list["rules"].as_array().unwrap().iter().find(|rule| rule["id"] == id);
            if let Some(rule) = rule.filter(|rule| is_wanted(rule)) {
                return rule.clone();
            }
            assert!(Instant::now() < deadline, "{rule:?} {}", list["problems"]);
            thread::sleep(Duration::from_millis(50));
        }
    }

    pub(super) fn await_runs(&self, id: &str, runs: u64) -> Value {
        self.await_rule(id, |rule| rule["periodic"]["runs"].as_u64() >= Some(runs))
    }

    /// Sends SIGTERM, and gives the exit code.
    pub(super) fn stop(mut self) -> i32 {
        terminate(&self.child);
        self.child.wait().unwrap().code().unwrap()
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

impl Response {
    pub(super) fn read(mut stream: TcpStream) -> Self {
        let mut text = String::new();
        stream.read_to_string(&mut text).unwrap();
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        Self { status: head[9..12].parse().unwrap(), head: head.into(), body: body.into() }
    }

    pub(super) fn json(&self) -> Value {
        assert_eq!(self.status, 200, "{self:?}");
        self.body.parse().unwrap()
    }
}

pub(super) fn terminate(child: &Child) {
    let kill = format!("kill -TERM {}", child.id());
    assert!(Command::new("/bin/sh").args(["-c", &kill]).status().unwrap().success());
}

/// The `key` of each item of a list.
pub(super) fn each(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}
