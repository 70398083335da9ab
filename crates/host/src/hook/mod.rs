//! Answers one call from an agent; start at [`run`].
//!
//! Nothing that fails here takes the guard down with it. Each failure becomes a diagnostic and the
//! work goes on with what is left, so a proven match blocks whatever else went wrong.

mod account;
mod amend;
mod deliver;
mod join;
mod observe;
mod receipt;
mod script;

use std::borrow::Cow;
use std::io::{self, Read};
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::time::Instant;

use picket_agents::json::SyntaxError::TooDeep;
use picket_agents::{
    Agent, Decoded, Hook, Output, PayloadError, Phase, Reply, Response, Substitute,
};
use picket_engine::{Action, Engine, Memory, Outcome, Rulebook, Verdict};
use picket_event::text::printable;
use picket_event::{Event, EventType, LIMITS, SourceType, json};
use picket_expr::Search;
use picket_history::{GrantFile, Journal, Log, observation};
use picket_records::{Diagnostic, Encoder, Indicators, Level, Mentions, mask, timestamp};

pub use self::receipt::journal;
use crate::outbox::Outbox;
use crate::run::Ticket;
use crate::{Flags, Invocation, Loaded, Places, RuleOptions, Storage, paths, waive};

const BLOCKED: &str = "Action denied. Do not retry or attempt an equivalent action.";
/// The person reads this in the agent's prompt, and the model if nobody is there to answer it. A
/// rule's `deny_message` would tell the person that the action has been stopped already.
const ASKED: &str = "This action needs the user's approval. Do not attempt an equivalent action.";
const UNVERIFIED: &str = "This action could not be checked, so it needs the user's approval.";
const WITHHELD: &str = "The tool ran, but a security rule has withheld its result.";
const NO_OTHER_WAY: &str = "Do not try to get it another way.";
const UNSENT: &str = "A security rule has stopped this prompt.";
const PAYLOAD_LIMIT: &str = "payload_limit";
const INTERNAL_ERROR: &str = "internal_error";
/// How much of a payload that is too large is read and dropped, so that the agent's write succeeds.
const DRAINED_BYTES: u64 = 256 << 20;

/// Judges the payload on `input`, and writes the records before the agent has its answer.
pub fn run(invocation: &Invocation, places: Places, input: impl Read) -> Response {
    let Invocation { agent, hook, flags } = invocation;
    let places = places.pinned(&flags.pins);
    let mut call = Call {
        agent,
        phase: hook.phase,
        time: observation::now(),
        deadline: script::deadline(agent.patience(*hook)),
        flags,
        encoder: flags.records.encoder(),
        journal: Journal::new(sessions_folder(flags, &places)),
        places,
        run: Ticket::here(),
        rule_options: RuleOptions::default(),
        session_id: String::new(),
        records: Vec::new(),
        stop: None,
        substitute: None,
        notices: Vec::new(),
        unjudged: None,
        is_flawed: false,
    };
    if panic::catch_unwind(AssertUnwindSafe(|| call.serve(*hook, input))).is_err() {
        call.fail_to_judge(INTERNAL_ERROR, "Picket met a fault of its own");
        // If the fault is in loading the policy, there is no `on_error` to follow.
        _ = panic::catch_unwind(AssertUnwindSafe(|| call.judge_nothing()));
    }
    // To some agents a crash means "block", and to others "allow".
    let stderr = panic::catch_unwind(AssertUnwindSafe(|| {
        call.tell_of_unjudged();
        call.deliver()
    }));
    let reply = match (&call.substitute, &call.stop) {
        (Some(substitute), _) => Reply::Replace(substitute),
        (None, None) => Reply::Allow,
        (None, Some((Outcome::Ask, message))) => Reply::Ask(message),
        (None, Some((_, message))) => Reply::Block(message),
    };
    let notice = Some(call.notices.join("\n")).filter(|notice| !notice.is_empty());
    let mut response = call.agent.render(call.phase, reply, notice.as_deref());
    call.agent.attach(&mut response, &stderr.unwrap_or_default());
    response
}

