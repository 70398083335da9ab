//! Turns a tool's name and input into the most specific events; start at
//! [`Agent::describe_action`].
//!
//! Hooks and transcripts both come through here, so a rule that finds a call in a scan also stops
//! it live.

mod diff;
mod plan;

use picket_event::{Actor, Body, Confidence, Event, EventType, Text, tag, text};

use self::plan::Plan;
use crate::json::Json;
use crate::{Agent, McpName};

/// How many files, commands or URLs of one call become events.
pub const MAX_TARGETS: usize = 1024;
/// How much `tool_input` the events after a call's first may have between them. Each repeats it,
/// and a rule that reads it does so once for each.
const REPEATED_INPUT_BYTES: usize = 64 << 20;

const PATCH_TAG: &str = "patch_apply_requested";
const TRUNCATED_TAG: &str = "hook_paths_truncated";

type Names = &'static [&'static str];

/// Tools that do the same thing and take the same arguments.
#[derive(Debug)]
pub struct Tool {
    pub(crate) kind: Kind,
    /// Matched in any case.
    pub(crate) names: Names,
    /// The arguments that may hold targets: commands, paths, URLs or a query. One that holds a
    /// list or an object is searched for the same keys.
    pub(crate) keys: Names,
    absent: Absent,
    /// An argument, and the values that it must have for this row to apply.
    condition: Option<(&'static str, Names)>,
    /// The arguments that say where a command runs. Only those that the tool obeys are listed,
    /// since any other could name a harmless folder in place of the real one.
    folder: Names,
    /// The arguments that name the file in which a download is saved.
    saved_as: Names,
    /// What to call a shell tool on Windows, where its own name would pick the wrong language.
    windows_name: Option<&'static str>,
    /// How the tool's input spells the key that ends a line, if not as a line break.
    enter_key: Option<&'static str>,
}

/// What a tool does with its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    /// Runs a command. A list is its words.
    Command,
    /// Runs each command of a list.
    Commands,
    Read,
    Write,
    Delete,
    /// Writes and deletes the files that a patch names.
    Patch,
    Fetch,
    /// Fetches the URLs in a sentence.
    FetchMentioned,
    Search,
    /// Starts the sub-agent that the target names.
    Delegate,
    /// Calls the MCP tool that the target names.
    Mcp,
    /// Nothing that rules know of. The row says that the tool is the agent's own.
    Other,
}

/// What it means when a call names no target.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Absent {
    Unreadable,
    /// The tool has this default.
    Means(&'static str),
    /// The tool is being used for something else.
    PlainCall,
}

/// Whether to work out `diff_sha256` and `diff_bytes`, which means decoding all that is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Diffs {
    Hash,
    Skip,
}

/// The part of a tool call that is missing or of a type that makes no sense. Rules cannot see what
/// such a call would do, so it must not pass as clean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum Unreadable {
    #[error("the tool call has no readable tool name")]
    Name,
    #[error("the tool call has no readable `{0}`")]
    Argument(&'static str),
    #[error("the tool call names more than {MAX_TARGETS} files, commands or URLs")]
    TooMany,
    #[error("the agent sent only the start of the tool call's input")]
    CutShort,
}

impl Unreadable {
    /// Whether the call is too large, which is no fault of its form.
    pub const fn is_limit(self) -> bool {
        matches!(self, Self::TooMany | Self::CutShort)
    }
}

impl Agent {
    /// Makes `event` the request to run tool `name` on `input`. If the call has several targets,
    /// as a patch or a list of commands may, `event` gets the first and `more` an event for each of
    /// the others; their ids then end in `-1`, `-2` and so on. Together they are one action.
    ///
    /// The events are valid even if the call is unreadable, so that rules on `tool_name` and
    /// `tool_input` still see it.
    pub fn describe_action<'a>(
        &self,
        event: &mut Event<'a>,
        name: Text<'a>,
        input: Json<'a>,
        diffs: Diffs,
        more: &mut Vec<Event<'a>>,
    ) -> Result<(), Unreadable> {
        event.tool_name = name;
        self.describe_as(None, event, input, diffs, more)
    }

    /// Makes `event` the result of a call of tool `name` that was an event of type `request`.
    pub fn describe_result<'a>(
        event: &mut Event<'a>,
        request: EventType,
        name: Text<'a>,
        result: Json<'a>,
        failed: bool,
    ) {
        event.actor = Some(Actor::Tool);
        event.tool_result = Body::payload(result.raw());
        event.tool_name = name;
        if request == EventType::CommandExec {
            event.event_type = EventType::CommandResult;
        } else {
            event.event_type = EventType::ToolResult;
            McpName::USUAL.apply(event);
        }
        if failed {
            event.tags.push(tag::TOOL_ERROR.into());
        }
    }

    /// Describes a call of `tool`, or else of the one that `event` names.
    pub(crate) fn describe_as<'a>(
        &self,
        tool: Option<&Tool>,
        event: &mut Event<'a>,
        input: Json<'a>,
        diffs: Diffs,
        more: &mut Vec<Event<'a>>,
    ) -> Result<(), Unreadable> {
        event.event_type = EventType::ToolCall;
        event.actor = Some(Actor::Assistant);
        if tool.is_none_or(|tool| tool.kind == Kind::Other) {
            McpName::USUAL.apply(event);
        }
        // Some agents pass the arguments as a string of JSON.
        let encoded = input.text();
        let plan = if let Some(decoded) = Json::parse(&encoded).ok().filter(|it| it.is_object()) {
            event.tool_input = Body::payload(decoded.raw().to_owned());
            self.plan(tool, event, decoded, diffs).map(Plan::into_owned)
        } else {
            event.tool_input = Body::payload(input.raw());
            self.plan(tool, event, input, diffs)
        };
        match plan {
            Some(plan) => plan.apply(event, more),
            None if event.tool_name.is_empty() => {
                event.confidence = Confidence::Low;
                Err(Unreadable::Name)
            }
            None => {
                self.name_mcp_tool(event);
                Ok(())
            }
        }
    }

    fn plan<'a>(
        &self,
        tool: Option<&Tool>,
        event: &Event<'_>,
        arguments: Json<'a>,
        diffs: Diffs,
    ) -> Option<Plan<'a>> {
        let applies = |tool: &&Tool| tool.is_named(&event.tool_name) && tool.holds_for(arguments);
        Some(Plan::of(tool.or_else(|| self.tools.iter().find(applies))?, arguments, diffs))
    }

    /// Whether the table has a tool of this name.
    pub fn knows(&self, name: &str) -> bool {
        self.tools.iter().any(|tool| tool.is_named(name))
    }
}

