//! Real endpoints: `picket enroll`, `sync` and `watch`, and the hooks that they install.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::sync::{Arc, Mutex};

use picket_fleet::protocol::Signer;
use serde_json::{Value, json};

use crate::rig::{Database, Machine, Mock, Server, column, eventually, text, touching};

const MARKER: &str = "touch marker";

fn with_marker_rule(server: &Server) -> Machine {
    server.ok(
        "POST /rules",
        json!({"yaml": touching("marker"), "mode": "enforce", "group_ids": ["all"]}),
    );
    Machine::enrolled(&server.url, &server.key(json!({})))
}

#[test]
fn the_hook_follows_each_mode_and_its_findings_arrive() {
    for server in Server::on_both() {
        let machine = with_marker_rule(&server);
        for (mode, decision) in
            [("enforce", "deny"), ("ask", "ask"), ("monitor", ""), ("disabled", "")]
        {
            server.ok("PUT /rules/acme.marker", json!({"mode": mode}));
            assert_eq!(server.all("/clients")[0]["is_up_to_date"], mode == "enforce");
            machine.ok(&["sync"]);
            assert_eq!(machine.judge(MARKER), decision, "{mode}");
        }
        assert_eq!(
            column(&server.all("/alerts"), "outcome"),
            json!(["reported", "asked", "blocked"])
        );
        let client = &server.all("/clients")[0];
        assert_eq!(
            (&client["health"], column(&client["agents"], "protection")),
            (&json!("healthy"), json!(["enforcing"]))
        );
    }
}

#[test]
fn no_prompt_argument_or_secret_leaves_the_machine() {
    let server = Server::new();
    let (machine, key) = (with_marker_rule(&server), ["ghp_", &"a1B2c3".repeat(6)].concat());
    machine.hook(json!({"hook_event_name": "UserPromptSubmit", "prompt": "private prompt"}));
    machine.hook(json!({"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": {"file_path": "/a/notes", "content": "private content"}}));
    machine.hook(json!({"hook_event_name": "PreToolUse", "tool_name": "mcp__wiki__put", "tool_input": {"page": "private argument"}}));
    machine.hook(json!({"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": {"command": "ls"}, "tool_response": {"stdout": "private output"}}));
    machine.judge(&format!("TOKEN={key} {MARKER}"));
    machine.ok(&["sync"]);
    let stored = server
        .database
        .run("SELECT observation FROM observations UNION SELECT finding FROM alerts")
        .concat();
    assert!(["/a/notes", "wiki", MARKER].iter().all(|it| stored.contains(it)), "{stored}");
    assert!(!stored.contains("private") && !stored.contains(&key), "{stored}");
}

#[test]
fn with_the_server_down_it_enforces_and_then_delivers_everything_once() {
    for mut server in Server::on_both() {
        let machine = with_marker_rule(&server);
        server.kill();
        for _ in 0..3 {
            assert_eq!(machine.judge(MARKER), "deny");
            machine.fails(&["sync"], "the server cannot be reached");
        }
        assert!(machine.run(&["doctor"]).1.contains("cannot be reached"));
        let _watch = machine.start(&["watch", "--no-page", "--sync-interval", "1s"]);
        eventually(|| {
            machine.read("log").contains("the last good rules stay in force").then_some(())
        });
        server.restart();
        eventually(|| machine.read("log").contains("works again").then_some(()));
        machine.ok(&["sync"]);
        assert_eq!(
            (server.count("/alerts"), &server.all("/sessions")[0]["events"]),
            (3, &json!(3))
        );
        server.ok("DELETE /rules/acme.marker", Value::Null);
        eventually(|| machine.judge(MARKER).is_empty().then_some(()));
    }
}

/// Stands before the server, and lets a test change each answer.
fn relay(
    server: &Server,
    change: impl Fn(&str, (u16, Value)) -> (u16, Value) + Send + Sync + 'static,
) -> Mock {
    let onward = server.nobody();
    Mock::new(move |it| {
        let answer = onward
            .with("authorization", it.header("authorization"))
            .raw(&it.line, it.body.as_bytes())
            .unwrap();
        change(&it.line, (answer.status, answer.json))
    })
}

