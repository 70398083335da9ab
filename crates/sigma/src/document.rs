//! Reads the documents of one file; start at [`read`].
//!
//! Keys that Picket does not know are ignored, since Sigma lets every tool add its own.

use picket_event::text::is_unprintable;
use picket_event::{LIMITS, Severity};
use picket_expr::{Diagnostic, Expr, Span};
use picket_yaml::{self as yaml, Entry, Keys, Node, Report, error};

use crate::context::{Context, Contexts, categories};
use crate::correlation::{Reference, references};
use crate::{
    Action, ActionKind, Behaviour, Capabilities, Capability, Correlation, action, detection, lint,
};

/// Any of these keys makes a document Sigma's.
const MARKS: [&str; 4] = ["detection", "correlation", "filter", "logsource"];
const LEVELS: [&str; 5] = ["informational", "low", "medium", "high", "critical"];
const REASON_BYTES: usize = 512;

/// One rule, correlation or filter, valid or not.
#[derive(Clone, Debug, Default)]
pub struct Document {
    pub text: String,
    /// Where `text` starts in its file.
    pub offset: usize,
    /// Empty if the document is too broken to have one.
    pub id: String,
    pub id_span: Span,
    pub title: String,
    pub description: String,
    /// Its `modified` or its `date`, or else `1`.
    pub version: String,
    pub level: Option<Severity>,
    pub tags: Vec<String>,
    /// On one line.
    pub reason: Option<String>,
    pub requires: Vec<Capability>,
    pub diagnostics: Vec<Diagnostic>,
    /// What other documents may call it, besides its id.
    pub(crate) name: String,
    /// There is none once it has failed.
    pub(crate) body: Option<Body>,
}

#[derive(Clone, Debug)]
pub(crate) enum Body {
    Rule {
        contexts: Contexts,
        condition: Expr,
        behaviour: Behaviour,
    },
    Correlation {
        rules: Vec<Reference>,
        generate: bool,
        behaviour: Behaviour,
    },
    /// With no rules named, it is for all.
    Filter {
        contexts: Contexts,
        condition: Expr,
        rules: Vec<Reference>,
    },
}

/// The documents of a file, or none if none of them is Sigma's.
pub fn read(file: &str) -> Option<Vec<Document>> {
    MARKS.iter().find(|mark| file.len() <= LIMITS.rule_file_bytes && file.contains(*mark))?;
    let parse = |span: Span| {
        let (offset, text, mut report) = (span.start, &file[span], Report::default());
        (offset, text, yaml::parse(text, &mut report), report)
    };
    let parsed: Vec<_> = yaml::documents(file).into_iter().map(parse).collect();
    let has = |text, root: &Option<Node<'_>>, key| match root {
        Some(root) => root.pair(key).is_some(),
        None => line_value(text, key).is_some(),
    };
    parsed.iter().find(|(_, text, root, _)| MARKS.iter().any(|mark| has(text, root, mark)))?;
    let document = |(offset, text, root, mut report): (_, &str, Option<Node<'_>>, Report)| {
        let mut document = Document { text: text.into(), offset, ..Document::default() };
        let body = root.and_then(|root| document.fill(&root, text, &mut report));
        document.body = body.filter(|_| report.is_valid());
        document.diagnostics = report.finish();
        if document.id.is_empty() {
            let title = line_value(text, "title").unwrap_or_default();
            document.id = line_value(text, "id").map_or_else(|| slug(title), Into::into);
        }
        document
    };
    Some(parsed.into_iter().map(document).collect())
}

impl Document {
    pub fn has_failed(&self) -> bool {
        self.body.is_none()
    }

    pub fn is_filter(&self) -> bool {
        matches!(self.body, Some(Body::Filter { .. }))
    }

    /// The first thing that it requires and that hooks do not record, for which they skip it.
    pub fn lacks(&self) -> Option<Capability> {
        Capabilities::HOOKS.lacks(Capabilities::of(&self.requires))
    }

    /// Takes it out, for an error that only other documents show.
    pub fn fail(&mut self, error: Diagnostic) {
        self.diagnostics.push(error);
        self.body = None;
    }

    fn fill(&mut self, root: &Node<'_>, text: &str, report: &mut Report) -> Option<Body> {
        let keys = Keys::open(root, "a Sigma document", report)?;
        self.metadata(&keys, root.head(), report);
        let mut blocks = MARKS[..3].iter().filter_map(|key| keys.get(key));
        let Some(block) = blocks.next() else {
            if let Some(cel) = keys.get("expr").or(keys.get("sequence")) {
                let message = "a CEL rule cannot share a file with Sigma, or have its keys";
                return report.refuse(error("mixed-formats", message, cel.key_span));
            }
            keys.require_any(&MARKS[..3], report);
            return None;
        };
        if let Some(other) = blocks.next() {
            let message = format!("a document has `{}` or `{}`, not both", block.key, other.key);
            return report.refuse(error("conflicting-keys", message, other.key_span));
        } else if block.key == "filter" {
            return filter(&keys, block, text, report);
        }
        let action = Action::read(&keys, self.level.unwrap_or(Severity::Low), report);
        let body = if block.key == "detection" {
            rule(&keys, block, action, text, report)?
        } else {
            let (correlation, rules, generate) = Correlation::read(block, report)?;
            let generate = generate.or_else(|| keys.get("generate")?.flag(report));
            let behaviour =
                Behaviour { action: action?, interval: None, correlation: Some(correlation) };
            Body::Correlation { rules, generate: generate.unwrap_or(false), behaviour }
        };
        if report.is_valid() {
            lint::document(self, &body, &keys, block, report);
        }
        Some(body)
    }

