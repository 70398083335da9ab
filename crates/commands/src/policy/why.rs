//! `picket why`: a finding of the log or of a scan, in full; start at [`why`].
//!
//! A hook only notes the masked action. The words that matched are found here, by running the rule
//! on it again, so that nobody waits for them who will never ask.

use std::io::{self, BufWriter, Write};

use picket_event::Severity;
use picket_event::text::printable;
use picket_expr::{Facts, Surroundings};
use picket_history::{Entry, Trail};
use picket_host::{Flags, Places, Storage};
use picket_records::{ActionOutcome, id};
use picket_rules::compiled::CompiledRule;

use super::{CHANGED, log};
use crate::scan::recall::Recalled;
use crate::scan::step::Step;
use crate::terminal::{self, BOLD, DIM};
use crate::{Error, explain, script};

/// Explains a finding, or else the last thing that a hook has noted.
pub fn why(id: Option<&str>) -> Result<(), Error> {
    let (entry, recalled) = if let Some(id) = id {
        log::finding(id)?
    } else {
        let latest = log::latest(1, |entry| entry.outcome != CHANGED)?.pop();
        (latest.ok_or_else(|| Error::Failed("hooks have found nothing lately".into()))?, None)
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
    let own = recalled.as_ref().and_then(|it| it.steps.get(it.own));
    let ending = own.map_or_else(|| Some(log::action_outcome(&entry)), |step| step.outcome);
    let ending = ending.filter(|it| entry.outcome != it.as_str() && !entry.finding_id.is_empty());
    let rows = [
        ("action", &ending.map(terminal::fate).unwrap_or_default().into()),
        ("finding", &entry.finding_id),
        ("time", &terminal::minute(&entry.time)),
        ("folder", &entry.occasion.project),
        ("runs in", &entry.observed.working_directory),
        ("session", &entry.occasion.session_id),
        ("transcript", &own.map(Step::place).unwrap_or_default()),
        ("stopped too by", &others.map(String::as_str).collect::<Vec<_>>().join(", ")),
    ];
    let rows: Vec<_> = rows.iter().filter(|(_, value)| !value.is_empty()).collect();
    let width = rows.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    for (name, value) in rows {
        writeln!(out, "  {DIM}{name:width$}{DIM:#}  {}", printable(value))?;
    }
    recalled.as_ref().map_or(Ok(()), |it| story(&mut out, it))?;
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

/// The prompt that led to a scan's finding, and the steps around it.
fn story(out: &mut impl Write, Recalled { prompt, steps, own, .. }: &Recalled) -> io::Result<()> {
    if let Some(prompt) = prompt {
        writeln!(out, "\n{BOLD}The prompt{BOLD:#}\n  {}", prompt.action)?;
    }
    writeln!(out, "\n{BOLD}The steps around it{BOLD:#}")?;
    for (at, step) in steps.iter().enumerate() {
        let (mark, style) = if at == *own { (">", BOLD) } else { (" ", DIM) };
        let what = step.outcome.map_or(step.event_type.as_str(), ActionOutcome::as_str);
        let time = step.time.get(11..19).unwrap_or_default();
        writeln!(out, "{mark} {style}{time:8}  {what:11}{style:#}  {}", step.action)?;
    }
    Ok(())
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
        None if entry.rule_id == "where" => Ok(()),
        None => writeln!(out, "\nThe rule has changed since, or is gone."),
    }
}
