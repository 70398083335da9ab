//! Finds the bodies that speak of something; start at [`Index`].
//!
//! No log holds a body, so only a host that stays in memory can search. Each body keeps its own
//! sorted terms, and a query looks at every body. An inverted index would be quicker, but there are
//! few bodies, and this way dropping one costs nothing.

use std::collections::{HashMap, VecDeque};

use picket_engine::skill::string_values;
use picket_event::Event;
use picket_records::mask;
use xxhash_rust::xxh3::xxh3_64;

const INDEX_BYTES: usize = 32 << 20;
/// What is kept of one body.
const BODY_BYTES: usize = 1 << 20;
/// What a body takes besides its text, its label and its terms.
const OVERHEAD_BYTES: usize = 256;
/// Further words of a query are not looked for.
const QUERY_TERMS: usize = 64;
/// BM25's `k1`: how soon more of the same word stops counting.
const SATURATION: f64 = 1.2;
/// BM25's `b`: how much a long body is marked down.
const LENGTH_WEIGHT: f64 = 0.75;

/// The latest bodies, masked and in lower case, within a bound of memory.
#[derive(Debug)]
pub struct Index {
    most_bytes: usize,
    bytes: usize,
    /// Oldest first.
    bodies: VecDeque<Body>,
    /// For each label, how many bodies were added before its own.
    numbers: HashMap<Box<str>, usize>,
    dropped: usize,
}

/// A body that has a word of the query.
#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    /// Its label, which is the `content_id` of its event's rows.
    pub source: String,
    pub score: f64,
    /// In nanoseconds since 1970.
    pub indexed_at: i64,
}

#[derive(Debug)]
struct Body {
    label: Box<str>,
    time: i64,
    text: Box<str>,
    /// The digest of each word and its count, by digest.
    terms: Box<[(u64, u32)]>,
    length: u32,
}

impl Default for Index {
    fn default() -> Self {
        Self::within(INDEX_BYTES)
    }
}

impl Index {
    /// An empty index, which drops its oldest bodies to stay within so many bytes.
    pub fn within(most_bytes: usize) -> Self {
        let (bytes, bodies, numbers, dropped) = Default::default();
        Self { most_bytes, bytes, bodies, numbers, dropped }
    }

    /// Adds all that an event says, as one body. The label is its observation's `event_id`.
    pub fn add_event(&mut self, label: &str, event: &Event<'_>, time: i64) {
        let mut parts = vec![mask(&event.content.text).into_owned()];
        if event.tool_input.text.is_empty() {
            parts.extend([&event.command, &event.file_path, &event.url].map(|it| mask(it).into()));
        }
        // A key can be what shows that a value is a secret, so keys go only after masking.
        for json in [&event.tool_input.text, &event.tool_result.text].map(|it| mask(it)) {
            if json.trim_start().starts_with(['{', '[', '"']) {
                parts.extend(string_values(&json));
            } else {
                parts.push(json.into());
            }
        }
        parts.retain(|part| !part.is_empty());
        self.insert(label, &parts.join("\n"), time);
    }

    /// Adds a body, unless it is empty or its label has one already.
    pub fn add(&mut self, label: &str, text: &str, time: i64) {
        self.insert(label, &mask(text), time);
    }

    /// The `top` bodies with the highest BM25 scores for these words. Of equals the newest is first.
    pub fn search(&self, text: &str, top: usize) -> Vec<Hit> {
        let mut wanted: Vec<_> = terms(&text.to_lowercase()).take(QUERY_TERMS).collect();
        wanted.sort_unstable();
        wanted.dedup();
        let all: f64 = self.bodies.iter().map(|_| 1.0).sum();
        let usual_length = self.bodies.iter().map(|it| f64::from(it.length)).sum::<f64>() / all;
        let mut scores = vec![0.0; self.bodies.len()];
        for term in wanted {
            let counts: Vec<_> = self.bodies.iter().map(|body| body.count(term)).collect();
            let with_it: f64 = counts.iter().flatten().map(|_| 1.0).sum();
            // With `ln_1p`, every hook would have to load the system's library of mathematics.
            let rarity = libm::log1p((all - with_it + 0.5) / (with_it + 0.5));
            for ((score, body), count) in scores.iter_mut().zip(&self.bodies).zip(counts) {
                let Some(count) = count else { continue };
                let length =
                    1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * f64::from(body.length) / usual_length;
                *score += rarity * count * (SATURATION + 1.0) / (count + SATURATION * length);
            }
        }
        let newest_first = scores.into_iter().zip(&self.bodies).rev();
        let mut found: Vec<_> = newest_first.filter(|(score, _)| *score > 0.0).collect();
        found.sort_by(|one, other| other.0.total_cmp(&one.0));
        let hit = |(score, body): (f64, &Body)| Hit {
            source: body.label.to_string(),
            score,
            indexed_at: body.time,
        };
        found.into_iter().take(top).map(hit).collect()
    }

    /// Whether the body with this label holds the text, in any case.
    pub fn contains(&self, label: &str, text: &str) -> bool {
        let body = self.numbers.get(label).map(|number| &self.bodies[number - self.dropped]);
        body.is_some_and(|body| body.text.contains(&text.to_lowercase()))
    }

    /// How many bodies it holds.
    pub fn len(&self) -> usize {
        self.bodies.len()
    }

    pub fn is_empty(&self) -> bool {
        self.bodies.is_empty()
    }

    /// How many bodies have given way to later ones.
    pub fn dropped(&self) -> usize {
        self.dropped
    }

    fn insert(&mut self, label: &str, masked: &str, time: i64) {
        if masked.is_empty() || label.is_empty() || self.numbers.contains_key(label) {
            return;
        }
        let text = masked[..masked.floor_char_boundary(BODY_BYTES)].to_lowercase();
        let mut all: Vec<_> = terms(&text).collect();
        all.sort_unstable();
        let count = |terms: &[u64]| u32::try_from(terms.len()).unwrap_or(u32::MAX);
        let terms = all.chunk_by(u64::eq).map(|same| (same[0], count(same))).collect();
        let body =
            Body { label: label.into(), time, text: text.into(), terms, length: count(&all) };
        self.numbers.insert(label.into(), self.dropped + self.bodies.len());
        self.bytes += body.bytes();
        self.bodies.push_back(body);
        while self.bytes > self.most_bytes
            && let Some(oldest) = self.bodies.pop_front()
        {
            self.numbers.remove(&oldest.label);
            (self.bytes, self.dropped) = (self.bytes - oldest.bytes(), self.dropped + 1);
        }
    }
}

impl Body {
    fn count(&self, term: u64) -> Option<f64> {
        let place = self.terms.binary_search_by_key(&term, |it| it.0).ok()?;
        Some(self.terms[place].1.into())
    }

    fn bytes(&self) -> usize {
        OVERHEAD_BYTES + 2 * self.label.len() + self.text.len() + size_of_val(&*self.terms)
    }
}

/// The digest of each run of letters and digits.
fn terms(text: &str) -> impl Iterator<Item = u64> {
    let words = text.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(|word| xxh3_64(word.as_bytes()))
}
