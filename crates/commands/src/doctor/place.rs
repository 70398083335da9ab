//! Examines Picket's hooks in one file or folder; start at [`Place::examine`].

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use picket_agents::install::{Launch, Settings, State, Status, SwitchedOff};
use picket_agents::setup::Scope;
use picket_engine::Authority;
use picket_history::{GrantFile, Grants};
use picket_host::{Flags, Places, Storage, Trouble, hook, paths, spool};

use super::calls::millis;
use super::report::{HookReport, Level, Probe, Problem};
use super::start::Start;
use super::trial::Trial;
use super::trust;
use crate::{hooks, policy};

/// A place that has hooks of Picket's.
#[derive(Debug)]
pub(super) struct Place<'a> {
    pub settings: Settings<'a>,
    pub launch: Launch,
    status: Status,
}

impl<'a> Place<'a> {
    pub(super) fn new(settings: Settings<'a>, status: Status) -> Option<Self> {
        Some(Self { settings, launch: status.launch.clone()?, status })
    }

    pub(super) fn flags(&self) -> Option<Flags> {
        Flags::parse(&self.launch.arguments).ok()
    }

    /// Since when the hooks have been as they are, in milliseconds since 1970.
    pub(super) fn written(&self) -> u64 {
        fs::metadata(&self.settings.path).and_then(|it| it.modified()).map_or(0, millis)
    }

    /// `known` is as for [`Start::new`], and `last_seen` is when a hook last saw a tool call.
    pub(super) fn examine(
        &self,
        known: &[PathBuf],
        last_seen: u64,
        problems: &mut Vec<Problem>,
    ) -> HookReport {
        let Self { settings, launch, status } = self;
        problems.extend(status.switched_off.iter().map(switched_off));
        problems.extend(status.refused.iter().map(|cause| {
            let (name, path) = (settings.agent.display_name, settings.path.display());
            let message = format!("{name} will refuse its settings: {path}:{cause}");
            Level::Error.problem("refused_settings", &message, "make the file strict JSON")
        }));
        problems.extend(trust::problem(settings, &status.registered, last_seen > self.written()));
        problems.extend(
            hooks::beside_numbat(settings)
                .map(|[message, fix]| Level::Warning.problem("numbat_hooks", &message, &fix)),
        );
        let probes = match self.start(known) {
            Ok(start) => self.try_out(&start, problems),
            Err(problem) => {
                problems.push(problem);
                Vec::new()
            }
        };
        HookReport {
            scope: settings.scope.as_str(),
            path: settings.path.display().to_string(),
            executable: launch.executable.display().to_string(),
            enforce: self.flags().is_some_and(|flags| flags.enforce),
            probes,
        }
    }

    /// Only an entry that is as Picket installs it is ever run.
    fn start(&self, known: &[PathBuf]) -> Result<Start, Problem> {
        let Self { settings, launch, status } = self;
        let (path, fix) = (settings.path.display(), self.reinstall());
        let error = |code, message: String| Level::Error.problem(code, &message, &fix);
        if !status.executable_exists {
            let executable = launch.executable.display();
            return Err(error(
                "missing_binary",
                format!("`{executable}` is gone, or cannot be run"),
            ));
        }
        let native = settings.owner().command_hook().native;
        let registered = status.registered.iter().find(|it| it.hook.native == native);
        let registered =
            registered.filter(|_| status.state == State::Installed).ok_or_else(|| {
                let missing = status.missing.join(", ");
                error(
                    "changed_hooks",
                    format!("missing, doubled or changed in `{path}`: {missing}"),
                )
            })?;
        let flags = Flags::parse(&launch.arguments).map_err(|cause| {
            error("bad_flags", format!("the hooks in `{path}` do nothing: {cause}"))
        })?;
        Start::new(settings, &registered.command, launch, &flags, known).map_err(|cause| {
            let message = format!("the hook in `{path}` was not run, as {cause}");
            let fix = format!("find out who put it there; to replace it, {fix}");
            Level::Warning.problem("foreign_hook", &message, &fix)
        })
    }

