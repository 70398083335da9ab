//! Which records are a case's; start at [`Scope`].

use std::collections::BTreeSet;
use std::path::PathBuf;

use picket_records::{Rotation, id};
use serde::{Deserialize, Serialize};

use super::gather::each_record;
use super::manifest::{EVENTS, FINDINGS};
use super::reading::Head;
use crate::{Error, policy};

/// The files that hooks write unless they are told otherwise.
const USUAL_FILES: [&str; 2] = ["findings.ndjson", "records.ndjson"];
/// Fewer characters than this could be a slip of the hand.
const FEWEST_CHARS: usize = 4;

#[derive(Clone, Copy)]
pub(super) enum Scope<'a> {
    /// Those that were given this case id when they were written.
    Marked(&'a str),
    Selected(&'a Selection),
}

/// Sessions and findings, by their ids or the starts of them. A manifest has whole ids.
#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Selection {
    pub sessions: BTreeSet<String>,
    pub findings: BTreeSet<String>,
}

impl Scope<'_> {
    /// Whether the record belongs to the case or, if it is an event, may be cited by it.
    pub(super) fn covers(self, head: &Head) -> bool {
        let is_event = head.is(&EVENTS);
        match self {
            Self::Marked(id) => head.case_id == id || is_event && head.case_id.is_empty(),
            Self::Selected(Selection { sessions, findings }) => {
                let mut ids = head.finding_ids.iter().chain([&head.finding_id]);
                is_event
                    || sessions.contains(&head.session_id)
                    || ids.any(|id| findings.contains(id))
            }
        }
    }
}

impl Selection {
    pub(super) fn is_empty(&self) -> bool {
        self.sessions.is_empty() && self.findings.is_empty()
    }

    /// The whole ids that these starts stand for among the findings in `files`.
    pub(super) fn completed(&self, files: &[PathBuf]) -> Result<Self, Error> {
        let sessions = self.sessions.iter().map(|it| Start::new(&SESSION, it));
        let findings = self.findings.iter().map(|it| Start::new(&FINDING, it));
        let (mut sessions, mut findings): (Vec<_>, Vec<_>) =
            (sessions.collect(), findings.collect());
        let visit = |head: Head, _: &[u8], _| {
            if head.is(&FINDINGS) {
                for start in &mut sessions {
                    start.offer(&head.session_id);
                }
                for start in &mut findings {
                    start.offer(&head.finding_id);
                }
            }
            Ok(())
        };
        each_record(files, visit, |_| {})?;
        let whole = |starts: Vec<Start<'_>>| -> Result<_, Error> {
            starts.into_iter().map(Start::whole).collect()
        };
        Ok(Self { sessions: whole(sessions)?, findings: whole(findings)? })
    }

    /// A name for a case that has been given none.
    pub(super) fn name(&self) -> &str {
        let finding = || self.findings.first().map(|it| id::abridged(it));
        self.sessions.first().map(String::as_str).or_else(finding).unwrap_or_default()
    }
}

/// What an id is of.
struct Subject {
    noun: &'static str,
    /// What all such ids start with, and need not be typed.
    prefix: &'static str,
    missing: &'static str,
    example: &'static str,
}

const SESSION: Subject = Subject {
    noun: "session",
    prefix: "",
    missing: "no finding is of a session that starts with",
    example: "`--session 5b1e7c52`, as `picket timeline` shows it",
};
const FINDING: Subject = Subject {
    noun: "finding",
    prefix: "fnd-",
    missing: "no finding starts with",
    example: "`--finding fnd-3fa85f6457`, as `picket log` shows it",
};

/// What was typed, and the two least ids that start with it.
struct Start<'a> {
    subject: &'static Subject,
    typed: &'a str,
    ids: BTreeSet<String>,
}

impl<'a> Start<'a> {
    fn new(subject: &'static Subject, typed: &'a str) -> Self {
        Self { subject, typed, ids: BTreeSet::new() }
    }

    fn own<'i>(&self, id: &'i str) -> &'i str {
        id.strip_prefix(self.subject.prefix).unwrap_or(id)
    }

    fn offer(&mut self, id: &str) {
        if self.own(id).starts_with(self.own(self.typed)) {
            self.ids.insert(id.into());
            if self.ids.len() > 2 {
                self.ids.pop_last();
            }
        }
    }

    fn whole(self) -> Result<String, Error> {
        let (Subject { noun, missing, example, .. }, typed) = (self.subject, self.typed);
        let is_short = self.own(typed).len() < FEWEST_CHARS;
        let problem = match Vec::from_iter(&self.ids)[..] {
            [id, ..] if id == typed => return Ok(id.clone()),
            _ if is_short => {
                format!("`{typed}` is too short for a {noun}'s id; write it like {example}")
            }
            [id] => return Ok(id.clone()),
            [one, other, ..] => format!(
                "more than one {noun} starts with `{typed}`; give more of its id, such as `{one}` or `{other}`"
            ),
            [] => format!("{missing} `{typed}`; write it like {example}. {FROM_A_SCAN}"),
        };
        Err(Error::Failed(problem))
    }
}

const FROM_A_SCAN: &str = "For a scan's findings, run \
    `picket scan --emit all --output-file scan.ndjson` and add `--from scan.ndjson`";

/// The hooks' record files, with those that they have been rotated into.
pub(super) fn usual_files() -> Result<Vec<PathBuf>, Error> {
    let (home, mut files) = (policy::picket_home()?, Vec::new());
    for file in USUAL_FILES.map(|name| home.join(name)) {
        files.extend(Rotation::older(&file).unwrap_or_default());
        files.extend(file.exists().then_some(file));
    }
    if files.is_empty() {
        let home = home.display();
        return Err(Error::Failed(format!("hooks have no records in `{home}`. {FROM_A_SCAN}")));
    }
    Ok(files)
}
