//! The text of a rule file, and what is wrong with it; start at [`Source`].
//!
//! The text keeps its line endings, so that a span is bytes of what the author sees in an editor.

use std::fs::{File, OpenOptions};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, iter, str};

use picket_event::{LIMITS, text};
use picket_expr::{Diagnostic, Span};
use picket_yaml::too_large;

/// A file's text, without a byte-order mark.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    pub path: PathBuf,
    pub text: String,
    /// Where each line starts, since a file may have thousands of problems to place.
    line_starts: Vec<usize>,
}

/// A diagnostic whose span is bytes of the source's text.
///
/// A problem with a path, such as a missing folder, has a source without text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub source: Arc<Source>,
    pub diagnostic: Diagnostic,
}

/// A place in a file, as an editor counts it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// From 1.
    pub line: usize,
    /// In characters, from 1.
    pub column: usize,
}

impl Source {
    /// Text that is already in memory. `path` only names it in messages.
    pub fn new(path: impl Into<PathBuf>, text: &str) -> Arc<Self> {
        let text = text.trim_start_matches('\u{feff}').to_owned();
        let ends = text.match_indices(['\n', '\r']).filter(|it| !text[it.0..].starts_with("\r\n"));
        let line_starts = iter::once(0).chain(ends.map(|(at, _)| at + 1)).collect();
        Arc::new(Self { path: path.into(), text, line_starts })
    }

    /// The file at `path`, unless an error is added to `problems`. It never waits for a writer, and
    /// reads no more than a rule file may hold.
    pub fn read(path: &Path, problems: &mut Vec<Problem>) -> Option<Arc<Self>> {
        let problem = match read_bounded(path) {
            Err(error) => Problem::unreadable(path, &error),
            Ok(bytes) if bytes.len() > LIMITS.rule_file_bytes => Problem::at(path, too_large()),
            Ok(bytes) if is_utf16(&bytes) => {
                Problem::at(path, not_utf8("the file is UTF-16, not UTF-8", 0))
            }
            Ok(bytes) => match str::from_utf8(&bytes) {
                Ok(text) => return Some(Self::new(path, text)),
                Err(error) => invalid_byte(path, &bytes, error.valid_up_to()),
            },
        };
        problems.push(problem);
        None
    }

    /// Where the byte at `offset` is.
    pub fn position(&self, offset: usize) -> Position {
        let (offset, line) = (self.text.floor_char_boundary(offset), self.line(offset));
        Position { line, column: self.text[self.line_starts[line - 1]..offset].chars().count() + 1 }
    }

    /// The whole lines that `span` touches: the number of the first, and their bytes.
    pub fn lines(&self, span: &Span) -> (usize, Span) {
        let first = self.line(span.start.min(self.text.len().saturating_sub(1)));
        let end = self.line_starts.get(self.line(span.end)).copied().unwrap_or(self.text.len());
        (first, self.line_starts[first - 1]..end)
    }

    fn line(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|start| *start <= offset)
    }

    /// `path:line:column` of the byte at `offset`, or the path alone if there is no text.
    pub fn place(&self, offset: usize) -> String {
        let path = self.path.to_string_lossy();
        let path = text::printable(&path);
        if self.text.is_empty() { path.into() } else { format!("{path}:{}", self.position(offset)) }
    }
}

impl Problem {
    /// Where the problem starts, unless it is with the path itself.
    pub fn position(&self) -> Option<Position> {
        (!self.source.text.is_empty()).then(|| self.source.position(self.diagnostic.span.start))
    }

    pub fn is_error(&self) -> bool {
        self.diagnostic.is_error()
    }

    pub(crate) fn at(path: &Path, diagnostic: Diagnostic) -> Self {
        Self { source: Source::new(path, ""), diagnostic }
    }

    pub(crate) fn unreadable(path: &Path, error: &io::Error) -> Self {
        let (code, message) = match error.kind() {
            io::ErrorKind::NotFound if path.is_symlink() => {
                ("not-found", "the link points at nothing".to_owned())
            }
            io::ErrorKind::NotFound => ("not-found", "no such file or folder".to_owned()),
            _ => ("unreadable", format!("cannot be read: {error}")),
        };
        Self::at(path, Diagnostic::error(code, message, 0..0))
    }
}

/// One line, for a log.
impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Diagnostic { level, code, message, span, help, .. } = &self.diagnostic;
        let (place, message) = (self.source.place(span.start), text::printable(message));
        write!(f, "{place}: {level}[{code}]: {message}")?;
        help.as_ref().map_or(Ok(()), |help| write!(f, " (help: {})", text::printable(help)))
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.line, self.column)
    }
}

pub(crate) fn not_a_file() -> io::Error {
    io::Error::other("it is not a regular file")
}

/// At most one byte more than a rule file may hold.
fn read_bounded(path: &Path) -> io::Result<Vec<u8>> {
    let file = open(path)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(not_a_file());
    }
    let most = LIMITS.rule_file_bytes as u64 + 1;
    let mut bytes = Vec::with_capacity(metadata.len().min(most).try_into().unwrap_or_default());
    file.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn open(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    // Opening a FIFO would wait for a writer, and a file can become one after it was listed.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(
        &mut options,
        rustix::fs::OFlags::NONBLOCK.bits().cast_signed(),
    );
    options.read(true).open(path)
}

/// Without a byte-order mark, UTF-16 would pass for UTF-8 with a NUL beside each letter.
fn is_utf16(bytes: &[u8]) -> bool {
    matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] | [1..=0x7f, 0, ..])
}

fn invalid_byte(path: &Path, bytes: &[u8], offset: usize) -> Problem {
    let message = format!("the file is not UTF-8: it has the byte 0x{:02x} here", bytes[offset]);
    let before = Source::new(path, &String::from_utf8_lossy(&bytes[..offset]));
    let source = Source::new(path, &String::from_utf8_lossy(bytes));
    Problem { source, diagnostic: not_utf8(&message, before.text.len()) }
}

fn not_utf8(message: &str, offset: usize) -> Diagnostic {
    Diagnostic::error("not-utf8", message, offset..offset).help("save it with the encoding UTF-8")
}
