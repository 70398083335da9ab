//! Visits each string of a text that may be JSON, with its path; start at [`walk`].
//!
//! A path is `/key/0/key`, and goes on into a string that is itself JSON. The value of a patch has
//! the path to which the patch points, after an `@` if it is a string.

use picket_agents::json::Json;

use crate::edit::{self, Change};

/// What is deeper is visited as one text.
const MAX_DEPTH: usize = 48;
/// The members of a patch that say where, and what.
const PATCHES: [[&str; 2]; 2] = [["p", "v"], ["path", "value"]];

/// It takes a path and the text that is there, and gives the changes to that text.
type Visit<'v> = &'v mut dyn FnMut(&str, &str) -> Vec<Change>;

struct Walk<'w> {
    whole: &'w [String],
    path: String,
    visit: Visit<'w>,
}

/// Gives all the changes, as changes to `text`. What is at the paths `whole` is never taken for JSON.
pub(super) fn walk<'w>(text: &str, whole: &'w [String], visit: Visit<'w>) -> Vec<Change> {
    Walk { whole, path: String::new(), visit }.text(text, 0)
}

pub(super) fn fits(patterns: &[String], path: &str) -> bool {
    patterns.iter().any(|pattern| {
        let mut keys = path.split('/');
        pattern.split('/').all(|it| keys.next().is_some_and(|key| it == "*" || it == key))
            && keys.next().is_none()
    })
}

impl Walk<'_> {
    fn text(&mut self, text: &str, depth: usize) -> Vec<Change> {
        let may_nest = text.trim_start().starts_with(['{', '[']) && !fits(self.whole, &self.path);
        let Some(Ok(json)) = may_nest.then(|| Json::parse(text)) else {
            return (self.visit)(&self.path, text);
        };
        let mut changes = Vec::new();
        self.value(text, json, depth, &mut changes);
        changes
    }

    fn value(&mut self, text: &str, value: Json<'_>, depth: usize, changes: &mut Vec<Change>) {
        if value.is_string() {
            return changes.extend(edit::within(text, value, &self.text(&value.text(), depth + 1)));
        }
        if depth >= MAX_DEPTH {
            let mut strings = Vec::new();
            edit::all_strings(value, &mut strings);
            for string in strings {
                changes.extend(edit::within(text, string, &(self.visit)("?", &string.text())));
            }
            return;
        }
        let patch = PATCHES.iter().find_map(|[pointer, key]| {
            Some((value.get(&[pointer]), *key)).filter(|(pointer, _)| pointer.is_string())
        });
        let mut child = |key: &str, child: Json<'_>| {
            let length = self.path.len();
            if let Some((pointer, _)) = patch.filter(|it| it.1 == key) {
                let mark = if child.is_string() { "@" } else { "" };
                let outer = std::mem::replace(&mut self.path, [mark, &pointer.text()].concat());
                self.value(text, child, depth + 1, changes);
                self.path = outer;
            } else {
                self.path.extend(["/", key]);
                self.value(text, child, depth + 1, changes);
                self.path.truncate(length);
            }
        };
        value.elements().enumerate().for_each(|(at, element)| child(&at.to_string(), element));
        value.each_member(child);
    }
}
