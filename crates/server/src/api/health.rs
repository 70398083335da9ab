//! What load balancers and Prometheus ask; start at [`alive`].

use crate::db::sql;
use crate::http::{Call, Nothing, Reply, Result};

use super::clients;

pub(super) async fn alive(_: Call, _: Nothing) -> Result<Reply<&'static str>> {
    Ok("ok".into())
}

pub(super) async fn ready(call: Call, _: Nothing) -> Result<Reply<&'static str>> {
    sql!("SELECT serial FROM organisation").run(&call.app.db).await.map(|_| "ok".into())
}

pub(super) async fn metrics(call: Call, _: Nothing) -> Result<Reply<String>> {
    let clients = clients::by_health(&call.app.db).await?;
    let text = call.app.metrics.render(clients.iter().map(|it| (it.health.as_str(), it.clients)));
    Ok(Reply::text("text/plain; version=0.0.4", text))
}
