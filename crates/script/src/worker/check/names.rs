//! Works out what each name stands for; start at [`resolve`].
//!
//! Starlark's own pass stops at the first undefined name, and has no way to run alone.

use std::collections::{BTreeMap, BTreeSet};

use picket_event::text::nearest;
use picket_script::{Problem, ProblemKind};
use starlark::codemap::Span;
use starlark::syntax::ast::{
    AssignTarget, AstAssignIdent, AstExpr, AstParameter, AstStmt, Clause, Expr, ForClause, Stmt,
};

use super::{NO_RESULT, Visit, name, problem, removed};

/// How many undefined names are reported.
const MAX_UNDEFINED: usize = 50;

/// Starlark's own names that make good variables too. Hiding one matters only if it is called.
const EVERYDAY: [&str; 14] = [
    "all", "any", "bytes", "dict", "dir", "hash", "len", "list", "max", "min", "range", "set",
    "str", "type",
];

/// The problems with names, and the builtins that are used.
pub(super) fn resolve<'a>(
    script: &'a AstStmt,
    builtins: &'a BTreeSet<String>,
) -> (Vec<Problem>, BTreeSet<&'a str>) {
    let (scopes, problems, used) = Default::default();
    let mut resolver = Resolver { builtins, scopes, problems, used, undefined: 0 };
    let mut scope = Scope::new();
    bind_statement(script, &mut scope);
    if !scope.contains_key("result") {
        let (span, help) = (script.span.end_span(), "end it with `result = run()`".into());
        resolver.problems.push(problem(ProblemKind::NoResult, NO_RESULT.into(), span, Some(help)));
    }
    resolver.within(scope, |it| it.visit(&Visit::Stmt(script)));
    (resolver.problems, resolver.used)
}

/// A name is local to the whole of a function that assigns it anywhere.
type Scope<'a> = BTreeMap<&'a str, Binding>;

struct Binding {
    span: Span,
    may_be_function: bool,
    is_called: bool,
}

struct Resolver<'a> {
    builtins: &'a BTreeSet<String>,
    scopes: Vec<Scope<'a>>,
    problems: Vec<Problem>,
    used: BTreeSet<&'a str>,
    undefined: usize,
}

impl<'a> Resolver<'a> {
    fn visit(&mut self, part: &Visit<'a>) {
        match *part {
            Visit::Stmt(statement) => match &statement.node {
                Stmt::Def(def) => {
                    let mut scope = self.parameters(&def.params);
                    bind_statement(&def.body, &mut scope);
                    self.within(scope, |it| it.visit(&Visit::Stmt(&def.body)));
                }
                _ => part.visit_children(|inner| self.visit(&inner)),
            },
            Visit::Expr(expression) => self.expression(expression),
        }
    }

    fn expression(&mut self, expression: &'a AstExpr) {
        match &expression.node {
            Expr::Identifier(name) => self.read(&name.ident, expression.span),
            Expr::Lambda(lambda) => {
                let scope = self.parameters(&lambda.params);
                self.within(scope, |it| it.expression(&lambda.body));
            }
            Expr::ListComprehension(item, first, rest) => self.comprehension(&[item], first, rest),
            Expr::DictComprehension(pair, first, rest) => {
                self.comprehension(&[&pair.0, &pair.1], first, rest);
            }
            other => {
                if let Expr::Call(callee, _) = other
                    && let Some(binding) = name(callee).and_then(|name| self.binding(name))
                {
                    binding.is_called = true;
                }
                other.visit_expr(|inner| self.expression(inner));
            }
        }
    }

    fn comprehension(&mut self, items: &[&'a AstExpr], first: &'a ForClause, rest: &'a [Clause]) {
        self.expression(&first.over);
        let mut scope = Scope::new();
        bind_target(&first.var, false, &mut scope);
        for clause in rest {
            if let Clause::For(clause) = clause {
                bind_target(&clause.var, false, &mut scope);
            }
        }
        self.within(scope, |resolver| {
            for clause in rest {
                clause.visit_expr(|inner| resolver.expression(inner));
            }
            for item in items {
                resolver.expression(item);
            }
        });
    }

    /// Their defaults belong to the scope outside.
    fn parameters(&mut self, parameters: &'a [AstParameter]) -> Scope<'a> {
        let mut scope = Scope::new();
        for parameter in parameters {
            parameter.visit_expr(|default| self.expression(default));
            if let Some(name) = parameter.ident() {
                bind(name, true, &mut scope);
            }
        }
        scope
    }

    fn within(&mut self, scope: Scope<'a>, visit: impl FnOnce(&mut Self)) {
        self.scopes.push(scope);
        visit(self);
        for (name, binding) in self.scopes.pop().into_iter().flatten() {
            let (kind, effect) = if !self.builtins.contains(name) {
                continue;
            } else if binding.is_called && !binding.may_be_function {
                (ProblemKind::HiddenCall, ", so the call of it fails")
            } else if EVERYDAY.contains(&name) {
                continue;
            } else {
                (ProblemKind::Shadow, "")
            };
            let message = format!("`{name}` hides the builtin of that name{effect}");
            let help = format!("give it another name, such as `my_{name}`");
            self.problems.push(problem(kind, message, binding.span, Some(help)));
        }
    }

    fn binding(&mut self, name: &str) -> Option<&mut Binding> {
        self.scopes.iter_mut().rev().find_map(|scope| scope.get_mut(name))
    }

    fn read(&mut self, name: &'a str, span: Span) {
        if self.binding(name).is_some() {
            return;
        }
        if self.builtins.contains(name) {
            self.used.insert(name);
        } else if self.undefined < MAX_UNDEFINED {
            self.undefined += 1;
            self.problems.push(removed::name(name, span).unwrap_or_else(|| {
                let own = self.scopes.iter().flat_map(|scope| scope.keys().copied());
                let meant = nearest(name, own.chain(self.builtins.iter().map(String::as_str)));
                let help = meant.map(|meant| format!("did you mean `{meant}`?"));
                problem(ProblemKind::UndefinedName, format!("`{name}` is not defined"), span, help)
            }));
        }
    }
}

fn bind_statement<'a>(statement: &'a AstStmt, scope: &mut Scope<'a>) {
    match &statement.node {
        Stmt::Def(def) => return bind(&def.name, true, scope),
        Stmt::Assign(assign) => {
            bind_target(&assign.lhs, matches!(assign.rhs.node, Expr::Lambda(_)), scope);
        }
        Stmt::AssignModify(target, ..) => bind_target(target, false, scope),
        Stmt::For(each) => bind_target(&each.var, false, scope),
        _ => {}
    }
    statement.visit_stmt(|inner| bind_statement(inner, scope));
}

fn bind_target<'a>(target: &'a AssignTarget, may_be_function: bool, scope: &mut Scope<'a>) {
    target.visit_lvalue(|name| bind(name, may_be_function, scope));
}

fn bind<'a>(name: &'a AstAssignIdent, may_be_function: bool, scope: &mut Scope<'a>) {
    let binding = Binding { span: name.span, may_be_function, is_called: false };
    scope.entry(&name.ident).or_insert(binding);
}
