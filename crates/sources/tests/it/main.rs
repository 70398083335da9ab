//! Reads files as a scan does, and looks at what the visitor was given.

#![cfg(test)]

mod claude;
mod damage;
mod discovery;
mod logs;
mod otlp;
mod outcomes;
mod recognition;
mod skipping;
mod stores;

use std::fs;
use std::path::Path;

use picket_event::{Event, EventType, Field, FieldValue};
use picket_sources::{Discovery, Problem, Totals, Visitor, Wanted};

/// One call of the visitor. An event is its fields that have a value, as `name=value`.
#[derive(Clone, Debug, PartialEq)]
enum Seen {
    Event(EventType, Vec<String>),
    Skipped([String; 2]),
    Problem(&'static str, Option<u64>),
}

#[derive(Debug, Default)]
struct Scan {
    seen: Vec<Seen>,
    messages: Vec<String>,
    totals: Totals,
}

impl Visitor for Scan {
    fn event(&mut self, event: &mut Event<'_>) {
        assert_eq!(event.validate(), Ok(()), "{event:?}");
        let mut fields = vec![
            format!("id={}", event.event_id),
            format!("line={}", event.evidence.line.unwrap_or(0)),
            format!("pointer={}", event.evidence.json_pointer),
            format!("artifact={}", event.evidence.artifact_type),
        ];
        for &field in Field::ALL {
            fields.push(match event.get(field) {
                value if value.is_absent(field) => continue,
                FieldValue::Text(text) => format!("{field}={text}"),
                FieldValue::Int(number) => format!("{field}={number}"),
                FieldValue::List(items) => format!("{field}={}", items.join(",")),
                value => format!("{field}={value:?}"),
            });
        }
        self.seen.push(Seen::Event(event.event_type, fields));
    }

    fn skipped(&mut self, session_id: &str, project_path: &str) {
        self.seen.push(Seen::Skipped([session_id.into(), project_path.into()]));
    }

    fn problem(&mut self, problem: Problem) {
        self.messages.push(problem.to_string());
        self.seen.push(Seen::Problem(problem.cause.code(), problem.line));
    }
}

impl Scan {
    fn of_file(path: &Path, wanted: Wanted) -> Self {
        let (mut found, mut scan) = (Discovery::default(), Self::default());
        found.add_path(path);
        scan.totals = found.transcripts[0].read(wanted, &mut scan);
        scan
    }

    fn of(content: impl AsRef<[u8]>) -> Self {
        let folder = tempfile::tempdir().expect("a temporary folder");
        let file = write(folder.path(), ".claude/projects/shop/chat.jsonl", content);
        Self::of_file(&file, Wanted::EVERYTHING)
    }

    fn types(&self) -> Vec<&str> {
        self.values("event_type")
    }

    /// The value of `name` in each event that has one.
    fn values(&self, name: &str) -> Vec<&str> {
        self.seen.iter().filter_map(|seen| seen.get(name)).collect()
    }

    fn problems(&self) -> Vec<(&str, u64)> {
        let problems = self.seen.iter().filter_map(|seen| match seen {
            Seen::Problem(code, line) => Some((*code, line.unwrap_or(0))),
            _ => None,
        });
        problems.collect()
    }
}

impl Seen {
    fn get(&self, name: &str) -> Option<&str> {
        let Self::Event(_, fields) = self else { return None };
        fields.iter().find_map(|field| field.strip_prefix(name)?.strip_prefix('='))
    }
}

fn write(folder: &Path, name: &str, content: impl AsRef<[u8]>) -> std::path::PathBuf {
    let path = folder.join(name);
    fs::create_dir_all(path.parent().unwrap_or(folder)).expect("a writable folder");
    fs::write(&path, content).expect("a writable file");
    path
}

/// A line with these blocks. As in real files, its context comes after its message.
fn message(kind: &str, uuid: &str, blocks: &str) -> String {
    let context = format!(r#""type":"{kind}","uuid":"{uuid}","cwd":"/shop","sessionId":"s""#);
    format!("{{\"message\":{{\"content\":[{blocks}]}},{context}}}\n")
}

fn call(id: &str, tool: &str, input: &str) -> String {
    let block = format!(r#"{{"type":"tool_use","id":"{id}","name":"{tool}","input":{input}}}"#);
    message("assistant", id, &block)
}

fn command(text: &str) -> String {
    call(text, "Bash", &format!(r#"{{"command":"{text}"}}"#))
}

fn result(id: &str) -> String {
    let block = format!(r#"{{"type":"tool_result","tool_use_id":"{id}","content":"ok"}}"#);
    message("user", &format!("{id}-result"), &block)
}
