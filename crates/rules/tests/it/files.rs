//! Reading a file's bytes as text.

use std::fs;

use picket_event::LIMITS;
use picket_rules::{Position, Source};

use crate::render;

/// The text, or else the problem.
fn read(bytes: &[u8]) -> String {
    let file = tempfile::NamedTempFile::new().expect("a file");
    fs::write(&file, bytes).expect("a write");
    let mut problems = Vec::new();
    Source::read(file.path(), &mut problems)
        .map_or_else(|| render(&problems), |read| read.text.clone())
}

#[test]
fn a_byte_order_mark_is_dropped_and_line_endings_are_kept() {
    assert_eq!(read(b"\xef\xbb\xbfid: a\r\n"), "id: a\r\n");
}

#[test]
fn another_encoding_is_named() {
    for utf16 in [&b"\xff\xfei\0d\0"[..], b"\xfe\xff\0i\0d", b"i\0d\0", b"\0i\0d"] {
        assert!(read(utf16).starts_with("- error not-utf8 the file is UTF-16"));
    }
    let latin1 = read(b"\xef\xbb\xbfid: a\ntitle: Caf\xe9\n");
    assert!(latin1.starts_with("2:11 error not-utf8 the file is not UTF-8: it has the byte 0xe9"));
}

#[test]
fn a_file_is_read_up_to_the_limit() {
    assert_eq!(read(&vec![b'#'; LIMITS.rule_file_bytes]).len(), LIMITS.rule_file_bytes);
    assert!(read(&vec![b'#'; LIMITS.rule_file_bytes + 1]).starts_with("- error file-too-large"));
}

#[test]
fn positions_count_characters_and_every_line_ending_once() {
    let source = Source::new("a.yaml", "a\r\nb\rc\néé!");
    assert_eq!(source.position(source.text.len() - 1), Position { line: 4, column: 3 });
}

#[test]
fn a_place_is_found_without_a_pass_over_the_file() {
    let source = Source::new("a.yaml", &"a: b\n".repeat(200_000));
    for (line, start) in (1..).zip((0..source.text.len()).step_by(5)) {
        assert_eq!(source.position(start + 3), Position { line, column: 4 });
        assert_eq!(source.lines(&(start + 3..start + 4)), (line, start..start + 5));
    }
    let end = source.text.len();
    assert_eq!(source.lines(&(end..end)), (200_000, end - 5..end));
}
