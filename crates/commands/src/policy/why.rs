//! `picket why`: one entry of the log in full; start at [`why`].
//!
//! A hook only notes the masked action. The words that matched are found here, by running the rule
//! on it again, so that nobody waits for them who will never ask.

use std::io::{self, BufWriter, Write};

use picket_event::Severity;
use picket_event::text::printable;
use picket_expr::{Facts, Surroundings};
use picket_history::{Entry, Trail};
use picket_host::{Flags, Places, Storage};
use picket_records::id;
use picket_rules::compiled::CompiledRule;

use super::{CHANGED, log};
use crate::terminal::{self, BOLD, DIM};
use crate::{Error, explain, script};

/// Explains a finding, or else the last thing that a hook has noted.
pub fn why(id: Option<&str>) -> Result<(), Error> {
    let entry = match id {
        Some(id) => log::find(id, |_| true)?,
        None => log::latest(1, |entry| entry.outcome != CHANGED)?
            .pop()
            .ok_or_else(|| Error::Failed("hooks have found nothing lately".into()))?,
    };
    let (mut out, outcome) = (BufWriter::new(anstream::stdout().lock()), log::outcome(&entry, 0));
    if entry.finding_id.is_empty() {
        writeln!(out, "{BOLD}{}{BOLD:#}", printable(&entry.title))?;
        writeln!(out, "  {}", terminal::action(&entry.event()))?;
        let reason = Some(&*entry.reason).filter(|reason| !reason.is_empty());
        let reason = reason.unwrap_or("the policy's `on_limit` or `on_error` says");
        writeln!(out, "\n{outcome}, as {}", printable(reason))?;
    } else {
        matched(&mut out, &entry)?;
        scripted(&mut out, &entry.trail)?;
        writeln!(out, "\n{outcome}, as {}", printable(&entry.reason))?;
    }
    let others = entry.stopped_by.iter().filter(|id| **id != entry.rule_id);
    let rows = [
        ("finding", &entry.finding_id),
        ("time", &terminal::minute(&entry.time)),
        ("folder", &entry.occasion.project),
        ("runs in", &entry.observed.working_directory),
        ("session", &entry.occasion.session_id),
        ("stopped too by", &others.map(String::as_str).collect::<Vec<_>>().join(", ")),
    ];
    let rows: Vec<_> = rows.iter().filter(|(_, value)| !value.is_empty()).collect();
    let width = rows.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    for (name, value) in rows {
        writeln!(out, "  {DIM}{name:width$}{DIM:#}  {}", printable(value))?;
    }
    if entry.stopped_by.contains(&entry.rule_id) {
        let [name, rule_id] = [id::abridged(&entry.finding_id), &entry.rule_id].map(printable);
        writeln!(out, "\nTo let it run:      picket allow {name} --once")?;
        writeln!(
            out,
            "To allow the like:  picket allow {name} --session  (or --project, --for 2h)"
        )?;
        writeln!(out, "To only record it:  picket rules mode {rule_id} monitor")?;
    }
    Ok(out.flush()?)
}

/// What the rule's script said, and its kill chain.
fn scripted(out: &mut impl Write, trail: &Trail) -> io::Result<()> {
    if !trail.execute_reason.is_empty() {
        writeln!(out, "\nThe script says: {}", terminal::paragraphs(&trail.execute_reason))?;
    }
    script::chain(out, &serde_json::to_string(&trail.execute_meta_chain)?)
}

/// The rule, as the hook would load it now, and what it matches.
fn matched(out: &mut impl Write, entry: &Entry) -> io::Result<()> {
    let severity = terminal::severity(Severity::parse(&entry.severity).unwrap_or(Severity::Info));
    let (rule_id, title) = (printable(&entry.rule_id), printable(&entry.title));
    writeln!(out, "{severity} {BOLD}{rule_id}{BOLD:#}  {title}")?;

    let (options, storage) =
        (Flags::parse(&entry.arguments).unwrap_or_default().rules, Storage::default());
    let (loaded, event) = (options.peek(&Places::here(), &storage), entry.event());
    let rule = loaded.rulebook().get(&entry.rule_id);
    let rule =
        rule.filter(|rule| rule.version() == entry.rule_version).and_then(CompiledRule::parse);
    let facts = Facts::new(&event).with(Surroundings { denied: &[], own_paths: &loaded.own_paths });
    match rule.as_ref().map(|rule| explain::evidence(rule, &facts)).filter(|it| !it.is_empty()) {
        Some(evidence) => write!(out, "{evidence}")?,
        None => writeln!(out, "  {}", terminal::action(&event))?,
    }
    match rule.as_ref().map(|rule| rule.description.trim()) {
        Some("") => Ok(()),
        Some(description) => writeln!(out, "\n{}", terminal::paragraphs(description)),
        None => writeln!(out, "\nThe rule has changed since, or is gone."),
    }
}