    fn try_out(&self, start: &Start, problems: &mut Vec<Problem>) -> Vec<Probe> {
        let (flags, storage) = (&start.flags, Storage::default());
        let places = Places::here().pinned(&flags.pins);
        let (options, unset) = flags.rules.expanded();
        let loaded = options.peek(&places, &storage);
        let book = loaded.rulebook();
        problems.extend(unset.iter().map(|cause| {
            let fix = "set the variable wherever the agent is started";
            Level::Error.problem("bad_rules", &cause.to_string(), fix)
        }));
        problems.extend(loaded.troubles.iter().map(troubled));
        problems.extend(unwritable(flags));
        problems.extend(spool::troubles(&flags.records, &places).iter().map(|trouble| {
            Level::Warning.problem(
                "bad_delivery",
                trouble,
                "check the receiver and the hook's flags",
            )
        }));

        let Grants { paused_until, grants } = grants(&places, problems);
        if !flags.enforce {
            let message = format!("the hooks in `{}` only record", self.settings.path.display());
            problems.push(Level::Warning.problem("monitor_only", &message, &self.install(true)));
        } else if !book.can_stop() {
            let (message, fix) = ("no rule blocks or asks", "run `picket rules mode RULE enforce`");
            problems.push(Level::Error.problem("nothing_enforced", message, fix));
        } else if let Some(until) = paused_until {
            let message = format!("Picket is paused until {}", policy::shown_time(until));
            problems.push(Level::Error.problem("paused", &message, "run `picket resume`"));
        }
        let machine = self.settings.machine;
        let trial = Trial {
            agent: self.settings.agent,
            command: &|| start.command(),
            project: machine.project.or(machine.home).unwrap_or(Path::new("")),
            book,
            grants: &grants,
            can_stop: flags.enforce && book.can_stop() && paused_until.is_none(),
            journal: &hook::journal(flags, &places),
            fix: &self.reinstall(),
        };
        let (probes, problem) = trial.run();
        problems.extend(problem);
        probes
    }

    fn reinstall(&self) -> String {
        self.install(self.flags().is_none_or(|flags| flags.enforce))
    }

    /// `init` keeps the flags that a hook has, and `hook install` does not.
    fn install(&self, enforces: bool) -> String {
        if enforces && self.settings.scope == Scope::User {
            return format!("run `picket init --agent {}`", self.settings.agent.id);
        }
        let enforce = if enforces { " --enforce" } else { "" };
        format!("run `picket hook install {}{enforce}`, with your other flags", self.target())
    }

    /// The flags that name this place to `hook install` and `hook uninstall`.
    pub(super) fn target(&self) -> String {
        let scope = match self.settings.scope {
            Scope::User => "",
            Scope::Project => " --project",
            Scope::Managed => " --managed",
        };
        format!("--agent {}{scope}", self.settings.agent.id)
    }
}

fn switched_off(switch: &SwitchedOff) -> Problem {
    let fix = match (&switch.path, switch.scope) {
        (None, _) => format!("unset `{}`", switch.setting),
        (Some(_), Scope::Managed) => format!("ask your administrator about `{}`", switch.setting),
        (Some(_), _) => format!("change `{}` in that file, or remove it", switch.setting),
    };
    Level::Error.problem("switched_off", &switch.to_string(), &fix)
}

fn troubled(trouble: &Trouble) -> Problem {
    let fix = match trouble.authority {
        Authority::System => "ask your administrator to mend it",
        Authority::Fleet => "run `picket sync`, which puts the bundle's files back",
        Authority::User => {
            "mend it; `picket rules check`, with the hook's rule flags, shows every error"
        }
    };
    Level::Error.problem(trouble.code, &trouble.to_string(), fix)
}

fn grants(places: &Places, problems: &mut Vec<Problem>) -> Grants {
    let Some(folder) = &places.picket_home else { return Grants::default() };
    policy::in_force(&GrantFile::in_folder(folder)).unwrap_or_else(|cause| {
        let fix = "remove the file, which ends every pause and `picket allow`";
        problems.push(Level::Warning.problem("bad_exceptions", &cause.to_string(), fix));
        Grants::default()
    })
}

/// A probe's records are dropped, so it does not show whether any can be written.
fn unwritable(flags: &Flags) -> Option<Problem> {
    let path = flags.records.file.as_ref()?;
    let opened =
        paths::expand(path).map_err(io::Error::other).and_then(|path| match fs::symlink_metadata(
            &path,
        )?
        .file_type()
        {
            kind if kind.is_symlink() => Err(io::Error::other("it is a symbolic link")),
            kind if kind.is_file() || kind.is_dir() => {
                File::options().append(true).open(path).map(drop)
            }
            _ => Ok(()),
        });
    let cause = opened.err().filter(|cause| cause.kind() != ErrorKind::NotFound)?;
    let message = format!("records cannot be written to `{}`: {cause}", path.display());
    let fix =
        "make it a file that you can write, or install the hooks with another `--output-file`";
    Some(Level::error_if(!flags.enforce).problem("bad_sink", &message, fix))
}
