//! The owner's link, passwords, and the limits on guessing.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::rig::{Database, Machine, OWNER, PASSWORD, Server, column, eventually, word_after};

fn credentials(password: &str) -> Value {
    json!({"email": " Owner@ACME.example", "password": password})
}

#[test]
fn the_printed_link_creates_one_owner() {
    for database in [Database::sqlite(), Database::postgres()] {
        let mut server = Server::start(database.into(), &[]);
        let setup = |token: &str, password: &str| json!({"token": token, "email": "b@acme.example", "name": "B", "password": password});
        let (token, spare) = (server.setup_token(), server.replica().setup_token());
        server.fails(403, "POST /auth/setup", setup("pkl_wrong", PASSWORD));
        server.fails(422, "POST /auth/setup", setup(&token, "short"));
        server.create_owner();
        for token in [token, spare] {
            server.fails(403, "POST /auth/setup", setup(&token, PASSWORD));
        }
        server.restart();
        assert!(!server.log().contains("token="));
        assert_eq!(server.get("/auth")["user"]["role"], "owner");
        assert!(
            server.database.run("SELECT password_hash FROM users")[0].starts_with("$argon2id$")
        );
    }
}

#[test]
fn with_no_database_named_it_keeps_a_private_one_in_the_home() {
    let (mut command, machine) = (Server::new().command(), Machine::new());
    command
        .env_remove("PICKET_DATABASE_URL")
        .env("HOME", machine.path(""))
        .env("PICKET_LISTEN", "127.0.0.1:0");
    let _server = crate::rig::Running(
        command.stderr(std::fs::File::create(machine.path("log")).unwrap()).spawn().unwrap(),
    );
    eventually(|| word_after(&machine.read("log"), "token="));
    assert_eq!(
        machine.path(".picket/server/picket.db").metadata().unwrap().permissions().mode() & 0o777,
        0o600
    );
}

#[test]
fn a_database_of_a_later_release_is_left_alone() {
    for server in Server::on_both() {
        server.database.run("UPDATE _sqlx_migrations SET version = version + 1000");
        let output = server.command().args(["--listen", "127.0.0.1:0"]).output().unwrap();
        assert!(
            String::from_utf8_lossy(&output.stderr).contains("a later release of Picket"),
            "{output:?}"
        );
    }
}

#[test]
fn a_login_ends_with_a_logout_or_a_new_password() {
    for server in Server::on_both() {
        let answer = server.nobody().send("POST /auth/login", credentials(PASSWORD));
        assert!(answer.header("set-cookie").ends_with("HttpOnly; SameSite=Lax"));
        let second = server.nobody().with("cookie", answer.cookie());
        second.ok("POST /auth/logout", json!({}));
        second.fails(401, "GET /rules", Value::Null);

        let third = server.nobody().entering("POST /auth/login", credentials(PASSWORD));
        third.fails(
            403,
            "PUT /auth/password",
            json!({"current_password": "wrong", "password": "another long one"}),
        );
        let third = third.entering(
            "PUT /auth/password",
            json!({"current_password": PASSWORD, "password": "another long one"}),
        );
        server.fails(401, "GET /rules", Value::Null);
        assert_eq!(column(&third.all("/audit?q=login.fail"), "target"), json!([OWNER]));

        let link = String::from_utf8(
            server.command().args(["reset-password", OWNER]).output().unwrap().stdout,
        )
        .unwrap();
        let acceptance = json!({"token": word_after(&link, "token="), "password": PASSWORD});
        server.nobody().entering("POST /auth/accept", acceptance.clone()).get("/settings");
        server.nobody().fails(403, "POST /auth/accept", acceptance);
    }
}

#[test]
fn guessing_is_limited_across_replicas_and_locks_nobody_else_out() {
    for server in Server::on_both() {
        let behind_proxy = Server::start(server.database.clone(), &["--behind-proxy"]);
        for guess in 0..5 {
            // Without the flag, the header counts for nothing.
            let guesser = server.nobody().with("x-forwarded-for", &format!("192.0.2.{guess}"));
            guesser.fails(403, "POST /auth/login", credentials("wrong"));
        }
        let answer = behind_proxy.send("POST /auth/login", credentials(PASSWORD));
        assert!(
            answer.status == 429 && answer.header("retry-after").parse::<u32>().unwrap() <= 301
        );
        behind_proxy
            .with("x-forwarded-for", "127.0.0.1, 192.0.2.9")
            .ok("POST /auth/login", credentials(PASSWORD));
        server.database.run("UPDATE attempts SET expires_at = '2020-01-01T00:00:00.000Z'");
        server.nobody().ok("POST /auth/login", credentials(PASSWORD));
    }
}
