//! The tests that sit beside a rule; start at [`Companion::parse`].
//!
//! This module only reads them. They run through the engine, like every other event.

use std::sync::Arc;

use granit_parser::ScalarKind;
use picket_event::fixture::{self, FixtureError, Form};
use picket_event::{Event, Field, FieldType, text, words};
use picket_expr::{Diagnostic, Span};
use serde_json::Value;

use crate::report::{self, Report, cited, error};
use crate::yaml::{self, Entry, Keys, Node, NodeKind, Pair};
use crate::{Problem, Rule, Source, Standing};

/// A valid file of tests. Its spans are bytes of its source's text.
#[derive(Clone, Debug)]
pub struct Companion {
    pub rule_id: String,
    pub rule_id_span: Span,
    /// At least one.
    pub cases: Vec<Case>,
    pub source: Arc<Source>,
}

/// Events in order, and what the rule must make of them.
#[derive(Clone, Debug)]
pub struct Case {
    /// As written, or else `#1`, `#2` and so on.
    pub name: String,
    pub expect: Expect,
    /// Whether the match must be eligible to block. Only a case that expects a match has it.
    pub expect_enforcement: Option<bool>,
    /// What the match of the last matching event must ask for. Likewise.
    pub expect_action: Option<ExpectedAction>,
    /// What redaction must make of that event's body: a text, or a call's or a result's JSON. Likewise.
    pub expect_redacted: Option<Value>,
    /// At least one.
    pub events: Vec<CaseEvent>,
    pub span: Span,
    /// The value of `expect`.
    pub expect_span: Span,
}

/// One event of a [`Case`], with the defaults filled in.
#[derive(Clone, Debug)]
pub struct CaseEvent {
    pub event: Event<'static>,
    pub span: Span,
}

words! {
    /// Whether the rule must match at least one event of a case, or none.
    pub enum Expect {
        Match = "match",
        NoMatch = "no_match",
    }
}

words! {
    /// What a rule's action, or its script, comes to.
    pub enum ExpectedAction {
        Report = "report",
        Block = "block",
    }
}

impl Companion {
    /// The tests in `source`, unless an error is added to `problems`.
    pub fn parse(source: &Arc<Source>, problems: &mut Vec<Problem>) -> Option<Self> {
        report::gather(source, problems, |report| {
            let root = yaml::parse(&source.text, report)?;
            Self::read(&root, source, report)
        })
    }

    /// The same for a file that may have a document for each rule of a Sigma file.
    pub fn parse_all(source: &Arc<Source>, problems: &mut Vec<Problem>) -> Vec<Self> {
        let read = |report: &mut Report| {
            let roots = yaml::parse_all(&source.text, report)?;
            Some(roots.iter().filter_map(|root| Self::read(root, source, report)).collect())
        };
        report::gather(source, problems, read).unwrap_or_default()
    }

    fn read(root: &Node<'_>, source: &Arc<Source>, report: &mut Report) -> Option<Self> {
        let keys = Keys::of(root, "the test file", &["rule_id", "cases"], report)?;
        let rule_id = keys.require("rule_id", report).and_then(|entry| entry.filled(report));
        let cases = each(keys.require("cases", report)?, case, report);
        Some(Self {
            rule_id: rule_id?.to_owned(),
            rule_id_span: keys.get("rule_id")?.node.span.clone(),
            cases: cases?,
            source: Arc::clone(source),
        })
    }

    /// A warning that these tests are of a Sigma rule that is not loaded.
    pub fn unrun(&self, rule: &Standing) -> Problem {
        let message = format!("these tests are not run, as their rule is {}", rule.state);
        let diagnostic = Diagnostic::warning("tests-not-run", message, self.rule_id_span.clone());
        Problem { source: Arc::clone(&self.source), diagnostic }
    }

    /// Why these tests cannot be run on `rule`, the one in the file beside them.
    pub fn mismatch(&self, rule: &Rule) -> Option<Problem> {
        let (id, span) = (&rule.id, &self.rule_id_span);
        let diagnostic = if self.rule_id != *id {
            let message =
                format!("the rule beside these tests is `{id}`, not {}", cited(&self.rule_id));
            error("wrong-rule-id", message, span)
        } else if rule.enabled {
            return None;
        } else {
            error("disabled-rule", format!("`{id}` is disabled, so its tests cannot run"), span)
                .help("enable the rule or remove its tests")
        };
        Some(Problem { source: Arc::clone(&self.source), diagnostic })
    }
}

