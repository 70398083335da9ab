//! Who may call what.

use serde_json::{Value, json};

use crate::rig::{Caller, Server, column, text};

const ROLES: [&str; 4] = ["viewer", "analyst", "admin", "owner"];
/// Written apart from the server's own table, so that a slip there shows. Any other `GET` is a viewer's, and
/// any other change an admin's.
const EXCEPTIONS: [(&str, &str); 6] = [
    (
        "open",
        "GET /healthz, GET /readyz, GET /auth, POST /auth/setup, POST /auth/accept, POST /auth/login, POST /auth/logout, GET /auth/oidc/start, GET /auth/oidc/callback, POST /enroll",
    ),
    ("client", "GET /client/bundle, POST /client/status, POST /client/events"),
    ("viewer", "PUT /auth/password, POST /tokens, DELETE /tokens/{id}"),
    ("analyst", "POST /rules/validate, POST /rules/try, POST /replay, PATCH /alerts/{id}"),
    (
        "admin",
        "GET /audit, GET /settings, GET /enrollment-keys, GET /enrollment-keys/{id}, GET /webhooks, GET /webhooks/{id}, GET /webhooks/{id}/deliveries",
    ),
    ("owner", "PUT /settings, POST /rules/generate"),
];

/// Each as a line from the root, with its scope and whom it needs.
fn routes(server: &Server) -> Vec<(String, String, &'static str)> {
    let mut routes = Vec::new();
    for (path, methods) in server.get("/openapi.json")["paths"].as_object().unwrap() {
        for (method, operation) in methods.as_object().unwrap() {
            let line = format!("{} {path}", method.to_uppercase());
            let listed = EXCEPTIONS
                .iter()
                .find(|it| it.1.split(", ").any(|it| it == line.replace("/api/v1", "")));
            let needs = listed.map_or(if method == "get" { "viewer" } else { "admin" }, |it| it.0);
            routes.push((line, text(&operation["tags"][0]).into(), needs));
        }
    }
    assert!(routes.len() > 75);
    routes
}

/// No route takes the body, so whoever is let in changes nothing.
fn refusal(caller: &Caller, line: &str) -> Option<u16> {
    let line = line.replace("{id}", "none").replace("{type}", "rules");
    let answer = caller.raw(&line, if line.starts_with(['G', 'D']) { b"" } else { b"7" }).unwrap();
    assert!(answer.status < 500, "{line}: {answer:?}");
    [401, 403].contains(&answer.status).then_some(answer.status)
}

#[test]
fn every_route_admits_only_whom_it_should() {
    for server in Server::on_both() {
        let (people, client) =
            (ROLES.map(|role| server.user(role)), server.client("linux", json!({})));
        let tokens = ROLES.map(|role| server.bearing(&server.ok("POST /tokens", json!({"name": role, "role": role, "expires_in": 1}))["secret"]));
        for (line, _, needs) in routes(&server) {
            let (least, is_open) = (ROLES.iter().position(|it| *it == needs), needs == "open");
            for stranger in [
                server.nobody(),
                server.bearing(&"pkt_wrong".into()),
                server.bearing(&"pkc_wrong".into()),
            ] {
                assert_eq!(refusal(&stranger, &line), (!is_open).then_some(401), "{line}");
            }
            assert_eq!(refusal(&client, &line), least.map(|_| 403), "{line}");
            for (rank, member) in people.iter().enumerate().chain(tokens.iter().enumerate()) {
                let is_let_in = is_open || least.is_some_and(|least| rank >= least);
                assert_eq!(
                    refusal(member, &line),
                    (!is_let_in).then_some(403),
                    "{line} as {}",
                    ROLES[rank]
                );
            }
        }
    }
}

#[test]
fn a_token_reaches_only_its_scope() {
    let server = Server::new();
    for scope in ["rules", "fleet", "findings", "users", "audit", "settings", "metrics", "gateway"]
    {
        let token = server.bearing(
            &server.ok("POST /tokens", json!({"name": scope, "scopes": [scope], "expires_in": 1}))
                ["secret"],
        );
        for (line, needed, _) in routes(&server).into_iter().filter(|it| it.2 != "open") {
            assert_eq!(
                refusal(&token, &line),
                (needed != scope).then_some(403),
                "{line} with {scope}"
            );
        }
    }
}

