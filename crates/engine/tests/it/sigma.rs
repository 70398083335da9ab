//! Sigma rules: their actions and order, file events, filters, redaction and correlations.

use std::sync::Arc;

use picket_effects::Effect;
use picket_engine::{
    Answer, Consultant, Engine, Failure, Memory, Outcome, Partition, Request, Ruling, Task,
    Verdict, Window,
};
use picket_event::{Body, Event, EventType};
use picket_expr::{Dfas, Facts, Search};
use picket_rules::compiled::{self, Image, RuleSet};
use picket_rules::{Definitions, Problem, Source};

use crate::command;

const CURL: &str = "{s: {command|contains: curl}}";

pub(crate) fn rule(id: &str, detection: &str, rest: &str) -> String {
    let source = if rest.contains("logsource") { "" } else { "logsource: {category: all}\n" };
    format!("---\ntitle: Test\nid: {id}\n{source}detection: {detection}\n{rest}\n")
}

/// Gives `check` an engine with the rules of these files.
pub(crate) fn with<T>(files: &[String], check: impl FnOnce(&mut Engine<'_>) -> T) -> T {
    let sources: Vec<_> = files.iter().map(|text| Source::new("rules.yaml", text)).collect();
    let mut problems = Vec::new();
    let rules = picket_rules::load(&sources, &Definitions::default(), &mut problems);
    assert!(!problems.iter().any(Problem::is_error), "{problems:?}");
    let image = compiled::compile(&rules, Dfas::Skipped);
    check(&mut Engine::new(&RuleSet::new(Image::open(&image)), Search::Filtered))
}

pub(crate) fn judge<'r>(engine: &mut Engine<'r>, event: &Event<'_>) -> Verdict<'r> {
    engine.judge(event.into(), &mut Memory::default())
}

fn outcomes<const N: usize>(files: &[String], commands: [&str; N]) -> [Outcome; N] {
    with(files, |engine| commands.map(|it| judge(engine, &command(it)).outcome()))
}

pub(crate) fn prompt(text: &str) -> Event<'_> {
    let mut event = Event { event_type: EventType::PromptUser, ..Event::default() };
    event.set_message(text.into());
    event
}

pub(crate) fn redacted(files: &[String], event: &Event<'_>) -> Option<String> {
    with(files, |engine| judge(engine, event).redacted(0, &Facts::new(event)))
}

#[test]
fn the_action_or_else_the_level_decides() {
    for (rest, outcome) in [
        ("level: critical", Outcome::Block),
        ("level: high", Outcome::Block),
        ("level: medium", Outcome::Report),
        ("", Outcome::Report),
        ("level: low\naction: block", Outcome::Block),
        ("level: high\naction: redact", Outcome::Report),
        ("level: high\naction: allow", Outcome::Allow),
        ("level: high\naction: blockmodel", Outcome::Allow),
    ] {
        assert_eq!(
            outcomes(&[rule("a", CURL, rest)], ["curl x", "ls"]),
            [outcome, Outcome::Allow],
            "{rest}"
        );
    }
}

#[test]
fn the_most_severe_is_named_then_the_lowest_id_then_cel_and_allow_lifts_nothing() {
    let cel =
        "id: a\nversion: '1'\ntitle: T\nseverity: low\nenforce: true\nexpr: event.command != ''";
    let mut files = vec![cel.into(), rule("z", CURL, "level: critical\naction: allow")];
    for (id, level, named) in
        [("c", "low", "c"), ("b", "informational", "b"), ("d", "low", "b"), ("e", "medium", "e")]
    {
        files.push(rule(id, CURL, &format!("level: {level}\naction: block")));
        with(&files, |engine| {
            assert_eq!(judge(engine, &command("curl x")).blocking().unwrap().rule.id(), named);
        });
    }
}

