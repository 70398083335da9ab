//! `picket scan` over the transcripts of many agents, and over very large ones.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::sandbox::{PICKET, Sandbox, call, column};

const SCAN: &str = "scan --rules-dir rules --no-builtin-rules";
const COMMAND: &str = "touch marker";

/// For each agent: its name, a transcript's usual path, and lines in which it runs [`COMMAND`].
fn transcripts() -> Vec<(&'static str, &'static str, String)> {
    let input = json!({"command": COMMAND});
    let tool_use =
        |name: &str| json!([{"type": "tool_use", "id": "t", "name": name, "input": input}]);
    let header = json!({"type": "session", "version": 3, "id": "s", "cwd": "/shop"});
    let pi = |name: &str| {
        let content = json!([{"type": "toolCall", "id": "t", "name": name, "arguments": input}]);
        json!([header, {"type": "message", "timestamp": 1, "message": {"role": "assistant", "content": content}}])
    };
    let transcripts = [
        (
            "claude",
            ".claude/projects/p/s.jsonl",
            json!([call(1, COMMAND).parse::<Value>().unwrap()]),
        ),
        (
            "cline",
            ".cline/data/sessions/s/s.messages.json",
            json!([{
            "version": 1, "agent": "lead", "sessionId": "s",
            "messages": [{"role": "assistant", "content": tool_use("run_commands")}]}]),
        ),
        (
            "codex",
            ".codex/archived_sessions/rollout.jsonl",
            json!([
            {"type": "session_meta", "payload": {"id": "s", "cwd": "/shop"}},
            {"type": "response_item", "payload": {
                "type": "function_call", "name": "shell", "call_id": "t", "arguments": input.to_string()}}]),
        ),
        (
            "copilot",
            ".copilot/session-state/s/events.jsonl",
            json!([
            {"type": "session.start", "id": "a", "parentId": null, "data": {"sessionId": "s"}},
            {"type": "tool.execution_start", "id": "b", "parentId": "a",
             "data": {"toolCallId": "t", "toolName": "bash", "arguments": input}}]),
        ),
        (
            "cowork",
            "Library/Application Support/Claude/local-agent-mode-sessions/a/audit.jsonl",
            json!([{
            "type": "assistant", "session_id": "s", "_audit_timestamp": "2026-01-01T00:00:00Z",
            "message": {"content": tool_use("Bash")}}]),
        ),
        (
            "cursor",
            ".cursor/projects/p/agent-transcripts/s/s.jsonl",
            json!([{"role": "assistant", "message": {"content": tool_use("Shell")}}]),
        ),
        (
            "gemini",
            ".gemini/tmp/p/chats/session.jsonl",
            json!([{"id": "m", "type": "gemini",
            "toolCalls": [{"id": "t", "name": "run_shell_command", "args": input}]}]),
        ),
        (
            "kimi",
            ".kimi-code/sessions/w/s/agents/main/wire.jsonl",
            json!([
            {"type": "metadata", "protocol_version": "1.4", "created_at": 1},
            {"type": "context.append_loop_event", "time": 2,
             "event": {"type": "tool.call", "toolCallId": "t", "name": "Bash", "args": input}}]),
        ),
        ("openclaw", ".openclaw/agents/main/sessions/s.jsonl", pi("exec")),
        (
            "opencode",
            ".local/share/opencode/storage/part/m/p.json",
            json!([{
            "id": "p", "sessionID": "s", "messageID": "m", "type": "tool", "tool": "bash",
            "state": {"status": "running", "input": input}}]),
        ),
        ("pi", ".pi/agent/sessions/p/s.jsonl", pi("bash")),
        (
            "qwen",
            ".qwen/projects/p/chats/s.jsonl",
            json!([{"type": "assistant", "sessionId": "s",
            "message": {"parts": [{"functionCall": {"name": "run_shell_command", "args": input}}]}}]),
        ),
        (
            "windsurf",
            ".windsurf/transcripts/s.jsonl",
            json!([{"type": "run_command", "status": "done", "run_command": input}]),
        ),
    ];
    let lines = |records: Value| {
        records.as_array().unwrap().iter().map(|it| it.to_string() + "\n").collect()
    };
    transcripts.into_iter().map(|(agent, path, records)| (agent, path, lines(records))).collect()
}

fn home() -> Sandbox {
    let sandbox = Sandbox::guarded();
    for (_, path, text) in transcripts() {
        sandbox.write(path, text);
    }
    sandbox
}

