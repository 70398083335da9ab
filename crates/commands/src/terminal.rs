//! How things look to a person: colours, counts and underlined text; start at [`problem`].
//!
//! Text from a rule or an agent passes through [`printable`] or [`inert`] on its way here, so that a
//! terminal shows it and never obeys it. `anstream` drops our own colours where they are not wanted.

use std::borrow::Cow;
use std::io::{self, IsTerminal, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use anstyle::{AnsiColor, Style};
use jiff::Timestamp;
use picket_event::text::{is_unprintable, printable};
use picket_event::{Event, Severity};
use picket_expr::Span;
use picket_records::{ActionOutcome, mask};
use picket_rules::Problem;

use crate::Error;

/// How much of a command is shown in a list.
pub(crate) const SHOWN_CHARS: usize = 200;
/// That of `--help`.
const PROSE_WIDTH: usize = 100;

pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const GOOD: Style = AnsiColor::Green.on_default();
pub(crate) const BAD: Style = AnsiColor::Red.on_default().bold();
pub(crate) const NOTABLE: Style = AnsiColor::Yellow.on_default().bold();

/// The severity, in its colour and padded to the widest.
pub(crate) fn severity(severity: Severity) -> String {
    let style = match severity {
        Severity::Critical | Severity::High => BAD,
        Severity::Medium => NOTABLE,
        Severity::Low | Severity::Info => BOLD,
    };
    format!("{style}{severity:8}{style:#}")
}

/// `1 file`, `2 files`.
pub(crate) fn count(count: impl TryInto<u64>, noun: &str) -> String {
    match count.try_into().unwrap_or(u64::MAX) {
        1 => format!("1 {noun}"),
        count => format!("{count} {noun}s"),
    }
}

/// Of `2026-01-02T03:04:05.678Z`, a person wants the day and the minute.
pub(crate) fn minute(time: &str) -> String {
    let minute = |time: Timestamp| time.strftime("%F %R UTC").to_string();
    time.parse().map_or_else(|_| shown(time), minute)
}

/// What an event asks for, as it is [`shown`].
pub(crate) fn action(event: &Event<'_>) -> String {
    shown(subject(event).trim())
}

/// The same, not yet masked.
pub(crate) fn subject(event: &Event<'_>) -> String {
    let Event { command, file_path, url, tool_name, content_preview, .. } = event;
    let subjects = [("", command), (tool_name, file_path), (tool_name, url), ("", content_preview)];
    let action = subjects.iter().find(|(_, subject)| !subject.is_empty());
    action.map_or(tool_name.to_string(), |(tool, it)| [tool, " ", it].concat())
}

/// What became of an action, as a clause.
pub(crate) fn fate(outcome: ActionOutcome) -> &'static str {
    match outcome {
        ActionOutcome::Refused => "refused by the user",
        ActionOutcome::Unknown => "outcome unknown",
        other => other.as_str(),
    }
}

/// Masked, on one line and short. Masking comes first, since half a secret would not be recognised.
pub(crate) fn shown(text: &str) -> String {
    let masked = mask(text);
    match masked.char_indices().nth(SHOWN_CHARS) {
        Some((end, _)) => format!("{}...", printable(&masked[..end])),
        None => printable(&masked).into(),
    }
}

/// Prose, with long lines broken between words.
pub(crate) fn paragraphs(text: &str) -> String {
    let mut lines = Vec::<String>::new();
    for line in inert(text).lines() {
        lines.push(String::new());
        for word in line.split_inclusive(' ') {
            match lines.last_mut() {
                Some(last)
                    if last.is_empty() || last.len() + word.trim_end().len() <= PROSE_WIDTH =>
                {
                    last.push_str(word);
                }
                _ => lines.push(word.into()),
            }
        }
    }
    lines.iter().map(|line| line.trim_end()).collect::<Vec<_>>().join("\n")
}

/// Fails unless the person agrees. Nobody is asked if they have said `yes`, or if a script is at work.
pub(crate) fn confirm(question: &str, yes: bool) -> Result<(), Error> {
    if yes || !io::stdin().is_terminal() {
        return Ok(());
    }
    write!(anstream::stderr(), "{BOLD}{}{BOLD:#} [y/N] ", printable(question))?;
    let mut answer = String::new();
    // Whatever cannot be read is no "yes".
    _ = io::stdin().read_line(&mut answer);
    if matches!(answer.trim().to_lowercase().as_str(), "y" | "yes") {
        return Ok(());
    }
    writeln!(io::stderr(), "Nothing was changed.")?;
    Err(Error::Reported)
}

/// Writes a warning to standard error.
pub(crate) fn warn(message: &str) -> io::Result<()> {
    writeln!(anstream::stderr(), "{NOTABLE}warning{NOTABLE:#}: {}", printable(message))
}

/// Writes a problem to standard error, with the lines that it points at, and then its `notes`.
pub(crate) fn problem(problem: &Problem, notes: &[Problem]) -> io::Result<()> {
    let level = if problem.is_error() { Level::ERROR } else { Level::WARNING };
    let title = level.primary_title(printable(&problem.diagnostic.message));
    let mut groups = vec![placed(Group::with_title(title.id(problem.diagnostic.code)), problem)];
    groups.extend(notes.iter().map(|note| {
        let title = Level::NOTE.primary_title(printable(&note.diagnostic.message));
        placed(Group::with_title(title), note)
    }));
    writeln!(anstream::stderr(), "{}\n", Renderer::styled().render(&groups))
}

fn placed<'a>(group: Group<'a>, Problem { source, diagnostic }: &'a Problem) -> Group<'a> {
    let path = printable(&source.path.to_string_lossy()).into_owned();
    let group = if source.text.is_empty() {
        group.element(Origin::path(path))
    } else {
        let label = diagnostic.label.as_deref().map(printable);
        // The renderer would go through the whole file for each problem.
        let (first, lines) = source.lines(&diagnostic.span);
        let span = diagnostic.span.start - lines.start..diagnostic.span.end - lines.start;
        let snippet = Snippet::source(inert(&source.text[lines])).line_start(first).path(path);
        group.element(snippet.annotation(AnnotationKind::Primary.span(span).label(label)))
    };
    group.elements(diagnostic.help.iter().map(|help| Level::HELP.message(printable(help))))
}

/// The lines of `text` that have any of the spans, with those underlined.
pub(crate) fn underlined(text: &str, spans: impl Iterator<Item = Span>) -> String {
    let marks = spans.map(|span| AnnotationKind::Primary.span(span));
    let snippet = Snippet::source(inert(text)).annotations(marks);
    Renderer::styled().render(&[Group::with_level(Level::ERROR).element(snippet)])
}

/// Text with its lines and offsets as they were, and nothing that a terminal would obey.
pub(crate) fn inert(text: &str) -> Cow<'_, str> {
    let is_active = |char: char| is_unprintable(char) && !matches!(char, '\n' | '\t');
    if !text.contains(is_active) {
        return text.into();
    }
    let mut inert = String::with_capacity(text.len());
    for char in text.chars() {
        match char {
            '\r' => inert.push(' '),
            _ if is_active(char) => inert.extend(std::iter::repeat_n('?', char.len_utf8())),
            _ => inert.push(char),
        }
    }
    inert.into()
}

/// One line of JSON that is safe on a terminal too. JSON itself escapes only ASCII's controls.
pub(crate) fn json(value: &serde_json::Value) -> String {
    let mut line = String::new();
    for char in value.to_string().chars() {
        if is_unprintable(char) {
            line.extend(char.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        } else {
            line.push(char);
        }
    }
    line
}
