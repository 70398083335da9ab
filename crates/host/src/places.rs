//! The folders that a host works with, and how rules know them; start at [`Places`].

use std::io::ErrorKind;
use std::path::{self, Path, PathBuf};
use std::{env, fs};

use picket_agents::setup::{Machine, Os, Scope};
use picket_agents::{AGENTS, Environment};

use crate::paths;

/// What `own_paths` holds for an event that was made up, and so belongs to no machine.
const EXAMPLE_OWN_PATHS: [&str; 4] =
    ["~/.picket", "/etc/picket", "/usr/local/bin/picket", "/usr/local/bin/picket-hook"];
/// A variable such as `ProgramData` would let a project's settings move it.
const SYSTEM_FOLDER: &str = if cfg!(windows) {
    r"C:\Program Files\Picket"
} else if cfg!(target_os = "macos") {
    "/Library/Application Support/Picket"
} else {
    "/etc/picket"
};
const POLICY: &str = "policy.yaml";
/// In `own_paths`, what follows an agent's settings of which only Picket's entries are its own.
const HOOKS: &str = "#hooks";
/// The same for settings that can switch those entries off.
const SWITCH: &str = "#switch";

/// Where things are for this user on this machine.
#[derive(Clone, Debug)]
pub struct Places {
    pub home: Option<PathBuf>,
    pub picket_home: Option<PathBuf>,
    /// It holds the system's policy, if there is one. No flag or variable moves it.
    pub system_folder: Option<PathBuf>,
}

/// Folders that are given as flags. A project's settings can set variables, but cannot change these.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pins {
    pub home: Option<PathBuf>,
    /// If it is not the usual one in `home`.
    pub picket_home: Option<PathBuf>,
}

impl Places {
    /// The folder, in Picket's, of what an enrolled machine has from its server and for it.
    pub const FLEET: &str = "fleet";
    /// The file in it that makes a machine enrolled.
    pub const ENROLMENT: &str = "enrolment.json";

    pub fn here() -> Self {
        let picket_home = paths::picket_home().and_then(|folder| path::absolute(folder).ok());
        Self { home: paths::home(), picket_home, system_folder: Some(SYSTEM_FOLDER.into()) }
    }

    /// With the folders where an installed hook says they are, whatever the environment says.
    #[must_use]
    pub fn pinned(self, Pins { home, picket_home }: &Pins) -> Self {
        let usual = home.as_ref().map(|home| home.join(paths::USUAL_FOLDER));
        let picket_home = picket_home.clone().or(usual).or(self.picket_home);
        Self { home: home.clone().or(self.home), picket_home, ..self }
    }

    /// What makes [`pinned`](Self::pinned) give these places.
    pub fn pins(&self) -> Pins {
        let home = self.home.as_ref().and_then(|home| path::absolute(home).ok());
        let usual = home.as_ref().map(|home| home.join(paths::USUAL_FOLDER));
        Pins { home, picket_home: self.picket_home.clone().filter(|it| Some(it) != usual.as_ref()) }
    }

    /// Where the user's policy is if no flag names one. It need not exist.
    pub fn usual_policy(&self) -> Option<PathBuf> {
        self.picket_home.as_ref().map(|folder| folder.join(POLICY))
    }

    /// The policy that a flag names, or else the usual one if there is such a file.
    pub fn user_policy(&self, named: Option<&Path>) -> Option<PathBuf> {
        named.map(Into::into).or_else(|| self.usual_policy().filter(|path| is_there(path)))
    }

    /// Where hooks keep what they remember: in the folder that `--state-db` names, or else in Picket's.
    pub fn sessions(&self, named: Option<&Path>) -> Option<PathBuf> {
        match named {
            // numbat has a database there.
            Some(path) if path.is_file() => Some(path.with_added_extension("d")),
            Some(path) => Some(path.into()),
            None => self.picket_home.as_ref().map(|folder| folder.join("sessions")),
        }
    }

    pub fn system_policy(&self) -> Option<PathBuf> {
        Some(self.system_folder.as_ref()?.join(POLICY)).filter(|path| is_there(path))
    }

    pub fn fleet_folder(&self) -> Option<PathBuf> {
        self.picket_home.as_ref().map(|folder| folder.join(Self::FLEET))
    }

    /// Where the policy of the fleet's bundle is. It need not exist.
    pub fn fleet_policy(&self) -> Option<PathBuf> {
        self.fleet_folder().map(|folder| folder.join(POLICY))
    }

