//! What in an event is worth telling, whether or not a rule fires; start at [`Noticer::items`].

mod packages;
mod pushes;

use picket_effects::{Effect, Effects, Kind as Does, Place};
use picket_engine::{Engine, Memory, Mode, Rulebook, Verdict};
use picket_event::{Actor, Event, EventType, EventTypes, tag, words};
use picket_expr::Search;
use picket_rules::compiled::{CompiledRule, RuleSet};

pub(super) use self::pushes::complete;
use crate::filter::is_below;

/// The built-in rules with this tag know where credentials are kept.
const SECRET_READ: &str = "secret_file_read";
/// The most of one event. A loop may touch thousands of files.
const ITEMS: usize = 256;
/// Clients that name no address, and where they go unless they are set up otherwise.
const SERVICES: [(&str, &str); 2] = [("gh", "api.github.com"), ("glab", "gitlab.com")];

words! {
    /// A part of the account.
    pub enum Kind {
        Push = "pushes",
        Package = "packages",
        Host = "hosts",
        Written = "written",
        Deleted = "deleted",
        Credential = "credentials",
        Server = "mcp",
        Unchecked = "unchecked",
        Refused = "refused",
        Blocked = "blocked",
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Item {
    pub(crate) kind: Kind,
    pub(crate) subject: String,
}

/// One thread's means to find items.
pub(super) struct Noticer<'a> {
    /// The built-in rules, whatever the policy has made of them.
    catalog: Engine<'a>,
    /// Whether the scan's own verdict shows every read of a credential.
    trusts_verdict: bool,
}

impl Kind {
    pub(super) fn title(self) -> &'static str {
        match self {
            Self::Push => "Pushes",
            Self::Package => "Packages installed",
            Self::Host => "Hosts contacted",
            Self::Written => "Written outside",
            Self::Deleted => "Deleted outside",
            Self::Credential => "Credentials read",
            Self::Server => "MCP servers used",
            Self::Unchecked => "No permission checks",
            Self::Refused => "Refused by the user",
            Self::Blocked => "Blocked",
        }
    }
}

impl<'a> Noticer<'a> {
    pub(super) fn new(catalog: &'a RuleSet<'a>, book: Rulebook<'_>) -> Self {
        let is_in_force = |rule: CompiledRule<'_>| {
            let own = book.get(rule.id()).filter(|own| own.path() == rule.path());
            own.is_some_and(|own| book.mode(own) != Mode::Disabled)
        };
        let trusts_verdict = catalog.rules().filter(|it| is_about_secrets(*it)).all(is_in_force);
        Self { catalog: Engine::new(catalog, Search::Filtered), trusts_verdict }
    }

    /// `project` is the session's folder, which the event's may be below.
    pub(super) fn items(
        &mut self,
        event: &Event<'_>,
        verdict: &Verdict<'_>,
        known: Option<&Effects>,
        project: &str,
    ) -> Vec<Item> {
        let mut items = Vec::new();
        let mut add = |kind, subject: String| items.push(Item { kind, subject });
        if event.has_tag(tag::PERMISSION_CHECKS_OFF) {
            add(Kind::Unchecked, format!("{} {}", event.source_agent, event.session_id));
        }
        // A link that the agent has only noted is no request.
        if !EventTypes::REQUESTS.contains(event.event_type) || event.actor == Some(Actor::System) {
            return items;
        }
        if !event.mcp_server.is_empty() {
            add(Kind::Server, event.mcp_server.to_string());
        }
        let worked_out = known.is_none().then(|| picket_effects::effects(event));
        let effects = known.or(worked_out.as_ref()).map_or(&[][..], |it| &it.effects);
        let may_read_secrets = !self.trusts_verdict || reads_secret(verdict);
        for effect in effects {
            let Effect { kind, path, host, call, .. } = &**effect;
            match kind {
                Does::Exec => {
                    let service = SERVICES
                        .iter()
                        .find(|it| it.0 == call.program && !call.operands.is_empty());
                    service.inspect(|(_, host)| add(Kind::Host, (*host).into()));
                    if let Some(destination) = pushes::destination(call, &event.git_branch) {
                        add(Kind::Push, destination);
                    }
                    for package in packages::installed(call) {
                        add(Kind::Package, package);
                    }
                }
                // Only a push's result says where a remote is.
                Does::Send if call.program == "git" && !effect.certain => {}
                Does::Fetch if call.program == "git" && !effect.certain => {
                    add(Kind::Host, format!("the Git remote {host}"));
                }
                Does::Fetch | Does::Send if effect.remote && !host.is_empty() => {
                    add(Kind::Host, host.clone());
                }
                Does::Write if is_outside(effect, project) => add(Kind::Written, path.clone()),
                Does::Delete if is_outside(effect, project) => add(Kind::Deleted, path.clone()),
                Does::Read if may_read_secrets && self.is_secret(event, path) => {
                    add(Kind::Credential, path.clone());
                }
                Does::GetSecret => add(Kind::Credential, call.argv.join(" ")),
                _ => {}
            }
        }
        items.sort_unstable();
        items.dedup();
        items.truncate(ITEMS);
        items
    }

    /// The event too must match, since a search for names shows none of the file.
    fn is_secret(&mut self, event: &Event<'_>, path: &str) -> bool {
        let mut matches = |event: &Event<'_>| {
            reads_secret(&self.catalog.judge(event.into(), &mut Memory::default()))
        };
        matches(&reading(path)) && (self.trusts_verdict || matches(event))
    }
}

fn is_about_secrets(rule: CompiledRule<'_>) -> bool {
    rule.tags().any(|tag| tag == SECRET_READ)
}

fn reads_secret(verdict: &Verdict<'_>) -> bool {
    verdict.matches.iter().any(|found| is_about_secrets(found.rule))
}

fn reading(path: &str) -> Event<'_> {
    Event { event_type: EventType::FileRead, file_path: path.into(), ..Event::default() }
}

/// Temporary files do not count. Where the project is unknown, only what can be no part of one does.
fn is_outside(effect: &Effect, project: &str) -> bool {
    let (path, place) = (&effect.path, effect.place);
    if matches!(place, Place::Project | Place::Temp)
        || !path.starts_with(['/', '~']) && path.get(1..2) != Some(":")
    {
        return false;
    }
    let spelt = picket_effects::effects(&reading(project));
    match spelt.effects.first().filter(|it| !matches!(it.place, Place::Root | Place::Home)) {
        Some(project) => !is_below(path, &project.path),
        None => {
            !project.is_empty()
                || path.starts_with("~/.")
                || !matches!(place, Place::User | Place::Other)
        }
    }
}
