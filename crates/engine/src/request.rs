//! What the engine asks of its host when a rule needs a script or a model; start at [`Consultant`].

use picket_expr::Facts;
use picket_rules::compiled::CompiledRule;

use crate::{Route, Subject};

/// Answers for the rules whose action is `execute` or `scan`. The engine waits, and goes on with
/// the answer. It asks in the order of evaluation, and only once a rule's condition has held.
pub trait Consultant {
    fn answer(&mut self, request: &Request<'_, '_>) -> Result<Answer, Failure>;
}

/// A host that has neither scripts nor a scanner.
#[derive(Clone, Copy, Debug)]
pub struct Unattended;

/// A rule has matched, and cannot decide by itself.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a, 'e> {
    pub rule: CompiledRule<'a>,
    pub task: Task<'a>,
    /// Those of the event or the file event. [`picket_sigma::input`] names their texts.
    pub facts: &'a Facts<'e>,
    pub subject: Subject<'a>,
}

/// What is to be done for a [`Request`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task<'a> {
    Execute {
        script: &'a str,
    },
    /// Without a prompt, the classifier decides.
    Scan {
        prompt: Option<&'a str>,
    },
}

/// What a script or a scan has decided.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Answer {
    pub ruling: Ruling,
    /// It takes the place of the rule's own `reason`.
    pub reason: Option<String>,
    /// The kill chain, as JSON.
    pub chain: Option<String>,
}

/// The decision in an [`Answer`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Ruling {
    /// The match leaves no trace.
    #[default]
    Allow,
    Report,
    Block,
    /// With the rule's own parameters, or with this text in place of the whole content.
    Redact(Option<String>),
    /// It does nothing unless the event is an HTTP request.
    Route(Route),
}

/// Why there is no [`Answer`]. The rule's `on_error` or `on_timeout` then decides.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    #[error("{0}")]
    Error(String),
    /// It names the limit that was reached.
    #[error("{0}")]
    Timeout(String),
}

impl Consultant for Unattended {
    fn answer(&mut self, request: &Request<'_, '_>) -> Result<Answer, Failure> {
        Err(Failure::Error(match request.task {
            Task::Execute { .. } => "this host does not run scripts".into(),
            Task::Scan { .. } => "no scanner is set up".into(),
        }))
    }
}
