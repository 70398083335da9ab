//! The view of cmd text.

use picket_shell::commands;

use crate::outline::{check_with, outline_for};

#[track_caller]
fn check(rows: &[(&str, &str)]) {
    check_with(rows, |source| outline_for("cmd", source));
}

#[test]
fn separators_end_a_command_unless_quoted_or_escaped() {
    check(&[
        ("@a & b && c || d | e\r\n(f & g)", "a ; b ; c ; d ; e ; f ; g"),
        ("a \"b & c\" d^&e 'f & g'", "a ‹b & c› d&e 'f ; g'"),
        ("r^d ^\r\n /s", "rd /s"),
        ("a \"b\nc", "a b ; c"),
        ("rem a & b\n:: c\n:d\ne", "e"),
        (r"cd \Program Files (x86)", r"cd \Program Files (x86)"),
        (r"rd/s/q a & cd\ & ,;b", r"rd /s/q a ; cd \ ; b"),
    ]);
}

#[test]
fn every_body_is_listed() {
    check(&[
        ("if exist a del a>log", "del a 1:write:log"),
        ("if /i not \"%a%\"==\"b\" (c) else (d)", "c ; d"),
        ("if 1 equ 2 a", "a"),
        ("for %i in (a b) do c %i", "c %i ; !DynamicScript"),
        ("for /f \"delims=\" %%i in ('a ^| b') do (c)", "a ; b ; c ; !DynamicScript"),
        ("call a b", "a b ; !DynamicScript"),
        ("%a% b & c", "c ; !DynamicName"),
        ("a & (b", "a ; b ; !Unclosed(\"(\")"),
    ]);
}

#[test]
fn redirections_may_touch_other_words() {
    check(&[
        (">a b<c 2>&1 d>>\"e f\"", "b d 1:write:a 0:read:c 2:duplicate:1 1:append:‹e f›"),
        ("(a) >b", "a ; 1:write:b"),
    ]);
}

#[test]
fn inline_scripts_are_read_in_their_own_dialect() {
    check(&[
        ("cmd /s/c \"a & b\"", "cmd /s/c ‹a & b› ; a {cmd /s/c} ; b {cmd /s/c}"),
        ("cmd /k a \"b c\"", "cmd /k a ‹b c› ; a ‹b c› {cmd /k}"),
        ("pwsh -c \"a; b\"", "pwsh -c ‹a; b› ; a {pwsh -c} ; b {pwsh -c}"),
    ]);
}

#[test]
fn only_one_simple_command_is_static() {
    let (compound, expanded) =
        ("more than one simple command", "a word that is expanded at run time");
    let rows = [
        (r"rd /s /q C:\a 2>nul", "static"),
        ("a 100% b!", "static"),
        ("a & b", compound),
        ("if exist a b", compound),
        ("a %b%", expanded),
        ("a %1", expanded),
        ("a !b!", expanded),
        ("a^b", "a caret"),
        ("start a", "a command that controls cmd"),
    ];
    check_with(&rows, |source| commands(source, "cmd").dynamic.unwrap_or("static").to_owned());
}

#[test]
fn a_shell_whose_path_starts_with_a_brace_is_no_block() {
    let view = commands(r"{a}\pwsh -c mark", "cmd");
    let names: Vec<_> = view.commands.iter().map(|it| &*it.name).collect();
    assert_eq!(names, ["pwsh", "mark"]);
}
