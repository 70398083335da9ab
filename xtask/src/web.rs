//! Runs the scripts of the npm package in `web`; start at [`run`].

use std::fs;
use std::process::Command;

use crate::{Result, built, root};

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

fn npm(words: &[&str]) -> Result {
    eprintln!("$ npm {}", words.join(" "));
    let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
    npm.args(words).current_dir(root().join("web")).env("PICKET", built()?.join("picket"));
    let status = npm.status().map_err(|error| {
        format!("the page needs Node 20.19 or newer, with `npm` on PATH: {error}")
    })?;
    if status.success() { Ok(()) } else { Err(format!("`npm {}` failed", words.join(" ")).into()) }
}
