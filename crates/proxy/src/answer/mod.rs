//! Holds a model's answer back for as long as the rules need; start at [`Answer`].
//!
//! Frames wait in order, and leave as they came unless a rule changes a text in them. A text is
//! looked at as it grows, and all but its end is let go. A call waits for the end of the answer, when
//! it is judged with all the words: only then do scripts run and findings get recorded. An answer
//! that is not streamed is one frame.

mod channel;
mod said;

use std::collections::VecDeque;
use std::slice;

use picket_agents::json::Json;
use picket_event::{Actor, Event, EventType, json};
use picket_expr::Span;
use rustc_hash::FxHashMap;

use self::channel::Channel;
use self::said::{Extent, Key, Kind, Said};
use crate::calls::{self, Calls};
use crate::edit::{self, Change};
use crate::guard::stop;
use crate::{Api, Guard, Origin, Stop, sse};

/// The most texts and calls in one answer.
const MAX_CHANNELS: usize = 1024;

#[derive(Debug)]
pub struct Answer {
    api: Api,
    /// How much of a text is kept back. Without it, texts pass at once.
    hold: Option<usize>,
    placeholders: Vec<String>,
    frames: VecDeque<Frame>,
    channels: Vec<Channel>,
    /// The latest channel with each key.
    places: FxHashMap<Key, usize>,
    /// Why some of it could not be read.
    flaw: Option<String>,
    is_judged: bool,
    bytes: usize,
    /// Those read and those written, which a stream reports apart.
    tokens: [u64; 2],
}

#[derive(Debug)]
struct Frame {
    raw: Vec<u8>,
    is_event: bool,
    pieces: Vec<Piece>,
    waits_for_the_end: bool,
}

/// A stretch of a channel, and the value in a frame's data that holds it.
#[derive(Debug)]
struct Piece {
    channel: usize,
    range: Span,
    value: Span,
}

impl Answer {
    pub fn new(api: Api, hold: Option<usize>, placeholders: Vec<String>) -> Self {
        let (frames, channels, places, flaw, is_judged, bytes, tokens) = Default::default();
        Self { api, hold, placeholders, frames, channels, places, flaw, is_judged, bytes, tokens }
    }

    /// Takes a whole body. Some servers send events whatever type they name.
    pub fn push_body(&mut self, body: Vec<u8>) {
        if !body.starts_with(b"data:") && !body.starts_with(b"event:") {
            return self.push(body, false);
        }
        let mut splitter = sse::Splitter::default();
        for frame in splitter.push(&body).into_iter().chain(splitter.finish()) {
            self.push(frame, true);
        }
    }

    /// Takes a frame of a stream, or else a body of JSON.
    pub fn push(&mut self, raw: Vec<u8>, is_event: bool) {
        let mut frame = Frame { raw, is_event, pieces: Vec::new(), waits_for_the_end: !is_event };
        let (data, mut said) = (frame.data(), Vec::new());
        match Json::parse(&data) {
            Ok(json) => {
                let [read, written] = said::read(self.api, json, &mut said);
                self.tokens = [self.tokens[0].max(read), self.tokens[1].max(written)];
            }
            // Such as `[DONE]`.
            Err(_) if is_event && !data.trim_start().starts_with('{') => {}
            Err(error) => self.flaw = Some(format!("the answer cannot be read: {error}")),
        }
        for said in said
            .iter()
            .filter(|it| it.kind == Kind::Call || it.value.is_string() && !it.value.is_empty())
        {
            frame.waits_for_the_end |= self.add(said, &data, &mut frame.pieces);
        }
        frame.waits_for_the_end |= self.flaw.is_some();
        self.bytes += frame.raw.len();
        self.frames.push_back(frame);
    }

    /// Whether [`Guard::look_at`] could let more of it go.
    pub fn is_due(&self) -> bool {
        self.hold.is_some_and(|hold| self.channels.iter().any(|it| it.is_due(hold)))
    }

