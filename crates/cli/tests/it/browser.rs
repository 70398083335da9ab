//! `picket browser`: its host, spoken to as a browser does, and installing it. The extension itself is
//! tested in `web/test/extension.test.js`.

use std::io::{Read, Write};
use std::process::Child;

use serde_json::{Value, json};

use crate::sandbox::{PICKET, POLICY, Sandbox, column};

const CALLER: &str = "chrome-extension://djeoieiipkejdhdcdiddipkinapjehjd/";
const CARD: &str = "4111 1111 1111 1111";
const HIDDEN: &str = "[REDACTED:card_number]";
const RULES: &str = "\
title: Codename
id: acme-codename
level: high
logsource: {product: ai_agent, category: agent_events}
detection: {name: {content|contains: Nightjar, agent_name: chat.example}}
reason: It is not public.
---
title: Another server
id: acme-relay
logsource: {product: ai_agent, category: llm_request}
detection: {model: {model: abroad}}
action: replacemodel
base_url: http://127.0.0.1:9
";

struct Host {
    sandbox: Sandbox,
    child: Child,
}

impl Host {
    fn start(policy: &str) -> Self {
        let sandbox = Sandbox::new();
        sandbox.write("rules/acme.yaml", RULES);
        sandbox
            .write(POLICY, format!("version: 1\nrules_dirs: [~/rules]\npacks: [sigma]\n{policy}"));
        let child = sandbox.command(PICKET, &format!("browser host {CALLER}")).spawn().unwrap();
        Self { sandbox, child }
    }

    fn send(&mut self, length: usize, message: &[u8]) {
        let length = u32::try_from(length).unwrap().to_ne_bytes();
        self.child.stdin.as_mut().unwrap().write_all(&[&length, message].concat()).unwrap();
    }

    /// A whole reply, of messages that a browser would take.
    fn reply(&mut self) -> Value {
        let (output, mut parts) = (self.child.stdout.as_mut().unwrap(), String::new());
        loop {
            let mut length = [0; 4];
            output.read_exact(&mut length).unwrap();
            let length = u32::from_ne_bytes(length);
            assert!(length <= 1 << 20);
            let message: Value = serde_json::from_reader(output.take(length.into())).unwrap();
            let Some(part) = message["part"].as_str() else { return message };
            parts += part;
            if message["is_last"] == true {
                return parts.parse().unwrap();
            }
        }
    }

    fn ask(&mut self, mut message: Value) -> Value {
        message["id"] = 7.into();
        self.send(message.to_string().len(), message.to_string().as_bytes());
        let reply = self.reply();
        assert_eq!(reply["id"], 7);
        reply
    }

    fn prompt(&mut self, path: &str, text: &str, shape: &Value) -> Value {
        let place = place(path);
        self.ask(json!({"type": "prompt", "place": place, "exchange": "a", "text": text, "shape": shape}))
    }

    fn chat(&mut self, text: &str) -> Value {
        self.prompt(
            "/chat",
            text,
            &json!({"prompt": ["/say"], "deltas": ["/v"], "wholes": ["/all"]}),
        )
    }

    fn answer(&mut self, text: &str, end: Option<&str>) -> Value {
        self.ask(json!({"type": "answer", "exchange": "a", "text": text, "end": end}))
    }

    /// Closes its input, and gives its records.
    fn end(self) -> String {
        assert_eq!(self.sandbox.finish(self.child).code, 0);
        self.sandbox.read(".picket/findings.ndjson")
    }
}

fn place(path: &str) -> Value {
    let url = format!("https://chat.example{path}");
    json!({"tab": 3, "site": "chat.example", "url": url, "provider": "acme"})
}

fn said(reply: &Value, key: &str) -> String {
    reply[key].as_str().unwrap_or_default().into()
}

