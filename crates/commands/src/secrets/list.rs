//! Each credential once, with its places; start at [`List::add`].
//!
//! Credentials are told apart by a digest, which is never shown: a short password could be worked
//! out from it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use aho_corasick::{AhoCorasick, MatchKind};
use picket_event::words;
use picket_records::Credential;
use sha2::{Digest, Sha256};

use crate::Error;

pub(super) const CREDENTIALS: usize = 10_000;
/// For all credentials together. Each keeps its first place whatever the others have taken.
pub(super) const PLACES: usize = 100_000;
/// A longer value is not searched for by its text.
const SEARCHED_BYTES: usize = 256;

pub(super) type Id = [u8; 32];

#[derive(Default)]
pub(super) struct List {
    entries: BTreeMap<Id, Entry>,
    places: usize,
    /// Whether a limit has kept something off the list.
    pub(super) is_full: bool,
    /// Whether something was taken for a placeholder.
    pub(super) passed_over: bool,
}

pub(super) struct Entry {
    pub(super) about: About,
    pub(super) places: BTreeSet<Place>,
}

pub(super) struct Sighting {
    pub(super) id: Id,
    /// Absent for one that is on the list already.
    pub(super) about: Option<About>,
    pub(super) place: Place,
}

pub(super) struct About {
    pub(super) kind: &'static str,
    pub(super) hint: String,
    pub(super) name: String,
    pub(super) is_likely: bool,
    /// The secret itself, if it is to be searched for.
    value: Option<String>,
}

/// In order of time.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub(super) time: String,
    pub(super) file: String,
    pub(super) line: Option<u64>,
    /// Only where there is no line.
    pub(super) pointer: String,
    pub(super) part: Part,
    pub(super) agent: &'static str,
    pub(super) session: String,
    pub(super) project: String,
}

words! {
    /// The part of a conversation.
    pub(super) enum Part {
        Prompt = "prompt",
        Command = "command",
        ToolInput = "tool_input",
        ToolResult = "tool_result",
        Answer = "answer",
        Reasoning = "reasoning",
        Other = "other",
    }
}

/// The credentials that are searched for by their text.
pub(super) struct Known {
    texts: AhoCorasick,
    ids: Vec<Id>,
}

impl Sighting {
    pub(super) fn of(credential: &Credential<'_>, place: Place) -> Self {
        let Credential { kind, value, name, is_likely, .. } = *credential;
        let is_searched = value.len() <= SEARCHED_BYTES && credential.is_worth_a_search();
        let about = About {
            kind,
            hint: credential.hint(),
            // As in `postgres://shop:shop@shop`.
            name: if name.contains(value) { String::new() } else { kept(name) },
            is_likely,
            value: is_searched.then(|| value.into()),
        };
        Self { id: Sha256::digest(value).into(), about: Some(about), place }
    }
}

/// Masked first, since half a secret would not be recognised, and then cut to a size that is safe to
/// keep many of.
pub(super) fn kept(text: &str) -> String {
    let masked = picket_records::mask(text);
    masked[..masked.floor_char_boundary(SEARCHED_BYTES)].into()
}

impl List {
    pub(super) fn add(&mut self, Sighting { id, about, place }: Sighting) {
        let has_room = self.entries.len() < CREDENTIALS;
        match (self.entries.get_mut(&id), about) {
            (Some(entry), about) => {
                if let Some(about) = about.filter(|it| it.is_likely && !entry.about.is_likely) {
                    entry.about = about;
                }
                if self.places < PLACES {
                    self.places += usize::from(entry.places.insert(place));
                } else {
                    self.is_full |= !entry.places.contains(&place);
                }
            }
            (None, Some(about)) if has_room => {
                self.entries.insert(id, Entry { about, places: [place].into() });
                self.places += 1;
            }
            (None, _) => self.is_full = true,
        }
    }

    /// The likely ones first, and of those the one that was seen last.
    pub(super) fn sorted(&self) -> Vec<&Entry> {
        let mut entries: Vec<_> = self.entries.values().collect();
        entries.sort_by_key(|&Entry { about, places }| {
            (Reverse((about.is_likely, places.last())), about.kind, &about.hint, &about.name)
        });
        entries
    }

    pub(super) fn known(&self) -> Result<Known, Error> {
        let (mut texts, mut ids) = (Vec::new(), Vec::new());
        for (id, entry) in &self.entries {
            let Some(value) = &entry.about.value else { continue };
            // A tool's input and result are searched as the JSON that they are.
            let quoted = serde_json::Value::from(&**value).to_string();
            let escaped = &quoted[1..quoted.len() - 1];
            for text in BTreeSet::from([value, escaped, &escaped.replace('/', "\\/")]) {
                texts.push(text.to_owned());
                ids.push(*id);
            }
        }
        let texts = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(texts);
        let texts =
            texts.map_err(|it| Error::Failed(format!("cannot search for repeats: {it}")))?;
        Ok(Known { texts, ids })
    }
}

impl Known {
    pub(super) fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    pub(super) fn find<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Id> + 'a {
        self.texts.find_iter(text).map(|found| self.ids[found.pattern().as_usize()])
    }

    /// Takes out what masking cannot know, such as a password in the name of a folder.
    pub(super) fn hide(&self, text: &str) -> String {
        let mut hidden = String::new();
        self.texts.replace_all_with(text, &mut hidden, |_, _, hidden| {
            hidden.push_str("[redacted]");
            true
        });
        hidden
    }
}
