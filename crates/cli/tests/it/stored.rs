//! What users keep from one release to the next, in `tests/stored/FORMAT-VERSION`, is still read.
//!
//! The samples were written with the clock in 2150, so that none is too old to count.

use std::fs;
use std::path::Path;

use picket_history::Journal;

use crate::sandbox::{GUARD, Sandbox, column, payload};
use crate::scripts::lines;

/// With a sample's files in Picket's folder, and a rule that blocks `touch`.
fn holding(sample: &str) -> Sandbox {
    fn copy(from: &Path, to: &Path) {
        fs::create_dir_all(to).unwrap();
        for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
            let (from, to) = (entry.path(), to.join(entry.file_name()));
            if from.is_dir() { copy(&from, &to) } else { _ = fs::copy(from, to).unwrap() }
        }
    }
    let sandbox = Sandbox::guarded();
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored");
    copy(&samples.join(sample), &sandbox.path(".picket"));
    sandbox
}

/// Whether the sample's own rules block the command in the session that it remembers.
fn blocks(sandbox: &Sandbox, command: &str) -> bool {
    let line = GUARD.replace("--rules-dir rules", "--no-builtin-rules --rules-dir .picket/rules");
    let output = sandbox.run(&mut sandbox.hook_command(&line), payload("session", command));
    assert!(!output.notice().contains("not working"), "{output:?}");
    output.blocks()
}

#[test]
fn a_policy_sets_its_modes() {
    let sandbox = holding("policy-1");
    let decisions = ["rm -rf /", "cat .env", "ls"].map(|it| sandbox.guard(it).decision());
    assert_eq!(decisions, [Some("deny".into()), Some("ask".into()), None]);
}

#[test]
fn a_checkpoint_has_a_sequence_s_first_step_and_a_blocked_action() {
    let sandbox = holding("checkpoint-2");
    assert_eq!(["echo two", "retry"].map(|it| blocks(&sandbox, it)), [true, true]);
    fs::remove_dir_all(sandbox.path(".picket/sessions")).unwrap();
    assert_eq!(["echo two", "retry"].map(|it| blocks(&sandbox, it)), [false, false]);
}

#[test]
fn observations_are_replayed() {
    let replayed = lines(&holding("observations-2").picket("replay rules --format json").stdout);
    let (hit, summary) = (&replayed[0], replayed.last().unwrap());
    assert_eq!([&hit["action"], &hit["session_id"]], ["touch marker", "session"]);
    assert_eq!([&summary["events"], &summary["blocked"], &summary["unread"]], [2, 1, 0]);
}

#[test]
fn receipts_have_each_call() {
    let sandbox = holding("receipts-1");
    let journal = Journal::new(sandbox.path(".picket/sessions"));
    let receipts = journal.receipts("claude-code").since(0).unwrap();
    let calls: Vec<_> = receipts.iter().map(|it| (it.time / 1000, it.is_call())).collect();
    assert_eq!(calls, [(5_680_379_045, true); 2]);
}

#[test]
fn a_script_s_store_has_its_count() {
    let sandbox = holding("store-1");
    assert!(blocks(&sandbox, "count"));
    fs::remove_dir_all(sandbox.path(".picket/sessions")).unwrap();
    assert!(!blocks(&sandbox, "count"));
}

#[test]
fn a_logged_finding_is_listed_and_can_be_allowed() {
    let sandbox = holding("log-1");
    let line = "2150-01-02 03:04 UTC  blocked   fnd-baab8a37e5  acme.touch  touch marker\n";
    assert_eq!(sandbox.picket("log").stdout, line);
    assert_eq!(sandbox.picket("allow fnd-baab --once --yes").code, 0);
    assert_eq!([(); 2].map(|()| sandbox.guard("touch marker").blocks()), [false, true]);
}

#[test]
fn a_pause_and_a_grant_hold() {
    for sample in ["exceptions-1", "exceptions-2"] {
        let sandbox = holding(sample);
        let blocks_in = |folder| {
            let input = payload("session", "touch marker").replace("/work/shop", folder);
            sandbox.run(&mut sandbox.hook_command(GUARD), input).blocks()
        };
        assert!(!blocks_in("/work/other"), "{sample}");
        assert_eq!(sandbox.picket("resume").stdout, "Resumed.\n");
        assert_eq!(["/work/other", "/work/shop"].map(blocks_in), [true, false], "{sample}");
    }
}

#[test]
fn a_pause_from_a_clock_that_was_ahead_lasts_only_its_length() {
    let listed = holding("exceptions-2").picket("allow --list").stdout;
    let until = listed.strip_prefix("Picket is paused until ").unwrap();
    let until: jiff::Timestamp = format!("{}Z", &until[..16]).parse().unwrap();
    let left = until.duration_since(jiff::Timestamp::now()).as_mins();
    assert!((55..=60).contains(&left), "{listed}");
}

#[test]
fn records_of_each_schema_are_a_fixture_and_make_a_case() {
    for schema in ["0.3.0", "1.0.0"] {
        let sandbox = holding(&format!("records-{schema}"));
        let tested =
            sandbox.picket("rules test --fixture .picket/records.ndjson --rules-dir rules");
        assert_eq!(tested.stdout, "acme.touch\tcall-1#0\n");
        assert_eq!(sandbox.picket("case build case-1 --from .picket/records.ndjson").code, 0);
        let findings = sandbox.read("case.picket/findings.ndjson");
        assert_eq!(column(&findings, "finding", "observed_command"), ["touch marker"]);
        assert_eq!(column(&findings, "finding", "schema_version"), [schema]);
    }
}

#[test]
fn a_signed_case_verifies_with_its_key() {
    let line = "case verify .picket/case.picket --key .picket/case.key.pub";
    let output = holding("case-1.0.0").picket(line);
    assert!(output.code == 0 && output.stdout.contains("case case-1, 3 files"), "{output:?}");
    assert!(output.stdout.contains("the key that you gave"), "{output:?}");
}
