//! Loads a policy and rules strictly, for a person who can mend them; start at [`Catalog::read`].
//!
//! A hook makes do with what it can load. A command refuses a bad file, shows every problem at its
//! place, and neither reads nor writes the user's cache. The system's files are not this person's to
//! mend, so those are loaded as a hook loads them.

use std::collections::HashMap;

use picket_engine::Rulebook;
use picket_event::text::nearest;
use picket_expr::Dfas;
use picket_host::{Inputs, Loaded, Places, Reading, RuleOptions, Storage};
use picket_records::mask;
use picket_rules::compiled::{self, CompiledRule, Image};
use picket_rules::policy::{self, Pack};
use picket_rules::{Loading, Problem, Rule, Standing, State};

use crate::{Error, terminal};

/// A policy and the rules in some folders, compiled in memory.
pub(crate) struct Catalog {
    pub(crate) inputs: Inputs,
    pub(crate) reading: Reading,
    /// The valid ones.
    pub(crate) rules: Vec<Rule>,
    /// The policy's, and then the rule files'.
    pub(crate) problems: Vec<Problem>,
    /// The Sigma documents, each with its own problems.
    pub(crate) standings: Vec<Standing>,
    image: Vec<u8>,
    options: RuleOptions,
    places: Places,
    storage: Storage,
}

impl Catalog {
    /// The policy and the rules, unless any is bad. A Sigma document fails alone, with a warning.
    /// Other warnings are left to `rules check`.
    pub(crate) fn load(options: &RuleOptions, places: Places) -> Result<Self, Error> {
        let catalog = Self::read(options, places)?;
        catalog.refuse_bad_files()?;
        for fault in catalog.standings.iter().flat_map(Standing::faults) {
            terminal::warn(&fault.to_string())?;
        }
        Ok(catalog)
    }

    /// What is valid, and what is wrong with the rest.
    pub(crate) fn read(options: &RuleOptions, places: Places) -> Result<Self, Error> {
        if let Some(message) = flaw(options) {
            return Err(Error::Failed(message.into()));
        }
        let inputs = Inputs::of_user(options, &places);
        let reading = inputs.read(None);
        let mut problems = [&reading.policy_problems[..], &reading.listing.problems].concat();
        let Loading { rules, standings } =
            reading.listing.load_all(picket_catalog::image().as_ref(), &mut problems);
        let image = compiled::compile(&rules, Dfas::Skipped);
        let (options, storage) = (options.clone(), Storage::default());
        Ok(Self { inputs, reading, rules, problems, standings, image, options, places, storage })
    }

    pub(crate) fn refuse_bad_files(&self) -> Result<(), Error> {
        refuse(&self.problems)
    }

    pub(crate) fn refuse_bad_policy(&self) -> Result<(), Error> {
        refuse(&self.reading.policy_problems)
    }

    /// With the system's rules and policy.
    pub(crate) fn loaded(&self) -> Loaded<'_> {
        let paths = self.inputs.policy.iter().chain(&self.reading.dirs).cloned().collect();
        let (image, policy) = (Image::open(&self.image), self.reading.policy.clone());
        self.options.join(image, policy, paths, &self.places, &self.storage)
    }

    /// What a list says beside each Sigma rule in force, by its id, and the documents that are not in force.
    pub(crate) fn standings_in(&self, book: Rulebook<'_>) -> (HashMap<&str, &str>, Vec<&Standing>) {
        let is_running = |it: &&Standing| it.state == State::Loaded && book.get(&it.id).is_some();
        let (running, others): (Vec<_>, _) = self.standings.iter().partition(is_running);
        (running.into_iter().map(|it| (&*it.id, &*it.reason)).collect(), others)
    }

    /// Every error in the user's files and the system's, masked, for a page.
    pub(crate) fn errors(&self) -> Vec<String> {
        let own = self.problems.iter().filter(|it| it.is_error()).map(ToString::to_string);
        let troubles = self.loaded().troubles;
        own.chain(troubles.iter().map(ToString::to_string)).map(|it| mask(&it).into()).collect()
    }

    /// Warnings about what the policy says of rules that are not there.
    pub(crate) fn strays(&self, book: Rulebook<'_>) -> Vec<Problem> {
        if self.options.without_builtin {
            return Vec::new();
        }
        self.reading.strays(&book.rules().map(CompiledRule::id).collect::<Vec<_>>())
    }
}

/// The places for a command that tries rules. If it names some, it must give the same result on any
/// machine, so no policy takes part unless it is named too.
pub(crate) fn for_trial(options: &RuleOptions) -> Places {
    let here = Places::here();
    if options.dirs.is_empty() {
        here
    } else {
        Places { picket_home: None, system_folder: None, ..here }
    }
}

/// What makes the options useless, if anything.
pub(crate) fn flaw(options: &RuleOptions) -> Option<&'static str> {
    options.is_empty().then_some("`--no-builtin-rules` leaves no rules; add `--rules-dir`")
}

pub(crate) fn no_such_rule(book: Rulebook<'_>, id: &str) -> Error {
    let has_it = |pack: &&Pack| {
        picket_catalog::pack(**pack)
            .is_some_and(|it| it.rules().any(|it| policy::fits(id, it.id())))
    };
    if let Some(pack) = Pack::ALL.iter().find(has_it) {
        return Error::Failed(format!("`{id}` is in a pack that is off; {}", how_to_choose(*pack)));
    }
    let hint = nearest(id, book.rules().map(CompiledRule::id))
        .map_or("`picket rules list` shows them".into(), |id| format!("did you mean `{id}`?"));
    Error::Failed(format!("there is no rule `{id}`; {hint}"))
}

pub(crate) fn how_to_choose(pack: Pack) -> String {
    format!("give `--pack {pack}`, or add `packs: [{pack}]` to the policy")
}

fn refuse(problems: &[Problem]) -> Result<(), Error> {
    let mut errors = problems.iter().filter(|problem| problem.is_error()).peekable();
    if errors.peek().is_none() {
        return Ok(());
    }
    errors.try_for_each(|error| terminal::problem(error, &[]))?;
    Err(Error::Reported)
}
