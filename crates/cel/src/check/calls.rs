//! Finds the function that a call names and holds it to its signatures.

use picket_expr::{Diagnostic, ExprKind, Function, Loop, Span};

use super::{Checker, Known, Typed, exprs, macros, wrong_type};
use crate::lint::{self, Domain};
use crate::report::{cited, one_of};
use crate::signature::{self, Style, signatures};
use crate::slips;
use crate::syntax::{Name, Node, NodeKind};
use crate::types::{DYN, TEXT, TEXTS, Type};

/// What comes before the dot in the functions of CEL's extensions, whether or not rules have them.
const NAMESPACES: [&str; 8] =
    ["base64", "cel", "lists", "math", "optional", "regex", "sets", "strings"];

/// The function that `name` calls, which no operator is.
fn function(name: &str) -> Option<Function> {
    Function::parse(name).filter(|function| signatures(*function).0 != Style::Operator)
}

impl<'s> Checker<'s, '_> {
    /// `name(…)`.
    pub(super) fn global(&mut self, node: &Node<'s>, name: Name<'s>) -> Typed {
        match (name.text, node.parts) {
            ("has", _) => self.has(node),
            ("dyn", [value]) => Typed::new(self.value(value).expr.kind, node, Known::new(DYN)),
            ("dyn", _) => self.misused(node, "dyn", "`dyn(value)`"),
            _ => match (function(name.text), Loop::parse(name.text)) {
                (Some(function), _) => self.call(node, function, false, node.parts),
                (_, Some(kind)) => self.misused(node, name.text, &macros::usage(kind)),
                _ => self.unknown_call(node, node.parts, unknown_function(name.text, name.span())),
            },
        }
    }

    /// `receiver.name(…)`, where the receiver may also be a namespace.
    pub(super) fn method(&mut self, node: &Node<'s>, name: Name<'s>) -> Typed {
        let (receiver, arguments) = (&node.parts[0], &node.parts[1..]);
        let namespace = NAMESPACES.into_iter().find(|namespace| receiver.spells(namespace));
        match (namespace, name.text) {
            (Some("cel"), "bind") => self.bind(node),
            (Some("lists"), "range") => self.call(node, Function::Range, false, arguments),
            (Some("strings"), "quote") => self.call(node, Function::Quote, false, arguments),
            (Some(namespace), _) if self.variable(receiver).is_none() => {
                let span = receiver.span.start..name.span().end;
                let error = unknown_function(&format!("{namespace}.{}", name.text), span);
                self.unknown_call(node, arguments, error)
            }
            _ => match (function(name.text), Loop::parse(name.text)) {
                (Some(function), _) => self.call(node, function, true, node.parts),
                (_, Some(kind)) => self.each(node, kind),
                _ => {
                    self.value(receiver);
                    self.unknown_call(node, arguments, unknown_function(name.text, name.span()))
                }
            },
        }
    }

    fn call(
        &mut self,
        node: &Node<'s>,
        function: Function,
        is_method: bool,
        arguments: &[Node<'s>],
    ) -> Typed {
        let mut arguments = self.values(arguments);
        if matches!(function, Function::HasFlag | Function::FlagValues) {
            gather_names(&mut arguments, node);
        }
        let wrong_style = if is_method { Style::Global } else { Style::Method };
        match result(function, &arguments).filter(|_| signatures(function).0 != wrong_style) {
            Some(ty) => self.apply(node, function, arguments, ty),
            None => self.fail(node, wrong_arguments(node, function, is_method, &arguments)),
        }
    }

    /// A call that fits a signature whose result is `ty`.
    fn apply(
        &mut self,
        node: &Node<'s>,
        function: Function,
        values: Vec<Typed>,
        ty: Type,
    ) -> Typed {
        let known = Known { domain: Domain::of_result(function), ..Known::made_from(&values, ty) };
        match (function, &values[..]) {
            (Function::Matches, [_, pattern]) if pattern.expr.as_text().is_some() => {
                return self.matches(node, exprs(values));
            }
            (Function::Sort, [list]) if !list.ty().item().is_some_and(Type::is_ordered) => {
                let error = wrong_type("`sort` needs items that have an order", list);
                return self.fail(node, error.help("give a key with `sortBy(x, key)`"));
            }
            (Function::Contains | Function::StartsWith | Function::EndsWith, [text, part]) => {
                self.lint_value(text, function, &part.expr);
            }
            (Function::CharAt | Function::Slice | Function::Substring, [_, positions @ ..]) => {
                for position in positions {
                    lint::position(&position.expr, self.report);
                }
            }
            (_, [argument]) => lint::conversion(function, &argument.expr, self.report),
            _ => {}
        }
        Typed::new(ExprKind::Call(function, exprs(values)), node, known)
    }

    /// Fails on a call of no function, after looking for errors in its arguments.
    fn unknown_call(
        &mut self,
        node: &Node<'s>,
        mut arguments: &[Node<'s>],
        error: Diagnostic,
    ) -> Typed {
        // A misspelt loop would have made its first argument a variable.
        let outer = self.scope.len();
        if let [Node { kind: NodeKind::Name(variable), .. }, rest @ ..] = arguments
            && !rest.is_empty()
        {
            self.scope.push((variable.text, Known::new(DYN)));
            arguments = rest;
        }
        self.values(arguments);
        self.scope.truncate(outer);
        self.fail(node, error)
    }
}

/// Makes one list of the strings that follow the receiver, so that any number can be written.
fn gather_names(arguments: &mut Vec<Typed>, node: &Node<'_>) {
    if arguments.len() > 1 && arguments[1..].iter().all(|name| name.ty() == TEXT) {
        let names = ExprKind::List(exprs(arguments.split_off(1)));
        arguments.push(Typed::new(names, node, Known::new(TEXTS)));
    }
}

/// The type that `function` gives for these arguments, if it can take them.
pub(super) fn result(function: Function, arguments: &[Typed]) -> Option<Type> {
    let mut types = [DYN; picket_expr::function::MAX_ARGUMENTS];
    let types = types.get_mut(..arguments.len())?;
    for (ty, argument) in types.iter_mut().zip(arguments) {
        *ty = argument.ty();
    }
    signature::result(function, types)
}

fn wrong_arguments(
    node: &Node<'_>,
    function: Function,
    is_method: bool,
    arguments: &[Typed],
) -> Diagnostic {
    let types: Vec<_> = arguments.iter().map(Typed::ty).collect();
    let (style, signatures) = signatures(function);
    let as_method = style == Style::Method || (style == Style::Either && is_method);
    let usages = signatures.iter().map(|(types, _)| signature::usage(function, as_method, types));
    let message = format!("cannot call {}", cited(&signature::usage(function, is_method, &types)));
    let error = Diagnostic::error("wrong-arguments", message, node.span.clone())
        .label(format!("expected {}", one_of(usages)));
    let is_list = |at: usize| types.get(at).is_some_and(|ty| !ty.is_open() && ty.item().is_some());
    match function {
        Function::Contains if is_list(0) => error.help("look in a list with `item in list`"),
        Function::Contains | Function::StartsWith | Function::EndsWith | Function::Matches
            if is_list(0) || is_list(1) =>
        {
            error.help("test each item with `list.exists(x, …)`")
        }
        _ => error,
    }
}

fn unknown_function(typed: &str, span: Span) -> Diagnostic {
    let message = format!("unknown function {}", cited(typed));
    let error = Diagnostic::error("unknown-function", message, span)
        .label("not a function that rules have");
    if typed == "not" {
        return error.help("write `!`");
    }
    let functions = Function::NAMES.iter().filter(|name| function(name).is_some());
    let names = functions.chain(Loop::NAMES).chain(&["cel.bind", "dyn", "has"]).copied();
    error.suggest(slips::function(typed).unwrap_or(typed), names.filter(|name| *name != typed))
}
