//! GitHub Copilot in the terminal and in VS Code, which read the same hook file.

use serde_json::{Value, json};

use super::*;
use crate::McpName;
use crate::layout::{Key, Payload};
use crate::probe::Probe;

/// The GitHub Copilot CLI.
pub const COPILOT: Agent = Agent {
    id: "copilot",
    source_agent: "copilot",
    display_name: "GitHub Copilot CLI",
    documentation: "https://docs.github.com/en/copilot/reference/hooks-reference",
    setup: &setup::COPILOT,
    verified_with: Some("1.0.102"),
    config_dir: &setup::COPILOT.folder,
    hooks: HOOKS,
    other_hooks: &[PROMPT],
    layout: Layout {
        places: &[
            // A sub-agent has a `sessionId` of its own, but its events are stored with its parent's.
            (Key::Session, &["parentAgentId"]),
            (Key::Answer, &["response"]),
        ],
        exit_code_after: Some(" with exit code "),
        sender,
        probe,
        ..Layout::USUAL
    },
    dialect: Dialect::Copilot,
    can_ask: true,
    stops_prompts: true,
    replacer: Some(Replacer::Copilot),
    tools: TOOLS,
    mcp_names: &[McpName::Hyphenated],
    ..USUAL
};

/// The CLI answers to Claude Code's names for hooks too, and then speaks as Claude Code does.
const COPILOT_AS_CLAUDE: Agent =
    Agent { dialect: Dialect::Claude, stops_prompts: false, replacer: None, ..COPILOT };

/// Copilot Chat in VS Code.
pub const VSCODE: Agent = Agent {
    id: "vscode",
    source_agent: "vscode",
    display_name: "VS Code Copilot Chat",
    documentation: "https://code.visualstudio.com/docs/agent-customization/hooks",
    setup: &setup::VSCODE,
    config_dir: &Folder::everywhere(&["~/.vscode"]),
    hooks: HOOKS,
    other_hooks: &[PROMPT, Hook::new("Stop", Phase::SessionEnd)],
    dialect: Dialect::Claude,
    quiet: EMPTY_OBJECT,
    notice: SYSTEM_MESSAGE,
    tools: TOOLS,
    mcp_names: &[McpName::Joined("mcp_", "_")],
    ..USUAL
};

const HOOKS: &[Hook] = &[
    Hook::new("sessionStart", Phase::SessionStart),
    Hook::new("userPromptSubmitted", Phase::PromptSubmit),
    Hook::new("preToolUse", Phase::PreTool),
    Hook::new("permissionRequest", Phase::PermissionRequest),
    Hook::new("postToolUse", Phase::PostTool),
    Hook::new("postToolUseFailure", Phase::PostTool),
    Hook::new("subagentStart", Phase::SessionStart),
    Hook::new("subagentStop", Phase::SessionEnd).within(45),
    Hook::new("agentStop", Phase::Stop),
    Hook::new("sessionEnd", Phase::SessionEnd),
];

/// Of both products, since either may be behind a chat in the editor.
#[rustfmt::skip]
const TOOLS: &[Tool] = &[
    shell(&[
        "bash", "powershell", "terminal", "run_shell_command", "shell_command", "shellCommand",
        "run_command", "runCommand", "run_terminal_command", "runTerminalCommand", "local_shell",
    ]),
    shell(&["run_in_terminal", "runInTerminal"]).on_windows(POWERSHELL),
    keystrokes(&["write_bash"], &["input", "command"]).enters_with("{enter}"),
    keystrokes(&["write_powershell", "send_to_terminal"], &["input", "command"])
        .enters_with("{enter}")
        .on_windows(POWERSHELL),
    Tool::new(Kind::Commands, &["create_and_run_task"], &["task", "command"]),
    read(&["view", "read", "read_file", "readFile", "read_files", "readFiles", "view_image"]),
    browse(&["grep", "rg", "glob", "list_dir", "grep_search", "file_search"]),
    view(&["str_replace_editor"]),
    write(&[
        "create", "edit", "write", "write_file", "writeFile", "edit_file", "editFile", "create_file",
        "createFile", "edit_files", "editFiles", "replace_string_in_file", "insert_edit_into_file",
        "edit_notebook_file", "str_replace_editor", "copilot_insertEdit", "copilot_createFile",
    ]),
    Tool::new(Kind::Write, &["multi_replace_string_in_file"], &["replacements", "filePath"]),
    patch(&["apply_patch", "copilot_applyPatch"]),
    fetch(&["fetch", "web_fetch", "webFetch", "fetch_url", "fetchUrl", "fetch_webpage", "open_simple_browser"]),
    browser(&["open_browser_page", "navigate_page"]),
    search(&["web_search", "webSearch"]),
];

/// Under the names that Picket installs, only VS Code says which hook it is calling. The CLI does
/// under Claude Code's names, and is then told by its capitalised tools and its first prompt.
fn sender(payload: &Payload<'_>) -> Option<&'static Agent> {
    let is_cli =
        payload.text(Key::Tool).starts_with(char::is_uppercase) || payload.has("initial_prompt");
    payload.has("hook_event_name").then_some(if is_cli { &COPILOT_AS_CLAUDE } else { &VSCODE })
}

fn probe(Probe { session, cwd, tool, input, .. }: &Probe<'_>) -> Value {
    json!({"sessionId": session, "cwd": cwd, "toolName": tool, "toolArgs": input})
}
