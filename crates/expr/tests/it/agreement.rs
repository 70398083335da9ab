//! The compiled program against the naive evaluator.

use std::sync::{Arc, LazyLock};

use picket_effects::Effect;
use picket_event::Event;
use picket_expr::{
    Appendix, ArchivedProgram, Arena, Builder, Dfas, Evaluator, Expr, Facts, Fault, Meter, Scratch,
    Search, Surroundings, Value, naive,
};

use crate::generate::Generator;
use crate::{command, compile};

struct Compiled {
    program: Vec<u8>,
    appendix: Vec<u8>,
    conditions: usize,
}

impl Compiled {
    fn new(conditions: &[Expr], dfas: Dfas) -> Self {
        let (mut builder, mut appendix) = (Builder::default(), Appendix::default());
        let conditions = conditions.iter().map(|condition| builder.add(condition)).count();
        let program = rkyv::to_bytes::<rkyv::rancor::Error>(&builder.finish(dfas, &mut appendix));
        Self { program: program.unwrap().to_vec(), appendix: appendix.bytes().to_vec(), conditions }
    }

    fn evaluator(&self) -> Evaluator<'_> {
        let program = rkyv::access::<ArchivedProgram, rkyv::rancor::Error>(&self.program);
        Evaluator::new(program.unwrap(), &self.appendix)
    }

    /// The result of each condition that is evaluated at all.
    fn results(
        &self,
        evaluator: &Evaluator<'_>,
        event: &Event<'_>,
        search: Search,
        scratch: &mut Scratch,
    ) -> Vec<Option<Result<bool, Fault>>> {
        let mut results = vec![None; self.conditions];
        evaluator.select(&facts(event), search, scratch, Some, |number, result| {
            assert_eq!(results[number as usize].replace(result), None, "evaluated twice");
        });
        results
    }

    fn first(&self, event: &Event<'_>) -> Option<Result<bool, Fault>> {
        self.results(&self.evaluator(), event, Search::Filtered, &mut Scratch::default())[0]
    }
}

fn facts<'e>(event: &'e Event<'e>) -> Facts<'e> {
    static DENIED: LazyLock<Vec<Arc<Effect>>> = LazyLock::new(|| {
        picket_effects::effects(&command("sudo rm --force /etc/x")).effects.clone()
    });
    static OWN_PATHS: LazyLock<[String; 1]> = LazyLock::new(|| ["/etc/x".into()]);
    Facts::new(event).with(Surroundings { denied: &DENIED, own_paths: &*OWN_PATHS })
}

fn oracle(condition: &Expr, facts: &Facts<'_>) -> Result<bool, Fault> {
    let arena = Arena::new();
    naive::evaluate(condition, facts, &Meter::new(&arena)).map(|it| matches!(it, Value::Bool(true)))
}

#[test]
fn the_program_agrees_with_the_naive_evaluator() {
    let (mut scratch, mut held, mut failed, mut skipped, mut total) =
        (Scratch::default(), 0, 0, 0, 0);
    for seed in 0..120 {
        let mut generator = Generator::new(seed);
        let sources: Vec<_> =
            (0..[1, 5, 80][(seed % 3) as usize]).map(|_| generator.condition()).collect();
        let conditions: Vec<_> = sources.iter().map(|source| compile(source)).collect();
        let compiled =
            Compiled::new(&conditions, if seed % 2 == 0 { Dfas::Built } else { Dfas::Skipped });
        let evaluator = compiled.evaluator();
        for event in (0..100).map(|_| generator.event()) {
            let facts = facts(&event);
            let [filtered, exhaustive] = [Search::Filtered, Search::Exhaustive]
                .map(|search| compiled.results(&evaluator, &event, search, &mut scratch));
            for (place, condition) in conditions.iter().enumerate() {
                let (wanted, source) = (oracle(condition, &facts), &sources[place]);
                assert_eq!(exhaustive[place].unwrap_or(Ok(false)), wanted, "{source}\n{event:?}");
                // The filter may take a failure for false, and changes nothing else.
                let got = filtered[place].unwrap_or(Ok(false));
                assert!(got == wanted || wanted.is_err() && got != Ok(true), "{source}\n{event:?}");
                held += usize::from(wanted == Ok(true));
                failed += usize::from(wanted.is_err());
                skipped += usize::from(filtered[place].is_none() && exhaustive[place].is_some());
                total += 1;
            }
        }
    }
    for count in [held, failed, skipped] {
        assert!(
            count > total / 20,
            "{held} held, {failed} failed and {skipped} were skipped of {total}"
        );
    }
}

#[test]
fn a_condition_is_evaluated_only_where_its_literals_are() {
    for (source, near_miss) in [
        ("shell_commands.exists(c, c.name == 'git' && '--force' in c.argv)", "git push"),
        ("shell_commands.exists(c, c.name in ['curl', 'wget'])", "echo curl"),
        (
            "shell_commands.exists(c, c.argv.slice(1, 3).exists(a, a.matches('(?i)^--?force$')))",
            "git --forced",
        ),
        ("event.command.matches('git .* --force .*')", "git push origin"),
        ("!shell_commands.all(c, c.name != 'rm')", "rmdir a"),
        ("shell_commands.exists(c, canonical_path(c.argv[1]) == '/etc/sudoers')", "cat /etc/hosts"),
        ("event.event_type == 'file.read' || event.source_type == 'otel'", "ls"),
    ] {
        assert_eq!(
            Compiled::new(&[compile(source)], Dfas::Built).first(&command(near_miss)),
            None,
            "{source}"
        );
    }
}

#[test]
fn a_pattern_matches_whatever_became_of_its_dfa() {
    let long = format!("{} git push", "x".repeat(100_000));
    for pattern in ["git +push", "(g[a-z ]{0,30}t|[a-m][a-z ]{40}) push"] {
        let condition = compile(&format!("event.command.matches('{pattern}')"));
        let mut compiled = Compiled::new(&[condition], Dfas::Built);
        assert_eq!(compiled.first(&command(&long)), Some(Ok(true)));
        compiled.appendix.iter_mut().for_each(|byte| *byte ^= 1);
        let evaluator = compiled.evaluator();
        let results = compiled.results(
            &evaluator,
            &command("git push"),
            Search::Filtered,
            &mut Scratch::default(),
        );
        assert_eq!(results, [Some(Ok(true))]);
        assert_eq!(evaluator.is_damaged(), !compiled.appendix.is_empty());
    }
}

#[test]
fn a_costly_condition_runs_out_of_steps() {
    let long = "a".repeat(100_000);
    for test in ["lists.range(9000).all(j, j >= 0)", &format!("event.command == '{long}'")] {
        let source = format!("event.command != '' && lists.range(9000).all(i, {test})");
        let compiled = Compiled::new(&[compile(&source)], Dfas::Skipped);
        assert_eq!(compiled.first(&command(&long)), Some(Err(Fault::Budget)));
    }
}

#[test]
fn a_loop_searches_a_long_field_once_for_each_pattern() {
    let long = format!("{} b1", "a".repeat(100_000));
    let source = "lists.range(9000).all(i, event.command.matches('b[0-9]') && \
        !event.command.matches('b[a-z]'))";
    let compiled = Compiled::new(&[compile(source)], Dfas::Skipped);
    assert_eq!(compiled.first(&command(&long)), Some(Ok(true)));
}
