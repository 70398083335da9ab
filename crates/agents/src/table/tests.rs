//! The tools and folders of every row.

use std::path::Path;

use picket_event::{Event, EventType};

use super::*;
use crate::Diffs;
use crate::json::Json;

/// Each line has an agent, a tool, its arguments and the events that the call gives.
const CALLS: &str = include_str!("calls.txt");
const A_PATCH: &str =
    r#""*** Begin Patch\n*** Add File: a\n+x\n*** Delete File: b\n*** End Patch""#;

fn summary(event: &Event<'_>) -> String {
    let mcp = format!("{}/{}", event.mcp_server, event.mcp_tool);
    let preview = if event.url.is_empty() { &*event.content_preview } else { "" };
    let folder = match &*event.working_directory {
        "" => String::new(),
        folder => format!("in {folder}"),
    };
    let parts: [&str; 8] = [
        event.event_type.as_str(),
        &event.command,
        &event.file_path,
        &event.url,
        preview,
        &event.sub_agent,
        if event.mcp_tool.is_empty() { "" } else { &mcp },
        &folder,
    ];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

#[test]
fn each_tool_gives_its_events() {
    let mut untested: Vec<_> = AGENTS.iter().map(|agent| agent.id).collect();
    for line in CALLS.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (call, expected) = line.split_once(" => ").expect(line);
        let [id, names, input] = call.splitn(3, ' ').collect::<Vec<_>>().try_into().expect(line);
        let (agent, input) = (Agent::named(id).expect(line), input.replace("PATCH", A_PATCH));
        untested.retain(|it| *it != id);
        for name in names.split(',') {
            let mut event = Event { event_id: "e".into(), ..Event::default() };
            event.project_path = "/shop".into();
            (event.evidence.artifact_type, event.evidence.local_path) = ("t".into(), "t".into());
            let (input, mut events) = (Json::parse(&input).expect(line), Vec::new());
            let outcome =
                agent.describe_action(&mut event, name.into(), input, Diffs::Hash, &mut events);
            events.insert(0, event);
            assert!(events.iter().all(|event| event.validate().is_ok()), "{line}");
            let mut found: Vec<_> = events.iter().map(summary).collect();
            found.extend(outcome.is_err().then(|| "unreadable".into()));
            assert_eq!(found.join(" | "), expected, "{name} in: {line}");
        }
    }
    assert_eq!(untested, [""; 0]);
}

#[test]
fn every_tool_of_every_row_can_be_reached() {
    for agent in AGENTS {
        for tool in agent.tools.iter().filter(|tool| tool.kind != Kind::Other) {
            let value = if tool.kind == Kind::Patch { A_PATCH } else { r#""https://a.test""# };
            let input = format!(r#"{{"{}": {value}}}"#, tool.keys[0]);
            for name in tool.names {
                let (mut event, input) = (Event::default(), Json::parse(&input).unwrap());
                let outcome = agent.describe_action(
                    &mut event,
                    (*name).into(),
                    input,
                    Diffs::Skip,
                    &mut vec![],
                );
                assert_eq!(outcome, Ok(()), "{} {name}", agent.id);
                let is_plain = matches!(tool.kind, Kind::Delegate | Kind::Mcp);
                assert_eq!(
                    event.event_type == EventType::ToolCall,
                    is_plain,
                    "{} {name}",
                    agent.id
                );
            }
        }
    }
}

#[test]
fn every_row_has_an_identity_of_its_own() {
    assert_eq!(AGENTS.len(), 26);
    let columns: [fn(&Agent) -> &str; 5] = [
        |it| it.id,
        |it| it.source_agent,
        |it| it.display_name,
        |it| it.documentation,
        |it| it.config_dir.in_home(),
    ];
    for column in columns {
        let mut values: Vec<_> = AGENTS.iter().map(|agent| column(agent)).collect();
        values.sort_unstable();
        assert!(!values[0].is_empty() && values.is_sorted_by(|a, b| a < b), "{values:?}");
    }
}

#[test]
fn a_variable_moves_the_folder_unless_it_is_empty() {
    for (agent, variable, value, folder) in [
        (&CLAUDE, "CLAUDE_CONFIG_DIR", "/opt/a", "/opt/a"),
        (&CLAUDE, "CLAUDE_CONFIG_DIR", "", "/home/dev/.claude"),
        (&GEMINI, "GEMINI_CLI_HOME", "/opt/a", "/opt/a/.gemini"),
        (&KILO, "XDG_CONFIG_HOME", "/opt/a", "/opt/a/kilo"),
        (&OPENCLAW, "OPENCLAW_CONFIG_PATH", "/opt/a/b.json", "/opt/a"),
    ] {
        let environment = |name: &str| (name == variable).then(|| value.into());
        assert_eq!(agent.folder(Path::new("/home/dev"), &environment), Path::new(folder));
    }
}
