//! `picket hook install`; start at [`install`].
//!
//! Whatever would make a hook useless is refused here, where a person is looking.

use std::io::{self, Write};
use std::path::{self, Path, PathBuf};

use picket_agents::install::{self, Launch, Settings};
use picket_agents::setup::Scope;
use picket_host::records::Emit;
use picket_host::{Cache, Flags, Pins, Places, RuleOptions, Storage, paths};

use super::cache::{build, warm};
use super::{Report, Target, failed, line, working};
use crate::catalog::{self, Catalog};
use crate::{Error, options, terminal};

/// Installs hooks with these flags. Records go to a file in Picket's folder unless `flags` has a sink,
/// or `to_stream` is set.
pub fn install(target: &Target, flags: &Flags, to_stream: bool, yes: bool) -> Result<(), Error> {
    let (baked, launch) = prepared(flags, to_stream, target.managed)?;
    check_rules(flags, target.managed)?;
    let (here, mut report) = (target.here()?, Report::default());
    let outcome = target.each(&here, |settings| {
        let before = settings.status().ok().and_then(|status| status.launch);
        if target.project.is_some() && before.is_none() {
            refuse_second(settings)?;
        }
        let before = before.and_then(|launch| Flags::parse(&launch.arguments).ok());
        let losses = before.map(|before| losses(&before, &baked)).unwrap_or_default();
        for loss in &losses {
            terminal::warn(&format!("this is weaker than the hook that it replaces: {loss}"))?;
        }
        terminal::confirm("Install it all the same?", yes || losses.is_empty())?;
        settings.install(&launch).map_err(|error| match error {
            install::Error::FormerFolder(_) => Error::Usage(error.to_string()),
            _ => failed(error),
        })?;
        let now = working(settings)?;
        line(settings, "ok", "hooks installed")?;
        report.details(settings, &now)?;
        Ok(writeln!(io::stdout(), "  {:9} {}", "next", settings.activation())?)
    });
    if target.managed { build(Cache::of_system(&Places::here())) } else { warm(&baked) }?;
    outcome
}

/// The user's hooks already run in every project.
fn refuse_second(project: &Settings<'_>) -> Result<(), Error> {
    let user = Settings::find(project.agent, Scope::User, project.machine);
    let Some(user) = user.filter(Settings::has_hooks) else { return Ok(()) };
    Err(failed(format!(
        "the hooks in `{}` guard this project already, and with more every action would be \
            recorded twice; first run `picket hook uninstall --agent {}`",
        user.path.display(),
        project.agent.id
    )))
}

/// The flags as they are stored, and what the agent is to start.
pub(crate) fn prepared(
    flags: &Flags,
    to_stream: bool,
    managed: bool,
) -> Result<(Flags, Launch), Error> {
    if let Some(flaw) = flaw(flags, to_stream) {
        return Err(Error::Usage(flaw.into()));
    }
    options::check(&flags.rules, &flags.records)?;
    let flags = baked(flags, to_stream, managed)?;
    let executable = paths::sibling("picket-hook").map_err(failed)?;
    if !executable.is_file() {
        return Err(failed(format!(
            "`{}` is missing; it comes with `picket`",
            executable.display()
        )));
    }
    let arguments = flags.arguments();
    Ok((flags, Launch { executable, arguments }))
}

fn flaw(flags: &Flags, to_stream: bool) -> Option<&'static str> {
    let Flags { enforce, rules, records, .. } = flags;
    if *enforce && (to_stream || !records.emit.findings) {
        Some(
            "`--enforce` needs findings to go to a file or a receiver, so that each block has a record",
        )
    } else if *enforce && rules.dirs.iter().chain(&rules.policy).any(|path| is_late(path)) {
        Some(
            "`--enforce` needs a policy and rule folders without `$` or `~`, which an agent's settings could move",
        )
    } else {
        None
    }
}

/// Checks those that are known before a hook runs. A managed hook does not read this user's policy.
fn check_rules(flags: &Flags, managed: bool) -> Result<(), Error> {
    let (mut known, here) = (flags.rules.clone(), Places::here());
    known.dirs.retain(|dir| !is_late(dir));
    known.policy.take_if(|policy| is_late(policy));
    if catalog::flaw(&known).is_some() {
        return Ok(());
    }
    let places = if managed { Places { picket_home: None, ..here } } else { here };
    let catalog = Catalog::load(&known.expanded().0, places)?;
    if flags.enforce && !catalog.loaded().rulebook().can_stop() {
        let message = "`--enforce` would block nothing, as no rule has the mode `enforce` or `ask`; \
            use `picket init`, or first `picket rules mode ID enforce`";
        return Err(Error::Usage(message.into()));
    }
    Ok(())
}

