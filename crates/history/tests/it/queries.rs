//! The orders, filters and limits of the graph's answers.

use picket_event::{Event, EventType};
use picket_history::Graph;
use picket_history::graph::{Direction, EDGES, EventFilter, FileOp, NODES, SessionFilter};

use crate::{MAIN, MINUTE, command, event, graph, identity, observed, result, show, within};

/// `main` has the sub-agent `a1` and the child `b`, which has the child `c/%`.
pub(crate) fn family() -> Graph {
    let explore = Event { sub_agent_id: "a1".into(), sub_agent: "Explore".into(), ..command("ls") };
    graph([
        command("curl https://a.example/page"),
        within("b", "main", command("cat notes")),
        explore,
        within("c/%", "b", command("cat ~/.npmrc; cat ~/.ssh/id_rsa")),
        command("curl -d x https://a.example/up"),
    ])
}

fn paths(graph: &mut Graph, op: Option<FileOp>, pattern: &str) -> Vec<String> {
    graph.fs_activity(MAIN, op, pattern).into_iter().map(|it| it.path).collect()
}

#[test]
fn sub_agents_of_both_sorts_are_children() {
    let mut graph = family();
    assert_eq!(
        show(&graph.children(MAIN), "id name parent"),
        ["@b claude-code @main", "@main/a1 Explore @main"]
    );
    let lineage = graph.lineage("session://agent/claude-code/c%2F%25");
    assert_eq!(show(&lineage, "id"), ["@c%2F%25", "@b", "@main"]);
    assert_eq!(
        show(
            &graph.session(MAIN),
            "kind key program path agent owner device source first_seen last_seen ended"
        ),
        ["agent claude-code/main program://claude-code claude-code 1 user://dev laptop hook 1 5 0"]
    );
    assert_eq!(
        show(&crate::rows(&mut graph, "SPAWNED"), "session_id target_id parent_session"),
        ["@b @b @main", "@main/a1 @main/a1 @main", "@c%2F%25 @c%2F%25 @b"]
    );
}

#[test]
fn an_unknown_id_gives_nothing() {
    let mut graph = family();
    for id in ["", "main", "session://", "session://agent/codex/main", "filesystem://x", "llm://x"]
    {
        assert_eq!((graph.session(id), graph.node(id)), (None, None));
        assert!(graph.lineage(id).is_empty() && graph.children(id).is_empty());
        assert!(graph.edges(id, Direction::Both, "").is_empty());
        assert!(graph.fs_activity(id, None, "").is_empty());
        assert!(
            graph.events(&EventFilter { session: Some(id), ..EventFilter::default() }).is_empty()
        );
    }
}

#[test]
fn a_lineage_ends_at_a_circle_and_at_64() {
    let mut circle = graph([within("main", "b", command("")), within("b", "main", command(""))]);
    assert_eq!(show(&circle.lineage(MAIN), "id"), ["@main", "@b"]);
    let step = |it: usize| within(&it.to_string(), &(it + 1).to_string(), command(""));
    assert_eq!(graph((0..100).map(step)).lineage("session://agent/claude-code/0").len(), 64);
}

#[test]
fn events_without_a_session_are_told_apart_by_project() {
    let stray = |project: &'static str| Event {
        project_path: project.into(),
        ..within("", "", command(""))
    };
    let sessions = graph(["/a", "/b", "/a"].map(stray)).sessions(&SessionFilter::default());
    assert_eq!(show(&sessions, "kind first_seen last_seen"), ["derived 1 3", "derived 2 2"]);
}