    /// The paths that self-protection guards: Picket's folders and executables, and `more`.
    pub fn own_paths<'p>(&'p self, more: impl IntoIterator<Item = &'p PathBuf>) -> Vec<String> {
        let picket = paths::sibling("picket").ok();
        let beside = |name| picket.as_ref().map(|picket| paths::beside(picket, name));
        let (worker, hook) = (beside(picket_script::EXECUTABLE), beside("picket-hook"));
        let classifier = beside(picket_script::CLASSIFIER);
        let (mut own, folders) = (Vec::new(), self.picket_home.iter().chain(&self.system_folder));
        self.add_own(
            &mut own,
            folders.chain(&picket).chain(&worker).chain(&classifier).chain(&hook),
        );
        self.add_own(&mut own, more);
        self.add_own(&mut own, &self.moved_hooks(&|name| env::var_os(name)));
        own
    }

    /// Where the hooks are of each agent whose folder a variable has moved. The built-in rules know
    /// the usual folders, and a hook has the variables of the agent that started it.
    fn moved_hooks(&self, environment: Environment<'_>) -> Vec<PathBuf> {
        let machine =
            Machine { os: Os::HERE, home: self.home.as_deref(), project: None, environment };
        let usual = Machine { environment: &|_| None, ..machine };
        let marked = |mut path: PathBuf, mark| {
            path.as_mut_os_string().push(mark);
            path
        };
        let mut paths = Vec::new();
        for agent in AGENTS {
            let setup = agent.setup;
            let folder = machine.folder(setup, Scope::User);
            if folder == usual.folder(setup, Scope::User) {
                continue;
            }
            for (file, path) in setup.user.iter().zip(machine.paths(setup, Scope::User)) {
                if file.is_empty() {
                    let ending = if cfg!(windows) { ".ps1" } else { "" };
                    paths.extend(agent.hooks.iter().map(|it| marked(path.join(it.native), ending)));
                } else {
                    paths.push(marked(path, if file.contains("picket") { "" } else { HOOKS }));
                }
            }
            let files = setup.switches.iter().flat_map(|switch| switch.files);
            let files = files.filter(|(scope, _)| *scope == Scope::User);
            let files = files.filter_map(|(scope, file)| machine.file(setup, *scope, file));
            paths.extend(files.map(|path| marked(path, SWITCH)));
        }
        paths
    }

    /// Adds paths as effects spell them. A command's text does not always show that a folder is the
    /// home folder, so a path below it is there both with `~` and without.
    pub(crate) fn add_own<'p>(
        &self,
        own: &mut Vec<String>,
        more: impl IntoIterator<Item = &'p PathBuf>,
    ) {
        // Records may go to `/dev/stderr`, which is everybody's.
        for path in more.into_iter().filter(|path| !path.starts_with("/dev")) {
            let Ok(path) = path::absolute(path) else { continue };
            let below = self.home.as_ref().and_then(|home| path.strip_prefix(home).ok());
            for spelling in below.map(|below| Path::new("~").join(below)).iter().chain([&path]) {
                let text = resolved(spelling);
                let is_within = |known: &String| Path::new(&text).starts_with(known);
                if !own.iter().any(is_within) {
                    own.push(text);
                }
            }
        }
    }
}

/// What `own_paths` holds in companion tests and fixtures.
pub fn example_own_paths() -> Vec<String> {
    EXAMPLE_OWN_PATHS.map(Into::into).into()
}

/// As text, with `/` as its separator and no `..`.
fn resolved(path: &Path) -> String {
    let mut resolved = PathBuf::new();
    for component in path.components() {
        match component {
            path::Component::ParentDir => _ = resolved.pop(),
            _ => resolved.push(component),
        }
    }
    resolved.to_string_lossy().replace('\\', "/")
}

/// A file that cannot be reached, or a link to nothing, is there to be reported.
pub(crate) fn is_there(path: &Path) -> bool {
    let is_absent = |kind| matches!(kind, ErrorKind::NotFound | ErrorKind::NotADirectory);
    !fs::symlink_metadata(path).is_err_and(|error| is_absent(error.kind()))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn own_paths_are_spelt_as_effects_are() {
        let places = Places {
            home: Some("/moved".into()),
            picket_home: Some("/moved/state".into()),
            system_folder: Some("/etc/picket".into()),
        };
        let more = ["/home/dev/.picket/log", "/home/dev/a/../rules/", "/srv/rules", "/dev/stderr"];
        let more = more.map(PathBuf::from);
        let pins = Pins { home: Some("/home/dev".into()), picket_home: None };
        let places = places.pinned(&pins);
        let (mut own, mut moved) = (places.own_paths(&more), Vec::new());
        // Whoever runs the test may have moved an agent's folder.
        places.add_own(&mut moved, &places.moved_hooks(&|name| env::var_os(name)));
        own.retain(|path| !moved.contains(path));
        let executables: Vec<_> = own.extract_if(.., |path| path.contains("/deps/")).collect();
        assert!(executables.last().unwrap().ends_with("/picket-hook"));
        let folders = ["~/.picket", "/home/dev/.picket", "/etc/picket"];
        assert_eq!(own, [folders, ["~/rules", "/home/dev/rules", "/srv/rules"]].concat());
    }
}
