//! `cargo xtask dist`: the archive of a release, and on Linux its `.deb`; start at [`pack`].
//!
//! The archive is laid out as `/usr/local` is. It is for the machine that makes it, since the
//! executables are asked for their help and their completions.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{Result, cargo, deb, help, man, notices, printed_by, root, succeed, target};

pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");
/// Each is built alone, so that its features do not reach the others.
pub(crate) const BUILDS: [&str; 3] = [
    "--package picket-cli --package picket-server",
    "--package picket-script --features worker",
    "--package picket-classifier --features model",
];
pub(crate) const EXECUTABLES: [&str; 5] =
    ["picket", "picket-hook", "picket-script", "picket-classifier", "picket-server"];
/// A shell, and where it looks for them below `share`.
const COMPLETIONS: [(&str, &str); 3] = [
    ("bash", "bash-completion/completions/picket"),
    ("fish", "fish/vendor_completions.d/picket.fish"),
    ("zsh", "zsh/site-functions/_picket"),
];

/// Gives the folder of the executables.
pub(crate) fn build() -> Result<PathBuf> {
    BUILDS.iter().try_for_each(|it| cargo(&format!("build --locked --release {it}"), &[]))?;
    Ok(target()?.join("release"))
}

/// Prints the path of each file that it has made.
pub(crate) fn pack(executables: &Path) -> Result {
    let (out, name) = (target()?.join("dist"), format!("picket-{VERSION}-{ARCH}-{OS}"));
    if out.exists() {
        fs::remove_dir_all(&out)?;
    }
    let prefix = out.join(&name);
    lay_out(executables, &prefix)?;

    let (extension, flags): (_, &[_]) = match OS {
        "windows" => ("zip", &["--format=zip"]),
        "linux" => ("tar.gz", &["-z", "--sort=name", "--owner=0", "--group=0", "--numeric-owner"]),
        _ => ("tar.gz", &["-z", "--uid=0", "--gid=0", "--no-xattrs"]),
    };
    let archive = format!("{name}.{extension}");
    succeed(Command::new("tar").args(flags).args(["-cf", &archive, &name]).current_dir(&out))?;
    writeln!(io::stdout(), "{}", out.join(archive).display())?;
    if OS == "linux" {
        writeln!(io::stdout(), "{}", deb::pack(&prefix, &out)?.display())?;
    }
    Ok(())
}

fn lay_out(executables: &Path, prefix: &Path) -> Result {
    let executable = |name: &str| prefix.join(format!("bin/{name}{EXE_SUFFIX}"));
    fs::create_dir_all(prefix.join("bin"))?;
    for name in EXECUTABLES {
        let built = executables.join(format!("{name}{EXE_SUFFIX}"));
        fs::copy(&built, executable(name))
            .map_err(|error| format!("cannot copy `{}`: {error}", built.display()))?;
    }
    let (share, date) = (prefix.join("share"), last_commit("%cs")?);
    for name in ["picket", "picket-server"] {
        let all = help::all(&executable(name))?;
        for help in &all {
            let page = share.join(format!("man/man1/{}.1", man::title(help)));
            write(&page, man::render(help, &all, &date))?;
        }
    }
    for (shell, place) in COMPLETIONS {
        let script = printed_by(Command::new(executable("picket")).args(["completions", shell]))?;
        write(&share.join(place), script)?;
    }
    write(&share.join("doc/picket/NOTICES"), notices::render()?)?;
    for name in ["LICENSE", "README.md", "SECURITY.md", "docs", "examples"] {
        copy(&root().join(name), &share.join("doc/picket").join(name))?;
    }
    if OS == "linux" {
        copy(&root().join("packaging/systemd"), &prefix.join("lib/systemd/system"))?;
    }
    set_modes(prefix)
}

/// Whatever the umask is, everybody can read the files and only their owner can write them.
pub(crate) fn set_modes(folder: &Path) -> Result {
    if cfg!(windows) {
        return Ok(());
    }
    succeed(Command::new("chmod").args(["-R", "u=rwX,go=rX"]).arg(folder))
}

/// A format of `git log`. The packages take their date from it, and not from the clock.
pub(crate) fn last_commit(format: &str) -> Result<String> {
    let mut git = Command::new("git");
    git.args(["log", "-1", &format!("--format={format}")]).current_dir(root());
    Ok(printed_by(&mut git)?.trim().into())
}

pub(crate) fn write(path: &Path, content: impl AsRef<[u8]>) -> Result {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    Ok(fs::write(path, content)?)
}

fn copy(from: &Path, to: &Path) -> Result {
    if !from.is_dir() {
        return write(to, fs::read(from).map_err(|error| format!("{}: {error}", from.display()))?);
    }
    fs::read_dir(from)?.try_for_each(|entry| {
        let name = entry?.file_name();
        copy(&from.join(&name), &to.join(&name))
    })
}
