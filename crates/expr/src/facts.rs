//! What an expression may read; start at [`Facts`].

use std::cell::OnceCell;
use std::sync::Arc;

use picket_effects::{Effect, Effects};
use picket_event::{Event, Field};
use picket_shell::{Command, Commands, Preview};

use crate::aspect::Derived;
use crate::{Fault, FileOperation, List, Value, View};

/// One event, and the views of it that are worked out on demand, once, however many rules read them.
#[derive(Debug)]
pub struct Facts<'e> {
    pub event: &'e Event<'e>,
    pub(crate) surroundings: Surroundings<'e>,
    shell: OnceCell<Commands<'e>>,
    effects: OnceCell<Effects>,
    /// The file that these facts are about, if they are those of a [file event](Self::file_events).
    pub file: Option<(FileOperation, &'e str)>,
    pub(crate) derived: OnceCell<Box<Derived>>,
}

/// What the host knows, besides the event.
#[derive(Clone, Copy, Debug, Default)]
pub struct Surroundings<'e> {
    /// The effects of the session's last blocked actions.
    pub denied: &'e [Arc<Effect>],
    /// Picket's own files and folders, spelt as an effect's `path` is.
    pub own_paths: &'e [String],
}

impl<'e> Facts<'e> {
    pub fn new(event: &'e Event<'e>) -> Self {
        let (surroundings, shell, effects, file, derived) = Default::default();
        Self { event, surroundings, shell, effects, file, derived }
    }

    #[must_use]
    pub fn with(self, surroundings: Surroundings<'e>) -> Self {
        Self { surroundings, ..self }
    }

    pub fn surroundings(&self) -> Surroundings<'e> {
        self.surroundings
    }

    /// What the event would do.
    pub fn effects(&self) -> &Effects {
        self.effects.get_or_init(|| {
            if Effects::event_types(self.event.source_type).contains(self.event.event_type) {
                picket_effects::effects(self.event)
            } else {
                Effects::default()
            }
        })
    }

    /// The same, but only if something has asked for them.
    pub fn effects_if_read(&self) -> Option<&Effects> {
        self.effects.get()
    }

    /// The same, for a caller that is done with the facts.
    pub fn into_effects(self) -> Option<Effects> {
        self.effects.into_inner()
    }

    /// The commands in `event.command`.
    pub fn shell(&self) -> &Commands<'e> {
        self.shell.get_or_init(|| match &*self.event.command {
            "" => Commands::default(),
            command => picket_shell::commands(command, &self.event.tool_name),
        })
    }

    /// The same, but only if something has asked for them.
    pub fn shell_if_read(&self) -> Option<&Commands<'e>> {
        self.shell.get()
    }

    /// The same facts without the commands that only show what they would do, if there are any.
    pub fn without_previews(&self) -> Option<Self> {
        let is_preview = |command: &Command<'_>| command.preview == Preview::Preview;
        self.shell().commands.iter().any(is_preview).then(|| {
            let mut shell = self.shell().clone();
            shell.commands.retain(|command| !is_preview(command));
            Self {
                shell: shell.into(),
                effects: OnceCell::new(),
                derived: OnceCell::new(),
                ..*self
            }
        })
    }

    pub(crate) fn view(&self, view: View) -> List<'_> {
        match view {
            View::ShellCommands => List::Commands(&self.shell().commands),
            View::Effects => List::Effects(&self.effects().effects),
            View::Denied => List::Effects(self.surroundings.denied),
            View::OwnPaths => List::Strings(self.surroundings.own_paths),
        }
    }

    pub(crate) fn field(&self, field: Field) -> Result<Value<'e>, Fault> {
        if self.event.is_incomplete(field) {
            return Err(Fault::Incomplete(field));
        }
        Ok(self.event.get(field).into())
    }

    pub(crate) fn has_field(&self, field: Field) -> bool {
        !self.event.get(field).is_absent(field) || self.event.is_incomplete(field)
    }
}
