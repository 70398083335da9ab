//! A run with the HTTPS proxy and no sensor; start at [`run`].

use std::io::{self, ErrorKind, Write};
use std::process::{self, Child, ExitStatus};
use std::sync::Arc;

use picket_engine::Capabilities;
use picket_event::SourceType;

use super::{Options, finish};
use crate::Error;
use crate::inspect::{Caller, Inspection};

pub(super) fn run(options: &Options) -> Result<(), Error> {
    let desk = options.desk(SourceType::Mitm, Capabilities::HOOKS.union(Capabilities::TRAFFIC))?;
    let origin = options.origin(SourceType::Mitm, picket_records::Run::start().id());
    let callers = move |_| -> Caller {
        let origin = origin.clone();
        Box::new(move || origin.clone())
    };
    let inspect = options.inspect.clone().unwrap_or_default();
    let inspection = Inspection::start(&inspect, Arc::clone(&desk), Arc::new(callers))?;
    let agent = match options.agent(Some(&inspection)).spawn() {
        Ok(agent) => agent,
        Err(error) => {
            drop(inspection);
            let program = options.command[0].display();
            _ = writeln!(io::stderr(), "error: cannot start `{program}`: {error}");
            // As a shell does.
            process::exit(if error.kind() == ErrorKind::NotFound { 127 } else { 126 })
        }
    };
    let status = wait(agent)?;
    drop(inspection);
    finish(&desk);
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        _ = signal_hook::low_level::emulate_default_handler(signal);
        process::exit(128 + signal);
    }
    process::exit(status.code().unwrap_or(1))
}

/// The proxy must outlive the agent. The terminal's keys reach that by themselves.
fn wait(mut agent: Child) -> io::Result<ExitStatus> {
    #[cfg(unix)]
    {
        use rustix::process::{Pid, Signal, kill_process};
        use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
        let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
        let id = Pid::from_child(&agent);
        std::thread::spawn(move || {
            let passed_on = signals.forever().filter(|it| matches!(*it, SIGHUP | SIGTERM));
            passed_on.filter_map(Signal::from_named_raw).try_for_each(|it| kill_process(id, it))
        });
    }
    agent.wait()
}
