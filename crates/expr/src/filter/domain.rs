//! The groups of texts that the filter searches; start at [`Domain`].
//!
//! The filter reads the texts that rules compare, not the raw command: `c'u'rl` is `curl` only once
//! it has been parsed.

use std::sync::Arc;

use picket_effects::{Call, Kind, Place};
use picket_event::{Field, FieldValue};

use crate::{Aspect, Facts, Input, Member, View};

/// Every text that some kind of expression can give, such as all the names in `shell_commands`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Domain {
    Field(Field),
    Aspect(Aspect),
    Attribute,

    /// Commands and their parts. They are no texts, but their members are.
    Commands,
    Name,
    Word,
    Spelling,
    Target,

    /// The same for the event's effects. Those in `denied` have no domain.
    Effects,
    /// A word from a closed set, such as an effect's kind.
    Label,
    Path,
    Address,
    Detail,
    Program,
    Argv,
    Operand,
    Flag,
    FlagValue,
}

/// The domains that are neither fields nor aspects, in the order of their numbers.
const VIEWS: [Domain; 16] = {
    use Domain as D;
    [
        D::Attribute,
        D::Commands,
        D::Name,
        D::Word,
        D::Spelling,
        D::Target,
        D::Effects,
        D::Label,
        D::Path,
        D::Address,
        D::Detail,
        D::Program,
        D::Argv,
        D::Operand,
        D::Flag,
        D::FlagValue,
    ]
};

const FIRST_ASPECT: usize = VIEWS.len() + Field::ALL.len();
const _: () = assert!(FIRST_ASPECT + Aspect::ALL.len() <= 128, "a set of domains is one `u128`");

impl Domain {
    /// The event's type and source have none, because rules are indexed by those already.
    pub(crate) fn of_input(input: &Input) -> Option<Self> {
        match input {
            Input::Field(Field::EventType | Field::SourceType)
            | Input::Aspect(Aspect::Context | Aspect::Kind)
            | Input::View(View::Denied | View::OwnPaths) => None,
            Input::View(View::ShellCommands) => Some(Self::Commands),
            Input::View(View::Effects) => Some(Self::Effects),
            Input::Field(field) => Some(Self::Field(*field)),
            Input::Attribute(_) => Some(Self::Attribute),
            Input::Aspect(aspect) | Input::Lowered(aspect) => Some(Self::Aspect(*aspect)),
        }
    }

    /// The domain of this member of a record from here.
    pub(crate) fn of_member(self, member: Member) -> Option<Self> {
        use Member as M;
        Some(match (self, member) {
            (Self::Commands, M::Arguments | M::Assignments | M::Redirects | M::Wrappers)
            | (Self::Effects, M::FedBy) => self,
            (Self::Commands, M::Name) => Self::Name,
            (Self::Commands, M::Argv | M::Executable | M::Value) => Self::Word,
            (Self::Commands, M::Source | M::TargetSource) => Self::Spelling,
            (Self::Commands, M::Target) => Self::Target,
            (Self::Effects, M::Kind | M::Place) => Self::Label,
            (Self::Effects, M::Path) => Self::Path,
            (Self::Effects, M::Url | M::Host) => Self::Address,
            (Self::Effects, M::Name | M::Value) => Self::Detail,
            (Self::Effects, M::Program | M::Launchers) => Self::Program,
            (Self::Effects, M::Argv) => Self::Argv,
            (Self::Effects, M::Operands | M::Subcommand) => Self::Operand,
            _ => return None,
        })
    }

    pub(crate) fn number(self) -> u8 {
        let views = VIEWS.iter().take_while(|view| **view != self).fold(0, |count, _| count + 1);
        match self {
            Self::Field(field) => views + field as u8,
            Self::Aspect(aspect) => Field::ALL.iter().fold(views, |at, _| at + 1) + aspect as u8,
            _ => views,
        }
    }

