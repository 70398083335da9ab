//! A script that has been parsed and checked, and is kept for its next run; start at [`Scripts`].

use std::collections::{BTreeSet, HashMap};

use picket_script::{Checked, LIMITS, Problem, ProblemKind};
use starlark::environment::Globals;
use starlark::syntax::ast::{AstExpr, Expr};
use starlark::syntax::{AstModule, Dialect};

use crate::check;

const DIALECT: Dialect =
    Dialect { enable_load: false, enable_keyword_only_arguments: true, ..Dialect::Standard };
/// Past this many bytes of source, all are forgotten. A tree is some thirty times its text.
const KEPT_BYTES: usize = 1 << 20;
/// Go's name of a string method, and the name of the same one here, which is a byte longer.
const GO_METHOD: &str = "elem_ords";
const OUR_METHOD: &str = "codepoints";

pub(crate) struct Scripts {
    builtins: BTreeSet<String>,
    kept: HashMap<String, Script>,
    bytes: usize,
}

pub(crate) struct Script {
    /// Absent if a problem stops it from loading.
    pub(crate) tree: Option<AstModule>,
    pub(crate) checked: Checked,
    pub(crate) renamed: Renamed,
}

/// Where a method was renamed, as bytes of the text that the tree was made from.
#[derive(Clone, Default)]
pub(crate) struct Renamed(Vec<usize>);

impl Renamed {
    /// The byte of the script as it was written.
    pub(crate) fn original(&self, offset: u32) -> usize {
        offset as usize - self.0.partition_point(|at| *at < offset as usize)
    }
}

impl Scripts {
    pub(crate) fn new(globals: &Globals) -> Self {
        let names = globals.iter().map(|(name, _)| name).chain(["meta", "subject"]);
        Self { builtins: names.map(String::from).collect(), kept: HashMap::new(), bytes: 0 }
    }

    pub(crate) fn get(&mut self, source: &str) -> &Script {
        if !self.kept.contains_key(source) {
            self.bytes += source.len();
            if self.bytes > KEPT_BYTES {
                self.kept.clear();
                self.bytes = source.len();
            }
            self.kept.insert(source.into(), Script::new(source, &self.builtins));
        }
        &self.kept[source]
    }
}

impl Script {
    fn new(source: &str, builtins: &BTreeSet<String>) -> Self {
        let (tree, checked) = match parse(source) {
            Ok(tree) => {
                let checked = check::check(&tree, builtins);
                (Some(tree), checked)
            }
            Err(problem) => (None, Checked { problems: vec![problem], ..Checked::default() }),
        };
        let tree = tree.filter(|_| !checked.problems.iter().any(Problem::stops_loading));
        let (tree, renamed) = tree.and_then(|tree| rename(tree, source)).unzip();
        Self { tree, checked, renamed: renamed.unwrap_or_default() }
    }
}

fn parse(source: &str) -> Result<AstModule, Problem> {
    if source.len() > LIMITS.source_bytes {
        let message = format!("the script is over {} KiB", LIMITS.source_bytes >> 10);
        return Err(Problem { kind: ProblemKind::Syntax, message, span: 0..0, help: None });
    }
    AstModule::parse("script", source.into(), &DIALECT).map_err(|it| check::syntax(&it, source))
}

/// Strings cannot be given another method, and a tree cannot be edited, so the text is.
fn rename(tree: AstModule, source: &str) -> Option<(AstModule, Renamed)> {
    fn find(expression: &AstExpr, found: &mut BTreeSet<usize>) {
        if let Expr::Dot(_, name) = &expression.node
            && name.node == GO_METHOD
        {
            found.insert(name.span.begin().get() as usize);
        }
        expression.visit_expr(|inner| find(inner, found));
    }
    let mut found = BTreeSet::new();
    tree.statement().visit_expr(|expression| find(expression, &mut found));
    if found.is_empty() {
        return Some((tree, Renamed::default()));
    }
    let (mut text, mut renamed, mut copied) = (String::new(), Vec::new(), 0);
    for at in found {
        text.push_str(&source[copied..at]);
        renamed.push(text.len());
        text.push_str(OUR_METHOD);
        copied = at + GO_METHOD.len();
    }
    let tree = AstModule::parse("script", text + &source[copied..], &DIALECT).ok()?;
    Some((tree, Renamed(renamed)))
}
