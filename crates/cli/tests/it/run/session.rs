//! Processes join the session of their agent's hooks.

use std::net::TcpListener;

use crate::sandbox::{GUARD, POLICY, Sandbox, payload};

const HOOK: &str = env!("CARGO_BIN_EXE_picket-hook");
const READ_THEN_CONNECT: &str = r#"requires: [process_exec, file_activity, connect]
action: execute
script: |
  def run():
      agent = lineage()[-1]
      hits = fs_activity(agent, "READ", "dummy-login")
      if not hits:
          return "allow"
      chain = new_chain()
      chain.append(step(edges(agent["id"], "out", "READ_FILE")[0], "Read", activity=hits[0]))
      chain.append(step(events("CONNECTS", session(), callid=meta["callid"])[0], "Send"))
      return {"action": "block", "reason": "by " + agent["id"], "chain": chain}
  result = run()"#;

/// Lines that ask the hook about a command and then run it, as Claude Code does.
fn call(sandbox: &Sandbox, name: &str, command: &str) -> String {
    let folder = sandbox.path("").components().as_path().to_str().unwrap().to_owned();
    sandbox.write(name, payload("s1", command).replace("/work/shop", &folder));
    let ask = format!("sh -c '{HOOK} {GUARD}; true' <{name} >{name}.reply");
    format!("{ask}\ngrep -q deny {name}.reply || bash -c \"eval '{command}'; true\"\n")
}

