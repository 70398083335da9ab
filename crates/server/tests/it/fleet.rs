//! Enrolment, and what groups and filters put in each client's bundle.

use serde_json::{Value, json};

use crate::rig::{Server, column, finding, text, touching};

#[test]
fn a_key_enrols_only_as_it_was_made_to() {
    for server in Server::on_both() {
        let application = |key: &str, kind: &str| json!({"key": key, "hostname": "h", "os": "linux", "kind": kind, "version": "1"});
        let status =
            |key: &str, kind| server.nobody().send("POST /enroll", application(key, kind)).status;
        let once = server.key(json!({"type": "one-off"}));
        assert_eq!(
            ["gateway", "endpoint", "endpoint"].map(|kind| status(&once, kind)),
            [403, 201, 403]
        );
        let twice = server.key(json!({"usage_limit": 2}));
        assert_eq!(["endpoint"; 3].map(|kind| status(&twice, kind)), [201, 201, 403]);
        let revoked = server.ok("POST /enrollment-keys", json!({"name": "revoked"}));
        server.ok(
            &format!("PUT /enrollment-keys/{}", text(&revoked["id"])),
            json!({"revoked": true}),
        );
        assert_eq!(status(text(&revoked["secret"]), "endpoint"), 403);
        let expired = server.key(json!({}));
        server.database.run("UPDATE enrollment_keys SET expires_at = '2020-01-01T00:00:00.000Z'");
        assert_eq!(status(&expired, "endpoint"), 403);
        assert!(!server.all("/enrollment-keys").to_string().contains("pke_"));
        assert_eq!(server.count("/clients?limit=1"), 3);
    }
}

#[test]
fn a_client_gets_the_union_of_its_groups_its_users_and_their_filters() {
    for server in Server::on_both() {
        let [own, theirs, other] = ["Own", "Theirs", "Other"].map(|name| server.group(name));
        let user = server.create(
            "/users",
            json!({"email": "dev@team.example", "role": "viewer", "auto_groups": [theirs]}),
        );
        let [linux, mac] = ["linux", "macos"]
            .map(|os| server.client(os, json!({"auto_groups": [own], "user_id": user})));
        let loner = server.client("linux", json!({}));
        for (name, groups) in [
            ("all", json!(["all"])),
            ("both", json!([own, theirs])),
            ("filtered", json!([])),
            ("other", json!([other])),
            ("theirs", json!([theirs])),
        ] {
            server.ok("POST /rules", json!({"yaml": touching(name), "group_ids": groups}));
        }
        let mut terms = json!({"name": "Codex on Linux", "groups": [own], "guardrails": ["acme.filtered"], "os": ["linux"], "agents": ["codex"]});
        let filter = server.create("/filters", terms.clone());
        assert_eq!(linux.rules(), ["acme.all", "acme.both", "acme.filtered", "acme.theirs"]);
        assert_eq!(mac.rules(), ["acme.all", "acme.both", "acme.theirs"]);
        assert_eq!(loner.rules(), ["acme.all"]);
        assert_eq!(
            linux.bundle()["audiences"],
            json!([{"rule": "acme.filtered", "groups": [], "agents": ["codex"]}])
        );
        assert_eq!(linux.bundle()["subject"]["groups"], json!(["Theirs"]));
        assert_eq!(column(&server.all("/groups"), "peers_count"), json!([3, 0, 2, 2]));
        assert_eq!(server.count(&format!("/clients?group_id={theirs}")), 2);

        terms["enabled"] = false.into();
        server.with("if-match", "\"1\"").ok(&format!("PUT /filters/{filter}"), terms.clone());
        server.with("if-match", "\"1\"").fails(412, &format!("PUT /filters/{filter}"), terms);
        server.ok("PUT /rules/acme.both", json!({"mode": "disabled"}));
        server.ok(&format!("DELETE /users/{user}"), Value::Null);
        server.ok(&format!("PUT /groups/{other}"), json!({"name": "Other", "peers": [linux.id]}));
        assert_eq!(linux.rules(), ["acme.all", "acme.other"]);
    }
}

#[test]
fn a_bundle_is_sent_again_only_if_its_content_has_changed() {
    for server in Server::on_both() {
        let (client, elsewhere) = (server.client("linux", json!({})), server.group("Elsewhere"));
        let holder = client
            .with("if-none-match", client.send("GET /client/bundle", Value::Null).header("etag"));
        server.ok("POST /rules", json!({"yaml": touching("marker"), "group_ids": [elsewhere]}));
        assert_eq!(holder.send("GET /client/bundle", Value::Null).status, 304);
        server.ok("PUT /rules/acme.marker", json!({"group_ids": ["all"]}));
        assert_eq!(holder.send("GET /client/bundle", Value::Null).status, 200);
        // As after the database has been put back to an earlier day.
        let ahead =
            client.with("if-none-match", "\"9000-other\"").send("GET /client/bundle", Value::Null);
        assert!(ahead.header("etag").starts_with("\"9001-"));
    }
}

#[test]
fn an_exception_reaches_only_where_it_is_for() {
    for server in Server::on_both() {
        let [one, other] = ["linux"; 2].map(|os| server.client(os, json!({})));
        let terms = |when: &str| json!({"rule_id": "exec.destructive_recursive_delete", "when": when, "reason": "A fixture", "client_id": one.id});
        assert!(
            text(&server.fails(422, "POST /exceptions", terms("event.comand == 'a'"))["message"])
                .contains("did you mean")
        );
        let id = server.create("/exceptions", terms("event.command == 'a'"));
        assert_eq!(column(&one.bundle()["exceptions"], "reason"), json!(["A fixture"]));
        assert_eq!(other.bundle()["exceptions"], json!([]));
        server.ok(&format!("DELETE /exceptions/{id}"), Value::Null);
        assert_eq!(one.bundle()["exceptions"], json!([]));
    }
}

#[test]
fn health_follows_what_a_client_says_and_when() {
    for server in Server::on_both() {
        let client = server.client("linux", json!({}));
        let is = |health: &str| {
            assert_eq!(
                column(&server.all(&format!("/clients?health={health}")), "health"),
                json!([health])
            );
        };
        for (status, health) in [
            (
                json!({"agents": [{"id": "codex", "name": "Codex", "protection": "not_installed"}]}),
                "degraded",
            ),
            (json!({"refusal": "forged\0"}), "refused"),
            (json!({"from_a_later_release": 1}), "healthy"),
        ] {
            client.ok("POST /client/status", status);
            is(health);
        }
        server.database.run("UPDATE clients SET last_seen = '2020-01-01T00:00:00.000Z'");
        is("offline");
        client.upload([finding(1, &json!({}))]);
        is("healthy");
        server.ok(&format!("POST /clients/{}/revoke", client.id), json!({}));
        is("revoked");
        client.fails(401, "GET /client/bundle", Value::Null);
        server.ok(&format!("DELETE /clients/{}", client.id), Value::Null);
        assert_eq!((server.count("/clients"), server.count("/alerts")), (0, 1));
    }
}
