//! What each agent's own records mean.

use picket_event::Field::{
    self, Actor, ApprovalReason, CliVersion, Command, Content, ContentPreview, Decision, DiffBytes,
    DurationMs, ExitCode, FilePath, McpServer, McpTool, Model, ProjectPath, SessionId, SourceAgent,
    SubAgent, Tags, Timestamp, ToolInput, ToolName, ToolResult, Url,
};
use picket_event::SOURCE_AGENTS;
use picket_sources::otlp::{Encoding, Scripts, understands};
use serde_json::{Value, json};

use super::{EVERYTHING, attributes, decode, events, export, ids, request, shown};

const ACTION: &[Field] = &[Command, FilePath, Url, McpServer, McpTool, Decision, ExitCode, Tags];

/// `record` with the members of `more`.
fn with(mut record: Value, more: &Value) -> Value {
    record.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    record
}

fn claude(tool: &str, input: &Value) -> Value {
    json!({"event.name": "tool_result", "tool_name": tool, "success": "true", "tool_input": input.to_string()})
}

fn claude_decision(decision: &str, command: &str) -> Value {
    let parameters = json!({"bash_command": "first", "full_command": command}).to_string();
    json!({
        "event.name": "tool_decision", "tool_name": "Bash", "decision": decision, "source": "hook",
        "tool_parameters": parameters,
    })
}

fn codex(tool: &str, arguments: &str, output: &str) -> Value {
    json!({
        "event.name": "codex.tool_result", "tool_name": tool, "tool_namespace": "functions",
        "success": "true", "arguments": arguments, "output": output, "mcp_server": "", "agent_name": "/root",
    })
}

fn gemini(tool: &str, arguments: &Value) -> Value {
    json!({
        "event.name": "gemini_cli.tool_call", "function_name": tool, "success": true,
        "decision": "accept", "function_args": format!("{arguments:#}"), "mcp_server_name": null,
    })
}

#[test]
fn a_call_with_a_decision_and_a_result_shows_its_command_and_input_once() {
    let result = with(claude("Bash", &json!({"command": "ls"})), &json!({"duration_ms": "51"}));
    assert_eq!(
        events(
            "claude-code",
            &[claude_decision("accept", "ls"), result],
            &[Command, ToolInput, DurationMs, Actor]
        ),
        [
            "permission.approved actor=assistant",
            r#"command.result command=ls tool_input={"command":"ls"} duration_ms=51 actor=tool"#
        ]
    );
}

#[test]
fn a_denial_is_a_block_unless_it_is_the_persons() {
    let by = |source| with(claude_decision("reject", "make a"), &json!({"source": source}));
    assert_eq!(
        events("claude-code", &[by("hook"), by("user_reject")], &[Field::Tags]),
        [
            "command.exec #blocked",
            "permission.denied #blocked",
            "command.exec",
            "permission.denied"
        ]
    );
}

#[test]
fn a_refused_call_is_a_request_and_then_a_denial() {
    let fields = &[Command, FilePath, Decision, ApprovalReason];
    let without_input =
        json!({"event.name": "tool_decision", "tool_name": "Write", "decision": "reject"});
    assert_eq!(
        events("claude-code", &[claude_decision("reject", "make a"), without_input], fields),
        [
            "command.exec command=make a decision=denied",
            "permission.denied decision=denied approval_reason=hook",
            "permission.denied decision=denied",
        ]
    );
    for refusal in [
        json!({"decision": null, "error_type": "policy_violation"}),
        json!({"event.name": "qwen-code.tool_call", "error_type": "execution_denied"}),
        json!({"decision": "reject"}),
    ] {
        let call = with(gemini("read_file", &json!({"file_path": "a"})), &refusal);
        assert_eq!(
            events("", &[with(call, &json!({"success": false, "error": "no"}))], fields),
            [
                "file.read file_path=a decision=denied",
                "permission.denied decision=denied approval_reason=no"
            ]
        );
    }
}

