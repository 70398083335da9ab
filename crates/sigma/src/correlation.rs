//! Reads a rule about several events; start at [`Correlation`].

use picket_event::words;
use picket_expr::Span;
use picket_yaml::{Entry, Keys, Report, cited, error};
use rkyv::{Archive, Deserialize, Serialize};

use crate::action::seconds;
use crate::value::check_name;

const KEYS: &[&str] =
    &["type", "rules", "group-by", "timespan", "condition", "aliases", "generate"];
const UNSUPPORTED: [&str; 4] = ["value_sum", "value_avg", "value_percentile", "value_median"];
const MAX_RULES: usize = 32;
/// A window remembers one event more than its largest bound.
const MAX_BOUND: u32 = 4096;

/// What the events that match some rules must come to, within a time.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Archive, Serialize, Deserialize)]
#[rkyv(derive(Debug))]
pub struct Correlation {
    pub kind: CorrelationKind,
    /// How many rules it names.
    pub rules: u8,
    pub group_by: Vec<Key>,
    /// The field of a `value_count`.
    pub counted: Option<Key>,
    /// In seconds.
    pub timespan: u32,
    /// What the number of events, values or rules must meet. There is at least one.
    pub bounds: Vec<(Bound, u32)>,
}

words! {
    /// What a [`Correlation`] counts.
    #[derive(Archive, Serialize, Deserialize)]
    #[rkyv(derive(Debug))]
    pub enum CorrelationKind {
        Events = "event_count",
        Values = "value_count",
        Rules = "temporal",
        RulesInOrder = "temporal_ordered",
    }
}

words! {
    /// How a count is compared with a number.
    #[derive(Archive, Serialize, Deserialize)]
    #[rkyv(derive(Debug))]
    pub enum Bound {
        Above = "gt",
        AtLeast = "gte",
        Below = "lt",
        AtMost = "lte",
        Exactly = "eq",
        Not = "neq",
    }
}

/// Something that events are grouped or told apart by.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Archive, Serialize, Deserialize)]
#[rkyv(derive(Debug))]
pub enum Key {
    Session,
    Owner,
    Device,
    /// The [field](crate::input)'s name for each rule, which an alias can make differ.
    Field(Vec<String>),
}

/// The id or the `name` of a rule in another document.
#[derive(Clone, Debug)]
pub(crate) struct Reference {
    pub(crate) text: String,
    pub(crate) span: Span,
}

impl Correlation {
    pub fn is_met_by(&self, count: usize) -> bool {
        self.bounds.iter().all(|&(bound, number)| {
            let order = count.cmp(&(number as usize));
            match bound {
                Bound::Above => order.is_gt(),
                Bound::AtLeast => order.is_ge(),
                Bound::Below => order.is_lt(),
                Bound::AtMost => order.is_le(),
                Bound::Exactly => order.is_eq(),
                Bound::Not => order.is_ne(),
            }
        })
    }

    /// All counts above it meet the bounds, or none does.
    pub fn largest_bound(&self) -> usize {
        self.bounds.iter().map(|(_, number)| *number as usize).max().unwrap_or(0)
    }

    /// With the rules that it names, and its `generate` if it has one.
    pub(crate) fn read(
        block: Entry<'_>,
        report: &mut Report,
    ) -> Option<(Self, Vec<Reference>, Option<bool>)> {
        let keys = Keys::of(block.node, "the correlation", KEYS, report)?;
        let kind = keys.require("type", report).and_then(|entry| kind(entry, report));
        let timespan = keys.require("timespan", report).and_then(|entry| seconds(entry, report));
        let generate = keys.get("generate").and_then(|entry| entry.flag(report));
        let entry = keys.require("rules", report)?;
        let rules = references(entry, report)?;
        let Some(count) = u8::try_from(rules.len()).ok().filter(|_| rules.len() <= MAX_RULES)
        else {
            return report.refuse(entry.error("out-of-range", "can name at most 32 rules"));
        };
        let aliases = keys.get("aliases").and_then(|it| Keys::open(it.node, "`aliases`", report));
        let key = |entry, report: &mut Report| key(entry, aliases.as_ref(), &rules, report);
        let group_by = match keys.get("group-by") {
            Some(it) => it.one_or_more().into_iter().filter_map(|it| key(it, report)).collect(),
            None => vec![Key::Session],
        };
        let (mut bounds, mut counted) = (vec![(Bound::AtLeast, count.into())], None);
        let kind = kind?;
        if keys.get("condition").is_some() || kind <= CorrelationKind::Values {
            let entry = keys.require("condition", report)?;
            let known = [Bound::NAMES, &["field"]].concat();
            let condition = Keys::of(entry.node, "the condition", &known, report)?;
            condition.require_any(Bound::NAMES, report);
            let bound = |bound: &Bound| {
                Some((*bound, condition.get(bound.as_str())?.number(0..=MAX_BOUND, report)?))
            };
            bounds = Bound::ALL.iter().filter_map(bound).collect();
            if kind == CorrelationKind::Values {
                counted = Some(key(condition.require("field", report)?, report)?);
            }
        }
        let correlation =
            Self { kind, rules: count, group_by, counted, timespan: timespan?, bounds };
        Some((correlation, rules, generate))
    }
}

pub(crate) fn references(entry: Entry<'_>, report: &mut Report) -> Option<Vec<Reference>> {
    let items = entry.one_or_more();
    if items.is_empty() {
        return report.refuse(entry.error("empty-value", "cannot be an empty list"));
    }
    let reference = |item: Entry<'_>| {
        Some(Reference { text: item.filled(report)?.into(), span: item.node.span.clone() })
    };
    items.into_iter().map(reference).collect()
}

fn kind(entry: Entry<'_>, report: &mut Report) -> Option<CorrelationKind> {
    let word = entry.text(report)?;
    if UNSUPPORTED.contains(&word) {
        let message = format!("Picket does not have the correlation type `{word}`");
        return report.refuse(error("unsupported-correlation", message, &entry.node.span));
    }
    entry.word(CorrelationKind::NAMES, CorrelationKind::parse, report)
}

fn key(
    entry: Entry<'_>,
    aliases: Option<&Keys<'_>>,
    rules: &[Reference],
    report: &mut Report,
) -> Option<Key> {
    let field = |entry: Entry<'_>, report: &mut Report| {
        let name = entry.filled(report)?;
        check_name(name, &entry.node.span, report);
        Some(name.to_owned())
    };
    let name = entry.filled(report)?;
    let Some(alias) = aliases.and_then(|aliases| aliases.get(name)) else {
        return Some(match name {
            "session" => Key::Session,
            "owner" => Key::Owner,
            "device" => Key::Device,
            _ => Key::Field(vec![field(entry, report)?; rules.len()]),
        });
    };
    let by_rule = Keys::open(alias.node, "an alias", report)?;
    let of_rule = |rule: &Reference| {
        let Some(entry) = by_rule.get(&rule.text) else {
            let complaint = format!("names no field for the rule {}", cited(&rule.text));
            return report.refuse(alias.error("missing-key", &complaint));
        };
        field(entry, report)
    };
    rules.iter().map(of_rule).collect::<Option<_>>().map(Key::Field)
}
