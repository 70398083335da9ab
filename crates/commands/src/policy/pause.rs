//! `picket pause` and `picket resume`; start at [`pause`].

use std::io::{self, Write};
use std::time::Duration;

use picket_host::Places;

use super::grants::{edit, end};
use super::{note, shown_time};
use crate::{Error, terminal};

const LONGEST_PAUSE: Duration = Duration::from_hours(24);

/// Keeps hooks from blocking and asking for a while. They go on recording.
pub fn pause(length: Duration, yes: bool) -> Result<(), Error> {
    let until = end(length, LONGEST_PAUSE)?;
    let time = shown_time(until);
    terminal::confirm(&format!("Let every action through until {time}?"), yes)?;
    edit(true, |grants| grants.paused_until = Some(until))?;
    note("paused", &format!("paused until {time}"))?;
    let mut out = io::stdout();
    writeln!(
        out,
        "Paused until {time}. Findings are still recorded; `picket resume` ends it now."
    )?;
    if let Some(policy) = Places::here().system_policy() {
        writeln!(out, "The system policy, {}, stays in force.", policy.display())?;
    }
    if Places::here().fleet_policy().is_some_and(|policy| policy.exists()) {
        writeln!(out, "The fleet's policy stays in force.")?;
    }
    Ok(())
}

pub fn resume() -> Result<(), Error> {
    let mut ended = None;
    edit(false, |grants| ended = grants.paused_until.take())?;
    if ended.is_none() {
        return Ok(writeln!(io::stdout(), "Picket is not paused.")?);
    }
    note("resumed", "resumed")?;
    Ok(writeln!(io::stdout(), "Resumed.")?)
}
