//! Builds the events that a parser describes, or only counts them; start at [`Emitter`].
//!
//! Parsers never ask what is wanted. They describe every event, lazily, and this one place decides,
//! so skipping cannot change what the other events are or how many there are.

use std::borrow::Cow;
use std::fmt::Write;

use picket_agents::json::Json;
use picket_agents::{Agent, Diffs, Unreadable};
use picket_event::{Actor, Confidence, Decision, Event, EventType, EventTypes, Evidence, Text};

use crate::context::{Carried, Context, bounded};
use crate::denial::Permit;
use crate::format::Position;
use crate::open_calls::OpenCalls;
use crate::{Cause, Problem, Totals, Transcript, Visitor, Wanted};

/// The state of one transcript between its records.
pub(crate) struct Emitter<'t> {
    pub context: Context,
    /// Whose tools the calls name. An agent may keep the transcript of another that it drives.
    pub tools: &'static Agent,
    stamp: Stamp<'t>,
    wanted: Wanted,
    visitor: &'t mut dyn Visitor,
    calls: OpenCalls,
    /// The id that the session's start and end share, and the session's own, once it has started.
    session: Option<(String, String)>,
    totals: Totals,
}

/// Where in its record an event is.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Place<'a> {
    /// The id that the agent gave the record.
    pub record_id: Json<'a>,
    pub pointer: &'static str,
    /// The index in the list that `pointer` names, if it names one.
    pub block: Option<usize>,
}

/// What a tool call gave back.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Outcome<'a> {
    pub call_id: Json<'a>,
    pub result: Json<'a>,
    pub failed: bool,
    pub decision: Option<Permit>,
}

/// A tool call whose parts had to be worked out.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Request<'a> {
    pub id: &'a str,
    pub name: &'a str,
    pub input: Json<'a>,
    /// The part that the parser knows to be incomplete.
    pub unreadable: Option<Unreadable>,
}

/// An [`Outcome`] whose call had to be worked out.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Answer<'a> {
    pub call_id: &'a str,
    /// The type and tool of the call, if the parser knows them better than its id would tell.
    pub call: Option<(EventType, &'a str)>,
    pub result: Json<'a>,
    pub failed: bool,
    pub decision: Option<Permit>,
}

impl<'t> Emitter<'t> {
    pub(crate) fn new(file: &'t Transcript, wanted: Wanted, visitor: &'t mut dyn Visitor) -> Self {
        let path = file.path.to_string_lossy();
        Self {
            context: Context::default(),
            tools: file.format.agent,
            stamp: Stamp {
                file,
                path,
                line: 0,
                part: 0,
                id: String::new(),
                pointer: String::new(),
            },
            wanted,
            visitor,
            calls: OpenCalls::default(),
            session: None,
            totals: Totals::default(),
        }
    }

    pub(crate) fn next_line(&mut self) {
        self.stamp.line += 1;
    }

    pub(crate) fn line(&self) -> u64 {
        self.stamp.line
    }

    /// Places the events of `describe` on an earlier line.
    pub(crate) fn on_line(&mut self, line: u64, describe: impl FnOnce(&mut Self)) {
        let current = (self.stamp.line, self.stamp.part);
        (self.stamp.line, self.stamp.part) = (line, 0);
        describe(self);
        (self.stamp.line, self.stamp.part) = current;
    }

    /// Numbers the record's next events, where it gives several that are not blocks of a list.
    pub(crate) fn part(&mut self, index: usize) {
        self.stamp.part = index;
    }

    pub(crate) fn count_record(&mut self) {
        self.stamp.part = 0;
        self.totals.records += 1;
    }

    /// Reports a skipped record that held this many tool calls.
    pub(crate) fn lose(&mut self, cause: Cause, calls: u64) {
        self.stamp.part = 0;
        self.totals.lost_tool_calls += calls;
        self.report(cause);
    }

    pub(crate) fn report(&mut self, cause: Cause) {
        self.visitor.problem(self.stamp.problem(cause));
    }

    /// Starts the session if this is the first record to name one.
    pub(crate) fn start_session(&mut self, record_id: Json<'_>) {
        if self.session.is_none() && !self.context.session_id.get().is_empty() {
            let place = Place { record_id, ..Place::default() };
            let id = self.stamp.event(&self.context, place).event_id.into_owned();
            self.boundary(EventType::SessionStart, format!("{id}.start"));
            self.session = Some((id, self.context.session_id.get().to_owned()));
        }
    }

