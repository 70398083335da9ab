//! `picket explain`: what Picket sees in an action, and what it would do; start at [`explain`].
//!
//! It shows what it was given, unmasked, to the person who gave it, and writes no file. A script
//! has no history but the event, an empty store and no host to call.

pub(crate) mod json;
mod text;

use std::io::{BufWriter, Write};
use std::path::{self, PathBuf};

use picket_agents::Agent;
use picket_engine::{Cause, Engine, Gap, Memory, Outcome, Rulebook, Verdict};
use picket_event::fixture::Form;
use picket_event::{Actor, Body, Confidence, Event, EventType, SourceType};
use picket_expr::{Facts, Search, Surroundings};
use picket_host::scripts::{Judge, Setting};
use picket_host::{Places, RuleOptions, example_own_paths};
use picket_shell::Diagnostic;
use serde_json::json;

pub(crate) use self::text::evidence;
use crate::catalog::Catalog;
use crate::{Error, Format, fixture, hooks, terminal};

/// What to explain.
#[derive(Debug)]
pub enum Input {
    Command {
        command: String,
        tool: String,
        cwd: PathBuf,
    },
    /// Events in JSON Lines, each of which is judged alone.
    Fixture(PathBuf),
}

/// The verdict is that of an enforcing hook of `agent`, which no `allow` or pause holds back.
pub fn explain(
    options: &RuleOptions,
    input: &Input,
    agent: Option<&Agent>,
    format: Format,
) -> Result<(), Error> {
    let catalog = Catalog::load(options, Places::here())?;
    let (loaded, examples) = (catalog.loaded(), example_own_paths());
    loaded.troubles.iter().try_for_each(|trouble| terminal::warn(&trouble.to_string()))?;
    if options.policy.is_none()
        && let Some(theirs) = hooks::named_policy(&hooks::installed())
        && catalog.inputs.policy.as_ref() != Some(&theirs)
    {
        let theirs = theirs.display();
        terminal::warn(&format!("your hooks go by `{theirs}`, which is not used here"))?;
    }
    let own_paths = if matches!(input, Input::Fixture(_)) { &examples } else { &loaded.own_paths };
    let book = Rulebook { own_paths, ..loaded.rulebook() };
    let mut judge = Judge::new(book, Search::Filtered, Setting::default());
    let mut thorough = Engine::new(book, Search::Exhaustive);
    let mut out = BufWriter::new(anstream::stdout().lock());
    let mut explain = |event: &Event<'_>, line: Option<usize>| {
        let asker = agent.filter(|_| event.source_agent == "unknown");
        let event = &Event {
            source_agent: asker.map_or(event.source_agent, |it| it.source_agent),
            ..event.clone()
        };
        let verdict = judge_after(&mut judge, &mut thorough, &[], event);
        let outcome = match verdict.outcome() {
            Outcome::Ask if agent.is_some_and(|agent| !agent.can_ask) => Outcome::Block,
            outcome => outcome,
        };
        let facts = Facts::new(event).with(Surroundings { denied: &[], own_paths });
        match format {
            Format::Text => text::write(&mut out, &facts, &verdict, judge.runs(), outcome, line),
            Format::Json => {
                writeln!(
                    out,
                    "{}",
                    terminal::json(&json::answer(&facts, &verdict, judge.runs(), outcome))
                )
            }
        }
    };
    match input {
        Input::Command { command, tool, cwd } => {
            let cwd =
                path::absolute(cwd).map_err(|error| Error::Usage(format!("`--cwd`: {error}")))?;
            explain(&hook_event(command, tool, &cwd.to_string_lossy()), None)?;
        }
        Input::Fixture(path) => {
            let form = |number| Form::Sketch { number };
            fixture::each_event(path, form, |event, line| Ok(explain(event, Some(line))?))?;
        }
    }
    Ok(out.flush()?)
}

/// The verdict on an event whose whole history is `earlier`. `thorough` runs every rule without the filter.
pub(crate) fn judge_after<'r>(
    judge: &mut Judge<'r>,
    thorough: &mut Engine<'r>,
    earlier: &[Event<'_>],
    event: &Event<'_>,
) -> Verdict<'r> {
    judge.restart();
    let mut history = Memory::default();
    for event in earlier {
        judge.judge(event.into(), &mut history);
    }
    let mut verdict = judge.judge(event.into(), &mut history);
    // A hook passes over a rule that can only fail. Its author wants to hear of that failure.
    let is_asked = |gap: &Gap<'_>| matches!(gap.cause, Cause::Unanswered { .. });
    let others = thorough.judge(event.into(), &mut Memory::default()).gaps;
    verdict.gaps.retain(is_asked);
    verdict.gaps.splice(..0, others.into_iter().filter(|gap| !is_asked(gap)));
    picket_host::reach::confine(&mut verdict, event);
    verdict
}

/// What either view could not read, each once.
fn unread<'f>(facts: &'f Facts<'_>) -> Vec<&'f Diagnostic> {
    let of_shell = &facts.shell().diagnostics;
    let of_effects = facts.effects().diagnostics.iter().filter(|it| !of_shell.contains(it));
    of_shell.iter().chain(of_effects).collect()
}

/// The event that a hook would make of the command.
pub(crate) fn hook_event<'a>(command: &'a str, tool: &'a str, cwd: &'a str) -> Event<'a> {
    Event {
        event_id: "explain".into(),
        event_type: EventType::CommandExec,
        source_agent: "unknown",
        source_type: SourceType::Hook,
        confidence: Confidence::Medium,
        actor: Some(Actor::Assistant),
        project_path: picket_event::text::slashed(cwd.into()),
        // One command can complete a correlation, which counts within a session.
        session_id: "explain".into(),
        tool_name: tool.into(),
        command: command.into(),
        tool_input: Body::payload(json!({ "command": command }).to_string()),
        ..Event::default()
    }
}
