//! Default and custom rules, in one list; start at [`Rule`].
//!
//! A change is compiled before the organisation is locked, since a script's tests may take seconds.
//! It is saved only if the rule is still at the revision that it was made from.

use std::collections::HashMap;
use std::sync::Arc;

use picket_event::words;
use picket_fleet::protocol::Mode;
use picket_rules::policy;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{drafts, revisions};
use crate::catalog::{Entry, RuleFormat, Source, StoredRule};
use crate::db::{Sql, sql};
use crate::http::{Call, Error, Nothing, Page, Reply, Result};
use crate::ingest::Severity;
use crate::organisation::{Change, Organisation};
use crate::time::{DAY, Time};

words! {
    #[derive(Serialize, Deserialize, JsonSchema)]
    #[serde(rename_all = "snake_case")]
    pub(super) enum Origin {
        Custom = "custom",
        Default = "default",
    }
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Rule {
    id: String,
    origin: Origin,
    format: RuleFormat,
    title: String,
    description: String,
    severity: Severity,
    category: String,
    tags: Vec<String>,
    mode: Mode,
    /// A default rule has none, and is for every client.
    group_ids: Vec<String>,
    /// The filters that have it.
    filter_ids: Vec<String>,
    /// Whether a default rule differs from the built-in one.
    is_overridden: bool,
    /// What `If-Match` takes.
    revision: i64,
    updated_at: Option<Time>,
    updated_by: Option<String>,
    /// Today and in the six days before.
    findings: i64,
    yaml: String,
    /// Companion tests, which every save runs.
    tests: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Terms {
    /// Needed for a new rule. At most 128 KiB.
    yaml: Option<String>,
    tests: Option<String>,
    /// It is seen from the text. If it is given, the two must agree.
    format: Option<RuleFormat>,
    /// It is written to a CEL rule's `enabled` and `enforce`. Without it, those say what it is.
    mode: Option<Mode>,
    group_ids: Option<Vec<String>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Search {
    origin: Option<Origin>,
    mode: Option<Mode>,
}

/// A rule as it is to be. Where it is like the built-in one, it follows that from then on.
pub(super) struct Wanted {
    pub(super) id: String,
    pub(super) source: Source,
    pub(super) mode: Mode,
    pub(super) group_ids: Vec<String>,
    /// The revision that it was made from. A new rule has none.
    pub(super) base: Option<i64>,
}

impl Rule {
    fn of(rule: Entry<'_>, organisation: &Organisation, findings: &HashMap<String, i64>) -> Self {
        let Source { yaml, tests, format, ids, title, description, severity, category, tags } =
            rule.source.clone();
        let filters =
            organisation.filters.iter().filter(|it| it.terms.guardrails.contains(rule.id));
        Self {
            id: rule.id.clone(),
            origin: origin(rule),
            mode: rule.mode,
            group_ids: rule.group_ids().into(),
            filter_ids: filters.map(|it| it.id.clone()).collect(),
            is_overridden: rule.built_in.is_some()
                && rule.stored.is_some_and(|it| it.mode.is_some() || it.source.is_some()),
            revision: rule.revision(),
            updated_at: rule.stored.map(|it| it.updated_at),
            updated_by: rule.stored.map(|it| it.updated_by.clone()),
            findings: ids.iter().filter_map(|id| findings.get(id)).sum(),
            yaml: with_mode(&yaml, format, rule.mode),
            format,
            title,
            description,
            severity,
            category,
            tags,
            tests,
        }
    }
}

fn origin(rule: Entry<'_>) -> Origin {
    if rule.built_in.is_some() { Origin::Default } else { Origin::Custom }
}

/// The custom rules come first.
pub(super) async fn list(call: Call, search: Search) -> Result<Reply<Page<Rule>>> {
    let (organisation, findings) = (call.organisation().await?, findings(&call).await?);
    let is_wanted = |it: &Entry<'_>| {
        search.origin.is_none_or(|wanted| wanted == origin(*it))
            && search.mode.is_none_or(|mode| mode == it.mode)
    };
    let page = call.paging.slice(organisation.rules.iter().filter(is_wanted), |it| {
        (origin(*it).to_string(), it.id.clone())
    });
    Ok(page.map(|it| Rule::of(it, &organisation, &findings)).into())
}

pub(super) async fn read(call: Call, _: Nothing) -> Result<Reply<Rule>> {
    let (organisation, findings) = (call.organisation().await?, findings(&call).await?);
    // A finding names its own document, which need not be the first in the text.
    let rule = organisation.rules.holder(&call.id).ok_or_else(|| Error::missing("rule"))?;
    Ok(Reply::from(Rule::of(rule, &organisation, &findings)).at_revision(rule.revision()))
}

pub(super) async fn create(call: Call, terms: Terms) -> Result<Reply<Rule>> {
    let yaml =
        terms.yaml.as_deref().ok_or_else(|| Error::invalid("yaml", "a new rule needs it"))?;
    let (source, in_text) =
        compiled(&call, yaml, terms.tests.as_deref().unwrap_or_default(), terms.format).await?;
    let (mode, group_ids) =
        (terms.mode.or(in_text).unwrap_or(Mode::Enforce), terms.group_ids.unwrap_or_default());
    save(call, Wanted { id: source.ids[0].clone(), source, mode, group_ids, base: None }, "created")
        .await
}

pub(super) async fn update(call: Call, terms: Terms) -> Result<Reply<Rule>> {
    let organisation = call.organisation().await?;
    let rule = current(&call, &organisation)?;
    let (old, shown) = (rule.source, with_mode(&rule.source.yaml, rule.source.format, rule.mode));
    let (yaml, tests) =
        (terms.yaml.as_ref().unwrap_or(&shown), terms.tests.as_ref().unwrap_or(&old.tests));
    // A rule can be switched off even if this release can no longer compile it.
    let (source, in_text) =
        if *yaml == shown && *tests == old.tests && terms.mode == Some(Mode::Disabled) {
            (old.clone(), None)
        } else {
            compiled(&call, yaml, tests, terms.format).await?
        };
    // The text cannot tell `ask` from `enforce`.
    let in_text = in_text.filter(|mode| !(*mode == Mode::Enforce && rule.mode == Mode::Ask));
    let (mode, group_ids) = (
        terms.mode.or(in_text).unwrap_or(rule.mode),
        terms.group_ids.unwrap_or_else(|| rule.group_ids().into()),
    );
    let wanted =
        Wanted { id: rule.id.clone(), source, mode, group_ids, base: Some(rule.revision()) };
    save(call, wanted, "changed").await
}

pub(super) async fn delete(call: Call, _: Nothing) -> Result<Reply<()>> {
    let known = call.organisation().await?;
    if let rule @ Entry { built_in: Some(_), .. } = current(&call, &known)? {
        let (id, source, base) = (rule.id.clone(), rule.source.clone(), Some(rule.revision()));
        return save(
            call,
            Wanted { id, source, mode: Mode::Disabled, group_ids: Vec::new(), base },
            "disabled",
        )
        .await
        .map(|_| ().into());
    }
    let mut change = Change::begin(&call).await?;
    let organisation = Arc::clone(&change.organisation);
    let rule = current(&call, &organisation)?;
    for mut filter in organisation
        .filters
        .iter()
        .filter(|it| it.terms.guardrails.contains(rule.id))
        .cloned()
        .collect::<Vec<_>>()
    {
        filter.terms.guardrails.retain(|id| id != rule.id);
        filter.revision += 1;
        Sql::save("filters", &filter).run(&mut change).await?;
    }
    sql!("DELETE FROM exceptions WHERE rule_id IN").list(&rule.source.ids).run(&mut change).await?;
    sql!("DELETE FROM rules WHERE id = ?", rule.id).run(&mut change).await?;
    change.commit("rule.delete", rule.id, json!({"yaml": rule.source.yaml})).await.map(Into::into)
}

pub(super) fn find<'o>(organisation: &'o Organisation, id: &str) -> Result<Entry<'o>> {
    organisation.rules.get(id).ok_or_else(|| Error::missing("rule"))
}

