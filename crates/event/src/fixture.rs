//! Reads events that a person wrote or that a record holds; start at [`read`].
//!
//! Companion tests, `explain --fixture` and `rules test` all come through here, so an event means
//! the same in each. They differ only in their [`Form`].

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::{
    Actor, Confidence, ContractError, Decision, Event, EventType, Evidence, Field, FieldType,
    SOURCE_AGENTS, SourceType, text,
};

/// The record schema that Picket writes.
pub const SCHEMA_VERSION: &str = "1.0.0";
/// The record schemas that Picket reads.
const READABLE_SCHEMAS: &[&str] = &[SCHEMA_VERSION, "0.3.0"];
/// Keys that a whole record must have and that a sketch may leave out.
const REQUIRED_KEYS: &[&str] =
    &["schema_version", "event_id", "source_agent", "source_type", "confidence", "evidence"];
/// Keys of an emitted record that say nothing about the event.
const ENVELOPE_KEYS: &[&str] = &["record_type", "run_id", "endpoint", "case_id"];

/// How an event is written down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// An emitted record: nothing has a default, and unknown keys are passed over.
    Record,
    /// Written by hand: only `event_type` is required, and an unknown key is a mistake.
    Sketch {
        /// Its place among its neighbours, from 1, which gives the default `event_id`.
        number: usize,
    },
}

/// Why an event could not be read.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum FixtureError {
    #[error("the event has no `{0}`")]
    Missing(&'static str),
    #[error("unknown event field `{0}`")]
    UnknownKey(String),
    #[error("`{key}` must be {expected}")]
    WrongType { key: &'static str, expected: &'static str },
    #[error("`{value}` is not a value of `{field}`")]
    UnknownValue { field: Field, value: String },
    #[error("unsupported `schema_version` {0}; Picket reads {versions}", versions = READABLE_SCHEMAS.join(" and "))]
    Schema(Value),
    #[error("`evidence` is not valid: {0}")]
    Evidence(String),
    #[error(transparent)]
    Contract(#[from] ContractError),
}

impl FixtureError {
    /// The key that the error is about, where the event has one.
    pub fn key(&self) -> Option<&str> {
        match self {
            Self::Missing(_) => None,
            Self::UnknownKey(key) => Some(key),
            Self::WrongType { key, .. } => Some(key),
            Self::UnknownValue { field, .. } => Some(field.as_str()),
            Self::Schema(_) => Some("schema_version"),
            Self::Evidence(_) => Some("evidence"),
            Self::Contract(error) => error.field().map(Field::as_str),
        }
    }

    /// What was probably meant.
    pub fn suggestion(&self) -> Option<&'static str> {
        match self {
            Self::UnknownKey(key) => text::nearest(key, keys()),
            Self::UnknownValue { field, value } => {
                text::nearest(value, field.vocabulary()?.iter().copied())
            }
            _ => None,
        }
    }
}

/// Makes a normalised, valid event from an object with the field names that records use.
pub fn read(mut object: Map<String, Value>, form: Form) -> Result<Event<'static>, FixtureError> {
    // Null means absent, but does not excuse a misspelt key.
    object.retain(|key, value| !value.is_null() || !keys().any(|known| known == key));
    let required = if form == Form::Record { REQUIRED_KEYS } else { &[] };
    let missing =
        required.iter().chain(&["event_type"]).find(|key| !object.contains_key(**key)).copied();

    let mut event = Event { source_agent: "unknown", ..Event::default() };
    for (key, value) in object {
        match (Field::parse(&key), key.as_str()) {
            (Some(field), _) => set(&mut event, field, value)?,
            (None, "event_id") => {
                let wrong = FixtureError::WrongType { key: "event_id", expected: "a string" };
                event.event_id = value.as_str().ok_or(wrong)?.to_owned().into();
            }
            (None, "attributes") => {
                let wrong =
                    FixtureError::WrongType { key: "attributes", expected: "a map of strings" };
                event.attributes = serde_json::from_value(value).map_err(|_| wrong)?;
            }
            (None, "evidence") => event.evidence = evidence(value)?,
            (None, "schema_version") => {
                if !READABLE_SCHEMAS.iter().any(|version| value == *version) {
                    return Err(FixtureError::Schema(value));
                }
            }
            (None, name) if form == Form::Record || ENVELOPE_KEYS.contains(&name) => {}
            (None, _) => return Err(FixtureError::UnknownKey(key)),
        }
    }
    if let Some(key) = missing {
        return Err(FixtureError::Missing(key));
    }
    if let Form::Sketch { number } = form {
        fill_defaults(&mut event, number);
    }
    normalise(&mut event);
    event.validate()?;
    Ok(event)
}

