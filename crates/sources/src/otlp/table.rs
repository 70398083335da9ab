//! Which agent wrote a record, and what each of its event names means; start at [`DIALECTS`].

use super::attributes::{self, Key, Keys};
use super::call::Call;
use super::record::{Record, lowercase};
use super::vendors;
use crate::logs::mode::Freedom;

/// The first of these that is part of a `service.name` says which agent it is.
const SERVICES: &[(&[&str], &str)] = &[
    (&["cowork"], "cowork"),
    (&["antigravity"], "antigravity"),
    (&["claude"], "claude-code"),
    (&["codex"], "codex"),
    (&["gemini"], "gemini-cli"),
    (&["qwen"], "qwen-code"),
    (&["cursor"], "cursor"),
    (&["windsurf"], "windsurf"),
    (&["vscode", "vs-code", "copilot-chat", "copilot_chat"], "vscode"),
    (&["copilot"], "copilot"),
    (&["opencode"], "opencode"),
    (&["openclaw"], "openclaw"),
    (&["factory"], "factory"),
    (&["grok"], "grok"),
    (&["devin"], "devin-cli"),
    (&["hermes"], "hermes"),
];

/// The event names and attributes of one agent.
pub(super) struct Dialect {
    /// Those that write it. The first is assumed where a record has the prefix and no known service.
    pub(super) agents: &'static [&'static str],
    prefix: &'static str,
    records: &'static [&'static [(&'static str, Meaning)]],
    /// Reads a record about a tool call.
    pub(super) call: for<'a> fn(&Record<'a>) -> Call<'a>,
    /// What to do when those have no arguments.
    pub(super) remedy: &'static str,
    /// What a permission mode allows, given the policy for approvals.
    pub(super) freedom: fn(&str, &str) -> Freedom,
    pub(super) sub_agent: Keys,
    /// The name that the main agent has there.
    pub(super) main_agent: &'static str,
    /// False where `service.version` is that of something else.
    pub(super) has_version: bool,
}

/// What a record tells.
#[derive(Clone, Copy)]
pub(super) enum Meaning {
    /// With the attributes that hold the permission mode.
    Start(Keys),
    End,
    /// A start or an end, by its `status`.
    StartOrEnd,
    ModeChange,
    Prompt,
    Answer,
    /// A model's response, which may be Gemini's chunks of JSON and have only tool calls in it.
    Response,
    /// The agent allowed or refused a call.
    Decision,
    /// A call has ended.
    Result,
    /// What another record tells too.
    Repeat,
}

const CLAUDE: Dialect = Dialect {
    agents: &["claude-code", "cowork"],
    prefix: "claude_code.",
    records: &[&[
        ("tool_decision", Meaning::Decision),
        ("tool_result", Meaning::Result),
        ("user_prompt", Meaning::Prompt),
        ("assistant_response", Meaning::Answer),
        ("permission_mode_changed", Meaning::ModeChange),
        ("subagent_completed", Meaning::End),
    ]],
    call: vendors::claude,
    remedy: "set OTEL_LOG_TOOL_DETAILS=1 for it",
    freedom: |mode, _| Freedom::of_claude(mode),
    sub_agent: &[Key::AgentType, Key::AgentId],
    main_agent: "",
    has_version: true,
};

const CODEX: Dialect = Dialect {
    agents: &["codex"],
    prefix: "codex.",
    records: &[&[
        ("tool_decision", Meaning::Decision),
        ("tool_result", Meaning::Result),
        ("user_prompt", Meaning::Prompt),
        ("conversation_starts", Meaning::Start(&[Key::SandboxPolicy])),
    ]],
    call: vendors::codex,
    remedy: "use its hooks",
    freedom: Freedom::of_codex,
    sub_agent: &[Key::AgentName],
    main_agent: "/root",
    has_version: true,
};

