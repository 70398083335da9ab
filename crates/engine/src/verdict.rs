//! What was found in an action and what follows from it; start at [`Verdict`].
//!
//! The outcome is worked out when it is asked for, since a host may still waive a match: whether a
//! person has allowed it is in a file, which is worth opening only for an action that would be stopped.

use picket_event::{Confidence, words};
use picket_expr::{Fault, FileOperation};
use picket_rules::compiled::CompiledRule;
use picket_rules::policy::Mode;
use picket_sigma::ActionKind;

use crate::secrecy::Secrecy;
use crate::{Answer, Erasure, Failure, Route, Sighting};

/// What happens to an action, and why.
#[derive(Debug, Default)]
pub struct Verdict<'r> {
    /// By event; then single-event rules before sequences; then in catalog order.
    pub matches: Vec<Match<'r>>,
    /// Sigma rules whose condition held and that came to nothing, such as a script that allowed the
    /// action. They are only there to be explained.
    pub passed: Vec<Match<'r>>,
    /// What could not be judged. It takes nothing away from a match.
    pub gaps: Vec<Gap<'r>>,
    /// What `on_error` makes of the gaps, and of any failure that the host adds.
    pub unverified: Demand,
    /// Those of the action's last event, if a rule has had them worked out.
    pub effects: Option<picket_effects::Effects>,
    /// Places in `matches`: the most severe first, then Sigma's by id, then in catalog order.
    pub(crate) ranking: Vec<usize>,
    pub(crate) secrecy: Secrecy,
}

words! {
    /// What happens to an action, mildest first.
    #[derive(Default)]
    pub enum Outcome {
        #[default]
        Allow = "allow",
        Report = "report",
        Ask = "ask",
        Block = "block",
    }
}

/// What the policies ask for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Demand {
    pub wanted: Outcome,
    /// The system's part of it, which the user cannot waive.
    pub required: Outcome,
}

/// A rule matched.
#[derive(Debug)]
pub struct Match<'r> {
    pub rule: CompiledRule<'r>,
    pub mode: Mode,
    /// The mode that is left if it is waived.
    pub required_mode: Mode,
    pub required_by: crate::Authority,
    pub waiver: Option<Waiver>,
    /// The place in the action of the event that matched, or that completed the sequence.
    pub event: usize,
    /// Whether that event can still be stopped: a call, or for a Sigma rule also a prompt, a result
    /// or traffic. A source that cannot says so with [`Verdict::cannot_stop`].
    pub is_request: bool,
    /// The sequence's other events, in order.
    pub earlier: Vec<Sighting>,
    /// The weakest among the events.
    pub confidence: Confidence,
    /// False for a sequence that has been reported enough. It blocks all the same.
    pub is_finding: bool,
    /// Why it may not block, whatever the mode.
    pub obstacle: Option<Obstacle>,
    /// The most that it asks for, whatever the mode: a block, or what a Sigma rule's action came to.
    pub action: Outcome,
    /// The file event that matched, if it was not the event itself.
    pub file: Option<(FileOperation, String)>,
    /// What the rule's script or scan said.
    pub answer: Option<Answer>,
    /// Why it said nothing.
    pub failure: Option<Failure>,
    /// What it would change. To [`outcome`](Self::outcome), that is a report.
    pub rewrite: Option<Rewrite>,
    /// The source sets this once it has stopped or changed the action as the match asks.
    pub is_applied: bool,
}

/// A change that one match asks for. [`Verdict::redactor`] and [`Verdict::route`] add them up.
#[derive(Clone, Debug, PartialEq)]
pub enum Rewrite {
    Erase(Erasure),
    /// A script's text in place of the whole content.
    Whole(String),
    Route(Route),
}

/// Somebody has said that a match need not stop its action.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Waiver {
    pub by: WaivedBy,
    /// Empty means none.
    pub reason: String,
}

words! {
    /// Where a [`Waiver`] comes from.
    pub enum WaivedBy {
        Policy = "policy",
        Allow = "allow",
        Pause = "pause",
    }
}

/// Why a match may not block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Obstacle {
    #[error("the command has {0}, and the rule blocks only static commands")]
    Dynamic(&'static str),
    #[error("the command only shows what it would do")]
    Preview,
}