    /// Gives up the frames that may be sent.
    pub fn release(&mut self) -> Vec<u8> {
        let is_decided = |piece: &Piece| {
            self.hold.is_none() || piece.range.end <= self.channels[piece.channel].decided
        };
        let is_free = |frame: &mut Frame| {
            self.is_judged || !frame.waits_for_the_end && frame.pieces.iter().all(is_decided)
        };
        let mut released = Vec::new();
        while let Some(frame) = self.frames.pop_front_if(is_free) {
            self.bytes -= frame.raw.len();
            released.extend(frame.edited(&self.channels));
        }
        released
    }

    /// About what it takes in memory.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Of the request and of the answer, if the API has said.
    pub fn tokens(&self) -> Option<[u64; 2]> {
        Some(self.tokens).filter(|counts| *counts != [0, 0])
    }

    /// Forgets the calls and all that follows the first of them, since they may be incomplete.
    pub fn cut(&mut self) -> &mut Self {
        self.frames.truncate(self.frames.iter().take_while(|it| !it.waits_for_the_end).count());
        self.channels.iter_mut().filter(|it| it.kind == Kind::Call).for_each(|it| it.name.clear());
        self.flaw = None;
        self
    }

    /// It tells whether the frame holds part of a call.
    fn add(&mut self, said: &Said<'_>, data: &str, pieces: &mut Vec<Piece>) -> bool {
        let text = if said.value.is_object() { said.value.raw().into() } else { said.value.text() };
        let (id, name) = (said.id.text(), said.name.text());
        let agrees = |own: &str, given: &str| own.is_empty() || given.is_empty() || own == given;
        // Some servers give each delta a new id, and others give each call the same index.
        let is_nameless = said.extent == Extent::Delta && name.is_empty();
        let is_its = |it: &Channel| it.kind == said.kind && (is_nameless || agrees(&it.id, &id));
        let latest = self.places.get(&said.key).copied().filter(|at| is_its(&self.channels[*at]));
        let is_same = |it: &Channel| is_its(it) && agrees(&it.name, &name) && it.text == text;
        let (place, is_repeat) = match said.extent {
            Extent::Sequel if latest.is_none() => return false,
            Extent::Delta | Extent::Sequel => (latest, false),
            Extent::Single => (None, false),
            Extent::Whole => {
                match self.channels.iter().rposition(is_same).filter(|_| !text.is_empty()) {
                    Some(place) => (Some(place), true),
                    None => (latest.filter(|at| self.channels[*at].text.is_empty()), false),
                }
            }
        };
        let Some(place) = place.or_else(|| self.open(said)) else { return true };
        let channel = &mut self.channels[place];
        let start = if is_repeat { 0 } else { channel.text.len() };
        if !is_repeat {
            channel.text += &text;
            channel.is_closed = false;
            self.bytes += text.len();
        }
        if channel.id.is_empty() {
            channel.id = id.into();
        }
        // Some servers repeat the name in each delta, and others cut it up.
        if channel.name != name {
            channel.name += &name;
        }
        if !text.is_empty() && said.kind != Kind::Signed {
            pieces.push(Piece {
                channel: place,
                range: start..channel.text.len(),
                value: edit::place(data, said.value),
            });
        }
        said.kind == Kind::Call
    }

    fn open(&mut self, said: &Said<'_>) -> Option<usize> {
        if self.channels.len() == MAX_CHANNELS {
            self.flaw = Some(format!("the answer has more than {MAX_CHANNELS} texts and calls"));
            return None;
        }
        self.channels
            .iter_mut()
            .filter(|it| it.key.choice == said.key.choice)
            .for_each(|it| it.is_closed = true);
        self.places.insert(said.key, self.channels.len());
        self.channels.push(Channel::new(said.key, said.kind));
        Some(self.channels.len() - 1)
    }

    fn words(&self) -> String {
        let texts = self.channels.iter().filter(|it| it.kind != Kind::Call);
        texts.map(|it| &*it.text).collect::<Vec<_>>().join("\n")
    }
}

impl Frame {
    fn data(&self) -> String {
        if self.is_event { sse::data(&self.raw) } else { json::repair(&self.raw).into() }
    }