#[test]
fn a_prompt_is_redacted_in_place_or_blocked_and_each_is_recorded() {
    let mut host = Host::start("");
    let token = CARD.replace(' ', "");
    let body =
        |card| format!(r#"{{ "say":"\u00e9\n{card}", "id":"{token}", "note":"or {card}" }}"#);
    assert_eq!(host.chat(&body(CARD))["text"], body(HIDDEN));
    assert_eq!(host.chat(r#"{"say": "Hello"}"#)["text"], Value::Null);
    assert_eq!(
        host.chat(r#"{"say": "{\"Nightjar\": 1}"}"#)["stop"],
        "Picket blocked this: Codename (rule acme-codename). It is not public."
    );
    let records = host.end();
    assert_eq!(
        column(&records, "finding", "rule_id"),
        ["sigma.personal.card_number", "acme-codename"]
    );
    assert_eq!(column(&records, "finding", "source_type"), ["extension"; 2]);
    let sessions = column(&records, "finding", "session_id");
    assert!(sessions.iter().all(|it| it.as_str().unwrap().starts_with("chat.example-3-")));
    assert!(!records.contains(CARD));
}

#[test]
fn a_request_of_another_shape_is_read_whole_and_reported() {
    let mut host = Host::start("");
    let deep = format!("{}\"{CARD}\"{}", "[".repeat(100), "]".repeat(100));
    for body in [format!(r#"{{"new": "{CARD}"}}"#), format!("{{\"say\": \"{CARD}"), deep] {
        let reply = host.chat(&body);
        assert_eq!(reply["text"], body.replace(CARD, HIDDEN));
        assert!(said(&reply, "warning").contains("does not know"));
    }
    assert!(host.chat(&"[".repeat(100_000))["stop"].is_null());
    assert!(column(&host.end(), "diagnostic", "code").contains(&"unknown_shape".into()));
}

#[test]
fn an_answer_is_redacted_wherever_it_is_cut() {
    let mut host = Host::start("");
    let answer = |[one, two]: [&str; 2]| {
        format!(
            "data: {{\"v\":\"é {one}\"}}\r\n\r\n{{\"v\":\"{two}.\"}}\n{{\"all\":\"é {one}{two}.\"}}"
        )
    };
    let text = answer([&CARD[..7], &CARD[7..]]);
    for (at, _) in text.char_indices() {
        assert_eq!(host.chat(r#"{"say": "Hi"}"#)["has_answer"], true);
        let shown = [host.answer(&text[..at], None), host.answer(&text[at..], Some("whole"))];
        assert_eq!(shown.map(|it| said(&it, "text")).concat(), answer([HIDDEN, ""]));
    }
    assert!(said(&host.answer("more", None), "error").contains("no longer known"));
    host.end();
}

#[test]
fn a_models_api_is_read_as_the_gateway_reads_it() {
    let mut host = Host::start("");
    let mut ask = |model| {
        let body = json!({"model": model, "messages": [{"role": "user", "content": model}]});
        host.prompt("/v1/messages", &body.to_string(), &json!({}))
    };
    assert!(said(&ask("abroad"), "stop").contains("a browser cannot"));
    assert_eq!(ask("m")["has_answer"], true);
    let call =
        json!({"type": "tool_use", "id": "1", "name": "find", "input": {"name": "Nightjar"}});
    let reply = host.answer(&json!({"content": [call]}).to_string(), Some("whole"));
    assert!(said(&reply, "stop").contains("acme-codename"));
    assert!(host.prompt("/v1/messages", r#"{"new": "Nightjar"}"#, &json!({}))["stop"].is_string());
    host.end();
}

#[test]
fn what_cannot_be_read_follows_the_policy() {
    for (on_error, key) in [("open", "warning"), ("closed", "stop"), ("ask", "stop")] {
        let mut host = Host::start(&format!("on_error: {on_error}"));
        let place = place("/chat");
        let reply = host
            .ask(json!({"type": "unreadable", "place": place, "cause": "odd", "is_limit": false}));
        assert!(said(&reply, key).contains("odd") && reply["is_closed"] == (key == "stop"));
        host.chat(r#"{"say": "Hi"}"#);
        assert!(said(&host.answer("{\"new\": \"Hi\"}", Some("whole")), key).contains("not know"));
        host.end();
    }
}

#[test]
fn a_long_reply_comes_in_parts() {
    let (mut host, padding) = (Host::start(""), "\"é\\\n".repeat(400_000));
    let reply = host.prompt("/", &format!("{padding}{CARD}"), &json!({"prompt": [""]}));
    assert!(reply["text"] == format!("{padding}{HIDDEN}"));
    host.end();
}

#[test]
fn a_bad_message_gets_an_error_and_the_next_an_answer() {
    let (mut host, large) = (Host::start(""), vec![b' '; (64 << 20) + 1]);
    for (message, id, error) in [
        (&b""[..], 0, "cannot be read"),
        (b"\xff{", 0, "cannot be read"),
        (br#"{"id": 4, "type": "pause"}"#, 4, "unknown variant `pause`"),
        (br#"{"id": 5, "type": "prompt"}"#, 5, "missing field"),
        (&large, 0, "larger than 64 MiB"),
    ] {
        host.send(message.len(), message);
        let reply = host.reply();
        assert!(reply["id"] == id && said(&reply, "error").contains(error), "{reply}");
    }
    let status = host.ask(json!({"type": "status"}))["status"].take();
    assert_eq!(status["capabilities"], json!(["session", "llm", "tool", "skill"]));
    let rule =
        json!({"id": "acme-codename", "title": "Codename", "state": "loaded", "note": "enforce"});
    assert!(status["rules"].as_array().unwrap().contains(&rule));
    host.send(100, b"{");
    drop(host.child.stdin.take());
    assert!(said(&host.reply(), "error").contains("cut short"));
    host.end();
}

#[test]
fn a_broken_policy_is_told_to_the_extension_and_no_other_may_ask() {
    let mut host = Host::start("on_error: sometimes");
    assert!(said(&host.ask(json!({"type": "status"})), "error").contains("policy.yaml"));
    assert_eq!(host.sandbox.finish(host.child).code, 1);
    let output = host.sandbox.picket("browser host chrome-extension://another/");
    assert!(output.code == 2 && output.stderr.contains("only Picket's extension"));
}

#[cfg(target_os = "linux")]
#[test]
fn it_is_installed_for_the_browsers_that_are_found_and_removed_again() {
    const CHROME: &str = ".config/google-chrome/NativeMessagingHosts/dev.picket.host.json";
    const FIREFOX: &str = ".mozilla/native-messaging-hosts/dev.picket.host.json";
    let sandbox = Sandbox::new();
    assert!(sandbox.picket("browser install").stderr.contains("`--browser`"));
    assert_eq!(sandbox.picket("browser install --site a.example\"").code, 2);
    sandbox.write(".config/google-chrome/Local State", "");
    sandbox.write(".mozilla/native-messaging-hosts/other.json", "");
    let output = sandbox.picket("browser install --site Chat.Example/api");
    assert!(output.stdout.contains("<sandbox>/.picket/browser/chromium"), "{output:?}");
    let [chrome, firefox] = [CHROME, FIREFOX].map(|it| sandbox.read(it).parse::<Value>().unwrap());
    assert_eq!(chrome["allowed_origins"], json!([CALLER]));
    let built: Value = sandbox.read(".picket/browser/firefox/manifest.json").parse().unwrap();
    let id = &built["browser_specific_settings"]["gecko"]["id"];
    assert_eq!(firefox["allowed_extensions"], json!([id]));
    let mut launcher =
        sandbox.command(&said(&firefox, "path"), &format!("x {}", id.as_str().unwrap()));
    assert_eq!(sandbox.run(launcher.env_clear(), "").code, 0);
    assert!(!sandbox.path(".config/chromium").exists());

    assert_eq!(sandbox.picket("browser status").code, 0);
    sandbox.write(".picket/browser/chromium/page.js", "");
    let status = sandbox.picket("browser status");
    assert!(status.code == 1 && status.stdout.contains("chrome    out of date"), "{status:?}");
    sandbox.picket("browser install");
    assert!(sandbox.read(".picket/browser/chromium/page.js").contains("\"chat.example/api\""));

    assert_eq!(sandbox.picket("browser uninstall --yes").code, 0);
    assert!([CHROME, FIREFOX, ".picket/browser"].iter().all(|it| !sandbox.path(it).exists()));
    assert!(sandbox.path(".mozilla/native-messaging-hosts/other.json").exists());
    assert!(sandbox.picket("log").stdout.contains("host was removed"));
    assert!(sandbox.picket("browser status").stdout.contains("not installed"));
}
