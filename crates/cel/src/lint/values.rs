//! Finds literals that can never fit where they stand; start at [`Domain`].

use picket_event::{Field, text};
use picket_expr::{
    Arena, Diagnostic, Expr, ExprKind, Function, Level, Literal, Member, Meter, Shape, Value,
};

use crate::report::{Report, cited, one_of};

/// The suffixes that a command's `name` never keeps.
const WINDOWS_SUFFIXES: [&str; 4] = [".exe", ".cmd", ".bat", ".com"];

/// The strings that a value is confined to.
#[derive(Clone, Copy)]
pub(crate) enum Domain {
    /// The field's name and its vocabulary.
    Words(&'static str, &'static [&'static str]),
    /// The `name` of a command or wrapper.
    Program,
    Lowercase,
    Uppercase,
}

impl Domain {
    pub(crate) fn of_field(field: Field) -> Option<Self> {
        field.vocabulary().map(|words| Self::Words(field.as_str(), words))
    }

    pub(crate) fn of_member(shape: Shape, member: Member) -> Option<Self> {
        match (shape, member) {
            (Shape::Command | Shape::Wrapper, Member::Name) => Some(Self::Program),
            _ => member.vocabulary().map(|words| Self::Words(member.as_str(), words)),
        }
    }

    pub(crate) fn of_result(function: Function) -> Option<Self> {
        match function {
            Function::LowerAscii => Some(Self::Lowercase),
            Function::UpperAscii => Some(Self::Uppercase),
            _ => None,
        }
    }

    /// Warns if `literal` is text that no value of the domain passes `function` with: `contains`,
    /// `startsWith`, `endsWith`, or else a test of equality.
    pub(crate) fn check(self, function: Function, literal: &Expr, report: &mut Report) {
        // Every missing string is empty.
        let Some(text) = literal.as_text().filter(|text| !text.is_empty()) else { return };
        if report.is_full(Level::Warning) {
            return;
        }
        let (subject, help) = match self {
            Self::Words(name, words) => (name, not_a_word(words, function, text)),
            Self::Program => ("name", not_a_program(function, text)),
            Self::Lowercase => ("lowerAscii()", other_case(text, &text.to_ascii_lowercase())),
            Self::Uppercase => ("upperAscii()", other_case(text, &text.to_ascii_uppercase())),
        };
        let Some(help) = help else { return };
        let never = match function {
            Function::Contains => "never contains",
            Function::StartsWith => "never starts with",
            Function::EndsWith => "never ends with",
            _ => "is never",
        };
        let message = format!("`{subject}` {never} {}", cited(text));
        let warning = Diagnostic::warning("impossible-value", message, literal.span.clone());
        report.add(warning.label("no value matches this").help(help));
    }
}

/// Advice, if `text` passes `function` for none of `words`.
fn not_a_word(words: &[&str], function: Function, text: &str) -> Option<String> {
    let passes = |word: &&str| match function {
        Function::Contains => word.contains(text),
        Function::StartsWith => word.starts_with(text),
        Function::EndsWith => word.ends_with(text),
        _ => *word == text,
    };
    (!words.iter().any(passes)).then(|| match text::nearest(text, words.iter().copied()) {
        Some(word) => format!("did you mean `{word}`?"),
        None => format!("it is {}", one_of(words)),
    })
}

/// Advice, if `text` passes `function` for no program's name.
fn not_a_program(function: Function, text: &str) -> Option<String> {
    let is_end = !matches!(function, Function::Contains | Function::StartsWith);
    let is_whole = is_end && function != Function::EndsWith;
    let program = text.split_once(char::is_whitespace).map(|(program, _)| program);
    if is_whole && program.is_some_and(|program| !program.contains(['/', '\\'])) {
        return Some("`name` is the program alone; its arguments are in `argv`".into());
    }
    let has_suffix = is_end && WINDOWS_SUFFIXES.iter().any(|suffix| text.ends_with(suffix));
    let reason = if text.contains(['/', '\\']) {
        "has no folder"
    } else if text.chars().any(|char| char.to_lowercase().ne([char])) {
        "is in lower case"
    } else if has_suffix {
        "has no Windows suffix"
    } else {
        return None;
    };
    Some(format!("`name` {reason}; `executable` is the program as it was written"))
}

fn other_case(text: &str, converted: &str) -> Option<String> {
    (text != converted).then(|| format!("did you mean {}?", cited(converted)))
}

/// Warns if a position in a list or string is a negative literal.
pub(crate) fn position(position: &Expr, report: &mut Report) {
    if matches!(position.kind, ExprKind::Literal(Literal::Int(..0))) {
        let warning = always_fails("a position cannot be negative".into(), position);
        report.add(warning.help("count back from the end with `x.size() - 1`"));
    }
}

/// Warns if `function` is a conversion, and `argument` a literal string that it cannot read.
pub(crate) fn conversion(function: Function, argument: &Expr, report: &mut Report) {
    let form = match function {
        Function::ToBool => "true",
        Function::ToInt | Function::ToUint => "42",
        Function::ToDouble => "1.5",
        Function::ToDuration => "36h30m",
        Function::ToTimestamp => "2026-01-31T12:00:00Z",
        _ => return,
    };
    if let Some(text) = argument.as_text()
        && function.call(&[Value::Text(text)], &Meter::new(&Arena::new())).is_err()
    {
        let warning =
            always_fails(format!("{} is not a valid `{function}`", cited(text)), argument);
        report.add(warning.help(format!("write it as in `{form}`")));
    }
}

fn always_fails(message: String, argument: &Expr) -> Diagnostic {
    Diagnostic::warning("always-fails", message, argument.span.clone())
        .label("fails each time that it is reached")
}