/// Part of an action that went unverified.
#[derive(Debug)]
pub struct Gap<'r> {
    /// The place of the event in the action.
    pub event: usize,
    pub cause: Cause<'r>,
    /// Nothing, unless a rule that could have stopped the action was left in the dark.
    pub demand: Demand,
}

/// Why something went unverified. No message quotes the event.
#[derive(Debug, thiserror::Error)]
pub enum Cause<'r> {
    #[error("rule `{}` could not be evaluated: {fault}", rule.id())]
    Rule { rule: CompiledRule<'r>, fault: Fault },
    #[error("rule `{}` got no answer: {failure}", rule.id())]
    Unanswered { rule: CompiledRule<'r>, failure: Failure },
    #[error("part of the command could not be read: {0}")]
    Shell(picket_shell::Problem),
}

impl<'r> Verdict<'r> {
    pub fn outcome(&self) -> Outcome {
        self.matches.iter().map(Match::outcome).fold(self.unverified.wanted, Ord::max)
    }

    /// The match that is named for a block or a question: the most severe, and then the first in
    /// the catalog. There is none if the outcome is that of an unverified action.
    pub fn stopping(&self) -> Option<&Match<'r>> {
        let outcome = Some(self.outcome()).filter(|outcome| *outcome >= Outcome::Ask)?;
        self.ranked().find(|found| found.outcome() == outcome)
    }

    /// The same, if the action is blocked.
    pub fn blocking(&self) -> Option<&Match<'r>> {
        self.stopping().filter(|found| found.outcome() == Outcome::Block)
    }

    /// The source cannot hold this action back, so whatever would stop it is a report.
    pub fn cannot_stop(&mut self) {
        self.matches.iter_mut().for_each(|found| found.is_request = false);
        self.unverified = Demand::default();
    }

    /// Those that are in force, in the order of evaluation.
    pub(crate) fn rewrites(&self) -> impl Iterator<Item = (&Match<'r>, &Rewrite)> {
        self.ranked().filter_map(|found| Some((found, found.rewrite_in_force()?)))
    }

    fn ranked(&self) -> impl Iterator<Item = &Match<'r>> {
        self.ranking.iter().map(|place| &self.matches[*place])
    }
}

impl Demand {
    /// The stricter of each part.
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        Self { wanted: self.wanted.max(other.wanted), required: self.required.max(other.required) }
    }
}

