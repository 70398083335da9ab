//! Clients that sync every 30 seconds, each on a new connection; start at [`run`].
//!
//! A round is timed from when it was due, so a server that falls behind cannot slow its own test. The
//! findings' times cover a month, which fills the tables of sessions and sums as a month would.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use fastrand::Rng;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use ureq::Agent;

use super::server::{Server, agent, text};
use crate::Result;
use crate::commands::command;
use crate::figure::Target::{AtLeast, AtMost};
use crate::figure::{Figure, percentile};
use crate::history::PROJECT;

pub(super) const DAYS: u32 = 30;
const POLL: Duration = Duration::from_secs(30);
const TURNS: usize = 7;
/// With 10,000 clients, 5,000 a second.
const FINDINGS: usize = 15;
const THREADS: usize = 128;
const AGENTS: [&str; 3] = ["claude-code", "codex", "cursor"];
const SEVERITIES: [&str; 8] = ["info", "low", "low", "low", "medium", "medium", "high", "critical"];

pub(super) struct Client {
    place: usize,
    authorization: String,
    etag: Mutex<String>,
}

impl Client {
    pub(super) fn enrol(server: &Server, key: &str, place: usize, kind: &str) -> Result<Self> {
        let application = json!({"key": key, "hostname": format!("laptop-{place}"), "os": "linux", "kind": kind, "version": "1"});
        let token = text(&server.ask("POST /enroll", &application)?["token"])?;
        Ok(Self { place, authorization: format!("Bearer {token}"), etag: Mutex::default() })
    }

    pub(super) fn upload(&self, server: &Server, agent: &Agent, events: Vec<Value>) -> Result {
        let (count, headers) = (events.len(), [("authorization", &*self.authorization)]);
        let body = Value::from_iter([("events", events)]);
        let (_, receipt) = server.send(agent, "POST /client/events", &headers, &body)?;
        if receipt["accepted"] == count { Ok(()) } else { Err(receipt.to_string().into()) }
    }

    /// What `picket sync` does. A status follows each new bundle.
    fn sync(&self, server: &Server, turn: usize, random: &mut Rng) -> Result {
        let (agent, mut etag) = (agent(), self.etag.lock().map_err(|it| it.to_string())?);
        let headers = [("authorization", &*self.authorization), ("if-none-match", &etag.clone())];
        let (answer, bundle) = server.send(&agent, "GET /client/bundle", &headers, &Value::Null)?;
        *etag = answer["etag"].to_str()?.into();
        self.upload(
            server,
            &agent,
            (0..FINDINGS).map(|place| self.finding(turn * FINDINGS + place, random)).collect(),
        )?;
        if !bundle.is_null() {
            let rule = |place| json!({"id": format!("acme.tool_{place}"), "state": "loaded", "reason": "", "errors": 0, "timeouts": 0});
            let agents = AGENTS.map(|id| json!({"id": id, "name": id, "protection": "enforcing"}));
            let status = json!({"version": "1", "agents": agents, "rules": (0..super::CUSTOM_RULES).map(rule).collect::<Value>()});
            server.send(&agent, "POST /client/status", &headers[..1], &status)?;
        }
        Ok(())
    }

    /// A client has one session on each day, and a few rules find the most.
    fn finding(&self, place: usize, random: &mut Rng) -> Value {
        let age =
            f64::from(DAYS) * (1.0 - (place as f64 + random.f64()) / (TURNS * FINDINGS) as f64);
        let (rule, agent) =
            (random.usize(..80).min(random.usize(..80)), AGENTS[self.place % AGENTS.len()]);
        let finding = json!({
            "time": days_ago(age), "finding_id": format!("fnd-{:024x}", random.u64(..)), "rule_id": format!("acme.rule_{rule}"),
            "rule_version": "1.0", "title": format!("Something that rule {rule} has found"), "severity": SEVERITIES[rule % SEVERITIES.len()],
            "outcome": if rule % 10 == 7 { "blocked" } else { "reported" }, "explanation": "the rule only monitors",
            "source": "hook", "session": format!("session://agent/{agent}/{}", age.floor()), "callid": format!("hook-{:032x}", random.u128(..)),
            "agent": agent, "project": PROJECT, "event_type": "command.exec", "tool": "Bash", "command": command(random),
        });
        json!({"id": place.to_string(), "finding": finding})
    }
}

pub(super) fn days_ago(days: f64) -> String {
    (Timestamp::now() - SignedDuration::from_secs_f64(days * 86_400.0)).to_string()
}

/// Half-way, a rule changes for every client.
pub(super) fn run(server: &Server, clients: &[Client]) -> Result<Vec<Figure>> {
    let (rounds, next, start) = (clients.len() * TURNS, AtomicUsize::new(0), Instant::now());
    let work = |seed: usize| -> Result<Vec<f64>> {
        let (mut random, mut times) = (Rng::with_seed(seed as u64), Vec::new());
        loop {
            let round = next.fetch_add(1, Ordering::Relaxed);
            if round >= rounds {
                return Ok(times);
            } else if round == rounds / 2 {
                server.ask("PUT /rules/acme.tool_0", &json!({"mode": "monitor"}))?;
            }
            let due = start + POLL.mul_f64(round as f64 / clients.len() as f64);
            thread::sleep(due.saturating_duration_since(Instant::now()));
            clients[round % clients.len()].sync(server, round / clients.len(), &mut random)?;
            times.push(due.elapsed().as_secs_f64() * 1e3);
        }
    };
    let times = thread::scope(|scope| {
        let workers: Vec<_> = (0..THREADS)
            .map(|seed| scope.spawn(move || work(seed).map_err(|it| it.to_string())))
            .collect();
        workers
            .into_iter()
            .map(|it| it.join().expect("a client panicked"))
            .collect::<std::result::Result<Vec<_>, _>>()
    });
    let (mut times, rate) =
        (times?.concat(), (rounds * FINDINGS) as f64 / start.elapsed().as_secs_f64());
    let mut figures = vec![
        Figure::new(
            format!("findings from {} clients, of 5,000 offered", clients.len()),
            rate,
            "/s",
            AtLeast(4950.0),
        ),
        Figure::new("a client's sync p50", percentile(&mut times, 50), "ms", AtMost(200.0)),
        Figure::new("a client's sync p99", percentile(&mut times, 99), "ms", AtMost(2000.0)),
    ];
    figures.extend(
        server
            .peak_memory()
            .map(|it| Figure::new("the server's peak memory", it, "MiB", AtMost(512.0))),
    );
    Ok(figures)
}
