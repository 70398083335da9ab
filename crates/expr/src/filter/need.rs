//! Works out what an event must contain for an expression to be true; start at [`Known::of`].
//!
//! It goes from the leaves up, and follows each text back to its [`Domain`] through loops, variables
//! and the functions that keep its letters. Whatever it does not understand needs nothing.

use picket_event::FieldType;

use super::{Circuit, Domain, END, Gate, START, literals};
use crate::{Expr, ExprKind, Function, Input, Literal, Loop, MemberType};

/// What is known of an expression's value before any event is seen.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Known {
    /// Open whenever the value is true.
    pub(crate) if_true: Gate,
    /// Open whenever it is false.
    if_false: Gate,
    /// Open whenever it is a list with an item.
    if_filled: Gate,
    origin: Option<Origin>,
}

/// Where a text or a record comes from, or each one of a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Origin {
    domain: Domain,
    form: Form,
    is_list: bool,
    /// Its letters beyond ASCII may have changed their case, and so their bytes.
    is_lowered: bool,
}

/// How much is left, case aside, of a text of the domain. Most first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    Whole,
    Piece,
    /// Some of the segments between its slashes, and perhaps new dots.
    Segments,
}

impl Known {
    const NOTHING: Self = Self {
        if_true: Gate::ALWAYS,
        if_false: Gate::ALWAYS,
        if_filled: Gate::ALWAYS,
        origin: None,
    };

    /// What is known of `expr`, given its children and the variables in reach, innermost last.
    pub(crate) fn of(expr: &Expr, parts: &[Self], scope: &[Self], circuit: &mut Circuit) -> Self {
        match (&expr.kind, parts) {
            (ExprKind::Literal(Literal::Bool(true)), _) => Self::true_if(Gate::NEVER).not(),
            (ExprKind::Literal(Literal::Bool(false)), _) => Self::true_if(Gate::NEVER),
            (ExprKind::Read(input), _) => {
                let is_list = match input {
                    Input::Field(field) => field.field_type() == FieldType::List,
                    Input::View(_) => true,
                    Input::Attribute(_) | Input::Aspect(_) | Input::Lowered(_) => false,
                };
                let origin = Self::read(Domain::of_input(input), is_list).origin;
                let is_lowered = matches!(input, Input::Lowered(_));
                Self::from(origin.map(|origin| Origin { is_lowered, ..origin }))
            }
            (ExprKind::Member(_, member), [record]) => {
                let domain = record.text().and_then(|origin| origin.domain.of_member(*member));
                Self::read(
                    domain,
                    matches!(member.member_type(), MemberType::Texts | MemberType::Records(_)),
                )
            }
            (ExprKind::Variable(index), _) => {
                scope.iter().nth_back((*index).into()).copied().unwrap_or(Self::NOTHING)
            }
            (ExprKind::Not(_), [operand]) => operand.not(),
            (ExprKind::And(_), _) => Self::and(parts.iter().copied(), circuit),
            (ExprKind::Or(_), _) => Self::and(parts.iter().map(|it| it.not()), circuit).not(),
            (ExprKind::If(_), [condition, then, otherwise]) => {
                condition.choose(*then, *otherwise, circuit)
            }
            (ExprKind::Matches(_, pattern), [subject]) => {
                Self::true_if(subject.text().map_or(Gate::ALWAYS, |origin| {
                    let contains =
                        |circuit: &mut Circuit, bytes: &[u8]| origin.contains(bytes, circuit);
                    literals::needed_by(pattern.hir(), circuit, &contains)
                }))
            }
            (ExprKind::Call(function, arguments), _) => call(*function, arguments, parts, circuit),
            (ExprKind::Loop(kind, _), [range, body]) => range.go_through(*kind, *body, circuit),
            (ExprKind::Bind(_) | ExprKind::Named(..), [.., body]) => *body,
            _ => Self::NOTHING,
        }
    }

    /// What is known of an item of this list.
    pub(crate) fn item(self) -> Self {
        Self::from(self.texts().map(|origin| Origin { is_list: false, ..origin }))
    }

