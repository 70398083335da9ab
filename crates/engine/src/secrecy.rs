//! Keeps what `redact` rules found out of all that is written down; start at [`Verdict::concealed`].
//!
//! That holds whatever a rule's mode, and whether or not the source could apply it. An event repeats
//! its words in several fields, where a pattern may lack its anchor or its context. So the words
//! that it found are taken out as well.

use std::borrow::Cow;
use std::collections::BTreeSet;

use picket_event::{Event, EventType, EventTypes, Text, text};
use picket_expr::{Facts, Scratch, Search, json};
use picket_rules::policy::Mode;
use picket_sigma::{Action, ActionKind};

use crate::redaction::{Erasers, overlaps};
use crate::{Cause, Erasure, Failure, Redactor, Rewrite, Rulebook, Verdict};

const HIDDEN: &str = "[REDACTED]";
/// How many of the words that were found are also sought as they are.
const WORDS: usize = 256;
/// A shorter one is in too many texts by chance.
const WORD_BYTES: usize = 4;

/// What must not be written down of one action.
#[derive(Debug, Default)]
pub(crate) struct Secrecy {
    whole: Option<String>,
    erasures: Vec<Erasure>,
    words: BTreeSet<String>,
}

impl Verdict<'_> {
    /// One of the action's events, as records, logs and reports may show it.
    pub fn concealed<'a, 'e>(&self, event: &'a Event<'e>) -> Cow<'a, Event<'e>> {
        if self.secrecy.is_empty() {
            Cow::Borrowed(event)
        } else {
            Cow::Owned(self.secrecy.event(event))
        }
    }

    /// Takes the same out of a text that may quote the action.
    pub fn conceal(&self, text: &mut String) {
        self.secrecy.hide(text);
    }

    /// Gathers what the matches found, and takes it out of what scripts have said.
    pub(crate) fn keep_secrets(&mut self, events: &[Event<'_>]) {
        let Self { secrecy, matches, passed, gaps, ranking, .. } = self;
        for rewrite in ranking.iter().filter_map(|place| matches[*place].rewrite.as_ref()) {
            match rewrite {
                Rewrite::Erase(erasure) => secrecy.add(erasure.clone()),
                Rewrite::Whole(text) => _ = secrecy.whole.get_or_insert_with(|| text.clone()),
                Rewrite::Route(_) => {}
            }
        }
        if secrecy.erasures.is_empty() {
            return;
        }
        for event in events {
            secrecy.learn(event);
        }
        let hide =
            |(Failure::Error(text) | Failure::Timeout(text)): &mut Failure| secrecy.hide(text);
        for found in matches.iter_mut().chain(passed) {
            found.failure.iter_mut().for_each(hide);
            let Some(answer) = &mut found.answer else { continue };
            answer.reason.iter_mut().for_each(|reason| secrecy.hide(reason));
            if let Some(chain) = &mut answer.chain
                && let Some(hidden) = json::edit(chain, |text| secrecy.text(text))
            {
                *chain = hidden;
            }
        }
        for gap in gaps {
            if let Cause::Unanswered { failure, .. } = &mut gap.cause {
                hide(failure);
            }
        }
    }
}

