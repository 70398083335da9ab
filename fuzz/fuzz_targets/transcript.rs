//! A transcript of any agent, and a request of telemetry. The JSON cursor must take whatever
//! `serde_json` does, and read the same from it.

#![no_main]

use std::fs;
use std::sync::LazyLock;

use picket_agents::json::{Json, SyntaxError};
use picket_event::{Event, EventTypes};
use picket_sources::otlp::{Detail, Encoding, Request, Scripts};
use picket_sources::{Discovery, Problem, Visitor, Wanted};
use serde_json::Value;
use tempfile::NamedTempFile;

static FILE: LazyLock<NamedTempFile> =
    LazyLock::new(|| NamedTempFile::with_suffix(".jsonl").unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for line in str::from_utf8(bytes).unwrap_or_default().lines() {
        match (serde_json::from_str(line), Json::parse(line)) {
            (Ok(value), Ok(json)) => assert_same(json, &value),
            (Ok(_), Err(error)) => assert_eq!(error, SyntaxError::TooDeep),
            (Err(_), _) => {}
        }
    }
    for encoding in [Encoding::Json, Encoding::Protobuf] {
        if let Ok(request) = Request::decode(&mut bytes.to_vec(), encoding, "run") {
            let detail = Detail { diffs: true, results: true, reasoning: true };
            request.events(&Scripts::default(), detail, |_, _| {});
        }
    }
    fs::write(&*FILE, bytes).unwrap();
    let mut discovery = Discovery::default();
    discovery.add_path(FILE.path());
    for transcript in discovery.transcripts {
        let nothing = Wanted { types: EventTypes::NONE, ..Wanted::EVERYTHING };
        let [all, none] = [Wanted::EVERYTHING, nothing].map(|it| transcript.read(it, &mut Idle));
        assert_eq!(all, none);
    }
});

fn assert_same(json: Json<'_>, value: &Value) {
    match value {
        Value::String(text) => assert_eq!(json.text(), *text),
        Value::Array(items) => {
            assert_eq!(json.elements().count(), items.len());
            json.elements().zip(items).for_each(|(json, value)| assert_same(json, value));
        }
        Value::Object(members) => {
            members.iter().for_each(|(key, value)| assert_same(json.members([key])[0], value));
        }
        _ => {}
    }
}

struct Idle;

impl Visitor for Idle {
    fn event(&mut self, _: &mut Event<'_>) {}

    fn skipped(&mut self, _: &str, _: &str) {}

    fn problem(&mut self, _: Problem) {}
}
