//! Loads the rules, and again whenever their files change; start at [`follow`].
//!
//! Rules borrow from what they were loaded from, so each load is a thread that owns it and runs a
//! crew of judges on it. The old crew works until the new rules are ready and known to be good: no
//! request waits for a reload, and the last good rules need no place on disk. A new bundle from
//! a fleet does not wait for the user to mend an error, and brings what a hook would use in its place.

use std::sync::{Arc, mpsc};
use std::time::{Duration, SystemTime};
use std::{fs, mem, thread};

use picket_engine::Capabilities;
use picket_host::{Loaded, Places, RuleOptions, Storage, Trouble, Watch};
use picket_records::Level;

use super::Resident;
use crate::Error;
use crate::catalog::Catalog;
use crate::terminal::count;

/// How often the files are looked at.
const POLL: Duration = Duration::from_millis(500);

/// A command whose rules are run by one crew of threads after another.
pub(crate) trait Crews: Resident {
    type Crew;

    /// What it records.
    fn capabilities(&self) -> Capabilities {
        Capabilities::HOOKS
    }

    /// Relieves the crew that is at work, in favour of one for these rules.
    fn change_crew(&self, loaded: &Loaded<'_>) -> Self::Crew;

    /// Returns once the crew has been relieved.
    fn work(&self, crew: Self::Crew, loaded: &Loaded<'_>);
}

/// Sets a crew to work, unless the user's policy or rules have an error, which it reports. From then
/// on each change to them brings a new crew.
pub(crate) fn follow(options: &RuleOptions, shared: &Arc<impl Crews>) -> Result<(), Error> {
    let Some(reloader) = Reloader::start(options, shared) else {
        // A person gets each problem at its place.
        let shown = shared.output().reports().then(|| Catalog::load(options, Places::here()).err());
        return Err(shown.flatten().unwrap_or(Error::Reported));
    };
    // The threads are never joined, since one may be stuck on a pipe that nobody reads.
    thread::spawn(move || reloader.watch());
    Ok(())
}

/// Follows the policies and rule folders.
struct Reloader<C> {
    options: RuleOptions,
    shared: Arc<C>,
    last: Load,
}

/// How one load went.
struct Load {
    watch: Watch,
    troubles: Vec<Trouble>,
    /// How many rules came into force, if any did.
    rules: Option<usize>,
    /// The text of the fleet's policy, which names its rules.
    fleet: Option<Vec<u8>>,
}

impl<C: Crews> Reloader<C> {
    fn start(options: &RuleOptions, shared: &Arc<C>) -> Option<Self> {
        let last = Load::start(options, shared, None)?;
        for trouble in &last.troubles {
            if trouble.is_bearable() || last.rules.is_some() {
                shared.output().say(Level::Warn, trouble.code, &trouble.to_string());
            } else if !shared.output().reports() {
                for error in &trouble.errors {
                    shared.output().say(Level::Error, trouble.code, error);
                }
            }
        }
        last.rules?;
        Some(Self { options: options.clone(), shared: Arc::clone(shared), last })
    }

    fn watch(mut self) -> ! {
        loop {
            thread::sleep(POLL);
            let has_changed = self.last.watch.has_changed();
            if (has_changed || self.last.watch.is_unsettled())
                && let Some(load) =
                    Load::start(&self.options, &self.shared, self.last.fleet.clone())
            {
                if has_changed || !load.errors().eq(self.last.errors()) {
                    self.report(&load);
                }
                self.last = load;
            }
        }
    }

    fn report(&self, Load { troubles, rules, .. }: &Load) {
        let output = self.shared.output();
        for trouble in troubles {
            if trouble.is_bearable() || rules.is_some() {
                output.say(Level::Warn, trouble.code, &trouble.to_string());
            } else {
                let remedy = "the last good rules and policy stay in force";
                let kept = Trouble { errors: trouble.errors.clone(), remedy, ..*trouble };
                output.say(Level::Error, kept.code, &kept.to_string());
            }
        }
        if let Some(rules) = rules {
            let message = format!("reloaded the policy and {}", count(*rules, "rule"));
            output.say(Level::Info, "rules_reloaded", &message);
        }
    }
}

impl Load {
    /// There is none if loading panicked.
    fn start(
        options: &RuleOptions,
        shared: &Arc<impl Crews>,
        last_fleet: Option<Vec<u8>>,
    ) -> Option<Self> {
        let (options, shared) = (options.clone(), Arc::clone(shared));
        let (tell, told) = mpsc::channel();
        thread::spawn(move || {
            let (places, storage, since) = (Places::here(), Storage::default(), SystemTime::now());
            let fleet = places.fleet_policy().and_then(|path| fs::read(path).ok());
            // The cache is the hooks'. Patterns that it lacks are compiled once here, when first used.
            let mut loaded = options.peek(&places, &storage);
            loaded.capabilities = shared.capabilities();
            let (watch, troubles) =
                (Watch::of(&loaded, &places, since), mem::take(&mut loaded.troubles));
            let is_due = fleet != last_fleet || troubles.iter().all(Trouble::is_bearable);
            let crew = is_due.then(|| shared.change_crew(&loaded));
            let rules = crew.as_ref().map(|_| loaded.rulebook().rules().count());
            _ = tell.send(Self { watch, troubles, rules, fleet });
            if let Some(crew) = crew {
                shared.work(crew, &loaded);
            }
        });
        told.recv().ok()
    }

    fn errors(&self) -> impl Iterator<Item = &String> {
        self.troubles.iter().flat_map(|trouble| &trouble.errors)
    }
}
