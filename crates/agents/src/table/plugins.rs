//! Agents that load a generated plugin, which sends the usual payload and obeys the reply.
//!
//! A hook's own name is that of the plugin's callback.

use picket_event::{Confidence, EventType};

use super::*;
use crate::layout::{Key, Payload};
use crate::{Decoded, Diffs, McpName};

/// The plugin shows this to the person, and passes on only the refusal.
const NOTICE: Option<&str> = Some("notice");

/// The `OpenCode` CLI and app.
pub const OPENCODE: Agent = Agent {
    id: "opencode",
    source_agent: "opencode",
    display_name: "OpenCode",
    documentation: "https://opencode.ai/docs/plugins/",
    setup: &setup::OPENCODE,
    verified_with: Some("1.19.5"),
    config_dir: &setup::OPENCODE.folder,
    hooks: &[
        Hook::new("session.created", Phase::SessionStart),
        Hook::new("chat.message", Phase::PromptSubmit),
        Hook::new("tool.execute.before", Phase::PreTool),
        Hook::new("tool.execute.after", Phase::PostTool),
        Hook::new("message.updated", Phase::Stop),
        Hook::new("session.deleted", Phase::SessionEnd),
    ],
    layout: Layout {
        places: &[(Key::ExitCode, &["metadata.exit", "metadata.exitCode", "metadata.exit_code"])],
        ..Layout::USUAL
    },
    dialect: Dialect::Pi,
    notice: NOTICE,
    replacer: Some(Replacer::Plugin),
    tools: &[
        // On Windows it starts PowerShell or Git Bash, whichever it finds.
        shell(&["bash"]).runs_in(&["workdir"]).on_windows("shell"),
        shell(&["shell"]).runs_in(&["workdir"]),
        // These, `send_file` and the notebook tools are Kilo's.
        shell(&["background_process", "interactive_terminal"])
            .runs_in(&["workdir"])
            .or(Absent::PlainCall),
        read(&["read", "notebook_read", "send_file"]),
        browse(&["glob", "grep", "list"]),
        write(&["write", "edit", "multiedit", "notebook_edit"]),
        patch(&["apply_patch", "patch"]),
        fetch(&["webfetch", "fetch"]),
        search(&["websearch", "search", "codesearch", "code"]),
        delegate(&["task"], &["subagent_type"]),
        other(&["plan_enter", "plan_exit", "codebase_search", "semantic_search"]),
    ],
    mcp_names: &[McpName::ToolOnly, McpName::Joined("", "_")],
    ..USUAL
};

/// Kilo Code, a fork of [`OPENCODE`].
pub const KILO: Agent = Agent {
    id: "kilo",
    source_agent: "kilo",
    display_name: "Kilo Code",
    documentation: "https://kilo.ai/docs/automate/extending/plugins",
    setup: &setup::KILO,
    verified_with: None,
    config_dir: &setup::KILO.folder,
    ..OPENCODE
};

/// The Pi coding agent.
pub const PI: Agent = Agent {
    id: "pi",
    source_agent: "pi",
    display_name: "Pi",
    documentation: "https://github.com/earendil-works/pi/blob/main/packages/coding-agent/docs/extensions.md",
    setup: &setup::PI,
    verified_with: Some("0.73.1"),
    config_dir: &setup::PI.folder,
    hooks: &[
        Hook::new("session_start", Phase::SessionStart),
        Hook::new("before_agent_start", Phase::PromptSubmit),
        Hook::new("tool_call", Phase::PreTool),
        Hook::new("tool_result", Phase::PostTool),
        Hook::new("message_end", Phase::Stop),
        Hook::new("session_shutdown", Phase::SessionEnd),
    ],
    layout: Layout { exit_code_after: Some("Command exited with code "), ..Layout::USUAL },
    dialect: Dialect::Pi,
    notice: NOTICE,
    replacer: Some(Replacer::Plugin),
    tools: &[
        shell(&["bash", "powershell"]),
        read(&["read"]),
        browse(&["grep", "find", "ls"]),
        write(&["write", "edit"]),
        // These are OpenClaw's. Away from its folder, its transcript cannot be told from Pi's.
        shell(&["exec"]).or(Absent::PlainCall),
        patch(&["apply_patch"]),
        fetch(&["web_fetch"]),
    ],
    mcp_names: &[McpName::ToolOnly],
    ..USUAL
};

