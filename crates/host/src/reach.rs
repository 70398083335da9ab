//! What an agent's hooks could do about an event that reached Picket another way; see [`confine`].

use picket_agents::{AGENTS, Phase};
use picket_engine::{Outcome, Verdict};
use picket_event::{Event, EventType, EventTypes};

/// Makes a report of a block on a prompt or a result that the agent's hook could not hold back.
pub fn confine(verdict: &mut Verdict<'_>, event: &Event<'_>) {
    let phase = match event.event_type {
        _ if verdict.outcome() < Outcome::Ask => return,
        EventType::PromptUser => Phase::PromptSubmit,
        other if EventTypes::RESULTS.contains(other) => Phase::PostTool,
        _ => return,
    };
    let agent = AGENTS.iter().find(|agent| agent.source_agent == event.source_agent);
    if agent.is_some_and(|agent| !agent.obeys(phase)) {
        verdict.cannot_stop();
    }
}
