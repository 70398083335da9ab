//! Picket's entries, whatever language the settings are in; start at [`Entry`].
//!
//! An entry is known by its `--installed-by` argument, not by its executable, which may have moved.
//! The argument also says what was [`Made`] to hold the entry, since an empty `"hooks": {}` that the
//! user wrote has to stay. Kept there, the fact survives the agent rewriting the file, and travels
//! with a file that is shared between machines.

use std::fmt;

use picket_event::words;
use serde::{Serialize, Serializer};
use serde_json::Value;

use super::{Launch, Settings};
use crate::setup::quote::{self, Words};
use crate::setup::{Call, Field, NAME, Shape};
use crate::{Hook, generated};

pub(super) const HOOKS: &str = "hooks";
pub(super) const VERSION: &str = "version";
const MARKER: &str = "--installed-by=picket";
const ENFORCE: &str = "--enforce";
/// Left to itself the agent would use `-Command`, which splits a path and turns exit code 2 into 1.
const RUN_FILE: [&str; 5] =
    ["-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-File"];

/// Something to add to a list in the settings.
pub(super) struct Entry {
    /// Those that lead to the list.
    pub(super) keys: Vec<&'static str>,
    pub(super) pairs: Pairs,
}

pub(super) type Pairs = Vec<(&'static str, Node)>;

/// A value whose keys stay in the order in which a person would write them.
pub(super) enum Node {
    Plain(Value),
    Object(Pairs),
    /// A list with one object in it.
    Only(Pairs),
}

words! {
    /// The outermost thing that was not there before an entry was installed.
    #[derive(Default)]
    pub(super) enum Made {
        #[default]
        Entry = "entry",
        /// The list for its event.
        Event = "event",
        Hooks = "hooks",
        /// The top-level object, in a file that had none.
        Root = "root",
        File = "file",
    }
}

/// What the `--installed-by` argument says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Marker {
    pub(super) made: Made,
    /// The `version` was added to settings that were there.
    pub(super) made_version: bool,
}

impl Marker {
    /// For a new entry in these settings, where `None` stands for no file and null for an empty one.
    pub(super) fn new(settings: Option<&Value>, shape: &Shape, hook: &Hook) -> Self {
        let Some(root) = settings.filter(|it| !it.is_null()) else {
            let made = if settings.is_some() { Made::Root } else { Made::File };
            return Self { made, made_version: false };
        };
        let keys = shape.keys(hook);
        let made = match (at(root, &keys), at(root, &keys[..keys.len() - 1])) {
            (Some(_), _) => Made::Entry,
            (None, Some(_)) => Made::Event,
            (None, None) => Made::Hooks,
        };
        Self { made, made_version: shape.version.is_some() && root.get(VERSION).is_none() }
    }

    /// That of an entry which is Picket's.
    pub(super) fn of(entry: &Value) -> Option<Self> {
        call(entry).words.iter().find_map(|word| Self::parse(word))
    }

    /// One that was written by hand may end at `picket`.
    pub(super) fn parse(argument: &str) -> Option<Self> {
        let mut parts = argument.split('+');
        parts.next().filter(|start| *start == MARKER)?;
        let made = parts.next().and_then(Made::parse).unwrap_or_default();
        Some(Self { made, made_version: parts.any(|part| part == VERSION) })
    }
}

impl fmt::Display for Marker {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let version = if self.made_version { "+version" } else { "" };
        write!(formatter, "{MARKER}+{}{version}", self.made)
    }
}

/// The value that these keys lead to.
pub(super) fn at<'v>(root: &'v Value, keys: &[&str]) -> Option<&'v Value> {
    keys.iter().try_fold(root, |value, key| value.get(key))
}

/// An entry's `command`.
pub(super) fn command(entry: &Value) -> &str {
    entry.get("action").unwrap_or(entry)["command"].as_str().unwrap_or_default()
}

/// The program and the arguments that an entry starts.
pub(super) fn call(entry: &Value) -> Words {
    let Some(arguments) = entry["args"].as_array() else { return quote::words(command(entry)) };
    let arguments = arguments.iter().filter_map(Value::as_str);
    let words = [command(entry)].into_iter().chain(arguments).map(Into::into).collect();
    Words { words, does_more: false }
}

/// How many entries in the settings are Picket's, under whatever event.
pub(super) fn count(value: &Value) -> usize {
    match value {
        Value::Object(_) if Marker::of(value).is_some() => 1,
        Value::Object(object) => object.values().map(count).sum(),
        Value::Array(list) => list.iter().map(count).sum(),
        _ => 0,
    }
}

