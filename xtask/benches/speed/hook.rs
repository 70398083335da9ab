//! The installed hook, from start to exit, as an agent waits for it; start at [`Hook::install`].

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use fastrand::Rng;
use serde_json::{Value, json};

use crate::Result;
use crate::commands::command;
use crate::figure::Target::AtMost;
use crate::figure::{Figure, percentile};
use crate::history::PROJECT;
use crate::rules::PLANTED;
use crate::sandbox::Sandbox;

const SESSION: &str = "bench";
const CALLS: usize = 500;
const PIPE_BYTES: usize = 64 << 10;
const MISSES: usize = 11;
const EMPTY_PROGRAM: &str = "/usr/bin/true";
const REBUILD_PATIENCE: Duration = Duration::from_secs(30);

/// What the agent's settings say to start before a tool call.
#[derive(Debug)]
pub(crate) struct Hook<'s> {
    sandbox: &'s Sandbox,
    program: String,
    arguments: Vec<String>,
}

impl<'s> Hook<'s> {
    /// With the built-in rules, and those of the folder.
    pub(crate) fn install(sandbox: &'s Sandbox, rules: Option<&Path>) -> Result<Self> {
        let mut install =
            sandbox.picket_with_catalog(&["hook", "install", "--agent=claude", "--enforce"]);
        install.args(rules.iter().flat_map(|folder| [Path::new("--rules-dir"), folder]));
        let output = install.output()?;
        if !output.status.success() {
            return Err(
                format!("cannot install: {}", String::from_utf8_lossy(&output.stderr)).into()
            );
        }
        Self::installed(sandbox)
    }

    pub(crate) fn installed(sandbox: &'s Sandbox) -> Result<Self> {
        let settings = fs::read(sandbox.home().join(".claude/settings.json"))?;
        let settings: Value = serde_json::from_slice(&settings)?;
        let entry = &settings["hooks"]["PreToolUse"][0]["hooks"][0];
        let program = serde_json::from_value(entry["command"].clone())?;
        Ok(Self { sandbox, program, arguments: serde_json::from_value(entry["args"].clone())? })
    }

    pub(crate) fn measure(&self, random: &mut Rng) -> Result<Vec<Figure>> {
        self.block()?;
        let (mut own, mut empty) = self.beside_empty(random)?;
        let mut missed = (0..MISSES).map(|_| self.miss()).collect::<Result<Vec<_>>>()?;
        Ok(vec![
            ratio("hook", [&mut own, &mut empty], 50, 3.0),
            ratio("hook", [&mut own, &mut empty], 95, 5.0),
            ratio("cache miss", [&mut missed, &mut empty], 50, 30.0),
        ])
    }

    /// Its milliseconds, and an empty process's. They take turns, so that both meet the same noise.
    pub(crate) fn beside_empty(&self, random: &mut Rng) -> Result<(Vec<f64>, Vec<f64>)> {
        let (mut own, mut empty) = (Vec::new(), Vec::new());
        for _ in 0..CALLS {
            let command = command(random);
            own.push(self.call_in(SESSION, &command)?.0);
            empty.push(time(self.process(EMPTY_PROGRAM, SESSION, &command)?, &command)?.0);
        }
        Ok((own, empty))
    }

    /// Times a block without the cache, and waits until the cache has been rebuilt behind it.
    fn miss(&self) -> Result<f64> {
        let cache = self.cache_file()?;
        let whole = fs::metadata(&cache)?.len();
        fs::remove_file(&cache)?;
        let (milliseconds, start) = (self.block()?, Instant::now());
        while fs::metadata(&cache)?.len() != whole {
            if start.elapsed() > REBUILD_PATIENCE {
                return Err("the cache was not rebuilt after a miss".into());
            }
            thread::sleep(Duration::from_millis(10));
        }
        File::open(cache.with_extension("lock"))?.lock()?;
        Ok(milliseconds)
    }

    fn cache_file(&self) -> Result<PathBuf> {
        let entries = fs::read_dir(self.sandbox.home().join(".picket/cache"))?;
        let mut paths = entries.flatten().map(|entry| entry.path());
        let found = paths.find(|path| path.extension().is_some_and(|it| it == "rules"));
        Ok(found.ok_or("the rules are not cached")?)
    }

    /// The milliseconds that the hook takes to block the planted command, as it must.
    fn block(&self) -> Result<f64> {
        let (milliseconds, reply) = self.call_in(SESSION, PLANTED[1])?;
        if !is_denial(&reply) {
            return Err(format!("the hook did not block `{}`: {reply}", PLANTED[1]).into());
        }
        Ok(milliseconds)
    }

    /// The milliseconds from start to exit, and the reply, which is null if there is none.
    pub(crate) fn call_in(&self, session: &str, command: &str) -> Result<(f64, Value)> {
        time(self.prepare(session, command)?, command)
    }

    /// The hook for this call, ready to start.
    pub(crate) fn prepare(&self, session: &str, command: &str) -> Result<Command> {
        self.process(&self.program, session, command)
    }

    fn process(&self, program: &str, session: &str, command: &str) -> Result<Command> {
        let payload = json!({
            "hook_event_name": "PreToolUse", "session_id": session, "cwd": PROJECT,
            "tool_name": "Bash", "tool_input": {"command": command},
        });
        let payload = payload.to_string();
        if payload.len() > PIPE_BYTES {
            return Err("a command is too long to wait in a pipe".into());
        }
        let (stdin, mut feed) = io::pipe()?;
        feed.write_all(payload.as_bytes())?;
        let mut process = self.sandbox.command(program);
        process.args(&self.arguments).stdin(stdin);
        Ok(process)
    }
}

/// How many times the empty process's time the hook takes.
pub(crate) fn ratio(name: &str, samples: [&mut [f64]; 2], percent: usize, most: f64) -> Figure {
    let [own, empty] = samples.map(|it| percentile(it, percent));
    let name = format!("{name} p{percent}: {own:.2} ms, empty process {empty:.2}");
    Figure::new(name, own / empty, "×", AtMost(most))
}

pub(crate) fn is_denial(reply: &Value) -> bool {
    reply["hookSpecificOutput"]["permissionDecision"] == "deny"
}

fn time(mut process: Command, command: &str) -> Result<(f64, Value)> {
    let start = Instant::now();
    let output = process.output()?;
    let milliseconds = start.elapsed().as_secs_f64() * 1e3;
    // A hook that gives up early would look fast.
    let gave_up = String::from_utf8_lossy(&output.stdout).contains("not working");
    if gave_up || !output.status.success() || !output.stderr.is_empty() {
        return Err(format!("the hook failed on `{command}`: {output:?}").into());
    }
    Ok((milliseconds, serde_json::from_slice(&output.stdout).unwrap_or_default()))
}
