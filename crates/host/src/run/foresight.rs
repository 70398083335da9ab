//! What an action said that it would do, so that doing it is not found again; start at [`Foresight`].
//!
//! The later event is judged all the same. Only the rules that have matched already keep quiet, since
//! the hook may have other rules, and a script does more than its command shows.

use picket_effects::{Effect, Kind};
use picket_engine::{Match, Outcome, Verdict};
use picket_event::Event;
use serde::{Deserialize, Serialize};

/// An action with more effects is foreseen only in part.
const MAX_EFFECTS: usize = 256;
/// How much of a command is looked for among a shell's arguments.
const COMMAND_BYTES: usize = 4 << 10;

/// A tool call, or the start of a program, that has been judged and let through.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Foresight {
    /// Without its quotes, which an agent changes when it wraps it.
    command: String,
    /// The words of each program that it starts.
    starts: Vec<Vec<String>>,
    files: Vec<File>,
    hosts: Vec<String>,
    /// The rules that have matched it, and whether somebody has let it past each.
    rules: Vec<(String, bool)>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct File {
    path: String,
    /// It stands for every path that starts so.
    is_start: bool,
    is_changed: bool,
}

/// How much of an event has been foreseen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cover {
    None,
    /// The program, but with other words: the shell has filled something in.
    Program,
    Whole,
}

impl Foresight {
    pub fn of(events: &[Event<'_>], verdict: &Verdict<'_>, is_enforced: bool) -> Self {
        let rules = verdict.matches.iter().map(|found| {
            let is_approved = found.outcome() == Outcome::Ask || found.is_let_through();
            (found.rule.id().into(), is_enforced && is_approved)
        });
        let mut foresight = Self { rules: rules.collect(), ..Self::default() };
        for event in events.iter().take(MAX_EFFECTS) {
            let effects = picket_effects::effects(event.as_command().as_ref().unwrap_or(event));
            effects.effects.iter().take(MAX_EFFECTS).for_each(|effect| foresight.add(effect));
        }
        let command = events.first().map_or("", |event| &event.command);
        foresight.command = unquoted(&command[..command.floor_char_boundary(COMMAND_BYTES)]);
        foresight
    }

    /// How closely a program with these words is this action, or part of it. The longer of two
    /// commands fits better, as `ls` is in many another.
    pub fn fit(&self, words: &[String]) -> Option<usize> {
        let carries =
            |word: &String| !self.command.is_empty() && unquoted(word).contains(&self.command);
        let is_shell = words.iter().any(|word| word.starts_with('-') && word.contains('c'));
        let fits =
            is_shell && words.iter().skip(1).any(carries) || self.start(words) == Cover::Whole;
        fits.then_some(self.command.len())
    }

    /// For the start of a program.
    pub fn start(&self, words: &[String]) -> Cover {
        let Some((program, arguments)) = words.split_first() else { return Cover::None };
        let starts = self.starts.iter().filter_map(|start| start.split_first());
        let same = starts.filter(|(own, _)| name(own) == name(program));
        let covers =
            same.map(|(_, own)| if own == arguments { Cover::Whole } else { Cover::Program });
        covers.max().unwrap_or(Cover::None)
    }

    /// Whether one of them has foreseen this use of a file or of a host.
    pub fn any_covers<'f>(all: impl Iterator<Item = &'f Self>, event: &Event<'_>) -> bool {
        let mut all = all.filter(|it| !it.files.is_empty() || !it.hosts.is_empty()).peekable();
        let effects = all.peek().map(|_| picket_effects::effects(event)).unwrap_or_default();
        let Some(Effect { path, host, kind, .. }) = effects.effects.first().map(|it| &**it) else {
            return false;
        };
        let is_it = |file: &File| {
            (file.is_changed || *kind == Kind::Read)
                && (*path == file.path || file.is_start && path.starts_with(&file.path))
        };
        all.any(|it| it.hosts.contains(host) || !path.is_empty() && it.files.iter().any(is_it))
    }

    /// Whether a match of what it covers is no news. A block is, if the rule could only report before.
    pub fn excuses(&self, found: &Match<'_>) -> bool {
        let stops = found.outcome() >= Outcome::Ask;
        self.rules.iter().any(|(id, is_approved)| id == found.rule.id() && (*is_approved || !stops))
    }

    fn add(&mut self, effect: &Effect) {
        match effect.kind {
            Kind::Exec => self.starts.push(effect.call.argv.clone()),
            Kind::Fetch | Kind::Send if !effect.host.is_empty() => {
                self.hosts.push(effect.host.clone());
            }
            Kind::Read | Kind::Write | Kind::Delete => {
                let is_changed = effect.kind != Kind::Read;
                let mut add = |path, is_start| self.files.push(File { path, is_start, is_changed });
                match effect.path.split_once(['*', '?', '[']) {
                    Some((start, _)) => add(start.into(), true),
                    None => add(effect.path.clone(), false),
                }
                if effect.recursive {
                    add([&effect.path, "/"].concat(), true);
                }
            }
            _ => {}
        }
    }
}

fn name(program: &str) -> &str {
    program.rsplit('/').next().unwrap_or(program)
}

fn unquoted(text: &str) -> String {
    text.replace(['\'', '"', '\\'], "")
}
