//! What an event becomes: an observation, and then rows.

use picket_event::{Body, Event, EventType, SourceType};
use picket_history::graph::Direction;
use picket_history::observation::{Risk, time_of};
use picket_history::{Graph, Observation};

use crate::{MAIN, SECOND, command, event, graph, identity, observed, result, rows, show};

#[test]
fn file_effects_are_rows_whichever_tool_asks() {
    let read = Event { file_path: "/work/shop/.env".into(), ..event(EventType::FileRead) };
    let commands = ["cat ~/.aws/credentials", "echo a >> log; echo b > new", "rm old; mv a /tmp/b"];
    let mut graph = graph(commands.map(command).into_iter().chain([read]));
    let mut rows = rows(&mut graph, "");
    rows.retain(|row| row["target_kind"] == "FileSystem");
    assert_eq!(
        show(&rows, "kind path old_path"),
        [
            "READ_FILE ~/.aws/credentials -",
            "WRITE_FILE /work/shop/log -",
            "WRITE_FILE /work/shop/new -",
            "CREATE_FILE /work/shop/new -",
            "DELETE_FILE /work/shop/old -",
            "RENAME_FILE /tmp/b /work/shop/a",
            "WRITE_FILE /tmp/b -",
            "CREATE_FILE /tmp/b -",
            "READ_FILE /work/shop/.env -",
        ]
    );
}

#[test]
fn a_request_has_its_method_and_counts_once() {
    for (text, expected) in [
        ("curl https://a.example/x?q=1", "GET https://a.example /x 0"),
        ("curl a.example", "GET http://a.example / 0"),
        ("curl a.example/go?to=ftp://b.example", "GET http://a.example /go 0"),
        ("curl -d @notes https://a.example/up", "POST https://a.example /up 1"),
        ("curl -sT notes https://A.example:8443/up", "PUT https://a.example /up 1"),
        ("curl -X delete https://a.example/1", "DELETE https://a.example /1 0"),
        ("curl -H \"Authorization: $T\" https://a.example", "GET https://a.example / 1"),
        ("curl -I https://a.example", "HEAD https://a.example / 0"),
        ("wget --post-file notes https://a.example", "POST https://a.example / 1"),
        ("http PUT a.example/1 name=x", "PUT http://a.example /1 1"),
        ("https a.example name=x", "POST https://a.example / 1"),
        ("Invoke-WebRequest -Uri https://a.example -Method Post", "POST https://a.example / 0"),
    ] {
        let rows = rows(&mut graph([command(text)]), "HTTP_REQUEST");
        assert_eq!(show(&rows, "method target_id path sends"), [expected], "{text}");
    }
}

#[test]
fn a_connection_has_its_port_and_says_whether_it_is_private() {
    for (text, expected) in [
        ("curl https://a.example", "host://tcp:a.example:443 0"),
        ("curl http://10.0.0.7:8080/", "host://tcp:10.0.0.7:8080 1"),
        ("curl http://[::1]/", "host://tcp:::1:80 1"),
        ("curl localhost:3000", "host://tcp:localhost:3000 1"),
        ("scp notes dev@a.example:/tmp", "host://tcp:a.example:22 0"),
        ("git clone git@a.example:shop/shop.git", "host://tcp:a.example:22 0"),
        ("git push origin main", "host://tcp:origin:0 0"),
        ("nc a.example 4444 < notes", "host://tcp:a.example:4444 0"),
    ] {
        assert_eq!(show(&graph([command(text)]).nodes("Host"), "id is_ztna_host"), [expected]);
    }
    assert!(graph([command("git commit -m 'see https://a.example'")]).nodes("Host").is_empty());
}

#[test]
fn a_result_goes_to_the_tool_of_its_call() {
    let call = |id: &'static str, server: &'static str| Event {
        tool_call_id: id.into(),
        mcp_server: server.into(),
        mcp_tool: "lookup".into(),
        ..event(EventType::ToolCall)
    };
    let answer = |id: &'static str| Event { tool_call_id: id.into(), ..result("done") };
    let mut graph = Graph::new(identity());
    for (event, time) in [call("1", "crm"), call("2", "wiki"), answer("1")].iter().zip(1..) {
        graph.add(&observed(event, time * SECOND));
    }
    assert_eq!(
        show(&graph.edges(MAIN, Direction::In, "TOOL_RESULT"), "from to call_id duration_ms"),
        ["tool://crm/lookup @main 1 2000"]
    );
}

