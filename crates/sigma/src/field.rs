//! The names that a selection can test; start at [`input`].
//!
//! A field is an [`Aspect`] of the event, or else an attribute that only some sources add.

use picket_expr::{Aspect, Expr, ExprKind, Input, Literal, Sought};

use crate::context::{Context as C, Contexts};

const MODELS: Contexts = Contexts::of(&[C::LlmRequest, C::LlmResponse, C::LlmReasoning]);
const TOOL_BLOCKS: &[C] = &[C::LlmToolCall, C::LlmToolResult];
const STORAGE: &[C] = &[C::FileUpload, C::FileDownload];
const SKILLS: Contexts = Contexts::of(&[C::SkillAcquired]);
const PROMPTS: Contexts = Contexts::of(&[C::LlmRequest]);
const CARRIED: Contexts = Contexts::from_to(C::ToolInput, C::FileDownload);
const PLATFORMS: Contexts = Contexts::from_to(C::ExternalMessage, C::FileDownload);
const COMMANDS: Contexts = Contexts::CALLS.with(&[C::ExecuteProcess]);
const PATHS: Contexts =
    COMMANDS.with(&[C::FileRead, C::FileWrite, C::FileCreate, C::FileDelete, C::FileRename]);

/// Each name, its aspect, and the contexts that can have it.
const FIELDS: &[(&str, Option<Aspect>, Contexts)] = &[
    ("event_type", Some(Aspect::Kind), Contexts::ALL),
    ("context_type", Some(Aspect::Context), Contexts::ALL),
    ("content", Some(Aspect::Content), Contexts::ALL),
    ("agent_name", Some(Aspect::Agent), Contexts::EVENTS),
    ("tool", Some(Aspect::Tool), Contexts::TOOLS.with(TOOL_BLOCKS).with(&[C::SkillAcquired])),
    ("tool_name", Some(Aspect::Tool), Contexts::TOOLS.with(TOOL_BLOCKS)),
    ("server", Some(Aspect::Server), Contexts::TOOLS),
    ("command", Some(Aspect::Command), COMMANDS),
    ("process.command_line", Some(Aspect::Command), COMMANDS),
    ("file_path", Some(Aspect::Path), PATHS),
    ("response", Some(Aspect::Response), Contexts::RESULTS.with(&[C::LlmResponse])),
    ("provider", Some(Aspect::Provider), MODELS.with(STORAGE)),
    ("model", Some(Aspect::Model), MODELS),
    ("message.content", Some(Aspect::Message), PROMPTS),
    ("host", Some(Aspect::Host), CARRIED.with(&[C::Connects])),
    ("url.full", Some(Aspect::Url), CARRIED),
    ("system_prompt", None, PROMPTS),
    ("path", None, CARRIED),
    ("method", None, CARRIED),
    ("url", None, Contexts::SEMANTIC),
    ("source", None, PLATFORMS.with(&[C::SkillAcquired, C::LlmReasoning])),
    ("platform", None, PLATFORMS),
    ("filename", None, Contexts::of(STORAGE)),
    ("format", None, SKILLS),
    ("confidence", None, SKILLS),
    ("matched_signals", None, SKILLS),
    ("skill", None, SKILLS),
    ("call_id", None, Contexts::of(TOOL_BLOCKS)),
    ("input", None, Contexts::of(&[C::LlmToolCall])),
    ("output", None, Contexts::of(&[C::LlmToolResult])),
];

/// What a field's name reads, in a file event or in any other.
pub fn input(name: &str, is_file_event: bool) -> Option<Input> {
    if is_file_event { in_file_event(&named(name)) } else { Some(named(name)) }
}

/// Whether a `redact` rule replaces what this test has found.
pub fn is_redacted(Sought { input, name, .. }: &Sought<'_>) -> bool {
    use Aspect::{Command, Content, Message, Response};
    let is_text = match input {
        Input::Aspect(it) | Input::Lowered(it) => {
            [Content, Command, Response, Message].contains(it)
        }
        other => **other == named("system_prompt"),
    };
    is_text && *name == crate::value::SEARCH
}

pub(crate) fn named(name: &str) -> Input {
    let aspect = FIELDS.iter().find(|(known, ..)| *known == name).and_then(|(_, it, _)| *it);
    aspect.map_or_else(|| Input::Attribute(name.into()), Input::Aspect)
}

pub fn names() -> impl Iterator<Item = &'static str> {
    FIELDS.iter().map(|(name, ..)| *name)
}

pub(crate) fn is_known(name: &str) -> bool {
    is_header(name) || names().any(|known| known == name)
}

/// The contexts in which the input can have a value.
pub(crate) fn carriers(input: &Input) -> Contexts {
    let row = FIELDS.iter().find(|(name, aspect, _)| match input {
        Input::Aspect(it) | Input::Lowered(it) => *aspect == Some(*it),
        Input::Attribute(it) => it == name,
        Input::Field(_) | Input::View(_) => false,
    });
    match (row, input) {
        (Some((.., contexts)), _) => *contexts,
        (None, Input::Attribute(name)) if is_header(name) => Contexts::of(&[C::HttpRequest]),
        _ => Contexts::of(&[]),
    }
}

/// Makes the condition one that is tested on file events.
pub(crate) fn for_file_events(expr: &mut Expr) {
    expr.kind = match &expr.kind {
        ExprKind::Read(input) => in_file_event(input)
            .map_or(ExprKind::Literal(Literal::Text(String::new())), ExprKind::Read),
        ExprKind::Present(input) => {
            in_file_event(input).map_or(ExprKind::Literal(Literal::Bool(false)), ExprKind::Present)
        }
        _ => return expr.children_mut().iter_mut().for_each(for_file_events),
    };
}

fn in_file_event(input: &Input) -> Option<Input> {
    let moved = |aspect| match aspect {
        Aspect::Context | Aspect::Kind => Some(Aspect::FileOperation),
        Aspect::Content | Aspect::Path => Some(Aspect::File),
        Aspect::Agent => Some(aspect),
        _ => None,
    };
    match input {
        Input::Aspect(aspect) => moved(*aspect).map(Input::Aspect),
        Input::Lowered(aspect) => moved(*aspect).map(Input::Lowered),
        _ => None,
    }
}

fn is_header(name: &str) -> bool {
    name.strip_prefix("header_").is_some_and(|it| !it.contains(char::is_uppercase))
}