    fn metadata(&mut self, keys: &Keys<'_>, head: &Span, report: &mut Report) {
        let title = keys.require("title", report).and_then(|entry| entry.filled(report));
        self.title = title.unwrap_or_default().trim().into();
        let mut text = |key| keys.get(key)?.text(report).map(str::trim).filter(|it| !it.is_empty());
        self.id = text("id").map_or_else(|| slug(&self.title), Into::into);
        self.name = text("name").unwrap_or_default().into();
        self.description = text("description").unwrap_or_default().into();
        self.version = text("modified").or_else(|| text("date")).unwrap_or("1").into();
        self.reason = text("reason").map(one_line);
        self.id_span = keys.get("id").map_or(head, |entry| &entry.node.span).clone();
        if self.id.contains(is_unprintable) || self.id.is_empty() && title.is_some() {
            report.add(error("invalid-id", "the document needs a printable `id`", &self.id_span));
        }
        let level = |word: &str| Some(Severity::ALL[LEVELS.iter().position(|it| *it == word)?]);
        self.level = keys.get("level").and_then(|entry| entry.word(&LEVELS, level, report));
        let list = |key| keys.get(key).into_iter().flat_map(Entry::one_or_more);
        self.tags = list("tags").filter_map(|it| Some(it.filled(report)?.trim().into())).collect();
        self.tags.sort();
        self.tags.dedup();
        let capability = |it: Entry<'_>| it.word(Capability::NAMES, Capability::parse, report);
        self.requires = list("requires").filter_map(capability).collect();
    }
}

fn rule(
    keys: &Keys<'_>,
    block: Entry<'_>,
    action: Option<Action>,
    text: &str,
    report: &mut Report,
) -> Option<Body> {
    let source = keys.require("logsource", report).and_then(|entry| logsource(entry, report));
    let category = source.and_then(|source| source.require("category", report));
    let contexts = category.and_then(|entry| contexts(entry, report));
    let condition = detection::read(block, &[], text, report);
    let (contexts, action) = (contexts?, action?);
    let is_periodic = contexts.has(Context::Periodic);
    if is_periodic && action.kind() != ActionKind::Execute {
        report.add(
            category?.error("conflicting-keys", "is `periodic`, which needs `action: execute`"),
        );
    }
    let interval = if is_periodic { action::interval(keys, report) } else { None };
    let behaviour = Behaviour { action, interval, correlation: None };
    Some(Body::Rule { contexts, condition: condition?, behaviour })
}

fn filter(keys: &Keys<'_>, block: Entry<'_>, text: &str, report: &mut Report) -> Option<Body> {
    let source = keys.get("logsource").and_then(|entry| logsource(entry, report));
    let category = source.and_then(|source| source.get("category"));
    let contexts = category.and_then(|entry| contexts(entry, report)).unwrap_or(Contexts::ALL);
    let entry = Keys::open(block.node, "the filter", report)?.require("rules", report);
    let rules = entry.and_then(|entry| references(entry, report));
    let condition = detection::read(block, &["rules"], text, report)?;
    let mut rules = rules?;
    if matches!(&entry?.node.kind, yaml::NodeKind::Scalar(word, _) if word == "any") {
        rules.clear();
    }
    Some(Body::Filter { contexts, condition, rules })
}

fn logsource<'a>(entry: Entry<'a>, report: &mut Report) -> Option<Keys<'a>> {
    let keys = Keys::open(entry.node, "`logsource`", report)?;
    if let Some(product) = keys.get("product") {
        product.word(&["ai_agent"], |word| (word == "ai_agent").then_some(()), report)?;
    }
    Some(keys)
}

fn contexts(category: Entry<'_>, report: &mut Report) -> Option<Contexts> {
    category.word(&categories(), Contexts::parse, report)
}

/// What follows a key at the left margin, for a document that YAML cannot read.
fn line_value<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    let value = text.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(':'))?;
    Some(value.split(" #").next()?.trim().trim_matches(['"', '\'']))
}

fn slug(title: &str) -> String {
    let words = title.split(|char: char| !char.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_lowercase()
}

fn one_line(reason: &str) -> String {
    let words = reason.split(|char: char| char.is_whitespace() || is_unprintable(char));
    let mut line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    line.truncate(line.floor_char_boundary(REASON_BYTES));
    line
}
