//! Writing rules, their history, and trying them.

use std::thread;

use serde_json::{Value, json};

use crate::rig::{Server, column, text, touching};

const SIGMA: &str = "title: Marker\nid: acme-marker\nlevel: high\nlogsource: {product: ai_agent, category: tool_input}\ndetection:\n  it: {command|contains: touch marker}\n  condition: it\naction: block\n";
const WIPE: &str = "/rules/exec.destructive_recursive_delete";

#[test]
fn only_catastrophes_and_attacks_on_picket_start_in_enforce() {
    let enforced = column(&Server::new().all("/rules?mode=enforce"), "id");
    let (own, others): (Vec<_>, Vec<_>) =
        enforced.as_array().unwrap().iter().map(text).partition(|id| id.starts_with("tamper."));
    assert_eq!(
        others,
        [&WIPE[7..], "impact.disk_wipe", "impact.fork_bomb", "impact.mass_process_termination"]
    );
    assert_eq!(own.len(), 3);
}

#[test]
fn a_rule_is_read_by_any_id_in_it_and_leaves_no_secret_in_the_audit_log() {
    let (server, key) = (Server::new(), format!("ghp_{}", "a1".repeat(18)));
    let second = SIGMA.replace("acme-marker", "acme-second").replace("touch marker", &key);
    server.ok("POST /rules", json!({"yaml": format!("{SIGMA}---\n{second}")}));
    assert_eq!(server.get("/rules/acme-second")["id"], "acme-marker");
    server.ok("DELETE /rules/acme-marker", Value::Null);
    let audit = server.all("/audit").to_string();
    assert!(audit.contains("acme-second") && !audit.contains(&key), "{audit}");
}

#[test]
fn a_default_rule_that_is_deleted_is_disabled_and_can_be_restored() {
    for server in Server::on_both() {
        let (client, built_in, id) =
            (server.client("linux", json!({})), server.get(WIPE), &WIPE[7..]);
        server.ok(&format!("DELETE {WIPE}"), Value::Null);
        assert_eq!(
            (&server.get(WIPE)["is_overridden"], &client.bundle()["modes"][id]),
            (&json!(true), &json!("disabled"))
        );
        let edited = text(&built_in["yaml"]).replace("severity: critical", "severity: low");
        server.ok(&format!("PUT {WIPE}"), json!({"yaml": edited}));
        assert_eq!(client.rules(), [id]);
        server.fails(422, &format!("PUT {WIPE}"), json!({"group_ids": ["all"]}));
        let restored = server.ok(&format!("POST {WIPE}/restore"), json!({}));
        assert_eq!(
            (&restored["yaml"], &restored["is_overridden"]),
            (&built_in["yaml"], &json!(false))
        );
        assert!(client.rules().is_empty() && client.bundle()["modes"][id] == "enforce");
        assert_eq!(
            column(&server.all(&format!("{WIPE}/revisions?limit=1")), "summary"),
            json!(["restored to the default", "changed", "disabled", "built in"])
        );
    }
}

#[test]
fn each_save_is_a_revision_with_a_diff_and_can_be_rolled_back() {
    for server in Server::on_both() {
        let (group, path) = (server.group("Production"), "/rules/acme.marker");
        let first =
            server.ok("POST /rules", json!({"yaml": touching("marker"), "group_ids": [group]}));
        assert_eq!(
            (&first["mode"], &first["origin"], &first["format"]),
            (&json!("monitor"), &json!("custom"), &json!("cel"))
        );
        server.fails(409, "POST /rules", json!({"yaml": touching("marker")}));
        server.fails(422, &format!("PUT {path}"), json!({"yaml": touching("other")}));
        let second = server.ok(&format!("PUT {path}"), json!({"mode": "ask", "group_ids": []}));
        assert!(text(&second["yaml"]).contains("enforce: true"));
        let same = server.ok(&format!("PUT {path}"), json!({"yaml": second["yaml"]}));
        assert_eq!((&same["revision"], &same["mode"]), (&json!(2), &json!("ask")));
        assert!(
            text(&server.get(&format!("{path}/revisions"))["data"][0]["diff"])
                .contains("\n+enforce: true\n")
        );
        let third = server.ok(&format!("POST {path}/restore"), json!({"revision": 1}));
        assert!(
            third["revision"] == 3
                && ["yaml", "mode", "group_ids"].iter().all(|it| third[it] == first[it])
        );
        server.fails(422, &format!("POST {path}/restore"), json!({"revision": 9}));
        server.fails(409, &format!("DELETE /groups/{group}"), Value::Null);
        server.ok(&format!("DELETE {path}"), Value::Null);
        server.fails(404, &format!("GET {path}"), Value::Null);
        assert_eq!(
            column(&server.all("/audit?q=acme.marker"), "action").as_array().unwrap().len(),
            4
        );
    }
}

