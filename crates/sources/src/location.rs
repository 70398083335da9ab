//! Where an agent keeps its transcripts; start at [`Location`].

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{fs, io};

use picket_agents::{Agent, Environment};
use picket_event::text::fits;

/// A file or a folder. In a part of its path, one `*` stands for any text.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Location {
    /// Inside the agent's configuration folder: the usual one, and the one that a variable names.
    Config(&'static str),
    /// Inside the home folder.
    Home(&'static str),
    /// A variable, and a path inside the folder that it names. The path may be empty.
    Variable(&'static str, &'static str),
    /// Only the first of these that exists.
    FirstOf(&'static [Location]),
}

impl Location {
    /// What exists of it on this machine.
    pub(crate) fn paths(
        self,
        agent: &Agent,
        home: Option<&Path>,
        environment: Environment<'_>,
    ) -> Vec<PathBuf> {
        let (folders, inside) = match self {
            Self::Config(inside) => {
                let usual = home.map(|home| agent.folder(home, &|_| None));
                let moved = agent.config_dir.moved(environment);
                (usual.into_iter().chain(moved).collect(), inside)
            }
            Self::Home(inside) => (Vec::from_iter(home.map(PathBuf::from)), inside),
            Self::Variable(name, inside) => {
                let value = environment(name).filter(|value| !value.is_empty());
                (Vec::from_iter(value.map(PathBuf::from)), inside)
            }
            Self::FirstOf(choices) => {
                let mut each = choices.iter().map(|it| it.paths(agent, home, environment));
                return each.find(|paths| !paths.is_empty()).unwrap_or_default();
            }
        };
        let mut paths: Vec<PathBuf> = folders;
        for part in inside.split_terminator('/') {
            paths = paths.iter().flat_map(|folder| children(folder, part)).collect();
        }
        paths.retain(|path| !is_missing(path));
        paths
    }

    /// Its usual paths inside a home folder, by which a copy of one is known wherever it lies.
    pub(crate) fn layouts(self, agent: &Agent) -> Vec<PathBuf> {
        match self {
            Self::Config(inside) => vec![agent.folder(Path::new(""), &|_| None).join(inside)],
            Self::Home(inside) => vec![inside.into()],
            Self::Variable(..) => Vec::new(),
            Self::FirstOf(choices) => choices.iter().flat_map(|it| it.layouts(agent)).collect(),
        }
    }
}

/// Whether `path` ends with `layout`. A profile such as `.openclaw-work` counts as its agent's folder.
pub(crate) fn ends_with_layout(path: &Path, layout: &Path) -> bool {
    let mut names = path.iter().rev().map(OsStr::to_string_lossy);
    layout.iter().rev().map(OsStr::to_string_lossy).all(|part| {
        names.next().is_some_and(|name| {
            let profile = name.strip_prefix(&*part).filter(|_| part.starts_with('.'));
            fits(&part, &name) || profile.is_some_and(|rest| rest.starts_with('-'))
        })
    })
}

/// The path with the names of all the folders above it, which may say what it is.
pub(crate) fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.into())
}

fn children(folder: &Path, part: &str) -> Vec<PathBuf> {
    if !part.contains('*') {
        return vec![folder.join(part)];
    }
    // A folder that cannot be listed stays in as a path, so that the search reports why.
    let Ok(entries) = fs::read_dir(folder) else { return vec![folder.join(part)] };
    let entries = entries.flatten().filter(|it| fits(part, &it.file_name().to_string_lossy()));
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// A path that cannot be looked at, or a broken link, is not missing: it is to be reported.
fn is_missing(path: &Path) -> bool {
    use io::ErrorKind::{InvalidFilename, NotADirectory, NotFound};
    let absent = [NotFound, NotADirectory, InvalidFilename];
    path.symlink_metadata().is_err_and(|error| absent.contains(&error.kind()))
}