/// Reads every item of a list that cannot be empty, giving `item` its number from 1.
fn each<T>(
    entry: Entry<'_>,
    item: fn(Entry<'_>, usize, &mut Report) -> Option<T>,
    report: &mut Report,
) -> Option<Vec<T>> {
    let items = entry.items(report)?;
    if items.len() == 0 {
        return report.refuse(entry.error("empty-value", "cannot be empty"));
    }
    Some(items.zip(1..).filter_map(|(entry, number)| item(entry, number, report)).collect())
}

fn case(item: Entry<'_>, number: usize, report: &mut Report) -> Option<Case> {
    let known =
        &["name", "expect", "expect_enforcement", "expect_action", "expect_redacted", "events"];
    let keys = Keys::of(item.node, "the case", known, report)?;
    let name = keys.get("name").and_then(|entry| entry.text(report)).map(str::trim);
    let expect = keys.require("expect", report);
    let expect = expect.and_then(|entry| entry.word(Expect::NAMES, Expect::parse, report));
    let details @ [enforcement, action, redacted] =
        ["expect_enforcement", "expect_action", "expect_redacted"].map(|key| keys.get(key));
    for entry in details.into_iter().flatten().filter(|_| expect == Some(Expect::NoMatch)) {
        let message = format!("`{}` needs `expect: match`", entry.key);
        report.add(error("conflicting-keys", message, entry.key_span));
    }
    let expect_action =
        action.and_then(|entry| entry.word(ExpectedAction::NAMES, ExpectedAction::parse, report));
    let expect_redacted =
        redacted.map(|entry| json(entry.node, matches!(entry.node.kind, NodeKind::Scalar(..))));
    let expect_enforcement = enforcement.and_then(|entry| entry.flag(report));
    let events = each(keys.require("events", report)?, event, report);
    Some(Case {
        name: name.filter(|name| !name.is_empty()).map_or_else(|| format!("#{number}"), Into::into),
        expect: expect?,
        expect_enforcement,
        expect_action,
        expect_redacted,
        events: events?,
        span: item.node.span.clone(),
        expect_span: keys.get("expect")?.node.span.clone(),
    })
}

fn event(item: Entry<'_>, number: usize, report: &mut Report) -> Option<CaseEvent> {
    let NodeKind::Map(pairs) = &item.node.kind else {
        return report.refuse(item.wrong_type("a map of event fields"));
    };
    let fault = match read(pairs, number) {
        Ok(event) => return Some(CaseEvent { event, span: item.node.span.clone() }),
        Err(fault) => fault,
    };
    // The fixture reader stops at its first error, so we ask it about each key in turn.
    let event_type = item.node.pair("event_type").filter(|pair| read([*pair], number).is_ok());
    let faults = pairs.iter().filter_map(|pair| {
        let fault = read(event_type.into_iter().chain([pair]), number).err()?;
        let is_value = matches!(fault, FixtureError::UnknownValue { .. });
        let span = if is_value { &pair.value.span } else { &pair.key_span };
        (!matches!(fault, FixtureError::Missing(_))).then(|| invalid_event(&fault, span))
    });
    let mut faults = faults.peekable();
    if faults.peek().is_none() {
        report.add(invalid_event(&fault, item.node.head()));
    }
    while let Some(fault) = faults.next().filter(|_| !report.is_full()) {
        report.add(fault);
    }
    None
}

fn read<'a>(
    pairs: impl IntoIterator<Item = &'a Pair<'a>>,
    number: usize,
) -> Result<Event<'static>, FixtureError> {
    let field = |Pair { key, value, .. }: &Pair<'_>| (key.to_string(), json(value, is_text(key)));
    fixture::read(pairs.into_iter().map(field).collect(), Form::Sketch { number })
}

fn invalid_event(fault: &FixtureError, span: &Span) -> Diagnostic {
    let help = fault.suggestion().map(|name| format!("did you mean `{name}`?"));
    Diagnostic { help, ..error("invalid-event", text::printable(&fault.to_string()), span) }
}

/// Whether the key holds text, so that `command: true` is a command and `session_id: 007` an id.
fn is_text(key: &str) -> bool {
    match Field::parse(key) {
        Some(Field::ToolInput | Field::ToolResult) => false,
        Some(field) => matches!(field.field_type(), FieldType::Text | FieldType::List),
        None => matches!(key, "event_id" | "attributes"),
    }
}

fn json(node: &Node<'_>, is_text: bool) -> Value {
    match &node.kind {
        NodeKind::Null => Value::Null,
        NodeKind::Scalar(word, ScalarKind::Plain) if !is_text => match &**word {
            "true" | "True" | "TRUE" => true.into(),
            "false" | "False" | "FALSE" => false.into(),
            other => other.parse().map_or_else(|_| other.into(), Value::Number),
        },
        NodeKind::Scalar(text, _) => (**text).into(),
        NodeKind::List(items) => items.iter().map(|item| json(item, is_text)).collect(),
        NodeKind::Map(pairs) => {
            pairs.iter().map(|pair| (&*pair.key, json(&pair.value, is_text))).collect()
        }
    }
}
