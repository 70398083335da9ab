//! Where Picket's own files are, and paths that are worked out when a hook runs.

use std::env::{self, consts::EXE_SUFFIX};
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

pub use picket_records::create_private_folder;

pub(crate) const USUAL_FOLDER: &str = ".picket";

/// The user's home folder.
pub fn home() -> Option<PathBuf> {
    variable(if cfg!(windows) { "USERPROFILE" } else { "HOME" }).map(PathBuf::from)
}

/// `PICKET_HOME`, or else `~/.picket`.
pub fn picket_home() -> Option<PathBuf> {
    variable("PICKET_HOME").map(PathBuf::from).or_else(|| Some(home()?.join(USUAL_FOLDER)))
}

/// Where the executable of this name is, if it was installed with the running one.
pub fn sibling(name: &str) -> io::Result<PathBuf> {
    Ok(beside(&env::current_exe()?, name))
}

pub(crate) fn beside(executable: &Path, name: &str) -> PathBuf {
    executable.with_file_name(format!("{name}{EXE_SUFFIX}"))
}

/// A path names a variable that has no value.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("the path `{path}` uses `${name}`, which is not set")]
pub struct Unset {
    path: String,
    name: String,
}

/// Replaces `$NAME`, `${NAME}` and a leading `~/`, so that one setting can serve every user of a
/// machine. `$$` is a dollar.
pub fn expand(path: &Path) -> Result<PathBuf, Unset> {
    let value = |name: &str| if name == "HOME" { home().map(Into::into) } else { variable(name) };
    path.to_str().map_or_else(|| Ok(path.into()), |path| expand_with(path, value))
}

/// The spelling that [`expand`] turns into exactly `path`, which is absolute.
pub fn escape(path: &str) -> String {
    path.replace('$', "$$")
}

fn expand_with(path: &str, value: impl Fn(&str) -> Option<OsString>) -> Result<PathBuf, Unset> {
    let value =
        |name: &str| value(name).ok_or_else(|| Unset { path: path.into(), name: name.into() });
    let (mut expanded, mut rest) = match path.strip_prefix('~') {
        Some(rest) if rest.starts_with('/') => (value("HOME")?, rest),
        _ => (OsString::new(), path),
    };
    while let Some((before, after)) = rest.split_once('$') {
        let bare = after.find(|it: char| !it.is_ascii_alphanumeric() && it != '_');
        let braced = after.strip_prefix('{').and_then(|inside| inside.split_once('}'));
        let (name, after) = braced.unwrap_or_else(|| after.split_at(bare.unwrap_or(after.len())));
        expanded.push(before);
        expanded.push(if name.is_empty() { "$".into() } else { value(name)? });
        rest = after.strip_prefix('$').filter(|_| name.is_empty()).unwrap_or(after);
    }
    expanded.push(rest);
    Ok(expanded.into())
}

fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expanded(path: &str) -> Result<String, String> {
        let value =
            |name: &str| ["HOME", "A_1"].contains(&name).then(|| format!("<{name}$>").into());
        expand_with(path, value).map(|it| it.display().to_string()).map_err(|it| it.to_string())
    }

    #[test]
    fn variables_and_a_leading_tilde_are_replaced() {
        for (path, wanted) in [
            ("~/rules/~/x", "<HOME$>/rules/~/x"),
            ("~rules", "~rules"),
            ("/$A_1/${A_1}b$HOME", "/<A_1$>/<A_1$>b<HOME$>"),
            ("/a$$HOME/$/b$", "/a$HOME/$/b$"),
        ] {
            assert_eq!(expanded(path).as_deref(), Ok(wanted));
        }
        assert_eq!(expanded("/$B/x"), Err("the path `/$B/x` uses `$B`, which is not set".into()));
    }

    #[test]
    fn an_escaped_path_comes_back_as_it_was() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let parts =
                (0..6).map(|_| random.choice(["$", "{", "}", "HOME", "/", "~", "é"]).unwrap());
            let path = format!("/{}", parts.collect::<String>());
            assert_eq!(expanded(&escape(&path)), Ok(path));
        }
    }
}
