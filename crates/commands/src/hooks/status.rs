//! `picket hook status`: what is installed, and whether it can work; start at [`status`].

use std::io::{self, Write};

use picket_agents::install::{Settings, State, Status, SwitchedOff};
use picket_agents::setup::Scope;
use picket_engine::{Mode, Rulebook};
use picket_event::text::printable;
use picket_history::{GrantFile, Grants};
use picket_host::{Flags, Places, Storage, Trouble, spool};
use picket_rules::Problem;

use super::{Target, failed, line, target};
use crate::catalog::Catalog;
use crate::terminal::{self, count};
use crate::{Error, policy};

/// Says for each agent whether Picket's hooks are in its settings. Their absence is no failure.
pub fn status(target: &Target) -> Result<(), Error> {
    let (here, mut report) = (target.here()?, Report::default());
    target.each(&here, |settings| report.status(settings))
}

/// The status of hooks that were just installed, unless the agent would not start them.
pub(crate) fn working(settings: &Settings<'_>) -> Result<Status, Error> {
    let status = settings.status().map_err(failed)?;
    let Some(obstacle) = obstacles(settings, &status).into_iter().next() else { return Ok(status) };
    let path = settings.path.display();
    Err(failed(format!("the hooks are in `{path}` but cannot run: {obstacle}")))
}

/// Describes the hooks of one agent after another, and flags that they share only once.
#[derive(Default)]
pub(crate) struct Report {
    described: Vec<(&'static str, Vec<String>)>,
}

impl Report {
    pub(crate) fn status(&mut self, settings: &Settings<'_>) -> Result<(), Error> {
        let status = settings.status().map_err(failed)?;
        match status.state {
            State::Installed if !obstacles(settings, &status).is_empty() => {
                line(settings, "not-installed", "the hooks are in place, but cannot run")?;
            }
            State::Installed => line(settings, "installed", "every hook is in place")?,
            State::NotInstalled => line(settings, "not-installed", "no hooks")?,
            State::Partial => {
                let missing = format!("missing or changed: {}", status.missing.join(", "));
                line(settings, "not-installed", &missing)?;
            }
        }
        self.details(settings, &status)
    }

    /// The mode, the rules and the record file, and then whatever keeps the hooks from working.
    pub(super) fn details(
        &mut self,
        settings: &Settings<'_>,
        status: &Status,
    ) -> Result<(), Error> {
        let others = target::others(settings);
        let Some(launch) = &status.launch else {
            let shown = |other: &Settings<'_>| {
                row(other.scope.as_str(), &format!("hooks are in {}", other.path.display()))
            };
            return Ok(others.iter().try_for_each(shown)?);
        };
        let mut warnings = Vec::new();
        if settings.scope == Scope::Project {
            row("scope", "this project only")?;
        }
        match (
            self.described.iter().find(|it| it.1 == launch.arguments),
            Flags::parse(&launch.arguments),
        ) {
            (Some((agent, _)), _) => row("flags", &format!("as for {agent}"))?,
            (None, Ok(flags)) => {
                warnings.extend(describe(&flags)?);
                self.described.push((settings.agent.id, launch.arguments.clone()));
            }
            (None, Err(error)) => {
                warnings.push(format!("the hooks do nothing, as their flags are wrong: {error}"));
            }
        }
        warnings.extend(obstacles(settings, status));
        let local = status.switched_off.iter().filter(|switch| is_local(switch, settings));
        warnings.extend(local.map(|switch| format!("in this project, {switch}")));
        warnings.extend(others.iter().map(|other| {
            let (scope, path) = (other.scope, other.path.display());
            format!("the {scope} hooks in `{path}` run too, so every action is recorded twice")
        }));
        warnings.extend(beside_numbat(settings).map(|[message, fix]| format!("{message}; {fix}")));
        Ok(warnings.iter().try_for_each(|warning| terminal::warn(warning))?)
    }
}

/// What to say if numbat's hooks run beside these, and what to do about it.
pub(crate) fn beside_numbat(settings: &Settings<'_>) -> Option<[String; 2]> {
    let (path, id) = (settings.numbat_hooks()?, settings.owner().id);
    Some([
        format!(
            "numbat's hooks in `{}` run too, and `picket allow` does not lift their blocks",
            path.display()
        ),
        format!("when you are done with them, run `numbat hook uninstall --agent {id}`"),
    ])
}

