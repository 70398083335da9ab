//! What a session's messages and their parts mean; start at [`Session`].
//!
//! A part is replaced as its call goes on, so a call and its result are one object.

use std::cell::RefCell;
use std::collections::HashSet;

use picket_agents::json::Json;
use picket_event::EventType::{
    FileDelete, FileRead, FileWrite, MessageAssistant, MessageReasoning, PromptUser,
};
use picket_event::{Actor, Confidence, Event, text};

use crate::Cause;
use crate::context::digest;
use crate::denial::{self, Permit};
use crate::emitter::{Answer, Emitter, Place, Request, set_details};
use crate::logs::content::{self, by_user};
use crate::logs::values::{built, first};

/// Kinds of part that give no event. A `subtask` is followed by the call that starts it.
const QUIET_PARTS: &[&str] =
    &["agent", "compaction", "file", "retry", "snapshot", "step-finish", "step-start", "subtask"];
/// Kinds of whole message that give no event.
const QUIET_MESSAGES: &[&str] =
    &["agent-switched", "compaction", "idle", "model-switched", "skill", "synthetic", "system"];

/// What is remembered of one session.
#[derive(Default)]
pub(super) struct Session {
    is_prompt: bool,
    /// The files that the message's calls have written or deleted.
    changed: RefCell<HashSet<u64>>,
    /// The calls that were parts. A whole message may hold them again.
    calls: HashSet<u64>,
}

impl Session {
    pub(super) fn start(info: Json<'_>, out: &mut Emitter<'_>) -> Result<(), Cause> {
        let [id, parent, directory, version, time] =
            info.members(["id", "parentID", "directory", "version", "time"]);
        if !id.has_words() {
            return Err(Cause::MissingField("id"));
        }
        out.context.session_id.update(id);
        out.context.parent_session_id.update(parent);
        out.context.project_path.update_path(directory);
        out.context.cli_version.update(version);
        out.context.timestamp.update_time(time.get(&["created"]));
        out.start_session(id);
        Ok(())
    }

    /// Takes what a message says about the parts that follow.
    pub(super) fn message(&mut self, info: Json<'_>, out: &mut Emitter<'_>) {
        let [role, session_id, time, path, model, model_id, provider, agent] = info.members([
            "role",
            "sessionID",
            "time",
            "path",
            "model",
            "modelID",
            "providerID",
            "agent",
        ]);
        (self.is_prompt, self.changed) = (role.text() == "user", RefCell::default());
        let context = &mut out.context;
        context.session_id.update(session_id);
        context.timestamp.update_time(time.get(&["created"]));
        context.project_path.update_path(path.get(&["cwd"]));
        context.model.update(first([model_id, model.get(&["modelID", "id"])]));
        context.model_provider.update(first([provider, model.get(&["providerID"])]));
        if !context.parent_session_id.get().is_empty() {
            context.sub_agent.update(agent);
        }
    }

    /// A message that has no files of parts. The oldest hold their own; any other shows only that
    /// something was said.
    pub(super) fn without_parts(&self, info: Json<'_>, out: &mut Emitter<'_>) {
        let [record_id, parts] = info.members(["id", "parts"]);
        if !parts.is_array() {
            let speech = if self.is_prompt { PromptUser } else { MessageAssistant };
            out.message(speech, Place { record_id, ..Place::default() }, Default::default);
        }
        self.inner_parts(record_id, "/parts", parts, out);
    }

    /// A message of version 2, which holds its own parts.
    pub(super) fn whole_message(
        &mut self,
        record_id: Json<'_>,
        kind: &str,
        message: Json<'_>,
        out: &mut Emitter<'_>,
    ) -> Result<(), Cause> {
        self.message(message, out);
        let [words, content, location] = message.members(["text", "content", "location"]);
        let place = Place { record_id, ..Place::default() };
        match kind {
            "user" => content::words(PromptUser, words, Place { pointer: "/text", ..place }, out),
            "assistant" => self.inner_parts(record_id, "/content", content, out),
            "shell" => shell(message, place, by_user, out),
            "location-switched" => {
                out.context.project_path.update_path(location.get(&["directory"]));
            }
            kind if QUIET_MESSAGES.contains(&kind) => {}
            kind => return Err(Cause::unknown_kind(kind)),
        }
        Ok(())
    }

    fn inner_parts(
        &self,
        record_id: Json<'_>,
        pointer: &'static str,
        parts: Json<'_>,
        out: &mut Emitter<'_>,
    ) {
        for (index, part) in parts.elements().enumerate() {
            let place = Place { record_id, pointer, block: Some(index) };
            let is_known = self.calls.contains(&digest(part.get(&["id"]).raw()));
            if !is_known && let Err(cause) = self.describe(part, place, out) {
                out.lose(cause, part.get(&["state", "toolInvocation"]).is_object().into());
            }
        }
    }

    pub(super) fn part(
        &mut self,
        id: Json<'_>,
        part: Json<'_>,
        out: &mut Emitter<'_>,
    ) -> Result<(), Cause> {
        let [session_id, call_id] = part.members(["sessionID", "callID"]);
        out.context.session_id.update(session_id);
        self.calls.extend(call_id.has_words().then(|| digest(call_id.raw())));
        self.describe(part, Place { record_id: id, ..Place::default() }, out)
    }

