//! Puts YAML's syntax errors in a rule author's terms; start at [`explain`].
//!
//! Most of them have one cause: an expression on the line of its key, where YAML takes `!`, `: `,
//! quotes and brackets for its own.

use granit_parser::{ErrorKind, ScanError};
use picket_event::LIMITS;
use picket_expr::{Diagnostic, Span};

/// The form in which YAML leaves text alone.
pub const USE_A_BLOCK: &str = "write `|-` after the key, and the text indented below it";

pub(super) fn explain(error: &ScanError, text: &str) -> Diagnostic {
    use ErrorKind as E;
    let start = text.floor_char_boundary(error.marker().byte_offset().unwrap_or_default());
    let first = text[start..].chars().next().filter(|char| !matches!(char, '\n' | '\r'));
    let span = start..start + first.map_or(0, char::len_utf8);
    let invalid = |message: &str| Diagnostic::error("yaml-syntax", message, span.clone());
    match error.kind() {
        E::RecursionLimitExceeded => too_deep(span),
        _ if first == Some('!') => tag(span),
        E::MappingValueNotAllowed | E::InvalidColonPlacement => {
            invalid("YAML takes this `:` for the end of a key")
                .help(format!("check the indentation; if it is part of a value, {USE_A_BLOCK}"))
        }
        E::UnknownQuotedScalarEscape | E::InvalidQuotedScalarHexEscape => {
            invalid("a `\\` between these double quotes starts no YAML escape").help(USE_A_BLOCK)
        }
        E::InvalidTrailingSingleQuotedScalar | E::InvalidTrailingDoubleQuotedScalar => {
            invalid("the value starts with a quote, so YAML ends it at the next one")
                .help(USE_A_BLOCK)
        }
        E::SimpleKeyExpected => {
            invalid("this line is neither a key nor part of the value above it")
                .help("put `: ` after a key, and indent every line of a value")
        }
        E::TabNotAllowed
        | E::TabInBlockIndentation
        | E::TabAtBlockScalarStart
        | E::TabInIndentation
        | E::TabInPlainScalar => {
            invalid("YAML does not allow a tab here").help("indent with spaces")
        }
        kind => {
            let diagnostic = invalid(&format!("invalid YAML: {kind}"));
            let line = text[..start].rsplit(['\n', '\r']).next().unwrap_or_default();
            let is_expression = line.trim_start_matches([' ', '-']).starts_with("expr:");
            if is_expression && !line.contains("expr: |") {
                diagnostic.help(USE_A_BLOCK)
            } else {
                diagnostic
            }
        }
    }
}

/// For any tag but the likes of `!!str`. If we passed over it, `! a` would lose its negation.
pub(super) fn tag(span: Span) -> Diagnostic {
    Diagnostic::error("yaml-tag", "YAML takes a `!` at the start of a value for a tag", span)
        .help(USE_A_BLOCK)
}

pub(super) fn too_deep(span: Span) -> Diagnostic {
    let message = format!("lists and maps are nested more than {} deep", LIMITS.yaml_nesting);
    Diagnostic::error("yaml-too-deep", message, span)
}
