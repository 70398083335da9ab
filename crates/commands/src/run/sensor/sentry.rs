//! Judges the held system calls; start at [`Sentry::serve`].

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::net::SocketAddr;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};
use std::{env, slice};

use picket_event::text::printable;
use picket_event::{Event, EventType, tag};
use picket_history::observation;
use picket_host::run::Foresight;
use picket_proxy::{Guard, Origin, Stop};
use picket_sensor::{Act, Held, Program, Rota};

use super::callers::Callers;
use super::family::{Family, Process, Start, untold};
use super::{events, usual};
use crate::resident::locked;
use crate::terminal;

/// Picket's own executables, which must be able to write what the agent may not.
const OURS: [&str; 4] = ["picket", "picket-hook", "picket-script", "picket-classifier"];
/// For how long the same use of a file is a repeat.
const REPEATS: Duration = Duration::from_secs(1);

pub(super) struct Sentry {
    family: Arc<Family>,
    /// It judges the connections that go through it.
    proxy: Option<(SocketAddr, Arc<Callers>)>,
    ours: [String; OURS.len()],
    /// When the present second began, and digests of its uses of files and its refused starts.
    recent: Mutex<(Instant, HashSet<u64>)>,
    hasher: RandomState,
}

impl Sentry {
    pub(super) fn new(family: Arc<Family>, proxy: Option<(SocketAddr, Arc<Callers>)>) -> Self {
        let own = env::current_exe().unwrap_or_default();
        let ours = OURS.map(|name| own.with_file_name(name).to_string_lossy().into());
        let recent = Mutex::new((Instant::now(), HashSet::new()));
        Self { family, proxy, ours, recent, hasher: RandomState::new() }
    }

    pub(super) fn serve(&self, rota: &Rota, guard: &mut Guard<'_>, is_relieved: &dyn Fn() -> bool) {
        rota.set_fails_closed(guard.fails_closed());
        let own = std::process::id().cast_signed();
        while let Some(held) = rota.next(is_relieved) {
            let now = observation::now() / 1_000_000_000;
            let judge =
                || held.task.id == own || guard.serve(now, |it| self.allows(rota, &held, it));
            let is_allowed = panic::catch_unwind(AssertUnwindSafe(judge));
            rota.answer(&held, is_allowed.unwrap_or_else(|_| !guard.fails_closed()));
        }
    }

    fn allows(&self, rota: &Rota, held: &Held, guard: &mut Guard<'_>) -> bool {
        let acts = held.acts();
        if acts.as_ref().is_ok_and(Vec::is_empty) {
            return true;
        }
        let (process, acts) = match (self.family.tree.of(held.task), acts) {
            (Some(process), Ok(acts)) => (process, acts),
            _ if !rota.holds(held) => return false,
            (Some(process), Err(cause)) => return self.unverified(guard, &process, &cause),
            (None, _) => {
                let cause = "a process cannot be found in `/proc`";
                return guard
                    .unverified(&self.family.first, "unreadable_call", cause, false)
                    .is_ok();
            }
        };
        match (&acts[..], &self.proxy) {
            ([Act::Start(program)], _) => self.start(guard, &process, held, program),
            ([Act::Connect { address, descriptor, is_udp: false }], Some((proxy, callers)))
                if address == proxy =>
            {
                self.introduce(guard, &process, &self.family.origin(&process, "").session_id);
                callers.expect(&process, *descriptor);
                true
            }
            _ => self.uses(guard, &process, &acts),
        }
    }

    fn start(
        &self,
        guard: &mut Guard<'_>,
        process: &Process,
        held: &Held,
        program: &Program,
    ) -> bool {
        // It runs for every call of a tool, and is no doing of the agent's.
        if usual::is_hook(program, &self.ours[1]) {
            process.set_program(Arc::new(program.clone()));
            return true;
        }
        // A shell that is refused goes on along `PATH`, and finds the same file by another name.
        let attempt = self.hasher.hash_one((process.task.id, &program.path, &program.words[1..]));
        if self.recent().1.contains(&attempt) {
            return false;
        }
        let mut origin = self.family.origin(process, &program.path);
        let start = Start::of(process, &origin, &program.words);
        origin.foreseen.clone_from(&start.foreseen);
        if let Some(parent) = &process.parent {
            self.introduce(guard, parent, &origin.session_id);
        }
        let mut event = events::start(program, origin.event(guard.run_id()));
        event.working_directory = held.task.link("cwd").unwrap_or_default().into();
        event.tags.extend(start.is_whole.then_some(tag::FORESEEN.into()));
        let (events, mut own) = (slice::from_ref(&event), Foresight::default());
        let outcome =
            guard.judge_sensed(&origin, events, |it| own = Foresight::of(events, it, true));
        if outcome.is_ok() {
            start.keep(process, program.clone(), own, &origin.session_id);
        } else {
            self.recent().1.insert(attempt);
        }
        outcome.inspect_err(|stop| self.tell(process, &origin, &event, stop)).is_ok()
    }

