//! What holds for every format, whatever has happened to its file.

use std::collections::BTreeSet;

use fastrand::Rng;
use picket_event::EventTypes;

use super::{SAMPLES, outline, scan};
use crate::skipping::narrowed;
use crate::{Scan, Seen, Wanted, write};

/// The requests among the events, as `outline` has them.
fn requests(scan: &Scan) -> Vec<String> {
    let is_request =
        |seen: &Seen| matches!(seen, Seen::Event(it, _) if EventTypes::REQUESTS.contains(*it));
    let lines = outline(scan).into_iter().zip(&scan.seen);
    lines.filter(|(_, seen)| is_request(seen)).map(|(line, _)| line).collect()
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    for sample in SAMPLES {
        let home = tempfile::tempdir().unwrap();
        let read =
            |text: &str| Scan::of_file(&write(home.path(), sample.path, text), Wanted::EVERYTHING);
        let saved = format!("\u{feff}{}", sample.text.replace('\n', "\r\n"));
        assert_eq!(read(saved.trim_end()).seen, read(sample.text).seen, "{}", sample.path);
    }
}

#[test]
fn a_cut_line_is_reported_and_costs_no_call_on_another() {
    let mut random = Rng::with_seed(1);
    for sample in SAMPLES {
        let whole = requests(&sample.scan());
        for (index, line) in sample.text.lines().enumerate() {
            let mut lines: Vec<_> = sample.text.lines().collect();
            lines[index] = &line[..random.usize(1..line.len())];
            let (scan, number) = (scan(sample.path, &lines.join("\n")), index as u64 + 1);
            assert!(scan.problems().iter().any(|(_, line)| *line == number), "{}", lines[index]);
            let found = requests(&scan);
            for request in whole.iter().filter(|it| !it.starts_with(&format!("{number} "))) {
                assert!(
                    found.contains(request),
                    "{request} in {} after {}",
                    sample.path,
                    lines[index]
                );
            }
        }
    }
}

#[test]
fn a_whole_call_after_half_a_record_is_found() {
    // The oldest rollouts have no key that tells a record from a part of one.
    for sample in SAMPLES.iter().filter(|sample| sample.path != super::CODEX_BARE.path) {
        let whole = requests(&sample.scan());
        let index = whole[0].split(' ').next().unwrap().parse::<usize>().unwrap() - 1;
        let mut lines: Vec<_> = sample.text.lines().map(String::from).collect();
        lines[index] = format!("{}{}", &lines[index][..lines[index].len() - 3], lines[index]);
        let scan = scan(sample.path, &lines.join("\n"));
        assert_eq!(requests(&scan), whole);
        assert_eq!(scan.totals.lost_tool_calls.min(1), 1, "{}", sample.path);
    }
}

/// `line` with one value replaced by one of another type.
fn retyped(line: &str, random: &mut Rng) -> String {
    let mut record: serde_json::Value = serde_json::from_str(line).expect("JSON");
    let mut value = &mut record;
    for _ in 0..random.u8(1..5) {
        let length = value.as_object().map(serde_json::Map::len).or(value.as_array().map(Vec::len));
        let Some(index) = length.and_then(|length| random.choice(0..length)) else { break };
        value = match value {
            serde_json::Value::Object(members) => {
                members.values_mut().nth(index).expect("a member")
            }
            list => &mut list[index],
        };
    }
    let others = ["null", "-7", "1e999", "true", "[]", "[{}]", "{}", "\"\"", "\"é\""];
    *value = "OTHER".into();
    record.to_string().replace("\"OTHER\"", random.choice(others).expect("a value"))
}

#[test]
fn any_mix_of_records_gives_valid_events_whatever_is_wanted() {
    let (home, mut random) = (tempfile::tempdir().unwrap(), Rng::with_seed(2));
    for sample in SAMPLES {
        let lines: Vec<_> = sample.text.lines().collect();
        for _ in 0..100 {
            let mut text = String::new();
            for index in 0..lines.len() {
                let line =
                    lines[if random.u8(..5) == 0 { random.usize(..lines.len()) } else { index }];
                let written = match random.u8(..10) {
                    0 => line[..random.usize(..line.len())].to_owned(),
                    1..4 => retyped(line, &mut random) + "\n",
                    _ => format!("{line}\n"),
                };
                text += &written;
            }
            let path = write(home.path(), sample.path, &text);
            let types = EventTypes::from_bits(random.u64(..));
            let wanted =
                Wanted { types, reasoning: random.bool(), diffs: random.bool(), denials: false };
            let (all, some) =
                (Scan::of_file(&path, Wanted::EVERYTHING), Scan::of_file(&path, wanted));
            let expected: Vec<_> =
                all.seen.iter().filter_map(|seen| narrowed(seen, wanted)).collect();
            assert_eq!(some.seen, expected, "{wanted:?}\n{text}");
            assert_eq!(some.totals, all.totals);
        }
    }
}

#[test]
fn no_two_events_share_an_id() {
    for sample in SAMPLES {
        let scan = sample.scan();
        let ids = scan.values("id");
        assert_eq!(BTreeSet::from_iter(&ids).len(), ids.len(), "{}", sample.path);
    }
}
