//! What a script is told about one of Picket's events; start at [`meta`].

use picket_event::Event;
use picket_history::Observation;
use picket_history::graph::Identity;

use crate::{Fields, META_KEYS};

/// The type, the context and the content of a run without an event.
pub(crate) const PERIODIC: &str = "periodic";

/// The keys of `meta` that the event settles, with its texts unmasked. The host adds the rule's, and
/// those that depend on how Sigma sees the event: `context_type`, `event_type` and `content`.
pub fn meta(event: &Event<'_>, observation: &Observation, identity: &Identity) -> Fields {
    let tool = if event.mcp_tool.is_empty() { &event.tool_name } else { &event.mcp_tool };
    let agent = event.attribute("agent_name").unwrap_or(event.source_agent);
    let pairs = [
        ("event_ts", &*observation.time.to_string()),
        ("callid", &observation.event_id),
        ("session", &observation.session()),
        ("owner", &identity.owner()),
        ("program", observation.process.as_ref().map_or(agent, |it| &it.path)),
        ("agent_name", agent),
        ("source", event.source_type.as_str()),
        ("device", &identity.device),
        ("actor_id", &identity.user),
        ("actor_kind", "user"),
        ("actor_name", &identity.user),
        ("tool_name", tool),
        ("server_name", &event.mcp_server),
        ("provider", &event.model_provider),
        ("model", &event.model),
        ("url", &event.url),
        ("command", &event.command),
        ("file_path", &event.file_path),
    ];
    let attributes = event.attributes.iter().map(|(key, value)| (&**key, &**value));
    let attributes =
        attributes.filter(|(key, _)| META_KEYS.contains(key) || key.starts_with("header_"));
    let pairs = pairs.into_iter().filter(|(_, value)| !value.is_empty());
    attributes.chain(pairs).map(|(key, value)| (key.into(), value.into())).collect()
}

/// The same for a run without an event.
pub(crate) fn periodic(now: i64, identity: &Identity) -> Fields {
    let pairs = [
        ("context_type", PERIODIC),
        ("event_type", PERIODIC),
        ("content", PERIODIC),
        ("event_ts", &now.to_string()),
        ("device", &identity.device),
    ];
    pairs.into_iter().map(|(key, value)| (key.into(), value.into())).collect()
}
