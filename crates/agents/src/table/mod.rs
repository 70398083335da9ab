//! The rows; start at [`AGENTS`].
//!
//! They are grouped by the protocol that an agent speaks. A row lists only how it differs from
//! [`USUAL`], and a quirk is a named function beside it.

#![cfg_attr(not(test), expect(clippy::wildcard_imports, reason = "rows use this module's words"))]

mod claude;
mod cline;
mod copilot;
mod editors;
mod exit_code;
mod google;
mod own_replies;
mod plugins;
#[cfg(test)]
mod tests;

pub use claude::{CLAUDE, CODEX, FACTORY};
pub use cline::CLINE;
pub use copilot::{COPILOT, VSCODE};
pub use editors::{CURSOR, WINDSURF};
pub use exit_code::{AUGGIE, CRUSH, GOOSE, JUNIE, KIMI, KIRO, OPENHANDS};
pub use google::{ANTIGRAVITY, GEMINI, QWEN};
pub use own_replies::{DEVIN, GROK, HERMES};
pub use plugins::{AMP, KILO, OPENCLAW, OPENCODE, PI};

use crate::setup::Folder;
use crate::tool::{Absent, Kind};
use crate::{Agent, Dialect, Hook, Layout, Phase, Quiet, Replacer, Tool, setup};

/// Every agent that Picket supports.
pub const AGENTS: &[&Agent] = &[
    &CLAUDE,
    &CODEX,
    &GEMINI,
    &CURSOR,
    &WINDSURF,
    &COPILOT,
    &VSCODE,
    &OPENCODE,
    &OPENCLAW,
    &ANTIGRAVITY,
    &FACTORY,
    &GROK,
    &DEVIN,
    &HERMES,
    &PI,
    &KIMI,
    &QWEN,
    &CLINE,
    &AMP,
    &AUGGIE,
    &KIRO,
    &GOOSE,
    &KILO,
    &OPENHANDS,
    &CRUSH,
    &JUNIE,
];

/// What most agents have in common. Every row has its own identity, hooks and tools.
const USUAL: Agent = Agent {
    id: "",
    aliases: &[],
    source_agent: "",
    display_name: "",
    documentation: "",
    verified_with: None,
    config_dir: &setup::USUAL.folder,
    setup: &setup::USUAL,
    hooks: &[],
    other_hooks: &[],
    layout: Layout::USUAL,
    dialect: Dialect::ExitCode,
    quiet: Quiet::Silence,
    notice: None,
    can_ask: false,
    stops_prompts: false,
    replacer: None,
    tools: &[],
    mcp_names: &[],
};

/// For an agent that is not known to accept an empty reply.
const EMPTY_OBJECT: Quiet = Quiet::Json(&[]);
const SYSTEM_MESSAGE: Option<&str> = Some("systemMessage");

// The names that Claude Code gave its hooks, which most agents have copied.
const SESSION_START: Hook = Hook::new("SessionStart", Phase::SessionStart);
const PROMPT: Hook = Hook::new("UserPromptSubmit", Phase::PromptSubmit);
const PRE_TOOL: Hook = Hook::new("PreToolUse", Phase::PreTool);
const PERMISSION_REQUEST: Hook = Hook::new("PermissionRequest", Phase::PermissionRequest);
const PERMISSION_DENIED: Hook = Hook::new("PermissionDenied", Phase::PermissionDenied);
const POST_TOOL: Hook = Hook::new("PostToolUse", Phase::PostTool);
const TOOL_FAILURE: Hook = Hook::new("PostToolUseFailure", Phase::PostTool);
const SUBAGENT_START: Hook = Hook::new("SubagentStart", Phase::SessionStart);
const SUBAGENT_STOP: Hook = Hook::new("SubagentStop", Phase::SessionEnd);
const STOP: Hook = Hook::new("Stop", Phase::Stop);
const SESSION_END: Hook = Hook::new("SessionEnd", Phase::SessionEnd);
/// The matcher for every tool, where a matcher is a regular expression.
const ANY: &str = ".*";

type Names = &'static [&'static str];

/// The shell that most agents start on Windows, whatever they call the tool.
const POWERSHELL: &str = "PowerShell";

const COMMAND: Names = &["command", "cmd", "command_line", "commandLine"];
pub(crate) const PATH: Names = &[
    "file_path",
    "path",
    "filePath",
    "notebook_path",
    "absolute_path",
    "target_file",
    "file",
    "files",
    "paths",
    "file_paths",
];
/// Where a search or a listing starts.
const FOLDER: Names = &["path", "paths", "dir_path", "directory", "target_directory", "file_path"];
const PATCH: Names = &["patch", "patchText", "patch_text", "input", "command"];
const URL: Names = &["url", "urls", "uri", "target_url", "targetUrl"];
const QUERY: Names = &["query", "search_term", "searchTerm", "objective"];

const fn shell(names: Names) -> Tool {
    Tool::new(Kind::Command, names, COMMAND)
}

/// Types into a running process, which may be a shell.
const fn keystrokes(names: Names, keys: Names) -> Tool {
    Tool::new(Kind::Command, names, keys).or(Absent::PlainCall)
}

const fn read(names: Names) -> Tool {
    Tool::new(Kind::Read, names, PATH)
}

/// Searches or lists a folder, the project's unless it is given one.
const fn browse(names: Names) -> Tool {
    Tool::new(Kind::Read, names, FOLDER).or(Absent::Means("."))
}

/// The reading use of an editor whose `command` says what to do. It goes before the writing one.
const fn view(names: Names) -> Tool {
    read(names).when("command", &["view"])
}

const fn write(names: Names) -> Tool {
    Tool::new(Kind::Write, names, PATH)
}

const fn delete(names: Names) -> Tool {
    Tool::new(Kind::Delete, names, PATH)
}

const fn patch(names: Names) -> Tool {
    Tool::new(Kind::Patch, names, PATCH)
}

const fn fetch(names: Names) -> Tool {
    Tool::new(Kind::Fetch, names, URL)
}

/// A browser, of whose actions only some go to an address.
const fn browser(names: Names) -> Tool {
    fetch(names).or(Absent::PlainCall)
}

const fn search(names: Names) -> Tool {
    Tool::new(Kind::Search, names, QUERY).or(Absent::Means(""))
}

const fn delegate(names: Names, keys: Names) -> Tool {
    Tool::new(Kind::Delegate, names, keys).or(Absent::PlainCall)
}

/// The agent's own tools whose names look like an MCP server's.
const fn other(names: Names) -> Tool {
    Tool::new(Kind::Other, names, &[])
}
