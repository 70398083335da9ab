//! What an agent's files say about Picket's hooks; start at [`Status`].

use std::path::PathBuf;

use picket_event::words;
use serde_json::Value;

use super::entry::{self, HOOKS, Marker, Speller, VERSION};
use super::owned::Owned;
use super::shared::Shared;
use super::{Error, Launch, Settings, SwitchedOff, SyntaxError, file};
use crate::Hook;
use crate::setup::{Call, Field, Format, Nesting, Shape};

words! {
    /// How much of Picket an agent's files hold.
    pub enum State {
        Installed = "installed",
        /// Some hook is gone, or was edited.
        Partial = "partial",
        NotInstalled = "not-installed",
    }
}

/// Picket's hooks in one place, and what would keep them from running.
#[derive(Clone, Debug)]
pub struct Status {
    pub state: State,
    /// The names of the hooks and the files that are not there as Picket installs them.
    pub missing: Vec<String>,
    /// What the hook that can block starts or, without that one, what another does.
    pub launch: Option<Launch>,
    /// Whether there is a launch, and its executable is still a file that can be run.
    pub executable_exists: bool,
    /// Picket's hooks as they are there, edited or not.
    pub registered: Vec<Registered>,
    pub switched_off: Vec<SwitchedOff>,
    /// A comment, trailing comma or byte-order mark for which the agent refuses the whole file.
    pub refused: Option<SyntaxError>,
}

/// One hook that the agent will find.
#[derive(Clone, Debug)]
pub struct Registered {
    pub hook: &'static Hook,
    pub command: Command,
    pub matcher: Option<String>,
    /// As it is written, in the agent's unit.
    pub timeout: Option<u64>,
    /// Its group's place in the list for its event, and its own in the group, from 0.
    pub position: (usize, usize),
}

/// What the agent runs for a hook.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Command {
    /// A program and its arguments, without a shell.
    Program(Vec<String>),
    /// A line for the system's shell.
    Line(String),
    /// A generated script, which needs no arguments.
    Script(PathBuf),
    /// A generated module, which starts the [`Launch`] itself.
    Plugin(PathBuf),
}

impl Status {
    pub(super) fn of(settings: &Settings<'_>) -> Result<Self, Error> {
        let (shared, hooks) = (Shared::of(settings), settings.owner().hooks);
        let (value, refused) = shared.as_ref().map(Shared::read).transpose()?.unwrap_or_default();
        let shape = shared.map(|shared| shared.shape(&value));
        let found = shape.as_ref().map(|shape| find(&value, shape, hooks)).unwrap_or_default();
        // Only a hook whose reply is obeyed has all the flags.
        let main = found.iter().min_by_key(|it| {
            let phase = it.registered.hook.phase;
            (!phase.can_block(), !settings.owner().obeys(phase))
        });
        let files = Owned::all(settings, &Launch::default())?;
        let launch = files.iter().find_map(Owned::launch).or_else(|| main.map(Found::launch));

        let (mut missing, mut registered) = (Vec::new(), Vec::new());
        if let Some(launch) = &launch {
            if let Some(shape) = &shape {
                missing = faults(settings, shape, &value, &found, launch);
            }
            let files = Owned::all(settings, launch)?;
            let changed = files.iter().filter(|file| !file.is_intact());
            missing.extend(changed.map(|file| file.wanted.path.clone()));
            registered.extend(found.into_iter().map(|found| found.registered));
            registered.extend(hooks.iter().filter_map(|hook| in_files(settings, &files, hook)));
        }
        Ok(Self {
            state: match launch {
                None => State::NotInstalled,
                Some(_) if missing.is_empty() => State::Installed,
                Some(_) => State::Partial,
            },
            missing,
            executable_exists: launch
                .as_ref()
                .is_some_and(|it| file::is_executable(&it.executable)),
            launch,
            registered,
            switched_off: SwitchedOff::all(settings, &value),
            refused,
        })
    }

    /// Whether an install of this launch would have nothing to do.
    pub fn is_current(&self, launch: &Launch) -> bool {
        self.state == State::Installed && self.launch.as_ref() == Some(launch)
    }
}

