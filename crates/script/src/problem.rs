//! What can be told about a script without running it; start at [`Checked`].

use std::collections::BTreeSet;

use picket_expr::{Diagnostic, Level, Span};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Eq, Serialize)]
pub struct Checked {
    /// In the order of the script.
    pub problems: Vec<Problem>,
    /// The capabilities whose history the script names, which its rule's `requires:` should list.
    pub needs: BTreeSet<String>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Eq, Serialize)]
pub struct Problem {
    pub kind: ProblemKind,
    pub message: String,
    /// Bytes of the script.
    pub span: Span,
    pub help: Option<String>,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, Serialize)]
pub enum ProblemKind {
    Syntax,
    UndefinedName,
    /// A removed function, or `netzilo`.
    RemovedName,
    /// A removed key, type or id, which finds nothing.
    RemovedForm,
    /// A builtin is called where a variable hides it.
    HiddenCall,
    Shadow,
    NoResult,
    UnknownKey,
    MissingChain,
}

impl Problem {
    /// Whether every run fails before its first statement, so that the rule cannot be saved.
    pub fn stops_loading(&self) -> bool {
        use ProblemKind::{RemovedName, Syntax, UndefinedName};
        matches!(self.kind, Syntax | UndefinedName | RemovedName)
    }

    /// With the level that lint gives it.
    pub fn diagnostic(&self) -> Diagnostic {
        let (level, code) = match self.kind {
            ProblemKind::Syntax => (Level::Error, "script-syntax"),
            ProblemKind::UndefinedName => (Level::Error, "undefined-name"),
            ProblemKind::RemovedName | ProblemKind::RemovedForm => (Level::Error, "removed-api"),
            ProblemKind::HiddenCall => (Level::Error, "shadowed-builtin"),
            ProblemKind::NoResult => (Level::Error, "no-result"),
            ProblemKind::Shadow => (Level::Warning, "shadowed-builtin"),
            ProblemKind::UnknownKey => (Level::Warning, "unknown-meta-key"),
            ProblemKind::MissingChain => (Level::Warning, "missing-chain"),
        };
        let plain = Diagnostic::error(code, &self.message, self.span.clone());
        Diagnostic { level, help: self.help.clone(), ..plain }
    }
}
