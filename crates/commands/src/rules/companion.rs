//! Runs a rule's companion tests, and says why a case failed; start at [`run`].

use std::borrow::Cow;
use std::ptr;
use std::sync::Arc;

use picket_engine::{Cause, History, Match, Memory, Mode, Partition, Rulebook};
use picket_event::Event;
use picket_expr::{Dfas, Diagnostic, Facts, Search, Span, Surroundings, false_clause};
use picket_host::example_own_paths;
use picket_host::scripts::{Judge, Setting};
use picket_rules::compiled::{self, Image, RuleSet};
use picket_rules::{
    Case, CaseEvent, Companion, Condition, Detection, Expect, Problem, Rule, Sigma, Source,
};

use crate::terminal;

/// A case that did not give what it expects.
pub(crate) struct Failure {
    pub(crate) problem: Problem,
    /// The places that show why.
    pub(crate) notes: Vec<Problem>,
}

/// The cases that fail. Each starts with no history and an empty store, and no other rule takes part.
pub(crate) fn run(tests: &Companion, rule: &Rule) -> Vec<Failure> {
    let mut alone = rule.clone();
    if let Detection::Sigma(sigma) = &mut alone.detection {
        sigma.is_silent = false;
    }
    let image = compiled::compile(&[alone], Dfas::Skipped);
    let rules = RuleSet::new(Image::open(&image));
    let own_paths = &example_own_paths();
    let book = Rulebook { own_paths, ..(&rules).into() };
    let mut judge = Judge::new(book, Search::Exhaustive, Setting::default());
    let trials = tests.cases.iter().map(|case| Trial { tests, rule, case, own_paths });
    trials.filter_map(|trial| trial.run(&mut judge)).collect()
}

struct Trial<'a> {
    tests: &'a Companion,
    rule: &'a Rule,
    case: &'a Case,
    own_paths: &'a [String],
}

