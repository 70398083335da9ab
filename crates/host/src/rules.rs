//! Puts together the rules and the policies that a host runs; start at [`RuleOptions::load`].

use std::cell::OnceCell;
use std::fmt;
use std::path::{self, PathBuf};

use jiff::Timestamp;
use memmap2::Mmap;
use picket_engine::{Authority, Capabilities, Rulebook, Tier};
use picket_rules::compiled::{Image, RuleSet};
use picket_rules::policy::{Pack, Policy};

use crate::cache::Manifest;
use crate::paths::{self, Unset};
use crate::{Cache, Places};

/// Which of the user's rules to run. They have no say in the system's or the fleet's.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RuleOptions {
    pub dirs: Vec<PathBuf>,
    /// Besides the policy's.
    pub packs: Vec<Pack>,
    /// It leaves the packs in.
    pub without_builtin: bool,
    /// Without one, it is the usual policy, if there is such a file.
    pub policy: Option<PathBuf>,
}

/// The bytes that [`Loaded`] rules borrow. One serves one load.
#[derive(Debug, Default)]
pub struct Storage {
    user: Bytes,
    system: Bytes,
    fleet: Bytes,
}

#[derive(Debug, Default)]
pub(crate) struct Bytes {
    pub(crate) mapped: OnceCell<Mmap>,
    pub(crate) compiled: OnceCell<Vec<u8>>,
}

/// The rules and the policies in force.
#[derive(Debug)]
pub struct Loaded<'s> {
    user: (RuleSet<'s>, Policy),
    system: Option<(RuleSet<'s>, Policy)>,
    fleet: Option<(RuleSet<'s>, Policy)>,
    /// The policy's file and the rule folders: the user's, the system's and the fleet's.
    pub paths: Vec<PathBuf>,
    /// What rules read as `own_paths`.
    pub own_paths: Vec<String>,
    /// Those that a flag or any policy has chosen.
    pub packs: Vec<Pack>,
    pub troubles: Vec<Trouble>,
    /// What the host records. At first it is what hooks do.
    pub capabilities: Capabilities,
    cache: Option<Cache>,
    is_complete: bool,
}

/// What is wrong with a policy or with some rule files, and what a host does about it.
#[derive(Debug)]
pub struct Trouble {
    pub code: &'static str,
    /// A line each, and at least one.
    pub errors: Vec<String>,
    pub remedy: &'static str,
    pub authority: Authority,
}

impl RuleOptions {
    /// The rules, from the cache if it is current. It gives what it can, whatever is wrong.
    pub fn load<'s>(&self, places: &Places, storage: &'s Storage) -> Loaded<'s> {
        self.through_cache(places, storage, true)
    }

    /// The same, but it writes nothing.
    pub fn peek<'s>(&self, places: &Places, storage: &'s Storage) -> Loaded<'s> {
        self.through_cache(places, storage, false)
    }

    fn through_cache<'s>(
        &self,
        places: &Places,
        storage: &'s Storage,
        publishes: bool,
    ) -> Loaded<'s> {
        let cache = Cache::of_user(self, places);
        let (manifest, image) =
            cache.as_ref().and_then(|it| it.load(&storage.user, publishes)).unzip();
        let mut manifest = manifest.unwrap_or_default();
        let (troubles, is_complete) = (manifest.troubles(Authority::User), !manifest.lacks_dfas);
        let paths = manifest.roots.iter().map(PathBuf::from).collect();
        let mut loaded = self.join(image, manifest.policy, paths, places, storage);
        loaded.troubles.extend(troubles);
        Loaded { cache, is_complete, ..loaded }
    }

    /// The same with the user's part already at hand: its image, its policy and their `paths`.
    pub fn join<'s>(
        &self,
        image: Option<Image<'s>>,
        policy: Policy,
        mut paths: Vec<PathBuf>,
        places: &Places,
        storage: &'s Storage,
    ) -> Loaded<'s> {
        let mut troubles = Vec::new();
        let mut held = |cache: Option<Cache>, bytes, authority| {
            let (mut manifest, image): (Manifest<'_>, _) = cache?.load(bytes, false)?;
            troubles.extend(manifest.troubles(authority));
            paths.extend(manifest.roots.iter().map(PathBuf::from));
            let rules = layers(picket_catalog::image(), &manifest.policy.packs, Some(image));
            Some((rules, manifest.policy))
        };
        let system = held(Cache::of_system(places), &storage.system, Authority::System);
        let fleet = held(Cache::of_fleet(places), &storage.fleet, Authority::Fleet);
        let of_user = [&self.packs[..], &policy.packs].concat();
        let of_others = || system.iter().chain(&fleet).flat_map(|(_, policy)| &policy.packs);
        let mut packs = Pack::ALL.to_vec();
        packs.retain(|pack| of_user.contains(pack) || of_others().any(|it| it == pack));
        let builtin = (!self.without_builtin).then(picket_catalog::image).flatten();
        Loaded {
            user: (layers(builtin, &of_user, image), policy),
            system,
            fleet,
            own_paths: places.own_paths(&paths),
            paths,
            packs,
            troubles,
            capabilities: Capabilities::HOOKS,
            cache: None,
            is_complete: true,
        }
    }

    /// Whether they leave no rule to run, whatever the usual policy says.
    pub fn is_empty(&self) -> bool {
        self.without_builtin
            && self.dirs.is_empty()
            && self.packs.is_empty()
            && self.policy.is_none()
    }

    /// With its paths [expanded](paths::expand), and why any folder has been left out.
    pub fn expanded(&self) -> (Self, Vec<Unset>) {
        let mut unset = Vec::new();
        let dirs =
            self.dirs.iter().filter_map(|dir| paths::expand(dir).map_err(|it| unset.push(it)).ok());
        // As it stands it names no file, so it is reported like any policy that is missing.
        let policy =
            self.policy.as_ref().map(|it| paths::expand(it).unwrap_or_else(|_| it.clone()));
        (Self { dirs: dirs.collect(), policy, ..self.clone() }, unset)
    }

    /// With paths that mean the same in any working folder.
    #[must_use]
    pub fn absolute(&self) -> Self {
        let mut options = self.clone();
        for path in options.policy.iter_mut().chain(&mut options.dirs) {
            *path = path::absolute(&path).unwrap_or_else(|_| path.clone());
        }
        options
    }
}

