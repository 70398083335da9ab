//! Streams, signals, job control and the exit status are the agent's, even if the supervisor dies.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command};
use std::time::Duration;
use std::{fs, thread};

use crate::sandbox::{PICKET, POLICY, Sandbox};

/// Starts a script, and waits for its first line, which is a process id.
fn started(sandbox: &Sandbox, script: &str) -> (Child, u32) {
    let (mut run, mut line) = (sandbox.agent("", script).spawn().unwrap(), String::new());
    BufReader::new(run.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    (run, line.trim().parse().unwrap())
}

fn signal(name: &str, id: u32) {
    let sent = Command::new("bash").arg("-c").arg(format!("kill -{name} {id}")).status();
    assert!(sent.unwrap().success());
}

fn eventually(holds: impl Fn() -> bool) {
    assert!((0..2000).any(|_| holds() || (thread::sleep(Duration::from_millis(10)), false).1));
}

fn has_ended(id: u32) -> bool {
    fs::read_to_string(format!("/proc/{id}/stat")).ok().is_none_or(|it| it.contains(") Z"))
}

#[test]
fn the_streams_and_the_exit_code_are_the_agents() {
    let sandbox = Sandbox::new();
    let ran = sandbox.run(&mut sandbox.agent("", "cat; echo said >&2; exit 42"), "given");
    assert_eq!((ran.code, &*ran.stdout, &*ran.stderr), (42, "given", "said\n"));
}

#[test]
fn the_agent_has_the_signals_and_descriptors_that_it_would_without() {
    let sandbox = Sandbox::new();
    sandbox.write("show.sh", "grep 'Sig[BI]' /proc/self/status | cut -c17-; ls /proc/self/fd");
    let shown = |prefix: &str| {
        let mut shell = sandbox.command("/bin/sh", "-c");
        shell.arg(format!("trap '' HUP; exec 7</dev/null; exec {prefix} sh show.sh"));
        sandbox.run(shell.env("PATH", "/usr/bin:/bin"), "").stdout
    };
    assert_eq!(shown(&format!("{PICKET} run --")), shown(""));
}

#[test]
fn what_keeps_the_agent_from_starting_is_said() {
    let sandbox = Sandbox::new();
    for flags in ["", "--inspect --no-sensor "] {
        let absent = sandbox.picket(&format!("run {flags}-- ./absent"));
        assert!(
            absent.code == 127 && absent.stderr.contains("cannot start `./absent`"),
            "{absent:?}"
        );
    }
    let nested = sandbox.watch(&format!("{PICKET} run -- true"));
    assert!(nested.code == 1 && nested.stderr.contains("watched already"), "{nested:?}");
    sandbox.rule("acme.bad", "expr: event.comand == ''");
    let bad = sandbox.watch("mkdir marker");
    assert!(bad.code == 1 && bad.stderr.contains("comand"), "{bad:?}");
    assert!(!sandbox.path("marker").exists());
}

#[test]
fn a_signal_reaches_the_agent_and_its_death_is_the_runs() {
    let sandbox = Sandbox::new();
    let (run, _) = started(&sandbox, "trap 'exit 9' USR1; echo $$; while :; do sleep 0.05; done");
    signal("USR1", run.id());
    assert_eq!(sandbox.finish(run).code, 9);
    for (name, number) in [("TERM", 15), ("KILL", 9)] {
        let (mut run, agent) = started(&sandbox, "echo $$; exec sleep 60");
        signal(name, run.id());
        assert_eq!(run.wait().unwrap().signal(), Some(number));
        eventually(|| has_ended(agent));
    }
}

#[test]
fn a_terminals_keys_and_job_control_work() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "agent.py",
        r"import os, signal, time
seen = []
signal.signal(signal.SIGINT, lambda *_: (seen.append(1), os.write(1, b'interrupted\n')))
print('ready', flush=True)
while not seen: time.sleep(0.01)
print('got', input().upper(), flush=True)
raise SystemExit(5)",
    );
    sandbox.write(
        "terminal.py",
        r"import os, pty, signal, sys
signal.alarm(60)
shell, terminal = pty.fork()
if shell == 0:
    os.execvp('bash', ['bash', '--norc', '-i'])
seen = b''
for keys, awaited in [
    (sys.argv[1] + ' run python3 agent.py\n', 'ready'), ('\x03', 'interrupted'), ('\x1a', 'Stopped'),
    ('fg; echo status=$?\n', 'agent.py\r\n'), ('word\n', 'status=5'),
]:
    start = len(seen)
    os.write(terminal, keys.encode())
    while awaited.encode() not in seen[start:]:
        seen += os.read(terminal, 4096)
os.write(terminal, b'exit\n')
print(seen.count(b'interrupted'), b'got WORD' in seen)",
    );
    let mut terminal = sandbox.command("python3", &format!("terminal.py {PICKET}"));
    let ran = sandbox.run(terminal.env("PATH", "/usr/local/bin:/usr/bin:/bin"), "");
    assert_eq!(ran.stdout, "1 True\n", "{ran:?}");
}

#[test]
fn what_the_agent_leaves_running_stays_guarded_and_holds_nothing_up() {
    let sandbox = Sandbox::guarded();
    let later = "until [ -e go ]; do sleep 0.05; done; touch marker; mkdir done";
    let ran = sandbox.watch(&format!("({later}) </dev/null >/dev/null 2>&1 & echo $PPID"));
    sandbox.write("go", "");
    eventually(|| has_ended(ran.stdout.trim().parse().unwrap()));
    assert!(sandbox.path("done").exists() && !sandbox.path("marker").exists());
}

#[test]
fn on_error_decides_once_the_supervisor_has_died() {
    for (on_error, told, is_made) in
        [("open", "unguarded", true), ("closed", "nothing more", false)]
    {
        let sandbox = Sandbox::new();
        sandbox.write(POLICY, format!("version: 1\non_error: {on_error}\n"));
        let (mut run, supervisor) = started(&sandbox, "echo $PPID; read; mkdir marker; exit 3");
        signal("KILL", supervisor);
        run.stdin.take().unwrap().write_all(b"\n").unwrap();
        let ran = sandbox.finish(run);
        assert!(ran.stderr.contains("supervisor has died") && ran.stderr.contains(told), "{ran:?}");
        assert_eq!((ran.code, sandbox.path("marker").exists()), (3, is_made));
    }
}

/// The script waits for a server of the test's, so the call is with the supervisor for certain.
#[test]
fn a_call_that_is_being_judged_holds_up_no_other_and_outlives_the_supervisor() {
    let (sandbox, server) = (Sandbox::new(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    let address = server.local_addr().unwrap();
    sandbox.write(POLICY, format!("version: 1\nscript_hosts: ['{address}']\n"));
    let script = format!("http('GET', 'http://{address}/', timeout_ms=25000)\\nresult = 'block'");
    let rest = format!("action: execute\nscript: \"{script}\"");
    sandbox.sigma("slow", "file_create", "file_path|endswith: slow", &rest);
    let (mut run, supervisor) = started(&sandbox, "echo $PPID; : >slow & read; mkdir quick; wait");
    let asked = server.accept().unwrap();
    run.stdin.take().unwrap().write_all(b"\n").unwrap();
    eventually(|| sandbox.path("quick").exists());
    assert!(!sandbox.path("slow").exists());
    signal("KILL", supervisor);
    drop(asked);
    assert_eq!(sandbox.finish(run).code, 0);
    assert!(sandbox.path("slow").exists());
}
