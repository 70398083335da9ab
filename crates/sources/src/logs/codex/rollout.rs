//! What each kind of record in a rollout means; start at [`Rollout`].
//!
//! `compacted` records repeat earlier items as the model's new history, and are not read.

use std::path::{Path, PathBuf};

use picket_agents::json::{Cursor, Json};
use picket_event::EventType::{MessageAssistant, MessageReasoning, PromptUser};
use picket_event::{Confidence, text};

use super::calls::Calls;
use super::fork::Copied;
use super::prompts::Prompts;
use super::record::Recorded;
use crate::Cause;
use crate::context::Context;
use crate::emitter::Emitter;
use crate::format::Parser;
use crate::logs::content::{texts, words};
use crate::logs::mode::{Freedom, Mode};
use crate::logs::values::{at, built, first, nested};

/// The members of a payload that most records need.
const KEYS: [&str; 12] = [
    "type",
    "call_id",
    "name",
    "namespace",
    "arguments",
    "input",
    "output",
    "role",
    "content",
    "summary",
    "item",
    "turn_id",
];

/// Events that change the course of a session, and what their completed items are called.
const NOTICES: &[(&str, &str)] = &[
    ("turn_aborted", ""),
    ("thread_rolled_back", ""),
    ("thread_goal_updated", ""),
    ("entered_review_mode", "EnteredReviewMode"),
    ("exited_review_mode", "ExitedReviewMode"),
];

/// What is remembered of one rollout.
#[derive(Debug, Default)]
pub(in crate::logs) struct Rollout {
    path: PathBuf,
    /// Whether the session's start and end are events.
    announces: bool,
    has_header: bool,
    copied: Copied,
    sandbox: Mode,
    prompts: Prompts,
    calls: Calls,
}

impl Parser for Rollout {
    fn record(&mut self, cursor: &mut Cursor<'_>, out: &mut Emitter<'_>) -> Result<(), Cause> {
        let line = cursor.rest();
        let ([payload, kind, time, ordinal], members) =
            nested(cursor, ["payload", "type", "timestamp", "ordinal"], KEYS)?;
        let [inner_kind, .., item, turn_id] = members;
        let (kind, inner_kind) = (kind.text(), inner_kind.text());
        let starts_turn = matches!(&*inner_kind, "task_started" | "turn_started");
        if self.copied.holds(ordinal, time, if starts_turn { turn_id } else { Json::default() }) {
            return Ok(());
        }
        out.context.timestamp.update_time(time);
        if !payload.is_object() {
            return self.bare(Cursor::new(line).value()?, &kind, out);
        }
        match &*kind {
            "session_meta" => self.header(payload, time, out),
            "turn_context" => {
                let [cwd, model, sandbox, approval] =
                    payload.members(["cwd", "model", "sandbox_policy", "approval_policy"]);
                out.context.project_path.update_path(cwd);
                out.context.model.update(model);
                let sandbox = sandbox.get(&["type", "mode"]).text();
                let freedom = Freedom::of_codex(&sandbox, &approval.text());
                self.sandbox.update(&sandbox, freedom, at("/payload/sandbox_policy"), out);
            }
            "response_item" => self.item(payload, members, "/payload", out),
            "event_msg" if inner_kind == "item_completed" => {
                self.event(&item.get(&["type"]).text(), item, "/payload/item", out);
            }
            "event_msg" => self.event(&inner_kind, payload, "/payload", out),
            _ => {}
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut Emitter<'_>) {
        self.prompts.finish(out);
        self.calls.release(out);
    }
}

impl Rollout {
    pub(in crate::logs) fn new(path: &Path, announces: bool) -> Self {
        Self { path: path.into(), announces, ..Self::default() }
    }

    /// A record of the oldest format, which has no envelope.
    fn bare(&mut self, record: Json<'_>, kind: &str, out: &mut Emitter<'_>) -> Result<(), Cause> {
        let [id, state] = record.members(["id", "record_type"]);
        match kind {
            "" if id.is_string() => self.header(record, Json::default(), out),
            "" if state.is_string() => {}
            "session_meta" | "turn_context" | "response_item" | "event_msg" => {
                return Err(Cause::MissingField("payload"));
            }
            _ if is_call(kind)
                || kind.ends_with("_output")
                || matches!(kind, "message" | "reasoning") =>
            {
                self.item(record, record.members(KEYS), "", out);
            }
            _ => return Err(Cause::unknown_kind(kind)),
        }
        Ok(())
    }

    /// Only the first header is this thread's. A fork has its origin's too.
    fn header(&mut self, meta: Json<'_>, time: Json<'_>, out: &mut Emitter<'_>) {
        if std::mem::replace(&mut self.has_header, true) {
            return;
        }
        read_header(meta, &mut out.context);
        self.copied = Copied::of(meta, time, &self.path);
        self.calls.records_commands = meta.get(&["history_mode"]).text() == "paginated";
        if self.announces {
            out.start_session(Json::default());
        }
    }

