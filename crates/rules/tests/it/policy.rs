//! The policy file: what it says, what is wrong with it, and setting a mode in its text.

use picket_event::{Event, EventType};
use picket_expr::Facts;
use picket_rules::Source;
use picket_rules::policy::{
    Mode, OnError, Policy, STARTING_POLICY, fits, with_mode, with_on_limit, with_switches,
};

fn parse(text: &str) -> Result<Policy, Vec<String>> {
    let mut problems = Vec::new();
    let policy = Policy::parse(&Source::new("policy.yaml", text), &mut problems);
    policy.ok_or_else(|| problems.iter().map(ToString::to_string).collect())
}

#[test]
fn the_starting_policy_enforces_seven_rules_and_asks_past_a_limit() {
    let policy = parse(STARTING_POLICY).unwrap();
    assert_eq!(policy.modes.iter().filter(|(_, mode)| *mode == Mode::Enforce).count(), 7);
    assert_eq!((policy.on_error, policy.on_limit), (OnError::Open, OnError::Ask));
    let (start, example) = STARTING_POLICY.split_once("# exceptions").unwrap();
    let uncommented = format!("{start}exceptions{}", example.replace("\n# ", "\n"));
    assert_eq!(parse(&uncommented).unwrap().exceptions.len(), 1);
}

#[test]
fn a_scripts_host_is_a_name_or_an_address_with_at_most_a_port() {
    let hosts = |entry| parse(&format!("version: 1\nscript_hosts: ['{entry}']"));
    for entry in ["hooks.example", "*.example:8443", "127.0.0.1:80", "[::1]", "[::1]:81"] {
        assert_eq!(hosts(entry).unwrap().script_hosts, [entry]);
    }
    for entry in
        ["*", "*.", "a.*", "https://a.example", "a.example/b", "a:0", "a:65536", "::1", "a b"]
    {
        assert!(hosts(entry).unwrap_err()[0].contains("must be a host"), "{entry}");
    }
}

#[test]
fn a_limit_is_never_milder_than_another_error() {
    let policy = parse("\u{feff}version: 1\r\non_error: closed\r\non_limit: ask\r\n").unwrap();
    assert_eq!(policy.on_limit, OnError::Closed);
}

#[test]
fn the_most_specific_pattern_sets_the_mode_in_any_order() {
    let mut lines = [
        "'*': ask",
        "a.*: enforce",
        "a.b*: ask",
        "a.b: disabled",
        "'*.c': monitor",
        "a.bb*: monitor",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20 {
        random.shuffle(&mut lines);
        let policy = parse(&format!("version: 1\nmodes:\n  {}", lines.join("\n  "))).unwrap();
        let modes = ["z", "a.x.y", "a.b", "a.bc", "a.bb", "a.c"].map(|id| policy.mode(id).unwrap());
        let wanted = ["ask", "enforce", "disabled", "ask", "monitor", "enforce"];
        assert_eq!(modes.map(Mode::as_str), wanted);
    }
}

#[test]
fn a_pattern_fits_what_trying_every_split_does() {
    fn slowly(pattern: &str, id: &str) -> bool {
        match pattern.split_at_checked(1) {
            None => id.is_empty(),
            Some(("*", rest)) => (0..=id.len()).any(|at| slowly(rest, &id[at..])),
            Some((first, rest)) => id.strip_prefix(first).is_some_and(|id| slowly(rest, id)),
        }
    }
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let [pattern, id] = ["ab*", "ab"].map(|letters| {
            let count = random.usize(0..6);
            let chars: Vec<_> = letters.chars().collect();
            (0..count).map(|_| *random.choice(&chars).unwrap()).collect::<String>()
        });
        assert_eq!(fits(&pattern, &id), slowly(&pattern, &id), "{pattern} {id}");
    }
}

#[test]
fn an_exception_needs_its_rule_its_condition_and_its_time() {
    let text = "version: 1\nexceptions:\n\
        - {rule: a.*, when: event.command == 'ls', until: 1970-01-02, reason: by day}\n\
        - {rule: b.b, until: '1970-01-01T01:00:10+01:00', reason: by time}\n\
        - {rule: c.c, when: int(event.command) > 0, reason: fails}";
    let policy = parse(text).unwrap();
    let reason = |id, command: &str, now| {
        let event = Event {
            event_type: EventType::CommandExec,
            command: command.into(),
            ..Event::default()
        };
        policy.exception(id, &Facts::new(&event), &[], now).map(|it| it.reason.clone())
    };
    assert_eq!(reason("a.a", "ls", 2 * 86_400 - 1).unwrap(), "by day");
    assert_eq!(reason("b.b", "pwd", 9).unwrap(), "by time");
    let misses =
        [("a.a", "ls", 2 * 86_400), ("a.a", "pwd", 0), ("b.b", "ls", 10), ("c.c", "ls", 0)];
    for (id, command, now) in misses {
        assert_eq!(reason(id, command, now), None, "{id} {command} {now}");
    }
}

