//! Reads what Codex tells the model about a call; start at [`Output::of`].
//!
//! It is lines such as `Exit code: 0`, then `Output:` and the rest. The oldest rollouts have a
//! string of JSON instead. A script has those lines as one part and each thing that it printed as
//! another, which is often the JSON that a command gave it.

use memchr::memmem;
use picket_agents::json::Json;
use picket_event::{Event, text};

use crate::denial::{self, Permit};
use crate::emitter::set_details;
use crate::logs::content::texts;
use crate::logs::values::{built, first};

/// How the answer to a call starts when that could not be carried out, or was interrupted.
const FAILURES: &[&str] = &[
    "aborted",
    "apply_patch verification failed",
    "exec_command failed",
    "execution error: ",
    "failed in sandbox",
    "failed to parse function arguments",
    "unsupported call: ",
    "write_stdin failed",
];
/// The most lines that come before `Output:`.
const HEADER_LINES: usize = 8;

/// What is needed of an output even when its event is not built.
#[derive(Debug, Default)]
pub(super) struct Output<'a> {
    whole: Json<'a>,
    /// The script that is still running, for a later `wait`.
    pub cell: Option<&'a str>,
    /// The commands that are still running, for a later `write_stdin`.
    pub processes: Vec<i64>,
    pub script_failed: bool,
    pub call_failed: bool,
    pub denial: Option<Permit>,
    exit_code: Option<i64>,
    seconds: Option<f64>,
    has_header: bool,
}

impl<'a> Output<'a> {
    pub(super) fn of(whole: Json<'a>) -> Self {
        // A few versions wrap the text, beside `success`.
        let whole = first([whole.get(&["content"]), whole]);
        let mut output = Self { whole, ..Self::default() };
        for (index, part) in texts(whole).enumerate() {
            // Escapes are left as they are, since only the start is looked at.
            let raw = part.raw().trim_start_matches('"');
            if index == 0 {
                output.read_header(raw);
                output.call_failed = is_failure(raw);
            }
            let error = raw.strip_prefix(r"Script error:\n").filter(|_| output.script_failed);
            let reason = error.or((index == 0).then_some(raw)).unwrap_or_default();
            output.denial = output.denial.or_else(|| Permit::in_words(denial::CODEX, reason));
            if raw.starts_with('{') && memmem::find(raw.as_bytes(), br#"\"session_id\":"#).is_some()
            {
                let text = part.text();
                let [printed, process] = built(&text).members(["output", "session_id"]);
                output.processes.extend(process.integer().filter(|_| printed.is_string()));
            }
        }
        output
    }

    fn read_header(&mut self, raw: &'a str) {
        let header = &raw[..raw.floor_char_boundary(HEADER_LINES * 64)];
        let Some((header, _)) = header.split_once(r"\nOutput:") else { return };
        for line in header.split(r"\n") {
            let after = |starts: &[&str]| starts.iter().find_map(|start| line.strip_prefix(start));
            if let Some(code) = after(&["Exit code: ", "Process exited with code "]) {
                self.exit_code = code.parse().ok();
            } else if let Some(time) = after(&["Wall time: ", "Wall time "]) {
                self.has_header = true;
                self.seconds = time.trim_end_matches(" seconds").parse().ok();
            } else if let Some(process) = after(&["Process running with session ID "]) {
                self.processes.extend(process.parse::<i64>());
            } else if let Some(cell) = after(&["Script running with cell ID "]) {
                self.cell = Some(cell);
            }
            self.script_failed |= line == "Script failed";
        }
    }

    /// Gives a result its preview, exit code and duration, and tells whether a command failed.
    pub(super) fn describe(&self, event: &mut Event<'_>) -> bool {
        let (mut exit_code, mut seconds) = (self.exit_code, self.seconds);
        let mut commands = 0;
        for (index, part) in texts(self.whole).enumerate() {
            let part = part.text();
            let body = match part.split_once("\nOutput:") {
                Some((_, body)) if index == 0 && self.has_header => body,
                _ => &part,
            };
            let keys = ["output", "exit_code", "wall_time_seconds", "metadata"];
            let [printed, code, time, metadata] = built(body).members(keys);
            let [old_code, old_time] = metadata.members(["exit_code", "duration_seconds"]);
            let is_command = printed.is_string() && self.exit_code.is_none();
            if is_command {
                commands += 1;
                // Of several commands, the first that failed speaks for all.
                exit_code =
                    exit_code.filter(|code| *code != 0).or(first([code, old_code]).integer());
                let own = first([time, old_time]).raw().parse().ok().filter(|_| commands == 1);
                seconds = own.or(self.seconds);
            }
            if event.content_preview.is_empty() {
                let words = if is_command { printed.text() } else { body.into() };
                event.content_preview = text::preview(&words).into();
            }
        }
        let duration = seconds.and_then(|it| std::time::Duration::try_from_secs_f64(it).ok());
        set_details(event, || [exit_code, duration.and_then(|it| it.as_millis().try_into().ok())]);
        exit_code.is_some_and(|code| code != 0)
    }
}

/// A command that is interrupted has its time, and then no `Output:`.
fn is_failure(raw: &str) -> bool {
    let timed = raw.strip_prefix("Wall time").and_then(|rest| rest.split_once(r"\n"));
    let reason = timed.map_or(raw, |(_, rest)| rest);
    FAILURES.iter().any(|failure| reason.starts_with(failure))
}
