//! Makes the events of one tool call, whichever agent told of it; start at [`Call`].
//!
//! A command that ran is a `command.result`, which rules take for the action when it comes from
//! telemetry. Any other call has the type that a hook would give it, with its result on it. One that
//! was refused is the request, marked as denied, and then a `permission.denied`.

use picket_agents::json::{Cursor, Json};
use picket_agents::{AGENTS, Agent, CLAUDE, Diffs, Unreadable};
use picket_event::{Actor, Body, Decision, Event, EventType, Field, Text, tag, text};

use super::meaning::set_permission;
use super::record::lowercase;
use super::{Blind, Detail, Visit};
use crate::logs::values::quoted;

/// What a record says of a tool call. Empty means absent.
#[derive(Default)]
#[expect(clippy::struct_excessive_bools, reason = "each is a fact of its own")]
pub(super) struct Call<'a> {
    /// As the agent's hooks have it.
    pub(super) name: Text<'a>,
    pub(super) id: &'a str,
    /// JSON, which may be cut short, or plain text such as a patch.
    pub(super) input: Text<'a>,
    /// Where the record has it apart from `input`.
    pub(super) command: Text<'a>,
    /// It runs the command in `input`, whatever the agent's row says of its name.
    pub(super) is_shell: bool,
    pub(super) mcp_server: &'a str,
    pub(super) output: &'a str,
    /// The part of `output` that is worth a preview.
    pub(super) printed: &'a str,
    pub(super) failed: bool,
    pub(super) exit_code: Option<i64>,
    pub(super) duration_ms: Option<i64>,
    pub(super) decision: Option<Decision>,
    /// Why it was not run, if no other record says that it was refused.
    pub(super) refusal: Option<&'a str>,
    /// Whether the refusal is the person's, and not a hook's, a rule's or a setting's.
    pub(super) by_person: bool,
    /// It only wraps calls that have records of their own.
    pub(super) is_wrapper: bool,
    /// It is one of those.
    pub(super) is_in_script: bool,
}

/// How far a call came.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    Requested,
    Ended,
}

impl<'a> Call<'a> {
    /// A call that is allowed is left to its result. One that is refused will have none.
    pub(super) fn decided(
        mut self,
        mut event: Event<'a>,
        decision: Decision,
        reason: &'a str,
        detail: Detail,
        visit: Visit<'_>,
    ) {
        // The reason is who decided: `user_reject`, `hook`, `Config` and the like.
        self.by_person = reason.is_empty() || lowercase(reason).starts_with("user");
        if decision == Decision::Denied && !self.command.is_empty() {
            self.refusal = Some(reason);
            return self.ended(event, "", detail, visit);
        }
        let is_blocked = decision == Decision::Denied && !self.by_person;
        event.tags.extend(is_blocked.then_some(tag::BLOCKED.into()));
        (event.tool_name, event.tool_call_id) = (self.name, self.id.into());
        set_permission(&mut event, decision, reason);
        visit(&event, None);
    }

    /// `remedy` says what to do about arguments that are left out.
    pub(super) fn ended(
        self,
        mut event: Event<'a>,
        remedy: &'static str,
        detail: Detail,
        visit: Visit<'_>,
    ) {
        let Some(reason) = self.refusal else {
            return self.describe(event, Stage::Ended, remedy, detail, visit);
        };
        event.tags.extend((!self.by_person).then_some(tag::BLOCKED.into()));
        let (event_id, tool_name) =
            (format!("{}-denied", event.event_id).into(), self.name.clone());
        let mut denial =
            Event { event_id, tool_name, tool_call_id: self.id.into(), ..event.clone() };
        let refused = Self { decision: Some(Decision::Denied), ..self };
        refused.describe(event, Stage::Requested, remedy, detail, visit);
        set_permission(&mut denial, Decision::Denied, reason);
        visit(&denial, None);
    }

    pub(super) fn describe(
        &self,
        event: Event<'a>,
        stage: Stage,
        remedy: &'static str,
        detail: Detail,
        visit: Visit<'_>,
    ) {
        let mended;
        let input = match Json::parse(&self.input) {
            Ok(input) if input.is_object() || input.is_array() => input,
            _ if self.input.is_empty() => Json::default(),
            _ => {
                mended = whole_members(&self.input).unwrap_or_else(|| quoted(&self.input));
                Json::parse(&mended).unwrap_or_default()
            }
        };
        let (mut event, mut more) = (Event { tool_call_id: self.id.into(), ..event }, Vec::new());
        let mut blind = match self.request(&mut event, input, detail, &mut more) {
            Ok(()) => is_cut(&event).then_some(Blind::Cut),
            Err(Unreadable::Argument(_)) if self.input.is_empty() => Some(Blind::Hidden(remedy)),
            Err(unreadable) => Some(unreadable.into()),
        };
        // Only a `tool.call` has effects, and only a `tool.result` says that such a call has ended.
        if stage == Stage::Ended && event.event_type == EventType::ToolCall {
            let mut result = Event { event_type: EventType::ToolResult, ..event.clone() };
            if !self.input.is_empty() && !self.is_wrapper {
                self.set_decision(&mut event);
                visit(&event, blind.take());
                result.event_id.to_mut().push_str("-result");
            }
            (result.tool_input, result.file_path, result.url) = Default::default();
            event = result;
        }
        if stage == Stage::Ended {
            self.set_output(&mut event, detail);
        }
        for event in [&mut event].into_iter().chain(&mut more) {
            self.set_decision(event);
            if stage == Stage::Ended {
                self.set_outcome(event);
            }
            visit(event, blind.take());
        }
    }

