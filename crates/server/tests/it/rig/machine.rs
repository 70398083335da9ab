//! A throw-away home with the real `picket`; start at [`Machine::enrolled`].

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Running, text};

pub(crate) struct Machine(TempDir);

impl Machine {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// With hooks for Claude Code.
    pub(crate) fn enrolled(url: &str, key: &str) -> Self {
        let machine = Self::new();
        machine.ok(&["enroll", url, "--key", key, "--agent", "claude", "--yes"]);
        machine
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Gives its path.
    pub(crate) fn write(&self, name: &str, content: &str) -> String {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path.display().to_string()
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Whether it succeeded, and all that it said.
    pub(crate) fn run(&self, words: &[&str]) -> (bool, String) {
        let output = self.command("picket").args(words).output().unwrap();
        (
            output.status.success(),
            String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        )
    }

    #[track_caller]
    pub(crate) fn ok(&self, words: &[&str]) -> String {
        let (is_ok, said) = self.run(words);
        assert!(is_ok, "{said}");
        said
    }

    #[track_caller]
    pub(crate) fn fails(&self, words: &[&str], part: &str) {
        let (is_ok, said) = self.run(words);
        assert!(!is_ok && said.contains(part), "{said}");
    }

    /// What it says is in the file `log`.
    pub(crate) fn start(&self, words: &[&str]) -> Running {
        let log = File::create(self.path("log")).unwrap();
        Running(
            self.command("picket").args(words).stdout(Stdio::null()).stderr(log).spawn().unwrap(),
        )
    }

    /// What the installed hook says of a shell command: `deny`, `ask`, or nothing.
    pub(crate) fn judge(&self, command: &str) -> String {
        let payload = json!({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}});
        self.hook(payload)["hookSpecificOutput"]["permissionDecision"]
            .as_str()
            .unwrap_or_default()
            .into()
    }

    pub(crate) fn hook(&self, mut payload: Value) -> Value {
        (payload["session_id"], payload["cwd"]) = ("one".into(), json!(self.path("shop")));
        let settings: Value = serde_json::from_str(&self.read(".claude/settings.json")).unwrap();
        let hook = &settings["hooks"][text(&payload["hook_event_name"])][0]["hooks"][0];
        let mut command = self.command(text(&hook["command"]));
        command.args(hook["args"].as_array().unwrap().iter().map(text));
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(payload.to_string().as_bytes()).unwrap();
        serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap_or_default()
    }

    /// Only the home's own `bin` is on its path.
    fn command(&self, program: &str) -> Command {
        let mut command =
            Command::new(Path::new(env!("CARGO_BIN_EXE_picket-server")).with_file_name(program));
        command
            .env_clear()
            .env("HOME", self.0.path())
            .env("PATH", self.path("bin"))
            .current_dir(self.0.path());
        command
    }
}
