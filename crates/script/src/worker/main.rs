//! The executable `picket-script`, which does a host's jobs until its stdin ends; start at [`serve`].

mod builtins;
mod check;
mod confine;
mod evaluate;
mod outcome;
mod script;

use std::io::{self, ErrorKind};
use std::process::ExitCode;
use std::time::{Duration, Instant};
use std::{env, thread};

use picket_script::protocol::{self, Cause, GRACE, Job, Message, VERSION};
use picket_script::{Alarm, Checked};

use crate::script::Scripts;

/// The main thread's differs from system to system.
const STACK_BYTES: usize = 16 << 20;

fn main() -> ExitCode {
    if !env::args_os().skip(1).eq([VERSION]) {
        let release = env!("CARGO_PKG_VERSION");
        eprintln!("picket-script {release} is only for `picket` of the same release to start");
        return ExitCode::from(2);
    }
    let thread =
        confine::begin().and_then(|()| thread::Builder::new().stack_size(STACK_BYTES).spawn(serve));
    match thread.and_then(|it| it.join().unwrap_or_else(|_| confine::end(Cause::Crash))) {
        Err(error) if error.kind() != ErrorKind::UnexpectedEof => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

fn serve() -> io::Result<()> {
    let started = Instant::now();
    // This also ends a script whose host was killed.
    let alarm = Alarm::new(|| confine::end(Cause::Time))?;
    let globals = builtins::globals();
    let mut scripts = Scripts::new(&globals);
    let mut start_up = started.elapsed();
    loop {
        let job = protocol::receive(&mut io::stdin().lock())?;
        confine::reach(0);
        let end = match job {
            Job::Check(source) => Message::Checked(Checked::clone(&scripts.get(&source).checked)),
            Job::Run(run) => {
                let deadline = Instant::now() + run.time.saturating_sub(start_up);
                alarm.set(Some(deadline + GRACE));
                let end = evaluate::run(&run, scripts.get(&run.source), &globals, deadline);
                alarm.set(None);
                end
            }
        };
        protocol::send(&mut io::stdout(), &end)?;
        start_up = Duration::ZERO;
    }
}