impl Secrecy {
    /// A result repeats its call, but no rule about calls is asked about it. This asks those that redact.
    pub(crate) fn recall<'r>(
        &mut self,
        result: &Event<'_>,
        book: Rulebook<'r>,
        erasers: &mut Erasers<'r>,
        scratch: &mut Scratch,
    ) {
        let is_command = result.event_type == EventType::CommandResult;
        let event_type = if is_command { EventType::CommandExec } else { EventType::ToolCall };
        let call = Event { event_type, ..result.clone() };
        let facts = Facts::new(&call);
        book.evaluate(&facts, Search::Filtered, scratch, |step, holds| {
            let rule = step.rule;
            if holds.is_ok()
                && rule.action() == Some(ActionKind::Redact)
                && book.mode(rule) != Mode::Disabled
                && let Some(Action::Redact(redaction)) = rule.behaviour().map(|it| it.action)
            {
                self.add(erasers.erasure(rule, &facts, redaction));
            }
        });
    }

    fn is_empty(&self) -> bool {
        self.whole.is_none() && self.erasures.is_empty()
    }

    fn add(&mut self, erasure: Erasure) {
        if !erasure.patterns.is_empty() && !self.erasures.contains(&erasure) {
            self.erasures.push(erasure);
        }
    }

    fn redactor(&self) -> Redactor<'_> {
        Redactor { whole: None, erasures: self.erasures.iter().collect() }
    }

    /// Notes the words that the patterns find, and the arguments that they take whole.
    fn learn(&mut self, event: &Event<'_>) {
        let arguments = compact(&event.tool_input.text);
        let redacted = self.redactor().arguments(&arguments).unwrap_or_default();
        let changed = strings(&arguments).zip(strings(&redacted)).filter(|(old, new)| old != new);
        let own = [&event.command, &event.content.text].map(|text| Cow::from(&**text));
        let texts = own.into_iter().chain(strings(&event.tool_result.text)).map(|it| (it, false));
        for (text, is_changed) in texts.chain(changed.map(|(old, _)| (old, true))) {
            let mut spans: Vec<_> = self.erasures.iter().flat_map(|it| it.spans(&text)).collect();
            spans.extend((is_changed && spans.is_empty()).then_some(0..text.len()));
            for span in spans.into_iter().filter(|span| span.len() >= WORD_BYTES) {
                if self.words.len() < WORDS {
                    self.words.insert(text[span].into());
                }
            }
        }
    }

    fn hide(&self, text: &mut String) {
        if let Some(hidden) = self.text(text) {
            *text = hidden;
        }
    }

    fn text(&self, text: &str) -> Option<String> {
        let redacted = self.redactor().text(text).map(|redacted| redacted.text);
        self.without_words(redacted.as_deref().unwrap_or(text)).or(redacted)
    }

    fn without_words(&self, text: &str) -> Option<String> {
        // Of two that start alike, the longer goes first.
        self.words.iter().rev().fold(None, |so_far: Option<String>, word| {
            let text = so_far.as_deref().unwrap_or(text);
            text.contains(word).then(|| text.replace(word, HIDDEN)).or(so_far)
        })
    }

    fn event<'e>(&self, original: &Event<'e>) -> Event<'e> {
        let mut event = original.clone();
        let is_request = EventTypes::REQUESTS.contains(event.event_type);
        let whole_if = |is_content: bool| Redactor {
            whole: self.whole.as_deref().filter(|_| is_content),
            ..self.redactor()
        };
        let fields = [&mut event.command, &mut event.file_path, &mut event.url];
        for field in fields.into_iter().chain(event.attributes.values_mut()) {
            // A script has taken out what its text no longer has.
            let is_lost = |whole: &String| !strings(whole).any(|it| it.contains(&**field));
            if is_request && !field.is_empty() && self.whole.as_ref().is_some_and(is_lost) {
                *field = HIDDEN.into();
            }
            change(field, self.text(field));
        }
        event.working_directory =
            self.text(&original.working_directory).map_or(event.working_directory, Into::into);

        let arguments = compact(&original.tool_input.text);
        let redacted = whole_if(is_request).arguments(&arguments);
        // A command may be joined from several strings, and a match may be in a number or a key.
        if redacted.is_none() && event.command != original.command || self.is_bare_in(&arguments) {
            event.tool_input.text = Text::default();
        } else {
            self.change_strings(&mut event.tool_input.text, redacted);
        }
        let is_result = EventTypes::RESULTS.contains(event.event_type);
        let redacted = whole_if(is_result).result(&original.tool_result.text);
        self.change_strings(&mut event.tool_result.text, redacted);

        let has_content = !original.content.text.is_empty();
        if let Some(redacted) = whole_if(has_content).text(&original.content.text) {
            let content = self.without_words(&redacted.text).unwrap_or(redacted.text);
            let (preview, is_cut) = text::message_preview(&content);
            (event.content_preview, event.content_preview_truncated) = (preview.into(), is_cut);
            event.content.text = content.into();
        } else if !original.content_preview.is_empty() {
            event.content_preview = self.preview(original, &event).into();
        }
        event
    }

    fn change_strings(&self, body: &mut Text<'_>, redacted: Option<String>) {
        change(body, redacted);
        change(body, json::edit(body, |text| self.without_words(text)));
    }

    /// Whether something is found in the arguments that touches none of their strings.
    fn is_bare_in(&self, arguments: &str) -> bool {
        let values: Vec<_> = json::values(arguments).map(|it| it.start + 1..it.end - 1).collect();
        let mut spans = self.erasures.iter().flat_map(|erasure| erasure.spans(arguments));
        spans.any(|span| !overlaps(&values, &span))
    }

    /// A preview is cut and respaced, which can leave too little of a match to know it by. So it is
    /// made anew from the string that it shows, and dropped if that is not known.
    fn preview(&self, original: &Event<'_>, concealed: &Event<'_>) -> String {
        let (old, new) = if EventTypes::RESULTS.contains(original.event_type) {
            (&original.tool_result.text, &concealed.tool_result.text)
        } else {
            (&original.tool_input.text, &concealed.tool_input.text)
        };
        let shown = &*original.content_preview;
        if old == new {
            return self.text(shown).unwrap_or_else(|| shown.into());
        }
        let source = strings(old).zip(strings(new)).find(|(old, _)| text::preview(old) == shown);
        source.map(|(_, new)| text::preview(&new)).unwrap_or_default()
    }
}

fn change(text: &mut Text<'_>, changed: Option<String>) {
    if let Some(changed) = changed {
        *text = changed.into();
    }
}

fn compact(arguments: &str) -> Cow<'_, str> {
    json::compact(arguments).map_or(arguments.into(), Cow::Owned)
}

fn strings(text: &str) -> impl Iterator<Item = Cow<'_, str>> {
    json::values(text).map(|span| json::decoded(&text[span]))
}
