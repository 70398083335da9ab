//! A statement and its values; start at [`sql!`].
//!
//! Its text can only be made of literals, so nothing that a person or a client says becomes SQL.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use sqlx::any::{AnyArguments, AnyRow};
use sqlx::query::Query;
use sqlx::{Any, AnyConnection, AnyPool, AssertSqlSafe};

use super::{Db, Transaction, row};
use crate::http::{Error, Result};
use crate::time::Time;

/// A statement, with a value for each `?`.
macro_rules! sql {
    ($text:expr $(, $value:expr)* $(,)?) => {
        $crate::db::Sql::default().with($text, [$($crate::db::Cell::from($value)),*])
    };
}
pub(crate) use sql;

#[derive(Clone, Debug, Default)]
pub(crate) struct Sql {
    pub(super) text: String,
    pub(super) values: Vec<Cell>,
}

/// One value. Only a column of text can be null.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(untagged)]
pub(crate) enum Cell {
    Null,
    Int(i64),
    Text(String),
}

/// Where a statement runs.
pub(crate) enum On<'a> {
    Pool(&'a AnyPool),
    Connection(&'a mut AnyConnection),
}

impl Sql {
    /// Adds a row with a column for each of the record's fields, or replaces those of the row with its `id`.
    pub(crate) fn save(table: &'static str, record: &impl Serialize) -> Self {
        let (mut sql, names) = Self::inserting(table, record);
        let changes: Vec<_> =
            names.iter().map(|name| format!("{name} = excluded.{name}")).collect();
        sql.text.extend([" ON CONFLICT (id) DO UPDATE SET ", &changes.join(", ")]);
        sql
    }

    /// The same for a row that must be new.
    pub(crate) fn insert(table: &'static str, record: &impl Serialize) -> Self {
        Self::inserting(table, record).0
    }

    /// The names are those of a struct's fields.
    fn inserting(table: &'static str, record: &impl Serialize) -> (Self, Vec<String>) {
        let Ok(Value::Object(fields)) = serde_json::to_value(record) else {
            unreachable!("a record is a struct")
        };
        let (names, values): (Vec<_>, Vec<_>) = fields
            .into_iter()
            .map(|(name, value)| (format!("\"{name}\""), Cell::from(value)))
            .unzip();
        let marks = vec!["?"; values.len()].join(", ");
        let text = format!("INSERT INTO \"{table}\" ({}) VALUES ({marks})", names.join(", "));
        (Self { text, values }, names)
    }

    pub(crate) fn with(
        mut self,
        text: &'static str,
        values: impl IntoIterator<Item = Cell>,
    ) -> Self {
        self.text.extend([" ", text]);
        self.values.extend(values);
        self
    }

    pub(crate) fn then(mut self, rest: Self) -> Self {
        self.text.push_str(&rest.text);
        self.values.extend(rest.values);
        self
    }

    /// Adds `AND` and a condition, if there is a value. Each `?` in it stands for that.
    pub(crate) fn and(self, condition: &'static str, value: Option<impl Into<Cell>>) -> Self {
        let Some(value) = value else { return self };
        self.with("AND", []).with(condition, vec![value.into(); condition.matches('?').count()])
    }

    /// Adds a list in brackets, for `IN`.
    pub(crate) fn list(mut self, values: impl IntoIterator<Item = impl Into<Cell>>) -> Self {
        let before = self.values.len();
        self.values.extend(values.into_iter().map(Into::into));
        self.text.extend([" (NULL", &", ?".repeat(self.values.len() - before), ")"]);
        self
    }

    /// Gives the number of rows that it has changed.
    pub(crate) async fn run(self, on: impl Into<On<'_>>) -> Result<u64> {
        let outcome = match on.into() {
            On::Pool(pool) => self.query().execute(pool).await,
            On::Connection(connection) => self.query().execute(connection).await,
        };
        Ok(outcome?.rows_affected())
    }

    /// Each row as a struct by the columns' names, or as a tuple in their order.
    pub(crate) async fn all<T: DeserializeOwned>(self, on: impl Into<On<'_>>) -> Result<Vec<T>> {
        self.rows(on.into()).await?.iter().map(|it| row::read(it).map_err(Error::fault)).collect()
    }

    pub(crate) async fn first<T: DeserializeOwned>(
        self,
        on: impl Into<On<'_>>,
    ) -> Result<Option<T>> {
        Ok(self.all(on).await?.into_iter().next())
    }

    /// The one column of each row.
    pub(crate) async fn values<T: DeserializeOwned>(self, on: impl Into<On<'_>>) -> Result<Vec<T>> {
        Ok(self.all(on).await?.into_iter().map(|(value,)| value).collect())
    }

    /// The one column of a row that must be there.
    pub(crate) async fn value<T: DeserializeOwned>(self, on: impl Into<On<'_>>) -> Result<T> {
        self.values(on).await?.pop().ok_or_else(|| Error::fault("a row is missing"))
    }

    async fn rows(self, on: On<'_>) -> Result<Vec<AnyRow>> {
        Ok(match on {
            On::Pool(pool) => self.query().fetch_all(pool).await,
            On::Connection(connection) => self.query().fetch_all(connection).await,
        }?)
    }

    fn query(self) -> Query<'static, Any, AnyArguments> {
        let parts = self.text.split('?').enumerate();
        let text = parts
            .map(|(place, part)| if place == 0 { part.into() } else { format!("${place}{part}") });
        let query = sqlx::query(AssertSqlSafe(text.collect::<String>()));
        self.values.into_iter().fold(query, |query, cell| match cell {
            Cell::Null => query.bind(None::<String>),
            Cell::Int(number) => query.bind(number),
            Cell::Text(text) => query.bind(text),
        })
    }
}

