//! Uploads, searches, triage, reports and retention.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::rig::{Server, column, days_ago, eventually, finding, text};

#[test]
fn an_event_is_kept_once_and_a_bad_one_is_rejected_alone() {
    for server in Server::on_both() {
        let [client, other] = ["linux", "macos"].map(|os| server.client(os, json!({})));
        let good = finding(1, &json!({}));
        let receipt = client.upload([
            good.clone(),
            json!(7),
            finding(2, &json!({"time": "now"})),
            good.clone(),
        ]);
        assert_eq!(
            (&receipt["accepted"], column(&receipt["rejected"], "index")),
            (&json!(2), json!([1, 2]))
        );
        client.upload([good.clone()]);
        other.upload([good]);
        assert_eq!((server.count("/alerts"), &server.get("/overview")["findings"]), (2, &json!(2)));
        assert_eq!(column(&server.all("/sessions?limit=1"), "findings"), json!([1, 1]));
        client.fails(413, "POST /client/events", json!({"events": vec![0; 5001]}));
        for time in
            ["9999-12-30T00:00:00Z", "0001-01-01T00:00:00Z", "1969-12-31T23:59:59.9999+23:00"]
        {
            client.upload([finding(time, &json!({"time": time}))]);
        }
        assert_eq!(
            server.count(&format!("/alerts?since={}", days_ago(-1))),
            0,
            "no clock puts a finding on top for ever"
        );
    }
}

#[test]
fn an_endpoints_text_stays_text_in_sql_and_csv() {
    for server in Server::on_both() {
        let client = server.client("linux", json!({}));
        let texts = [
            "=1+1",
            " @SUM(A1)",
            "\t-2",
            "'); DROP TABLE alerts; --",
            "a\"b,c\r\nd",
            "100%_\\",
            "$1 ? \0 é",
        ];
        let hostile = |it: &&str| {
            finding(
                it,
                &json!({"title": it, "rule_id": it, "command": it, "agent": it, "project": it, "session": it}),
            )
        };
        client.upload(texts.iter().map(hostile));
        for wanted in texts {
            let encoded: String = url::form_urlencoded::byte_serialize(wanted.as_bytes()).collect();
            for filter in ["q", "rule_id", "agent"] {
                assert_eq!(
                    column(&server.all(&format!("/alerts?{filter}={encoded}")), "command"),
                    json!([wanted]),
                    "{filter}"
                );
            }
        }
        assert_eq!(server.count("/alerts?q=%25"), 1);
        for (path, place) in [("/alerts", 11), ("/reports/rules", 0), ("/reports/ai_activity", 0)] {
            let file = server.send(&format!("GET {path}?format=csv"), Value::Null).text;
            let cells: Vec<_> = csv::Reader::from_reader(file.as_bytes())
                .records()
                .map(|it| it.unwrap()[place].to_owned())
                .collect();
            assert_eq!(cells.len(), texts.len());
            for wanted in ["'=1+1", "' @SUM(A1)", "'\t-2", texts[3], texts[4]] {
                assert!(cells.iter().any(|it| it == wanted), "{path} lacks {wanted:?}: {cells:?}");
            }
        }
    }
}