/// Why the agent would not start the hooks that its settings hold.
fn obstacles(settings: &Settings<'_>, status: &Status) -> Vec<String> {
    let missing = status.launch.as_ref().filter(|_| !status.executable_exists);
    let missing =
        missing.map(|it| format!("`{}` is gone; install the hooks again", it.executable.display()));
    let switches = status.switched_off.iter().filter(|switch| !is_local(switch, settings));
    let refused =
        status.refused.iter().map(|it| format!("the agent will refuse these settings: {it}"));
    missing.into_iter().chain(switches.map(ToString::to_string)).chain(refused).collect()
}

/// Whether it leaves the hooks working in other projects.
fn is_local(switch: &SwitchedOff, settings: &Settings<'_>) -> bool {
    switch.scope == Scope::Project && settings.scope != Scope::Project
}

fn row(name: &str, value: &str) -> io::Result<()> {
    writeln!(io::stdout(), "  {name:9} {}", printable(value))
}

/// Prints what a hook with these flags would go by now, and gives what is wrong with that.
fn describe(flags: &Flags) -> Result<Vec<String>, Error> {
    let (places, storage) = (Places::here().pinned(&flags.pins), Storage::default());
    let (options, unset) = flags.rules.expanded();
    let loaded = options.peek(&places, &storage);
    let book = loaded.rulebook();
    let mut warnings: Vec<_> = unset.iter().map(ToString::to_string).collect();
    for Trouble { errors, remedy, .. } in &loaded.troubles {
        warnings.extend(errors.iter().map(|error| format!("{error}; {remedy}")));
    }
    if loaded.troubles.is_empty()
        && let Ok(catalog) = Catalog::read(&options, places.clone())
    {
        for Problem { source, diagnostic } in catalog.strays(book) {
            warnings.push(format!(
                "{}: {}",
                source.place(diagnostic.span.start),
                diagnostic.message
            ));
        }
    }
    if flags.enforce && !book.can_stop() {
        warnings.push("no rule has the mode `enforce` or `ask`; see `picket rules mode`".into());
    }

    let mut rows = vec![("mode", mode(book, flags.enforce))];
    if let Some(folder) = &places.picket_home {
        let Grants { paused_until, grants } = policy::in_force(&GrantFile::in_folder(folder))
            .map_err(|error| warnings.push(error.to_string()))
            .unwrap_or_default();
        rows.extend(paused_until.map(|it| ("paused", format!("until {}", policy::shown_time(it)))));
        let allowed = || format!("{}; see `picket allow --list`", count(grants.len(), "exception"));
        rows.extend((!grants.is_empty()).then(|| ("allowed", allowed())));
    }
    let policies = [
        places.system_policy(),
        places.fleet_policy().filter(|it| it.exists()),
        places.user_policy(options.absolute().policy.as_deref()),
    ];
    let (policies, dirs): (Vec<_>, Vec<_>) =
        loaded.paths.iter().partition(|path| policies.iter().flatten().any(|it| it == *path));
    rows.extend(policies.iter().map(|path| ("policy", path.display().to_string())));
    rows.extend((!options.without_builtin).then(|| ("rules", "built-in".into())));
    rows.extend(loaded.packs.iter().map(|pack| ("rules", format!("the pack `{pack}`"))));
    rows.extend(dirs.iter().map(|dir| ("rules", dir.display().to_string())));
    rows.extend(flags.records.file.iter().map(|file| ("records", file.display().to_string())));
    let receivers = flags.records.sinks.receivers().unwrap_or_default();
    rows.extend(receivers.iter().map(|receiver| ("records", receiver.origin().into())));
    rows.extend((!flags.records.has_sink()).then(|| ("records", "standard error".into())));
    warnings.extend(spool::troubles(&flags.records, &places));
    rows.iter().try_for_each(|(name, value)| row(name, value))?;
    Ok(warnings)
}

fn mode(book: Rulebook<'_>, enforces: bool) -> String {
    let with = |modes: &[Mode]| book.rules().filter(|it| modes.contains(&book.mode(*it))).count();
    let enabled = count(with(&[Mode::Monitor, Mode::Ask, Mode::Enforce]), "rule");
    match (with(&[Mode::Enforce]), with(&[Mode::Ask])) {
        _ if !enforces => format!("monitor: {enabled}, and nothing is blocked"),
        (blocking, 0) => format!("enforce: {blocking} of {enabled} can block"),
        (blocking, asking) => {
            format!("enforce: {blocking} of {enabled} can block, and {asking} ask")
        }
    }
}
