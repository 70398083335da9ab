//! A home that is thrown away, and processes that know no other; start at [`Sandbox`].

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::Result;

#[derive(Debug)]
pub(crate) struct Sandbox {
    home: TempDir,
    picket: PathBuf,
}

impl Sandbox {
    pub(crate) fn new() -> Result<Self> {
        // Cargo keeps a benchmark in `deps`, below the executables of its profile.
        let picket = env::current_exe()?.with_file_name("../picket");
        // The system's temporary folder may be in memory, and too small for a large history.
        Ok(Self { home: TempDir::new_in(env!("CARGO_TARGET_TMPDIR"))?, picket })
    }

    pub(crate) fn home(&self) -> &Path {
        self.home.path()
    }

    pub(crate) fn rules(&self) -> PathBuf {
        self.home().join("rules")
    }

    /// `picket` with these words, the built-in rules and the generated ones.
    pub(crate) fn picket(&self, words: &[&str]) -> Command {
        let mut command = self.picket_with_catalog(words);
        command.arg("--rules-dir").arg(self.rules());
        command
    }

    /// The same with the built-in rules alone.
    pub(crate) fn picket_with_catalog(&self, words: &[&str]) -> Command {
        let mut command = self.command(&self.picket);
        command.args(words);
        command
    }

    pub(crate) fn server(&self) -> Command {
        self.command(self.picket.with_file_name("picket-server"))
    }

    pub(crate) fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("HOME", self.home());
        command
    }
}
