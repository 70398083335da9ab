//! Each rule's history, and going back in it; start at [`list`].

use picket_fleet::protocol::Mode;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use similar::TextDiff;

use super::rules::{self, Rule, Wanted};
use crate::catalog::{Entry, Source, StoredRule};
use crate::db::{Sql, sql};
use crate::http::{Call, Error, Nothing, Page, Reply, Result};
use crate::organisation::Change;
use crate::time::Time;

/// After so long, a diff is made coarser.
const DIFFING: std::time::Duration = std::time::Duration::from_millis(20);

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
struct Row {
    rule_id: String,
    /// That of the built-in rule is 0.
    revision: i64,
    /// What was done, such as `changed`.
    summary: String,
    yaml: String,
    tests: String,
    mode: Mode,
    group_ids: Vec<String>,
    created_at: Option<Time>,
    author: String,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Revision {
    #[serde(flatten)]
    row: Row,
    /// From the revision before, in the unified format.
    diff: String,
    tests_diff: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Target {
    /// Without it, the built-in rule.
    revision: Option<i64>,
}

pub(super) async fn record(
    change: &mut Change,
    rule: &StoredRule,
    source: Source,
    mode: Mode,
    summary: &str,
) -> Result<()> {
    let row = Row {
        rule_id: rule.id.clone(),
        revision: rule.revision,
        summary: summary.into(),
        yaml: source.yaml,
        tests: source.tests,
        mode,
        group_ids: rule.group_ids.clone(),
        created_at: Some(rule.updated_at),
        author: rule.updated_by.clone(),
    };
    Sql::insert("rule_revisions", &row).run(change).await.map(drop)
}

pub(super) async fn list(call: Call, _: Nothing) -> Result<Reply<Page<Revision>>> {
    let organisation = call.organisation().await?;
    let (rule, before) = (
        rules::find(&organisation, &call.id)?,
        call.paging.after_id().map(|it| it.parse::<i64>().unwrap_or(0)),
    );
    let rows =
        sql!("SELECT * FROM rule_revisions WHERE rule_id = ?", rule.id).and("revision < ?", before);
    let mut rows: Vec<Row> = rows
        .then(sql!("ORDER BY revision DESC LIMIT ?", call.paging.wanted()))
        .all(&call.app.db)
        .await?;
    rows.extend(built_in(rule).filter(|_| before.is_none_or(|it| it > 0)));
    let limit = call.paging.limit;
    let revise = move || {
        let revision = |(place, row): (usize, &Row)| {
            let (yaml, tests) = rows.get(place + 1).map_or(("", ""), |it| (&it.yaml, &it.tests));
            // The row beyond the page is only there to be compared with.
            let diff = |old, new| if place < limit { diff(old, new) } else { String::new() };
            Revision {
                diff: diff(yaml, &row.yaml),
                tests_diff: diff(tests, &row.tests),
                row: row.clone(),
            }
        };
        rows.iter().enumerate().map(revision).collect()
    };
    let revisions = call.app.compiling.run(revise).await?;
    Ok(call
        .paging
        .page(revisions, |it: &Revision| (it.row.revision.to_string(), String::new()))
        .into())
}

/// The text, the tests, the mode and those of the groups that are still there come back, as a new revision.
pub(super) async fn restore(call: Call, Target { revision }: Target) -> Result<Reply<Rule>> {
    let organisation = call.organisation().await?;
    let rule = rules::current(&call, &organisation)?;
    let (row, summary) = match revision.unwrap_or(0) {
        0 => (built_in(rule), "restored to the default".into()),
        number => {
            let row = sql!(
                "SELECT * FROM rule_revisions WHERE rule_id = ? AND revision = ?",
                rule.id,
                number
            );
            (row.first(&call.app.db).await?, format!("restored to revision {number}"))
        }
    };
    let Row { yaml, tests, mode, mut group_ids, .. } =
        row.ok_or_else(|| Error::invalid("revision", "the rule has no such revision"))?;
    group_ids.retain(|id| organisation.groups.contains_key(id));
    let source = match rule.built_in.filter(|_| revision.unwrap_or(0) == 0) {
        Some(built_in) => built_in.source.clone(),
        None => rules::compiled(&call, &yaml, &tests, None).await?.0,
    };
    rules::save(
        call,
        Wanted { id: rule.id.clone(), source, mode, group_ids, base: Some(rule.revision()) },
        &summary,
    )
    .await
}

fn built_in(rule: Entry<'_>) -> Option<Row> {
    let (source, mode) = rule.built_in.map(|it| (&it.source, it.mode))?;
    Some(Row {
        rule_id: rule.id.clone(),
        revision: 0,
        summary: "built in".into(),
        yaml: rules::with_mode(&source.yaml, source.format, mode),
        tests: String::new(),
        mode,
        group_ids: Vec::new(),
        created_at: None,
        author: "Picket".into(),
    })
}

fn diff(old: &str, new: &str) -> String {
    TextDiff::configure()
        .timeout(DIFFING)
        .diff_lines(old, new)
        .unified_diff()
        .missing_newline_hint(false)
        .to_string()
}
