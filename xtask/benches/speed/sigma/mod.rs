//! Sigma rules and scripts, in hooks and in this process; start at [`measure`].

mod hooks;
mod matching;
mod peer;
mod rules;

use std::fs;
use std::path::PathBuf;

use clap::Args;
use fastrand::Rng;
use picket_rules::Rule;
use serde_json::Value;

use crate::Result;
use crate::commands::command;
use crate::figure::Figure;
use crate::sandbox::Sandbox;

const COMMANDS: usize = 10_000;

// Outside data, by absolute paths.
#[derive(Debug, Args)]
pub(crate) struct Inputs {
    /// Time the Sigma rules in this folder, not generated ones
    #[arg(long, value_name = "DIR")]
    sigma_rules: Option<PathBuf>,
    /// Time them on the `command` of each line of this JSON Lines file, not on generated ones
    #[arg(long, value_name = "FILE")]
    commands: Option<PathBuf>,
    /// Compare with the Sigma engine that this program drives; `docs/performance.md` says how
    #[arg(long, value_name = "PROGRAM")]
    sigma_peer: Option<PathBuf>,
}

pub(crate) fn measure(options: &Inputs, random: &mut Rng) -> Result<Vec<Figure>> {
    let sandbox = Sandbox::new()?;
    let folder = match &options.sigma_rules {
        Some(folder) => folder.clone(),
        None => rules::write(sandbox.rules(), random)?,
    };
    let mut problems = Vec::new();
    let rules: Vec<Rule> = picket_rules::list([&folder]).load_all(None, &mut problems).rules;
    if let Some(problem) = problems.first() {
        return Err(problem.to_string().into());
    }
    let commands = match &options.commands {
        Some(file) => commands_in(&fs::read_to_string(file)?)?,
        None => (0..COMMANDS).map(|_| command(random)).collect(),
    };
    if rules.is_empty() || commands.is_empty() {
        return Err("there is no rule or no command to time".into());
    }

    let mut figures = matching::measure(&rules, &commands, random)?;
    if let Some(program) = &options.sigma_peer {
        figures.push(peer::measure(program, &sandbox, &rules, &commands)?);
    }
    figures.extend(hooks::measure(&folder, &rules, &commands, random)?);
    Ok(figures)
}

fn commands_in(lines: &str) -> Result<Vec<String>> {
    let command = |line| {
        let mut record: Value = serde_json::from_str(line)?;
        Ok(serde_json::from_value(
            record.get_mut("command").ok_or("a line has no `command`")?.take(),
        )?)
    };
    lines.lines().filter(|line| !line.trim().is_empty()).map(command).collect()
}
