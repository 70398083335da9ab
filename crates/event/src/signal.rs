//! Semantic events, which say what some traffic means; start at [`Event::signal`].
//!
//! Each key is an attribute, and the content is written from the keys and never read back, so a line
//! in a body cannot pose as one.

use crate::{Event, EventType, Text};

impl EventType {
    /// The keys of a signal, in the order of its content. A body comes last.
    pub const fn signal_keys(self) -> &'static [&'static str] {
        match self {
            Self::SkillAcquired => &[
                "host",
                "url",
                "source",
                "tool",
                "format",
                "confidence",
                "matched_signals",
                "skill",
            ],
            Self::LlmReasoning => &["host", "url", "source", "provider", "model"],
            Self::LlmToolCall => &["host", "url", "tool_name", "call_id", "input"],
            Self::LlmToolResult => &["host", "url", "tool_name", "call_id", "output"],
            Self::ExternalMessage | Self::DoAutomation => &["host", "url", "source", "platform"],
            Self::FileUpload | Self::FileDownload => {
                &["host", "url", "source", "platform", "filename", "provider"]
            }
            _ => &[],
        }
    }
}

impl<'a> Event<'a> {
    /// A signal with these [keys](EventType::signal_keys), from the session and source of this event.
    #[must_use]
    pub fn signal(
        &self,
        event_type: EventType,
        keys: impl IntoIterator<Item = (&'static str, Text<'a>)>,
    ) -> Self {
        let keys = keys.into_iter().filter(|(_, value)| !value.is_empty());
        let mut signal = Self {
            event_id: self.event_id.clone(),
            event_type,
            evidence: self.evidence.clone(),
            timestamp: self.timestamp.clone(),
            project_path: self.project_path.clone(),
            session_id: self.session_id.clone(),
            parent_session_id: self.parent_session_id.clone(),
            session_tree_id: self.session_tree_id.clone(),
            sub_agent: self.sub_agent.clone(),
            sub_agent_id: self.sub_agent_id.clone(),
            source_agent: self.source_agent,
            source_type: self.source_type,
            confidence: self.confidence,
            attributes: keys.map(|(key, value)| (key.into(), value)).collect(),
            ..Self::default()
        };
        signal.spell_out_keys();
        signal
    }

    /// Writes a signal's keys into its content, and into the fields that mean the same.
    pub(crate) fn spell_out_keys(&mut self) {
        let mut lines = Vec::new();
        for &key in self.event_type.signal_keys() {
            let Some(value) = self.attributes.get(key) else { continue };
            lines.push([key, "=", value].concat());
            let field = match key {
                "url" => &mut self.url,
                "tool" | "tool_name" => &mut self.tool_name,
                "call_id" => &mut self.tool_call_id,
                "provider" => &mut self.model_provider,
                "model" => &mut self.model,
                _ => continue,
            };
            field.clone_from(value);
        }
        if self.content.text.is_empty() && !lines.is_empty() {
            self.set_whole_message(lines.join("\n").into());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_written_in_order_with_the_body_last() {
        let carrier = Event { session_id: "s1".into(), ..Event::default() };
        let keys =
            [("output", "a\nhost=b"), ("tool_name", "Read"), ("url", ""), ("host", "c.example")];
        let signal =
            carrier.signal(EventType::LlmToolResult, keys.map(|(key, it)| (key, it.into())));
        assert_eq!(signal.content.text, "host=c.example\ntool_name=Read\noutput=a\nhost=b");
        assert_eq!((signal.attribute("host"), signal.attribute("url")), (Some("c.example"), None));
        assert_eq!((&*signal.tool_name, &*signal.session_id), ("Read", "s1"));
    }
}
