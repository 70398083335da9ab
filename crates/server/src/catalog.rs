//! The organisation's rules: the built-in ones, with what it has changed and added; start at [`Catalog`].

use std::collections::BTreeMap;
use std::sync::LazyLock;

use picket_event::words;
use picket_fleet::protocol::Mode;
use picket_rules::policy::{Pack, Policy};
use picket_rules::{Rule, policy};
use picket_yaml::Report;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ingest::Severity;
use crate::time::Time;

/// The default rules of this release. Those of a pack start disabled.
static BUILT_IN: LazyLock<BTreeMap<String, BuiltIn>> = LazyLock::new(|| {
    let starting = Policy::starting();
    let packs = Pack::ALL.iter().map(|pack| (Some(*pack), picket_catalog::pack(*pack)));
    let mut all = BTreeMap::new();
    for (pack, image) in [(None, picket_catalog::image())].into_iter().chain(packs) {
        for rule in image
            .iter()
            .flat_map(picket_rules::compiled::Image::rules)
            .filter_map(picket_rules::compiled::CompiledRule::parse)
        {
            let in_file = policy::Mode::in_file(rule.enabled && pack.is_none(), rule.enforce);
            let mode = starting.mode(&rule.id).unwrap_or(in_file).into();
            let source = Source::of(rule.text().into(), String::new(), std::slice::from_ref(&rule));
            all.insert(rule.id, BuiltIn { source, mode, pack });
        }
    }
    all
});

words! {
    #[derive(Serialize, Deserialize, JsonSchema)]
    #[serde(rename_all = "snake_case")]
    pub(crate) enum RuleFormat {
        Cel = "cel",
        Sigma = "sigma",
    }
}

/// A rule's text, and what it was found to say when it was saved.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Source {
    pub(crate) yaml: String,
    pub(crate) tests: String,
    pub(crate) format: RuleFormat,
    /// Of every rule in it. The first is the one that it is known by.
    pub(crate) ids: Vec<String>,
    pub(crate) title: String,
    pub(crate) description: String,
    pub(crate) severity: Severity,
    pub(crate) category: String,
    pub(crate) tags: Vec<String>,
}

pub(crate) struct BuiltIn {
    pub(crate) source: Source,
    pub(crate) mode: Mode,
    pub(crate) pack: Option<Pack>,
}

/// A custom rule, or what has been changed of a default one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct StoredRule {
    pub(crate) id: String,
    pub(crate) revision: i64,
    pub(crate) source: Option<Source>,
    pub(crate) mode: Option<Mode>,
    pub(crate) group_ids: Vec<String>,
    pub(crate) updated_at: Time,
    pub(crate) updated_by: String,
}

/// By id.
pub(crate) struct Catalog(BTreeMap<String, Listed>);

/// A rule as it is in force.
#[derive(Clone, Copy)]
pub(crate) struct Entry<'a> {
    pub(crate) id: &'a String,
    pub(crate) source: &'a Source,
    pub(crate) mode: Mode,
    pub(crate) built_in: Option<&'static BuiltIn>,
    pub(crate) stored: Option<&'a StoredRule>,
}

struct Listed {
    built_in: Option<&'static BuiltIn>,
    stored: Option<StoredRule>,
}

impl Catalog {
    pub(crate) fn new(stored: Vec<StoredRule>) -> Self {
        let listed =
            |(id, it): (&String, _)| (id.clone(), Listed { built_in: Some(it), stored: None });
        let mut all: BTreeMap<_, _> = BUILT_IN.iter().map(listed).collect();
        for rule in stored {
            all.insert(
                rule.id.clone(),
                Listed { built_in: BUILT_IN.get(&rule.id), stored: Some(rule) },
            );
        }
        Self(all)
    }

    pub(crate) fn get(&self, id: &str) -> Option<Entry<'_>> {
        self.0.get_key_value(id).and_then(Entry::of)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Entry<'_>> {
        self.0.iter().filter_map(Entry::of)
    }

    /// The one that has a rule with this id in its text.
    pub(crate) fn holder(&self, id: &str) -> Option<Entry<'_>> {
        self.get(id).or_else(|| self.iter().find(|it| it.source.ids.iter().any(|its| its == id)))
    }
}

impl<'a> Entry<'a> {
    /// There is none for a change to a default rule that this release no longer has.
    fn of((id, Listed { built_in, stored }): (&'a String, &'a Listed)) -> Option<Self> {
        let stored = stored.as_ref();
        let source = stored.and_then(|it| it.source.as_ref()).or(built_in.map(|it| &it.source))?;
        let mode = stored.and_then(|it| it.mode).or(built_in.map(|it| it.mode))?;
        Some(Self { id, source, mode, built_in: *built_in, stored })
    }

    /// That of a default rule which nobody has touched is 0.
    pub(crate) fn revision(self) -> i64 {
        self.stored.map_or(0, |it| it.revision)
    }

    pub(crate) fn group_ids(self) -> &'a [String] {
        self.stored.map_or(&[], |it| &it.group_ids)
    }

    /// Whether a client needs to be sent its text.
    pub(crate) fn has_own_text(self) -> bool {
        self.stored.is_some_and(|it| it.source.is_some())
    }
}

impl Source {
    /// It is known by its first rule that does more than feed a correlation. There must be one rule.
    pub(crate) fn of(yaml: String, tests: String, rules: &[Rule]) -> Self {
        let main =
            rules.iter().find(|it| it.sigma().is_none_or(|it| !it.is_silent)).unwrap_or(&rules[0]);
        let others = rules.iter().filter(|it| it.id != main.id);
        Self {
            format: if main.sigma().is_some() { RuleFormat::Sigma } else { RuleFormat::Cel },
            ids: [main].into_iter().chain(others).map(|it| it.id.clone()).collect(),
            title: main.title.clone(),
            description: main.description.trim().into(),
            severity: main.severity.into(),
            category: category(main),
            tags: main.tags.clone(),
            yaml,
            tests,
        }
    }
}

/// A Sigma rule's is that of its log source. A CEL rule's is the part of its id before its name.
fn category(rule: &Rule) -> String {
    let of_source = || {
        let documents =
            picket_yaml::parse_all(rule.sigma().map(|_| rule.text())?, &mut Report::default())?;
        let entry =
            picket_yaml::Entry::from(documents.first()?.pair("logsource")?.value.pair("category")?);
        entry.text(&mut Report::default()).map(Into::into)
    };
    of_source().or_else(|| rule.id.rsplit('.').nth(1).map(Into::into)).unwrap_or_default()
}
