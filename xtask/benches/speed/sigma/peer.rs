//! The same rules and commands in another Sigma engine; start at [`measure`].
//!
//! `docs/performance.md` says what its driver is given, and what it prints.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use picket_event::Event;
use picket_expr::{Aspect, Facts};
use picket_rules::Rule;
use serde_json::{Value, from_value};

use super::matching::{calls, judge};
use crate::Result;
use crate::figure::Figure;
use crate::figure::Target::AtLeast;
use crate::sandbox::Sandbox;

const FIELDS: [(&str, Aspect); 7] = [
    ("event_type", Aspect::Kind),
    ("content", Aspect::Content),
    ("agent_name", Aspect::Agent),
    ("tool", Aspect::Tool),
    ("tool_name", Aspect::Tool),
    ("command", Aspect::Command),
    ("process.command_line", Aspect::Command),
];

pub(super) fn measure(
    program: &Path,
    sandbox: &Sandbox,
    rules: &[Rule],
    commands: &[String],
) -> Result<Figure> {
    let (folder, events) = (sandbox.home().join("peer"), sandbox.home().join("peer.jsonl"));
    fs::create_dir(&folder)?;
    for (number, rule) in rules.iter().enumerate() {
        fs::write(folder.join(format!("{number}.yml")), rule.text())?;
    }
    let calls = calls(commands);
    fs::write(&events, calls.iter().map(fields).collect::<Vec<_>>().join("\n"))?;
    let output = sandbox.command(program).args([folder, events]).output()?;
    if !output.status.success() {
        return Err(format!("the peer failed: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    let mut report: Value = serde_json::from_slice(&output.stdout)?;
    let loaded: Vec<String> = from_value(report["loaded"].take())?;
    let their_seconds: f64 = from_value(report["seconds"].take())?;
    let theirs: Vec<Vec<String>> = from_value(report["matches"].take())?;

    let shared: Vec<_> = rules.iter().filter(|rule| loaded.contains(&rule.id)).cloned().collect();
    let (our_seconds, ours) = judge(&shared, &calls)?;
    compare(commands, &ours, &theirs);
    let [our_rate, their_rate] = [our_seconds, their_seconds].map(|it| calls.len() as f64 / it);
    let name = format!("sigma: {} rules {our_rate:.0}/s, the peer {their_rate:.0}/s", shared.len());
    Ok(Figure::new(name, our_rate / their_rate, "×", AtLeast(5.0)))
}

fn fields(event: &Event<'_>) -> String {
    let facts = Facts::new(event);
    let field = |(name, aspect)| (name, facts.aspect(aspect).unwrap_or_default());
    FIELDS.map(field).into_iter().collect::<Value>().to_string()
}

/// Prints each rule that only one engine finds in some commands, with the shortest of those.
fn compare(commands: &[String], ours: &[Vec<String>], theirs: &[Vec<String>]) {
    let (mut alike, mut apart) = (0, BTreeMap::<_, Vec<_>>::new());
    for (command, (ours, theirs)) in commands.iter().zip(ours.iter().zip(theirs)) {
        alike += ours.iter().filter(|id| theirs.contains(id)).count();
        for (engine, own, other) in [("Picket", ours, theirs), ("the peer", theirs, ours)] {
            for id in own.iter().filter(|id| !other.contains(id)) {
                apart.entry((engine, id)).or_default().push(command);
            }
        }
    }
    println!("both engines find {alike} matches");
    for ((engine, id), commands) in apart {
        let shortest = commands.iter().min_by_key(|it| it.len()).map_or("", |it| it.as_str());
        let start: String = shortest.escape_debug().take(100).collect();
        println!("only {engine} finds {id} in {}, such as: {start}", commands.len());
    }
}
