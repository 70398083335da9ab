//! A real `picket-server` with an owner, on a database of its own; start at [`Server::on_both`].

mod caller;
mod database;
mod machine;
mod mock;

use std::fmt::Display;
use std::fs::{self, File};
use std::ops::Deref;
use std::process::{Child, Command};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

pub(crate) use self::caller::{Caller, Client};
pub(crate) use self::database::Database;
pub(crate) use self::machine::Machine;
pub(crate) use self::mock::Mock;

pub(crate) const OWNER: &str = "owner@acme.example";
pub(crate) const PASSWORD: &str = "correct horse battery";

/// It acts as its owner.
pub(crate) struct Server {
    pub(crate) database: Arc<Database>,
    owner: Caller,
    process: Running,
    home: TempDir,
}

/// A process that ends with its test.
pub(crate) struct Running(pub(crate) Child);

impl Server {
    /// One on SQLite, and then one on PostgreSQL.
    pub(crate) fn on_both() -> impl Iterator<Item = Self> {
        [Database::sqlite, Database::postgres].into_iter().map(|database| Self::on(database()))
    }

    pub(crate) fn new() -> Self {
        Self::on(Database::sqlite())
    }

    pub(crate) fn on(database: Database) -> Self {
        let mut server = Self::start(database.into(), &[]);
        server.create_owner();
        server
    }

    /// It has no owner yet.
    pub(crate) fn start(database: Arc<Database>, flags: &[&str]) -> Self {
        let home = TempDir::new().unwrap();
        let (process, url) =
            launch(&database, &home, &[&["--listen", "127.0.0.1:0"], flags].concat());
        Self { database, owner: Caller::new(&url), process, home }
    }

    pub(crate) fn create_owner(&mut self) {
        let setup = json!({"token": self.setup_token(), "email": OWNER, "name": "Owner", "password": PASSWORD});
        self.owner = self.owner.entering("POST /auth/setup", setup);
    }

    pub(crate) fn setup_token(&self) -> String {
        word_after(&self.log(), "token=").unwrap()
    }

    pub(crate) fn trust(&mut self, authority: &str) {
        self.owner = self.owner.trusting(authority);
    }

    pub(crate) fn replica(&self) -> Self {
        let mut replica = Self::start(Arc::clone(&self.database), &[]);
        replica.owner = self.owner.at(&replica.url);
        replica
    }

    pub(crate) fn kill(&mut self) {
        self.process.end();
    }

    /// At the same address.
    pub(crate) fn restart(&mut self) {
        self.kill();
        let address = self.url.trim_start_matches("http://");
        self.process = launch(&self.database, &self.home, &["--listen", address]).0;
    }

    pub(crate) fn log(&self) -> String {
        fs::read_to_string(self.home.path().join("log")).unwrap()
    }

    pub(crate) fn command(&self) -> Command {
        command(&self.database, &self.home)
    }

    pub(crate) fn nobody(&self) -> Caller {
        Caller::new(&self.url)
    }

    /// A new user who has accepted an invitation. The email starts with the role.
    pub(crate) fn user(&self, role: &str) -> Caller {
        let id =
            self.create("/users", json!({"email": format!("{role}@team.example"), "role": role}));
        let link = self.ok(&format!("POST /users/{id}/invite"), json!({}));
        let token = word_after(text(&link["url"]), "token=");
        self.nobody().entering("POST /auth/accept", json!({"token": token, "password": PASSWORD}))
    }

    /// The secret of a new enrolment key.
    pub(crate) fn key(&self, mut terms: Value) -> String {
        terms["name"] = "Laptops".into();
        text(&self.ok("POST /enrollment-keys", terms)["secret"]).into()
    }

    /// A simulated endpoint, enrolled with a key that has these terms.
    pub(crate) fn client(&self, os: &str, terms: Value) -> Client {
        let kind = terms["kind"].as_str().unwrap_or("endpoint").to_owned();
        let application = json!({"key": self.key(terms), "hostname": format!("{os}-laptop"), "os": os, "kind": kind, "version": "1"});
        Client::new(&self.nobody(), &self.nobody().ok("POST /enroll", application))
    }

    /// The id of a new group.
    pub(crate) fn group(&self, name: &str) -> String {
        self.create("/groups", json!({"name": name}))
    }
}

impl Deref for Server {
    type Target = Caller;

    fn deref(&self) -> &Caller {
        &self.owner
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if thread::panicking() {
            eprintln!("on {}:\n{}", self.database.url, self.log());
        }
    }
}

impl Running {
    fn end(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.end();
    }
}

fn command(database: &Database, home: &TempDir) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_picket-server"));
    command
        .env_clear()
        .env("HOME", home.path())
        .env("PICKET_DATABASE_URL", &database.url)
        .env("PICKET_OUTBOUND", "loopback");
    command
}

fn launch(database: &Database, home: &TempDir, flags: &[&str]) -> (Running, String) {
    let log = home.path().join("log");
    let mut process = Running(
        command(database, home).args(flags).stderr(File::create(&log).unwrap()).spawn().unwrap(),
    );
    let url = eventually(|| {
        let said = fs::read_to_string(&log).unwrap();
        assert!(process.0.try_wait().unwrap().is_none(), "{said}");
        word_after(&said, "the console is at ")
    });
    (process, url)
}

pub(crate) fn word_after(text: &str, mark: &str) -> Option<String> {
    text.split_once(mark)?.1.split_whitespace().next().map(Into::into)
}

/// Asks until there is an answer.
#[track_caller]
pub(crate) fn eventually<T>(mut ask: impl FnMut() -> Option<T>) -> T {
    let end = Instant::now() + Duration::from_mins(1);
    loop {
        if let Some(answer) = ask() {
            return answer;
        }
        assert!(Instant::now() < end, "it did not happen");
        thread::sleep(Duration::from_millis(25));
    }
}

#[track_caller]
pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is no text"))
}

/// One field of each row.
pub(crate) fn column(rows: &Value, name: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[name].clone()).collect()
}

/// A rule in CEL that matches `touch NAME`.
pub(crate) fn touching(name: &str) -> String {
    format!(
        "id: acme.{name}\nversion: \"1\"\ntitle: Touched\nseverity: high\nexpr: event.command.contains(\"touch {name}\")\n"
    )
}

/// An upload of a finding of now, with some fields of its own.
pub(crate) fn finding(id: impl Display, own: &Value) -> Value {
    let mut finding = json!({
        "time": jiff::Timestamp::now().to_string(), "rule_id": "acme.marker", "title": "Touched", "severity": "high",
        "outcome": "reported", "agent": "claude-code", "session": "session://agent/claude-code/one", "command": "touch marker",
    });
    finding.as_object_mut().unwrap().extend(own.as_object().unwrap().clone());
    json!({"id": id.to_string(), "finding": finding})
}

pub(crate) fn days_ago(days: i64) -> String {
    (jiff::Timestamp::now() - jiff::SignedDuration::from_hours(24 * days)).to_string()
}
