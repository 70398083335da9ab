//! A session's log, as hooks write it and as accidents leave it.

use std::fs::{self, File, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use picket_history::observation::LOGS_KEPT_FOR;
use picket_history::{Observation, Observations};
use tempfile::TempDir;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{command, observed, within};

pub(crate) fn logs() -> (TempDir, Observations) {
    let folder = tempfile::tempdir().unwrap();
    let logs = Observations::new(folder.path().join("sessions"));
    (folder, logs)
}

pub(crate) fn file(logs: &Observations, session_id: &str) -> PathBuf {
    let key = xxhash_rust::xxh3::xxh3_128(session_id.as_bytes());
    logs.folder.join(format!("{key:032x}.observed"))
}

fn numbered(time: i64) -> Observation {
    observed(&command(&format!("cat {}", "é".repeat(usize::try_from(time % 40).unwrap()))), time)
}

/// The times of the observations, each of which must be as it was written, and the gaps.
fn times(logs: &Observations) -> (Vec<i64>, Vec<String>) {
    let mut times = Vec::new();
    let gaps = logs.read("main", |it| {
        assert_eq!(it, numbered(it.time));
        times.push(it.time);
    });
    (times, gaps)
}

/// The bytes of a log of `count` observations, and where each one ends.
fn written(logs: &Observations, count: i64) -> (Vec<u8>, Vec<usize>) {
    let end = |time| {
        logs.append(&[numbered(time)]).unwrap();
        fs::read(file(logs, "main")).unwrap().len()
    };
    let ends = (0..count).map(end).collect();
    (fs::read(file(logs, "main")).unwrap(), ends)
}

#[test]
fn a_log_that_is_cut_anywhere_keeps_what_was_whole_and_can_be_added_to() {
    let (_folder, logs) = logs();
    let (bytes, ends) = written(&logs, 4);
    for length in 0..=bytes.len() {
        fs::write(file(&logs, "main"), &bytes[..length]).unwrap();
        let mut whole: Vec<_> =
            (0..).zip(&ends).filter(|it| *it.1 <= length).map(|it| it.0).collect();
        assert_eq!(times(&logs), (whole.clone(), vec![]), "{length}");
        logs.append(&[numbered(39)]).unwrap();
        whole.push(39);
        assert_eq!(times(&logs).0, whole, "{length}");
    }
}

#[test]
fn damage_anywhere_costs_only_the_observations_that_it_touches() {
    let (_folder, logs) = logs();
    let (bytes, ends) = written(&logs, 12);
    for seed in 0..1000 {
        let (mut random, mut damaged) = (fastrand::Rng::with_seed(seed), bytes.clone());
        let start = random.usize(..bytes.len());
        let end = (start + random.usize(1..300)).min(bytes.len());
        for byte in &mut damaged[start..end] {
            *byte ^= random.u8(1..);
        }
        fs::write(file(&logs, "main"), damaged).unwrap();
        let spans = [0].iter().chain(&ends).zip(&ends);
        let spared = (0..).zip(spans).filter(|(_, (from, to))| **to <= start || **from >= end);
        let (times, gaps) = times(&logs);
        assert_eq!(times, spared.map(|it| it.0).collect::<Vec<_>>(), "{seed}");
        // A longer length with no frame after it looks like a torn tail.
        assert!(end > ends[10] || gaps[0].ends_with("is damaged"), "{seed}");
    }
}

#[test]
fn a_file_of_false_starts_is_given_up() {
    let (_folder, logs) = logs();
    logs.append(&[numbered(1)]).unwrap();
    let start = [*b"\xffpo\x01", (2_u32 << 20).to_le_bytes()].concat();
    add(&file(&logs, "main"), &start.repeat(512 << 10));
    let (times, gaps) = times(&logs);
    assert_eq!((times, gaps.len()), (vec![1], 1));
}

fn add(path: &Path, bytes: &[u8]) {
    OpenOptions::new().append(true).open(path).unwrap().write_all(bytes).unwrap();
}

#[test]
fn a_later_version_is_told_from_damage_and_hides_nothing_else() {
    let (_folder, logs) = logs();
    logs.append(&[numbered(1)]).unwrap();
    let checksum = xxh3_64_with_seed(b"new", 3).to_le_bytes();
    add(&file(&logs, "main"), &[b"\xffpo\x03\x03\0\0\0", &checksum[..], b"new"].concat());
    logs.append(&[numbered(2)]).unwrap();
    let (times, gaps) = times(&logs);
    assert_eq!((times, gaps.len()), (vec![1, 2], 1));
    assert!(gaps[0].ends_with("a later release of Picket"));
}

#[test]
fn a_log_of_format_1_is_read() {
    let (mut found, folder) =
        (Vec::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored/observations-1"));
    let gaps = Observations::new(folder).read("main", |it| found.push(it));
    let [Observation { command, verdict, effects, risk: Some(risk), .. }] = &found[..] else {
        panic!("{found:?} {gaps:?}");
    };
    assert_eq!([command, verdict, &risk.rule], ["touch marker", "block", "acme.touch"]);
    assert_eq!([&effects[1].kind, &effects[1].path], ["write", "/work/shop/marker"]);
}

#[test]
fn many_writers_lose_nothing_even_as_the_log_fills() {
    let (_folder, logs) = logs();
    let size = written(&logs, 40).0.len() as u64;
    let logs = logs.full_at(size * 10);
    let write =
        |writer: i64| (0..40).for_each(|it| logs.append(&[numbered(writer * 40 + it)]).unwrap());
    std::thread::scope(|scope| (1..16).for_each(|writer| drop(scope.spawn(move || write(writer)))));
    let (mut times, gaps) = times(&logs);
    times.sort_unstable();
    assert_eq!((times, gaps), ((0..640).collect(), vec![]));
    assert!(file(&logs, "main").with_extension("older").exists());
}

#[test]
fn a_session_keeps_its_newest_two_logs() {
    let (_folder, logs) = logs();
    let logs = logs.full_at(2000);
    (0..200).for_each(|time| logs.append(&[numbered(time)]).unwrap());
    let (times, gaps) = times(&logs);
    assert!(gaps[0].ends_with("the session has done too much"), "{gaps:?}");
    assert!((5..40).contains(&times.len()) && times.iter().copied().eq(times[0]..200), "{times:?}");
}

#[test]
fn a_new_log_removes_old_ones_at_most_once_an_hour() {
    let (_folder, logs) = logs();
    let start =
        |session: &str| logs.append(&[observed(&within(session, "", command("")), 1)]).unwrap();
    let age = |path: &Path, weeks: u32| {
        File::create(path)
            .unwrap()
            .set_modified(SystemTime::now() - weeks * LOGS_KEPT_FOR)
            .unwrap();
    };
    start("recent");
    let checkpoint = file(&logs, "old").with_extension("checkpoint");
    let files = [file(&logs, "old"), file(&logs, "recent"), checkpoint];
    age(&files[0], 2);
    age(&files[2], 2);
    start("second");
    assert_eq!(files.each_ref().map(|it| it.exists()), [true; 3]);
    age(&logs.folder.join("logs.swept"), 1);
    start("third");
    assert_eq!(files.map(|it| it.exists()), [false, true, true]);
}
