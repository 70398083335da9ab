//! Counts what one replica does, for Prometheus; start at [`Metrics::render`].

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use axum::http::{Method, StatusCode};

const REQUESTS: &str = "requests_total";
const SECONDS: &str = "request_seconds_total";
pub(crate) const EVENTS: &str = "events_total";
pub(crate) const DELIVERIES: &str = "webhook_attempts_total";
const COUNTERS: [(&str, &str); 4] = [
    (REQUESTS, "Requests, by route and status."),
    (SECONDS, "The time that requests have taken, by route."),
    (EVENTS, "Events that clients have uploaded, by what became of them."),
    (DELIVERIES, "Attempts to deliver a webhook, by the state that they left it in."),
];

/// By name and labels. No label is anything that a caller has said.
#[derive(Debug, Default)]
pub(crate) struct Metrics(Mutex<BTreeMap<(&'static str, String), f64>>);

impl Metrics {
    pub(crate) fn count(&self, method: &Method, path: &str, status: StatusCode, time: Duration) {
        let route = format!("route=\"{method} {path}\"");
        self.add(REQUESTS, format!("{route},status=\"{}\"", status.as_u16()), 1.0);
        self.add(SECONDS, route, time.as_secs_f64());
    }

    pub(crate) fn count_outcome(&self, name: &'static str, outcome: &str, count: usize) {
        self.add(
            name,
            format!("outcome=\"{outcome}\""),
            u32::try_from(count).unwrap_or(u32::MAX).into(),
        );
    }

    fn add(&self, name: &'static str, labels: String, amount: f64) {
        *self
            .0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry((name, labels))
            .or_default() += amount;
    }

    /// `clients` are the whole fleet's, by health.
    pub(crate) fn render<'a>(&self, clients: impl IntoIterator<Item = (&'a str, i64)>) -> String {
        let (samples, mut text) =
            (self.0.lock().unwrap_or_else(PoisonError::into_inner).clone(), String::new());
        for (name, help) in COUNTERS {
            _ = writeln!(
                text,
                "# HELP picket_server_{name} {help}\n# TYPE picket_server_{name} counter"
            );
            for ((_, labels), value) in samples.iter().filter(|((its, _), _)| *its == name) {
                _ = writeln!(text, "picket_server_{name}{{{labels}}} {value}");
            }
        }
        text.push_str("# HELP picket_server_clients The fleet's clients, by health.\n# TYPE picket_server_clients gauge\n");
        for (health, count) in clients {
            _ = writeln!(text, "picket_server_clients{{health=\"{health}\"}} {count}");
        }
        text
    }
}
