//! An explanation for a person; start at [`write`].

use std::collections::HashSet;
use std::io::{self, Write};
use std::sync::Arc;

use picket_effects::{Effect, Kind};
use picket_engine::{Cause, Match, Outcome, Ruling, Verdict};
use picket_event::text::printable;
use picket_event::{Field, FieldValue};
use picket_expr::{Aspect, Facts, Input, sought, witnesses};
use picket_host::scripts::Ran;
use picket_rules::Rule;
use picket_shell::Command;

use crate::script;
use crate::terminal::{self, BAD, BOLD, DIM, GOOD, NOTABLE};

/// The fields that say what an action is about.
const SUBJECTS: [Field; 6] = [
    Field::ToolName,
    Field::FilePath,
    Field::Url,
    Field::McpServer,
    Field::McpTool,
    Field::ContentPreview,
];
/// More underlines than this explain nothing more.
const MAX_WITNESSES: usize = 32;
/// The same for what feeds one effect.
const MAX_FEEDERS: usize = 8;

/// `line` is the event's place in a fixture.
pub(super) fn write(
    out: &mut impl Write,
    facts: &Facts<'_>,
    verdict: &Verdict<'_>,
    runs: &[Ran],
    outcome: Outcome,
    line: Option<usize>,
) -> io::Result<()> {
    let place = line.map(|line| format!(", line {line}")).unwrap_or_default();
    writeln!(out, "{BOLD}Event{BOLD:#}  {}{place}", facts.event.event_type)?;
    for field in SUBJECTS {
        if let FieldValue::Text(text) = facts.event.get(field)
            && !text.is_empty()
        {
            writeln!(out, "  {DIM}{field}{DIM:#} {}", printable(text))?;
        }
    }
    commands(out, facts)?;
    effects(out, &facts.effects().effects)?;
    for diagnostic in super::unread(facts) {
        let place =
            terminal::underlined(&facts.event.command, [diagnostic.span.clone()].into_iter());
        writeln!(out, "\n{NOTABLE}Unverified{NOTABLE:#}  {}\n{place}", diagnostic.problem)?;
    }
    for found in verdict.matches.iter().chain(&verdict.passed) {
        matched(out, facts, found, runs)?;
    }
    if let Some(redacted) = verdict.redacted(0, facts) {
        writeln!(out, "\n{BOLD}Redacted{BOLD:#}  {}", terminal::shown(&redacted))?;
    }
    for gap in verdict.gaps.iter().filter(|gap| !matches!(gap.cause, Cause::Shell(_))) {
        writeln!(out, "\n{NOTABLE}Unverified{NOTABLE:#}  {}", printable(&gap.cause.to_string()))?;
    }
    let (style, meaning) = match (outcome, verdict.stopping()) {
        (Outcome::Allow, _) if !(verdict.matches.is_empty() && verdict.passed.is_empty()) => {
            (NOTABLE, "no rule that matches asks for anything")
        }
        (Outcome::Allow, _) if !verdict.gaps.is_empty() => {
            (NOTABLE, "no rule matches, and a hook records the action as unverified")
        }
        (Outcome::Allow, _) => (GOOD, "no rule matches"),
        (Outcome::Report, _) => (NOTABLE, "a hook records the finding and lets the action run"),
        (Outcome::Ask, Some(_)) => (NOTABLE, "a hook installed with `--enforce` asks you first"),
        (Outcome::Ask, None) => (NOTABLE, "the policy asks about an action that is unverified"),
        (Outcome::Block, Some(_)) => (BAD, "a hook installed with `--enforce` stops the action"),
        (Outcome::Block, None) => (BAD, "the policy stops an action that is unverified"),
    };
    writeln!(out, "\n{BOLD}Verdict{BOLD:#}  {style}{outcome}{style:#}: {meaning}")?;
    line.map_or(Ok(()), |_| writeln!(out))
}

fn commands(out: &mut impl Write, facts: &Facts<'_>) -> io::Result<()> {
    if facts.event.command.is_empty() {
        return Ok(());
    }
    let shell = facts.shell();
    let gate = shell.dynamic.map_or("static".into(), |cause| format!("not static: it has {cause}"));
    writeln!(out, "\n{BOLD}Commands{BOLD:#}  {gate}")?;
    for command in &shell.commands {
        let argv: Vec<_> = command.arguments.iter().map(|it| format!("{:?}", it.value)).collect();
        let (name, details) = (printable(&command.name), details(command).join(", "));
        let gap = if details.is_empty() { "" } else { "  " };
        let (argv, details) = (argv.join(", "), printable(&details));
        writeln!(out, "  {name:12} [{}]{gap}{DIM}{details}{DIM:#}", printable(&argv))?;
    }
    Ok(())
}

