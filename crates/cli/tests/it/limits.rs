//! `docs/limits.md` has the code's figures: each stands before a comment that names its constant.

use std::collections::BTreeMap;
use std::time::Duration;

use picket_sources::otlp::Limit;

const UNITS: [(&str, u64); 4] =
    [("KiB", 1 << 10), ("MiB", 1 << 20), ("seconds", 1), ("days", 24 * 3600)];

/// By name, with times in seconds. The structs are read as they print, so no new field is missed.
fn constants() -> BTreeMap<String, u64> {
    let seconds = |time: Duration| time.as_secs();
    let single = [
        ("MAX_TARGETS", picket_agents::MAX_TARGETS as u64),
        ("MAX_LISTED", picket_history::graph::MAX_LISTED as u64),
        ("KEPT_FOR", seconds(picket_history::KEPT_FOR)),
        ("LOGS_KEPT_FOR", seconds(picket_history::observation::LOGS_KEPT_FOR)),
        ("LONGEST_WAIT_SECONDS", picket_host::spool::LONGEST_WAIT_SECONDS.into()),
        ("SCAN_TIME", seconds(picket_script::SCAN_TIME)),
        ("UPLOAD_BYTES", picket_fleet::protocol::UPLOAD_BYTES as u64),
        ("UPLOAD_EVENTS", picket_fleet::protocol::UPLOAD_EVENTS as u64),
    ];
    let mut all = BTreeMap::from(single.map(|(name, value)| (name.to_owned(), value)));
    let groups = [Limit::Resources, Limit::Scopes, Limit::Records];
    for limit in groups.into_iter().chain([Limit::Values, Limit::Attributes, Limit::Depth]) {
        all.insert(format!("otlp.{limit:?}"), limit.most() as u64);
    }
    let structs = [
        ("", format!("{:#?}", picket_event::LIMITS)),
        ("script.", format!("{:#?}", picket_script::LIMITS)),
    ];
    for (prefix, printed) in structs {
        for (name, value) in printed.lines().filter_map(|line| line.trim().split_once(": ")) {
            let value = value.trim_end_matches([',', 's']).parse().unwrap();
            all.insert(format!("{prefix}{name}"), value);
        }
    }
    all
}

/// The number at the end of a text, times its unit if it has one.
fn figure(text: &str) -> u64 {
    let mut words = text.split_whitespace().rev().peekable();
    let unit = UNITS.iter().find(|(unit, _)| words.next_if_eq(unit).is_some());
    let number: u64 = words.next().unwrap().replace(',', "").parse().unwrap();
    number * unit.map_or(1, |(_, factor)| *factor)
}

#[test]
fn the_table_of_limits_has_each_public_constant_with_its_value() {
    let page = include_str!("../../../../docs/limits.md");
    let (table, constants) = (&page[page.find('|').unwrap()..], constants());
    let mut unlisted = constants.clone();
    for (before, name) in table.split(" -->").filter_map(|part| part.split_once("<!-- ")) {
        assert_eq!(constants.get(name), Some(&figure(before)), "{name}");
        unlisted.remove(name);
    }
    assert!(unlisted.is_empty(), "docs/limits.md lacks {unlisted:?}");
}
