//! Asking for less changes nothing but how much is built.

use picket_event::{EventType, EventTypes};
use picket_sources::Wanted;

use crate::claude::EVERY_KIND;
use crate::{Scan, Seen, call, command, result, write};

/// What `wanted` should make of something that was seen when everything was wanted.
pub(crate) fn narrowed(seen: &Seen, wanted: Wanted) -> Option<Seen> {
    let Seen::Event(event_type, fields) = seen else { return Some(seen.clone()) };
    if *event_type == EventType::MessageReasoning && !wanted.reasoning {
        None
    } else if wanted.types.contains(*event_type) {
        let kept = fields.iter().filter(|field| wanted.diffs || !field.starts_with("diff_"));
        Some(Seen::Event(*event_type, kept.cloned().collect()))
    } else {
        let partition = ["session_id", "project_path"].map(|name| seen.get(name).unwrap_or(""));
        Some(Seen::Skipped(partition.map(String::from)))
    }
}

#[test]
fn skipping_changes_neither_the_wanted_events_nor_the_count() {
    let mut lines: Vec<_> = EVERY_KIND.split_inclusive('\n').map(String::from).collect();
    lines.extend([
        command("t2"),
        command("x").replace("\"s\"", "\"other\""),
        call("t1", "Read", r#"{"file_path":7}"#),
        call("t1", "WebFetch", r#"{"url":"https://a.test"}"#),
        call("t2", "mcp__db__query", "{}"),
        result("t1"),
        result("t2"),
    ]);
    let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(1));
    for _ in 0..300 {
        let mut text = String::new();
        for _ in 0..30 {
            let line = random.choice(&lines).unwrap();
            text += if random.u8(..10) == 0 { &line[..random.usize(..line.len())] } else { line };
        }
        let path = write(folder.path(), "chat.jsonl", &text);
        let types = EventTypes::from_bits(random.u64(..));
        let wanted =
            Wanted { types, reasoning: random.bool(), diffs: random.bool(), denials: false };
        let (all, some) = (Scan::of_file(&path, Wanted::EVERYTHING), Scan::of_file(&path, wanted));
        let expected: Vec<_> = all.seen.iter().filter_map(|seen| narrowed(seen, wanted)).collect();
        assert_eq!(some.seen, expected, "{wanted:?}\n{text}");
        assert_eq!(some.totals, all.totals);
    }
}
