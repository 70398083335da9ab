//! `picket watch`, as an operator and the debug page use it.

#![cfg(unix)]

mod api;
mod client;
mod periodic;

use serde_json::{Value, json};

use crate::sandbox::{GUARD, Output, Sandbox, payload};

const SESSION: &str = "session://agent/claude-code/one";

/// Writes the first rule of a page of the manual.
fn manuals_rule(sandbox: &Sandbox, page: &str) {
    let rule = page.split("```yaml").nth(1).unwrap().split("```").next().unwrap();
    sandbox.write("rules/manual.yml", rule);
}

/// Asks the enforcing hook about a command, with these members added to its payload.
fn hook(sandbox: &Sandbox, session: &str, command: &str, more: &[(&str, &str)]) -> Output {
    let mut payload: Value = payload(session, command).parse().unwrap();
    for (key, value) in more {
        payload[key] = json!(value);
    }
    sandbox.run(&mut sandbox.hook_command(GUARD), payload.to_string())
}
