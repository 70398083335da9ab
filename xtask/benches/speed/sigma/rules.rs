//! Sigma rules of the shapes that libraries have; start at [`generate`].
//!
//! Each has words of its own beside words that many commands hold, so no two share a test and the
//! filter finds a part of most.

use std::fs;
use std::path::PathBuf;

use fastrand::Rng;

use crate::Result;
use crate::commands::{fill, pick};

/// As many as a published library has.
pub(super) const COUNT: usize = 100;

const PROGRAMS: &[&str] = &["git", "docker", "kubectl", "curl", "npm", "cargo", "python3", "grep"];

/// `{}` stands for a word of the commands, `RARE` for a new one, and `PROGRAM` for a program.
const DETECTIONS: &[&str] = &[
    "a: {event_type: tool_call, command|contains: [PROGRAM RARE, RARE.sh, --RARE, /etc/RARE]}",
    "a: {command|contains|all: [PROGRAM, RARE]}
  b: {command|contains: [--dry-run, localhost, {}]}
  condition: a and not b",
    r"a: {command|re: '\bPROGRAM\b[^|;]*\s--RARE(=|\s+)\S+'}",
    r"a: {content|re: '(?i)\b(RARE|RARE)\s+(the\s+|all\s+)?({}|{})s?\b'}",
    r"a: {content|re: '\bRARE_[A-Za-z0-9]{24,40}\b'}",
    "a: {content|contains: [RARE the {}, RARE {}, you must RARE, <RARE>]}",
    "a_path: {file_path|endswith: [.RARE, /RARE.json]}
  a_word: {command|contains|windash: ' -RARE'}
  a_site: {host: '*.RARE.example'}
  condition: 1 of a_*",
    "a: {command|startswith: PROGRAM}
  b: {content|base64offset|contains: RARE}
  condition: all of them",
];

/// The text of one rule for each number below `count`.
pub(super) fn generate(count: usize, random: &mut Rng) -> Vec<String> {
    let rule = |number: usize| {
        let template = DETECTIONS[number % DETECTIONS.len()];
        let detection = fill(&template.replace("PROGRAM", pick(PROGRAMS, random)), random);
        let mut parts = detection.split("RARE");
        let first = parts.next().unwrap_or_default().to_owned();
        let detection = parts.fold(first, |text, part| text + &word(random) + part);
        let condition = if detection.contains("condition:") { "" } else { "  condition: a\n" };
        format!(
            "title: Generated\nid: bench-{number}\nlevel: high\n\
             logsource: {{product: ai_agent, category: agent_events}}\n\
             detection:\n  {detection}\n{condition}"
        )
    };
    (0..count).map(rule).collect()
}

/// Gives the folder back, with a file for each of [`COUNT`] rules.
pub(super) fn write(folder: PathBuf, random: &mut Rng) -> Result<PathBuf> {
    fs::create_dir(&folder)?;
    for (number, text) in generate(COUNT, random).iter().enumerate() {
        fs::write(folder.join(format!("{number}.yaml")), text)?;
    }
    Ok(folder)
}

/// It is made of English syllables, so that its parts are as common as a real word's.
fn word(random: &mut Rng) -> String {
    const SYLLABLES: &[&str] = &[
        "al", "ban", "con", "de", "ent", "for", "gra", "hel", "in", "ject", "ker", "lo", "men",
        "net", "or", "pro", "qui", "re", "sta", "ter", "un", "ver", "wor", "ex",
    ];
    (0..4).map(|_| pick(SYLLABLES, random)).collect()
}
