//! Finds the calls that speak of something; start at [`search`].
//!
//! No log holds a body, so the index is made of what a call names. It is made for each query, since
//! hooks add to the logs all the time and a person searches seldom.

use std::collections::{BTreeSet, VecDeque};

use picket_event::text::preview;
use picket_event::{EventType, EventTypes};
use picket_history::Observation;
use picket_history::observation::{self, LOGS_KEPT_FOR};
use picket_history::search::Index;

use super::Shared;
use super::api::{Hit, Search};
use super::request::{Query, Refusal};

pub(super) fn search(shared: &Shared, query: &Query) -> Result<Search, Refusal> {
    let words = query.text("q").ok_or_else(|| Refusal::Invalid("`q` is needed".into()))?;
    let top_k = query.number("topk", 20, 1..=200)?;
    let since = observation::now() - i64::try_from(LOGS_KEPT_FOR.as_nanos()).unwrap_or_default();
    // A call's label is its number. Ids will not do, since two sessions may have the same.
    let (mut index, mut calls) = (Index::default(), VecDeque::new());
    let mut gaps = shared.observations().read_all(since, |observation| {
        let Some(text) = text(&observation).filter(|_| observation.time >= since) else { return };
        index.add(&(index.dropped() + index.len()).to_string(), &text, observation.time);
        calls.push_back(Hit {
            session: observation.session(),
            source: observation.event_id,
            score: 0.0,
            indexed_at: observation.time.to_string(),
            verdict: observation.verdict,
            text: preview(text.lines().next().unwrap_or_default()),
        });
        calls.drain(..calls.len() - index.len());
    });
    if index.dropped() > 0 {
        gaps.push(format!("only the newest {} calls were searched", index.len()));
    }
    let results = index.search(words, top_k).into_iter().filter_map(|hit| {
        let call = calls.get(hit.source.parse::<usize>().ok()? - index.dropped())?;
        Some(Hit { score: hit.score, ..call.clone() })
    });
    let results: Vec<_> = results.collect();
    Ok(Search { query: words.into(), top_k, count: results.len(), results, gaps })
}

/// The first line is what was asked for. The second has the names that it does not show.
fn text(call: &Observation) -> Option<String> {
    EventType::parse(&call.event_type).filter(|it| EventTypes::REQUESTS.contains(*it))?;
    let asked = if call.command.is_empty() {
        [&call.tool_name, &call.file_path, &call.url, &call.skill].map(String::as_str).join(" ")
    } else {
        call.command.replace(['\r', '\n'], " ")
    };
    let named = call.effects.iter().flat_map(|effect| [&effect.path, &effect.host]);
    let named = named.chain([&call.tool_name, &call.mcp_server, &call.mcp_tool]);
    let named: BTreeSet<_> = named.map(String::as_str).collect();
    let more: Vec<_> = named.into_iter().filter(|name| !asked.contains(name)).collect();
    Some([asked, more.join(" ")].join("\n"))
}
