//! Files as people and their editors save them give the same result, or a message with the cause.

use crate::sandbox::{Output, POLICY, Sandbox, call};

const FILES: [(&str, &str); 5] = [
    (
        "rules/copy.yaml",
        "id: acme.copy\nversion: \"1\"\ntitle: Copied\nseverity: high\nenforce: true\nexpr: |-\n  \
         shell_commands.exists(c, c.name in defs.copiers &&\n    \"prod state\" in c.argv)\n",
    ),
    ("rules/team_defs.yaml", "copiers: |-\n  [\"scp\", \"rsync\"]\n"),
    (
        "rules/copy_tests.yaml",
        "rule_id: acme.copy\ncases:\n  - expect: match\n    events:\n      \
         - event_type: command.exec\n        command: scp 'prod state' host\n",
    ),
    (
        "rules/marker.yaml",
        "title: Marker\nid: marker\nlevel: high\nlogsource:\n  product: ai_agent\n  \
         category: agent_events\ndetection:\n  made:\n    event_type: tool_call\n    \
         command|contains:\n      - \"touch --no-create marker\"\n  condition: made\n",
    ),
    (POLICY, "version: 1\nrules_dirs: [~/rules]\nmodes:\n  acme.copy: ask\n"),
];

type Change = fn(&str) -> String;

/// The first five suit JSON Lines too.
const HARMLESS: [Change; 11] = [
    |text| text.replace('\n', "\r\n"),
    |text| format!("\u{feff}{text}"),
    |text| text.replace('\n', " \t\n"),
    |text| text.replace('\n', "\n\n"),
    |text| text.trim_end().into(),
    |text| text.replace('\n', "\r"),
    |text| text.replace(": ", ":\t"),
    |text| format!("# Mine: é\n{text}# The end\n"),
    |text| format!("%YAML 1.2\n---\n{text}...\n"),
    |text| format!("# Mine\n---\n{text}---\n"),
    |text| text.split_inclusive('\n').flat_map(|line| ["  ", line]).collect(),
];

fn saved(change: impl Fn(&str, &str) -> (String, Vec<u8>)) -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, content) in FILES.map(|(name, text)| change(name, text)) {
        sandbox.write(&name, content);
    }
    sandbox
}

#[track_caller]
fn assert_all_in_force(sandbox: &Sandbox) {
    let check = sandbox.picket("rules check");
    assert!(check.stdout.contains(", 1 test") && check.stderr.is_empty(), "{check:?}");
    let commands = ["scp 'prod state' host", "touch --no-create marker", "ls"];
    let decisions = commands.map(|it| sandbox.guard(it).decision());
    assert_eq!(decisions, [Some("ask".into()), Some("deny".into()), None]);
}

/// What `rules check` says once one file is changed.
fn checked(file: &str, change: impl Fn(&str) -> Vec<u8>) -> Output {
    saved(|name, text| (name.into(), if name == file { change(text) } else { text.into() }))
        .picket("rules check")
}

#[test]
fn line_ends_marks_blanks_and_comments_change_nothing() {
    for change in HARMLESS {
        assert_all_in_force(&saved(|name, text| (name.into(), change(text).into())));
    }
}

#[test]
fn any_spelling_of_the_extension_counts_and_no_file_of_an_editor_does() {
    for extension in [".yml", ".YAML", ".Yml"] {
        let renamed =
            |name: &str| name.replace(".yaml", if name == POLICY { ".yaml" } else { extension });
        let sandbox = saved(|name, text| (renamed(name), text.into()));
        for name in [".copy.yaml.swp", "copy.yaml~", "#copy.yaml#", "copy.yaml.orig", "._copy.yaml"]
        {
            sandbox.write(&format!("rules/{name}"), b"\0\xff: [");
        }
        #[cfg(unix)]
        std::os::unix::fs::symlink("dev@laptop.1", sandbox.path("rules/.#copy.yaml")).unwrap();
        assert_all_in_force(&sandbox);
    }
}

