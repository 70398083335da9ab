//! Hears from the hooks of the run's agents; start at [`serve`].

use std::io::{BufReader, Read, Write};
use std::mem;
use std::os::unix::net::{UnixListener, UnixStream};
use std::sync::Arc;
use std::time::Duration;

use picket_agents::AGENTS;
use picket_host::run::Visit;
use picket_proxy::Origin;
use picket_sensor::Task;

use super::family::Family;
use super::usual;
use crate::resident::locked;

/// How many of an agent's calls may be under way.
const CALLS: usize = 16;
const VISIT_BYTES: u64 = 16 << 20;
const PATIENCE: Option<Duration> = Some(Duration::from_millis(500));

pub(super) fn serve(listener: &UnixListener, family: &Family) {
    for hook in listener.incoming().flatten() {
        receive(&hook, family);
    }
}

/// Anybody can reach the socket, so only a process of the run is heard.
fn receive(mut socket: &UnixStream, family: &Family) -> Option<()> {
    let hook = family.tree.known(Task::at_end_of(socket)?)?;
    socket.set_read_timeout(PATIENCE).ok()?;
    socket.set_write_timeout(PATIENCE).ok()?;
    let visit: Visit = serde_json::from_reader(BufReader::new(socket.take(VISIT_BYTES))).ok()?;
    let agent =
        hook.lineage().skip(1).find(|it| it.parent.is_none() || !usual::is_starter(&it.program()));
    let mut notes = locked(&agent.unwrap_or(&hook).notes);
    if !visit.session_id.is_empty() {
        notes.session = Some(Origin {
            agent: AGENTS.iter().find(|it| it.source_agent == visit.source_agent).copied(),
            session_id: visit.session_id,
            project_path: visit.project_path,
            has_hook: true,
            ..family.first.clone()
        });
    }
    notes.calls.extend(visit.call.map(Arc::new));
    if notes.calls.len() > CALLS {
        notes.calls.pop_front();
    }
    drop(notes);
    let notices = mem::take(&mut *locked(&family.notices));
    socket.write_all(&serde_json::to_vec(&notices).ok()?).ok()
}
