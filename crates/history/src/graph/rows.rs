//! Questions about the rows of the log; start at [`Graph::events`] and [`Graph::fs_activity`].

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use picket_event::words;

use super::{Activity, Fields, Graph, MAX_LISTED, Row, fields, pairs};

/// The most paths in one answer.
const MAX_PATHS: usize = 1000;

/// What [`Graph::events`] is asked for. Empty text and the time 0 let every row through.
#[derive(Clone, Copy, Debug)]
pub struct EventFilter<'a> {
    pub kind: &'a str,
    /// Without one, the rows are those of every session.
    pub session: Option<&'a str>,
    pub owner: &'a str,
    /// A path, or the id of a node.
    pub program: &'a str,
    pub program_sub: &'a str,
    pub source: &'a str,
    pub target: &'a str,
    pub target_sub: &'a str,
    pub callid: &'a str,
    pub since_ns: i64,
    pub until_ns: i64,
    pub limit: usize,
}

impl Default for EventFilter<'_> {
    fn default() -> Self {
        let (kind, session, owner, program, program_sub, source) = Default::default();
        let (target, target_sub, callid, since_ns, until_ns) = Default::default();
        Self {
            kind,
            session,
            owner,
            program,
            program_sub,
            source,
            target,
            target_sub,
            callid,
            since_ns,
            until_ns,
            limit: 1000,
        }
    }
}

words! {
    /// What [`Graph::fs_activity`] can be asked about.
    pub enum FileOp {
        Read = "READ",
        Write = "WRITE",
        Create = "CREATE",
        Delete = "DELETE",
        Rename = "RENAME",
    }
}

/// A path, and when it was last used in that way.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileActivity {
    pub path: String,
    pub ts: i64,
}

impl Activity {
    pub(super) fn file_op(self) -> Option<FileOp> {
        self.as_str().strip_suffix("_FILE").and_then(FileOp::parse)
    }
}

impl Graph {
    /// The rows that pass the filter, newest first.
    pub fn events(&mut self, filter: &EventFilter<'_>) -> Vec<Fields> {
        let limit = filter.limit.min(MAX_LISTED);
        if limit == 0 || !filter.owner.is_empty() && filter.owner != self.identity.owner() {
            return Vec::new();
        }
        let mut newest = BinaryHeap::new();
        // It gives the time before which no row can be among the newest any more.
        let mut consider = |graph: &Self, places: &mut dyn Iterator<Item = usize>| {
            for place in places.filter(|place| graph.passes(&graph.rows[*place], filter)) {
                newest.push(Reverse(graph.order(place)));
                if newest.len() > limit {
                    newest.pop();
                }
            }
            newest.peek().filter(|_| newest.len() == limit).map_or(filter.since_ns, |it| it.0.0)
        };
        match filter.session.map(|id| self.find(id)) {
            Some(None) => {}
            Some(Some(place)) => _ = consider(self, &mut self.sessions[place].rows.iter().copied()),
            None => {
                self.load_added();
                let mut seen = 0;
                loop {
                    let since = consider(self, &mut (seen..self.rows.len()));
                    seen = self.rows.len();
                    if !self.load_next(since) {
                        break;
                    }
                }
            }
        }
        newest.into_sorted_vec().into_iter().map(|order| self.row_fields(order.0.2)).collect()
    }

    /// The paths of a session's file rows that hold every word of the pattern, in any case.
    /// Each is there once, and the newest is first. A rename has both its paths.
    pub fn fs_activity(
        &mut self,
        id: &str,
        op: Option<FileOp>,
        pattern: &str,
    ) -> Vec<FileActivity> {
        let Some(session) = self.find(id) else { return Vec::new() };
        let pattern = pattern.to_lowercase();
        let words: Vec<_> = pattern.split_whitespace().map(|it| it.trim_matches('"')).collect();
        let has_words = |path: &str| {
            let path = path.to_lowercase();
            words.iter().all(|word| path.contains(word))
        };
        let files = self.files(session, op).filter(|(path, _)| has_words(path));
        files.take(MAX_PATHS).map(|(path, ts)| FileActivity { path: path.into(), ts }).collect()
    }

    /// Each path once with its last time, newest first.
    pub(super) fn files(
        &self,
        session: usize,
        op: Option<FileOp>,
    ) -> impl Iterator<Item = (&str, i64)> {
        let rows = self.sessions[session].rows.iter().rev().map(|place| &self.rows[*place]);
        let is_wanted = |row: &&Row| {
            row.activity.file_op().is_some_and(|its| op.is_none_or(|wanted| wanted == its))
        };
        let (mut rows, mut seen) = (rows.filter(is_wanted).collect::<Vec<_>>(), HashSet::new());
        rows.sort_by_key(|row| Reverse(row.stamp.time));
        let paths = rows
            .into_iter()
            .flat_map(|row| ["path", "old_path"].map(|key| (row.get(key), row.stamp.time)));
        paths.filter(move |(path, _)| !path.is_empty() && seen.insert(*path))
    }

    /// The id and the type of the node that a row is about.
    pub(super) fn target_of(&self, row: &Row) -> (Cow<'_, str>, &'static str) {
        let session = &self.sessions[row.session];
        match row.target.map(|place| &self.targets[place]) {
            Some(target) => (target.id.as_str().into(), target.node_type),
            None if row.activity == Activity::Spawned => (session.id.as_str().into(), "Session"),
            None => (session.file_system().into(), "FileSystem"),
        }
    }

    fn passes(&self, row: &Row, filter: &EventFilter<'_>) -> bool {
        let is = |wanted: &str, text: &str| wanted.is_empty() || wanted == text;
        let (stamp, program) = (&row.stamp, self.sessions[row.session].path());
        let is_target = || {
            let (target, _) = self.target_of(row);
            is(filter.target, &target) && target.contains(filter.target_sub)
        };
        is(filter.kind, row.activity.as_str())
            && (filter.since_ns == 0 || stamp.time >= filter.since_ns)
            && (filter.until_ns == 0 || stamp.time <= filter.until_ns)
            && is(filter.program.strip_prefix("program://").unwrap_or(filter.program), program)
            && program.contains(filter.program_sub)
            && is(filter.source, stamp.source)
            && is(filter.callid, &stamp.callid)
            && (filter.target.is_empty() && filter.target_sub.is_empty() || is_target())
    }

    fn row_fields(&self, place: usize) -> Fields {
        let row = &self.rows[place];
        let (session, (target, target_kind)) = (&self.sessions[row.session], self.target_of(row));
        let has_body = matches!(target_kind, "LLM" | "Tool" | "Skill");
        let mut all = fields([
            ("ts", &*row.stamp.time.to_string()),
            ("kind", row.activity.as_str()),
            ("session_id", &session.id),
            ("parent_session", &session.parent),
            ("owner_id", &self.identity.owner()),
            ("program", session.path()),
            ("source", row.stamp.source),
            ("target_id", &target),
            ("target_kind", target_kind),
            ("content_id", if has_body { &row.stamp.callid } else { "" }),
            ("callid", &row.stamp.callid),
            ("verdict", row.stamp.verdict),
        ]);
        all.extend(fields(pairs(&row.extra)));
        all
    }
}
