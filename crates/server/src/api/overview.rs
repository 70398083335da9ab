//! The numbers on the console's first page; start at [`overview`].

use std::collections::BTreeMap;
use std::iter;

use picket_fleet::protocol::Mode;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::clients::{self, HealthCount};
use crate::db::sql;
use crate::http::{Call, Error, Reply, Result};
use crate::ingest::{Severity, Span};
use crate::time::Time;

const TOP_RULES: usize = 8;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Period {
    /// By default 7. One day is shown by the hour, and more by the day in UTC.
    #[schemars(range(min = 1, max = 90))]
    days: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Overview {
    clients: Vec<HealthCount>,
    /// How many have each mode.
    rules: BTreeMap<&'static str, usize>,
    findings: i64,
    blocked: i64,
    /// Those that nobody has triaged.
    open: i64,
    series: Vec<Bucket>,
    top_rules: Vec<RuleCount>,
}

#[derive(Serialize, JsonSchema)]
struct Bucket {
    start: Time,
    /// By severity.
    findings: BTreeMap<&'static str, i64>,
    blocked: i64,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
struct RuleCount {
    rule_id: String,
    #[serde(default)]
    title: String,
    findings: i64,
    blocked: i64,
}

pub(super) async fn overview(call: Call, Period { days }: Period) -> Result<Reply<Overview>> {
    let (span, count) = match days.unwrap_or(7) {
        1 => (Span::Hour, 24),
        days @ 2..=90 => (Span::Day, days),
        _ => return Err(Error::invalid("days", "it must be from 1 to 90")),
    };
    let (db, organisation, length) = (&call.app.db, call.organisation().await?, span.length());
    let first = Time::now().floor(length).before(length * (count - 1));
    let sums = sql!(
        "CAST(SUM(findings) AS BIGINT) AS findings, CAST(SUM(CASE WHEN outcome = 'blocked' THEN findings ELSE 0 END) AS BIGINT) AS blocked,
         CAST(SUM(CASE WHEN status = 'open' THEN findings ELSE 0 END) AS BIGINT) AS open FROM alert_counts WHERE span = ? AND start >= ?",
        span.as_str(),
        first,
    );
    let counts: Vec<(Time, Severity, i64, i64, i64)> = sql!("SELECT start, severity,")
        .then(sums.clone())
        .then(sql!("GROUP BY 1, 2"))
        .all(db)
        .await?;
    let top = sql!("SELECT rule_id,")
        .then(sums)
        .then(sql!("GROUP BY 1 HAVING SUM(findings) > 0 ORDER BY 2 DESC, 1 LIMIT ?", TOP_RULES));
    let mut top_rules: Vec<RuleCount> = top.all(db).await?;
    for rule in &mut top_rules {
        rule.title.clone_from(
            organisation.rules.holder(&rule.rule_id).map_or(&rule.rule_id, |it| &it.source.title),
        );
    }
    let bucket = |start| {
        let own = || counts.iter().filter(move |it| it.0 == start);
        Bucket {
            start,
            findings: own().map(|it| (it.1.as_str(), it.2)).collect(),
            blocked: own().map(|it| it.3).sum(),
        }
    };
    let with_mode = |mode: &Mode| {
        (mode.as_str(), organisation.rules.iter().filter(|it| it.mode == *mode).count())
    };
    Ok(Overview {
        clients: clients::by_health(db).await?,
        rules: Mode::ALL.iter().map(with_mode).collect(),
        findings: counts.iter().map(|it| it.2).sum(),
        blocked: counts.iter().map(|it| it.3).sum(),
        open: counts.iter().map(|it| it.4).sum(),
        series: iter::successors(Some(first), |it| Some(it.after(length)))
            .take(count as usize)
            .map(bucket)
            .collect(),
        top_rules,
    }
    .into())
}
