//! Reads each agent's records about tool calls; a function for each, named by its row of the table.

use picket_agents::json::Json;
use picket_event::{Decision, Text};

use super::attributes::Key;
use super::call::Call;
use super::meaning::decision_in;
use super::record::{Record, short};

/// `tool_input` has only the start of a long value, and `tool_parameters` all of a command.
pub(super) fn claude<'a>(record: &Record<'a>) -> Call<'a> {
    let attributes = &record.attributes;
    let keys = ["full_command", "command", "bash_command", "mcp_server_name", "mcp_tool_name"];
    let [full, command, program, server, tool] =
        attributes.object(&[Key::ToolParameters]).members(keys);
    let (input, error) = (attributes.written(&[Key::ToolInput]), attributes.text(&[Key::Error]));
    let name = match record.word(&[Key::ToolName]) {
        "mcp_tool" if !tool.is_empty() => {
            format!("mcp__{}__{}", short(&server.text()), short(&tool.text())).into()
        }
        name => Text::from(name),
    };
    // `bash_command` is now the first word alone.
    let others = [command, program].into_iter().filter(|_| input.is_empty());
    let command = [full].into_iter().chain(others).find(|it| !it.is_empty());
    Call {
        is_shell: name == "WorkspaceBash",
        name,
        id: record.word(&[Key::ToolUseId]),
        command: command.unwrap_or_default().text(),
        input,
        output: error,
        printed: error,
        decision: decision_in(record.word(&[Key::DecisionType])),
        ..outcome(record)
    }
}

/// `success` is true for a command that fails, whose code is only in the text.
pub(super) fn codex<'a>(record: &Record<'a>) -> Call<'a> {
    let attributes = &record.attributes;
    let (tool, output) = (record.word(&[Key::ToolName]), attributes.text(&[Key::Output]));
    let name = match record.word(&[Key::ToolNamespace]) {
        server if server.starts_with("mcp__") && !tool.starts_with("mcp__") => {
            format!("{}__{tool}", server.trim_end_matches('_')).into()
        }
        _ => Text::from(tool),
    };
    let (header, printed) = output.split_once("Output:\n").unwrap_or(("", output));
    let code =
        |line| ["Process exited with code ", "Exit code: "].map(|it| str::strip_prefix(line, it));
    let in_header = header.lines().flat_map(code).find_map(|code| code?.parse().ok());
    let mcp_server = record.word(&[Key::McpServer]);
    let mut call = Call {
        name,
        id: record.word(&[Key::CallId]),
        input: attributes.written(&[Key::Arguments]),
        mcp_server,
        output,
        printed,
        exit_code: in_header.or_else(|| older_exit_code(output)).filter(|_| mcp_server.is_empty()),
        ..outcome(record)
    };
    call.is_in_script = call.id.starts_with("exec-");
    // `exec` runs JavaScript, and each call in that has a record of its own.
    if call.name == "exec" {
        call.is_shell = attributes.object(&[Key::Arguments]).is_object();
        call.is_wrapper = !call.is_shell;
    }
    // A call that a hook stops has no decision.
    if call.failed {
        let last = printed.rsplit("Script error:\n").next().unwrap_or(printed);
        call.refusal = last.lines().next().filter(|it| it.contains(" blocked by PreToolUse hook"));
    }
    call
}

/// Earlier versions give a command's output as JSON.
fn older_exit_code(output: &str) -> Option<i64> {
    Json::parse(output).ok()?.get(&["metadata"]).get(&["exit_code"]).integer()
}

/// Gemini CLI and Qwen Code write one record for a call, with the decision in it.
pub(super) fn gemini<'a>(record: &Record<'a>) -> Call<'a> {
    let attributes = &record.attributes;
    let (error, decision) =
        (attributes.text(&[Key::Error]), decision_in(record.word(&[Key::Decision])));
    let [code, is_error] = attributes.object(&[Key::Metadata]).members(["exitCode", "isError"]);
    let quoted_code =
        || error.lines().rev().find_map(|it| it.strip_prefix("Exit Code: ")?.parse().ok());
    let cause = record.word(&[Key::ErrorType, Key::ErrorDotType]);
    let is_blocked = matches!(cause, "policy_violation" | "execution_denied");
    let is_refused = decision == Some(Decision::Denied) || is_blocked;
    let outcome = outcome(record);
    Call {
        name: record.word(&[Key::FunctionName]).into(),
        id: record.word(&[Key::CallId]),
        input: attributes.written(&[Key::FunctionArgs]),
        mcp_server: record.word(&[Key::McpServerName]),
        output: error,
        printed: error,
        failed: outcome.failed || is_error.boolean() == Some(true),
        exit_code: code.integer().or_else(quoted_code),
        decision,
        refusal: is_refused.then_some(error),
        by_person: !is_blocked,
        ..outcome
    }
}

/// What they all write alike.
pub(super) fn outcome<'a>(record: &Record<'a>) -> Call<'a> {
    let duration_ms = record.attributes.integer(&[Key::DurationMs]);
    Call { failed: record.reports_failure(), duration_ms, ..Call::default() }
}
