//! What the commands that read transcripts share: finding them, and a [`pool`] of readers; start at
//! [`discover`].

pub(crate) mod pool;

use std::env;
use std::path::PathBuf;

use picket_agents::Agent;
use picket_host::paths;
use picket_sources::Discovery;

/// With no agents and no paths, it searches every agent's usual folders.
pub(crate) fn discover(agents: &[&'static Agent], paths: &[PathBuf]) -> Discovery {
    let (mut discovery, home) = (Discovery::default(), paths::home());
    let agents =
        if agents.is_empty() && paths.is_empty() { &picket_sources::agents() } else { agents };
    for agent in agents {
        discovery.add_agent(agent, home.as_deref(), &|name| env::var_os(name));
    }
    for path in paths {
        discovery.add_path(path);
    }
    discovery
}

/// Why none has been read, of those `discovered` at these `paths`.
pub(crate) fn none_read(discovered: usize, paths: &[PathBuf]) -> &'static str {
    match (discovered, paths) {
        (0, []) => "found no transcript in the usual folders; name others with `--path`",
        (0, _) => "found no transcript at `--path`",
        _ => "could not read any transcript",
    }
}
