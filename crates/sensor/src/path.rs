//! Finds the file that a thread means by a path; start at [`Task::locate`].
//!
//! The kernel does the walking, from the thread's own root or folder in `/proc`.

use std::ffi::OsStr;
use std::fs;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use rustix::fs::{FileType, Mode, OFlags};

use crate::Task;

/// Paths that mean something else to each process, and what they are in its folder of `/proc`.
const OWN: [(&str, &str); 6] = [
    ("/proc/self", ""),
    ("/proc/thread-self", ""),
    ("/dev/fd", "fd"),
    ("/dev/stdin", "fd/0"),
    ("/dev/stdout", "fd/1"),
    ("/dev/stderr", "fd/2"),
];
/// How many links to nothing are followed to the file that would be made.
const DANGLING_LINKS: usize = 8;

/// A file that exists, or a name in a folder that does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Located {
    /// With every link resolved.
    pub real: String,
    /// The path as it was given, made absolute, if a link makes that another.
    pub alias: Option<String>,
    /// There is none if nothing has the name yet.
    pub(crate) kind: Option<FileType>,
    pub(crate) is_executable: bool,
}

/// How a call treats the last part of its path.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Walk {
    pub(crate) follows: bool,
    pub(crate) creates: bool,
}

impl Located {
    pub fn is_folder(&self) -> bool {
        self.kind == Some(FileType::Directory)
    }

    pub fn is_new(&self) -> bool {
        self.kind.is_none()
    }
}

impl Task {
    /// There is none if the call is bound to fail, or if the file has no path, as with a pipe.
    pub(crate) fn locate(self, folder: Option<i32>, path: &[u8], walk: Walk) -> Option<Located> {
        let path = Path::new(OsStr::from_bytes(path));
        let start = match folder {
            _ if path.is_absolute() => "root".into(),
            None | Some(libc::AT_FDCWD) => "cwd".into(),
            Some(descriptor) => format!("fd/{descriptor}"),
        };
        let own = OWN.iter().find_map(|(own, it)| Some((*it, path.strip_prefix(own).ok()?)));
        let (inner, rest) = own.unwrap_or((&start, path.strip_prefix("/").unwrap_or(path)));
        let mut full = PathBuf::from(format!("/proc/{}/{inner}", self.id));
        full.extend(rest);
        let mut found = find(&full, walk, DANGLING_LINKS)?;
        if own.is_none() && !Path::new(&found.real).ends_with(path) {
            let start = if path.is_absolute() { Some(String::new()) } else { self.link(&start) };
            let alias = start.map(|start| plain(&Path::new(&start).join(path)));
            found.alias = alias.filter(|alias| *alias != found.real);
        }
        Some(found)
    }
}

fn find(path: &Path, walk: Walk, links: usize) -> Option<Located> {
    let last = if walk.follows { OFlags::empty() } else { OFlags::NOFOLLOW };
    if let Ok(file) = rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC | last, Mode::empty()) {
        let mode = rustix::fs::fstat(&file).ok()?.st_mode;
        let real = fs::read_link(format!("/proc/self/fd/{}", file.as_raw_fd())).ok()?;
        return real.is_absolute().then(|| Located {
            real: real.to_string_lossy().into_owned(),
            alias: None,
            kind: Some(FileType::from_raw_mode(mode)),
            is_executable: mode & 0o111 != 0,
        });
    }
    let (folder, name) = path.parent().zip(path.file_name()).filter(|_| walk.creates)?;
    if walk.follows
        && let Ok(target) = fs::read_link(path)
    {
        return find(&folder.join(target), walk, links.checked_sub(1)?);
    }
    let folder =
        find(folder, Walk { follows: true, creates: false }, 0).filter(Located::is_folder)?;
    let real = Path::new(&folder.real).join(name).to_string_lossy().into_owned();
    Some(Located { real, alias: None, kind: None, is_executable: false })
}

/// Without `.` and `..`.
fn plain(path: &Path) -> String {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => _ = plain.pop(),
            _ => plain.push(part),
        }
    }
    plain.to_string_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn links_are_resolved_and_the_given_name_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        fs::create_dir(root.join("real")).unwrap();
        fs::write(root.join("real/file"), "").unwrap();
        symlink("real", root.join("link")).unwrap();
        symlink("real/new", root.join("dangling")).unwrap();
        symlink("loop", root.join("loop")).unwrap();
        let (task, open) =
            (Task { id: std::process::id().cast_signed() }, fs::File::open(&root).unwrap());
        let prefix = format!("{}/", root.display());
        let found = |path: &str, follows, creates| {
            let it =
                task.locate(Some(open.as_raw_fd()), path.as_bytes(), Walk { follows, creates })?;
            let shown =
                format!("{} {} {}", it.real, it.alias.as_deref().unwrap_or("-"), it.is_new());
            Some(shown.replace(&prefix, ""))
        };
        let own = format!("/proc/self/fd/{}/real/file", open.as_raw_fd());
        for (path, follows, creates, expected) in [
            ("real/./../real/file", true, false, Some("real/file - false")),
            ("link/file", true, false, Some("real/file link/file false")),
            (&format!("{prefix}link//file"), true, false, Some("real/file link/file false")),
            (&own, true, false, Some("real/file - false")),
            ("link", false, false, Some("link - false")),
            ("link/new", true, true, Some("real/new link/new true")),
            ("dangling", true, true, Some("real/new dangling true")),
            ("real/new", true, false, None),
            ("absent/new", true, true, None),
            ("real/file/new", true, true, None),
            ("loop", true, true, None),
        ] {
            assert_eq!(found(path, follows, creates).as_deref(), expected, "{path}");
        }
    }
}