/// One of Picket's entries.
struct Found<'v> {
    registered: Registered,
    entry: &'v Value,
    marker: Marker,
}

impl Found<'_> {
    fn launch(&self) -> Launch {
        let mut words = entry::call(self.entry).words.into_iter();
        let executable = words.next().unwrap_or_default().into();
        let arguments = words.skip_while(|word| Marker::parse(word).is_none()).skip(1);
        Launch { executable, arguments: arguments.collect() }
    }
}

/// Picket's entries under the events that the agent reads.
fn find<'v>(settings: &'v Value, shape: &Shape, hooks: &'static [Hook]) -> Vec<Found<'v>> {
    let elements =
        |list: Option<&'v Value>| list.and_then(Value::as_array).map_or(&[][..], |it| it);
    let mut timeouts = shape.entry.iter();
    let timeout = timeouts.find(|(_, it)| matches!(it, Field::Seconds | Field::Milliseconds));
    let mut found = Vec::new();
    for hook in hooks {
        for (outer, group) in elements(entry::at(settings, &shape.keys(hook))).iter().enumerate() {
            let entries = match shape.nesting {
                Nesting::Listed(key) if group[key] != hook.native => continue,
                _ if shape.is_grouped(hook) => elements(group.get(HOOKS)),
                _ => std::slice::from_ref(group),
            };
            found.extend(entries.iter().enumerate().filter_map(|(inner, entry)| {
                let marker = Marker::of(entry)?;
                let command = match (shape.call, entry::call(entry).words) {
                    (Call::Script, words) if words.len() <= 2 => {
                        Command::Script(entry::command(entry).into())
                    }
                    (_, words) if entry.get("args").is_some() => Command::Program(words),
                    _ => Command::Line(entry::command(entry).into()),
                };
                let registered = Registered {
                    hook,
                    command,
                    matcher: group["matcher"].as_str().map(Into::into),
                    timeout: timeout.and_then(|(key, _)| entry[key].as_u64()),
                    position: (outer, inner),
                };
                Some(Found { registered, entry, marker })
            }));
        }
    }
    found
}

/// The hooks that are not there exactly once and for every tool, and the settings that they lack.
fn faults(
    settings: &Settings<'_>,
    shape: &Shape,
    value: &Value,
    found: &[Found<'_>],
    launch: &Launch,
) -> Vec<String> {
    let is_intact = |hook: &Hook| {
        let mut found = found.iter().filter(|it| it.registered.hook.native == hook.native);
        let (Some(only), None) = (found.next(), found.next()) else { return false };
        let matcher = only.registered.matcher.as_deref();
        (matcher == hook.matcher || matches!(matcher, Some("" | "*" | ".*")))
            && Speller::new(settings, shape, hook, launch, only.marker).is_like(only.entry)
    };
    let hooks = settings.owner().hooks.iter().filter(|hook| !is_intact(hook));
    let mut faults: Vec<String> = hooks.map(|hook| hook.native.into()).collect();
    let root = shape.root.map_or(value, |root| &value[root]);
    if faults.is_empty() && entry::count(root) > found.len() {
        faults.push("an entry under another event".into());
    }
    faults.extend(shape.version.filter(|_| value[VERSION].is_null()).map(|_| VERSION.into()));
    let feature = shape.feature.filter(|feature| value["features"][feature] != true);
    faults.extend(feature.map(|feature| format!("features.{feature}")));
    faults
}

/// A hook that needs no entry, if its generated file is there.
fn in_files(settings: &Settings<'_>, files: &[Owned], hook: &'static Hook) -> Option<Registered> {
    let is_named = |file: &&Owned| file.path.file_stem().is_some_and(|stem| stem == hook.native);
    let path = |file: Option<&Owned>| file.filter(|it| it.is_ours()).map(|it| it.path.clone());
    let command = match settings.format() {
        Format::Plugin | Format::PluginFolder => Command::Plugin(path(files.first())?),
        Format::Scripts => Command::Script(path(files.iter().find(is_named))?),
        _ => return None,
    };
    Some(Registered { hook, command, matcher: None, timeout: None, position: (0, 0) })
}