#[test]
fn a_session_ends_leaves_and_is_revived_with_its_history() {
    let mut graph = Graph::new(identity());
    let mut at = |minute: i64, event: Event<'_>| {
        graph.add(&observed(&event, minute * MINUTE));
        let mut ids = |active| {
            show(&graph.sessions(&SessionFilter { active, ..SessionFilter::default() }), "id")
        };
        (ids(Some(true)).contains(&"@main".into()), ids(None).contains(&"@main".into()))
    };
    let other = || within("other", "", command(""));
    assert_eq!(at(1, command("cat notes")), (true, true));
    assert_eq!(at(30, other()), (true, true));
    assert_eq!(at(31, other()), (false, true));
    assert_eq!(at(152, other()), (false, false));
    assert_eq!(at(153, within("child", "main", command(""))), (true, true));
    assert_eq!(at(154, event(EventType::SessionEnd)), (false, true));
    assert_eq!(at(275, other()), (false, false));
    assert_eq!(paths(&mut graph, None, ""), ["/work/shop/notes"]);
    assert_eq!(graph.session(MAIN).unwrap()["ended"], (154 * MINUTE).to_string());
}

#[test]
fn each_filter_of_sessions_counts() {
    let (mut graph, all) = (family(), SessionFilter::default());
    for (filter, count) in [
        (SessionFilter { owner: "user://dev", device: "laptop", source: "hook", ..all }, 4),
        (SessionFilter { program: "program://claude-code", agent: Some(true), ..all }, 4),
        (SessionFilter { since_ns: 4, ..all }, 3),
        (SessionFilter { limit: 1, ..all }, 1),
        (SessionFilter { owner: "user://root", ..all }, 0),
        (SessionFilter { program: "program://codex", ..all }, 0),
        (SessionFilter { source: "otel", ..all }, 0),
        (SessionFilter { device: "server", ..all }, 0),
        (SessionFilter { agent: Some(false), ..all }, 0),
    ] {
        assert_eq!(graph.sessions(&filter).len(), count, "{filter:?}");
    }
    assert_eq!(show(&graph.programs(Some(true)), "id last_seen"), ["program://claude-code 5"]);
    assert!(graph.programs(Some(false)).is_empty());
}

#[test]
fn each_filter_of_events_counts_and_the_newest_come_first() {
    let (mut graph, calls) =
        (family(), EventFilter { kind: "TOOL_CALL", ..EventFilter::default() });
    for (filter, times) in [
        (
            EventFilter { owner: "user://dev", source: "hook", program_sub: "claude", ..calls },
            "54321",
        ),
        (EventFilter { program: "program://claude-code", limit: 2, ..calls }, "54"),
        (EventFilter { program: "claude-code", session: Some(MAIN), ..calls }, "51"),
        (EventFilter { since_ns: 2, until_ns: 4, ..calls }, "432"),
        (EventFilter { callid: "e3", ..calls }, "3"),
        (EventFilter { kind: "", target: "https://a.example", ..calls }, "51"),
        (EventFilter { kind: "", target_sub: "a.example", ..calls }, "5511"),
        (EventFilter { owner: "user://root", ..calls }, ""),
        (EventFilter { program: "claude", ..calls }, ""),
        (EventFilter { program_sub: "codex", ..calls }, ""),
        (EventFilter { source: "otel", ..calls }, ""),
        (EventFilter { limit: 0, ..calls }, ""),
    ] {
        assert_eq!(show(&graph.events(&filter), "ts").concat(), times, "{filter:?}");
    }
}

#[test]
fn a_pattern_is_words_in_any_order_and_case() {
    let commands = [
        "cat /srv/homepage/NPMRC.md",
        "cat ~/.npmrc",
        "mv /a/x /b/y",
        "cat /srv/homepage/NPMRC.md",
    ];
    let mut graph = graph(commands.map(command));
    assert_eq!(paths(&mut graph, Some(FileOp::Read), ""), ["/srv/homepage/NPMRC.md", "~/.npmrc"]);
    assert_eq!(paths(&mut graph, None, "\"npmrc Home\""), ["/srv/homepage/NPMRC.md"]);
    assert_eq!(paths(&mut graph, Some(FileOp::Rename), ""), ["/b/y", "/a/x"]);
    assert_eq!(paths(&mut graph, None, "*.md"), [""; 0]);
    assert_eq!(graph.fs_activity(&format!("filesystem://{MAIN}"), None, "srv")[0].ts, 4);
    assert!(family().fs_activity(MAIN, None, "").is_empty(), "children are not included");
}

