//! Turns the Sigma rules that hold for an event into matches; start at [`Settlement::run`].
//!
//! A block does not hide the other matches, as it does where the format comes from: a person who
//! lets one rule's match through must still be stopped by the next. Only scans are saved.

use picket_event::{Event, EventType, EventTypes};
use picket_expr::Facts;
use picket_rules::compiled::CompiledRule;
use picket_rules::policy::Mode;
use picket_sigma::{Action, ActionKind, Fallback, Fallbacks};

use crate::redaction::Erasers;
use crate::{
    Cause, Consultant, Demand, Failure, Gap, Match, Outcome, Relay, Request, Rewrite, Route,
    Rulebook, Ruling, Sighting, Subject, Task, Verdict,
};

/// What some source can still hold back from a model, a tool or a server.
const ON_THEIR_WAY: EventTypes = EventTypes::REQUESTS
    .union(EventTypes::RESULTS)
    .union(EventTypes::PROMPTS)
    .union(EventTypes::TRAFFIC);

/// A rule's condition has held, or a correlation is complete.
pub(crate) struct Held<'r> {
    pub(crate) rule: CompiledRule<'r>,
    /// Which file event it holds for, if not for the event itself.
    pub(crate) file: Option<usize>,
    pub(crate) earlier: Vec<Sighting>,
    pub(crate) is_news: bool,
}

/// One event's share of an action.
pub(crate) struct Settlement<'a, 'r, 'e, 'f> {
    pub(crate) book: Rulebook<'r>,
    pub(crate) place: usize,
    pub(crate) facts: &'a Facts<'e>,
    pub(crate) files: &'a [Facts<'f>],
    pub(crate) subject: Subject<'a>,
    pub(crate) consultant: &'a mut dyn Consultant,
    pub(crate) erasers: &'a mut Erasers<'r>,
    pub(crate) verdict: &'a mut Verdict<'r>,
}

impl<'r> Settlement<'_, 'r, '_, '_> {
    /// Each rule counts once for an event: for the first of its file events that comes to anything.
    pub(crate) fn run(mut self, mut held: Vec<Held<'r>>) {
        held.sort_by_cached_key(|it| self.book.rank(it.rule));
        for of_rule in held.chunk_by(|one, next| one.rule.id() == next.rule.id()) {
            let mut passed = None;
            for held in of_rule {
                let gaps = self.verdict.gaps.len();
                let mut found =
                    Match::of(self.book, held.rule, self.place, self.facts, self.subject);
                (found.earlier, found.is_finding) = (held.earlier.clone(), held.is_news);
                found.is_request = ON_THEIR_WAY.contains(self.facts.event.event_type);
                let counts = if let Some(file) = held.file.map(|place| &self.files[place]) {
                    found.file = file.file.map(|(operation, path)| (operation, path.into()));
                    self.settle(&mut found, file)
                } else {
                    self.settle(&mut found, self.facts)
                };
                found.is_finding &= found.action > Outcome::Allow;
                if counts {
                    passed = None;
                    self.verdict.matches.push(found);
                    break;
                }
                passed = passed.or(Some(found));
                if self.verdict.gaps.len() > gaps {
                    break;
                }
            }
            self.verdict.passed.extend(passed);
        }
    }

    /// Sets what the match asks for, and says whether it counts as one.
    fn settle(&mut self, found: &mut Match<'r>, facts: &Facts<'_>) -> bool {
        let Some(action) = found.rule.behaviour().map(|it| it.action) else { return true };
        let (kind, event_type) = (action.kind(), facts.event.event_type);
        let is_prompt = EventTypes::PROMPTS.contains(event_type);
        let relay = |relay| Ruling::Route(Route::Relay(relay));
        let mut parameters = None;
        let ruling = match action {
            Action::Block => Ruling::Block,
            Action::Report => Ruling::Report,
            Action::BlockModel if is_prompt => Ruling::Block,
            Action::AllowModel { models } if is_prompt && self.is_unlisted(&models) => {
                Ruling::Block
            }
            Action::Redact(redaction) => {
                parameters = Some(redaction);
                Ruling::Redact(None)
            }
            Action::Execute { script, fallbacks, redaction } => {
                parameters = Some(redaction);
                self.ask(found, Task::Execute { script: &script }, fallbacks, facts)
            }
            Action::Scan { prompt, fallbacks, redaction }
                if self.verdict.outcome() < Outcome::Block =>
            {
                parameters = Some(redaction);
                self.ask(found, Task::Scan { prompt: prompt.as_deref() }, fallbacks, facts)
            }
            Action::ReplaceModel { model, base_url, headers } => {
                relay(Relay { model, base_url, set_headers: headers, ..Relay::default() })
            }
            Action::Redirect { base_url, status_code } => {
                Ruling::Route(Route::Redirect { url: base_url, status_code })
            }
            Action::Inject { headers } => relay(Relay { set_headers: headers, ..Relay::default() }),
            Action::Replace { base_url, set_headers, delete_headers } => {
                relay(Relay { model: None, base_url, delete_headers, set_headers })
            }
            _ => Ruling::Allow,
        };
        let is_routed = match kind {
            ActionKind::ReplaceModel => is_prompt,
            _ => event_type == EventType::HttpRequest,
        };
        (found.action, found.rewrite) = match ruling {
            Ruling::Block => (Outcome::Block, None),
            Ruling::Report => (Outcome::Report, None),
            // A file event's content is a path, which cannot stand for the call's arguments.
            Ruling::Redact(Some(text)) if facts.file.is_none() => {
                (Outcome::Report, Some(Rewrite::Whole(text)))
            }
            Ruling::Redact(_) => {
                let erasure = parameters.map(|it| self.erasers.erasure(found.rule, facts, it));
                (Outcome::Report, erasure.map(Rewrite::Erase))
            }
            Ruling::Route(route) if is_routed => (Outcome::Report, Some(Rewrite::Route(route))),
            Ruling::Route(_) | Ruling::Allow => (Outcome::Allow, None),
        };
        found.action > Outcome::Allow || kind == ActionKind::Allow
    }

    /// A request that names no model is not listed. A hook's prompt mostly just does not say.
    fn is_unlisted(&mut self, models: &[String]) -> bool {
        let Event { model, event_type, .. } = self.facts.event;
        let is_listed = |source: &String| {
            self.erasers.pattern(source).is_some_and(|it| it.find_all(model).next().is_some())
        };
        (*event_type == EventType::LlmRequest || !model.is_empty()) && !models.iter().any(is_listed)
    }

    fn ask(
        &mut self,
        found: &mut Match<'r>,
        task: Task<'_>,
        fallbacks: Fallbacks,
        facts: &Facts<'_>,
    ) -> Ruling {
        let rule = found.rule;
        let failure =
            match self.consultant.answer(&Request { rule, task, facts, subject: self.subject }) {
                Ok(answer) => return found.answer.insert(answer).ruling.clone(),
                Err(failure) => failure,
            };
        let own = match failure {
            Failure::Timeout(_) => fallbacks.on_timeout,
            Failure::Error(_) => fallbacks.on_error,
        };
        let is_the_policys = own.is_none() && found.is_request && found.mode >= Mode::Ask;
        let demand = if is_the_policys { self.book.unverified(false) } else { Demand::default() };
        found.failure = Some(failure.clone());
        let cause = Cause::Unanswered { rule, failure };
        self.verdict.gaps.push(Gap { event: self.place, cause, demand });
        match own {
            None | Some(Fallback::Allow) => Ruling::Allow,
            Some(Fallback::Report) => Ruling::Report,
            Some(Fallback::Block) => Ruling::Block,
        }
    }
}
