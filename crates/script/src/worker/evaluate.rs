//! Runs one script on one event, in a heap of its own; start at [`run`].

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::time::Instant;

use picket_script::protocol::Message;
use picket_script::{Failure, LIMITS, META_KEYS, Outcome, Run};
use starlark::codemap::FileSpanRef;
use starlark::environment::{Globals, Module};
use starlark::eval::{BeforeStmtFunc, BeforeStmtFuncDyn, Evaluator};
use starlark::syntax::AstModule;
use starlark::syntax::ast::{AstExpr, AstStmt, Expr, Stmt};
use starlark::values::dict::AllocDict;
use starlark::{ErrorKind, PrintHandler};
use starlark_syntax::syntax::top_level_stmts::top_level_stmts;

use crate::builtins::Context;
use crate::script::{Renamed, Script};
use crate::{check, confine, outcome};

const CUT: &str = "[output cut]";

pub(crate) fn run(run: &Run, script: &Script, globals: &Globals, deadline: Instant) -> Message {
    let printed = Printed::default();
    let mut result = evaluate(run, script, globals, deadline, &printed);
    let mut output = printed.0.into_inner().text;
    output.truncate(output.trim_end_matches('\n').len());
    match &mut result {
        Ok(Outcome { reason, .. }) if reason.is_empty() => {
            reason.push_str(if output.is_empty() { run.meta("rule_name") } else { &output });
        }
        Ok(Outcome { reason: text, .. }) | Err(Failure { message: text, .. }) => {
            text.truncate(text.floor_char_boundary(LIMITS.printed_bytes));
        }
    }
    Message::Ran { result, output }
}

fn evaluate(
    run: &Run,
    script: &Script,
    globals: &Globals,
    deadline: Instant,
    printed: &Printed,
) -> Result<Outcome, Failure> {
    let Some(tree) = script.tree.clone() else { return Err(refusal(run, script)) };
    let context =
        Context { session: run.meta("session").into(), hosts: run.hosts.clone(), deadline };
    Module::with_temp_heap(|module| {
        give_event(&module, run);
        let value_bytes = LIMITS.value_bytes + module.frozen_heap().allocated_bytes();
        let mut evaluator = Evaluator::new(&module);
        evaluator.extra = Some(&context);
        evaluator.set_print_handler(printed);
        evaluator.set_check_cancelled(Box::new(move || Instant::now() >= deadline));
        let tracker = Tracker::new(&tree, script.renamed.clone());
        evaluator.before_stmt_for_dap(BeforeStmtFunc::from_dyn(Box::new(tracker)));
        (evaluator.set_max_tick_count(LIMITS.steps))
            // The top level is a frame too.
            .and_then(|()| evaluator.set_max_callstack_size(LIMITS.call_depth + 1))
            .and_then(|()| evaluator.set_max_heap_size(value_bytes))
            .map_err(|error| Failure::error(error.to_string()))?;
        if let Err(error) = evaluator.eval_module(tree, globals) {
            let used =
                module.heap().peak_allocated_bytes() + module.frozen_heap().allocated_bytes();
            let failure = if Instant::now() >= deadline {
                Failure::out_of_time()
            } else if evaluator.get_total_tick_count() > LIMITS.steps {
                Failure::timeout(format!("the script takes over {} steps", LIMITS.steps))
            } else if used > value_bytes {
                Failure::out_of_memory()
            } else if let ErrorKind::StackOverflow(_) = error.kind() {
                Failure::error(format!("calls or values are over {} deep", LIMITS.call_depth))
            } else {
                Failure::error(error.without_diagnostic().to_string())
            };
            let offset = error.span().map(|it| script.renamed.original(it.span.begin().get()));
            return Err(failure.at(&run.source, offset.unwrap_or_else(confine::reached)));
        }
        let result = module.get("result").ok_or_else(|| Failure::error(check::NO_RESULT))?;
        outcome::read(result, run).map_err(|error| {
            Failure::error(format!("invalid result: {error}")).at(&run.source, confine::reached())
        })
    })
}

