//! What runs have added to the sessions' logs, for those who read them later; start at [`in_logs`].
//!
//! A rule that requires processes would otherwise be replayed over logs that have none, and pass.

use std::fs;
use std::path::{Path, PathBuf};

use picket_engine::{Capabilities, Capability};
use picket_history::observation::LOGS_KEPT_FOR;

/// Those of hooks, and of each run whose events have not expired.
pub(crate) fn in_logs(folder: &Path) -> Capabilities {
    let age =
        |it: &Capability| fs::metadata(stamp(folder, *it)).ok()?.modified().ok()?.elapsed().ok();
    let recent = Capability::ALL.iter().filter(|it| age(it).is_some_and(|age| age < LOGS_KEPT_FOR));
    Capabilities::HOOKS.union(Capabilities::of(&recent.copied().collect::<Vec<_>>()))
}

#[cfg(target_os = "linux")]
pub(super) fn note(folder: &Path, capabilities: Capabilities) -> std::io::Result<()> {
    picket_host::paths::create_private_folder(folder)?;
    let mut added = capabilities.each().filter(|it| !Capabilities::HOOKS.has(*it));
    added.try_for_each(|it| fs::write(stamp(folder, it), "\n"))
}

fn stamp(folder: &Path, capability: Capability) -> PathBuf {
    folder.join(format!("{capability}.recorded"))
}
