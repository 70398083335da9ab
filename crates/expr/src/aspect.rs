//! The event as a few plain texts that mean the same for every type; start at [`Aspect`].
//!
//! An event has fields of its own type: a command, a path, a prompt. Flat rules ask instead for
//! "the content" or "the tool". Most aspects borrow a field. The others are worked out when they
//! are first read, and kept.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use picket_effects::Kind;
use picket_event::{EventType, EventTypes, Field, tag, words};
use serde_json::Value;

use crate::{Facts, Fault, Input, json};

const REPLIES: EventTypes =
    EventTypes::of(&[EventType::PromptResponse, EventType::SamplingResponse]);
const ANSWERS: EventTypes = EventTypes::MESSAGES.without(EventTypes::PROMPTS).union(REPLIES);
const TOOLS: EventTypes = EventTypes::REQUESTS.union(EventTypes::RESULTS);

words! {
    /// A text of an event. It is empty where the event has none.
    pub enum Aspect {
        /// The exact kind of the event, such as `tool_input` or `llm_request`.
        Context = "context",
        /// The same, but `tool_call` and `tool_response` for all that tools and their servers say.
        Kind = "event_type",
        /// A call's arguments as compact JSON, the text of a result, or a message.
        Content = "content",
        Agent = "agent_name",
        Tool = "tool",
        Server = "server",
        Command = "command",
        Path = "file_path",
        Url = "url.full",
        Host = "host",
        Response = "response",
        Message = "message.content",
        Provider = "provider",
        Model = "model",
        /// Of a [file event](Facts::file_events), as is the next.
        FileOperation = "file operation",
        File = "file",
    }
}

words! {
    /// What an action would do to a file.
    pub enum FileOperation {
        Read = "file_read",
        Write = "file_write",
        Create = "file_create",
        Delete = "file_delete",
        Rename = "file_rename",
    }
}

/// For each aspect, its text unless that is borrowed.
#[derive(Debug, Default)]
pub(crate) struct Derived {
    texts: [OnceCell<Option<String>>; Aspect::ALL.len()],
    lowered: [OnceCell<String>; Aspect::ALL.len()],
}

impl Aspect {
    /// The event types that can have it.
    pub const fn event_types(self) -> EventTypes {
        match self {
            Self::Context | Self::Kind | Self::Content => TOOLS.union(EventTypes::TEXTS),
            Self::Agent => TOOLS.union(EventTypes::MESSAGES).union(EventTypes::TRAFFIC),
            Self::Tool => Field::ToolName.event_types().without(EventTypes::PERMISSIONS),
            Self::Server => TOOLS.union(EventTypes::MCP),
            Self::Command | Self::Path => {
                EventTypes::REQUESTS.union(EventTypes::of(&[EventType::ProcessExec]))
            }
            Self::Url | Self::Host => EventTypes::REQUESTS.union(EventTypes::TRAFFIC),
            Self::FileOperation | Self::File => EventTypes::REQUESTS,
            Self::Response => EventTypes::RESULTS.union(ANSWERS),
            Self::Message => EventTypes::PROMPTS,
            Self::Provider | Self::Model => EventTypes::MESSAGES.union(EventTypes::SIGNALS),
        }
    }

    /// The bodies that it is made from, which a source may leave out if no rule reads them.
    pub(crate) const fn sources(self) -> &'static [Field] {
        match self {
            Self::Content => &[Field::Content, Field::ToolInput, Field::ToolResult],
            Self::Command | Self::Path | Self::Url | Self::Host => &[Field::ToolInput],
            Self::Response => &[Field::Content, Field::ToolResult],
            Self::Message => &[Field::Content],
            _ => &[],
        }
    }
}

