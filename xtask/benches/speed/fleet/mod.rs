//! The server on PostgreSQL: a fleet's load, and then the console's queries; start at [`measure`].

mod load;
mod server;

use std::time::Instant;

use fastrand::Rng;
use serde_json::{Value, json};

use self::load::{Client, DAYS, days_ago};
use self::server::{Server, text};
use crate::Result;
use crate::figure::Figure;
use crate::figure::Target::{AtLeast, AtMost};
use crate::hook::{self, Hook};
use crate::sandbox::Sandbox;

const CLIENTS: usize = 10_000;
const USERS: usize = 1000;
const GROUPS: usize = 20;
const CUSTOM_RULES: usize = 20;
const ASKINGS: usize = 5;

pub(crate) fn measure(sandbox: &Sandbox, random: &mut Rng) -> Result<Vec<Figure>> {
    let server = Server::start(sandbox)?;
    let keys = organise(&server)?;
    let mut figures = enrolled_hook(sandbox, &server, &keys[0], random)?;
    let session = text(&server.ask("GET /sessions", &Value::Null)?["data"][0]["id"])?;
    let enrol = |place: usize| Client::enrol(&server, &keys[place % USERS], place, "endpoint");
    figures.extend(load::run(&server, &(0..CLIENTS).map(enrol).collect::<Result<Vec<_>>>()?)?);
    upload_usage(&server, random)?;
    let stored = server.ask("GET /overview?days=90", &Value::Null)?["findings"].as_f64();
    figures.push(Figure::new("findings stored", stored.unwrap_or(0.0) / 1e6, "M", AtLeast(1.0)));
    for path in queries(&server, &session)? {
        let mut slowest = 0.0_f64;
        for _ in 0..ASKINGS {
            let start = Instant::now();
            server.ask(&format!("GET {path}"), &Value::Null)?;
            slowest = slowest.max(start.elapsed().as_secs_f64() * 1e3);
        }
        figures.push(Figure::new(format!("{path:.48}"), slowest, "ms", AtMost(200.0)));
    }
    Ok(figures)
}

/// Makes groups, users and rules, and gives each user's enrolment key.
fn organise(server: &Server) -> Result<Vec<String>> {
    let create = |line, body| text(&server.ask(line, &body)?["id"]);
    let groups =
        (0..GROUPS).map(|place| create("POST /groups", json!({"name": format!("Team {place}")})));
    let groups = groups.collect::<Result<Vec<_>>>()?;
    for place in 0..CUSTOM_RULES {
        let yaml = format!(
            "id: acme.tool_{place}\nversion: '1'\ntitle: A tool\nseverity: high\n\
             expr: effects.exists(e, e.program == 'tool-{place}')\n"
        );
        create("POST /rules", json!({"yaml": yaml, "mode": "enforce", "group_ids": ["all"]}))?;
    }
    let key = |place: usize| {
        let user = json!({"email": email(place), "role": "viewer", "auto_groups": [groups[place % GROUPS]]});
        let terms = json!({"name": "Laptops", "user_id": create("POST /users", user)?});
        text(&server.ask("POST /enrollment-keys", &terms)?["secret"])
    };
    (0..USERS).map(key).collect()
}

fn email(user: usize) -> String {
    format!("user-{user}@acme.example")
}

/// Its calls also give the server one real session.
fn enrolled_hook(
    sandbox: &Sandbox,
    server: &Server,
    key: &str,
    random: &mut Rng,
) -> Result<Vec<Figure>> {
    let picket = |words: &[&str]| -> Result {
        let output = sandbox.picket_with_catalog(words).output()?;
        output.status.success().then_some(()).ok_or_else(|| format!("{output:?}").into())
    };
    picket(&["enroll", &server.url, "--key", key, "--agent=claude", "--yes"])?;
    let hook = Hook::installed(sandbox)?;
    if !hook::is_denial(&hook.call_in("first", "tool-0")?.1) {
        return Err("the hook does not enforce the fleet's rules".into());
    }
    let (mut own, mut empty) = hook.beside_empty(random)?;
    picket(&["sync"])?;
    Ok([(50, 3.0), (95, 5.0)]
        .map(|(percent, most)| hook::ratio("enrolled", [&mut own, &mut empty], percent, most))
        .into())
}

/// Each user asks three models on each day.
fn upload_usage(server: &Server, random: &mut Rng) -> Result {
    let key =
        server.ask("POST /enrollment-keys", &json!({"name": "Gateways", "kind": "gateway"}))?;
    let gateway = Client::enrol(server, &text(&key["secret"])?, CLIENTS, "gateway")?;
    for day in 0..DAYS {
        let usage = |place: usize| {
            let usage = json!({
                "time": days_ago(day.into()), "provider": "local", "model": format!("model-{}", place / USERS),
                "input_tokens": random.u32(..90_000), "output_tokens": random.u32(..2000), "duration_ms": random.u32(..9000),
            });
            json!({"id": format!("{day} {place}"), "user": email(place % USERS), "usage": usage})
        };
        gateway.upload(server, &server::agent(), (0..3 * USERS).map(usage).collect())?;
    }
    Ok(())
}

/// What the console's pages ask, with the filters that find the most, the least and nothing.
fn queries(server: &Server, session: &str) -> Result<Vec<String>> {
    let page = server.ask("GET /alerts?limit=1000", &Value::Null)?;
    let [id, client, user, rule] =
        ["id", "client_id", "user_id", "rule_id"].map(|name| text(&page["data"][0][name]));
    let (id, client, user, rule, cursor) =
        (id?, client?, user?, rule?, text(&page["next_cursor"])?);
    let group = text(&server.ask("GET /groups", &Value::Null)?["data"][1]["id"])?;
    let [month, most, week, yesterday] = [DAYS, DAYS - 3, 7, 1].map(|days| days_ago(days.into()));
    let lists = format!(
        "alerts? alerts?cursor={cursor} alerts?status=open alerts?status=resolved alerts?severity=critical \
         alerts?outcome=blocked alerts?outcome=reported&q=nowhere alerts?q=install alerts?q=nowhere alerts?until={week} \
         alerts?rule_id={rule} alerts?client_id={client} alerts?user_id={user} alerts?group_id={group} \
         alerts?severity=low&q=nowhere&group_id={group} alerts?severity=high&outcome=asked&rule_id={rule} \
         sessions? sessions?flagged=true sessions?agent=goose sessions?client_id={client} sessions?user_id={user} \
         clients? clients?q=nowhere clients?health=refused clients?group_id={group} \
         users?q=user audit? audit?q=nowhere enrollment-keys? tokens?"
    );
    let others = format!(
        "overview?days=1 overview?days=7 overview?days=90 alerts/{id} clients/{client} sessions/{session}/timeline \
         sessions/{session}/graph rules?limit=1000 groups?limit=1000 users?limit=1000 filters exceptions language settings \
         alerts?format=csv&limit=1000 reports/rules?from={month} reports/ai_activity reports/ai_activity?by=user&from={month} \
         reports/ai_activity?by=client&from={month} reports/ai_activity?by=client&from={most}&to={yesterday} reports/ai_activity?group_id={group}&from={month} \
         reports/ai_usage?by=model&from={month} reports/ai_usage?by=user&from={month}"
    );
    let lists = lists.split_whitespace().map(|it| format!("/{it}&limit=100").replace("?&", "?"));
    Ok(lists.chain(others.split_whitespace().map(|it| format!("/{it}"))).collect())
}
