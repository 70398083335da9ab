//! Reads a file of events, one JSON object to a line; start at [`each_event`].

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use picket_event::fixture::{self, Form};
use picket_event::{Event, LIMITS, json};
use serde_json::{Map, Value};

use crate::Error;

/// Gives `visit` each event and its line. `form` says how to read the event of that number, from 1.
///
/// The path `-` is standard input. Records of other kinds are passed over, so that a record file can
/// be used as it is.
pub(crate) fn each_event(
    path: &Path,
    form: fn(usize) -> Form,
    mut visit: impl FnMut(&Event<'_>, usize) -> Result<(), Error>,
) -> Result<(), Error> {
    let unreadable = |error: io::Error| Error::cannot("read", path, error);
    let mut input: Box<dyn BufRead> = if path == Path::new("-") {
        Box::new(io::stdin().lock())
    } else {
        Box::new(BufReader::new(File::open(path).map_err(unreadable)?))
    };
    let (mut bytes, mut events) = (Vec::new(), 0);
    for line in 1.. {
        bytes.clear();
        let mut bounded = input.by_ref().take(LIMITS.fixture_line_bytes as u64 + 1);
        if bounded.read_until(b'\n', &mut bytes).map_err(unreadable)? == 0 {
            break;
        }
        if let Some(event) = read(&bytes, form(events + 1)).map_err(|cause| failed(line, &cause))? {
            events += 1;
            visit(&event, line)?;
        }
    }
    Ok(())
}

pub(crate) fn failed(line: usize, cause: &str) -> Error {
    Error::Failed(format!("fixture line {line}: {cause}"))
}

pub(crate) fn read(line: &[u8], form: Form) -> Result<Option<Event<'static>>, String> {
    if line.len() > LIMITS.fixture_line_bytes {
        return Err(format!("the line is longer than {} MiB", LIMITS.fixture_line_bytes >> 20));
    } else if let [0xff, 0xfe, ..] | [0xfe, 0xff, ..] = line {
        return Err("the file is UTF-16; save it as UTF-8".into());
    }
    let line = json::repair(line);
    if line.trim_ascii().is_empty() {
        return Ok(None);
    }
    let object: Map<String, Value> =
        serde_json::from_str(line.trim_ascii_end()).map_err(|it| not_an_object(&it))?;
    if object.get("record_type").is_some_and(|kind| kind != "event") {
        return Ok(None);
    }
    fixture::read(object, form).map(Some).map_err(|error| match error.suggestion() {
        Some(meant) => format!("{error}; did you mean `{meant}`?"),
        None => error.to_string(),
    })
}

/// The parser's own place is always in line 1, and its complaint about a value would quote it.
fn not_an_object(error: &serde_json::Error) -> String {
    if error.is_data() {
        return "expected one JSON object on each line, and not a list or another value".into();
    }
    let said = error.to_string();
    let cause = said.split(" at line ").next().unwrap_or_default();
    format!("expected one JSON object on each line; {cause} at column {}", error.column())
}
