//! Gives names their meaning: variables, inputs, types and fields.

use picket_event::{Field, FieldType, text};
use picket_expr::{
    Diagnostic, Expr, ExprKind, Function, Input, Kind, Literal, Member, Shape, Span, View,
};

use super::{Checker, Known, Typed, wrong_type};
use crate::definition::DEFS;
use crate::lint::Domain;
use crate::report::{cited, one_of};
use crate::slips;
use crate::syntax::{Name, Node, NodeKind};
use crate::types::{BOOL, TEXT, TEXTS, Type};

const EVENT: &str = "event";

impl<'s> Checker<'s, '_> {
    pub(super) fn name(&mut self, node: &Node<'s>, name: Name<'s>) -> Typed {
        if let Some((index, known)) = self.variable(node) {
            return Typed::new(ExprKind::Variable(index), node, known);
        }
        if let Some(view) = View::parse(name.text) {
            return Typed::new(ExprKind::Read(Input::View(view)), node, Known::new(view.into()));
        }
        match (name.text, Kind::parse(name.text)) {
            (EVENT, _) => self.fail(node, computed_field(name.span(), "not a value by itself")),
            (DEFS, _) => self.fail(node, bare_defs(name.span())),
            (_, Some(kind)) if kind != Kind::Record => Typed::literal(Literal::Type(kind), node),
            _ => self.fail(node, self.unknown_name(name)),
        }
    }

    /// The variable that `node` names, counted from the innermost.
    pub(super) fn variable(&self, node: &Node<'_>) -> Option<(u16, Known)> {
        let NodeKind::Name(name) = node.kind else { return None };
        let mut variables = self.scope.iter().rev().zip(0..);
        variables.find(|((text, _), _)| *text == name.text).map(|((_, known), at)| (at, *known))
    }

    /// Whether `node` is the input `event`, and not a variable that hides it.
    pub(super) fn is_event(&self, node: &Node<'_>) -> bool {
        node.spells(EVENT) && self.variable(node).is_none()
    }

    fn unknown_name(&self, name: Name<'_>) -> Diagnostic {
        let message = format!("unknown name {}", cited(name.text));
        let error = Diagnostic::error("unknown-name", message, name.span())
            .label("not an input or a variable");
        // Comparing names is quadratic, so only a few variables of ordinary length are offered.
        let variables =
            self.scope.iter().rev().take(16).map(|(text, _)| *text).filter(|text| text.len() <= 64);
        let names =
            variables.chain([EVENT, "true", "false", "null"]).chain(View::NAMES.iter().copied());
        let has_member = |known: &Known| known.ty.shape().and_then(|it| member(it, name.text));
        let owner = self.scope.iter().rev().find(|(_, known)| has_member(known).is_some());
        let owner = owner.map(|(text, _)| *text).or(Field::parse(name.text).map(|_| EVENT));
        let meant = match owner {
            Some(owner) => Some(format!("{owner}.{}", name.text)),
            None => slips::name(name.text).or(text::nearest(name.text, names)).map(Into::into),
        };
        error.help(match meant {
            Some(meant) => format!("did you mean {}?", cited(&meant)),
            None => {
                "rules read `event`, `effects` and `shell_commands`; a string needs quotes".into()
            }
        })
    }

    pub(super) fn select(&mut self, node: &Node<'s>, name: Name<'s>) -> Typed {
        if self.is_event(&node.parts[0]) {
            return self.field(node, name.text, name.span());
        }
        if node.parts[0].spells(DEFS) && self.variable(&node.parts[0]).is_none() {
            return self.definition(node, name);
        }
        let dotted = [Kind::Timestamp, Kind::Duration];
        if let Some(kind) = dotted.into_iter().find(|kind| node.spells(kind.as_str())) {
            return Typed::literal(Literal::Type(kind), node);
        }
        let owner = self.value(&node.parts[0]);
        if owner.ty().shape() == Some(Shape::Command) && name.text == Function::Operands.as_str() {
            let operands = ExprKind::Call(Function::Operands, vec![owner.expr]);
            return Typed::new(operands, node, Known::new(TEXTS));
        }
        match selection(&owner, name) {
            Ok((Some(member), known)) => {
                Typed::new(ExprKind::Member(owner.expr.into(), member), node, known)
            }
            Ok((None, known)) => Typed::new(by_name(Function::Index, owner, name), node, known),
            Err(error) => self.fail(node, *error),
        }
    }

    /// `defs.name`.
    fn definition(&mut self, node: &Node<'s>, name: Name<'s>) -> Typed {
        match (self.resolve)(name.text, node.span.clone()) {
            Ok(found) => self
                .uses
                .inline(found, &node.span, self.report)
                .unwrap_or_else(|| Typed::unknown(node)),
            Err(error) => self.fail(node, *error),
        }
    }

    /// `event["name"]`, which is as direct as `event.name` when the name is written out.
    pub(super) fn indexed_field(&mut self, node: &Node<'s>) -> Typed {
        let key = &node.parts[1];
        if key.kind != NodeKind::Quoted {
            return self.fail(node, computed_field(key.span.clone(), "not a field's name"));
        }
        match self.value(key).expr.kind {
            ExprKind::Literal(Literal::Text(name)) => self.field(node, &name, key.span.clone()),
            ExprKind::Literal(Literal::Null) => Typed::unknown(node),
            _ => self.fail(node, computed_field(key.span.clone(), "not a field's name")),
        }
    }

    fn field(&mut self, node: &Node<'s>, name: &str, span: Span) -> Typed {
        let Some(field) = Field::parse(name) else {
            return self.fail(node, unknown_field(name, span));
        };
        let ty = field.field_type().into();
        let known = Known { ty, is_loose: true, domain: Domain::of_field(field) };
        Typed::new(ExprKind::Read(Input::Field(field)), node, known)
    }

    /// The macro `has(owner.name)`.
    pub(super) fn has(&mut self, node: &Node<'s>) -> Typed {
        let [Node { kind: NodeKind::Select(name), parts, .. }] = node.parts else {
            return self.misused(node, "has", "`has(value.field)`");
        };
        if self.is_event(&parts[0]) {
            let Some(field) = Field::parse(name.text) else {
                return self.fail(node, unknown_field(name.text, name.span()));
            };
            self.report.add(always_present(field, node.span.clone()));
            return Typed::literal(Literal::Bool(true), node);
        }
        let owner = self.value(&parts[0]);
        match selection(&owner, *name) {
            Ok(_) => Typed::new(by_name(Function::Has, owner, *name), node, Known::new(BOOL)),
            Err(error) => self.fail(node, *error),
        }
    }
}

