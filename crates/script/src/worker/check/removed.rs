//! What scripts used when history was kept by process, and what replaces it; start at [`forms`].

use std::collections::BTreeSet;

use picket_script::{Problem, ProblemKind};
use starlark::codemap::Span;
use starlark::syntax::ast::{AssignTarget, AstArgument, AstExpr, BinOp, Expr, Stmt};

use super::{Visit, entry, meta_key, problem, text};

pub(super) const CALLER_PID: &str = "caller_pid";

const NAMES: [(&str, &str); 4] = [
    ("proc_instance", "`session()`"),
    ("proc_lineage", "`lineage()`"),
    ("query_events", "`events(session=…)`, or `program=` or `program_sub=` for a path"),
    ("netzilo", "`subject`"),
];
/// Keys of rows, with the key and the argument of `events` that replace each.
const KEYS: [(&[&str], &str, &str); 3] = [
    (&["actor_pid", "actor_start"], "`session_id`", "`session=`"),
    (&["actor_path"], "`program`", "`program=` or `program_sub=`"),
    (&["parent_pid", "parent_start", "parent_path"], "`parent_session`", "`children()`"),
];
const NODE_TYPES: [&str; 3] = ["Process", "Peer", "Guest"];
const TAKE_AN_ID: [&str; 7] =
    ["children", "edges", "fs_activity", "lineage", "new_chain", "node", "session"];
const FS_ACTIVITY: &str = "`fs_activity(session, op, pattern)`";
const FILESYSTEM: &str = "filesystem://";

/// The problem with an undefined name, if it was once a builtin.
pub(super) fn name(name: &str, span: Span) -> Option<Problem> {
    let (_, instead) = NAMES.iter().find(|(old, _)| *old == name)?;
    let removed = removed(&format!("`{name}`"), instead, span);
    Some(Problem { kind: ProblemKind::RemovedName, ..removed })
}

/// The keys, types and ids that no longer find anything. `used` has the script's builtins.
pub(super) fn forms(parts: &[Visit<'_>], used: &BTreeSet<&str>) -> Vec<Problem> {
    let agent_names = parts.iter().filter_map(|part| {
        let Visit::Stmt(statement) = part else { return None };
        let Stmt::Assign(assign) = &statement.node else { return None };
        let AssignTarget::Identifier(name) = &assign.lhs.node else { return None };
        matches!(meta_key(&assign.rhs), Some(("agent_name", _))).then_some(&*name.ident)
    });
    let agent_names = agent_names.collect();
    let mut finder = Finder { agent_names, reads_rows: used.contains("events"), found: Vec::new() };
    for part in parts {
        if let Visit::Expr(expression) = part {
            finder.expression(expression);
        }
    }
    finder.found
}

struct Finder<'a> {
    /// The variables that are given `meta["agent_name"]`.
    agent_names: BTreeSet<&'a str>,
    /// Otherwise a row's old key is some other dict's.
    reads_rows: bool,
    found: Vec<Problem>,
}

impl Finder<'_> {
    fn expression(&mut self, expression: &AstExpr) {
        if let Some((what, instead)) = text(expression).and_then(literal) {
            self.found.push(removed(what, instead, expression.span));
        }
        if let Some((CALLER_PID, span)) = meta_key(expression) {
            self.found.push(removed("`meta[\"caller_pid\"]`", "`session()`", span));
        }
        if let Some((_, key, span)) = entry(expression).filter(|_| self.reads_rows)
            && let Some((_, instead, _)) = KEYS.iter().find(|row| row.0.contains(&key))
        {
            self.found.push(removed(&format!("the key `{key}`"), instead, span));
        }
        match &expression.node {
            Expr::Call(callee, call) => {
                self.call(super::name(callee).unwrap_or_default(), &call.args);
            }
            Expr::Op(left, BinOp::Equal | BinOp::NotEqual, right) => {
                for (one, other) in [(left, right), (right, left)] {
                    if matches!(entry(one), Some((_, "_type" | "target_kind", _))) {
                        self.node_type(other);
                    }
                }
            }
            Expr::Op(left, BinOp::Add, right)
                if text(left) == Some(FILESYSTEM) && self.is_agent_name(right) =>
            {
                self.found.push(removed("a program's file system", FS_ACTIVITY, expression.span));
            }
            _ => {}
        }
    }

    fn call(&mut self, function: &str, arguments: &[AstArgument]) {
        let Some(first) = arguments.first().map(|it| it.expr()) else { return };
        if function == "graph" {
            self.node_type(first);
        } else if TAKE_AN_ID.contains(&function) && self.is_agent_name(first) {
            let what = "`meta[\"agent_name\"]` as a node's id";
            self.found.push(removed(what, "`meta[\"session\"]`", first.span));
        } else if function == "events" {
            self.found.extend(arguments.iter().filter_map(|argument| {
                let name = argument.name()?;
                let (.., instead) = KEYS.iter().find(|row| row.0.contains(&name))?;
                Some(removed(&format!("the argument `{name}`"), instead, argument.span))
            }));
        }
    }

    fn node_type(&mut self, expression: &AstExpr) {
        if let Some(name) = text(expression).filter(|it| NODE_TYPES.contains(it)) {
            let instead = "`sessions(agent=True)` or `programs()`";
            self.found.push(removed(&format!("the node type `{name}`"), instead, expression.span));
        }
    }

    fn is_agent_name(&self, expression: &AstExpr) -> bool {
        matches!(meta_key(expression), Some(("agent_name", _)))
            || super::name(expression).is_some_and(|name| self.agent_names.contains(name))
    }
}

/// What a string stands for that has been removed, and its replacement.
fn literal(text: &str) -> Option<(&'static str, &'static str)> {
    let mut labels = text
        .split('$')
        .skip(1)
        .filter_map(|it| it.split(|it: char| !it.is_alphanumeric() && it != '_').next());
    let is_program = |rest: &str| {
        !rest.is_empty() && !rest.starts_with(['%', '{']) && !rest.starts_with("session:")
    };
    if text == "EXECUTE_PROCESS" {
        Some(("the kind `EXECUTE_PROCESS`", "`SPAWNED`, or `RUNS` from a user"))
    } else if text.starts_with("process://") {
        Some(("the `process://` id", "`session://` or `program://`"))
    } else if text.strip_prefix(FILESYSTEM).is_some_and(is_program) {
        Some(("a program's file system", FS_ACTIVITY))
    } else if labels.any(|label| matches!(label, "READ" | "WRITE")) {
        Some(("the search label for files", FS_ACTIVITY))
    } else {
        None
    }
}

fn removed(what: &str, instead: &str, span: Span) -> Problem {
    let (message, help) = (format!("{what} has been removed"), format!("use {instead}"));
    problem(ProblemKind::RemovedForm, message, span, Some(help))
}
