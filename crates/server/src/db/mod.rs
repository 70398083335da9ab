//! The database, which is SQLite or PostgreSQL; start at [`Db`] and [`Sql`].
//!
//! Every statement is written once, in what the two have in common. Where they part, it is here or
//! in [`Bulk`].

mod bulk;
mod row;
mod statement;

use std::fs::OpenOptions;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, bail};
use picket_host::paths;
use picket_records::owner_only;
use sqlx::any::AnyPoolOptions;
use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};
use sqlx::{Any, AnyPool, AssertSqlSafe, Executor, SqlSafeStr};

pub(crate) use self::bulk::{Bulk, Merge, Table};
pub(crate) use self::statement::{Cell, On, Sql, sql};
use crate::http::Result;

/// The first has the version 1.
const MIGRATIONS: [&str; 2] =
    [include_str!("../../migrations/1.sql"), include_str!("../../migrations/2.sql")];
const CONNECTIONS: u32 = 16;
const PATIENCE: Duration = Duration::from_secs(10);
const SQLITE: &str = "PRAGMA busy_timeout = 30000; PRAGMA journal_mode = WAL";
/// A plan that is kept cannot use a partial index, and compiling a query, or starting workers for it,
/// takes longer than running it.
const POSTGRES: &str = "SET plan_cache_mode = force_custom_plan; SET jit = off; SET max_parallel_workers_per_gather = 0; SET work_mem = '32MB'";

pub(crate) type Transaction = sqlx::Transaction<'static, Any>;

#[derive(Clone, Debug)]
pub(crate) struct Db {
    pool: AnyPool,
    is_postgres: bool,
}

impl Db {
    /// Brings its tables up to date. Replicas that start together take turns at that.
    pub(crate) async fn open(url: Option<&str>) -> anyhow::Result<Self> {
        let (url, is_postgres) = match url.map(|url| url.split_once("://")) {
            Some(Some(("postgres" | "postgresql", _))) => {
                (url.unwrap_or_default().to_owned(), true)
            }
            Some(Some(("sqlite", path))) => (sqlite(path.into())?, false),
            Some(_) => bail!("its URL must start with `postgres://` or `sqlite://`"),
            None => {
                let home = paths::picket_home()
                    .context("there is no home folder; give `--database-url`")?;
                (sqlite(home.join("server/picket.db"))?, false)
            }
        };
        sqlx::any::install_default_drivers();
        let setup = if is_postgres { POSTGRES } else { SQLITE };
        let options = AnyPoolOptions::new().max_connections(CONNECTIONS).acquire_timeout(PATIENCE);
        let options = options
            .after_connect(move |it, _| Box::pin(async move { it.execute(setup).await.map(drop) }));
        // The pool would only say that it has timed out.
        drop(
            <sqlx::AnyConnection as sqlx::Connection>::connect(&url)
                .await
                .map_err(|it| anyhow::anyhow!("{it}"))?,
        );
        let db = Self { pool: options.connect(&url).await?, is_postgres };
        match db.migrator().run(&db.pool).await {
            Err(MigrateError::VersionMissing(_)) => {
                bail!("a later release of Picket has changed it")
            }
            outcome => Ok(outcome.map(|()| db)?),
        }
    }

    /// One that will write. SQLite could not take its lock later without failing.
    pub(crate) async fn begin(&self) -> Result<Transaction> {
        Ok(self.pool.begin_with(if self.is_postgres { "BEGIN" } else { "BEGIN IMMEDIATE" }).await?)
    }

    /// Removes so many of the rows that meet the condition. It waits for none, since an upload that is
    /// adding to old rows could be waiting for it in turn.
    pub(crate) fn deleting(&self, table: &'static str, condition: Sql, most: usize) -> Sql {
        let (start, end) = if self.is_postgres {
            ("WHERE ctid = ANY (ARRAY (SELECT ctid FROM", "LIMIT ? FOR UPDATE SKIP LOCKED))")
        } else {
            ("WHERE rowid IN (SELECT rowid FROM", "LIMIT ?)")
        };
        let words = ["DELETE FROM", table, start, table, "WHERE"];
        words
            .into_iter()
            .fold(Sql::default(), |sql, text| sql.with(text, []))
            .then(condition)
            .then(sql!(end, most))
    }

    /// PostgreSQL is told to compare bytes as SQLite does, whatever its locale.
    fn migrator(&self) -> Migrator {
        let text = if self.is_postgres { " TEXT COLLATE \"C\"" } else { " TEXT" };
        let migration = |(version, sql): (i64, &str)| {
            let sql = AssertSqlSafe(sql.replace('\r', "").replace(" TEXT", text)).into_sql_str();
            Migration::new(version, "".into(), MigrationType::Simple, sql, false)
        };
        Migrator::with_migrations((1..).zip(MIGRATIONS).map(migration).collect())
    }
}

/// Creates the file for its owner alone, since it holds the signing key, and gives its URL.
fn sqlite(path: PathBuf) -> anyhow::Result<String> {
    let path = std::path::absolute(path)?;
    let created = paths::create_private_folder(path.parent().unwrap_or(&path))
        .and_then(|()| owner_only(OpenOptions::new().append(true).create(true)).open(&path));
    created.with_context(|| format!("cannot create `{}`", path.display()))?;
    let url = url::Url::from_file_path(&path).ok().context("the path cannot be part of a URL")?;
    Ok(format!("sqlite://{}", url.path().trim_start_matches(|it| cfg!(windows) && it == '/')))
}