    /// Files and hosts.
    fn uses(&self, guard: &mut Guard<'_>, process: &Process, acts: &[Act]) -> bool {
        let program = process.program();
        if self.ours.contains(&program.path) {
            return true;
        }
        let (origin, run_id) = (self.family.origin(process, &program.path), guard.run_id());
        let new = || origin.event(run_id);
        let mut events: Vec<_> = acts.iter().flat_map(|act| events::of_act(act, &new)).collect();
        for event in events.iter_mut().filter(|it| !it.file_path.is_empty()) {
            event.tool_name = usual::name(&program.path).into();
            self.tag(event, process, &program, &origin);
        }
        self.introduce(guard, process, &origin.session_id);
        let outcome = guard.judge_sensed(&origin, &events, |_| {});
        let last = &events[events.len() - 1];
        outcome.inspect_err(|stop| self.tell(process, &origin, last, stop)).is_ok()
    }

    fn tag(&self, event: &mut Event<'_>, process: &Process, program: &Program, origin: &Origin) {
        let (path, is_read) = (&*event.file_path, event.event_type == EventType::FileRead);
        let is_of_system = is_read && usual::is_of_system(path);
        let is_routine = is_of_system || self.is_repeat(process, event);
        let client = || match &origin.process {
            None => origin.agent.or_else(|| usual::client(program)),
            // A launcher's child is the agent too, though no hook has said so yet.
            Some(it) if it.parent.is_empty() && !origin.has_hook => usual::client(program),
            Some(_) => None,
        };
        let is_itself = || {
            let id = path.strip_prefix("/proc/").and_then(|it| it.split('/').next()?.parse().ok());
            id == Some(process.task.id)
        };
        let is_own = !is_of_system
            && (is_read && (is_itself() || usual::is_own_login(program, path))
                || path.contains("/.") && client().is_some_and(|it| usual::is_of_client(it, path)));
        let is_foreseen =
            !is_of_system && Foresight::any_covers(origin.foreseen.iter().map(|it| &**it), event);
        let tags =
            [(is_routine, tag::ROUTINE), (is_own, tag::OWN_USE), (is_foreseen, tag::FORESEEN)];
        event.tags.extend(tags.into_iter().filter(|it| it.0).map(|it| it.1.into()));
    }

    fn is_repeat(&self, process: &Process, event: &Event<'_>) -> bool {
        let what = (process.task.id, event.event_type, &event.file_path, &event.tags);
        !self.recent().1.insert(self.hasher.hash_one(what))
    }

    fn recent(&self) -> MutexGuard<'_, (Instant, HashSet<u64>)> {
        let mut recent = locked(&self.recent);
        if recent.0.elapsed() >= REPEATS {
            *recent = (Instant::now(), HashSet::new());
        }
        recent
    }

    /// Gives the session's log the starts that it lacks: those of forks, and those from before it began.
    fn introduce(&self, guard: &mut Guard<'_>, process: &Process, session_id: &str) {
        for process in untold(process, session_id) {
            let program = process.program();
            let origin = self.family.origin(&process, &program.path);
            guard.note(&events::start(&program, origin.event(guard.run_id())));
        }
    }

    /// It is recorded once for each process.
    fn unverified(&self, guard: &mut Guard<'_>, process: &Process, cause: &dyn ToString) -> bool {
        let program = process.program();
        // The call may be one that starts another.
        process.set_program(Arc::default());
        if !is_news(process, "") {
            return !guard.fails_closed();
        }
        let name = usual::name(program.words.first().unwrap_or(&program.path));
        let cause = format!("what `{name}` does cannot be seen, as {}", cause.to_string());
        let origin = self.family.origin(process, &program.path);
        guard.unverified(&origin, "unreadable_call", &cause, false).is_ok()
    }

    /// A failed call has no words, so the model gets them on the process's standard error, and the
    /// person with the next hook.
    fn tell(&self, process: &Process, origin: &Origin, event: &Event<'_>, stop: &Stop) {
        if is_news(process, &stop.rule_id) {
            let (action, message) = (terminal::action(event), printable(&stop.message));
            self.family.notify(format!("{message} [{action}] See: picket why {}", stop.rule_id));
            if origin.process.is_some() {
                process.task.tell(&format!("{}\n", printable(&stop.told)));
            }
        }
    }
}

fn is_news(process: &Process, rule_id: &str) -> bool {
    let told = &mut locked(&process.notes).stopped_by;
    let is_news = !told.iter().any(|it| it == rule_id);
    told.extend(is_news.then(|| rule_id.into()));
    is_news
}
