//! Puts Picket's hooks into an agent's settings and takes them out again; start at [`Settings`].
//!
//! Installing only inserts text and uninstalling only cuts it, so the original bytes come back and
//! the user's later edits stay. Restoring a backup would lose those edits, and would leave a second
//! copy of whatever keys the settings hold.

mod document;
mod edit;
mod entry;
mod file;
mod json;
mod lines;
pub mod mcp;
mod numbat;
mod owned;
mod shared;
mod status;
mod switch;
mod toml;
mod yaml;

use std::path::{Path, PathBuf};
use std::{fs, io};

use picket_event::LIMITS;

pub use document::SyntaxError;
pub use status::{Command, Registered, State, Status};
pub use switch::SwitchedOff;

use self::entry::HOOKS;
use self::owned::Owned;
use self::shared::Shared;
use crate::Agent;
use crate::setup::{Format, Machine, Os, Scope, quote};

/// One place for one agent's hooks: a settings file, a plugin or a folder. It need not exist.
#[derive(Clone, Debug)]
pub struct Settings<'a> {
    pub agent: &'static Agent,
    pub scope: Scope,
    /// Absolute, as an entry may have to name a script beside it.
    pub path: PathBuf,
    pub machine: Machine<'a>,
}

/// What the agent starts at each hook.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Launch {
    /// The absolute path of `picket-hook`.
    pub executable: PathBuf,
    /// What follows `EVENT --agent ID`. Only the hooks that can block are given `--enforce`.
    pub arguments: Vec<String>,
}

