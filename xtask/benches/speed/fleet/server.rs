//! A `picket-server` with an owner, on a PostgreSQL with its default settings; start at [`Server`].

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::{io, thread};

use serde_json::{Value, json};
use ureq::Agent;
use ureq::http::{HeaderMap, Request};

use crate::Result;
use crate::sandbox::Sandbox;

pub(super) struct Server {
    pub(super) url: String,
    cookie: String,
    process: Child,
    /// It ends when its input does.
    postgres: Child,
}

impl Server {
    pub(super) fn start(sandbox: &Sandbox) -> Result<Self> {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../crates/server/tests/postgres.sh");
        let mut postgres =
            Command::new("sh").arg(script).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let folder = BufReader::new(postgres.stdout.take().ok_or("no pipe")?).lines().next();
        let database = format!(
            "postgres://picket@localhost/postgres?host={}",
            folder.ok_or("PostgreSQL did not start")??
        );
        let words =
            ["--listen", "127.0.0.1:0", "--outbound", "loopback", "--database-url", &database];
        let mut process = sandbox.server().args(words).stderr(Stdio::piped()).spawn()?;
        let mut log = BufReader::new(process.stderr.take().ok_or("no pipe")?);
        let link =
            (&mut log).lines().map_while(io::Result::ok).find(|line| line.contains("token="));
        thread::spawn(move || io::copy(&mut log, &mut io::stderr()));
        let link = link.unwrap_or_default();
        let (url, token) = link
            .rsplit(' ')
            .next()
            .and_then(|it| it.split_once("/#/setup?token="))
            .ok_or("the server did not start")?;
        let mut server = Self { url: url.into(), cookie: String::new(), process, postgres };
        let setup = json!({"token": token, "email": "owner@acme.example", "name": "Owner", "password": token});
        let (headers, _) = server.send(&agent(), "POST /auth/setup", &[], &setup)?;
        server.cookie = headers["set-cookie"].to_str()?.split(';').take(1).collect();
        Ok(server)
    }

    /// As the owner.
    pub(super) fn ask(&self, line: &str, body: &Value) -> Result<Value> {
        Ok(self.send(&agent(), line, &[("cookie", &self.cookie)], body)?.1)
    }

    pub(super) fn send(
        &self,
        agent: &Agent,
        line: &str,
        headers: &[(&str, &str)],
        body: &Value,
    ) -> Result<(HeaderMap, Value)> {
        let (method, path) = line.split_once(' ').ok_or("no method")?;
        let request = Request::builder().method(method).uri(format!("{}/api/v1{path}", self.url));
        let request =
            headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let body = if body.is_null() { String::new() } else { body.to_string() };
        let response = agent.run(request.header("content-type", "application/json").body(body)?);
        let (head, mut body) = response.map_err(|error| format!("{line}: {error}"))?.into_parts();
        Ok((head.headers, serde_json::from_slice(&body.read_to_vec()?).unwrap_or_default()))
    }

    /// The most memory that it has had, in MiB.
    pub(super) fn peak_memory(&self) -> Option<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.id())).ok()?;
        Some(
            status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse::<f64>().ok()? / 1024.0,
        )
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
        _ = self.postgres.wait();
    }
}

/// One with no connection yet.
pub(super) fn agent() -> Agent {
    Agent::config_builder().proxy(None).build().into()
}

pub(super) fn text(value: &Value) -> Result<String> {
    Ok(value.as_str().ok_or_else(|| format!("{value} is no text"))?.into())
}
