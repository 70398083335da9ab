//! Asks an executable for the help of each of its commands; start at [`all`].
//!
//! We read what a user would see, rather than link the definitions, so `cli` needs no library and no
//! executable carries a generator.

use std::path::Path;
use std::process::Command;

use crate::{Result, printed_by};

pub(crate) struct Help {
    /// The command, as in `picket rules test`.
    pub(crate) name: String,
    /// What `--help` prints.
    pub(crate) long: String,
    /// What `-h` prints.
    pub(crate) short: String,
}

/// Each command comes before those below it.
pub(crate) fn all(executable: &Path) -> Result<Vec<Help>> {
    below(executable, &[])
}

fn below(executable: &Path, words: &[&str]) -> Result<Vec<Help>> {
    let program = executable.file_stem().and_then(|it| it.to_str()).ok_or("no executable")?;
    let name = [&[program], words].concat().join(" ");
    let ask = |flag| {
        // The environment could change the width and the colours.
        printed_by(Command::new(executable).args(words).arg(flag).env_clear())
            .map_err(|error| format!("`{name} {flag}` failed: {error}"))
    };
    let (long, short) = (ask("--help")?, ask("-h")?);
    let list = short.split("\n\n").find_map(|section| section.strip_prefix("Commands:"));
    let mut found = Vec::new();
    for command in list.unwrap_or_default().lines().filter_map(command_name) {
        found.extend(below(executable, &[words, &[command]].concat())?);
    }
    found.insert(0, Help { name, long, short });
    Ok(found)
}

/// The command that a line of the list begins. A line that continues one is indented further.
fn command_name(line: &str) -> Option<&str> {
    line.strip_prefix("  ")?.split(' ').next().filter(|name| !["", "help"].contains(name))
}
