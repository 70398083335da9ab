//! Judges an action that a proxy holds, and accounts for it; start at [`Guard`].

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use picket_agents::Unreadable;
use picket_engine::{
    Action, Answer, Consultant, Engine, Failure, History, Match, Memory, Outcome, Request,
    Rulebook, Verdict,
};
use picket_event::{Event, EventType, EventTypes, SourceType};
use picket_expr::Search;
use picket_history::{Entry, GrantFile, Journal, Log, Observed, Trail};
use picket_host::outbox::Outbox;
use picket_host::records::{self, RecordOptions};
use picket_host::scripts::{Judge, Lasting, Setting};
use picket_host::{Flags, RuleOptions, waive};
use picket_records::{
    Diagnostic, Encoder, Enforcement, Level, Outcome as Decision, mask, timestamp,
};

use crate::prompt::Known;
use crate::{Origin, Recent, calls};

/// What is remembered of the messages that have been judged.
const KNOWN_BYTES: usize = 16 << 20;
const UNVERIFIED: &str =
    "This could not be checked, and the policy does not let it pass unchecked.";
const BLOCKED: &str =
    "A security rule has stopped this. Do not retry or attempt an equivalent action.";
const WRITES_BACK: &str = "This call would write a placeholder over the real value that it hides. \
                           Leave that value as it is, and change only the text around it.";

/// What all the guards of a process share.
#[derive(Debug)]
pub struct Ledger {
    pub encoder: Encoder,
    options: RecordOptions,
    pub(crate) picket_home: PathBuf,
    pub outbox: Outbox,
    source: SourceType,
    /// The flags by which `picket why` finds the rules.
    arguments: Vec<String>,
    sequences: Mutex<Memory>,
    pub(crate) known: Mutex<Recent<Known>>,
    /// Nobody else knows it, so nobody can make two messages that pass for each other.
    secret: u64,
}

/// Takes what a guard has to tell.
pub trait Witness {
    fn records(&mut self) -> &mut Vec<u8>;
    fn finding(&mut self, found: &Match<'_>, event: &Event<'_>);
    fn diagnostic(&mut self, diagnostic: &Diagnostic<'_>);
    /// Writes out all that it has been told.
    fn flush(&mut self);
}

/// One thread's engine, scripts and output.
pub struct Guard<'r> {
    pub(crate) ledger: &'r Ledger,
    pub(crate) book: Rulebook<'r>,
    /// It differs for each load of the rules, which therefore judges everything anew.
    pub(crate) seed: u64,
    /// Whether a rule could change or stop the words of an answer.
    pub(crate) watches_answers: bool,
    judge: Judge<'r>,
    previews: Engine<'r>,
    /// The hooks' own, for what is sensed below them.
    journal: Journal,
    witness: Box<dyn Witness + 'r>,
}

/// Why something is not passed on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stop {
    /// Empty if no rule is the cause.
    pub rule_id: String,
    /// For a person or a calling program.
    pub message: String,
    /// For a model, which is given no rule's name.
    pub told: String,
}

impl Ledger {
    pub fn new(
        source: SourceType,
        picket_home: &Path,
        rules: &RuleOptions,
        options: &RecordOptions,
    ) -> Self {
        Self {
            encoder: options.encoder(),
            options: options.clone(),
            picket_home: picket_home.into(),
            outbox: Outbox::in_folder(picket_home),
            source,
            arguments: Flags { rules: rules.absolute(), ..Flags::default() }.arguments(),
            sequences: Mutex::default(),
            known: Mutex::new(Recent::new(KNOWN_BYTES)),
            secret: RandomState::new().hash_one(()),
        }
    }
}

impl<'r> Guard<'r> {
    /// `load` counts the loads of the rules.
    pub fn new(
        ledger: &'r Ledger,
        book: Rulebook<'r>,
        load: u64,
        witness: impl Witness + 'r,
    ) -> Self {
        let hooks = ledger.picket_home.join("sessions");
        // Only a run knows the hooks' sessions. In their logs another proxy would double each call.
        let is_joined = ledger.source == SourceType::Probe;
        let lasting = Lasting {
            own: if is_joined { hooks.clone() } else { hooks.join(ledger.source.as_str()) },
            hooks: hooks.clone(),
            always_logs: true,
            outbox: Some(ledger.outbox.clone()),
        };
        let setting = Setting {
            lasting: Some(lasting),
            hosts: None,
            keeps_bodies: false,
            ..Setting::default()
        };
        let of_models = if is_joined { SourceType::Mitm } else { ledger.source };
        let is_read = book.event_types(of_models).contains(EventType::LlmResponse);
        Self {
            ledger,
            book,
            seed: ledger.secret.wrapping_add(load),
            watches_answers: is_read && book.can_stop(),
            judge: Judge::new(book, Search::Filtered, setting),
            previews: Engine::new(book, Search::Filtered),
            journal: Journal::new(hooks),
            witness: Box::new(witness),
        }
    }

