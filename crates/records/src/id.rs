//! The ids that records are joined and deduplicated by.
//!
//! Receivers store them, so the bytes that go into each hash are part of the schema.

use picket_event::{Event, Text};
use sha2::{Digest, Sha256};

use crate::mask;

/// The same for the same rule version and events, whenever and wherever they are judged.
pub fn finding<'a>(
    rule_id: &'a str,
    rule_version: &'a str,
    event_ids: impl IntoIterator<Item = &'a str>,
) -> String {
    let mut hash = Sha256::new();
    for part in [rule_id, rule_version].into_iter().chain(event_ids) {
        hash.update((part.len() as u64).to_be_bytes());
        hash.update(part);
    }
    short("fnd", hash)
}

/// Enough of a finding's id to type, and to tell it from the others of a month.
pub fn abridged(finding_id: &str) -> &str {
    finding_id.get(.."fnd-".len() + 10).unwrap_or(finding_id)
}

/// One for each call of a hook.
pub fn decision(run_id: &str, event_ids: &[&str]) -> String {
    let mut hash = Sha256::new_with_prefix(run_id);
    for event_id in event_ids {
        hash.update([0]);
        hash.update(event_id);
    }
    short("enf", hash)
}

/// The same when the same thing is asked for again in the same folder. What the model says about a
/// command, such as its description, is no part of it.
pub fn action(events: &[Event<'_>]) -> String {
    let mut hash = Sha256::new();
    for event in events {
        let Event { project_path, tool_name, command, file_path, url, .. } = event;
        let input = if command.is_empty() { &*event.tool_input.text } else { "" };
        for part in
            [project_path, &event.working_directory, tool_name, command, file_path, url, input]
        {
            hash.update((part.len() as u64).to_be_bytes());
            hash.update(part);
        }
        // A prompt has nothing else to be known by.
        hash.update(&*event.content.text);
    }
    short("act", hash)
}

/// Stands for a project in findings without naming it. A blank path has none.
pub fn project(path: &str) -> Option<String> {
    let path = Some(path.trim()).filter(|path| !path.is_empty())?;
    Some(format!("sha256:{}", hex::encode(Sha256::digest(clean(path)))))
}

/// An id that a source gave. If it holds a secret, a digest keeps it apart from others like it.
pub fn masked(id: &str) -> Text<'_> {
    match mask(id) {
        Text::Owned(masked) => short(&masked, Sha256::new_with_prefix(id)).into(),
        same @ Text::Borrowed(_) => same,
    }
}

fn short(prefix: &str, hash: Sha256) -> String {
    format!("{prefix}-{}", hex::encode(&hash.finalize()[..12]))
}

/// The shortest spelling of a path, with `/` as its separator.
fn clean(path: &str) -> String {
    let is_absolute = path.starts_with(['/', '\\']);
    let mut kept = Vec::new();
    for segment in path.split(['/', '\\']) {
        match segment {
            ".." if kept.last().is_some_and(|last| *last != "..") => _ = kept.pop(),
            ".." if is_absolute => {}
            "" | "." => {}
            _ => kept.push(segment),
        }
    }
    match kept.join("/") {
        joined if is_absolute => format!("/{joined}"),
        joined if joined.is_empty() => ".".to_owned(),
        joined => joined,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_hash_the_documented_bytes() {
        assert_eq!(finding("a.b", "1.0", ["e1", "e2"]), "fnd-4108bea30a1f9c4c73064583");
        assert_eq!(decision("run-1", &["e1", "e2"]), "enf-65ad6802583b1d6cc87107e0");
        assert_eq!(
            project(" \\home\\dev\\shop\\ ").unwrap(),
            "sha256:e828acfc792e3bbcd2a6c6c35323cb44b7b438741c168c8ec59aefe347f193bb"
        );
        assert_eq!(project(" "), None);
    }

    #[test]
    fn paths_are_cleaned_as_text() {
        for (path, cleaned) in [
            ("/a//b/./c/../", "/a/b"),
            ("/../a", "/a"),
            ("a/../../../b", "../../b"),
            ("a/..", "."),
            ("C:\\a\\", "C:/a"),
        ] {
            assert_eq!(clean(path), cleaned);
        }
    }
}
