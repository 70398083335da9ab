//! Prints `docs/agents.md`, for `cargo xtask gen`.
//!
//! It is here because no lower crate knows of hooks, transcripts and telemetry at once.

use std::io::{self, Write};

use picket_agents::setup::{Os, Scope, Setup};
use picket_agents::{AGENTS, Agent};
use picket_sources::otlp;

fn main() -> io::Result<()> {
    let without_hooks = picket_sources::agents().into_iter().filter(|it| it.hooks.is_empty());
    let all: Vec<_> = AGENTS.iter().copied().chain(without_hooks).collect();
    let capabilities = "`--agent` | Through | Blocks | Asks | Stops prompts | Redacts results | Transcripts | Telemetry | Verified";
    let tables = [
        ("COVERAGE", table(capabilities, &all, coverage)),
        ("PLACES", table("User | On Windows, if it differs | Project", AGENTS, places)),
        ("VARIABLES", table("Folder", AGENTS, variables)),
        ("MANAGED", table("Linux | macOS | Windows", AGENTS, managed)),
        ("ACTIVATION", table("Step | For a project, first | Off switches", AGENTS, activation)),
    ];
    let mut out = io::stdout().lock();
    for line in include_str!("agents_page.md").replace("COUNT", &AGENTS.len().to_string()).lines() {
        let table = tables.iter().find(|(name, _)| *name == line);
        writeln!(out, "{}", table.map_or(line, |(_, table)| table))?;
    }
    Ok(())
}

/// An agent for which there are no `cells` has no row.
fn table(headings: &str, agents: &[&Agent], cells: fn(&Agent) -> Vec<String>) -> String {
    let rule = "---|".repeat(headings.split('|').count() + 1);
    let rows = agents.iter().map(|agent| (agent.display_name, cells(agent)));
    let rows = rows.filter(|(_, cells)| !cells.is_empty());
    let rows: Vec<_> =
        rows.map(|(name, it)| format!("| {name} | {} |\n", it.join(" | "))).collect();
    format!("| Agent | {headings} |\n|{rule}\n{}", rows.concat())
}

fn coverage(agent: &Agent) -> Vec<String> {
    let yes = |is_so: bool| if is_so { "yes" } else { "no" }.into();
    let through = match agent.hooks {
        [] => "nothing live".into(),
        _ if agent.setup.is_plugin() => format!("[plugin]({})", agent.documentation),
        _ => format!("[hooks]({})", agent.documentation),
    };
    vec![
        code([agent.id]),
        through,
        yes(agent.hooks.iter().any(|hook| hook.phase.can_block())),
        yes(agent.can_ask),
        yes(agent.stops_prompts),
        yes(agent.replacer.is_some()),
        yes(picket_sources::has_parser(agent)),
        yes(otlp::understands(agent.source_agent)),
        agent.verified_with.unwrap_or("docs").into(),
    ]
}

fn places(Agent { setup, .. }: &Agent) -> Vec<String> {
    let [unix, windows] = [Os::Linux, Os::Windows].map(|os| setup.usual_path(Scope::User, os));
    let windows = windows.filter(|path| Some(path.replace('\\', "/")) != unix);
    vec![code(unix), code(windows), code(setup.project)]
}

fn variables(Agent { setup, .. }: &Agent) -> Vec<String> {
    let moved: Vec<_> =
        setup.folder.on(Os::Linux).iter().filter(|it| it.starts_with('$')).collect();
    if moved.is_empty() { Vec::new() } else { vec![code(moved)] }
}

fn managed(Agent { setup, .. }: &Agent) -> Vec<String> {
    Os::ALL.iter().filter_map(|os| Some(code([setup.usual_path(Scope::Managed, *os)?]))).collect()
}

fn activation(agent: &Agent) -> Vec<String> {
    let Setup { activation, project_activation, switches, off_variable, .. } = agent.setup;
    let mut names: Vec<_> = switches.iter().map(|switch| switch.keys.join(".")).collect();
    names.extend(off_variable.map(|name| format!("${name}")));
    names.dedup();
    vec![(*activation).into(), project_activation.unwrap_or_default().into(), code(names)]
}

fn code(texts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    texts.into_iter().map(|it| format!("`{}`", it.as_ref())).collect::<Vec<_>>().join(", ")
}
