//! Has the worker parse each script, and places its problems in the YAML; start at [`check`].
//!
//! Loading a rule does not do this, since a hook loads rules too and must start no worker for it.

use std::sync::Arc;

use picket_expr::Diagnostic;
use picket_host::{paths, scripts};
use picket_rules::{Problem, Standing, State};
use picket_script::{Checked, EXECUTABLE, Worker};
use picket_sigma::{ActionKind, Capabilities, Capability, Document};
use picket_yaml::{Keys, Report};

/// Adds each script's problems to its document's. The first error is also the `reason` of a rule
/// that is loaded and has no other. It gives the ids of the rules whose script can never start.
pub(crate) fn check(standings: &mut [Standing]) -> Vec<String> {
    let is_installed = paths::sibling(EXECUTABLE).is_ok_and(|path| path.is_file());
    let (mut worker, mut broken) = (is_installed.then(scripts::worker), Vec::new());
    for of_file in standings.chunk_by_mut(|one, next| Arc::ptr_eq(&one.source, &next.source)) {
        let source = Arc::clone(&of_file[0].source);
        let documents = source.text.contains("execute").then(|| picket_sigma::read(&source.text));
        for (standing, document) in of_file.iter_mut().zip(documents.flatten().unwrap_or_default())
        {
            let Some((diagnostics, starts)) = examine(&document, worker.as_mut()) else { continue };
            broken.extend((!starts).then(|| standing.id.clone()));
            for mut diagnostic in diagnostics {
                diagnostic.span =
                    diagnostic.span.start + document.offset..diagnostic.span.end + document.offset;
                let problem = Problem { source: Arc::clone(&source), diagnostic };
                if problem.is_error()
                    && standing.state == State::Loaded
                    && standing.reason.is_empty()
                {
                    let line = problem.position().map_or(0, |it| it.line);
                    standing.reason = format!("line {line}: {}", problem.diagnostic.message);
                }
                standing.problems.push(problem);
            }
        }
    }
    broken
}

/// If the document has a script: what is wrong with it, in bytes of the document, and whether it
/// can start.
fn examine(document: &Document, worker: Option<&mut Worker>) -> Option<(Vec<Diagnostic>, bool)> {
    // Whatever is wrong with the YAML has been said.
    let said = &mut Report::default();
    let root = picket_yaml::parse(&document.text, said)?;
    let keys = Keys::open(&root, "", said)?;
    keys.get("action")?.text(said).filter(|it| *it == ActionKind::Execute.as_str())?;
    let entry = keys.get("script")?;
    let ((script, origin), key) = (entry.located(said)?, entry.key_span.clone());
    let Some(worker) = worker else {
        let message = format!("`{EXECUTABLE}` is missing, so no script can be checked or run");
        let help = "install it in the same folder as `picket`";
        return Some((vec![Diagnostic::error("no-worker", message, key).help(help)], false));
    };
    let Checked { problems, needs } = match worker.check(script) {
        Ok(checked) => checked,
        Err(failure) => {
            let message = format!("the script cannot be checked: {}", failure.message);
            return Some((vec![Diagnostic::error("script-unchecked", message, key)], false));
        }
    };
    let alignment = origin.align(script, &document.text);
    let placed = |problem: &picket_script::Problem| Diagnostic {
        span: alignment.locate(&problem.span),
        ..problem.diagnostic()
    };
    let mut diagnostics: Vec<_> = problems.iter().map(placed).collect();
    // To require what hooks do not record would have them skip the rule.
    let needs = needs.iter().filter_map(|name| Capability::parse(name));
    let needs = needs.filter(|it| Capabilities::HOOKS.has(*it));
    let needs = needs.filter(|it| !document.requires.contains(it));
    let needs = needs.map(Capability::as_str).collect::<Vec<_>>().join(", ");
    if !needs.is_empty() {
        let message = format!("`requires` does not list what the script reads: {needs}");
        diagnostics.push(Diagnostic::warning("missing-requires", message, key));
    }
    Some((diagnostics, !problems.iter().any(picket_script::Problem::stops_loading)))
}
