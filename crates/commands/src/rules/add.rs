//! `picket rules test --add`: makes a companion case of a finding; start at [`add`].
//!
//! The case is added as text, so the file keeps its comments and its layout. It is read back and run
//! before anything is written.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use picket_agents::install::write_text;
use picket_event::text::printable;
use picket_event::{Event, Field, FieldValue};
use picket_host::{Flags, Places, Storage};
use picket_records::{id, mask};
use picket_rules::compiled::CompiledRule;
use picket_rules::{Companion, Expect, Source};
use serde_json::Value;

use super::companion;
use crate::hooks::failed;
use crate::{Error, policy, terminal};

/// What a case keeps of an event. The bodies come last, and only if the rule needs them.
const FIELDS: [Field; 9] = [
    Field::EventType,
    Field::ProjectPath,
    Field::WorkingDirectory,
    Field::ToolName,
    Field::Command,
    Field::FilePath,
    Field::Url,
    Field::McpServer,
    Field::McpTool,
];
const MORE: [Field; 10] = [
    Field::SourceAgent,
    Field::SourceType,
    Field::Actor,
    Field::Timestamp,
    Field::GitBranch,
    Field::Decision,
    Field::ContentPreview,
    Field::Content,
    Field::ToolInput,
    Field::ToolResult,
];

/// An event's lines in a case, masked: the usual ones, and the others.
#[derive(Clone, Debug)]
pub(crate) struct Sample([Vec<String>; 2]);

impl Sample {
    pub(crate) fn of(event: &Event<'_>) -> Self {
        let line = |field: &Field| match event.get(*field) {
            FieldValue::Text(text) if !text.is_empty() => {
                Some(format!("{field}: {}", terminal::json(&Value::from(mask(text)))))
            }
            _ => None,
        };
        let mut more: Vec<_> = MORE.iter().filter_map(line).collect();
        let tags = event.tags.iter().map(|tag| mask(tag)).collect::<Value>();
        more.extend((!event.tags.is_empty()).then(|| format!("tags: {}", terminal::json(&tags))));
        more.extend(event.exit_code.map(|code| format!("exit_code: {code}")));
        Self([FIELDS.iter().filter_map(line).collect(), more])
    }
}

/// With `is_false_alarm` the case expects no match, and so fails until the rule is mended.
pub fn add(finding: &str, is_false_alarm: bool) -> Result<(), Error> {
    let (entry, recalled) = policy::finding(finding)?;
    let samples = recalled.map_or_else(|| vec![Sample::of(&entry.event())], |it| it.samples);
    let (options, storage) =
        (Flags::parse(&entry.arguments).unwrap_or_default().rules, Storage::default());
    let (loaded, rule_id) = (options.peek(&Places::here(), &storage), &entry.rule_id);
    let rule = loaded.rulebook().get(rule_id).and_then(CompiledRule::parse);
    let rule = rule
        .ok_or_else(|| Error::Failed(format!("there is no rule `{rule_id}` to add a case to")))?;

    let name = format!("finding {}", id::abridged(&entry.finding_id));
    let header = format!("rule_id: {}\ncases:\n", terminal::json(&Value::from(&**rule_id)));
    let reproduces = |parts: &usize| {
        let text = header.clone() + &case(&name, Expect::Match, &samples, *parts, "  ");
        let tests = Companion::parse(&Source::new("", &text), &mut Vec::new());
        tests.is_some_and(|tests| companion::run(&tests, &rule).is_empty())
    };
    let parts = [1, 2].into_iter().find(reproduces).ok_or_else(|| {
        Error::Failed(format!(
            "`{rule_id}` does not match what is kept of this finding: it has changed since, or it needs a \
             secret that is masked, a body, or more of the session"
        ))
    })?;
    let expect = if is_false_alarm { Expect::NoMatch } else { Expect::Match };
    let case = |indent: &str| case(&name, expect, &samples, parts, indent);

    let rule_file = &rule.source.path;
    let is_own = picket_rules::list(&loaded.paths).files.iter().any(|file| file.path == *rule_file);
    if !is_own {
        let note = format!(
            "`{rule_id}` comes with Picket. Save `picket rules show {rule_id}` as NAME.yaml, and this as NAME_tests.yaml:"
        );
        writeln!(io::stderr(), "{}", printable(&note))?;
        return Ok(write!(io::stdout(), "{header}{}", case("  "))?);
    }
    let path = companion_path(rule_file);
    let text = extended(&path, rule_id, &name, &header, &case)?;
    // The file keeps its byte-order mark by itself.
    write_text(&path, text.trim_start_matches('\u{feff}')).map_err(failed)?;
    let next = if is_false_alarm {
        "It fails until the rule is mended: "
    } else {
        "Read it before you share it: "
    };
    let told = format!(
        "Added `{name}` to {}. {next}picket rules check {}",
        path.display(),
        rule_file.display()
    );
    Ok(writeln!(io::stdout(), "{}", printable(&told))?)
}