impl Trial<'_> {
    fn run(&self, judge: &mut Judge<'_>) -> Option<Failure> {
        let (mut history, mut matches, mut gap) = (Memory::default(), Vec::new(), None);
        let (mut unmet, mut said) = (None, None);
        judge.restart();
        for sample in &self.case.events {
            let verdict = judge.judge((&*self.in_session(&sample.event)).into(), &mut history);
            said = judge.runs().last().map(|ran| (sample, ran.output.clone())).or(said);
            if !verdict.matches.is_empty() {
                let message = super::expected::unmet(self.case, &sample.event, &verdict);
                unmet = message.map(|message| self.fail(&message, &sample.span, Vec::new()));
            }
            matches.extend(verdict.matches.into_iter().map(|found| (sample, found)));
            gap = gap.or(verdict.gaps.into_iter().next().map(|gap| (sample, gap.cause)));
        }
        let id = &self.rule.id;
        match (self.case.expect, matches.first(), gap) {
            // A match stands even if the rest of its command could not be read.
            (Expect::Match, Some(_), None | Some((_, Cause::Shell(_)))) => {
                self.enforcement(&matches).or(unmet)
            }
            (_, _, Some((sample, cause))) => {
                Some(self.fail(&cause.to_string(), &sample.span, Vec::new()))
            }
            (Expect::Match, None, None) => Some(self.fail(
                &format!("expected match for {id}"),
                &self.case.expect_span,
                match said {
                    Some((sample, output)) => vec![self.allowed(sample, &output)],
                    None => self.why_not(&mut history),
                },
            )),
            (Expect::NoMatch, Some((sample, _)), None) => {
                let notes = vec![note(&self.tests.source, "this event matches", &sample.span)];
                Some(self.fail(
                    &format!("expected no_match for {id}"),
                    &self.case.expect_span,
                    notes,
                ))
            }
            (Expect::NoMatch, None, None) => None,
        }
    }

    /// A Sigma rule's history and counts go by session, so a case has one if it names none.
    fn in_session<'e>(&self, event: &'e Event<'static>) -> Cow<'e, Event<'static>> {
        if self.rule.sigma().is_none() || !event.session_id.is_empty() {
            return Cow::Borrowed(event);
        }
        Cow::Owned(Event { session_id: "test".into(), ..event.clone() })
    }

    fn allowed(&self, sample: &CaseEvent, output: &str) -> Problem {
        let printed = match terminal::shown(output.trim_end()) {
            output if output.is_empty() => output,
            output => format!(", and prints: {output}"),
        };
        note(&self.tests.source, &format!("the script allows this event{printed}"), &sample.span)
    }

    fn enforcement(&self, matches: &[(&CaseEvent, Match<'_>)]) -> Option<Failure> {
        let got = matches.iter().any(|(_, found)| found.is_enforced());
        let want = self.case.expect_enforcement.filter(|want| *want != got)?;
        let (sample, found) = matches.iter().find(|(_, found)| found.is_enforced() == got)?;
        let reason = match (found.mode, found.obstacle) {
            (Mode::Enforce, Some(obstacle)) => obstacle.to_string(),
            (Mode::Enforce, None) if !got => found.reason(),
            (Mode::Enforce, None) => "nothing keeps this match from blocking".into(),
            _ => "the rule does not have `enforce: true`".into(),
        };
        let message = format!("enforcement match = {got}, want {want} for {}", self.rule.id);
        let notes = vec![note(&self.tests.source, &reason, &sample.span)];
        Some(self.fail(&message, &self.case.expect_span, notes))
    }

    /// Follows the rule's steps through the events, up to the first that none of the rest meets.
    fn why_not(&self, history: &mut Memory) -> Vec<Problem> {
        let is_plain = |it: &Sigma| it.behaviour.correlation.is_none() && it.on_files == [None];
        if !self.rule.sigma().is_none_or(is_plain) {
            return Vec::new();
        }
        let mut rest = &self.case.events[..];
        let session = rest.last().and_then(|last| Partition::of(&last.event));
        let denied = &session.map(|session| history.denied(session)).unwrap_or_default();
        for step in self.rule.conditions() {
            let clause = |sample: &CaseEvent| {
                // The last event is the only one that all the denials come before.
                let is_last = self.case.events.last().is_some_and(|last| ptr::eq(last, sample));
                let denied = if is_last { &denied[..] } else { &[] };
                let surroundings = Surroundings { denied, own_paths: self.own_paths };
                false_clause(&step.expr, &Facts::new(&sample.event).with(surroundings))
            };
            if let Some(place) = rest.iter().position(|sample| clause(sample).is_none()) {
                rest = &rest[place + 1..];
                continue;
            }
            let clauses = rest.iter().rev().filter_map(|sample| Some((sample, clause(sample)?)));
            return match clauses.max_by_key(|(_, clause)| clause.passed) {
                Some((sample, clause)) => vec![
                    self.rule_note("this is false", step, &clause.span),
                    note(&self.tests.source, "for this event", &sample.span),
                ],
                None => {
                    vec![self.rule_note("no event is left for this step", step, &step.expr.span)]
                }
            };
        }
        let message = match self.rule.sigma() {
            Some(_) => "the condition holds, but the rule's action comes to nothing",
            None => {
                "the steps are met, but not within the window of one agent, session and project"
            }
        };
        vec![note(&self.tests.source, message, &self.case.span)]
    }

    fn rule_note(&self, message: &str, step: &Condition, span: &Span) -> Problem {
        note(&self.rule.source, message, &step.locate(span, &self.rule.source))
    }

    fn fail(&self, message: &str, span: &Span, notes: Vec<Problem>) -> Failure {
        let (source, name) = (&self.tests.source, &self.case.name);
        let message = format!("rule tests \"{}\" case {name}: {message}", source.path.display());
        Failure { problem: note(source, &message, span), notes }
    }
}

fn note(source: &Arc<Source>, message: &str, span: &Span) -> Problem {
    let diagnostic = Diagnostic::error("test-failed", message, span.clone());
    Problem { source: Arc::clone(source), diagnostic }
}
