//! Collects the diagnostics of one expression, up to a limit; start at [`Report`].

use picket_event::LIMITS;
pub(crate) use picket_event::text::cited;
use picket_expr::{Diagnostic, Level};

/// Errors and warnings are counted apart, so that no number of warnings hides an error.
#[derive(Default)]
pub(crate) struct Report {
    errors: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
}

impl Report {
    pub(crate) fn add(&mut self, diagnostic: Diagnostic) {
        if !self.is_full(diagnostic.level) {
            let list = if diagnostic.is_error() { &mut self.errors } else { &mut self.warnings };
            list.push(diagnostic);
        }
    }

    /// Whether more diagnostics of this level would be dropped, and so are not worth looking for.
    pub(crate) fn is_full(&self, level: Level) -> bool {
        let list = if level == Level::Error { &self.errors } else { &self.warnings };
        list.len() >= LIMITS.expression_diagnostics
    }

    pub(crate) fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    pub(crate) fn into_sorted(mut self) -> Vec<Diagnostic> {
        self.errors.append(&mut self.warnings);
        self.errors.sort_by_key(|diagnostic| diagnostic.span.start);
        self.errors
    }
}

/// The words in backticks, as in "`a`, `b` or `c`".
pub(crate) fn one_of(words: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    let words: Vec<_> = words.into_iter().map(|word| format!("`{word}`")).collect();
    match words.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => words.concat(),
    }
}
