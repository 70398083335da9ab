//! Finds the rules that an action matches; start at [`Engine`].

use picket_event::{Decision, Event, EventType, EventTypes, tag};
use picket_expr::{Facts, Fault, Scratch, Search, Surroundings};
use picket_rules::EnforceScope;
use picket_rules::compiled::{CompiledRule, Step};
use picket_rules::policy::{Mode, Person};
use picket_shell::Diagnostic;

use crate::correlation::{self, Present, Tally};
use crate::redaction::Erasers;
use crate::sequence::{self, Hit};
use crate::sigma::{Held, Settlement};
use crate::skill::Arrivals;
use crate::{
    Authority, Cause, Consultant, Demand, Gap, History, Match, Obstacle, Outcome, Partition,
    Rulebook, Unattended, Verdict, WaivedBy, Waiver, denied, signal,
};

/// What is asked for at once. A patch is one action, with an event for each file.
#[derive(Clone, Copy, Debug, Default)]
pub struct Action<'a> {
    pub events: &'a [Event<'a>],
    pub subject: Subject<'a>,
}

/// Who asks, as far as the host knows. It is not an input of any expression.
#[derive(Clone, Copy, Debug, Default)]
pub struct Subject<'a> {
    pub user: &'a str,
    pub email: &'a str,
    pub groups: &'a [String],
}

impl<'a> From<Option<&'a Person>> for Subject<'a> {
    fn from(person: Option<&'a Person>) -> Self {
        person
            .map(|it| Self { user: &it.name, email: &it.email, groups: &it.groups })
            .unwrap_or_default()
    }
}

impl<'a> From<&'a Event<'a>> for Action<'a> {
    fn from(event: &'a Event<'a>) -> Self {
        Self { events: std::slice::from_ref(event), ..Self::default() }
    }
}

/// The form in which a rule has seen an event.
#[derive(Clone, Copy)]
enum Seen {
    Itself,
    /// One of its file events and signals.
    Part(usize),
    /// The start of a program, as a command.
    Command,
}

/// The rules, and the memory in which one thread runs them.
#[derive(Debug)]
pub struct Engine<'r> {
    book: Rulebook<'r>,
    search: Search,
    sequences: Option<u64>,
    reads_denied: bool,
    reads_files: bool,
    /// Worked out for the first result.
    redacts: Option<bool>,
    erasers: Erasers<'r>,
    /// The semantic events that a rule is about.
    signals: EventTypes,
    /// If a rule is about skills.
    arrivals: Option<Arrivals>,
    scratch: Scratch,
}

impl<'r> Engine<'r> {
    pub fn new(book: impl Into<Rulebook<'r>>, search: Search) -> Self {
        let book = book.into();
        let (sequences, reads_denied) = (book.sequences(), book.reads_denied());
        let (reads_files, scratch) = (book.reads_files(), Scratch::default());
        let (redacts, erasers) = Default::default();
        let signals = book.signals();
        let arrivals = signals.contains(EventType::SkillAcquired).then(Arrivals::default);
        Self {
            book,
            search,
            sequences,
            reads_denied,
            reads_files,
            redacts,
            erasers,
            signals,
            arrivals,
            scratch,
        }
    }

    /// What an enforcing host should do with the action, which also enters the history.
    pub fn judge(&mut self, action: Action<'_>, history: &mut impl History) -> Verdict<'r> {
        self.judge_with(action, history, &mut Unattended)
    }

    /// The same, for a host that can run scripts or scans.
    pub fn judge_with(
        &mut self,
        action: Action<'_>,
        history: &mut impl History,
        consultant: &mut dyn Consultant,
    ) -> Verdict<'r> {
        let mut verdict = Verdict::default();
        let subject =
            if action.subject.user.is_empty() { self.book.subject() } else { action.subject };
        for (place, event) in action.events.iter().enumerate() {
            let session =
                Partition::of(event).filter(|_| self.reads_denied && !event.has_tag(tag::ROUTINE));
            let denied = session.map(|session| history.denied(session)).unwrap_or_default();
            let surroundings = Surroundings { denied: &denied, own_paths: self.book.own_paths };
            let facts = Facts::new(event).with(surroundings);
            self.examine(place, &facts, subject, history, consultant, &mut verdict);
            if EventTypes::RESULTS.contains(event.event_type)
                && !(event.command.is_empty() && event.tool_input.text.is_empty())
                && *self.redacts.get_or_insert_with(|| self.book.redacts())
            {
                verdict.secrecy.recall(event, self.book, &mut self.erasers, &mut self.scratch);
            }
            match session {
                Some(session) if event.decision == Some(Decision::Denied) => {
                    denied::note_refusal(&facts, session, history);
                }
                Some(_) if EventTypes::REQUESTS.contains(event.event_type) => history.asked(&facts),
                _ => {}
            }
            verdict.effects = facts.into_effects();
        }
        verdict.ranking = (0..verdict.matches.len()).collect();
        verdict.ranking.sort_by_key(|place| self.book.rank(verdict.matches[*place].rule));
        verdict.unverified =
            verdict.gaps.iter().map(|gap| gap.demand).fold(Demand::default(), Demand::and);
        verdict.keep_secrets(action.events);
        verdict
    }

