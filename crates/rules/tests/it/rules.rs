//! What valid rule files mean, and the edges of their limits.

use std::fmt::Write;
use std::path::Path;
use std::time::Duration;

use picket_event::{LIMITS, Severity};
use picket_rules::{Definitions, Detection, EnforceScope, Rule, Source, load};

use crate::{HEAD, check, codes, render};

pub(crate) const FULL: &str = r#"# Every key.
id: acme.secrets.env-read_2
version: 1.10
title: !!str Café
description: |-
  Two
  lines
severity: critical
tags: [secrets, 2024, secrets]
enabled: True
enforce: true
enforce_scope: match
deny_message: >-
  Ask the
  owner.
sequence:
  within: 1h30m
  within_events: 64
  max_matches: 3
  steps:
    - expr: |-
        event.event_type == "file.read" &&
          event.file_path.endsWith(".env")
    - expr: "event.command == \"curl\""
"#;

fn parse(text: &str) -> Rule {
    let mut problems = Vec::new();
    let rule = Rule::parse(&Source::new("rule.yaml", text), &Definitions::default(), &mut problems);
    assert_eq!(render(&problems), "");
    rule.expect("a rule without problems")
}

fn problem_codes(text: &str) -> Vec<&'static str> {
    codes(&check(Path::new("rule.yaml"), text).1)
}

