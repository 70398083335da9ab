//! What became of an action; start at [`ActionOutcome`].

use picket_event::{Decision, Event, EventTypes, tag, words};

words! {
    /// What became of the action that a finding is about.
    #[derive(Default)]
    pub enum ActionOutcome {
        Ran = "ran",
        /// It was tried, and may have done part of its work.
        Failed = "failed",
        /// By the person.
        Refused = "refused",
        /// By a hook, a rule or a setting.
        Blocked = "blocked",
        /// The source does not tell.
        #[default]
        Unknown = "unknown",
    }
}

impl ActionOutcome {
    /// What a result, or the answer to a permission prompt, says of its call.
    pub fn told_by(event: &Event<'_>) -> Option<Self> {
        if event.decision == Some(Decision::Denied) {
            return Some(if event.has_tag(tag::BLOCKED) { Self::Blocked } else { Self::Refused });
        }
        let has_failed =
            event.has_tag(tag::TOOL_ERROR) || event.exit_code.is_some_and(|it| it != 0);
        let is_result =
            EventTypes::RESULTS.contains(event.event_type) || event.tool_result.bytes > 0;
        (is_result || has_failed).then_some(if has_failed { Self::Failed } else { Self::Ran })
    }

    /// Puts it into the finding record that starts at `start`, which was written before it was known.
    pub fn settle(self, records: &mut Vec<u8>, start: usize) {
        // Inside a string, the quotes would be escaped.
        const KEY: &[u8] = br#","action_outcome":""#;
        let line = records[start..].split(|byte| *byte == b'\n').next().unwrap_or_default();
        if let Some(at) = memchr::memmem::find(line, KEY).map(|at| at + KEY.len())
            && let Some(length) = memchr::memchr(b'"', &line[at..])
        {
            records.splice(start + at..start + at + length, self.as_str().bytes());
        }
    }
}
