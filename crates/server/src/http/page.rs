//! Lists come a page at a time; start at [`Paging`].
//!
//! A cursor is the key of the last row, so rows that come meanwhile shift nothing.

use std::borrow::Cow;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Error, Result};
use crate::db::{Db, Sql, sql};

pub(super) const USUAL_LIMIT: usize = 50;
pub(super) const MOST: usize = 1000;

/// What is sorted by, and then what tells rows apart that are the same in that.
pub(crate) type Key = (String, String);

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "PageOf{T}")]
pub(crate) struct Page<T> {
    pub(crate) data: Vec<T>,
    /// The `cursor` of the next page, if there may be one.
    pub(crate) next_cursor: Option<String>,
}

#[derive(Debug)]
pub(crate) struct Paging {
    pub(crate) limit: usize,
    pub(crate) after: Option<Key>,
}

impl Default for Paging {
    fn default() -> Self {
        Self { limit: USUAL_LIMIT, after: None }
    }
}

impl Paging {
    /// Takes `limit` and `cursor` out of a query.
    pub(super) fn take(query: &mut Vec<(Cow<'_, str>, Cow<'_, str>)>) -> Result<Self> {
        let mut paging = Self::default();
        for (name, value) in query.extract_if(.., |(name, _)| name == "limit" || name == "cursor") {
            if name == "limit" {
                let limit = value.parse().ok().filter(|it| (1..=MOST).contains(it));
                paging.limit = limit.ok_or_else(|| {
                    Error::invalid("limit", format!("it must be from 1 to {MOST}"))
                })?;
            } else {
                let key = BASE64_URL_SAFE_NO_PAD
                    .decode(&*value)
                    .ok()
                    .and_then(|it| serde_json::from_slice(&it).ok());
                paging.after = Some(key.ok_or_else(|| {
                    Error::invalid("cursor", "it must be a page's `next_cursor`")
                })?);
            }
        }
        Ok(paging)
    }

    /// The first part of the cursor, where that is the whole key.
    pub(crate) fn after_id(&self) -> Option<&String> {
        self.after.as_ref().map(|(id, _)| id)
    }

    /// How many rows to ask for. One more than a page shows whether there is another.
    pub(crate) fn wanted(&self) -> usize {
        self.limit + 1
    }

    /// The page of the rows that were [wanted](Self::wanted).
    pub(crate) fn page<T>(&self, mut data: Vec<T>, key: impl Fn(&T) -> Key) -> Page<T> {
        let has_more = data.len() > self.limit;
        data.truncate(self.limit);
        Page {
            next_cursor: data.last().filter(|_| has_more).map(|last| Self::cursor(&key(last))),
            data,
        }
    }

    /// The page of a query that ends in its `WHERE`, for rows whose ids start with their time.
    pub(crate) async fn newest<T: DeserializeOwned>(
        &self,
        rows: Sql,
        db: &Db,
        id: fn(&T) -> &String,
    ) -> Result<Page<T>> {
        let rows = rows.and("id < ?", self.after_id());
        let rows = rows.then(sql!("ORDER BY id DESC LIMIT ?", self.wanted())).all(db).await?;
        Ok(self.page(rows, |it| (id(it).clone(), String::new())))
    }

    /// The page of a list that is all in memory.
    pub(crate) fn slice<T>(
        &self,
        all: impl IntoIterator<Item = T>,
        key: impl Fn(&T) -> Key,
    ) -> Page<T> {
        let is_later = |it: &T| self.after.as_ref().is_none_or(|after| key(it) > *after);
        let mut data: Vec<_> = all.into_iter().filter(is_later).collect();
        data.sort_by_cached_key(&key);
        self.page(data, key)
    }

    pub(crate) fn cursor(key: &Key) -> String {
        BASE64_URL_SAFE_NO_PAD.encode(serde_json::to_vec(key).unwrap_or_default())
    }
}

impl<T> Page<T> {
    pub(crate) fn map<U>(self, change: impl FnMut(T) -> U) -> Page<U> {
        Page { data: self.data.into_iter().map(change).collect(), next_cursor: self.next_cursor }
    }
}