#[test]
fn an_exclusion_or_a_filter_exempts() {
    let commands = ["curl https://mirror.corp.example/a", "curl https://else.example"];
    let mirror = "m: {command|contains: 'https://mirror.corp.example/'}";
    let excluding =
        format!("{{s: {{command|contains: 'curl '}}, {mirror}, condition: s and not m}}");
    let filter = |rules, category| {
        format!(
            "title: F\nlogsource: {{category: {category}}}\nfilter: {{rules: {rules}, {mirror}, condition: not m}}"
        )
    };
    let plain = || rule("a", CURL, "name: fetch\nlevel: high");
    for (files, first) in [
        (vec![rule("a", &excluding, "level: high")], Outcome::Allow),
        (vec![filter("[a]", "all"), plain()], Outcome::Allow),
        (vec![plain(), filter("fetch", "tool_input")], Outcome::Allow),
        (vec![plain(), filter("any", "all")], Outcome::Allow),
        (vec![plain(), filter("[other]", "all")], Outcome::Block),
        (vec![plain(), filter("[a]", "llm_request")], Outcome::Block),
    ] {
        assert_eq!(outcomes(&files, commands), [first, Outcome::Block], "{files:?}");
    }
}

#[test]
fn file_effects_are_events_only_for_a_rule_that_names_them() {
    let commands = ["cd ~ && cat .aws/config", "rm ~/.aws/config", "echo ~/.aws/config"];
    let path = "file_path: '~/.aws/*'";
    let (block, allow) = (Outcome::Block, Outcome::Allow);
    for (fields, category, expected) in [
        (path.into(), "file_read", [block, allow, allow]),
        (path.into(), "file_op", [block, block, allow]),
        (format!("{path}, event_type: file_delete"), "all", [allow, block, allow]),
        (path.into(), "all", [allow; 3]),
    ] {
        let rest = format!("level: high\nlogsource: {{category: {category}}}");
        assert_eq!(
            outcomes(&[rule("a", &format!("{{s: {{{fields}}}}}"), &rest)], commands),
            expected
        );
    }
}

pub(crate) struct Scripted(pub(crate) Result<Ruling, Failure>, pub(crate) Vec<String>);

impl Consultant for Scripted {
    fn answer(&mut self, request: &Request<'_, '_>) -> Result<Answer, Failure> {
        assert!(matches!(
            request.task,
            Task::Execute { script: "S" } | Task::Scan { prompt: None }
        ));
        self.1.push(request.rule.id().into());
        self.0.clone().map(|ruling| Answer { ruling, reason: Some("Because.".into()), chain: None })
    }
}

#[test]
fn a_script_decides_and_one_that_fails_is_never_silent() {
    let files =
        [rule("a", CURL, "action: execute\nscript: S\non_timeout: block\non_error: report")];
    for (answer, outcome, matches, gaps) in [
        (Ok(Ruling::Allow), Outcome::Allow, 0, 0),
        (Ok(Ruling::Block), Outcome::Block, 1, 0),
        (Err(Failure::Timeout("late".into())), Outcome::Block, 1, 1),
        (Err(Failure::Error("boom".into())), Outcome::Report, 1, 1),
    ] {
        with(&files, |engine| {
            let (event, mut host) = (command("curl x"), Scripted(answer, Vec::new()));
            let verdict = engine.judge_with((&event).into(), &mut Memory::default(), &mut host);
            assert_eq!(
                (verdict.outcome(), verdict.matches.len(), verdict.gaps.len()),
                (outcome, matches, gaps)
            );
            let told = verdict.blocking().and_then(|found| found.deny_message());
            assert_eq!(told, (host.0 == Ok(Ruling::Block)).then_some("Because."));
        });
    }
    with(&[rule("a", CURL, "action: scan")], |engine| {
        let verdict = judge(engine, &command("curl x"));
        assert_eq!(
            (verdict.outcome(), verdict.gaps[0].cause.code()),
            (Outcome::Allow, "rule_unanswered")
        );
    });
}

#[test]
fn after_a_block_scripts_still_run_and_scans_do_not() {
    let files = [
        rule("d", CURL, "action: execute\nscript: S"),
        rule("c", CURL, "action: scan"),
        rule("b", CURL, "level: high"),
        rule("e", CURL, "level: critical\naction: scan"),
    ];
    let mut host = Scripted(Ok(Ruling::Allow), Vec::new());
    with(&files, |it| {
        drop(it.judge_with((&command("curl x")).into(), &mut Memory::default(), &mut host));
    });
    assert_eq!(host.1, ["e", "d"]);
}

