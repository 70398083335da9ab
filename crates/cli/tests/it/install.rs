//! `picket hook install`, `status` and `uninstall`.

use std::fs;

use picket_agents::install::{Command, Settings};
use picket_agents::setup::{Machine, Os, Scope};
use picket_agents::{AGENTS, Agent, Answer, Response};
use serde_json::Value;

use crate::sandbox::{Output, PICKET, Sandbox, column, payload};

const SETTINGS: &str = ".claude/settings.json";
const ENFORCE: &str = "hook install --agent claude --enforce --rules-dir rules --no-builtin-rules";

#[test]
fn the_installed_hook_blocks_from_any_folder() {
    let sandbox = Sandbox::guarded();
    assert_eq!(sandbox.picket(ENFORCE).code, 0);
    let settings: Value = sandbox.read(SETTINGS).parse().unwrap();
    let entry = &settings["hooks"]["PreToolUse"][0]["hooks"][0];
    let mut hook = sandbox.command(entry["command"].as_str().unwrap(), "");
    hook.args(entry["args"].as_array().unwrap().iter().filter_map(Value::as_str));
    hook.current_dir(sandbox.path(".claude"));
    assert!(sandbox.run(&mut hook, payload("session", "touch marker")).blocks());
    let records = sandbox.read(".picket/findings.ndjson");
    assert_eq!(column(&records, "finding", "rule_id"), ["acme.touch"]);
}

#[test]
fn a_second_install_changes_nothing_and_uninstall_gives_back_the_bytes() {
    let sandbox = Sandbox::guarded();
    let original = "{\r\n\t\"model\": \"opus\",\r\n\t\"hooks\": {\"Stop\": []}\r\n}";
    sandbox.write(SETTINGS, original);
    let [first, second] =
        [(); 2].map(|()| (sandbox.picket(ENFORCE).stderr, sandbox.read(SETTINGS)));
    assert!(first == second && first.0.is_empty() && first.1.contains("picket-hook"), "{first:?}");
    assert_eq!(sandbox.picket("hook uninstall --agent claude").code, 0);
    assert_eq!(sandbox.read(SETTINGS), original);
    assert!(sandbox.picket("hook status --agent claude").stdout.contains("not-installed"));
}

#[test]
fn a_weaker_install_says_what_is_lost() {
    let sandbox = Sandbox::guarded();
    assert_eq!(sandbox.picket("hook install --agent claude --enforce --rules-dir rules").code, 0);
    sandbox.write("other/touch.yaml", sandbox.read("rules/acme.touch.yaml"));
    let weaker = "hook install --agent claude --rules-dir other --no-builtin-rules";
    insta::assert_snapshot!(sandbox.picket(weaker).shown());
}

#[test]
fn status_shows_the_mode_the_folders_and_what_is_wrong() {
    let sandbox = Sandbox::guarded();
    assert_eq!(sandbox.picket(ENFORCE).code, 0);
    sandbox.rule("acme.typo", "expr: event.comand == 'ls'");
    insta::assert_snapshot!(sandbox.picket("hook status --agent claude").shown());
}

#[test]
fn hooks_that_the_agent_would_not_run_do_not_count_as_installed() {
    for settings in ["{\n  // mine\n}", r#"{"disableAllHooks": true}"#] {
        let sandbox = Sandbox::guarded();
        sandbox.write(SETTINGS, settings);
        let install = sandbox.picket(ENFORCE);
        assert!(install.code == 1 && install.shown().contains("cannot run"), "{}", install.shown());
        assert!(sandbox.picket("hook status --agent claude").shown().contains("not-installed"));
    }
}

#[test]
fn bad_rules_and_bad_settings_are_refused_and_nothing_is_changed() {
    let sandbox = Sandbox::guarded();
    sandbox.write(SETTINGS, "{\"model\": ");
    assert_eq!((sandbox.picket(ENFORCE).code, &*sandbox.read(SETTINGS)), (1, "{\"model\": "));
    sandbox.write(SETTINGS, "{}");
    sandbox.rule("acme.typo", "expr: event.comand == 'ls'");
    assert_eq!((sandbox.picket(ENFORCE).code, &*sandbox.read(SETTINGS)), (1, "{}"));
}

/// Runs `picket` in the folder `shop`.
fn in_shop(sandbox: &Sandbox, line: &str) -> Output {
    fs::create_dir_all(sandbox.path("shop")).unwrap();
    sandbox.run(sandbox.command(PICKET, line).current_dir(sandbox.path("shop")), "")
}