#[test]
fn of_people_who_edit_one_revision_one_wins_and_the_others_are_told() {
    for server in Server::on_both() {
        server.ok("POST /rules", json!({"yaml": touching("marker")}));
        let (replica, edit) = (server.replica(), |editor: usize| {
            touching("marker").replace("Touched", &format!("By {editor}"))
        });
        let statuses = thread::scope(|scope| {
            let save = |editor: usize| {
                let caller = [&server, &replica][editor % 2].with("if-match", "\"1\"");
                scope.spawn(move || {
                    caller.send("PUT /rules/acme.marker", json!({"yaml": edit(editor)})).status
                })
            };
            [0, 1, 2, 3, 4, 5].map(save).map(|it| it.join().unwrap())
        });
        assert_eq!(statuses.iter().filter(|it| **it == 412).count(), 5, "{statuses:?}");
        assert_eq!(
            server.get("/rules/acme.marker")["yaml"],
            edit(statuses.iter().position(|it| *it == 200).unwrap())
        );
        server.with("if-match", "\"1\"").fails(412, "DELETE /rules/acme.marker", Value::Null);
    }
}

#[test]
fn a_rule_that_is_not_valid_is_refused_with_its_place() {
    let (server, rule) = (Server::new(), touching("marker"));
    let failing = "rule_id: acme.marker\ncases:\n  - {name: a, expect: match, events: [{event_type: command.exec, command: ls}]}\n";
    let scripted = SIGMA.replace("action: block", "action: execute\nscript: |\n  result = (");
    for (terms, file, line) in [
        (json!({"yaml": rule.replace("command", "comand")}), "rule", 5),
        (json!({"yaml": rule, "tests": failing}), "tests", 3),
        (json!({"yaml": SIGMA.replace("condition: it", "condition: other")}), "rule", 7),
        (json!({"yaml": scripted}), "rule", 10),
        (json!({"yaml": "# Nothing yet.\n"}), "rule", 1),
    ] {
        let error = server.fails(422, "POST /rules", terms.clone());
        let first = error["details"]["diagnostics"]
            .as_array()
            .unwrap()
            .iter()
            .find(|it| it["level"] == "error")
            .unwrap();
        assert_eq!((&first["file"], &first["line"]), (&json!(file), &json!(line)), "{error}");
        assert_eq!(
            server.ok("POST /rules/validate", terms)["diagnostics"],
            error["details"]["diagnostics"]
        );
    }
    let padded =
        |bytes: usize| json!({"yaml": format!("{rule}{}", "#".repeat(bytes - rule.len()))});
    assert!(
        text(&server.fails(422, "POST /rules", padded((128 << 10) + 1))["message"])
            .contains("128 KiB")
    );
    assert_eq!(server.count("/rules?origin=custom"), 0);
    server.ok("POST /rules", padded(128 << 10));
}

#[test]
fn a_rule_as_windows_saves_it_is_the_same_rule() {
    let saved = Server::new()
        .ok("POST /rules", json!({"yaml": format!("\u{feff}{}", SIGMA.replace('\n', "\r\n"))}));
    assert_eq!((&saved["yaml"], &saved["format"]), (&json!(SIGMA), &json!("sigma")));
}

#[test]
fn a_draft_is_tried_in_the_mode_that_is_asked_for() {
    let server = Server::new();
    for yaml in [&touching("marker"), SIGMA] {
        for (mode, verdict) in [("monitor", "report"), ("ask", "ask"), ("enforce", "block")] {
            let answer = server.ok(
                "POST /rules/try",
                json!({"yaml": yaml, "mode": mode, "command": "touch marker"}),
            );
            assert_eq!(answer["verdict"], verdict);
        }
        let events = "\r\n{\"event_type\": \"command.exec\", \"command\": \"ls\"}\r\n";
        assert_eq!(
            server.ok("POST /rules/try", json!({"yaml": yaml, "events": events}))["verdict"],
            "allow"
        );
        let error = server.fails(
            422,
            "POST /rules/try",
            json!({"yaml": yaml, "events": format!("{events}{{")}),
        );
        assert!(text(&error["message"]).contains("line 3"), "{error}");
    }
}