    /// Runs a job as of the time `now`, and writes its records.
    pub fn serve<T>(&mut self, now: i64, job: impl FnOnce(&mut Self) -> T) -> T {
        self.book.now = now;
        self.judge.renew(now);
        self.previews.renew(now);
        let done = job(self);
        for (code, message) in self.judge.take_troubles() {
            self.warn(code, &message);
        }
        self.witness.flush();
        done
    }

    /// Records that something cannot be inspected, and follows the policy.
    pub fn unverified(
        &mut self,
        origin: &Origin,
        code: &str,
        cause: &str,
        is_limit: bool,
    ) -> Result<(), Stop> {
        let event = origin.event(self.run_id());
        self.diagnose(code, cause, &event, true);
        let mut verdict = Verdict::default();
        verdict.unverified = self.book.unverified(is_limit);
        self.waive(&mut verdict, std::slice::from_ref(&event));
        let Some(stop) = stop(&verdict) else { return Ok(()) };
        self.log(&event, vec![blocked(format!("unverified: {}", mask(cause)), &event)]);
        Err(stop.because(cause))
    }

    pub(crate) fn emits_events(&self) -> bool {
        self.ledger.options.emit.events
    }

    pub fn run_id(&self) -> &'r str {
        self.ledger.encoder.run.id()
    }

    /// The verdict, with what a person has allowed. It enters every history, and is yet to be recorded.
    pub(crate) fn judge(&mut self, origin: &Origin, events: &[Event<'_>]) -> Verdict<'r> {
        self.judge_flawed(origin, events, None)
    }

    /// Judges and records a system call. `seen` is shown its verdict, whatever comes of it.
    pub fn judge_sensed(
        &mut self,
        origin: &Origin,
        events: &[Event<'_>],
        seen: impl FnOnce(&Verdict<'_>),
    ) -> Result<(), Stop> {
        let mut verdict = self.judge(origin, events);
        seen(&verdict);
        self.record(events, &mut verdict, false)
    }

    /// Adds to the session's log what has happened already, and is not judged.
    pub fn note(&mut self, event: &Event<'_>) {
        self.judge.note(event);
    }

    /// Whether the policy stops what cannot be judged.
    pub fn fails_closed(&self) -> bool {
        self.book.unverified(false).wanted >= Outcome::Ask
    }

    /// Judges and records a tool call. It gives the call's input as rules have redacted it.
    pub(crate) fn judge_call(
        &mut self,
        origin: &Origin,
        (events, flaw): (Vec<Event<'_>>, Option<Unreadable>),
        placeholders: &[String],
        can_redact: bool,
    ) -> Result<Option<String>, Stop> {
        if let Some(flaw) = flaw {
            self.diagnose("unreadable_call", &flaw.to_string(), &events[0], true);
        }
        let mut verdict = self.judge_flawed(origin, &events, flaw);
        let facts = picket_expr::Facts::new(&events[0]);
        let redacted = verdict.redacted(0, &facts).filter(|_| can_redact);
        self.record(&events, &mut verdict, redacted.is_some())?;
        if calls::writes_back(&events, placeholders) {
            let cause = "a call would write a placeholder into a file";
            self.diagnose("placeholder_write", cause, &events[0], false);
            let entry = blocked(cause.into(), &verdict.concealed(&events[0]));
            let reason = "the value that a rule has redacted would be lost".into();
            self.log(&events[0], vec![Entry { reason, ..entry }]);
            let message = format!("Picket blocked this. {WRITES_BACK}");
            return Err(Stop { rule_id: String::new(), message, told: WRITES_BACK.into() });
        }
        Ok(redacted)
    }

    fn judge_flawed(
        &mut self,
        origin: &Origin,
        events: &[Event<'_>],
        flaw: Option<Unreadable>,
    ) -> Verdict<'r> {
        if !events[0].is_sensed() {
            return self.judge_in(&mut &self.ledger.sequences, origin, events, flaw);
        }
        let mut journal = std::mem::replace(&mut self.journal, Journal::new(PathBuf::new()));
        let verdict = self.judge_in(&mut journal, origin, events, flaw);
        if let Some((path, error)) = journal.take_failure() {
            let message = format!("cannot remember the session in `{}`: {error}", path.display());
            self.warn("bad_journal", &message);
        }
        self.journal = journal;
        verdict
    }

    fn judge_in(
        &mut self,
        history: &mut impl History,
        origin: &Origin,
        events: &[Event<'_>],
        flaw: Option<Unreadable>,
    ) -> Verdict<'r> {
        let action = Action { events, subject: origin.user.as_deref().into() };
        let (book, ledger, mut failure) = (self.book, self.ledger, None);
        let verdict = self.judge.enforce(action, history, |verdict| {
            origin.excuse(verdict, events);
            if let Some(flaw) = flaw {
                verdict.unverified = verdict.unverified.and(book.unverified(flaw.is_limit()));
            }
            failure = ledger.waive(book.now, verdict, events);
            (verdict.outcome() >= Outcome::Ask).then_some(Outcome::Block)
        });
        failure.inspect(|message| self.warn("bad_exceptions", message));
        if verdict.outcome() >= Outcome::Ask && EventTypes::REQUESTS.contains(events[0].event_type)
        {
            self.judge.blocked(action, history);
        }
        verdict
    }

    /// What the rules without a script or a scan make of an event. It leaves no trace.
    pub(crate) fn preview(&mut self, origin: &Origin, event: &Event<'_>) -> Verdict<'r> {
        let action = Action { subject: origin.user.as_deref().into(), ..event.into() };
        let mut verdict = self.previews.judge_with(action, &mut Memory::default(), &mut Lenient);
        verdict.unverified = picket_engine::Demand::default();
        self.waive(&mut verdict, std::slice::from_ref(event));
        verdict
    }

    /// Writes all the records of a verdict, and fails if that stops the action. `is_changed` says
    /// whether its rewrites have been carried out.
    pub(crate) fn record(
        &mut self,
        events: &[Event<'_>],
        verdict: &mut Verdict<'_>,
        is_changed: bool,
    ) -> Result<(), Stop> {
        let (Ledger { encoder, options, arguments, .. }, stop) = (self.ledger, stop(verdict));
        for found in &mut verdict.matches {
            let is_rewrite = found.rewrite_in_force().is_some();
            found.is_applied = if is_rewrite {
                is_changed && stop.is_none()
            } else {
                found.outcome() >= Outcome::Ask
            };
        }
        if verdict.matches.is_empty()
            && verdict.gaps.is_empty()
            && stop.is_none()
            && !options.emit.events
        {
            return Ok(());
        }
        let shown: Vec<_> = events.iter().map(|event| verdict.concealed(event)).collect();
        for event in shown.iter().filter(|_| options.emit.events) {
            encoder.event(self.witness.records(), event);
        }
        for gap in &verdict.gaps {
            let message = gap.cause.to_string();
            self.witness.diagnostic(&records::unverified(gap, &message, &shown[gap.event]));
        }
        let (mut finding_ids, mut entries) = (Vec::new(), Vec::new());
        for found in
            verdict.matches.iter().filter(|it| it.is_finding || it.outcome() >= Outcome::Ask)
        {
            let event = &*shown[found.event];
            let outcome = records::action_outcome(event, stop.is_some());
            if found.is_finding && options.emit.findings {
                let out = self.witness.records();
                finding_ids.push(records::finding_with(encoder, out, found, event, outcome));
            }
            self.witness.finding(found, event);
            let common = Entry {
                action_outcome: outcome.to_string(),
                stopped_by: waive::waivable(verdict),
                occasion: waive::occasion(events),
                arguments: arguments.clone(),
                ..Entry::default()
            };
            entries.push(records::entry(found, event, fate(found), common));
        }
        if stop.is_some() && verdict.stopping().is_none() {
            entries.push(blocked(format!("unverified: {}", mask(&cause(verdict))), &shown[0]));
        }
        self.log(&events[0], entries);
        let Some(stop) = stop else { return Ok(()) };
        let outcome = verdict.stopping().map_or(Decision::FailedClosed, |found| Decision::Denied {
            rule_id: found.rule.id(),
            rule_version: found.rule.version(),
        });
        let enforcement = Enforcement {
            outcome,
            event: &shown[0],
            event_ids: &shown.iter().map(|it| &*it.event_id).collect::<Vec<_>>(),
            rule_ids: &verdict.matches.iter().map(|it| it.rule.id()).collect::<Vec<_>>(),
            finding_ids: &finding_ids.iter().map(String::as_str).collect::<Vec<_>>(),
        };
        encoder.enforcement(self.witness.records(), &enforcement);
        Err(stop)
    }

    pub(crate) fn warn(&mut self, code: &str, message: &str) {
        self.witness.diagnostic(&Diagnostic {
            level: Level::Warn,
            code,
            message,
            ..Diagnostic::default()
        });
    }

    fn diagnose(&mut self, code: &str, message: &str, event: &Event<'_>, unverified: bool) {
        let (event_id, session_id) = (&*event.event_id, &*event.session_id);
        let about =
            Diagnostic { level: Level::Warn, event_id, session_id, ..Diagnostic::default() };
        self.witness.diagnostic(&Diagnostic { code, message, unverified, ..about });
    }

    fn waive(&mut self, verdict: &mut Verdict<'_>, events: &[Event<'_>]) {
        let failure = self.ledger.waive(self.book.now, verdict, events);
        failure.inspect(|message| self.warn("bad_exceptions", message));
    }

    /// They also go to the fleet, if there is one.
    fn log(&mut self, event: &Event<'_>, entries: Vec<Entry>) {
        let user = event.attributes.get("actor_id").map_or("", |name| name);
        if let Err(error) = self.ledger.outbox.add_findings(event.source_type, user, &entries) {
            self.warn("bad_sink", &error.to_string());
        }
        if let Err(error) =
            Log::in_folder(&self.ledger.picket_home).append(&timestamp::now(), entries)
        {
            self.warn("bad_log", &error.to_string());
        }
    }
}

impl std::fmt::Debug for Guard<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Guard").finish_non_exhaustive()
    }
}

impl Ledger {
    /// Applies a pause and what `picket allow` has granted. It gives the reason if it cannot.
    fn waive(&self, now: i64, verdict: &mut Verdict<'_>, events: &[Event<'_>]) -> Option<String> {
        if verdict.outcome() < Outcome::Ask && verdict.redactor(0).is_none() {
            return None;
        }
        let file = GrantFile::in_folder(&self.picket_home);
        let error = waive::apply(&file, now, verdict, events).err()?;
        Some(format!("cannot use the exceptions in `{}`: {error}", file.path.display()))
    }
}

impl Stop {
    fn because(self, cause: &str) -> Self {
        Self {
            message: format!("Picket blocked this, as it could not be checked: {cause}"),
            ..self
        }
    }
}

/// Nobody can be asked here, so a question is a block.
pub(crate) fn stop(verdict: &Verdict<'_>) -> Option<Stop> {
    if verdict.outcome() < Outcome::Ask {
        return None;
    }
    let Some(found) = verdict.stopping() else {
        let stop = Stop { rule_id: String::new(), message: String::new(), told: UNVERIFIED.into() };
        return Some(stop.because(&cause(verdict)));
    };
    let (title, id) = (found.rule.title(), found.rule.id());
    let reason =
        found.failure_message().or(found.deny_message().map(Into::into)).unwrap_or_default();
    Some(Stop {
        rule_id: id.into(),
        message: format!("Picket blocked this: {title} (rule {id}). {reason}").trim_end().into(),
        told: found.deny_message().unwrap_or(BLOCKED).into(),
    })
}

/// Why the action went unverified.
fn cause(verdict: &Verdict<'_>) -> String {
    let gap = verdict.gaps.iter().max_by_key(|gap| gap.demand);
    gap.map_or("part of it is unreadable".into(), |it| it.cause.to_string())
}

/// The entry for a block that is no rule's.
fn blocked(title: String, event: &Event<'_>) -> Entry {
    let (observed, trail) = (Observed::of(event), Trail::of(event, None));
    Entry { outcome: "blocked".into(), title, observed, trail, ..Entry::default() }
}

/// What the log calls it.
fn fate(found: &Match<'_>) -> &'static str {
    match found.measure() {
        _ if found.outcome() >= Outcome::Ask => "blocked",
        Some("redact") if found.is_applied => "redacted",
        _ if found.waiver.is_some() => "excepted",
        _ => "reported",
    }
}

/// Stands for scripts and scans where they must not run.
struct Lenient;

impl Consultant for Lenient {
    fn answer(&mut self, _: &Request<'_, '_>) -> Result<Answer, Failure> {
        Ok(Answer::default())
    }
}