fn member(shape: Shape, name: &str) -> Option<Member> {
    Member::parse(name).filter(|member| shape.members().contains(member))
}

/// What `owner.name` gives, and which member it is if `owner` is known to be a record.
fn selection(owner: &Typed, name: Name<'_>) -> Result<(Option<Member>, Known), Box<Diagnostic>> {
    if let Some(shape) = owner.ty().shape() {
        let member = member(shape, name.text).ok_or_else(|| unknown_member(shape, name))?;
        let domain = Domain::of_member(shape, member);
        return Ok((
            Some(member),
            Known { domain, ..owner.known.part(member.member_type().into()) },
        ));
    }
    match owner.ty().entry() {
        Some((key, value)) if key.overlaps(TEXT) => Ok((None, owner.known.part(value))),
        _ => Err(no_fields(owner, name).into()),
    }
}

/// A call that looks `name` up at run time.
fn by_name(function: Function, owner: Typed, name: Name<'_>) -> ExprKind {
    let key = Expr::new(ExprKind::Literal(Literal::Text(name.text.into())), name.span());
    ExprKind::Call(function, vec![owner.expr, key])
}

fn computed_field(span: Span, label: &str) -> Diagnostic {
    Diagnostic::error("computed-field", "`event` can only be read one named field at a time", span)
        .label(label)
        .help("name the field, as in `event.command`")
}

fn bare_defs(span: Span) -> Diagnostic {
    Diagnostic::error("computed-field", "`defs` is not a value by itself", span)
        .help("name the definition, as in `defs.secret_file`")
}

fn unknown_field(name: &str, span: Span) -> Diagnostic {
    let error = Diagnostic::error("unknown-field", format!("unknown field {}", cited(name)), span)
        .label("not part of `event`");
    match View::parse(name) {
        Some(view) => error.help(format!("`{view}` is an input of its own, without `event.`")),
        None => error.suggest(slips::field(name).unwrap_or(name), Field::NAMES.iter().copied()),
    }
}

fn unknown_member(shape: Shape, name: Name<'_>) -> Diagnostic {
    let message = format!("unknown field {}", cited(name.text));
    let names = shape.members().iter().map(|member| member.as_str());
    Diagnostic::error("unknown-field", message, name.span())
        .label(format!("not part of `{shape}`"))
        .help(format!("use {}", one_of(names.clone())))
        .suggest(name.text, names)
}

fn no_fields(owner: &Typed, name: Name<'_>) -> Diagnostic {
    let error = wrong_type(format!("`{}` has no field {}", owner.ty(), cited(name.text)), owner);
    if let ExprKind::Read(Input::Field(Field::ToolInput | Field::ToolResult)) = owner.expr.kind {
        return error.help("it is JSON as text: search it with `contains` or `matches`");
    }
    let function = Function::parse(slips::function(name.text).unwrap_or(name.text));
    match (function, owner.ty().item().and_then(Type::shape)) {
        (_, Some(shape)) if member(shape, name.text).is_some() => {
            error.help(format!("it is a field of each item: write `.exists(x, x.{} …)`", name.text))
        }
        (Some(function), _) => error.help(format!("did you mean to call `{function}()`?")),
        _ => error,
    }
}

fn always_present(field: Field, span: Span) -> Diagnostic {
    let test = match field.field_type() {
        FieldType::Text => " != \"\"",
        FieldType::Int => " != 0",
        FieldType::Bool => "",
        FieldType::NullableInt | FieldType::NullableBool => " != null",
        FieldType::List => " != []",
    };
    Diagnostic::warning("always-present", "every event has every field, even if it is empty", span)
        .label("always true")
        .help(format!("write `event.{field}{test}`"))
}