impl Match<'_> {
    /// What would happen to its action if it were the only match.
    pub fn outcome(&self) -> Outcome {
        self.outcome_in(self.mode_left())
    }

    /// Its rewrite, unless it is only monitored or has found nothing to redact. Nobody can be asked
    /// about one, so `ask` applies it.
    pub fn rewrite_in_force(&self) -> Option<&Rewrite> {
        let is_idle = |it: &Rewrite| matches!(it, Rewrite::Erase(it) if it.patterns.is_empty());
        self.rewrite.as_ref().filter(|it| self.mode_left() >= Mode::Ask && !is_idle(it))
    }

    /// What a Sigma rule came to, whatever its mode, if that is more than a report.
    pub fn measure(&self) -> Option<&'static str> {
        self.rule.action()?;
        match &self.rewrite {
            Some(Rewrite::Erase(_) | Rewrite::Whole(_)) => Some("redact"),
            Some(Rewrite::Route(Route::Redirect { .. })) => Some("redirect"),
            Some(Rewrite::Route(Route::Relay(_))) => Some("relay"),
            None => (self.action == Outcome::Block).then_some("block"),
        }
    }

    /// Why its rule's `on_error` or `on_timeout` had to decide. It names the rule and may quote the
    /// action, so it is for a person or a calling program, never for a model.
    pub fn failure_message(&self) -> Option<String> {
        let what = if self.rule.action()? == ActionKind::Scan { "scan" } else { "execute script" };
        Some(format!("{what} failed (rule {}): {}", self.rule.id(), self.failure.as_ref()?))
    }

    /// The same, if it were waived.
    pub fn required_outcome(&self) -> Outcome {
        self.outcome_in(self.required_mode)
    }

    /// Whether it would stop its action but for a waiver.
    pub fn is_let_through(&self) -> bool {
        self.outcome() < Outcome::Ask && self.outcome_in(self.mode) >= Outcome::Ask
    }

    /// Why it has that outcome, as a clause.
    pub fn reason(&self) -> String {
        let noted = |text: &str, note: &str| match note {
            "" => text.to_owned(),
            _ => format!("{text} ({note})"),
        };
        let is_required =
            self.outcome() >= Outcome::Ask && self.outcome() == self.required_outcome();
        match (&self.waiver, self.obstacle) {
            _ if is_required => {
                format!("{} sets the mode {}", self.required_by, self.required_mode)
            }
            (Some(Waiver { by: WaivedBy::Pause, .. }), _) => "Picket is paused".into(),
            (Some(Waiver { by: WaivedBy::Allow, reason }), _) => noted("it was allowed", reason),
            (Some(Waiver { reason, .. }), _) => noted("the policy has an exception", reason),
            _ if self.rewrite.is_some() && self.mode < Mode::Ask => {
                format!("the rule's mode is {}", self.mode)
            }
            _ if self.is_applied && matches!(self.rewrite, Some(Rewrite::Route(_))) => {
                "the rule changes where or how the request is sent".into()
            }
            _ if self.measure() == Some("redact") => match self.rewrite_in_force() {
                None => "it has found no text to redact",
                Some(_) if self.is_applied => "the rule redacts",
                Some(_) => {
                    "it redacts, which a hook can do only to a result, and not in every agent"
                }
            }
            .into(),
            _ if self.action < Outcome::Block => match self.rule.action() {
                Some(kind @ (ActionKind::Execute | ActionKind::Scan)) if self.answer.is_none() => {
                    format!("its action `{kind}` gave no answer")
                }
                Some(ActionKind::Report | ActionKind::Allow) | None => {
                    format!("the rule's action is `{}`", self.action)
                }
                Some(kind) => format!("its action `{kind}` comes to `{}` here", self.action),
            },
            _ if !self.is_request && self.rule.action().is_some() => {
                "this agent's hook cannot stop it".into()
            }
            _ if !self.is_request => "no hook can stop this kind of event".into(),
            (None, Some(obstacle)) if self.mode >= Mode::Ask => {
                format!("{obstacle}; see `enforce_scope`")
            }
            _ => noted(
                &format!("the rule's mode is {}", self.mode),
                &self.failure_message().unwrap_or_default(),
            ),
        }
    }

    /// Whether its mode and its scope let it block an action that has not run yet.
    pub fn is_enforced(&self) -> bool {
        self.mode == Mode::Enforce && self.obstacle.is_none() && self.action == Outcome::Block
    }

    /// What the model is told if it blocks, unless that is left to the host. It is never a scan's
    /// reason, which may repeat what was blocked.
    pub fn deny_message(&self) -> Option<&str> {
        let answer = self.answer.as_ref().filter(|_| self.rule.action() != Some(ActionKind::Scan));
        let answered = answer.and_then(|answer| answer.reason.as_deref());
        answered.or(self.rule.deny_message())
    }

    fn mode_left(&self) -> Mode {
        if self.waiver.is_some() { self.required_mode } else { self.mode }
    }

    fn outcome_in(&self, mode: Mode) -> Outcome {
        self.action.min(match mode {
            _ if !self.is_request || self.obstacle.is_some() => Outcome::Report,
            Mode::Disabled | Mode::Monitor => Outcome::Report,
            Mode::Ask => Outcome::Ask,
            Mode::Enforce => Outcome::Block,
        })
    }
}

impl Cause<'_> {
    /// Names the cause for programs.
    pub fn code(&self) -> &'static str {
        match (self, self.is_limit()) {
            (Self::Rule { .. }, true) => "rule_limit",
            (Self::Rule { .. }, false) => "rule_error",
            (Self::Unanswered { failure: Failure::Timeout(_), .. }, _) => "rule_timeout",
            (Self::Unanswered { .. }, _) => "rule_unanswered",
            (Self::Shell(_), true) => "shell_limit",
            (Self::Shell(_), false) => "shell_unread",
        }
    }

    pub(crate) fn is_limit(&self) -> bool {
        match self {
            Self::Rule { fault, .. } => *fault == Fault::Budget,
            Self::Unanswered { .. } => false,
            Self::Shell(problem) => problem.is_limit(),
        }
    }
}
