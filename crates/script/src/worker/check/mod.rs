//! Finds what is wrong with a script without running it; start at [`check`].

mod habits;
mod names;
mod removed;

use std::collections::BTreeSet;

use picket_event::text::nearest;
use picket_history::graph::EDGES;
use picket_script::{Checked, META_KEYS, Problem, ProblemKind};
use starlark::codemap::Span;
use starlark::syntax::AstModule;
use starlark::syntax::ast::{Argument, AstExpr, AstLiteral, AstNoPayload, AstStmt, Expr};

pub(crate) use self::habits::syntax;

type Visit<'a> = starlark_syntax::syntax::uniplate::Visit<'a, AstNoPayload>;

pub(crate) const NO_RESULT: &str = "the script does not assign `result`";

/// The builtins that read the log or the graph.
const HISTORY: [&str; 9] = [
    "children",
    "edges",
    "events",
    "fs_activity",
    "graph",
    "lineage",
    "node",
    "programs",
    "sessions",
];

/// The capability that records the edges and rows whose kind has this word.
const CAPABILITIES: [(&str, &str); 7] = [
    ("LLM", "llm"),
    ("TOOL", "tool"),
    ("SKILL", "skill"),
    ("HTTP", "http"),
    ("SPAWNED", "process_exec"),
    ("FILE", "file_activity"),
    ("CONNECTS", "connect"),
];

pub(crate) fn check(tree: &AstModule, builtins: &BTreeSet<String>) -> Checked {
    let (mut problems, used) = names::resolve(tree.statement(), builtins);
    let parts = parts(tree.statement());
    let expressions: Vec<_> = (parts.iter())
        .filter_map(|part| if let Visit::Expr(it) = part { Some(*it) } else { None })
        .collect();
    problems.extend(removed::forms(&parts, &used));
    if used.contains("meta") {
        problems.extend(expressions.iter().filter_map(|it| unknown_key(it)));
    }
    if HISTORY.iter().any(|name| used.contains(name)) {
        problems.extend(missing_chain(&expressions));
    }
    problems.sort_by_key(|problem| problem.span.start);

    let kinds = expressions.iter().filter_map(|it| text(it));
    let kinds = kinds.filter(|text| EDGES.iter().any(|(kind, _)| kind == text));
    let needs = kinds.filter_map(|kind| CAPABILITIES.iter().find(|(word, _)| kind.contains(word)));
    let needs =
        needs.map(|row| row.1).chain(used.contains("fs_activity").then_some("file_activity"));
    Checked { problems, needs: needs.map(String::from).collect() }
}

fn unknown_key(expression: &AstExpr) -> Option<Problem> {
    let (key, span) = meta_key(expression)?;
    if META_KEYS.contains(&key) || key.starts_with("header_") || key == removed::CALLER_PID {
        return None;
    }
    let help = nearest(key, META_KEYS.iter().copied()).map(|it| format!("did you mean `{it}`?"));
    Some(problem(ProblemKind::UnknownKey, format!("`meta` has no key `{key}`"), span, help))
}

fn missing_chain(expressions: &[&AstExpr]) -> Option<Problem> {
    let names_chain = |expression: &&AstExpr| match &expression.node {
        Expr::Call(_, call) => call.args.iter().any(|it| it.name() == Some("chain")),
        _ => text(expression) == Some("chain"),
    };
    let verdict = expressions.iter().find(|it| matches!(text(it), Some("block" | "report")));
    let verdict = verdict.filter(|_| !expressions.iter().any(names_chain))?;
    let message = "the script reads history, and gives its verdict no kill chain";
    let help = "gather the evidence with `new_chain` and `step`, and return it as `chain`";
    Some(problem(ProblemKind::MissingChain, message.into(), verdict.span, Some(help.into())))
}

fn problem(kind: ProblemKind, message: String, span: Span, help: Option<String>) -> Problem {
    Problem { kind, message, span: span.begin().get() as usize..span.end().get() as usize, help }
}

/// Every statement and expression, each before those inside it.
fn parts(statement: &AstStmt) -> Vec<Visit<'_>> {
    fn add<'a>(part: Visit<'a>, parts: &mut Vec<Visit<'a>>) {
        let mut inner = Vec::new();
        part.visit_children(|it| inner.push(it));
        parts.push(part);
        for part in inner {
            add(part, parts);
        }
    }
    let mut parts = Vec::new();
    add(Visit::Stmt(statement), &mut parts);
    parts
}

fn text(expression: &AstExpr) -> Option<&str> {
    match &expression.node {
        Expr::Literal(AstLiteral::String(text)) => Some(&text.node),
        _ => None,
    }
}

fn name(expression: &AstExpr) -> Option<&str> {
    match &expression.node {
        Expr::Identifier(name) => Some(&name.ident),
        _ => None,
    }
}

/// The dict and the key of `dict["key"]` or `dict.get("key")`, and where the key is.
fn entry(expression: &AstExpr) -> Option<(&AstExpr, &str, Span)> {
    let (dict, key) = match &expression.node {
        Expr::Index(pair) => (&pair.0, &pair.1),
        Expr::Call(callee, call) => match (&callee.node, &call.args.first()?.node) {
            (Expr::Dot(dict, method), Argument::Positional(key)) if method.node == "get" => {
                (&**dict, key)
            }
            _ => return None,
        },
        _ => return None,
    };
    Some((dict, text(key)?, key.span))
}

fn meta_key(expression: &AstExpr) -> Option<(&str, Span)> {
    let (dict, key, span) = entry(expression)?;
    (name(dict) == Some("meta")).then_some((key, span))
}
