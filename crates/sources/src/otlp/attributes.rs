//! Finds a record's attributes by name and reads them whatever their type; start at [`Attributes`].
//!
//! Agents disagree on types, and change them: `success` is a boolean for one and text for another.

use opentelemetry_proto::tonic::common::v1::any_value::Value;
use opentelemetry_proto::tonic::common::v1::{AnyValue, KeyValue};
use picket_agents::json::Json;
use picket_event::{Text, words};

words! {
    /// The attributes that events are made from.
    pub(super) enum Key {
        ActiveApprovalMode = "active_approval_mode",
        AgentId = "agent_id",
        AgentName = "agent_name",
        AgentType = "agent_type",
        AppVersion = "app.version",
        ApprovalDecision = "approval.decision",
        ApprovalMode = "approval_mode",
        ApprovalPolicy = "approval_policy",
        ApprovalReason = "approval.reason",
        ApprovalRequired = "approval.required",
        Arguments = "arguments",
        CallId = "call_id",
        CanonicalModel = "canonical_model",
        CodeFilepath = "code.filepath",
        Command = "command",
        ConversationId = "conversation.id",
        Decision = "decision",
        DecisionType = "decision_type",
        DiffBytes = "diff.bytes",
        DiffSha256 = "diff.sha256",
        DurationMs = "duration_ms",
        Error = "error",
        ErrorDotType = "error.type",
        ErrorType = "error_type",
        EventDotName = "event.name",
        EventName = "event_name",
        EventTimestamp = "event.timestamp",
        FileOperation = "file.operation",
        FilePath = "file.path",
        FunctionArgs = "function_args",
        FunctionName = "function_name",
        GenAgentId = "gen_ai.agent.id",
        GenAgentName = "gen_ai.agent.name",
        GenConversationId = "gen_ai.conversation.id",
        GenInputMessages = "gen_ai.input.messages",
        GenOperation = "gen_ai.operation.name",
        GenOutputMessages = "gen_ai.output.messages",
        GenPrompt = "gen_ai.prompt",
        GenProvider = "gen_ai.provider.name",
        GenRequestModel = "gen_ai.request.model",
        GenResponseModel = "gen_ai.response.model",
        GenSystem = "gen_ai.system",
        GenToolArguments = "gen_ai.tool.call.arguments",
        GenToolCallId = "gen_ai.tool.call.id",
        GenToolName = "gen_ai.tool.name",
        GitRef = "vcs.repository.ref.name",
        HttpUrl = "http.url",
        McpServer = "mcp_server",
        McpServerName = "mcp_server_name",
        Metadata = "metadata",
        Model = "model",
        Originator = "originator",
        Output = "output",
        PermissionDecision = "permission.decision",
        ProcessCommand = "process.command",
        ProcessCommandLine = "process.command_line",
        ProcessExitCode = "process.exit.code",
        Prompt = "prompt",
        ProviderName = "provider_name",
        Response = "response",
        ResponseText = "response_text",
        Role = "role",
        SandboxPolicy = "sandbox_policy",
        ServiceName = "service.name",
        ServiceVersion = "service.version",
        SessionId = "session.id",
        Source = "source",
        Status = "status",
        SubagentName = "subagent_name",
        Success = "success",
        ToMode = "to_mode",
        ToolArguments = "tool.call.arguments",
        ToolDotName = "tool.name",
        ToolInput = "tool_input",
        ToolName = "tool_name",
        ToolNamespace = "tool_namespace",
        ToolParameters = "tool_parameters",
        ToolUseId = "tool_use_id",
        Url = "url",
        UrlFull = "url.full",
    }
}

/// The names that one value may have, the preferred one first.
pub(super) type Keys = &'static [Key];

/// One list of attributes, indexed in a single pass.
pub(super) struct Attributes<'a>([Option<&'a Value>; Key::ALL.len()]);

impl<'a> Attributes<'a> {
    /// Empty text counts as absent, and of two with one name the last counts.
    pub(super) fn of(list: &'a [KeyValue]) -> Self {
        let mut values = [None; Key::ALL.len()];
        for KeyValue { key, value, .. } in list {
            if let Some(key) = Key::parse(key)
                && let Some(value) = present(value.as_ref())
            {
                values[key as usize] = Some(value);
            }
        }
        Self(values)
    }

    pub(super) fn get(&self, keys: Keys) -> Option<&'a Value> {
        keys.iter().find_map(|key| self.0[*key as usize])
    }

    /// The first that is text, or else the empty text that means absent.
    pub(super) fn text(&self, keys: Keys) -> &'a str {
        keys.iter().find_map(|key| as_text(self.0[*key as usize]?)).unwrap_or_default()
    }

    /// A fraction is dropped.
    pub(super) fn integer(&self, keys: Keys) -> Option<i64> {
        match self.get(keys)? {
            Value::IntValue(number) => Some(*number),
            Value::DoubleValue(number) => number.trunc().to_string().parse().ok(),
            Value::StringValue(text) => text.split('.').next()?.parse().ok(),
            _ => None,
        }
    }

    pub(super) fn boolean(&self, keys: Keys) -> Option<bool> {
        match self.get(keys)? {
            Value::BoolValue(value) => Some(*value),
            Value::StringValue(text) if text.eq_ignore_ascii_case("true") => Some(true),
            Value::StringValue(text) if text.eq_ignore_ascii_case("false") => Some(false),
            _ => None,
        }
    }

    /// Text as it is, and any other value as JSON.
    pub(super) fn written(&self, keys: Keys) -> Text<'a> {
        self.get(keys).map(written).unwrap_or_default()
    }

    /// The object in an attribute that holds JSON text.
    pub(super) fn object(&self, keys: Keys) -> Json<'a> {
        Json::parse(self.text(keys)).unwrap_or_default()
    }
}

pub(super) fn present(value: Option<&AnyValue>) -> Option<&Value> {
    value?.value.as_ref().filter(|value| as_text(value) != Some(""))
}

pub(super) fn as_text(value: &Value) -> Option<&str> {
    if let Value::StringValue(text) = value { Some(text) } else { None }
}

/// Text as it is, and any other value as JSON.
pub(super) fn written(value: &Value) -> Text<'_> {
    as_text(value).map_or_else(|| json(Some(value)).to_string().into(), Text::from)
}

fn json(value: Option<&Value>) -> serde_json::Value {
    let inner = |any: &AnyValue| json(any.value.as_ref());
    match value {
        Some(Value::StringValue(text)) => text.as_str().into(),
        Some(Value::BoolValue(value)) => (*value).into(),
        Some(Value::IntValue(number)) => (*number).into(),
        Some(Value::DoubleValue(number)) => (*number).into(),
        Some(Value::ArrayValue(array)) => array.values.iter().map(inner).collect(),
        Some(Value::KvlistValue(list)) => {
            let member = |it: &KeyValue| (it.key.clone(), it.value.as_ref().map(inner));
            list.values.iter().map(member).collect()
        }
        Some(Value::BytesValue(_) | Value::StringValueStrindex(_)) | None => {
            serde_json::Value::Null
        }
    }
}
