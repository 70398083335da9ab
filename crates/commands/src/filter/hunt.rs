//! `--where`: an expression that is made into a rule of its own; start at [`Hunt::compile`].

use picket_engine::{Engine, Memory, Verdict};
use picket_event::Event;
use picket_expr::{Dfas, Search};
use picket_rules::compiled::{self, Image, RuleSet};
use picket_rules::{Definitions, Rule, Source};

use crate::{Error, terminal};

const KEYS: &str = "id: where\nversion: '1'\ntitle: Matches --where\nseverity: info\n";
const EXAMPLE: &str = r#"effects.exists(e, e.program == "git" && e.subcommand == "push")"#;

/// The compiled rule, if there is an expression.
#[derive(Debug, Default)]
pub(crate) struct Hunt(Vec<u8>);

/// One thread's engine for it.
pub(crate) struct Hunter<'h>(Option<Engine<'h>>);

impl Hunt {
    /// It can use the built-in definitions.
    pub(super) fn compile(expression: Option<&str>) -> Result<Self, Error> {
        let Some(expression) = expression else { return Ok(Self::default()) };
        let lines = expression.trim().split(['\n', '\r']).collect::<Vec<_>>().join("\n  ");
        let source = Source::new("--where", &format!("expr: |-\n  {lines}\n{KEYS}"));
        let (catalog, mut problems) = (picket_catalog::image(), Vec::new());
        let definitions = catalog.as_ref().map_or_else(Definitions::default, Image::definitions);
        let rule = Rule::parse(&source, &definitions, &mut problems);
        problems.iter().try_for_each(|problem| terminal::problem(problem, &[]))?;
        let unfit = || Error::Usage(format!("`--where` takes a condition such as '{EXAMPLE}'"));
        Ok(Self(compiled::compile(&[rule.ok_or_else(unfit)?], Dfas::Skipped)))
    }

    pub(crate) fn rules(&self) -> Option<RuleSet<'_>> {
        (!self.0.is_empty()).then(|| RuleSet::new(Image::open(&self.0)))
    }
}

impl<'h> Hunter<'h> {
    pub(crate) fn new(rules: Option<&'h RuleSet<'h>>) -> Self {
        Self(rules.map(|rules| Engine::new(rules, Search::Filtered)))
    }

    /// There is none without an expression.
    pub(crate) fn judge(&mut self, event: &Event<'_>) -> Option<Verdict<'h>> {
        Some(self.0.as_mut()?.judge(event.into(), &mut Memory::default()))
    }

    pub(crate) fn admits(&mut self, event: &Event<'_>) -> bool {
        self.judge(event).is_none_or(|verdict| !verdict.matches.is_empty())
    }
}
