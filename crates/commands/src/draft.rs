//! One rule file that exists only as text, as a server is given it; start at [`Draft::check`].
//!
//! It goes through what `rules check` and `explain` do, with no policy or rule of this machine's.

use std::sync::Arc;

use picket_engine::{Engine, Rulebook, Tier};
use picket_event::fixture::Form;
use picket_expr::{Dfas, Facts, Search, Surroundings};
use picket_host::example_own_paths;
use picket_host::scripts::{Judge, Setting};
use picket_rules::compiled::{self, Image, RuleSet};
use picket_rules::policy::{Mode, Placed, Policy};
use picket_rules::{Companion, Loading, Problem, Rule, Source};
use serde_json::Value;

use crate::rules::{self, companion};
use crate::{explain, fixture};

/// The paths of the two sources, as problems have them.
pub const RULE: &str = "rule";
pub const TESTS: &str = "tests";

#[derive(Debug)]
pub struct Draft {
    /// The valid ones. A Sigma file can have several.
    pub rules: Vec<Rule>,
    /// A case that fails is an error, and is followed by the places that show why.
    pub problems: Vec<Problem>,
    pub cases: usize,
    pub failed_cases: usize,
    /// What it is tried in, whatever its file says.
    pub mode: Option<Mode>,
    image: Vec<u8>,
}

/// What a draft is tried on.
#[derive(Clone, Copy, Debug)]
pub enum Sample<'a> {
    Command(&'a str),
    /// Events in JSON Lines, with the defaults of companion tests.
    Events(&'a str),
}

impl Draft {
    /// Compiles the rule, and runs its companion tests unless they are blank.
    pub fn check(yaml: &str, tests: &str) -> Self {
        let mut problems = Vec::new();
        let definitions =
            picket_catalog::image().as_ref().map(Image::definitions).unwrap_or_default();
        let Loading { rules, mut standings } =
            picket_rules::load_all(&[Source::new(RULE, yaml)], &definitions, &mut problems);
        rules::check_scripts(&mut standings);
        problems.extend(standings.iter().flat_map(rules::strictly));
        let enabled: Vec<_> = rules.iter().map(|it| Rule { enabled: true, ..it.clone() }).collect();
        let image = compiled::compile(&enabled, Dfas::Skipped);
        let mut draft = Self { rules, problems, cases: 0, failed_cases: 0, mode: None, image };
        if draft.is_valid() && !tests.trim().is_empty() {
            draft.test(&Source::new(TESTS, tests), &enabled);
        }
        draft
    }

    pub fn is_valid(&self) -> bool {
        !self.rules.is_empty() && !self.problems.iter().any(Problem::is_error)
    }

    /// What `explain --format json` says of the sample's last event, with the others as its history.
    pub fn explain(&self, sample: Sample<'_>) -> Result<Value, String> {
        let mut events = Vec::new();
        match sample {
            Sample::Command(text) => {
                events.push(explain::hook_event(text, "Bash", "/home/dev/project"));
            }
            Sample::Events(lines) => {
                for (place, line) in lines.lines().enumerate() {
                    let event =
                        fixture::read(line.as_bytes(), Form::Sketch { number: events.len() + 1 });
                    events.extend(event.map_err(|cause| format!("line {}: {cause}", place + 1))?);
                }
            }
        }
        for event in events.iter_mut().filter(|it| it.session_id.is_empty()) {
            event.session_id = "trial".into();
        }
        let (last, earlier) = events.split_last().ok_or("there is no event to try")?;
        let (set, policy, own_paths) = (self.rule_set(), self.policy(), &example_own_paths());
        let book =
            Rulebook { user: Tier { rules: &set, policy: &policy }, own_paths, ..(&set).into() };
        let mut judge = Judge::new(book, Search::Filtered, Setting::default());
        let verdict = explain::judge_after(
            &mut judge,
            &mut Engine::new(book, Search::Exhaustive),
            earlier,
            last,
        );
        let facts = Facts::new(last).with(Surroundings { denied: &[], own_paths });
        Ok(explain::json::answer(&facts, &verdict, judge.runs(), verdict.outcome()))
    }

    pub(crate) fn rule_set(&self) -> RuleSet<'_> {
        RuleSet::new(Image::open(&self.image))
    }

    /// A draft that is disabled is tried as one that monitors.
    pub(crate) fn policy(&self) -> Policy {
        let modes = self
            .mode
            .map(|mode| (Placed { text: "*".into(), span: 0..0 }, mode.max(Mode::Monitor)));
        Policy { modes: modes.into_iter().collect(), ..Policy::default() }
    }

    /// The mode is chosen apart from the file, so a case that expects a block has one to expect.
    fn test(&mut self, source: &Arc<Source>, rules: &[Rule]) {
        for tests in Companion::parse_all(source, &mut self.problems) {
            let rule = rules.iter().find(|rule| rule.id == tests.rule_id).unwrap_or(&rules[0]);
            if let Some(mismatch) = tests.mismatch(rule) {
                self.problems.push(mismatch);
                continue;
            }
            let enforce =
                rule.enforce || tests.cases.iter().any(|it| it.expect_enforcement == Some(true));
            let failures = companion::run(&tests, &Rule { enforce, ..rule.clone() });
            (self.cases, self.failed_cases) =
                (self.cases + tests.cases.len(), self.failed_cases + failures.len());
            self.problems
                .extend(failures.into_iter().flat_map(|it| [vec![it.problem], it.notes].concat()));
        }
    }
}
