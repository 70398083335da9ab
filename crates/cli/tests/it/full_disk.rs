//! A write that fails costs none of the user's files, and no block. `.ci/storage-faults` tries each write.

use std::fs;

use crate::sandbox::{GUARD, Output, PICKET, POLICY, Sandbox, payload};

/// Runs `picket` where no file can grow.
fn on_full_disk(sandbox: &Sandbox, line: &str, input: &str) -> Output {
    let mut command = sandbox.command("/bin/sh", "-c");
    command.args([r#"trap '' XFSZ; ulimit -f 0; exec "$0" "$@""#, PICKET]).args(line.split(' '));
    sandbox.run(&mut command, input)
}

#[test]
fn a_command_fails_and_leaves_the_file_as_it_was() {
    let sandbox = Sandbox::guarded();
    let case = "{expect: match, events: [{event_type: command.exec, command: touch a}]}";
    sandbox
        .write("rules/acme.touch_tests.yaml", format!("rule_id: acme.touch\ncases:\n- {case}\n"));
    sandbox.write(POLICY, "version: 1\nrules_dirs: [~/rules]\n");
    sandbox.write(".claude/settings.json", r#"{"model": "mine"}"#);
    assert_eq!(sandbox.picket("browser install --browser chromium --site a.example").code, 0);
    let notice = sandbox.guard("touch marker").notice();
    let finding = &notice[notice.find("fnd-").unwrap()..][..14];
    for (line, file) in [
        ("hook install --agent claude", ".claude/settings.json"),
        ("rules mode acme.touch ask --yes", POLICY),
        (&format!("rules test --add {finding}"), "rules/acme.touch_tests.yaml"),
        ("browser install --browser chromium --site b.example", ".picket/browser/sites"),
    ] {
        let (before, output) = (sandbox.read(file), on_full_disk(&sandbox, line, ""));
        assert!(output.code == 1 && output.stderr.contains("cannot write"), "{line}: {output:?}");
        assert_eq!(sandbox.read(file), before, "{line}");
        assert!(sandbox.picket(line).code == 0 && sandbox.read(file) != before, "{line}");
    }
}

#[test]
fn a_hook_blocks_and_says_what_it_could_not_keep() {
    let sandbox = Sandbox::guarded();
    let output = on_full_disk(&sandbox, &format!("hook {GUARD}"), &payload("session", "touch a"));
    let notice = output.notice();
    assert!(output.blocks() && notice.contains("cannot write records"), "{output:?}");
    assert!(notice.contains("`picket log` lacks this finding"), "{notice}");
    assert!(!sandbox.guard("touch b").notice().contains("not working"));
    assert_eq!(sandbox.recorded("finding", "observed_command"), ["touch b"]);
}

#[test]
fn no_half_of_a_key_pair_is_left() {
    let sandbox = Sandbox::new();
    assert_eq!(on_full_disk(&sandbox, "case keygen case.key", "").code, 1);
    assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 0);
}