/// The keys that say something about the event.
fn keys() -> impl Iterator<Item = &'static str> {
    Field::NAMES.iter().chain(REQUIRED_KEYS).chain(&["attributes"]).copied()
}

fn fill_defaults(event: &mut Event<'static>, number: usize) {
    if event.event_id.is_empty() {
        event.event_id = format!("fixture-{number}").into();
    }
    if event.evidence.artifact_type.is_empty() {
        event.evidence.artifact_type = "rule_fixture".into();
    }
    if event.source_type == SourceType::Artifact && event.evidence.local_path.is_empty() {
        event.evidence.local_path = "rule-fixture".into();
    }
}

/// Works out what a source would have set along with the fields that were given.
fn normalise(event: &mut Event<'static>) {
    for path in [&mut event.project_path, &mut event.working_directory, &mut event.file_path] {
        *path = text::slashed(std::mem::take(path));
    }
    event.spell_out_keys();
    if event.content.text.is_empty() {
        match event.event_type {
            EventType::ProcessExec => event.content.text = event.command.clone(),
            EventType::NetworkConnect => {
                let parts = ["host", "port"].map(|it| event.attribute(it).unwrap_or_default());
                event.content.text = parts.join(":").into();
            }
            EventType::Periodic => event.content.text = "periodic".into(),
            _ => {}
        }
    }
    for body in [&mut event.content, &mut event.tool_input, &mut event.tool_result] {
        if body.bytes == 0 {
            body.bytes = i64::try_from(body.text.len()).unwrap_or(i64::MAX);
        }
    }
    if event.content_preview.is_empty() && !event.content.text.is_empty() {
        let (preview, truncated) = text::message_preview(&event.content.text);
        (event.content_preview, event.content_preview_truncated) = (preview.into(), truncated);
    }
}

