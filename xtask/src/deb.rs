//! Makes the `.deb` of what the archive holds, with Debian's own tools; start at [`pack`].

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::dist::{EXECUTABLES, VERSION, last_commit, set_modes, write};
use crate::{Result, printed_by, root, succeed};

/// Uses up the prefix, and gives the path of the package.
pub(crate) fn pack(prefix: &Path, out: &Path) -> Result<PathBuf> {
    // `dpkg-shlibdeps` wants the folders of a source package.
    let (work, source) = (out.join("work"), root().join("packaging/deb"));
    let tree = work.join("debian/picket");
    write(&work.join("debian/control"), "")?;
    fs::create_dir_all(tree.join("DEBIAN"))?;
    fs::rename(prefix, tree.join("usr"))?;
    let printed = |words: &str| {
        let (program, words) = words.split_once(' ').unwrap_or((words, ""));
        printed_by(Command::new(program).args(words.split(' ')).current_dir(&work))
    };
    let programs = EXECUTABLES.map(|name| format!("debian/picket/usr/bin/{name}")).join(" ");
    let libraries = printed(&format!("dpkg-shlibdeps -O {programs}"))?;
    let (architecture, version) =
        (printed("dpkg --print-architecture")?, VERSION.replace('-', "~"));
    let size = printed("du -sk --apparent-size debian/picket")?;
    let values = [
        ("${version}", version.as_str()),
        ("${architecture}", architecture.trim()),
        ("${maintainer}", &env::var("DEB_MAINTAINER").or_else(|_| last_commit("%an <%ae>"))?),
        ("${date}", &last_commit("%cD")?),
        ("${libraries}", libraries.trim().trim_start_matches("shlibs:Depends=")),
        ("${size}", size.split('\t').next().unwrap_or_default()),
    ];
    for (name, place) in [
        ("control", "DEBIAN/control"),
        ("changelog", "usr/share/doc/picket/changelog"),
        ("copyright", "usr/share/doc/picket/copyright"),
        ("lintian-overrides", "usr/share/lintian/overrides/picket"),
    ] {
        let text = fs::read_to_string(source.join(name))?;
        write(&tree.join(place), values.iter().fold(text, |it, (from, to)| it.replace(from, to)))?;
    }

    let share = tree.join("usr/share");
    // Debian's Zsh looks in the other only below /usr/local.
    fs::rename(share.join("zsh/site-functions"), share.join("zsh/vendor-completions"))?;
    succeed(Command::new("gzip").args(["-9nr", "man", "doc/picket/changelog"]).current_dir(share))?;
    let sums = ["usr", "-type", "f", "-exec", "md5sum", "{}", "+"];
    let sums = printed_by(Command::new("find").args(sums).current_dir(&tree))?;
    write(&tree.join("DEBIAN/md5sums"), sums)?;
    set_modes(&tree)?;

    let package = out.join(format!("picket_{version}_{}.deb", architecture.trim()));
    let mut dpkg = Command::new("dpkg-deb");
    // Not every `dpkg` reads zstd, which is Ubuntu's default.
    printed_by(dpkg.args(["--root-owner-group", "-Zxz", "--build"]).arg(tree).arg(&package))?;
    fs::remove_dir_all(work)?;
    Ok(package)
}
