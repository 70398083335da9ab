//! Which rules read something that a session's log does not keep; start at [`Blind`].
//!
//! A rule that reads a body that was left out fails, and the engine says so. The other things that
//! a log lacks look empty, so they are found here from what each rule names.

use picket_event::{Event, EventTypes, Field};
use picket_expr::{ExprKind, Input, View, event_types};
use picket_history::Observation;
use picket_rules::compiled::CompiledRule;

/// The fields that are not kept, besides the bodies.
const LOST: &[Field] = &[
    Field::ApprovalDecision,
    Field::ApprovalReason,
    Field::ApprovalRequired,
    Field::CliVersion,
    Field::ContentBytes,
    Field::ContentPreview,
    Field::ContentPreviewTruncated,
    Field::ContentTruncated,
    Field::DiffBytes,
    Field::DiffSha256,
    Field::Entrypoint,
    Field::ToolInputBytes,
    Field::ToolInputTruncated,
    Field::ToolResultBytes,
    Field::ToolResultTruncated,
];

#[derive(Default)]
pub(super) struct Blind<'r> {
    /// Each with a lost field that it reads, and the events on which that matters.
    of_fields: Vec<(CompiledRule<'r>, Field, EventTypes)>,
    /// Those that read effects or file events.
    of_effects: Vec<CompiledRule<'r>>,
}

impl<'r> Blind<'r> {
    pub(super) fn of(rules: &[CompiledRule<'r>]) -> Self {
        let mut blind = Self::default();
        for (compiled, rule) in rules.iter().filter_map(|it| Some((*it, it.parse()?))) {
            let mut reads_effects =
                rule.sigma().is_some_and(|it| it.on_files.iter().any(Option::is_some));
            for condition in rule.conditions().iter().map(|it| &it.expr) {
                let types = event_types(condition);
                for expr in condition.walk() {
                    let (ExprKind::Read(input) | ExprKind::Present(input)) = &expr.kind else {
                        continue;
                    };
                    match *input {
                        Input::Field(field) if LOST.contains(&field) => {
                            let types = types.intersection(field.event_types());
                            blind.of_fields.push((compiled, field, types));
                        }
                        Input::View(View::Effects) => reads_effects = true,
                        _ => {}
                    }
                }
            }
            blind.of_effects.extend(reads_effects.then_some(compiled));
        }
        blind
    }

    /// The rules that cannot be sure of this event, each with what it lacks.
    pub(super) fn lacks(
        &self,
        event: &Event<'_>,
        recorded: &Observation,
    ) -> Vec<(CompiledRule<'r>, &'static str)> {
        let of_fields =
            self.of_fields.iter().filter(|(.., types)| types.contains(event.event_type));
        let mut lacks: Vec<_> = of_fields.map(|(rule, field, _)| (*rule, field.as_str())).collect();
        // An MCP call's effects come from its arguments, and a long command's from its end too.
        if !self.of_effects.is_empty()
            && (recorded.command.is_empty() || is_altered(recorded))
            && Observation::new(event, recorded.time).effects != recorded.effects
        {
            lacks.extend(self.of_effects.iter().map(|rule| (*rule, View::Effects.as_str())));
        }
        lacks
    }
}

/// The event again. Arguments that were left out have a size, so that they do not pass for none.
pub(super) fn event(recorded: &Observation) -> Event<'_> {
    let mut event = recorded.event();
    event.tool_input.bytes = event.is_incomplete(Field::ToolInput).into();
    event
}

/// Whether its command, path or address may not be as the hook saw it: masked, or cut.
pub(super) fn is_altered(recorded: &Observation) -> bool {
    /// Where a log cuts a command, less a character.
    const CUT_BYTES: usize = (16 << 10) - 3;
    let Observation { command, file_path, url, .. } = recorded;
    let is_masked = |text: &&String| text.contains("[redacted]") || text.contains("***@");
    command.len() >= CUT_BYTES || [command, file_path, url].iter().any(is_masked)
}
