//! What a client tells its server about itself; start at [`status`].

use std::collections::BTreeMap;

use picket_agents::AGENTS;
use picket_agents::install::{Settings, State};
use picket_agents::setup::Scope;
use picket_engine::{Authority, Rulebook};
use picket_fleet::protocol::{
    AgentStatus, Bundle, ClientKind, ClientStatus, Mode, Protection, RuleState, RuleStatus,
};
use picket_host::{Flags, Places, RuleOptions, Storage, paths, scripts};
use picket_records::{Run, mask};
use picket_script::EXECUTABLE;
use picket_sigma::ActionKind;

use crate::hooks::{self, Here};
use crate::{inventory, watch};

pub(super) fn status(kind: ClientKind, bundle: Option<&Bundle>) -> ClientStatus {
    let (places, storage) = (Places::here(), Storage::default());
    let loaded = RuleOptions::default().peek(&places, &storage);
    let book = loaded.rulebook();
    let troubles = loaded.troubles.iter().filter(|it| it.authority == Authority::Fleet);
    ClientStatus {
        hostname: Run::start().user_and_machine().1.into(),
        version: env!("CARGO_PKG_VERSION").into(),
        capabilities: book.capabilities.each().map(|it| it.to_string()).collect(),
        agents: if kind == ClientKind::Endpoint { agents() } else { Vec::new() },
        rules: bundle.map(|bundle| rules(bundle, book, &places)).unwrap_or_default(),
        problems: troubles.map(|it| mask(&it.to_string()).into()).collect(),
        ..ClientStatus::default()
    }
}

/// The last that a machine says.
pub(super) fn farewell(_: Option<&Bundle>) -> ClientStatus {
    ClientStatus {
        problems: vec!["its user has run `picket unenroll`".into()],
        ..status(ClientKind::Gateway, None)
    }
}

/// Those that are on the machine or have hooks.
fn agents() -> Vec<AgentStatus> {
    let here = Here::new();
    let machine = here.machine();
    let status = |agent: &&'static picket_agents::Agent| {
        let places = [Scope::Managed, Scope::User].map(|it| Settings::find(agent, it, machine));
        let protection = places.iter().flatten().map(protection).min()?;
        let is_here =
            protection != Protection::NotInstalled || inventory::is_detected(agent, machine);
        (is_here && agent.setup.borrows.is_none()).then(|| AgentStatus {
            id: agent.source_agent.into(),
            name: agent.display_name.into(),
            protection,
        })
    };
    AGENTS.iter().filter_map(status).collect()
}

fn protection(settings: &Settings<'_>) -> Protection {
    if !settings.has_hooks() {
        return Protection::NotInstalled;
    }
    let launch = hooks::working(settings)
        .ok()
        .filter(|it| it.state == State::Installed)
        .and_then(|it| it.launch);
    match launch.and_then(|it| Flags::parse(&it.arguments).ok()) {
        Some(flags) if flags.enforce => Protection::Enforcing,
        Some(_) => Protection::Monitoring,
        None => Protection::NotWorking,
    }
}

fn rules(bundle: &Bundle, book: Rulebook<'_>, places: &Places) -> Vec<RuleStatus> {
    let stores = places.sessions(None).map(|folder| scripts::stores(&folder));
    let mut tallies =
        BTreeMap::from_iter(stores.and_then(|it| it.tallies().ok()).unwrap_or_default());
    let has_worker = paths::sibling(EXECUTABLE).is_ok_and(|path| path.is_file());
    let idle = watch::idle_rules(book);
    let status = |id: &String| {
        let (rule, tally) = (book.get(id), tallies.remove(id).unwrap_or_default());
        let (state, reason) =
            match rule.map(|it| (it.action(), book.capabilities.lacks(it.requires()))) {
                None => (RuleState::Skipped, "this release of Picket does not have it".into()),
                Some((_, Some(lacked))) => (RuleState::Skipped, format!("it requires `{lacked}`")),
                Some((Some(ActionKind::Execute), _)) if !has_worker => {
                    (RuleState::Failed, format!("`{EXECUTABLE}` is not installed"))
                }
                Some(_) if idle.contains(id) => {
                    (RuleState::Skipped, "it is periodic, and `picket watch` is not running".into())
                }
                Some(_) => (RuleState::Loaded, tally.last),
            };
        let is_notable = bundle.content.rules.contains_key(id) || !reason.is_empty();
        is_notable.then(|| RuleStatus {
            id: id.clone(),
            state,
            reason,
            errors: tally.errors,
            timeouts: tally.timeouts,
        })
    };
    let running = bundle.content.modes.iter().filter(|(_, mode)| **mode != Mode::Disabled);
    running.map(|(id, _)| id).filter_map(status).collect()
}
