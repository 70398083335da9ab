//! Judges what a web page sends to a chat site; start at [`Guard::judge_page`], then [`Stream`].
//!
//! No site publishes its format, so none has code here. The caller names the places of the words, as
//! paths in which `*` is any one key. What a request has elsewhere is read too if it is prose, and all
//! of it is if those places are missing, so a site that changes is not passed over.

mod lines;
mod stream;
mod walk;

use std::slice;

use picket_engine::{Redactor, Rulebook};
use picket_event::{Actor, Event, EventType};

pub use self::stream::Stream;
use self::walk::{fits, walk};
use crate::{Guard, Origin, Stop, edit};

/// A page's request that may go on.
#[derive(Debug)]
pub struct Sent {
    /// Each of its bodies, if that has changed.
    pub bodies: Vec<Option<String>>,
    /// Whether it had none of the places that were named.
    pub is_strange: bool,
}

impl<'r> Guard<'r> {
    /// The rules in force.
    pub fn rulebook(&self) -> Rulebook<'r> {
        self.book
    }

    /// Judges some texts, or the strings of those that are JSON, as one prompt. The empty path stands
    /// for a whole text.
    pub fn judge_page(
        &mut self,
        origin: &Origin,
        bodies: &[&str],
        paths: &[String],
    ) -> Result<Sent, Stop> {
        let mut texts = Vec::new();
        for body in bodies {
            walk(body, paths, &mut |path, text| {
                texts.push((fits(paths, path), text.to_owned()));
                Vec::new()
            });
        }
        let is_known = texts.iter().any(|(is_named, _)| *is_named);
        let is_strange = !is_known && !paths.is_empty();
        if is_strange {
            let url = &origin.server_url;
            let message = format!("a request to {url} has a new shape, so all of it was read");
            self.warn("unknown_shape", &message);
        }
        // The rest are ids and tokens, without which the site would not work.
        let is_read = |is_named: bool, text: &str| {
            !text.is_empty() && (is_named || !is_known || text.contains(char::is_whitespace))
        };
        texts.retain(|(is_named, text)| is_read(*is_named, text));
        texts.sort_by_key(|(is_named, _)| !is_named);
        let words: Vec<_> = texts.iter().map(|(_, text)| &**text).collect();
        let mut event = Event {
            event_type: EventType::LlmRequest,
            actor: Some(Actor::User),
            ..origin.message(self.run_id())
        };
        event.set_whole_message(words.join("\n").into());
        let mut verdict = self.judge(origin, slice::from_ref(&event));

        let mut changed = vec![None; bodies.len()];
        if let Some(redactor) = verdict.redactor(0) {
            // A script's text takes the place of the prompt, which is at a guess the longest text.
            let longest = words.iter().map(|it| it.len()).max().filter(|_| !is_known);
            let erasures = Redactor { whole: None, erasures: redactor.erasures.clone() };
            for (body, changed) in bodies.iter().zip(&mut changed) {
                let edits = walk(body, paths, &mut |path, text| match fits(paths, path) {
                    is_named if !is_read(is_named, text) => Vec::new(),
                    false if longest != Some(text.len()) => edit::redactions(text, &erasures, true),
                    _ => edit::redactions(text, &redactor, true),
                });
                *changed = (!edits.is_empty()).then(|| edit::splice(body, edits));
            }
        }
        self.record(slice::from_ref(&event), &mut verdict, changed.iter().any(Option::is_some))?;
        Ok(Sent { bodies: changed, is_strange })
    }
}
