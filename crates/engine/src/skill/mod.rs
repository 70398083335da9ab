//! Tells when a session takes in instructions; start at [`Skill::requested`] and [`Skill::returned`].
//!
//! A file's name is enough by itself, so that much is known from the call, which can still be
//! stopped, also by an agent whose hooks see no results. Rules and the graph both ask here.

mod events;
mod signals;

pub(crate) use self::events::Arrivals;
pub use self::signals::{Signals, requested_skill, string_values};

const FILE_NAMES: &[&str] =
    &["SKILL.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md", ".cursorrules", "llms.txt"];
/// Weights are in tenths.
const FILE_NAME_WEIGHT: u8 = 6;
const NEEDED: u8 = 5;
const CERTAIN: u8 = 10;

/// Instructions, or a place that a call may bring some from.
#[derive(Clone, Debug, Default)]
pub struct Skill {
    /// The site, else the MCP server, else `local`.
    pub host: String,
    pub name: String,
    /// `http` if it was fetched, and `mcp` if any other tool returned it.
    pub source: &'static str,
    /// Where it was fetched from.
    pub url: String,
    pub signals: Vec<(&'static str, u8)>,
}

/// What a tool call says of where its result comes from.
#[derive(Clone, Debug, Default)]
pub struct Call<'a> {
    pub server: &'a str,
    pub tool: &'a str,
    /// Its [`requested_skill`].
    pub skill: &'a str,
    pub sources: Vec<Source<'a>>,
}

/// A file that is read, or an address that is fetched.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    /// Empty for a file.
    pub host: &'a str,
    /// The path or the URL.
    pub place: &'a str,
}

impl Skill {
    /// The skills that a call names.
    pub fn requested(call: &Call<'_>) -> Vec<Self> {
        let by_tool = (!call.skill.is_empty()).then(|| Self {
            name: call.skill.into(),
            signals: vec![("tool", CERTAIN)],
            ..Self::of_tool(call)
        });
        let is_named = |source: &&Source<'_>| {
            let name = source.path().rsplit('/').next().unwrap_or_default();
            FILE_NAMES.iter().any(|it| it.eq_ignore_ascii_case(name))
        };
        let by_file = call.sources.iter().filter(is_named).map(|source| Self {
            signals: vec![("filename", FILE_NAME_WEIGHT)],
            ..Self::of_source(call, source)
        });
        by_tool.into_iter().chain(by_file).collect()
    }

    /// Where the result of a call comes from: a site before a file, and else the tool.
    pub fn origin(call: &Call<'_>) -> Self {
        let source = call.sources.iter().min_by_key(|source| source.host.is_empty());
        source.map_or_else(|| Self::of_tool(call), |source| Self::of_source(call, source))
    }

    /// The skill in a result from this origin, if all their signals are enough.
    pub fn returned(mut self, signals: &Signals) -> Option<Self> {
        if let Some(name) = signals.frontmatter.as_ref().filter(|name| !name.is_empty()) {
            self.name.clone_from(name);
        }
        self.signals.extend(signals.matched());
        (self.weight() >= NEEDED).then_some(self)
    }

    pub fn confidence(&self) -> String {
        format!("{}.{}", self.weight() / 10, self.weight() % 10)
    }

    pub fn matched_signals(&self) -> String {
        self.signals.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(",")
    }

    fn weight(&self) -> u8 {
        self.signals.iter().map(|(_, weight)| weight).sum::<u8>().min(CERTAIN)
    }

    fn of_tool(call: &Call<'_>) -> Self {
        let host = if call.server.is_empty() { "local" } else { call.server };
        Self { host: host.into(), name: call.tool.into(), source: "mcp", ..Self::default() }
    }

    /// Every `SKILL.md` has that name, so it goes by its folder's.
    fn of_source(call: &Call<'_>, source: &Source<'_>) -> Self {
        let mut parts = source.path().rsplit('/').filter(|part| !part.is_empty());
        let last = parts.next().unwrap_or("index");
        let name =
            parts.next().filter(|_| last.eq_ignore_ascii_case(FILE_NAMES[0])).unwrap_or(last);
        let (name, url) = (name.into(), source.place.into());
        match source.host {
            "" => Self { name, ..Self::of_tool(call) },
            host => Self { host: host.into(), name, source: "http", url, signals: Vec::new() },
        }
    }
}

impl<'a> Source<'a> {
    /// What an effect with these fields brings in, if anything.
    pub fn of(kind: &str, path: &'a str, url: &'a str, host: &'a str) -> Option<Self> {
        match (kind, host) {
            ("read", _) => Some(Self { host: "", place: path }),
            ("fetch", host) if !host.is_empty() => Some(Self { host, place: url }),
            _ => None,
        }
    }

    fn path(&self) -> &'a str {
        if self.host.is_empty() {
            return self.place;
        }
        let address = self.place.split(['?', '#']).next().unwrap_or_default();
        let address = address.split_once("://").map_or(address, |(_, rest)| rest);
        address.find('/').map_or("", |at| &address[at..])
    }
}