/// The rule that is to be changed, unless the caller has read an older one.
pub(super) fn current<'o>(call: &Call, organisation: &'o Organisation) -> Result<Entry<'o>> {
    let rule = find(organisation, &call.id)?;
    call.check_revision(rule.revision(), rule.stored.map_or("somebody", |it| &it.updated_by))
        .map(|()| rule)
}

/// With the mode that the text gives, if its format has one.
pub(super) async fn compiled(
    call: &Call,
    yaml: &str,
    tests: &str,
    format: Option<RuleFormat>,
) -> Result<(Source, Option<Mode>)> {
    let compiled = drafts::compile(&call.app, yaml, tests, None).await?;
    let (source, rule) = (compiled.source()?.clone(), &compiled.draft.rules[0]);
    if format.is_some_and(|format| format != source.format) {
        return Err(Error::invalid("format", format!("the text is a rule in `{}`", source.format)));
    }
    let mode = (source.format == RuleFormat::Cel)
        .then(|| policy::Mode::in_file(rule.enabled, rule.enforce).into());
    Ok((source, mode))
}

pub(super) async fn save(call: Call, wanted: Wanted, summary: &str) -> Result<Reply<Rule>> {
    let Wanted { id, mut source, mode, group_ids, base } = wanted;
    let mut change = Change::begin(&call).await?;
    let organisation = Arc::clone(&change.organisation);
    let before = organisation.rules.get(&id);
    let built_in = before.and_then(|it| it.built_in);
    let mut taken = source.ids.iter().filter(|its| {
        organisation.rules.holder(its).is_some_and(|it| base.is_none() || *it.id != id)
    });
    if source.ids[0] != id {
        return Err(Error::invalid(
            "yaml",
            format!("the id must stay `{id}`; another id is a new rule"),
        ));
    } else if let Some(id) = taken.next() {
        return Err(Error::conflict(format!("there is a rule with the id `{id}` already")));
    } else if before.map(Entry::revision) != base {
        return Err(Error::new(412, "stale", "somebody has changed it meanwhile"));
    } else if built_in.is_some() && !group_ids.is_empty() {
        return Err(Error::invalid("group_ids", "a default rule is for every client"));
    }
    // No mode turns on a rule whose text says that it is off.
    source.yaml = written(&source.yaml, source.format, mode).ok_or_else(|| {
        Error::invalid(
            "yaml",
            "the mode cannot be written to it; give `enabled` and `enforce` plain values",
        )
    })?;
    let is_as_built = built_in
        .is_some_and(|it| source.tests.is_empty() && same_but_for_mode(&it.source, &source));
    let rule = StoredRule {
        id: id.clone(),
        revision: base.unwrap_or(0) + 1,
        source: (!is_as_built).then(|| source.clone()),
        mode: Some(mode).filter(|_| built_in.is_none_or(|it| it.mode != mode)),
        group_ids: organisation.checked_groups("group_ids", group_ids)?,
        updated_at: Time::now(),
        updated_by: change.author.name.clone(),
    };
    let is_same = |it: Entry<'_>| {
        (it.mode, it.group_ids(), &it.source.tests) == (mode, &rule.group_ids, &source.tests)
            && with_mode(&it.source.yaml, it.source.format, mode) == source.yaml
    };
    if before.is_some_and(is_same) {
        drop(change);
    } else {
        Sql::save("rules", &rule).run(&mut change).await?;
        revisions::record(&mut change, &rule, source, mode, summary).await?;
        let details = json!({"revision": rule.revision, "summary": summary, "mode": mode, "groups": organisation.group_names(&rule.group_ids)});
        change
            .commit(if base.is_some() { "rule.update" } else { "rule.create" }, &id, details)
            .await?;
    }
    read(Call { id, ..call }, Nothing {}).await
}

