//! Finds the server and the tool in the name that an agent gives an MCP tool; see [`McpName`].

use picket_event::{Event, EventType, Text};

use crate::Agent;

/// A way of joining a server's name and a tool's.
#[derive(Clone, Copy, Debug)]
pub enum McpName {
    /// A prefix, the server, a separator and the tool. Without a prefix, it holds for every name
    /// that has the separator and is not among the agent's own tools.
    Joined(&'static str, &'static str),
    /// `SERVER-TOOL`, where a server's name often has hyphens and a tool's underscores.
    Hyphenated,
    /// `mcp:TOOL`, in any case, which does not name the server.
    ToolOnly,
}

impl McpName {
    pub(crate) const USUAL: Self = Self::Joined("mcp__", "__");

    /// The server and the tool. Where a name can be cut in several places the tool gets the longer
    /// part, since its words say what it does.
    fn split(self, name: &str) -> Option<(&str, &str)> {
        let parts = match self {
            Self::Joined(prefix, separator) => name.strip_prefix(prefix)?.split_once(separator),
            Self::Hyphenated => {
                let before_underscore =
                    name.split_once('_').and_then(|(start, _)| start.rfind('-'));
                before_underscore
                    .or_else(|| name.find('-'))
                    .map(|at| (&name[..at], &name[at + 1..]))
            }
            Self::ToolOnly => {
                let (prefix, tool) = name.split_once(':')?;
                prefix.eq_ignore_ascii_case("mcp").then_some(("", tool))
            }
        };
        parts.filter(|(_, tool)| !tool.is_empty())
    }

    /// Sets `mcp_server` and `mcp_tool`, if `tool_name` has this form.
    pub(crate) fn apply(self, event: &mut Event<'_>) -> bool {
        let owned = |part: &str| Text::from(part.to_owned());
        let parts = match &event.tool_name {
            Text::Borrowed(name) => self.split(name).map(|(a, b)| (a.into(), b.into())),
            Text::Owned(name) => self.split(name).map(|(a, b)| (owned(a), owned(b))),
        };
        parts.map(|parts| (event.mcp_server, event.mcp_tool) = parts).is_some()
    }
}

impl Agent {
    /// Gives a `tool.call` or `tool.result` the server and tool that its `tool_name` has in one of
    /// this agent's own forms. [`describe_action`](Self::describe_action) does so by itself.
    pub fn name_mcp_tool(&self, event: &mut Event<'_>) {
        if matches!(event.event_type, EventType::ToolCall | EventType::ToolResult)
            && event.mcp_tool.is_empty()
            && !self.mcp_names.is_empty()
            && !self.knows(&event.tool_name)
        {
            _ = self.mcp_names.iter().any(|form| form.apply(event));
        }
    }
}
