//! What a script has said, drawn for a person; start at [`chain`].

use std::io::{self, Write};

use jiff::Timestamp;
use picket_engine::{Route, Ruling};
use picket_event::text::printable;
use picket_script::Fields;

use crate::terminal::{self, BOLD, DIM, count};

/// A script may print a thousand lines for each event.
const SHOWN_LINES: usize = 20;

/// Draws a kill chain, given as JSON: a line for each step, with its stage if it is evidence.
pub(crate) fn chain(out: &mut impl Write, json: &str) -> io::Result<()> {
    let steps: Vec<Fields> = serde_json::from_str(json).unwrap_or_default();
    let text = |step: &Fields, key| terminal::shown(step.get(key).map_or("", String::as_str));
    let width = steps.iter().map(|step| text(step, "stage_id").chars().count()).max().unwrap_or(0);
    for (place, step) in steps.iter().enumerate() {
        let (branch, stem) =
            if place + 1 == steps.len() { ("└─", "  ") } else { ("├─", "│ ") };
        let [from, kind, to, stage, about] =
            ["from_path", "kind", "to_path", "stage_id", "stage_desc"].map(|key| text(step, key));
        let edge = format!("{from} ─{kind}→ {to}");
        if !step.contains_key("stage_id") {
            writeln!(out, "  {DIM}{branch} {:8}  {:width$}  {edge}{DIM:#}", "", "")?;
            continue;
        }
        let more = ["omitted", "omitted_steps"].iter().filter_map(|key| step.get(*key));
        let more: Vec<_> = more.map(|it| format!(" (and {} more)", printable(it))).collect();
        let (time, more) = (clock(step), more.concat());
        writeln!(
            out,
            "  {DIM}{branch} {time:8}{DIM:#}  {BOLD}{stage:width$}{BOLD:#}  {edge}{more}"
        )?;
        if !about.is_empty() {
            writeln!(out, "  {DIM}{stem} {:8}  {:width$}  {about}{DIM:#}", "", "")?;
        }
    }
    Ok(())
}

/// The word that a script returns for it.
pub(crate) fn ruling(ruling: &Ruling) -> &'static str {
    match ruling {
        Ruling::Allow => "allow",
        Ruling::Report => "report",
        Ruling::Block => "block",
        Ruling::Redact(_) => "redact",
        Ruling::Route(Route::Redirect { .. }) => "redirect",
        Ruling::Route(Route::Relay(_)) => "replace",
    }
}

/// Writes the start of what a script has printed.
pub(crate) fn printed(out: &mut impl Write, output: &str) -> io::Result<()> {
    for line in output.lines().take(SHOWN_LINES) {
        writeln!(out, "  {DIM}printed:{DIM:#} {}", printable(line))?;
    }
    match output.lines().skip(SHOWN_LINES).count() {
        0 => Ok(()),
        more => {
            writeln!(out, "  {DIM}and {}; see `--format json`{DIM:#}", count(more, "more line"))
        }
    }
}

/// The step's time of day in UTC. A merged edge has that of its last use.
fn clock(step: &Fields) -> String {
    let time = ["ts", "last_ts"].iter().find_map(|key| step.get(*key)?.parse().ok());
    let time = time.and_then(|time| Timestamp::from_nanosecond(time).ok());
    time.map(|time| time.strftime("%H:%M:%S").to_string()).unwrap_or_default()
}