    /// Ends the session that was started.
    pub(crate) fn finish(mut self) -> Totals {
        if let Some((id, session_id)) = self.session.take() {
            self.context.session_id.set(&session_id);
            self.boundary(EventType::SessionEnd, format!("{id}.end"));
        }
        self.totals
    }

    fn boundary(&mut self, event_type: EventType, id: String) {
        self.event(event_type, Place::default(), |event| event.event_id = id.into());
    }

    /// An event from the system, to which `fill` adds what is particular.
    pub(crate) fn event<'a>(
        &'a mut self,
        event_type: EventType,
        place: Place<'_>,
        fill: impl FnOnce(&mut Event<'a>),
    ) {
        if self.wanted.has(event_type) {
            let mut event = self.stamp.event(&self.context, place);
            event.event_type = event_type;
            fill(&mut event);
            self.visitor.event(&mut event);
        } else {
            self.context.skip(self.visitor);
        }
    }

    /// A prompt, an answer or reasoning.
    pub(crate) fn message<'a>(
        &'a mut self,
        event_type: EventType,
        place: Place<'_>,
        words: impl FnOnce() -> Text<'a>,
    ) {
        if event_type != EventType::MessageReasoning || self.wanted.reasoning {
            let is_prompt = event_type == EventType::PromptUser;
            self.event(event_type, place, |event| {
                event.actor = Some(if is_prompt { Actor::User } else { Actor::Assistant });
                event.set_message(words());
            });
        }
    }

    /// A tool call, as [`request`](Self::request) takes it, whose parts are all in the record.
    pub(crate) fn call(&mut self, place: Place<'_>, id: Json<'_>, name: Json<'_>, input: Json<'_>) {
        self.request(place, &Request::new(&id.text(), &name.text(), input), |_| {});
    }

    /// A tool call, with an event for each of its targets, which `adjust` is shown. It is always
    /// read, since only that tells its type, which is returned, and whether it is readable.
    pub(crate) fn request(
        &mut self,
        place: Place<'_>,
        request: &Request<'_>,
        adjust: impl Fn(&mut Event<'_>),
    ) -> EventType {
        let Self { context, tools, stamp, wanted, visitor, calls, totals, .. } = self;
        let writes = wanted.has(EventType::FileWrite) || wanted.has(EventType::FileDelete);
        let diffs = if wanted.diffs && writes { Diffs::Hash } else { Diffs::Skip };
        let (mut first, mut more) = (stamp.event(context, place), Vec::new());
        first.tool_call_id = request.id.into();
        let outcome =
            tools.describe_action(&mut first, request.name.into(), request.input, diffs, &mut more);
        let (event_type, unreadable) = (first.event_type, outcome.err().or(request.unreadable));
        totals.tool_calls += 1;
        if wants_results(*wanted) {
            calls.open(request.id, &first.tool_name, event_type);
        }
        for event in std::iter::once(&mut first).chain(&mut more) {
            adjust(event);
            if request.unreadable.is_some() {
                event.confidence = Confidence::Low;
            }
            if wanted.has(event.event_type) {
                visitor.event(event);
            } else {
                // A command may name a folder of its own.
                visitor.skipped(&event.session_id, &event.project_path);
            }
        }
        if let Some(unreadable) = unreadable {
            self.report(Cause::UnreadableCall(unreadable));
        }
        event_type
    }

    /// The result of a call. If that was a command, `details` gives its exit code and duration.
    pub(crate) fn result(
        &mut self,
        place: Place<'_>,
        outcome: Outcome<'_>,
        details: impl FnOnce() -> [Option<i64>; 2],
    ) {
        let Outcome { call_id, result, failed, decision } = outcome;
        let answer = Answer { call_id: &call_id.text(), call: None, result, failed, decision };
        self.answer(place, &answer, |event| set_details(event, details));
    }

    /// The result of a call, to which `fill` adds what is particular.
    pub(crate) fn answer(
        &mut self,
        place: Place<'_>,
        answer: &Answer<'_>,
        fill: impl FnOnce(&mut Event<'_>),
    ) {
        let Self { context, tools, stamp, wanted, visitor, calls, .. } = self;
        let is_denial =
            wanted.denials && answer.decision.map(Permit::decision) == Some(Decision::Denied);
        if !wants_results(*wanted) && !is_denial {
            return context.skip(*visitor);
        }
        let open = calls.close(answer.call_id).map(|call| (call.event_type, &*call.tool_name));
        let (request, name) = answer.call.or(open).unwrap_or((EventType::ToolCall, ""));
        let mut event = stamp.event(context, place);
        Agent::describe_result(&mut event, request, name.into(), answer.result, answer.failed);
        if !wanted.has(event.event_type) && !is_denial {
            return context.skip(*visitor);
        }
        tools.name_mcp_tool(&mut event);
        event.tool_call_id = answer.call_id.into();
        if let Some(permit) = answer.decision {
            permit.mark(&mut event);
        }
        fill(&mut event);
        visitor.event(&mut event);
    }

    /// The agent's own permission prompt for a call, or the answer to it.
    pub(crate) fn permission(&mut self, place: Place<'_>, call_id: Json<'_>, permit: Permit) {
        let event_type = match permit.decision() {
            Decision::Asked => EventType::PermissionRequested,
            Decision::Allowed => EventType::PermissionApproved,
            Decision::Denied => EventType::PermissionDenied,
        };
        self.event(event_type, place, |event| {
            event.actor = Some(Actor::Assistant);
            event.tool_call_id = call_id.text();
            event.approval_required = Some(true);
            permit.mark(event);
            event.approval_decision = event.decision;
        });
    }
}

impl<'a> Request<'a> {
    pub(crate) fn new(id: &'a str, name: &'a str, input: Json<'a>) -> Self {
        Self { id, name, input, unreadable: None }
    }
}

/// Gives a command's result its exit code and duration. No other event has them.
pub(crate) fn set_details(event: &mut Event<'_>, details: impl FnOnce() -> [Option<i64>; 2]) {
    if event.event_type == EventType::CommandResult {
        [event.exit_code, event.duration_ms] = details();
    }
}

fn wants_results(wanted: Wanted) -> bool {
    !wanted.types.intersection(EventTypes::RESULTS).is_empty()
}

/// What gives an event its id and evidence. Its strings are used again for each event.
struct Stamp<'t> {
    file: &'t Transcript,
    path: Cow<'t, str>,
    line: u64,
    /// The index of an event that is not a block of a list.
    part: usize,
    id: String,
    pointer: String,
}

