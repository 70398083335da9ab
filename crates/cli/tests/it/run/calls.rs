//! What each system call becomes, and what a block does to it.

use std::io::ErrorKind;
use std::net::{TcpListener, UdpSocket};

use crate::sandbox::Sandbox;

#[test]
fn a_program_that_a_script_starts_is_a_command_to_cel_rules() {
    let sandbox = Sandbox::guarded();
    let ran =
        sandbox.watch("python3 -c 'import os; os.system(\"t\" + \"ouch marker\")'; mkdir after");
    assert!(!sandbox.path("marker").exists() && sandbox.path("after").exists(), "{ran:?}");
    assert!(ran.stderr.contains("A security rule has stopped this"), "{ran:?}");
    // The shell's inline script could only be reported.
    assert!(ran.stderr.contains("picket: 2 findings in this run, 1 blocked"), "{ran:?}");
    assert!(!ran.stderr.contains("acme.touch"), "the model reads this: {ran:?}");
    assert_eq!(sandbox.recorded("finding", "verdict"), ["report", "block"]);
    assert!(sandbox.picket("why").stdout.contains("touch marker"));
}

#[test]
fn a_false_first_word_hides_no_program() {
    let sandbox = Sandbox::guarded();
    sandbox.watch("(exec -a ls touch marker)");
    assert!(!sandbox.path("marker").exists());
}

#[test]
fn each_use_of_a_file_is_its_own_kind_of_event() {
    let sandbox = Sandbox::new();
    for kind in ["read", "write", "create", "delete", "rename"] {
        sandbox.sigma(kind, &format!("file_{kind}"), "file_path|endswith: .it", "action: report");
    }
    sandbox.sigma("call", "tool_input", "content|contains: .it", "action: report");
    let steps = [
        ("open('a.it', 'w')", "create a.it, write a.it"),
        ("open('a.it', 'w')", "write a.it"),
        ("open('a.it', 'a')", "write a.it"),
        ("open('a.it')", "read a.it"),
        ("open('a.it', 'r+')", "read a.it, write a.it"),
        ("os.truncate('a.it', 0)", "write a.it"),
        ("os.path.exists('a.it'), os.listdir('.'), os.open('absent.it', 0)", ""),
        ("os.rename('a.it', 'b.it')", "create b.it, rename a.it, write b.it"),
        ("os.symlink('b.it', 'link'), open('link')", "read b.it"),
        ("os.link('b.it', 'hard')", "read b.it"),
        ("os.mkdir('d.it'), os.rmdir('d.it')", "create d.it, delete d.it, write d.it"),
        ("os.unlink('b.it', dir_fd=os.open('.', 0))", "delete b.it"),
    ];
    for (step, expected) in steps {
        sandbox.write("records.ndjson", "");
        sandbox.write("step.py", format!("import os\n{step}"));
        sandbox.watch("python3 -S step.py");
        let findings = sandbox.records("finding").into_iter();
        let found = findings.map(|it| format!("{} {}", it["rule_id"], it["observed_file_path"]));
        let mut found: Vec<_> = found.map(|it| it.replace('"', "")).collect();
        found.sort();
        assert_eq!(found.join(", "), expected, "{step}");
    }
}

#[test]
fn a_blocked_file_stays_as_it_was_by_any_name() {
    let sandbox = Sandbox::new();
    sandbox.write("vault/note", "kept");
    sandbox.rule("acme.vault", "enforce: true\nexpr: event.file_path.endsWith('/vault/note')");
    let ran = sandbox.watch(
        "ln -s vault door; cat door/note; cd vault; echo lost >note; echo more >>../door/note
         rm -f note; mv note other; echo new >new; mv new note; cat /proc/self/cwd/note; ln note hard",
    );
    assert_eq!((&*ran.stdout, &*sandbox.read("vault/note")), ("", "kept"), "{ran:?}");
    assert_eq!(ran.stderr.matches("Operation not permitted").count(), 8, "{ran:?}");
}

