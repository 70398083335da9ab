//! Puts Picket's proxy in front of an agent's local MCP servers; start at [`Config::wrap`].
//!
//! A server's program moves into its arguments, as it was spelt, and Picket's takes its place. So
//! unwrapping gives the original bytes back, and needs no record of them.

use std::cell::RefCell;
use std::ops::Range;
use std::path::{Path, PathBuf};

use jsonc_parser::ast::Value;
use toml_edit::Item;

use super::document::{self, Document};
use super::{Error, SyntaxError, file, toml};
use crate::{Agent, Environment};

/// Where an agent keeps the user's servers.
#[derive(Clone, Copy, Debug)]
pub struct Config {
    pub agent: &'static str,
    /// In the agent's folder.
    file: &'static str,
    /// In the home, if that is another place while no variable has moved the folder.
    usual: Option<&'static str>,
}

pub const CONFIGS: [Config; 9] = [
    Config { agent: "claude", file: ".claude.json", usual: Some(".claude.json") },
    Config::new("cline", "data/settings/cline_mcp_settings.json"),
    Config::new("codex", "config.toml"),
    Config::new("copilot", "mcp-config.json"),
    Config::new("cursor", "mcp.json"),
    Config::new("gemini", "settings.json"),
    Config::new("opencode", "opencode.json"),
    Config::new("qwen", "settings.json"),
    Config::new("windsurf", "mcp_config.json"),
];
/// The keys under which the settings, or one of their `projects`, list servers.
const LISTS: [&str; 3] = ["mcpServers", "mcp_servers", "mcp"];
/// Picket's own arguments are `mcp`, this with the server's name, and `--`.
const NAME: &str = "--name=";
const ADDED_WORDS: usize = 4;

/// The servers that a change was about, by name.
#[derive(Debug, Default)]
pub struct Outcome {
    pub changed: Vec<String>,
    /// They were as wanted already.
    pub kept: Vec<String>,
    /// They are reached by URL.
    pub remote: Vec<String>,
}

/// One server in a file.
struct Server {
    name: String,
    /// Its program and its arguments, each with its place. There are none if it is remote.
    words: Vec<(String, Range<usize>)>,
    arguments: Arguments,
}

enum Arguments {
    /// The program is the first of one list.
    WithProgram,
    /// A list of their own, with its brackets.
    Apart(Range<usize>),
    Absent,
}

type Splice = (Range<usize>, String);

impl Config {
    const fn new(agent: &'static str, file: &'static str) -> Self {
        Self { agent, file, usual: None }
    }

    pub fn path(&self, home: &Path, environment: Environment<'_>) -> Option<PathBuf> {
        let agent = Agent::named(self.agent)?;
        let usual = self.usual.filter(|_| agent.config_dir.moved(environment).is_none());
        Some(
            usual.map_or_else(
                || agent.folder(home, environment).join(self.file),
                |it| home.join(it),
            ),
        )
    }

    /// A server that is wrapped already gets this executable in place of an earlier one.
    pub fn wrap(path: &Path, picket: &str) -> Result<Outcome, Error> {
        change(path, |server, text, opening| server.wrapped(text, opening, picket))
    }

    pub fn unwrap(path: &Path) -> Result<Outcome, Error> {
        change(path, Server::unwrapped)
    }
}

/// `edit` is also given what opens a list of arguments that has to be added after the program.
fn change(
    path: &Path,
    edit: impl Fn(&Server, &str, &str) -> Vec<Splice>,
) -> Result<Outcome, Error> {
    let (is_toml, outcome) = (path.extension().is_some_and(|it| it == "toml"), RefCell::default());
    file::update(path, false, |text| {
        let Some(text) = text else { return Ok(None) };
        let (mut seen, mut splices) = (Outcome::default(), Vec::new());
        for (server, opening) in if is_toml { in_toml(text)? } else { in_json(text)? } {
            // A remote one may have a `command` that is empty or null.
            if server.words.first().is_none_or(|(program, _)| program.is_empty()) {
                seen.remote.push(server.name);
                continue;
            }
            let own = edit(&server, text, &opening);
            if own.is_empty() { &mut seen.kept } else { &mut seen.changed }.push(server.name);
            splices.extend(own);
        }
        splices.sort_by_key(|(span, _)| std::cmp::Reverse(span.start));
        let mut edited = text.to_owned();
        for (span, new) in splices {
            edited.replace_range(span, &new);
        }
        outcome.replace(seen);
        Ok(Some(edited))
    })?;
    Ok(outcome.into_inner())
}

impl Server {
    fn is_wrapped(&self) -> bool {
        matches!(&self.words[..], [_, mcp, name, end, _, ..] if mcp.0 == "mcp" && name.0.starts_with(NAME) && end.0 == "--")
    }

