//! Reads the keys of a rule file; start at [`rule`].
//!
//! Every key is read before any is unwrapped, so that one mistake does not hide the next. An
//! optional key that is wrong falls back on its default, and the [`Report`] discards the rule.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use picket_event::{EventTypes, Severity, text};
use picket_expr::Diagnostic;
use picket_expr::function::parse_duration;

use crate::definitions::tracked;
use crate::report::{Report, cited, error};
use crate::rule::Place;
use crate::yaml::{self, Entry, Keys, Node, NodeKind};
use crate::{Condition, Definitions, Detection, EnforceScope, Rule, Sequence, Source};

const RULE_KEYS: &[&str] = &[
    "id",
    "version",
    "title",
    "severity",
    "expr",
    "sequence",
    "description",
    "tags",
    "enabled",
    "enforce",
    "enforce_scope",
    "deny_message",
];
const SEQUENCE_KEYS: &[&str] = &["steps", "within", "within_events", "max_matches"];

// These bounds are part of the rule format, unlike `LIMITS`, which are Picket's own.
const ID_CHARS: usize = 128;
const DENY_MESSAGE_BYTES: usize = 512;
const FEWEST_STEPS: u32 = 2;
const MOST_STEPS: u32 = 8;
const WITHIN_EVENTS: u32 = 4096;
const MAX_MATCHES: u32 = 16;

const ONE_RULE: &str = "give each rule a file of its own, with its keys at the left margin";

pub(crate) fn rule(
    source: &Arc<Source>,
    definitions: &Definitions<'_>,
    report: &mut Report,
) -> Option<Rule> {
    let root = yaml::parse(&source.text, report)?;
    if let Some(mistake) = other_kind_of_file(&root, &source.path) {
        return report.refuse(mistake);
    }
    let keys = Keys::of(&root, "the rule", RULE_KEYS, report)?;
    let id = keys.require("id", report).and_then(|entry| id(entry, report));
    let version = keys.require("version", report).and_then(|entry| entry.filled(report));
    let title = keys.require("title", report).and_then(|entry| entry.filled(report));
    let severity = keys.require("severity", report);
    let severity = severity.and_then(|entry| entry.word(Severity::NAMES, Severity::parse, report));
    let description = keys.get("description").and_then(|entry| entry.text(report));
    let tags = keys.get("tags").and_then(|entry| tags(entry, report));
    let enabled = keys.get("enabled").and_then(|entry| entry.flag(report)).unwrap_or(true);
    let enforce = keys.get("enforce").filter(|entry| entry.flag(report) == Some(true));
    let scope = keys.get("enforce_scope");
    let scope =
        scope.and_then(|entry| entry.word(EnforceScope::NAMES, EnforceScope::parse, report));
    let deny_message = keys.get("deny_message").and_then(|entry| deny_message(entry, report));
    let detection =
        Conditions { file: &source.text, definitions, enabled, report }.detection(&keys)?;
    if let Some(warning) = enforce.and_then(|entry| cannot_block(entry, &detection)) {
        report.add(warning);
    }
    Some(Rule {
        id: id?.to_owned(),
        id_span: keys.get("id")?.node.span.clone(),
        version: version?.to_owned(),
        title: title?.to_owned(),
        description: description.unwrap_or_default().to_owned(),
        severity: severity?,
        tags: tags.unwrap_or_default(),
        enabled,
        enforce: enforce.is_some(),
        enforce_scope: scope.unwrap_or_default(),
        deny_message: deny_message.map(str::to_owned),
        detection,
        source: Arc::clone(source),
    })
}

