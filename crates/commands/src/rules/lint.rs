//! `picket rules lint`: every error, warning and piece of advice, by rule; start at [`lint`].

use std::collections::HashMap;
use std::io::{self, Write};

use picket_expr::Level;
use picket_host::RuleOptions;
use picket_rules::{Problem, Standing};
use serde_json::json;

use crate::catalog::{self, Catalog};
use crate::terminal::{self, count};
use crate::{Error, Format};

/// Reports the problems of the policy and of the rules, and runs no test. Only errors make it fail.
pub fn lint(options: &RuleOptions, format: Format) -> Result<(), Error> {
    let mut catalog = Catalog::read(options, catalog::for_trial(options))?;
    super::scripts::check(&mut catalog.standings);
    let loaded = catalog.loaded();
    let ids: HashMap<_, _> = catalog.rules.iter().map(|it| (&it.source.path, &*it.id)).collect();
    let strays = catalog.strays(loaded.rulebook());
    let of_files = catalog.problems.iter().chain(&strays);
    let of_files = of_files.map(|it| (ids.get(&it.source.path).copied().unwrap_or(""), it.clone()));
    let of_documents =
        catalog.standings.iter().flat_map(|it| strictly(it).map(|problem| (&*it.id, problem)));
    let problems: Vec<_> = of_files.chain(of_documents).collect();
    for (id, problem) in &problems {
        match format {
            Format::Text => terminal::problem(problem, &[])?,
            Format::Json => writeln!(io::stdout(), "{}", line(id, problem))?,
        }
    }
    let errors = problems.iter().filter(|(_, problem)| problem.is_error()).count();
    let warnings = count(problems.len() - errors, "warning");
    match (errors, format) {
        (0, Format::Json) => Ok(()),
        (0, Format::Text) => Ok(writeln!(io::stdout(), "no errors, {warnings}")?),
        _ => {
            Err(Error::Failed(format!("the rules have {} and {warnings}", count(errors, "error"))))
        }
    }
}

/// A document's problems, in which what a host would only warn of is an error.
pub(crate) fn strictly(standing: &Standing) -> impl Iterator<Item = Problem> {
    standing.problems.iter().cloned().map(|mut problem| {
        if picket_sigma::is_refused(problem.diagnostic.code) {
            problem.diagnostic.level = Level::Error;
        }
        problem
    })
}

fn line(rule_id: &str, problem: &Problem) -> String {
    let (diagnostic, position) = (&problem.diagnostic, problem.position());
    terminal::json(&json!({
        "rule_id": rule_id,
        "path": problem.source.path.to_string_lossy(),
        "line": position.map(|it| it.line),
        "column": position.map(|it| it.column),
        "severity": diagnostic.level.as_str(),
        "code": diagnostic.code,
        "message": diagnostic.message,
        "help": diagnostic.help,
    }))
}