    /// Something that the model said or was told.
    fn item(
        &mut self,
        whole: Json<'_>,
        members: [Json<'_>; KEYS.len()],
        pointer: &'static str,
        out: &mut Emitter<'_>,
    ) {
        let [kind, call_id, name, namespace, arguments, input, output, role, content, summary, ..] =
            members;
        let (kind, role, id, place) = (kind.text(), role.text(), call_id.text(), at(pointer));
        if role == "assistant" || kind == "reasoning" || is_call(&kind) {
            self.prompts.model_spoke(out);
        }
        match &*kind {
            "message" if role == "assistant" => words(MessageAssistant, content, place, out),
            "message" if role == "user" => {
                if pointer.is_empty() {
                    read_environment(content, &mut out.context);
                }
                self.prompts.message(content, self.has_header && !pointer.is_empty(), place, out);
            }
            // A sub-agent's task. Its answer to its parent is in its own rollout already.
            "agent_message" if !out.context.sub_agent_id.get().is_empty() => {
                words(PromptUser, content, place, out);
            }
            "reasoning" => {
                let reasoning = if texts(summary).next().is_some() { summary } else { content };
                words(MessageReasoning, reasoning, place, out);
            }
            "function_call" | "custom_tool_call" => {
                let (namespace, mut name) = (namespace.text(), name.text());
                if namespace.starts_with("mcp__") {
                    let (server, tool) =
                        (namespace.trim_end_matches("__"), name.trim_start_matches('_'));
                    name = format!("{server}__{tool}").into();
                }
                self.calls.item(&id, &name, first([arguments, input]), place, out);
            }
            // The provider's own tools, and the shell of one early model.
            kind if is_call(kind) => {
                let [action, own_id, prompt] = whole.members(["action", "id", "revised_prompt"]);
                let name = match kind {
                    "local_shell_call" => "shell",
                    "web_search_call" => kind,
                    _ => kind.trim_end_matches("_call"),
                };
                let (id, input) = (
                    first([call_id, own_id]).text(),
                    first([action, arguments, prompt, built("{}")]),
                );
                self.calls.item(&id, name, input, place, out);
            }
            "tool_search_output" => self.calls.output(&id, whole.get(&["tools"]), place, out),
            kind if kind.ends_with("_call_output") => self.calls.output(&id, output, place, out),
            _ => {}
        }
    }

    /// Something that the person was shown: an event, or in later versions a completed item.
    fn event(&mut self, kind: &str, event: Json<'_>, pointer: &'static str, out: &mut Emitter<'_>) {
        let place = at(pointer);
        match kind {
            "user_message" => {
                let [message, origin] = event.members(["message", "kind"]);
                if matches!(&*origin.text(), "" | "plain") {
                    self.prompts.marked(message, place, out);
                }
            }
            "UserMessage" => self.prompts.marked(event.get(&["content"]), place, out),
            "exec_command_end" | "patch_apply_end" | "mcp_tool_call_end" | "CommandExecution"
            | "FileChange" | "McpToolCall" => {
                self.calls.record(&Recorded::of(event), place, out);
            }
            "" => {}
            _ => {
                let Some(&(notice, _)) = NOTICES.iter().find(|it| kind == it.0 || kind == it.1)
                else {
                    return;
                };
                out.event(MessageAssistant, place, |event| {
                    event.confidence = Confidence::Low;
                    event.tags.push(notice.into());
                    event.content_preview = notice.into();
                });
            }
        }
    }
}

fn is_call(kind: &str) -> bool {
    kind.ends_with("_call")
}

fn read_header(meta: Json<'_>, context: &mut Context) {
    let [cwd, version, provider, originator, git] =
        meta.members(["cwd", "cli_version", "model_provider", "originator", "git"]);
    context.project_path.update_path(cwd);
    context.cli_version.update(version);
    context.model_provider.update(provider);
    context.entrypoint.update(originator);
    context.git_branch.update(git.get(&["branch"]));

    let [thread, tree, parent, source] =
        meta.members(["id", "session_id", "parent_thread_id", "source"]);
    let sub_agent = source.get(&["subagent"]);
    let [spawn, other] = sub_agent.members(["thread_spawn", "other"]);
    let [started_by, role] = spawn.members(["parent_thread_id", "agent_role"]);
    // As in hooks, a sub-agent is in the session of its parent, and one without a role is `default`.
    context.session_id.update(if sub_agent.is_empty() { thread } else { first([tree, thread]) });
    context.session_tree_id.update(tree);
    context.parent_session_id.update(first([parent, started_by]));
    if !sub_agent.is_empty() {
        context.sub_agent_id.update(thread);
        context.sub_agent.set("default");
        context.sub_agent.update(first([role, other, sub_agent]));
    }
}

/// The oldest header has no folder, but the model is told of it.
fn read_environment(message: Json<'_>, context: &mut Context) {
    for words in texts(message).filter(|it| it.raw().starts_with("\"<environment_context>")) {
        let words = words.text();
        let starts = ["<cwd>", "Current working directory: "];
        if let Some((_, rest)) = starts.iter().find_map(|start| words.split_once(start)) {
            let folder = rest.split(['<', '\n']).next().unwrap_or(rest);
            context.project_path.set(&text::slashed(folder.into()));
        }
    }
}
