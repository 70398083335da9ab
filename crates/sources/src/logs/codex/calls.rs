//! Gives each tool call once, however it is written; start at [`Calls`].
//!
//! A call may be an item of its own or stand in a script. Its result may come at once, or in answer
//! to later polls, which are not actions. Codex may also record what a script's call really did,
//! under an id of its own that starts `exec-`. Such a record is the result of the call that was read
//! from the script, or, if none matches, both a call and its result.

use std::rc::Rc;

use picket_agents::Unreadable;
use picket_agents::json::Json;
use picket_event::EventType::{self, CommandExec, ToolCall};
use picket_event::{Confidence, Event, Text, tag, text};

use super::output::Output;
use super::record::{PATCH_TOOL, Recorded};
use super::script::{self, UNKNOWN};
use crate::context::bounded;
use crate::denial::{self, Permit};
use crate::emitter::{Answer, Emitter, Place, Request, set_details};
use crate::logs::content::Typed;
use crate::logs::recent::{self, Recent};
use crate::logs::values::{at, built, first};

/// On a command that was typed into one that was already running. No hook is asked about it.
const STDIN_TAG: &str = "stdin";

const SCRIPT_TOOL: &str = "exec";
/// An earlier way to run scripts. Their calls have no records, and they can use all of Node.js.
const REPL_TOOL: &str = "js_repl";
const STDIN_TOOL: &str = "write_stdin";
const COMMAND_TOOLS: &[&str] = &["exec_command", "shell_command", "shell"];

// A script's calls must all be remembered until their records come.
const _: () = assert!(script::MAX_CALLS <= recent::CAPACITY);

#[derive(Debug, Default)]
pub(super) struct Calls {
    /// Whether Codex records each command that a script runs. It always records patches.
    pub records_commands: bool,
    /// The items that have been read, by their ids.
    items: Recent<Item>,
    /// The id of the item that each poll, running script and running command belongs to.
    owners: Recent<Rc<str>>,
    /// The calls that were read from scripts and have had no record, with their items' ids.
    unrecorded: Recent<(Rc<str>, Tool)>,
    held: Held,
}

/// The calls that one script builds as it runs. They wait for its end, since a record of what really
/// ran says more than they do.
#[derive(Debug, Default)]
struct Held {
    id: Rc<str>,
    line: u64,
    /// The index of the next event on that line.
    part: usize,
    calls: Vec<script::Call>,
}

#[derive(Debug, Default)]
struct Item {
    tool: Tool,
    /// Whether a record has said that it failed.
    failed: bool,
    /// How many of its calls have had no result from a record.
    unanswered: usize,
}

/// What a result says of its call.
#[derive(Clone, Debug, Default)]
struct Tool {
    request: EventType,
    name: String,
}

