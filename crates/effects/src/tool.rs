//! The effects of a file, web or MCP tool; start at [`describe`].
//!
//! An adapter has already told a known tool's type and target. An MCP server names its own tools, so
//! there the first verb of the name says what is done, and the arguments' names say to what.

use std::collections::BTreeMap;
use std::sync::Arc;

use picket_event::{Event, EventType};
use picket_shell::Dialect;
use serde_json::value::RawValue;

use crate::run::Run;
use crate::value::{Arg, HOME, Stream, quoted};
use crate::world::World;
use crate::{Call, Effect, Kind};

/// What a tool does, going by its name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Verb {
    Read,
    Search,
    /// It gives names or details, and no content.
    List,
    Write,
    Append,
    Edit,
    Delete,
    Move,
    Copy,
    Execute,
    Send,
}

const VERBS: &[(&str, Verb)] = &[
    ("read get view open cat head tail fetch download", Verb::Read),
    ("grep search", Verb::Search),
    ("list ls glob find stat info tree", Verb::List),
    ("write create save put", Verb::Write),
    ("append", Verb::Append),
    ("edit multiedit replace patch insert update modify", Verb::Edit),
    ("delete remove rm rmdir unlink", Verb::Delete),
    ("move mv rename", Verb::Move),
    ("copy cp", Verb::Copy),
    ("run exec execute start shell bash terminal", Verb::Execute),
    ("send upload share publish mail email post reply forward", Verb::Send),
];

// Arguments' names, in lower case and without underscores.
const PATHS: &str = "path paths filepath filepaths file files filename directory relativepath";
const SOURCES: &str = "source sourcepath src from oldpath";
const DESTINATIONS: &str = "destination destinationpath dest dst target to newpath";
const COMMANDS: &str = "command cmd commandline";
const URLS: &str = "url uri endpoint";
const EDITS: &str = "edits oldstring oldstr oldtext";
const BODIES: &str = "body data payload json";
/// With one of these, a path is a service's and not this machine's.
const ELSEWHERE: &str = "owner repo repository projectid bucket driveid";

/// No shell reads a tool's path, but some tools expand these at its start.
const HOMES: &[&str] = &["~", "$HOME", "${HOME}", "%USERPROFILE%", "$env:USERPROFILE"];

/// Lists the effects of an event that has no command.
pub(crate) fn describe(world: &mut World<'_>, event: &Event<'_>) {
    let name = if event.mcp_tool.is_empty() { &event.tool_name } else { &event.mcp_tool };
    let program = if event.tool_name.is_empty() { name } else { &event.tool_name };
    let run =
        &mut Run::new(world, Arc::new(Call { program: program.to_string(), ..Call::default() }));
    let verb = verb(name);
    let file = match (event.event_type, verb) {
        (EventType::FileRead, Some(verb @ (Verb::Search | Verb::List)))
        | (EventType::FileWrite, Some(verb @ (Verb::Append | Verb::Edit))) => verb,
        (EventType::FileRead, _) => Verb::Read,
        (EventType::FileWrite, None) if Arguments::of(&event.tool_input.text).has(EDITS) => {
            Verb::Edit
        }
        (EventType::FileWrite, _) => Verb::Write,
        (EventType::FileDelete, _) => Verb::Delete,
        _ => return call(run, event, verb),
    };
    let path = path(run.world, &event.file_path);
    touch(run, file, &path);
}

/// Moves to the folder that a tool is asked to run its command in, if one is named.
pub(crate) fn enter(world: &mut World<'_>, folder: &str) {
    if !folder.is_empty() {
        let folder = path(world, folder);
        world.change_folder(folder.text, Dialect::Posix);
    }
}

/// A tool whose arguments no adapter knows.
fn call(run: &mut Run<'_, '_>, event: &Event<'_>, verb: Option<Verb>) {
    let is_mcp = !event.mcp_tool.is_empty();
    let arguments = Arguments::of(if is_mcp { &event.tool_input.text } else { "" });
    if let Some(verb) = verb.filter(|_| !arguments.has(ELSEWHERE)) {
        files(run, verb, &arguments, &event.file_path);
    }
    let mut urls = arguments.texts(URLS);
    urls.retain(|url| url.contains("://") && *url != event.url);
    urls.extend((!event.url.is_empty()).then(|| event.url.to_string()));
    let urls: Vec<_> = urls.iter().map(|url| word(run.world, url)).collect();
    let sends = is_mcp && verb == Some(Verb::Send);
    run.requests(&Vec::from_iter(&urls), sends || arguments.has(BODIES));
    if sends && urls.is_empty() {
        let effect = run.effect(Kind::Send, &Arg::default());
        run.record(Effect { name: event.mcp_server.to_string(), remote: true, ..effect });
    }
}

