//! Reads the chain after a field's name, as in `command|contains|all`; start at [`Modifiers::read`].

use picket_expr::{Diagnostic, Function};
use picket_yaml::{Entry, Report, cited, error};

use crate::encoding::Encoding;

/// How the values of one field are compared with it.
#[derive(Debug, Default)]
pub(crate) struct Modifiers {
    pub(crate) reading: Reading,
    /// `Contains`, `StartsWith` or `EndsWith`.
    pub(crate) position: Option<Function>,
    pub(crate) encoding: Option<Encoding>,
    /// Those of a pattern, as RE2 spells them.
    pub(crate) flags: String,
    switches: u8,
}

/// What a value is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Reading {
    #[default]
    Text,
    Pattern,
    Base64,
    Base64Offset,
    Network,
    Exists,
    Number(Function),
    Field,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Switch {
    All,
    Cased,
    Negated,
    Windash,
}

#[derive(Clone, Copy)]
enum Modifier {
    Reading(Reading),
    Position(Function),
    Encoding(Encoding),
    Flag(char),
    Switch(Switch),
    Unsupported,
}

const MODIFIERS: &[(&str, Modifier)] = {
    use Modifier as M;
    &[
        ("contains", M::Position(Function::Contains)),
        ("startswith", M::Position(Function::StartsWith)),
        ("endswith", M::Position(Function::EndsWith)),
        ("re", M::Reading(Reading::Pattern)),
        ("base64", M::Reading(Reading::Base64)),
        ("base64offset", M::Reading(Reading::Base64Offset)),
        ("cidr", M::Reading(Reading::Network)),
        ("exists", M::Reading(Reading::Exists)),
        ("fieldref", M::Reading(Reading::Field)),
        ("lt", M::Reading(Reading::Number(Function::Less))),
        ("lte", M::Reading(Reading::Number(Function::LessOrEqual))),
        ("gt", M::Reading(Reading::Number(Function::Greater))),
        ("gte", M::Reading(Reading::Number(Function::GreaterOrEqual))),
        ("utf16", M::Encoding(Encoding::Marked)),
        ("utf16le", M::Encoding(Encoding::Little)),
        ("wide", M::Encoding(Encoding::Little)),
        ("utf16be", M::Encoding(Encoding::Big)),
        ("i", M::Flag('i')),
        ("ignorecase", M::Flag('i')),
        ("m", M::Flag('m')),
        ("multiline", M::Flag('m')),
        ("s", M::Flag('s')),
        ("dotall", M::Flag('s')),
        ("all", M::Switch(Switch::All)),
        ("cased", M::Switch(Switch::Cased)),
        ("neq", M::Switch(Switch::Negated)),
        ("windash", M::Switch(Switch::Windash)),
        ("expand", M::Unsupported),
        ("minute", M::Unsupported),
        ("hour", M::Unsupported),
        ("day", M::Unsupported),
        ("week", M::Unsupported),
        ("month", M::Unsupported),
        ("year", M::Unsupported),
    ]
};

/// Those that a rule can use.
pub fn names() -> impl Iterator<Item = &'static str> {
    MODIFIERS.iter().filter(|(_, it)| !matches!(it, Modifier::Unsupported)).map(|(name, _)| *name)
}

impl Modifiers {
    /// Those in the key of `entry`.
    pub(crate) fn read(entry: Entry<'_>, report: &mut Report) -> Option<Self> {
        let (mut all, mut has_unknown) = (Self::default(), false);
        let invalid = |message: String| error("invalid-modifier", message, entry.key_span);
        for name in entry.key.split('|').skip(1) {
            let known = MODIFIERS.iter().find(|(known, _)| *known == name);
            let fits = match known.map(|(_, modifier)| *modifier) {
                Some(Modifier::Reading(it)) => {
                    std::mem::replace(&mut all.reading, it) == Reading::Text
                }
                Some(Modifier::Position(it)) => all.position.replace(it).is_none(),
                Some(Modifier::Encoding(it)) => {
                    all.encoding.replace(it).is_none() && all.reading == Reading::Text
                }
                Some(Modifier::Flag(flag)) => {
                    all.flags.extend((!all.flags.contains(flag)).then_some(flag));
                    true
                }
                Some(Modifier::Switch(switch)) => {
                    all.switches |= 1 << switch as u8;
                    true
                }
                Some(Modifier::Unsupported) => {
                    let message = format!("Picket does not have the modifier `{name}`");
                    return report.refuse(error("unsupported-modifier", message, entry.key_span));
                }
                None => {
                    has_unknown = true;
                    report.add(unknown(name, entry));
                    true
                }
            };
            if !fits {
                return report.refuse(invalid(format!("`{name}` cannot follow those before it")));
            }
        }
        if has_unknown && all.reading == Reading::Text {
            all.position = all.position.or(Some(Function::Contains));
        }
        match all.conflict() {
            Some(message) => report.refuse(invalid(message.into())),
            None => Some(all),
        }
    }

    pub(crate) fn has(&self, switch: Switch) -> bool {
        self.switches & (1 << switch as u8) != 0
    }

    fn conflict(&self) -> Option<&'static str> {
        use Reading as R;
        let is_whole = matches!(self.reading, R::Network | R::Exists | R::Number(_));
        Some(if self.encoding.is_some() && self.reading != R::Base64Offset {
            "`utf16`, `utf16le`, `utf16be` and `wide` need `base64offset` after them"
        } else if !self.flags.is_empty() && self.reading != R::Pattern {
            "`i`, `m` and `s` are flags of `re`"
        } else if self.position.is_some() && is_whole {
            "`cidr`, `exists` and comparisons test the whole field, not a part of it"
        } else if self.has(Switch::Windash) && !matches!(self.reading, R::Text | R::Base64) {
            "`windash` applies only to plain text"
        } else {
            return None;
        })
    }
}

fn unknown(name: &str, entry: Entry<'_>) -> Diagnostic {
    let message = format!("unknown modifier {}, which is taken for `contains`", cited(name));
    Diagnostic::warning("unknown-modifier", message, entry.key_span.clone())
        .suggest(name, MODIFIERS.iter().map(|(name, _)| *name))
}