#[test]
fn only_a_model_that_is_not_listed_matches() {
    let files = [rule(
        "a",
        "{s: {event_type: llm_request}}",
        "action: allowmodel\nmodels: [m.1, '/x-\\d/']",
    )];
    let matches = |model: &'static str| {
        with(&files, |it| judge(it, &Event { model: model.into(), ..prompt("a") }).matches.len())
    };
    assert_eq!(["M.1", "x-2", "x-22", "mx1"].map(matches), [0, 0, 1, 1]);
}

#[test]
fn numbers_are_redacted_in_turn_and_keep_their_ends() {
    let pattern = |id, pattern, rest| {
        let detection = format!("{{s: {{event_type: llm_request, content|re: '{pattern}'}}}}");
        rule(id, &detection, &format!("action: redact\n{rest}"))
    };
    let files = [
        pattern("a", r"\b\d{3}(?:[ \x{2010}-\x{2015}-]\d{2,4}){2}\b", "replace: '[SSN]'"),
        pattern("b", r"\b4\d{3}(?: \d{4}){3}\b", "replace: '****-'\nkeep_last: 4"),
        pattern("c", r"\btk_\S+", "replace: '…'\nkeep_first: 4\nkeep_last: 2"),
    ];
    let event = prompt("900\u{2011}12\u{2011}3456, 4111 1111 1111 1234, tk_éabcdé tk_a");
    assert_eq!(redacted(&files, &event).unwrap(), "[SSN], ****-1234, tk_é…dé …");
    assert_eq!(redacted(&files, &prompt("12-34")), None);
}

