//! What a person does after a block: `log`, `why`, `allow` and `pause`.

use std::io::Write;

use serde_json::Value;

use crate::sandbox::{GUARD, NO_TOUCH, Sandbox, payload};

/// Has the command blocked, and gives the id that the person is told to use.
fn blocked(sandbox: &Sandbox, command: &str) -> String {
    let notice = sandbox.guard(command).notice();
    notice.split_once("`picket allow ").unwrap().1.split(' ').next().unwrap().into()
}

fn blocks(sandbox: &Sandbox, session: &str, folder: &str, command: &str) -> bool {
    let input = payload(session, command).replace("/work/shop", folder);
    sandbox.run(&mut sandbox.hook_command(GUARD), input).blocks()
}

#[test]
fn log_lists_and_why_underlines_with_secrets_masked() {
    let sandbox = Sandbox::guarded();
    assert!(sandbox.picket("log").stdout.contains("found nothing"));
    sandbox.rule("acme.touch", &format!("description: Files are not for touching.\n{NO_TOUCH}"));
    let id = blocked(&sandbox, "API_TOKEN=made-up-4f9a1c77e2 touch marker");
    sandbox.guard("touch other; echo $X");
    let mut shown = sandbox.picket("log").stdout + &sandbox.picket(&format!("why {id}")).stdout;
    for line in sandbox.picket("log --format json").stdout.lines() {
        let entry: Value = line.parse().unwrap();
        let [id, time] = ["finding_id", "time"].map(|key| entry[key].as_str().unwrap());
        shown = shown.replace(id, "<id>").replace(&id[..14], "<id>");
        shown = shown.replace(&time[..16].replace('T', " "), "<time>");
    }
    insta::assert_snapshot!(shown);
    assert_eq!(sandbox.picket("log -n 1").stdout.lines().count(), 1);
    assert!(sandbox.picket("why").stdout.contains("touch other"));
    assert_eq!(sandbox.picket("why fnd-00000000").code, 1);
}

#[test]
fn why_explains_the_rule_that_was_named_even_while_its_file_is_broken() {
    let sandbox = Sandbox::guarded();
    sandbox.rule("acme.first", &format!("description: {}\n{NO_TOUCH}", "word ".repeat(30)));
    assert!(sandbox.guard("touch marker").notice().contains("acme.first"));
    sandbox.rule("acme.first", "expr: [");
    let why = sandbox.picket("why").stdout;
    assert!(why.starts_with("high     acme.first") && why.contains("^^^^^"), "{why}");
    assert!(why.contains("stopped too by  acme.touch"), "{why}");
    assert_eq!(why.lines().filter(|line| line.starts_with("word")).count(), 2);
}

#[test]
fn once_works_exactly_once_among_many_processes_and_only_for_that_action() {
    let sandbox = Sandbox::guarded();
    sandbox.rule("acme.second", NO_TOUCH);
    let id = blocked(&sandbox, "touch marker");
    assert_eq!(sandbox.picket(&format!("allow {id} --once")).code, 0);
    assert!(
        sandbox.guard("touch other").blocks()
            && blocks(&sandbox, "session", "/tmp", "touch marker")
    );
    let mut hooks = [(); 16].map(|()| sandbox.hook_command(GUARD).spawn().unwrap());
    for hook in &hooks {
        hook.stdin
            .as_ref()
            .unwrap()
            .write_all(payload("session", "touch marker").as_bytes())
            .unwrap();
    }
    for hook in &mut hooks {
        hook.stdin = None;
    }
    let passed = hooks.into_iter().map(|hook| sandbox.finish(hook)).filter(|it| !it.blocks());
    assert_eq!(passed.count(), 1);
    let excepted = sandbox.recorded("finding", "excepted_by");
    assert_eq!(excepted.iter().filter(|by| *by == "allow").count(), 2);
}

#[test]
fn once_is_not_spent_on_an_action_that_is_blocked_all_the_same() {
    let sandbox = Sandbox::guarded();
    let id = blocked(&sandbox, "touch marker");
    sandbox.picket(&format!("allow {id} --once"));
    sandbox.rule("acme.second", NO_TOUCH);
    assert!(sandbox.guard("touch marker").blocks());
    std::fs::remove_file(sandbox.path("rules/acme.second.yaml")).unwrap();
    assert_eq!(["touch marker"; 2].map(|it| sandbox.guard(it).blocks()), [false, true]);
}

