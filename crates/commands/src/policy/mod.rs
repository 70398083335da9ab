//! Setting a policy up and living with it; start at [`init`].
//!
//! Each command that loosens something asks first on a terminal, and leaves a note of what it did.
//! Neither keeps an agent from running it: that is the work of the rules of self-protection.

mod allow;
mod grants;
mod init;
mod log;
mod mode;
mod pause;
mod why;

use std::collections::BTreeSet;
use std::path::PathBuf;

use jiff::Timestamp;
use picket_history::{Entry, Log};
use picket_host::spool::Spool;
use picket_host::{Flags, Places, paths};
use picket_records::{Diagnostic, Level, RecordFile, timestamp};
pub use picket_rules::policy::Mode;

pub use self::allow::{Reach, allow, allowed, revoke};
pub(crate) use self::grants::in_force;
pub use self::grants::length;
pub(crate) use self::init::guard_for_fleet;
pub use self::init::init;
pub use self::log::log;
pub(crate) use self::log::{finding, names};
pub use self::mode::set_mode;
pub use self::pause::{pause, resume};
pub use self::why::why;
use crate::{Error, hooks, terminal};

/// The outcome of an entry in the log that a command has made, and not a hook.
const CHANGED: &str = "changed";

pub(crate) fn picket_home() -> Result<PathBuf, Error> {
    let message = "there is no home folder; set `PICKET_HOME`";
    Places::here().picket_home.ok_or_else(|| Error::Failed(message.into()))
}

/// Puts a change in the log, and among the records of each hook that is installed.
pub(crate) fn note(code: &str, message: &str) -> Result<(), Error> {
    let entry = Entry { outcome: CHANGED.into(), title: message.into(), ..Entry::default() };
    let logged = Log::in_folder(&picket_home()?).append(&timestamp::now(), vec![entry]);
    let mut failures = Vec::from_iter(logged.err().map(|error| error.to_string()));
    let mut served = BTreeSet::new();
    for Flags { records, pins, .. } in hooks::installed() {
        let (mut line, level) = (Vec::new(), Level::Info);
        let diagnostic = Diagnostic { level, code, message, ..Diagnostic::default() };
        records.encoder().diagnostic(&mut line, &diagnostic);
        let file = records.file.as_ref().and_then(|file| paths::expand(file).ok());
        if let Some(file) = file.filter(|file| served.insert(file.clone())) {
            let written = RecordFile::append(&file).and_then(|mut file| file.write(&line));
            failures.extend(written.err().map(|error| error.to_string()));
        }
        // The next hook sends it, since that has the receiver's secret.
        for receiver in records.sinks.receivers().unwrap_or_default() {
            let added = Spool::of(&receiver, &Places::here().pinned(&pins)).and_then(|spool| {
                if served.insert(spool.folder().into()) { spool.add(&line) } else { Ok(()) }
            });
            failures.extend(added.err().map(|error| error.to_string()));
        }
    }
    Ok(failures.iter().try_for_each(|failure| terminal::warn(failure))?)
}

/// A time in seconds since 1970, as a person reads it.
pub(crate) fn shown_time(seconds: i64) -> String {
    terminal::minute(&Timestamp::from_second(seconds).unwrap_or(Timestamp::MAX).to_string())
}
