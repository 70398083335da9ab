//! `picket run`, with shells and Python as the agents. All that they run is harmless.

mod calls;
mod process;
mod session;

use std::process::Command;

use serde_json::Value;

use crate::sandbox::{Output, PICKET, Sandbox};

const FLAGS: &str = "run --rules-dir rules --output-file records.ndjson";

impl Sandbox {
    /// A shell script under `picket run`.
    fn agent(&self, flags: &str, script: &str) -> Command {
        self.rule("acme.idle", "expr: event.command == 'idle'");
        self.write("agent.sh", script);
        let mut command = self.command(PICKET, &format!("{FLAGS} {flags} -- bash agent.sh"));
        command.env("PATH", "/usr/local/bin:/usr/bin:/bin");
        command
    }

    fn watch(&self, script: &str) -> Output {
        self.run(&mut self.agent("", script), "")
    }

    /// Writes a Sigma rule about one category.
    fn sigma(&self, id: &str, category: &str, selection: &str, rest: &str) {
        let head =
            format!("title: {id}\nid: {id}\nlevel: high\nlogsource: {{category: {category}}}");
        let detection = format!("detection: {{it: {{{selection}}}}}");
        self.write(&format!("rules/{id}.yaml"), format!("{head}\n{detection}\n{rest}\n"));
    }

    fn records(&self, record_type: &str) -> Vec<Value> {
        let text = self.read("records.ndjson").replace(self.path("").to_str().unwrap(), "");
        let records = text.lines().map(|line| line.parse::<Value>().unwrap());
        records.filter(|it| it["record_type"] == record_type).collect()
    }

    fn rule_ids(&self) -> Vec<Value> {
        self.recorded("finding", "rule_id")
    }
}