fn set(event: &mut Event<'static>, field: Field, value: Value) -> Result<(), FixtureError> {
    match field {
        Field::Actor => event.actor = optional_word(field, &value, Actor::parse)?,
        Field::ApprovalDecision => {
            event.approval_decision = optional_word(field, &value, Decision::parse)?;
        }
        Field::ApprovalReason => event.approval_reason = typed(field, value)?,
        Field::ApprovalRequired => event.approval_required = typed(field, value)?,
        Field::CliVersion => event.cli_version = typed(field, value)?,
        Field::Command => event.command = typed(field, value)?,
        Field::Confidence => event.confidence = word(field, &value, Confidence::parse)?,
        Field::Content => event.content.text = typed(field, value)?,
        Field::ContentBytes => event.content.bytes = typed(field, value)?,
        Field::ContentOmitted => event.content_omitted = typed(field, value)?,
        Field::ContentPreview => event.content_preview = typed(field, value)?,
        Field::ContentPreviewTruncated => event.content_preview_truncated = typed(field, value)?,
        Field::ContentTruncated => event.content.truncated = typed(field, value)?,
        Field::Decision => event.decision = optional_word(field, &value, Decision::parse)?,
        Field::DiffBytes => event.diff_bytes = typed(field, value)?,
        Field::DiffSha256 => event.diff_sha256 = typed(field, value)?,
        Field::DurationMs => event.duration_ms = typed(field, value)?,
        Field::Entrypoint => event.entrypoint = typed(field, value)?,
        Field::EventType => event.event_type = word(field, &value, EventType::parse)?,
        Field::ExitCode => event.exit_code = typed(field, value)?,
        Field::FilePath => event.file_path = typed(field, value)?,
        Field::GitBranch => event.git_branch = typed(field, value)?,
        Field::McpServer => event.mcp_server = typed(field, value)?,
        Field::McpTool => event.mcp_tool = typed(field, value)?,
        Field::Model => event.model = typed(field, value)?,
        Field::ModelProvider => event.model_provider = typed(field, value)?,
        Field::ParentSessionId => event.parent_session_id = typed(field, value)?,
        Field::ProjectPath => event.project_path = typed(field, value)?,
        Field::WorkingDirectory => event.working_directory = typed(field, value)?,
        Field::SessionId => event.session_id = typed(field, value)?,
        Field::SessionTreeId => event.session_tree_id = typed(field, value)?,
        Field::SourceAgent => event.source_agent = word(field, &value, source_agent)?,
        Field::SourceType => event.source_type = word(field, &value, SourceType::parse)?,
        Field::SubAgent => event.sub_agent = typed(field, value)?,
        Field::SubAgentId => event.sub_agent_id = typed(field, value)?,
        Field::Tags => event.tags = typed(field, value)?,
        Field::Timestamp => event.timestamp = typed(field, value)?,
        Field::ToolCallId => event.tool_call_id = typed(field, value)?,
        Field::ToolInput => event.tool_input.text = payload(value).into(),
        Field::ToolInputBytes => event.tool_input.bytes = typed(field, value)?,
        Field::ToolInputTruncated => event.tool_input.truncated = typed(field, value)?,
        Field::ToolName => event.tool_name = typed(field, value)?,
        Field::ToolResult => event.tool_result.text = payload(value).into(),
        Field::ToolResultBytes => event.tool_result.bytes = typed(field, value)?,
        Field::ToolResultTruncated => event.tool_result.truncated = typed(field, value)?,
        Field::Url => event.url = typed(field, value)?,
    }
    Ok(())
}

/// A payload is JSON text. Writing it as an object saves quoting it.
fn payload(value: Value) -> String {
    match value {
        Value::String(json) => json,
        other => other.to_string(),
    }
}

fn typed<T: DeserializeOwned>(field: Field, value: Value) -> Result<T, FixtureError> {
    serde_json::from_value(value).map_err(|_| wrong_type(field))
}

fn word<T>(field: Field, value: &Value, parse: fn(&str) -> Option<T>) -> Result<T, FixtureError> {
    let word = value.as_str().ok_or_else(|| wrong_type(field))?;
    parse(word).ok_or_else(|| FixtureError::UnknownValue { field, value: word.to_owned() })
}

fn optional_word<T>(
    field: Field,
    value: &Value,
    parse: fn(&str) -> Option<T>,
) -> Result<Option<T>, FixtureError> {
    (value != "").then(|| word(field, value, parse)).transpose()
}

fn source_agent(word: &str) -> Option<&'static str> {
    SOURCE_AGENTS.iter().copied().find(|agent| *agent == word)
}

fn wrong_type(field: Field) -> FixtureError {
    let expected = match field.field_type() {
        FieldType::Text => "a string",
        FieldType::Int | FieldType::NullableInt => "a whole number",
        FieldType::Bool | FieldType::NullableBool => "`true` or `false`",
        FieldType::List => "a list of strings",
    };
    FixtureError::WrongType { key: field.as_str(), expected }
}

