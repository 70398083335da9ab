//! What the events of one exchange have in common; start at [`Origin::event`].

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use picket_agents::Agent;
use picket_engine::{Outcome, Verdict};
use picket_event::{Confidence, Event, EventType, EventTypes, Evidence, Process, SourceType, Text};
use picket_host::run::Foresight;
use picket_records::timestamp;
use picket_rules::policy::Person;

/// How a client's `User-Agent` starts, and its id. The others name only their SDK.
const CLIENTS: [(&str, &str); 5] = [
    ("claude-cli/", "claude"),
    ("codex", "codex"),
    ("GeminiCLI", "gemini"),
    ("opencode/", "opencode"),
    ("QwenCode/", "qwen"),
];

/// Who asks, and whom.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    pub source_type: SourceType,
    pub agent: Option<&'static Agent>,
    /// What Sigma reads as `agent_name`, if no agent asks: in a browser, the site.
    pub agent_name: String,
    /// A caller that has shown a token.
    pub user: Option<Arc<Person>>,
    pub session_id: String,
    pub project_path: String,
    pub provider: String,
    pub model: String,
    /// Without its query, which may hold a key.
    pub server_url: String,
    /// The start of the first prompt and of the system prompt, for scripts.
    pub task: String,
    pub instructions: String,
    /// Under `picket run`, the process that acts, unless that is the agent.
    pub process: Option<Process<'static>>,
    /// What has been judged of the call and of the commands that led to it.
    pub foreseen: Vec<Arc<Foresight>>,
    /// The agent's hook will see its calls too, and can ask the person.
    pub has_hook: bool,
}

impl Origin {
    /// The agent that sends this `User-Agent`.
    pub fn client(user_agent: &str) -> Option<&'static Agent> {
        Agent::named(CLIENTS.iter().find(|(start, _)| user_agent.starts_with(start))?.1)
    }

    /// A new event, which is yet to be told what happened.
    pub fn event(&self, run_id: &str) -> Event<'_> {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let (source, number) = (self.source_type.as_str(), COUNT.fetch_add(1, Ordering::Relaxed));
        let user =
            self.user.iter().flat_map(|it| [("actor_id", &it.name), ("actor_email", &it.email)]);
        let name = Some(("agent_name", &self.agent_name)).filter(|(_, name)| !name.is_empty());
        let attributes = user.chain(name).chain([("server_url", &self.server_url)]);
        let mut event = Event {
            event_id: format!("{source}-{run_id}-{number}").into(),
            source_agent: self.agent.map_or("unknown", |agent| agent.source_agent),
            source_type: self.source_type,
            confidence: Confidence::High,
            evidence: Evidence { artifact_type: source.into(), ..Evidence::default() },
            timestamp: timestamp::now().into(),
            session_id: Text::from(&self.session_id),
            project_path: Text::from(&self.project_path),
            model: Text::from(&self.model),
            model_provider: Text::from(&self.provider),
            attributes: attributes.map(|(key, value)| (key.into(), value.into())).collect(),
            ..Event::default()
        };
        if let Some(Process { id, parent, path }) = &self.process {
            let [id, parent, path] = [id, parent, path].map(|it| Text::from(&**it));
            event.set_process(Process { id, parent, path });
        }
        event
    }

    /// Quietens the matches that are no news, and that may have been approved.
    pub(crate) fn excuse(&self, verdict: &mut Verdict<'_>, events: &[Event<'_>]) {
        let is_left_to_hook = self.has_hook && verdict.outcome() < Outcome::Block;
        for found in verdict.matches.iter_mut().filter(|it| it.rewrite.is_none()) {
            let event = &events[found.event];
            let mut excusing = self.foreseen.iter().map(|it| &**it).filter(|it| it.excuses(found));
            let is_excused = match event.event_type {
                // The sensor names only those that foresee a program's start.
                EventType::ProcessExec => excusing.next().is_some(),
                _ if event.is_sensed() => Foresight::any_covers(excusing, event),
                call => is_left_to_hook && EventTypes::REQUESTS.contains(call),
            };
            if is_excused {
                (found.is_finding, found.is_request) = (false, false);
            }
        }
    }

    /// The same for what a model is told or says, which has the fields of its HTTP request.
    pub(crate) fn message(&self, run_id: &str) -> Event<'_> {
        let (url, mut event) = (&*self.server_url, self.event(run_id));
        let path = url.match_indices('/').nth(2).map_or("/", |(at, _)| &url[at..]);
        let fields = [("method", "POST"), ("path", path), ("server_name", picket_expr::host(url))];
        event.attributes.extend(fields.map(|(key, value)| (key.into(), value.into())));
        Event { url: url.into(), ..event }
    }
}
