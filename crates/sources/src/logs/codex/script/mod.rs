//! Finds the tool calls in a JavaScript program without running it; start at [`calls`].
//!
//! In code mode the model's one tool is `exec`, whose script calls the real ones:
//! `await tools.exec_command({cmd: "ls"})`. Literals are followed through constants, templates,
//! loops over lists and the script's own functions. No condition is decided, so a call counts as
//! requested wherever it stands. A JavaScript engine would have to run a stranger's code, and
//! would still lack the answers that the tools gave.

mod expression;
mod statement;
mod token;
mod value;

use std::collections::BTreeSet;

use bumpalo::Bump;

use token::Tokens;
use value::{Function, Scope, Value};

/// Stands for what is only known when the script runs. A shell reads it as a variable.
pub const UNKNOWN: &str = "${unknown}";

/// Calls that are taken from one script.
pub(super) const MAX_CALLS: usize = 512;
/// Expressions, blocks and calls inside one another.
const MAX_DEPTH: usize = 128;
/// The steps that reading a script may take: at least, for each of its bytes, and at most. A step
/// reads one token or keeps one value.
const STEPS: [usize; 3] = [1 << 14, 64, 1 << 20];
/// The text that reading it may build: at least, and for each of its bytes.
const BYTES: [usize; 2] = [1 << 19, 5];

/// One call of a tool.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    /// Empty if it is not known, and for whatever lies past a limit or a syntax error.
    pub tool: String,
    /// The argument as JSON, with [`UNKNOWN`] for the parts that are.
    pub input: String,
}

/// The calls that `script` asks for, in the order in which they are reached.
pub fn calls(script: &str) -> Vec<Call> {
    let arena = Bump::new();
    let (tokens, is_sound) = token::tokens(script, &arena);
    let mut reader = Reader::read(tokens, &arena, script.len(), BTreeSet::new());
    if !reader.variables.is_empty() {
        // In a loop a variable is changed after it is used, so they must be known from the start.
        reader = Reader::read(tokens, &arena, script.len(), reader.variables);
    }
    let Reader { mut calls, mut named, steps, .. } = reader;
    for call in &calls {
        named.remove(&*call.tool);
    }
    if !is_sound || steps == 0 || named.len() > MAX_CALLS {
        named = BTreeSet::from([""]);
    }
    let input = format!("\"{UNKNOWN}\"");
    calls.extend(named.into_iter().map(|tool| Call { tool: tool.into(), input: input.clone() }));
    calls
}

/// One way through a script.
struct Reader<'a> {
    arena: &'a Bump,
    scope: Scope<'a>,
    /// Names that are assigned to, or whose value is changed in place. They are never followed.
    variables: BTreeSet<&'a str>,
    functions: Vec<&'a Function<'a>>,
    /// Tools that the script names. One that is not seen to be called may be called out of sight.
    named: BTreeSet<&'a str>,
    calls: Vec<Call>,
    /// How many are left. At zero, nothing more is read.
    steps: usize,
    bytes: usize,
    depth: usize,
}

impl<'a> Reader<'a> {
    fn read(
        tokens: Tokens<'a>,
        arena: &'a Bump,
        length: usize,
        variables: BTreeSet<&'a str>,
    ) -> Self {
        let mut reader = Self {
            arena,
            scope: None,
            variables,
            functions: Vec::new(),
            named: BTreeSet::new(),
            calls: Vec::new(),
            steps: (STEPS[0] + STEPS[1] * length).min(STEPS[2]),
            bytes: BYTES[0] + BYTES[1] * length,
            depth: 0,
        };
        reader.block(tokens);
        // A function that was not seen to be called still may be. Reading it can add others.
        let mut index = 0;
        while let Some(&function) = reader.functions.get(index) {
            if !function.was_read.get() {
                reader.enter(function, None);
            }
            index += 1;
        }
        reader
    }

    /// Whether reading may go on after this many more steps.
    fn spend(&mut self, steps: usize) -> bool {
        self.steps = self.steps.saturating_sub(steps);
        self.steps > 0
    }

    /// Whether it may go on after building or searching this much more text.
    fn spend_text(&mut self, bytes: usize) -> bool {
        self.bytes = self.bytes.saturating_sub(bytes);
        self.spend(if self.bytes > 0 { 1 } else { usize::MAX })
    }

    /// Reads one level further in, if the limits allow.
    fn deeper(&mut self, read: impl FnOnce(&mut Self) -> Value<'a>) -> Value<'a> {
        if !self.spend(if self.depth < MAX_DEPTH { 1 } else { usize::MAX }) {
            return Value::Unknown;
        }
        self.depth += 1;
        let value = read(self);
        self.depth -= 1;
        value
    }

    fn call_tool(&mut self, tool: &str, argument: Value<'a>) {
        let mut input = String::new();
        let is_written = argument.write(&mut input, self.bytes, 0).is_some();
        let fits = is_written && self.calls.len() < MAX_CALLS;
        if self.spend_text(if fits { tool.len() + input.len() } else { usize::MAX }) {
            self.calls.push(Call { tool: tool.into(), input });
        }
    }
}

#[cfg(test)]
mod tests;
