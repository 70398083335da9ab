//! Says what was decided: in records, in the log and to the person; start at [`Call::account`].
//!
//! The model reads none of this. It would take a rule's name or a way out for advice.

use std::ptr;

use picket_agents::Phase;
use picket_engine::{Match, Outcome, Verdict};
use picket_event::text::printable;
use picket_event::{Event, SourceType};
use picket_history::{Entry, Observed, Occasion, Trail};
use picket_records::{ActionOutcome, Enforcement, Outcome as Decision, id, mask, timestamp};

use super::deliver::BAD_SINK;
use super::{Call, waive};
use crate::{Flags, records};

impl Call<'_> {
    /// `events` are those that may be shown. The `originals` only give the digest that a grant is for.
    pub(super) fn account(
        &mut self,
        verdict: &Verdict<'_>,
        events: &[Event<'_>],
        originals: &[Event<'_>],
    ) {
        for gap in &verdict.gaps {
            let message = gap.cause.to_string();
            let diagnostic = records::unverified(gap, &message, &events[gap.event]);
            self.encoder.diagnostic(&mut self.records, &diagnostic);
        }
        if verdict.matches.is_empty() && self.stop.is_none() {
            return;
        }
        let findings = verdict.matches.iter().filter(|found| found.is_finding);
        let finding_ids: Vec<_> = findings
            .map(|it| {
                let (event, outcome) = (&events[it.event], self.action_outcome(&events[it.event]));
                records::finding_with(&self.encoder, &mut self.records, it, event, outcome)
            })
            .collect();
        if self.phase.can_block() || self.stop.is_some() {
            self.record_decision(verdict, events, &finding_ids);
        }
        // The log only serves commands that are typed later, so the block does not depend on it.
        let entries = self.entries(verdict, events, waive::occasion(originals));
        if let Some(Err(error)) =
            self.outbox().map(|it| it.add_findings(SourceType::Hook, "", &entries))
        {
            self.fail(BAD_SINK, &error.to_string());
        }
        let logged = self.log().map(|log| log.append(&timestamp::now(), entries));
        if let Some(Err(error)) = &logged {
            self.tell("bad_log", &format!("`picket log` lacks this finding: {error}"));
        }
        let is_logged = matches!(logged, Some(Ok(())));
        if let Some((outcome, _)) = self.stop {
            self.notices.insert(0, self.notice(outcome, verdict, events, is_logged));
        } else if let Some(found) = verdict.matches.iter().find(|found| found.is_applied) {
            self.notices
                .insert(0, format!("Picket redacted this result: {}", named(found, events)));
        }
    }

    fn record_decision(
        &mut self,
        verdict: &Verdict<'_>,
        events: &[Event<'_>],
        findings: &[String],
    ) {
        let stop = self.stop.as_ref().map(|(outcome, _)| *outcome);
        let outcome = match (stop, verdict.stopping().map(|found| found.rule)) {
            (Some(Outcome::Ask), Some(_)) => Decision::Asked,
            (Some(Outcome::Ask), None) => Decision::FailedAsked,
            (Some(_), Some(it)) => {
                Decision::Denied { rule_id: it.id(), rule_version: it.version() }
            }
            (Some(_), None) => Decision::FailedClosed,
            _ if !self.flags.enforce => Decision::Monitored,
            _ if verdict.matches.iter().any(Match::is_let_through) => Decision::Excepted,
            _ if self.is_flawed => Decision::FailedOpen,
            _ => Decision::NotEligible,
        };
        let event = &events[verdict.matches.first().map_or(0, |first| first.event)];
        let ids = verdict.matches.iter().map(|it| (&*events[it.event].event_id, it.rule.id()));
        let (mut event_ids, rule_ids): (Vec<_>, Vec<_>) = ids.unzip();
        event_ids.push(&event.event_id);
        let enforcement = Enforcement {
            outcome,
            event,
            event_ids: &event_ids,
            rule_ids: &rule_ids,
            finding_ids: &findings.iter().map(String::as_str).collect::<Vec<_>>(),
        };
        self.encoder.enforcement(&mut self.records, &enforcement);
    }

    /// One for each finding and each other match that stops the action, or for `on_error`. What the
    /// person is told of comes last, where `picket why` looks.
    fn entries(
        &self,
        verdict: &Verdict<'_>,
        events: &[Event<'_>],
        occasion: Occasion,
    ) -> Vec<Entry> {
        let common = Entry {
            stopped_by: waive::waivable(verdict),
            occasion,
            arguments: Flags { rules: self.rule_options.absolute(), ..Flags::default() }
                .arguments(),
            ..Entry::default()
        };
        let listed =
            verdict.matches.iter().filter(|it| it.is_finding || it.outcome() >= Outcome::Ask);
        let (mut listed, named) = (listed.collect::<Vec<_>>(), verdict.stopping());
        listed
            .sort_by_key(|it| (named.is_some_and(|named| ptr::eq(*it, named)), it.rule.severity()));
        let entry = |found: &Match<'_>| {
            let outcome = match found.outcome() {
                Outcome::Report if found.is_applied => "redacted",
                outcome => self.fate(outcome, found.waiver.is_some()),
            };
            let mut entry = records::entry(found, &events[found.event], outcome, common.clone());
            entry.action_outcome = self.action_outcome(&events[found.event]).to_string();
            if found.outcome() >= Outcome::Ask && !self.enforces() {
                entry.reason = "the hook does not enforce".into();
            }
            entry
        };
        let unverified = (self.stop.is_some() && named.is_none()).then(|| Entry {
            outcome: self.fate(verdict.outcome(), false).into(),
            action_outcome: self.action_outcome(&events[0]).to_string(),
            title: format!("unverified: {}", mask(&self.cause(verdict))),
            observed: Observed::of(&events[0]),
            trail: Trail::of(&events[0], None),
            ..common.clone()
        });
        listed.into_iter().map(entry).chain(unverified).collect()
    }

    /// A call that is asked about may yet run.
    fn action_outcome(&self, event: &Event<'_>) -> ActionOutcome {
        records::action_outcome(event, matches!(self.stop, Some((Outcome::Block, _))))
    }

    /// What the log calls an outcome.
    fn fate(&self, outcome: Outcome, is_waived: bool) -> &'static str {
        match outcome {
            Outcome::Ask if self.enforces() && self.can_ask() => "asked",
            Outcome::Ask | Outcome::Block if self.enforces() => "blocked",
            _ if is_waived => "excepted",
            _ => "reported",
        }
    }

    fn notice(
        &self,
        outcome: Outcome,
        verdict: &Verdict<'_>,
        events: &[Event<'_>],
        is_logged: bool,
    ) -> String {
        let did = match self.phase {
            Phase::PostTool => "withheld this result",
            Phase::PromptSubmit => "stopped this prompt",
            _ if outcome == Outcome::Ask => "asks about this",
            _ => "blocked this",
        };
        let Some(found) = verdict.stopping() else {
            let cause = printable(&mask(&self.cause(verdict))).into_owned();
            let can_pause = outcome == Outcome::Block && verdict.unverified.required < Outcome::Ask;
            let way_out =
                if can_pause { "\nIn a terminal, `picket pause` lets it run" } else { "" };
            return format!("Picket {did}, as it could not be checked: {cause}{way_out}");
        };
        let finding = records::finding_id(found, &events[found.event]);
        let mut first = format!("Picket {did}: {}", named(found, events));
        if let Some(failure) = found.failure_message() {
            first.extend(["\n", &printable(&mask(&failure))]);
        }
        if !is_logged {
            return first;
        }
        let name = id::abridged(&finding);
        let required = verdict.matches.iter().find(|it| it.required_outcome() == found.outcome());
        let way_out = match outcome {
            _ if let Some(it) = required => format!("; {} requires it", it.required_by),
            Outcome::Ask => String::new(),
            _ => format!("; to let it run, `picket allow {name} --once`"),
        };
        format!("{first}\nIn a terminal, `picket why {name}` explains it{way_out}")
    }

    /// Why the action went unverified.
    fn cause(&self, verdict: &Verdict<'_>) -> String {
        let gap = verdict.gaps.iter().max_by_key(|gap| gap.demand).map(|gap| gap.cause.to_string());
        self.unjudged.as_ref().map(|(_, message)| message.clone()).or(gap).unwrap_or_default()
    }
}

fn named(found: &Match<'_>, events: &[Event<'_>]) -> String {
    let (title, rule) = (printable(found.rule.title()), found.rule.id());
    format!("{title} (rule {rule}, finding {})", records::finding_id(found, &events[found.event]))
}
