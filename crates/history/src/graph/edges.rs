//! Makes the edges of the graph from its rows; start at [`Graph::edges`].

use std::collections::HashMap;

use picket_event::words;

use super::{Activity, Fields, Graph, MAX_LISTED, fields, id};

words! {
    /// Which of a node's edges are wanted.
    #[derive(Default)]
    pub enum Direction {
        In = "in",
        Out = "out",
        #[default]
        Both = "both",
    }
}

words! {
    /// What ties a session to an identity or to its program.
    enum Tie {
        Runs = "RUNS",
        InstanceOf = "INSTANCE_OF",
        OnDevice = "ON_DEVICE",
    }
}

/// An edge, by where its fields come from.
#[derive(Clone, Copy, Debug)]
enum Edge {
    Tie(Tie, usize),
    Rows(Rows),
}

/// One row, or all those of a merged edge.
#[derive(Clone, Copy, Debug)]
struct Rows {
    /// An agent has edges of its own for what its processes do.
    session: usize,
    first: usize,
    last: usize,
    count: usize,
    /// The last on which a rule fired, and else the first.
    risky: usize,
}

impl Activity {
    /// Whether a session has one edge for all such rows with the same target.
    pub(super) fn is_merged(self) -> bool {
        self >= Self::HttpRequest
    }

    /// Whether its edge leads to the session.
    pub(super) fn is_inward(self) -> bool {
        matches!(self, Self::Spawned | Self::LlmResponse | Self::ToolResult)
    }
}

impl Graph {
    /// A node's edges of one kind, or of all if that is empty. They are oldest first, and if there are
    /// too many the oldest are left out.
    pub fn edges(&mut self, id: &str, direction: Direction, kind: &str) -> Vec<Fields> {
        let is_wanted = |name: &str| kind.is_empty() || kind == name;
        let (sessions, mut rows) = self.around(id, is_wanted(Activity::Spawned.as_str()));
        rows.retain(|place| is_wanted(self.rows[*place].activity.as_str()));
        let viewer = sessions.first().copied().filter(|_| id::is_of_session(id));
        let ties =
            sessions.into_iter().flat_map(|place| Tie::ALL.iter().map(move |it| (*it, place)));
        let ties = ties.filter(|(tie, _)| is_wanted(tie.as_str()));
        let mut edges: Vec<_> = ties.map(|(tie, place)| Edge::Tie(tie, place)).collect();
        edges.extend(self.merge(rows, viewer).into_iter().map(Edge::Rows));
        edges.sort_by_key(|edge| self.time_of(*edge));
        let found = edges.into_iter().rev().filter_map(|edge| {
            let (from, to) = self.ends(edge)?;
            let its =
                if from == id { Some(Direction::Out) } else { (to == id).then_some(Direction::In) };
            let its = its.filter(|its| direction == Direction::Both || direction == *its)?;
            Some(self.edge_fields(edge, (&from, &to), its))
        });
        let mut found: Vec<_> = found.take(MAX_LISTED).collect();
        found.reverse();
        found
    }

    /// The edge from a session's owner.
    pub(super) fn runs_edge(&self, session: usize) -> Option<Fields> {
        self.outward(Edge::Tie(Tie::Runs, session))
    }

    /// The edge from a session's parent.
    pub(super) fn spawned_edge(&self, session: usize) -> Option<Fields> {
        self.outward(Edge::Rows(self.merge(vec![self.spawning(session)?], None).pop()?))
    }

    fn outward(&self, edge: Edge) -> Option<Fields> {
        let (from, to) = self.ends(edge)?;
        Some(self.edge_fields(edge, (&from, &to), Direction::Out))
    }

    fn spawning(&self, session: usize) -> Option<usize> {
        let session = Some(&self.sessions[session]).filter(|it| !it.parent.is_empty())?;
        let mut rows = session.rows.iter().copied();
        let is_start = |row: &usize| self.rows[*row].activity == Activity::Spawned;
        if session.process.is_some() { rows.rfind(is_start) } else { rows.find(is_start) }
    }

