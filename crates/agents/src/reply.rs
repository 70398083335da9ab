//! Answers an agent in the form that it obeys; start at [`Agent::render`].
//!
//! Allow is silence: several agents take an explicit `allow` as leave to skip their own permission
//! check, and Picket never widens what an agent may do.

use serde_json::{Value, json};

use crate::{Agent, Phase, Substitute};

/// The exit code that blocks, where the reply is an exit code.
const BLOCKING_EXIT: u8 = 2;

/// What should happen to the action. The text is the message for the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reply<'a> {
    Allow,
    Ask(&'a str),
    /// Of a call or a prompt.
    Block(&'a str),
    /// Of a result.
    Replace(&'a Substitute),
}

/// A [`Reply`] as the agent would take it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    Allow,
    Ask(String),
    Block(String),
}

/// A form of refusal that one or more agents understand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// `hookSpecificOutput.permissionDecision`
    Claude,
    /// `permissionDecision`
    Copilot,
    /// `permission: deny`
    Cursor,
    /// `decision: deny`
    Gemini,
    /// `decision: block`
    Devin,
    /// `action: block`
    Hermes,
    /// `block: true` and `reason`
    Pi,
    /// `block: true` and `blockReason`
    OpenClaw,
    /// `cancel: true`
    Cline,
    /// `action: reject-and-continue`
    Amp,
    /// Exit code 2, and the message on standard error.
    ExitCode,
}

/// What an agent must be told when Picket has no objection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quiet {
    Silence,
    /// Silence, or `{}` if there is text on standard error, which the agent would read instead.
    SilenceOnBothStreams,
    /// A line of JSON: the one listed for the phase, or else `{}`.
    Json(&'static [(Phase, &'static str)]),
}

/// What the hook's process must write, and how it must end.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Response {
    pub stdout: String,
    pub stderr: String,
    pub exit_code: u8,
}

impl Agent {
    /// Renders a reply, with a `notice` for the person if the agent can keep that from the model.
    ///
    /// A phase that cannot block always allows, and an agent that cannot safely ask is blocked.
    pub fn render(&self, phase: Phase, reply: Reply<'_>, notice: Option<&str>) -> Response {
        let said = |mut output: Value| {
            if let Some((key, notice)) = self.notice.zip(notice) {
                output[key] = notice.into();
            }
            line(&output.to_string())
        };
        let (is_question, message) = match reply {
            Reply::Ask(message) if phase.can_block() => (self.can_ask, message),
            Reply::Block(message) if phase.can_block() => (false, message),
            Reply::Block(reason) if phase == Phase::PromptSubmit && self.stops_prompts => {
                return said(json!({"decision": "block", "reason": reason}));
            }
            Reply::Replace(substitute) => return said(substitute.0.clone()),
            _ => return self.allow(phase, notice),
        };
        let Some(output) = self.dialect.refusal(is_question, message) else {
            let stderr = format!("{}\n", message.replace('\r', ""));
            return Response { stdout: String::new(), stderr, exit_code: BLOCKING_EXIT };
        };
        said(output)
    }

    /// Adds records or diagnostics on standard error, unless the model is about to read that.
    pub fn attach(&self, response: &mut Response, text: &str) {
        if response.exit_code == 0 && !text.is_empty() {
            response.stderr.push_str(text);
            if self.quiet == Quiet::SilenceOnBothStreams && response.stdout.is_empty() {
                response.stdout.push_str("{}\n");
            }
        }
    }

    /// What the agent would make of a hook's response before a tool call. Nothing means that it is
    /// no reply in the agent's dialect: the hook failed, or wrote something else.
    pub fn read_reply(&self, response: &Response) -> Option<Answer> {
        let message = response.stderr.trim();
        match (response.exit_code, self.dialect) {
            (BLOCKING_EXIT, Dialect::ExitCode) if !message.is_empty() => {
                return Some(Answer::Block(message.into()));
            }
            (0, _) => {}
            _ => return None,
        }
        let parse = |text: &str| match text.trim() {
            "" => Some(json!({})),
            text => serde_json::from_str::<Value>(text).ok().filter(Value::is_object),
        };
        let without_notice = |mut output: Value| {
            self.notice.and_then(|key| output.as_object_mut()?.remove(key));
            output
        };
        let output = without_notice(parse(&response.stdout)?);
        // Cline's scripts say this where the hook is silent.
        let is_relayed = self.dialect == Dialect::Cline && output == json!({"cancel": false});
        if is_relayed || Some(&output) == parse(&self.allow(Phase::PreTool, None).stdout).as_ref() {
            return Some(Answer::Allow);
        }
        let message = output.pointer(self.dialect.message_pointer())?.as_str()?;
        let is = |is_question| {
            self.dialect.refusal(is_question, message).map(without_notice).as_ref() == Some(&output)
        };
        if is(false) {
            Some(Answer::Block(message.into()))
        } else {
            (self.can_ask && is(true)).then(|| Answer::Ask(message.into()))
        }
    }

    fn allow(&self, phase: Phase, notice: Option<&str>) -> Response {
        let json = match self.quiet {
            Quiet::Silence | Quiet::SilenceOnBothStreams => None,
            Quiet::Json(special) => {
                Some(special.iter().find(|(it, _)| *it == phase).map_or("{}", |(_, json)| *json))
            }
        };
        let Some((key, notice)) = self.notice.zip(notice) else {
            return json.map(line).unwrap_or_default();
        };
        let mut output: Value = json.and_then(|json| json.parse().ok()).unwrap_or_default();
        output[key] = notice.into();
        line(&output.to_string())
    }
}

impl Dialect {
    /// The JSON that blocks or asks, unless an exit code does.
    fn refusal(self, is_question: bool, message: &str) -> Option<Value> {
        let decision = if is_question { "ask" } else { "deny" };
        Some(match self {
            Self::Claude => json!({"hookSpecificOutput": {
                "hookEventName": "PreToolUse",
                "permissionDecision": decision,
                "permissionDecisionReason": message,
            }}),
            Self::Copilot => {
                json!({"permissionDecision": decision, "permissionDecisionReason": message})
            }
            Self::Cursor => {
                json!({"permission": "deny", "user_message": message, "agent_message": message})
            }
            Self::Gemini => json!({"decision": "deny", "reason": message}),
            Self::Devin => json!({"decision": "block", "reason": message}),
            Self::Hermes => json!({"action": "block", "message": message}),
            Self::Pi => json!({"block": true, "reason": message}),
            Self::OpenClaw => json!({"block": true, "blockReason": message}),
            Self::Cline => json!({"cancel": true, "errorMessage": message}),
            Self::Amp => json!({"action": "reject-and-continue", "message": message}),
            Self::ExitCode => return None,
        })
    }

    /// Where a refusal has its message.
    const fn message_pointer(self) -> &'static str {
        match self {
            Self::Claude => "/hookSpecificOutput/permissionDecisionReason",
            Self::Copilot => "/permissionDecisionReason",
            Self::Cursor => "/agent_message",
            Self::Gemini | Self::Devin | Self::Pi | Self::ExitCode => "/reason",
            Self::Hermes | Self::Amp => "/message",
            Self::OpenClaw => "/blockReason",
            Self::Cline => "/errorMessage",
        }
    }
}

fn line(json: &str) -> Response {
    Response { stdout: format!("{json}\n"), ..Response::default() }
}

#[cfg(test)]
mod tests;