#[cfg(unix)]
#[test]
fn each_file_may_be_a_link_and_stays_one() {
    let kept = |name: &str| format!("dotfiles/{}", name.replace(['/', '.'], "-"));
    let sandbox = saved(|name, text| (kept(name), text.into()));
    for (name, _) in FILES {
        std::fs::create_dir_all(sandbox.path(name).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(sandbox.path(&kept(name)), sandbox.path(name)).unwrap();
    }
    assert_all_in_force(&sandbox);
    assert_eq!(sandbox.picket("rules mode acme.copy enforce").code, 0);
    assert!(sandbox.read(&kept(POLICY)).contains("acme.copy: enforce"));
}

#[test]
fn what_breaks_a_file_is_named() {
    let breaking: [(Change, &str); 6] = [
        (|text| text.replace("\n  ", "\n\u{a0}\u{a0}"), "no-break space"),
        (|text| text.replacen(": ", ":\u{a0}", 1), "no-break space"),
        (|text| text.replace('\n', "\u{a0}\n"), "no-break space"),
        (|text| text.replace("\n  ", "\n\t"), "tab"),
        (|text| format!("```yaml\n{text}```\n"), "Markdown fence"),
        (|text| format!("<<<<<<< HEAD\n{text}=======\n>>>>>>> main\n"), "merge conflict"),
    ];
    for (file, _) in FILES {
        for (change, cause) in breaking {
            let check = checked(file, |text| change(text).into());
            assert!(check.code == 1 && check.stderr.contains(cause), "{file}: {cause}: {check:?}");
        }
        let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert!(checked(file, utf16).stderr.contains("UTF-16"), "{file}");
    }
}

#[test]
fn a_text_that_only_looks_right_is_pointed_out() {
    for (file, typed, pasted, cause) in [
        ("rules/copy.yaml", "prod state", "prod\u{a0}state", "is a no-break space"),
        ("rules/copy.yaml", "\"prod state\"", "“prod state”", "straight quotes"),
        ("rules/team_defs.yaml", "rsync", "r\u{200b}sync", "is invisible"),
        ("rules/marker.yaml", "touch --", "touch\u{a0}--", "is a no-break space"),
        ("rules/marker.yaml", "--no", "–no", "is a typographic dash"),
        ("rules/marker.yaml", "\"touch --no-create marker\"", "“touch”", "curly quotes"),
        (
            POLICY,
            "ask\n",
            "ask\nexceptions: [{rule: marker, when: \"event.url == 'a\u{ad}'\"}]",
            "is invisible",
        ),
    ] {
        let check = checked(file, |text| text.replace(typed, pasted).into());
        assert!(check.stderr.contains(cause), "{file}: {cause}: {check:?}");
    }
}

#[test]
fn a_fixture_and_a_transcript_are_read_in_any_layout() {
    let sandbox = Sandbox::guarded();
    let event = "{\"event_type\": \"command.exec\", \"command\": \"touch a\"}\n";
    for change in &HARMLESS[..5] {
        sandbox.write("events", change(&event.repeat(2)));
        let tested = sandbox.picket("explain --fixture events --rules-dir rules");
        assert_eq!(tested.stdout.matches("Verdict  block").count(), 2, "{tested:?}");
        sandbox.write("a.jsonl", change(&(call(1, "touch a") + &call(2, "touch b"))));
        let scan = sandbox.picket("scan --path a.jsonl --rules-dir rules --format text").stdout;
        assert!(scan.contains("2 findings") && scan.contains("No tool call was lost"), "{scan}");
    }
}

#[test]
fn a_fixture_that_is_another_kind_of_json_is_told_so() {
    let (sandbox, event) = (Sandbox::new(), r#"{"event_type": "session.start"}"#);
    for (text, cause) in [
        (format!("[\n{event}\n]"), "not a list"),
        (format!("{event},\n{event}"), "trailing characters at column 32"),
    ] {
        sandbox.write("events", text);
        let output = sandbox.picket("explain --fixture events");
        assert!(output.code == 1 && output.stderr.contains(cause), "{output:?}");
    }
}

#[test]
fn a_time_with_an_offset_is_shown_in_utc() {
    let sandbox = Sandbox::guarded();
    sandbox.write("a.jsonl", call(1, "touch a").replace("03:01:00.000Z", "08:31:00.000+05:30"));
    let scan = sandbox.picket("scan --path a.jsonl --rules-dir rules --format text").stdout;
    assert!(scan.contains("2026-01-02 03:01 UTC"), "{scan}");
}