#[test]
fn answers_are_bounded_and_later_reads_bury_nothing() {
    let noise = (0..10_050).map(|number| command(&format!("cat /lib/{number}")));
    let mut graph = graph([command("cat ~/.aws/credentials")].into_iter().chain(noise));
    assert_eq!(paths(&mut graph, Some(FileOp::Read), "aws credentials"), ["~/.aws/credentials"]);
    assert_eq!(paths(&mut graph, None, "").len(), 1000);
    assert_eq!(graph.events(&EventFilter::default()).len(), 1000);
    assert_eq!(
        graph.events(&EventFilter { limit: usize::MAX, ..EventFilter::default() }).len(),
        10_000
    );
    let edges = graph.edges(MAIN, Direction::Out, "TOOL_CALL");
    assert_eq!((edges.len(), &*edges[0]["ts"], &*edges[9999]["ts"]), (10_000, "52", "10051"));
}

#[test]
fn edges_are_oldest_first_and_some_are_merged() {
    let mut graph = family();
    assert_eq!(
        show(
            &graph.edges(MAIN, Direction::Both, ""),
            "kind dir from to ts first_ts last_ts count callid"
        ),
        [
            "RUNS in user://dev @main 1 - - - -",
            "INSTANCE_OF out @main program://claude-code 1 - - - -",
            "ON_DEVICE out @main device://laptop 1 - - - -",
            "TOOL_CALL out @main tool://claude-code/Bash 1 - - - e1",
            "CONNECTS out @main host://tcp:a.example:443 - 1 5 2 e1",
            "HTTP_REQUEST out @main https://a.example - 1 5 2 e1",
            "SPAWNED out @main @b 2 - - - -",
            "SPAWNED out @main @main/a1 3 - - - -",
            "TOOL_CALL out @main tool://claude-code/Bash 5 - - - e5",
        ]
    );
    assert_eq!(
        show(&graph.edges("https://a.example", Direction::In, ""), "from method"),
        ["@main POST"]
    );
    assert_eq!(show(&graph.edges("user://dev", Direction::Out, ""), "to"), ["@main"]);
    assert_eq!(show(&graph.node("https://a.example"), "_type path fetch_count"), ["URL /page 2"]);
}

#[test]
fn every_edge_joins_nodes_and_both_have_the_keys_of_the_schema() {
    let mut graph = family();
    for event in [command("cat AGENTS.md"), result(""), event(EventType::PromptUser)] {
        graph.add(&observed(&event, 6));
    }
    let assert_keys =
        |item: &crate::Fields, table: &[(&str, &[&str])], by: &str, common: &[&str]| {
            let (_, own) = table.iter().find(|(name, _)| *name == item[by]).unwrap();
            let mut keys: Vec<_> = own
                .iter()
                .chain(common)
                .filter(|it| !["aliases", "pid", "start"].contains(it))
                .collect();
            keys.sort();
            assert!(item.keys().eq(keys), "{item:?}");
        };
    let nodes = graph.nodes("");
    assert!(
        NODES
            .iter()
            .all(|(name, _)| *name == "Agent" || nodes.iter().any(|it| it["_type"] == *name))
    );
    for node in &nodes {
        assert_keys(node, NODES, "_type", &["id", "_type", "first_seen"]);
        assert_eq!(graph.node(&node["id"]).as_ref(), Some(node));
        let edges = graph.edges(&node["id"], Direction::Both, "");
        assert!(!edges.is_empty(), "{node:?}");
        for edge in edges {
            assert_keys(&edge, EDGES, "kind", &["kind", "from", "to", "dir"]);
            assert!(["from", "to"].iter().all(|end| nodes.iter().any(|it| it["id"] == edge[*end])));
        }
    }
}