/// Searches go by indexes, and sums by tables of counts. Both must agree with a look at every finding.
#[test]
fn searches_and_sums_agree_with_a_plain_count() {
    let fields: [(&str, &[&str]); 5] = [
        ("severity", &["info", "medium", "critical"]),
        ("outcome", &["blocked", "reported", "excepted"]),
        ("rule_id", &["a", "b", "c"]),
        ("agent", &["codex", "claude-code"]),
        ("status", &["open", "resolved", "false_positive"]),
    ];
    for server in Server::on_both() {
        let (mut random, client) = (Rng::with_seed(1), server.client("linux", json!({})));
        let pick = |random: &mut Rng, (name, values): &(&'static str, &[&'static str])| {
            (*name, values[random.usize(..values.len())])
        };
        client.upload((0..300).map(|id| {
            let mut own: Value = fields[..4].iter().map(|it| pick(&mut random, it)).collect();
            own["time"] = days_ago(random.i64(0..40)).into();
            finding(id, &own)
        }));
        let mut all = server.all("/alerts?limit=1000").as_array().unwrap().clone();
        for _ in 0..60 {
            let (place, status) = (random.usize(..40), pick(&mut random, &fields[4]).1);
            all[place] = server.ok(
                &format!("PATCH /alerts/{}", text(&all[place]["id"])),
                json!({"status": status}),
            );
        }
        server.ok(&format!("DELETE /alerts/{}", text(&all.remove(0)["id"])), Value::Null);
        for _ in 0..40 {
            let mut filters: Vec<_> = fields.iter().map(|it| pick(&mut random, it)).collect();
            filters.retain(|_| random.u8(..3) == 0);
            let wanted: Value = all
                .iter()
                .filter(|it| filters.iter().all(|(name, value)| it[name] == *value))
                .cloned()
                .collect();
            let query = serde_urlencoded::to_string(&filters).unwrap();
            assert_eq!(
                server.all(&format!("/alerts?limit={}&{query}", random.usize(5..90))),
                wanted,
                "{query}"
            );

            let last = random.i64(0..20);
            let [from, to] = [last + random.i64(0..25), last].map(days_ago);
            let within = || {
                all.iter()
                    .filter(|it| (&from[..10]..=&to[..10]).contains(&&text(&it["time"])[..10]))
            };
            let having = |name: &str, value: &str| within().filter(|it| it[name] == value).count();
            let total = |report: &str| {
                server.get(&format!("/reports/{report}?from={from}&to={to}"))["total"].take()
            };
            assert_eq!(
                total("rules"),
                json!([
                    "Total",
                    within().count(),
                    having("outcome", "blocked"),
                    having("status", "open"),
                    having("status", "false_positive")
                ])
            );
            // Activity goes on counting the one that was deleted, which was of today.
            assert_eq!(total("ai_activity")[2], within().count() + usize::from(last == 0));
        }
        let overview = server.get("/overview?days=90");
        assert_eq!(
            [&overview["findings"], &overview["open"]],
            [all.len(), all.iter().filter(|it| it["status"] == "open").count()]
        );
    }
}

#[test]
fn a_search_goes_on_past_what_one_page_examines() {
    for server in Server::on_both() {
        let client = server.client("linux", json!({}));
        client.upload([finding("rare", &json!({"time": days_ago(1), "command": "a needle"}))]);
        for batch in 0..5 {
            client.upload((0..4100).map(|id| finding(batch * 5000 + id, &json!({}))));
        }
        assert_eq!(server.get("/alerts?q=NEEDLE")["data"], json!([]));
        assert_eq!(column(&server.all("/alerts?q=NEEDLE"), "command"), json!(["a needle"]));
    }
}

#[test]
fn usage_is_summed_by_caller_and_priced() {
    for server in Server::on_both() {
        let (gateway, group) =
            (server.client("linux", json!({"kind": "gateway"})), server.group("Team"));
        server.create(
            "/users",
            json!({"email": "dev@team.example", "role": "viewer", "auto_groups": [group]}),
        );
        server.ok(
            "PUT /settings",
            json!({"prices": [{"model": "local/*", "input": 2, "output": 10}]}),
        );
        let usage = |id: &str, user: &str| json!({"id": id, "user": user, "usage": {"time": days_ago(0), "provider": "local", "model": "small", "input_tokens": 1_000_000, "output_tokens": 100_000, "duration_ms": 40}});
        gateway.upload([
            usage("1", "dev@team.example"),
            usage("2", "dev@team.example"),
            usage("2", "dev@team.example"),
            usage("3", "build-bot"),
        ]);
        let rows = json!([
            ["dev@team.example", 2, 2_000_000, 200_000, 40, 6.0],
            ["build-bot", 1, 1_000_000, 100_000, 40, 3.0]
        ]);
        assert_eq!(server.get("/reports/ai_usage?by=user")["rows"], rows);
        assert_eq!(
            server.get(&format!("/reports/ai_usage?group_id={group}"))["rows"],
            json!([["small", 2, 2_000_000, 200_000, 40, 6.0]])
        );
        server.fails(422, "GET /reports/ai_usage?by=rule", Value::Null);
    }
}

