//! Exit codes, help and completions.

use std::net::TcpListener;

use crate::sandbox::{PICKET, Sandbox, call};

#[test]
fn a_mistake_in_the_options_is_2_and_a_later_failure_is_1() {
    let sandbox = Sandbox::guarded();
    sandbox.write("a.jsonl", call(1, "touch marker"));
    sandbox.write("empty", "");
    for (line, code) in [
        ("version", 0),
        ("scan --path a.jsonl --rules-dir rules", 0),
        ("scan --path a.jsonl --case-id a --case-id b", 0),
        ("rules test --fixture empty", 0),
        ("hook status", 0),
        ("hook uninstall --agent claude", 0),
        ("log", 0),
        ("allow --list", 0),
        ("resume", 0),
        ("pause 1d", 0),
        ("why", 1),
        ("allow fnd-0000 --once", 1),
        ("allow --revoke fnd-0000", 1),
        ("explain --policy missing ls", 1),
        ("scan", 1),
        ("scan --path missing", 1),
        ("scan --path a.jsonl --rules-dir missing", 1),
        ("rules check missing", 1),
        ("rules list --no-builtin-rules", 1),
        ("rules show acme.missing", 1),
        ("rules test --fixture missing", 1),
        ("rules test --fixture empty --require-match", 1),
        ("rules test --fixture empty --expect acme.touch", 1),
        ("", 2),
        ("scna", 2),
        ("scan stray", 2),
        ("scan --agent claude --path a.jsonl", 2),
        ("scan --no-builtin-rules", 2),
        ("scan --content full", 2),
        ("scan --emit findings,events", 2),
        ("scan --output file", 2),
        ("scan --path a.jsonl --output-file missing/out", 2),
        ("explain", 2),
        ("rules test --fixture empty --expect-none --require-match", 2),
        ("allow fnd-0000", 2),
        ("allow --once", 2),
        ("allow fnd-0000 --once --session", 2),
        ("allow fnd-0000 --for 721h", 2),
        // Self-protection lets `--list` and `--revoke` by, so nothing may be granted beside them.
        ("allow fnd-0000 --once --list", 2),
        ("allow fnd-0000 --for 1h --revoke fnd-0000", 2),
        ("allow --list --revoke fnd-0000", 2),
        ("secrets --since 1h --until 2h", 2),
        ("pause 2d", 2),
        ("pause 10", 2),
        ("pause 25h", 2),
        ("rules mode acme.touch block", 2),
        ("hook install", 2),
        ("hook install --agent claude --enforce", 2),
    ] {
        let output = sandbox.picket(line);
        assert_eq!(output.code, code, "`{line}`: {output:?}");
        assert!(code == 0 || !output.stderr.is_empty(), "`{line}` does not say why");
    }
}

#[test]
fn every_command_knows_an_agent_by_the_same_names() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude.json", "{}");
    sandbox.write(".claude/projects/shop/a.jsonl", call(1, "ls"));
    let commands = "init --yes,doctor,log,scan,timeline,secrets,replay,explain ls,hook status,\
        mcp wrap,mcp unwrap";
    for command in commands.split(',') {
        let output = sandbox.picket(&format!("{command} --agent Claude-Code"));
        assert_eq!(output.code, 0, "`{command}`: {output:?}");
    }
}

#[test]
fn every_command_that_serves_takes_listen() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap();
    for command in ["collect", "gateway", "watch"] {
        let output = Sandbox::new().picket(&format!("{command} --listen {address}"));
        assert!(output.code == 1 && output.stderr.contains(&address.to_string()), "{output:?}");
    }
}

#[test]
fn the_commands_that_try_rules_take_paths() {
    let sandbox = Sandbox::guarded();
    sandbox.write("a.jsonl", call(1, "touch marker"));
    sandbox.write("events", sandbox.picket("scan --path a.jsonl --emit events").stdout);
    for (command, start) in [
        ("check", "rules ok: 1 compiled"),
        ("lint", "no errors"),
        ("list", "acme.touch\n"),
        ("test --fixture events", "acme.touch\t"),
    ] {
        let output = sandbox.picket(&format!("rules {command} --no-builtin-rules rules"));
        assert!(output.stdout.starts_with(start), "`{command}`: {output:?}");
    }
}

#[test]
fn a_mistake_in_a_hooks_arguments_does_not_stop_the_agent() {
    let output = Sandbox::new().picket("hook pre-tool --agent claude --enforse");
    assert_eq!((output.code, &*output.stdout), (0, ""));
    assert!(output.stderr.contains("--enforse"));
}

#[test]
fn every_command_has_help() {
    let sandbox = Sandbox::new();
    let commands = "scan,explain,completions,version,rules,rules check,rules list,rules show,\
        rules test,hook,hook install,hook status,hook uninstall,init,log,why,allow,pause,resume,\
        rules mode,rules cache-system";
    for command in commands.split(',') {
        let output = sandbox.picket(&format!("{command} --help"));
        let has_usage = output.stdout.contains(&format!("Usage: picket {command}"));
        assert!(output.code == 0 && has_usage, "{output:?}");
    }
    insta::assert_snapshot!(sandbox.picket("--help").stdout);
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let script = Sandbox::new().picket(&format!("completions {shell}")).stdout;
        assert!(script.contains("no-builtin-rules"), "{shell}");
    }
}

/// util-linux's `script` supplies the terminal.
#[cfg(target_os = "linux")]
#[test]
fn a_terminal_gets_what_suits_a_person() {
    let sandbox = Sandbox::new();
    sandbox.write("a.jsonl", call(1, "cat .env"));
    let on_terminal = |line: &str| {
        let mut script = sandbox.command("script", "--quiet --return /dev/null --command");
        let mut child = script.arg(format!("'{PICKET}' {line}")).spawn().unwrap();
        let _keyboard = child.stdin.take();
        sandbox.finish(child)
    };
    assert!(on_terminal("scan --path a.jsonl").stdout.contains("No tool call was lost."));
    assert!(on_terminal("rules list").stdout.contains("Environment file read"));
    assert_eq!(on_terminal("hook instal --agent claude").code, 2);
}
