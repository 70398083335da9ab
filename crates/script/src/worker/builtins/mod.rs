//! The names that a script can use; start at [`globals`].

#![expect(unsafe_code, reason = "Starlark's derive of `ProvidesStaticType` is an unsafe impl")]
#![expect(
    clippy::elidable_lifetime_names,
    clippy::too_many_arguments,
    clippy::unnecessary_wraps,
    reason = "Starlark's macros and the language of scripts settle these signatures"
)]

mod chain;
mod history;
mod json;
mod outbound;
mod re;
mod store;

use std::io;
use std::time::Instant;

use anyhow::{Context as _, Result, anyhow};
use picket_script::protocol::{self, Message, Question, Reply};
use serde_json::value::RawValue;
use starlark::any::ProvidesStaticType;
use starlark::environment::{Globals, GlobalsBuilder, LibraryExtension};
use starlark::eval::Evaluator;
use starlark::values::dict::DictRef;
use starlark::values::{Heap, Value};

pub(crate) use self::chain::Chain;

/// What builtins need to know about the run.
#[derive(ProvidesStaticType)]
pub(crate) struct Context {
    /// The id of the triggering session, which is empty in a periodic run.
    pub(crate) session: String,
    pub(crate) hosts: Vec<String>,
    pub(crate) deadline: Instant,
}

pub(crate) fn globals() -> Globals {
    GlobalsBuilder::extended_by(&[LibraryExtension::Print, LibraryExtension::SetType])
        .with(history::functions)
        .with(chain::functions)
        .with(store::functions)
        .with(outbound::functions)
        .with_namespace("re", re::functions)
        .with_namespace("json", json::functions)
        .build()
}

/// Asks the host, and waits for its reply.
pub(crate) fn ask(question: Question) -> Result<Box<RawValue>> {
    protocol::send(&mut io::stdout(), &Message::Ask(question))?;
    protocol::receive::<Reply>(&mut io::stdin().lock())?.map_err(anyhow::Error::msg)
}

/// The host's reply as a value.
fn value_of(question: Question, heap: Heap<'_>) -> Result<Value<'_>> {
    json::to_value(&ask(question)?, heap)
}

fn context<'a>(evaluator: &Evaluator<'_, 'a, '_>) -> Result<&'a Context> {
    evaluator.extra.and_then(|extra| extra.downcast_ref()).context("no script is running")
}

/// The id in an argument that is an id, a session or absent.
fn named_session(session: Option<Value<'_>>) -> Result<Option<String>> {
    let Some(session) = session.filter(|it| !it.is_none()) else { return Ok(None) };
    let id = DictRef::from_value(session).and_then(|it| it.get_str("id")).unwrap_or(session);
    let wrong = || anyhow!("a session is an id or a session dict, not a `{}`", session.get_type());
    Ok(Some(id.unpack_str().ok_or_else(wrong)?.into()))
}

/// The same, or else the triggering session's.
fn session_id(session: Option<Value<'_>>, evaluator: &Evaluator<'_, '_, '_>) -> Result<String> {
    named_session(session)?.map_or_else(|| Ok(context(evaluator)?.session.clone()), Ok)
}
