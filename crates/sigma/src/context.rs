//! The kinds of event that a rule can be about, and what a host must record; start at [`Context`].

use picket_event::words;

words! {
    /// The exact kind of an event. Each is also a category.
    pub(crate) enum Context {
        ToolInput = "tool_input",
        ToolDescription = "tool_description",
        GatewayDescription = "gateway_description",
        PromptDescription = "prompt_description",
        PromptRequest = "prompt_request",
        SamplingRequest = "sampling_request",
        ToolOutput = "tool_output",
        PromptResponse = "prompt_response",
        SamplingResponse = "sampling_response",
        LlmRequest = "llm_request",
        LlmResponse = "llm_response",
        HttpRequest = "http_request",
        SkillAcquired = "skill_acquired",
        LlmReasoning = "llm_reasoning",
        LlmToolCall = "llm_tool_call",
        LlmToolResult = "llm_tool_result",
        ExternalMessage = "external_message",
        DoAutomation = "do_automation",
        FileUpload = "file_upload",
        FileDownload = "file_download",
        ExecuteProcess = "execute_process",
        Connects = "connects",
        FileRead = "file_read",
        FileWrite = "file_write",
        FileCreate = "file_create",
        FileDelete = "file_delete",
        FileRename = "file_rename",
        Periodic = "periodic",
    }
}

words! {
    /// Something that a host records, and that a rule can require.
    pub enum Capability {
        Session = "session",
        Llm = "llm",
        Tool = "tool",
        Skill = "skill",
        Http = "http",
        ProcessExec = "process_exec",
        FileActivity = "file_activity",
        Connect = "connect",
    }
}

/// A set of capabilities, as bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Capabilities(pub u8);

/// A set of contexts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Contexts(u32);

/// The categories that stand for several contexts.
const GROUPS: [(&str, Contexts); 5] = [
    ("agent_events", Contexts::EVENTS),
    ("all", Contexts::EVENTS),
    ("tool_request", Contexts::CALLS),
    ("tool_response", Contexts::RESULTS),
    ("file_op", Contexts::FILES),
];

/// The values of `logsource.category`.
pub fn categories() -> Vec<&'static str> {
    GROUPS.iter().map(|(name, _)| *name).chain(Context::NAMES.iter().copied()).collect()
}

impl Capabilities {
    pub const ALL: Self = Self::of(Capability::ALL);
    /// What hooks, transcripts, telemetry and the proxies for models and MCP record.
    pub const HOOKS: Self = {
        use Capability as C;
        Self::of(&[C::Session, C::Llm, C::Tool, C::Skill, C::FileActivity])
    };
    /// What the sensor adds to them.
    pub const PROCESSES: Self = Self::of(&[Capability::ProcessExec, Capability::Connect]);
    /// What the HTTPS proxy adds.
    pub const TRAFFIC: Self = Self::of(&[Capability::Http, Capability::Connect]);

    #[must_use]
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn of(mut capabilities: &[Capability]) -> Self {
        let mut bits = 0;
        while let [first, rest @ ..] = capabilities {
            bits |= 1 << *first as u8;
            capabilities = rest;
        }
        Self(bits)
    }

    pub const fn has(self, capability: Capability) -> bool {
        self.0 & Self::of(&[capability]).0 != 0
    }

    /// In the order of [`Capability::ALL`].
    pub fn each(self) -> impl Iterator<Item = Capability> {
        Capability::ALL.iter().copied().filter(move |it| self.has(*it))
    }

    /// The first of those `required` that is not among these.
    pub fn lacks(self, required: Self) -> Option<Capability> {
        Capability::ALL.get((required.0 & !self.0).trailing_zeros() as usize).copied()
    }
}

impl Context {
    /// What a rule reads as `event_type`.
    pub(crate) fn event_type(self) -> &'static str {
        match self {
            _ if Contexts::CALLS.has(self) => "tool_call",
            _ if Contexts::RESULTS.has(self) => "tool_response",
            _ => self.as_str(),
        }
    }

    /// What a host must record to have such events.
    pub(crate) fn capability(self) -> Option<Capability> {
        Some(match self {
            Self::Periodic => return None,
            Self::LlmRequest | Self::LlmResponse | Self::LlmReasoning => Capability::Llm,
            Self::SkillAcquired => Capability::Skill,
            Self::ExecuteProcess => Capability::ProcessExec,
            Self::Connects => Capability::Connect,
            Self::LlmToolCall | Self::LlmToolResult => Capability::Tool,
            _ if Contexts::TOOLS.has(self) => Capability::Tool,
            _ if Contexts::FILES.has(self) => Capability::FileActivity,
            Self::HttpRequest => Capability::Http,
            // Calls give them too, so to require `http` would only have hooks skip the rule.
            _ => return None,
        })
    }
}

impl Contexts {
    pub(crate) const ALL: Self = Self::from_to(Context::ToolInput, Context::Periodic);
    pub(crate) const EVENTS: Self = Self::from_to(Context::ToolInput, Context::FileRename);
    pub(crate) const CALLS: Self = Self::from_to(Context::ToolInput, Context::SamplingRequest);
    pub(crate) const RESULTS: Self = Self::from_to(Context::ToolOutput, Context::SamplingResponse);
    pub(crate) const TOOLS: Self = Self::from_to(Context::ToolInput, Context::SamplingResponse);
    pub(crate) const SEMANTIC: Self = Self::from_to(Context::SkillAcquired, Context::FileDownload);
    pub(crate) const FILES: Self = Self::from_to(Context::FileRead, Context::FileRename);

    pub(crate) const fn from_to(first: Context, last: Context) -> Self {
        Self((2 << last as u32) - (1 << first as u32))
    }

    pub(crate) const fn of(contexts: &[Context]) -> Self {
        Self(0).with(contexts)
    }

    pub(crate) const fn with(mut self, mut contexts: &[Context]) -> Self {
        while let [first, rest @ ..] = contexts {
            self.0 |= 1 << *first as u32;
            contexts = rest;
        }
        self
    }

    /// Those that a category selects.
    pub(crate) fn parse(category: &str) -> Option<Self> {
        let group = GROUPS.iter().find(|(name, _)| *name == category).map(|(_, group)| *group);
        group.or_else(|| Some(Self::of(&[Context::parse(category)?])))
    }

    pub(crate) fn has(self, context: Context) -> bool {
        self.0 & (1 << context as u32) != 0
    }

    pub(crate) fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = Context> {
        Context::ALL.iter().copied().filter(move |context| self.has(*context))
    }
}