/// One error for a file that is not a rule at all, in place of one for each of its keys.
fn other_kind_of_file(root: &Node<'_>, path: &Path) -> Option<Diagnostic> {
    let find =
        |keys: &[&str]| keys.iter().find_map(|key| root.pair(key)).map(|pair| &pair.key_span);
    if matches!(root.kind, NodeKind::List(_)) {
        Some(error("rule-list", "a file holds one rule, not a list", root.head()).help(ONE_RULE))
    } else if find(&["expr", "sequence"]).is_some() {
        None
    } else if path.file_stem().is_some_and(|stem| stem.to_string_lossy().ends_with("defs")) {
        let misnamed = error("misnamed-definitions", "this file is not a rule", root.head());
        Some(
            misnamed.help(
                "the name of a file of definitions ends in `_defs.yaml`, as in `team_defs.yaml`",
            ),
        )
    } else if let Some(span) = find(&["rules"]) {
        let wrapper = error("rule-list", "a file holds one rule, with no `rules` around it", span);
        Some(wrapper.help(ONE_RULE))
    } else {
        let span = find(&["cases"])?;
        let tests = error("misnamed-companion", "this file holds tests, not a rule", span);
        Some(tests.help("the tests of `name.yaml` go in `name_tests.yaml`"))
    }
}

fn id<'a>(entry: Entry<'a>, report: &mut Report) -> Option<&'a str> {
    let id = entry.filled(report)?;
    let is_edge = |char: char| char.is_ascii_lowercase() || char.is_ascii_digit();
    let is_segment = |segment: &str| segment.starts_with(is_edge) && segment.ends_with(is_edge);
    let complaint = match id.matches(|char| !is_edge(char) && !"._-".contains(char)).next() {
        Some(stray) => format!("cannot hold {}", cited(stray)),
        None if id.len() > ID_CHARS => format!("is longer than {ID_CHARS} characters"),
        None if id.split('.').all(is_segment) => return Some(id),
        None => "must start and end each of its parts with a letter or digit".to_owned(),
    };
    let help = "use lowercase letters, digits, `_` and `-` between dots, as in `acme.env_read`";
    report.refuse(entry.error("invalid-id", &complaint).help(help))
}

fn tags(entry: Entry<'_>, report: &mut Report) -> Option<Vec<String>> {
    let mut seen = HashSet::new();
    let tags = entry.items(report)?.filter_map(|item| item.filled(report)).map(str::trim);
    Some(tags.filter(|tag| seen.insert(*tag)).map(str::to_owned).collect())
}

fn deny_message<'a>(entry: Entry<'a>, report: &mut Report) -> Option<&'a str> {
    let message = entry.text(report).filter(|message| !message.trim().is_empty())?;
    let invalid = |complaint: &str| entry.error("invalid-deny-message", complaint);
    report.refuse(match message.matches(text::is_unprintable).next() {
        Some("\n") => invalid("must be one line")
            .help("`>-` joins the lines below it and leaves no line break at the end"),
        Some(control) => invalid(&format!("cannot hold the control character {}", cited(control))),
        None if message.len() > DENY_MESSAGE_BYTES => {
            invalid(&format!("has {} bytes; the most is {DENY_MESSAGE_BYTES}", message.len()))
        }
        None => return Some(message),
    })
}

fn within(entry: Entry<'_>, report: &mut Report) -> Option<Duration> {
    let written = entry.text(report)?;
    let length = parse_duration(written).and_then(|signed| Duration::try_from(signed).ok());
    length.filter(|length| !length.is_zero()).or_else(|| {
        let complaint = format!("must be a duration above zero, not {}", cited(written));
        let help = "give each number a unit, of which `h` is the longest: `90s`, `30m`, `1h30m`";
        report.refuse(entry.error("invalid-duration", &complaint).help(help))
    })
}

/// A warning if `enforce` is set on a rule that only matches what has already happened.
fn cannot_block(enforce: Entry<'_>, detection: &Detection) -> Option<Diagnostic> {
    let (subject, last) = match detection {
        Detection::Event(condition) => ("the rule", condition),
        Detection::Sequence(sequence) => ("its last step", sequence.steps.last()?),
        Detection::Sigma(_) => return None,
    };
    let types = picket_expr::event_types(&last.expr);
    if types.is_empty() || !types.intersection(EventTypes::REQUESTS).is_empty() {
        return None;
    }
    let message = format!("`enforce` blocks nothing: {subject} matches only {}", listed(types));
    let warning = Diagnostic::warning("cannot-block", message, enforce.key_span.clone());
    Some(warning.help(format!("a hook can stop only {}", listed(EventTypes::REQUESTS))))
}

