//! Applies filters and correlations to the rules that they name; start at [`link`].
//!
//! Both are written out in the rule that a host runs, so that it needs no other, whatever the
//! policy says of those.

use std::collections::{BTreeSet, HashMap};

use picket_expr::{Aspect, Diagnostic, Expr, ExprKind, Input, Span};
use picket_yaml::{cited, error};

use crate::context::{Context, Contexts};
use crate::correlation::Reference;
use crate::document::Body;
use crate::value::is_one_of;
use crate::{Behaviour, Document, field, lint};

/// The [weight] of other documents that may be written out in all the rules together.
const MAX_INLINED: usize = 64 << 20;
/// A node of a condition weighs as much as this many bytes of text.
const NODE_BYTES: usize = 32;

/// A rule or a correlation that is ready to be compiled.
#[derive(Clone, Debug)]
pub struct Linked {
    /// One for a rule. A correlation has one for each rule that it names.
    pub tests: Vec<Test>,
    pub behaviour: Behaviour,
    /// It only feeds correlations, and gives no result of its own.
    pub is_silent: bool,
    /// Its document, and then each other one that it depends on.
    pub text: String,
}

/// A condition, with its category and its filters.
#[derive(Clone, Debug)]
pub struct Test {
    pub event: Expr,
    /// The same for file events, if the rule names them.
    pub file: Option<Expr>,
}

/// For each document, what a host runs. A filter has nothing, nor has what fails.
pub fn link(documents: &mut [Document]) -> Vec<Option<Linked>> {
    let named = resolve(documents);
    let (mut filters, mut for_all) = (vec![BTreeSet::new(); documents.len()], Vec::new());
    let (mut fed, mut generated) = (BTreeSet::<usize>::new(), BTreeSet::<usize>::new());
    for (place, document) in documents.iter().enumerate() {
        match &document.body {
            Some(Body::Filter { .. }) if document.lacks().is_some() => {}
            Some(Body::Filter { rules, .. }) if rules.is_empty() => for_all.push(place),
            Some(Body::Filter { .. }) => {
                named[place].iter().for_each(|rule| _ = filters[*rule].insert(place));
            }
            Some(Body::Correlation { generate: true, .. }) => generated.extend(&named[place]),
            Some(Body::Correlation { .. }) => fed.extend(&named[place]),
            _ => {}
        }
    }
    let weights: Vec<_> = documents.iter().map(weight).collect();
    let common: usize = for_all.iter().map(|filter| weights[*filter]).sum();
    let weigh = |own: &BTreeSet<usize>| common + own.iter().map(|it| weights[*it]).sum::<usize>();
    let filter_weights: Vec<_> = filters.iter().map(weigh).collect();
    let filters = |rule: usize| filters[rule].iter().chain(&for_all).copied();
    let (mut linked, mut inlined) = (Vec::new(), 0);
    for place in 0..documents.len() {
        let document = &documents[place];
        let (rules, behaviour) = match &document.body {
            Some(Body::Rule { behaviour, .. }) => (vec![place], behaviour.clone()),
            Some(Body::Correlation { behaviour, .. }) => (named[place].clone(), behaviour.clone()),
            _ => {
                linked.push(None);
                continue;
            }
        };
        let copied = rules.iter().filter(|rule| **rule != place).map(|rule| weights[*rule]);
        let added: usize = copied.chain(rules.iter().map(|rule| filter_weights[*rule])).sum();
        if inlined + added > MAX_INLINED {
            let message = "the rules are too large with their filters and correlations written out";
            let error = error("too-large", message, &document.id_span);
            documents[place].fail(error);
            linked.push(None);
            continue;
        }
        inlined += added;
        let others = rules.iter().flat_map(|rule| filters(*rule).chain([*rule]));
        let others: BTreeSet<_> = others.filter(|other| *other != place).collect();
        let test = |rule: &usize| {
            let elsewhere = (*rule != place).then_some(&document.id_span);
            test(&documents[*rule], filters(*rule).map(|it| &documents[it]), elsewhere)
        };
        linked.push(Some(Linked {
            tests: rules.iter().filter_map(test).collect(),
            behaviour,
            is_silent: fed.contains(&place) && !generated.contains(&place),
            text: others.iter().fold(document.text.clone(), |text, other| {
                let other = &documents[*other].text;
                text + if other.starts_with("---") { "\n" } else { "\n---\n" } + other
            }),
        }));
    }
    linked
}

