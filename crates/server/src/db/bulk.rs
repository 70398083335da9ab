//! Writes many rows with one statement; start at [`Bulk`].
//!
//! They go as one value of JSON, so the statement is the same for any number of them. They are in
//! the order of their keys, so two replicas that want the same rows cannot deadlock.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, HashSet};

use super::{Cell, Db, Sql, Transaction};
use crate::http::Result;

/// The columns that are written. Those of the key come first.
#[derive(Debug)]
pub(crate) struct Table {
    pub(crate) name: &'static str,
    pub(crate) key: &'static [&'static str],
    pub(crate) rest: &'static [(&'static str, Merge)],
}

/// What becomes of a column when its row is there already.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Merge {
    Keep,
    Add,
    Least,
    Greatest,
}

#[derive(Debug)]
pub(crate) struct Bulk {
    table: &'static Table,
    rows: BTreeMap<Vec<Cell>, Vec<Cell>>,
}

impl Bulk {
    pub(crate) fn new(table: &'static Table) -> Self {
        Self { table, rows: BTreeMap::new() }
    }

    pub(crate) fn is_for(&self, table: &Table) -> bool {
        self.table.name == table.name
    }

    pub(crate) fn add(&mut self, mut key: Vec<Cell>) {
        let rest = key.split_off(self.table.key.len());
        let known = match self.rows.entry(key) {
            Entry::Vacant(place) => {
                place.insert(rest);
                return;
            }
            Entry::Occupied(place) => place.into_mut(),
        };
        for ((old, new), (_, merge)) in known.iter_mut().zip(rest).zip(self.table.rest) {
            match (merge, old, new) {
                (Merge::Add, Cell::Int(old), Cell::Int(new)) => *old += new,
                (Merge::Least, old, new) if new < *old => *old = new,
                (Merge::Greatest, old, new) if new > *old => *old = new,
                _ => {}
            }
        }
    }

    /// Merges the rows with those that are there.
    pub(crate) async fn merge(self, db: &Db, transaction: &mut Transaction) -> Result<()> {
        let Table { name: table, key, rest } = self.table;
        let change = |(name, merge): &(&str, Merge)| {
            let (old, new) = (format!("{table}.{name}"), format!("excluded.{name}"));
            let pick =
                |order| format!("{name} = CASE WHEN {new} {order} {old} THEN {new} ELSE {old} END");
            match merge {
                Merge::Keep => None,
                Merge::Add => Some(format!("{name} = {old} + {new}")),
                Merge::Least => Some(pick('<')),
                Merge::Greatest => Some(pick('>')),
            }
        };
        let changes: Vec<_> = rest.iter().filter_map(change).collect();
        let ending = format!("({}) DO UPDATE SET {}", key.join(", "), changes.join(", "));
        match self.statement(db, &ending) {
            Some(sql) => sql.run(transaction).await.map(drop),
            None => Ok(()),
        }
    }

    /// Adds the rows that are not there, and gives their keys, which are of one column.
    pub(crate) async fn insert(
        self,
        db: &Db,
        transaction: &mut Transaction,
    ) -> Result<HashSet<String>> {
        let ending = format!("DO NOTHING RETURNING {}", self.table.key[0]);
        match self.statement(db, &ending) {
            Some(sql) => Ok(sql.values(transaction).await?.into_iter().collect()),
            None => Ok(HashSet::new()),
        }
    }

    fn statement(self, db: &Db, on_conflict: &str) -> Option<Sql> {
        let Table { name, key, rest } = self.table;
        let rows: Vec<Vec<_>> =
            self.rows.iter().map(|(key, rest)| key.iter().chain(rest).collect()).collect();
        let value = |(place, cell): (usize, &&Cell)| match cell {
            Cell::Int(_) => format!("CAST(value->>{place} AS BIGINT)"),
            Cell::Null | Cell::Text(_) => format!("value->>{place}"),
        };
        let values = rows.first()?.iter().enumerate().map(value).collect::<Vec<_>>().join(", ");
        let names =
            key.iter().copied().chain(rest.iter().map(|it| it.0)).collect::<Vec<_>>().join(", ");
        let source =
            if db.is_postgres { "jsonb_array_elements(CAST(? AS jsonb))" } else { "json_each(?)" };
        // Without a `WHERE`, SQLite would take `ON` for the start of a join.
        let text = format!(
            "INSERT INTO {name} ({names}) SELECT {values} FROM {source} WHERE true ON CONFLICT {on_conflict}"
        );
        Some(Sql { text, values: vec![Cell::Text(serde_json::to_string(&rows).ok()?)] })
    }
}
