//! `picket run`: starts an agent, and judges what its processes do; start at [`run`].

use std::ffi::OsString;
use std::process::{self, Command};
use std::sync::Arc;

use picket_engine::Capabilities;
use picket_event::SourceType;
use picket_host::RuleOptions;
use picket_host::records::RecordOptions;
use picket_proxy::Origin;

use crate::inspect::{self, Inspection};
use crate::resident::desk::Desk;
use crate::{Error, policy};

#[derive(Debug)]
pub struct Options {
    pub command: Vec<OsString>,
    pub inspect: Option<inspect::Options>,
    pub rules: RuleOptions,
    pub records: RecordOptions,
}

/// Ends this process as the agent's ends.
pub fn run(mut options: Options) -> Result<(), Error> {
    if !options.records.has_sink() {
        options.records.file = Some(policy::picket_home()?.join("findings.ndjson"));
    }
    let host = (SourceType::Mitm, Capabilities::HOOKS.union(Capabilities::TRAFFIC));
    let desk = Desk::open(host, &options.rules, &options.records, false, usize::MAX)?;
    let origin = Origin {
        source_type: SourceType::Mitm,
        session_id: format!("run-{}", picket_records::Run::start().id()),
        ..Origin::default()
    };
    let start = |it| Inspection::start(it, Arc::clone(&desk), Arc::new(move |_| origin.clone()));
    let inspection = options.inspect.as_ref().map(start).transpose()?;
    let mut agent = Command::new(&options.command[0]);
    for (name, value) in inspection.iter().flat_map(|it| &it.variables) {
        match value {
            Some(value) => agent.env(name, value),
            None => agent.env_remove(name),
        };
    }
    let status = agent.args(&options.command[1..]).status()?;
    drop(inspection);
    desk.close()?;
    process::exit(status.code().unwrap_or(1))
}
