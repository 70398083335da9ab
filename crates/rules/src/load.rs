//! Loads files of either format together; start at [`load_all`].
//!
//! A bad CEL file is an error for the whole catalog. A bad Sigma document fails alone, so its
//! problems are kept apart, in its [`Standing`].

use std::collections::HashMap;
use std::sync::Arc;

use picket_event::{Severity, words};
use picket_expr::{Diagnostic, Span};
use picket_sigma::{Capabilities, Document, Linked};

use crate::report::error;
use crate::rule::Place;
use crate::{Condition, Definitions, Detection, EnforceScope, Problem, Rule, Sigma, Source};

/// What some files hold.
#[derive(Debug, Default)]
pub struct Loading {
    /// Those that a host runs: CEL's in order, and then Sigma's.
    pub rules: Vec<Rule>,
    /// One for each Sigma document, in order.
    pub standings: Vec<Standing>,
}

/// What has become of a Sigma document.
#[derive(Clone, Debug)]
pub struct Standing {
    /// Empty if it is too broken to have one.
    pub id: String,
    pub title: String,
    pub source: Arc<Source>,
    pub state: State,
    /// Why it has that state, or what else its author should know of it. Empty means nothing.
    pub reason: String,
    pub problems: Vec<Problem>,
}

words! {
    /// Whether a document is in force.
    pub enum State {
        Loaded = "loaded",
        /// It requires something that hooks do not record.
        Skipped = "skipped",
        Failed = "failed",
    }
}

/// The rules of [`load_all`], with every problem of either format in `problems`.
pub fn load(
    sources: &[Arc<Source>],
    definitions: &Definitions<'_>,
    problems: &mut Vec<Problem>,
) -> Vec<Rule> {
    let Loading { rules, standings } = load_all(sources, definitions, problems);
    problems.extend(standings.into_iter().flat_map(|standing| standing.problems));
    rules
}

/// The valid rules among `sources`. Of those that share an id, the first is kept.
pub fn load_all(
    sources: &[Arc<Source>],
    definitions: &Definitions<'_>,
    problems: &mut Vec<Problem>,
) -> Loading {
    let (mut rules, mut documents, mut files) = (Vec::new(), Vec::new(), Vec::new());
    let mut firsts = HashMap::<String, (&Source, usize)>::new();
    for source in sources {
        let mut duplicate = |id: &str, offset: usize, span: &Span| {
            let Some((first, at)) = firsts.get(id) else {
                firsts.insert(id.into(), (source, offset + span.start));
                return None;
            };
            let message = format!("the id `{id}` is already used at {}", first.place(*at));
            Some(error("duplicate-id", message, span))
        };
        if let Some(read) = picket_sigma::read(&source.text) {
            for mut document in read {
                if !document.has_failed()
                    && let Some(error) = duplicate(&document.id, document.offset, &document.id_span)
                {
                    document.fail(error);
                }
                documents.push(document);
                files.push(source);
            }
        } else if let Some(rule) = Rule::parse(source, definitions, problems) {
            match duplicate(&rule.id, 0, &rule.id_span) {
                Some(diagnostic) => problems.push(Problem { source: rule.source, diagnostic }),
                None => rules.push(rule),
            }
        }
    }
    let mut standings = Vec::new();
    let linked = picket_sigma::link(&mut documents);
    for ((document, linked), source) in documents.into_iter().zip(linked).zip(files) {
        standings.push(Standing::of(&document, linked.as_ref(), source));
        rules.extend(linked.map(|linked| rule(document, linked, source)));
    }
    Loading { rules, standings }
}

impl Standing {
    /// Its errors, and the warnings that a host must pass on since the rule may mean something else.
    pub fn faults(&self) -> impl Iterator<Item = &Problem> {
        let is_fault =
            |it: &&Problem| it.is_error() || picket_sigma::is_refused(it.diagnostic.code);
        self.problems.iter().filter(is_fault)
    }

    fn of(document: &Document, linked: Option<&Linked>, source: &Arc<Source>) -> Self {
        let problem = |diagnostic: &Diagnostic| {
            let span = shifted(&diagnostic.span, document.offset);
            Problem {
                source: Arc::clone(source),
                diagnostic: Diagnostic { span, ..diagnostic.clone() },
            }
        };
        let problems: Vec<_> = document.diagnostics.iter().map(problem).collect();
        let first = |is_such: fn(&Diagnostic) -> bool| {
            let Diagnostic { message, span, .. } =
                problems.iter().map(|it| &it.diagnostic).find(|it| is_such(it))?;
            Some(format!("line {}: {message}", source.position(span.start).line))
        };
        let (state, reason) = match document.lacks() {
            _ if document.has_failed() => (State::Failed, first(Diagnostic::is_error)),
            Some(lacked) => (
                State::Skipped,
                Some(format!("it requires `{lacked}`, which only `picket run` records")),
            ),
            None => {
                let is_silent = linked.is_some_and(|linked| linked.is_silent);
                let role = is_silent.then_some("it only feeds a correlation");
                let role = role.or(document.is_filter().then_some("it is a filter"));
                let doubt = first(|it| picket_sigma::is_refused(it.code));
                (State::Loaded, doubt.or(role.map(Into::into)))
            }
        };
        let (id, title, source) = (document.id.clone(), document.title.clone(), Arc::clone(source));
        Self { id, title, source, state, reason: reason.unwrap_or_default(), problems }
    }
}

fn rule(document: Document, linked: Linked, source: &Arc<Source>) -> Rule {
    let Linked { tests, behaviour, is_silent, text } = linked;
    let condition = |expr| {
        let place = Place::Document(document.offset);
        Condition { expr, text: String::new(), place, uses: Vec::new() }
    };
    let (events, on_files) = tests.into_iter().map(|it| (condition(it.event), it.file)).unzip();
    Rule {
        id_span: shifted(&document.id_span, document.offset),
        id: document.id,
        version: document.version,
        title: document.title,
        description: document.description,
        severity: document.level.unwrap_or(Severity::Low),
        tags: document.tags,
        enabled: true,
        enforce: true,
        enforce_scope: EnforceScope::Match,
        deny_message: document.reason,
        detection: Detection::Sigma(Box::new(Sigma {
            events,
            on_files,
            behaviour,
            is_silent,
            requires: Capabilities::of(&document.requires),
            text,
        })),
        source: Arc::clone(source),
    }
}

pub(crate) fn shifted(span: &Span, offset: usize) -> Span {
    span.start + offset..span.end + offset
}
