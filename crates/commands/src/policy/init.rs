//! `picket init`: from nothing to a guarded agent in one command; start at [`init`].
//!
//! It only ever adds. A policy that is there keeps every choice made in it, and a hook that is there
//! keeps its rule folders and its record file. An agent that cannot be guarded is reported, and the
//! others are guarded all the same.

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use picket_agents::install::{Launch, Settings};
use picket_agents::setup::{Machine, Scope};
use picket_agents::{AGENTS, Agent};
use picket_event::text::printable;
use picket_host::{Flags, Places, RuleOptions};
use picket_rules::compiled::CompiledRule;
use picket_rules::policy::{self, Policy, STARTING_POLICY};

use super::mode;
use crate::catalog::Catalog;
use crate::hooks::{self, Here, Report, failed};
use crate::{Error, inventory, terminal};

/// Writes the policy and installs enforcing hooks, for these agents or else all that are found.
pub fn init(agents: &[&'static Agent], yes: bool) -> Result<(), Error> {
    let places = Places::here();
    let (here, Some(path)) = (Here::new(), places.home.as_ref().and(places.usual_policy())) else {
        return Err(Error::Failed("there is no home folder".into()));
    };
    let agents = if agents.is_empty() { found(here.machine())? } else { agents.to_vec() };
    let policy = PolicyPlan::new(&path, places)?;
    let mut outcome = Ok(());
    let plans = plan(&agents, here.machine(), &path, &mut outcome)?;
    if plans.is_empty() && outcome.is_err() {
        return outcome;
    }

    let (mut out, mut changes) = (io::stdout(), policy.changes(&path));
    changes.extend(plans.iter().flat_map(HookPlan::changes));
    if changes.is_empty() {
        writeln!(out, "Picket is set up already; nothing was changed.")?;
    } else {
        writeln!(out, "Picket will:")?;
        changes.iter().try_for_each(|change| writeln!(out, "  {}", printable(change)))?;
        if !yes && !io::stdin().is_terminal() {
            return Err(Error::Usage("nothing was changed; add `--yes` to go ahead".into()));
        }
        terminal::confirm("Go ahead?", yes)?;
    }
    if policy.before.as_ref() != Some(&policy.after) {
        mode::replace(&path, policy.before.as_deref(), &policy.after)?;
    }
    let guarded = carry_out(&plans, &mut outcome)?;
    if !changes.is_empty() {
        advise(&guarded, &path)?;
    }
    outcome
}

/// The same for a machine that has just enrolled. The fleet's policy does the blocking, so a new one
/// of the user's says nothing, or the server could never loosen a rule.
pub(crate) fn guard_for_fleet(agents: &[&'static Agent]) -> Result<(), Error> {
    let (here, path) = (Here::new(), Places::here().usual_policy());
    let path = path.ok_or_else(|| Error::Failed("there is no home folder".into()))?;
    let agents =
        if agents.is_empty() { found(here.machine()).unwrap_or_default() } else { agents.to_vec() };
    if agents.is_empty() {
        let advice = "once there is one, run `picket hook install --agent NAME --enforce`";
        return Ok(terminal::warn(&format!("found no agent to guard; {advice}"))?);
    }
    if !path.exists() {
        mode::replace(&path, None, mode::EMPTY_POLICY)?;
    }
    let mut outcome = Ok(());
    let plans = plan(&agents, here.machine(), &path, &mut outcome)?;
    announce(&carry_out(&plans, &mut outcome)?)?;
    outcome
}

/// One plan for each file of settings. An agent that cannot have one is reported, and spoils the `outcome`.
fn plan<'a>(
    agents: &[&'static Agent],
    machine: Machine<'a>,
    policy: &Path,
    outcome: &mut Result<(), Error>,
) -> Result<Vec<HookPlan<'a>>, Error> {
    let mut plans = Vec::<HookPlan<'_>>::new();
    for agent in agents {
        match HookPlan::new(agent, machine, policy) {
            Ok(Some(new)) if plans.iter().all(|it| it.settings.path != new.settings.path) => {
                plans.push(new);
            }
            Ok(_) => {}
            Err(error) => *outcome = Err(hooks::complain(agent, error)?),
        }
    }
    Ok(plans)
}

/// Gives those that have worked.
fn carry_out<'p, 'a>(
    plans: &'p [HookPlan<'a>],
    outcome: &mut Result<(), Error>,
) -> Result<Vec<&'p HookPlan<'a>>, Error> {
    writeln!(io::stdout())?;
    let (mut report, mut guarded) = (Report::default(), Vec::new());
    for plan in plans {
        match plan.carry_out(&mut report) {
            Ok(()) => guarded.push(plan),
            Err(error) => *outcome = Err(hooks::complain(plan.settings.agent, error)?),
        }
    }
    Ok(guarded)
}