    /// Takes the same rules as of a later moment, since exceptions expire.
    pub fn renew(&mut self, now: i64) {
        self.book.now = now;
    }

    /// Adds an action to `denied`. Only its host knows whether it was blocked in the end.
    pub fn blocked(&self, action: Action<'_>, history: &mut impl History) {
        if let Some(session) = action.events.first().and_then(Partition::of)
            && self.reads_denied
        {
            let facts: Vec<_> = action.events.iter().map(Facts::new).collect();
            let effects = facts.iter().flat_map(|facts| &facts.effects().effects);
            denied::note(action.events, effects, session, history);
        }
    }

    /// Counts an event that no rule is about, and that its source has therefore not built.
    pub fn pass_over(&self, partition: Partition<'_>, history: &mut impl History) {
        if let Some(rules) = self.sequences {
            history.update(partition, rules, false, sequence::count_event);
        }
    }

    fn examine(
        &mut self,
        place: usize,
        facts: &Facts<'_>,
        subject: Subject<'_>,
        history: &mut impl History,
        consultant: &mut dyn Consultant,
        verdict: &mut Verdict<'r>,
    ) {
        let (book, event, first) = (self.book, facts.event, verdict.matches.len());
        let is_request = can_be_stopped(event);
        let (mut hits, mut held, mut tallies) = (Vec::new(), Vec::new(), Vec::new());
        let command = event.as_command();
        let command = command.as_ref().map(|it| Facts::new(it).with(facts.surroundings()));
        let mut as_command = Vec::new();
        let mut consider = |step: Step<'r>, result: Result<(), Fault>, facts: &Facts<'_>, seen| {
            let (rule, is_sigma) = (step.rule, step.rule.action().is_some());
            let file = match seen {
                Seen::Part(number) => Some(number),
                Seen::Command if is_sigma => return,
                Seen::Command => {
                    as_command.push((rule.id(), step.number));
                    None
                }
                // To Sigma, a process's use of a file is a file event and no tool call.
                Seen::Itself if is_sigma && is_file_use(event) => return,
                Seen::Itself if as_command.contains(&(rule.id(), step.number)) => return,
                Seen::Itself => None,
            };
            // Only Sigma rules see the parts of an event, which are its files and its signals.
            if book.mode(rule) == Mode::Disabled
                || file.is_some() && !is_sigma
                || !book.reaches(rule.id(), subject, event)
            {
                return;
            } else if let Err(fault) = result {
                let (cause, matters) =
                    (Cause::Rule { rule, fault }, is_request && book.stops(rule));
                let demand =
                    if matters { book.unverified(cause.is_limit()) } else { Demand::default() };
                return verdict.gaps.push(Gap { event: place, cause, demand });
            } else if rule.is_correlation() {
                return tallies.push(Tally { rule, step: step.number, file });
            } else if is_sigma {
                return held.push(Held { rule, file, earlier: Vec::new(), is_news: true });
            }
            let obstacle = obstacle(book, step, facts);
            let found = Match { obstacle, ..Match::of(book, rule, place, facts, subject) };
            match rule.chain() {
                Some(chain) => hits.push(Hit { step: step.number, chain, found }),
                None => verdict.matches.push(found),
            }
        };
        let (search, scratch) = (self.search, &mut self.scratch);
        if let Some(command) = &command {
            book.evaluate(command, search, scratch, |step, it| {
                consider(step, it, command, Seen::Command);
            });
        }
        book.evaluate(facts, search, scratch, |step, it| consider(step, it, facts, Seen::Itself));
        let mut signals = self.arrivals.as_mut().map(|it| it.of(facts)).unwrap_or_default();
        signals.extend(signal::of(facts, self.signals));
        let mut files = if self.reads_files { facts.file_events() } else { Vec::new() };
        files.extend(signals.iter().map(Facts::new));
        let files = &files;
        for (number, file) in files.iter().enumerate() {
            book.evaluate(file, search, scratch, |step, it| {
                consider(step, it, facts, Seen::Part(number));
            });
        }
        verdict.gaps.extend(command.as_ref().and_then(|it| unread(book, place, it)));
        verdict.gaps.extend(unread(book, place, facts));
        if let Some((rules, partition)) = self.sequences.zip(Partition::of(event))
            && is_a_step(event, !hits.is_empty())
        {
            history.update(partition, rules, hits.iter().any(Hit::is_remembered), |window| {
                sequence::advance(window, event, hits, &mut verdict.matches);
            });
        }
        if !tallies.is_empty() {
            let present = Present { facts, files, subject, now: book.now };
            correlation::advance(tallies, &present, history, &mut held);
        }
        if !held.is_empty() {
            let erasers = &mut self.erasers;
            Settlement { book, place, facts, files, subject, consultant, erasers, verdict }
                .run(held);
        }
        verdict.matches[first..]
            .sort_by_key(|found| (found.rule.chain().is_some(), book.order(found.rule)));
    }
}