fn case(name: &str, expect: Expect, samples: &[Sample], parts: usize, indent: &str) -> String {
    let mut lines =
        vec![format!("- name: {name}"), format!("  expect: {expect}"), "  events:".into()];
    for sample in samples {
        let fields = sample.0[..parts].iter().flatten().enumerate();
        lines.extend(
            fields.map(|(at, field)| format!("    {} {field}", if at == 0 { "-" } else { " " })),
        );
    }
    lines.iter().flat_map(|line| [indent, line, "\n"]).collect()
}

fn companion_path(rule: &Path) -> PathBuf {
    let (stem, extension) =
        (rule.file_stem().unwrap_or_default(), rule.extension().unwrap_or_default());
    rule.with_file_name(format!("{}_tests.{}", stem.display(), extension.display()))
}

/// The file's text with the case after the rule's last.
fn extended(
    path: &Path,
    rule_id: &str,
    name: &str,
    header: &str,
    case: &dyn Fn(&str) -> String,
) -> Result<String, Error> {
    let failed =
        |cause: &str| Error::Failed(format!("cannot add to `{}`: {cause}", path.display()));
    let old = match fs::read_to_string(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            return Ok(header.to_owned() + &case("  "));
        }
        read => read.map_err(|error| failed(&error.to_string()))?,
    };
    let read = |text: &str| {
        let mut problems = Vec::new();
        let all = Companion::parse_all(&Source::new(path, text), &mut problems);
        (!problems.iter().any(picket_rules::Problem::is_error)).then_some(all)
    };
    let all = read(&old).ok_or_else(|| failed("it has an error; see `picket rules check`"))?;
    let body = old.trim_start_matches('\u{feff}');
    let (at, addition) = match all.iter().find(|tests| tests.rule_id == rule_id) {
        None => (body.len(), format!("---\n{header}{}", case("  "))),
        Some(tests) if tests.cases.iter().any(|it| it.name == name) => {
            return Err(failed("it has this finding already"));
        }
        Some(tests) => {
            let start = tests.cases.last().map_or(0, |it| it.span.start);
            let start = body[..start].rfind('\n').map_or(0, |end| end + 1);
            let indent = |line: &str| line.len() - line.trim_start_matches(' ').len();
            let mut lines = body[start..].split_inclusive('\n');
            let first = lines.next().unwrap_or_default();
            let is_inside = |line: &&str| {
                indent(line) > indent(first)
                    || matches!(line.trim().bytes().next(), None | Some(b'#'))
            };
            let length: usize = lines.take_while(is_inside).map(str::len).sum();
            (start + first.len() + length, case(&first[..indent(first)]))
        }
    };
    let (before, after) = old.split_at(at + old.len() - body.len());
    let addition = [if before.ends_with('\n') { "" } else { "\n" }, &addition].concat();
    let addition = if old.contains("\r\n") { addition.replace('\n', "\r\n") } else { addition };
    let (new, count) = ([before, &addition, after].concat(), |all: &[Companion]| {
        all.iter().map(|it| it.cases.len()).sum::<usize>()
    });
    let is_whole = read(&new).is_some_and(|now| count(&now) == count(&all) + 1);
    if !is_whole {
        write!(io::stdout(), "{}", case("  "))?;
        return Err(failed("its layout is unusual; add the printed case yourself"));
    }
    Ok(new)
}