/// Qwen Code began as a copy of Gemini CLI.
const GEMINI_AND_QWEN: &[(&str, Meaning)] = &[
    ("tool_call", Meaning::Result),
    ("user_prompt", Meaning::Prompt),
    ("api_response", Meaning::Response),
    ("config", Meaning::Start(&[Key::ApprovalMode, Key::ActiveApprovalMode])),
    ("conversation_finished", Meaning::End),
    ("gen_ai.client.inference.operation.details", Meaning::Repeat),
];

const GEMINI: Dialect = Dialect {
    agents: &["gemini-cli"],
    prefix: "gemini_cli.",
    records: &[
        GEMINI_AND_QWEN,
        &[
            ("agent.start", Meaning::Start(&[])),
            ("agent.finish", Meaning::End),
            ("plan.approval_mode_switch", Meaning::ModeChange),
        ],
    ],
    call: vendors::gemini,
    remedy: "set `telemetry.logPrompts` to true in its settings",
    freedom: |mode, _| Freedom::of_gemini(mode),
    sub_agent: &[Key::AgentName, Key::AgentId, Key::SubagentName],
    main_agent: "",
    has_version: false,
};

const QWEN: Dialect = Dialect {
    agents: &["qwen-code"],
    prefix: "qwen-code.",
    records: &[
        GEMINI_AND_QWEN,
        &[("subagent_execution", Meaning::StartOrEnd), ("session.start", Meaning::Repeat)],
    ],
    has_version: true,
    ..GEMINI
};

/// OpenCode itself exports no events. Those of its telemetry plugin are modelled on Claude's.
const OPENCODE: Dialect = Dialect {
    agents: &["opencode"],
    prefix: "opencode.",
    records: &[&[
        ("tool_decision", Meaning::Decision),
        ("tool_result", Meaning::Result),
        ("user_prompt", Meaning::Prompt),
        ("session.created", Meaning::Start(&[])),
        ("session.deleted", Meaning::End),
    ]],
    remedy: "use its hooks",
    sub_agent: &[],
    ..CLAUDE
};

const DIALECTS: &[Dialect] = &[CLAUDE, CODEX, GEMINI, QWEN, OPENCODE];

/// Whether the agent with this `source_agent` has a row here. Any other is understood only as far as
/// it follows OpenTelemetry's conventions for generative AI.
pub fn understands(source_agent: &str) -> bool {
    DIALECTS.iter().any(|dialect| dialect.agents.contains(&source_agent))
}

pub(super) fn agent_of(service: &str) -> Option<&'static str> {
    let service = lowercase(service);
    let row = SERVICES.iter().find(|(parts, _)| parts.iter().any(|part| service.contains(part)));
    row.map(|(_, agent)| *agent)
}

/// What the table says of one record.
pub(super) struct Entry {
    pub(super) agent: &'static str,
    pub(super) dialect: &'static Dialect,
    /// There is none for a record that is left to the conventions.
    pub(super) meaning: Option<Meaning>,
}

/// There is no entry for a name that has a prefix and is not listed: an agent's other records use
/// attributes such as `command` in senses of their own.
pub(super) fn look_up(record: &Record<'_>, name: &str) -> Option<Entry> {
    // Claude Code has the prefixed name in the body.
    let body = record.body().and_then(attributes::as_text).unwrap_or_default();
    let prefixed = [name, body].into_iter().find_map(|name| {
        DIALECTS.iter().find_map(|dialect| Some((dialect, name.strip_prefix(dialect.prefix)?)))
    });
    let agent = record.agent().or(prefixed.map(|(dialect, _)| dialect.agents[0]));
    let agent = agent.unwrap_or("unknown");
    let of_agent = || DIALECTS.iter().find(|dialect| dialect.agents.contains(&agent));
    let (dialect, name) = prefixed.unwrap_or_else(|| (of_agent().unwrap_or(&CLAUDE), name));
    let row = dialect.records.iter().copied().flatten().find(|(listed, _)| *listed == name);
    let meaning = row.map(|(_, meaning)| *meaning);
    (meaning.is_some() || prefixed.is_none()).then_some(Entry { agent, dialect, meaning })
}
