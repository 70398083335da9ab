//! Follows how freely an agent may act; see [`Mode`].

use picket_event::{Event, EventType, tag, text};

use crate::context::bounded;
use crate::emitter::{Emitter, Place};

/// The latest mode. It is written again and again, and only a change is an event.
#[derive(Debug, Default)]
pub(crate) struct Mode {
    name: String,
    pub freedom: Freedom,
}

/// How much an agent does without asking.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Freedom {
    #[default]
    Usual,
    Elevated,
    /// Nothing is asked about, and no sandbox or reviewer takes the place of asking.
    Unchecked,
}

impl Mode {
    pub(crate) fn update(
        &mut self,
        mode: &str,
        freedom: Freedom,
        place: Place<'_>,
        out: &mut Emitter<'_>,
    ) {
        if !mode.is_empty() && (bounded(mode) != self.name || freedom != self.freedom) {
            bounded(mode).clone_into(&mut self.name);
            self.freedom = freedom;
            out.event(EventType::ConfigAgent, place, |event| {
                event.content_preview = text::preview(mode).into();
                freedom.mark(event);
            });
        }
    }
}

impl Freedom {
    pub(crate) fn of_claude(mode: &str) -> Self {
        match mode {
            "bypassPermissions" => Self::Unchecked,
            "acceptEdits" | "auto" => Self::Elevated,
            _ => Self::Usual,
        }
    }

    pub(crate) fn of_codex(sandbox: &str, approval: &str) -> Self {
        match (sandbox, approval) {
            ("danger-full-access", "never") => Self::Unchecked,
            ("danger-full-access", _) => Self::Elevated,
            _ => Self::Usual,
        }
    }

    pub(crate) fn of_gemini(mode: &str) -> Self {
        match mode {
            "yolo" => Self::Unchecked,
            "auto_edit" | "autoEdit" | "auto-edit" => Self::Elevated,
            _ => Self::Usual,
        }
    }

    pub(crate) fn mark(self, event: &mut Event<'_>) {
        event.tags.extend((self >= Self::Elevated).then_some(tag::PERMISSION_MODE_ELEVATED.into()));
        event.tags.extend((self == Self::Unchecked).then_some(tag::PERMISSION_CHECKS_OFF.into()));
    }
}
