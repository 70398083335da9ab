//! Removes what has been kept long enough; start at [`run`].
//!
//! Every replica does so, a little at a time, which keeps any lock short.

use std::sync::Arc;
use std::time::Duration;

use crate::app::App;
use crate::db::{Cell, Sql};
use crate::http::Result;
use crate::time::{DAY, Time, WEEK};

const EVERY: Duration = Duration::from_mins(1);
const EPHEMERAL_CLIENTS: Duration = Duration::from_mins(10);
const ROWS: usize = 2000;

pub(crate) async fn run(app: Arc<App>) {
    loop {
        // The log has the cause of a failure, and the next round tries again.
        _ = sweep(&app).await;
        tokio::time::sleep(EVERY).await;
    }
}

async fn sweep(app: &App) -> Result<()> {
    let (days, now) = (app.organisation.get(&app.db, None).await?.settings.retention, Time::now());
    // Whole days, so that the counts of a day go with its findings.
    let [findings, observations, audit] =
        [days.findings_days, days.observations_days, days.audit_days]
            .map(|days| now.before(DAY * days).floor(DAY));
    let rows: [(&str, &str, Cell); 13] = [
        ("alerts", "id < ?", findings.key().into()),
        ("alert_counts", "span = 'day' AND start < ?", findings.into()),
        ("alert_counts", "span = 'hour' AND start < ?", now.before(DAY * 2).into()),
        ("activity", "span IN ('day', 'week') AND start < ?", findings.before(WEEK).into()),
        ("usage", "span IN ('day', 'week') AND start < ?", findings.before(WEEK).into()),
        ("usage_receipts", "received_at < ?", now.before(WEEK * 5).into()),
        ("observations", "nanoseconds < ?", observations.nanoseconds().into()),
        ("sessions", "last_seen < ?", observations.into()),
        ("audit", "id < ?", audit.key().into()),
        ("deliveries", "id < ?", now.before(WEEK).key().into()),
        ("logins", "expires_at < ?", now.into()),
        ("attempts", "expires_at < ?", now.into()),
        ("clients", "ephemeral = 1 AND last_seen < ?", now.before(EPHEMERAL_CLIENTS).into()),
    ];
    for (table, condition, end) in rows {
        let delete = app.db.deleting(table, Sql::default().with(condition, [end]), ROWS);
        while delete.clone().run(&app.db).await? > 0 {}
    }
    Ok(())
}