#[test]
fn each_reach_is_as_narrow_as_it_says_and_can_be_taken_back() {
    let places = [("session", "/work/shop"), ("session", "/tmp"), ("other", "/work/shop/web")];
    for (flag, wanted) in [
        ("--session", [false, false, true]),
        ("--project", [false, true, false]),
        ("--for 2h", [false; 3]),
    ] {
        let sandbox = Sandbox::guarded();
        sandbox.rule("acme.mkdir", &NO_TOUCH.replace("touch", "mkdir"));
        let id = blocked(&sandbox, "touch marker");
        assert_eq!(sandbox.picket(&format!("allow acme.touch {flag}")).code, 0);
        let got = places.map(|(session, folder)| blocks(&sandbox, session, folder, "touch other"));
        assert!(got == wanted && sandbox.guard("mkdir other").blocks(), "{flag}: {got:?}");
        assert!(sandbox.picket("allow --list").stdout.starts_with(&id));
        assert_eq!(sandbox.picket(&format!("allow --revoke {id}")).code, 0);
        assert!(sandbox.guard("touch marker").blocks());
    }
}

#[test]
fn a_pause_stops_blocking_but_not_recording_and_is_itself_recorded() {
    let sandbox = Sandbox::guarded();
    sandbox.picket("hook install --agent claude --rules-dir rules --output-file records.ndjson");
    assert_eq!(sandbox.picket("pause 10m").code, 0);
    assert_eq!(sandbox.guard("touch marker").stdout, "");
    assert!(sandbox.picket("hook status").stdout.contains("paused"));
    assert_eq!(sandbox.picket("resume").stdout, "Resumed.\n");
    assert!(sandbox.guard("touch marker").blocks());
    assert_eq!(sandbox.recorded("finding", "excepted_by"), ["pause".into(), Value::Null]);
    assert_eq!(sandbox.recorded("diagnostic", "code"), ["paused", "resumed"]);
}

#[test]
fn a_damaged_file_of_exceptions_allows_nothing() {
    let sandbox = Sandbox::guarded();
    sandbox.picket("pause");
    sandbox.write(".picket/exceptions", [0xAB; 100]);
    let output = sandbox.guard("touch marker");
    assert!(output.blocks() && output.notice().contains("damaged"), "{output:?}");
}

/// util-linux's `script` supplies the terminal.
#[cfg(target_os = "linux")]
#[test]
fn on_a_terminal_whatever_loosens_asks_first() {
    for line in ["pause", "allow acme.touch --session", "rules mode acme.touch monitor"] {
        let sandbox = Sandbox::guarded();
        sandbox.picket("hook install --agent claude --enforce --rules-dir rules");
        blocked(&sandbox, "touch marker");
        let answer = |line: &str, answer: &str| {
            let mut script = sandbox.command("script", "--quiet --return /dev/null --command");
            let output =
                sandbox.run(script.arg(format!("'{}' {line}", crate::sandbox::PICKET)), answer);
            assert!(output.stdout.contains("[y/N]"), "{output:?}");
            output.code
        };
        assert!(answer(line, "\n") == 1 && sandbox.guard("touch marker").blocks());
        assert!(answer(line, "y\n") == 0 && !sandbox.guard("touch marker").blocks());
        assert_eq!(answer("hook uninstall --agent claude", "n\n"), 1);
    }
}

#[test]
fn the_log_can_be_of_some_agents() {
    let sandbox = Sandbox::guarded();
    sandbox.guard("touch first");
    let qwen = r#"{"tool_name": "run_shell_command", "tool_input": {"command": "touch second"}}"#;
    sandbox.run(&mut sandbox.hook_command(&GUARD.replace("claude", "qwen")), qwen);
    for (flags, last_words) in [
        ("--agent claude", &["first"][..]),
        ("--agent qwen --agent codex", &["second"]),
        ("--agent qwen --agent claude", &["first", "second"]),
        ("--limit 1", &["second"]),
        ("--agent codex", &["filters."]),
    ] {
        let log = sandbox.picket(&format!("log {flags}")).stdout;
        let found: Vec<_> = log.lines().filter_map(|line| line.rsplit(' ').next()).collect();
        assert_eq!(found, last_words, "{flags}");
    }
}

#[test]
fn a_length_can_be_in_days_and_yes_goes_with_every_form() {
    let sandbox = Sandbox::guarded();
    let id = blocked(&sandbox, "touch marker");
    assert_eq!(sandbox.picket(&format!("allow {id} --for 31d")).code, 2);
    assert_eq!(sandbox.picket(&format!("allow {id} --for 30d")).code, 0);
    assert!(!sandbox.guard("touch other").blocks());
    assert_eq!(sandbox.picket(&format!("allow --revoke {id} --yes")).code, 0);
    assert!(sandbox.guard("touch other").blocks());
}

#[test]
fn allow_says_why_a_rules_finding_cannot_be_lifted() {
    let sandbox = Sandbox::new();
    sandbox.rule("acme.touch", "expr: shell_commands.exists(c, c.name == 'touch')");
    sandbox.guard("touch marker");
    let output = sandbox.picket("allow acme.touch --once");
    assert!(output.code == 1 && output.stderr.contains("it was reported"), "{output:?}");
}
