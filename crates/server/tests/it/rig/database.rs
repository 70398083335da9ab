//! An empty database of either kind; start at [`Database`].

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use sqlx::{AnyConnection, AssertSqlSafe, Connection, Row};
use tempfile::TempDir;

/// One serves all the tests, and ends when they do, since that closes its input.
static POSTGRES: LazyLock<(String, Child)> = LazyLock::new(|| {
    let mut script = Command::new("sh");
    script.args([
        concat!(env!("CARGO_MANIFEST_DIR"), "/tests/postgres.sh"),
        "-c fsync=off -c max_connections=1000",
    ]);
    let (mut child, mut folder) =
        (script.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap(), String::new());
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut folder).unwrap();
    assert!(!folder.is_empty(), "PostgreSQL did not start");
    (folder.trim().into(), child)
});

pub(crate) struct Database {
    pub(crate) url: String,
    _folder: Option<TempDir>,
}

impl Database {
    pub(crate) fn sqlite() -> Self {
        let folder = TempDir::new().unwrap();
        Self {
            url: format!("sqlite://{}/picket.db", folder.path().display()),
            _folder: Some(folder),
        }
    }

    pub(crate) fn postgres() -> Self {
        let named = |name: &str| Self {
            url: format!("postgres://picket@localhost/{name}?host={}", POSTGRES.0),
            _folder: None,
        };
        let name = format!("test_{}", fastrand::u64(..));
        named("postgres").run(&format!("CREATE DATABASE {name}"));
        named(&name)
    }

    /// Gives the first column of each row, which must be text.
    pub(crate) fn run(&self, statement: &str) -> Vec<String> {
        sqlx::any::install_default_drivers();
        let rows =
            tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(
                async {
                    let mut connection = AnyConnection::connect(&self.url).await?;
                    sqlx::raw_sql(AssertSqlSafe(statement)).fetch_all(&mut connection).await
                },
            );
        rows.unwrap().iter().map(|row| row.get(0)).collect()
    }
}
