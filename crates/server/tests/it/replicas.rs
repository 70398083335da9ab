//! Servers that share one PostgreSQL.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use serde_json::{Value, json};

use crate::rig::{Database, Mock, Server, days_ago, eventually, finding, touching};

const UPLOADERS: usize = 6;
const BATCHES: usize = 20;
const EVENTS: usize = 50;

#[test]
fn replicas_that_start_together_share_one_schema_and_one_key() {
    let database = Arc::new(Database::postgres());
    let start = || Server::start(Arc::clone(&database), &[]);
    let [mut one, other, _] =
        thread::scope(|scope| [(); 3].map(|()| scope.spawn(start)).map(|it| it.join().unwrap()));
    one.create_owner();
    let client = one.client("linux", json!({}));
    one.at(&other.url).ok("POST /rules", json!({"yaml": touching("marker"), "group_ids": ["all"]}));
    assert_eq!(client.rules(), ["acme.marker"]);
    assert_eq!(client.get("/client/bundle"), client.at(&other.url).get("/client/bundle"));
}

/// An upload with no answer is sent again, as an endpoint does.
#[test]
fn killing_one_during_uploads_loses_nothing_and_doubles_nothing() {
    let (survivor, receiver) = (Server::on(Database::postgres()), Mock::new(|_| (200, json!({}))));
    survivor.ok(
        "POST /webhooks",
        json!({"name": "SIEM", "url": receiver.url, "events": ["agent.action_blocked"]}),
    );
    let (mut victim, client) = (survivor.replica(), survivor.client("linux", json!({})));
    let (ways, [answered, repeated]) =
        ([client.at(&victim.url), client.at(&survivor.url)], [0; 2].map(AtomicUsize::new));
    let upload = |uploader: usize| {
        for batch in 0..BATCHES {
            let event = |place| {
                finding(
                    format!("{uploader} {batch} {place}"),
                    &json!({"outcome": if place == 0 { "blocked" } else { "reported" }}),
                )
            };
            let body = json!({"events": (0..EVENTS).map(event).collect::<Value>()});
            if ways[(uploader + batch) % 2]
                .raw("POST /api/v1/client/events", body.to_string().as_bytes())
                .is_err()
            {
                repeated.fetch_add(1, Ordering::Relaxed);
                client.ok("POST /client/events", body);
            }
            answered.fetch_add(1, Ordering::Relaxed);
        }
    };
    thread::scope(|scope| {
        for uploader in 0..UPLOADERS {
            scope.spawn(move || upload(uploader));
        }
        while answered.load(Ordering::Relaxed) < BATCHES {
            thread::yield_now();
        }
        victim.kill();
    });
    let total = UPLOADERS * BATCHES * EVENTS;
    assert!(repeated.into_inner() > 0);
    assert_eq!(survivor.count("/alerts?limit=1000"), total);
    assert_eq!(
        [&survivor.get("/overview")["findings"], &survivor.all("/sessions")[0]["findings"]],
        [total; 2]
    );
    // What the victim had claimed is due again in two minutes.
    survivor.database.run("UPDATE deliveries SET due_at = created_at WHERE state = 'pending'");
    let told = || {
        receiver
            .requests()
            .iter()
            .map(|it| it.json()["data"]["id"].to_string())
            .collect::<std::collections::HashSet<_>>()
    };
    eventually(|| (told().len() == UPLOADERS * BATCHES).then_some(()));
}

/// A machine that was away for long uploads to rows that retention is removing.
#[test]
fn retention_passes_over_rows_that_are_being_written() {
    let server = Server::on(Database::postgres());
    server.client("linux", json!({})).upload(
        [1, 2].map(|id| finding(id, &json!({"time": days_ago(3), "rule_id": id.to_string()}))),
    );
    let hours = || server.database.run("SELECT rule_id FROM alert_counts WHERE span = 'hour'");
    let sleepers =
        "FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()";
    thread::scope(|scope| {
        scope.spawn(|| server.database.run(
            "DO $$ BEGIN UPDATE alert_counts SET findings = 2 WHERE rule_id = '1'; PERFORM pg_sleep(90);
             EXCEPTION WHEN query_canceled THEN END $$",
        ));
        eventually(|| server.database.run(&format!("SELECT state {sleepers}")).pop());
        let _sweeper = server.replica();
        eventually(|| (hours() == ["1"]).then_some(()));
        server.database.run(&format!("SELECT CAST(pg_cancel_backend(pid) AS TEXT) {sleepers}"));
    });
}
