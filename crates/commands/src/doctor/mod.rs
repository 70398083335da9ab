//! `picket doctor`: proves that protection works, or says how to mend it; start at [`doctor`].
//!
//! There are three kinds of evidence, as each can look right while another is wrong: what the
//! settings say, what the hook answers when it is run, and what hooks saw of the calls that the
//! agent has really made.

mod agent;
mod calls;
mod coverage;
mod fleet;
mod pairing;
mod periodic;
mod place;
mod process;
mod report;
mod scripts;
mod start;
mod text;
mod trial;
mod trust;

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use picket_agents::{AGENTS, Agent};
use picket_event::LIMITS;

use self::report::{Level, Protection, Report};
use crate::hooks::Here;
use crate::{Error, Format, terminal};

/// Examines these agents, or else all that are on this machine. It fails if any problem is an error.
pub fn doctor(named: &[&'static Agent], format: Format) -> Result<(), Error> {
    let here = Here::new();
    let machine = here.machine();
    let is_wanted = |agent: &&&Agent| named.is_empty() || named.iter().any(|it| it.id == agent.id);
    let agents = AGENTS.iter().filter(is_wanted);
    let agents: Vec<_> =
        agents.filter_map(|agent| agent::examine(agent, machine, !named.is_empty())).collect();
    let is_bare = agents.iter().all(|agent| agent.protection == Protection::NotInstalled);
    let nothing = (is_bare && named.is_empty() && !fleet::is_gateway())
        .then(|| Level::Error.problem("not_installed", "no agent is guarded", "run `picket init`"));
    let problems = nothing
        .into_iter()
        .chain(scripts::problems())
        .chain(periodic::problem())
        .chain(fleet::problems());
    let report = Report::new(agents, problems.collect());
    match format {
        Format::Text => text::write(&mut anstream::stdout(), &report)?,
        Format::Json => {
            let value = serde_json::to_value(&report).map_err(io::Error::other)?;
            writeln!(io::stdout(), "{}", terminal::json(&value))?;
        }
    }
    if report.ok { Ok(()) } else { Err(Error::Reported) }
}

/// The text of a regular file that is no larger than settings may be.
fn small_text(path: &Path) -> Option<String> {
    let is_small = |it: &fs::Metadata| it.is_file() && it.len() <= LIMITS.settings_bytes as u64;
    fs::metadata(path).ok().filter(is_small).and_then(|_| fs::read_to_string(path).ok())
}
