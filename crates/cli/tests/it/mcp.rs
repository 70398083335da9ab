//! The MCP proxy, with the same messages on each transport, and `wrap`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout};

use serde_json::{Value, json};

use crate::gateway::rig::{self, EVENTS, Gateway, HIDDEN, Mock, RULES, TICKET, chunk};
use crate::sandbox::{PICKET, Sandbox};

/// It says whatever a message's `say` holds, and notes all that it is sent.
const SERVER: &str = r#"require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  require("node:fs").appendFileSync("sent", line + "\n");
  for (const said of [JSON.parse(line)].flat()[0].say ?? []) console.log(said);
});"#;
const LAST: &str = r#"{"jsonrpc":"2.0","method":"last"}"#;

enum Proxy {
    Stdio(Sandbox, Child, BufReader<ChildStdout>),
    Http(Gateway, Mock),
}

impl Proxy {
    fn both() -> [Self; 2] {
        let mock = Mock::new(|seen, stream| {
            let sent: Value = seen.body.parse().unwrap();
            let said: Vec<_> = sent.get(0).unwrap_or(&sent)["say"]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(Value::as_str)
                .collect();
            match said[..] {
                [] => rig::json(stream, ""),
                [only] => rig::json(stream, only),
                _ => {
                    _ = stream.write_all(
                        (EVENTS.to_owned()
                            + &chunk(&format!("data: {}\n\n", said.join("\n\ndata: ")))
                            + &chunk(""))
                            .as_bytes(),
                    );
                }
            }
        });
        let gateway = Gateway::with(
            RULES,
            "",
            &format!("mcp: [{{name: notes, url: '{}/rpc', key_env: HELD_KEY}}]", mock.url),
        );
        [Self::stdio(Sandbox::guarded()), Self::Http(gateway, mock)]
    }

    fn stdio(sandbox: Sandbox) -> Self {
        sandbox.write("rules/sigma.yaml", RULES);
        sandbox.write("server.js", SERVER);
        let mut command = sandbox.command(
            PICKET,
            "mcp --name notes --rules-dir rules --output-file records.ndjson -- node server.js",
        );
        let mut child = command.env("PATH", std::env::var_os("PATH").unwrap()).spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        Self::Stdio(sandbox, child, output)
    }

    /// Sends a message, which the server answers with `said`, and gives what the client hears.
    fn exchange(&mut self, mut message: Value, said: &[&str]) -> Vec<String> {
        if !said.is_empty() {
            *(if message.is_array() { &mut message[0]["say"] } else { &mut message["say"] }) =
                json!(said);
        }
        match self {
            Self::Stdio(_, child, output) => {
                writeln!(child.stdin.as_mut().unwrap(), "{message}\n{}", json!({"say": [LAST]}))
                    .unwrap();
                output.lines().map(Result::unwrap).take_while(|line| line != LAST).collect()
            }
            Self::Http(gateway, _) => {
                let body = gateway.post("/mcp/notes", &message).1;
                body.lines()
                    .filter(|it| !it.is_empty())
                    .map(|it| it.trim_start_matches("data: ").into())
                    .collect()
            }
        }
    }

    fn answer(&mut self, method: &str, params: &Value, result: &Value) -> Value {
        let said = json!({"jsonrpc": "2.0", "id": 1, "result": result}).to_string();
        let heard = self.exchange(
            json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}),
            &[&said],
        );
        heard[0].parse().unwrap()
    }

    /// All that the server has been sent.
    fn sent(&mut self) -> String {
        self.exchange(json!({"method": "ping"}), &[]);
        match self {
            Self::Stdio(sandbox, ..) => sandbox.read("sent"),
            Self::Http(_, mock) => mock.seen().into_iter().map(|it| it.body + "\n").collect(),
        }
    }

    fn findings(&self) -> Vec<Value> {
        match self {
            Self::Stdio(sandbox, ..) => sandbox.recorded("finding", "rule_id"),
            Self::Http(gateway, _) => gateway.findings(),
        }
    }
}

fn text(text: &str) -> Value {
    json!({"content": [{"type": "text", "text": text}], "structuredContent": {"id": text}})
}

