//! Parses a condition such as `a and not 1 of filter_*`; start at [`Selections::condition`].

use std::collections::BTreeMap;

use picket_event::LIMITS;
use picket_event::text::fits;
use picket_expr::{Diagnostic, Expr, ExprKind, Span};
use picket_yaml::{cited, error};

use crate::value::joined;

/// `not` and parentheses inside one another. Each adds up to three levels to the tree.
const MAX_NESTING: usize = LIMITS.expression_nesting / 4;
/// How many times larger a detection may become, with each selection written out wherever it is named.
const MAX_GROWTH: usize = 32;
/// A small one may have this many nodes besides.
const FREE_NODES: usize = 1024;

/// The named parts of a detection.
#[derive(Default)]
pub(crate) struct Selections<'a> {
    by_name: BTreeMap<&'a str, Selection>,
    /// Those of the selections, and those that conditions have been charged.
    own_nodes: usize,
    nodes: usize,
}

struct Selection {
    /// There is none if it has an error, which has been reported.
    expr: Option<Expr>,
    span: Span,
    nodes: usize,
    is_used: bool,
}

impl<'a> Selections<'a> {
    pub(crate) fn add(&mut self, name: &'a str, span: Span, expr: Option<Expr>) {
        let nodes = expr.as_ref().map_or(1, |expr| expr.walk().count());
        self.own_nodes += nodes;
        self.by_name.insert(name, Selection { expr, span, nodes, is_used: false });
    }

    pub(crate) fn len(&self) -> usize {
        self.by_name.len()
    }

    /// The selection, if there is exactly one.
    pub(crate) fn only(&mut self) -> Option<Expr> {
        let name = *self.by_name.keys().next().filter(|_| self.len() == 1)?;
        self.copy(name, &(0..0)).ok()
    }

    /// Those that no condition has named.
    pub(crate) fn unused(&self) -> impl Iterator<Item = (&str, &Span)> {
        self.by_name.iter().filter(|(_, it)| !it.is_used).map(|(name, it)| (*name, &it.span))
    }

    /// `locate` gives the bytes of the document that state some of `text`.
    pub(crate) fn condition(
        &mut self,
        text: &str,
        locate: &dyn Fn(&Span) -> Span,
    ) -> Result<Expr, Diagnostic> {
        let words: Vec<_> = words(text).into_iter().map(|(word, at)| (word, locate(&at))).collect();
        if let Some((_, span)) = words.iter().find(|(word, _)| *word == "|") {
            let aggregation = error("aggregation", "a condition cannot aggregate", span);
            return Err(aggregation.help("count events with a `correlation` document"));
        }
        let (whole, end) = (locate(&(0..text.len())), locate(&(text.len()..text.len())));
        let mut parser = Parser { selections: self, rest: &words, whole, end };
        let expr = parser.either(0)?;
        match parser.rest.first() {
            None => Ok(expr),
            Some((")", span)) => Err(syntax("this `)` has no `(`", span)),
            Some((word, span)) => {
                Err(syntax(format!("expected `and` or `or` before {}", cited(word)), span))
            }
        }
    }

    fn copy(&mut self, name: &str, span: &Span) -> Result<Expr, Diagnostic> {
        let Some(selection) = self.by_name.get_mut(name) else {
            let undefined = format!("there is no selection {}", cited(name));
            let undefined = error("unknown-selection", undefined, span);
            return Err(undefined.suggest(name, self.by_name.keys().copied()));
        };
        selection.is_used = true;
        let (nodes, named_at) = (selection.nodes, selection.span.clone());
        let inner = selection.expr.clone().unwrap_or(Expr::new(ExprKind::Or(Vec::new()), 0..0));
        self.charge(nodes, span)?;
        Ok(Expr::new(ExprKind::Named(name.into(), inner.into()), named_at))
    }

