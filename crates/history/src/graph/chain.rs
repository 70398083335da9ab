//! Kill chains: the evidence that a script picks, with its context; start at [`step`].

use std::collections::HashSet;

use super::{Activity, Fields, FileActivity, Graph, Row, fields, id, value};

/// The most files that one step is expanded to.
const MAX_FILES: usize = 25;

/// What was given as a step has the wrong shape.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("a step needs an edge from `edges` or a row from `events`")]
pub struct NotAStep;

/// One piece of evidence, made from an edge or from a row of the log.
pub fn step(
    source: &Fields,
    stage_id: &str,
    stage_desc: &str,
    activity: Option<&FileActivity>,
) -> Result<Fields, NotAStep> {
    let has = |keys: [&str; 3]| keys.iter().all(|key| source.contains_key(*key));
    let mut step = source.clone();
    if !has(["kind", "from", "to"]) {
        let is_row = has(["kind", "session_id", "target_id"]);
        let kind = Activity::parse(value(source, "kind")).filter(|_| is_row).ok_or(NotAStep)?;
        let other = match kind {
            Activity::Spawned => "parent_session",
            _ if kind.file_op().is_some() && source.contains_key("path") => "path",
            _ => "target_id",
        };
        let (own, other) = (value(source, "session_id"), value(source, other));
        let (from, to) = if kind.is_inward() { (other, own) } else { (own, other) };
        step.extend(fields([("from", from), ("to", to)]));
    }
    if let Some(FileActivity { path, ts }) = activity {
        step.extend(fields([("to", &**path), ("ts", &ts.to_string())]));
    }
    step.extend(fields([("stage_id", stage_id), ("stage_desc", stage_desc)]));
    Ok(step)
}

impl Graph {
    /// The chain as it is stored. First comes the context: the owner's `RUNS` edge, and the `SPAWNED`
    /// edges down to `root` and to the sessions of the evidence. The steps follow in order of time.
    pub fn finish_chain(&mut self, root: &str, steps: &[Fields]) -> Vec<Fields> {
        let mut steps: Vec<_> = steps.iter().collect();
        steps.sort_by_key(|step| time(step));
        let mut evidence: Vec<_> = steps.into_iter().flat_map(|it| self.expand(it)).collect();
        for step in &mut evidence {
            self.attribute(step);
        }
        let mut chain = self.context(root, &evidence);
        chain.extend(evidence);
        for step in &mut chain {
            for (end, label) in [("from", "from_path"), ("to", "to_path")] {
                let text = self.label(value(step, end));
                step.insert(label.into(), text);
            }
        }
        chain
    }

    /// A step from an agent starts at the process that took it, if one did.
    fn attribute(&mut self, step: &mut Fields) {
        let kind = Activity::parse(value(step, "kind")).filter(|it| it.is_merged());
        let Some(session) = kind.and_then(|_| self.find(value(step, "from"))) else { return };
        let (time, mut rows) = (time(step), self.sessions[session].rows.iter().rev());
        let is_it = |row: &&Row| Some(row.activity) == kind && row.stamp.time == time;
        if let Some(row) = rows.find_map(|place| Some(&self.rows[*place]).filter(is_it)) {
            step.insert("from".into(), self.sessions[row.session].id.clone());
        }
    }

    /// An edge that is itself evidence is not repeated as context.
    fn context(&mut self, root: &str, evidence: &[Fields]) -> Vec<Fields> {
        let ends = evidence.iter().flat_map(|step| [value(step, "from"), value(step, "to")]);
        let (mut context, mut seen) = (Vec::new(), HashSet::new());
        let given: HashSet<_> =
            evidence.iter().map(|it| (value(it, "kind"), value(it, "to"))).collect();
        for session in [root].into_iter().chain(ends) {
            let lineage = self.ancestry(session).into_iter().rev();
            let edges = lineage.filter(|place| seen.insert(*place));
            let edges = edges.filter_map(|it| self.runs_edge(it).or_else(|| self.spawned_edge(it)));
            context
                .extend(edges.filter(|it| !given.contains(&(value(it, "kind"), value(it, "to")))));
        }
        context
    }

    /// A step to a whole file system becomes one for each of its files, newest first.
    fn expand(&mut self, step: &Fields) -> Vec<Fields> {
        let op = Activity::parse(value(step, "kind")).and_then(Activity::file_op);
        let to =
            Some(value(step, "to")).filter(|to| op.is_some() && to.starts_with(id::FILESYSTEM));
        let Some(session) = to.and_then(|to| self.find(to)) else { return vec![step.clone()] };
        let mut files = self.files(session, op);
        let with_file = |(path, ts): (&str, i64)| {
            let mut step = step.clone();
            step.extend(fields([("to", path), ("ts", &ts.to_string())]));
            step
        };
        let mut steps: Vec<_> = files.by_ref().take(MAX_FILES).map(with_file).collect();
        match (steps.last_mut(), files.count()) {
            (None, _) => steps.push(step.clone()),
            (Some(_), 0) => {}
            (Some(last), omitted) => _ = last.insert("omitted".into(), omitted.to_string()),
        }
        steps
    }

    /// What a person would call a node. A path stays as it is.
    pub fn label(&mut self, id: &str) -> String {
        if let Some(place) = self.find(id) {
            let name = self.sessions[place].name();
            return if id.starts_with(id::SESSION) {
                name.into()
            } else {
                format!("files of {name}")
            };
        }
        match id.split_once("://") {
            Some(("user" | "device" | "program" | "llm" | "tool" | "skill", name)) => name,
            Some(("host", address)) => address.split_once(':').map_or(address, |it| it.1),
            _ => id,
        }
        .into()
    }
}

/// A merged edge counts from its last time. A step without one comes last.
fn time(step: &Fields) -> i64 {
    ["ts", "last_ts"].iter().find_map(|key| value(step, key).parse().ok()).unwrap_or(i64::MAX)
}