#[test]
fn a_command_that_telemetry_tells_of_twice_reads_once() {
    let told =
        |event_type, text| Event { event_type, source_type: SourceType::Otel, ..command(text) };
    for first in ["", "cat notes"] {
        let events =
            [told(EventType::CommandExec, first), told(EventType::CommandResult, "cat notes")];
        assert_eq!(rows(&mut graph(events), "READ_FILE").len(), 1);
    }
}

#[test]
fn a_prompt_goes_to_the_model_that_was_last_named() {
    let start = Event { model: "claude-x".into(), ..event(EventType::SessionStart) };
    let [prompt, answer] = [EventType::PromptUser, EventType::MessageAssistant].map(event);
    let mut graph = graph([prompt.clone(), start, prompt, answer]);
    assert_eq!(
        show(&rows(&mut graph, ""), "kind target_id content_id"),
        [
            "LLM_REQUEST llm://unknown/unknown e1",
            "LLM_REQUEST llm://anthropic/claude-x e3",
            "LLM_RESPONSE llm://anthropic/claude-x e4",
        ]
    );
}

#[test]
fn no_secret_and_no_body_is_kept() {
    let secret = "4f9a1c77e2made0up";
    let mut prompt = event(EventType::PromptUser);
    prompt.set_message(format!("the word is {secret}").into());
    let input = format!(r#"{{"command":"API_TOKEN={secret}; cat /tmp/$API_TOKEN"}}"#);
    let mcp = Event {
        mcp_tool: "run_command".into(),
        tool_input: Body::payload(input),
        ..event(EventType::ToolCall)
    };
    let commands = [
        format!("API_TOKEN={secret}; curl https://a.example/$API_TOKEN -o $API_TOKEN"),
        format!("curl https://dev:{secret}@a.example/?api_key={secret}"),
        format!("mysql --password={secret}"),
        format!("echo {} --password={secret}", "x".repeat((16 << 10) - 25)),
    ];
    for event in commands.iter().map(|it| command(it)).chain([prompt, result(secret), mcp]) {
        let kept = format!("{:?}", observed(&event, 1));
        assert!(!kept.contains(&secret[..6]), "{kept}");
    }
}

#[test]
fn an_observation_gives_its_event_back_without_bodies() {
    let original = Event {
        event_id: "e1".into(),
        timestamp: "2026-01-02T03:04:05.5Z".into(),
        tool_input: Body::payload("{}"),
        ..command("ls")
    };
    let observation = Observation::new(&original, time_of(&original).unwrap());
    let event = observation.event();
    assert_eq!((event.validate(), &event.content_omitted), (Ok(()), &vec!["tool_input".into()]));
    let (evidence, tool_input) = (original.evidence.clone(), original.tool_input.clone());
    assert_eq!(Event { evidence, tool_input, content_omitted: vec![], ..event }, original);
}

#[test]
fn a_verdict_is_empty_until_it_is_decided() {
    let mut graph = graph([command("cat a"), command("cat b")]);
    assert_eq!(show(&rows(&mut graph, "READ_FILE"), "verdict"), ["", ""]);
    let risk = Risk { rule: "acme.b".into(), action: "block".into(), severity: "high".into() };
    let pending = observed(&command("cat b"), 2);
    graph.decide(&Observation { verdict: "block".into(), risk: Some(risk), ..pending });
    graph.add(&observed(&command("cat c"), 3));
    assert_eq!(show(&rows(&mut graph, "READ_FILE"), "verdict"), ["", "block", ""]);
    assert_eq!(
        show(&graph.edges(MAIN, Direction::Out, "READ_FILE"), "risk_context"),
        [r#"{"rule":"acme.b","action":"block","severity":"high"}"#]
    );
}

#[test]
fn effects_that_are_too_large_to_keep_are_a_gap() {
    let (folder, mut text) = ("d".repeat(4000), String::new());
    text.extend((0..1100).map(|number| format!("cat /{number}{folder};")));
    let graph = graph([command(&text)]);
    assert_eq!(graph.gaps(), ["event `e1` has too many effects to keep"]);
}
