//! `picket rules test`: runs the rules on a file of events; start at [`test`].

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Path;

use picket_engine::{Memory, Outcome, Rulebook};
use picket_event::fixture::Form;
use picket_event::text::printable;
use picket_expr::Search;
use picket_host::scripts::{Judge, Setting};
use picket_host::{RuleOptions, example_own_paths};

use crate::catalog::{self, Catalog};
use crate::{Error, fixture};

/// What must match for the command to succeed.
#[derive(Debug, Default)]
pub struct Expectation {
    pub any: bool,
    pub none: bool,
    pub rule_ids: Vec<String>,
}

/// Prints the rule's and the event's id for each match. An event that cannot be judged ends it.
pub fn test(options: &RuleOptions, path: &Path, expectation: &Expectation) -> Result<(), Error> {
    let catalog = Catalog::load(options, catalog::for_trial(options))?;
    let (loaded, own_paths) = (catalog.loaded(), example_own_paths());
    let book = Rulebook { own_paths: &own_paths, ..loaded.rulebook() };
    let mut judge = Judge::new(book, Search::Exhaustive, Setting::default());
    let mut history = Memory::default();
    let mut missing: BTreeSet<_> = expectation.rule_ids.iter().map(String::as_str).collect();
    let (mut out, mut matches) = (io::stdout().lock(), 0);
    fixture::each_event(
        path,
        |_| Form::Record,
        |event, line| {
            let verdict = judge.judge(event.into(), &mut history);
            if let Some(gap) = verdict.gaps.first() {
                return Err(fixture::failed(line, &gap.cause.to_string()));
            }
            for found in
                verdict.matches.iter().filter(|it| it.is_finding || it.action == Outcome::Allow)
            {
                writeln!(out, "{}\t{}", found.rule.id(), printable(&event.event_id))?;
                missing.remove(found.rule.id());
                matches += 1;
            }
            Ok(())
        },
    )?;
    let unmet = if expectation.none && matches > 0 {
        format!("expected no matches, got {matches}")
    } else if expectation.any && matches == 0 {
        "no rules matched".into()
    } else if !missing.is_empty() {
        format!("expected rule(s) did not match: {}", Vec::from_iter(missing).join(", "))
    } else {
        return Ok(());
    };
    Err(Error::Failed(unmet))
}
