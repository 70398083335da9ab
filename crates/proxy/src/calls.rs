//! Makes the events of a tool call and of its result, as a hook would; start at [`describe`].

use picket_agents::json::Json;
use picket_agents::{AGENTS, Agent, CLAUDE, Diffs, Unreadable};
use picket_effects::Kind;
use picket_event::{Body, Event, EventType, Text};
use picket_sources::codex_script;
use serde_json::Value;

use crate::edit;

/// The tools whose input is JavaScript that calls other tools.
const SCRIPT_TOOLS: [&str; 2] = ["exec", "js_repl"];
/// The tool through which Qwen Code calls those that it loads late.
const WRAPPER_TOOL: &str = "tool_call";
/// A shorter placeholder is in too many texts by chance.
const PLACEHOLDER_BYTES: usize = 5;

/// A call, with its input as JSON, and those that it makes itself.
#[derive(Debug)]
pub(crate) struct Calls(Vec<(String, String)>);

impl Calls {
    /// `input` is JSON, or the text of a tool that takes none.
    pub(crate) fn of(name: &str, input: &str) -> Self {
        let input = if input.trim().is_empty() { "{}" } else { input };
        let Ok(json) = Json::parse(input).map(|it| it.members(["name", "arguments"])) else {
            let mut calls = vec![(name.to_owned(), Value::from(input).to_string())];
            if SCRIPT_TOOLS.contains(&name) {
                calls.extend(codex_script::calls(input).into_iter().map(|it| (it.tool, it.input)));
            }
            return Self(calls);
        };
        match json {
            [inner, arguments] if name == WRAPPER_TOOL && inner.is_string() => {
                Self(vec![(inner.text().into(), arguments.raw().into())])
            }
            _ => Self(vec![(name.into(), input.into())]),
        }
    }

    /// Whether the events' input is the call's own, so that a change to one is a change to the other.
    pub(crate) fn is_plain(&self, input: &str) -> bool {
        matches!(&self.0[..], [(_, own)] if own == input)
    }
}

/// One action, and what could not be read of it.
pub(crate) fn describe<'a>(
    calls: &'a Calls,
    agent: Option<&'static Agent>,
    context: &Event<'a>,
) -> (Vec<Event<'a>>, Option<Unreadable>) {
    let (mut events, mut unreadable) = (Vec::new(), None);
    for (number, (name, input)) in calls.0.iter().enumerate() {
        let mut context = context.clone();
        if number > 0 {
            context.event_id = format!("{}.{number}", context.event_id).into();
        }
        let by = |agent: &Agent| {
            let (mut first, mut all) = (context.clone(), Vec::new());
            let input = Json::parse(input).unwrap_or_default();
            let outcome =
                agent.describe_action(&mut first, name.into(), input, Diffs::Hash, &mut all);
            all.insert(0, first);
            (all, outcome.err())
        };
        // A client that does not say who it is has the tools of whichever agent knows this one.
        let known = AGENTS.iter().filter(|it| agent.is_none() && it.knows(name)).map(|it| by(it));
        let best = known
            .min_by_key(|(all, flaw)| (flaw.is_some(), all[0].event_type == EventType::ToolCall));
        let (all, flaw) = best.unwrap_or_else(|| by(agent.unwrap_or(&CLAUDE)));
        let is_computed = number > 0 && input.contains(codex_script::UNKNOWN);
        unreadable = unreadable.or(flaw).or(is_computed.then_some(Unreadable::Argument("input")));
        events.extend(all);
    }
    (events, unreadable)
}

/// The result of the call that `call` is an event of, given as the strings that it holds.
pub(crate) fn result<'a>(call: Event<'a>, context: Event<'a>, strings: &[Json<'a>]) -> Event<'a> {
    let Event { tool_call_id, tool_input, mcp_server, mcp_tool, command, .. } = call;
    let mut event = Event { tool_call_id, tool_input, mcp_server, mcp_tool, command, ..context };
    Agent::describe_result(&mut event, call.event_type, call.tool_name, Json::default(), false);
    event.tool_result = Body::whole(match strings {
        // In JSON inside a string, the `n` of a line break would pass for the start of the next word.
        [only] if only.raw().starts_with("\"{") || only.raw().starts_with("\"[") => {
            let nested = Some(only.text()).filter(|text| edit::is_nested(text));
            nested.map_or(only.raw().into(), |text| format!("[{text},{}]", only.raw()).into())
        }
        [only] => Text::from(only.raw()),
        _ => {
            format!("[{}]", strings.iter().map(|it| it.raw()).collect::<Vec<_>>().join(",")).into()
        }
    });
    event
}

/// Whether the action would write one of these placeholders into a file.
pub(crate) fn writes_back(events: &[Event<'_>], placeholders: &[String]) -> bool {
    let is_quoted = |event: &&Event<'_>| {
        let mut long = placeholders.iter().filter(|it| it.len() >= PLACEHOLDER_BYTES).peekable();
        let mut texts = Vec::new();
        if long.peek().is_some() {
            edit::all_strings(Json::parse(&event.tool_input.text).unwrap_or_default(), &mut texts);
        }
        let text = edit::lines(&texts);
        long.any(|placeholder| text.contains(placeholder))
    };
    let writes =
        |event| picket_effects::effects(event).effects.iter().any(|it| it.kind == Kind::Write);
    events.iter().filter(is_quoted).any(writes)
}
