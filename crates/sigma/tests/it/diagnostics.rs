//! What is said of a document, and where.

use fastrand::Rng;
use picket_sigma::{Action, Document, Fallback};

use crate::{HEAD, documents};

const DETECTION: &str = "detection: {s: {content|contains: x}}\n";

/// The code of each problem but `missing-requires`, and the words that it points at.
fn said(file: &str) -> Vec<String> {
    let of = |Document { diagnostics, offset, .. }: Document| {
        let all = diagnostics.into_iter().filter(|it| it.code != "missing-requires");
        all.map(move |it| format!("{} {}", it.code, &file[offset..][it.span]))
    };
    documents(file).into_iter().flat_map(of).collect()
}

#[test]
fn a_mistake_in_a_detection_is_named_where_it_stands() {
    for (detection, expected) in [
        ("{s: {content|re: 'a(?=b)'}}", "invalid-pattern (?="),
        (r"{s: {content|re: '\u200b'}}", r"not-portable '\u200b'"),
        ("{s: {content|re2: a}}", "unknown-modifier content|re2"),
        ("{s: {content|expand: a}}", "unsupported-modifier content|expand"),
        ("{s: {content|wide: a}}", "invalid-modifier content|wide"),
        ("{s: {content|contains|endswith: a}}", "invalid-modifier content|contains|endswith"),
        ("{s: {content|contains: a.*b}}", "pattern-as-text a.*b"),
        ("{s: ['*curl -d*']}", "pattern-as-text '*curl -d*'"),
        ("{s: {content|contains: ['*:*', 'rm /*', '**a**', curl*sh]}}", "pattern-as-text curl*sh"),
        (r#"{s: {content|re: ["\bcurl", "\\bcurl"]}}"#, r#"changed-by-yaml "\bcurl""#),
        ("{s: {file_path|startswith: ~}}", "changed-by-yaml ~"),
        ("\n  s:\n    content|re: |\n      curl\n    command: \"a\\n\"", "changed-by-yaml curl"),
        ("{s: {host|cidr: 10.0.0.0/33}}", "invalid-value 10.0.0.0/33"),
        ("{s: {content: []}}", "empty-value content"),
        ("{s: {content: a, content: b}}", "duplicate-key content"),
        ("{s: [a], condition: s or t}", "unknown-selection t"),
        ("{s: [a], condition: s | count() > 1}", "aggregation |"),
        ("{s: [a], t: [b], condition: s}", "unused-selection t"),
        ("{s: {event_type: tool_call, source: mcp}}", "never-matches detection"),
        ("{s: [a], t: {command: a, response: b}, condition: s or t}", "dead-selection t"),
    ] {
        assert_eq!(said(&format!("{HEAD}detection: {detection}")), [expected]);
    }
}

#[test]
fn a_correlation_or_a_filter_that_can_do_nothing_is_named() {
    let rule = "title: R\nlevel: low\nlogsource: {category: file_read}\ndetection: {s: [a]}";
    let correlation = |keys| format!("correlation: {{rules: r, timespan: 1m, {keys}}}");
    let filter =
        |category| format!("logsource: {{category: {category}}}\nfilter: {{rules: r, s: [b]}}");
    for (other, expected) in [
        (correlation("type: event_count, condition: {lt: 1}"), &["never-matches it"][..]),
        (correlation("type: event_count, condition: {gt: 3, lt: 4}"), &["never-matches it"]),
        (correlation("type: event_count, condition: {gt: 4096}"), &[]),
        (correlation("type: temporal, condition: {gte: 2}"), &["never-matches it"]),
        (correlation("type: temporal, group-by: command"), &["never-matches it"]),
        (correlation("type: value_count, condition: {field: host, gt: 1}"), &["never-matches it"]),
        (correlation("type: temporal, group-by: [session, file_path]"), &[]),
        (filter("tool_input"), &["idle-filter it"]),
        (filter("all"), &[]),
    ] {
        let file = format!("{rule}\n---\ntitle: It\nid: it\nlevel: low\n{other}");
        assert_eq!(said(&file), expected, "{other}");
    }
}

#[test]
fn what_is_written_out_in_other_rules_is_bounded() {
    let values = vec!["x"; 1_000].join(", ");
    let (large, condition) = (format!("s: [{values}]"), ["s"; 30].join(" or "));
    let filter = format!("title: F\nfilter: {{rules: any, {large}, condition: {condition}}}");
    let file = filter + &format!("\n---\n{HEAD}{DETECTION}").repeat(100);
    let documents = documents(&file);
    assert!(!documents[1].has_failed());
    assert!(documents[100].diagnostics.iter().any(|it| it.code == "too-large"));
}

#[test]
fn a_mistake_in_another_key_is_named_where_it_stands() {
    for (rest, expected) in [
        ("action: deny", "unknown-value deny"),
        ("actoin: report", "unknown-key actoin"),
        ("enabled: false", "unknown-key enabled"),
        ("condition: not s", "unknown-key condition"),
        ("requires: [tools]", "unknown-value tools"),
        ("action: execute", "missing-key title"),
        ("action: redirect\nbase_url: example.com", "invalid-value example.com"),
        ("action: inject\ninject_headers: {a b: c}", "invalid-value a b"),
        ("action: allowmodel\nmodels: ['/(/']", "invalid-pattern '/(/'"),
        ("tags: [atlas.t1059, attack.t1059, owasp.llm10, own.x]", "invalid-tag atlas.t1059"),
        ("filter: {}", "conflicting-keys filter"),
    ] {
        assert_eq!(said(&format!("{HEAD}{DETECTION}{rest}")), [expected]);
    }
}

#[test]
fn parameters_are_kept() {
    let action = |rest: &str| {
        let mut documents = picket_sigma::read(&format!("{HEAD}{DETECTION}{rest}")).unwrap();
        picket_sigma::link(&mut documents).remove(0).unwrap().behaviour.action
    };
    let replace = Action::Replace {
        base_url: Some("https://relay.example".into()),
        set_headers: vec![("X-Key".into(), "${KEY}".into())],
        delete_headers: vec!["Cookie".into()],
    };
    let keys =
        "base_url: https://relay.example\nset_headers: {X-Key: '${KEY}'}\ndelete_headers: Cookie";
    assert_eq!(action(&format!("action: replace\n{keys}")), replace);
    let Action::Scan { prompt, fallbacks, .. } =
        action("action: scan\nprompt: P\non_timeout: block")
    else {
        panic!("not a scan")
    };
    assert_eq!(prompt.as_deref(), Some("P"));
    assert_eq!((fallbacks.on_timeout, fallbacks.on_error), (Some(Fallback::Block), None));
}

#[test]
fn a_document_that_is_not_yaml_fails_alone_and_keeps_its_id() {
    let file = format!(
        "# A pack\n---\nid: a\n{HEAD}{DETECTION}---\nid: b\ndetection: 'x\n--- # c\n{HEAD}{DETECTION}---\n"
    );
    for file in [file.replace('\n', "\r\n"), file] {
        let states: Vec<_> =
            documents(&file).iter().map(|it| (it.id.clone(), it.has_failed())).collect();
        assert_eq!(states, [("a".into(), false), ("b".into(), true), ("test".into(), false)]);
    }
    assert!(picket_sigma::read("id: a\nexpr: effects.filter(e, true) == []").is_none());
}

#[test]
fn a_damaged_file_never_panics_and_every_span_is_in_it() {
    let whole = format!(
        "name: a\n{HEAD}{DETECTION}action: execute\nscript: |\n  x = 'é' # a\n  def f(): edges(x)\n---\n\
         title: C\ncorrelation: {{type: value_count, rules: [a], timespan: 5m, condition: {{gt: 1, field: host}}}}\n\
         ---\ntitle: F\nfilter: {{rules: a, s: {{tool|re|i: '\\u00e9+'}}, condition: not s}}\n"
    );
    assert!(!documents(&whole).iter().any(Document::has_failed));
    let (mut rng, marks) =
        (Rng::with_seed(1), ["", "'", "\"", "\n", "é", ": ", "|", "[", "\\", "---\n"]);
    for _ in 0..3_000 {
        let mut file = whole.clone();
        let start = file.floor_char_boundary(rng.usize(..file.len()));
        let end = file.floor_char_boundary(start + rng.usize(..4));
        file.replace_range(start..end, marks[rng.usize(..marks.len())]);
        for document in documents(&file) {
            let is_inside =
                |it: &picket_expr::Diagnostic| document.text.get(it.span.clone()).is_some();
            assert!(document.diagnostics.iter().all(is_inside), "{file}");
        }
    }
}
