//! Reads the keys of a policy file; start at [`policy`].

use std::sync::OnceLock;

use jiff::civil::Date;
use jiff::tz::Offset;
use jiff::{Timestamp, ToSpan};

use super::{Audience, Exception, Mode, OnError, Pack, Person, Placed, Policy, Scanner, is_host};
use crate::Source;
use crate::report::{Report, cited, error};
use crate::yaml::{self, Entry, Keys, NodeKind};

const POLICY_KEYS: &[&str] = &[
    "version",
    "rules_dirs",
    "packs",
    "on_error",
    "on_limit",
    "modes",
    "exceptions",
    "script_hosts",
    "scanner",
    "audiences",
    "subject",
];
const EXCEPTION_KEYS: &[&str] = &["rule", "when", "until", "groups", "reason"];
const VERSION: &str = "1";

pub(super) fn policy(source: &Source, report: &mut Report) -> Option<Policy> {
    let root = yaml::parse(&source.text, report)?;
    let keys = Keys::of(&root, "the policy", POLICY_KEYS, report)?;
    if let Some(entry) = keys.require("version", report)
        && let Some(version) = entry.text(report).filter(|version| *version != VERSION)
    {
        let complaint = format!("must be {VERSION} for this release, not {}", cited(version));
        report.add(entry.error("unknown-version", &complaint));
    }
    let [on_error, on_limit] = ["on_error", "on_limit"].map(|key| {
        let word = keys.get(key).and_then(|it| it.word(OnError::NAMES, OnError::parse, report));
        word.unwrap_or_default()
    });
    let mut items = |key| keys.get(key).and_then(|it| it.items(report)).into_iter().flatten();
    let (dirs, exceptions) = (items("rules_dirs"), items("exceptions"));
    let (hosts, packs) = (items("script_hosts"), items("packs"));
    let audiences = items("audiences");
    Some(Policy {
        rules_dirs: dirs.filter_map(|item| placed(item, report)).collect(),
        packs: packs.filter_map(|item| item.word(Pack::NAMES, Pack::parse, report)).collect(),
        on_error,
        on_limit: on_limit.max(on_error),
        modes: keys.get("modes").and_then(|entry| modes(entry, report)).unwrap_or_default(),
        exceptions: exceptions.filter_map(|item| exception(item, source, report)).collect(),
        script_hosts: hosts.filter_map(|item| host(item, report)).collect(),
        scanner: keys.get("scanner").and_then(|entry| Scanner::read(entry, report)),
        audiences: audiences.filter_map(|item| audience(item, report)).collect(),
        subject: keys.get("subject").and_then(|entry| person(entry, report)),
    })
}

fn audience(item: Entry<'_>, report: &mut Report) -> Option<Audience> {
    let keys = Keys::of(item.node, "the audience", &["rule", "groups", "agents"], report)?;
    let [groups, agents] = ["groups", "agents"].map(|key| keys.texts(key, report));
    Some(Audience { rule: keys.require("rule", report)?.filled(report)?.into(), groups, agents })
}

fn person(entry: Entry<'_>, report: &mut Report) -> Option<Person> {
    let keys = Keys::of(entry.node, "`subject`", &["name", "email", "groups"], report)?;
    let [name, email] = ["name", "email"]
        .map(|key| keys.get(key).and_then(|it| it.text(report)).unwrap_or_default().to_owned());
    Some(Person { name, email, groups: keys.texts("groups", report) })
}

fn host(entry: Entry<'_>, report: &mut Report) -> Option<String> {
    let host = entry.filled(report)?;
    if is_host(host) {
        return Some(host.to_owned());
    }
    let invalid = entry.error("invalid-host", &format!("must be a host, not {}", cited(host)));
    report.refuse(invalid.help("write `hooks.example`, `*.example` or `127.0.0.1:8080`"))
}

fn placed(entry: Entry<'_>, report: &mut Report) -> Option<Placed> {
    Some(Placed { text: entry.filled(report)?.to_owned(), span: entry.node.span.clone() })
}

fn modes(entry: Entry<'_>, report: &mut Report) -> Option<Vec<(Placed, Mode)>> {
    let NodeKind::Map(pairs) = &entry.node.kind else {
        let help = "put `ID: MODE` on a line of its own for each rule";
        return report.refuse(entry.wrong_type("a map").help(help));
    };
    let modes = pairs.iter().filter_map(|pair| {
        let ids = Placed { text: pair.key.to_string(), span: pair.key_span.clone() };
        let (ids, mode) =
            (pattern(ids, report), Entry::from(pair).word(Mode::NAMES, Mode::parse, report));
        ids.zip(mode)
    });
    Some(modes.collect())
}

fn pattern(ids: Placed, report: &mut Report) -> Option<Placed> {
    // A Sigma rule's id may hold anything, but these are more likely meant as a list or a pattern.
    let is_stray =
        |char: char| char.is_whitespace() || char.is_control() || ",?[]{}|^$".contains(char);
    let Some(stray) = ids.text.matches(is_stray).next() else { return Some(ids) };
    let invalid = error("invalid-id", format!("no rule's id holds {}", cited(stray)), &ids.span);
    report.refuse(invalid.help("write one id, or a pattern such as `secrets.*`"))
}

fn exception(item: Entry<'_>, source: &Source, report: &mut Report) -> Option<Exception> {
    let keys = Keys::of(item.node, "the exception", EXCEPTION_KEYS, report)?;
    let rule = keys.require("rule", report).and_then(|entry| placed(entry, report));
    let rule = rule.and_then(|ids| pattern(ids, report));
    // Left empty, these two would make the exception wider than its author meant.
    let [when, until] =
        ["when", "until"].map(|key| item.node.pair(key).and_then(|_| keys.require(key, report)));
    let when = when.and_then(|entry| condition(entry, source, report));
    let until = until.and_then(|entry| end(entry, report));
    let reason = keys.get("reason").and_then(|entry| entry.text(report)).unwrap_or_default();
    Some(Exception {
        rule: rule?,
        when,
        until,
        groups: keys.texts("groups", report),
        reason: reason.trim().to_owned(),
        condition: OnceLock::new(),
    })
}

fn condition(entry: Entry<'_>, source: &Source, report: &mut Report) -> Option<String> {
    let (text, origin) = entry.located(report)?;
    let mut diagnostics = Vec::new();
    picket_cel::compile(text, &mut diagnostics);
    report.add_from(diagnostics, text, &origin, &source.text);
    Some(text.to_owned())
}

/// A day counts to its end, in UTC.
fn end(entry: Entry<'_>, report: &mut Report) -> Option<i64> {
    let written = entry.text(report)?;
    let day_end = || {
        let day = Date::strptime("%Y-%m-%d", written).ok()?;
        Offset::UTC.to_timestamp(day.checked_add(1.day()).ok()?.into()).ok()
    };
    written.parse().ok().or_else(day_end).map(Timestamp::as_second).or_else(|| {
        let complaint = format!("must be a day or a time, not {}", cited(written));
        let help = "write `2030-01-31`, or `2030-01-31T18:00:00+01:00`";
        report.refuse(entry.error("invalid-date", &complaint).help(help))
    })
}
