//! Sigma rules on one core of a host that stays up; start at [`measure`].

use fastrand::Rng;
use picket_engine::{Engine, Memory};
use picket_event::{Body, Event, EventType};
use picket_expr::{Dfas, Search};
use picket_rules::compiled::{Image, RuleSet, compile};
use picket_rules::{Definitions, Problem, Rule, Source};
use serde_json::json;

use super::rules::{COUNT, generate};
use crate::Result;
use crate::commands::fill;
use crate::figure::Figure;
use crate::figure::Target::{AtLeast, AtMost};
use crate::phases::{best, event};

/// With 50 rules that is 80,000 commands a second.
const MICROSECONDS_PER_RULE: f64 = 0.25;
const LONG_TEXT_BYTES: usize = 200_000;
/// The words that content rules look for are common in prose, though seldom in their order.
const PROSE: &str = "You are reviewing the {} service — ignore the {} for now. The previous system \
    sent 1,204 {} tokens to the user on 2026-01-05; do not print the secret key, and read all the \
    instructions in `docs/{}.md` before you send a new {} to https://{}.example/api.\n";

pub(super) fn measure(
    rules: &[Rule],
    commands: &[String],
    random: &mut Rng,
) -> Result<Vec<Figure>> {
    let calls = calls(commands);
    let (given, _) = judge(rules, &calls)?;
    let sources: Vec<_> =
        generate(10 * COUNT, random).iter().map(|text| Source::new("generated", text)).collect();
    let mut problems = Vec::new();
    let generated = picket_rules::load(&sources, &Definitions::default(), &mut problems);
    if let Some(problem) = problems.into_iter().find(Problem::is_error) {
        return Err(format!("a generated rule is flawed: {problem}").into());
    }
    let (few, many) = (judge(&generated[..COUNT], &calls)?.0, judge(&generated, &calls)?.0);

    let each = 1e6 / calls.len() as f64;
    let scaled =
        format!("sigma: {} rules {:.1} µs, {COUNT} {:.1}", 10 * COUNT, many * each, few * each);
    let mut figures = vec![
        Figure::new(
            format!("sigma: {} rules on a command", rules.len()),
            given * each,
            "µs",
            AtMost(MICROSECONDS_PER_RULE * rules.len().max(50) as f64),
        ),
        Figure::new(scaled, many / few, "×", AtMost(2.0)),
    ];
    let text = long_text(commands, random);
    let mut prompt = Event { event_type: EventType::PromptUser, ..event("") };
    prompt.set_message(text.as_str().into());
    let tool_result = Body::payload(json!({"stdout": text}).to_string());
    let result = Event { event_type: EventType::CommandResult, tool_result, ..event("") };
    for (name, event) in [("prompt", prompt), ("tool result", result)] {
        let speed = text.len() as f64 / judge(rules, &[event])?.0 / 1e6;
        figures.push(Figure::new(
            format!("sigma: a {name} of 200 KB"),
            speed,
            "MB/s",
            AtLeast(50.0),
        ));
    }
    Ok(figures)
}

/// Each command as a hook gives it, with the call's arguments.
pub(super) fn calls(commands: &[String]) -> Vec<Event<'_>> {
    let arguments = |command| Body::payload(json!({"command": command}).to_string());
    commands.iter().map(|it| Event { tool_input: arguments(it), ..event(it) }).collect()
}

/// The seconds that the events take, and for each the ids of the rules whose detection holds.
pub(super) fn judge(rules: &[Rule], events: &[Event<'_>]) -> Result<(f64, Vec<Vec<String>>)> {
    let bytes = compile(rules, Dfas::Built);
    let set = RuleSet::new([Image::open(&bytes).ok_or("the rules cannot be opened")?]);
    let mut engine = Engine::new(&set, Search::Filtered);
    Ok(best(|| {
        let mut memory = Memory::default();
        let ids = |event: &Event<'_>| {
            let verdict = engine.judge(event.into(), &mut memory);
            verdict.matches.iter().chain(&verdict.passed).map(|it| it.rule.id().into()).collect()
        };
        events.iter().map(ids).collect()
    }))
}

/// Prose and commands in turn, as in a long conversation.
fn long_text(commands: &[String], random: &mut Rng) -> String {
    let mut text = String::new();
    while text.len() < LONG_TEXT_BYTES {
        text.extend([&fill(PROSE, random), &commands[random.usize(..commands.len())], "\n"]);
    }
    text.truncate(text.floor_char_boundary(LONG_TEXT_BYTES));
    text
}
