//! A session's checkpoint, its log or the file of exceptions. The first byte says which, in which
//! version, and whether the rest gets a true checksum, without which no decoder would be reached.

#![no_main]

use std::fs;
use std::sync::LazyLock;

use picket_engine::Engine;
use picket_expr::Search;
use picket_history::graph::{Direction, Identity, NODES};
use picket_history::{GrantFile, Graph, Journal, Observations};
use tempfile::TempDir;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed, xxh3_128};

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choice, content)) = input.split_first() else { return };
    let (version, is_sealed) = (1 + (choice >> 2 & 1), choice & 8 == 0);
    let folder = FOLDER.path().to_owned();
    let session = folder.join(format!("{:032x}", xxh3_128(b"session")));
    let write = |path, sealed: Vec<u8>| {
        fs::write(path, if is_sealed { &sealed } else { content }).unwrap();
    };
    match choice & 3 {
        0 => {
            write(session.with_extension("checkpoint"), slot(*b"picketcp", version, content));
            let mut engine = Engine::new(&*picket_fuzz::CATALOG, Search::Filtered);
            let mut journal = Journal::new(folder);
            for event in &picket_fuzz::events("sudo -l")[..4] {
                engine.judge(event.into(), &mut journal);
            }
        }
        1 => {
            let file = GrantFile::in_folder(&folder);
            write(file.path.clone(), slot(*b"picketex", 1, content));
            if file.edit(0, false, |grants| grants.paused_until = Some(1)).is_ok() {
                file.edit(0, false, |grants| assert_eq!(grants.paused_until, Some(1))).unwrap();
            }
        }
        _ => {
            write(session.with_extension("observed"), frames(version, content));
            let mut graph = Graph::open(Observations::new(folder), Identity::default(), 0);
            for node in NODES.iter().flat_map(|it| graph.nodes(it.0)).collect::<Vec<_>>() {
                let id = &node["id"];
                graph.edges(id, Direction::Both, "");
                graph.lineage(id);
                graph.fs_activity(id, None, "");
                graph.label(id);
            }
        }
    }
});

fn slot(magic: [u8; 8], version: u8, content: &[u8]) -> Vec<u8> {
    let header = [version.into(), 40, 40 + content.len() as u64, xxh3_64(content)];
    [&magic, header.map(u64::to_le_bytes).as_flattened(), content].concat()
}

/// A frame for each part between bytes that no text holds.
fn frames(version: u8, content: &[u8]) -> Vec<u8> {
    let frame = |part: &[u8]| {
        let length = u32::try_from(part.len()).unwrap().to_le_bytes();
        let checksum = xxh3_64_with_seed(part, version.into()).to_le_bytes();
        [b"\xffpo", &[version][..], &length, &checksum, part].concat()
    };
    let starts: Vec<_> =
        (0..content.len()).filter(|at| content[*at..].starts_with(b"\xffpo")).collect();
    let ends = starts.iter().copied().skip(1).chain([content.len()]);
    starts
        .iter()
        .zip(ends)
        .flat_map(|(start, end)| frame(&content[(start + 3).min(end)..end]))
        .collect()
}
