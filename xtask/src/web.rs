//! Runs the scripts of the npm package in `web`; start at [`run`].

use std::fs;
use std::process::Command;

use crate::{Result, built, printed_by, root};

/// Runs a script of `package.json`, after installing the packages if the lock file is new to them.
pub(crate) fn run(script: &str) -> Result {
    let web = root().join("web");
    let lock = fs::read(web.join("package-lock.json"))?;
    let installed = web.join("node_modules/.installed-lock");
    if !fs::read(&installed).is_ok_and(|old| old == lock) {
        npm(&["ci", "--include=dev", "--no-audit", "--no-fund"])?;
        fs::write(installed, lock)?;
    }
    npm(&["run", script])
}

/// What a file of JavaScript that needs no package makes of a text.
pub(crate) fn script(name: &str, input: &str) -> Result<String> {
    let path = built()?.join(name).with_extension("input");
    fs::write(&path, input)?;
    printed_by(Command::new("node").arg(root().join("web").join(name)).stdin(fs::File::open(path)?))
}

fn npm(words: &[&str]) -> Result {
    eprintln!("$ npm {}", words.join(" "));
    let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
    npm.args(words).current_dir(root().join("web")).env("PICKET", built()?.join("picket"));
    let status = npm.status().map_err(|error| {
        format!("the pages need Node 20.19 or newer, with `npm` on PATH: {error}")
    })?;
    if status.success() { Ok(()) } else { Err(format!("`npm {}` failed", words.join(" ")).into()) }
}