    /// The sessions and the rows that may have an edge to or from a node.
    fn around(&mut self, id: &str, with_children: bool) -> (Vec<usize>, Vec<usize>) {
        if id::is_of_session(id) {
            let Some(place) = self.find(id) else { return Default::default() };
            let children = if with_children { self.child_places(place) } else { Vec::new() };
            let children = children.into_iter().filter(|child| self.is_listed(*child));
            let spawned = children.filter_map(|child| self.spawning(child));
            let own = self.sessions[place].rows.iter().copied();
            let own = own.filter(|row| self.rows[*row].activity != Activity::Spawned);
            return (vec![place], own.chain(self.spawning(place)).chain(spawned).collect());
        }
        let listed = self.listed();
        let Some(target) = self.target_places.get(id) else { return (listed, Vec::new()) };
        let rows = self.targets[*target].rows.iter().copied();
        (Vec::new(), rows.filter(|row| self.is_listed(self.rows[*row].session)).collect())
    }

    fn merge(&self, mut places: Vec<usize>, viewer: Option<usize>) -> Vec<Rows> {
        places.sort_by_key(|place| self.order(*place));
        let (mut edges, mut merged) = (Vec::<Rows>::new(), HashMap::new());
        for place in places {
            let row = &self.rows[place];
            let session = viewer.filter(|_| row.activity.is_merged()).unwrap_or(row.session);
            let at = if row.activity.is_merged() {
                *merged.entry((session, row.activity, row.target)).or_insert(edges.len())
            } else {
                edges.len()
            };
            match edges.get_mut(at) {
                None => {
                    edges.push(Rows { session, first: place, last: place, count: 1, risky: place });
                }
                Some(edge) => {
                    let risky = if row.stamp.risk.is_empty() { edge.risky } else { place };
                    *edge = Rows { last: place, count: edge.count + 1, risky, ..*edge };
                }
            }
        }
        edges
    }

    fn time_of(&self, edge: Edge) -> i64 {
        match edge {
            Edge::Tie(_, session) => self.sessions[session].first_seen,
            Edge::Rows(rows) => self.rows[rows.first].stamp.time,
        }
    }

    /// Where an edge starts and ends, if it exists.
    fn ends(&self, edge: Edge) -> Option<(String, String)> {
        match edge {
            Edge::Tie(tie, place) => {
                let session = &self.sessions[place];
                match tie {
                    Tie::Runs if session.parent.is_empty() => {
                        Some((self.identity.owner(), session.id.clone()))
                    }
                    Tie::Runs => None,
                    Tie::InstanceOf => Some((session.id.clone(), session.program())),
                    Tie::OnDevice => Some((session.id.clone(), self.device()?)),
                }
            }
            Edge::Rows(rows) => {
                let row = &self.rows[rows.first];
                let session = &self.sessions[rows.session];
                let other = match row.activity {
                    Activity::Spawned => session.parent.clone(),
                    _ if row.target.is_none() => session.file_system(),
                    _ => self.target_of(row).0.into_owned(),
                };
                let own = session.id.clone();
                Some(if row.activity.is_inward() { (other, own) } else { (own, other) })
            }
        }
    }

    fn edge_fields(&self, edge: Edge, (from, to): (&str, &str), direction: Direction) -> Fields {
        let time = self.time_of(edge).to_string();
        let mut all = fields([("from", from), ("to", to), ("dir", direction.as_str())]);
        let rows = match edge {
            Edge::Rows(rows) => rows,
            Edge::Tie(kind, _) => {
                all.extend(fields([("kind", kind.as_str()), ("ts", &time)]));
                return all;
            }
        };
        let (first, last) = (&self.rows[rows.first], &self.rows[rows.last]);
        let (last_ts, count) = (last.stamp.time.to_string(), rows.count.to_string());
        let kind = first.activity.as_str();
        let keys = super::EDGES.iter().filter(|(name, _)| *name == kind).flat_map(|row| row.1);
        all.insert("kind".into(), kind.into());
        all.extend(fields(keys.map(|&key| {
            let value = match key {
                "ts" | "first_ts" => &*time,
                "last_ts" => &last_ts,
                "count" => &count,
                "callid" => &first.stamp.callid,
                "risk_context" => &self.rows[rows.risky].stamp.risk,
                _ => last.get(key),
            };
            (key, value)
        })));
        all
    }
}