fn evidence(value: Value) -> Result<Evidence<'static>, FixtureError> {
    #[derive(Default, Deserialize)]
    #[serde(default, expecting = "an object")]
    struct Written {
        artifact_type: String,
        local_path: String,
        line: Option<u64>,
        json_pointer: String,
        sha256: String,
    }
    let written =
        Written::deserialize(value).map_err(|error| FixtureError::Evidence(error.to_string()))?;
    Ok(Evidence {
        artifact_type: written.artifact_type.into(),
        local_path: written.local_path.into(),
        line: written.line,
        json_pointer: written.json_pointer.into(),
        sha256: written.sha256.into(),
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::FieldValue;

    fn read_json(value: Value, form: Form) -> Result<Event<'static>, FixtureError> {
        read(serde_json::from_value(value).unwrap(), form)
    }

    const SKETCH: Form = Form::Sketch { number: 2 };

    #[test]
    fn a_sketch_gets_defaults_and_is_normalised() {
        let event =
            read_json(json!({"event_type": "file.read", "file_path": "C:\\a\\.env"}), SKETCH)
                .unwrap();
        assert_eq!((&*event.event_id, event.source_agent), ("fixture-2", "unknown"));
        assert_eq!(event.evidence.local_path, "rule-fixture");
        assert_eq!(event.file_path, "C:/a/.env");
    }

    #[test]
    fn a_record_gets_no_defaults() {
        let error =
            read_json(json!({"event_type": "file.read", "later": 1}), Form::Record).unwrap_err();
        assert_eq!(error, FixtureError::Missing("schema_version"));
    }

    #[test]
    fn mistakes_come_with_the_nearest_name() {
        let suggestion = |value| read_json(value, SKETCH).unwrap_err().suggestion();
        assert_eq!(
            suggestion(json!({"event_type": "command.exec", "comand": "ls"})),
            Some("command")
        );
        assert_eq!(suggestion(json!({"event_type": "comand.exec"})), Some("command.exec"));
    }

    #[test]
    fn null_means_absent_but_only_for_a_known_key() {
        let read = |key: &str| read_json(json!({"event_type": "command.exec", key: null}), SKETCH);
        assert!(["command", "event_id", "evidence", "run_id"].iter().all(|key| read(key).is_ok()));
        assert_eq!(read("comand"), Err(FixtureError::UnknownKey("comand".into())));
    }

    #[test]
    fn a_repeated_tag_is_found_among_many() {
        let read = |tags: &[_]| read_json(json!({"event_type": "tool.call", "tags": tags}), SKETCH);
        let tags: Vec<_> = (0..100_000).chain([0]).map(|number| number.to_string()).collect();
        assert!(read(&tags[1..]).is_ok());
        assert_eq!(read(&tags).err(), Some(ContractError::Tags.into()));
    }

    #[test]
    fn a_field_of_another_event_type_is_refused() {
        let error =
            read_json(json!({"event_type": "file.read", "command": "ls"}), SKETCH).unwrap_err();
        assert_eq!(error.to_string(), "a `file.read` event has no `command`");
    }

    #[test]
    fn a_payload_that_is_counted_but_not_there_is_incomplete() {
        let event =
            read_json(json!({"event_type": "tool.call", "tool_input_bytes": 9}), SKETCH).unwrap();
        assert!(event.is_incomplete(Field::ToolInput));
        assert!(!event.is_incomplete(Field::ToolResult));
    }

    #[test]
    fn every_field_reads_back_as_it_was_set() {
        for &field in Field::ALL {
            let word = field.vocabulary().map_or("x", |words| words[1]);
            let list = ["x".into()];
            let (given, expected) = match field.field_type() {
                FieldType::Text => (json!(word), FieldValue::Text(word)),
                FieldType::Int | FieldType::NullableInt => (json!(7), FieldValue::Int(7)),
                FieldType::Bool | FieldType::NullableBool => (json!(true), FieldValue::Bool(true)),
                FieldType::List => (json!(["x"]), FieldValue::List(&list)),
            };
            let mut event = Event::default();
            set(&mut event, field, given).unwrap();
            assert_eq!(event.get(field), expected, "{field}");
        }
    }
}
