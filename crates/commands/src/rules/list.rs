//! `picket rules list`: each rule's mode, and why any is not in force; start at [`list`].

use std::io::{self, Write};

use picket_engine::Mode;
use picket_event::text::printable;
use picket_host::{Pack, Places, RuleOptions};
use picket_rules::compiled::CompiledRule;
use picket_rules::{Standing, State};
use serde_json::json;

use crate::catalog::{Catalog, how_to_choose};
use crate::terminal::{self, DIM};
use crate::{Error, Format, watch};

/// Lists the rules with their modes. Without a format, a terminal gets a table, and anything else the
/// ids of those that are in force.
pub fn list(options: &RuleOptions, format: Option<Format>) -> Result<(), Error> {
    let (mut catalog, mut out) =
        (Catalog::read(options, Places::here())?, anstream::stdout().lock());
    catalog.refuse_bad_files()?;
    super::scripts::check(&mut catalog.standings);
    let loaded = catalog.loaded();
    let (book, format) = (loaded.rulebook(), format.or(out.is_terminal().then_some(Format::Text)));
    let (reasons, others) = catalog.standings_in(book);
    let ids = book.rules().map(CompiledRule::id).chain(others.iter().map(|it| &*it.id));
    let width = ids.map(|id| id.chars().count()).max().unwrap_or(0);
    let idle = watch::idle_rules(book);
    for rule in book.rules() {
        let (id, mode, severity) = (rule.id(), book.mode(rule), rule.severity());
        let reason = reasons.get(id).copied().unwrap_or_default();
        match format {
            None if mode == Mode::Disabled => {}
            None => writeln!(out, "{id}")?,
            Some(Format::Text) => {
                let (severity, title) = (terminal::severity(severity), printable(rule.title()));
                let action = rule.action().map(|it| format!(" ({it})")).unwrap_or_default();
                writeln!(out, "{id:width$}  {severity}  {mode:8}  {title}{action}")?;
                note(&mut out, width, reason)?;
                if idle.contains(id) {
                    note(&mut out, width, "idle: it is periodic, and no `picket watch` runs it")?;
                }
            }
            Some(Format::Json) => {
                let line = json!({
                    "id": id, "rule_id": id, "version": rule.version(), "title": rule.title(),
                    "severity": severity.as_str(), "mode": mode.as_str(),
                    "action": rule.action().map(picket_sigma::ActionKind::as_str),
                    "tags": rule.tags().collect::<Vec<_>>(), "path": rule.path(),
                    "state": State::Loaded.as_str(), "reason": reason,
                });
                writeln!(out, "{}", terminal::json(&line))?;
            }
        }
    }
    for Standing { id, title, source, state, reason, .. } in others {
        let path = source.path.to_string_lossy();
        match format {
            None if *state == State::Loaded => {}
            None => terminal::warn(&format!("{path}: `{id}` {state}: {reason}"))?,
            Some(Format::Text) => {
                writeln!(
                    out,
                    "{:width$}  {:8}  {state:8}  {}",
                    printable(id),
                    "",
                    printable(title)
                )?;
                note(&mut out, width, &format!("{path}: {reason}"))?;
            }
            Some(Format::Json) => {
                let line = json!({
                    "id": id, "rule_id": id, "title": title, "path": path,
                    "state": state.as_str(), "reason": reason,
                });
                writeln!(out, "{}", terminal::json(&line))?;
            }
        }
    }
    if format == Some(Format::Text) && !options.without_builtin {
        for pack in Pack::ALL.iter().filter(|pack| !loaded.packs.contains(pack)) {
            writeln!(out, "\n{DIM}The pack `{pack}` is off; {}.{DIM:#}", how_to_choose(*pack))?;
        }
    }
    Ok(())
}

/// A line below a rule's, under its title.
fn note(out: &mut impl Write, width: usize, text: &str) -> io::Result<()> {
    match text {
        "" => Ok(()),
        _ => writeln!(out, "{:width$}  {:18}  {DIM}{}{DIM:#}", "", "", printable(text)),
    }
}
