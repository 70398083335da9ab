//! Each kind of tool, with input as it should be and as it should not.

use picket_event::EventType::{CommandExec, FileRead, FileWrite, NetworkIndicator, ToolCall};

use sha2::{Digest, Sha256};

use super::*;
use crate::{CLAUDE, CLINE, CODEX};

fn describe<'a>(name: &'a str, input: &'a str) -> (Event<'a>, Result<(), Unreadable>) {
    let mut event = Event { event_id: "e".into(), ..Event::default() };
    event.evidence.artifact_type = "test".into();
    event.evidence.local_path = "test".into();
    let input = Json::parse(input).unwrap();
    let outcome =
        CLAUDE.describe_action(&mut event, name.into(), input, Diffs::Hash, &mut Vec::new());
    assert_eq!(event.validate(), Ok(()));
    (event, outcome)
}

#[test]
fn a_call_gets_its_most_specific_type() {
    for (name, input, event_type, target) in [
        ("Bash", r#"{"command": "ls \"a\""}"#, CommandExec, r#"ls "a""#),
        ("Bash", r#"{"command": ""}"#, CommandExec, ""),
        (
            "Bash",
            r#"{"command": ["sh", "-c", "a 'b'", ""]}"#,
            CommandExec,
            r"sh -c 'a '\''b'\''' ''",
        ),
        ("Bash", r#"{"command": "ls", "command": "rm", "timeout": {}}"#, CommandExec, "rm"),
        ("PowerShell", r#"{"command": "dir C:\\"}"#, CommandExec, r"dir C:\"),
        ("Monitor", r#"{"command": "tail -f log"}"#, CommandExec, "tail -f log"),
        ("Monitor", r#"{"description": "a socket"}"#, ToolCall, ""),
        ("Read", r#"{"file_path": "C:\\shop\\.env"}"#, FileRead, "C:/shop/.env"),
        ("Grep", r#"{"pattern": "KEY", "path": ".env"}"#, FileRead, ".env"),
        ("Glob", r#"{"pattern": "*.rs"}"#, FileRead, "."),
        ("NotebookEdit", r#"{"notebook_path": "a.ipynb"}"#, FileWrite, "a.ipynb"),
        ("WebFetch", r#"{"url": " HTTPS://a.test/x"}"#, NetworkIndicator, "HTTPS://a.test/x"),
        ("WebFetch", r#"{"url": "file:///etc/hosts"}"#, NetworkIndicator, ""),
        ("WebFetch", r#"{"url": "https://me@:80/x"}"#, NetworkIndicator, ""),
        ("WebSearch", r#"{"query": "https://a.test"}"#, NetworkIndicator, ""),
        ("TodoWrite", r#"{"command": "ls"}"#, ToolCall, ""),
    ] {
        let (event, outcome) = describe(name, input);
        let found = format!("{}{}{}", event.command, event.file_path, event.url);
        assert_eq!((event.event_type, &*found, outcome), (event_type, target, Ok(())), "{input}");
        assert_eq!(event.tool_input.text, input);
        assert_eq!(event.tags == [tag::NETWORK], event_type == NetworkIndicator);
    }
}

#[test]
fn a_call_that_cannot_be_read_says_so() {
    for (name, input, unreadable) in [
        ("Bash", "{}", Unreadable::Argument("command")),
        ("Bash", r#""ls""#, Unreadable::Argument("command")),
        ("Bash", r#"{"command": ["ls", 1]}"#, Unreadable::Argument("command")),
        ("Monitor", r#"{"command": 1}"#, Unreadable::Argument("command")),
        ("Write", r#"{"file_path": null, "content": "a"}"#, Unreadable::Argument("file_path")),
        ("Grep", r#"{"path": [7]}"#, Unreadable::Argument("path")),
        ("WebFetch", "null", Unreadable::Argument("url")),
        ("", "{}", Unreadable::Name),
    ] {
        let (event, outcome) = describe(name, input);
        assert_eq!((outcome, event.confidence), (Err(unreadable), Confidence::Low), "{input}");
    }
}

#[test]
fn an_mcp_name_splits_after_the_server() {
    let (event, _) = describe("mcp__my_db__run__query", "{}");
    assert_eq!((&*event.mcp_server, &*event.mcp_tool), ("my_db", "run__query"));
    let (event, _) = describe("mcp__fetch__fetch", r#"{"url": "http://a.test"}"#);
    assert_eq!((event.event_type, &*event.mcp_server), (NetworkIndicator, "fetch"));
}

#[test]
fn a_diff_covers_the_content_or_each_edit() {
    let edit = r#""old_string": "a", "new_string": "b\n""#;
    for (name, arguments, covered) in [
        ("Write", r#""content": "é\n""#.to_owned(), "é\n"),
        ("Edit", edit.to_owned(), "a\0b\n\n"),
        ("MultiEdit", format!(r#""edits": [{{{edit}}}, 7, {{{edit}}}]"#), "a\0b\n\na\0b\n\n"),
    ] {
        let input = format!(r#"{{"file_path": "f", {arguments}}}"#);
        let (event, _) = describe(name, &input);
        assert_eq!(event.diff_sha256, hex::encode(Sha256::digest(covered)), "{name}");
        assert_eq!(usize::try_from(event.diff_bytes), Ok(covered.len()));
    }
}

#[test]
fn an_exit_code_is_taken_only_from_a_whole_first_line() {
    let code = |error| exit_code_in(Json::parse(error).unwrap());
    assert_eq!(code(r#""Exit code 3\noops""#), Some(3));
    assert_eq!(code(r#""Exit code 127""#), Some(127));
    assert_eq!(code(r#""Exit code 3 means trouble""#), None);
}

#[test]
fn arguments_in_a_string_reach_rules_as_an_object() {
    let (event, _) = describe("mcp__fs__read", r#""{\"path\": \"a\"}""#);
    assert_eq!(event.tool_input.text, r#"{"path": "a"}"#);
}

fn action<'a>(
    agent: &Agent,
    name: &'a str,
    input: &'a str,
) -> (Vec<Event<'a>>, Result<(), Unreadable>) {
    let (mut event, mut events) = (Event { event_id: "e".into(), ..Event::default() }, Vec::new());
    let input = Json::parse(input).unwrap();
    let outcome = agent.describe_action(&mut event, name.into(), input, Diffs::Hash, &mut events);
    events.insert(0, event);
    (events, outcome)
}

#[test]
fn each_file_of_a_patch_has_a_number_and_the_whole_patch() {
    let patch = "*** Add File: a\n+x\n*** Delete File: b";
    let input = serde_json::json!({"command": patch}).to_string();
    let (events, _) = action(&CODEX, "apply_patch", &input);
    assert_eq!(events.iter().map(|it| &*it.event_id).collect::<Vec<_>>(), ["e-1", "e-2"]);
    for event in events {
        assert_eq!(event.diff_sha256, hex::encode(Sha256::digest(patch)));
        assert_eq!((&*event.tool_input.text, event.tags), (&*input, vec![PATCH_TAG.into()]));
    }
}

#[test]
fn targets_past_the_limit_are_not_passed_over_in_silence() {
    let batch = |count| serde_json::json!({"commands": vec!["ls"; count]}).to_string();
    assert_eq!(action(&CLINE, "run_commands", &batch(MAX_TARGETS)).1, Ok(()));
    let input = batch(MAX_TARGETS + 1);
    let (events, outcome) = action(&CLINE, "run_commands", &input);
    assert_eq!((events.len(), outcome), (MAX_TARGETS, Err(Unreadable::TooMany)));
    assert!(events.iter().all(|event| event.tags == [TRUNCATED_TAG]));
}

#[test]
fn a_large_input_is_not_repeated_without_bound() {
    let input = serde_json::json!({"commands": vec!["x".repeat(1000); MAX_TARGETS]}).to_string();
    let (events, _) = action(&CLINE, "run_commands", &input);
    assert_eq!(events[0].tool_input.text, input);
    assert!(events[1..].iter().all(|it| it.tool_input.truncated && it.command.len() == 1000));
    let repeated: usize = events[1..].iter().map(|event| event.tool_input.text.len()).sum();
    assert!(repeated <= REPEATED_INPUT_BYTES);
}