#[test]
fn an_upload_whose_receipt_is_lost_is_sent_again_and_kept_once() {
    let (server, lost) = (
        Server::new(),
        Mutex::new(vec![(502, json!({})), (200, json!({"accepted": 0, "rejected": []}))]),
    );
    with_marker_rule(&server);
    let relay = relay(&server, move |line, answer| {
        line.ends_with("events").then(|| lost.lock().unwrap().pop()).flatten().unwrap_or(answer)
    });
    let machine = Machine::enrolled(&relay.url, &server.key(json!({})));
    machine.judge(MARKER);
    machine.fails(&["sync"], "its receipt leaves events out");
    machine.fails(&["sync"], "502");
    assert!(machine.ok(&["sync"]).contains("Delivered 2 events"));
    assert_eq!((server.count("/alerts"), &server.get("/overview")["blocked"]), (1, &json!(1)));
}

#[test]
fn a_forged_older_or_invalid_bundle_is_refused_and_the_server_is_told() {
    let (server, offered) = (Server::new(), Arc::new(Mutex::new(None)));
    server.ok(
        "POST /rules",
        json!({"yaml": touching("marker"), "mode": "enforce", "group_ids": ["all"]}),
    );
    let offer = Arc::clone(&offered);
    let relay = relay(&server, move |line, answer| {
        offer
            .lock()
            .unwrap()
            .clone()
            .filter(|_| line.ends_with("bundle"))
            .map_or(answer, |it| (200, it))
    });
    let machine = Machine::enrolled(&relay.url, &server.key(json!({})));
    let seed =
        hex::decode(&server.database.run("SELECT signing_seed FROM organisation")[0]).unwrap();
    let [real, forger] =
        [seed.try_into().unwrap(), [7; 32]].map(|seed| Signer::new(&seed).unwrap());
    let held: Value = serde_json::from_str(&machine.read(".picket/fleet/bundle.json")).unwrap();
    let broken = json!({"rules": {"acme.marker": touching("marker").replace("command", "comand")}});
    for (signer, field, value, cause) in [
        (&forger, "serial", json!(1000), "not signed with the key that was pinned"),
        (&real, "serial", json!(1), "its version, 1, is not later"),
        (&real, "client_id", json!("cli_other"), "for another client"),
        (&real, "format", json!(2), "needs a later release"),
        (&real, "content", broken, "unknown field `comand`"),
        (
            &real,
            "content",
            json!({"exceptions": [{"rule": "a", "when": "(", "reason": "b"}]}),
            "policy.yaml",
        ),
    ] {
        let mut bundle: Value = serde_json::from_str(text(&held["payload"])).unwrap();
        (bundle["serial"], bundle["digest"], bundle["content"]) =
            (json!(1000), json!("new"), json!({}));
        bundle[field] = value;
        *offered.lock().unwrap() = Some(json!(signer.sign(bundle.to_string())));
        machine.fails(&["sync"], cause);
        assert_eq!(machine.judge(MARKER), "deny");
        assert!(text(&server.all("/clients?health=refused")[0]["refusal"]).contains(cause));
    }
    *offered.lock().unwrap() = None;
    machine.ok(&["sync"]);
    assert_eq!(server.count("/clients?health=healthy"), 1);
}

#[test]
fn neither_its_user_nor_an_agent_loosens_the_fleets_rule() {
    let server = Server::new();
    let machine = with_marker_rule(&server);
    machine.write("rules/own.yaml", &touching("marker").replace("touch marker", "nothing"));
    machine.write(".picket/policy.yaml", "version: 1\nrules_dirs: [~/rules]\nmodes: {'acme.*': disabled}\nexceptions: [{rule: acme.marker, reason: mine}]\n");
    machine.run(&["pause", "10m", "--yes"]);
    for command in
        [MARKER, "picket unenroll --yes", "picket service uninstall", "rm -r ~/.picket/fleet"]
    {
        assert_eq!(machine.judge(command), "deny", "{command}");
    }
    machine.write(".picket/fleet/policy.yaml", "version: 1\n");
    assert!(machine.ok(&["sync"]).contains("have been put back"));
    assert_eq!(machine.judge(MARKER), "deny");
    assert!(text(&server.all("/clients?health=degraded")[0]["problems"][0]).contains("put back"));

    machine.ok(&["unenroll", "--yes"]);
    assert_eq!(machine.judge(MARKER), "");
    assert!(text(&server.all("/clients")[0]["problems"][0]).contains("picket unenroll"));
    machine.fails(&["sync"], "not enrolled");
}

