//! Sums over a period, as a table; start at [`report`].

use std::collections::{BTreeMap, HashMap};

use picket_event::words;
use picket_rules::policy::fits;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::groups;
use crate::db::{Sql, sql};
use crate::http::{Call, Error, Format, Reply, Result, csv};
use crate::organisation::Organisation;
use crate::time::{DAY, Time, WEEK};

/// JSON has the first so many rows, and CSV all.
const ROWS: usize = 200;

words! {
    /// What a report's rows are of.
    #[derive(Serialize, Deserialize, JsonSchema)]
    #[serde(rename_all = "snake_case")]
    enum Dimension {
        User = "user",
        Agent = "agent",
        Client = "client",
        Model = "model",
        Provider = "provider",
        McpServer = "mcp_server",
        McpTool = "mcp_tool",
        Rule = "rule",
    }
}

struct Kind {
    name: &'static str,
    /// Each with what its rows are grouped by. The first is the usual one.
    dimensions: &'static [(Dimension, &'static str)],
    columns: &'static [&'static str],
    /// The model, if tokens have a price, and then four sums. Rows are in the order of the first.
    sums: &'static str,
}

const KINDS: [Kind; 3] = [
    Kind {
        name: "ai_activity",
        dimensions: &[(Dimension::Agent, "agent"), (Dimension::User, "user_id"), (Dimension::Client, "client_id"), (Dimension::McpServer, "mcp_server")],
        columns: &["calls", "findings", "blocks"],
        sums: "'', CAST(SUM(calls) AS BIGINT), CAST(SUM(findings) AS BIGINT), CAST(SUM(blocks) AS BIGINT), CAST(0 AS BIGINT) FROM activity",
    },
    Kind {
        name: "ai_usage",
        dimensions: &[
            (Dimension::Model, "model"), (Dimension::User, "user_id"), (Dimension::Provider, "provider"), (Dimension::Client, "client_id"),
            (Dimension::McpServer, "mcp_server"), (Dimension::McpTool, "CASE WHEN mcp_tool = '' THEN '' ELSE mcp_server || '/' || mcp_tool END"),
        ],
        columns: &["requests", "input_tokens", "output_tokens", "mean_latency_ms", "cost"],
        sums: "provider || '/' || model, CAST(SUM(requests) AS BIGINT), CAST(SUM(input_tokens) AS BIGINT),
            CAST(SUM(output_tokens) AS BIGINT), CAST(SUM(duration_ms) AS BIGINT) FROM usage",
    },
    Kind {
        name: "rules",
        dimensions: &[(Dimension::Rule, "rule_id")],
        columns: &["findings", "blocked", "open", "false_positives"],
        sums: "'', CAST(SUM(findings) AS BIGINT), CAST(SUM(CASE WHEN outcome = 'blocked' THEN findings ELSE 0 END) AS BIGINT),
            CAST(SUM(CASE WHEN status = 'open' THEN findings ELSE 0 END) AS BIGINT),
            CAST(SUM(CASE WHEN status = 'false_positive' THEN findings ELSE 0 END) AS BIGINT) FROM alert_counts",
    },
];

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Request {
    by: Option<Dimension>,
    /// The days in UTC that these two are in count in full. By default, the last seven.
    from: Option<Time>,
    to: Option<Time>,
    /// Not for `rules`.
    group_id: Option<String>,
    #[serde(default)]
    format: Format,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Report {
    /// The first is what the rows are of.
    columns: Vec<&'static str>,
    /// A name, and then numbers. The largest come first.
    rows: Vec<Vec<Value>>,
    /// Of all rows, listed or not.
    total: Vec<Value>,
    row_count: usize,
}

#[derive(Clone, Copy, Default)]
struct Sums {
    counts: [i64; 4],
    cost: f64,
}

pub(super) async fn report(call: Call, request: Request) -> Result<Reply<Report>> {
    let kind =
        KINDS.iter().find(|it| it.name == call.id).ok_or_else(|| Error::missing("report"))?;
    let names = || kind.dimensions.iter().map(|it| it.0.as_str()).collect::<Vec<_>>().join(", ");
    let dimension = kind.dimensions.iter().find(|it| request.by.is_none_or(|by| by == it.0));
    let &(dimension, column) =
        dimension.ok_or_else(|| Error::invalid("by", format!("this report has {}", names())))?;
    let is_of_rules = dimension == Dimension::Rule;
    if is_of_rules && request.group_id.is_some() {
        return Err(Error::invalid("group_id", "this report is of the whole fleet"));
    }
    let end = request.to.unwrap_or_else(Time::now).floor(DAY).after(DAY);
    let start = request.from.map_or(end.before(WEEK), |it| it.floor(DAY));
    let rows = sql!("SELECT").with(column, []).with(",", []).with(kind.sums, []).then(period(
        start,
        end,
        !is_of_rules,
    ));
    let rows = rows
        .then(groups::having(request.group_id.as_deref()))
        .then(sql!("GROUP BY 1, 2"))
        .all(&call.app.db)
        .await?;
    let organisation = call.organisation().await?;
    let (mut rows, total) = summed(rows, dimension, &organisation);
    let row_count = rows.len();
    rows.truncate(if request.format == Format::Csv { usize::MAX } else { ROWS });
    let hostnames: HashMap<String, String> = match dimension {
        Dimension::Client => sql!("SELECT id, hostname FROM clients")
            .all::<(_, _)>(&call.app.db)
            .await?
            .into_iter()
            .collect(),
        _ => HashMap::new(),
    };
    let name = |key: String| match dimension {
        Dimension::User if key.is_empty() => "(no user)".into(),
        Dimension::User => organisation.users.get(&key).map_or(key, |it| it.email.clone()),
        _ => hostnames.get(&key).cloned().unwrap_or(key),
    };
    let rows: Vec<_> = rows.into_iter().map(|(key, sums)| sums.cells(name(key), kind)).collect();
    let columns = [&[dimension.as_str()], kind.columns].concat();
    if request.format == Format::Json {
        return Ok(
            Report { columns, rows, total: total.cells("Total".into(), kind), row_count }.into()
        );
    }
    let text = |cell: Value| cell.as_str().map_or_else(|| cell.to_string(), Into::into);
    let rows = rows.into_iter().map(|row| row.into_iter().map(text).collect());
    Ok(csv(kind.name, [columns.into_iter().map(Into::into).collect()].into_iter().chain(rows)))
}

/// The rows for these days: those of whole weeks if there are such, and of single days around them.
fn period(start: Time, end: Time, has_weeks: bool) -> Sql {
    // Nothing is later than today, so the present week is whole.
    let last = if end > Time::now() { end.after(WEEK) } else { end }.floor(WEEK);
    let first = start.after(DAY * 6).floor(WEEK);
    let (first, last) = if has_weeks && first < last { (first, last) } else { (end, end) };
    let range = |span: &str, from: Time, to: Time| {
        sql!("span = ? AND start >= ? AND start < ?", span, from, to)
    };
    let ranges = range("day", start, first)
        .with("OR", [])
        .then(range("week", first, last))
        .with("OR", [])
        .then(range("day", last, end));
    sql!("WHERE (").then(ranges).with(")", [])
}

/// By key, the largest first, and their total. What has no model or server is no row of those.
fn summed(
    rows: Vec<(String, String, i64, i64, i64, i64)>,
    dimension: Dimension,
    organisation: &Organisation,
) -> (Vec<(String, Sums)>, Sums) {
    let (mut all, mut total) = (BTreeMap::<_, Sums>::new(), Sums::default());
    for (key, model, a, b, c, d) in
        rows.into_iter().filter(|row| !row.0.is_empty() || dimension == Dimension::User)
    {
        let price = organisation
            .settings
            .prices
            .iter()
            .find(|it| !model.is_empty() && fits(&it.model, &model));
        #[expect(clippy::cast_precision_loss, reason = "a cost is rounded anyway")]
        let cost = price.map_or(0.0, |it| (it.input * b as f64 + it.output * c as f64) / 1e6);
        for sums in [all.entry(key).or_default(), &mut total] {
            sums.counts
                .iter_mut()
                .zip([a, b, c, d])
                .for_each(|(sum, count)| *sum = sum.saturating_add(count));
            sums.cost += cost;
        }
    }
    let mut rows: Vec<_> = all.into_iter().collect();
    rows.sort_by_key(|(_, sums)| std::cmp::Reverse(sums.counts));
    (rows, total)
}

impl Sums {
    fn cells(self, name: String, kind: &Kind) -> Vec<Value> {
        let cell = |(place, column): (usize, &&str)| match *column {
            "mean_latency_ms" => json!(self.counts[place] / self.counts[0].max(1)),
            "cost" => json!((self.cost * 100.0).round() / 100.0),
            _ => json!(self.counts[place]),
        };
        [name.into()].into_iter().chain(kind.columns.iter().enumerate().map(cell)).collect()
    }
}
