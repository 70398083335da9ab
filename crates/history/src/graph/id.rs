//! The ids of sessions, and the way back from one to its log; start at [`acting`].

use std::borrow::Cow;

use crate::{Observation, Observations};

pub(super) const SESSION: &str = "session://";
const PROCESS: &str = "session://pid/";
pub(super) const FILESYSTEM: &str = "filesystem://";

/// The session or sub-agent that an observation is of.
pub(crate) fn acting(observation: &Observation) -> String {
    let outer = outer(observation);
    inner(observation, &outer).unwrap_or(outer)
}

/// The sub-agent that it is of, if that shares the `session_id` of its parent, `outer`.
pub(super) fn inner(observation: &Observation, outer: &str) -> Option<String> {
    let id = &observation.sub_agent_id;
    (!id.is_empty() && *id != observation.session_id).then(|| [outer, "/", &escaped(id)].concat())
}

/// The session that the observation's `session_id` names.
pub(super) fn outer(observation: &Observation) -> String {
    let kind = if observation.is_session_derived { "derived" } else { "agent" };
    of(kind, &observation.source_agent, &observation.session_id)
}

pub(super) fn of(kind: &str, source_agent: &str, session_id: &str) -> String {
    [SESSION, kind, "/", source_agent, "/", &escaped(session_id)].concat()
}

pub(crate) fn of_process(process: &str) -> String {
    [PROCESS, process].concat()
}

/// Whether it is the id of a process, which does not lead to a log.
pub(super) fn is_process(id: &str) -> bool {
    id.starts_with(PROCESS)
}

/// Whether it is the id of a session or of its file system.
pub(super) fn is_of_session(id: &str) -> bool {
    is_process(session(id)) || log(session(id)).is_some()
}

/// The session's id, given that or the id of its file system.
pub(super) fn session(id: &str) -> &str {
    id.strip_prefix(FILESYSTEM).unwrap_or(id)
}

/// The id of the session in whose log a sub-agent is. Any other id stays as it is.
pub fn outermost(id: &str) -> &str {
    let inner = id.match_indices('/').nth(4).filter(|_| id.starts_with(SESSION));
    inner.map_or(id, |(at, _)| &id[..at])
}

/// The key of the log that would hold the session.
pub(crate) fn log(id: &str) -> Option<u128> {
    let session_id = id.strip_prefix(SESSION)?.split('/').nth(2)?;
    Some(Observations::key(&session_id.replace("%2F", "/").replace("%25", "%")))
}

fn escaped(part: &str) -> Cow<'_, str> {
    if part.bytes().any(|byte| matches!(byte, b'%' | b'/')) {
        part.replace('%', "%25").replace('/', "%2F").into()
    } else {
        part.into()
    }
}
