//! `picket case`: building a bundle from a scan's records, and noticing each change to it.

use std::fs;

use serde_json::Value;

use crate::sandbox::{Output, Sandbox, call, column};

const SCAN: &str = "scan --path a.jsonl --rules-dir rules --no-builtin-rules --emit all";
const BUILD: &str = "case build C-1 --from records";
const SECRET: &str = "Zq7xW9kP2mB4tY6c";

/// Two findings of case `C-1`, the later one first, and a call that no finding cites.
fn scanned() -> Sandbox {
    let sandbox = Sandbox::guarded();
    let calls = [(2, &*format!("TOKEN={SECRET} touch b")), (1, "touch a"), (3, "ls")];
    sandbox.write("a.jsonl", calls.map(|(number, command)| call(number, command)).concat());
    sandbox.write("records", records(&sandbox, "--case-id C-1"));
    sandbox
}

fn records(sandbox: &Sandbox, flags: &str) -> String {
    let output = sandbox.picket(&format!("{SCAN} {flags}"));
    output.stdout.replace("<sandbox>", &sandbox.path("").to_string_lossy().replace('\\', "/"))
}

fn built(flags: &str) -> Sandbox {
    let sandbox = scanned();
    let output = sandbox.picket(&format!("{BUILD} {flags}"));
    assert_eq!((output.code, &*output.stderr), (0, ""));
    sandbox
}

fn verify(sandbox: &Sandbox) -> Output {
    sandbox.picket("case verify case.picket")
}

fn manifest(sandbox: &Sandbox) -> Value {
    sandbox.read("case.picket/manifest.json").parse().unwrap()
}

fn evidence(sandbox: &Sandbox) -> String {
    fs::read_to_string(sandbox.only_file("case.picket/evidence", "jsonl")).unwrap()
}

#[test]
fn a_bundle_has_the_cases_findings_and_their_events_once_each_in_order_of_time() {
    let sandbox = scanned();
    // Another case, and the same one again after the transcript has grown, as saved on Windows.
    sandbox.write("other", records(&sandbox, "--case-id C-2"));
    sandbox.write("a.jsonl", sandbox.read("a.jsonl") + &call(4, "ls"));
    let again = records(&sandbox, "--case-id C-1").replace('\n', "\r\n\r\n");
    sandbox.write("again", format!("\u{feff}{again}"));
    let output = sandbox.picket(&format!("{BUILD} --from other --from again"));
    assert_eq!(output.stderr, "");
    assert!(output.stdout.starts_with("case bundle written: case.picket (2 findings, 2 events)\n"));

    let findings = sandbox.read("case.picket/findings.ndjson");
    assert!(findings.lines().all(|line| sandbox.read("records").lines().any(|it| it == line)));
    let commands = column(&sandbox.read("case.picket/events.ndjson"), "event", "command");
    assert_eq!(commands, ["touch a", "TOKEN=[redacted] touch b"]);
    let output = verify(&sandbox);
    assert!(output.stdout.starts_with("bundle verified: case C-1, 2 files match the manifest\n"));
    assert!(output.stdout.contains("\nintegrity: ") && output.code == 0);
}

