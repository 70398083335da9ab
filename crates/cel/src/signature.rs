//! What each function and arithmetic operator takes and gives; start at [`signatures`].
//!
//! Comparisons, `in` and indexing relate their operands' types to each other, which no row can
//! say, so the checker has code for those.

use picket_expr::Function;

use crate::types::{
    BOOL, BYTES, COMMAND, DOUBLE, DURATION, DYN, EFFECT, INT, LIST, MAP, NOTHING, TEXT, TEXTS,
    TIMESTAMP, TYPE, Type, UINT,
};

/// The types of the arguments, the receiver first, and that of the result. A result of [`LIST`]
/// has the items of the lists that were given.
pub(crate) type Signature = (&'static [Type], Type);

/// How a function is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    Operator,
    /// `f(a, b)`.
    Global,
    /// `a.f(b)`.
    Method,
    /// As a global function or as a method.
    Either,
}

#[rustfmt::skip]
pub(crate) const fn signatures(function: Function) -> (Style, &'static [Signature]) {
    use Function as F;
    use Style::{Either, Global, Method, Operator};
    const INTS: Type = INT.list();
    match function {
        F::Equal | F::NotEqual | F::Less | F::LessOrEqual | F::Greater | F::GreaterOrEqual
        | F::In | F::InNetwork | F::Index | F::Has | F::Operands => (Operator, &[]),

        F::Negate => (Operator, &[(&[INT], INT), (&[DOUBLE], DOUBLE), (&[DURATION], DURATION)]),
        F::Add => (Operator, &[
            (&[INT, INT], INT), (&[UINT, UINT], UINT), (&[DOUBLE, DOUBLE], DOUBLE),
            (&[TEXT, TEXT], TEXT), (&[BYTES, BYTES], BYTES), (&[LIST, LIST], LIST),
            (&[TIMESTAMP, DURATION], TIMESTAMP), (&[DURATION, TIMESTAMP], TIMESTAMP),
            (&[DURATION, DURATION], DURATION),
        ]),
        F::Subtract => (Operator, &[
            (&[INT, INT], INT), (&[UINT, UINT], UINT), (&[DOUBLE, DOUBLE], DOUBLE),
            (&[TIMESTAMP, TIMESTAMP], DURATION), (&[TIMESTAMP, DURATION], TIMESTAMP),
            (&[DURATION, DURATION], DURATION),
        ]),
        F::Multiply | F::Divide => (Operator, &[
            (&[INT, INT], INT), (&[UINT, UINT], UINT), (&[DOUBLE, DOUBLE], DOUBLE),
        ]),
        F::Remainder => (Operator, &[(&[INT, INT], INT), (&[UINT, UINT], UINT)]),
        F::Size => (Either, &[(&[TEXT], INT), (&[LIST], INT), (&[MAP], INT), (&[BYTES], INT)]),

        F::ToBool => (Global, &[(&[TEXT], BOOL), (&[BOOL], BOOL)]),
        F::ToBytes => (Global, &[(&[TEXT], BYTES), (&[BYTES], BYTES)]),
        F::ToDouble => (Global, &[
            (&[TEXT], DOUBLE), (&[INT], DOUBLE), (&[UINT], DOUBLE), (&[DOUBLE], DOUBLE),
        ]),
        F::ToDuration => (Global, &[(&[TEXT], DURATION), (&[DURATION], DURATION)]),
        F::ToInt => (Global, &[
            (&[TEXT], INT), (&[INT], INT), (&[UINT], INT), (&[DOUBLE], INT),
            (&[TIMESTAMP], INT), (&[DURATION], INT),
        ]),
        F::ToText => (Global, &[
            (&[TEXT], TEXT), (&[INT], TEXT), (&[UINT], TEXT), (&[DOUBLE], TEXT), (&[BOOL], TEXT),
            (&[BYTES], TEXT), (&[TIMESTAMP], TEXT), (&[DURATION], TEXT),
        ]),
        F::ToTimestamp => (Global, &[
            (&[TEXT], TIMESTAMP), (&[INT], TIMESTAMP), (&[TIMESTAMP], TIMESTAMP),
        ]),
        F::ToUint => (Global, &[
            (&[TEXT], UINT), (&[INT], UINT), (&[UINT], UINT), (&[DOUBLE], UINT),
        ]),
        F::TypeOf => (Global, &[(&[DYN], TYPE)]),

        F::GetDate | F::GetDayOfMonth | F::GetDayOfWeek | F::GetDayOfYear | F::GetFullYear
        | F::GetMonth => (Method, &[(&[TIMESTAMP], INT), (&[TIMESTAMP, TEXT], INT)]),
        F::GetHours | F::GetMilliseconds | F::GetMinutes | F::GetSeconds => (Method, &[
            (&[TIMESTAMP], INT), (&[TIMESTAMP, TEXT], INT), (&[DURATION], INT),
        ]),

        F::CanonicalPath | F::Quote => (Global, &[(&[TEXT], TEXT)]),
        F::CharAt => (Method, &[(&[TEXT, INT], TEXT)]),
        F::Contains | F::EndsWith | F::StartsWith => (Method, &[(&[TEXT, TEXT], BOOL)]),
        F::Format => (Method, &[(&[TEXT, LIST], TEXT)]),
        F::IndexOf | F::LastIndexOf => (Method, &[(&[TEXT, TEXT], INT), (&[TEXT, TEXT, INT], INT)]),
        F::Join => (Method, &[(&[TEXTS], TEXT), (&[TEXTS, TEXT], TEXT)]),
        F::LowerAscii | F::Trim | F::UpperAscii => (Method, &[(&[TEXT], TEXT)]),
        F::Matches => (Either, &[(&[TEXT, TEXT], BOOL)]),
        F::Replace => (Method, &[(&[TEXT, TEXT, TEXT], TEXT), (&[TEXT, TEXT, TEXT, INT], TEXT)]),
        F::Split => (Method, &[(&[TEXT, TEXT], TEXTS), (&[TEXT, TEXT, INT], TEXTS)]),
        F::Substring => (Method, &[(&[TEXT, INT], TEXT), (&[TEXT, INT, INT], TEXT)]),

        F::FlagValues => (Method, &[(&[EFFECT, TEXTS], TEXTS), (&[COMMAND, TEXTS], TEXTS)]),
        F::HasFlag => (Method, &[(&[EFFECT, TEXTS], BOOL), (&[COMMAND, TEXTS], BOOL)]),

        F::Distinct | F::Sort => (Method, &[(&[LIST], LIST)]),
        F::Flatten => (Method, &[(&[LIST], LIST), (&[LIST, INT], LIST)]),
        F::Range => (Global, &[(&[INT], INTS)]),
        F::Reverse => (Method, &[(&[LIST], LIST), (&[TEXT], TEXT)]),
        F::Slice => (Method, &[(&[LIST, INT, INT], LIST)]),
    }
}

