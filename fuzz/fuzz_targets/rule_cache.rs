//! Damage to the rule cache and to the last good copy: changed bytes, and a cut. Whatever it is,
//! the rules that are loaded must be those of the files.

#![no_main]

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use picket_engine::{Engine, Memory};
use picket_expr::Search;
use picket_host::{Cache, Places, RuleOptions, Storage};
use tempfile::TempDir;

const RULES: [(&str, &str); 3] = [
    ("a_defs.yaml", "pushes: event.command.matches('git +push')"),
    ("a.yaml", "{id: a.a, version: '1', title: A, severity: low, expr: defs.pushes}"),
    (
        "b.yaml",
        "{id: b, title: B, level: low, logsource: {product: ai_agent, category: all}, \
         detection: {a: {command|re: 'id_[a-z]+'}, condition: a}}",
    ),
];

struct Home {
    _folder: TempDir,
    places: Places,
    options: RuleOptions,
    files: Vec<(PathBuf, Vec<u8>)>,
}

static HOME: LazyLock<Home> = LazyLock::new(|| {
    let folder = TempDir::new().unwrap();
    let (home, rules) = (Some(folder.path().to_owned()), folder.path().join("rules"));
    fs::create_dir(&rules).unwrap();
    RULES.iter().for_each(|(name, text)| fs::write(rules.join(name), text).unwrap());
    let places = Places { home: home.clone(), picket_home: home, system_folder: None };
    let options = RuleOptions { dirs: vec![rules], without_builtin: true, ..Default::default() };
    Cache::of_user(&options, &places).unwrap().build().unwrap();
    let paths = fs::read_dir(folder.path().join("cache")).unwrap().map(|it| it.unwrap().path());
    let mut files: Vec<_> = paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect();
    files.sort();
    Home { _folder: folder, places, options, files }
});

libfuzzer_sys::fuzz_target!(|damage: [(Option<u16>, Vec<(u16, u8)>); 2]| {
    for ((path, whole), (cut, changes)) in HOME.files.iter().zip(damage) {
        let mut bytes = whole.clone();
        for (at, byte) in changes {
            bytes[usize::from(at) % whole.len()] = byte;
        }
        bytes.truncate(cut.map_or(usize::MAX, usize::from));
        fs::write(path, bytes).unwrap();
    }
    let storage = Storage::default();
    let loaded = HOME.options.peek(&HOME.places, &storage);
    assert!(loaded.troubles.is_empty(), "{:?}", loaded.troubles);
    let mut engine = Engine::new(loaded.rulebook(), Search::Filtered);
    let found = picket_fuzz::events("ls").map(|event| {
        let verdict = engine.judge((&event).into(), &mut Memory::default());
        verdict.matches.iter().map(|it| it.rule.id()).collect::<String>()
    });
    assert_eq!(found, ["", "", "a.a", "b", ""]);
});
