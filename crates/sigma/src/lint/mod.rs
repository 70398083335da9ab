//! Warns of a valid document that cannot do what its author meant; start at [`document`].

mod links;
mod reach;
mod tags;

use std::collections::BTreeSet;

use picket_expr::{Diagnostic, Expr, ExprKind, Span};
use picket_yaml::{Entry, Keys, Report, cited};

pub(crate) use self::links::links;
use crate::context::{Context, Contexts};
use crate::document::Body;
use crate::{ActionKind, Document, link, value};

/// The keys that say what a rule does, so that a slip in one changes that.
const DECISIVE_KEYS: [&str; 6] =
    ["action", "level", "requires", "reason", "on_error", "on_timeout"];
/// Keys that mean something in a CEL rule or one level down, and what to write instead.
const MISPLACED_KEYS: [(&str, &str); 5] = [
    ("condition", "indent it, so that it is part of the block above"),
    ("enabled", "to switch the rule off, give its id the mode `disabled` in the policy"),
    ("enforce", "to keep the rule from blocking, write `action: report`"),
    ("severity", "a Sigma rule has a `level`"),
    ("deny_message", "a Sigma rule has a `reason`"),
];

/// Whether a warning with this code is an error to `lint` and `check`, though a host loads the rule.
pub fn is_refused(code: &str) -> bool {
    code == "unknown-modifier"
}

/// Whether a warning with this code is about style, and so only for `lint`.
pub fn is_advice(code: &str) -> bool {
    matches!(code, "missing-requires" | "missing-level" | "invalid-tag" | "not-portable")
}

pub(crate) fn document(
    document: &Document,
    body: &Body,
    keys: &Keys<'_>,
    block: Entry<'_>,
    report: &mut Report,
) {
    let (Body::Rule { behaviour, .. } | Body::Correlation { behaviour, .. }) = body else { return };
    if document.level.is_none() {
        let message = "the rule has no `level`, and so ranks with `low`";
        report.add(warning("missing-level", message, &document.id_span));
    }
    for entry in keys.entries().filter(|entry| !DECISIVE_KEYS.contains(&entry.key)) {
        let is_slip = |it: &&str| keys.get(it).is_none() && is_one_slip(entry.key, it);
        let slip =
            DECISIVE_KEYS.into_iter().find(is_slip).map(|it| format!("did you mean `{it}`?"));
        let misplaced = MISPLACED_KEYS.into_iter().find(|(key, _)| *key == entry.key);
        if let Some(help) = slip.or(misplaced.map(|(_, help)| help.into())) {
            let ignored = format!("the key {} is ignored", cited(entry.key));
            report.add(warning("unknown-key", ignored, entry.key_span).help(help));
        }
    }
    keys.get("tags")
        .into_iter()
        .flat_map(Entry::one_or_more)
        .for_each(|it| tags::check(it, report));
    let Body::Rule { contexts, condition, .. } = body else { return };
    let live = triggers(*contexts, condition, block.key_span, report);
    if let Some(entry) = keys.get("action").filter(|_| live.iter().next().is_some()) {
        action(behaviour.action.kind(), live, condition, entry, report);
    }
    let mut capabilities = live.iter().map(Context::capability);
    if let Some(needed) = capabilities.next().flatten()
        && capabilities.all(|other| other == Some(needed))
        && !document.requires.contains(&needed)
    {
        let message = format!("`requires` does not list what the rule needs: {needed}");
        report.add(warning("missing-requires", message, block.key_span));
    }
}

/// The contexts in which the condition can hold.
fn triggers(contexts: Contexts, condition: &Expr, span: &Span, report: &mut Report) -> Contexts {
    let sees_files = link::sees_files(contexts, condition);
    let tried: Vec<_> =
        contexts.iter().filter(|it| sees_files || !Contexts::FILES.has(*it)).collect();
    let can_hold = |expr: &Expr, context: &Context| reach::settled(expr, *context) != Some(false);
    let live: Vec<_> = tried.iter().copied().filter(|it| can_hold(condition, it)).collect();
    let live = Contexts::of(&live);
    let help = "no event of the rule's category has these fields and this type together";
    if live.iter().next().is_none() {
        report.add(warning("never-matches", "no event can match this rule", span).help(help));
        return live;
    }
    let mut seen = BTreeSet::new();
    for expr in condition.walk() {
        if let ExprKind::Named(name, _) = &expr.kind
            && !name.starts_with('|')
            && seen.insert(name)
            && !tried.iter().any(|context| can_hold(expr, context))
        {
            let message = format!("no event can match the selection {}", cited(name));
            report.add(warning("dead-selection", message, &expr.span).help(help));
        }
    }
    live
}

fn action(kind: ActionKind, live: Contexts, condition: &Expr, at: Entry<'_>, report: &mut Report) {
    use ActionKind as A;
    let is_search = |it: &Expr| matches!(&it.kind, ExprKind::Named(it, _) if it == value::SEARCH);
    let cause = match kind {
        A::BlockModel | A::AllowModel | A::ReplaceModel if !live.has(Context::LlmRequest) => {
            "applies only to `llm_request`, which the rule cannot match"
        }
        A::Redirect | A::Inject | A::Replace if !live.has(Context::HttpRequest) => {
            "applies only to `http_request`, which the rule cannot match"
        }
        A::Redact if !condition.walk().any(is_search) => {
            "replaces what `re` or `contains` finds, and the rule has neither"
        }
        _ => return,
    };
    report.add(warning("idle-action", format!("`{kind}` {cause}"), &at.node.span));
}

/// Whether they differ only in case, in one letter or in the order of two.
fn is_one_slip(typed: &str, meant: &str) -> bool {
    let typed = typed.to_ascii_lowercase();
    let (typed, meant) = (typed.as_bytes(), meant.as_bytes());
    let start = typed.iter().zip(meant).take_while(|(a, b)| a == b).count();
    let (mut typed, mut meant) = (&typed[start..], &meant[start..]);
    while let ([rest @ .., last], [other @ .., same]) = (typed, meant)
        && last == same
    {
        (typed, meant) = (rest, other);
    }
    typed.len().max(meant.len()) <= 1 || typed.len() == 2 && typed.iter().rev().eq(meant)
}

fn warning(code: &'static str, message: impl Into<String>, span: &Span) -> Diagnostic {
    Diagnostic::warning(code, message, span.clone())
}
