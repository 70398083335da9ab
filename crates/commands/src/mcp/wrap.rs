//! `picket mcp wrap` and `unwrap`; start at [`wrap`].

use std::env;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use picket_agents::install::mcp::{CONFIGS, Config, Outcome};
use picket_event::text::printable;
use picket_host::paths;

use crate::{Error, terminal};

/// Has the agent start each local server in its settings through this executable.
pub fn wrap(agent: &str, settings: Option<PathBuf>) -> Result<(), Error> {
    let (path, picket) = (path(agent, settings)?, paths::sibling("picket")?);
    let outcome = Config::wrap(&path, &picket.to_string_lossy());
    let outcome = outcome.map_err(|error| Error::Failed(error.to_string()))?;
    report(&path, &outcome, ["wrapped", "wrapped already"])?;
    if !outcome.remote.is_empty() {
        let names = printable(&outcome.remote.join(", ")).into_owned();
        terminal::warn(&format!(
            "these are reached by URL, so only `picket gateway` can guard them: {names}"
        ))?;
    }
    Ok(())
}

pub fn unwrap(agent: &str, settings: Option<PathBuf>, yes: bool) -> Result<(), Error> {
    let path = path(agent, settings)?;
    terminal::confirm(&format!("Let the servers in `{}` run unguarded?", path.display()), yes)?;
    let outcome = Config::unwrap(&path).map_err(|error| Error::Failed(error.to_string()))?;
    Ok(report(&path, &outcome, ["unwrapped", "not wrapped"])?)
}

fn path(agent: &str, settings: Option<PathBuf>) -> Result<PathBuf, Error> {
    let usual = || {
        CONFIGS
            .iter()
            .find(|it| it.agent == agent)?
            .path(&paths::home()?, &|name| env::var_os(name))
    };
    let path =
        settings.or_else(usual).ok_or_else(|| Error::Failed("there is no home folder".into()))?;
    if path.exists() {
        return Ok(path);
    }
    Err(Error::Failed(format!(
        "`{}` does not exist; `--settings` takes another file",
        path.display()
    )))
}

fn report(
    path: &Path,
    Outcome { changed, kept, .. }: &Outcome,
    words: [&str; 2],
) -> io::Result<()> {
    let mut out = io::stdout().lock();
    for (word, names) in words.into_iter().zip([changed, kept]).filter(|it| !it.1.is_empty()) {
        writeln!(out, "{word}: {}", printable(&names.join(", ")))?;
    }
    match (changed.len(), kept.len()) {
        (0, 0) => writeln!(out, "`{}` has no local MCP server", path.display()),
        (0, _) => Ok(()),
        _ => writeln!(out, "`{}` has changed; restart the agent", path.display()),
    }
}
