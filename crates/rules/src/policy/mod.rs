//! What is done about a match, apart from the rule that finds it; start at [`Policy`].
//!
//! A policy is plain data that a cache can hold, so a hook parses no YAML. The condition of an
//! exception stays text until a rule that it names has matched, which few actions come to.

mod edit;
mod parse;
mod scanner;

use std::net::Ipv6Addr;
use std::num::NonZeroU16;
use std::sync::{Arc, OnceLock};

pub use picket_event::text::fits;
use picket_event::words;
use picket_expr::{Arena, Expr, Facts, Input, Meter, Span, Value, View, naive};
use serde::{Deserialize, Serialize};

pub use self::edit::{with_mode, with_on_limit, with_switches};
pub use self::scanner::{JudgeApi, JudgeModel, Scanner};
use crate::{Problem, Source, report};

/// The policy that `picket init` writes, and that stands in for one that is lost.
pub const STARTING_POLICY: &str = include_str!("starting.yaml");

/// One valid policy file. The default one says nothing.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Policy {
    pub rules_dirs: Vec<Placed>,
    pub packs: Vec<Pack>,
    pub on_error: OnError,
    /// For an action that is past a limit. It is never milder than `on_error`.
    pub on_limit: OnError,
    /// Each is for the ids that a [pattern](fits) fits.
    pub modes: Vec<(Placed, Mode)>,
    pub exceptions: Vec<Exception>,
    /// Where scripts' `http` and `webhook` may go. Each [is a host](is_host).
    pub script_hosts: Vec<String>,
    pub scanner: Option<Scanner>,
    pub audiences: Vec<Audience>,
    /// Who acts, unless the host knows better.
    pub subject: Option<Person>,
}

/// Some of those for whom a rule runs. A rule with no audience runs for all.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Audience {
    pub rule: String,
    /// In both, none means any.
    pub groups: Vec<String>,
    pub agents: Vec<String>,
}

/// What scripts are told of a user.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Person {
    pub name: String,
    pub email: String,
    pub groups: Vec<String>,
}

/// Text, and the bytes of the policy's file that state it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Placed {
    pub text: String,
    pub span: Span,
}

/// Matches that are recorded and stop nothing.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Exception {
    /// A [pattern](fits) of ids.
    pub rule: Placed,
    pub when: Option<String>,
    /// The first second since 1970 at which it no longer holds.
    pub until: Option<i64>,
    /// Of the user. None means any.
    pub groups: Vec<String>,
    pub reason: String,
    #[serde(skip)]
    condition: OnceLock<Option<Expr>>,
}

words! {
    /// Rules that come with Picket, and are off until they are chosen. Their ids start with the name.
    #[derive(Serialize, Deserialize)]
    pub enum Pack {
        Sigma = "sigma",
    }
}

words! {
    /// What a rule does when it matches, mildest first.
    #[derive(Serialize, Deserialize)]
    pub enum Mode {
        Disabled = "disabled",
        Monitor = "monitor",
        Ask = "ask",
        Enforce = "enforce",
    }
}

words! {
    /// What happens to an action that could not be judged, mildest first.
    #[derive(Default, Serialize, Deserialize)]
    pub enum OnError {
        #[default]
        Open = "open",
        Ask = "ask",
        Closed = "closed",
    }
}

impl Policy {
    /// The policy in `source`, unless an error is added to `problems`.
    pub fn parse(source: &Arc<Source>, problems: &mut Vec<Problem>) -> Option<Self> {
        report::gather(source, problems, |report| parse::policy(source, report))
    }

    /// The one that [`STARTING_POLICY`] states.
    pub fn starting() -> Self {
        Self::parse(&Source::new("", STARTING_POLICY), &mut Vec::new()).unwrap_or_default()
    }

    /// The mode that it gives a rule. The id itself beats any pattern, then the pattern that spells
    /// out more wins, and then the stricter mode, so the order of the lines means nothing.
    pub fn mode(&self, id: &str) -> Option<Mode> {
        let exact = self.modes.iter().filter(|(pattern, _)| pattern.text == id);
        exact.map(|(_, mode)| *mode).max().or_else(|| {
            let fitting = self.modes.iter().filter(|(pattern, _)| fits(&pattern.text, id));
            let ranked = fitting.map(|(Placed { text, .. }, mode)| {
                (text.bytes().filter(|byte| *byte != b'*').count(), *mode)
            });
            ranked.max().map(|(_, mode)| mode)
        })
    }

