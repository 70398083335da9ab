//! Counts what the gateway does, for Prometheus; start at [`Metrics::render`].

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::carrier::Carrier;
use crate::resident::locked;

#[derive(Debug, Default)]
pub(super) struct Metrics {
    requests: Mutex<BTreeMap<(&'static str, u16), u64>>,
    pub(super) tokens: AtomicU64,
}

impl Metrics {
    pub(super) fn count(&self, api: &'static str, status: u16) {
        *locked(&self.requests).entry((api, status)).or_default() += 1;
    }

    pub(super) fn render(&self, carrier: &Carrier) -> String {
        let requests = locked(&self.requests).clone();
        let requests = requests
            .into_iter()
            .map(|((api, status), it)| (format!(r#"{{api="{api}",status="{status}"}}"#), it));
        let findings = locked(&carrier.desk.findings).clone();
        let findings = findings.into_iter().map(|((rule, verdict), count)| {
            let rule = rule.replace('\\', r"\\").replace('"', r#"\""#);
            (format!(r#"{{rule="{rule}",verdict="{verdict}"}}"#), count)
        });
        let only = |count: &AtomicU64| vec![(String::new(), count.load(Ordering::Relaxed))];
        let mut text = String::new();
        for (name, kind, help, samples) in [
            (
                "requests_total",
                "counter",
                "Requests, by the status that they got.",
                requests.collect(),
            ),
            ("findings_total", "counter", "Matches of rules.", findings.collect()),
            ("tokens_total", "counter", "Tokens of requests and answers.", only(&self.tokens)),
            ("open_streams", "gauge", "Answers that are being streamed.", only(&carrier.streams)),
        ] {
            _ = writeln!(
                text,
                "# HELP picket_gateway_{name} {help}\n# TYPE picket_gateway_{name} {kind}"
            );
            for (labels, count) in samples {
                _ = writeln!(text, "picket_gateway_{name}{labels} {count}");
            }
        }
        text
    }
}
