//! The logs that this process has just written to; start at [`get`].
//!
//! Opening a log costs a busy proxy more than writing to it. One is used again only for a moment,
//! so a log that somebody removes is soon begun anew.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

const USED_FOR: Duration = Duration::from_millis(100);
/// Half of the descriptors that macOS allows at first.
const MOST: usize = 128;

static KEPT: Mutex<Vec<Kept>> = Mutex::new(Vec::new());

struct Kept {
    key: u128,
    folder: PathBuf,
    since: Instant,
    file: Arc<File>,
}

pub(super) fn get(folder: &Path, key: u128) -> Option<Arc<File>> {
    let all = KEPT.lock().ok()?;
    let kept = all.iter().rfind(|it| it.key == key && it.folder.as_os_str() == folder)?;
    (kept.since.elapsed() < USED_FOR).then(|| Arc::clone(&kept.file))
}

pub(super) fn keep(folder: &Path, key: u128, file: File) {
    let Ok(mut all) = KEPT.lock() else { return };
    let since = Instant::now();
    all.retain(|it| since - it.since < USED_FOR);
    if all.len() < MOST {
        all.push(Kept { key, folder: folder.into(), since, file: file.into() });
    }
}