impl Facts<'_> {
    /// It fails if the body that it is made from is cut or left out.
    pub fn aspect(&self, aspect: Aspect) -> Result<&str, Fault> {
        let event = self.event;
        if !aspect.event_types().contains(event.event_type) {
            return Ok("");
        }
        let is_request = EventTypes::REQUESTS.contains(event.event_type);
        let is_result = EventTypes::RESULTS.contains(event.event_type);
        Ok(match aspect {
            Aspect::Kind if is_result || REPLIES.contains(event.event_type) => "tool_response",
            Aspect::Kind if is_request || EventTypes::MCP.contains(event.event_type) => "tool_call",
            Aspect::Context if is_request => "tool_input",
            Aspect::Context if is_result => "tool_output",
            Aspect::Context | Aspect::Kind => context(event.event_type),
            Aspect::Content if is_request => self.arguments()?,
            Aspect::Content | Aspect::Response if is_result => {
                let result = self.whole(Field::ToolResult, &event.tool_result.text)?;
                self.derive(Aspect::Content, || json::lines(result)).unwrap_or(result)
            }
            Aspect::Content | Aspect::Response | Aspect::Message => {
                self.whole(Field::Content, &event.content.text)?
            }
            Aspect::Agent => event.attribute("agent_name").unwrap_or(event.source_agent),
            Aspect::Tool if event.mcp_tool.is_empty() => &event.tool_name,
            Aspect::Tool => &event.mcp_tool,
            Aspect::Server => &event.mcp_server,
            Aspect::Command => self.argument(aspect, &event.command, &["command", "cmd"])?,
            Aspect::Path => {
                self.argument(aspect, &event.file_path, &["path", "file_path", "filename"])?
            }
            Aspect::Url => self.argument(aspect, &event.url, &["url"])?,
            Aspect::Host => match event.attribute("host") {
                Some(host) => host,
                None => host(self.aspect(Aspect::Url)?),
            },
            Aspect::Provider => &event.model_provider,
            Aspect::Model => &event.model,
            Aspect::FileOperation => self.file.map_or("", |(operation, _)| operation.as_str()),
            Aspect::File => self.file.map_or("", |(_, path)| path),
        })
    }

    /// The text of an aspect, in its own case, or of an attribute. Any other input has none.
    pub fn text(&self, input: &Input) -> &str {
        match input {
            Input::Aspect(it) | Input::Lowered(it) => self.aspect(*it).unwrap_or_default(),
            Input::Attribute(name) => self.event.attribute(name).unwrap_or_default(),
            Input::Field(_) | Input::View(_) => "",
        }
    }

    /// These facts once more for each distinct thing that a request would do to a file. Only the
    /// sensor knows whether a file exists, so whatever else replaces one may also create it.
    pub fn file_events(&self) -> Vec<Facts<'_>> {
        use FileOperation as F;
        if !EventTypes::REQUESTS.contains(self.event.event_type) {
            return Vec::new();
        }
        let may_create = !self.event.is_sensed() || self.event.has_tag(tag::CREATED);
        let files = self.effects().effects.iter().filter(|effect| !effect.path.is_empty());
        let files = files.flat_map(|effect| {
            let operations: &[F] = match (effect.kind, &*effect.value) {
                (Kind::Read, _) => &[F::Read],
                (Kind::Write, "replace") if may_create => &[F::Write, F::Create],
                (Kind::Write, _) => &[F::Write],
                (Kind::Delete, "move") => &[F::Rename],
                (Kind::Delete, _) => &[F::Delete],
                _ => &[],
            };
            operations.iter().map(|operation| (*operation, &*effect.path))
        });
        let mut seen = BTreeSet::new();
        let about = |file| {
            let mut facts = Facts::new(self.event).with(self.surroundings);
            facts.file = Some(file);
            facts
        };
        files.filter(|file| seen.insert(*file)).map(about).collect()
    }

    pub(crate) fn lowered(&self, aspect: Aspect) -> Result<&str, Fault> {
        Ok(match self.aspect(aspect)? {
            "" => "",
            text => self.cells().lowered[aspect as usize].get_or_init(|| lowered(text)),
        })
    }

    /// An event that has no `tool_input` is taken to have been called with its own fields.
    fn arguments(&self) -> Result<&str, Fault> {
        let event = self.event;
        let given = self.whole(Field::ToolInput, &event.tool_input.text)?;
        let made = self.derive(Aspect::Content, || {
            if !given.is_empty() {
                return json::compact(given);
            }
            let own =
                [("command", &event.command), ("file_path", &event.file_path), ("url", &event.url)];
            let own = own.into_iter().filter(|(_, text)| !text.is_empty());
            Some(own.map(|(key, text)| (key, &**text)).collect::<Value>().to_string())
        });
        Ok(made.unwrap_or(given))
    }

    fn argument<'a>(&'a self, of: Aspect, own: &'a str, keys: &[&str]) -> Result<&'a str, Fault> {
        if !own.is_empty()
            || self.event.tool_input.bytes == 0 && self.event.tool_input.text.is_empty()
        {
            return Ok(own);
        }
        match self.arguments() {
            Ok(arguments) => Ok(self.derive(of, || json::member(arguments, keys)).unwrap_or("")),
            // Any other call is of a known tool, whose own fields say what it is about.
            Err(fault) if self.event.event_type == EventType::ToolCall => Err(fault),
            Err(_) => Ok(""),
        }
    }

    fn whole<'a>(&self, field: Field, text: &'a str) -> Result<&'a str, Fault> {
        if self.event.is_incomplete(field) { Err(Fault::Incomplete(field)) } else { Ok(text) }
    }

    fn derive(&self, aspect: Aspect, make: impl FnOnce() -> Option<String>) -> Option<&str> {
        self.cells().texts[aspect as usize].get_or_init(make).as_deref()
    }

    fn cells(&self) -> &Derived {
        self.derived.get_or_init(Box::default)
    }
}