impl<'r> Match<'r> {
    /// A match of the action's event at `place`, which only an exception keeps from blocking.
    pub(crate) fn of(
        book: Rulebook<'r>,
        rule: CompiledRule<'r>,
        place: usize,
        facts: &Facts<'_>,
        subject: Subject<'_>,
    ) -> Self {
        let mut found = Self {
            rule,
            mode: book.mode(rule),
            required_mode: book.required_mode(rule.id()),
            required_by: book.required_by(rule.id()),
            waiver: None,
            event: place,
            is_request: can_be_stopped(facts.event),
            earlier: Vec::new(),
            confidence: facts.event.confidence,
            is_finding: true,
            obstacle: None,
            action: Outcome::Block,
            file: None,
            answer: None,
            failure: None,
            rewrite: None,
            is_applied: false,
        };
        except(book, &mut found, facts, subject);
        found
    }
}

/// A hook can stop a call. A proxy can stop whatever passes it.
fn can_be_stopped(event: &Event<'_>) -> bool {
    EventTypes::REQUESTS.contains(event.event_type) || event.source_type.holds_back()
}

fn is_file_use(event: &Event<'_>) -> bool {
    event.is_sensed() && EventTypes::REQUESTS.contains(event.event_type)
}

/// Whether the event moves sequences on. One install would otherwise push every earlier step out of
/// `within_events`, so of what is sensed, only the agent's own commands always do.
fn is_a_step(event: &Event<'_>, has_hits: bool) -> bool {
    let is_agents_command = || {
        event.event_type == EventType::ProcessExec
            && event.process().is_some_and(|it| it.parent.is_empty())
    };
    !event.is_sensed() || !event.has_tag(tag::FORESEEN) && (has_hits || is_agents_command())
}

/// Why this step's match may not block, if there is a reason.
fn obstacle(book: Rulebook<'_>, step: Step<'_>, facts: &Facts<'_>) -> Option<Obstacle> {
    if !step.reads_shell {
        return None;
    }
    match step.rule.enforce_scope() {
        EnforceScope::Static => facts.shell().dynamic.map(Obstacle::Dynamic),
        // A preview beside a real command must not excuse it, nor be blamed for it.
        EnforceScope::Match => {
            let (real, mut holds) = (facts.without_previews()?, false);
            book.evaluate(&real, Search::Filtered, &mut Scratch::default(), |other, _| {
                holds |= (other.rule.id(), other.number) == (step.rule.id(), step.number);
            });
            (!holds || real.shell().commands.is_empty()).then_some(Obstacle::Preview)
        }
    }
}

/// A policy's exception lifts the modes of those after it, and none of those before it.
fn except(book: Rulebook<'_>, found: &mut Match<'_>, facts: &Facts<'_>, subject: Subject<'_>) {
    let id = found.rule.id();
    for (whose, tier) in book.tiers() {
        let required = book.required_above(whose, id);
        if required >= found.mode.max(Mode::Ask) {
            return;
        } else if let Some(exception) = tier.policy.exception(id, facts, subject.groups, book.now) {
            if whose != Authority::User {
                (found.required_mode, found.required_by) = (required, Authority::System);
            }
            found.waiver = Some(Waiver { by: WaivedBy::Policy, reason: exception.reason.clone() });
            return;
        }
    }
}

/// One gap says that the command was not wholly seen: the one that costs most, and then a limit.
fn unread<'r>(book: Rulebook<'r>, place: usize, facts: &Facts<'_>) -> Option<Gap<'r>> {
    let gap = |problems: &[Diagnostic], reads: fn(Step<'_>) -> bool| {
        let cause =
            Cause::Shell(problems.iter().min_by_key(|it| !it.problem.is_limit())?.problem.clone());
        let demand = Some(book.unverified(cause.is_limit())).filter(|demand| {
            *demand != Demand::default()
                && EventTypes::REQUESTS.contains(facts.event.event_type)
                && book.relies_on(reads)
        });
        Some(Gap { event: place, cause, demand: demand.unwrap_or_default() })
    };
    let shell = facts.shell_if_read().and_then(|it| gap(&it.diagnostics, |it| it.reads_shell));
    let effects =
        facts.effects_if_read().and_then(|it| gap(&it.diagnostics, |it| it.reads_effects));
    shell.into_iter().chain(effects).max_by_key(|gap| (gap.demand, gap.cause.is_limit()))
}