#[test]
fn redaction_keeps_json_valid_and_takes_only_what_a_true_selection_sought() {
    let detection = "{s: {content|contains: [abc, bcd], tool|contains: run}, \
        t: {content|contains: keep, server: absent}, condition: s or t}";
    let files = [rule("a", detection, "action: redact\nreplace: '\"'")];
    let tool_result = Body::payload(r#"{"abc": ["keep \u0041BCD run", 1.50]}"#);
    let event = Event {
        event_type: EventType::ToolResult,
        tool_name: "run".into(),
        tool_result,
        ..Event::default()
    };
    assert_eq!(redacted(&files, &event).unwrap(), r#"{"abc": ["keep \" run", 1.50]}"#);
}

#[test]
fn a_rule_on_a_sources_attributes_reads_them() {
    let detection =
        "{any: {content|re: '.'}, trusted: {source: [mcp, llm]}, condition: any and not trusted}";
    with(&[rule("a", detection, "action: block")], |engine| {
        let outcomes = ["MCP", "http"].map(|source| {
            let attributes = [("source".into(), source.into())].into();
            judge(engine, &Event { attributes, ..command("ls") }).outcome()
        });
        assert_eq!(outcomes, [Outcome::Allow, Outcome::Block]);
    });
}

/// For each of the calls, which are `SECOND SESSION COMMAND`: `!` for a finding that blocks, `+` for
/// a block that has been reported, `r` for a report and `.` for nothing.
fn correlated(correlation: &str, calls: &[&str]) -> String {
    let files = [
        rule("a", "{s: {command|contains: aa}}", "name: first"),
        rule("b", "{s: {command|contains: bb}}", ""),
        rule("f", "{s: {file_path|endswith: .key}}", "logsource: {category: file_read}"),
        format!("title: C\nlevel: high\ncorrelation: {{timespan: 10s, {correlation}}}"),
    ];
    with(&files, |engine| {
        let mut history = Memory::default();
        let mark = |call: &&str| {
            let [second, session, text] = call.splitn(3, ' ').collect::<Vec<_>>()[..] else {
                panic!()
            };
            let event = Event {
                event_id: (*call).into(),
                timestamp: format!("2026-01-02T03:04:{second}Z").into(),
                session_id: session.into(),
                ..command(text)
            };
            let verdict = engine.judge((&event).into(), &mut history);
            match verdict.blocking() {
                Some(found) if found.is_finding => '!',
                Some(_) => '+',
                None if verdict.matches.is_empty() => '.',
                None => 'r',
            }
        };
        calls.iter().map(mark).collect()
    })
}

#[test]
fn events_are_counted_by_group_in_a_sliding_window() {
    let calls = ["00 x aa", "01 y aa", "02 x aa bb", "03 x aa", "04 x aa", "14 x aa", "30 x aa"];
    let count = "type: event_count, rules: [first, b], condition: {gte: 3}";
    assert_eq!(correlated(count, &calls), "...!+..");
    assert_eq!(correlated(&format!("{count}, group-by: device"), &calls), "..!++..");
    assert_eq!(correlated(&format!("{count}, generate: true"), &calls), "rrr!+rr");
    let between = "type: event_count, rules: [a, b], condition: {gt: 1, lt: 4}";
    assert_eq!(correlated(between, &calls[..5]), "..!+.");
}

#[test]
fn values_are_counted_once_each_and_file_events_count() {
    let values = "type: value_count, rules: f, condition: {field: file_path, gt: 2}";
    let calls = ["00 x cat /a.key", "01 x cat /a.key /b.key", "02 x cat /b.key", "03 x cat /c.key"];
    assert_eq!(correlated(values, &calls), "...!");
    assert_eq!(correlated(values, &["00 x cat /a.key /b.key /c.key"]), "!");
}

#[test]
fn rules_must_all_match_and_in_order_if_asked() {
    let calls = ["00 x bb", "01 x aa", "02 x bb", "03 x aa", "20 x bb", "40 x aa bb"];
    assert_eq!(correlated("type: temporal, rules: [a, b]", &calls), ".!++.!");
    assert_eq!(correlated("type: temporal_ordered, rules: [a, b]", &calls), "..!...");
    let aliased =
        "type: temporal, rules: [a, f], group-by: it, aliases: {it: {a: command, f: file_path}}";
    assert_eq!(
        correlated(aliased, &["00 x /aa.key", "01 y cat /b.key", "02 y cat /a''a.key"]),
        "..!"
    );
}

#[test]
fn many_groups_are_counted_apart_in_few_sessions() {
    #[derive(Default)]
    struct Spy(Memory, std::collections::BTreeSet<String>);
    impl picket_engine::History for Spy {
        fn update(
            &mut self,
            of: Partition<'_>,
            rules: u64,
            create: bool,
            change: impl FnOnce(&mut Window),
        ) {
            self.1.insert(of.session_id.into());
            self.0.update(of, rules, create, change);
        }
        fn denied(&mut self, _: Partition<'_>) -> Vec<Arc<Effect>> {
            Vec::new()
        }
        fn deny(&mut self, _: Partition<'_>, _: &[Event<'_>], _: Vec<Arc<Effect>>) {}
    }

    let twice = "type: event_count, rules: a, group-by: command, timespan: 1m, condition: {gte: 2}";
    with(
        &[rule("a", CURL, ""), format!("title: C\nlevel: high\ncorrelation: {{{twice}}}")],
        |engine| {
            let mut spy = Spy::default();
            for expected in [Outcome::Allow, Outcome::Block] {
                for text in (0..1_000).map(|number| format!("curl {number}")) {
                    assert_eq!(
                        engine.judge((&command(&text)).into(), &mut spy).outcome(),
                        expected
                    );
                }
            }
            assert!(spy.1.len() <= 256);
        },
    );
}

#[test]
fn a_rule_that_feeds_a_skipped_correlation_gives_no_result_alone() {
    let files = [
        rule("a", CURL, "level: high"),
        rule("b", "{s: {event_type: connects}}", "requires: [connect]"),
        "title: C\ncorrelation: {type: temporal, rules: [a, b], timespan: 1m}".into(),
    ];
    assert_eq!(outcomes(&files, ["curl x"]), [Outcome::Allow]);
}
