//! Warns of a correlation or a filter that does not fit the rules that it names; see [`links`].

use picket_expr::Diagnostic;
use picket_yaml::cited;

use super::warning;
use crate::context::Contexts;
use crate::document::Body;
use crate::{Correlation, CorrelationKind, Document, Key, field};

/// `rules` are those that the document names, in its order.
pub(crate) fn links<'a>(
    document: &Document,
    rules: impl Iterator<Item = &'a Document>,
) -> Vec<Diagnostic> {
    let rules = rules.filter_map(|rule| match &rule.body {
        Some(Body::Rule { contexts, .. }) => Some((cited(&rule.id), *contexts)),
        _ => None,
    });
    let warning = |code, message: String| warning(code, message, &document.id_span);
    match &document.body {
        Some(Body::Filter { contexts, .. }) => {
            let apart = rules.filter(|(_, of_rule)| !of_rule.meets(*contexts));
            let message = |id| format!("the filter's category has no event of the rule {id}");
            apart.map(|(id, _)| warning("idle-filter", message(id))).collect()
        }
        Some(Body::Correlation { behaviour, .. }) => {
            let Some(correlation) = &behaviour.correlation else { return Vec::new() };
            let uncounted = rules.enumerate().filter_map(|(step, (id, contexts))| {
                let name = cited(lacked(correlation, step, contexts)?);
                Some(format!("no event of the rule {id} has the field {name}, so none is counted"))
            });
            let unmet = (!can_be_met(correlation)).then(|| {
                "no count meets the condition, which is tested only when an event matches".into()
            });
            uncounted.chain(unmet).map(|message| warning("never-matches", message)).collect()
        }
        _ => Vec::new(),
    }
}

/// A field that the correlation needs of this step's events, and that none of them can have.
fn lacked(correlation: &Correlation, step: usize, contexts: Contexts) -> Option<&str> {
    let keys = correlation.group_by.iter().chain(&correlation.counted);
    let mut names = keys.filter_map(|key| match key {
        Key::Field(names) => names.get(step).map(String::as_str),
        _ => None,
    });
    names
        .find(|name| field::is_known(name) && !field::carriers(&field::named(name)).meets(contexts))
}

fn can_be_met(correlation: &Correlation) -> bool {
    let rules = usize::from(correlation.rules);
    let mut counts = match correlation.kind {
        CorrelationKind::Events | CorrelationKind::Values => 1..=correlation.largest_bound() + 1,
        CorrelationKind::Rules | CorrelationKind::RulesInOrder => 1..=rules,
    };
    counts.any(|count| correlation.is_met_by(count))
}
