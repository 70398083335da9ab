//! What every built-in rule must have. The tests of the `cli` crate run their companion cases.

mod pack;

use std::fs;

use picket_rules::policy::Policy;
use picket_rules::{Companion, Expect, Rule, Source};

/// The ids that numbat's overrides and alerts name, each with its least severity and its tags.
const COMPATIBLE: &str = include_str!("compatible.txt");

const SCREEN_LINES: usize = 40;

fn rules() -> Vec<Rule> {
    picket_rules::list(["rules"]).load(None, &mut Vec::new())
}

#[test]
fn every_rule_has_a_description_a_match_and_a_near_miss() {
    let (listing, mut problems) = (picket_rules::list(["rules"]), Vec::new());
    let rules = listing.load(None, &mut problems);
    assert_eq!(rules.len(), picket_catalog::image().unwrap().rules().count());
    for (rule, file) in rules.iter().zip(&listing.files) {
        let id = &rule.id;
        assert!(!rule.description.is_empty(), "`{id}` has no description");
        assert!(!rule.enforce, "`{id}` would block before anybody has chosen that");
        let source = file.companion.as_ref().and_then(|path| Source::read(path, &mut problems));
        let tests = source.and_then(|source| Companion::parse(&source, &mut problems));
        let cases = tests.map(|tests| tests.cases).unwrap_or_default();
        for expect in [Expect::Match, Expect::NoMatch] {
            assert!(cases.iter().any(|it| it.expect == expect), "`{id}` has no `{expect}` case");
        }
    }
    assert!(problems.is_empty(), "{problems:?}");
}

#[test]
fn a_copy_of_a_rule_loads_with_the_built_in_definitions() {
    let (image, mut problems) = (picket_catalog::image().unwrap(), Vec::new());
    let sources = picket_rules::list(["rules"]).read(&mut problems);
    let copies = picket_rules::load(&sources, &image.definitions(), &mut problems);
    assert!(problems.is_empty(), "{problems:?}");
    for (copy, rule) in copies.iter().zip(image.rules()) {
        assert_eq!(copy.conditions()[0].expr, rule.parse().unwrap().conditions()[0].expr);
    }
}

#[test]
fn compatible_ids_keep_their_least_severities_and_their_tags() {
    let rank =
        |name| ["info", "low", "medium", "high", "critical"].iter().position(|it| *it == name);
    let rules = rules();
    assert_eq!(COMPATIBLE.lines().count(), 51);
    for line in COMPATIBLE.lines() {
        let words: Vec<_> = line.split(' ').collect();
        let (id, least) = (words[0], rank(words[1]).unwrap());
        let rule = rules.iter().find(|rule| rule.id == id && rule.enabled).expect(id);
        assert!(rank(rule.severity.as_str()) >= Some(least), "`{id}` is less severe than it was");
        for tag in &words[2..] {
            assert!(rule.tags.iter().any(|it| it == tag), "`{id}` has lost `{tag}`");
        }
    }
}

#[test]
fn every_rule_is_tagged_with_a_technique_and_a_risk() {
    // With each digit as `0`.
    let techniques = ["attack.t0000", "attack.t0000.000", "atlas.aml.t0000", "atlas.aml.t0000.000"];
    let risks = ["owasp.llm00", "owasp.asi00"];
    for Rule { id, tags, .. } in rules() {
        let shapes = tags.iter().map(|tag| tag.replace(|it: char| it.is_ascii_digit(), "0"));
        let shapes: Vec<_> = shapes.filter(|shape| shape.contains('.')).collect();
        let count =
            |known: &[&str]| shapes.iter().filter(|it| known.contains(&it.as_str())).count();
        assert!(count(&techniques) > 0, "`{id}` has no ATT&CK or ATLAS tag");
        assert!(count(&risks) > 0, "`{id}` has no OWASP tag");
        assert_eq!(count(&techniques) + count(&risks), shapes.len(), "`{id}` has a misspelt tag");
    }
}

#[test]
fn every_denial_sends_the_agent_to_its_user_and_shows_no_way_out() {
    for Rule { id, deny_message, .. } in rules() {
        let message = deny_message.unwrap_or_default().to_lowercase();
        assert!(message.contains(" user"), "`{id}` does not send the agent to its user");
        assert!(message.contains("do not"), "`{id}` does not forbid a way around");
        assert!(!message.contains("picket") && !message.contains(&id), "`{id}` tells too much");
    }
}

#[test]
fn every_rule_fits_on_a_screen_in_the_file_that_its_id_names() {
    for Rule { id, .. } in rules() {
        let text = fs::read_to_string(format!("rules/{}.yaml", id.replace('.', "/"))).expect(&id);
        assert!(text.lines().count() <= SCREEN_LINES, "`{id}` is too long; use definitions");
    }
}

#[test]
fn the_starting_policy_names_only_built_in_rules() {
    let rules = rules();
    for (id, _) in Policy::starting().modes {
        assert!(rules.iter().any(|rule| rule.id == id.text), "no rule is `{}`", id.text);
    }
}
