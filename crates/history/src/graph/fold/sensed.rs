//! Folds what is seen below the hook; start at [`Step::sensed`].
//!
//! Each process is a session below its agent's. What it does to files and hosts is the agent's doing
//! too, so a rule that asks what the agent has read need not walk a tree of any depth.

use std::mem;

use picket_event::{EventType, tag};

use super::Step;
use crate::Observations;
use crate::graph::{Activity, extra, flag, id};
use crate::observation::Process;

impl Step<'_> {
    pub(super) fn sensed(&mut self, event_type: EventType) {
        let observation = self.observation;
        if let Some(process) = &observation.process {
            self.enter_process(process, event_type == EventType::ProcessExec);
        }
        let Some(trace) = observation.effects.first() else { return };
        let has = |tag| observation.tags.iter().any(|it| it == tag);
        let [path, own] = [("path", &*trace.path), ("own_use", flag(has(tag::OWN_USE)))];
        match event_type {
            EventType::FileRead => self.row(Activity::ReadFile, None, extra([path, own])),
            EventType::FileDelete if has(tag::MOVED) => {
                self.session().moving.clone_from(&trace.path);
            }
            EventType::FileDelete => self.file(Activity::DeleteFile, trace),
            EventType::FileWrite => {
                if has(tag::MOVED) {
                    let old = mem::take(&mut self.session().moving);
                    self.row(Activity::RenameFile, None, extra([path, ("old_path", &old)]));
                }
                self.file(Activity::WriteFile, trace);
                if has(tag::CREATED) {
                    self.file(Activity::CreateFile, trace);
                }
            }
            _ => self.network(trace, trace.kind == "send"),
        }
    }

    /// A process that starts another program stays the same session.
    fn enter_process(&mut self, process: &Process, starts: bool) {
        let (agent, own_id) = (self.session, id::of_process(&process.id));
        let log = Observations::key(&self.observation.session_id);
        let parent = self.graph.session_places.get(&id::of_process(&process.parent));
        let parent = &mut self.graph.sessions[parent.copied().unwrap_or(agent)];
        let parent_id = parent.id.clone();
        parent.children.entry(own_id.clone()).or_insert(log);
        self.visit(own_id);
        self.agent = Some(agent);
        let (line, session) = (&self.observation.command, self.session());
        if starts || session.process.is_none() {
            (session.parent, session.process) =
                (parent_id, Some((process.path.clone(), line.clone())));
            self.row(Activity::Spawned, None, extra([("cmdline", line)]));
        }
    }
}