    /// The call as a hook of the same agent would give it.
    fn request<'e>(
        &'e self,
        event: &mut Event<'e>,
        input: Json<'e>,
        detail: Detail,
        more: &mut Vec<Event<'e>>,
    ) -> Result<(), Unreadable> {
        let name = Text::from(&*self.name);
        if !self.command.is_empty() {
            (event.event_type, event.actor) = (EventType::CommandExec, Some(Actor::Assistant));
            (event.tool_name, event.command) = (name, Text::from(&*self.command));
            event.tool_input = Body::payload(input.raw());
            return Ok(());
        } else if self.is_shell {
            let outcome = CLAUDE.describe_action(event, "Bash".into(), input, Diffs::Skip, more);
            event.tool_name = name;
            return outcome;
        }
        // The digest of the start of some text would pass for that of the whole.
        let is_whole = || input.raw() == self.input.trim() && !self.input.contains(CUT_END);
        let is_hashed = detail.diffs && (input.is_string() || is_whole());
        let diffs = if is_hashed { Diffs::Hash } else { Diffs::Skip };
        let outcome = row(event.source_agent).describe_action(event, name, input, diffs, more);
        if !self.mcp_server.is_empty() && Field::McpServer.event_types().contains(event.event_type)
        {
            event.mcp_server = self.mcp_server.into();
            event.mcp_tool = mcp_tool(&self.name, self.mcp_server).into();
        }
        outcome
    }

    fn set_decision(&self, event: &mut Event<'_>) {
        event.decision =
            self.decision.filter(|_| Field::Decision.event_types().contains(event.event_type));
    }

    /// Only a call's first event gets it, since a patch may have a thousand.
    fn set_output(&self, event: &mut Event<'_>, detail: Detail) {
        if self.is_wrapper && !self.failed {
            return;
        }
        if detail.results && !self.output.is_empty() {
            event.tool_result = Body::payload(quoted(self.output));
        }
        if event.content_preview.is_empty() {
            event.content_preview = text::preview(self.printed).into();
        }
    }

    fn set_outcome(&self, event: &mut Event<'_>) {
        if event.event_type == EventType::CommandExec {
            event.event_type = EventType::CommandResult;
            event.exit_code = self.exit_code;
            event.duration_ms = self.duration_ms.filter(|duration| *duration >= 0);
        }
        if matches!(event.event_type, EventType::CommandResult | EventType::ToolResult) {
            event.actor = Some(Actor::Tool);
        }
        if self.failed || self.exit_code.is_some_and(|code| code != 0) {
            event.tags.push(tag::TOOL_ERROR.into());
        }
    }
}

/// Most agents without a row of their own name their tools as Claude Code does.
fn row(source_agent: &str) -> &'static Agent {
    let row = AGENTS.iter().find(|agent| agent.source_agent == source_agent);
    row.map_or(&CLAUDE, |agent| agent)
}

/// The tool's own name, without what its agent has put in front for the server.
fn mcp_tool<'a>(name: &'a str, server: &str) -> &'a str {
    let joined = name.strip_prefix("mcp_").map_or(name, |rest| rest.trim_start_matches('_'));
    let tool = joined.strip_prefix(server).and_then(|rest| rest.strip_prefix('_'));
    tool.map_or(name, |tool| tool.trim_start_matches('_'))
}

/// Claude Code keeps the start of a long argument, and adds `…[7030 chars]`.
const CUT_END: &str = " chars]";

fn is_cut(Event { command, file_path, url, .. }: &Event<'_>) -> bool {
    [command, file_path, url].iter().any(|target| {
        let start = target.strip_suffix(CUT_END);
        start.is_some_and(|it| it.trim_end_matches(|it: char| it.is_ascii_digit()).ends_with("…["))
    })
}

/// What is whole of an object whose text was cut short. A path usually comes before the content.
fn whole_members(text: &str) -> Option<String> {
    let mut end = None;
    _ = Cursor::new(text)
        .object(|_, at| at.value().map(|_| end = Some(text.len() - at.rest().len())));
    end.map(|end| format!("{}}}", &text[..end]))
}