/// The first two columns of each agent's line.
fn states(output: &Output) -> Vec<(&str, &str)> {
    let lines = output.stdout.lines().filter(|line| !line.starts_with(' '));
    lines
        .map(str::split_whitespace)
        .filter_map(|mut words| words.next().zip(words.next()))
        .collect()
}

#[test]
#[cfg(unix)]
fn every_agents_hook_blocks_from_under_a_path_that_a_shell_would_take_apart() {
    const ODD: &str = "Jo O'Neil \"$USER\" `x`";
    let sandbox = Sandbox::guarded();
    let (home, project) = (sandbox.path(ODD), sandbox.path(ODD).join("shop"));
    fs::create_dir_all(&project).unwrap();
    for name in ["picket", "picket-hook"] {
        let built = std::path::Path::new(PICKET).with_file_name(name);
        // A copy could still be open for writing in another test's child, and so not start.
        let linked = fs::hard_link(&built, home.join(name));
        linked.or_else(|_| fs::copy(&built, home.join(name)).map(drop)).unwrap();
    }
    let (environment, picket) = (&|_: &str| None, home.join("picket"));
    let machine = Machine { os: Os::HERE, home: Some(&home), project: Some(&project), environment };
    for agent in AGENTS.iter().filter(|agent| !agent.setup.is_plugin()) {
        let scope = if agent.setup.user.is_empty() { Scope::Project } else { Scope::User };
        let line = ENFORCE.replace("claude", agent.id);
        let mut install = sandbox.command(picket.to_str().unwrap(), &line);
        install.args(
            (scope == Scope::Project).then_some(["--project".as_ref(), &*project]).iter().flatten(),
        );
        let installed = sandbox.run(install.env("HOME", &home), "");
        assert!(installed.code == 0 && installed.stderr.is_empty(), "{installed:?}");

        let status = Settings::find(agent, scope, machine).unwrap().status().unwrap();
        let owner = agent.setup.borrows.and_then(Agent::named).unwrap_or(agent);
        let is_wanted = |native| native == owner.command_hook().native;
        let words = match status
            .registered
            .into_iter()
            .find(|it| is_wanted(it.hook.native))
            .unwrap()
            .command
        {
            Command::Program(words) => words,
            Command::Line(line) => vec!["/bin/sh".into(), "-c".into(), line],
            Command::Script(path) | Command::Plugin(path) => vec![path.display().to_string()],
        };
        for (command, is_blocked) in [("touch marker", true), ("ls", false)] {
            let mut hook = sandbox.command(&words[0], "");
            let payload = agent.command_payload("session", "/work/shop", command);
            let Output { code, stdout, stderr } = sandbox.run(hook.args(&words[1..]), payload);
            let response = Response { stdout, stderr, exit_code: code.try_into().unwrap() };
            let blocks = matches!(agent.read_reply(&response), Some(Answer::Block(_)));
            let is_quiet = code == 0 && response.stderr.is_empty();
            assert!(blocks == is_blocked && (blocks || is_quiet), "{}: {response:?}", agent.id);
        }
    }
}

#[test]
fn all_means_each_agent_with_settings_of_its_own_and_one_failure_stops_no_other() {
    let sandbox = Sandbox::new();
    sandbox.write(".codex/hooks.json", "{,");
    let install = sandbox.picket("hook install --agent all");
    assert!(install.code == 1 && install.stderr.starts_with("error: codex: "), "{install:?}");
    assert_eq!(states(&install).len(), AGENTS.len() - 3);
    assert_eq!(sandbox.read(".codex/hooks.json"), "{,");

    fs::remove_file(sandbox.path(".codex/hooks.json")).unwrap();
    for (line, codex, others) in [
        ("hook status", "not-installed", "installed"),
        ("hook uninstall --agent all", "unchanged", "ok"),
        ("hook status --agent all", "not-installed", "not-installed"),
    ] {
        let output = sandbox.picket(line);
        assert!(output.code == 0 && output.stderr.is_empty(), "{output:?}");
        for (id, state) in states(&output) {
            assert_eq!(state, if id == "codex" { codex } else { others }, "{line}: {id}");
        }
    }
}