impl Cell {
    /// For `LIKE ? ESCAPE '\'`: any text that has this in it, whatever the case of ASCII letters.
    pub(crate) fn containing(text: &str) -> Self {
        let escaped =
            text.to_ascii_lowercase().replace('\\', r"\\").replace('%', r"\%").replace('_', r"\_");
        format!("%{escaped}%").into()
    }

    /// For `LIKE ? ESCAPE '\'`: any list of ids that has this one.
    pub(crate) fn listing(id: &str) -> Self {
        Self::containing(&format!("\"{id}\""))
    }
}

/// PostgreSQL cannot hold a NUL.
impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self::Text(if text.contains('\0') { text.replace('\0', "\u{fffd}") } else { text })
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<&String> for Cell {
    fn from(text: &String) -> Self {
        text.clone().into()
    }
}

impl From<i64> for Cell {
    fn from(number: i64) -> Self {
        Self::Int(number)
    }
}

impl From<usize> for Cell {
    fn from(number: usize) -> Self {
        Self::Int(number.try_into().unwrap_or(i64::MAX))
    }
}

impl From<bool> for Cell {
    fn from(truth: bool) -> Self {
        Self::Int(truth.into())
    }
}

impl From<Time> for Cell {
    fn from(time: Time) -> Self {
        Self::Text(time.to_string())
    }
}

impl<T: Into<Self>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl From<Value> for Cell {
    fn from(value: Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(truth) => truth.into(),
            Value::Number(number) => number.as_i64().into(),
            Value::String(text) => text.into(),
            Value::Array(_) | Value::Object(_) => Self::Text(value.to_string()),
        }
    }
}

impl<'a> From<&'a Db> for On<'a> {
    fn from(db: &'a Db) -> Self {
        Self::Pool(&db.pool)
    }
}

impl<'a> From<&'a mut Transaction> for On<'a> {
    fn from(transaction: &'a mut Transaction) -> Self {
        Self::Connection(transaction)
    }
}

impl<'a> From<&'a mut On<'_>> for On<'a> {
    fn from(on: &'a mut On<'_>) -> Self {
        match on {
            On::Pool(pool) => Self::Pool(pool),
            On::Connection(connection) => Self::Connection(connection),
        }
    }
}