/// The type that `function` gives for arguments of these types, if it can take them.
pub(crate) fn result(function: Function, arguments: &[Type]) -> Option<Type> {
    let fits = |(parameters, _): &&Signature| {
        parameters.len() == arguments.len()
            && parameters.iter().zip(arguments).all(|(wanted, given)| wanted.overlaps(*given))
    };
    let gives = |(parameters, result): &Signature| {
        if *result != LIST {
            return *result;
        }
        let lists = parameters.iter().zip(arguments).filter(|(wanted, _)| **wanted == LIST);
        let item = lists.filter_map(|(_, given)| given.item()).fold(NOTHING, Type::join);
        match (function, item.item()) {
            (Function::Flatten, Some(inner)) if arguments.len() == 1 => inner.list(),
            (Function::Flatten, Some(_)) => LIST,
            _ => item.list(),
        }
    };
    signatures(function).1.iter().filter(fits).map(gives).reduce(Type::join)
}

/// A call with types in place of its arguments, such as `string.split(string)`.
pub(crate) fn usage(function: Function, is_method: bool, arguments: &[Type]) -> String {
    let list = |types: &[Type]| types.iter().map(Type::to_string).collect::<Vec<_>>().join(", ");
    match arguments {
        [receiver, rest @ ..] if is_method => format!("{receiver}.{function}({})", list(rest)),
        _ => format!("{function}({})", list(arguments)),
    }
}
