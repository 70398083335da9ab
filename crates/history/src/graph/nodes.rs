//! Makes the nodes of the graph; start at [`Graph::node`].

use std::collections::BTreeMap;

use super::sessions::file_name;
use super::{Activity, Fields, Graph, MAX_LISTED, fields, flag, id, pairs, value};

/// A node, by where its fields come from.
#[derive(Clone, Copy, Debug)]
enum Node {
    User,
    Device,
    /// By the place of a session that is an instance of it.
    Program(usize),
    Session(usize),
    FileSystem(usize),
    Target(usize),
}

impl Graph {
    /// The node with this id. If the logs read so far know it, no more are read, and the times and
    /// counts of a node that sessions share are those of these logs.
    pub fn node(&mut self, id: &str) -> Option<Fields> {
        let node = if id::is_of_session(id) {
            let place = self.find(id)?;
            if id.starts_with(id::SESSION) { Node::Session(place) } else { Node::FileSystem(place) }
        } else {
            self.load_added();
            if self.shared(id).is_none() {
                self.load_listed();
            }
            self.shared(id)?
        };
        self.node_fields(node)
    }

    /// The nodes of the listed sessions and of what they have touched, or those of one `_type`.
    /// Sessions come first, oldest first.
    pub fn nodes(&mut self, node_type: &str) -> Vec<Fields> {
        let listed = self.listed();
        let programs: BTreeMap<_, _> =
            listed.iter().map(|place| (self.sessions[*place].path(), *place)).collect();
        let targets = self.targets.iter().enumerate().filter(|(_, target)| {
            target.rows.iter().any(|row| self.is_listed(self.rows[*row].session))
        });
        let targets: BTreeMap<_, _> = targets.map(|(place, target)| (&target.id, place)).collect();
        let identities = [Node::User, Node::Device].into_iter().filter(|_| !listed.is_empty());
        let nodes = (listed.iter().copied().map(Node::Session))
            .chain(identities)
            .chain(programs.into_values().map(Node::Program))
            .chain(listed.iter().copied().map(Node::FileSystem))
            .chain(targets.into_values().map(Node::Target));
        let wanted = nodes.filter(|node| node_type.is_empty() || self.type_of(*node) == node_type);
        wanted.filter_map(|node| self.node_fields(node)).take(MAX_LISTED).collect()
    }

    /// The `Program` nodes.
    pub fn programs(&mut self, agent: Option<bool>) -> Vec<Fields> {
        let mut programs = self.nodes("Program");
        programs.retain(|it| agent.is_none_or(|agent| agent == (value(it, "agent") == "1")));
        programs
    }

    /// The id of the `Device` node, if there is one.
    pub(super) fn device(&self) -> Option<String> {
        let device = &self.identity.device;
        (!device.is_empty()).then(|| format!("device://{device}"))
    }

    /// A node that is not one session's, if the logs read so far know it.
    fn shared(&self, id: &str) -> Option<Node> {
        if let Some(path) = id.strip_prefix("program://") {
            self.sessions.iter().position(|it| it.path() == path).map(Node::Program)
        } else if let Some(place) = self.target_places.get(id) {
            Some(Node::Target(*place))
        } else if self.sessions.is_empty() {
            None
        } else if id == self.identity.owner() {
            Some(Node::User)
        } else {
            self.device().filter(|device| device == id).map(|_| Node::Device)
        }
    }

    fn type_of(&self, node: Node) -> &'static str {
        match node {
            Node::User => "User",
            Node::Device => "Device",
            Node::Program(_) => "Program",
            Node::Session(_) => "Session",
            Node::FileSystem(_) => "FileSystem",
            Node::Target(place) => self.targets[place].node_type,
        }
    }

    /// There is no file system until a file is used, and no device without a name.
    fn node_fields(&self, node: Node) -> Option<Fields> {
        let first_seen =
            || self.sessions.iter().map(|it| it.first_seen).min().map(|it| it.to_string());
        let mut all = match node {
            Node::User => fields([
                ("id", &*self.identity.owner()),
                ("first_seen", &first_seen()?),
                ("name", &self.identity.user),
                ("email", ""),
                ("groups", ""),
            ]),
            Node::Device => fields([
                ("id", &*self.device()?),
                ("first_seen", &first_seen()?),
                ("peer", &self.identity.device),
            ]),
            Node::Program(place) => self.program_fields(self.sessions[place].path())?,
            Node::Session(place) => {
                let mut all = self.session_fields(place);
                all.insert("callid".into(), self.sessions[place].callid.clone());
                all
            }
            Node::FileSystem(place) => {
                let session = &self.sessions[place];
                let rows =
                    session.rows.iter().filter(|it| self.rows[**it].activity.file_op().is_some());
                let mut all = self.span(rows.copied())?.0;
                all.extend(fields([
                    ("id", &*session.file_system()),
                    ("session", &session.id),
                    ("proc_name", session.name()),
                    ("proc_path", session.path()),
                ]));
                all
            }
            Node::Target(place) => self.target_fields(place)?,
        };
        all.insert("_type".into(), self.type_of(node).into());
        Some(all)
    }

    fn program_fields(&self, path: &str) -> Option<Fields> {
        let sessions = || self.sessions.iter().filter(|session| session.path() == path);
        let first = sessions().min_by_key(|session| (session.first_seen, &session.id))?;
        Some(fields([
            ("id", &*first.program()),
            ("first_seen", &first.first_seen.to_string()),
            ("last_seen", &sessions().map(|session| session.last_seen).max()?.to_string()),
            ("callid", &first.callid),
            ("path", path),
            ("name", file_name(path)),
            ("agent", flag(first.process.is_none())),
            ("cmdline", first.process.as_ref().map_or("", |(_, line)| line)),
        ]))
    }

    fn target_fields(&self, place: usize) -> Option<Fields> {
        let target = &self.targets[place];
        let (mut all, first) = self.span(target.rows.iter().copied())?;
        all.extend(fields(pairs(&target.properties).chain([("id", &*target.id)])));
        let first = &self.rows[first];
        match first.activity {
            Activity::HttpRequest => all.extend(fields([
                ("path", first.get("path")),
                ("fetch_count", &target.rows.len().to_string()),
            ])),
            Activity::AcquiredSkill => all.extend(fields([("source", first.get("skill_source"))])),
            _ => {}
        }
        Some(all)
    }

    /// When these rows begin and end, and which is the first.
    fn span(&self, rows: impl Iterator<Item = usize> + Clone) -> Option<(Fields, usize)> {
        let (first_seen, _, first) = rows.clone().map(|place| self.order(place)).min()?;
        let last_seen = rows.map(|place| self.rows[place].stamp.time).max()?;
        let all = fields([
            ("first_seen", &*first_seen.to_string()),
            ("last_seen", &last_seen.to_string()),
            ("callid", &self.rows[first].stamp.callid),
        ]);
        Some((all, first))
    }
}
