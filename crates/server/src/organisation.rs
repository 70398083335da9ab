//! All that bundles are made of, in memory; start at [`Organisation`], and at [`Change`] to alter it.
//!
//! Whatever alters it first raises the serial, which locks the organisation's row. So changes take
//! turns across all replicas, each is checked against what the one before has left, and a replica
//! knows from one number whether its copy is current.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};

use serde_json::Value;

use crate::access::Role;
use crate::api::audit::{self, Author};
use crate::api::exceptions::Exception;
use crate::api::filters::StoredFilter;
use crate::api::groups::{ALL, StoredGroup};
use crate::api::settings::Settings;
use crate::api::users::User;
use crate::api::webhooks::Webhook;
use crate::catalog::Catalog;
use crate::db::{Db, On, Transaction, sql};
use crate::http::{Call, Error, Result};
use crate::time::Time;

pub(crate) struct Organisation {
    pub(crate) serial: i64,
    pub(crate) settings: Settings,
    pub(crate) rules: Catalog,
    pub(crate) groups: BTreeMap<String, StoredGroup>,
    pub(crate) filters: Vec<StoredFilter>,
    pub(crate) exceptions: Vec<Exception>,
    pub(crate) users: BTreeMap<String, User>,
    ids_by_email: HashMap<String, String>,
    /// The user, the digest and the end of each token for gateways, in the order of their users.
    pub(crate) gateway_tokens: Vec<(String, String, Time)>,
    pub(crate) webhooks: Vec<Webhook>,
    /// That of each kind of client's bundle, once one has asked.
    pub(crate) digests: Mutex<HashMap<String, String>>,
}

/// A replica's copy.
#[derive(Default)]
pub(crate) struct Cached(tokio::sync::Mutex<Option<Arc<Organisation>>>);

/// A transaction that alters the organisation. Nothing is altered unless it is committed.
pub(crate) struct Change {
    pub(crate) transaction: Transaction,
    /// As it was before.
    pub(crate) organisation: Arc<Organisation>,
    pub(crate) author: Author,
}

impl Cached {
    /// `known` is the serial, if the caller has just read it.
    pub(crate) async fn get(&self, db: &Db, known: Option<i64>) -> Result<Arc<Organisation>> {
        let read = || sql!("SELECT serial FROM organisation").value::<i64>(db);
        let serial = if let Some(serial) = known { serial } else { read().await? };
        let mut cached = self.0.lock().await;
        if let Some(current) = cached.as_ref().filter(|it| it.serial == serial) {
            return Ok(Arc::clone(current));
        }
        loop {
            let latest = read().await?;
            // A copy is whole if the serial was the same before it was read and after.
            if let Some(current) = cached.as_ref().filter(|it| it.serial == latest) {
                return Ok(Arc::clone(current));
            }
            *cached = Some(Arc::new(Organisation::load(db.into(), latest).await?));
        }
    }
}

impl Change {
    pub(crate) async fn begin(call: &Call) -> Result<Self> {
        let (known, mut transaction) = (call.organisation().await?, call.app.db.begin().await?);
        let before = sql!("UPDATE organisation SET serial = serial + 1 RETURNING serial - 1")
            .value(&mut transaction)
            .await?;
        let organisation = if known.serial == before {
            known
        } else {
            Organisation::load((&mut transaction).into(), before).await?.into()
        };
        Ok(Self { transaction, organisation, author: Author::of(call) })
    }

    /// With its line in the audit log.
    pub(crate) async fn commit(mut self, action: &str, target: &str, details: Value) -> Result<()> {
        audit::note(&mut self.transaction, &self.author, action, target, details).await?;
        Ok(self.transaction.commit().await?)
    }
}

impl<'a> From<&'a mut Change> for On<'a> {
    fn from(change: &'a mut Change) -> Self {
        (&mut change.transaction).into()
    }
}

impl Organisation {
    async fn load(mut on: On<'_>, serial: i64) -> Result<Self> {
        let users: Vec<User> = sql!("SELECT * FROM users").all(&mut on).await?;
        let mut groups: Vec<StoredGroup> = sql!("SELECT * FROM \"groups\"").all(&mut on).await?;
        groups.push(StoredGroup::all());
        let tokens = "SELECT user_id, hash, expires_at FROM tokens WHERE scopes LIKE '%\"gateway\"%' ORDER BY user_id, id";
        Ok(Self {
            serial,
            settings: sql!("SELECT settings FROM organisation").value(&mut on).await?,
            rules: Catalog::new(sql!("SELECT * FROM rules").all(&mut on).await?),
            groups: groups.into_iter().map(|it| (it.id.clone(), it)).collect(),
            filters: sql!("SELECT * FROM filters ORDER BY id").all(&mut on).await?,
            exceptions: sql!("SELECT * FROM exceptions ORDER BY id").all(&mut on).await?,
            ids_by_email: users.iter().map(|it| (it.email.clone(), it.id.clone())).collect(),
            users: users.into_iter().map(|it| (it.id.clone(), it)).collect(),
            gateway_tokens: sql!(tokens).all(&mut on).await?,
            webhooks: sql!("SELECT * FROM webhooks ORDER BY id").all(&mut on).await?,
            digests: Mutex::default(),
        })
    }

    pub(crate) fn user(&self, id: Option<&String>) -> Option<&User> {
        self.users.get(id?)
    }

    pub(crate) fn user_by_email(&self, email: &str) -> Option<&User> {
        self.user(self.ids_by_email.get(email))
    }

    /// Those who can log in.
    pub(crate) fn owners(&self) -> usize {
        self.users
            .values()
            .filter(|it| it.role == Role::Owner && !it.is_blocked && !it.is_service_user)
            .count()
    }

    pub(crate) fn group_names<'a>(&self, ids: impl IntoIterator<Item = &'a String>) -> Vec<String> {
        ids.into_iter().filter_map(|id| Some(self.groups.get(id)?.name.clone())).collect()
    }

    /// The ids in order and each once, if all of them are of groups.
    pub(crate) fn checked_groups(&self, field: &str, mut ids: Vec<String>) -> Result<Vec<String>> {
        ids.sort();
        ids.dedup();
        match ids.iter().find(|id| !self.groups.contains_key(*id)) {
            Some(id) => Err(Error::invalid(
                field,
                format!("there is no group with the id `{}`", crate::text::word(id)),
            )),
            None => Ok(ids),
        }
    }

    /// The same for the groups that somebody is put in, which never needs `all`.
    pub(crate) fn checked_membership(
        &self,
        field: &str,
        mut ids: Vec<String>,
    ) -> Result<Vec<String>> {
        ids.retain(|id| id != ALL);
        self.checked_groups(field, ids)
    }

    pub(crate) fn check_user(&self, id: Option<&String>) -> Result<()> {
        let is_known = id.is_none_or(|id| self.users.contains_key(id));
        is_known.then_some(()).ok_or_else(|| Error::invalid("user_id", "there is no such user"))
    }
}
