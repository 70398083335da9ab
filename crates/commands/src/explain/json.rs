//! An explanation for a program; see [`answer`].

use picket_engine::{Cause, Match, Outcome, Ruling, Verdict};
use picket_expr::{Facts, List, Member, Value};
use picket_host::scripts::Ran;
use serde_json::{Value as Json, json};

use crate::script;

/// Of each list in an effect. A call's every effect repeats its words, so all would be quadratic.
const SHOWN_ITEMS: usize = 64;

pub(crate) fn answer(
    facts: &Facts<'_>,
    verdict: &Verdict<'_>,
    runs: &[Ran],
    outcome: Outcome,
) -> Json {
    let shell = facts.shell();
    let unread =
        super::unread(facts).into_iter().map(|it| Cause::Shell(it.problem.clone()).to_string());
    let faults = verdict.gaps.iter().filter(|gap| !matches!(gap.cause, Cause::Shell(_)));
    let matched = |found: &Match<'_>| {
        let mut line = json!({
            "rule_id": found.rule.id(),
            "severity": found.rule.severity().as_str(),
            "mode": found.mode.as_str(),
            "enforceable": found.obstacle.is_none(),
            "excepted": found.waiver.is_some(),
        });
        if let Some(action) = found.rule.action() {
            line["action"] = action.as_str().into();
            line["outcome"] = found.outcome().as_str().into();
        }
        if let Some(ran) = runs.iter().rfind(|ran| ran.rule_id == found.rule.id()) {
            line["script"] = scripted(found, ran);
        }
        line
    };
    let mut answer = json!({
        "shell_commands": as_json(Value::List(List::Commands(&shell.commands))),
        "effects": List::Effects(&facts.effects().effects).iter().map(|it| effect(it, false)).collect::<Json>(),
        "diagnostics": unread.chain(faults.map(|gap| gap.cause.to_string())).collect::<Json>(),
        "static": shell.is_static(),
        "matches": verdict.matches.iter().chain(&verdict.passed).map(matched).collect::<Json>(),
        "verdict": outcome.as_str(),
    });
    if let Some(redacted) = verdict.redacted(0, facts) {
        answer["redacted"] = redacted.into();
    }
    answer
}

fn scripted(found: &Match<'_>, ran: &Ran) -> Json {
    let answer = found.answer.as_ref();
    json!({
        "ruling": answer.map(|it| script::ruling(&it.ruling)),
        "reason": answer.filter(|it| it.ruling != Ruling::Allow).and(found.deny_message()),
        "chain": answer.and_then(|it| it.chain.as_ref()?.parse::<Json>().ok()),
        "output": ran.output,
        "error": ran.failure.as_ref().map(ToString::to_string),
    })
}

/// One that feeds another is shown without its lists, which are in its own entry.
fn effect(value: Value<'_>, is_feeder: bool) -> Json {
    let Value::Record(record) = value else { return as_json(value) };
    let member = |member: &Member| {
        let value = match record.get(*member)? {
            Value::List(_) if is_feeder => return None,
            Value::List(items) => {
                items.iter().take(SHOWN_ITEMS).map(|it| effect(it, true)).collect()
            }
            value => as_json(value),
        };
        Some((member.as_str(), value))
    };
    record.shape().members().iter().filter_map(member).collect()
}

/// Goes by the members that rules can read, so that none is left out.
fn as_json(value: Value<'_>) -> Json {
    match value {
        Value::Bool(truth) => truth.into(),
        Value::Int(number) => number.into(),
        Value::Text(text) => text.into(),
        Value::List(items) => items.iter().map(as_json).collect(),
        Value::Record(record) => {
            let members = record.shape().members().iter();
            members.filter_map(|it| Some((it.as_str(), as_json(record.get(*it)?)))).collect()
        }
        _ => Json::Null,
    }
}
