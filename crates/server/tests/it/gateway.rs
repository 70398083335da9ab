//! A real gateway, which takes its rules, callers and grants from the server.

use serde_json::{Value, json};

use crate::rig::{Caller, Machine, Mock, Running, Server, column, eventually, text, word_after};

const RULE: &str = "title: Code name\nid: acme-code-name\nlevel: high\nlogsource: {product: ai_agent, category: llm_request}\n\
    detection:\n  it: {content|contains: bluebird}\n  condition: it\naction: block\n";

fn enrol(machine: &Machine, server: &Server) {
    let key = server.key(json!({"kind": "gateway"}));
    machine.ok(&["enroll", &server.url, "--key", &key, "--gateway"]);
    // It needs no hooks.
    machine.ok(&["doctor"]);
}

fn start(machine: &Machine) -> (Running, Caller) {
    let gateway = machine.start(&["gateway", "--config", "gateway.yaml", "--sync-interval", "1s"]);
    (gateway, Caller::new(&eventually(|| word_after(&machine.read("log"), "listening on "))))
}

/// For the gateway, of a new user.
fn token(server: &Server, name: &str, groups: &Value) -> Value {
    let user = server.create(
        "/users",
        json!({"email": format!("{name}@team.example"), "role": "viewer", "auto_groups": groups}),
    );
    server.ok(
        "POST /tokens",
        json!({"name": name, "user_id": user, "scopes": ["gateway"], "expires_in": 1}),
    )
}

fn ask(caller: &Caller, model: &str, prompt: &str) -> u16 {
    let body = json!({"model": model, "messages": [{"role": "user", "content": prompt}]});
    caller.raw("POST /v1/chat/completions", body.to_string().as_bytes()).unwrap().status
}

#[test]
fn each_caller_has_the_rules_and_the_grants_of_their_groups() {
    let (mut server, machine) = (Server::new(), Machine::new());
    let upstream = Mock::new(|request| {
        let usage = json!({"prompt_tokens": 30, "completion_tokens": 4, "total_tokens": 34});
        (
            200,
            if request.line.contains("chat") {
                json!({"choices": [{"message": {"content": "Hello"}}], "usage": usage})
            } else {
                json!({"jsonrpc": "2.0", "id": 1, "result": {"content": []}})
            },
        )
    });
    let [staff, guests] = ["Staff", "Guests"].map(|name| server.group(name));
    let [employee, guest, outsider] =
        [("employee", json!([staff])), ("guest", json!([guests])), ("outsider", json!([]))]
            .map(|(name, groups)| token(&server, name, &groups));
    server.ok("POST /rules", json!({"yaml": RULE, "group_ids": [guests]}));
    server.create("/filters", json!({"name": "Staff", "type": "gateway", "groups": [staff], "models": ["local/*"], "mcp": [{"server_id": "wiki", "tools": ["get_*"]}]}));
    server.create("/filters", json!({"name": "Guests", "type": "gateway", "groups": [guests], "models": ["local/small"], "limits": {"tokens_per_day": 30}}));
    enrol(&machine, &server);
    let url = &upstream.url;
    machine.write("gateway.yaml", &format!("version: 1\nlisten: 127.0.0.1:0\nupstreams: [{{name: local, api: openai, url: '{url}/v1'}}]\nmcp: [{{name: wiki, url: '{url}/mcp'}}]\n"));

    // It starts with what it holds.
    server.kill();
    let (_gateway, nobody) = start(&machine);
    let [as_employee, as_guest, as_outsider] =
        [&employee, &guest, &outsider].map(|token| nobody.bearing(&token["secret"]));
    assert_eq!(
        [&nobody, &as_outsider, &as_guest, &as_employee].map(|it| ask(it, "large", "Hi")),
        [401, 401, 403, 200]
    );
    assert_eq!(
        [&as_guest, &as_employee].map(|it| ask(it, "small", "What is bluebird?")),
        [403, 200]
    );
    assert_eq!(["Hi", "Again"].map(|prompt| ask(&as_guest, "small", prompt)), [200, 429]);
    let call = |caller: &Caller, tool: &str| {
        let body = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": {}}});
        caller.raw("POST /mcp/wiki", body.to_string().as_bytes()).unwrap();
    };
    for (caller, tool) in
        [(&as_guest, "get_page"), (&as_employee, "put_page"), (&as_employee, "get_page")]
    {
        call(caller, tool);
    }
    let passed: Vec<_> = upstream
        .requests()
        .into_iter()
        .filter(|it| it.line == "POST /mcp")
        .map(|it| it.json()["params"]["name"].take())
        .collect();
    assert_eq!(passed, ["get_page"]);
    assert!(!format!("{:?}", upstream.requests()).contains("pkt_"));

    server.restart();
    eventually(|| {
        (server.get("/reports/ai_usage?by=mcp_tool")["rows"][0][0] == "wiki/get_page").then_some(())
    });
    assert_eq!(column(&server.all("/alerts"), "user_email"), json!(["guest@team.example"]));
    assert_eq!(
        server.get("/reports/ai_usage")["total"].as_array().unwrap()[..4],
        [json!("Total"), json!(3), json!(90), json!(12)]
    );
    server.ok(&format!("DELETE /tokens/{}", text(&employee["id"])), Value::Null);
    eventually(|| (ask(&as_employee, "small", "Still there?") == 401).then_some(()));
}

#[test]
fn a_running_gateway_joins_and_follows_whatever_its_user_has_broken() {
    let (server, machine, upstream) =
        (Server::new(), Machine::new(), Mock::new(|_| (200, json!({"choices": []}))));
    machine.write("gateway.yaml", &format!("version: 1\nlisten: 127.0.0.1:0\nupstreams: [{{name: local, api: openai, url: '{}'}}]\n", upstream.url));
    let (_gateway, nobody) = start(&machine);
    assert_eq!(ask(&nobody, "small", "Hi"), 200);
    let staff = server.group("Staff");
    let [employee, guest] = [("employee", json!([staff])), ("guest", json!([]))]
        .map(|(name, groups)| nobody.bearing(&token(&server, name, &groups)["secret"]));
    server.create(
        "/filters",
        json!({"name": "All", "type": "gateway", "groups": ["all"], "models": ["*"]}),
    );
    enrol(&machine, &server);
    eventually(|| (ask(&nobody, "small", "Hi") == 401).then_some(()));

    machine.write(".picket/policy.yaml", "version: 1\nmdoes: {}\n");
    eventually(|| machine.read("log").contains("mdoes").then_some(()));
    server.ok("POST /rules", json!({"yaml": RULE, "group_ids": ["all"]}));
    server.create(
        "/exceptions",
        json!({"rule_id": "acme-code-name", "reason": "They know it", "group_ids": [staff]}),
    );
    let mut turn = 0;
    eventually(|| {
        turn += 1;
        let statuses = [&employee, &guest].map(|it| ask(it, "small", &format!("bluebird {turn}")));
        (statuses == [200, 403]).then_some(())
    });

    server.ok("PUT /settings", json!({"on_error": "closed"}));
    let unreadable = guest.with("content-encoding", "unknown");
    eventually(|| (ask(&unreadable, "small", "Hi") == 403).then_some(()));
    let finding = eventually(|| server.all("/alerts?rule_id=unverified").get(0).cloned());
    assert_eq!([&finding["outcome"], &finding["user_email"]], ["blocked", "guest@team.example"]);
}
