//! A scan's findings as SARIF 2.1.0; start at [`Sarif`].
//!
//! Results are written as they come, and the rules after them, so memory does not grow with findings.

use std::collections::BTreeMap;
use std::io::{self, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use picket_engine::Rulebook;
use picket_event::{Severity, text};
use picket_records::mask;
use picket_rules::compiled::CompiledRule;
use serde_json::{Value, json};

use super::step::{Found, Step};
use crate::terminal;

const START: &str = r#"{"$schema":"https://json.schemastore.org/sarif-2.1.0.json","version":"2.1.0","runs":[{"results":["#;
const IN_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

#[derive(Default)]
pub(super) struct Sarif {
    /// The title and the severity of each that has a result.
    rules: BTreeMap<String, (String, Severity)>,
}

impl Sarif {
    pub(super) fn add(
        &mut self,
        out: &mut impl Write,
        step: &Step,
        found: &Found,
    ) -> io::Result<()> {
        let outcome = step.outcome.unwrap_or_default();
        let mut place = json!({"artifactLocation": {"uri": uri(&step.file)}});
        step.line.inspect(|line| place["region"] = json!({"startLine": line}));
        let mut result = json!({
            "ruleId": found.rule_id,
            "level": level(found.severity),
            "message": message(&format!("{}: {} ({})", found.title, step.action, terminal::fate(outcome))),
            "locations": [{"physicalLocation": place}],
            "partialFingerprints": {"findingId/v1": found.id},
            "properties": {
                "action_outcome": outcome.as_str(),
                "severity": found.severity.as_str(),
                "source_agent": step.agent,
                "session_id": step.session,
                "project_path": step.project,
                "timestamp": step.time,
            },
        });
        if found.is_excepted() {
            result["suppressions"] = json!([{"kind": "external"}]);
        }
        let before = if self.rules.is_empty() { START } else { "," };
        self.rules.entry(found.rule_id.clone()).or_insert((found.title.clone(), found.severity));
        write!(out, "{before}\n{}", terminal::json(&result))
    }

    /// `is_whole` says that every transcript was read.
    pub(super) fn finish(
        &self,
        out: &mut impl Write,
        book: Rulebook<'_>,
        is_whole: bool,
    ) -> io::Result<()> {
        let rules = self.rules.iter().map(|(id, (title, severity))| {
            let known = book.get(id).and_then(CompiledRule::parse);
            let description =
                known.as_ref().map(|it| it.description.trim()).filter(|it| !it.is_empty());
            let mut tags: Vec<_> = known
                .iter()
                .flat_map(|it| &it.tags)
                .map(String::as_str)
                .chain(["security"])
                .collect();
            tags.sort_unstable();
            tags.dedup();
            json!({
                "id": id,
                "shortDescription": message(title),
                "fullDescription": message(description.unwrap_or(title)),
                "defaultConfiguration": {"level": level(*severity)},
                "properties": {"tags": tags, "security-severity": score(*severity)},
            })
        });
        let driver = json!({"name": "Picket", "version": env!("CARGO_PKG_VERSION"), "rules": rules.collect::<Value>()});
        let (tool, start) = (
            terminal::json(&json!({"driver": driver})),
            if self.rules.is_empty() { START } else { "" },
        );
        writeln!(
            out,
            "{start}\n],\"invocations\":[{{\"executionSuccessful\":{is_whole}}}],\"tool\":{tool}}}]}}"
        )
    }
}

/// Even in plain text, brackets would make a link, and braces a placeholder.
fn message(text: &str) -> Value {
    let escapes = [("\\", r"\\"), ("[", r"\["), ("]", r"\]"), ("{", "{{"), ("}", "}}")];
    json!({"text": escapes.iter().fold(text.to_owned(), |text, (from, to)| text.replace(from, to))})
}

/// A relative path stays so, which lets a viewer find it in a repository.
fn uri(path: &str) -> String {
    let path = text::slashed(mask(path));
    let (start, rest) = match path.split_once(":/") {
        Some((drive, rest)) if drive.len() == 1 => (format!("file:///{drive}:/"), rest),
        _ if path.starts_with('/') => ("file://".into(), &*path),
        _ => (String::new(), path.trim_start_matches("./")),
    };
    format!("{start}{}", utf8_percent_encode(rest, IN_PATH))
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Critical | Severity::High => "error",
        Severity::Medium => "warning",
        Severity::Low | Severity::Info => "note",
    }
}

/// GitHub sorts by it.
fn score(severity: Severity) -> &'static str {
    ["0.0", "2.0", "5.5", "8.0", "9.5"][severity as usize]
}