    fn edited(self, channels: &[Channel]) -> Vec<u8> {
        let own = self.pieces.iter().map(|it| (it, channels[it.channel].changes_in(&it.range)));
        let changed: Vec<_> = own.filter(|(_, changes)| !changes.is_empty()).collect();
        if changed.is_empty() {
            return self.raw;
        }
        let data = self.data();
        let spell =
            |(Piece { value, .. }, changes): (&Piece, Vec<Change>)| match &data[value.clone()] {
                raw if raw.starts_with('"') => edit::spelt(raw, value.start, &changes),
                raw => vec![(value.clone(), edit::splice(raw, changes))],
            };
        let edited = edit::splice(&data, changed.into_iter().flat_map(spell).collect());
        if self.is_event { sse::with_data(&self.raw, &edited) } else { edited.into() }
    }
}

impl Guard<'_> {
    /// Redacts what has come of the texts, and decides all but their ends.
    pub fn look_at(&mut self, origin: &Origin, answer: &mut Answer) -> Result<(), Stop> {
        let (hold, mut is_suspect) = (answer.hold.unwrap_or_default(), false);
        for channel in answer.channels.iter_mut().filter(|it| it.is_due(hold)) {
            let start = channel.window(hold);
            let window = &channel.text[start..];
            let verdict = self.preview(origin, &message(origin, self.run_id(), window.into()));
            is_suspect |= verdict.stopping().is_some();
            let found = verdict.redactor(0).map(|it| edit::redactions(window, &it, true));
            channel.decide(start, found.unwrap_or_default(), hold);
        }
        // The rest of the answer may have what excuses it.
        let whole = is_suspect
            .then(|| self.preview(origin, &message(origin, self.run_id(), answer.words())));
        match whole.as_ref().and_then(stop) {
            Some(stop) => self.judge_words(origin, answer).and(Err(stop)),
            None => Ok(()),
        }
    }

    /// Judges and records an answer that has ended, after which all of it may be released.
    pub fn judge_answer(&mut self, origin: &Origin, answer: &mut Answer) -> Result<(), Stop> {
        self.judge_words(origin, answer)?;
        if let Some(flaw) = &answer.flaw {
            self.unverified(
                origin,
                "unreadable_answer",
                flaw,
                answer.channels.len() == MAX_CHANNELS,
            )?;
        }
        for channel in
            answer.channels.iter_mut().filter(|it| it.kind == Kind::Call && !it.name.is_empty())
        {
            let calls = Calls::of(&channel.name, &channel.text);
            let mut context =
                Event { tool_call_id: channel.id.as_str().into(), ..origin.event(self.run_id()) };
            let known = [("task", &origin.task), ("instructions", &origin.instructions)];
            context.attributes.extend(known.map(|(key, value)| (key.into(), value.into())));
            let action = calls::describe(&calls, origin.agent, &context);
            let redacted = self.judge_call(
                origin,
                action,
                &answer.placeholders,
                calls.is_plain(&channel.text),
            )?;
            channel.changes.extend(redacted.map(|input| (0..channel.text.len(), input)));
        }
        answer.is_judged = true;
        Ok(())
    }

    fn judge_words(&mut self, origin: &Origin, answer: &mut Answer) -> Result<(), Stop> {
        let event = message(origin, self.run_id(), answer.words());
        let mut verdict = self.judge(origin, slice::from_ref(&event));
        let (mut is_late, mut is_changed) = (false, false);
        let mut redactor = verdict.redactor(0).unwrap_or_default();
        // A script's text takes the place of the last, and the others go.
        for channel in answer.channels.iter_mut().rev().filter(|it| it.kind == Kind::Text) {
            channel.is_closed = true;
            is_late |= channel.decide(0, edit::redactions(&channel.text, &redactor, true), 0);
            is_changed |= !channel.changes.is_empty();
            redactor.whole = redactor.whole.map(|_| "");
        }
        if is_late {
            self.warn(
                "late_redaction",
                "part of a match had been sent before the whole of it was known",
            );
        }
        self.record(slice::from_ref(&event), &mut verdict, is_changed && !is_late)
    }
}

fn message<'o>(origin: &'o Origin, run_id: &str, words: String) -> Event<'o> {
    let mut event = Event {
        event_type: EventType::LlmResponse,
        actor: Some(Actor::Assistant),
        ..origin.message(run_id)
    };
    event.set_whole_message(words.into());
    event
}
