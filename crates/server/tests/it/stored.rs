//! A database and a machine that was enrolled in it, in `tests/stored`, still work together.
//!
//! They were written with the clock in 2150, so that retention removes nothing.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::rig::{Caller, Database, Machine, OWNER, PASSWORD, Server, column};

fn sample(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored").join(path)
}

fn stored_server() -> (Server, Caller) {
    let database = Database::sqlite();
    fs::copy(sample("database-2/picket.db"), database.url.trim_start_matches("sqlite://")).unwrap();
    let server = Server::start(database.into(), &[]);
    let owner = server.entering("POST /auth/login", json!({"email": OWNER, "password": PASSWORD}));
    (server, owner)
}

#[test]
fn a_database_has_its_user_rule_client_and_finding() {
    let (_server, owner) = stored_server();
    assert_eq!(column(&owner.all("/users"), "email"), json!([OWNER]));
    assert_eq!(owner.get("/rules/acme.marker")["mode"], "enforce");
    assert_eq!(column(&owner.all("/clients"), "hostname"), json!(["laptop"]));
    assert_eq!(column(&owner.all("/alerts"), "command"), json!(["touch marker one"]));
}

#[test]
fn an_enrolled_machine_keeps_its_token_its_bundle_and_its_outbox() {
    let ((server, owner), machine) = (stored_server(), Machine::new());
    let read = |name: &str| fs::read_to_string(sample("fleet-1/fleet").join(name)).unwrap();
    for name in ["bundle.json", "progress.json", "outbox/v1/waiting.ndjson"] {
        machine.write(&format!(".picket/fleet/{name}"), &read(name));
    }
    let mut enrolment: Value = read("enrolment.json").parse().unwrap();
    enrolment["url"] = server.url.clone().into();
    machine.write(".picket/fleet/enrolment.json", &enrolment.to_string());
    machine.ok(&["sync"]);
    machine.ok(&["hook", "install", "--agent", "claude", "--enforce"]);
    assert_eq!(machine.judge("touch marker"), "deny");
    let commands = column(&owner.all("/alerts"), "command");
    assert_eq!(commands, json!(["touch marker one", "touch marker two"]));
}
