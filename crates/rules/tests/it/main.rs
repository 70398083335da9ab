//! Rule files, companions and folders, as a caller sees them.

mod companions;
mod definitions;
mod files;
mod folders;
mod mutations;
mod policy;
mod rules;

use std::fmt::Write;
use std::path::Path;

use picket_rules::{Companion, Definitions, Problem, Rule, Source};

/// The required keys of a rule, but for its condition.
const HEAD: &str = "id: acme.test\nversion: '1'\ntitle: Test\nseverity: low\n";

/// Whether `text` loads as what `name` says it is, and its problems.
fn check(name: &Path, text: &str) -> (bool, Vec<Problem>) {
    let (source, mut problems) = (Source::new(name, text), Vec::new());
    let loads = if name.to_string_lossy().ends_with("_tests.yaml") {
        Companion::parse(&source, &mut problems).is_some()
    } else {
        Rule::parse(&source, &Definitions::default(), &mut problems).is_some()
    };
    (loads, problems)
}

/// Each problem on a line, above the first line of what it points at.
fn render(problems: &[Problem]) -> String {
    let mut shown = String::new();
    for problem @ Problem { source, diagnostic } in problems {
        let position = problem.position().map_or("-".into(), |position| position.to_string());
        let (level, code, message) = (diagnostic.level, diagnostic.code, &diagnostic.message);
        _ = writeln!(shown, "{position} {level} {code} {message}");
        if let Some(line) = source.text[diagnostic.span.clone()].lines().next() {
            _ = writeln!(shown, "    at: {line}");
        }
        if let Some(help) = &diagnostic.help {
            _ = writeln!(shown, "    help: {help}");
        }
    }
    shown
}

fn codes(problems: &[Problem]) -> Vec<&'static str> {
    problems.iter().map(|problem| problem.diagnostic.code).collect()
}

#[test]
fn bad_rules() {
    insta::glob!("bad_rules/*.yaml", |path| {
        let (loads, problems) = check(path, &std::fs::read_to_string(path).unwrap());
        assert_eq!(loads, !problems.iter().any(Problem::is_error));
        assert!(!problems.is_empty());
        insta::assert_snapshot!(render(&problems));
    });
}