/// Why settings were not read or changed. The file is as it was.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}:{error}", path.display())]
    Syntax { path: PathBuf, error: SyntaxError },
    #[error("`{}` is larger than {} MiB", .0.display(), LIMITS.settings_bytes >> 20)]
    TooLarge(PathBuf),
    #[error("`{}` is not a regular file", .0.display())]
    NotAFile(PathBuf),
    #[error("`{}` is read-only", .0.display())]
    ReadOnly(PathBuf),
    #[error("another program keeps changing `{}`", .0.display())]
    Busy(PathBuf),
    #[error("cannot read `{}`: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },
    #[error("cannot write `{}`: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error("the path of the hook, `{}`, must be absolute and valid Unicode", .0.display())]
    Executable(PathBuf),
    #[error("the agent cannot be made to pass on {0:?} as it is")]
    Argument(String),
    #[error("`{}` is not Picket's; move it away, or give another place with `--settings`", .0.display())]
    Foreign(PathBuf),
    #[error("`{}` is numbat's; first run `numbat hook uninstall --agent {agent}`", path.display())]
    Numbat { path: PathBuf, agent: &'static str },
    #[error("hooks in `{}` would hide those for `{event}` in `{}`; move those there first", path.display(), hidden.display())]
    Hides { path: PathBuf, event: &'static str, hidden: PathBuf },
    #[error("the agent still uses `{}`, which a new folder would hide; let it migrate first", .0.display())]
    FormerFolder(PathBuf),
}

/// Replaces the text of any file with the care that settings get: its link, mode and byte-order mark
/// stay. It must still hold `before`, where `None` stands for no file.
pub fn replace_text(path: &Path, before: Option<&str>, after: &str) -> Result<(), Error> {
    let replace =
        |text: Option<&str>| Ok(if text == before { Some(after) } else { text }.map(Into::into));
    let is_replaced = file::update(path, false, replace)?;
    if is_replaced || before == Some(after) { Ok(()) } else { Err(Error::Busy(path.to_owned())) }
}

/// The same, whatever the file holds.
pub fn write_text(path: &Path, text: &str) -> Result<(), Error> {
    file::update(path, false, |_| Ok(Some(text.into()))).map(drop)
}

impl<'a> Settings<'a> {
    /// The place in a scope that has Picket's hooks, or else the one that an install would use.
    pub fn find(agent: &'static Agent, scope: Scope, machine: Machine<'a>) -> Option<Self> {
        let mut all = Self::all(agent, scope, machine);
        let is_it = if agent.setup.falls_back { Self::is_in_use } else { Self::has_hooks };
        let index = if all.len() > 1 { all.iter().position(is_it).unwrap_or(0) } else { 0 };
        (!all.is_empty()).then(|| all.swap_remove(index))
    }

    /// Every place in a scope where the agent looks for hooks.
    pub fn all(agent: &'static Agent, scope: Scope, machine: Machine<'a>) -> Vec<Self> {
        let paths = machine.paths(agent.setup, scope).into_iter();
        paths.map(|path| Self { agent, scope, path, machine }).collect()
    }

    /// Installs every hook of the agent, in place of any that Picket installed before, and says
    /// whether that changed anything. Hooks that are right stay where they are, as an agent may
    /// have been told to trust exactly those.
    pub fn install(&self, launch: &Launch) -> Result<bool, Error> {
        if self.status()?.is_current(launch) {
            return Ok(false);
        }
        self.check(launch)?;
        let mut is_changed = false;
        for file in Owned::all(self, launch)? {
            is_changed |= file.write(self.scope)?;
        }
        if let Some(shared) = Shared::of(self) {
            let edit = |text: Option<&str>| shared.installed(text, self, launch).map(Some);
            is_changed |= file::update(&shared.path, self.scope == Scope::Managed, edit)?;
        }
        Ok(is_changed)
    }

    /// Says why an install would be refused, and changes nothing.
    pub fn check(&self, launch: &Launch) -> Result<(), Error> {
        let (Launch { executable, arguments }, os) = (launch, self.machine.os);
        let command = executable.to_str().filter(|command| os.is_absolute(command));
        let command = command.ok_or_else(|| Error::Executable(executable.clone()))?;
        let mut words = arguments.iter().map(String::as_str).chain([command]);
        if let Some(word) = words.find(|word| !quote::survives(word, os)) {
            return Err(Error::Argument(word.into()));
        }
        if let Some(file) = Owned::all(self, launch)?.into_iter().find(Owned::is_foreign) {
            return Err(if numbat::is_theirs(&file.path) {
                Error::Numbat { path: file.path, agent: self.agent.id }
            } else {
                Error::Foreign(file.path)
            });
        }
        if let Some(shared) = Shared::of(self) {
            let edited = shared.installed(file::text(&shared.path)?.as_deref(), self, launch);
            edited.map_err(|error| shared.invalid(error))?;
        }
        self.hidden().map_or(Ok(()), Err)
    }

    /// Removes Picket's hooks, and says whether there were any.
    pub fn uninstall(&self) -> Result<bool, Error> {
        let mut is_changed = false;
        if let Some(shared) = Shared::of(self) {
            let edit = |text: Option<&str>| shared.uninstalled(text);
            is_changed = file::update(&shared.path, self.scope == Scope::Managed, edit)?;
        }
        for file in Owned::all(self, &Launch::default())?.iter().filter(|file| file.is_ours()) {
            file.remove()?;
            is_changed = true;
        }
        if is_changed && matches!(self.format(), Format::Package(_) | Format::PluginFolder) {
            // An empty one would be a broken plugin. One with anything in it stays.
            _ = fs::remove_dir(self.path.join(HOOKS));
            _ = fs::remove_dir(&self.path);
        }
        Ok(is_changed)
    }

    /// What the files say, which does not prove that a running agent has loaded them.
    pub fn status(&self) -> Result<Status, Error> {
        Status::of(self)
    }

    /// Whether any of Picket's hooks is known to be there.
    pub fn has_hooks(&self) -> bool {
        self.status().is_ok_and(|status| status.launch.is_some())
    }

    /// What a person has to do before the agent runs hooks that are new here.
    pub fn activation(&self) -> String {
        let setup = self.agent.setup;
        match (self.scope, setup.project_activation) {
            (Scope::Managed, _) => "have each user restart the agent".into(),
            (Scope::Project, Some(first)) => format!("{first}, and {}", setup.activation),
            _ => setup.activation.into(),
        }
    }

    /// The agent that the hooks say is calling.
    pub fn owner(&self) -> &'static Agent {
        self.agent.setup.borrows.and_then(Agent::named).unwrap_or(self.agent)
    }

    fn format(&self) -> Format {
        let setup = self.agent.setup;
        let managed = setup.managed.as_ref().filter(|_| self.scope == Scope::Managed);
        let named = setup.formats.iter().find(|(name, _)| self.path.ends_with(name));
        managed.and_then(|it| it.format).or(named.map(|(_, it)| *it)).unwrap_or(setup.format)
    }

    /// The folder that generated files go into.
    fn folder(&self) -> &Path {
        match self.format() {
            Format::Package(_) | Format::PluginFolder | Format::Scripts => &self.path,
            _ => self.path.parent().unwrap_or(&self.path),
        }
    }

    fn is_windows(&self) -> bool {
        self.machine.os == Os::Windows
    }

    /// The events that have hooks here, whoever put them there.
    fn events(&self) -> Option<serde_json::Value> {
        let shared = Shared::of(self)?;
        let (value, _) = shared.read().ok()?;
        let root = shared.shape(&value).root;
        Some(entry::at(&value, root.as_slice())?.clone()).filter(serde_json::Value::is_object)
    }

    /// Whether an agent that falls back from one file to the next stops at this one.
    fn is_in_use(&self) -> bool {
        self.events().is_some() || self.status().is_err()
    }

    /// What the agent reads now, and would not after an install here.
    fn hidden(&self) -> Option<Error> {
        let setup = self.agent.setup;
        let all = Self::all(self.agent, self.scope, self.machine);
        let later = &all[all.iter().position(|it| it.path == self.path)? + 1..];
        if self.scope == Scope::User
            && let Some((home, former)) = self.machine.home.zip(setup.former_folder)
            && home.join(former).is_dir()
            && !self.machine.folder(setup, self.scope)?.exists()
        {
            return Some(Error::FormerFolder(home.join(former)));
        }
        // The last file fills in for each event that the one in use does not have.
        let last = later.last().filter(|_| setup.falls_back)?;
        let (here, there) = (self.events().unwrap_or_default(), last.events()?);
        let is_hidden = |event: &&str| {
            let theirs = there[event].as_array().into_iter().flatten();
            here.get(event).is_none() && theirs.map(entry::count).any(|ours| ours == 0)
        };
        let event = self.agent.hooks.iter().map(|hook| hook.native).find(is_hidden)?;
        Some(Error::Hides { path: self.path.clone(), event, hidden: last.path.clone() })
    }
}