/// Of an event that is neither a call nor a result.
fn context(event_type: EventType) -> &'static str {
    match event_type {
        EventType::PromptUser | EventType::LlmRequest => "llm_request",
        EventType::MessageAssistant | EventType::MessageReasoning | EventType::LlmResponse => {
            "llm_response"
        }
        EventType::ToolDescription => "tool_description",
        EventType::ServerDescription => "gateway_description",
        EventType::PromptDescription => "prompt_description",
        EventType::PromptRequest => "prompt_request",
        EventType::PromptResponse => "prompt_response",
        EventType::SamplingRequest => "sampling_request",
        EventType::SamplingResponse => "sampling_response",
        EventType::HttpRequest => "http_request",
        EventType::ProcessExec => "execute_process",
        EventType::NetworkConnect => "connects",
        other => other.as_str().trim_start_matches("signal."),
    }
}

/// Each letter in lower case, whatever stands around it. `İ` stays, since it has no single one.
pub fn lowered(text: &str) -> String {
    let ascii = text.to_ascii_lowercase();
    if ascii.is_ascii() {
        return ascii;
    }
    let (mut lowered, mut rest) = (String::with_capacity(ascii.len()), ascii.as_str());
    while let Some(at) = rest.bytes().position(|byte| !byte.is_ascii()) {
        let mut chars = rest[at..].chars();
        lowered += &rest[..at];
        lowered.extend(chars.next().map(|char| {
            let mut lower = char.to_lowercase();
            if lower.len() == 1 { lower.next().unwrap_or(char) } else { char }
        }));
        rest = chars.as_str();
    }
    lowered + rest
}

/// Without the user, the port, an address's brackets or a name's last dot.
pub fn host(url: &str) -> &str {
    let url = url.trim();
    let is_scheme = |it: &str| it.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
    let rest = url.split_once("://").filter(|(it, _)| is_scheme(it)).map_or(url, |(_, rest)| rest);
    let authority = rest.split(['/', '\\', '?', '#']).next().unwrap_or_default();
    let place = authority.rsplit('@').next().unwrap_or_default();
    match place.strip_prefix('[') {
        Some(address) => address.split(']').next().unwrap_or_default(),
        None => place.split(':').next().unwrap_or_default().trim_end_matches('.'),
    }
}