#[test]
fn an_update_keeps_the_scope_and_no_event_is_doubled() {
    let sandbox = Sandbox::new();
    let has_both =
        |agent: &&&Agent| !agent.setup.user.is_empty() && !agent.setup.project.is_empty();
    for agent in AGENTS.iter().filter(has_both) {
        let hook = |line: &str| in_shop(&sandbox, &format!("hook {line} --agent {}", agent.id));
        let at_home = |line: &str| sandbox.picket(&format!("hook {line} --agent {}", agent.id));
        assert_eq!(hook("install --project").code, 0);
        let update = hook("install --emit all");
        assert!(
            update.stdout.contains("(<sandbox>/shop/") && update.stderr.is_empty(),
            "{update:?}"
        );
        assert_eq!(states(&at_home("status")), [(agent.id, "not-installed")]);

        assert_eq!(at_home("install").code, 0);
        assert!(hook("status").stderr.contains("recorded twice"));
        assert!(hook("uninstall --project").stderr.contains("the user hooks in"));
        let second = hook("install --project");
        assert!(
            second.code == 1 && second.stderr.contains("guard this project already"),
            "{second:?}"
        );
        assert_eq!(at_home("uninstall").code, 0);
    }
}

#[test]
fn a_project_that_switches_hooks_off_is_pointed_out() {
    let sandbox = Sandbox::new();
    sandbox.write("shop/.codex/config.toml", "[features]\nhooks = false\n");
    let install = in_shop(&sandbox, "hook install --agent codex");
    assert!(install.code == 0 && install.stderr.contains("in this project, `features.hooks`"));
    assert!(install.stdout.contains("type `/hooks` and trust"), "{install:?}");
    assert!(!sandbox.path(".codex/config.toml").exists());
}

#[test]
fn managed_settings_can_be_written_anywhere_and_name_no_users_home() {
    let sandbox = Sandbox::new();
    let hook = |line| {
        sandbox.picket(&format!("hook {line} --agent codex --managed --settings etc/a.toml"))
    };
    assert_eq!(hook("install").code, 0);
    let text = sandbox.read("etc/a.toml");
    assert!(text.contains("[[hooks.PreToolUse]]") && text.contains("HOME/.picket/findings.ndjson"));
    assert_eq!(states(&hook("status")), [("codex", "installed")]);
    assert!(hook("uninstall").code == 0 && !sandbox.path("etc/a.toml").exists());
}

#[test]
fn records_go_to_the_sinks_that_are_named_or_else_to_a_file() {
    let sandbox = Sandbox::new();
    for (flags, records) in [
        ("--emit indicators", "<sandbox>/.picket/records.ndjson"),
        ("--output http --http-url http://127.0.0.1:9/a?key=b", "http://127.0.0.1:9"),
    ] {
        let shown = sandbox.picket(&format!("hook install --agent qwen {flags}")).stdout;
        let rows: Vec<_> = shown.lines().filter_map(|it| it.strip_prefix("  records   ")).collect();
        assert_eq!(rows, [records]);
    }
    assert!(sandbox.picket("hook install --agent qwen").stderr.contains("no longer sent"));
}

#[test]
fn a_place_that_an_agent_does_not_read_is_a_usage_error() {
    let sandbox = Sandbox::guarded();
    for (flags, message) in [
        ("--agent openhands", "add `--project`"),
        ("--agent openhands --settings hooks.json", "does not read hooks from"),
        ("--agent factory --settings .factory/settings.local.json", "does not read hooks from"),
        ("--agent hermes --project rules", "no hooks from a project"),
        ("--agent pi --managed --settings a.ts", "no managed settings"),
        ("--agent pi --project", "the home folder is no project"),
        ("--agent pi --project gone", "is not a folder"),
        ("--agent all --settings a.json", "need one agent"),
        ("--agent all --enforce --rules-dir rules", "`picket init`"),
    ] {
        let output = sandbox.picket(&format!("hook install {flags}"));
        assert!(output.code == 2 && output.stderr.contains(message), "{output:?}");
    }
}

#[test]
fn a_reader_that_has_gone_stops_no_uninstall() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.picket("hook install --agent junie").code, 0);
    let mut uninstall = sandbox.command(PICKET, "hook uninstall --agent all");
    sandbox.run(uninstall.stdout(std::io::pipe().unwrap().1), "");
    assert!(!sandbox.path(".junie/config.json").exists());
}

#[test]
fn each_agent_that_is_named_is_worked_on() {
    let sandbox = Sandbox::guarded();
    let both = "--agent Codex --agent claude-code";
    for (line, state) in [
        (format!("hook install {both} --enforce --rules-dir rules"), "ok"),
        (format!("hook status {both}"), "installed"),
        (format!("hook uninstall {both}"), "ok"),
        (format!("hook status {both}"), "not-installed"),
    ] {
        assert_eq!(states(&sandbox.picket(&line)), [("claude", state), ("codex", state)], "{line}");
    }
    assert_eq!(sandbox.picket(&format!("hook install {both} --settings a.json")).code, 2);
}