/// What it costs to write the document out in another.
fn weight(document: &Document) -> usize {
    let nodes = match &document.body {
        Some(Body::Rule { condition, .. } | Body::Filter { condition, .. }) => {
            condition.walk().count()
        }
        _ => 0,
    };
    document.text.len() + NODE_BYTES * nodes
}

/// For each document, the places of the rules that it names. A correlation fails with any of them,
/// and requires what they do.
fn resolve(documents: &mut [Document]) -> Vec<Vec<usize>> {
    let places = documents.iter().enumerate().rev();
    let by_name = places.clone().map(|(place, it)| (it.name.clone(), place));
    // Later entries win: an id beats a name, and a valid document one that has failed.
    let mut entries: Vec<_> =
        by_name.chain(places.map(|(place, it)| (it.id.clone(), place))).collect();
    entries.sort_by_key(|(_, place)| !documents[*place].has_failed());
    let by_name: HashMap<_, _> = entries.into_iter().collect();
    let mut named = vec![Vec::new(); documents.len()];
    for (place, named) in named.iter_mut().enumerate() {
        let (references, is_filter) = match &documents[place].body {
            Some(Body::Correlation { rules, .. }) => (rules.clone(), false),
            Some(Body::Filter { rules, .. }) => (rules.clone(), true),
            _ => continue,
        };
        for Reference { text, span } in references {
            let complaint = match by_name.get(&text).map(|it| (*it, &documents[*it].body)) {
                Some((rule, Some(Body::Rule { .. }))) => {
                    named.push(rule);
                    let requires = documents[rule].requires.clone();
                    documents[place].requires.extend(requires.into_iter().filter(|_| !is_filter));
                    continue;
                }
                Some((_, Some(_))) => "is not a rule with a `detection`",
                Some((_, None)) => "has failed to load",
                None => "is neither the id nor the `name` of a Sigma rule",
            };
            let message = format!("{} {complaint}", cited(&text));
            if is_filter {
                documents[place].diagnostics.push(Diagnostic::warning(
                    "unknown-rule",
                    message,
                    span,
                ));
            } else {
                documents[place].fail(error("unknown-rule", message, &span));
            }
        }
        let warnings = lint::links(&documents[place], named.iter().map(|it| &documents[*it]));
        documents[place].diagnostics.extend(warnings);
    }
    named
}

/// If the test is for another document than the rule's, all of it is placed at `elsewhere`.
fn test<'a>(
    rule: &Document,
    filters: impl Iterator<Item = &'a Document>,
    elsewhere: Option<&Span>,
) -> Option<Test> {
    let Some(Body::Rule { contexts, condition, .. }) = &rule.body else { return None };
    let here = &rule.id_span;
    let is_in = |it: Contexts| is_one_of(Aspect::Context, it.iter().map(Context::as_str), here);
    let mut parts = vec![is_in(*contexts), condition.clone()];
    for filter in filters {
        if let Some(Body::Filter { contexts, condition, .. }) = &filter.body {
            let outside = Expr::new(ExprKind::Not(is_in(*contexts).into()), 0..0);
            let mut passes = Expr::new(ExprKind::Or(vec![outside, condition.clone()]), 0..0);
            passes.place(here);
            parts.push(passes);
        }
    }
    let mut event = Expr::new(ExprKind::And(parts), condition.span.clone());
    elsewhere.inspect(|span| event.place(span));
    let file = sees_files(*contexts, condition).then(|| {
        let mut file = event.clone();
        field::for_file_events(&mut file);
        file
    });
    Some(Test { event, file })
}

/// Whether the rule names file events, in its category or as an event type that it asks for.
pub(crate) fn sees_files(contexts: Contexts, condition: &Expr) -> bool {
    contexts.meets(Contexts::FILES)
        && (!contexts.has(Context::ToolInput) || asks_for_files(condition))
}

fn asks_for_files(expr: &Expr) -> bool {
    let is_file = |word: &Expr| {
        word.as_text().and_then(Context::parse).is_some_and(|it| Contexts::FILES.has(it))
    };
    match (&expr.kind, expr.children()) {
        (ExprKind::And(_) | ExprKind::Or(_) | ExprKind::Named(..), parts) => {
            parts.iter().any(asks_for_files)
        }
        (ExprKind::Call(..), [subject, words]) => {
            subject.kind == ExprKind::Read(Input::Aspect(Aspect::Kind))
                && words.children().iter().any(is_file)
        }
        _ => false,
    }
}