/// The flags as they are stored, with paths that mean the same wherever the agent is started.
fn baked(flags: &Flags, to_stream: bool, managed: bool) -> Result<Flags, Error> {
    let mut baked = flags.clone();
    if flags.enforce && !managed {
        let here = Places::here();
        let usual = here.user_policy(None).map(|policy| escaped(&policy)).transpose()?;
        baked.rules.policy = baked.rules.policy.or(usual.map(Into::into));
        baked.pins = here.pins();
        let Pins { home, picket_home } = &baked.pins;
        home.iter().chain(picket_home).try_for_each(|folder| escaped(folder).map(drop))?;
    }
    let RuleOptions { dirs, policy, .. } = &mut baked.rules;
    for path in dirs.iter_mut().chain(policy).chain(&mut baked.records.file) {
        if !path.starts_with("~") && !path.to_string_lossy().starts_with('$') {
            let root = path::absolute(".").map_err(failed)?;
            *path = Path::new(&escaped(&root)?).join(&path).components().collect();
        }
        path.to_str().ok_or_else(|| not_unicode(path))?;
    }
    if !baked.records.has_sink() && !to_stream {
        let Emit { events, indicators, .. } = flags.records.emit;
        let name = if events || indicators { "records.ndjson" } else { "findings.ndjson" };
        let folder = match paths::picket_home() {
            Some(folder) if !managed => escaped(&path::absolute(folder).map_err(failed)?)?,
            _ => "$HOME/.picket".into(),
        };
        baked.records.file = Some(PathBuf::from(folder).join(name));
    }
    Ok(baked)
}

/// Whether the path is worked out only when a hook runs.
fn is_late(path: &Path) -> bool {
    path.starts_with("~") || path.to_string_lossy().replace("$$", "").contains('$')
}

pub(crate) fn escaped(path: &Path) -> Result<String, Error> {
    path.to_str().map(paths::escape).ok_or_else(|| not_unicode(path))
}

fn not_unicode(path: &Path) -> Error {
    Error::Usage(format!("settings cannot hold `{}`, which is not valid Unicode", path.display()))
}

/// What the hook did `before` and does not do `now`.
pub(crate) fn losses(before: &Flags, now: &Flags) -> Vec<String> {
    let findings = |flags: &Flags| flags.records.emit.findings && flags.records.file.is_some();
    let (old_sinks, new_sinks) = (&before.records.sinks, &now.records.sinks);
    let is_undelivered = old_sinks.protocols.iter().any(|it| !new_sinks.protocols.contains(it));
    let lost = [
        (before.enforce && !now.enforce, "it no longer blocks; `--enforce` is gone"),
        (now.rules.without_builtin && !before.rules.without_builtin, "the built-in rules are off"),
        (findings(before) && !findings(now), "findings are no longer written to a file"),
        (is_undelivered, "records are no longer sent to their receiver"),
    ];
    let lost = lost.into_iter().filter(|(is_lost, _)| *is_lost).map(|(_, loss)| loss.to_owned());
    let dirs = before.rules.dirs.iter().filter(|dir| !now.rules.dirs.contains(dir));
    let dirs = dirs.map(|dir| format!("the rules in `{}` are left out", dir.display()));
    let chosen = |flags: &Flags| {
        let (places, storage) = (Places::here().pinned(&flags.pins), Storage::default());
        flags.rules.expanded().0.peek(&places, &storage).packs
    };
    let packs = before.rules.packs.iter().filter(|pack| !chosen(now).contains(pack));
    let packs = packs.map(|pack| format!("the pack `{pack}` is off"));
    let in_use = |flags: &Flags| {
        Places::here().pinned(&flags.pins).user_policy(flags.rules.expanded().0.policy.as_deref())
    };
    let policy = in_use(before).filter(|policy| Some(policy) != in_use(now).as_ref());
    let policy =
        policy.map(|policy| format!("the policy `{}` no longer applies", policy.display()));
    lost.chain(dirs).chain(packs).chain(policy).collect()
}