impl Stamp<'_> {
    fn event<'a>(&'a mut self, context: &'a Context, place: Place<'_>) -> Event<'a> {
        let (format, block) = (self.file.format, place.block.unwrap_or(self.part));
        bounded(&place.record_id.text()).clone_into(&mut self.id);
        if self.id.is_empty() {
            self.id = (format.fallback_id)(Position { path: &self.path, line: self.line, block });
        } else {
            _ = write!(self.id, "#{block}");
        }
        place.pointer.clone_into(&mut self.pointer);
        if place.block.is_some() {
            _ = write!(self.pointer, "/{block}");
        }
        let carried = |value: &'a Carried| Text::from(value.get());
        Event {
            event_id: Text::from(&self.id),
            source_agent: format.agent.source_agent,
            evidence: Evidence {
                artifact_type: format.artifact_type.into(),
                local_path: Text::from(&*self.path),
                line: Some(self.line),
                json_pointer: Text::from(&self.pointer),
                sha256: Text::default(),
            },
            actor: Some(Actor::System),
            timestamp: carried(&context.timestamp),
            project_path: carried(&context.project_path),
            session_id: carried(&context.session_id),
            parent_session_id: carried(&context.parent_session_id),
            session_tree_id: carried(&context.session_tree_id),
            sub_agent: carried(&context.sub_agent),
            sub_agent_id: carried(&context.sub_agent_id),
            model: carried(&context.model),
            model_provider: carried(&context.model_provider),
            git_branch: carried(&context.git_branch),
            entrypoint: carried(&context.entrypoint),
            cli_version: carried(&context.cli_version),
            ..Event::default()
        }
    }

    fn problem(&self, cause: Cause) -> Problem {
        Problem { path: self.file.path.clone(), line: Some(self.line), cause }
    }
}
