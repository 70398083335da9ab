//! What a person has allowed for a while; start at [`GrantFile`].
//!
//! One locked file holds the pause and every grant. A hook opens it only for an action that it would
//! stop, and takes a grant for one use away before it lets go of the lock.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::JournalError;
use crate::clock::Reading;
use crate::file::{self, Format};

const FORMAT: Format = Format::new(*b"picketex", 2);

/// The file in Picket's folder.
#[derive(Debug)]
pub struct GrantFile {
    pub path: PathBuf,
}

/// Its content, encoded with `postcard`. Version 1 has only the grants.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Stored {
    grants: Grants,
    /// When they last changed.
    written: Reading,
}

/// Times are seconds since 1970.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grants {
    pub paused_until: Option<i64>,
    pub grants: Vec<Grant>,
}

/// Some rules stop nothing within a scope, until a time.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grant {
    /// The finding that led to it. It is also the grant's name.
    pub finding_id: String,
    pub rule_ids: Vec<String>,
    pub scope: Scope,
    pub until: i64,
}

/// The actions that a grant is for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Scope {
    /// The next one with this digest.
    Once(String),
    Session(String),
    /// Those in this folder or below it.
    Project(String),
    Anywhere,
}

/// What a [`Scope`] looks at.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Occasion {
    /// A digest of what is asked for, and where.
    pub action: String,
    pub session_id: String,
    pub project: String,
}

impl GrantFile {
    pub fn in_folder(picket_home: &Path) -> Self {
        Self { path: picket_home.join("exceptions") }
    }

    /// Lets `change` work on what has not expired by `now`, with nobody else in between. If there is
    /// no file, it is called only if `create` is set. Every end moves back as far as the clock has.
    pub fn edit(
        &self,
        now: i64,
        create: bool,
        change: impl FnOnce(&mut Grants),
    ) -> Result<(), JournalError> {
        let decode = |version, bytes: &[u8]| match version {
            1 => Some(Stored { grants: postcard::from_bytes(bytes).ok()?, ..Stored::default() }),
            _ => postcard::from_bytes(bytes).ok(),
        };
        file::edit(&self.path, FORMAT, create, decode, |Stored { grants, written }| {
            let (before, reading) = (grants.clone(), Reading::at(now));
            grants.expire(now, reading.lost_since(*written).unwrap_or_default());
            change(grants);
            if *grants != before {
                *written = reading;
            }
        })
    }
}

impl Grants {
    fn expire(&mut self, now: i64, lost_seconds: i64) {
        let ends = self.grants.iter_mut().map(|grant| &mut grant.until);
        for until in ends.chain(&mut self.paused_until) {
            *until = until.saturating_sub(lost_seconds);
        }
        self.paused_until.take_if(|until| *until <= now);
        self.grants.retain(|grant| now < grant.until);
    }
}

impl Grant {
    pub fn covers(&self, rule_id: &str, occasion: &Occasion) -> bool {
        self.rule_ids.iter().any(|id| id == rule_id)
            && match &self.scope {
                Scope::Once(action) => *action == occasion.action,
                Scope::Session(id) => *id == occasion.session_id,
                Scope::Project(folder) => Path::new(&occasion.project).starts_with(folder),
                Scope::Anywhere => true,
            }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grant(scope: Scope, until: i64) -> Grant {
        Grant { finding_id: "fnd-1".into(), rule_ids: vec!["a.b".into()], scope, until }
    }

    #[test]
    fn a_grant_and_a_pause_end_by_themselves() {
        let folder = tempfile::tempdir().unwrap();
        let file = GrantFile::in_folder(folder.path());
        let stored = Grants { paused_until: Some(10), grants: vec![grant(Scope::Anywhere, 20)] };
        file.edit(0, true, |grants| *grants = stored).unwrap();
        let left = [9, 10, 20].map(|now| {
            let mut left = None;
            file.edit(now, false, |it| left = Some((it.paused_until, it.grants.len()))).unwrap();
            left.unwrap()
        });
        assert_eq!(left, [(Some(10), 1), (None, 1), (None, 0)]);
    }

    #[test]
    fn a_clock_that_is_set_back_lengthens_neither() {
        let folder = tempfile::tempdir().unwrap();
        let file = GrantFile::in_folder(folder.path());
        let grants = vec![grant(Scope::Anywhere, 97_200)];
        file.edit(90_000, true, |it| *it = Grants { paused_until: Some(90_600), grants }).unwrap();
        let left = [1000, 1300, 1600, 8200].map(|now| {
            let mut left = (false, 0);
            file.edit(now, false, |it| left = (it.paused_until.is_some(), it.grants.len()))
                .unwrap();
            left
        });
        assert_eq!(left, [(true, 1), (true, 1), (false, 1), (false, 0)]);
    }

    #[test]
    fn a_project_is_its_folder_and_those_below() {
        let grant = grant(Scope::Project("/work/shop".into()), 1);
        let covers = |rule_id, project: &str| {
            grant.covers(rule_id, &Occasion { project: project.into(), ..Occasion::default() })
        };
        assert!(covers("a.b", "/work/shop") && covers("a.b", "/work/shop/web"));
        assert!(
            !covers("a.b", "/work/shop2") && !covers("a.b", "") && !covers("a.c", "/work/shop")
        );
    }
}
