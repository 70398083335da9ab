//! Each kind of record, in both schemas.

use fastrand::Rng;
use picket_event::fixture::{self, Form};
use picket_event::{Body, Confidence, Event, EventType, Field, FieldType, LIMITS, Severity, text};
use picket_records::{
    Content, Diagnostic, Encoder, Enforcement, Finding, Outcome, Ruling, Run, ScanSummary, Schema,
    id,
};
use serde_json::{Map, Value, json};

type Object = Map<String, Value>;

fn encoder(schema: Schema, content: Content) -> Encoder {
    Encoder { schema, content, ..Encoder::new(Run::start()) }
}

fn line(write: impl FnOnce(&mut Vec<u8>)) -> String {
    let mut out = Vec::new();
    write(&mut out);
    assert_eq!(out.pop(), Some(b'\n'));
    let line = String::from_utf8(out).unwrap();
    assert!(!line.contains(text::is_unprintable), "{line:?}");
    line
}

fn object(write: impl FnOnce(&mut Vec<u8>)) -> Object {
    serde_json::from_str(&line(write)).unwrap()
}

/// The record without the keys that differ from run to run, which it must have.
fn steady(mut record: Object, varying: &[&str]) -> Value {
    for key in varying.iter().chain(&["run_id", "endpoint"]) {
        assert!(record.remove(*key).is_some(), "{key}");
    }
    record.into()
}

fn sketch(fields: Value) -> Event<'static> {
    fixture::read(serde_json::from_value(fields).unwrap(), Form::Sketch { number: 1 }).unwrap()
}

fn command() -> Event<'static> {
    sketch(json!({
        "event_type": "command.exec", "source_type": "hook", "evidence": {"artifact_type": "hook"},
        "command": "TOKEN=abc make", "tool_input": {"command": "TOKEN=abc make"},
        "project_path": "/shop", "sub_agent_id": "a1", "tags": ["b"], "timestamp": "yesterday",
    }))
}

/// An event with any of the fields that its type may have, and nothing to mask.
fn any_event(rng: &mut Rng) -> Event<'static> {
    let event_type = *rng.choice(EventType::ALL).unwrap();
    let mut fields = Object::new();
    for &field in Field::ALL {
        let words = field.vocabulary().unwrap_or(&["a", "<é&😀>", "\"\n\u{1b}\u{9b}\u{202e}."]);
        let value = match field.field_type() {
            _ if field == Field::DiffSha256 => json!("0".repeat(64)),
            FieldType::Text => json!(rng.choice(words)),
            FieldType::Int | FieldType::NullableInt => json!(rng.u8(..3)),
            FieldType::Bool | FieldType::NullableBool => json!(rng.bool()),
            FieldType::List => json!(["one", "two"]),
        };
        // These follow from the bodies.
        let is_derived = field == Field::ContentOmitted
            || field != Field::DiffBytes && field.as_str().ends_with("_bytes");
        if field.event_types().contains(event_type) && !is_derived && rng.bool() {
            fields.insert(field.as_str().to_owned(), value);
        }
    }
    fields.insert("event_type".to_owned(), event_type.as_str().into());
    sketch(fields.into())
}

#[test]
fn an_event_reads_back_as_it_was() {
    let mut rng = Rng::with_seed(1);
    let [current, legacy] = [Schema::Current, Schema::Legacy].map(|at| encoder(at, Content::Full));
    for _ in 0..2000 {
        let mut event = any_event(&mut rng);
        let read = |encoder: &Encoder, event: &Event<'_>| {
            fixture::read(object(|out| encoder.event(out, event)), Form::Record).unwrap()
        };
        assert_eq!(read(&current, &event), event);

        let older = read(&legacy, &event);
        (event.working_directory, event.tool_input, event.tool_result) = Default::default();
        (event.parent_session_id, event.session_tree_id, event.sub_agent_id) = Default::default();
        event.content.truncated &= !event.content.text.is_empty();
        assert_eq!(older, event);
    }
}