/// The keys of `owners`.
#[derive(Hash)]
enum Handle<'a> {
    Poll(&'a str),
    Cell(&'a str),
    Process(i64),
}

/// The keys of `unrecorded`: what a call and its record have in common.
#[derive(Hash)]
enum Likeness<'a> {
    Command(Text<'a>),
    /// The first in order of its files' names, since a record has whole paths in any order.
    Patch(Option<String>),
    /// The letters and digits of its name, since a script's name for it has no punctuation.
    Mcp(String),
}

impl Calls {
    /// An item that calls a tool. Its `arguments` are JSON, a string of JSON, or free text.
    pub(super) fn item(
        &mut self,
        id: &str,
        name: &str,
        arguments: Json<'_>,
        place: Place<'_>,
        out: &mut Emitter<'_>,
    ) {
        if matches!(name, SCRIPT_TOOL | REPL_TOOL | STDIN_TOOL | "wait") {
            let text = arguments.text();
            let input = if arguments.is_string() { built(&text) } else { arguments };
            if matches!(name, SCRIPT_TOOL | REPL_TOOL)
                && arguments.is_string()
                && !input.is_object()
            {
                return self.script(&Request::new(id, name, arguments), &text, place, out);
            } else if self.is_poll(id, name, input) {
                return;
            }
        }
        let tool = request(&Request::new(id, name, arguments), place, out);
        self.items.add(id, Item { tool, unanswered: 1, ..Item::default() });
    }

    /// Whether the call only waits for an earlier one, to which its output then belongs.
    fn is_poll(&mut self, id: &str, name: &str, input: Json<'_>) -> bool {
        let [cell, process] =
            input.members(["cell_id", "session_id"]).map(|it| it.raw().trim_matches('"'));
        let handle = match name {
            "wait" if !cell.is_empty() => Some(Handle::Cell(cell)),
            STDIN_TOOL if !types_words(input) => process.parse().ok().map(Handle::Process),
            _ => return false,
        };
        if let Some(owner) = handle.and_then(|handle| self.owners.get(handle)).cloned() {
            self.owners.add(Handle::Poll(id), owner);
        } else {
            let request = if name == STDIN_TOOL { CommandExec } else { ToolCall };
            let tool = Tool { request, name: name.into() };
            self.items.add(id, Item { tool, unanswered: 1, ..Item::default() });
        }
        true
    }

    fn script(
        &mut self,
        script: &Request<'_>,
        source: &str,
        place: Place<'_>,
        out: &mut Emitter<'_>,
    ) {
        let (id, is_repl, calls) = (script.id, script.name == REPL_TOOL, script::calls(source));
        let (mut item, mut shows_script) = (Item::default(), is_repl || calls.is_empty());
        let confidence = if shows_script { Confidence::High } else { Confidence::Low };
        let (owner, mut polls, mut held) = (Rc::<str>::from(bounded(id)), Vec::new(), Vec::new());
        for call in &calls {
            let (name, input) = (&*call.tool, built(&call.input));
            let unreadable = unknown_part(name, input);
            shows_script |= unreadable.is_some();
            let is_recorded = name == PATCH_TOOL || self.records_commands && name != STDIN_TOOL;
            if unreadable.is_some() && is_recorded && !is_repl {
                held.push(call.clone());
            } else if name == STDIN_TOOL && unreadable.is_none() && !types_words(input) {
                polls.push(input);
            } else {
                out.part(item.unanswered);
                let tool = request(&Request { id, name, input, unreadable }, place, out);
                if let Some(likeness) = Likeness::of(name, input) {
                    self.unrecorded.add(likeness, (Rc::clone(&owner), tool.clone()));
                }
                item.tool = if item.tool.request == CommandExec { item.tool } else { tool };
                item.unanswered += 1;
            }
        }
        if shows_script {
            // Rules can at least search its text.
            out.part(item.unanswered);
            out.request(place, script, |event| {
                (event.content_preview, event.confidence) =
                    (text::preview(source).into(), confidence);
            });
        }
        if !held.is_empty() {
            self.release(out);
            let (line, part) = (out.line(), item.unanswered + 1);
            self.held = Held { id: Rc::clone(&owner), line, part, calls: held };
        }
        if item.unanswered == 0 {
            if !shows_script && polls.iter().any(|poll| self.is_poll(id, STDIN_TOOL, *poll)) {
                return;
            }
            (item.tool, item.unanswered) =
                (Tool { request: ToolCall, name: script.name.into() }, 1);
        }
        self.items.add(id, item);
    }

    /// What the model was told about the item or poll `id`.
    pub(super) fn output(
        &mut self,
        id: &str,
        told: Json<'_>,
        place: Place<'_>,
        out: &mut Emitter<'_>,
    ) {
        let output = Output::of(told);
        let owner = self.owners.take(Handle::Poll(id)).unwrap_or_else(|| bounded(id).into());
        let processes = output.processes.iter().map(|process| Handle::Process(*process));
        for handle in output.cell.map(Handle::Cell).into_iter().chain(processes) {
            self.owners.take(&handle);
            self.owners.add(handle, Rc::clone(&owner));
        }
        if output.script_failed {
            // What it had not run by then, it never will.
            self.unrecorded.retain(|(item, _)| *item != owner);
        }
        if output.cell.is_none() && owner == self.held.id {
            self.release(out);
        }
        let mut unknown = Item { unanswered: 1, ..Item::default() };
        let item = self.items.get(&*owner).unwrap_or(&mut unknown);
        let decision = output.denial;
        let failed =
            item.failed || output.script_failed || output.call_failed || decision.is_some();
        if item.unanswered > 0 || output.script_failed {
            let call = (!item.tool.name.is_empty()).then(|| (item.tool.request, &*item.tool.name));
            let answer = Answer { call_id: &owner, call, result: told, failed, decision };
            out.answer(place, &answer, |event| {
                if output.describe(event) && !failed {
                    event.tags.push(tag::TOOL_ERROR.into());
                }
            });
        }
    }

    /// Codex's own record of a call that has ended.
    pub(super) fn record(
        &mut self,
        record: &Recorded<'_>,
        place: Place<'_>,
        out: &mut Emitter<'_>,
    ) {
        if record.is_typed {
            let command = record.command.text();
            let Recorded { result: output, exit_code, .. } = *record;
            return Typed { tool: "exec_command", command: &command, output, exit_code }
                .emit(place, out);
        } else if !record.is_from_script() {
            // The item's own output follows.
            if let Some(item) = self.items.get(&*record.id) {
                item.failed |= record.failed;
            }
            return;
        }
        let input = record.input();
        let input = built(&input);
        let known = Likeness::of(&record.tool, input).and_then(|it| self.unrecorded.take(it));
        let (owner, tool) = if let Some((owner, tool)) = known {
            if let Some(item) = self.items.get(&*owner) {
                item.unanswered = item.unanswered.saturating_sub(1);
            }
            (owner, tool)
        } else {
            self.held.explain(&record.tool);
            let tool = request(&Request::new(&record.id, &record.tool, input), place, out);
            out.part(1);
            (bounded(&record.id).into(), tool)
        };
        let answer = Answer {
            call_id: &owner,
            call: Some((tool.request, &tool.name)),
            result: record.result,
            failed: record.failed,
            decision: record.was_declined.then(|| {
                let reason = record.result.raw().trim_start_matches('"');
                Permit::in_words(denial::CODEX, reason).unwrap_or(Permit::Refused)
            }),
        };
        out.answer(place, &answer, |event| {
            event.content_preview = text::preview(&record.result.text()).into();
            set_details(event, || [record.exit_code, record.milliseconds]);
            if tool.request == CommandExec {
                // The calls of one script share its id.
                event.command = record.command.text().into_owned().into();
            }
        });
    }

    /// Gives `out` the held calls that no record has explained, as far as they can be read.
    pub(super) fn release(&mut self, out: &mut Emitter<'_>) {
        let Held { id, line, part, calls } = std::mem::take(&mut self.held);
        out.on_line(line, |out| {
            for (call, part) in calls.iter().zip(part..) {
                let (name, input) = (&*call.tool, built(&call.input));
                let unreadable = unknown_part(name, input);
                out.part(part);
                request(&Request { id: &id, name, input, unreadable }, at("/payload"), out);
            }
        });
    }
}

impl Held {
    /// Drops a call that a record of `tool` may be of.
    fn explain(&mut self, tool: &str) {
        let is_like = |name: &str| {
            name == tool || COMMAND_TOOLS.contains(&name) && COMMAND_TOOLS.contains(&tool)
        };
        let named = self.calls.iter().position(|call| is_like(&call.tool));
        if let Some(index) = named.or_else(|| self.calls.iter().position(|it| it.tool.is_empty())) {
            self.calls.remove(index);
        }
    }
}

impl<'a> Likeness<'a> {
    fn of(tool: &str, input: Json<'a>) -> Option<Self> {
        if COMMAND_TOOLS.contains(&tool) {
            let command = input.get(&["cmd", "command"]);
            Some(Self::Command(command.elements().last().unwrap_or(command).text()))
        } else if tool == PATCH_TOOL {
            let patch = first([input.get(&["input", "patch"]), input]).text();
            let headings = patch.lines().filter_map(|line| line.trim_end().strip_prefix("*** "));
            let paths = headings.filter_map(|heading| heading.split_once(" File: "));
            let names = paths.filter_map(|(_, path)| path.rsplit(['/', '\\']).next());
            Some(Self::Patch(names.min().map(String::from)))
        } else if tool.starts_with("mcp__") {
            Some(Self::Mcp(tool.to_lowercase().chars().filter(|it| it.is_alphanumeric()).collect()))
        } else {
            None
        }
    }
}

fn request(request: &Request<'_>, place: Place<'_>, out: &mut Emitter<'_>) -> Tool {
    let adjust = |event: &mut Event<'_>| {
        // The text may be for any program, and a patch may fail to apply.
        if matches!(request.name, STDIN_TOOL | PATCH_TOOL) {
            event.confidence = event.confidence.min(Confidence::Medium);
        }
        event.tags.extend((request.name == STDIN_TOOL).then_some(STDIN_TAG.into()));
    };
    Tool { request: out.request(place, request, adjust), name: bounded(request.name).into() }
}

/// Whether a `write_stdin` sends more than keys such as Enter and Ctrl-C.
fn types_words(input: Json<'_>) -> bool {
    let typed = input.get(&["chars"]);
    let is_key = |char: char| char.is_control() || char.is_whitespace();
    !input.is_object()
        || !(typed.is_empty() || typed.is_string() && typed.text().chars().all(is_key))
}

/// The part of a script's call that says what it does, if that is only known when it runs.
pub(crate) fn unknown_part(tool: &str, input: Json<'_>) -> Option<Unreadable> {
    let key = match tool {
        "" => return Some(Unreadable::Name),
        "exec_command" => "cmd",
        STDIN_TOOL => "chars",
        PATCH_TOOL => "patch",
        _ if COMMAND_TOOLS.contains(&tool) => "command",
        _ => return None,
    };
    let part = if input.is_object() { input.get(&[key]) } else { input };
    part.raw().contains(UNKNOWN).then_some(Unreadable::Argument(key))
}