    fn charge(&mut self, nodes: usize, span: &Span) -> Result<(), Diagnostic> {
        self.nodes += nodes;
        let message = "the condition is too large with its selections written out";
        let fits = self.nodes <= FREE_NODES + MAX_GROWTH * self.own_nodes;
        if fits { Ok(()) } else { Err(error("too-large", message, span)) }
    }
}

type Word<'t> = (&'t str, Span);

struct Parser<'s, 'a, 't> {
    selections: &'s mut Selections<'a>,
    rest: &'t [Word<'t>],
    whole: Span,
    end: Span,
}

impl<'t> Parser<'_, '_, 't> {
    fn either(&mut self, depth: usize) -> Result<Expr, Diagnostic> {
        let mut choices = Vec::new();
        while choices.is_empty() || self.eat("or") {
            let mut parts = vec![self.operand(depth)?];
            while self.eat("and") {
                parts.push(self.operand(depth)?);
            }
            choices.push(joined(ExprKind::And, parts, &self.whole));
        }
        Ok(joined(ExprKind::Or, choices, &self.whole))
    }

    fn operand(&mut self, depth: usize) -> Result<Expr, Diagnostic> {
        let (word, span) = self.next()?;
        match &*word.to_ascii_lowercase() {
            "not" | "(" if depth == MAX_NESTING => {
                Err(error("too-deep", "the condition is nested too deeply", span))
            }
            "not" => {
                let inner = self.operand(depth + 1)?;
                let span = span.start..self.rest.first().map_or(self.end.end, |it| it.1.start);
                Ok(Expr::new(ExprKind::Not(inner.into()), span))
            }
            "(" => {
                let inner = self.either(depth + 1)?;
                if self.eat(")") { Ok(inner) } else { Err(syntax("this `(` has no `)`", span)) }
            }
            "and" | "or" | ")" => Err(syntax(format!("expected a selection, not `{word}`"), span)),
            count if self.eat("of") => match count {
                "1" | "any" => self.several(ExprKind::Or),
                "all" => self.several(ExprKind::And),
                _ => Err(syntax("only `1` or `all` can stand before `of`", span)),
            },
            _ => self.selections.copy(word, span),
        }
    }

    fn several(&mut self, join: fn(Vec<Expr>) -> ExprKind) -> Result<Expr, Diagnostic> {
        let (pattern, span) = self.next()?;
        self.selections.charge(self.selections.len(), span)?;
        let is_them = pattern.eq_ignore_ascii_case("them");
        let is_meant = |it: &&str| if is_them { !it.starts_with('_') } else { fits(pattern, it) };
        let names: Vec<_> = self.selections.by_name.keys().copied().filter(is_meant).collect();
        if names.is_empty() {
            let message = format!("{} names no selection", cited(pattern));
            return Err(error("unknown-selection", message, span));
        }
        let parts = names.into_iter().map(|name| self.selections.copy(name, span));
        Ok(joined(join, parts.collect::<Result<_, _>>()?, span))
    }

    fn next(&mut self) -> Result<&'t Word<'t>, Diagnostic> {
        self.rest.split_off_first().ok_or_else(|| syntax("expected a selection here", &self.end))
    }

    fn eat(&mut self, expected: &str) -> bool {
        let is_next = self.rest.first().is_some_and(|(it, _)| it.eq_ignore_ascii_case(expected));
        self.rest = &self.rest[is_next.into()..];
        is_next
    }
}

fn words(text: &str) -> Vec<Word<'_>> {
    let is_mark = |char| matches!(char, '(' | ')' | '|');
    let (mut words, mut rest) = (Vec::new(), text.trim_start());
    while !rest.is_empty() {
        let length = rest.find(|it: char| is_mark(it) || it.is_whitespace()).unwrap_or(rest.len());
        let (start, (word, after)) = (text.len() - rest.len(), rest.split_at(length.max(1)));
        words.push((word, start..start + word.len()));
        rest = after.trim_start();
    }
    words
}

fn syntax(message: impl Into<String>, span: &Span) -> Diagnostic {
    error("invalid-condition", message, span)
}
