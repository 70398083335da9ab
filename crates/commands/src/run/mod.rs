//! `picket run`: starts an agent, and judges what its processes do; start at [`run`].

mod proxied;
pub(crate) mod recorded;
#[cfg(target_os = "linux")]
mod sensor;

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::{env, io};

use picket_agents::Agent;
use picket_engine::Capabilities;
use picket_event::SourceType;
use picket_host::RuleOptions;
use picket_host::records::RecordOptions;
use picket_proxy::Origin;

use crate::inspect::{self, Inspection};
use crate::resident::desk::Desk;
use crate::resident::locked;
use crate::terminal::count;
use crate::{Error, options};

#[derive(Debug)]
pub struct Options {
    /// It is not empty.
    pub command: Vec<OsString>,
    /// Whether system calls are watched, where they can be.
    pub senses: bool,
    pub inspect: Option<inspect::Options>,
    pub rules: RuleOptions,
    pub records: RecordOptions,
}

/// Ends this process as the agent's ends, and so returns only an error.
pub fn run(mut options: Options) -> Result<(), Error> {
    options.records = options::with_sink(options.records)?;
    if options.senses {
        #[cfg(target_os = "linux")]
        return sensor::run(&options);
        #[cfg(not(target_os = "linux"))]
        eprintln!(
            "warning: processes, files and connections can be watched only on Linux, so the agent \
             runs with the HTTPS proxy alone"
        );
    }
    proxied::run(&options)
}

impl Options {
    fn desk(&self, source: SourceType, capabilities: Capabilities) -> Result<Arc<Desk>, Error> {
        let desk = Desk::open((source, capabilities), &self.rules, &self.records, true, usize::MAX);
        desk.inspect(|desk| desk.output.keep_off_stdout())
    }

    /// The run's own session, which has what is done before a hook names the agent's.
    fn origin(&self, source_type: SourceType, run_id: &str) -> Origin {
        let name = Path::new(&self.command[0]).file_stem().unwrap_or_default().to_string_lossy();
        Origin {
            source_type,
            agent: Agent::named(&name),
            session_id: run_id.into(),
            project_path: env::current_dir().unwrap_or_default().to_string_lossy().into(),
            ..Origin::default()
        }
    }

    fn agent(&self, inspection: Option<&Inspection>) -> Command {
        let mut agent = Command::new(&self.command[0]);
        agent.args(&self.command[1..]);
        for (name, value) in inspection.iter().flat_map(|it| &it.variables) {
            match value {
                Some(value) => agent.env(name, value),
                None => agent.env_remove(name),
            };
        }
        agent
    }
}

/// Delivers the records, and tells the person what has been found since this was last called.
fn finish(desk: &Desk) {
    use io::Write;
    let (mut out, findings) = (io::stderr(), std::mem::take(&mut *locked(&desk.findings)));
    if let Err(error @ (Error::Failed(_) | Error::Output(_))) = desk.close() {
        _ = writeln!(out, "error: {error}");
    }
    let sum = |is_wanted: fn(&str) -> bool| -> u64 {
        findings.iter().filter(|((_, verdict), _)| is_wanted(verdict)).map(|(_, it)| it).sum()
    };
    let (all, blocked) = (sum(|_| true), sum(|verdict| matches!(verdict, "block" | "ask")));
    if all > 0 {
        let all = count(all, "finding");
        _ = writeln!(out, "picket: {all} in this run, {blocked} blocked; see `picket log`");
    }
}
