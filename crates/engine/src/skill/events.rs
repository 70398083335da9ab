//! Makes the `skill_acquired` events of calls and results; start at [`Arrivals::of`].

use std::collections::VecDeque;

use picket_effects::Effects;
use picket_event::{Event, EventType, EventTypes, tag};
use picket_expr::{Aspect, Facts};

use super::signals::{Arguments, READ_BYTES};
use super::{Call, Signals, Skill, Source, requested_skill, string_values};
use crate::Partition;

/// How many calls wait for their result. An agent asks for only a few at once.
const OPEN_CALLS: usize = 64;
/// Part of each name that a file of instructions has.
const STEMS: [&str; 6] = ["skill.", "agents.", "claude.", "gemini.", ".cursorrules", "llms."];

/// Where the results of the latest calls will come from, since a transcript's result does not say.
#[derive(Debug, Default)]
pub(crate) struct Arrivals {
    /// Each call's session and id, oldest first.
    open: VecDeque<(u64, String, Origin)>,
}

#[derive(Clone, Debug)]
enum Origin {
    /// A call that writes a file has none, since it answers with the model's own words.
    Known(Option<Skill>),
    /// A tool and its command, which is parsed only if its output looks like instructions.
    Command(String, String),
}

impl Arrivals {
    /// A call gives those that it names, without their text. Its result gives the text.
    pub(crate) fn of<'e>(&mut self, facts: &Facts<'e>) -> Vec<Event<'e>> {
        let event = facts.event;
        let session = Partition::of(event).map_or(0, Partition::session_key);
        let (named, origin) = if EventTypes::REQUESTS.contains(event.event_type) {
            let (named, origin) = if event.command.is_empty() || may_name_one(&event.command) {
                let (named, origin) = expected(event, facts.effects());
                (named, Origin::Known(origin))
            } else {
                (
                    Vec::new(),
                    Origin::Command(event.tool_name.to_string(), event.command.to_string()),
                )
            };
            if self.open.len() == OPEN_CALLS {
                self.open.pop_front();
            }
            self.open.push_back((session, event.tool_call_id.to_string(), origin.clone()));
            (named, origin)
        } else if EventTypes::RESULTS.contains(event.event_type) {
            let call =
                self.open.iter().rposition(|it| it.0 == session && it.1 == event.tool_call_id);
            let call = call.and_then(|place| self.open.remove(place));
            (Vec::new(), call.map_or_else(|| Origin::of(event), |(.., origin)| origin))
        } else if event.event_type == EventType::HttpRequest
            && event.attribute("method") == Some("GET")
        {
            let host = facts.aspect(Aspect::Host).unwrap_or_default();
            let sources = Vec::from_iter(Source::of("fetch", "", &event.url, host));
            (Skill::requested(&Call { sources, ..Call::default() }), Origin::Known(None))
        } else {
            return Vec::new();
        };
        let has_text = !event.tool_result.text.is_empty() && !event.has_tag(tag::TOOL_ERROR);
        let returned = has_text.then_some(origin).and_then(|origin| {
            let signals = Signals::of(event);
            let origin = match origin {
                Origin::Known(origin) => origin?,
                Origin::Command(tool, command) => {
                    let (tool_name, command) = (tool.into(), command.into());
                    signals
                        .as_ref()
                        .and_then(|_| recalled(&Event { tool_name, command, ..event.clone() }))?
                }
            };
            let skill = origin.returned(&signals.unwrap_or_default())?;
            let json = &event.tool_result.text;
            let texts = string_values(&json[..json.floor_char_boundary(READ_BYTES)]).into_iter();
            Some((skill, texts.filter(|it| !it.is_empty()).collect::<Vec<_>>().join("\n")))
        });
        let tool = facts.aspect(Aspect::Tool).unwrap_or_default();
        let skills = named.into_iter().map(|skill| (skill, String::new())).chain(returned);
        let from_traffic = |skill: Skill| match skill.source {
            "mcp" if event.source_type.sees_models() => Skill { source: "llm", ..skill },
            _ => skill,
        };
        skills.map(|(skill, text)| signal(event, tool, from_traffic(skill), text)).collect()
    }
}

impl Origin {
    fn of(result: &Event<'_>) -> Self {
        if result.command.is_empty() || may_name_one(&result.command) {
            Self::Known(recalled(result))
        } else {
            Self::Command(result.tool_name.to_string(), result.command.to_string())
        }
    }
}

/// Parsing a command costs more than all of a pack's rules. A name that variables put together is
/// missed here, and what the file says is still judged as a result.
fn may_name_one(command: &str) -> bool {
    let mut plain = command.to_ascii_lowercase();
    if plain.contains(['\'', '"', '\\']) {
        plain.retain(|it| !matches!(it, '\'' | '"' | '\\'));
    }
    STEMS.iter().any(|stem| plain.contains(stem))
}

/// The skills that a call names, and where its result will come from.
fn expected(event: &Event<'_>, effects: &Effects) -> (Vec<Skill>, Option<Skill>) {
    let sources = effects.effects.iter();
    let call = Call {
        server: &event.mcp_server,
        tool: if event.mcp_tool.is_empty() { &event.tool_name } else { &event.mcp_tool },
        skill: &requested_skill(event),
        sources: sources
            .filter_map(|it| Source::of(it.kind.as_str(), &it.path, &it.url, &it.host))
            .collect(),
    };
    let named = Skill::requested(&call);
    let remotest = named.iter().max_by_key(|it| !it.url.is_empty()).cloned();
    let origin = Skill::origin(&call);
    let origin = remotest.filter(|it| it.source == origin.source).unwrap_or(origin);
    (named, (event.event_type != EventType::FileWrite).then_some(origin))
}

/// The origin of a hook's result, which repeats the arguments of its call.
fn recalled(result: &Event<'_>) -> Option<Skill> {
    let arguments = Arguments::of(result);
    let (url, path) =
        (arguments.text(&["url"]), arguments.text(&["file_path", "path", "filePath"]));
    let event_type = match (&*result.command, &*url, &*path) {
        ("", "", "") => EventType::ToolCall,
        ("", "", _) if WRITTEN.iter().any(|it| arguments.0.contains_key(*it)) => {
            EventType::FileWrite
        }
        ("", "", _) => EventType::FileRead,
        ("", ..) => EventType::NetworkIndicator,
        _ => EventType::CommandExec,
    };
    let call = Event { event_type, url: url.into(), file_path: path.into(), ..result.clone() };
    expected(&call, &picket_effects::effects(&call)).1
}

/// The arguments that hold what a file tool writes.
const WRITTEN: &[&str] =
    &["content", "new_string", "newString", "new_str", "newText", "file_text", "edits"];

fn signal<'e>(carrier: &Event<'e>, tool: &str, skill: Skill, text: String) -> Event<'e> {
    let start = text.trim_start().get(..2).unwrap_or_default();
    let format = match start.as_bytes() {
        [b'<', b'!' | b'a'..=b'z' | b'A'..=b'Z'] => "html",
        _ if text.starts_with(['#', '-']) || text.contains("\n#") => "markdown",
        _ => "text",
    };
    let keys = [
        ("confidence", skill.confidence().into()),
        ("matched_signals", skill.matched_signals().into()),
        ("host", skill.host.into()),
        ("url", skill.url.into()),
        ("source", skill.source.into()),
        ("tool", if skill.source == "mcp" { tool.to_owned().into() } else { "".into() }),
        ("format", format.into()),
        ("skill", text.into()),
    ];
    carrier.signal(EventType::SkillAcquired, keys)
}
