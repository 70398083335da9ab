//! What each rule's script keeps from run to run; start at [`Stores`].
//!
//! A store is locked when a run first uses it and until that run ends, so a script can read, change
//! and write a value without losing another process's change. The host holds it, not the worker,
//! which may be killed at any moment. The lock is a file of its own, since a save renames.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use picket_records::{create_private_folder, owner_only};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use xxhash_rust::xxh3::xxh3_128;

use crate::LIMITS;

const VERSION: u32 = 1;
const LOCK_POLL: Duration = Duration::from_micros(500);
/// The name of the host's own store.
const HOST: &str = "host";
const LEVEL: &str = "integrity_level";
const USUAL_LEVEL: u8 = 2;

type Values = BTreeMap<String, Box<RawValue>>;

/// Why a store could not be used.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("quota exceeded: the store would hold {0} bytes, and the limit is {limit}", limit = LIMITS.store_bytes)]
    Quota(usize),
    #[error("the rule's store was damaged, and has been started afresh")]
    Damaged,
    #[error("the rule's store has format {0}, which a later release of Picket wrote")]
    Version(u32),
    #[error("another run of the rule keeps its store locked")]
    Locked,
    #[error("cannot use the rule's store: {0}")]
    Io(#[from] io::Error),
}

/// The stores of all rules.
#[derive(Debug)]
pub struct Stores(Kept);

#[derive(Debug)]
enum Kept {
    Folder(PathBuf),
    Memory(BTreeMap<String, Values>),
}

#[derive(Deserialize, Serialize)]
struct Saved<V> {
    version: u32,
    /// For a person who looks into the folder.
    #[serde(default)]
    rule: String,
    #[serde(default)]
    values: V,
}

impl Stores {
    /// Lasting stores. The folder is created when a script first uses one.
    pub fn in_folder(folder: impl Into<PathBuf>) -> Self {
        Self(Kept::Folder(folder.into()))
    }

    /// Stores that start empty and touch no file, for scans, replay and tests.
    pub fn in_memory() -> Self {
        Self(Kept::Memory(BTreeMap::new()))
    }

    /// What a script last gave to `set_integrity_level`.
    pub fn integrity_level(&mut self, deadline: Instant) -> Result<u8, StoreError> {
        let store = self.open(None, deadline)?;
        let level = store.get(LEVEL).and_then(|level| level.get().parse().ok());
        self.close(store).map(|()| level.unwrap_or(USUAL_LEVEL))
    }

    pub(crate) fn set_integrity_level(
        &mut self,
        level: u8,
        deadline: Instant,
    ) -> Result<(), StoreError> {
        let mut store = self.open(None, deadline)?;
        let level = serde_json::value::to_raw_value(&level).map_err(io::Error::from)?;
        store.set(LEVEL.into(), level)?;
        self.close(store)
    }

    /// What the host's own store holds. A reader needs no lock, since a save renames.
    pub(crate) fn hosts_own(&self) -> Result<Values, StoreError> {
        match &self.0 {
            Kept::Memory(all) => Ok(all.get(HOST).cloned().unwrap_or_default()),
            Kept::Folder(folder) => read(&path(folder, HOST, "json")),
        }
    }

    /// A rule's store, or else the host's own.
    pub(crate) fn open(
        &mut self,
        rule: Option<&str>,
        deadline: Instant,
    ) -> Result<Store, StoreError> {
        // An id can be any text, so it is not the file's name.
        let name = rule.map_or(HOST.into(), |rule| format!("{:032x}", xxh3_128(rule.as_bytes())));
        let (values, lock) = match &mut self.0 {
            Kept::Memory(all) => (all.remove(&name).unwrap_or_default(), None),
            Kept::Folder(folder) => {
                let lock = lock(folder, &name, deadline)?;
                (read(&path(folder, &name, "json"))?, Some(lock))
            }
        };
        let bytes = values.iter().map(|(key, value)| size(key, value)).sum();
        Ok(Store {
            name,
            rule: rule.unwrap_or_default().into(),
            values,
            bytes,
            is_changed: false,
            _lock: lock,
        })
    }

    /// Saves the store and lets the next run have it.
    pub(crate) fn close(&mut self, store: Store) -> Result<(), StoreError> {
        match &mut self.0 {
            Kept::Memory(all) => _ = all.insert(store.name, store.values),
            Kept::Folder(folder) if store.is_changed => {
                let draft = path(folder, &store.name, "new");
                let saved =
                    Saved { version: VERSION, rule: store.rule.clone(), values: &store.values };
                let text = serde_json::to_vec(&saved).map_err(io::Error::from)?;
                create(&draft)?.write_all(&text)?;
                fs::rename(draft, path(folder, &store.name, "json"))?;
            }
            Kept::Folder(_) => {}
        }
        Ok(())
    }
}

/// One rule's store, while a run has it.
#[derive(Debug)]
pub(crate) struct Store {
    name: String,
    rule: String,
    values: Values,
    bytes: usize,
    is_changed: bool,
    _lock: Option<File>,
}

impl Store {
    pub(crate) fn get(&self, key: &str) -> Option<&RawValue> {
        self.values.get(key).map(AsRef::as_ref)
    }

    pub(crate) fn keys(&self) -> Vec<&String> {
        self.values.keys().collect()
    }

    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }

    pub(crate) fn set(&mut self, key: String, value: Box<RawValue>) -> Result<(), StoreError> {
        let freed = self.get(&key).map_or(0, |old| size(&key, old));
        let bytes = self.bytes - freed + size(&key, &value);
        if bytes > LIMITS.store_bytes {
            return Err(StoreError::Quota(bytes));
        }
        self.values.insert(key, value);
        (self.bytes, self.is_changed) = (bytes, true);
        Ok(())
    }

    pub(crate) fn delete(&mut self, key: &str) {
        if let Some(old) = self.values.remove(key) {
            (self.bytes, self.is_changed) = (self.bytes - size(key, &old), true);
        }
    }

    pub(crate) fn reset(&mut self) {
        self.values.clear();
        (self.bytes, self.is_changed) = (0, true);
    }
}

fn size(key: &str, value: &RawValue) -> usize {
    key.len() + value.get().len()
}

fn path(folder: &Path, name: &str, extension: &str) -> PathBuf {
    folder.join(format!("{name}.{extension}"))
}

fn read(path: &Path) -> Result<Values, StoreError> {
    let text = match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Values::new()),
        text => text?,
    };
    let values = match serde_json::from_slice::<Saved<Option<&RawValue>>>(&text) {
        Ok(saved) if saved.version > VERSION => return Err(StoreError::Version(saved.version)),
        Ok(Saved { values: Some(values), .. }) => serde_json::from_str(values.get()).ok(),
        _ => None,
    };
    if values.is_none() {
        fs::rename(path, path.with_extension("damaged"))?;
    }
    values.ok_or(StoreError::Damaged)
}

fn lock(folder: &Path, name: &str, deadline: Instant) -> Result<File, StoreError> {
    create_private_folder(folder)?;
    let file = create(&path(folder, name, "lock"))?;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(error.into()),
            Err(TryLockError::WouldBlock) if Instant::now() >= deadline => {
                return Err(StoreError::Locked);
            }
            Err(TryLockError::WouldBlock) => thread::sleep(LOCK_POLL),
        }
    }
}

/// An empty file that only its owner can read.
fn create(path: &Path) -> io::Result<File> {
    owner_only(File::options().write(true).create(true).truncate(true)).open(path)
}
