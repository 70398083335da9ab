//! The `effects` view as rules see it; start at [`Effect`].

use std::sync::Arc;

use picket_event::{EventType, EventTypes, SourceType, words};
use picket_shell::{Diagnostic, Span};

use crate::Call;

/// Everything that one event would do.
#[derive(Debug, Default)]
pub struct Effects {
    /// In the order in which they would happen, so each comes after those that feed it.
    pub effects: Vec<Arc<Effect>>,
    /// Why the list may be incomplete.
    pub diagnostics: Vec<Diagnostic>,
}

/// One thing that would be done. Text that does not apply to its kind is empty.
#[derive(Debug, Default)]
pub struct Effect {
    pub kind: Kind,
    /// Resolved as text, with `/` as its separator and `~` for the home folder. What is unknown
    /// until run time stays as it was written.
    pub path: String,
    pub place: Place,
    pub url: String,
    /// In lower case, and an address in its usual spelling.
    pub host: String,
    /// Whether a network effect leaves the machine.
    pub remote: bool,
    /// Whether it takes in everything below `path`.
    pub recursive: bool,
    /// Whether its target depends on nothing that is unknown until run time.
    pub certain: bool,
    /// The variable or the process that it is about.
    pub name: String,
    /// What its [`Kind`] says.
    pub value: String,
    /// The effects whose data reaches this one, however many steps away.
    pub fed_by: Vec<Arc<Effect>>,
    /// The program, or the tool, that would do it.
    pub call: Arc<Call>,
    pub statement_id: u32,
    /// The bytes of `event.command` that name its target, or else its program.
    pub span: Span,
}

words! {
    /// What an effect does.
    #[derive(Default)]
    pub enum Kind {
        /// Starts a program, a builtin or a cmdlet. Every call in a command has one.
        #[default]
        Exec = "exec",
        /// Takes in a file's content.
        Read = "read",
        /// Creates or changes a file, or overwrites a device. `value` is `append`, `edit` or
        /// `replace`.
        Write = "write",
        /// `value` is `move` if the file lives on elsewhere, and `empty` if only an empty folder
        /// would go.
        Delete = "delete",
        /// Changes who may use a file. `value` is the mode, owner or grant as written.
        Access = "access",
        /// Executes code that it is given, in a file, an argument or its input. `value` is the
        /// language.
        Run = "run",
        /// Brings data in from a network address.
        Fetch = "fetch",
        /// Hands data or credentials to a network address.
        Send = "send",
        /// Signals the processes that `name` picks: an id, a pattern, or `*` for all. `value` is the
        /// signal's name.
        Kill = "kill",
        /// Starts processes without end.
        Flood = "flood",
        /// Puts out the value of the variable `name`, or `*` for all. `value` is `print` if
        /// the agent sees it, `send` if it goes to a network address, and otherwise `pass`.
        GetVariable = "get_variable",
        /// Gives the variable `name` a `value`, or unsets it.
        SetVariable = "set_variable",
        /// Asks a store for a secret. `name` is `manager` for an application's, `keychain` for a
        /// person's and `login` for the program's own. `value` is `print` or `pass`.
        GetSecret = "get_secret",
        /// Removes something that is not a file, and that `name` may name. `value` says what sort
        /// of thing, such as `table`, `volume` or `cloud`.
        Destroy = "destroy",
    }
}

words! {
    /// Where a path is.
    #[derive(Default)]
    pub enum Place {
        /// The top of a file system or a drive.
        Root = "root",
        /// The home folder itself.
        Home = "home",
        /// Below the home folder, outside the project.
        User = "user",
        Project = "project",
        Temp = "temp",
        System = "system",
        Device = "device",
        #[default]
        Other = "other",
    }
}

impl Effects {
    /// The event types from this source that have any. A result has none, so that an action is
    /// found once, but telemetry may tell of a command only after it has run.
    pub const fn event_types(source: SourceType) -> EventTypes {
        use EventType as E;
        let files = EventTypes::of(&[E::FileRead, E::FileWrite, E::FileDelete]);
        let requests =
            files.union(EventTypes::of(&[E::CommandExec, E::NetworkIndicator, E::ToolCall]));
        match source {
            SourceType::Otel => requests.union(EventTypes::of(&[E::CommandResult])),
            SourceType::Probe | SourceType::Mitm => {
                requests.union(EventTypes::of(&[E::NetworkConnect, E::HttpRequest]))
            }
            _ => requests,
        }
    }
}

impl Drop for Effects {
    /// From the end, so that a long chain of effects that feed one another is not dropped by recursion.
    fn drop(&mut self) {
        while self.effects.pop().is_some() {}
    }
}