    fn true_if(gate: Gate) -> Self {
        Self { if_true: gate, ..Self::NOTHING }
    }

    fn read(domain: Option<Domain>, is_list: bool) -> Self {
        Self::from(domain.map(|domain| Origin {
            domain,
            form: Form::Whole,
            is_list,
            is_lowered: false,
        }))
    }

    fn from(origin: Option<Origin>) -> Self {
        Self { origin, ..Self::NOTHING }
    }

    fn text(self) -> Option<Origin> {
        self.origin.filter(|origin| !origin.is_list)
    }

    fn texts(self) -> Option<Origin> {
        self.origin.filter(|origin| origin.is_list)
    }

    fn not(self) -> Self {
        Self { if_true: self.if_false, if_false: self.if_true, ..Self::NOTHING }
    }

    fn and(parts: impl Iterator<Item = Self> + Clone, circuit: &mut Circuit) -> Self {
        let if_true = circuit.all(parts.clone().map(|part| part.if_true));
        Self { if_true, if_false: circuit.any(parts.map(|part| part.if_false)), ..Self::NOTHING }
    }

    fn choose(self, then: Self, otherwise: Self, circuit: &mut Circuit) -> Self {
        let mut either = |gate: fn(Self) -> Gate| {
            let first = circuit.all([self.if_true, gate(then)]);
            let second = circuit.all([self.if_false, gate(otherwise)]);
            circuit.any([first, second])
        };
        Self {
            if_true: either(|it| it.if_true),
            if_false: either(|it| it.if_false),
            if_filled: either(|it| it.if_filled),
            origin: Origin::of_either(then.origin, otherwise.origin),
        }
    }

    fn go_through(self, kind: Loop, body: Self, circuit: &mut Circuit) -> Self {
        let mut for_an_item = |gate| circuit.all([self.if_filled, gate]);
        match kind {
            Loop::Exists | Loop::ExistsOne => Self::true_if(for_an_item(body.if_true)),
            Loop::All => Self::true_if(for_an_item(body.if_false)).not(),
            Loop::Filter => {
                Self { if_filled: for_an_item(body.if_true), ..Self::from(self.texts()) }
            }
            Loop::SortBy => self.rearranged(),
            Loop::Map => {
                let origin = body.text().map(|origin| Origin { is_list: true, ..origin });
                Self { if_filled: self.if_filled, ..Self::from(origin) }
            }
        }
    }

    /// Some or all of this list's items, in any order.
    fn rearranged(self) -> Self {
        Self { if_filled: self.if_filled, ..Self::from(self.texts()) }
    }

    /// What a function that leaves `form` of this text gives.
    fn reduced(self, form: Form, is_list: bool) -> Self {
        Self::from(self.text().map(|it| Origin { form: it.form.max(form), is_list, ..it }))
    }
}