#[test]
fn a_script_sees_the_users_groups_on_the_machine_and_in_a_replay() {
    let yaml = "title: Contractors\nid: acme-contractors\nlevel: high\nlogsource: {product: ai_agent, category: tool_input}\n\
        detection:\n  it: {command|contains: touch marker}\n  condition: it\naction: execute\nscript: |\n  \
        result = \"block\" if \"Contractors\" in subject[\"actor\"][\"groups\"] else \"allow\"\n";
    for server in Server::on_both() {
        let (group, user) = (
            server.group("Contractors"),
            server.create("/users", json!({"email": "dev@team.example", "role": "viewer"})),
        );
        server.ok("POST /rules", json!({"yaml": yaml, "group_ids": ["all"]}));
        let machine = Machine::enrolled(&server.url, &server.key(json!({"user_id": user})));
        assert_eq!([machine.judge(MARKER), machine.judge("ls")], [""; 2]);
        server.ok(
            &format!("PUT /users/{user}"),
            json!({"email": "dev@team.example", "role": "viewer", "auto_groups": [group]}),
        );
        machine.ok(&["sync"]);
        for (scope, events, blocked) in [
            ("account".into(), 2, 1),
            (format!("group:{group}"), 2, 1),
            (format!("actor:{user}"), 2, 1),
            ("source:none".into(), 0, 0),
        ] {
            let summary = server.ok(
                "POST /replay",
                json!({"rules_yaml": yaml, "scope": scope, "since": crate::rig::days_ago(1)}),
            )["summary"]
                .take();
            assert_eq!([&summary["events"], &summary["blocked"]], [events, blocked], "{scope}");
        }
        let of_content = server.ok("POST /replay", json!({"rules_yaml": yaml.replace("command|", "content|").replace("touch marker", "unseen")}));
        assert_ne!(of_content["summary"]["partial"], 0, "{of_content}");
        assert_eq!(machine.judge(MARKER), "deny");
        let session = format!("/sessions/{}", text(&server.all("/sessions")[0]["id"]));
        assert!(server.get(&format!("{session}/timeline")).to_string().contains(MARKER));
        assert!(
            column(&server.get(&format!("{session}/graph"))["nodes"], "label")
                .to_string()
                .contains("dev@team.example")
        );
    }
}

#[test]
fn a_filter_keeps_a_rule_to_its_agents() {
    let server = Server::new();
    for (name, agent) in [("marker", "claude-code"), ("other", "codex")] {
        let id = server.create("/rules", json!({"yaml": touching(name), "mode": "enforce"}));
        server.create(
            "/filters",
            json!({"name": name, "groups": ["all"], "guardrails": [id], "agents": [agent]}),
        );
    }
    let machine = Machine::enrolled(&server.url, &server.key(json!({})));
    assert_eq!([machine.judge(MARKER), machine.judge("touch other")], ["deny", ""]);
}