    /// Whether the rule runs for a user in these groups, and for the agent if the event is one's.
    pub fn reaches(&self, id: &str, groups: &[String], agent: Option<&str>) -> bool {
        let mut audiences = self.audiences.iter().filter(|it| it.rule == id).peekable();
        audiences.peek().is_none()
            || audiences.any(|it| {
                admits(&it.groups, groups) && agent.is_none_or(|agent| admits(&it.agents, &[agent]))
            })
    }

    /// The first exception that covers a match of this rule, at `now` in seconds since 1970.
    pub fn exception(
        &self,
        id: &str,
        facts: &Facts<'_>,
        groups: &[String],
        now: i64,
    ) -> Option<&Exception> {
        self.exceptions.iter().find(|exception| {
            fits(&exception.rule.text, id)
                && exception.until.is_none_or(|until| now < until)
                && admits(&exception.groups, groups)
                && exception.holds(facts)
        })
    }

    pub fn unverified(&self, is_limit: bool) -> OnError {
        if is_limit { self.on_limit } else { self.on_error }
    }
}

/// An empty list admits anybody.
fn admits(list: &[String], names: &[impl AsRef<str>]) -> bool {
    list.is_empty() || list.iter().any(|listed| names.iter().any(|name| name.as_ref() == listed))
}

impl Mode {
    /// The mode that a rule's file gives it.
    pub fn in_file(enabled: bool, enforce: bool) -> Self {
        match (enabled, enforce) {
            (false, _) => Self::Disabled,
            (true, false) => Self::Monitor,
            (true, true) => Self::Enforce,
        }
    }
}

impl Exception {
    /// A condition that fails excepts nothing, and nor does one that sees only part of a command.
    fn holds(&self, facts: &Facts<'_>) -> bool {
        let Some(when) = &self.when else { return true };
        let condition = self.condition.get_or_init(|| picket_cel::compile(when, &mut Vec::new()));
        let is_partial = |input: &Input| match input {
            Input::View(View::ShellCommands) => !facts.shell().diagnostics.is_empty(),
            Input::View(View::Effects) => !facts.effects().diagnostics.is_empty(),
            _ => false,
        };
        condition.as_ref().filter(|expr| !expr.inputs().any(is_partial)).is_some_and(|expr| {
            let arena = Arena::new();
            matches!(naive::evaluate(expr, facts, &Meter::new(&arena)), Ok(Value::Bool(true)))
        })
    }
}

/// Whether it is a name, `*.domain` or an address as a URL has it, with or without `:port`.
pub fn is_host(entry: &str) -> bool {
    let is_port = |port: &str| !port.starts_with('+') && port.parse::<NonZeroU16>().is_ok();
    let host = entry.rsplit_once(':').filter(|(_, port)| is_port(port)).map_or(entry, |it| it.0);
    if let Some(address) = host.strip_prefix('[').and_then(|it| it.strip_suffix(']')) {
        return address.parse::<Ipv6Addr>().is_ok();
    }
    let is_letter = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
    let mut labels = host.strip_prefix("*.").unwrap_or(host).split('.');
    labels.all(|label| !label.is_empty() && label.bytes().all(is_letter))
}

#[cfg(test)]
mod tests {
    use picket_event::{Event, EventType};

    use super::*;

    #[test]
    fn an_exception_does_not_vouch_for_commands_that_were_not_read() {
        let text = "version: 1\nexceptions:\n- rule: a.a\n  reason: only Git\n  \
            when: shell_commands.all(c, c.name == 'git')";
        let policy = Policy::parse(&Source::new("", text), &mut Vec::new()).unwrap();
        let holds = |command: String| {
            let (event_type, command) = (EventType::CommandExec, command.into());
            let event = Event { event_type, command, ..Event::default() };
            policy.exception("a.a", &Facts::new(&event), &[], 0).is_some()
        };
        assert!(holds("git status; git log".into()));
        assert!(!holds("git status; ".repeat(70) + "touch marker"));
    }
}
