//! The folder of sessions' files; start at [`Journal`].

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use picket_effects::Effect;
use picket_engine::{History, Partition, Window};
use picket_event::{Event, LIMITS};
use xxhash_rust::xxh3::xxh3_128;

use crate::checkpoint::{Checkpoint, FORMAT, StoredWindow};
use crate::denied::StoredAction;
use crate::{JournalError, Receipts, file};

const EXTENSION: &str = "checkpoint";
/// A session has a window for each working folder, and for each version of the sequence rules.
const MAX_WINDOWS: usize = 64;
/// How long a file is kept after it was last written.
pub const KEPT_FOR: Duration = Duration::from_hours(30 * 24);

/// The history that hooks share.
#[derive(Debug)]
pub struct Journal {
    folder: PathBuf,
    failure: Option<(PathBuf, JournalError)>,
    /// The session whose `denied` has just been read, and the keys of its windows. Most events find
    /// no window and start none, and so need not open the file again.
    just_read: Option<(String, Vec<u64>)>,
    /// The session that was read last, and what its person had been told by then.
    told: (String, Vec<String>),
}

impl Journal {
    /// The folder is created when there is first something to keep.
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, failure: None, just_read: None, told: Default::default() }
    }

    /// The last file that could not be used as it was, and why.
    pub fn failure(&self) -> Option<(&Path, &JournalError)> {
        self.failure.as_ref().map(|(path, error)| (path.as_path(), error))
    }

    /// The same, for a host that goes on.
    pub fn take_failure(&mut self) -> Option<(PathBuf, JournalError)> {
        self.failure.take()
    }

    /// Notes that the person has been told of a failure in this session, and says whether that is
    /// news. If the note cannot be kept, it is news every time.
    pub fn tell(&mut self, session_id: &str, code: &str) -> bool {
        if self.told.0 == session_id && self.told.1.iter().any(|told| told == code) {
            return false;
        }
        let mut is_news = true;
        self.edit(session_id, true, |checkpoint| {
            is_news = !checkpoint.told.iter().any(|told| told == code);
            checkpoint.told.extend(is_news.then(|| code.to_owned()));
        });
        is_news
    }

    /// Removes the files of sessions that ended long ago. What cannot be removed is left.
    pub fn expire(&self) {
        expire(&self.folder, EXTENSION);
    }

    /// Removes what is remembered of a session.
    pub fn forget(&self, session_id: &str) {
        _ = fs::remove_file(self.file(session_id));
    }

    /// What the hooks of the agent with this `source_agent` have seen.
    pub fn receipts(&self, source_agent: &'static str) -> Receipts {
        Receipts { folder: self.folder.clone(), source_agent }
    }

    fn file(&self, session_id: &str) -> PathBuf {
        self.folder.join(format!("{:032x}.{EXTENSION}", xxh3_128(session_id.as_bytes())))
    }

    fn read(&mut self, session_id: &str) -> Checkpoint {
        let path = self.file(session_id);
        match file::peek(&path, FORMAT, Checkpoint::decode) {
            Ok(checkpoint) => return checkpoint.unwrap_or_default(),
            // That starts it afresh.
            Err(JournalError::Damaged) => self.edit(session_id, false, |_| {}),
            Err(error) => self.failure = Some((path, error)),
        }
        Checkpoint::default()
    }

    fn edit(&mut self, session_id: &str, create: bool, change: impl FnOnce(&mut Checkpoint)) {
        self.just_read = None;
        let path = self.file(session_id);
        if let Err(error) = file::edit(&path, FORMAT, create, Checkpoint::decode, change) {
            self.failure = Some((path, error));
        }
    }
}

pub(crate) fn expire(folder: &Path, extension: &str) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let age =
            entry.metadata().and_then(|it| it.modified()).ok().and_then(|it| it.elapsed().ok());
        let path = entry.path();
        if age > Some(KEPT_FOR) && path.extension().is_some_and(|it| it == extension) {
            _ = fs::remove_file(path);
        }
    }
}

impl History for Journal {
    fn update(
        &mut self,
        partition: Partition<'_>,
        rules: u64,
        create: bool,
        change: impl FnOnce(&mut Window),
    ) {
        let key = partition.key(rules);
        if let Some((session_id, keys)) = self.just_read.take()
            && session_id == partition.session_id
            && !create
            && !keys.contains(&key)
        {
            return;
        }
        self.edit(partition.session_id, create, |Checkpoint { windows, .. }| {
            let mut window = match windows.iter().position(|window| window.key == key) {
                Some(place) => windows.remove(place).into_window(),
                None if create => Window::default(),
                None => return,
            };
            change(&mut window);
            windows.push(StoredWindow::new(key, window));
            windows.drain(..windows.len().saturating_sub(MAX_WINDOWS));
        });
    }

    fn denied(&mut self, session: Partition<'_>) -> Vec<Arc<Effect>> {
        let Checkpoint { windows, told, denied } = self.read(session.session_id);
        let keys = windows.iter().map(|window| window.key).collect();
        self.just_read = Some((session.session_id.into(), keys));
        self.told = (session.session_id.into(), told);
        denied.into_iter().flat_map(StoredAction::into_effects).collect()
    }