    fn describe(
        &self,
        part: Json<'_>,
        place: Place<'_>,
        out: &mut Emitter<'_>,
    ) -> Result<(), Cause> {
        let [kind, words, is_synthetic, time] = part.members(["type", "text", "synthetic", "time"]);
        out.context.timestamp.update_time(time.get(&["start", "created"]));
        match &*kind.text() {
            // The agent's own additions, such as the content of a file that a prompt names.
            "text" if is_synthetic.boolean() == Some(true) => {}
            "text" if self.is_prompt => content::words(PromptUser, words, place, out),
            "text" => content::words(MessageAssistant, words, place, out),
            "reasoning" => content::words(MessageReasoning, words, place, out),
            "tool" => self.tool(part, place, out),
            "shell" => shell(part, place, |_| {}, out),
            "patch" => self.patch(part, place, out),
            kind if QUIET_PARTS.contains(&kind) => {}
            kind => return Err(Cause::unknown_kind(kind)),
        }
        Ok(())
    }

    fn tool(&self, part: Json<'_>, place: Place<'_>, out: &mut Emitter<'_>) {
        let [call_id, id, tool, name, state, own_time] =
            part.members(["callID", "id", "tool", "name", "state", "time"]);
        let [status, input, output, content, error, metadata, time] =
            state.members(["status", "input", "output", "content", "error", "metadata", "time"]);
        let (id, name, status) =
            (first([call_id, id]).text(), first([tool, name]).text(), status.text());
        // The model was stopped before it had written the arguments.
        let was_cut_off = status == "pending" || error.text() == "Tool execution aborted";
        if status == "streaming" || (was_cut_off && matches!(input.raw(), "" | "{}")) {
            return;
        }
        let time = first([time, own_time]);
        let [start, end] =
            [time.get(&["start", "ran", "created"]), time.get(&["end", "completed"])];
        out.context.timestamp.update_time(start);
        let request = out.request(place, &Request::new(&id, &name, input), |event| {
            if matches!(event.event_type, FileWrite | FileDelete) && status == "completed" {
                self.changed.borrow_mut().insert(file_key(&event.project_path, &event.file_path));
            }
        });
        if !matches!(&*status, "completed" | "error") {
            return;
        }
        let failed = status == "error";
        let result = if failed { error } else { first([output, content]) };
        let decision =
            Permit::in_error(denial::OPENCODE, first([error.get(&["message"]), error]), failed);
        let answer =
            Answer { call_id: &id, call: Some((request, &name)), result, failed, decision };
        out.context.timestamp.update_time(end);
        out.answer(place, &answer, |event| {
            event.event_id.to_mut().push_str(".result");
            set_details(event, || {
                let duration = end
                    .integer()
                    .zip(start.integer())
                    .and_then(|(end, start)| end.checked_sub(start));
                let code = metadata.get(&["exit", "exitCode", "exit_code"]).integer();
                [code, duration.filter(|duration| *duration >= 0)]
            });
            if request != FileRead {
                set_preview(event, result);
            }
        });
    }

    /// The files that a step changed, by whatever means. Those that a call wrote are events already.
    fn patch(&self, part: Json<'_>, place: Place<'_>, out: &mut Emitter<'_>) {
        let [files, hash] = part.members(["files", "hash"]);
        let hash = hash.text();
        let is_digest = hash.len() == 64 && hex::decode(&*hash).is_ok();
        for (index, file) in files.elements().enumerate().filter(|(_, file)| file.has_words()) {
            let path = text::slashed(file.text());
            if self.changed.borrow().contains(&file_key(out.context.project_path.get(), &path)) {
                continue;
            }
            out.event(FileWrite, place, |event| {
                event.event_id = format!("{}-{}", event.event_id, index + 1).into();
                (event.actor, event.confidence) = (Some(Actor::Assistant), Confidence::Medium);
                event.file_path = path.into_owned().into();
                if is_digest {
                    event.diff_sha256 = hash.to_ascii_lowercase().into();
                }
            });
        }
    }
}

/// A command that is not a tool call, and its output.
fn shell(shell: Json<'_>, place: Place<'_>, adjust: fn(&mut Event<'_>), out: &mut Emitter<'_>) {
    let [id, command, output, code] = shell.members(["callID", "command", "output", "exit"]);
    let (id, command) = (first([id, place.record_id]).text(), first([command, built("null")]));
    let input = format!(r#"{{"command":{}}}"#, command.raw());
    let request = out.request(place, &Request::new(&id, "shell", built(&input)), adjust);
    let answer = Answer {
        call_id: &id,
        call: Some((request, "shell")),
        result: output,
        ..Answer::default()
    };
    out.answer(place, &answer, |event| {
        event.event_id.to_mut().push_str(".result");
        set_details(event, || [code.integer(), None]);
        set_preview(event, output);
    });
}

fn set_preview(event: &mut Event<'_>, result: Json<'_>) {
    let words = content::texts(first([result.get(&["output", "message"]), result])).next();
    event.content_preview = text::preview(&words.unwrap_or_default().text()).into();
}

/// The same for a file's full path and for its path inside the project.
fn file_key(project: &str, path: &str) -> u64 {
    let inside = path.strip_prefix(project).and_then(|rest| rest.strip_prefix('/'));
    digest(inside.unwrap_or(path).trim_start_matches("./"))
}