/// The Amp CLI.
pub const AMP: Agent = Agent {
    id: "amp",
    source_agent: "amp",
    display_name: "Amp",
    documentation: "https://ampcode.com/manual/plugin-api",
    setup: &setup::AMP,
    config_dir: &setup::AMP.folder,
    hooks: &[
        Hook::new("session.start", Phase::SessionStart),
        Hook::new("agent.start", Phase::PromptSubmit),
        Hook::new("tool.call", Phase::PreTool),
        Hook::new("tool.result", Phase::PostTool),
        Hook::new("agent.end", Phase::Stop),
    ],
    dialect: Dialect::Amp,
    notice: NOTICE,
    // A handler has to return an action, and this one only means that the plugin has no objection.
    quiet: Quiet::Json(&[(Phase::PreTool, r#"{"action":"allow"}"#)]),
    tools: &[
        shell(&["Bash"]).runs_in(&["cwd"]),
        shell(&["shell_command"]).runs_in(&["workdir"]),
        read(&["Read"]),
        read(&["view_media"]).or(Absent::PlainCall),
        browse(&["finder", "Grep", "glob"]),
        write(&["create_file", "edit_file", "undo_edit"]),
        patch(&["apply_patch"]),
        fetch(&["read_web_page"]),
        search(&["web_search"]),
    ],
    mcp_names: &[McpName::ToolOnly],
    ..USUAL
};

/// The `OpenClaw` gateway.
pub const OPENCLAW: Agent = Agent {
    id: "openclaw",
    source_agent: "openclaw",
    display_name: "OpenClaw",
    documentation: "https://docs.openclaw.ai/plugins/hooks",
    setup: &setup::OPENCLAW,
    config_dir: &setup::OPENCLAW.folder,
    hooks: &[
        Hook::new("session_start", Phase::SessionStart),
        Hook::new("message_received", Phase::PromptSubmit),
        Hook::new("llm_input", Phase::PromptSubmit),
        Hook::new("before_tool_call", Phase::PreTool),
        Hook::new("after_tool_call", Phase::PostTool),
        Hook::new("subagent_spawned", Phase::SessionStart),
        Hook::new("subagent_ended", Phase::SessionEnd),
        Hook::new("llm_output", Phase::Stop),
        Hook::new("message_sent", Phase::Stop),
        Hook::new("session_end", Phase::SessionEnd),
    ],
    layout: Layout {
        places: &[(Key::ExitCode, &["details.exitCode"])],
        mend: mend_openclaw,
        ..Layout::USUAL
    },
    dialect: Dialect::OpenClaw,
    notice: NOTICE,
    tools: &[
        shell(&["exec", "bash", "shell"]).runs_in(&["workdir"]).or(Absent::PlainCall),
        keystrokes(&["process"], &["data", "literal", "text"]),
        keystrokes(&["terminal"], &["data"]),
        read(&["read", "FileRead"]),
        write(&["write", "edit", "FileWrite", "FileEdit"]),
        patch(&["apply_patch"]),
        fetch(&["web_fetch", "WebFetch"]),
        browser(&["browser"]),
        search(&["web_search", "WebSearch"]),
    ],
    mcp_names: &[McpName::ToolOnly],
    ..USUAL
};

fn mend_openclaw<'a>(payload: &Payload<'a>, decoded: &mut Decoded<'a>) {
    use_derived_paths(payload, decoded);
    // In code mode `exec` runs a program, and repeats its text as the `command`. Only the gateway's
    // word for that counts, since the model could add `code` to a shell command.
    let is_code = payload.at("tool_kind").text() == "code_mode_exec";
    let boundary = payload.at("boundary").text();
    for event in &mut decoded.events {
        if is_code && event.event_type == EventType::CommandExec {
            (event.event_type, event.command) = (EventType::ToolCall, "".into());
        }
        if matches!(&*boundary, "transport" | "model") {
            event.tags.push(format!("openclaw_{boundary}_boundary").into());
        }
    }
}

/// For a patch that names no file to Picket, there are the paths that the gateway found in it.
fn use_derived_paths<'a>(payload: &Payload<'a>, decoded: &mut Decoded<'a>) {
    const DERIVED: Tool = Tool::new(Kind::Write, &[], &["derived_paths"]);
    if let [event] = &mut decoded.events[..]
        && event.event_type == EventType::FileWrite
        && event.file_path.is_empty()
        && payload.has("derived_paths.0")
    {
        let (input, mut more) = (event.tool_input.clone(), Vec::new());
        event.confidence = Confidence::Medium;
        let outcome =
            OPENCLAW.describe_as(Some(&DERIVED), event, payload.whole, Diffs::Skip, &mut more);
        decoded.unreadable = outcome.err();
        decoded.events.append(&mut more);
        decoded.events.iter_mut().for_each(|event| event.tool_input = input.clone());
    }
}