fn listed(types: EventTypes) -> String {
    types.iter().map(|event_type| format!("`{event_type}`")).collect::<Vec<_>>().join(", ")
}

/// Reads the keys that hold expressions.
struct Conditions<'a, 'd> {
    file: &'a str,
    definitions: &'a Definitions<'d>,
    enabled: bool,
    report: &'a mut Report,
}

impl Conditions<'_, '_> {
    fn detection(&mut self, keys: &Keys<'_>) -> Option<Detection> {
        keys.require_any(&["expr", "sequence"], self.report);
        if let (Some(_), Some(sequence)) = (keys.get("expr"), keys.get("sequence")) {
            let message = "a rule has `expr` or `sequence`, not both";
            self.report.add(error("conflicting-keys", message, sequence.key_span));
        }
        let event = keys.get("expr").and_then(|entry| self.condition(entry));
        let sequence = keys.get("sequence").and_then(|entry| self.sequence(entry));
        event.map(Detection::Event).or(sequence.map(Detection::Sequence))
    }

    fn sequence(&mut self, entry: Entry<'_>) -> Option<Sequence> {
        let keys = Keys::of(entry.node, "the sequence", SEQUENCE_KEYS, self.report)?;
        let steps = keys.require("steps", self.report).and_then(|entry| self.steps(entry));
        let steps = steps.unwrap_or_default();
        let count =
            u32::try_from(steps.len()).unwrap_or(MOST_STEPS).clamp(FEWEST_STEPS, MOST_STEPS);
        keys.require_any(&["within", "within_events"], self.report);
        let mut number = |key, range| keys.get(key)?.number(range, self.report);
        Some(Sequence {
            within_events: number("within_events", count..=WITHIN_EVENTS),
            max_matches: number("max_matches", 1..=MAX_MATCHES).unwrap_or(1),
            within: keys.get("within").and_then(|entry| within(entry, self.report)),
            steps: steps.into_iter().collect::<Option<_>>()?,
        })
    }

    fn steps(&mut self, entry: Entry<'_>) -> Option<Vec<Option<Condition>>> {
        let items = entry.items(self.report)?;
        let count = items.len();
        if !(FEWEST_STEPS as usize..=MOST_STEPS as usize).contains(&count) {
            let complaint = format!("must have {FEWEST_STEPS} to {MOST_STEPS} items, not {count}");
            self.report.add(entry.error("out-of-range", &complaint));
        }
        let step = |item: Entry<'_>| {
            let keys = Keys::of(item.node, "the step", &["expr"], self.report)?;
            keys.require("expr", self.report).and_then(|entry| self.condition(entry))
        };
        Some(items.take(MOST_STEPS as usize).map(step).collect())
    }

    fn condition(&mut self, entry: Entry<'_>) -> Option<Condition> {
        let (text, origin) = entry.located(self.report)?;
        let mut diagnostics = Vec::new();
        let (expr, uses) = tracked(
            |name, span| self.definitions.get(name, span),
            |resolve| picket_cel::compile_with(text, resolve, &mut diagnostics),
        );
        // A warning from the compiler names the cause, which says more than this one. A rule that
        // is switched off, perhaps only to replace a built-in one, is not meant to match.
        let is_quiet = self.enabled && diagnostics.is_empty();
        if let Some(types) = expr.as_ref().filter(|_| is_quiet).map(picket_expr::event_types)
            && types.without(EventTypes::SIGNALS).is_empty()
        {
            let message = if types.is_empty() {
                "no event can match this condition"
            } else {
                "only Sigma rules see `signal.*` events"
            };
            let warning = Diagnostic::warning("never-matches", message, entry.key_span.clone());
            self.report.add(warning.help("to switch a rule off, set `enabled: false`"));
        }
        self.report.add_from(diagnostics, text, &origin, self.file);
        Some(Condition { expr: expr?, text: text.to_owned(), place: Place::Scalar(origin), uses })
    }
}
