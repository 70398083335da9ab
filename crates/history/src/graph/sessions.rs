//! Questions about sessions and their families; start at [`Graph::session`].

use super::{Fields, Graph, IDLE, LINGERS, MAX_LISTED, Session, fields, flag, id, value};

/// The most sessions in a lineage.
const MAX_LINEAGE: usize = 64;

/// What [`Graph::sessions`] is asked for. Empty text lets every session through.
#[derive(Clone, Copy, Debug)]
pub struct SessionFilter<'a> {
    /// The id of a node.
    pub owner: &'a str,
    /// The id of a node.
    pub program: &'a str,
    pub agent: Option<bool>,
    pub active: Option<bool>,
    pub source: &'a str,
    pub device: &'a str,
    /// The earliest `last_seen`.
    pub since_ns: i64,
    pub limit: usize,
}

impl Default for SessionFilter<'_> {
    fn default() -> Self {
        let (owner, program, source, device) = Default::default();
        let (agent, active) = (None, None);
        Self { owner, program, agent, active, source, device, since_ns: 0, limit: MAX_LISTED }
    }
}

impl Graph {
    /// The session with this id, even if it is no longer listed. It has every key but `aliases`,
    /// which is a list, and an empty one: no source renames a session.
    pub fn session(&mut self, id: &str) -> Option<Fields> {
        let place = self.find(id)?;
        Some(self.session_fields(place))
    }

    /// The session, and then each of its ancestors.
    pub fn lineage(&mut self, id: &str) -> Vec<Fields> {
        self.ancestry(id).into_iter().map(|place| self.session_fields(place)).collect()
    }

    /// The direct children that are still listed, oldest first.
    pub fn children(&mut self, id: &str) -> Vec<Fields> {
        let mut children = self.find(id).map(|it| self.child_places(it)).unwrap_or_default();
        children.retain(|place| self.is_listed(*place));
        children.into_iter().take(MAX_LISTED).map(|place| self.session_fields(place)).collect()
    }

    /// The listed sessions that pass the filter, oldest first.
    pub fn sessions(&mut self, filter: &SessionFilter<'_>) -> Vec<Fields> {
        let SessionFilter { owner, program, source, device, .. } = *filter;
        let wanted =
            [("owner", owner), ("program", program), ("source", source), ("device", device)];
        let listed = self.listed().into_iter().filter(|place| {
            let session = &self.sessions[*place];
            filter.agent.is_none_or(|agent| agent == session.process.is_none())
                && filter.active.is_none_or(|active| active == self.ended(session).is_none())
                && session.last_seen >= filter.since_ns
        });
        let passes = |session: &Fields| {
            wanted.iter().all(|(key, wanted)| wanted.is_empty() || value(session, key) == *wanted)
        };
        let sessions = listed.map(|place| self.session_fields(place)).filter(passes);
        sessions.take(filter.limit.min(MAX_LISTED)).collect()
    }

    /// The places of the sessions that have not left the graph, oldest first.
    pub(super) fn listed(&mut self) -> Vec<usize> {
        self.load_listed();
        self.oldest_first((0..self.sessions.len()).filter(|it| self.is_listed(*it)).collect())
    }

    pub(super) fn is_listed(&self, place: usize) -> bool {
        let ended = self.ended(&self.sessions[place]);
        self.lists_all || ended.is_none_or(|ended| self.now.saturating_sub(ended) <= LINGERS)
    }

    pub(super) fn ancestry(&mut self, id: &str) -> Vec<usize> {
        let (mut places, mut next) = (Vec::new(), self.find(id));
        while let Some(place) = next.filter(|it| places.len() < MAX_LINEAGE && !places.contains(it))
        {
            places.push(place);
            next = self.find(&self.sessions[place].parent.clone());
        }
        places
    }

    /// Oldest first.
    pub(super) fn child_places(&mut self, parent: usize) -> Vec<usize> {
        let children = self.sessions[parent].children.clone();
        for log in children.values() {
            self.load(*log);
        }
        let places = children.keys().filter_map(|id| self.session_places.get(id).copied());
        let is_its_own = |place: &usize| self.sessions[*place].parent == self.sessions[parent].id;
        self.oldest_first(places.filter(is_its_own).collect())
    }

    pub(super) fn session_fields(&self, place: usize) -> Fields {
        let session = &self.sessions[place];
        let (kind, key) = session.id[id::SESSION.len()..].split_once('/').unwrap_or_default();
        let process = key.split_once(':').filter(|_| session.process.is_some());
        let mut all = fields([
            ("id", &*session.id),
            ("kind", kind),
            ("key", key),
            ("parent", &session.parent),
            ("program", &session.program()),
            ("path", session.path()),
            ("name", session.name()),
            ("agent", flag(session.process.is_none())),
            ("owner", &self.identity.owner()),
            ("user", &self.identity.user),
            ("device", &self.identity.device),
            ("source", &session.source_type),
            ("first_seen", &session.first_seen.to_string()),
            ("last_seen", &session.last_seen.to_string()),
            ("ended", &self.ended(session).unwrap_or(0).to_string()),
        ]);
        all.extend(
            process.into_iter().flat_map(|(pid, start)| fields([("pid", pid), ("start", start)])),
        );
        all
    }

    fn ended(&self, session: &Session) -> Option<i64> {
        let idle = session.last_seen.saturating_add(IDLE);
        session.closed.or((idle <= self.now).then_some(idle))
    }

    fn oldest_first(&self, mut places: Vec<usize>) -> Vec<usize> {
        places.sort_by_key(|place| (self.sessions[*place].first_seen, &self.sessions[*place].id));
        places
    }
}

impl Session {
    /// The id of its `Program` node.
    pub(super) fn program(&self) -> String {
        format!("program://{}", self.path())
    }

    pub(super) fn path(&self) -> &str {
        self.process.as_ref().map_or(&self.source_agent, |(path, _)| path)
    }

    pub(super) fn name(&self) -> &str {
        if self.name.is_empty() { file_name(self.path()) } else { &self.name }
    }

    pub(super) fn file_system(&self) -> String {
        format!("{}{}", id::FILESYSTEM, self.id)
    }
}

pub(super) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