fn call(function: Function, arguments: &[Expr], parts: &[Known], circuit: &mut Circuit) -> Known {
    use Function as F;
    match (function, arguments, parts) {
        (F::Equal | F::NotEqual, [left, right], [of_left, of_right]) => {
            let gates = [equals(*of_left, right, circuit), equals(*of_right, left, circuit)];
            let equal = Known::true_if(circuit.all(gates));
            if function == F::Equal { equal } else { equal.not() }
        }
        (F::In, [item, list], [of_item, of_list]) => Known::true_if(match &list.kind {
            ExprKind::List(_) => equals_one_of(*of_item, list, circuit),
            _ => equals(of_list.item(), item, circuit),
        }),
        (F::Contains, [_, part], [text, _]) => Known::true_if(has(*text, &[], part, &[], circuit)),
        (F::StartsWith, [_, part], [text, _]) => {
            Known::true_if(has(*text, &[START], part, &[], circuit))
        }
        (F::EndsWith, [_, part], [text, _]) => {
            Known::true_if(has(*text, &[], part, &[END], circuit))
        }
        // The size of a list is known as the list is, so that `size() > 0` can ask for an item.
        (F::Size, _, [list]) => Known { if_filled: list.if_filled, ..Known::NOTHING },
        (F::Greater | F::GreaterOrEqual, [_, bound], [size, _]) => match bound.kind {
            ExprKind::Literal(Literal::Int(bound)) if bound >= (function != F::Greater).into() => {
                Known::true_if(size.if_filled)
            }
            _ => Known::NOTHING,
        },
        (F::HasFlag | F::FlagValues, [_, names], [record, _])
            if record.text().is_some_and(|origin| origin.domain == Domain::Effects) =>
        {
            let given = equals_one_of(Known::read(Some(Domain::Flag), false), names, circuit);
            match function {
                F::HasFlag => Known::true_if(given),
                _ => Known { if_filled: given, ..Known::read(Some(Domain::FlagValue), true) },
            }
        }
        (F::Index, _, [list, _]) => list.item(),
        (F::Slice | F::Reverse | F::Sort | F::Distinct, _, [list, ..]) => list.rearranged(),
        (F::Add, _, [left, right]) => Known::from(Origin::of_either(left.texts(), right.texts())),
        (F::LowerAscii | F::UpperAscii, _, [text]) => text.reduced(Form::Whole, false),
        (F::Trim | F::Substring, _, [text, ..]) => text.reduced(Form::Piece, false),
        (F::Split, _, [text, ..]) => text.reduced(Form::Piece, true),
        (F::CanonicalPath, _, [text]) => text.reduced(Form::Segments, false),
        _ => Known::NOTHING,
    }
}

/// Open if the value can equal `other`.
fn equals(value: Known, other: &Expr, circuit: &mut Circuit) -> Gate {
    match &other.kind {
        ExprKind::List(items) => {
            let gates: Vec<_> = items.iter().map(|it| equals(value.item(), it, circuit)).collect();
            circuit.all(gates)
        }
        _ => has(value, &[START], other, &[END], circuit),
    }
}

/// Open if the value can equal an item of `list`.
fn equals_one_of(value: Known, list: &Expr, circuit: &mut Circuit) -> Gate {
    let ExprKind::List(choices) = &list.kind else { return Gate::ALWAYS };
    let gates: Vec<_> = choices.iter().map(|choice| equals(value, choice, circuit)).collect();
    circuit.any(gates)
}

/// Open if the text can contain `part` between these anchors.
fn has(text: Known, before: &[u8], part: &Expr, after: &[u8], circuit: &mut Circuit) -> Gate {
    let Some((origin, part)) = text.text().zip(part.as_text()) else { return Gate::ALWAYS };
    origin.contains(&[before, part.as_bytes(), after].concat(), circuit)
}

impl Origin {
    fn of_either(left: Option<Self>, right: Option<Self>) -> Option<Self> {
        let (left, right) = left.zip(right)?;
        let form = left.form.max(right.form);
        (Self { form, ..left } == Self { form, ..right }).then_some(Self { form, ..left })
    }

    /// Open if a text from here can contain `literal`.
    fn contains(self, literal: &[u8], circuit: &mut Circuit) -> Gate {
        // A script without cases, such as Chinese, is the same in lower case.
        let chars = || literal.utf8_chunks().flat_map(|chunk| chunk.valid().chars());
        let may_differ = self.is_lowered && chars().any(|it| !it.is_ascii() && has_cases(it));
        let is_break = |byte: &u8| match *byte {
            START | END => self.form >= Form::Piece,
            b'/' => self.form >= Form::Segments,
            0x80.. => may_differ,
            _ => false,
        };
        let pieces = literal.split(is_break).map(|piece| circuit.literal(self.domain, piece));
        let gates: Vec<_> = pieces.collect();
        circuit.all(gates)
    }
}

fn has_cases(char: char) -> bool {
    !char.to_uppercase().eq([char]) || !char.to_lowercase().eq([char])
}

#[cfg(test)]
mod tests {
    use super::has_cases;

    #[test]
    fn no_letter_is_lowered_into_one_without_cases() {
        for char in '\0'..=char::MAX {
            let lower = crate::lowered(char.encode_utf8(&mut [0; 4]));
            assert!(lower.chars().all(|it| it == char || has_cases(it)), "{char}");
        }
    }
}
