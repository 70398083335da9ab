//! Tells a host that stays running when to load its rules again; start at [`Watch`].
//!
//! It compares stamps. Notifications would be quicker, but each system has its own, and they miss
//! network folders and the swapped links that mounted configuration is made of.

use std::path::PathBuf;
use std::time::SystemTime;

use crate::stamp::Stamp;
use crate::{Loaded, Places};

/// The policies and rule files that some rules were loaded from, as they were then.
#[derive(Debug)]
pub struct Watch {
    paths: Vec<PathBuf>,
    stamp: Stamp,
}

impl Watch {
    /// `since` is when the loading began.
    pub fn of(loaded: &Loaded<'_>, places: &Places, since: SystemTime) -> Self {
        // To list a file is to watch its folder, and Picket itself writes to these two.
        let policies = [places.usual_policy(), places.fleet_policy()];
        let mut paths = loaded.paths.clone();
        paths.retain(|path| !policies.iter().flatten().any(|policy| policy == path));
        let listing = picket_rules::list(&paths);
        // A policy that is not there yet comes into force when it appears.
        paths.extend(policies.into_iter().flatten().chain(places.system_folder.clone()));
        paths.extend(listing.folders);
        paths.extend(listing.files.into_iter().map(|file| file.path));
        paths.extend(listing.definitions.into_iter().flatten());
        paths.extend(listing.problems.iter().map(|problem| problem.source.path.clone()));
        Self { stamp: Stamp::of(&paths, since), paths }
    }

    /// Whether a file has been changed, added or removed.
    pub fn has_changed(&self) -> bool {
        Stamp::of(&self.paths, SystemTime::UNIX_EPOCH).digest != self.stamp.digest
    }

    /// Whether the files were being written as they were loaded, so that a change may not show.
    pub fn is_unsettled(&self) -> bool {
        !self.stamp.unsettled_for.is_zero()
    }
}
