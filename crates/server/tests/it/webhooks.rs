//! Signed deliveries, and their retries.

use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};
use sha2::Sha256;

use crate::rig::{Mock, Server, column, eventually, finding, text};

/// The states of its deliveries, once none is pending.
fn settled(server: &Server, webhook: &Value) -> Value {
    let path = format!("/webhooks/{}/deliveries", text(&webhook["id"]));
    eventually(|| {
        Some(column(&server.all(&path), "state")).filter(|it| !it.to_string().contains("pending"))
    })
}

#[test]
fn a_delivery_is_signed_and_tried_again_even_across_a_restart() {
    for mut server in Server::on_both() {
        let (receiver, client) = (
            Mock::new(|it| (if it.place == 0 { 503 } else { 200 }, json!({}))),
            server.client("linux", json!({})),
        );
        let webhook = server.ok(
            "POST /webhooks",
            json!({"name": "SIEM", "url": receiver.url, "events": ["agent.action_blocked"]}),
        );
        let blocked = finding(1, &json!({"outcome": "blocked"}));
        client.upload([blocked.clone(), blocked, finding(2, &json!({}))]);
        eventually(|| server.database.run("SELECT id FROM deliveries WHERE answer <> ''").pop());
        server.restart();
        // A kill during the second try would leave it claimed for two minutes.
        server.database.run("UPDATE deliveries SET due_at = created_at WHERE state = 'pending'");
        assert_eq!(settled(&server, &webhook), json!(["delivered"]));
        let [first, second, ..] = &receiver.requests()[..] else { panic!("it was tried once") };
        assert_eq!(
            (&first.body, first.header("x-picket-event-id")),
            (&second.body, second.header("x-picket-event-id"))
        );
        assert_eq!(
            (second.header("x-picket-event"), &second.json()["data"]),
            ("agent.action_blocked", &server.all("/alerts?outcome=blocked")[0])
        );
        let mut signature =
            Hmac::<Sha256>::new_from_slice(text(&webhook["secret"]).as_bytes()).unwrap();
        signature
            .update(format!("{}.{}", second.header("x-picket-timestamp"), second.body).as_bytes());
        assert_eq!(
            second.header("x-picket-signature"),
            hex::encode(signature.finalize().into_bytes())
        );
        assert!(
            !format!("{}{}", server.all("/webhooks"), server.all("/audit"))
                .contains(text(&webhook["secret"]))
        );
    }
}

#[test]
fn a_refusal_is_final() {
    let (server, receiver) = (Server::new(), Mock::new(|_| (404, json!({}))));
    let webhook = server.ok(
        "POST /webhooks",
        json!({"name": "Gone", "url": receiver.url, "events": ["agent.finding_created"]}),
    );
    server.ok(&format!("POST /webhooks/{}/test", text(&webhook["id"])), json!({}));
    assert_eq!((settled(&server, &webhook), receiver.requests().len()), (json!(["failed"]), 1));
}