/// Spells the entry for one hook.
pub(super) struct Speller<'a> {
    shape: &'a Shape,
    hook: &'a Hook,
    command: String,
    arguments: Option<Vec<String>>,
}

impl<'a> Speller<'a> {
    pub(super) fn new(
        settings: &Settings<'_>,
        shape: &'a Shape,
        hook: &'a Hook,
        launch: &Launch,
        marker: Marker,
    ) -> Self {
        let (executable, marker) = (launch.executable.to_string_lossy(), marker.to_string());
        let mut words = vec![&executable, hook.event(), "--agent", settings.owner().id, &marker];
        let baked = launch.arguments.iter().map(String::as_str);
        let is_obeyed = settings.owner().obeys(hook.phase);
        words.extend(baked.filter(|argument| is_obeyed || *argument != ENFORCE));
        let (command, arguments) = match shape.call {
            Call::Line => (quote::line(&words, &settings.machine), None),
            Call::Program => {
                (executable.to_string(), Some(words[1..].iter().map(ToString::to_string).collect()))
            }
            Call::Script => {
                let script = generated::wrapper_path(hook, settings.machine.os);
                let script = settings.machine.join(settings.folder(), &script);
                let script = script.to_string_lossy().into();
                if settings.is_windows() {
                    let options = RUN_FILE.into_iter().map(Into::into);
                    let arguments = options.chain([script, marker]).collect();
                    (quote::system_powershell(&settings.machine), Some(arguments))
                } else {
                    (script, Some(vec![marker]))
                }
            }
        };
        Self { shape, hook, command, arguments }
    }

    /// With its group around it, if it has one.
    pub(super) fn entry(&self) -> Entry {
        let mut pairs = self.pairs(self.shape.entry);
        if self.shape.is_grouped(self.hook) {
            let only = Node::Only(pairs);
            pairs = self.pairs(&[("matcher", Field::Matcher)]);
            pairs.push((HOOKS, only));
        }
        Entry { keys: self.shape.keys(self.hook), pairs }
    }

    fn pairs(&self, fields: &[(&'static str, Field)]) -> Pairs {
        fields.iter().filter_map(|(key, field)| Some((*key, self.node(*field)?))).collect()
    }

    pub(super) fn node(&self, field: Field) -> Option<Node> {
        let Self { hook, command, arguments, .. } = self;
        Some(Node::Plain(match field {
            Field::Text(text) => text.into(),
            Field::Flag(flag) => flag.into(),
            Field::Number(number) => number.into(),
            Field::Command => command.as_str().into(),
            Field::Arguments => arguments.clone()?.into(),
            Field::Seconds => hook.timeout_seconds.into(),
            Field::Milliseconds => (hook.timeout_seconds * 1000).into(),
            Field::Matcher => hook.matcher?.into(),
            Field::Event => hook.native.into(),
            Field::EventName => format!("{NAME}-{}", hook.native.to_lowercase()).into(),
            Field::Object(fields) => return Some(Node::Object(self.pairs(fields))),
        }))
    }

    /// Whether an entry does what this one would. A further key can make it conditional or send it
    /// to the background, so none is allowed. More time is, and so is other quoting.
    pub(super) fn is_like(&self, entry: &Value) -> bool {
        let wanted = serde_json::json!(Node::Object(self.pairs(self.shape.entry)));
        call(entry) == call(&wanted) && Self::has_fields(entry, self.shape.entry, &wanted)
    }

    fn has_fields(found: &Value, fields: &[(&str, Field)], wanted: &Value) -> bool {
        let mut keys = found.as_object().into_iter().flatten().map(|(key, _)| key);
        keys.all(|key| wanted.get(key).is_some())
            && fields.iter().all(|(key, field)| {
                let (found, wanted) = (&found[key], &wanted[key]);
                match field {
                    Field::Command => true,
                    Field::Seconds | Field::Milliseconds => found.as_u64() >= wanted.as_u64(),
                    Field::Object(fields) => Self::has_fields(found, fields, wanted),
                    _ => found == wanted,
                }
            })
    }
}

impl Serialize for Node {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Plain(value) => value.serialize(serializer),
            Self::Object(pairs) => Ordered(pairs).serialize(serializer),
            Self::Only(pairs) => [Ordered(pairs)].serialize(serializer),
        }
    }
}

/// Pairs as an object.
pub(super) struct Ordered<'a>(pub(super) &'a Pairs);

impl Serialize for Ordered<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, node)| (key, node)))
    }
}
