//! Claude Code, and the agents that share its payloads and its reply.

use super::*;
use crate::McpName;
use crate::layout::{Key, Payload};

/// Anthropic's Claude Code.
pub const CLAUDE: Agent = Agent {
    id: "claude",
    aliases: &["claude-code"],
    source_agent: "claude-code",
    display_name: "Claude Code",
    documentation: "https://code.claude.com/docs/en/hooks",
    setup: &setup::CLAUDE,
    verified_with: Some("2.1.358"),
    config_dir: &setup::CLAUDE.folder,
    hooks: HOOKS,
    layout: Layout { sender: borrower, ..Layout::USUAL },
    dialect: Dialect::Claude,
    notice: SYSTEM_MESSAGE,
    can_ask: true,
    stops_prompts: true,
    replacer: Some(Replacer::Claude),
    tools: TOOLS,
    ..USUAL
};

const HOOKS: &[Hook] = &[
    SESSION_START,
    PROMPT,
    PRE_TOOL,
    PERMISSION_REQUEST,
    PERMISSION_DENIED,
    POST_TOOL,
    TOOL_FAILURE,
    SUBAGENT_START,
    SUBAGENT_STOP,
    STOP,
    SESSION_END,
];

pub(super) const TOOLS: &[Tool] = &[
    // Cowork relays commands to its virtual machine through the last.
    shell(&["Bash", "PowerShell", "mcp__workspace__bash"]),
    // Runs a shell command in the background, unless it is given something else to watch.
    shell(&["Monitor"]).or(Absent::PlainCall),
    read(&["Read", "NotebookRead"]),
    browse(&["Grep", "Glob", "LS"]),
    write(&["Write", "Edit", "MultiEdit", "NotebookEdit", "Update"]),
    fetch(&["WebFetch", "mcp__fetch__fetch", "mcp__workspace__web_fetch"]),
    search(&["WebSearch"]),
];

/// Four other agents run the hooks in Claude Code's settings, with their own tools and replies.
fn borrower(payload: &Payload<'_>) -> Option<&'static Agent> {
    let tool = payload.text(Key::Tool);
    // Claude Code's own tools start with a capital, or with `mcp__`.
    let is_foreign = tool.starts_with(char::is_lowercase) && !tool.starts_with("mcp__");
    if let Some(grok) = own_replies::grok(payload) {
        Some(grok)
    } else if payload.has("cursor_version") {
        Some(&CURSOR)
    } else if is_foreign && payload.has("timestamp") {
        Some(&VSCODE)
    } else {
        (is_foreign && DEVIN.knows(&tool) && !payload.has("transcript_path")).then_some(&DEVIN)
    }
}

/// The Codex CLI, app and editor extension.
pub const CODEX: Agent = Agent {
    id: "codex",
    source_agent: "codex",
    display_name: "Codex",
    documentation: "https://learn.chatgpt.com/docs/hooks",
    setup: &setup::CODEX,
    verified_with: Some("0.177.3"),
    config_dir: &setup::CODEX.folder,
    hooks: &[
        SESSION_START,
        PROMPT,
        PRE_TOOL.matching(ANY),
        PERMISSION_REQUEST.matching(ANY),
        POST_TOOL.matching(ANY),
        SUBAGENT_START,
        SUBAGENT_STOP,
        STOP,
        // Codex allows this one no longer.
        SESSION_END.within(3),
    ],
    layout: Layout { places: &[(Key::Reason, &["tool_input.description"])], ..Layout::USUAL },
    dialect: Dialect::Claude,
    notice: SYSTEM_MESSAGE,
    stops_prompts: true,
    replacer: Some(Replacer::Codex),
    tools: &[
        // Hooks hear of every shell under this name.
        shell(&["Bash"]).on_windows(POWERSHELL),
        shell(&["shell_command", "exec_command"]).runs_in(&["workdir"]).on_windows(POWERSHELL),
        shell(&["shell", "local_shell", "powershell"]).runs_in(&["workdir", "working_directory"]),
        keystrokes(&["write_stdin"], &["chars"]),
        read(&["read_file", "view_image"]),
        browse(&["list_dir", "grep_files"]),
        write(&["create_file", "edit_file"]),
        patch(&["apply_patch"]),
        fetch(&["mcp__fetch__fetch"]),
        fetch(&["web_search_call"])
            .when("type", &["open_page", "find_in_page"])
            .or(Absent::Means("")),
        search(&["web_search_call", "web_search"]).or(Absent::Means("")),
    ],
    ..USUAL
};

/// Factory's Droid.
pub const FACTORY: Agent = Agent {
    id: "factory",
    aliases: &["droid"],
    source_agent: "factory",
    display_name: "Factory Droid",
    documentation: "https://docs.factory.ai/reference/hooks-reference",
    setup: &setup::FACTORY,
    config_dir: &setup::FACTORY.folder,
    hooks: &[
        SESSION_START,
        PROMPT,
        PRE_TOOL,
        POST_TOOL,
        SUBAGENT_STOP.within(45),
        STOP,
        SESSION_END,
    ],
    dialect: Dialect::Claude,
    notice: SYSTEM_MESSAGE,
    tools: &[
        shell(&["Execute"]),
        read(&["Read"]),
        Tool::new(Kind::Read, &["Grep", "Glob", "LS"], &["path", "folder", "directory_path"])
            .or(Absent::Means(".")),
        write(&["Edit", "MultiEdit", "Create"]),
        patch(&["ApplyPatch"]),
        fetch(&["FetchUrl"]),
        search(&["WebSearch"]),
    ],
    mcp_names: &[McpName::Joined("", "___")],
    ..USUAL
};
