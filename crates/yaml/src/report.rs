//! Gathers what is wrong with one file; start at [`Report`].
//!
//! Readers carry on after an error, so that an author sees every problem at once. Whether the file
//! counts as valid is decided here alone, from what they reported.

use picket_event::LIMITS;
pub use picket_event::text::cited;
use picket_expr::{Diagnostic, Span};

use crate::{Origin, USE_A_BLOCK};

/// The problems found so far in one file.
#[derive(Debug, Default)]
pub struct Report {
    kept: Vec<Diagnostic>,
    errors: usize,
    warnings: usize,
}

impl Report {
    /// Whether there is no error so far.
    pub fn is_valid(&self) -> bool {
        self.errors == 0
    }

    /// The problems in file order.
    pub fn finish(mut self) -> Vec<Diagnostic> {
        self.kept.sort_by_key(|diagnostic| diagnostic.span.start);
        if self.errors + self.warnings > self.kept.len() {
            let message = format!("only the first {} problems are shown", self.kept.len());
            self.kept.push(Diagnostic::warning("too-many-problems", message, 0..0));
        }
        self.kept
    }

    pub fn add(&mut self, diagnostic: Diagnostic) {
        let count = if diagnostic.is_error() { &mut self.errors } else { &mut self.warnings };
        *count += 1;
        if *count <= LIMITS.rule_file_problems {
            self.kept.push(diagnostic);
        }
    }

    /// Adds the diagnostics of the expression `text`, moved to where `file` states it.
    pub fn add_from(
        &mut self,
        diagnostics: Vec<Diagnostic>,
        text: &str,
        origin: &Origin,
        file: &str,
    ) {
        let mut alignment = None;
        for mut diagnostic in diagnostics {
            let alignment = alignment.get_or_insert_with(|| origin.align(text, file));
            diagnostic.span = alignment.locate(&diagnostic.span);
            if diagnostic.code == "syntax" && origin.ends_at_comment(file) {
                let help = format!("YAML takes ` #` for a comment; {USE_A_BLOCK}");
                diagnostic = diagnostic.help(help);
            }
            self.add(diagnostic);
        }
    }

    /// Adds an error, and stands for the value that could not be read.
    pub fn refuse<T>(&mut self, error: Diagnostic) -> Option<T> {
        self.add(error);
        None
    }

    /// Whether further errors would go unseen.
    pub fn is_full(&self) -> bool {
        self.errors > LIMITS.rule_file_problems
    }
}

pub fn error(code: &'static str, message: impl Into<String>, span: &Span) -> Diagnostic {
    Diagnostic::error(code, message, span.clone())
}
