//! The columns of the agent table; start at [`Agent`].

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::setup::{Folder, Setup};
use crate::{AGENTS, Dialect, Hook, Layout, McpName, Quiet, Replacer, Tool};

/// One coding agent.
#[derive(Debug)]
pub struct Agent {
    /// The value of `--agent`.
    pub id: &'static str,
    /// Other values of `--agent` that mean this agent.
    pub aliases: &'static [&'static str],
    /// The value of `event.source_agent`.
    pub source_agent: &'static str,
    pub display_name: &'static str,
    /// The vendor's description of its hooks.
    pub documentation: &'static str,
    /// The version of the real client that the row was verified against. Without one, the row
    /// rests on what the vendor publishes.
    pub verified_with: Option<&'static str>,
    /// Where it keeps its settings and history, which is mostly where its hooks go.
    pub config_dir: &'static Folder,
    /// Where and how its hooks are installed.
    pub setup: &'static Setup,
    /// The hooks to install.
    pub hooks: &'static [Hook],
    /// Hooks that are understood, but would only repeat what the installed ones report.
    pub other_hooks: &'static [Hook],
    /// How its payloads differ from the usual ones.
    pub layout: Layout,
    pub dialect: Dialect,
    pub quiet: Quiet,
    /// The member of a reply that the person is shown and the model is not.
    pub notice: Option<&'static str>,
    /// Whether the agent's own prompt is known to deny when nobody is there to answer it.
    pub can_ask: bool,
    /// Whether its prompt hook obeys `decision: block`.
    pub stops_prompts: bool,
    /// How its post-tool hook replaces a result, if it can.
    pub replacer: Option<Replacer>,
    /// The tools that are more than a `tool.call`.
    pub tools: &'static [Tool],
    /// How it names an MCP server's tools, besides `mcp__SERVER__TOOL`.
    pub mcp_names: &'static [McpName],
}

/// Looks up an environment variable. The caller supplies it, so that tests never see the real ones.
pub type Environment<'a> = &'a dyn Fn(&str) -> Option<OsString>;

impl Agent {
    /// The agent with this id or alias, in any case.
    pub fn named(name: &str) -> Option<&'static Self> {
        let is_name = |known: &str| known.eq_ignore_ascii_case(name);
        AGENTS
            .iter()
            .copied()
            .find(|agent| is_name(agent.id) || agent.aliases.iter().copied().any(is_name))
    }

    /// Its configuration folder, which is there once this user has run it.
    pub fn folder(&self, home: &Path, environment: Environment<'_>) -> PathBuf {
        self.config_dir.moved(environment).unwrap_or_else(|| home.join(self.config_dir.in_home()))
    }
}

#[cfg(test)]
mod tests {
    use picket_event::SOURCE_AGENTS;

    use super::*;

    #[test]
    fn every_row_is_found_by_each_of_its_names() {
        for agent in AGENTS {
            assert!(SOURCE_AGENTS.contains(&agent.source_agent));
            for name in agent.aliases.iter().chain([&agent.id]) {
                assert_eq!(Agent::named(&name.to_uppercase()).unwrap().id, agent.id);
            }
        }
        assert!(Agent::named("clod").is_none());
    }
}
