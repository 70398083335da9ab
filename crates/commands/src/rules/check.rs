//! `picket rules check`: every problem and every failing case at once; start at [`check`].

use std::collections::HashMap;
use std::io::{self, Write};

use picket_engine::{Capabilities, Rulebook};
use picket_host::RuleOptions;
use picket_rules::{Companion, Source, Standing, State};

use super::{companion, lint, scripts};
use crate::Error;
use crate::catalog::{self, Catalog};
use crate::terminal::{self, count};

/// Loads the policy and the rules, and runs their companion tests. Warnings do not make it fail.
pub fn check(options: &RuleOptions) -> Result<(), Error> {
    let mut catalog = Catalog::read(options, catalog::for_trial(options))?;
    let broken = scripts::check(&mut catalog.standings);
    let loaded = catalog.loaded();
    let book = loaded.rulebook();
    let mut by_path = HashMap::<_, Vec<_>>::new();
    catalog.rules.iter().for_each(|rule| by_path.entry(&rule.source.path).or_default().push(rule));
    let (mut problems, mut failures, mut cases) = (catalog.problems.clone(), Vec::new(), 0);
    let of_documents = catalog.standings.iter().flat_map(lint::strictly);
    problems.extend(of_documents.filter(|it| !picket_sigma::is_advice(it.diagnostic.code)));
    for file in &catalog.reading.listing.files {
        let source = file.companion.as_ref().and_then(|path| Source::read(path, &mut problems));
        let all = source.map(|source| Companion::parse_all(&source, &mut problems));
        for tests in all.unwrap_or_default() {
            let is_meant = |it: &&Standing| it.id == tests.rule_id && it.source.path == file.path;
            if let Some(standing) = catalog.standings.iter().find(is_meant)
                && (standing.state == State::Failed || broken.contains(&standing.id))
            {
                problems.push(tests.unrun(&Standing { state: State::Failed, ..standing.clone() }));
                continue;
            }
            let Some(rules) = by_path.get(&file.path) else { continue };
            let rule = rules.iter().find(|rule| rule.id == tests.rule_id).unwrap_or(&rules[0]);
            if let Some(mismatch) = tests.mismatch(rule) {
                problems.push(mismatch);
            } else {
                cases += tests.cases.len();
                failures.extend(companion::run(&tests, rule));
            }
        }
    }
    loaded.troubles.iter().try_for_each(|trouble| terminal::warn(&trouble.to_string()))?;
    problems.extend(catalog.strays(book));
    problems.iter().try_for_each(|problem| terminal::problem(problem, &[]))?;
    failures.iter().try_for_each(|failure| terminal::problem(&failure.problem, &failure.notes))?;

    let errors = problems.iter().filter(|problem| problem.is_error()).count();
    // A rule that this host would skip has been compiled and tested too.
    let compiled = Rulebook { capabilities: Capabilities::ALL, ..book }.rules().count();
    match (errors, failures.len(), compiled) {
        (0, 0, 0) => Err(Error::Failed("no rule is enabled".into())),
        (0, 0, rules) if cases == 0 => Ok(writeln!(io::stdout(), "rules ok: {rules} compiled")?),
        (0, 0, rules) => {
            Ok(writeln!(io::stdout(), "rules ok: {rules} compiled, {cases} tests passed")?)
        }
        (_, 0, _) => Err(Error::Failed(format!("the rules have {}", count(errors, "error")))),
        (0, failed, _) => {
            Err(Error::Failed(format!("{failed} of {} failed", count(cases, "test"))))
        }
        (_, failed, _) => {
            let (errors, cases) = (count(errors, "error"), count(cases, "test"));
            Err(Error::Failed(format!("the rules have {errors}, and {failed} of {cases} failed")))
        }
    }
}
