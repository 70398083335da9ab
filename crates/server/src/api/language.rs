//! The names that rules can use, from the compilers' own tables; start at [`Vocabulary`].

use picket_event::{EventType, Field, SOURCE_AGENTS};
use picket_expr::{Loop, Member, Shape, View};
use picket_rules::compiled::Image;
use picket_sigma::{ActionKind, Capability};
use schemars::JsonSchema;
use serde::Serialize;

use crate::http::{Call, Nothing, Reply, Result};

type Names = Vec<&'static str>;

#[derive(Serialize, JsonSchema)]
pub(super) struct Vocabulary {
    /// What a CEL expression can start from.
    inputs: Names,
    event_fields: Names,
    event_types: Names,
    agents: Names,
    /// Of an item of `shell_commands`.
    command_fields: Names,
    effect_fields: Names,
    effect_kinds: Names,
    methods: Names,
    /// What follows `defs.`.
    definitions: Vec<String>,
    sigma_fields: Names,
    sigma_modifiers: Names,
    sigma_categories: Names,
    sigma_actions: Names,
    sigma_capabilities: Names,
}

impl Vocabulary {
    pub(super) fn new() -> Self {
        let members = |shape: Shape| shape.members().iter().map(|it| it.as_str()).collect();
        let definitions =
            picket_catalog::image().as_ref().map(Image::definitions).unwrap_or_default();
        Self {
            inputs: [&["event", "defs"], View::NAMES].concat(),
            event_fields: Field::NAMES.into(),
            event_types: EventType::NAMES.into(),
            agents: SOURCE_AGENTS.to_vec(),
            command_fields: members(Shape::Command),
            effect_fields: members(Shape::Effect),
            effect_kinds: Member::Kind.vocabulary().unwrap_or_default().into(),
            methods: picket_cel::methods().chain(Loop::NAMES.iter().copied()).collect(),
            definitions: definitions.built_in_names().map(Into::into).collect(),
            sigma_fields: picket_sigma::field_names().collect(),
            sigma_modifiers: picket_sigma::modifier_names().collect(),
            sigma_categories: picket_sigma::categories(),
            sigma_actions: ActionKind::NAMES.into(),
            sigma_capabilities: Capability::NAMES.into(),
        }
    }
}

pub(super) async fn vocabulary(_: Call, _: Nothing) -> Result<Reply<Vocabulary>> {
    Ok(Vocabulary::new().into())
}
