//! A chat site's answer, which is JSON line by line; start at [`Lines`].
//!
//! Its words are given to an [`Answer`] as if a model's API had streamed them, so they are held and
//! redacted in the same way. What that lets go is put back into the site's own lines.

use std::collections::VecDeque;
use std::mem;

use picket_agents::json::Json;
use serde_json::json;

use super::walk::{fits, walk};
use crate::{Answer, edit};

#[derive(Debug, Default)]
pub(super) struct Lines {
    /// The paths of strings that add to the text, and then of those that repeat it from its start.
    paths: Vec<String>,
    deltas: usize,
    /// The line that has begun.
    partial: String,
    /// Google puts a line with the length before each of its own.
    length: String,
    waiting: VecDeque<Line>,
    /// The text since it last started afresh, as it came and as far as it has been let go.
    said: String,
    shown: String,
    /// The pieces that have been let go, and whose line has not.
    released: VecDeque<String>,
    pub(super) has_words: bool,
    bytes: usize,
}

#[derive(Debug)]
struct Line {
    length: String,
    text: String,
    /// For each of its strings with words, whether the text starts afresh there.
    restarts: Vec<bool>,
}

impl Lines {
    pub(super) fn new(deltas: Vec<String>, wholes: Vec<String>) -> Self {
        Self { deltas: deltas.len(), paths: [deltas, wholes].concat(), ..Self::default() }
    }

    pub(super) fn push(&mut self, text: &str, is_last: bool, answer: &mut Answer) {
        self.bytes += text.len();
        for piece in text.split_inclusive('\n') {
            self.partial += piece;
            let number = self.partial.strip_suffix('\n').filter(|it| it.parse::<u32>().is_ok());
            if number.is_some() && self.length.is_empty() {
                self.length = mem::take(&mut self.partial);
            } else if piece.ends_with('\n') {
                self.end_line(answer);
            }
        }
        if is_last {
            self.end_line(answer);
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    fn end_line(&mut self, answer: &mut Answer) {
        let (text, mut restarts) = (mem::take(&mut self.partial), Vec::new());
        let mut say = |words: &str| {
            answer.push(format!("data:{}\n", json!({"choices": [{"text": words}]})).into(), true);
        };
        walk(data(&text), &self.paths, &mut |path, words| {
            if !words.is_empty() && fits(&self.paths, path) {
                let is_delta = fits(&self.paths[..self.deltas], path);
                let new = if is_delta { Some(words) } else { words.strip_prefix(&self.said) };
                if new.is_none() {
                    self.said.clear();
                    say("\n");
                }
                restarts.push(new.is_none());
                self.said += new.unwrap_or(words);
                say(new.unwrap_or(words));
            }
            Vec::new()
        });
        self.has_words |= !restarts.is_empty();
        self.waiting.push_back(Line { length: mem::take(&mut self.length), text, restarts });
    }

    /// Gives up the lines that may be shown.
    pub(super) fn release(&mut self, answer: &mut Answer) -> String {
        for frame in String::from_utf8_lossy(&answer.release()).lines() {
            let choices = Json::parse(data(frame)).unwrap_or_default().get(&["choices"]);
            self.released.extend(choices.elements().map(|it| it.get(&["text"]).text().into()));
        }
        let pieces = |line: &Line| line.restarts.iter().map(|it| 1 + usize::from(*it)).sum();
        let mut released = String::new();
        while let Some(line) = self.waiting.pop_front_if(|it| self.released.len() >= pieces(it)) {
            self.bytes -= line.length.len() + line.text.len();
            released += &self.edited(line);
        }
        released
    }

    fn edited(&mut self, Line { mut length, text, restarts }: Line) -> String {
        let (old, mut restarts) = (data(&text), restarts.into_iter());
        let changes = walk(old, &self.paths, &mut |path, words| {
            if words.is_empty() || !fits(&self.paths, path) {
                return Vec::new();
            }
            if restarts.next() == Some(true) {
                self.released.pop_front();
                self.shown.clear();
            }
            let piece = self.released.pop_front().unwrap_or_default();
            self.shown += &piece;
            let new = if fits(&self.paths[..self.deltas], path) { &piece } else { &self.shown };
            Vec::from_iter((new != words).then(|| (0..words.len(), new.clone())))
        });
        if changes.is_empty() {
            return length + &text;
        }
        let (new, units) = (edit::splice(old, changes), |text: &str| text.encode_utf16().count());
        if let Ok(before) = length.trim_end().parse::<usize>() {
            length = format!("{}\n", (before + units(&new)).saturating_sub(units(old)));
        }
        [&length, &text[..text.len() - old.len()], &new].concat()
    }
}

/// A line without the start that it has in a stream of events.
fn data(line: &str) -> &str {
    line.strip_prefix("data:").unwrap_or(line)
}