    /// The domains whose numbers are the bits of `set`, each with its number.
    pub(crate) fn all_in(mut set: u128) -> impl Iterator<Item = (Self, u8)> {
        std::iter::from_fn(move || {
            let number = set.trailing_zeros() as usize;
            set &= set.checked_sub(1)?;
            let other = || match number.checked_sub(FIRST_ASPECT) {
                Some(aspect) => Self::Aspect(Aspect::ALL[aspect]),
                None => Self::Field(Field::ALL[number - VIEWS.len()]),
            };
            Some((VIEWS.get(number).copied().unwrap_or_else(other), u8::try_from(number).ok()?))
        })
    }

    pub(crate) fn for_each_text(self, facts: &Facts<'_>, mut visit: impl FnMut(&str)) {
        let commands = || facts.shell().commands.iter();
        let effects = || facts.effects().effects.iter();
        match self {
            Self::Commands | Self::Effects => {}
            Self::Attribute => facts.event.attributes.values().for_each(|value| visit(value)),
            Self::Aspect(aspect) => visit(facts.aspect(aspect).unwrap_or_default()),
            Self::Field(field) => match facts.event.get(field) {
                FieldValue::Text(text) => visit(text),
                FieldValue::List(texts) => texts.iter().for_each(|text| visit(text)),
                _ => {}
            },
            Self::Name => commands().for_each(|command| {
                visit(&command.name);
                command.wrappers.iter().for_each(|wrapper| visit(&wrapper.name));
                command.assignments.iter().for_each(|assignment| visit(&assignment.name));
            }),
            Self::Word => commands().for_each(|command| {
                command.arguments.iter().for_each(|argument| visit(&argument.value));
                command.wrappers.iter().flat_map(|it| &it.argv).for_each(|word| visit(word));
                command.assignments.iter().for_each(|assignment| visit(&assignment.value));
            }),
            Self::Spelling => commands().for_each(|command| {
                command.arguments.iter().for_each(|argument| visit(&argument.source));
                command.redirects.iter().for_each(|redirect| visit(&redirect.target.source));
            }),
            Self::Target => {
                commands().flat_map(|it| &it.redirects).for_each(|it| visit(&it.target.value));
            }
            Self::Label => {
                let kinds = effects().fold(0_u32, |set, it| set | 1 << it.kind as u8);
                let places = effects().fold(0_u32, |set, it| set | 1 << it.place as u8);
                for (names, set) in [(Kind::NAMES, kinds), (Place::NAMES, places)] {
                    let present = names.iter().enumerate().filter(|(at, _)| set & 1 << at != 0);
                    present.for_each(|(_, name)| visit(name));
                }
            }
            Self::Path => effects().for_each(|it| visit(&it.path)),
            Self::Address => effects().flat_map(|it| [&it.url, &it.host]).for_each(|it| visit(it)),
            Self::Detail => effects().flat_map(|it| [&it.name, &it.value]).for_each(|it| visit(it)),
            Self::Program => calls(facts).for_each(|call| {
                visit(&call.program);
                call.launchers.iter().for_each(|launcher| visit(launcher));
            }),
            Self::Argv => calls(facts).flat_map(|call| &call.argv).for_each(|word| visit(word)),
            Self::Operand => calls(facts).for_each(|call| {
                visit(&call.subcommand);
                call.operands.iter().for_each(|operand| visit(operand));
            }),
            Self::Flag => calls(facts).flat_map(|call| &call.flags).for_each(|it| visit(&it.name)),
            Self::FlagValue => {
                let flags = calls(facts).flat_map(|call| &call.flags);
                flags.filter_map(|flag| flag.value.as_deref()).for_each(visit);
            }
        }
    }
}

/// The calls, without the repeats that the effects of one would give.
fn calls<'f>(facts: &'f Facts<'_>) -> impl Iterator<Item = &'f Call> {
    let runs = facts.effects().effects.chunk_by(|one, next| Arc::ptr_eq(&one.call, &next.call));
    runs.map(|run| &*run[0].call)
}
