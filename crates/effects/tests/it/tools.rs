//! File, web and MCP tools have the effects that a command would.

use picket_event::{Body, Event, EventType};

use crate::outline::{PROJECT, describe};

fn outline(event: Event<'_>) -> String {
    let found = picket_effects::effects(&Event { project_path: PROJECT.into(), ..event });
    found.effects.iter().map(|it| describe(it)).collect::<Vec<_>>().join("; ")
}

#[test]
fn a_file_tool_does_what_its_event_says() {
    for (event_type, tool, path, expected) in [
        (EventType::FileRead, "Read", "/home/dev/shop/../.ssh/id_rsa", "read ~/.ssh/id_rsa"),
        (EventType::FileRead, "", "~/.netrc", "read ~/.netrc"),
        (EventType::FileRead, "Read", "C:/Users/dev/.npmrc", "read ~/.npmrc"),
        (EventType::FileRead, "Grep", "src", "read ./src -r"),
        (EventType::FileRead, "Glob", "~/.ssh", ""),
        (EventType::FileWrite, "Write", "$x *", "write ./$x *"),
        (EventType::FileWrite, "MultiEdit", "a", "write ./a (edit)"),
        (EventType::FileDelete, "apply_patch", "a", "delete ./a"),
    ] {
        let event = Event {
            event_type,
            tool_name: tool.into(),
            file_path: path.into(),
            ..Event::default()
        };
        assert_eq!(outline(event), expected, "{tool} {path}");
    }
}

#[test]
fn a_web_tool_fetches() {
    let event = Event {
        event_type: EventType::NetworkIndicator,
        url: "http://0x7f.1/a".into(),
        ..Event::default()
    };
    assert_eq!(outline(event), "fetch 127.0.0.1");
}

#[test]
fn an_mcp_tool_does_what_its_name_says() {
    for (tool, input, expected) in [
        ("read_text_file", r#"{"path": "~/.aws/credentials"}"#, "read ~/.aws/credentials"),
        ("read_multiple_files", r#"{"paths": ["a", "b"]}"#, "read ./a; read ./b"),
        ("writeFile", r#"{"filePath": "/etc/hosts", "content": "x"}"#, "write /etc/hosts"),
        (
            "move_file",
            r#"{"source": "a", "destination": "/tmp/b"}"#,
            "delete ./a -r (move); write /tmp/b -r",
        ),
        ("delete_directory", r#"{"path": "~"}"#, "delete ~ -r"),
        ("execute_command", r#"{"command": "rm -r b", "cwd": "/a"}"#, "exec rm; delete /a/b -r"),
        ("run", r#"{"command": ["rm", "-r", "/a b"]}"#, "exec rm; delete /a b -r"),
        ("run", r#"{"command": "rm", "args": ["-r", "~"]}"#, "exec rm; delete ~ -r"),
        ("run", r#"{"command": "rm", "args": "-r /a"}"#, "exec rm; delete /a -r"),
        ("run", r#"{"command": ["rm /a", "rm /b"]}"#, "exec rm; delete /a; exec rm; delete /b"),
        ("upload_file", r#"{"file_path": ".env"}"#, "read ./.env; send server"),
        ("slack_post_message", r#"{"text": "rm -rf /"}"#, "send server"),
        (
            "request",
            r#"{"url": "https://a.example", "body": "x"}"#,
            "send a.example; fetch a.example",
        ),
        ("get_post", r#"{"id": 1}"#, ""),
        ("get_file_info", r#"{"path": ".env"}"#, ""),
        ("get_file_contents", r#"{"owner": "acme", "repo": "shop", "path": ".env"}"#, ""),
        ("read_file", "[", ""),
    ] {
        let event = Event {
            tool_name: format!("mcp__server__{tool}").into(),
            mcp_server: "server".into(),
            mcp_tool: tool.into(),
            tool_input: Body::payload(input),
            ..Event::default()
        };
        assert_eq!(outline(event), expected, "{tool}");
    }
}
