//! Sessions, the log and the graph, all of which the host looks up; start at [`functions`].

#![expect(non_snake_case, reason = "scripts pass `topK` by name")]

use anyhow::{Context, Result};
use picket_script::protocol::{EventFilter, Query, Question, SessionFilter};
use starlark::environment::GlobalsBuilder;
use starlark::eval::Evaluator;
use starlark::starlark_module;
use starlark::values::none::NoneOr;
use starlark::values::{Heap, UnpackValue, Value};

use super::{named_session, session_id, value_of};

#[starlark_module]
pub(super) fn functions(builder: &mut GlobalsBuilder) {
    fn session<'v>(
        id: Option<Value<'v>>,
        eval: &mut Evaluator<'v, '_, '_>,
    ) -> anyhow::Result<Value<'v>> {
        look_up(Query::Session(session_id(id, eval)?), eval.heap())
    }

    fn lineage<'v>(
        session: Option<Value<'v>>,
        eval: &mut Evaluator<'v, '_, '_>,
    ) -> anyhow::Result<Value<'v>> {
        look_up(Query::Lineage(session_id(session, eval)?), eval.heap())
    }

    fn children<'v>(
        session: Option<Value<'v>>,
        eval: &mut Evaluator<'v, '_, '_>,
    ) -> anyhow::Result<Value<'v>> {
        look_up(Query::Children(session_id(session, eval)?), eval.heap())
    }

    fn sessions<'v>(
        #[starlark(default = String::new())] owner: String,
        #[starlark(default = String::new())] program: String,
        #[starlark(default = NoneOr::None)] agent: NoneOr<bool>,
        #[starlark(default = NoneOr::None)] active: NoneOr<bool>,
        #[starlark(default = String::new())] source: String,
        #[starlark(default = String::new())] device: String,
        since_ns: Option<Value<'v>>,
        #[starlark(default = 10_000)] limit: usize,
        heap: Heap<'v>,
    ) -> anyhow::Result<Value<'v>> {
        let (agent, active, since_ns) =
            (agent.into_option(), active.into_option(), time(since_ns)?);
        let filter =
            SessionFilter { owner, program, agent, active, source, device, since_ns, limit };
        look_up(Query::Sessions(filter), heap)
    }

    fn programs<'v>(
        #[starlark(default = NoneOr::None)] agent: NoneOr<bool>,
        heap: Heap<'v>,
    ) -> anyhow::Result<Value<'v>> {
        look_up(Query::Programs { agent: agent.into_option() }, heap)
    }

    fn events<'v>(
        #[starlark(default = String::new())] kind: String,
        session: Option<Value<'v>>,
        #[starlark(default = String::new())] owner: String,
        #[starlark(default = String::new())] program: String,
        #[starlark(default = String::new())] program_sub: String,
        #[starlark(default = String::new())] source: String,
        #[starlark(default = String::new())] target: String,
        #[starlark(default = String::new())] target_sub: String,
        #[starlark(default = String::new())] callid: String,
        since_ns: Option<Value<'v>>,
        until_ns: Option<Value<'v>>,
        #[starlark(default = 1_000)] limit: usize,
        heap: Heap<'v>,
    ) -> anyhow::Result<Value<'v>> {
        let filter = EventFilter {
            kind,
            session: named_session(session)?,
            owner,
            program,
            program_sub,
            source,
            target,
            target_sub,
            callid,
            since_ns: time(since_ns)?,
            until_ns: time(until_ns)?,
            limit,
        };
        look_up(Query::Events(filter), heap)
    }

    fn fs_activity<'v>(
        session: Option<Value<'v>>,
        #[starlark(default = String::new())] op: String,
        #[starlark(default = String::new())] pattern: String,
        eval: &mut Evaluator<'v, '_, '_>,
    ) -> anyhow::Result<Value<'v>> {
        look_up(Query::Files { session: session_id(session, eval)?, op, pattern }, eval.heap())
    }

    fn graph<'v>(
        #[starlark(default = String::new())] r#type: String,
        heap: Heap<'v>,
    ) -> anyhow::Result<Value<'v>> {
        look_up(Query::Nodes { kind: r#type }, heap)
    }

    fn node<'v>(id: String, heap: Heap<'v>) -> anyhow::Result<Value<'v>> {
        look_up(Query::Node(id), heap)
    }

    fn edges<'v>(
        id: Value<'v>,
        #[starlark(default = "both")] dir: &str,
        #[starlark(default = String::new())] kind: String,
        heap: Heap<'v>,
    ) -> anyhow::Result<Value<'v>> {
        let id = named_session(Some(id))?.unwrap_or_default();
        look_up(Query::Edges { id, dir: dir.into(), kind }, heap)
    }

    fn schema<'v>(heap: Heap<'v>) -> anyhow::Result<Value<'v>> {
        look_up(Query::Schema, heap)
    }

    fn search<'v>(
        text: String,
        #[starlark(default = 20)] topK: usize,
        heap: Heap<'v>,
    ) -> anyhow::Result<Value<'v>> {
        look_up(Query::Search { text, top: topK }, heap)
    }

    fn search_in<'v>(
        source_label: String,
        text: String,
        heap: Heap<'v>,
    ) -> anyhow::Result<Value<'v>> {
        look_up(Query::SearchIn { label: source_label, text }, heap)
    }
}

fn look_up(query: Query, heap: Heap<'_>) -> Result<Value<'_>> {
    value_of(Question::History(query), heap)
}

/// Rows give times as strings, so those are taken as well as numbers.
fn time(value: Option<Value<'_>>) -> Result<i64> {
    let Some(value) = value else { return Ok(0) };
    let number = || i64::unpack_value(value).ok().flatten();
    let time = value.unpack_str().map_or_else(number, |text| text.parse().ok());
    time.with_context(|| format!("{value} is not a time in Unix nanoseconds"))
}