fn files(run: &mut Run<'_, '_>, verb: Verb, arguments: &Arguments<'_>, known: &str) {
    let mut paths = arguments.texts(PATHS);
    paths.extend((paths.is_empty() && !known.is_empty()).then(|| known.into()));
    match verb {
        Verb::Execute => {
            for folder in arguments.texts("cwd workdir workingdirectory") {
                enter(run.world, &folder);
            }
            for command in arguments.scripts() {
                let script = word(run.world, &command);
                run.world.earn(&(0..command.len()));
                run.world.script(&script, Dialect::of(&command, ""), Stream::default());
            }
        }
        Verb::Move | Verb::Copy => {
            paths.extend(arguments.texts(SOURCES));
            let sources: Vec<_> = paths.iter().map(|text| path(run.world, text)).collect();
            if let Some(target) = arguments.texts(DESTINATIONS).first() {
                run.recursive = true;
                run.transfer(&sources, &path(run.world, target), false, verb == Verb::Move);
            }
        }
        _ => {
            let is_folder = run.call.program.to_ascii_lowercase().contains("dir");
            run.recursive = verb == Verb::Delete && (is_folder || arguments.has("recursive"));
            for text in &paths {
                touch(run, verb, &path(run.world, text));
            }
        }
    }
}

fn touch<'t>(run: &mut Run<'_, 't>, verb: Verb, path: &Arg<'t>) {
    run.recursive |= verb == Verb::Search;
    match verb {
        Verb::Read | Verb::Search | Verb::Send => _ = run.read(path),
        Verb::Write => run.write(path),
        Verb::Append => run.append(path),
        Verb::Edit => run.edit(path),
        Verb::Delete => run.delete(path),
        Verb::List | Verb::Move | Verb::Copy | Verb::Execute => {}
    }
}

/// The first verb in a name such as `slack_post_message` or `readFile`, so that `get_post` gets.
/// A tool that gets a list or information reads no file.
fn verb(name: &str) -> Option<Verb> {
    let mut spaced = String::with_capacity(name.len() + 4);
    for (char, before) in name.chars().zip(std::iter::once(' ').chain(name.chars())) {
        spaced.extend((char.is_uppercase() && before.is_lowercase()).then_some(' '));
        spaced.push(char.to_ascii_lowercase());
    }
    let mut verbs = spaced.split(|char: char| !char.is_alphanumeric()).filter_map(|word| {
        VERBS.iter().find(|(words, _)| words.split(' ').any(|it| it == word)).map(|row| row.1)
    });
    match (verbs.next(), verbs.next()) {
        (Some(Verb::Read), Some(Verb::List)) => Some(Verb::List),
        (first, _) => first,
    }
}

fn word<'t>(world: &World<'t>, text: &str) -> Arg<'t> {
    Arg::new(world.literal(text), 0..0)
}

fn path<'t>(world: &World<'t>, text: &str) -> Arg<'t> {
    let below_home = HOMES.iter().filter_map(|home| text.strip_prefix(home));
    match below_home.into_iter().find(|rest| rest.is_empty() || rest.starts_with(['/', '\\'])) {
        Some(rest) => {
            let rest = world.literal(&rest.replace('\\', "/"));
            Arg::new(world.concat(&[HOME, rest]), 0..0)
        }
        None => word(world, text),
    }
}

/// The members of a tool's input. Their values are parsed only when they are asked for.
struct Arguments<'a>(BTreeMap<String, &'a RawValue>);

impl<'a> Arguments<'a> {
    fn of(input: &'a str) -> Self {
        let members: BTreeMap<String, _> = serde_json::from_str(input).unwrap_or_default();
        let plain = |(name, value): (String, _)| (name.replace('_', "").to_lowercase(), value);
        Self(members.into_iter().map(plain).collect())
    }

    fn values(&self, names: &str) -> impl Iterator<Item = &'a str> {
        names.split(' ').filter_map(|name| Some(self.0.get(name)?.get()))
    }

    fn has(&self, names: &str) -> bool {
        self.values(names).any(|value| !matches!(value, "null" | "false" | "\"\""))
    }

    /// The strings under these names, whether alone or in a list.
    fn texts(&self, names: &str) -> Vec<String> {
        let texts = |value| match serde_json::from_str(value) {
            Ok(text) => vec![text],
            Err(_) => serde_json::from_str(value).unwrap_or_default(),
        };
        self.values(names).flat_map(texts).collect()
    }

    /// Each command with the arguments that are beside it. A list that does not start with a
    /// program's name is several commands.
    fn scripts(&self) -> Vec<String> {
        let rest: String =
            self.values("args arguments").map(|it| [" ", &line(it)].concat()).collect();
        let scripts = |value| match serde_json::from_str::<Vec<String>>(value) {
            Ok(list) if list.first().is_some_and(|it| it.contains(char::is_whitespace)) => list,
            _ => vec![line(value) + &rest],
        };
        self.values(COMMANDS).flat_map(scripts).collect()
    }
}

/// A string, or a list of words as a script. Some servers hand those to a shell, so a word such as
/// `~` or `&&` is not quoted.
fn line(json: &str) -> String {
    let is_special = |it: char| it.is_whitespace() || "'\"\\#()".contains(it);
    let spelt =
        |it: String| if it.is_empty() || it.contains(is_special) { quoted(&it) } else { it };
    serde_json::from_str(json).unwrap_or_else(|_| {
        let words: Vec<String> = serde_json::from_str(json).unwrap_or_default();
        words.into_iter().map(spelt).collect::<Vec<_>>().join(" ")
    })
}