/// An operator's own rules come last, so that they can replace those of a pack too.
fn layers<'s>(builtin: Option<Image<'s>>, packs: &[Pack], own: Option<Image<'s>>) -> RuleSet<'s> {
    let chosen = Pack::ALL.iter().filter(|pack| packs.contains(pack));
    let chosen = chosen.filter_map(|pack| -> Option<Image<'s>> { picket_catalog::pack(*pack) });
    RuleSet::new(builtin.into_iter().chain(chosen).chain(own))
}

impl Loaded<'_> {
    /// Exceptions hold or not as of this moment.
    pub fn rulebook(&self) -> Rulebook<'_> {
        Rulebook {
            user: Tier { rules: &self.user.0, policy: &self.user.1 },
            system: self.system.as_ref().map(|(rules, policy)| Tier { rules, policy }),
            fleet: self.fleet.as_ref().map(|(rules, policy)| Tier { rules, policy }),
            own_paths: &self.own_paths,
            now: Timestamp::now().as_second(),
            capabilities: self.capabilities,
        }
    }

    /// Has the cache rebuilt in the background if it lacks DFAs or has shown damage. Call it once
    /// the work is done, so that the two do not compete.
    pub fn maintain(&self) {
        if let Some(cache) =
            self.cache.as_ref().filter(|_| !self.is_complete || self.user.0.is_damaged())
        {
            // Without it the next run is slower, and tries again.
            _ = cache.start_rebuild();
        }
    }
}

impl Trouble {
    /// The code for Sigma documents that have failed, or that may not mean what they say.
    pub(crate) const OF_DOCUMENTS: &str = "bad_sigma";

    /// Whether a command works on, with a warning: it is not the user's, or a document failed alone.
    pub fn is_bearable(&self) -> bool {
        self.authority != Authority::User || self.code == Self::OF_DOCUMENTS
    }
}

/// One line, with the first error.
impl fmt::Display for Trouble {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.errors.iter().take(1).try_for_each(|first| f.write_str(first))?;
        if let more @ 1.. = self.errors.len().saturating_sub(1) {
            write!(f, " (and {more} more)")?;
        }
        write!(f, "; {}", self.remedy)
    }
}
