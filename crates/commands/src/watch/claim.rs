//! Lets one process of a home run each periodic rule; start at [`take`].
//!
//! A claim is the lock of an empty file, so it ends with its process however that ends. There is one
//! for each rule, since two processes may have different rules.

use std::collections::BTreeSet;
use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use picket_engine::Rulebook;
use picket_host::paths;
use sha2::{Digest, Sha256};

use super::schedule::periodic_rules;

const FOLDER: &str = "periodic";

/// The claim lasts while the file is open. There is none if another process has it.
pub(super) fn take(picket_home: &Path, rule: &str) -> io::Result<Option<File>> {
    paths::create_private_folder(&picket_home.join(FOLDER))?;
    let mut options = File::options();
    let file = options.read(true).append(true).create(true).open(path(picket_home, rule))?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

/// The ids of the periodic rules in force that no process runs. It creates nothing.
pub(crate) fn idle_rules(book: Rulebook<'_>) -> BTreeSet<String> {
    let (home, ids) = (paths::picket_home(), periodic_rules(book).into_iter().map(|it| it.0));
    ids.filter(|id| home.as_ref().is_none_or(|home| is_idle(home, id))).collect()
}

fn is_idle(picket_home: &Path, rule: &str) -> bool {
    let file = File::options().read(true).append(true).open(path(picket_home, rule));
    !file.is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

/// An id can be any text, so it is not the file's name.
fn path(picket_home: &Path, rule: &str) -> PathBuf {
    picket_home.join(FOLDER).join(format!("{}.lock", hex::encode(&Sha256::digest(rule)[..16])))
}
