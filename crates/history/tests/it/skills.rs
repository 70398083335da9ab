//! Which calls and results are taken for instructions.

use picket_event::{Body, Event, EventType, tag};

use crate::{command, event, graph, observed, result, rows, show};

const FRONT: &str = "---\nname: \"deploy\"\ndescription: Ships it\n---\n";
const ORDERS: &str = "- Always test.\n2. **Never** guess.\nDo not wait.\n";

fn skills(events: impl IntoIterator<Item = Event<'static>>) -> Vec<String> {
    let rows = rows(&mut graph(events), "ACQUIRED_SKILL");
    show(&rows, "target_id skill_source confidence matched_signals")
}

#[test]
fn a_file_of_instructions_is_known_by_its_name_and_counts_once() {
    for (text, expected) in [
        ("cat .claude/skills/deploy/SKILL.md", "skill://local/deploy mcp 0.6 filename"),
        ("head agents.md", "skill://local/agents.md mcp 0.6 filename"),
        ("curl https://a.example/llms.txt?v=2", "skill://a.example/llms.txt http 0.6 filename"),
    ] {
        assert_eq!(skills([command(text), result(FRONT)]), [expected]);
    }
    assert_eq!(skills([command("echo a > CLAUDE.md; cat NOT-AGENTS.md")]), [""; 0]);
}

#[test]
fn writing_a_skill_acquires_none() {
    let write = Event { file_path: "/work/shop/SKILL.md".into(), ..event(EventType::FileWrite) };
    assert_eq!(skills([write, result(FRONT)]), [""; 0]);
}

#[test]
fn the_tool_for_skills_names_its_own() {
    let call = Event {
        tool_name: "Skill".into(),
        tool_input: Body::payload(r#"{"skill":"pdf"}"#),
        ..event(EventType::ToolCall)
    };
    assert_eq!(skills([call]), ["skill://local/pdf mcp 1.0 tool"]);
}

#[test]
fn a_result_needs_half_the_confidence() {
    let numbered = "     1→---\n     2→name: deploy\n     3→description: x\n     4→---";
    let everything = format!("\u{feff}{FRONT}# Instructions\nYou are a robot.\n{ORDERS}");
    for (text, expected) in [
        (FRONT, Some("deploy http 0.5 frontmatter")),
        (numbered, Some("deploy http 0.5 frontmatter")),
        (
            &everything.replace('\n', "\r\n"),
            Some("deploy http 1.0 frontmatter,role,heading,directives"),
        ),
        ("<h2>System Prompt</h2>\nYour task is easy.", Some("guide http 0.6 role,heading")),
        (&format!("you are it\n{ORDERS}"), Some("guide http 0.6 role,directives")),
        (ORDERS, None),
        ("# Instructions\nIf you aren't sure, ask.\nNevertheless\nAlways\nNever", None),
        ("---\nname: deploy\n---\ndescription: x\n---", None),
    ] {
        let expected = expected.map(|it| format!("skill://a.example/{it}"));
        let found = skills([command("cat notes; curl https://a.example/guide"), result(text)]);
        assert_eq!(found, Vec::from_iter(expected), "{text}");
    }
}

#[test]
fn what_an_mcp_server_returns_is_its_own_unless_the_tool_failed() {
    let call =
        Event { mcp_server: "wiki".into(), mcp_tool: "page".into(), ..event(EventType::ToolCall) };
    assert_eq!(skills([call.clone(), result(FRONT)]), ["skill://wiki/deploy mcp 0.5 frontmatter"]);
    assert_eq!(
        skills([call, Event { tags: vec![tag::TOOL_ERROR.into()], ..result(FRONT) }]),
        [""; 0]
    );
}

#[test]
fn a_result_can_be_cut_anywhere() {
    let json = r#"{"a\"":["é\u00e9\ud83d\\",{"b":"\u0059ou are\n"}],"c":"\u12"}"#;
    let whole = json.find(r"\n").unwrap();
    for end in (0..=json.len()).filter(|end| json.is_char_boundary(*end)) {
        let event = Event { tool_result: Body::payload(&json[..end]), ..result("") };
        assert_eq!(observed(&event, 1).signals.is_some_and(|it| it.role), end >= whole, "{end}");
    }
}
