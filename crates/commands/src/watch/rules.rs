//! Each rule's state, matches and failures; start at [`list`].

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::SystemTime;

use picket_host::{Places, RuleOptions, Watch, scripts};
use picket_records::mask;
use picket_rules::{Standing, State};

use super::api::{Rule, Rules};
use super::request::Refusal;
use super::{Shared, findings};
use crate::catalog::Catalog;
use crate::resident::locked;

/// What `picket rules list` would say. It is kept until the files change, since that compiles them.
#[derive(Debug, Default)]
pub(super) struct States(Mutex<Option<(Watch, Rules)>>);

pub(super) fn list(shared: &Shared) -> Result<Rules, Refusal> {
    let mut list = shared.states.get(&shared.rules).ok_or(Refusal::Fault)?;
    let mut matches = BTreeMap::<_, (u64, i64)>::new();
    shared.log().each(|entry| {
        if !entry.finding_id.is_empty() {
            let time = findings::time(&entry);
            let (count, latest) = matches.entry(entry.rule_id).or_default();
            (*count, *latest) = (*count + 1, time);
        }
    })?;
    let tallies = scripts::stores(&shared.sessions).tallies().unwrap_or_else(|error| {
        list.problems.push(format!("the count of scripts' failures is not known: {error}"));
        Vec::new()
    });
    let (mut tallies, mut progress) = (BTreeMap::from_iter(tallies), shared.schedule.progress());
    for rule in &mut list.rules {
        if let Some((count, latest)) = matches.remove(&rule.id) {
            (rule.matches, rule.last_match) = (count, latest.to_string());
        }
        if let Some(tally) = tallies.remove(&rule.id) {
            (rule.errors, rule.timeouts) = (tally.errors, tally.timeouts);
            (rule.last_failure, rule.last_failure_ts) = (tally.last, tally.last_time.to_string());
        }
        if let Some(progress) = progress.remove(&rule.id) {
            rule.periodic = Some(progress.counts);
            if progress.is_elsewhere {
                rule.reason = "another `picket watch` runs it".into();
            }
        }
    }
    Ok(list)
}

impl States {
    fn get(&self, options: &RuleOptions) -> Option<Rules> {
        let mut kept = locked(&self.0);
        if kept.as_ref().is_none_or(|(watch, _)| watch.is_unsettled() || watch.has_changed()) {
            *kept = read(options);
        }
        kept.as_ref().map(|(_, rules)| rules.clone())
    }
}

fn read(options: &RuleOptions) -> Option<(Watch, Rules)> {
    let (places, since) = (Places::here(), SystemTime::now());
    let catalog = Catalog::read(options, places.clone()).ok()?;
    let loaded = catalog.loaded();
    let book = loaded.rulebook();
    let (reasons, others) = catalog.standings_in(book);
    let running = book.rules().map(|rule| Rule {
        id: rule.id().into(),
        title: rule.title().into(),
        format: if rule.action().is_some() { "sigma" } else { "cel" }.into(),
        severity: rule.severity().to_string(),
        mode: book.mode(rule).to_string(),
        state: State::Loaded.to_string(),
        reason: reasons.get(rule.id()).copied().unwrap_or_default().into(),
        ..Rule::default()
    });
    let others = others.into_iter().map(|Standing { id, title, source, state, reason, .. }| Rule {
        id: id.clone(),
        title: title.clone(),
        format: "sigma".into(),
        state: state.to_string(),
        reason: format!("{}: {}", source.path.display(), mask(reason)),
        ..Rule::default()
    });
    let rules = Rules { rules: running.chain(others).collect(), problems: catalog.errors() };
    Some((Watch::of(&loaded, &places, since), rules))
}
