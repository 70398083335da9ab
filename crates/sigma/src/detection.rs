//! Reads the selections and the condition of a rule or a filter; start at [`read`].

use picket_expr::{Diagnostic, Expr, ExprKind};
use picket_yaml::{Entry, Keys, NodeKind, Report, cited, error};

use crate::condition::Selections;
use crate::value::{self, joined};

/// The condition of `block`. Each of its keys is a selection, but for `condition` and the `others`.
pub(crate) fn read(
    block: Entry<'_>,
    others: &[&str],
    file: &str,
    report: &mut Report,
) -> Option<Expr> {
    let keys = Keys::open(block.node, "a detection", report)?;
    let mut selections = Selections::default();
    for entry in keys.entries().filter(|it| it.key != "condition" && !others.contains(&it.key)) {
        if entry.key == "timeframe" {
            let timeframe = error("aggregation", "a detection tests one event", entry.key_span);
            report.add(timeframe.help("count events with a `correlation` document"));
        } else {
            selections.add(entry.key, entry.key_span.clone(), selection(entry, file, report));
        }
    }
    if selections.len() == 0 {
        return report.refuse(block.error("empty-value", "needs a selection"));
    } else if selections.len() == 1 && keys.get("condition").is_none() {
        return selections.only();
    }
    let entry = keys.require("condition", report)?;
    let mut condition = |item: Entry<'_>| {
        let (text, origin) = item.located(report)?;
        let alignment = origin.align(text, file);
        let parsed = selections.condition(text, &|span| alignment.locate(span));
        parsed.map_err(|error| report.add(error)).ok()
    };
    let conditions = entry.one_or_more().into_iter().map(&mut condition);
    let conditions: Vec<_> = conditions.collect::<Option<_>>()?;
    if conditions.is_empty() {
        return report.refuse(entry.error("empty-value", "cannot be an empty list"));
    }
    for (name, span) in selections.unused() {
        let message = format!("the condition does not use {}", cited(name));
        report.add(Diagnostic::warning("unused-selection", message, span.clone()));
    }
    Some(joined(ExprKind::Or, conditions, &entry.node.span))
}

/// A map is all of its fields. A list is any of its items, which are maps or keywords.
fn selection(entry: Entry<'_>, file: &str, report: &mut Report) -> Option<Expr> {
    let mut choice = |item: Entry<'_>| match &item.node.kind {
        NodeKind::Map(pairs) if !pairs.is_empty() => {
            let tests: Vec<_> =
                pairs.iter().map(|it| value::test(it.into(), file, report)).collect();
            Some(joined(ExprKind::And, tests.into_iter().collect::<Option<_>>()?, &item.node.span))
        }
        NodeKind::Map(_) | NodeKind::Null => {
            report.refuse(item.error("empty-value", "cannot be empty"))
        }
        NodeKind::Scalar(..) => value::keywords(item, file, report),
        NodeKind::List(_) => report.refuse(item.wrong_type("a map of fields or a keyword")),
    };
    let choices: Vec<_> = entry.one_or_more().into_iter().map(&mut choice).collect();
    if choices.is_empty() {
        return report.refuse(entry.error("empty-value", "cannot be empty"));
    }
    Some(joined(ExprKind::Or, choices.into_iter().collect::<Option<_>>()?, &entry.node.span))
}