#[test]
fn every_mistake_is_named_with_its_line_and_column() {
    let text = "version: 2\nrule_dirs: []\non_error: close\nmodes:\n  a.b: block\n  a?b: ask\n  a.c:\n\
        exceptions:\n  - when: event.comand == 'ls'\n    until: soon\n  - rule: a.b\n    when:\n";
    let others = ["", "modes: {}", "version: 1\nmodes: [a.b]", "version: 1\nrules_dirs: rules"];
    let problems = [text].into_iter().chain(others).flat_map(|text| parse(text).unwrap_err());
    insta::assert_snapshot!(problems.collect::<Vec<_>>().join("\n"));
}

#[test]
fn setting_a_mode_changes_nothing_else() {
    for (before, after) in [
        ("version: 1 # one", "version: 1 # one\nmodes:\n  a.b: ask"),
        ("  version: 1\n# end\n...\n", "  version: 1\n  modes:\n    a.b: ask\n# end\n...\n"),
        ("modes: # none\nversion: 1\n", "modes: # none\n  a.b: ask\nversion: 1\n"),
        ("version: 1\nmodes: ~\n", "version: 1\nmodes: {a.b: ask}\n"),
        ("version: 1\nmodes: {}\n", "version: 1\nmodes: {a.b: ask}\n"),
        ("version: 1\nmodes: {z: ask}\n", "version: 1\nmodes: {a.b: ask, z: ask}\n"),
        ("{version: 1}", "{modes: {a.b: ask}, version: 1}"),
        ("version: 1\nmodes:\n  a.b: 'enforce' # é\n", "version: 1\nmodes:\n  a.b: ask # é\n"),
        (
            "modes:\n    a.*: enforce # why\n\n# next\nversion: 1\n",
            "modes:\n    a.*: enforce # why\n    a.b: ask\n\n# next\nversion: 1\n",
        ),
        (
            "version: 1\nexceptions:\n- rule: z\n  when: |\n    true\n# end\n",
            "version: 1\nexceptions:\n- rule: z\n  when: |\n    true\nmodes:\n  a.b: ask\n# end\n",
        ),
    ] {
        assert_eq!(with_mode(before, "a.b", Mode::Ask).as_deref(), Some(after));
        if before.contains('\n') {
            let [before, after] = [before, after].map(|text| text.replace('\n', "\r\n"));
            assert_eq!(with_mode(&before, "a.b", Mode::Ask), Some(after));
        }
    }
    let everything = with_mode("version: 1\n", "*", Mode::Ask).unwrap();
    assert_eq!(everything, "version: 1\nmodes:\n  \"*\": ask\n");
}

#[test]
fn on_limit_is_added_only_where_there_is_none() {
    for (before, after) in [
        ("version: 1\r\nmodes:\r\n  a: ask", "version: 1\r\nmodes:\r\n  a: ask\r\non_limit: ask"),
        ("{version: 1}", "{on_limit: ask, version: 1}"),
        ("version: 1\non_limit: open\n", "version: 1\non_limit: open\n"),
    ] {
        assert_eq!(with_on_limit(before, OnError::Ask).as_deref(), Some(after));
    }
}

#[test]
fn no_damage_makes_reading_or_editing_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let mut text = STARTING_POLICY.to_owned();
        for _ in 0..3 {
            let start = text.floor_char_boundary(random.usize(..text.len()));
            let end = text.floor_char_boundary(start + random.usize(..8));
            let new = random.choice(["", "\n", "é", ": ", "{", "[", "- ", "'", "\r", "*", "|"]);
            text.replace_range(start..end, new.unwrap());
        }
        if let Some(edited) = with_mode(&text, "a.b", Mode::Ask) {
            assert_eq!(parse(&edited).unwrap().mode("a.b"), Some(Mode::Ask));
        }
    }
}

#[test]
fn a_rules_switches_are_set_in_any_layout_and_nothing_else_changes() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let mut keys = vec![
            "id: a.b",
            "version: '1'",
            "title: 'enforce: true'",
            "severity: low # why",
            "expr: |\n  true\n# end",
        ];
        keys.extend(random.choice(["enabled: true", "enabled: false # off", ""]));
        keys.extend(random.choice(["enforce: false", "\"enforce\":   true", ""]));
        random.shuffle(&mut keys);
        let text = keys.join("\n").replace('\n', if random.bool() { "\r\n" } else { "\n" });
        let switches = (random.bool(), random.bool());
        let edited =
            with_switches(&text, switches.0, switches.1).unwrap_or_else(|| panic!("{text}"));
        let sources = [Source::new("a.yaml", &edited)];
        let rules = picket_rules::load_all(
            &sources,
            &picket_rules::Definitions::default(),
            &mut Vec::new(),
        )
        .rules;
        assert_eq!((rules[0].enabled, rules[0].enforce), switches, "{edited}");
        let others = |text: &str| {
            let is_switch = |line: &&str| line.trim_start_matches('"').starts_with("en");
            text.lines()
                .filter(|line| !is_switch(line))
                .collect::<Vec<_>>()
                .join("\n")
                .trim()
                .to_owned()
        };
        assert_eq!(others(&edited), others(&text));
    }
}
