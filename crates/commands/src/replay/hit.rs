//! What each rule has made of one event; start at [`hits`].

use picket_engine::{Cause, Match, Outcome, Ruling, Verdict};
use picket_event::Field;
use picket_expr::Fault;
use picket_host::scripts::Ran;
use picket_rules::compiled::CompiledRule;

/// One rule and one event.
pub(super) struct Hit<'v, 'r> {
    pub(super) rule: CompiledRule<'r>,
    /// There is none if its condition did not hold, or could not be tested.
    pub(super) found: Option<&'v Match<'r>>,
    /// What its script printed.
    pub(super) output: String,
    pub(super) error: Option<String>,
    /// What the rule needs and the source does not have.
    pub(super) lacks: Option<&'static str>,
    /// Its script could not start or go on for that, so a fallback would say nothing of the rule.
    is_void: bool,
}

/// One for each rule that matched, failed or lacked something, in that order.
pub(super) fn hits<'v, 'r>(
    verdict: &'v Verdict<'r>,
    runs: &[Ran],
    lacks: Vec<(CompiledRule<'r>, &'static str)>,
) -> Vec<Hit<'v, 'r>> {
    let mut hits = Vec::new();
    for found in verdict.matches.iter().chain(&verdict.passed) {
        of(found.rule, &mut hits).found.get_or_insert(found);
    }
    for gap in &verdict.gaps {
        match &gap.cause {
            Cause::Rule { rule, fault: Fault::Incomplete(field) } => {
                of(*rule, &mut hits).lacks = Some(field.as_str());
            }
            Cause::Rule { rule, fault } => of(*rule, &mut hits).error = Some(fault.to_string()),
            Cause::Unanswered { rule, failure } => {
                let (hit, error) = (of(*rule, &mut hits), failure.to_string());
                match lacked(&error) {
                    Some(lacked) => (hit.lacks, hit.is_void) = (Some(lacked), true),
                    None => hit.error = Some(error),
                }
            }
            Cause::Shell(_) => {}
        }
    }
    for (rule, lacked) in lacks {
        of(rule, &mut hits).lacks.get_or_insert(lacked);
    }
    for hit in &mut hits {
        let own = runs.iter().filter(|ran| ran.rule_id == hit.rule.id());
        hit.output = own.flat_map(|ran| ran.output.lines()).collect::<Vec<_>>().join("\n");
        verdict.conceal(&mut hit.output);
        hit.error.iter_mut().for_each(|error| verdict.conceal(error));
    }
    hits
}

impl<'v> Hit<'v, '_> {
    /// What would have happened to the action if this were the only rule.
    pub(super) fn outcome(&self) -> Outcome {
        match self.found.filter(|_| !self.is_void).map(|it| (it.outcome(), it.is_finding)) {
            // A sequence or a correlation that has been reported enough.
            None | Some((Outcome::Report, false)) => Outcome::Allow,
            Some((outcome, _)) => outcome,
        }
    }

    /// Whether its condition held, and it then let the action be.
    pub(super) fn has_allowed(&self) -> bool {
        let is_allowed = |found: &Match<'_>| found.action == Outcome::Allow;
        self.found.is_some_and(is_allowed) && self.error.is_none() && !self.is_void
    }

    /// Whether it is written out. The others are only counted.
    pub(super) fn is_notable(&self) -> bool {
        self.outcome() > Outcome::Allow || self.error.is_some() || !self.output.is_empty()
    }

    /// The script's, or else the rule's own.
    pub(super) fn reason(&self) -> &str {
        let found = self.found.filter(|_| self.outcome() > Outcome::Allow);
        found.map_or("", |found| found.deny_message().unwrap_or(self.rule.title()))
    }

    /// As JSON.
    pub(super) fn chain(&self) -> Option<&'v str> {
        let answer = self.found?.answer.as_ref().filter(|it| it.ruling != Ruling::Allow);
        answer?.chain.as_deref()
    }
}

fn of<'h, 'v, 'r>(rule: CompiledRule<'r>, hits: &'h mut Vec<Hit<'v, 'r>>) -> &'h mut Hit<'v, 'r> {
    let place = hits.iter().position(|hit| hit.rule.id() == rule.id()).unwrap_or_else(|| {
        let (found, output, error, lacks, is_void) = Default::default();
        hits.push(Hit { rule, found, output, error, lacks, is_void });
        hits.len() - 1
    });
    &mut hits[place]
}

/// What a script's failure says that its host did not have.
fn lacked(error: &str) -> Option<&'static str> {
    let is_named = |field: &Field| error.ends_with(&Fault::Incomplete(*field).to_string());
    let body = [Field::Content, Field::ToolInput, Field::ToolResult].into_iter().find(is_named);
    body.map(Field::as_str).or(error.contains("no search index").then_some("search"))
}
