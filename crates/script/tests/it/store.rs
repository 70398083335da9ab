//! What a rule keeps from run to run.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, thread};

use picket_script::Stores;

use crate::Host;

const COUNT: &str = "store_set('n', (store_get('n') or 0) + 1)\nresult = 'allow'";

fn host(folder: &Path) -> Host {
    Host { stores: Stores::in_folder(folder), ..Host::new() }
}

fn file(folder: &Path, extension: &str) -> PathBuf {
    let mut paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.find(|path| path.extension().unwrap() == extension).unwrap()
}

#[test]
fn values_pass_through_json_and_outlast_the_host() {
    let folder = tempfile::tempdir().unwrap();
    let folder = &folder.path().join("stores");
    host(folder).gives(&[("1", "1")]);
    assert!(!folder.exists());
    host(folder).gives(&[("store_set('b', {1: (2, 1 << 80)}), store_set('a', 'é')", "True, True")]);
    host(folder)
        .with("rule_id", "../other")
        .gives(&[("store_keys(), store_set('c', 1)", "[], True")]);
    host(folder).gives(&[
        ("store_keys(), store_get('b'), store_get('c')", "['a', 'b'], {'1': [2, 1 << 80]}, None"),
        ("store_delete('b'), store_delete('b')", "True, True"),
        ("store_usage()", "{'bytes': 5, 'free': 1048571, 'limit': 1048576}"),
        ("store_reset()", "True"),
        ("store_keys(), store_usage()['bytes']", "[], 0"),
    ]);
}

#[test]
fn a_write_over_the_quota_raises_and_evicts_nothing() {
    let mut host = Host::new();
    host.gives(&[("store_set('k', 'a' * 1048573), store_set('k', 'b' * 1048573)", "True, True")]);
    host.raises(&[
        ("store_set('', 1)", "quota exceeded"),
        ("store_set('k', 'c' * 1048574)", "quota exceeded"),
    ]);
    host.gives(&[("store_get('k')[0], store_usage()['free']", "'b', 0")]);
}

#[test]
fn what_was_stored_before_the_worker_died_is_kept() {
    let mut host = Host::new();
    host.failure("store_set('k', 1)\nresult = 'a' * (store_get('k') * 900000000)");
    host.gives(&[("store_get('k')", "1")]);
}

#[test]
fn runs_of_one_rule_lose_no_update() {
    let folder = tempfile::tempdir().unwrap();
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                let mut host = host(folder.path());
                for _ in 0..25 {
                    host.outcome(COUNT);
                }
            });
        }
    });
    host(folder.path()).gives(&[("store_get('n')", "100")]);
}

#[test]
fn waiting_for_a_locked_store_ends_as_a_timeout() {
    let folder = tempfile::tempdir().unwrap();
    let mut host = host(folder.path());
    host.outcome(COUNT);
    let lock = fs::File::open(file(folder.path(), "lock")).unwrap();
    lock.lock().unwrap();
    host.run.time = Duration::from_millis(200);
    assert!(host.failure(COUNT).is_timeout);
}

#[test]
fn a_damaged_store_is_reported_once_and_a_later_one_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let mut host = host(folder.path());
    host.outcome(COUNT);
    let path = file(folder.path(), "json");
    fs::write(&path, r#"{"version": 2, "values": []}"#).unwrap();
    host.raises(&[("store_reset()", "later release"), ("store_keys()", "later release")]);
    fs::write(&path, r#"{"version": 1, "val"#).unwrap();
    host.raises(&[("store_keys()", "damaged")]);
    host.gives(&[("store_keys()", "[]")]);
    assert!(file(folder.path(), "damaged").exists());
}

#[test]
fn a_store_that_cannot_be_saved_is_told_of_and_lifts_no_block() {
    let folder = tempfile::tempdir().unwrap();
    let mut host = host(folder.path());
    host.outcome(COUNT);
    fs::create_dir(file(folder.path(), "json").with_extension("new")).unwrap();
    assert!(host.failure(COUNT).message.contains("cannot use the rule's store"));
    let reason = host.outcome(&COUNT.replace("allow", "block")).reason;
    assert!(reason.starts_with("The title (cannot use"), "{reason}");
}

#[test]
fn the_integrity_level_is_the_hosts() {
    let mut host = Host::new();
    host.gives(&[("get_integrity_level(), set_integrity_level(0), store_keys()", "2, True, []")]);
    host.with("rule_id", "r2").gives(&[("get_integrity_level()", "0")]);
    host.raises(&[("set_integrity_level(4)", "0, 1, 2 or 3")]);
    assert_eq!(host.stores.integrity_level(Instant::now()).unwrap(), 0);
}
