//! The closed sets of words that events, rules and records share; start at [`EventType`].

/// Defines an enum whose variants each have one spelling, used in rules, records and flags alike.
#[macro_export]
macro_rules! words {
    ($(#[$meta:meta])* $vis:vis enum $name:ident {
        $($(#[$variant_meta:meta])* $variant:ident = $word:literal,)+
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $vis enum $name {
            $($(#[$variant_meta])* $variant,)+
        }

        impl $name {
            /// Every value, in the order of declaration.
            $vis const ALL: &[Self] = &[$(Self::$variant,)+];
            /// The spelling of every value, in the same order.
            $vis const NAMES: &[&str] = &[$($word,)+];

            /// How the value is spelt.
            $vis const fn as_str(self) -> &'static str {
                Self::NAMES[self as usize]
            }

            /// The value with exactly this spelling.
            $vis fn parse(word: &str) -> Option<Self> {
                match word {
                    $($word => Some(Self::$variant),)+
                    _ => None,
                }
            }
        }

        impl ::std::fmt::Display for $name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                f.pad(self.as_str())
            }
        }
    };
}

words! {
    /// What kind of thing happened. One action has one type, the most specific.
    #[derive(Default)]
    pub enum EventType {
        SessionStart = "session.start",
        SessionEnd = "session.end",
        PromptUser = "prompt.user",
        MessageAssistant = "message.assistant",
        MessageReasoning = "message.reasoning",
        #[default]
        ToolCall = "tool.call",
        ToolResult = "tool.result",
        CommandExec = "command.exec",
        CommandResult = "command.result",
        FileRead = "file.read",
        FileWrite = "file.write",
        FileDelete = "file.delete",
        PermissionRequested = "permission.requested",
        PermissionApproved = "permission.approved",
        PermissionDenied = "permission.denied",
        ConfigAgent = "config.agent",
        ConfigMcp = "config.mcp",
        NetworkIndicator = "network.indicator",
        LlmRequest = "llm.request",
        LlmResponse = "llm.response",
        ToolDescription = "tool.description",
        ServerDescription = "server.description",
        PromptDescription = "prompt.description",
        PromptRequest = "prompt.request",
        PromptResponse = "prompt.response",
        SamplingRequest = "sampling.request",
        SamplingResponse = "sampling.response",
        HttpRequest = "http.request",
        ProcessExec = "process.exec",
        NetworkConnect = "network.connect",
        SkillAcquired = "signal.skill_acquired",
        LlmReasoning = "signal.llm_reasoning",
        LlmToolCall = "signal.llm_tool_call",
        LlmToolResult = "signal.llm_tool_result",
        ExternalMessage = "signal.external_message",
        DoAutomation = "signal.do_automation",
        FileUpload = "signal.file_upload",
        FileDownload = "signal.file_download",
        Periodic = "periodic",
    }
}

/// A set of event types.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct EventTypes(u64);

impl EventTypes {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self::of(EventType::ALL);
    /// What a model is told.
    pub const PROMPTS: Self = Self::of(&[EventType::PromptUser, EventType::LlmRequest]);
    /// Prompts and the model's own words.
    pub const MESSAGES: Self = Self::PROMPTS.union(Self::of(&[
        EventType::MessageAssistant,
        EventType::MessageReasoning,
        EventType::LlmResponse,
    ]));
    /// What an MCP server and its client say to each other, besides calls and results.
    pub const MCP: Self = Self::between(EventType::ToolDescription, EventType::SamplingResponse);
    /// [Semantic events](crate::Event::signal).
    pub const SIGNALS: Self = Self::between(EventType::SkillAcquired, EventType::FileDownload);
    /// What a proxy or a sensor sees on its way, and can hold back.
    pub const TRAFFIC: Self = Self::between(EventType::LlmRequest, EventType::FileDownload);
    /// Those whose text is `content`.
    pub const TEXTS: Self =
        Self::MESSAGES.union(Self::between(EventType::LlmRequest, EventType::Periodic));
    /// Tool calls that are asked for and have not run yet: the only events a hook can stop.
    pub const REQUESTS: Self = Self::of(&[
        EventType::ToolCall,
        EventType::CommandExec,
        EventType::FileRead,
        EventType::FileWrite,
        EventType::FileDelete,
        EventType::NetworkIndicator,
    ]);
    /// What tool calls gave back.
    pub const RESULTS: Self = Self::of(&[EventType::ToolResult, EventType::CommandResult]);
    /// Permission prompts and their answers.
    pub const PERMISSIONS: Self = Self::of(&[
        EventType::PermissionRequested,
        EventType::PermissionApproved,
        EventType::PermissionDenied,
    ]);

    pub const fn of(mut types: &[EventType]) -> Self {
        let mut bits = 0;
        while let [first, rest @ ..] = types {
            bits |= 1 << *first as u32;
            types = rest;
        }
        Self(bits)
    }

    const fn between(first: EventType, last: EventType) -> Self {
        Self((2 << last as u32) - (1 << first as u32))
    }

    /// The set that [`bits`](Self::bits) was taken from.
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits & Self::ALL.0)
    }

    pub const fn bits(self) -> u64 {
        self.0
    }

    pub const fn contains(self, event_type: EventType) -> bool {
        self.0 & (1 << event_type as u32) != 0
    }

    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[must_use]
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[must_use]
    pub const fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    #[must_use]
    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn iter(self) -> impl Iterator<Item = EventType> {
        EventType::ALL.iter().copied().filter(move |event_type| self.contains(*event_type))
    }
}

