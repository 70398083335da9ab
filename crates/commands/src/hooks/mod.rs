//! `picket hook install`, `status` and `uninstall`; start at [`install`].

mod cache;
mod install;
mod status;
mod target;

use std::fmt::Display;
use std::io::{self, Write};
use std::path::PathBuf;

use picket_agents::AGENTS;
use picket_agents::install::Settings;
use picket_agents::setup::Scope;
use picket_event::text::printable;
use picket_host::Flags;

pub use self::cache::cache_system;
pub(crate) use self::cache::warm;
pub use self::install::install;
pub(crate) use self::install::{escaped, losses, prepared};
pub use self::status::status;
pub(crate) use self::status::{Report, beside_numbat, working};
pub use self::target::Target;
pub(crate) use self::target::{Here, complain, in_project};
use crate::{Error, terminal};

/// Removes Picket's hooks, and leaves its records and rules.
pub fn uninstall(target: &Target, yes: bool) -> Result<(), Error> {
    let (here, mut is_agreed) = (target.here()?, yes);
    target.each(&here, |settings| {
        // Hooks may have been copied to another file of the scope, or hidden by a newer one.
        let mut places = Settings::all(settings.agent, settings.scope, settings.machine);
        places.retain(|it| target.settings.is_none() && it.path != settings.path && it.has_hooks());
        places.push(settings.clone());
        if places.iter().any(Settings::has_hooks) {
            let whom = match target.agents[..] {
                [agent] => agent.display_name.into(),
                _ => terminal::count(target.agents.len(), "agent"),
            };
            terminal::confirm(&format!("Stop guarding {whom}?"), is_agreed)?;
            is_agreed = true;
        }
        let mut removed = None;
        for place in &places {
            if place.uninstall().map_err(failed)? {
                removed = Some(place);
            }
        }
        match removed {
            Some(place) => line(place, "ok", "hooks removed")?,
            None => line(settings, "unchanged", "no hooks to remove")?,
        }
        for other in target::others(settings) {
            let (scope, path) = (other.scope, other.path.display());
            terminal::warn(&format!("the {scope} hooks in `{path}` are still there"))?;
        }
        Ok(())
    })
}

/// The flags of the hooks in the user's own settings. A rule folder that several share is there once.
pub(crate) fn installed() -> Vec<Flags> {
    let (here, mut all) = (Here::new(), Vec::<Flags>::new());
    for agent in AGENTS {
        let settings = Settings::find(agent, Scope::User, here.machine());
        let launch = settings.and_then(|settings| settings.status().ok()?.launch);
        let Some(mut flags) = launch.and_then(|it| Flags::parse(&it.arguments).ok()) else {
            continue;
        };
        flags.rules.dirs.retain(|dir| !all.iter().any(|known| known.rules.dirs.contains(dir)));
        all.push(flags);
    }
    all
}

/// The policy that any of these hooks names with a flag.
pub(crate) fn named_policy(hooks: &[Flags]) -> Option<PathBuf> {
    hooks.iter().find_map(|hook| hook.rules.expanded().0.policy)
}

/// Scripts read the first two columns.
fn line(settings: &Settings<'_>, state: &str, text: &str) -> Result<(), Error> {
    let line = format!("{:11} {state:13} {text} ({})", settings.agent.id, settings.path.display());
    Ok(writeln!(io::stdout(), "{}", printable(&line))?)
}

pub(crate) fn failed(cause: impl Display) -> Error {
    Error::Failed(format!("{cause}"))
}