/// What has come of the call so far.
struct Call<'o> {
    /// The one that is calling, once the payload has shown that it is not the one in `--agent`.
    agent: &'static Agent,
    phase: Phase,
    /// The events', both for scripts and in the log.
    time: i64,
    /// For scripts.
    deadline: Instant,
    flags: &'o Flags,
    places: Places,
    /// The `picket run` that the agent is under.
    run: Option<Ticket>,
    /// Those of the flags, expanded.
    rule_options: RuleOptions,
    encoder: Encoder,
    journal: Journal,
    session_id: String,
    records: Vec<u8>,
    /// A block or a question, and the message for the model.
    stop: Option<(Outcome, String)>,
    /// What takes the place of a result.
    substitute: Option<Substitute>,
    /// Lines for the person.
    notices: Vec<String>,
    /// The code and the message of what kept the action itself from the rules.
    unjudged: Option<Failure>,
    /// Some of the action went unverified.
    is_flawed: bool,
}

impl Call<'_> {
    fn serve(&mut self, hook: Hook, input: impl Read) {
        let (emit, phase) = (self.flags.records.emit, self.phase);
        let (payload, failure) = read(input);
        let (payload, now) = (json::repair(&payload), timestamp::now());
        let decode = || self.agent.decode(hook, &payload, self.encoder.run.id(), &now);
        let decoded = failure.map_or_else(|| decode().map_err(|error| refusal(&error)), Err);
        let Decoded { sender, mut events, unreadable, output } = match decoded {
            Ok(decoded) => decoded,
            Err((code, message)) => {
                self.agent = self.agent.sender(&payload);
                self.fail_to_judge(code, &message);
                return self.judge_nothing();
            }
        };
        self.agent = sender;
        if !self.flags.records.include_reasoning {
            events.retain(|event| event.event_type != EventType::MessageReasoning);
        }
        self.session_id.extend(events.first().map(|event| &*event.session_id));
        if let Some(cause) = unreadable {
            let code = if cause.is_limit() { PAYLOAD_LIMIT } else { "unreadable_call" };
            self.fail_to_judge(code, &cause.to_string());
        }
        if !events.is_empty() && (emit.findings || self.flags.enforce) {
            self.judge(&events, output);
        } else if !events.is_empty() {
            self.only_record(&events);
        }
        self.note_receipt(&events);
        if phase == Phase::SessionStart {
            self.journal.expire();
            self.log().inspect(Log::expire);
        }
    }

    fn record(&mut self, events: &[Event<'_>]) {
        let emit = self.flags.records.emit;
        for event in events.iter().filter(|_| emit.events) {
            self.encoder.event(&mut self.records, event);
        }
        if !emit.indicators {
            return;
        }
        let mut indicators = Indicators::default();
        events.iter().filter_map(Mentions::of).for_each(|mentions| indicators.add(mentions));
        self.encoder.indicators(&mut self.records, &mut indicators);
        indicators.take_warning().inspect(|it| self.encoder.diagnostic(&mut self.records, it));
    }

    /// No finding is wanted, but `redact` rules still say what must not be written down.
    fn only_record(&mut self, events: &[Event<'_>]) {
        let storage = Storage::default();
        let loaded = self.flags.rules.expanded().0.load(&self.places, &storage);
        let (action, book) = (Action { events, ..Action::default() }, loaded.rulebook());
        let judge = || Engine::new(book, Search::Filtered).judge(action, &mut Memory::default());
        let shown = concealed(&book.redacts().then(judge).unwrap_or_default(), events);
        self.record(&shown);
        self.observe(&shown, None);
        self.join_run(events, &Verdict::default());
        loaded.maintain();
    }

    fn judge(&mut self, events: &[Event<'_>], output: Option<Output<'_>>) {
        let storage = Storage::default();
        let loaded = self.load(&storage);
        let (action, book) = (Action { events, ..Action::default() }, loaded.rulebook());
        let mut engine = Engine::new(book, Search::Filtered);
        let mut consultant = script::OnDemand::new(events, book, self);
        let mut verdict = engine.judge_with(action, &mut self.journal, &mut consultant);
        let scripts = consultant.scripts;
        if !self.agent.obeys(self.phase) || self.phase == Phase::PostTool && output.is_none() {
            verdict.cannot_stop();
        }
        self.decide(book, &mut verdict, events);
        self.amend(&mut verdict, output);
        let shown = concealed(&verdict, events);
        self.record(&shown);
        self.account_for_scripts(scripts, &verdict);
        if self.phase.can_block() && matches!(self.stop, Some((Outcome::Block, _))) {
            engine.blocked(Action { events: &shown, ..action }, &mut self.journal);
        }
        if let Some((path, error)) = self.journal.failure() {
            let message = format!("cannot remember the session in `{}`: {error}", path.display());
            self.fail("bad_journal", &message);
        }
        for trouble in &loaded.troubles {
            self.fail(trouble.code, &trouble.to_string());
        }
        self.account(&verdict, &shown, events);
        self.observe(&shown, Some(&verdict));
        self.join_run(events, &verdict);
        loaded.maintain();
    }

    /// Follows `on_error` for a call of which nothing is known.
    fn judge_nothing(&mut self) {
        if !self.enforces() || !self.phase.can_block() || self.stop.is_some() {
            return;
        }
        let (storage, mut verdict) = (Storage::default(), Verdict::default());
        let events = [Event {
            event_id: format!("hook-{}", self.encoder.run.id()).into(),
            source_agent: self.agent.source_agent,
            source_type: SourceType::Hook,
            session_id: self.session_id.clone().into(),
            ..Event::default()
        }];
        let loaded = self.load(&storage);
        self.decide(loaded.rulebook(), &mut verdict, &events);
        self.account(&verdict, &events, &events);
    }

    fn load<'s>(&mut self, storage: &'s Storage) -> Loaded<'s> {
        let (rules, unset) = self.flags.rules.expanded();
        for error in unset {
            self.fail("bad_rules", &error.to_string());
        }
        let mut loaded = rules.load(&self.places, storage);
        if let Some(run) = &self.run {
            loaded.capabilities = loaded.capabilities.union(run.capabilities);
        }
        self.rule_options = rules;
        let record_file = self.flags.records.file.as_ref().and_then(|it| paths::expand(it).ok());
        let state = self.flags.state.as_ref().map(|_| sessions_folder(self.flags, &self.places));
        self.places.add_own(&mut loaded.own_paths, record_file.iter().chain(&state));
        loaded
    }

    /// Settles the reply, once `on_error` and what the person has allowed are taken into account.
    fn decide(&mut self, book: Rulebook<'_>, verdict: &mut Verdict<'_>, events: &[Event<'_>]) {
        if let Some((code, _)) = self.unjudged {
            verdict.unverified = verdict.unverified.and(book.unverified(code == PAYLOAD_LIMIT));
        }
        let redacts = self.phase == Phase::PostTool && verdict.redactor(0).is_some();
        if !self.enforces() || verdict.outcome() < Outcome::Ask && !redacts {
            return;
        }
        if let Some(file) = self.places.picket_home.as_deref().map(GrantFile::in_folder)
            && let Err(error) = waive::apply(&file, book.now, verdict, events)
        {
            let message =
                format!("cannot use the exceptions in `{}`: {error}", file.path.display());
            self.fail("bad_exceptions", &message);
        }
        let outcome = match verdict.outcome() {
            Outcome::Allow | Outcome::Report => return,
            Outcome::Ask if self.can_ask() => Outcome::Ask,
            Outcome::Ask | Outcome::Block => Outcome::Block,
        };
        let own = verdict.stopping().map(|found| found.deny_message());
        let message = match (self.phase, own) {
            (Phase::PostTool, _) => format!("{WITHHELD} {}", own.flatten().unwrap_or(NO_OTHER_WAY)),
            (Phase::PromptSubmit, _) => own.flatten().unwrap_or(UNSENT).into(),
            (_, None) => UNVERIFIED.into(),
            (_, Some(_)) if outcome == Outcome::Ask => ASKED.into(),
            (_, Some(own)) => own.unwrap_or(BLOCKED).into(),
        };
        self.stop = Some((outcome, message));
    }

    fn enforces(&self) -> bool {
        self.flags.enforce && self.agent.obeys(self.phase)
    }

    /// No agent asks about a prompt or a result.
    fn can_ask(&self) -> bool {
        self.agent.can_ask && self.phase.can_block()
    }

    fn log(&self) -> Option<Log> {
        self.places.picket_home.as_deref().map(Log::in_folder)
    }

    fn outbox(&self) -> Option<Outbox> {
        self.places.picket_home.as_deref().map(Outbox::in_folder)
    }

    fn fail_to_judge(&mut self, code: &'static str, message: &str) {
        self.unjudged = Some((code, message.into()));
        self.diagnose(code, message);
    }

    /// A result that is too large to read is common and stops nothing, so it is only recorded. An
    /// action that is stopped has a notice of its own.
    fn tell_of_unjudged(&mut self) {
        if let Some((code, message)) = self.unjudged.take()
            && (code == INTERNAL_ERROR || self.phase.can_block() && self.stop.is_none())
        {
            self.tell(code, &message);
        }
    }

    /// Records a failure of the guard, and tells the person.
    fn fail(&mut self, code: &str, message: &str) {
        self.diagnose(code, message);
        self.tell(code, message);
    }

    /// Only the session's first failure of each kind is told.
    fn tell(&mut self, code: &str, message: &str) {
        if self.session_id.is_empty() || self.journal.tell(&self.session_id, code) {
            self.notices
                .push(format!("Picket is not working in full: {}", printable(&mask(message))));
        }
    }

    fn diagnose(&mut self, code: &str, message: &str) {
        self.is_flawed = true;
        let diagnostic = Diagnostic {
            level: Level::Error,
            code,
            message,
            session_id: &self.session_id,
            unverified: !matches!(code, "bad_sink" | "bad_exceptions"),
            ..Diagnostic::default()
        };
        self.encoder.diagnostic(&mut self.records, &diagnostic);
    }
}

/// The events as they may be written down.
fn concealed<'a, 'e>(verdict: &Verdict<'_>, events: &'a [Event<'e>]) -> Cow<'a, [Event<'e>]> {
    let shown: Vec<_> = events.iter().map(|event| verdict.concealed(event)).collect();
    if shown.iter().all(|event| matches!(event, Cow::Borrowed(_))) {
        return events.into();
    }
    shown.into_iter().map(Cow::into_owned).collect()
}

/// A diagnostic's code and message.
type Failure = (&'static str, String);

/// As much of the payload as can be read, and why that is not all of it.
fn read(mut input: impl Read) -> (Vec<u8>, Option<Failure>) {
    let (mut payload, limit) = (Vec::with_capacity(8 << 10), LIMITS.hook_payload_bytes);
    let failure = match input.by_ref().take(limit as u64 + 1).read_to_end(&mut payload) {
        Err(error) => Some(("bad_payload", format!("the payload cannot be read: {error}"))),
        Ok(length) if length > limit => {
            _ = io::copy(&mut input.take(DRAINED_BYTES), &mut io::sink());
            Some(refusal(&PayloadError::TooLarge))
        }
        Ok(_) => None,
    };
    (payload, failure)
}

fn refusal(error: &PayloadError) -> Failure {
    let is_limit = matches!(error, PayloadError::TooLarge | PayloadError::Syntax(TooDeep));
    (if is_limit { PAYLOAD_LIMIT } else { "bad_payload" }, error.to_string())
}

fn sessions_folder(flags: &Flags, places: &Places) -> PathBuf {
    // Without a home there is nowhere safe, and this path fails with a diagnostic.
    places.sessions(flags.state.as_deref()).unwrap_or_else(|| "/dev/null/sessions".into())
}