fn commands(records: &str) -> Vec<Value> {
    column(records, "finding", "observed_command")
}

#[test]
fn every_agent_with_a_parser_is_found_in_its_usual_folder_and_can_be_named() {
    let (sandbox, agents) = (home(), picket_sources::agents());
    assert!(agents.iter().map(|it| it.id).eq(transcripts().iter().map(|it| it.0)));
    let expected: Vec<_> = agents.iter().map(|agent| agent.source_agent).collect();
    for flags in ["", "--path ."] {
        let output = sandbox.picket(&format!("{SCAN} {flags}"));
        let mut found = column(&output.stdout, "finding", "source_agent");
        found.sort_by_key(ToString::to_string);
        assert_eq!(found, expected, "{output:?}");
    }
    for agent in agents {
        let records = sandbox.picket(&format!("{SCAN} --agent {}", agent.id.to_uppercase())).stdout;
        assert_eq!(column(&records, "finding", "source_agent"), [agent.source_agent]);
    }
    assert_eq!(sandbox.picket("scan --agent amp").code, 2);
}

#[test]
fn the_report_says_whose_transcripts_were_read() {
    let output = home().picket(&format!("{SCAN} --agent gemini --agent cowork --format text"));
    assert!(
        output.stdout.contains("Transcripts read: Claude Cowork (1), Gemini CLI (1).\n"),
        "{output:?}"
    );
}

#[test]
fn a_finding_without_a_time_or_project_says_nothing_of_them() {
    let output = home().picket(&format!("{SCAN} --agent cursor --format text"));
    assert!(output.stdout.contains("  touch marker\n    outcome unknown\n    fnd-"), "{output:?}");
}

#[test]
fn a_variable_moves_an_agents_transcripts() {
    for (agent, variable, value) in [
        ("claude", "CLAUDE_CONFIG_DIR", ".claude"),
        ("cline", "CLINE_DIR", ".cline"),
        ("cline", "CLINE_DATA_DIR", ".cline/data"),
        ("cline", "CLINE_SESSION_DATA_DIR", ".cline/data/sessions"),
        ("codex", "CODEX_HOME", ".codex"),
        ("copilot", "COPILOT_HOME", ".copilot"),
        ("gemini", "GEMINI_CLI_HOME", ""),
        ("kimi", "KIMI_CODE_HOME", ".kimi-code"),
        ("openclaw", "OPENCLAW_HOME", ""),
        ("openclaw", "OPENCLAW_STATE_DIR", ".openclaw"),
        ("opencode", "XDG_DATA_HOME", ".local/share"),
        ("pi", "PI_CODING_AGENT_DIR", ".pi/agent"),
        ("pi", "PI_CODING_AGENT_SESSION_DIR", ".pi/agent/sessions"),
        ("qwen", "QWEN_HOME", ".qwen"),
    ] {
        let sandbox = Sandbox::guarded();
        let (_, path, text) = transcripts().into_iter().find(|it| it.0 == agent).unwrap();
        sandbox.write(&format!("moved/{}", path[value.len()..].trim_start_matches('/')), text);
        let output =
            sandbox.run(sandbox.command(PICKET, SCAN).env(variable, sandbox.path("moved")), "");
        assert_eq!(commands(&output.stdout), [COMMAND], "{variable}: {output:?}");
    }
}

#[test]
fn a_copy_under_a_name_that_says_nothing_gives_the_same_finding() {
    let sandbox = Sandbox::guarded();
    for (agent, _, text) in transcripts() {
        sandbox.write("copies/file", text);
        let output = sandbox.picket(&format!("{SCAN} --path copies"));
        assert_eq!(commands(&output.stdout), [COMMAND], "{agent}: {output:?}");
    }
}

#[test]
fn in_every_log_a_call_survives_a_cut_line_before_it_and_half_an_emoji_in_it() {
    for (agent, path, text) in transcripts().into_iter().filter(|it| it.1.ends_with("jsonl")) {
        let last = text.lines().last().unwrap();
        let (before, cut) = (&text[..text.len() - last.len() - 1], &last[..last.len() / 2]);
        for line_break in ["\n", ""] {
            let sandbox = Sandbox::guarded();
            let whole = last.replace("marker", "marker \\ud83d");
            sandbox.write(path, format!("{before}{cut}{line_break}{whole}\n"));
            let output = sandbox.picket(SCAN);
            assert_eq!(commands(&output.stdout), ["touch marker \u{fffd}"], "{agent}: {output:?}");
            let place = format!(".jsonl:{}: skipped a record", text.lines().count());
            assert!(output.stderr.contains(&place), "{agent}: {output:?}");
        }
    }
}

