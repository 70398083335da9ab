//! Finds what became of a finding's action; start at [`Observations::outcome_of`].
//!
//! A hook writes its finding before the call runs. The hook of the result could look for findings to
//! amend, but every call would pay for that, so the two are only joined when somebody asks.

use jiff::Timestamp;
use picket_event::{Decision, Event, EventType, EventTypes};
use picket_records::ActionOutcome;
use xxhash_rust::xxh3::xxh3_128;

use crate::observation::Entry as Frame;
use crate::{Entry, Observation, Observations, graph};

/// So much of a command names a call that has no id.
const COMMAND_BYTES: usize = 4 << 10;

impl Observations {
    /// What the entry says itself, or else the first answer to its call in its session's log, which
    /// is then read whole. A call with no answer is unknown: it may be running still.
    pub fn outcome_of(&self, entry: &Entry) -> ActionOutcome {
        let Entry { action_outcome, outcome, observed, trail, .. } = entry;
        known_outcome(action_outcome, outcome, &observed.event_type)
            .or_else(|| self.answer(&trail.session, &trail.call, entry.time.parse().ok()?))
            .unwrap_or_default()
    }

    fn answer(&self, session: &str, call: &str, since: Timestamp) -> Option<ActionOutcome> {
        let key = graph::id::log(session).filter(|_| !call.is_empty())?;
        let mut answers = Vec::new();
        self.entries(key, |frame| {
            if let Frame::Observation(it) = frame
                && i128::from(it.time) >= since.as_nanosecond()
                && let Some((_, outcome)) = it.answer().filter(|(own, _)| own == call)
            {
                answers.push((it.time, outcome));
            }
        });
        // A call of several commands has their results at one time, and has failed if one has.
        let first = answers.into_iter().min_by_key(|&(time, it)| (time, it == ActionOutcome::Ran));
        first.map(|(_, outcome)| outcome)
    }
}

impl Observation {
    /// The call that it answers, named as in a [`Trail`](crate::Trail), and what became of that.
    pub fn answer(&self) -> Option<(String, ActionOutcome)> {
        let event = Event {
            event_type: EventType::parse(&self.event_type)?,
            decision: Decision::parse(&self.decision),
            tags: self.tags.iter().map(Into::into).collect(),
            exit_code: self.exit_code,
            ..Event::default()
        };
        let outcome = ActionOutcome::told_by(&event)?;
        let call = call_name(&self.tool_call_id, &self.command);
        (!call.is_empty()).then_some((call, outcome))
    }
}

/// What was known of an action when its finding was made, from these fields of an [`Entry`]. Earlier
/// releases wrote no `action_outcome`, and their `blocked` may be of a result that was withheld.
pub fn known_outcome(
    action_outcome: &str,
    outcome: &str,
    event_type: &str,
) -> Option<ActionOutcome> {
    let is_result = EventType::parse(event_type).is_some_and(|it| EventTypes::RESULTS.contains(it));
    match ActionOutcome::parse(action_outcome) {
        Some(ActionOutcome::Unknown) => None,
        None if outcome == "blocked" && !is_result => Some(ActionOutcome::Blocked),
        known => known,
    }
}

/// What a call and its answer have in common. Some agents' hooks give no id, but repeat the command,
/// which is masked here. With neither it is empty.
pub(crate) fn call_name(id: &str, command: &str) -> String {
    if !id.is_empty() || command.is_empty() {
        return id.into();
    }
    format!("{:032x}", xxh3_128(&command.as_bytes()[..command.len().min(COMMAND_BYTES)]))
}
