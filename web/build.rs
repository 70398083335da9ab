//! Copies `dist` to where the library finds it. In a checkout it first has Node bring `dist` up to date.
//!
//! The pages are built in place and not in `OUT_DIR`, so that every profile, target and Clippy share
//! one `npm ci` and one build.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, ExitCode};
use std::{env, io};

/// What `dist` is made of. `make.js` has them too.
const SOURCES: [&str; 6] =
    ["src", "extension.js", "package.json", "package-lock.json", "tsconfig.json", "vite.config.js"];

fn main() -> ExitCode {
    embed().inspect_err(|error| println!("cargo::error={error}")).map_or(1, |()| 0).into()
}

fn embed() -> Result<(), String> {
    let out = env::var_os("OUT_DIR").ok_or("there is no OUT_DIR")?;
    let _turn = if Path::new("make.js").exists() {
        println!("cargo::rerun-if-changed={}", SOURCES.join("\ncargo::rerun-if-changed="));
        Some(make().map_err(|error| {
            format!("Picket's pages are built with Node 20.19 or newer, and npm: {error}")
        })?)
    } else if Path::new("dist").exists() {
        println!("cargo::rerun-if-changed=dist");
        None
    } else {
        return Err("this crate was packaged without its pages; run `cargo xtask web` first".into());
    };
    copy("dist".as_ref(), out.as_ref()).map_err(|error| format!("cannot copy `dist`: {error}"))
}

/// Gives a lock, which keeps builds in other target folders away from `dist`.
fn make() -> Result<File, String> {
    let turn = File::create("make.lock").and_then(|file| file.lock().map(|()| file));
    let turn = turn.map_err(|error| format!("cannot write in `web`: {error}"))?;
    match Command::new("node").arg("make.js").stdout(io::stderr()).status() {
        Ok(status) if status.success() => Ok(turn),
        Ok(_) => Err("`node make.js` failed".into()),
        Err(error) => Err(format!("cannot start `node`: {error}")),
    }
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if from.is_file() {
        // `fs::copy` would keep a file read-only, and then fail to replace it.
        return fs::write(to, fs::read(from)?);
    }
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let name = entry?.file_name();
        copy(&from.join(&name), &to.join(&name))?;
    }
    Ok(())
}