#[test]
fn claudes_long_command_is_taken_whole_and_what_stays_cut_is_reported() {
    let parameters = json!({"bash_command": "echo", "full_command": "echo a; make b"}).to_string();
    let records = [
        with(
            claude("Bash", &json!({"command": "echo …[900 chars]"})),
            &json!({"tool_parameters": parameters}),
        ),
        claude("WebFetch", &json!({"url": "https://a.example/…[900 chars]"})),
        claude("Write", &json!({"file_path": "a", "content": "start…[900 chars]"})),
        claude("Write", &json!({"file_path": "b", "content": "whole"})),
        with(
            claude("Write", &json!({})),
            &json!({"tool_input": r#"{"file_path":"c","content":"sta"#}),
        ),
    ];
    assert_eq!(
        events("claude-code", &records, &[Command, FilePath, DiffBytes]),
        [
            "command.result command=echo a; make b",
            "network.indicator !arguments_cut",
            "file.write file_path=a",
            "file.write file_path=b diff_bytes=5",
            "file.write file_path=c",
        ]
    );
}

#[test]
fn what_an_agent_withholds_is_not_taken_for_text() {
    let records = [
        json!({"event.name": "user_prompt", "prompt": "<REDACTED>"}),
        json!({"event.name": "codex.user_prompt", "prompt": "[REDACTED]"}),
        json!({"event.name": "user_prompt", "prompt": "Fix it"}),
        json!({"event.name": "assistant_response", "response": "Fixed"}),
        json!({"event.name": "tool_result", "tool_name": "Bash"}),
        json!({"event.name": "tool_result", "tool_name": "TodoWrite"}),
    ];
    assert_eq!(
        events("claude-code", &records, &[Content]),
        [
            "prompt.user",
            "prompt.user",
            "prompt.user content=Fix it",
            "message.assistant content=Fixed",
            "command.result !arguments_hidden",
            "tool.result",
        ]
    );
}

#[test]
fn an_mcp_call_has_the_name_that_hooks_give_it_and_then_a_result() {
    let (input, server) = (json!({"path": "a"}), json!({"mcp_server_name": "my_fs"}));
    let names = with(server.clone(), &json!({"mcp_tool_name": "read"})).to_string();
    let namespace = json!({"tool_namespace": "mcp__my_fs", "mcp_server": "my_fs"});
    for (service, record, name) in [
        (
            "claude-code",
            with(claude("mcp_tool", &input), &json!({"tool_parameters": names})),
            "mcp__my_fs__read",
        ),
        ("codex_exec", with(codex("read", &input.to_string(), ""), &namespace), "mcp__my_fs__read"),
        ("gemini-cli", with(gemini("mcp_my_fs_read", &input), &server), "mcp_my_fs_read"),
    ] {
        let rest = format!("tool_name={name} mcp_server=my_fs mcp_tool=read");
        let expected = [format!("tool.call {rest}"), format!("tool.result {rest}")];
        assert_eq!(events(service, &[record], &[ToolName, McpServer, McpTool]), expected);
    }
}

#[test]
fn a_failed_command_is_told_from_each_agents_own_signs() {
    let (input, printed) = (json!({"command": "make"}), "Output:\nProcess exited with code 9\n");
    let in_qwen = json!({
        "event.name": "qwen-code.tool_call", "success": false, "decision": null,
        "error": "Command: make\nOutput: Exit Code: 9\nExit Code: 3\nSignal: (none)",
    });
    let in_gemini = json!({"decision": null, "metadata": r#"{"exitCode": 3, "isError": true}"#});
    for record in [
        codex(
            "exec_command",
            r#"{"cmd":"make"}"#,
            &format!("Process exited with code 3\n{printed}"),
        ),
        codex("shell", r#"{"command":["make"]}"#, r#"{"output":"","metadata":{"exit_code":3}}"#),
        with(gemini("run_shell_command", &input), &in_gemini),
        with(gemini("run_shell_command", &input), &in_qwen),
    ] {
        assert_eq!(
            events("", &[record], ACTION),
            ["command.result command=make exit_code=3 #tool_error"]
        );
    }
    let running =
        codex("exec_command", r#"{"cmd":"make"}"#, &format!("Process running\n{printed}"));
    assert_eq!(events("", &[running], ACTION), ["command.result command=make"]);
    let failed = with(claude("Bash", &input), &json!({"success": "false"}));
    assert_eq!(
        events("claude-code", &[failed], ACTION),
        ["command.result command=make #tool_error"]
    );
}

#[test]
fn codexs_script_does_not_repeat_the_calls_in_it() {
    let script = "text(await tools.exec_command({cmd: 'ls'}))";
    let blocked = "Script failed\nOutput:\n\nScript error:\nCommand blocked by PreToolUse hook: no";
    let records = [
        codex("exec_command", r#"{"cmd":"sh","workdir":"/srv"}"#, "Wall time: 0\nOutput:\n$"),
        codex("write_stdin", r#"{"session_id":7,"chars":"ls"}"#, ""),
        codex("exec", script, "Script completed\nOutput:\n$"),
        with(codex("exec", script, blocked), &json!({"success": "false"})),
    ];
    assert_eq!(
        events(
            "codex_exec",
            &records,
            &[Command, ProjectPath, ContentPreview, ToolResult, Decision]
        ),
        [
            r#"command.result command=sh project_path=/srv content_preview=$ tool_result="Wall time: 0\nOutput:\n$""#,
            "command.result command=ls",
            "tool.result",
            "command.exec command=ls decision=denied",
            "permission.denied decision=denied",
        ]
    );
}

#[test]
fn a_stopped_script_gives_the_calls_that_had_no_record_of_their_own() {
    let stopped = |script: &str, ran: &[&str]| {
        let blocked =
            "Script failed\nOutput:\nScript error:\nCommand blocked by PreToolUse hook: no";
        let ran = ran.iter().map(|cmd| codex("exec_command", &json!({"cmd": cmd}).to_string(), ""));
        let mut records: Vec<_> = ran.map(|it| with(it, &json!({"call_id": "exec-1"}))).collect();
        records.push(with(codex("exec", script, blocked), &json!({"success": "false"})));
        let found = events("codex_exec", &records, &[Command, FilePath, Decision]);
        found[records.len() - 1..].join(", ").replace(", permission.denied decision=denied", "")
    };
    let each = "for (const cmd of ['a', 'b', 'c']) await tools.exec_command({cmd})";
    assert_eq!(stopped(each, &["a", "b"]), "command.exec command=c decision=denied");
    assert_eq!(
        stopped(each, &["a"]),
        "command.exec command=b decision=denied, command.exec command=c"
    );
    let built = "await tools.exec_command({cmd: 'a ' + x}); await tools.exec_command({cmd: 'b'})";
    assert_eq!(stopped(built, &["a 1"]), "command.exec command=b decision=denied");
    assert_eq!(
        stopped(built, &["b"]),
        "command.exec command=a ${unknown} decision=denied !unreadable_call"
    );
    let patch = r"tools.apply_patch('*** Begin Patch\n*** Delete File: a\n*** End Patch')";
    assert_eq!(stopped(patch, &[]), "file.delete file_path=a");
    assert_eq!(stopped("eval(x)", &[]), "tool.call decision=denied !unreadable_call");
}

#[test]
fn a_patch_gives_an_event_for_each_file_and_every_event_has_an_id_of_its_own() {
    let patch = "*** Begin Patch\n*** Add File: a\n+x\n*** Delete File: b\n*** End Patch\n";
    let refused = with(gemini("plan", &json!({})), &json!({"decision": "reject"}));
    let records = [codex("apply_patch", patch, ""), codex("plan", "{}", ""), refused];
    assert_eq!(
        events("codex_exec", &records[..1], &[FilePath]),
        ["file.write file_path=a", "file.delete file_path=b"]
    );
    let ids = ids(&request("codex_exec", &records));
    let ends: Vec<_> = ids.iter().map(|id| &id["otel-run-".len() + 24..]).collect();
    assert_eq!(ends, ["-1-1", "-1-2", "-2", "-2-result", "-3", "-3-denied"]);
}

#[test]
fn sessions_and_modes_are_told_once_each() {
    let records = [
        json!({"event.name": "session.start"}),
        json!({"event.name": "qwen-code.config", "approval_mode": "yolo"}),
        json!({"event.name": "qwen-code.subagent_execution", "status": "started", "subagent_name": "a"}),
        json!({"event.name": "qwen-code.subagent_execution", "status": "failed", "subagent_name": "a"}),
        json!({"event.name": "gemini_cli.agent.start", "agent_name": "b", "agent_id": "1"}),
        json!({"event.name": "gemini_cli.plan.approval_mode_switch", "to_mode": "plan"}),
        json!({"event.name": "claude_code.permission_mode_changed", "to_mode": "bypassPermissions"}),
        json!({"event.name": "codex.conversation_starts", "sandbox_policy": "workspace-write"}),
        json!({"event.name": "session.end"}),
    ];
    assert_eq!(
        events("qwen-code", &records, &[ContentPreview, SubAgent, Tags]),
        [
            "session.start content_preview=yolo #permission_mode_elevated#permission_checks_off",
            "session.start sub_agent=a",
            "session.end sub_agent=a",
            "session.start sub_agent=b",
            "config.agent content_preview=plan",
            "config.agent content_preview=bypassPermissions #permission_mode_elevated#permission_checks_off",
            "session.start content_preview=workspace-write",
            "session.end",
        ]
    );
    let plugin =
        ["session.created", "user_prompt", "tool_decision", "tool_result", "session.deleted"];
    let plugin = plugin
        .map(|name| json!({"event.name": name, "tool_name": "todowrite", "decision": "accept"}));
    assert_eq!(
        events("opencode", &plugin, &[]),
        ["session.start", "prompt.user", "permission.approved", "tool.result", "session.end"]
    );
}

#[test]
fn geminis_response_is_its_words_and_its_other_records_are_no_actions() {
    let response = |parts: &[Value]| {
        let chunk = |part| json!({"candidates": [{"content": {"parts": [part]}}]});
        let chunks: Value = parts.iter().map(chunk).collect();
        json!({"event.name": "gemini_cli.api_response", "response_text": chunks.to_string()})
    };
    let words =
        [json!({"text": "hm", "thought": true}), json!({"text": "All "}), json!({"text": "done"})];
    let records = [
        response(&words),
        response(&[json!({"functionCall": {"name": "read_file"}})]),
        with(response(&words), &json!({"role": "utility_router"})),
        json!({"event.name": "gen_ai.client.inference.operation.details"}),
        json!({"event.name": "gemini_cli.slash_command", "command": "help"}),
        json!({"event.name": "gemini_cli.file_operation", "tool_name": "read_file"}),
    ];
    assert_eq!(
        events("gemini-cli", &records, &[Content]),
        ["message.reasoning content=hm", "message.assistant content=All done"]
    );
}

#[test]
fn context_comes_from_the_record_and_then_the_resource_but_an_action_never_does() {
    let resource = json!({
        "service.name": "gemini-cli", "service.version": "v24.0.0", "session.id": "outer",
        "model": "m".repeat(100_000), "process.command": "/usr/bin/gemini",
    });
    let prompt =
        json!({"event.name": "gemini_cli.user_prompt", "event.timestamp": "2026-03-04T05:06:07Z"});
    let own = attributes(&with(prompt.clone(), &json!({"session.id": "inner", "model": "small"})));
    let records = [
        json!({"timeUnixNano": "0", "observedTimeUnixNano": "1767323045678000000", "attributes": own}),
        json!({"attributes": attributes(&prompt)}),
        json!({"body": {"stringValue": "starting"}}),
    ];
    let request = decode(export(&resource, &records).to_string(), Encoding::Json).unwrap();
    assert_eq!(
        shown(&request, &[SessionId, Timestamp, CliVersion, Model]),
        [
            "prompt.user session_id=inner timestamp=2026-01-02T03:04:05.678Z model=small"
                .to_owned(),
            format!(
                "prompt.user session_id=outer timestamp=2026-03-04T05:06:07Z model={}",
                "m".repeat(256)
            ),
        ]
    );
    assert_eq!(request.events(&Scripts::default(), EVERYTHING, |_, _| {}), 1);
}

#[test]
fn the_agent_is_named_by_its_service_or_else_by_its_prefix() {
    for (service, name, agent) in [
        ("Claude-Cowork", "user_prompt", "cowork"),
        ("codex_vscode", "codex.user_prompt", "codex"),
        ("copilot-chat", "gen_ai.user.message", "vscode"),
        ("renamed", "CODEX.USER_PROMPT", "codex"),
        ("renamed", "user_prompt", "unknown"),
    ] {
        let lines = events(service, &[json!({"event.name": name})], &[SourceAgent]);
        assert_eq!(lines, [format!("prompt.user source_agent={agent}")]);
    }
    let in_body = json!({"body": {"stringValue": "claude_code.user_prompt"}});
    let request = decode(export(&json!({}), &[in_body]).to_string(), Encoding::Json).unwrap();
    assert_eq!(shown(&request, &[SourceAgent]), ["prompt.user source_agent=claude-code"]);

    let understood: Vec<_> = SOURCE_AGENTS.iter().copied().filter(|it| understands(it)).collect();
    assert_eq!(
        understood,
        ["claude-code", "codex", "cowork", "gemini-cli", "opencode", "qwen-code"]
    );
}