words! {
    /// Where an event was seen.
    #[derive(Default)]
    pub enum SourceType {
        #[default]
        Artifact = "artifact",
        Hook = "hook",
        Otel = "otel",
        Gateway = "gateway",
        Mcp = "mcp",
        /// The system calls of an agent's processes.
        Probe = "probe",
        /// The HTTPS proxy for those processes.
        Mitm = "mitm",
        /// The browser's extension.
        Extension = "extension",
    }
}

impl SourceType {
    /// Whether all that it sees waits for a verdict.
    pub const fn holds_back(self) -> bool {
        !matches!(self, Self::Artifact | Self::Hook | Self::Otel)
    }

    /// Whether it sees what is sent to a model and what comes back.
    pub const fn sees_models(self) -> bool {
        matches!(self, Self::Gateway | Self::Mitm | Self::Extension)
    }
}

words! {
    /// Who an event came from.
    pub enum Actor {
        User = "user",
        Assistant = "assistant",
        System = "system",
        Tool = "tool",
    }
}

words! {
    /// What the agent's own permission system decided.
    pub enum Decision {
        Allowed = "allowed",
        Denied = "denied",
        Asked = "asked",
    }
}

words! {
    /// How sure the source is that it read the event right, weakest first.
    #[derive(Default)]
    pub enum Confidence {
        Low = "low",
        Medium = "medium",
        #[default]
        High = "high",
    }
}

words! {
    /// How much a finding matters, least first. It has no say in whether a rule blocks.
    pub enum Severity {
        Info = "info",
        Low = "low",
        Medium = "medium",
        High = "high",
        Critical = "critical",
    }
}

/// The values that `event.source_agent` may have.
pub const SOURCE_AGENTS: &[&str] = &[
    "amp",
    "antigravity",
    "auggie",
    "claude-code",
    "cline",
    "codex",
    "copilot",
    "cowork",
    "crush",
    "cursor",
    "devin-cli",
    "factory",
    "gemini-cli",
    "goose",
    "grok",
    "hermes",
    "junie",
    "kilo",
    "kimi-code",
    "kiro",
    "openclaw",
    "opencode",
    "openhands",
    "pi",
    "qwen-code",
    "unknown",
    "vscode",
    "windsurf",
];

/// The tags that sources put on events.
pub mod tag {
    /// On every `network.indicator`.
    pub const NETWORK: &str = "network";
    /// The tool reported a failure.
    pub const TOOL_ERROR: &str = "tool_error";
    /// A call was denied by a hook, a rule or a setting, and not by the person.
    pub const BLOCKED: &str = "blocked";
    /// An MCP server describes the tool otherwise than it did before.
    pub const DESCRIPTION_CHANGED: &str = "description_changed";
    /// The agent now runs with fewer permission prompts.
    pub const PERMISSION_MODE_ELEVATED: &str = "permission_mode_elevated";
    /// It now runs with none at all.
    pub const PERMISSION_CHECKS_OFF: &str = "permission_checks_off";
    /// A program uses a login that is its own, or the agent makes a request of its own.
    pub const OWN_USE: &str = "own_use";
    /// A hook, or the start of a shell, has told of it already.
    pub const FORESEEN: &str = "foreseen";
    /// A process reads a file of the system, or repeats what it has just done.
    pub const ROUTINE: &str = "routine";
    /// A process makes a file that was not there.
    pub const CREATED: &str = "created";
    /// It adds to a file's end.
    pub const APPENDED: &str = "appended";
    /// It opens a file to change it, and keeps what is in it.
    pub const EDITED: &str = "edited";
    /// On both ends of a rename.
    pub const MOVED: &str = "moved";
    /// The file is a folder.
    pub const FOLDER: &str = "folder";
}
