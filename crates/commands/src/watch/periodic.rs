//! Runs periodic rules, and reports what they find; start at [`work`].
//!
//! The engine judges an event of the type `periodic`, so conditions, modes, exceptions and `on_error`
//! mean what they do in a hook.

use std::collections::BTreeMap;
use std::fs::File;
use std::panic::{self, AssertUnwindSafe};
use std::time::Duration;
use std::{mem, slice};

use picket_engine::{Answer, Cause, Consultant, Engine, Failure, Gap, Match, Memory, Request};
use picket_event::{Confidence, Event, EventType, Evidence, SOURCE_AGENTS, SourceType};
use picket_expr::Search;
use picket_history::{Entry, Occasion, Trail, observation};
use picket_host::outbox::Outbox;
use picket_host::{Flags, Loaded, records, scripts};
use picket_records::{Diagnostic, Level, id, timestamp};
use picket_script::Scripts;
use sha2::{Digest, Sha256};

use super::schedule::{Crew, Turn};
use super::{Shared, claim, findings};
use crate::resident::output::Batch;

/// How long the same alert is not given again, in nanoseconds.
const QUIET: i64 = 3600 * 1_000_000_000;
/// Ctrl-C reaches a script's worker too, and this process may hear of it so much later.
const SIGNAL_LAG: Duration = Duration::from_millis(200);

/// What a process keeps of a rule from run to run.
#[derive(Debug, Default)]
pub(super) struct Duty {
    claim: Option<File>,
    /// When each was last given, by a digest of what makes it the same.
    alerts: BTreeMap<[u8; 32], i64>,
}

impl Duty {
    /// Whether it has not been given lately, in which case it now counts as given.
    fn is_news(&mut self, sameness: [&str; 2], time: i64) -> bool {
        // One that lies ahead was given before the clock was set back.
        self.alerts.retain(|_, given| time.abs_diff(*given) < QUIET.unsigned_abs());
        let digest = Sha256::digest(sameness.join("\0")).into();
        let is_news = !self.alerts.contains_key(&digest);
        self.alerts.entry(digest).or_insert(time);
        is_news
    }
}

/// Takes turns until the crew is relieved.
pub(super) fn work(crew: Crew, loaded: &Loaded<'_>, shared: &Shared) {
    while let Some(turn) = shared.schedule.take(crew) {
        let mut run = Run { shared, turn, time: observation::now(), batch: Batch::default() };
        if panic::catch_unwind(AssertUnwindSafe(|| run.run(loaded))).is_err() {
            let message = format!("Picket met a fault of its own in rule `{}`", run.turn.rule);
            run.fail("internal_error", &message);
        }
        // Records that the sink refused before are tried again.
        shared.output.is_ready();
        shared.output.write(&mut run.batch);
    }
}

/// One run of one rule.
struct Run<'a> {
    shared: &'a Shared,
    turn: Turn<'a>,
    time: i64,
    batch: Batch,
}

