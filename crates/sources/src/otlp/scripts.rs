//! Recovers the call that a hook stopped in one of Codex's scripts; start at [`Scripts`].
//!
//! Each call that runs has a record, and then the script has one. A call that is stopped has none,
//! and the script's record does not say which it was. It is among those that had no record.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use picket_agents::Unreadable;
use picket_agents::json::Json;
use picket_event::{Confidence, Event};

use super::call::{Call, Stage};
use super::{Blind, Detail, Visit};
use crate::context::digest;
use crate::logs::codex::script::{self, UNKNOWN};
use crate::logs::codex::unknown_part;
use crate::logs::values::built;

/// How many calls are remembered, over all sessions, before the oldest is forgotten.
const CAPACITY: usize = 1024;

/// The calls that have run in scripts that have not ended. Their records may have come in earlier
/// requests, so there is one of these for a whole run.
#[derive(Debug, Default)]
pub struct Scripts(Mutex<VecDeque<Ran>>);

/// Digests of what a call's record and its place in the script have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Ran {
    session: u64,
    tool: u64,
    command: u64,
}

impl Scripts {
    /// As [`Call::ended`], but a script that was stopped gives the calls that it did not run.
    pub(super) fn ended<'a>(
        &self,
        call: Call<'a>,
        event: Event<'a>,
        remedy: &'static str,
        detail: Detail,
        visit: Visit<'_>,
    ) {
        let ran = self.note(&call, &event.session_id);
        if !call.is_wrapper || call.refusal.is_none() {
            return call.ended(event, remedy, detail, visit);
        }
        let left = left_over(&call.input, &event.session_id, ran);
        if left.is_empty() {
            let mut blind = Some(Blind::Unreadable(Unreadable::Name));
            return call.ended(event, remedy, detail, &mut |event, _| visit(event, blind.take()));
        }
        for (index, script::Call { tool, input }) in left.iter().enumerate() {
            let mut unknown = unknown_part(tool, built(input)).map(Blind::Unreadable);
            let mut event = event.clone();
            event.event_id = format!("{}-call{index}", event.event_id).into();
            if left.len() > 1 || unknown.is_some() {
                event.confidence = Confidence::Low;
            }
            // A patch is a string of JSON in a script, and plain text in a record.
            let input =
                Some(built(input)).filter(|it| it.is_string()).map_or(input.into(), Json::text);
            let (name, id, refusal) = (tool.into(), call.id, call.refusal);
            let inner = Call { name, id, input, refusal, ..Call::default() };
            let visit: Visit<'_> = &mut |event, blind| visit(event, blind.or(unknown.take()));
            if index == 0 {
                inner.ended(event, remedy, detail, visit);
            } else {
                inner.describe(event, Stage::Requested, remedy, detail, visit);
            }
        }
    }

    /// Remembers a call that a script has run. For the script itself, gives up all of those.
    fn note(&self, call: &Call<'_>, session: &str) -> Vec<Ran> {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut own = Vec::new();
        if call.is_in_script {
            let (ran, mut all) = (Ran::of(session, &call.name, &call.input), lock());
            if all.len() == CAPACITY {
                all.pop_front();
            }
            all.push_back(ran);
        } else if call.is_wrapper {
            let (session, mut all) = (digest(session), lock());
            own.extend(all.iter().filter(|ran| ran.session == session));
            all.retain(|ran| ran.session != session);
        }
        own
    }
}

impl Ran {
    fn of(session: &str, tool: &str, input: &str) -> Self {
        // A script's name for an MCP tool has no hyphens.
        let tool = digest(tool.replace('-', "_"));
        let command = digest(built(input).get(&["cmd", "command", "chars"]).text());
        Self { session: digest(session), tool, command }
    }
}

/// The calls of `source` that are not among those that `ran`.
fn left_over(source: &str, session: &str, mut ran: Vec<Ran>) -> Vec<script::Call> {
    let mut left = script::calls(source);
    left.retain(|call| !call.tool.is_empty());
    // What the script spells out is matched first. What it builds is known only by its tool.
    for is_exact in [true, false] {
        left.retain(|call| {
            let own = Ran::of(session, &call.tool, &call.input);
            let is_built = !is_exact && call.input.contains(UNKNOWN);
            let place = ran.iter().position(|it| *it == own || is_built && it.tool == own.tool);
            place.map(|place| ran.remove(place)).is_none()
        });
    }
    left
}