#[test]
fn the_calls_of_hundreds_of_sub_agents_count_once_however_often_the_parent_repeats_them() {
    let (sandbox, mut parent) = (Sandbox::guarded(), call(0, "ls"));
    for number in 1..=300 {
        let own = call(number, COMMAND);
        let echo = format!(
            r#"{{"type":"progress","sessionId":"session","data":{{"message":{}}}}}"#,
            own.trim()
        );
        parent += &(echo + "\n").repeat(5);
        sandbox.write(&format!(".claude/projects/p/session/subagents/agent-{number}.jsonl"), own);
    }
    sandbox.write(".claude/projects/p/session.jsonl", parent);
    let records = sandbox.picket(SCAN).stdout;
    let sub_agents = column(&records, "finding", "sub_agent_id");
    assert_eq!(sub_agents.iter().map(ToString::to_string).collect::<BTreeSet<_>>().len(), 300);
    assert_eq!(
        (sub_agents.len(), column(&records, "scan_summary", "tool_calls_seen")),
        (300, vec![301.into()])
    );
}

/// Checksums come from another process: closing one of these files here would drop the locks.
#[test]
#[cfg(unix)]
fn a_database_is_read_while_its_agent_writes_and_no_byte_in_its_folder_changes() {
    const FOLDER: &str = ".local/share/opencode";
    let sandbox = Sandbox::guarded();
    sandbox.write(&format!("{FOLDER}/opencode.db"), "");
    let db = rusqlite::Connection::open(sandbox.path(FOLDER).join("opencode.db")).unwrap();
    let insert = |id: &str| {
        let state = json!({"status": "running", "input": {"command": format!("touch {id}")}});
        let part = json!({"type": "tool", "tool": "bash", "state": state});
        format!("INSERT INTO part VALUES ('{id}', 'm', 's', 1, '{part}');")
    };
    db.execute_batch(&format!(
        "PRAGMA journal_mode = WAL;
         CREATE TABLE session (id, parent_id, directory, version, time_created);
         CREATE TABLE message (id, session_id, time_created, data);
         CREATE TABLE part (id, message_id, session_id, time_created, data);
         {} PRAGMA wal_checkpoint; {} BEGIN IMMEDIATE; {}",
        insert("a"),
        insert("b"),
        insert("c"),
    ))
    .unwrap();
    let sums = || {
        sandbox.run(sandbox.command("/bin/sh", "-c").arg(format!("cksum {FOLDER}/*")), "").stdout
    };
    let before = sums();
    assert_eq!(commands(&sandbox.picket(SCAN).stdout), ["touch a", "touch b"]);
    assert_eq!((before.lines().count(), sums()), (3, before));
    db.execute_batch("COMMIT").unwrap();
    assert_eq!(commands(&sandbox.picket(SCAN).stdout).len(), 3);
}

/// The file is sparse, so its long line costs no disk. The scan's output outgrows the pipe, which
/// keeps it alive to be measured once it is past that line.
#[test]
#[cfg(target_os = "linux")]
fn a_file_of_over_a_gigabyte_streams_in_bounded_memory_and_its_skip_is_reported() {
    use std::io::{BufRead, BufReader};
    use std::os::unix::fs::FileExt;

    let sandbox = Sandbox::guarded();
    sandbox.write("big.jsonl", call(0, "ls"));
    let file = std::fs::File::options().write(true).open(sandbox.path("big.jsonl")).unwrap();
    let tail: String = (0..5000).map(|_| "\n{\"type\":\"novel\"}").collect();
    file.write_all_at(format!("{tail}\n{}", call(1, "pwd")).as_bytes(), 1100 << 20).unwrap();

    let mut child = sandbox.command(PICKET, &format!("{SCAN} --path big.jsonl")).spawn().unwrap();
    let mut diagnostics = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(diagnostics.next().unwrap().contains("big.jsonl:2: skipped a line longer than 16 MiB"));
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    assert!(peak.trim_end_matches("kB").trim().parse::<u64>().unwrap() < 128 << 10, "{peak}");
    assert_eq!(diagnostics.filter(|line| line.contains("unknown_record")).count(), 5000);
    assert_eq!(column(&sandbox.finish(child).stdout, "scan_summary", "tool_calls_seen"), [2]);
}
