//! Scripts for the agents that start a file and give it no arguments; start at [`event_scripts`].

use super::{File, IN_SCRIPT, WARNING, inert_json, stamp};
use crate::install::Launch;
use crate::setup::{Os, quote};
use crate::{Agent, Hook};

/// What a script does around the call, for which `{call}` stands.
struct Template {
    posix: &'static str,
    powershell: &'static str,
}

/// Cline reads the reply, and has to get one whatever happens.
const RELAY: Template =
    Template { posix: include_str!("sh/relay.sh"), powershell: include_str!("sh/relay.ps1") };
/// Auggie goes by the exit code, and gives what is printed to the model.
const WRAPPER: Template =
    Template { posix: include_str!("sh/wrapper.sh"), powershell: include_str!("sh/wrapper.ps1") };
/// Starts the hook. Windows PowerShell's own `&` would misquote arguments and recode the streams.
const START: &str = include_str!("sh/start.ps1");

/// A script for each event, which is named after it.
pub(super) fn event_scripts(agent: &Agent, launch: &Launch, os: Os) -> Vec<File> {
    let file = |hook: &Hook| File {
        path: [hook.native, if os == Os::Windows { ".ps1" } else { "" }].concat(),
        text: RELAY.fill(agent, hook, launch, os),
        executable: true,
    };
    agent.hooks.iter().map(file).collect()
}

/// A script for each entry of the settings to name.
pub(super) fn wrappers(agent: &Agent, launch: &Launch, os: Os) -> Vec<File> {
    let file = |hook: &Hook| File {
        path: wrapper_path(hook, os),
        text: WRAPPER.fill(agent, hook, launch, os),
        executable: true,
    };
    agent.hooks.iter().map(file).collect()
}

/// The script of a hook, from the folder of the settings. An entry that names it has no arguments,
/// so the name says who installed it.
pub fn wrapper_path(hook: &Hook, os: Os) -> String {
    let event = hook.phase.as_str().replace('-', "_");
    format!(
        "hooks/picket--installed-by=picket-{event}.{}",
        if os == Os::Windows { "ps1" } else { "sh" }
    )
}

impl Template {
    fn fill(&self, agent: &Agent, hook: &Hook, launch: &Launch, os: Os) -> String {
        let executable = launch.executable.to_string_lossy();
        let flags = launch.arguments.iter().map(String::as_str);
        let flags = flags.filter(|flag| agent.obeys(hook.phase) || *flag != "--enforce");
        let words = [hook.phase.as_str(), "--agent", agent.id].into_iter().chain(flags);
        let header = format!("{IN_SCRIPT}{}\n# {WARNING}\n", stamp(agent, launch));
        if os == Os::Windows {
            let line = words.map(windows_word).collect::<Vec<_>>().join(" ");
            let call = inert_json(&[&*executable, &line]);
            [header, START.replacen("{call}", &call, 1), self.powershell.into()].concat()
        } else {
            let call: Vec<_> = [&*executable].into_iter().chain(words).map(quote::posix).collect();
            format!("#!/bin/sh\n{header}{}", self.posix.replacen("{call}", &call.join(" "), 1))
        }
    }
}

/// A word of a Windows command line, in which backslashes are special only before a quote.
fn windows_word(word: &str) -> String {
    let doubled = |piece: &str| [piece, &piece[piece.trim_end_matches('\\').len()..]].concat();
    format!("\"{}\"", word.split('"').map(doubled).collect::<Vec<_>>().join("\\\""))
}