/// Starting a program is shown only where it has no other effect to be seen by.
fn effects(out: &mut impl Write, effects: &[Arc<Effect>]) -> io::Result<()> {
    let busy = effects.iter().filter(|it| it.kind != Kind::Exec).map(|it| Arc::as_ptr(&it.call));
    let busy: HashSet<_> = busy.collect();
    let is_shown =
        |it: &&Arc<Effect>| it.kind != Kind::Exec || !busy.contains(&Arc::as_ptr(&it.call));
    if !effects.is_empty() {
        writeln!(out, "\n{BOLD}Effects{BOLD:#}")?;
    }
    for effect in effects.iter().filter(is_shown) {
        let feeders = effect.fed_by.iter().filter(|feeder| feeder.kind != Kind::Exec);
        let feeders =
            feeders.take(MAX_FEEDERS).map(|it| format!("fed by {} {}", it.kind, target(it)));
        let notes = [
            (!effect.path.is_empty(), format!("place {}", effect.place)),
            (effect.remote, "remote".into()),
            (effect.recursive, "recursive".into()),
            (!effect.certain, "not certain".into()),
            (!effect.value.is_empty(), effect.value.clone()),
            (target(effect) != effect.call.program, format!("by {}", effect.call.program)),
        ];
        let notes = notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note);
        let notes = notes.chain(feeders).collect::<Vec<_>>().join(", ");
        let (gap, notes) = (if notes.is_empty() { "" } else { "  " }, printable(&notes));
        writeln!(
            out,
            "  {:12} {}{gap}{DIM}{notes}{DIM:#}",
            effect.kind,
            printable(target(effect))
        )?;
    }
    Ok(())
}

fn target(effect: &Effect) -> &str {
    let named = [&effect.url, &effect.host, &effect.path, &effect.name];
    named.into_iter().find(|text| !text.is_empty()).unwrap_or(&effect.call.program)
}

fn details(command: &Command<'_>) -> Vec<String> {
    let mut details = Vec::new();
    details.extend(command.wrappers.iter().map(|it| format!("under {}", it.name)));
    details.extend(command.assignments.iter().map(|it| format!("sets {}", it.name)));
    details.extend(command.redirects.iter().map(|it| format!("{} {}", it.op, it.target.value)));
    details.extend((command.pipeline_id != 0).then(|| format!("pipeline {}", command.pipeline_id)));
    details.extend((command.parent_statement_id != 0).then(|| "nested".to_owned()));
    details
}

fn matched(
    out: &mut impl Write,
    facts: &Facts<'_>,
    found: &Match<'_>,
    runs: &[Ran],
) -> io::Result<()> {
    let (rule, severity) = (found.rule, terminal::severity(found.rule.severity()));
    writeln!(out, "\n{severity} {BOLD}{}{BOLD:#}  {}", rule.id(), printable(rule.title()))?;
    if let Some((operation, path)) = &found.file {
        writeln!(out, "  {operation} {}", printable(path))?;
    }
    write!(out, "{}", rule.parse().map(|rule| evidence(&rule, facts)).unwrap_or_default())?;
    scripted(out, found, runs)?;
    let effect = match found.outcome() {
        Outcome::Block => "blocks",
        Outcome::Ask => "asks",
        Outcome::Allow | Outcome::Report => "does not block",
    };
    writeln!(out, "  {effect}: {}", printable(&found.reason()))
}

/// What the rule's script printed and decided. A failure is told with the verdict's other gaps.
fn scripted(out: &mut impl Write, found: &Match<'_>, runs: &[Ran]) -> io::Result<()> {
    let mut own = runs.iter().filter(|ran| ran.rule_id == found.rule.id());
    own.try_for_each(|ran| script::printed(out, &ran.output))?;
    let Some(answer) = &found.answer else { return Ok(()) };
    let reason = found.deny_message().filter(|_| answer.ruling != Ruling::Allow);
    let reason = reason.map(|it| format!(": {}", printable(it))).unwrap_or_default();
    writeln!(out, "  the script says {BOLD}{}{BOLD:#}{reason}", script::ruling(&answer.ruling))?;
    answer.chain.as_ref().map_or(Ok(()), |chain| script::chain(out, chain))
}

/// The lines of the event that the rule matches, with its words underlined. There may be none.
pub(crate) fn evidence(rule: &Rule, facts: &Facts<'_>) -> String {
    if rule.sigma().is_some() {
        return sigma_evidence(rule, facts);
    }
    let found_at =
        rule.conditions().last().map(|it| witnesses(&it.expr, facts)).unwrap_or_default();
    let mut lines = String::new();
    for group in found_at.chunk_by(|left, right| left.field == right.field) {
        let field = group[0].field;
        if let FieldValue::Text(text) = facts.event.get(field)
            && field.vocabulary().is_none()
        {
            let spans = group.iter().take(MAX_WITNESSES).map(|witness| witness.span.clone());
            lines.extend([&terminal::underlined(text, spans), "\n"]);
        }
    }
    lines
}

fn sigma_evidence(rule: &Rule, facts: &Facts<'_>) -> String {
    let mut texts: Vec<(&str, Vec<_>)> = Vec::new();
    for test in rule.conditions().iter().flat_map(|condition| sought(&condition.expr, facts)) {
        let text = match test.input {
            Input::Aspect(Aspect::Context | Aspect::Kind) => continue,
            input => facts.text(input),
        };
        let spans = test.pattern.find_all(text).take(MAX_WITNESSES);
        match texts.iter_mut().find(|(seen, _)| *seen == text) {
            Some((_, found)) => found.extend(spans),
            None => texts.push((text, spans.collect())),
        }
    }
    let lines = texts.into_iter().filter(|(_, spans)| !spans.is_empty());
    let lines = lines
        .map(|(text, spans)| terminal::underlined(text, spans.into_iter().take(MAX_WITNESSES)));
    lines.map(|lines| lines + "\n").collect()
}