/// The first problem that stops the script from loading.
fn refusal(run: &Run, script: &Script) -> Failure {
    let Some(problem) = script.checked.problems.iter().find(|it| it.stops_loading()) else {
        return Failure::error("the script does not compile");
    };
    let help = problem.help.as_ref().map(|help| format!("; {help}")).unwrap_or_default();
    Failure::error(format!("{}{help}", problem.message)).at(&run.source, problem.span.start)
}

/// Sets `meta` and `subject`, which are frozen and so read-only.
fn give_event(module: &Module<'_>, run: &Run) {
    let (heap, groups) = (module.frozen_heap(), run.groups.join(","));
    let value = |key| if key == "actor_groups" { groups.as_str() } else { run.meta(key) };
    let others = run.meta.keys().map(String::as_str).filter(|key| !META_KEYS.contains(key));
    let meta = META_KEYS.iter().copied().chain(others).map(|key| (key, value(key)));
    module.set("meta", heap.alloc(AllocDict(meta)).to_value());

    let entry = |key, prefix| (key, heap.alloc(run.meta(&format!("{prefix}{key}"))));
    let actor = ["id", "kind", "name", "email"].map(|key| entry(key, "actor_"));
    let actor = actor.into_iter().chain([("groups", heap.alloc(run.groups.clone()))]);
    let subject = ["session", "owner", "program", "source", "device"].map(|key| entry(key, ""));
    let subject = subject.into_iter().chain([("actor", heap.alloc(AllocDict(actor)))]);
    module.set("subject", heap.alloc(AllocDict(subject)).to_value());
}

/// Keeps the script's place, for an end that comes with none.
struct Tracker {
    renamed: Renamed,
    /// A top-level statement is compiled just before it begins, and its constants are worked out
    /// then. So for each that takes no time itself, this has the next, which is then to blame.
    next: BTreeMap<u32, u32>,
}

impl Tracker {
    fn new(tree: &AstModule, renamed: Renamed) -> Self {
        let is_instant = |statement: &AstStmt| match &statement.node {
            Stmt::Assign(assign) => is_constant(&assign.rhs),
            other => matches!(other, Stmt::Def(_)),
        };
        let begin = |statement: &AstStmt| statement.span.begin().get();
        let statements = top_level_stmts(tree.statement());
        confine::reach(statements.first().map_or(0, |first| renamed.original(begin(first))));
        let pairs = statements.windows(2).filter(|pair| is_instant(pair[0]));
        Self { renamed, next: pairs.map(|pair| (begin(pair[0]), begin(pair[1]))).collect() }
    }
}

fn is_constant(expression: &AstExpr) -> bool {
    let mut holds = !matches!(expression.node, Expr::Identifier(_));
    expression.visit_expr(|inner| holds &= is_constant(inner));
    holds
}

impl<'e> BeforeStmtFuncDyn<'e> for Tracker {
    fn call<'v>(
        &mut self,
        statement: FileSpanRef<'_>,
        is_continued: bool,
        evaluator: &mut Evaluator<'v, '_, 'e>,
    ) -> starlark::Result<()> {
        // Back at the top level, the place stays at the `return` that gave the result.
        if !is_continued || evaluator.call_stack_count() > 1 {
            let begin = statement.span.begin().get();
            confine::reach(self.renamed.original(*self.next.get(&begin).unwrap_or(&begin)));
        }
        Ok(())
    }
}

#[derive(Default)]
struct Printed(RefCell<Lines>);

#[derive(Default)]
struct Lines {
    text: String,
    count: usize,
    is_cut: bool,
}

impl PrintHandler for Printed {
    fn println(&self, text: &str) -> starlark::Result<()> {
        let lines = &mut *self.0.borrow_mut();
        for line in text.split('\n') {
            if lines.is_cut {
                break;
            }
            let room = LIMITS.printed_bytes.saturating_sub(lines.text.len());
            let has_room = lines.count < LIMITS.printed_lines && room > 0;
            if has_room {
                lines.text.extend([&line[..line.floor_char_boundary(room)], "\n"]);
                lines.count += 1;
            }
            if !has_room || line.len() > room {
                lines.text.push_str(CUT);
                lines.is_cut = true;
            }
        }
        Ok(())
    }
}
