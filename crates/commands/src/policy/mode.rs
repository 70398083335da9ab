//! `picket rules mode`; start at [`set_mode`].

use std::io::{self, Write};
use std::path::Path;

use picket_agents::install;
use picket_engine::{Rulebook, Tier};
use picket_host::{Places, RuleOptions, paths};
use picket_rules::Source;
use picket_rules::compiled::CompiledRule;
use picket_rules::policy::{self, Mode, Policy};

use super::note;
use crate::catalog::{self, Catalog};
use crate::terminal::{self, count};
use crate::{Error, hooks};

pub(super) const EMPTY_POLICY: &str = "version: 1\n";

/// Gives a rule, or those that a pattern fits, a mode in the policy that the hooks follow, which is
/// made if they have none.
pub fn set_mode(options: &RuleOptions, ids: &str, mode: Mode, yes: bool) -> Result<(), Error> {
    let (places, hooks, mut options) = (Places::here(), hooks::installed(), options.clone());
    if options.dirs.is_empty() {
        let dirs = hooks.iter().flat_map(|hook| &hook.rules.dirs);
        options.dirs.extend(dirs.filter_map(|dir| paths::expand(dir).ok()));
    }
    options.packs.extend(hooks.iter().flat_map(|hook| &hook.rules.packs));
    if options.policy.is_none() {
        options.policy = hooks::named_policy(&hooks);
        // A new one would take the place of the last good one, and so drop every other mode.
        if let Some(gone) = options.policy.as_ref().filter(|path| !path.exists()) {
            let gone = gone.display();
            return Err(Error::Failed(format!(
                "the hooks' policy, `{gone}`, is gone; put it back, or start again with `picket init`"
            )));
        }
    }
    let path = options.policy.clone().or_else(|| places.usual_policy());
    let path =
        path.ok_or_else(|| Error::Usage("there is no home folder; give `--policy`".into()))?;
    let catalog = Catalog::read(&options, places)?;
    catalog.refuse_bad_policy()?;
    let loaded = catalog.loaded();
    let before = loaded.rulebook();
    check(before, ids, mode)?;

    let text = catalog.reading.policy_source.as_ref().map_or(EMPTY_POLICY, |it| &it.text);
    let edited = edited(&path, text, &[(ids, mode)])?;
    let policy = Policy::parse(&Source::new(&path, &edited), &mut Vec::new()).unwrap_or_default();
    let after = Rulebook { user: Tier { policy: &policy, ..before.user }, ..before };
    let modes = before.rules().map(|rule| (rule.id(), before.mode(rule), after.mode(rule)));
    let fitted: Vec<_> = modes.filter(|(id, ..)| policy::fits(ids, id)).collect();
    let (mut out, book) = (io::stdout(), before);
    for (id, before, after) in &fitted {
        match after {
            _ if before != after => writeln!(out, "{id}: {before} -> {after}")?,
            _ if *after == mode => writeln!(out, "{id}: already {after}")?,
            _ => {
                writeln!(
                    out,
                    "{id}: stays {after}, by a closer entry or {}",
                    book.required_by(id)
                )?;
            }
        }
    }
    if let loosened @ 1.. = fitted.iter().filter(|(_, before, after)| after < before).count() {
        terminal::confirm(&format!("Loosen {}?", count(loosened, "rule")), yes)?;
    }
    if edited != text {
        replace(&path, catalog.reading.policy_source.as_ref().map(|_| text), &edited)?;
        note("mode_set", &format!("{ids} set to {mode} in {}", path.display()))?;
    }
    if mode >= Mode::Ask && !hooks.iter().any(|hook| hook.enforce) {
        terminal::warn("no hook in your agents' settings enforces; `picket init` installs one")?;
    }
    Ok(())
}

/// The text of the valid policy at `path`, with these modes set.
pub(super) fn edited(path: &Path, text: &str, modes: &[(&str, Mode)]) -> Result<String, Error> {
    modes.iter().try_fold(text.to_owned(), |text, (ids, mode)| {
        let edited = policy::with_mode(&text, ids, *mode);
        edited.ok_or_else(|| uneditable(path, &format!("`{ids}: {mode}` under `modes`")))
    })
}

pub(super) fn uneditable(path: &Path, addition: &str) -> Error {
    Error::Failed(format!("cannot edit `{}`; add {addition} by hand", path.display()))
}

/// Writes the policy, unless somebody else has since the time when it held `before`.
pub(super) fn replace(path: &Path, before: Option<&str>, after: &str) -> Result<(), Error> {
    install::replace_text(path, before, after).map_err(|error| Error::Failed(error.to_string()))
}

fn check(book: Rulebook<'_>, ids: &str, mode: Mode) -> Result<(), Error> {
    let required = book.required_mode(ids);
    let problem = match book.get(ids) {
        Some(rule) if !rule.enabled() => {
            format!("`{ids}` has `enabled: false` in {}, which no mode overrides", rule.path())
        }
        Some(_) if required > mode => {
            format!("{} sets `{ids}` to {required}", book.required_by(ids))
        }
        _ if book.rules().map(CompiledRule::id).any(|id| policy::fits(ids, id)) => return Ok(()),
        _ => return Err(catalog::no_such_rule(book, ids)),
    };
    Err(Error::Failed(problem))
}