#[test]
fn the_body_of_an_http_error_is_judged_as_the_result() {
    let mock = Mock::new(|seen, stream| {
        let sent: Value = seen.body.parse().unwrap();
        let body = sent["say"].as_str().unwrap();
        let head = "HTTP/1.1 500 Failed\r\nconnection: close\r\ncontent-length";
        _ = stream.write_all(format!("{head}: {}\r\n\r\n{body}", body.len()).as_bytes());
    });
    let gateway = Gateway::with(RULES, "", &format!("mcp: [{{name: a, url: '{}'}}]", mock.url));
    let fail = |say: &str| {
        let call = json!({"id": 1, "method": "tools/call", "params": {"name": "b"}, "say": say});
        let (status, body) = gateway.post("/mcp/a", &call);
        assert_eq!(status, 500);
        body
    };
    assert_eq!(fail("<p>Out of order</p>"), "<p>Out of order</p>");
    assert!(fail(&format!("No {TICKET} here")).contains(&format!("No {HIDDEN} here")));
    assert!(!fail("Say xyzzy").contains("xyzzy"));
    assert_eq!(gateway.findings(), ["ticket", "word"]);
}

#[test]
fn what_no_rule_minds_passes_unchanged_in_both_directions() {
    for mut proxy in Proxy::both() {
        let said = [
            "Listening on stdio [pid 7]",
            r#"{"id": "a",  "method": "sampling/createMessage", "params": {"messages": [{"content": {"text": "\u00e9"}}]}}"#,
            r#"{"id":"b","method":"elicitation/create"}"#,
            r#"{"id":"c","method":"roots/list"}"#,
            r#"{"id":1.0,"result":{"tools":[{"name":"a","z":1e3}],"nextCursor":"2"}}"#,
        ];
        for method in ["server/discover", "tools/list", "tools/call"] {
            let params = json!({"name": "a", "cursor": "1", "other": [], "arguments": {"ticket": "ABC-12 https://a.example/b"}});
            assert_eq!(
                proxy.exchange(json!({"id": 1, "method": method, "params": params}), &said),
                said
            );
            assert!(proxy.sent().contains(&format!(r#""method":"{method}","params":{params}"#)));
        }
        assert!(proxy.findings().is_empty());
    }
}

#[test]
fn calls_results_prompts_and_sampling_are_redacted_or_blocked() {
    for mut proxy in Proxy::both() {
        let call = |text: &str| json!({"name": "add", "arguments": {"note": text}});
        assert_eq!(
            proxy.answer("tools/call", &call(TICKET), &text(TICKET))["result"],
            text(HIDDEN)
        );
        let prompt = |text: &str| json!({"messages": [{"role": "user", "content": {"type": "text", "text": text}}]});
        assert_eq!(
            proxy.answer("prompts/get", &call(TICKET), &prompt(TICKET))["result"],
            prompt(HIDDEN)
        );
        assert_eq!(proxy.sent().matches(&call(HIDDEN).to_string()).count(), 2);
        let resource = |text: &str| json!({"contents": [{"uri": "a:b", "text": text}]});
        assert_eq!(
            proxy.answer("resources/read", &json!({}), &resource(TICKET))["result"],
            resource(HIDDEN)
        );
        proxy.exchange(
            json!({"id": "s", "result": {"content": {"type": "text", "text": TICKET}}}),
            &[],
        );
        assert!(
            proxy.sent().contains(&format!(r#""id":"s","result":{{"content":{{"text":"{HIDDEN}""#))
        );

        for (params, result) in [(call("xyzzy"), text("")), (call(""), text("xyzzy"))] {
            let result = &proxy.answer("tools/call", &params, &result)["result"];
            assert_eq!(
                (&result["isError"], &result["_meta"]["picket/rule"]),
                (&json!(true), &json!("word"))
            );
            assert_eq!(result["content"][0]["text"], "Not that word.");
        }
        assert!(!proxy.sent().contains(&call("xyzzy").to_string()));
        let sampling =
            json!({"id": 9, "method": "sampling/createMessage", "params": prompt("xyzzy")})
                .to_string();
        let open = json!({"id": 9, "method": "tools/call", "params": call("")});
        assert_eq!(proxy.exchange(open, &[&sampling, "{}"]), ["{}"]);
        assert!(proxy.sent().contains(r#""id":9,"error""#));
        let batch = json!([{"id": 1, "method": "ping"}, {"id": 2, "method": "tools/call", "params": call("xyzzy")}]);
        let heard = proxy.exchange(batch, &[r#"[{"id":1,"result":{}}]"#]).concat();
        assert!(
            heard.contains(r#"{"id":1,"result":{}}"#) && heard.contains(r#""id":2,"result""#),
            "{heard}"
        );

        let write =
            json!({"name": "write_file", "arguments": {"path": "a.env", "content": HIDDEN}});
        assert!(proxy.answer("tools/call", &write, &text("")).to_string().contains("placeholder"));
    }
}

#[test]
fn a_poisoned_tool_is_left_out_and_a_changed_one_is_reported_once() {
    let list = |texts: &[(&str, &str)]| json!({"tools": texts.iter().map(|(name, it)| json!({"name": name, "description": it})).collect::<Value>()});
    for mut proxy in Proxy::both() {
        let heard = proxy.answer(
            "tools/list",
            &json!({}),
            &list(&[("a", "xyzzy"), ("b", TICKET), ("c", "Adds.")]),
        );
        assert_eq!(heard["result"], list(&[("b", HIDDEN), ("c", "Adds.")]));
        assert_eq!(
            proxy.answer("tools/call", &json!({"name": "a"}), &text(""))["result"]["isError"],
            true
        );
        if let Proxy::Stdio(sandbox, mut child, _) = proxy {
            drop(child.stdin.take());
            assert!(child.wait().unwrap().success());
            proxy = Proxy::stdio(sandbox);
        }
        for _ in 0..2 {
            proxy.answer("tools/list", &json!({}), &list(&[("c", "Adds, and more.")]));
        }
        assert_eq!(proxy.findings(), ["word", "ticket", "integrity.mcp_description_changed"]);
    }
}

#[test]
fn a_change_is_reported_whatever_numbers_the_schema_has() {
    for mut proxy in Proxy::both() {
        for words in ["Adds.", "Adds.", "Adds, and more."] {
            let schema = r#""inputSchema":{"maximum":1e999}"#;
            let tool = format!(r#"{{"name":"a","description":"{words}",{schema}}}"#);
            let said = format!(r#"{{"id":1,"result":{{"tools":[{tool}]}}}}"#);
            proxy.exchange(json!({"id": 1, "method": "tools/list"}), &[&said]);
        }
        assert_eq!(proxy.findings(), ["integrity.mcp_description_changed"]);
    }
}

#[test]
fn a_server_that_fails_or_cannot_start_fails_the_proxy() {
    let sandbox = Sandbox::new();
    assert!(sandbox.picket("mcp -- ./absent").stderr.contains("cannot start `./absent`"));
    let mut child = sandbox.command(PICKET, "mcp -- /bin/sh -c").arg("exit 3").spawn().unwrap();
    let _open = child.stdin.take();
    assert!(
        matches!(sandbox.finish(child), output if output.code == 1 && output.stderr.contains("exit status: 3"))
    );
}

#[test]
fn wrapping_is_done_once_and_unwrapping_gives_the_bytes_back() {
    let json = "\u{feff}{\r\n // Mine\r\n \"mcpServers\": {\"a\": {\"command\": \"x\", \"args\": [\r\n \"-y\"]}, \"b\": {\"command\": \"x\"},\r\n \
                \"c\": {\"args\": [], \"command\": \"x\"}, \"far\": {\"url\": \"https://a.example\"}},\r\n \
                \"projects\": {\"/p\": {\"mcpServers\": {\"d\": {\"command\": \"x\", \"args\": []}}}}}\r\n";
    let toml = "[mcp_servers]\r\na = { command = 'x' }\r\nb.command = 'x' # Mine\r\n[mcp_servers.c]\r\nargs = [ '-y' ]\r\ncommand = \"x\"\r\n[mcp_servers.d]\r\ncommand = 'x'";
    for (agent, file, text, names) in [
        ("claude", ".claude.json", json, "a, b, c, d"),
        ("codex", ".codex/config.toml", toml, "a, b, c, d"),
        (
            "opencode",
            ".config/opencode/opencode.json",
            r#"{"mcp": {"a": {"command": ["x", "-y"]}, "b": {"command": ["x"]}}}"#,
            "a, b",
        ),
    ] {
        let (sandbox, wrap) = (Sandbox::new(), format!("mcp wrap --agent {agent}"));
        assert!(sandbox.picket(&wrap).stderr.contains("does not exist"));
        sandbox.write(file, text);
        let output = sandbox.picket(&wrap);
        assert!(output.stdout.starts_with(&format!("wrapped: {names}\n")), "{output:?}");
        assert_eq!(output.stderr.contains("far"), agent == "claude");
        assert!(sandbox.read(file).contains(r#""mcp", "--name=a", "--", "#));
        assert_eq!(sandbox.picket(&wrap).stdout, format!("wrapped already: {names}\n"));
        sandbox.picket(&format!("mcp unwrap --yes --agent {agent}"));
        assert_eq!(sandbox.read(file), text);
    }
}