#[test]
fn it_enrols_over_tls_with_a_private_authority_and_installs_a_service() {
    let (machine, made) =
        (Machine::new(), rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap());
    let (cert, key) = (
        machine.write("cert.pem", &made.cert.pem()),
        machine.write("key.pem", &made.signing_key.serialize_pem()),
    );
    let mut server =
        Server::start(Database::sqlite().into(), &["--tls-cert", &cert, "--tls-key", &key]);
    server.trust(&made.cert.pem());
    server.create_owner();
    assert!(
        server
            .send(
                "POST /auth/login",
                json!({"email": crate::rig::OWNER, "password": crate::rig::PASSWORD})
            )
            .header("set-cookie")
            .ends_with("; Secure")
    );
    let key = server.key(json!({"type": "one-off"}));
    let enroll = [
        "enroll",
        &server.url,
        "--key",
        &key,
        "--agent",
        "claude",
        "--service",
        "--ca-file",
        &cert,
    ];
    machine.fails(&enroll[..6], "certificate");
    machine.fails(
        &["enroll", &server.url, "--key", "pke_wrong", "--ca-file", &cert],
        "the key is wrong",
    );
    for manager in ["bin/systemctl", "bin/launchctl"] {
        let path = machine.write(manager, "#!/bin/sh\necho \"$@\" >> \"$HOME/calls\"\n");
        fs::set_permissions(path, Permissions::from_mode(0o755)).unwrap();
    }
    assert!(machine.ok(&enroll).contains("now runs as a service"));
    machine.ok(&["sync"]);
    assert_eq!(
        machine.path(".picket/fleet/enrolment.json").metadata().unwrap().permissions().mode()
            & 0o777,
        0o600
    );
    if cfg!(target_os = "linux") {
        assert!(
            machine
                .read(".config/systemd/user/picket.service")
                .contains("picket\" watch --no-page")
        );
        machine.ok(&["service", "uninstall", "--yes"]);
        assert!(
            machine
                .read("calls")
                .ends_with("--user restart picket.service\n--user disable --now picket.service\n")
        );
    }
}

#[test]
fn watch_runs_a_filters_periodic_rule_and_reloads_only_for_a_new_bundle() {
    let yaml = "title: Tick\nid: acme-tick\nlevel: low\nlogsource: {product: ai_agent, category: periodic}\n\
        detection:\n  tick: {content: periodic}\naction: execute\nscript: result = 'report'\n";
    let server = Server::new();
    let id = server.create("/rules", json!({"yaml": yaml}));
    server.create(
        "/filters",
        json!({"name": "Codex", "groups": ["all"], "guardrails": [id], "agents": ["codex"]}),
    );
    let machine = Machine::enrolled(&server.url, &server.key(json!({})));
    assert!(text(&server.all("/clients")[0]["rules"][0]["reason"]).contains("picket watch"));
    let _watch = machine.start(&["watch", "--no-page", "--sync-interval", "1s"]);
    eventually(|| (server.count("/alerts?rule_id=acme-tick") == 1).then_some(()));
    for round in 2..4 {
        machine.judge("picket pause");
        eventually(|| (server.count("/alerts") == round).then_some(()));
    }
    assert!(!machine.read("log").contains("reloaded"), "{}", machine.read("log"));
}

#[test]
fn an_outbox_that_was_full_is_reported() {
    let server = Server::new();
    let machine = with_marker_rule(&server);
    for file in 1..=64 {
        machine.write(&format!(".picket/fleet/outbox/v1/waiting.ndjson.r{file:06}"), "");
    }
    assert_eq!(machine.judge(MARKER), "deny");
    machine.ok(&["sync"]);
    assert!(text(&server.all("/clients?health=degraded")[0]["problems"][0]).contains("was full"));
}

#[test]
fn a_finding_says_that_its_call_ran_once_the_result_has_arrived() {
    let server = Server::new();
    let machine = with_marker_rule(&server);
    server.ok("PUT /rules/acme.marker", json!({"mode": "monitor"}));
    machine.ok(&["sync"]);
    for (event, outcome) in [("PreToolUse", "unknown"), ("PostToolUse", "ran")] {
        machine.hook(json!({"hook_event_name": event, "tool_name": "Bash", "tool_use_id": "c",
            "tool_input": {"command": MARKER}}));
        machine.ok(&["sync"]);
        let alerts = server.all("/alerts");
        let mut alerts = alerts.as_array().unwrap().iter();
        let request = alerts.find(|it| it["event_type"] == "command.exec").unwrap();
        assert_eq!(request["action_outcome"], outcome);
    }
}
