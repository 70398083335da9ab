//! Puts YAML's syntax errors in a rule author's terms; start at [`explain`].
//!
//! Most of them have one cause: an expression on the line of its key, where YAML takes `!`, `: `,
//! quotes and brackets for its own.

use granit_parser::{ErrorKind, ScanError};
use picket_event::LIMITS;
use picket_expr::{Diagnostic, NO_BREAK_SPACES, Span};

/// The form in which YAML leaves text alone.
pub const USE_A_BLOCK: &str = "write `|-` after the key, and the text indented below it";

/// Lines that other tools leave in a file, by their start.
const LEFTOVERS: [(&str, &str); 2] =
    [("```", "a Markdown fence"), ("<<<<<<<", "the mark of a merge conflict")];
const NOT_A_SPACE: &str = "YAML takes this no-break space for text";
const TYPE_SPACES: &str = "replace each one in the file with a plain space";

pub(super) fn explain(error: &ScanError, text: &str) -> Diagnostic {
    use ErrorKind as E;
    let start = text.floor_char_boundary(error.marker().byte_offset().unwrap_or_default());
    let first = text[start..].chars().next().filter(|char| !matches!(char, '\n' | '\r'));
    let span = start..start + first.map_or(0, char::len_utf8);
    let invalid = |message: &str| Diagnostic::error("yaml-syntax", message, span.clone());
    if let Some(cause) = earlier_cause(text, start) {
        return cause;
    }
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

/// The parser often stops only some lines after these, and there nothing looks wrong.
fn earlier_cause(text: &str, stop: usize) -> Option<Diagnostic> {
    let mut start = 0;
    for line in text.split_inclusive(['\n', '\r']) {
        if start > stop {
            break;
        } else if let Some((mark, name)) = LEFTOVERS.iter().find(|it| line.starts_with(it.0)) {
            let (message, span) = (format!("this line is {name}"), start..start + mark.len());
            return Some(Diagnostic::error("yaml-syntax", message, span));
        } else if let Some(span) = false_space(line, start)
            && !line.trim_ascii_start().starts_with('#')
        {
            return Some(Diagnostic::error("yaml-syntax", NOT_A_SPACE, span).help(TYPE_SPACES));
        }
        start += line.len();
    }
    None
}

/// A warning for a scalar without quotes, at `start`, that holds what its author took for syntax.
pub(super) fn mistaken_for_text(written: &str, start: usize) -> Option<Diagnostic> {
    if let Some(span) = false_space(written, start) {
        return Some(Diagnostic::warning("pasted-character", NOT_A_SPACE, span).help(TYPE_SPACES));
    }
    let is_quoted = written.starts_with(['“', '‘', '„']) && written.ends_with(['”', '’', '“']);
    is_quoted.then(|| {
        let message = "YAML takes these curly quotes for part of the text";
        Diagnostic::warning("pasted-character", message, start..start + written.len())
            .help("type straight quotes in their place, or around them if they are meant")
    })
}

/// A no-break space where YAML needs a plain one or none: at either end, or after a `:` or a first `-`.
fn false_space(text: &str, start: usize) -> Option<Span> {
    let mut spaces = text.match_indices(NO_BREAK_SPACES).map(|(at, it)| at..at + it.len());
    let is_misplaced = |space: &Span| {
        let before = &text[..space.start];
        before.ends_with(':')
            || before.trim_end_matches([' ', '-']).is_empty()
            || text[space.end..].trim_ascii_start().is_empty()
    };
    spaces.find(is_misplaced).map(|space| start + space.start..start + space.end)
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
