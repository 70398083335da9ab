//! `scan --report`: one page that needs nothing else; start at [`Page`].
//!
//! It has no script, and its policy lets it load nothing. Each part has room of its own, so the page
//! stays small however much was scanned, and each says what it has left out.

mod chart;
mod sessions;

use std::fmt::{self, Display, Write};

use picket_records::{ActionOutcome, ScanSummary, id, timestamp};

use self::chart::Chart;
use self::sessions::Sessions;
use super::account::Account;
use super::report::{Findings, Report};
use super::step::Step;
use crate::terminal::{self, count};

const STYLE: &str = include_str!("page.css");
const FINDINGS_BYTES: usize = 1_500_000;
const ACCOUNT_BYTES: usize = 1_000_000;
/// Of one rule, and of one line of the account.
pub(super) const SHOWN: usize = 100;

#[derive(Default)]
pub(super) struct Page {
    chart: Chart,
    sessions: Sessions,
}

/// Text that stays text.
struct Text<'t>(&'t str);

impl Page {
    pub(super) fn add(&mut self, step: &Step) {
        self.chart.add(step);
        self.sessions.add(step);
    }

    /// `notes` are sentences about the scan as a whole.
    pub(super) fn render(
        self,
        report: &Report,
        summary: &ScanSummary,
        notes: &[String],
    ) -> Result<String, fmt::Error> {
        let mut out = String::new();
        write!(
            out,
            "<!doctype html>\n<html lang=en><meta charset=utf-8>\
             <meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src 'unsafe-inline'\">\
             <meta name=viewport content=\"width=device-width\"><title>What the agents did</title>\
             <style>{STYLE}</style><header><h1>What the agents did</h1><p class=dim>Picket's scan of {}. \
             Secrets are masked.</p><nav><a href=#findings>Findings</a><a href=#account>What happened</a>\
             <a href=#sessions>Sessions</a></nav></header><main><dl class=totals>",
            terminal::minute(&timestamp::now())
        )?;
        for (name, total) in [
            ("Findings", report.total()),
            ("Tool calls", summary.tool_calls_seen),
            ("Sessions", self.sessions.count()),
            ("Transcripts", summary.artifacts_scanned),
        ] {
            write!(out, "<div><dt>{name}<dd>{total}</div>")?;
        }
        out += "</dl>";
        notes.iter().try_for_each(|note| write!(out, "<p class=note>{}</p>", Text(note)))?;
        self.chart.write(&mut out)?;
        findings(&mut out, report)?;
        account(&mut out, &report.account)?;
        self.sessions.write(&mut out)?;
        Ok(out + "</main></html>\n")
    }
}

fn findings(out: &mut String, report: &Report) -> fmt::Result {
    let (end, mut unseen) = (out.len() + FINDINGS_BYTES, 0);
    *out += "<h2 id=findings>Findings</h2>";
    for ((severity, rule_id), Findings { title, count: total, latest, .. }) in &report.rules {
        if out.len() > end {
            unseen += total;
            continue;
        }
        let (severity, title, rule_id) = (severity.0, Text(title), Text(rule_id));
        write!(
            out,
            "<details><summary><span class=\"tag {severity}\">{severity}</span> <b>{title}</b> \
             <span class=dim>{rule_id}</span><span class=count>{total}</span></summary><table>"
        )?;
        let mut shown = 0;
        for step in latest {
            if out.len() > end {
                break;
            }
            let id = step.findings.first().map_or("", |found| id::abridged(&found.id));
            let (project, place) = (Text(&step.project), step.place());
            let note = format!("<div class=dim>{id} in {project}<br>{}</div>", Text(&place));
            row(out, step, &note)?;
            shown += 1;
        }
        *out += "</table>";
        left_out(out, total - shown, "earlier finding", "picket scan --format json")?;
        *out += "</details>";
    }
    if report.rules.is_empty() {
        *out += "<p>No rule matched.</p>";
    }
    left_out(out, unseen, "finding", "picket scan --format json")
}

fn account(out: &mut String, account: &Account) -> fmt::Result {
    let (end, projects, mut shown) = (out.len() + ACCOUNT_BYTES, account.projects(), 0);
    *out += "<h2 id=account>What happened</h2>";
    for (name, project) in &projects {
        if out.len() > end {
            break;
        }
        write!(out, "<h3>{}</h3>", Text(name))?;
        for (kind, tally) in &project.kinds {
            let subjects = tally.subjects();
            let first = subjects.iter().take(3).map(|it| it.0).collect::<Vec<_>>().join(", ");
            let (title, first, total) = (kind.title(), Text(&first), tally.total);
            write!(
                out,
                "<details><summary><b class=kind>{title}</b> <span class=dim>{first}</span><span class=count>{total}</span></summary><table>"
            )?;
            let mut listed = 0;
            for (subject, times) in subjects.iter().take(if out.len() > end { 0 } else { SHOWN }) {
                write!(out, "<tr><td><code>{}</code><td class=count>{times}", Text(subject))?;
                listed += times;
            }
            *out += "</table>";
            if tally.failed > 0 {
                write!(out, "<p class=dim>{} in a call that failed.</p>", tally.failed)?;
            }
            left_out(out, total - listed, "item", &format!("picket scan --show {kind}"))?;
            *out += "</details>";
        }
        shown += 1;
    }
    if projects.is_empty() {
        *out += "<p>No push, install, host, outside file, credential or refusal.</p>";
    }
    left_out(out, (projects.len() - shown) as u64, "earlier project", "picket scan --project NAME")
}

/// `note` is markup.
fn row(out: &mut String, step: &Step, note: &str) -> fmt::Result {
    let time = terminal::minute(&step.time);
    let (class, action) =
        (if step.outcome.is_some() { "call" } else { "words" }, Text(&step.action));
    write!(
        out,
        "<tr><td class=time>{}<td class={class}><code>{action}</code>{note}<td class=fate>",
        Text(&time)
    )?;
    match step.outcome {
        None | Some(ActionOutcome::Unknown) => Ok(()),
        Some(outcome) => write!(out, "<span class={outcome}>{outcome}</span>"),
    }
}

fn left_out(out: &mut String, number: u64, noun: &str, command: &str) -> fmt::Result {
    if number == 0 {
        return Ok(());
    }
    write!(
        out,
        "<p class=note>Left out for room: {}. See <code>{}</code>.</p>",
        count(number, noun),
        Text(command)
    )
}

impl Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&html_escape::encode_quoted_attribute(self.0))
    }
}