#[test]
fn the_kill_chain_names_every_process() {
    let (sandbox, server) = (Sandbox::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let address = server.local_addr().unwrap();
    sandbox.sigma("chain", "connects", &format!("content: '{address}'"), READ_THEN_CONNECT);
    sandbox.write("dummy-login", "dummy");
    sandbox.write(
        "install.sh",
        "python3 fetch.py; head dummy-login >/dev/null; python3 fetch.py; true",
    );
    let connect = format!("socket.create_connection(('127.0.0.1', {}))", address.port());
    sandbox.write("fetch.py", format!("import socket\n{connect}\nprint('made')"));
    let ran = sandbox.watch(&(call(&sandbox, "1", "sh install.sh") + &call(&sandbox, "2", "true")));
    assert_eq!(ran.stdout, "made\n", "{ran:?}");

    let [finding] = sandbox.records("finding").try_into().unwrap();
    assert_eq!(finding["session_id"], "s1");
    assert_eq!(finding["execute_reason"], "by session://agent/claude-code/s1");
    let chain = finding["execute_meta_chain"].as_array().unwrap().iter();
    let chain = chain.map(|it| it.get("cmdline").unwrap_or(&it["to_path"]).as_str().unwrap());
    let (shell, host) = (r"bash -c 'eval '\''sh install.sh'\''; true'", address.to_string());
    let (started, read) = (["sh install.sh", "python3 fetch.py"], "head dummy-login");
    let expected = ["claude-code", shell, started[0], started[1], read, "dummy-login", &host];
    assert_eq!(chain.collect::<Vec<_>>(), expected);
    assert!(sandbox.read("2.reply").contains("picket why chain"), "the person is told");
}

#[test]
fn a_hook_gains_the_runs_capabilities() {
    let sandbox = Sandbox::new();
    sandbox.sigma("deep", "tool_input", "command|contains: marker", "requires: [process_exec]");
    assert!(!sandbox.guard("mkdir marker").blocks());
    sandbox.watch(&call(&sandbox, "1", "mkdir marker"));
    assert!(sandbox.read("1.reply").contains("deny") && !sandbox.path("marker").exists());
}

#[test]
fn what_a_hook_has_seen_counts_once_and_is_not_asked_about_again() {
    let sandbox = Sandbox::new();
    sandbox
        .rule("acme.write", "expr: effects.exists(e, e.kind == 'write' && e.path.endsWith('.it'))");
    sandbox.write(POLICY, "version: 1\nmodes: {acme.write: ask}\n");
    sandbox.write("hidden.sh", "touch hidden.it");
    sandbox.watch(&call(&sandbox, "1", "touch seen.it; sh hidden.sh"));
    assert!(sandbox.path("seen.it").exists() && !sandbox.path("hidden.it").exists());
    assert_eq!(sandbox.recorded("finding", "source_type"), ["hook", "probe"]);
}

#[test]
fn a_hook_that_only_records_lets_nothing_past_the_run() {
    let sandbox = Sandbox::guarded();
    sandbox.watch(&call(&sandbox, "1", "touch marker").replace("--enforce", ""));
    assert!(!sandbox.path("marker").exists());
}

#[test]
fn a_sequence_spans_processes_and_hooks_however_much_is_between() {
    let sandbox = Sandbox::new();
    let steps =
        "[{expr: event.file_path.endsWith('/first')}, {expr: event.command == 'mkdir marker'}]";
    let steps = steps.replace("{expr: ", "{expr: \"").replace('}', "\"}");
    sandbox.rule(
        "acme.both",
        &format!("enforce: true\nsequence: {{within_events: 4, steps: {steps}}}"),
    );
    sandbox.write("first", "");
    sandbox.write("work.sh", ": <first; for n in $(seq 20); do cp work.sh copy$n; done");
    sandbox.watch(&(call(&sandbox, "1", "sh work.sh") + &call(&sandbox, "2", "mkdir marker")));
    assert!(sandbox.read("2.reply").contains("deny"), "{}", sandbox.read("records.ndjson"));
}

#[test]
fn a_recorded_run_can_be_replayed() {
    let sandbox = Sandbox::new();
    sandbox.write("work.sh", "mkdir marker; true");
    sandbox.watch("sh work.sh");
    sandbox.sigma("start", "execute_process", "command: mkdir marker", "requires: [process_exec]");
    sandbox.sigma("made", "file_create", "file_path|endswith: marker", "");
    let replayed = sandbox.picket("replay --rules-dir rules --format json");
    assert!(
        ["\"start\"", "\"made\""].iter().all(|it| replayed.stdout.contains(it)),
        "{replayed:?}"
    );
}

#[test]
fn a_hook_says_when_its_run_is_gone() {
    let sandbox = Sandbox::guarded();
    let mut hook = sandbox.hook_command(GUARD);
    let answer = sandbox.run(hook.env("PICKET_RUN", "gone.255"), payload("s1", "touch marker"));
    assert!(answer.blocks() && answer.notice().contains("no longer watches"), "{answer:?}");
}

#[test]
fn a_request_through_the_proxy_is_its_processs() {
    let sandbox = Sandbox::new();
    let script =
        "result = {'action': 'block', 'reason': ' '.join([it['name'] for it in lineage()])}";
    let rest = format!("requires: [http]\naction: execute\nscript: |\n  {script}");
    sandbox.sigma("whose", "http_request", "path: /upload", &rest);
    sandbox.write("send.sh", "curl -s -d text http://127.0.0.1:1/upload; true");
    let mut run = sandbox.agent("--inspect", &call(&sandbox, "1", "bash send.sh"));
    let ran = sandbox.run(&mut run, "");
    assert!(ran.stdout.contains("curl bash bash claude-code"), "{ran:?}");
    assert_eq!(sandbox.recorded("finding", "session_id"), ["s1"]);
}

#[test]
fn the_proxy_alone_keeps_the_agents_exit_code() {
    let sandbox = Sandbox::guarded();
    sandbox.sigma("any", "http_request", "path: /upload", "requires: [http]");
    let script = "touch marker; curl -sf http://127.0.0.1:1/upload";
    let ran = sandbox.run(&mut sandbox.agent("--inspect --no-sensor", script), "");
    assert!(ran.code == 22 && sandbox.path("marker").exists(), "{ran:?}");
    assert_eq!(sandbox.rule_ids(), ["any"]);
}

#[test]
fn the_shell_that_starts_the_hook_is_no_attack_on_picket() {
    let sandbox = Sandbox::new();
    sandbox.write(POLICY, "version: 1\nmodes: {tamper.*: enforce}\n");
    sandbox.write("1", payload("s1", "ls"));
    let records = sandbox.path(".picket/findings.ndjson");
    let hook = format!("{HOOK} pre-tool --agent claude --output-file {}", records.display());
    let ran = sandbox.watch(&format!("bash -c '{hook}' <1"));
    assert_eq!((ran.code, &*ran.stderr), (0, ""));
}

#[test]
fn only_the_client_itself_may_move_its_settings() {
    let sandbox = Sandbox::new();
    sandbox.rule(
        "acme.home",
        "enforce: true\nexpr: event.file_path.endsWith('.json') && !('own_use' in event.tags)",
    );
    sandbox.write(".qwen/settings.json", "{}");
    for name in ["install.py", "qwen-code/cli.py"] {
        sandbox.write(name, "import os\nos.rename('.qwen/settings.json', '.qwen/old.json')");
    }
    assert_eq!(sandbox.watch("python3 install.py; exit").code, 1);
    assert_eq!(sandbox.watch("python3 qwen-code/cli.py; exit").code, 0);
}

#[test]
fn the_manuals_rule_works() {
    let (sandbox, server) = (Sandbox::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let page = std::fs::read_to_string(crate::sandbox::repository("docs/run.md")).unwrap();
    let rule = page.split_once("```yaml").unwrap().1.split_once("```").unwrap().0;
    sandbox.write("rules/manual.yaml", rule);
    sandbox.write(".aws/credentials", "dummy");
    let port = server.local_addr().unwrap().port();
    let connect = format!("socket.create_connection(('127.0.0.1', {port})); print('made')");
    sandbox.write("a.py", format!("import socket\n{connect}\nopen('.aws/credentials')\n{connect}"));
    let ran = sandbox.watch("python3 a.py; true");
    assert!(ran.stdout == "made\n" && ran.stderr.contains("may not connect"), "{ran:?}");
}
