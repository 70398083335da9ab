//! Tells a call that was denied from one that failed; start at [`Permit::in_error`].
//!
//! Most agents write a denial as an error with words of their own. Those count only at the very start
//! of an error, so a result that quotes them, as a search does, is no denial.

use picket_agents::json::Json;
use picket_event::{Decision, Event, tag};

use self::Permit::{Blocked, Refused};
use crate::logs::content::texts;
use crate::logs::values::first;

/// Whether a call was let run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Permit {
    Asked,
    Allowed,
    /// By the person.
    Refused,
    /// By a hook, a rule or a setting, or because nobody was there to ask.
    Blocked,
}

/// How an agent's denials start; the first that fits counts. A `*` is any text, or one word if it
/// comes first.
pub(crate) type Wordings = &'static [(&'static str, Permit)];

/// What Picket says for a rule with no message. Some agents pass on a hook's words and add none.
const OWN: Wordings = &[("Action denied. Do not retry", Blocked)];

pub(crate) const CLAUDE: Wordings = &[
    ("The user doesn't want to proceed with this tool use", Refused),
    // The calls that were waiting behind it.
    ("The user doesn't want to take this action right now", Refused),
    ("User rejected tool use", Refused),
    ("Permission for this tool use was denied. The tool use was rejected", Refused),
    ("Permission for this tool use was denied", Blocked),
    ("Permission for this action *denied", Blocked),
    ("Permission to * has been denied", Blocked),
    ("Claude requested permissions to ", Blocked),
    ("This command requires approval", Blocked),
    ("This * command contains multiple operations. The following part", Blocked),
    ("* in '*' was blocked. For security, Claude Code may only", Blocked),
    ("* to '*' was blocked. For security, Claude Code may only", Blocked),
    ("Output redirection to '*' was blocked.", Blocked),
    ("File is in a directory that is denied by your permission settings", Blocked),
    ("PreToolUse:* hook ", Blocked),
    ("Hook PreToolUse:* denied this tool", Blocked),
    ("* operation blocked by hook", Blocked),
];

/// These are compared with a string whose escapes are still in it.
pub(crate) const CODEX: Wordings = &[
    ("exec command rejected by user", Refused),
    ("patch rejected by user", Refused),
    ("rejected by user", Refused),
    ("user rejected MCP tool call", Refused),
    ("user cancelled MCP tool call", Refused),
    (r#"* failed*Rejected(*"rejected by user"#, Refused),
    ("* failed*Rejected(", Blocked),
    ("Command blocked by PreToolUse hook", Blocked),
    ("Tool call blocked by PreToolUse hook", Blocked),
    ("approval policy is *; reject command", Blocked),
    ("patch rejected: ", Blocked),
    ("`*` rejected: ", Blocked),
];

/// Qwen Code has these too.
pub(crate) const GEMINI: Wordings = &[
    ("[Operation Cancelled] Reason: User denied execution", Refused),
    ("[Operation Cancelled] Reason: User did not allow tool call", Refused),
    ("Tool execution blocked", Blocked),
    ("Tool execution *denied by policy", Blocked),
    ("Tool execution for * requires user confirmation", Blocked),
];

pub(crate) const KIMI: Wordings = &[
    ("Tool \"*\" was not run because the user rejected", Refused),
    ("Tool \"*\" was not run because the approval request was cancelled", Refused),
    ("Tool \"*\" was denied", Blocked),
];

pub(crate) const OPENCODE: Wordings = &[
    ("The user rejected permission to use this specific tool call", Refused),
    ("The user has specified a rule which prevents you from using", Blocked),
];

/// OpenClaw has these too.
pub(crate) const PI: Wordings = &[("Tool execution was blocked", Blocked)];

impl Permit {
    /// The denial that a result is, if it has `failed`.
    pub(crate) fn in_error(wordings: Wordings, result: Json<'_>, failed: bool) -> Option<Self> {
        if !failed {
            return None;
        }
        let text = texts(first([result.get(&["error"]), result])).next()?.text();
        let text = text.trim_start_matches("<tool_use_error>").trim_start_matches("Error: ");
        Self::in_words(wordings, text).or_else(|| Self::in_words(OWN, text))
    }

    pub(crate) fn in_words(wordings: Wordings, text: &str) -> Option<Self> {
        wordings.iter().find(|(wording, _)| starts_as(wording, text)).map(|(_, permit)| *permit)
    }

    pub(crate) fn decision(self) -> Decision {
        match self {
            Self::Asked => Decision::Asked,
            Self::Allowed => Decision::Allowed,
            Refused | Blocked => Decision::Denied,
        }
    }

    pub(crate) fn mark(self, event: &mut Event<'_>) {
        event.decision = Some(self.decision());
        event.tags.extend((self == Blocked).then_some(tag::BLOCKED.into()));
    }
}

fn starts_as(wording: &str, text: &str) -> bool {
    let is_of_word = |char: char| char.is_ascii_alphanumeric() || matches!(char, '_' | '-');
    let (wording, text) = match wording.strip_prefix('*') {
        Some(rest) => (rest, text.trim_start_matches(is_of_word)),
        None => (wording, text),
    };
    let mut parts = wording.split('*');
    let rest = parts.next().and_then(|start| text.strip_prefix(start));
    rest.and_then(|rest| parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1)))
        .is_some()
}