#[test]
fn a_body_is_masked_or_named_as_left_out() {
    let record = |content| object(|out| encoder(Schema::Current, content).event(out, &command()));
    let full = record(Content::Full);
    assert_eq!(full["command"], "TOKEN=[redacted] make");
    assert_eq!(full["tool_input"], r#"{"command":"TOKEN=[redacted] make"}"#);

    let preview = record(Content::Preview);
    assert_eq!(preview["content_omitted"], json!(["tool_input"]));
    assert!(!preview.contains_key("tool_input"));
    assert!(fixture::read(preview, Form::Record).unwrap().is_incomplete(Field::ToolInput));
}

#[test]
fn the_largest_body_gives_way_when_a_line_would_be_too_long_to_read() {
    let body = |eighths| Body::payload("x".repeat(LIMITS.fixture_line_bytes / 8 * eighths));
    let event = Event { tool_input: body(4), tool_result: body(5), ..command() };
    let record = object(|out| encoder(Schema::Current, Content::Full).event(out, &event));
    assert_eq!(record["content_omitted"], json!(["tool_result"]));
    assert_eq!(record["tool_input"], *event.tool_input.text);
}

#[test]
fn a_preview_is_cut_after_masking() {
    let start = "x".repeat(LIMITS.preview_chars - 20);
    let content = format!("{start},ghp_{}", "Dummy0Token1".repeat(3));
    let event = sketch(json!({"event_type": "prompt.user", "content": content}));
    let record = object(|out| Encoder::new(Run::start()).event(out, &event));
    assert_eq!(record["content_preview"], format!("{start},[redacted]"));

    let growing = "token=ab ".repeat(20);
    let event = sketch(json!({"event_type": "tool.result", "content_preview": growing}));
    let record = object(|out| Encoder::new(Run::start()).event(out, &event));
    assert_eq!(record["content_preview"], "token=[redacted] ".repeat(11).trim_end());
}

#[test]
fn a_finding_has_the_rule_and_the_masked_observation() {
    let event = command();
    let finding = Finding {
        rule_id: "a.b",
        rule_version: "1.0",
        title: "A title",
        severity: Severity::High,
        tags: &["c", "b", "a"],
        event: &event,
        confidence: Confidence::Medium,
        cited: &[(&event).into()],
        ruling: Ruling {
            verdict: "report",
            excepted_by: "policy",
            exception_reason: "tests",
            ..Ruling::default()
        },
    };
    let encoder = Encoder { case_id: "case".into(), ..encoder(Schema::Current, Content::Full) };
    let mut finding_id = String::new();
    let record = object(|out| finding_id = encoder.finding(out, &finding));
    assert_eq!(finding_id, id::finding("a.b", "1.0", ["fixture-1"]));
    let expected = json!({
        "schema_version": "1.0.0", "record_type": "finding", "case_id": "case",
        "finding_id": finding_id, "rule_id": "a.b", "rule_version": "1.0", "title": "A title",
        "severity": "high", "confidence": "medium", "tags": ["a", "b", "c"],
        "cited_event_ids": ["fixture-1"], "evidence_refs": [{"artifact_type": "hook"}],
        "observed_event_type": "command.exec", "observed_command": "TOKEN=[redacted] make",
        "redacted": true, "project_path_hash": id::project("/shop"),
        "verdict": "report", "excepted_by": "policy", "exception_reason": "tests",
        "action_outcome": "unknown",
        "source_agent": "unknown", "source_type": "hook", "sub_agent_id": "a1",
    });
    assert_eq!(steady(record, &["detected_at"]), expected);

    let event = Event { command: "make".into(), ..command() };
    let record = object(|out| _ = encoder.finding(out, &Finding { event: &event, ..finding }));
    assert_eq!(record["redacted"], false);

    let legacy = Encoder { schema: Schema::Legacy, ..encoder };
    let record = object(|out| _ = legacy.finding(out, &finding));
    assert!(record.get("verdict").or(record.get("excepted_by")).is_none());
}

#[test]
fn a_decision_names_a_rule_only_if_it_denies() {
    let (event, encoder) = (command(), encoder(Schema::Legacy, Content::Preview));
    let denied = Outcome::Denied { rule_id: "a.b", rule_version: "1.0" };
    for (outcome, mode, decision, reason) in [
        (Outcome::Monitored, "monitor", "no_override", "monitor_mode"),
        (Outcome::NotEligible, "enforce", "no_override", "no_enforce_eligible_match"),
        (Outcome::Asked, "enforce", "no_override", "no_enforce_eligible_match"),
        (Outcome::Excepted, "enforce", "no_override", "no_enforce_eligible_match"),
        (Outcome::FailedOpen, "enforce", "no_override", "fail_open"),
        (denied, "enforce", "deny", "enforce_rule_match"),
    ] {
        let (event_ids, rule_ids) = (&["e2", "e1", "e2"], &["a.b", "a.b"]);
        let decided = Enforcement { outcome, event: &event, event_ids, rule_ids, finding_ids: &[] };
        let mut expected = json!({
            "schema_version": "0.3.0", "record_type": "enforcement",
            "decision_id": id::decision(encoder.run.id(), &["e2", "e1"]),
            "mode": mode, "decision": decision, "reason": reason,
            "action_event_ids": ["e2", "e1"], "rule_ids": ["a.b"],
            "source_agent": "unknown", "source_type": "hook",
        });
        if outcome == denied {
            expected["deny_rule_id"] = "a.b".into();
            expected["deny_rule_version"] = "1.0".into();
        }
        let record = object(|out| encoder.enforcement(out, &decided));
        assert_eq!(steady(record, &["timestamp"]), expected);
    }
}

#[test]
fn a_diagnostic_is_masked_and_keeps_its_place_in_either_schema() {
    let diagnostic = Diagnostic {
        code: "bad_line",
        message: "cannot read `TOKEN=abc`",
        path: "chat.jsonl",
        line: Some(7),
        unverified: true,
        ..Diagnostic::default()
    };
    let record = |schema| {
        let record = object(|out| encoder(schema, Content::Preview).diagnostic(out, &diagnostic));
        steady(record, &["timestamp", "schema_version", "record_type"])
    };
    let expected = json!({
        "level": "warn", "code": "bad_line", "message": "cannot read `TOKEN=[redacted]`",
        "path": "chat.jsonl", "line": 7, "unverified": true,
    });
    assert_eq!(record(Schema::Current), expected);
    let message = "chat.jsonl:7: cannot read `TOKEN=[redacted]` [bad_line, unverified]";
    assert_eq!(record(Schema::Legacy), json!({"level": "warn", "message": message}));
}

#[test]
fn a_summary_writes_its_zeros() {
    let summary = ScanSummary { tool_calls_seen: 3, ..ScanSummary::default() };
    let record = |schema| {
        let record = object(|out| encoder(schema, Content::Preview).scan_summary(out, &summary));
        steady(record, &["schema_version"])
    };
    let mut expected = json!({
        "record_type": "scan_summary", "status": "complete", "artifacts_scanned": 0,
        "events_emitted": 0, "findings_emitted": 0, "indicators_emitted": 0, "diagnostics": 0,
    });
    assert_eq!(record(Schema::Legacy), expected);
    expected["tool_calls_seen"] = 3.into();
    expected["tool_calls_lost"] = 0.into();
    assert_eq!(record(Schema::Current), expected);
}

#[test]
fn the_older_schema_sorts_keys_and_escapes_html() {
    let event = Event { command: "a <b && c".into(), ..command() };
    let line = line(|out| encoder(Schema::Legacy, Content::Full).event(out, &event));
    assert!(line.starts_with(r#"{"command":"a \u003cb \u0026\u0026 c","confidence":"#), "{line}");
}

#[test]
fn a_secret_in_a_name_or_an_id_is_masked_and_ids_still_join() {
    let secret = "Dummy0Token1".repeat(3);
    let named = |number: u8| {
        let (mut event, text) = (command(), format!("ghp_{secret}{number}"));
        let Event { event_id, session_id, tool_call_id, tool_name, model, .. } = &mut event;
        for field in [event_id, session_id, tool_call_id, tool_name, model] {
            *field = text.clone().into();
        }
        let Event { git_branch, sub_agent, sub_agent_id, timestamp, .. } = &mut event;
        for field in [git_branch, sub_agent, sub_agent_id, timestamp] {
            *field = text.clone().into();
        }
        event
    };
    for &schema in Schema::ALL {
        let (encoder, event) = (encoder(schema, Content::Full), named(1));
        let diagnostic = Diagnostic { session_id: &event.session_id, ..Diagnostic::default() };
        let enforcement = Enforcement {
            outcome: Outcome::Monitored,
            event: &event,
            event_ids: &["hook-1"],
            rule_ids: &["a"],
            finding_ids: &[],
        };
        let records = [
            object(|out| encoder.event(out, &event)),
            object(|out| encoder.event(out, &named(2))),
            object(|out| encoder.enforcement(out, &enforcement)),
            object(|out| encoder.diagnostic(out, &diagnostic)),
        ];
        assert!(!json!(records).to_string().contains(&secret), "{records:?}");
        assert_ne!(records[0]["event_id"], records[1]["event_id"]);
        assert_eq!(records[0]["session_id"], records[2]["session_id"]);
    }
}