/// The code in the text that reports a failed command, which starts `Exit code 3`.
pub fn exit_code_in(error: Json<'_>) -> Option<i64> {
    let rest = error.raw().strip_prefix("\"Exit code ")?;
    rest[..rest.find(['\\', '"'])?].parse().ok()
}

impl Tool {
    pub(crate) const fn new(kind: Kind, names: Names, keys: Names) -> Self {
        Self {
            kind,
            names,
            keys,
            absent: Absent::Unreadable,
            condition: None,
            folder: &[],
            saved_as: &[],
            windows_name: None,
            enter_key: None,
        }
    }

    pub(crate) const fn or(self, absent: Absent) -> Self {
        Self { absent, ..self }
    }

    pub(crate) const fn when(self, argument: &'static str, values: Names) -> Self {
        Self { condition: Some((argument, values)), ..self }
    }

    pub(crate) const fn enters_with(self, key: &'static str) -> Self {
        Self { enter_key: Some(key), ..self }
    }

    pub(crate) const fn runs_in(self, folder: Names) -> Self {
        Self { folder, ..self }
    }

    pub(crate) const fn saving(self, saved_as: Names) -> Self {
        Self { saved_as, ..self }
    }

    pub(crate) const fn on_windows(self, name: &'static str) -> Self {
        Self { windows_name: Some(name), ..self }
    }

    fn is_named(&self, name: &str) -> bool {
        self.names.iter().any(|known| known.eq_ignore_ascii_case(name))
    }

    fn holds_for(&self, arguments: Json<'_>) -> bool {
        self.condition.is_none_or(|(key, values)| values.contains(&&*arguments.get(&[key]).text()))
    }
}

impl Kind {
    pub(crate) const fn is_command(self) -> bool {
        matches!(self, Self::Command | Self::Commands)
    }

    fn apply<'a>(self, event: &mut Event<'a>, target: Text<'a>) {
        event.event_type = match self {
            Self::Command | Self::Commands => EventType::CommandExec,
            Self::Read => EventType::FileRead,
            Self::Write | Self::Patch => EventType::FileWrite,
            Self::Delete => EventType::FileDelete,
            Self::Fetch | Self::FetchMentioned | Self::Search => EventType::NetworkIndicator,
            Self::Delegate | Self::Mcp | Self::Other => EventType::ToolCall,
        };
        match self {
            Self::Command | Self::Commands => {
                event.command = target;
                // A shell may be named like an MCP tool, but a command has neither field.
                (event.mcp_server, event.mcp_tool) = Default::default();
            }
            Self::Read | Self::Write | Self::Delete | Self::Patch => {
                event.file_path = text::slashed(target);
            }
            Self::Fetch | Self::FetchMentioned => set_url(event, target),
            Self::Search => {
                event.tags.push(tag::NETWORK.into());
                event.content_preview = text::preview(&target).into();
            }
            Self::Delegate => event.sub_agent = target,
            Self::Mcp => event.mcp_tool = target,
            Self::Other => {}
        }
    }
}

/// Gives a `network.indicator` its target, which is a `url` only if it is HTTP and has a host.
pub fn set_url<'a>(event: &mut Event<'a>, target: Text<'a>) {
    event.tags.push(tag::NETWORK.into());
    event.content_preview = text::preview(&target).into();
    let url = target.trim();
    if has_web_host(url) {
        event.url = if url.len() == target.len() { target } else { url.to_owned().into() };
    }
}

fn has_web_host(url: &str) -> bool {
    let Some((scheme, rest)) = url.split_once("://") else { return false };
    let authority = rest.split(['/', '?', '#']).next().unwrap_or(rest);
    let host = authority.rsplit('@').next().unwrap_or(authority);
    ["http", "https"].iter().any(|web| scheme.eq_ignore_ascii_case(web))
        && !(host.is_empty() || host.starts_with(':'))
}

#[cfg(test)]
mod tests;
