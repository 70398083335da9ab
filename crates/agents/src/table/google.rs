//! Gemini CLI, its fork Qwen Code, and Antigravity.

use picket_event::Field;
use serde_json::{Value, json};

use super::*;
use crate::layout::{Key, Payload};
use crate::probe::Probe;
use crate::{Decoded, McpName};

const EXIT_CODE: Option<&str> = Some("Exit Code: ");
const READ_MANY: Tool = Tool::new(Kind::Read, &["read_many_files"], &["include", "paths"]);
const BROWSE: Tool = browse(&["grep_search", "search_file_content", "glob", "list_directory"]);

/// Google's Gemini CLI.
pub const GEMINI: Agent = Agent {
    id: "gemini",
    aliases: &["gemini-cli"],
    source_agent: "gemini-cli",
    display_name: "Gemini CLI",
    documentation: "https://geminicli.com/docs/hooks/",
    setup: &setup::GEMINI,
    verified_with: Some("0.72.0"),
    config_dir: &setup::GEMINI.folder,
    // A session's matcher would have to name one trigger, such as `startup`.
    hooks: &[
        SESSION_START.within(5),
        Hook::new("BeforeAgent", Phase::PromptSubmit).matching("*").within(5),
        Hook::new("BeforeTool", Phase::PreTool).within(5),
        Hook::new("AfterTool", Phase::PostTool).within(5),
        Hook::new("AfterAgent", Phase::Stop).matching("*").within(5),
        SESSION_END.within(5),
    ],
    layout: Layout {
        places: &[
            (Key::Answer, &["prompt_response"]),
            (Key::McpServer, &["mcp_context.server_name"]),
            (Key::McpTool, &["mcp_context.tool_name"]),
            (Key::McpUrl, &["mcp_context.url"]),
        ],
        exit_code_after: EXIT_CODE,
        ..Layout::USUAL
    },
    dialect: Dialect::Gemini,
    quiet: Quiet::SilenceOnBothStreams,
    notice: SYSTEM_MESSAGE,
    stops_prompts: true,
    replacer: Some(Replacer::Gemini),
    tools: &[
        shell(&["run_shell_command"]).runs_in(&["dir_path"]).on_windows(POWERSHELL),
        read(&["read_file"]),
        READ_MANY,
        BROWSE,
        write(&["write_file", "replace"]),
        Tool::new(Kind::FetchMentioned, &["web_fetch"], &["prompt", "url"]),
        search(&["google_web_search"]),
    ],
    mcp_names: &[McpName::Joined("mcp_", "_")],
    ..USUAL
};

/// Alibaba's Qwen Code, which has Gemini's tools and Claude Code's hooks.
pub const QWEN: Agent = Agent {
    id: "qwen",
    aliases: &["qwen-code"],
    source_agent: "qwen-code",
    display_name: "Qwen Code",
    documentation: "https://qwenlm.github.io/qwen-code-docs/en/users/features/hooks/",
    setup: &setup::QWEN,
    verified_with: Some("0.24.4"),
    config_dir: &setup::QWEN.folder,
    hooks: &[
        SESSION_START,
        PROMPT,
        PRE_TOOL.matching(ANY),
        PERMISSION_REQUEST.matching(ANY),
        PERMISSION_DENIED.matching(ANY),
        POST_TOOL.matching(ANY),
        TOOL_FAILURE.matching(ANY),
        SUBAGENT_START,
        SUBAGENT_STOP,
        STOP,
        SESSION_END,
    ],
    layout: Layout { exit_code_after: EXIT_CODE, ..Layout::USUAL },
    dialect: Dialect::Claude,
    quiet: Quiet::SilenceOnBothStreams,
    notice: SYSTEM_MESSAGE,
    can_ask: true,
    stops_prompts: true,
    tools: &[
        shell(&["run_shell_command", "bash", "powershell", "shell"]).runs_in(&["directory"]),
        shell(&["monitor"]).or(Absent::PlainCall),
        read(&["read_file", "ReadFile", "read"]),
        READ_MANY,
        BROWSE,
        write(&["write_file", "WriteFile", "write", "edit", "replace", "notebook_edit"]),
        fetch(&["web_fetch", "WebFetch"]),
        search(&["web_search", "WebSearch"]),
    ],
    mcp_names: &[McpName::ToolOnly],
    ..USUAL
};

/// Google's Antigravity editor and CLI.
pub const ANTIGRAVITY: Agent = Agent {
    id: "antigravity",
    source_agent: "antigravity",
    display_name: "Antigravity",
    documentation: "https://antigravity.google/docs/hooks",
    setup: &setup::ANTIGRAVITY,
    config_dir: &setup::ANTIGRAVITY.folder,
    hooks: &[PRE_TOOL.matching("*"), POST_TOOL.matching("*"), STOP],
    layout: Layout {
        places: &[
            (Key::Project, &["workspacePaths.0"]),
            (Key::Tool, &["toolCall.name"]),
            (Key::Input, &["toolCall.args"]),
        ],
        mend: name_call_by_step,
        probe: antigravity_probe,
        ..Layout::USUAL
    },
    dialect: Dialect::Gemini,
    // A decision is required. `ask` leaves it to the user's own settings, which `allow` would skip.
    quiet: Quiet::Json(&[
        (Phase::PreTool, r#"{"decision":"ask"}"#),
        (Phase::Stop, r#"{"decision":"stop"}"#),
    ]),
    tools: &[
        Tool::new(Kind::Command, &["run_command"], &["CommandLine"])
            .runs_in(&["Cwd"])
            .on_windows(POWERSHELL),
        keystrokes(&["send_command_input"], &["Input"]),
        Tool::new(Kind::Read, &["view_file"], &["AbsolutePath"]),
        Tool::new(
            Kind::Read,
            &["list_dir", "find_by_name", "grep_search"],
            &["DirectoryPath", "SearchDirectory", "SearchPath"],
        ),
        Tool::new(
            Kind::Write,
            &["write_to_file", "replace_file_content", "multi_replace_file_content"],
            &["TargetFile"],
        ),
        Tool::new(Kind::Fetch, &["read_url_content"], &["Url"]),
        search(&["search_web"]),
        delegate(&["invoke_subagent"], &["Subagents", "Role", "TypeName"]),
        delegate(&["define_subagent"], &["name"]),
    ],
    mcp_names: &[McpName::Joined("mcp_", "_")],
    ..USUAL
};

/// Only the number of the step ties a result to its call.
fn name_call_by_step(payload: &Payload<'_>, decoded: &mut Decoded<'_>) {
    let Some(step) = payload.at("stepIdx").integer() else { return };
    for event in &mut decoded.events {
        if Field::ToolCallId.event_types().contains(event.event_type) {
            event.tool_call_id = format!("step:{step}").into();
        }
    }
}

fn antigravity_probe(Probe { session, cwd, tool, input, .. }: &Probe<'_>) -> Value {
    json!({
        "conversationId": session, "workspacePaths": [cwd], "toolCall": {"name": tool, "args": input},
    })
}
