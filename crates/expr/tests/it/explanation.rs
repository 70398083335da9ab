//! The words that made a condition true, and the clause that made it false.

use picket_event::{Field, FieldValue};
use picket_expr::{Facts, false_clause, witnesses};

use crate::generate::Generator;
use crate::{command, compile};

#[test]
fn witnesses_are_the_words_as_they_were_written() {
    for (source, text, words) in [
        (
            "shell_commands.exists(c, c.name == 'rm' && '-f' in c.argv)",
            "ls -f; r'm' -f x",
            &["r'm'", "-f"][..],
        ),
        ("event.command.matches('k[a-z]y')", "key and kay", &["key", "kay"]),
        ("event.command.contains('b') && !event.command.contains('z')", "a b", &["b"]),
        (
            "shell_commands.exists(c, canonical_path(c.argv[1]) == '/x')",
            "cat /a/../x",
            &["/a/../x"],
        ),
        (
            "shell_commands.exists(c, c.redirects.exists(r, r.target.endsWith('y')))",
            "ls > x'y'",
            &["x'y'"],
        ),
        ("event.command.contains('z')", "ls", &[]),
        ("event.command.lowerAscii() != 'rm'", "ls", &[]),
    ] {
        let found = witnesses(&compile(source), &Facts::new(&command(text)));
        let found = found.into_iter().filter(|witness| witness.field == Field::Command);
        assert_eq!(found.map(|witness| &text[witness.span]).collect::<Vec<_>>(), words, "{source}");
    }
}

#[test]
fn many_finds_among_many_words_are_all_placed() {
    let last = format!("'{}'b", "a".repeat(100_000));
    let text = format!("{}ls {last}", format!("ls{};", " x".repeat(500)).repeat(60));
    let condition = compile("shell_commands.exists(c, c.argv[1].contains('a'))");
    let found = witnesses(&condition, &Facts::new(&command(&text)));
    assert_eq!(found.into_iter().map(|witness| &text[witness.span]).collect::<Vec<_>>(), [&last]);
}

#[test]
fn the_clause_that_came_nearest_is_blamed() {
    let push = "shell_commands.exists(c, c.name == 'git' && 'push' in c.argv)";
    let either = "event.url != '' || event.command != '' && event.tool_name == 'zsh'";
    for (source, text, clause) in [
        (push, "ls; git pull", Some("'push' in c.argv")),
        (push, "ls", Some("c.name == 'git'")),
        (push, "# nothing", Some(push)),
        (push, "git push", None),
        (either, "ls", Some("event.tool_name == 'zsh'")),
        (either, "", Some(either)),
    ] {
        let blamed = false_clause(&compile(source), &Facts::new(&command(text)));
        assert_eq!(blamed.map(|clause| &source[clause.span]), clause, "{text}");
    }
}

#[test]
fn every_span_lies_within_its_text() {
    let mut generator = Generator::new(1);
    for _ in 0..3000 {
        let (source, event) = (generator.condition(), generator.event());
        let (condition, facts) = (compile(&source), Facts::new(&event));
        let (clause, found) = (false_clause(&condition, &facts), witnesses(&condition, &facts));
        assert!(clause.is_none_or(|clause| found.is_empty() && source.get(clause.span).is_some()));
        for witness in found {
            let FieldValue::Text(text) = event.get(witness.field) else { panic!("{witness:?}") };
            assert!(text.get(witness.span).is_some(), "{source}\n{event:?}");
        }
    }
}