#[test]
fn what_is_past_its_retention_goes() {
    for mut server in Server::on_both() {
        let (client, _brief) =
            (server.client("linux", json!({})), server.client("macos", json!({"ephemeral": true})));
        client.upload([0, 5, 40].map(|days| finding(days, &json!({"time": days_ago(days), "session": format!("session://agent/codex/{days}")}))));
        server.ok(
            "PUT /settings",
            json!({"retention": {"findings_days": 30, "observations_days": 2, "audit_days": 1}}),
        );
        server.database.run("UPDATE clients SET last_seen = '2020-01-01T00:00:00.000Z'");
        server.restart();
        eventually(|| (server.count("/clients") == 1).then_some(()));
        assert_eq!((server.count("/alerts"), server.count("/sessions")), (2, 1));
        assert_eq!(server.get("/overview?days=90")["findings"], 2);
    }
}

#[test]
fn a_result_settles_its_finding_whichever_comes_first() {
    let time = jiff::Timestamp::now() - jiff::SignedDuration::from_secs(9);
    let asked =
        |call: &str| finding(call, &json!({"call": call, "title": call, "time": time.to_string()}));
    let answer = |call: &str, session: &str, own: &Value| {
        let mut it = json!({
            "time": i64::try_from(time.as_nanosecond()).unwrap() + 5_000_000, "event_type": "command.result",
            "source_agent": "claude-code", "session_id": session, "tool_call_id": call,
        });
        it.as_object_mut().unwrap().extend(own.as_object().unwrap().clone());
        json!({"id": format!("answer-{call}"), "observation": it})
    };
    for server in Server::on_both() {
        let client = server.client("linux", json!({}));
        let outcome =
            |call: &str| server.all(&format!("/alerts?q={call}"))[0]["action_outcome"].clone();
        client.upload([
            asked("late"),
            asked("apart"),
            answer("early", "one", &json!({"exit_code": 1})),
        ]);
        assert_eq!(outcome("late"), "unknown");
        client.upload([
            asked("early"),
            answer("late", "one", &json!({})),
            answer("apart", "two", &json!({})),
            asked("together"),
            answer("together", "one", &json!({"decision": "denied"})),
            finding(1, &json!({"title": "stopped", "outcome": "blocked"})),
            finding(
                2,
                &json!({"title": "withheld", "outcome": "blocked", "action_outcome": "ran"}),
            ),
        ]);
        assert_eq!(
            ["late", "early", "together", "apart", "stopped", "withheld"].map(outcome),
            ["ran", "failed", "refused", "unknown", "blocked", "ran"]
        );
    }
}

#[test]
fn a_database_of_the_first_schema_keeps_its_findings() {
    for mut server in Server::on_both() {
        let client = server.client("linux", json!({}));
        client.upload([finding(1, &json!({"outcome": "blocked"})), finding(2, &json!({}))]);
        let before = server.all("/alerts");
        server.kill();
        server.database.run(
            "DROP INDEX alerts_by_call; DELETE FROM _sqlx_migrations WHERE version > 1;
             ALTER TABLE alerts DROP COLUMN action_outcome; ALTER TABLE alerts DROP COLUMN call_key;
             ALTER TABLE alerts DROP COLUMN nanoseconds; ALTER TABLE observations DROP COLUMN call_key;
             ALTER TABLE observations DROP COLUMN action_outcome",
        );
        server.restart();
        assert_eq!(server.all("/alerts"), before);
        client.upload([finding(3, &json!({}))]);
        assert_eq!(server.all("/alerts").as_array().unwrap().len(), 3);
    }
}
