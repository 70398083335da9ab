//! Says which habit from Python is behind a parse error; start at [`syntax`].

use picket_expr::pattern::Groups;
use picket_script::{Problem, ProblemKind};

use super::problem;

/// A pattern for the error's line, in which `‸` stands where the error begins, and what to do.
const HABITS: [(&str, &str); 11] = [
    (r"‸while\b", "there is no `while`; write `for _ in range(n)`"),
    (r"‸(try|except|finally|raise)\b", "there are no exceptions; test the `error` key of a result"),
    (r"^\s*‸(import|from|load)\b", "nothing can be imported; `re` and `json` are always there"),
    (r"‸class\b", "there are no classes; use dicts and functions"),
    (r"‸is\b", "there is no `is`; write `==` or `!=`"),
    (r"‸(global|nonlocal)\b", "keep what a function changes in a dict or a list"),
    (r"^‸(for|if)\b", "put it in `def run():`, and end with `result = run()`"),
    (r"\S\s*‸for\b", "there are no generators; write a list, as in `any([x for x in xs])`"),
    (r"\d‸_\d", "write the number without `_`"),
    (r#"(‸f|\bf‸)["']"#, "there are no f-strings; use `%` or `.format()`"),
    (r#"(^|["'])\s*‸r?["']"#, "join strings with `+`"),
];

pub(crate) fn syntax(error: &starlark::Error, source: &str) -> Problem {
    let span = error.span().map(|it| it.span).unwrap_or_default();
    let (before, after) = source.split_at(source.floor_char_boundary(span.begin().get() as usize));
    let (before, after) = (before.rsplit('\n').next(), after.lines().next());
    let line = format!("{}‸{}", before.unwrap_or_default(), after.unwrap_or_default());
    let is_in_line = |pattern| Groups::parse(pattern).is_ok_and(|it| it.regex().is_match(&line));
    let help = HABITS.iter().find(|(pattern, _)| is_in_line(pattern)).map(|row| row.1.into());
    let message = error.without_diagnostic().to_string();
    let message = message.strip_prefix("Parse error: ").unwrap_or(&message);
    problem(ProblemKind::Syntax, message.into(), span, help)
}