#[test]
fn a_blocked_connection_is_never_made() {
    let (sandbox, bind) = (Sandbox::new(), || TcpListener::bind("127.0.0.1:0").unwrap());
    let (open, closed, udp) = (bind(), bind(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let [free, tcp] = [&open, &closed].map(|it| it.local_addr().unwrap().port());
    let datagrams = udp.local_addr().unwrap().port();
    sandbox.sigma("tcp", "connects", &format!("content: '127.0.0.1:{tcp}'"), "requires: [connect]");
    let expr = format!("effects.exists(e, e.url == 'udp://127.0.0.1:{datagrams}')");
    sandbox.rule("acme.udp", &format!("enforce: true\nexpr: {expr}"));
    sandbox.write(
        "net.py",
        format!(
            "from socket import *
udp, to = socket(AF_INET, SOCK_DGRAM), ('127.0.0.1', {datagrams})
for attempt in (
    lambda: create_connection(('127.0.0.1', {free})), lambda: create_connection(('127.0.0.1', {tcp})),
    lambda: socket().sendto(b'x', MSG_FASTOPEN, ('127.0.0.1', {tcp})),
    lambda: udp.sendto(b'x', to), lambda: udp.sendmsg([b'x'], [], 0, to),
):
    try: attempt(); print('made')
    except PermissionError: print('failed')"
        ),
    );
    assert_eq!(sandbox.watch("python3 net.py").stdout, "made\nfailed\nfailed\nfailed\nfailed\n");
    assert_eq!(sandbox.rule_ids(), ["tcp", "tcp", "acme.udp", "acme.udp"]);
    closed.set_nonblocking(true).unwrap();
    assert_eq!(closed.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    assert!(sandbox.picket("log").stdout.contains(&format!("127.0.0.1:{tcp}")));
}

#[test]
fn a_command_is_found_once_however_many_processes_carry_it_out() {
    let sandbox = Sandbox::new();
    sandbox.write(".env", "KEY=dummy");
    sandbox.watch("sh -c 'cat .env; true'");
    assert_eq!(sandbox.rule_ids(), ["secrets.agent_read_env"]);
}

#[test]
fn a_programs_own_login_is_no_finding() {
    let sandbox = Sandbox::new();
    sandbox.write(".aws/credentials", "dummy");
    for name in ["aws", "install"] {
        sandbox.write(name, "open('.aws/credentials')");
    }
    sandbox.watch("python3 aws");
    assert_eq!(sandbox.rule_ids(), [""; 0]);
    sandbox.watch("python3 install");
    assert_eq!(sandbox.rule_ids(), ["secrets.read_private_key"]);
}

#[test]
fn a_script_cannot_change_the_policy() {
    let sandbox = Sandbox::new();
    let policy = "version: 1\nmodes: {tamper.*: enforce}\n";
    sandbox.write(".picket/policy.yaml", policy);
    sandbox.write("loosen.py", "open('.picket/policy.yaml', 'w')");
    assert!(sandbox.watch("python3 loosen.py").stderr.contains("PermissionError"));
    assert_eq!(sandbox.read(".picket/policy.yaml"), policy);
}

#[test]
fn a_burst_loses_nothing() {
    let sandbox = Sandbox::new();
    sandbox.sigma("open", "file_read", "file_path|endswith: '00.it'", "action: report");
    sandbox.sigma("start", "execute_process", "command|startswith: /bin/true", "action: report");
    (0..1000).for_each(|number| sandbox.write(&format!("files/{number:03}.it"), ""));
    let read = "for n in range(25000): open(f'files/{n % 1000:03}.it', 'rb', 0).close()";
    sandbox.write("burst.py", read);
    let ran = sandbox.watch(
        "for n in 1 2 3 4; do python3 -S burst.py & done; seq 1000 | xargs -n1 -P8 /bin/true; wait",
    );
    let count = |id| sandbox.rule_ids().iter().filter(|it| *it == id).count();
    assert_eq!((count("open"), count("start")), (1000, 1000), "{ran:?}");
}

#[test]
fn a_changed_rule_applies_while_the_agent_runs() {
    let sandbox = Sandbox::guarded();
    let rule = sandbox.read("rules/acme.touch.yaml");
    std::fs::remove_file(sandbox.path("rules/acme.touch.yaml")).unwrap();
    sandbox.write("later.yaml", rule);
    let ran = sandbox.watch(
        "touch before; cp later.yaml rules
         for n in $(seq 300); do touch marker || exit 7; sleep 0.05; done",
    );
    assert!(ran.code == 7 && sandbox.path("before").exists(), "{ran:?}");
}
