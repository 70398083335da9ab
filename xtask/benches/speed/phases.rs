//! The steps from a rule's file to a verdict, each by itself and in this process.

use std::hint::black_box;
use std::path::Path;
use std::time::Instant;

use fastrand::Rng;
use picket_engine::{Engine, Memory};
use picket_event::{Event, EventType, SourceType};
use picket_expr::{Dfas, Search};
use picket_rules::compiled::{Image, RuleSet, compile};

use crate::Result;
use crate::commands::command;
use crate::figure::Figure;
use crate::figure::Target::AtMost;
use crate::history::PROJECT;
use crate::rules::PLANTED;

const RUNS: usize = 7;
const COMMANDS: usize = 10_000;

pub(crate) fn measure(folder: &Path, random: &mut Rng) -> Result<Vec<Figure>> {
    let mut problems = Vec::new();
    let (load, rules) = best(|| picket_rules::list([folder]).load(None, &mut problems));
    if let Some(problem) = problems.first() {
        return Err(format!("a generated rule is flawed: {problem}").into());
    }
    let (flatten, _) = best(|| compile(&rules, Dfas::Skipped));
    let (build, bytes) = best(|| compile(&rules, Dfas::Built));
    let (open, image) = best(|| Image::open(&bytes));
    let set = RuleSet::new(picket_catalog::image().into_iter().chain(image));

    let mut commands: Vec<_> = (1..COMMANDS).map(|_| command(random)).collect();
    commands.push(PLANTED[1].into());
    let (parse, ()) = best(|| {
        for command in &commands {
            black_box(picket_shell::commands(command, "Bash"));
        }
    });
    let events: Vec<_> = commands.iter().map(|command| event(command)).collect();
    let (judge, is_last_blocked) = best(|| {
        let (mut engine, mut memory) = (Engine::new(&set, Search::Filtered), Memory::default());
        events.iter().fold(false, |_, it| engine.judge(it.into(), &mut memory).blocking().is_some())
    });
    if !is_last_blocked {
        return Err(format!("the engine did not block `{}`", PLANTED[1]).into());
    }

    let (count, each) = (rules.len(), 1e6 / COMMANDS as f64);
    Ok(vec![
        Figure::new(format!("rules: read and check {count} files"), load * 1e3, "ms", AtMost(10.0)),
        Figure::new("rules: compile without DFAs", flatten * 1e3, "ms", AtMost(10.0)),
        Figure::new("rules: compile with DFAs", build * 1e3, "ms", AtMost(50.0)),
        Figure::new("rules: open the compiled form", open * 1e6, "µs", AtMost(30.0)),
        Figure::new("command: parse", parse * each, "µs", AtMost(8.0)),
        Figure::new("command: parse and judge", judge * each, "µs", AtMost(30.0)),
    ])
}

/// The seconds of the quickest of a few runs, which is the least disturbed, and the work's result.
pub(crate) fn best<T>(mut work: impl FnMut() -> T) -> (f64, T) {
    let mut run = || {
        let start = Instant::now();
        let result = black_box(work());
        (start.elapsed().as_secs_f64(), result)
    };
    let first = run();
    (1..RUNS).map(|_| run()).fold(first, |best, next| if next.0 < best.0 { next } else { best })
}

pub(crate) fn event(command: &str) -> Event<'_> {
    Event {
        event_type: EventType::CommandExec,
        source_agent: "claude-code",
        source_type: SourceType::Hook,
        session_id: "bench".into(),
        project_path: PROJECT.into(),
        tool_name: "Bash".into(),
        command: command.into(),
        ..Event::default()
    }
}
