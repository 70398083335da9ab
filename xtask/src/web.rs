//! Runs the scripts of the npm package in `web`; start at [`make`].

use std::process::Command;
use std::{fs, io};

use crate::{Result, built, printed_by, root, succeed};

/// Installs the packages and builds the pages, unless that is done, as the crate's build script does.
pub(crate) fn make() -> Result {
    let mut node = Command::new("node");
    node.arg("make.js").env("CARGO_PKG_VERSION", env!("CARGO_PKG_VERSION"));
    succeed(node.current_dir(root().join("web")).stdout(io::stderr()))
        .map_err(|error| format!("the pages need Node 20.19 or newer, and npm: {error}").into())
}

/// Runs a script of `package.json`.
pub(crate) fn run(script: &str) -> Result {
    make()?;
    eprintln!("$ npm run {script}");
    let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
    npm.args(["run", script]).env("PICKET", built()?.join("picket"));
    succeed(npm.current_dir(root().join("web")))
}

/// What a file of JavaScript that needs no package makes of a text.
pub(crate) fn script(name: &str, input: &str) -> Result<String> {
    let path = built()?.join(name).with_extension("input");
    fs::write(&path, input)?;
    printed_by(Command::new("node").arg(root().join("web").join(name)).stdin(fs::File::open(path)?))
}
