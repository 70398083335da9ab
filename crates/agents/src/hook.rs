//! The moments at which an agent starts Picket; start at [`Phase`].

use std::time::Duration;

use picket_event::words;

use crate::{Agent, Tool};

words! {
    /// A moment in a session, spelt as the `EVENT` of `picket hook EVENT`.
    pub enum Phase {
        SessionStart = "session-start",
        PromptSubmit = "prompt-submit",
        PreTool = "pre-tool",
        PermissionRequest = "permission-request",
        PermissionDenied = "permission-denied",
        PostTool = "post-tool",
        Stop = "stop",
        SessionEnd = "session-end",
    }
}

/// How long a generated plugin waits for a hook: `RUN_MS` in its runtime.
const PLUGIN_SECONDS: u32 = 7;

/// Further spellings of `EVENT` that hold for every agent.
const ALIASES: &[Hook] = &[
    Hook::new("assistant", Phase::Stop),
    Hook::new("permission-result", Phase::PermissionRequest),
];

impl Phase {
    /// Whether the reply can stop an action, in every agent. For the others, see [`Agent::obeys`].
    pub const fn can_block(self) -> bool {
        matches!(self, Self::PreTool)
    }
}

/// One of an agent's hooks.
#[derive(Clone, Copy, Debug)]
pub struct Hook {
    /// The agent's own name for the moment.
    pub native: &'static str,
    pub phase: Phase,
    /// The pattern that selects every tool, for an agent that needs one.
    pub matcher: Option<&'static str>,
    pub timeout_seconds: u32,
    /// The one kind of tool that the hook is about. Its payloads need not name a tool.
    pub(crate) tool: Option<&'static Tool>,
}

impl Hook {
    /// A hook with no matcher and the usual timeout of its phase.
    pub(crate) const fn new(native: &'static str, phase: Phase) -> Self {
        let timeout_seconds = match phase {
            Phase::PromptSubmit => 30,
            Phase::Stop => 45,
            _ => 10,
        };
        Self { native, phase, matcher: None, timeout_seconds, tool: None }
    }

    pub(crate) const fn matching(self, matcher: &'static str) -> Self {
        Self { matcher: Some(matcher), ..self }
    }

    pub(crate) const fn within(self, timeout_seconds: u32) -> Self {
        Self { timeout_seconds, ..self }
    }

    pub(crate) const fn about(self, tool: &'static Tool) -> Self {
        Self { tool: Some(tool), ..self }
    }

    /// The `EVENT` to install it with: its phase, unless its own name says more.
    pub const fn event(&self) -> &'static str {
        if self.tool.is_some() { self.native } else { self.phase.as_str() }
    }
}

impl From<Phase> for Hook {
    fn from(phase: Phase) -> Self {
        Self::new(phase.as_str(), phase)
    }
}

impl Agent {
    /// The hook that an `EVENT` argument means: the agent's own name or Picket's, in any case,
    /// with or without the agent's id in front (`claude-pre-tool`).
    pub fn hook(&self, event: &str) -> Option<Hook> {
        let event = match event.split_once('-') {
            Some((id, rest)) if id.eq_ignore_ascii_case(self.id) => rest,
            _ => event,
        };
        let theirs = self.hooks.iter().chain(self.other_hooks).chain(ALIASES).copied();
        let ours = Phase::ALL.iter().copied().map(Hook::from);
        theirs.chain(ours).find(|hook| hook.native.eq_ignore_ascii_case(event))
    }

    /// Whether the reply in this phase can stop or change anything, so that `--enforce` matters.
    pub fn obeys(&self, phase: Phase) -> bool {
        match phase {
            Phase::PromptSubmit => self.stops_prompts,
            Phase::PostTool => self.replacer.is_some(),
            _ => phase.can_block(),
        }
    }

    /// How long it is sure to wait for the reply. An `EVENT` that is a phase does not say which of
    /// the installed hooks is calling, so the least patient one counts.
    pub fn patience(&self, hook: Hook) -> Duration {
        let installed = self.hooks.iter().filter(|it| it.phase == hook.phase);
        let seconds = installed.map(|it| it.timeout_seconds).min().unwrap_or(hook.timeout_seconds);
        let most = if self.setup.is_plugin() { PLUGIN_SECONDS } else { seconds };
        Duration::from_secs(seconds.min(most).into())
    }

    /// The phase of [`hook`](Self::hook).
    pub fn phase(&self, event: &str) -> Option<Phase> {
        self.hook(event).map(|hook| hook.phase)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{AGENTS, CLAUDE, CODEX, COPILOT, GEMINI, HERMES, VSCODE};

    #[test]
    fn an_event_has_several_spellings() {
        for event in ["pre-tool", "PRE-TOOL", "PreToolUse", "pretooluse", "claude-pre-tool"] {
            assert_eq!(CLAUDE.phase(event), Some(Phase::PreTool), "{event}");
        }
        for (agent, event, phase) in [
            (&CLAUDE, "assistant", Phase::Stop),
            (&CLAUDE, "SubagentStop", Phase::SessionEnd),
            (&CODEX, "codex-permission-request", Phase::PermissionRequest),
            (&GEMINI, "gemini-post-tool", Phase::PostTool),
            (&GEMINI, "beforeagent", Phase::PromptSubmit),
            (&HERMES, "hermes-permission-result", Phase::PermissionRequest),
            (&COPILOT, "UserPromptSubmit", Phase::PromptSubmit),
            (&COPILOT, "stop", Phase::Stop),
            (&VSCODE, "stop", Phase::SessionEnd),
        ] {
            assert_eq!(agent.phase(event), Some(phase), "{event}");
        }
        for event in ["", "pre", "claude-", "codex-pre-tool"] {
            assert_eq!(CLAUDE.phase(event), None, "{event}");
        }
    }

    #[test]
    fn a_hook_has_the_time_that_it_was_installed_with_or_that_its_plugin_gives_it() {
        let seconds = |agent: &Agent, event| agent.patience(agent.hook(event).unwrap()).as_secs();
        assert_eq!([seconds(&CLAUDE, "pre-tool"), seconds(&GEMINI, "pre-tool")], [10, 5]);
        assert_eq!([seconds(&CODEX, "session-end"), seconds(&crate::PI, "stop")], [3, 7]);
        let runtime = include_str!("generated/js/runtime.js");
        assert!(runtime.contains(&format!("const RUN_MS = {PLUGIN_SECONDS}000;")));
    }

    #[test]
    fn every_hook_is_understood_under_both_names() {
        for agent in AGENTS {
            for hook in agent.hooks.iter().chain(agent.other_hooks) {
                assert_eq!(agent.phase(hook.native), Some(hook.phase), "{}", agent.id);
                // VS Code's entries are installed under Copilot's name.
                let installed = if agent.id == VSCODE.id { &COPILOT } else { agent };
                assert_eq!(installed.phase(hook.event()), Some(hook.phase), "{}", agent.id);
            }
        }
    }
}