#[test]
fn every_key_is_read_however_the_file_was_saved() {
    let crlf = FULL.replace('\n', "\r\n");
    let marked = format!("\u{feff}%YAML 1.2\n---\n\n{FULL}\n...\n");
    let commented = format!("---\n{}---\n# End", FULL.replace("critical", "critical #\twhy\n"));
    for text in [FULL, FULL.trim_end(), &crlf, &marked, &commented] {
        let rule = parse(text);
        assert_eq!(rule.id, "acme.secrets.env-read_2");
        assert_eq!(rule.source.text[rule.id_span.clone()], rule.id);
        assert_eq!([&rule.version, &rule.title, &rule.description], ["1.10", "Café", "Two\nlines"]);
        assert_eq!((rule.severity, rule.enabled, rule.enforce), (Severity::Critical, true, true));
        assert_eq!(rule.tags, ["secrets", "2024"]);
        assert_eq!(rule.enforce_scope, EnforceScope::Match);
        assert_eq!(rule.deny_message.as_deref(), Some("Ask the owner."));
        let Detection::Sequence(sequence) = &rule.detection else { panic!("not a sequence") };
        assert_eq!(sequence.within, Some(Duration::from_mins(90)));
        assert_eq!((sequence.within_events, sequence.max_matches), (Some(64), 3));

        let [first, second] = rule.conditions() else { panic!("not two steps") };
        assert!(first.text.contains("&&\n  event"));
        let written = second.locate(&second.expr.children()[1].span, &rule.source);
        assert_eq!(&rule.source.text[written], r#"\"curl\""#);
    }
}

#[test]
fn a_key_that_is_left_out_or_has_no_value_gets_its_default() {
    let unset = "description:\ntags: ~\nenabled:\nenforce: null\ndeny_message: ''\nsequence:\n";
    for rest in ["", unset] {
        let rule = parse(&format!("{HEAD}expr: true\n{rest}"));
        assert!(
            rule.enabled && !rule.enforce && rule.description.is_empty() && rule.tags.is_empty()
        );
        assert_eq!((rule.enforce_scope, rule.deny_message), (EnforceScope::Static, None));
    }
}

#[test]
fn yes_and_off_mean_what_they_say() {
    let source = Source::new("rule.yaml", &format!("{HEAD}expr: true\nenforce: yes\nenabled: Off"));
    let rule = Rule::parse(&source, &Definitions::default(), &mut Vec::new()).unwrap();
    assert!(rule.enforce && !rule.enabled);
}

#[test]
fn rules_that_can_work_get_no_warning() {
    parse(&format!("{HEAD}expr: false\nenabled: false\n"));
    parse(&format!("{HEAD}expr: event.exit_code == 1\ndeny_message: A policy may enforce this.\n"));
    parse(&format!("{HEAD}expr: event.command == 'ls'\nenforce: true\n"));
    let steps = "[expr: event.exit_code == 1, expr: event.command == 'ls']";
    parse(&format!("{HEAD}enforce: true\nsequence: {{within: 1s, steps: {steps}}}"));
}

/// Makes the text of a rule from a size.
type Template = fn(usize) -> String;

#[test]
fn a_limit_is_the_last_value_that_loads() {
    fn sequence(steps: usize, keys: &str) -> String {
        format!("{HEAD}sequence:\n  {keys}\n  steps:\n{}", "  - expr: true\n".repeat(steps))
    }
    let limits: [(usize, &str, Template); 7] = [
        (128, "invalid-id", |n| HEAD.replace("acme.test", &"a".repeat(n)) + "expr: true"),
        (256, "invalid-deny-message", |n| {
            format!("{HEAD}expr: true\ndeny_message: {}", "é".repeat(n))
        }),
        (8, "out-of-range", |n| sequence(n, "within: 1s")),
        (5, "out-of-range", |n| sequence(n, "within_events: 5")),
        (4096, "out-of-range", |n| sequence(2, &format!("within_events: {n}"))),
        (16, "out-of-range", |n| sequence(2, &format!("within: 1s\n  max_matches: {n}"))),
        (LIMITS.rule_file_bytes, "file-too-large", |n| {
            let rule = format!("{HEAD}expr: true\n");
            format!("{rule}{}", "#".repeat(n - rule.len()))
        }),
    ];
    for (limit, code, rule) in limits {
        parse(&rule(limit));
        assert_eq!(problem_codes(&rule(limit + 1)), [code]);
    }
}

#[test]
fn deep_nesting_is_refused() {
    for opening in ["[", "{a: ", "- ", "? "] {
        for depth in [LIMITS.yaml_nesting + 1, 100_000] {
            let closing = match opening {
                "[" => "]",
                "{a: " => "}",
                _ => "",
            };
            let text = format!("{}a{}", opening.repeat(depth), closing.repeat(depth));
            assert_eq!(problem_codes(&text), ["yaml-too-deep"], "{opening}");
        }
    }
}

#[test]
fn a_flood_of_problems_is_cut_short() {
    let mut text = format!("{HEAD}expr: true\n");
    (0..50_000).for_each(|number| _ = writeln!(text, "key{number}: 1"));
    let codes = problem_codes(&text);
    assert_eq!(codes.len(), LIMITS.rule_file_problems + 1);
    assert_eq!(codes.last(), Some(&"too-many-problems"));
}

#[test]
fn loading_keeps_the_valid_rules_and_the_first_of_an_id() {
    let rule = format!("{HEAD}expr: true\n");
    let sources = [
        Source::new("a.yaml", &rule),
        Source::new("b.yaml", ""),
        Source::new("c\x1b.yaml", &format!("\n{rule}")),
        Source::new("d.yaml", &rule.replace("acme.test", "acme.other")),
    ];
    let mut problems = Vec::new();
    let rules = load(&sources, &Definitions::default(), &mut problems);
    let paths: Vec<_> = rules.iter().map(|rule| &rule.source.path).collect();
    assert_eq!(paths, ["a.yaml", "d.yaml"]);
    assert_eq!(
        problems.iter().map(ToString::to_string).collect::<Vec<_>>(),
        [
            "b.yaml: error[empty-file]: the file is empty or all comments",
            r"c\u001b.yaml:2:5: error[duplicate-id]: the id `acme.test` is already used at a.yaml:1:5",
        ]
    );
}

#[test]
fn a_condition_on_signals_alone_is_warned_of() {
    let text = format!("{HEAD}expr: event.event_type == 'signal.skill_acquired'\n");
    assert_eq!(codes(&check(Path::new("a.yaml"), &text).1), ["never-matches"]);
}