/// What each agent needs before it runs its new hooks.
fn announce(guarded: &[&HookPlan<'_>]) -> io::Result<()> {
    let mut out = io::stdout();
    let mut new = guarded.iter().filter(|plan| !plan.is_done).peekable();
    if new.peek().is_some() {
        writeln!(out, "\nBefore the hooks run:")?;
    }
    for HookPlan { settings, .. } in new {
        writeln!(out, "  {:11} {}", settings.agent.id, settings.activation())?;
    }
    Ok(())
}

/// What to do next, and how to undo it all.
fn advise(guarded: &[&HookPlan<'_>], policy: &Path) -> io::Result<()> {
    announce(guarded)?;
    let mut out = io::stdout();
    writeln!(out, "\nFrom then on:")?;
    writeln!(out, "  picket doctor      proves that each agent is guarded")?;
    writeln!(out, "  picket log         shows what has been found and blocked")?;
    writeln!(out, "  picket scan        tries the policy on what your agents have done before")?;
    writeln!(out, "  picket rules list  shows the rules that `picket rules mode` can make block")?;
    let agent = if let [only] = guarded { only.settings.agent.id } else { "all" };
    writeln!(out, "\nTo undo:\n  picket hook uninstall --agent {agent}")?;
    let folder = policy.parent().unwrap_or(policy).to_string_lossy();
    writeln!(out, "  then delete {}, which has the policy and the records", printable(&folder))
}

/// The agents whose folders are there.
fn found(machine: Machine<'_>) -> Result<Vec<&'static Agent>, Error> {
    let is_there = |agent: &&Agent| inventory::is_detected(agent, machine);
    let found: Vec<_> = AGENTS.iter().copied().filter(is_there).collect();
    if found.is_empty() {
        let names = AGENTS.iter().map(|agent| agent.id).collect::<Vec<_>>().join(", ");
        return Err(Error::Failed(format!("found no agent; name one with `--agent`: {names}")));
    }
    Ok(found)
}

struct PolicyPlan {
    before: Option<String>,
    after: String,
    /// What it does afterwards and did not mention before, a line each.
    gains: Vec<String>,
}

impl PolicyPlan {
    fn new(path: &Path, places: Places) -> Result<Self, Error> {
        let (catalog, starting) =
            (Catalog::load(&RuleOptions::default(), places)?, Policy::starting());
        let (present, loaded) = (&catalog.reading.policy, catalog.loaded());
        let modes = starting.modes.iter().map(|(id, mode)| (id.text.as_str(), *mode));
        let modes: Vec<_> = modes.filter(|(id, _)| present.mode(id).is_none()).collect();
        let width = modes.iter().map(|(id, _)| id.len()).max().unwrap_or(0);
        let title = |id| loaded.rulebook().get(id).map(CompiledRule::title).unwrap_or_default();
        let mut gains: Vec<_> =
            modes.iter().map(|(id, _)| format!("block  {id:width$}  {}", title(id))).collect();

        let before = catalog.reading.policy_source.as_ref().map(|source| source.text.clone());
        let edited = before.as_ref().map(|text| mode::edited(path, text, &modes)).transpose()?;
        let after = match &edited {
            Some(text) => policy::with_on_limit(text, starting.on_limit).ok_or_else(|| {
                mode::uneditable(path, &format!("`on_limit: {}`", starting.on_limit))
            })?,
            None => STARTING_POLICY.into(),
        };
        if edited.as_ref() != Some(&after) {
            gains.push("ask    about an action that is too large or too tangled to check".into());
        }
        Ok(Self { before, after, gains })
    }

    fn changes(&self, path: &Path) -> Vec<String> {
        let start = match self.before {
            _ if self.gains.is_empty() => return Vec::new(),
            None => format!("write {}, to record every rule's findings and to", path.display()),
            Some(_) => format!("add to {}, to", path.display()),
        };
        [start].into_iter().chain(self.gains.iter().map(|gain| format!("  {gain}"))).collect()
    }
}

struct HookPlan<'a> {
    settings: Settings<'a>,
    /// Those of the hook that is there.
    before: Option<Flags>,
    flags: Flags,
    launch: Launch,
    is_done: bool,
}

impl<'a> HookPlan<'a> {
    /// There is none, but a warning, for an agent that is guarded project by project. A project's
    /// flags are not taken over, since anyone may have written them.
    fn new(
        agent: &'static Agent,
        machine: Machine<'a>,
        policy: &Path,
    ) -> Result<Option<Self>, Error> {
        let (id, name) = (agent.id, agent.display_name);
        if let Some(project) =
            hooks::in_project(agent, machine).filter(|_| !agent.setup.user.is_empty())
        {
            terminal::warn(&format!(
                "{name} is left with the hooks in `{}`, which guard only this project; to guard \
                    it everywhere, first run `picket hook uninstall --agent {id} --project`",
                project.path.display()
            ))?;
            return Ok(None);
        }
        let Some(settings) = Settings::find(agent, Scope::User, machine) else {
            terminal::warn(&format!(
                "{name} reads hooks only from a project; in each, run \
                    `picket hook install --agent {id} --project --enforce`"
            ))?;
            return Ok(None);
        };
        let status = settings.status().map_err(failed)?;
        let before = status.launch.as_ref().and_then(|it| Flags::parse(&it.arguments).ok());
        let mut flags = before.clone().unwrap_or_default();
        flags.enforce = true;
        flags.records.emit.findings = true;
        flags.rules.without_builtin = false;
        flags.rules.policy = Some(hooks::escaped(policy)?.into());
        let (flags, launch) = hooks::prepared(&flags, false, false)?;
        let is_done = status.is_current(&launch);
        if !is_done {
            settings.check(&launch).map_err(failed)?;
        }
        Ok(Some(Self { settings, before, flags, launch, is_done }))
    }

    fn changes(&self) -> Vec<String> {
        if self.is_done {
            return Vec::new();
        }
        let (name, path) = (self.settings.agent.display_name, self.settings.path.display());
        let verb = if self.before.is_some() { "renew its hooks in" } else { "add its hooks to" };
        let losses = self.before.iter().flat_map(|before| hooks::losses(before, &self.flags));
        let losses = losses.map(|loss| format!("  after which {loss}"));
        [format!("{verb} {path}, to guard {name}")].into_iter().chain(losses).collect()
    }

    fn carry_out(&self, report: &mut Report) -> Result<(), Error> {
        if self.settings.install(&self.launch).map_err(failed)? {
            hooks::warm(&self.flags)?;
        }
        hooks::working(&self.settings)?;
        report.status(&self.settings)
    }
}
