//! The messages between the extension and its host; start at [`read`].
//!
//! Each is JSON after its length, in four bytes of the machine's order. `web/src/extension/wire.ts` has
//! the other side.

use std::io::{self, Read, Write};

use picket_event::json::repair;
use serde::{Deserialize, Serialize};
use serde_json::json;

/// The most that Chromium sends.
const ASK_BYTES: u32 = 64 << 20;
/// A browser ends a host that sends it more than 1 MiB at once, and quoting may double a part.
const PART_BYTES: usize = 400 << 10;

#[derive(Debug, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(super) enum Ask {
    Status,
    Prompt(Box<Request>),
    /// Something that the extension could not read.
    Unreadable {
        place: Place,
        cause: String,
        is_limit: bool,
    },
    Answer(Chunk),
}

/// Who sends, and where to.
#[derive(Debug, Deserialize)]
pub(super) struct Place {
    pub(super) tab: i64,
    pub(super) site: String,
    /// Without its query.
    pub(super) url: String,
    pub(super) provider: String,
}

#[derive(Debug, Deserialize)]
pub(super) struct Request {
    pub(super) place: Place,
    /// The name by which its answer will come.
    pub(super) exchange: String,
    pub(super) text: String,
    #[serde(default)]
    pub(super) is_form: bool,
    #[serde(default)]
    pub(super) shape: Shape,
}

/// Where a site has its words. A model's API needs none of it.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Shape {
    /// The field of a form that has the prompt.
    pub(super) field: String,
    pub(super) prompt: Vec<String>,
    pub(super) deltas: Vec<String>,
    pub(super) wholes: Vec<String>,
}

/// More of an answer.
#[derive(Debug, Deserialize)]
pub(super) struct Chunk {
    pub(super) exchange: String,
    pub(super) text: String,
    #[serde(default)]
    pub(super) is_events: bool,
    pub(super) end: Option<End>,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub(super) enum End {
    Whole,
    Cut,
}

#[derive(Debug, Default, Serialize)]
pub(super) struct Reply {
    pub(super) id: u64,
    /// Whether the policy stops what cannot be judged. The extension keeps it for when there is no host.
    pub(super) is_closed: Option<bool>,
    /// A prompt if it has changed, or what may be shown of an answer.
    pub(super) text: Option<String>,
    /// Whether the prompt's answer is to be sent here too.
    pub(super) has_answer: bool,
    /// For the person: why it is blocked, or else what they should know.
    pub(super) stop: Option<String>,
    pub(super) warning: Option<String>,
    /// Why nothing was judged.
    pub(super) error: Option<String>,
    pub(super) status: Option<Status>,
}

#[derive(Debug, Serialize)]
pub(super) struct Status {
    pub(super) version: &'static str,
    pub(super) capabilities: Vec<&'static str>,
    pub(super) rules: Vec<Rule>,
    pub(super) problems: Vec<String>,
}

#[derive(Debug, Serialize)]
pub(super) struct Rule {
    pub(super) id: String,
    pub(super) title: String,
    pub(super) state: &'static str,
    /// A loaded rule's mode, or else the reason.
    pub(super) note: String,
}

impl Reply {
    pub(super) fn failed(error: String) -> Self {
        Self { error: Some(error), ..Self::default() }
    }
}

/// The next message, or why it is none. It fails at the end of the input.
pub(super) fn read(input: &mut impl Read) -> io::Result<Result<Vec<u8>, String>> {
    let (mut length, mut message) = ([0; 4], Vec::new());
    input.read_exact(&mut length)?;
    let length = u32::from_ne_bytes(length);
    let mut rest = input.take(length.into());
    if length > ASK_BYTES {
        io::copy(&mut rest, &mut io::sink())?;
        return Ok(Err(format!("a message is larger than {} MiB", ASK_BYTES >> 20)));
    }
    rest.read_to_end(&mut message)?;
    Ok(if rest.limit() == 0 { Ok(message) } else { Err("a message is cut short".into()) })
}

/// A message's id, which is 0 if it has none, and what it asks.
pub(super) fn parse(message: &[u8]) -> (u64, Result<Ask, String>) {
    #[derive(Deserialize)]
    struct Head {
        id: u64,
    }
    // A page's text may hold half of a surrogate pair.
    let text = repair(message);
    let ask = serde_json::from_str(&text).map_err(|it| format!("a message cannot be read: {it}"));
    (serde_json::from_str(&text).map_or(0, |head: Head| head.id), ask)
}

/// A long reply goes as several, whose `part`s make up its JSON.
pub(super) fn write(output: &mut impl Write, reply: &Reply) -> io::Result<()> {
    let mut send = |message: &str| {
        let length = u32::try_from(message.len()).map_err(io::Error::other)?;
        output.write_all(&[&length.to_ne_bytes(), message.as_bytes()].concat())?;
        output.flush()
    };
    let whole = serde_json::to_string(reply)?;
    if whole.len() <= PART_BYTES {
        return send(&whole);
    }
    let mut rest = &*whole;
    while !rest.is_empty() {
        let (part, after) = rest.split_at(rest.floor_char_boundary(PART_BYTES));
        send(&json!({"id": reply.id, "part": part, "is_last": after.is_empty()}).to_string())?;
        rest = after;
    }
    Ok(())
}