#[test]
fn a_call_that_a_resumed_session_repeats_is_in_the_bundle_once() {
    let sandbox = scanned();
    sandbox.write("b.jsonl", sandbox.read("a.jsonl").replace(r#""session""#, r#""resumed""#));
    sandbox.write("records", records(&sandbox, "--case-id C-1 --path b.jsonl"));
    assert_eq!(column(&sandbox.read("records"), "finding", "finding_id").len(), 4);
    let output = sandbox.picket(BUILD);
    assert!(output.stdout.contains("(2 findings, 2 events)"), "{output:?}");
}

#[test]
fn a_hooks_decisions_join_the_bundle() {
    let sandbox = Sandbox::guarded();
    let line =
        "pre-tool --agent claude --enforce --rules-dir rules --case-id C-1 --output-file records";
    sandbox.run(&mut sandbox.hook_command(line), crate::sandbox::payload("s", "touch a"));
    let output = sandbox.picket(BUILD);
    assert!(
        output.stdout.contains("(1 findings, 1 enforcement decisions, 0 events)"),
        "{output:?}"
    );
    assert!(output.stderr.contains("is missing; `--emit all` records events"));
    assert_eq!(verify(&sandbox).code, 0);
}

#[test]
fn evidence_is_copied_only_when_asked_for_and_masked_when_asked() {
    assert!(!built("").path("case.picket/evidence").exists());
    let (raw, masked) = (built("--include-raw-evidence"), built("--include-redacted-evidence"));
    assert_eq!(evidence(&raw), raw.read("a.jsonl"));
    assert_eq!(evidence(&masked), raw.read("a.jsonl").replace(SECRET, "[redacted]"));
    assert_eq!([verify(&raw).code, verify(&masked).code], [0, 0]);
    #[cfg(unix)]
    for entry in ["", "evidence", "events.ndjson", "manifest.json"] {
        use std::os::unix::fs::MetadataExt;
        assert_eq!(raw.path("case.picket").join(entry).metadata().unwrap().mode() & 0o077, 0);
    }
}

#[test]
fn evidence_that_has_changed_or_cannot_be_masked_is_reported() {
    for (content, warning, copies) in
        [(&b"{}\n"[..], "has changed since", 3), (b"\xff\n", "is left out: it is not UTF-8", 2)]
    {
        let sandbox = scanned();
        sandbox.write("a.jsonl", content);
        let output = sandbox.picket(&format!("{BUILD} --include-redacted-evidence"));
        assert!(output.stderr.contains(warning), "{output:?}");
        assert_eq!(manifest(&sandbox)["files"].as_array().unwrap().len(), copies);
        assert_eq!(verify(&sandbox).code, 0);
    }
}

#[test]
fn a_build_that_fails_leaves_nothing_and_says_why() {
    let sandbox = scanned();
    sandbox.write("edited", sandbox.read("records").replace("touch a", "touch c"));
    sandbox.write("long", "x".repeat((8 << 20) + 1));
    for (line, cause) in [
        ("case build C-9 --from records", "no finding has the case id `C-9`"),
        ("case build C-1 --from records --from edited", "`edited`: the finding on line"),
        ("case build C-1 --from records --from long", "line 1 is longer than 8 MiB"),
        ("case build C-1 --from rules", "not a regular file"),
        ("case build C-1 --from records -o rules", "`rules` exists already"),
        ("case build C-1 --from records -o no/such", "cannot write `no/such`"),
    ] {
        let output = sandbox.picket(line);
        assert!(output.code == 1 && output.stderr.contains(cause), "{line}: {output:?}");
    }
    let names = sandbox.path("").read_dir().unwrap().map(|it| it.unwrap().file_name());
    assert_eq!(names.filter(|name| name.to_string_lossy().contains("case")).count(), 0);
}

#[test]
fn bad_lines_are_passed_over_with_a_bounded_number_of_warnings() {
    let sandbox = scanned();
    sandbox.write("records", "[1\n".repeat(150) + &sandbox.read("records"));
    let output = sandbox.picket(BUILD);
    assert!(
        output.stderr.starts_with("case build: warning: records:1: the line is not a record\n")
    );
    assert!(output.stderr.ends_with("50 more warnings are not shown\n") && output.code == 0);
}

#[test]
fn a_bundle_in_the_older_schema_and_from_the_other_tool_verifies() {
    let sandbox = scanned();
    sandbox.write("records", records(&sandbox, "--case-id C-1 --record-schema 0.3.0"));
    sandbox.picket(BUILD);
    let mut manifest = manifest(&sandbox);
    assert_eq!(manifest["schema_version"], "0.3.0");
    manifest["tool"] = "numbat".into();
    sandbox.write("case.picket/manifest.json", manifest.to_string());
    assert_eq!(verify(&sandbox).code, 0);
}

#[test]
fn each_change_to_a_bundle_is_a_problem() {
    for (file, old, new, problem) in [
        (
            "findings.ndjson",
            "touch a",
            "touch c",
            "findings.ndjson: its SHA-256 is not the listed one",
        ),
        ("findings.ndjson", "C-1", "C-2", "findings.ndjson:1: it is of another case"),
        ("events.ndjson", "\n", "\n\n", "events.ndjson:2: the line is not a record"),
        ("events.ndjson", "call-2", "call-1", "events.ndjson:2: its id is missing, or used twice"),
        ("manifest.json", "\"records\": 2", "\"records\": 3", "another number of records"),
        ("manifest.json", "\"raw\"", "\"none\"", "says that there is no evidence"),
        ("manifest.json", "\"picket\"", "\"other\"", "`tool` is unknown"),
        ("manifest.json", "events.ndjson", "../records", "../records: it is missing, listed twice"),
        ("manifest.json", "events.ndjson", "\\u001b[2J", "\\u001b[2J: it is missing"),
        ("notes.txt", "", "x", "notes.txt: the manifest does not list it"),
    ] {
        let (sandbox, path) = (built("--include-raw-evidence"), format!("case.picket/{file}"));
        let text = fs::read_to_string(sandbox.path(&path)).unwrap_or_default();
        sandbox.write(&path, text.replacen(old, new, 1));
        let output = verify(&sandbox);
        assert!(output.code == 1 && output.stdout.contains(problem), "{problem}: {output:?}");
        assert!(output.stdout.contains("bundle FAILED verification: "));
    }
}

#[test]
#[cfg(unix)]
fn no_link_is_followed() {
    let sandbox = built("");
    let (inside, outside) = (sandbox.path("case.picket/events.ndjson"), sandbox.path("moved"));
    fs::rename(&inside, &outside).unwrap();
    std::os::unix::fs::symlink(outside, inside).unwrap();
    assert!(verify(&sandbox).stdout.contains("events.ndjson: it is a symbolic link"));
    let output = sandbox.picket("case build C-1 --from case.picket/events.ndjson -o second");
    assert!(output.stderr.contains("it is a symbolic link"), "{output:?}");
}

#[test]
fn a_manifest_with_an_unknown_key_is_not_read() {
    let sandbox = built("");
    sandbox.write("case.picket/manifest.json", "{\n\"signed\": true}");
    let output = verify(&sandbox);
    assert!(output.code == 1 && output.stderr.contains("unknown field `signed`"), "{output:?}");
}

/// Findings with no case id: two of the session `session`, and one of `sessile`.
fn unmarked() -> Sandbox {
    let sandbox = scanned();
    sandbox.write("b.jsonl", call(7, "touch c").replace(r#""session""#, r#""sessile""#));
    sandbox.picket(&format!("{SCAN} --path b.jsonl --output-file records"));
    sandbox
}

fn bundled(sandbox: &Sandbox, folder: &str) -> Vec<Value> {
    assert_eq!(sandbox.picket(&format!("case verify {folder}")).code, 0);
    column(&sandbox.read(&format!("{folder}/events.ndjson")), "event", "command")
}

#[test]
fn a_scans_findings_are_picked_by_the_start_of_a_session_or_of_their_own_id() {
    let sandbox = unmarked();
    let ids = column(&sandbox.read("records"), "finding", "finding_id");
    let [_, a, c] = [0, 1, 2].map(|index| ids[index].as_str().unwrap());
    for (folder, flags, name, commands) in [
        ("one", "--session sessio".into(), "session", &["touch a", "TOKEN=[redacted] touch b"][..]),
        ("two", format!("--finding {}", &c[..12]), &c[..14], &["touch c"]),
        (
            "six",
            format!("I-9 --finding {} --session sessil", &a[4..10]),
            "I-9",
            &["touch a", "touch c"],
        ),
    ] {
        let output = sandbox.picket(&format!("case build {flags} --from records -o {folder}"));
        assert_eq!((output.code, &*output.stderr), (0, ""));
        assert_eq!(bundled(&sandbox, folder), commands);
        let verified = sandbox.picket(&format!("case verify {folder}")).stdout;
        assert!(verified.starts_with(&format!("bundle verified: case {name}, ")), "{verified}");
    }
    sandbox.write("two/findings.ndjson", sandbox.read("six/findings.ndjson"));
    let output = sandbox.picket("case verify two");
    assert!(output.stdout.contains("findings.ndjson:1: it is of another case"), "{output:?}");
}

#[test]
fn a_finding_in_the_log_needs_no_file_to_be_named_even_after_rotation() {
    let sandbox = Sandbox::guarded();
    let line = "pre-tool --agent claude --enforce --rules-dir rules";
    for (session, file) in [("early", "findings.ndjson.r000001"), ("late", "findings.ndjson")] {
        let mut hook = sandbox.hook_command(&format!("{line} --output-file .picket/{file}"));
        sandbox.run(&mut hook, crate::sandbox::payload(session, &format!("touch {session}")));
    }
    let log = sandbox.picket("log").stdout;
    let id = log.split_whitespace().find(|word| word.starts_with("fnd-")).unwrap();
    let output = sandbox.picket(&format!("case build --finding {id}"));
    assert!(output.stdout.contains("(1 findings, 1 enforcement decisions, "), "{output:?}");
    assert!(sandbox.read("case.picket/findings.ndjson").contains("touch early"));
    assert_eq!(verify(&sandbox).code, 0);
}

#[test]
fn a_bad_id_or_key_gets_a_message_with_an_example() {
    let sandbox = unmarked();
    sandbox.picket("case keygen k");
    for (line, message) in [
        ("build --from records --session sess", "give more of its id, such as `sessile` or"),
        ("build --from records --session none", "write it like `--session 5b1e7c52`"),
        ("build --from records --finding fnd-", "too short for a finding's id; write it like"),
        ("build --from records --finding zzzz", "add `--from scan.ndjson`"),
        ("build --session session", "hooks have no records in"),
        ("build --from records --session session --sign k.pub", "`picket case keygen case.key`"),
        ("build --from records --session session --sign none", "cannot use the key `none`"),
        ("verify case.picket --key k", "not an Ed25519 public key in PEM; give one such as"),
        ("keygen k", "`k` exists already"),
    ] {
        let output = sandbox.picket(&format!("case {line}"));
        assert!(output.code == 1 && output.stderr.contains(message), "{line}: {output:?}");
    }
    assert!(!sandbox.path("case.picket").exists());
}

/// A bundle that `k` has signed, and the key `other`.
fn signed() -> Sandbox {
    let sandbox = scanned();
    for line in ["case keygen k", "case keygen other", &format!("{BUILD} --sign k")] {
        assert_eq!(sandbox.picket(line).code, 0);
    }
    sandbox
}

#[test]
fn verify_names_the_signer_and_can_require_one() {
    let sandbox = signed();
    let public = sandbox.read("k.pub");
    let line = public.lines().nth(1).unwrap();
    assert!(verify(&sandbox).stdout.contains(&format!("signed by {line}, which anyone could")));
    for key in ["k.pub", line] {
        let output = sandbox.picket(&format!("case verify case.picket --key {key}"));
        assert!(output.code == 0 && output.stdout.contains("the key that you gave"), "{output:?}");
    }
    for (sandbox, problem) in [(&sandbox, "its signer is"), (&built(""), "it is not signed")] {
        sandbox.picket("case keygen other");
        let output = sandbox.picket("case verify case.picket --key other.pub");
        assert!(output.code == 1 && output.stdout.contains(problem), "{output:?}");
    }
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&sandbox.path("k").metadata().unwrap()) & 0o077,
        0
    );
}

#[test]
fn a_changed_manifest_or_a_lost_signature_is_a_problem() {
    let sandbox = signed();
    let text = sandbox.read("case.picket/manifest.json");
    let [ours, other] = ["k.pub", "other.pub"].map(|file| sandbox.read(file));
    let [ours, other] = [&ours, &other].map(|pem| pem.lines().nth(1).unwrap());
    for (old, new, problem) in [
        ("\"created_at\": \"2", "\"created_at\": \"1", "it is not the signer's signature"),
        (ours, other, "it is not the signer's signature"),
        (ours, "nobody", "`signer` is not an Ed25519 key"),
        (&*format!("\"signer\": \"{ours}\","), "", "manifest.sig: the manifest does not list it"),
    ] {
        sandbox.write("case.picket/manifest.json", text.replace(old, new));
        let output = verify(&sandbox);
        assert!(output.code == 1 && output.stdout.contains(problem), "{problem}: {output:?}");
    }
    sandbox.write("case.picket/manifest.json", text);
    fs::remove_file(sandbox.path("case.picket/manifest.sig")).unwrap();
    assert!(verify(&sandbox).stdout.contains("manifest.sig: it cannot be read"));
}
