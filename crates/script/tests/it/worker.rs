//! The worker as a process: kept, restarted, and stood in for by ones that misbehave.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::time::Duration;
use std::{fs, thread};

use picket_script::{Failure, Worker};
use rustix::process::{Pid, Signal, kill_process};

use crate::Host;

const ALLOW: &str = "result = 'allow'";

fn signal(host: &Host, signal: Signal) {
    let id = host.worker.process_id().unwrap().try_into().unwrap();
    kill_process(Pid::from_raw(id).unwrap(), signal).unwrap();
}

fn failure_of_stand_in(program: &str) -> Failure {
    let folder = tempfile::tempdir().unwrap();
    let (text, path) = (folder.path().join("text"), folder.path().join("worker"));
    fs::write(&text, format!("#!/bin/sh\n{program}\n")).unwrap();
    // A file that this process had open for writing could be busy in another test's child.
    assert!(Command::new("cp").args([&text, &path]).status().unwrap().success());
    fs::set_permissions(&path, fs::Permissions::from_mode(0o700)).unwrap();
    Host { worker: Worker::new(path), ..Host::new() }.failure(ALLOW)
}

#[test]
fn one_process_serves_many_runs_and_outlives_their_errors() {
    let mut host = Host::new();
    assert_eq!(host.worker.process_id(), None);
    host.outcome(ALLOW);
    let first = host.worker.process_id();
    for number in 0..200 {
        host.failure(&format!("fail({number})\n# {}", "a".repeat(10_000)));
        host.outcome("text = 'a' * (len(meta) * 100000)\nresult = 'allow'");
    }
    assert_eq!(host.worker.process_id(), first);
}

#[test]
fn a_worker_that_died_between_runs_is_replaced() {
    let mut host = Host::new();
    host.outcome(ALLOW);
    signal(&host, Signal::KILL);
    thread::sleep(Duration::from_millis(200));
    host.outcome(ALLOW);
}

#[test]
fn a_stopped_worker_is_killed_even_while_it_is_written_to() {
    let mut host = Host::new();
    host.outcome(ALLOW);
    signal(&host, Signal::STOP);
    host.run.time = Duration::from_millis(50);
    assert_eq!(host.with("content", &"a".repeat(1 << 20)).failure(ALLOW), Failure::out_of_time());
    host.run.time = Duration::from_secs(30);
    host.outcome(ALLOW);
}

#[test]
fn a_missing_crashing_or_babbling_worker_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let mut host = Host { worker: Worker::new(folder.path().join("absent")), ..Host::new() };
    assert!(host.failure(ALLOW).message.starts_with("cannot start `"));
    for (program, wanted) in [
        ("read -r job; exit 3", "the script worker ended (exit status: 3)"),
        ("echo no libc >&2; exit 1", "the script worker ended: no libc"),
        ("read -r job; echo hello; read -r job", "cannot understand the script worker"),
        (r#"read -r job; echo '{"Checked":{"problems":[],"needs":[]}}'"#, "another request"),
    ] {
        let failure = failure_of_stand_in(program);
        assert!(failure.message.contains(wanted) && !failure.is_timeout, "{program}: {failure}");
    }
}

#[test]
fn another_version_of_the_protocol_is_refused() {
    let program = format!("exec '{}' --protocol=0", env!("CARGO_BIN_EXE_picket-script"));
    assert!(failure_of_stand_in(&program).message.contains("of the same release"));
}

#[cfg(target_os = "linux")]
#[test]
fn the_system_limits_the_worker_too() {
    let mut host = Host::new();
    host.outcome(ALLOW);
    let limits = fs::read_to_string(format!("/proc/{}/limits", host.worker.process_id().unwrap()));
    let limits = limits.unwrap().split_whitespace().collect::<Vec<_>>().join(" ");
    for wanted in ["data size 536870912 536870912", "Max file size 0 0", "core file size 0 0"] {
        assert!(limits.contains(wanted), "{limits}");
    }
}