#[test]
fn a_token_does_no_more_than_its_user_and_ends() {
    for server in Server::on_both() {
        let admin = server.user("admin");
        admin.fails(403, "POST /tokens", json!({"name": "up", "role": "owner", "expires_in": 1}));
        let made = admin.ok(
            "POST /tokens",
            json!({"name": "ci", "scopes": ["users", "audit"], "expires_in": 1}),
        );
        let (token, user) =
            (server.bearing(&made["secret"]), format!("PUT /users/{}", text(&made["user_id"])));
        token.fails(
            403,
            "POST /tokens",
            json!({"name": "wider", "scopes": ["rules"], "expires_in": 1}),
        );
        let child = token.ok("POST /tokens", json!({"name": "longer", "expires_in": 365}));
        assert_eq!(child["expires_at"], made["expires_at"]);
        assert_eq!(
            token.get("/audit?q=longer")["data"][0]["author"],
            "admin@team.example (token ci)"
        );
        for stored in [
            server.all("/tokens").to_string(),
            server.all("/audit").to_string(),
            server.database.run("SELECT hash FROM tokens").concat(),
        ] {
            assert!(!stored.contains(text(&made["secret"])));
        }

        server.ok(&user, json!({"email": "admin@team.example", "role": "viewer"}));
        token.fails(403, "GET /audit", Value::Null);
        server
            .ok(&user, json!({"email": "admin@team.example", "role": "admin", "is_blocked": true}));
        for caller in [&token, &admin] {
            caller.fails(401, "GET /users", Value::Null);
        }
        server.ok(&user, json!({"email": "admin@team.example", "role": "admin"}));
        token.get("/users");
        server.database.run("UPDATE tokens SET expires_at = '2020-01-01T00:00:00.000Z'");
        token.fails(401, "GET /users", Value::Null);
    }
}

#[test]
fn nobody_rises_above_their_role() {
    for server in Server::on_both() {
        let (admin, viewer, owner) =
            (server.user("admin"), server.user("viewer"), server.get("/auth")["user"].take());
        let (path, as_viewer) = (
            format!("/users/{}", text(&owner["id"])),
            json!({"email": owner["email"], "role": "viewer"}),
        );
        admin.fails(403, "POST /users", json!({"email": "new@team.example", "role": "owner"}));
        admin.fails(403, &format!("POST {path}/invite"), json!({}));
        admin.fails(
            403,
            "POST /tokens",
            json!({"name": "theirs", "user_id": owner["id"], "expires_in": 1}),
        );
        for caller in [&admin, &*server] {
            caller.fails(403, &format!("PUT {path}"), as_viewer.clone());
            caller.fails(403, &format!("DELETE {path}"), Value::Null);
        }
        let owners = server.create("/tokens", json!({"name": "the owner's", "expires_in": 1}));
        viewer.create("/tokens", json!({"name": "mine", "expires_in": 1}));
        assert_eq!(column(&viewer.all("/tokens"), "name"), json!(["mine"]));
        viewer.fails(403, &format!("DELETE /tokens/{owners}"), Value::Null);
        assert_eq!(server.count("/tokens"), 2);
    }
}

#[test]
fn another_site_can_change_nothing() {
    let (server, group) = (Server::new(), || json!({"name": "Production"}));
    for (name, value) in
        [("origin", "https://other.example"), ("origin", "null"), ("sec-fetch-site", "same-site")]
    {
        for line in ["POST /groups", "POST /auth/login", "POST /auth/logout"] {
            assert_eq!(server.with(name, value).fails(403, line, group())["code"], "cross_site");
        }
    }
    server.with("content-type", "text/plain").fails(415, "POST /groups", group());
    server.with("origin", &server.url).ok("POST /groups", group());
    let page = server.with("origin", "https://other.example").raw("GET /", b"").unwrap();
    assert!(page.header("content-security-policy").contains("frame-ancestors 'none'"));
    assert!(!page.headers.contains_key("access-control-allow-origin"));
}

#[test]
fn bad_requests_are_told_their_fault() {
    let server = Server::new();
    for (line, body, status, part) in [
        ("POST /api/v1/groups", "{\"name\": ", 400, "line 1 column"),
        ("POST /api/v1/groups", "{\"nmae\": \"a\"}", 422, "unknown field `nmae`"),
        ("POST /api/v1/groups", "{\"name\": \"a\\u0000\"}", 422, "`name`: it must be one line"),
        ("POST /api/v1/groups", &"[".repeat(50_000), 422, "an object"),
        ("POST /api/v1/auth/login", &" ".repeat(9000), 413, "8 KiB"),
        ("GET /api/v1/alerts?severty=high", "", 422, "unknown field `severty`"),
        ("GET /api/v1/alerts?limit=1001", "", 422, "from 1 to 1000"),
        ("GET /api/v1/alerts?cursor=x", "", 422, "`next_cursor`"),
        ("GET /api/v1/alerts?since=yesterday", "", 422, "`since`"),
        ("GET /api/v1/nothing", "", 404, "no such route"),
        ("PATCH /api/v1/rules", "", 405, "method"),
    ] {
        let answer = server.raw(line, body.as_bytes()).unwrap();
        assert!(
            answer.status == status && text(&answer.json["error"]["message"]).contains(part),
            "{line}: {answer:?}"
        );
    }
    assert_eq!(
        server
            .raw("POST /api/v1/groups", "\u{feff}{\"name\": \"a\"}\r\n".as_bytes())
            .unwrap()
            .status,
        201
    );
    let metrics = server.raw("GET /metrics", b"").unwrap().text;
    assert!(
        metrics
            .lines()
            .any(|it| it.contains("/api/v1/groups") && it.contains("201") && it.ends_with(" 1")),
        "{metrics}"
    );
}