impl Run<'_> {
    fn run(&mut self, loaded: &Loaded<'_>) {
        if !self.claim() {
            return;
        }
        let (shared, rule) = (self.shared, self.turn.rule.clone());
        let mut event = Event {
            event_id: format!("periodic-{}-{}", shared.encoder.run.id(), self.time).into(),
            event_type: EventType::Periodic,
            source_agent: "unknown",
            source_type: SourceType::Hook,
            confidence: Confidence::High,
            evidence: Evidence { artifact_type: "periodic".into(), ..Evidence::default() },
            timestamp: timestamp::now().into(),
            ..Event::default()
        };
        event.set_message(EventType::Periodic.as_str().into());
        let stores = scripts::stores(&shared.sessions);
        let mut scripts = Scripts::new(scripts::worker(), shared.graph(), stores);
        scripts.hosts = loaded.rulebook().script_hosts(&rule);
        scripts.scanner = Some(scripts::scanner(loaded.rulebook().scanner(&rule)));
        scripts.observe(slice::from_ref(&event), self.time);
        let mut only = Only { rule: &rule, scripts };
        let mut engine = Engine::new(loaded.rulebook(), Search::Filtered);
        let verdict = engine.judge_with((&event).into(), &mut Memory::default(), &mut only);
        let Scripts { graph, mut stores, failures, chain_root, .. } = only.scripts;
        if !failures.is_empty() && shared.schedule.is_stopping_within(SIGNAL_LAG) {
            return;
        }

        self.turn.progress.counts.runs += 1;
        self.turn.progress.counts.last_run = self.time.to_string();
        for gap in graph.gaps() {
            self.fail(
                "incomplete_history",
                &format!("a script saw only part of the history: {gap}"),
            );
        }
        for (_, failure) in &failures {
            if let Err(error) = stores.count(&rule, failure, self.time) {
                self.fail("bad_journal", &format!("cannot count a script's failure: {error}"));
            }
        }
        for gap in verdict.gaps.iter().filter(|gap| is_about(gap, &rule)) {
            self.diagnose(&records::unverified(gap, &gap.cause.to_string(), &event));
        }
        for found in verdict.matches.iter().filter(|it| it.is_finding && it.rule.id() == rule) {
            self.alert(found, &rooted(&event, &chain_root), &chain_root);
        }
    }

    /// Whether the rule is this process's to run. If that cannot be told, a doubled alert is better
    /// than none.
    fn claim(&mut self) -> bool {
        if self.turn.duty.claim.is_some() {
            return true;
        }
        let (Shared { picket_home, output, .. }, rule) = (self.shared, self.turn.rule.clone());
        match claim::take(picket_home, &rule) {
            Ok(None) => {
                if !mem::replace(&mut self.turn.progress.is_elsewhere, true) {
                    let message =
                        format!("another `picket watch` runs rule `{rule}` until it stops");
                    output.say(Level::Info, "standing_by", &message);
                }
                return false;
            }
            Ok(claim) => {
                self.turn.duty.claim = claim;
                self.recall_alerts();
            }
            Err(error) => {
                let folder = picket_home.display();
                self.fail("bad_journal", &format!("cannot lock a file in `{folder}`: {error}"));
            }
        }
        self.turn.progress.is_elsewhere = false;
        true
    }

    /// Those of the process that had the rule before are in the log.
    fn recall_alerts(&mut self) {
        let Turn { rule, duty, .. } = &mut self.turn;
        let read = self.shared.log().each(|entry| {
            if entry.rule_id == *rule {
                let Trail { execute_reason, session, .. } = &entry.trail;
                duty.is_news([execute_reason, session], findings::time(&entry));
            }
        });
        if let Err(error) = read {
            self.fail("bad_log", &format!("cannot read the log: {error}"));
        }
    }

    fn alert(&mut self, found: &Match<'_>, event: &Event<'_>, root: &str) {
        let Shared { records: options, encoder, output, .. } = self.shared;
        let trail = Trail { session: root.into(), ..Trail::of(event, found.answer.as_ref()) };
        if !self.turn.duty.is_news([&trail.execute_reason, root], self.time) {
            self.turn.progress.counts.repeats += 1;
            return;
        }
        if options.emit.events {
            encoder.event(&mut self.batch.records, event);
        }
        if options.emit.findings {
            records::finding(encoder, &mut self.batch.records, found, event);
        }
        let content_preview = trail.execute_reason.as_str().into();
        output.show(&mut self.batch, found, &Event { content_preview, ..event.clone() });

        let common = Entry {
            occasion: Occasion {
                session_id: id::masked(&event.session_id).into(),
                ..Occasion::default()
            },
            arguments: Flags { rules: self.shared.rules.absolute(), ..Flags::default() }
                .arguments(),
            ..Entry::default()
        };
        let outcome = if found.waiver.is_some() { "excepted" } else { "reported" };
        let mut entry = Entry { trail, ..records::entry(found, event, outcome, common) };
        if found.waiver.is_none() {
            entry.reason = "a periodic rule has no action to stop".into();
        }
        let outbox = Outbox::in_folder(&self.shared.picket_home);
        if let Err(error) = outbox.add_findings(event.source_type, "", slice::from_ref(&entry)) {
            self.fail("bad_sink", &error.to_string());
        }
        if let Err(error) = self.shared.log().append(&event.timestamp, vec![entry]) {
            self.fail("bad_log", &error.to_string());
        }
    }

    fn fail(&mut self, code: &str, message: &str) {
        let rule_id = &self.turn.rule.clone();
        let about = Diagnostic { level: Level::Error, rule_id, ..Diagnostic::default() };
        self.diagnose(&Diagnostic { code, message, ..about });
    }

    /// A rule that fails at every run says so as seldom as it alerts.
    fn diagnose(&mut self, diagnostic: &Diagnostic<'_>) {
        let Shared { records, encoder, output, .. } = self.shared;
        if self.turn.duty.is_news([diagnostic.code, diagnostic.message], self.time) {
            output.diagnose(&mut self.batch, diagnostic);
            if records.has_sink() {
                encoder.diagnostic(&mut self.batch.records, diagnostic);
            }
        }
    }
}

/// Runs the script of one rule. The event suits the others too, but it is not their turn.
struct Only<'a> {
    rule: &'a str,
    scripts: Scripts,
}

impl Consultant for Only<'_> {
    fn answer(&mut self, request: &Request<'_, '_>) -> Result<Answer, Failure> {
        if request.rule.id() == self.rule {
            self.scripts.answer(request)
        } else {
            Ok(Answer::default())
        }
    }
}

fn is_about(gap: &Gap<'_>, id: &str) -> bool {
    matches!(gap.cause, Cause::Rule { rule, .. } | Cause::Unanswered { rule, .. } if rule.id() == id)
}

/// The event with the agent and the session of a chain's root, by which records are joined.
fn rooted<'e>(event: &Event<'e>, root: &str) -> Event<'e> {
    let mut parts = root.strip_prefix("session://agent/").unwrap_or_default().split('/');
    let mut next = || parts.next().unwrap_or_default().replace("%2F", "/").replace("%25", "%");
    let (agent, session_id, sub_agent_id) = (next(), next().into(), next().into());
    let source_agent = SOURCE_AGENTS.iter().find(|it| **it == agent).unwrap_or(&event.source_agent);
    Event { source_agent, session_id, sub_agent_id, ..event.clone() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_alert_is_news_again_an_hour_after_it_was_given() {
        let mut duty = Duty::default();
        let tries = [
            (["upload", "one"], 0, true),
            (["upload", "two"], 1, true),
            (["read", "one"], 1, true),
            (["upload", "one"], QUIET - 1, false),
            (["upload", "one"], QUIET, true),
            (["upload", "two"], QUIET, false),
        ];
        for (sameness, time, is_news) in tries {
            assert_eq!(duty.is_news(sameness, time), is_news, "{sameness:?} at {time}");
        }
    }
}