    fn deny(&mut self, session: Partition<'_>, events: &[Event<'_>], effects: Vec<Arc<Effect>>) {
        let action = StoredAction::new(events, &effects);
        self.edit(session.session_id, true, |Checkpoint { denied, .. }| {
            denied.push(action);
            denied.drain(..denied.len().saturating_sub(LIMITS.denied_actions));
        });
    }
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use picket_engine::Sighting;
    use picket_event::{Confidence, Evidence, SourceType};

    use super::*;

    const PARTITION: Partition<'_> = Partition {
        source_agent: "claude-code",
        source_type: SourceType::Hook,
        session_id: "../a session",
        project_path: "/home/dev/shop",
        file: "",
    };

    fn window(journal: &mut Journal) -> Option<Window> {
        let mut found = None;
        journal.update(PARTITION, 7, false, |window| found = Some(window.clone()));
        found
    }

    fn only_file(folder: &Path) -> PathBuf {
        let files: Vec<_> = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).collect();
        let [file] = files.try_into().unwrap();
        file
    }

    #[test]
    fn a_file_of_format_1_is_read_whole() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored/checkpoint-1");
        let copy = tempfile::tempdir().unwrap();
        let file = only_file(&folder);
        fs::copy(&file, copy.path().join(file.file_name().unwrap())).unwrap();
        let sighting = Sighting {
            rule: 11,
            step: 1,
            position: 2,
            last_position: 9,
            time: Some(1_767_323_045_000_000_000),
            event_id: "hook-1".into(),
            evidence: Evidence { artifact_type: "hook".into(), ..Evidence::default() },
            confidence: Confidence::Medium,
        };
        let stored = Window { position: 3, sightings: vec![sighting], reported: vec![(11, 12)] };
        let mut journal = Journal::new(copy.path().into());
        assert_eq!(window(&mut journal), Some(stored));
        assert!(!journal.tell(PARTITION.session_id, "bad_rules"));
    }

    #[test]
    fn the_last_blocked_actions_of_a_session_are_kept() {
        let folder = tempfile::tempdir().unwrap();
        let journal = || Journal::new(folder.path().into());
        for number in 0..20 {
            let effect = Effect { statement_id: number, ..Effect::default() };
            journal().deny(PARTITION, &[], vec![Arc::new(effect)]);
        }
        let elsewhere = journal().denied(Partition { project_path: "/tmp", ..PARTITION });
        assert!(elsewhere.iter().map(|effect| effect.statement_id).eq(4..20));
        assert!(journal().denied(Partition { session_id: "other", ..PARTITION }).is_empty());
    }

    #[test]
    fn reading_denied_first_hides_no_window() {
        let folder = tempfile::tempdir().unwrap();
        let mut journal = Journal::new(folder.path().into());
        journal.denied(PARTITION);
        journal.update(PARTITION, 7, true, |window| window.position = 5);
        for session_id in [PARTITION.session_id, "other"] {
            journal.denied(Partition { session_id, ..PARTITION });
            assert_eq!(window(&mut journal).unwrap().position, 5);
        }
    }

    #[test]
    fn reading_denied_first_keeps_news_apart_and_mends_damage() {
        let folder = tempfile::tempdir().unwrap();
        let mut journal = Journal::new(folder.path().into());
        assert!(journal.tell(PARTITION.session_id, "old"));
        let file = only_file(folder.path());
        journal.denied(PARTITION);
        let told = [(PARTITION.session_id, "old"), (PARTITION.session_id, "new"), ("other", "old")];
        assert_eq!(told.map(|(session, code)| journal.tell(session, code)), [false, true, true]);
        fs::write(file, [0xAB; 100]).unwrap();
        for is_damaged in [true, false] {
            let mut journal = Journal::new(folder.path().into());
            assert!(journal.denied(PARTITION).is_empty());
            assert_eq!(journal.failure().is_some(), is_damaged);
        }
    }

    #[test]
    fn nothing_is_created_until_there_is_something_to_keep() {
        let home = tempfile::tempdir().unwrap();
        let mut journal = Journal::new(home.path().join("sessions"));
        assert_eq!(window(&mut journal), None);
        assert!(journal.failure().is_none() && !home.path().join("sessions").exists());
    }

    #[test]
    fn many_writers_lose_no_update() {
        let folder = tempfile::tempdir().unwrap();
        let journal = || Journal::new(folder.path().into());
        let count =
            || (0..20).for_each(|_| journal().update(PARTITION, 7, true, |it| it.position += 1));
        std::thread::scope(|scope| (0..16).for_each(|_| drop(scope.spawn(count))));
        assert_eq!(window(&mut journal()).unwrap().position, 320);
    }

    #[test]
    fn damage_is_reported_once_and_the_session_starts_afresh() {
        let folder = tempfile::tempdir().unwrap();
        let mut journal = Journal::new(folder.path().into());
        journal.update(PARTITION, 7, true, |window| window.position = 5);
        fs::write(only_file(folder.path()), [0xAB; 100]).unwrap();
        journal.update(PARTITION, 7, true, |window| window.position += 1);
        assert!(matches!(journal.failure(), Some((_, JournalError::Damaged))));
        let mut journal = Journal::new(folder.path().into());
        assert_eq!(window(&mut journal).unwrap().position, 1);
        assert!(journal.failure().is_none());
    }

    #[test]
    fn only_old_checkpoints_expire() {
        let folder = tempfile::tempdir().unwrap();
        for (name, age) in [("old.checkpoint", 2), ("new.checkpoint", 0), ("old.txt", 2)] {
            let file = fs::File::create(folder.path().join(name)).unwrap();
            file.set_modified(SystemTime::now() - age * KEPT_FOR).unwrap();
        }
        Journal::new(folder.path().into()).expire();
        let exists = |name| folder.path().join(name).exists();
        assert_eq!(
            ["old.checkpoint", "new.checkpoint", "old.txt"].map(exists),
            [false, true, true]
        );
    }
}
