//! The evidence that a script gathers for its kill chain; start at [`functions`].

use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};

use allocative::Allocative;
use anyhow::{Context, ensure};
use picket_history::graph::{self, FileActivity, NotAStep};
use picket_script::{Fields, LIMITS};
use starlark::environment::{GlobalsBuilder, Methods, MethodsBuilder};
use starlark::eval::Evaluator;
use starlark::values::dict::{AllocDict, DictRef};
use starlark::values::none::NoneType;
use starlark::values::{
    Heap, NoSerialize, ProvidesStaticType, StarlarkPagablePanic, StarlarkValue, Value,
    starlark_value,
};
use starlark::{methods_static, starlark_module, starlark_simple_value};

use super::session_id;

#[starlark_module]
pub(super) fn functions(builder: &mut GlobalsBuilder) {
    fn new_chain<'v>(
        root: Option<Value<'v>>,
        eval: &mut Evaluator<'v, '_, '_>,
    ) -> anyhow::Result<Chain> {
        let root = session_id(root, eval)?;
        ensure!(!root.is_empty(), "this run has no session, so `new_chain` needs a `root`");
        Ok(Chain { root, evidence: Mutex::default() })
    }

    fn step<'v>(
        edge: Value<'v>,
        #[starlark(default = "")] stage_id: &str,
        #[starlark(default = "")] stage_desc: &str,
        activity: Option<Value<'v>>,
        heap: Heap<'v>,
    ) -> anyhow::Result<Value<'v>> {
        let file = |entry| {
            let mut entry = fields(entry)?;
            Some(FileActivity { path: entry.remove("path")?, ts: entry.get("ts")?.parse().ok()? })
        };
        let activity = activity.filter(|it| !it.is_none()).map(file);
        let activity = activity.map(|it| it.context("`activity` is one entry from `fs_activity`"));
        let edge = fields(edge).ok_or(NotAStep)?;
        let step = graph::step(&edge, stage_id, stage_desc, activity.transpose()?.as_ref())?;
        Ok(heap.alloc(AllocDict(step)))
    }
}

#[derive(Allocative, Debug, NoSerialize, ProvidesStaticType, StarlarkPagablePanic)]
pub(crate) struct Chain {
    pub(crate) root: String,
    #[allocative(skip)]
    evidence: Mutex<Evidence>,
}

#[derive(Debug, Default)]
struct Evidence {
    steps: Vec<Fields>,
    omitted: usize,
}

starlark_simple_value!(Chain);
methods_static!(METHODS = methods);

impl Chain {
    /// If there were too many, the last says how many more.
    pub(crate) fn steps(&self) -> Vec<Fields> {
        let evidence = self.evidence();
        let mut steps = evidence.steps.clone();
        if let Some(last) = steps.last_mut().filter(|_| evidence.omitted > 0) {
            last.insert("omitted_steps".into(), evidence.omitted.to_string());
        }
        steps
    }

    fn evidence(&self) -> MutexGuard<'_, Evidence> {
        self.evidence.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Display for Chain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<chain of {} from {}>", self.evidence().steps.len(), self.root)
    }
}

#[starlark_value(type = "chain")]
impl<'v> StarlarkValue<'v> for Chain {
    fn get_methods() -> Option<&'static Methods> {
        Some(METHODS.methods())
    }

    fn to_bool(&self) -> bool {
        !self.evidence().steps.is_empty()
    }
}

#[starlark_module]
fn methods(builder: &mut MethodsBuilder) {
    fn append<'v>(this: &Chain, step: Value<'v>) -> anyhow::Result<NoneType> {
        let is_step =
            |step: &Fields| ["kind", "from", "to"].iter().all(|it| step.contains_key(*it));
        let step = fields(step).filter(is_step).context("a chain takes what `step` returns")?;
        let mut evidence = this.evidence();
        if evidence.steps.len() < LIMITS.chain_steps {
            evidence.steps.push(step);
        } else {
            evidence.omitted += 1;
        }
        Ok(NoneType)
    }
}

/// A dict's entries as text.
fn fields(value: Value<'_>) -> Option<Fields> {
    Some(DictRef::from_value(value)?.iter().map(|(key, it)| (key.to_str(), it.to_str())).collect())
}