/// A CEL rule's text, with `enabled` and `enforce` as the mode has them.
pub(super) fn with_mode(yaml: &str, format: RuleFormat, mode: Mode) -> String {
    written(yaml, format, mode).unwrap_or_else(|| yaml.into())
}

fn written(yaml: &str, format: RuleFormat, mode: Mode) -> Option<String> {
    match format {
        RuleFormat::Cel => policy::with_switches(yaml, mode != Mode::Disabled, mode >= Mode::Ask),
        RuleFormat::Sigma => Some(yaml.into()),
    }
}

/// A key that only says what its absence would is no difference.
fn same_but_for_mode(one: &Source, other: &Source) -> bool {
    let lines = |source: &Source| {
        let is_switch = |line: &&str| line.starts_with("enabled:") || line.starts_with("enforce:");
        source.yaml.lines().filter(|line| !is_switch(line)).collect::<Vec<_>>().join("\n")
    };
    lines(one) == lines(other)
}

async fn findings(call: &Call) -> Result<HashMap<String, i64>> {
    let text = "SELECT rule_id, CAST(SUM(findings) AS BIGINT) FROM alert_counts WHERE span = 'day' AND start >= ? GROUP BY 1";
    Ok(sql!(text, Time::now().before(DAY * 6).floor(DAY))
        .all::<(String, i64)>(&call.app.db)
        .await?
        .into_iter()
        .collect())
}