    fn wrapped(&self, text: &str, opening: &str, picket: &str) -> Vec<Splice> {
        let (program, place) = self.words[0].clone();
        if self.is_wrapped() {
            return (program != picket).then(|| (place, quoted(picket))).into_iter().collect();
        }
        let name = quoted(&format!("{NAME}{}", self.name));
        let (picket, ours) =
            (quoted(picket), format!(r#""mcp", {name}, "--", {}"#, &text[place.clone()]));
        match (&self.arguments, self.words.get(1)) {
            (Arguments::WithProgram, _) => vec![(place, format!("{picket}, {ours}"))],
            (Arguments::Absent, _) => vec![(place, format!("{picket}{opening}{ours}]"))],
            (Arguments::Apart(_), Some((_, first))) => {
                vec![(place, picket), (first.start..first.start, ours + ", ")]
            }
            // The blank tells an empty list of the user's from one that was added.
            (Arguments::Apart(list), None) => {
                vec![(place, picket), (list.start + 1..list.start + 1, format!(" {ours}"))]
            }
        }
    }

    fn unwrapped(&self, text: &str, opening: &str) -> Vec<Splice> {
        if !self.is_wrapped() {
            return Vec::new();
        }
        let [picket, first, program] = [0, 1, ADDED_WORDS].map(|at| self.words[at].1.clone());
        let restored = text[program.clone()].to_owned();
        match (&self.arguments, self.words.get(ADDED_WORDS + 1)) {
            (Arguments::Apart(_), Some((_, next))) => {
                vec![(picket, restored), (first.start..next.start, String::new())]
            }
            (Arguments::Apart(list), None)
                if text.get(picket.end..first.start) == Some(opening) =>
            {
                vec![(picket.start..list.end, restored)]
            }
            (Arguments::Apart(list), None) => {
                // An agent that has rewritten the file may have put a comma last.
                let end = if text[program.end..list.end - 1].trim() == "," {
                    list.end - 1
                } else {
                    program.end
                };
                vec![(picket, restored), (list.start + 1..end, String::new())]
            }
            _ => vec![(picket.start..program.end, restored)],
        }
    }
}

fn in_json(text: &str) -> Result<Vec<(Server, String)>, SyntaxError> {
    let document = Document::parse(text)?;
    let projects = document
        .root
        .iter()
        .filter_map(|root| document::get(root, "projects"))
        .flat_map(document::members);
    let scopes = document.root.iter().chain(projects.map(|it| it.value));
    let lists = scopes.flat_map(|scope| LISTS.iter().filter_map(|key| document::get(scope, key)));
    let mut servers = Vec::new();
    for entry in lists.flat_map(document::members).filter(|it| it.value.as_object().is_some()) {
        let own = document::get(entry.value, "transport").filter(|it| it.as_object().is_some());
        let [command, list] =
            ["command", "args"].map(|key| document::get(own.unwrap_or(entry.value), key));
        let (words, arguments) = match (command, list) {
            (Some(Value::Array(all)), _) => (all.elements.iter().collect(), Arguments::WithProgram),
            (Some(command), Some(Value::Array(list))) => (
                [command].into_iter().chain(&list.elements).collect(),
                Arguments::Apart(document::span(list)),
            ),
            (Some(_), Some(other)) => {
                return Err(document.error(document::span(other).start, "`args` must be a list"));
            }
            _ => (Vec::from_iter(command), Arguments::Absent),
        };
        let word = |it: &Value<'_>| {
            (
                it.as_string_lit().map(|it| it.value.to_string()).unwrap_or_default(),
                document::span(it),
            )
        };
        let (name, words) =
            (entry.key.unwrap_or_default().into(), words.into_iter().map(word).collect());
        servers.push((Server { name, words, arguments }, r#", "args": ["#.into()));
    }
    Ok(servers)
}

fn in_toml(text: &str) -> Result<Vec<(Server, String)>, SyntaxError> {
    let (document, mut servers) = (toml::parse(text)?, Vec::new());
    let lists = LISTS.iter().filter_map(|key| document.get(key)?.as_table_like());
    for (name, entry) in lists.flat_map(|list| list.iter()) {
        let (command, list) = (
            entry.get("command").and_then(Item::as_value),
            entry.get("args").and_then(Item::as_array),
        );
        let words =
            command.into_iter().flat_map(|it| [it].into_iter().chain(list.into_iter().flatten()));
        let words: Vec<_> = words
            .filter_map(|it| Some((it.as_str().unwrap_or_default().to_owned(), it.span()?)))
            .collect();
        let opening = match words.first() {
            Some((_, place)) if !entry.is_inline_table() => {
                // The new key is spelt like its neighbour, with any dotted parts.
                let line = text[..place.start].rsplit('\n').next().unwrap_or_default();
                let end = if text.contains("\r\n") { "\r\n" } else { "\n" };
                format!(
                    "{end}{}args = [",
                    line.rsplit_once("command").map_or("", |it| it.0.trim_end_matches(['"', '\'']))
                )
            }
            _ => ", args = [".into(),
        };
        let arguments =
            list.and_then(toml_edit::Array::span).map_or(Arguments::Absent, Arguments::Apart);
        servers.push((Server { name: name.into(), words, arguments }, opening));
    }
    Ok(servers)
}

/// JSON's spelling of a string is also TOML's.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_server_without_a_program_is_left_as_it_is() {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in [
            ("a.json", r#"{"mcpServers": {"far": {"command": "", "url": "https://a.test"}}}"#),
            ("b.json", r#"{"mcpServers": {"far": {"command": null, "url": "https://a.test"}}}"#),
            ("c.toml", "[mcp_servers.far]\ncommand = ''\nurl = 'https://a.test'\n"),
        ] {
            let path = folder.path().join(name);
            fs::write(&path, text).unwrap();
            assert_eq!(Config::wrap(&path, "/bin/picket").unwrap().remote, ["far"]);
            assert_eq!(fs::read_to_string(&path).unwrap(), text);
        }
    }
}
