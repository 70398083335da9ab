//! What is seen below the hook, and whose it is; start at [`Process`].

use crate::{Event, EventType, EventTypes, SourceType, Text};

/// A process that an agent has started, directly or not. It is kept in an event's attributes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Process<'a> {
    /// Its process id and its start in nanoseconds since 1970, with a colon between.
    pub id: Text<'a>,
    /// Empty if that is the agent.
    pub parent: Text<'a>,
    /// Of its program.
    pub path: Text<'a>,
}

impl<'a> Event<'a> {
    /// There is none where the agent itself acts.
    pub fn process(&self) -> Option<Process<'_>> {
        let text = |name| self.attribute(name).unwrap_or_default().into();
        let id = self.attribute("process_id")?.into();
        Some(Process { id, parent: text("process_parent"), path: text("process_path") })
    }

    pub fn set_process(&mut self, Process { id, parent, path }: Process<'a>) {
        let keys = [("process_id", id), ("process_parent", parent), ("process_path", path)];
        self.attributes.extend(keys.map(|(key, value)| (key.into(), value)));
    }

    /// Whether it is a system call or a request of the agent's processes, and no call of a tool.
    pub fn is_sensed(&self) -> bool {
        const TRAFFIC: EventTypes =
            EventTypes::of(&[EventType::HttpRequest, EventType::NetworkConnect]);
        self.source_type == SourceType::Probe || TRAFFIC.contains(self.event_type)
    }

    pub fn has_tag(&self, tag: &str) -> bool {
        self.tags.iter().any(|it| it == tag)
    }

    /// The start of a program as the `command.exec` that it is too.
    pub fn as_command(&self) -> Option<Self> {
        (self.event_type == EventType::ProcessExec).then(|| Self {
            event_type: EventType::CommandExec,
            tool_name: "sh".into(),
            file_path: Text::default(),
            content: crate::Body::default(),
            ..self.clone()
        })
    }
}
