//! An answer on its way to a page, in whatever pieces it comes; start at [`Stream`].

use std::mem;

use super::lines::Lines;
use crate::sse::Splitter;
use crate::{Answer, Api, Guard, Origin, Passed, Stop};

/// How much of a text is kept back while a rule could change or stop it.
const HOLD_BYTES: usize = 1024;

#[derive(Debug)]
pub struct Stream {
    origin: Origin,
    answer: Answer,
    form: Form,
}

#[derive(Debug)]
enum Form {
    /// The events of a model's API, or else its whole body.
    Api(Splitter, Vec<u8>),
    Site(Box<Lines>),
}

impl Stream {
    pub fn of_api(origin: Origin, api: Api, passed: Passed) -> Self {
        let hold = passed.watches_answer.then_some(HOLD_BYTES);
        let form = Form::Api(Splitter::default(), Vec::new());
        Self { origin, answer: Answer::new(api, hold, passed.placeholders), form }
    }

    /// The strings at the paths `deltas` add to the answer, and those at `wholes` repeat it.
    pub fn of_site(
        guard: &Guard<'_>,
        origin: Origin,
        deltas: Vec<String>,
        wholes: Vec<String>,
    ) -> Self {
        let hold = guard.watches_answers.then_some(HOLD_BYTES);
        let form = Form::Site(Lines::new(deltas, wholes).into());
        Self { origin, answer: Answer::new(Api::Chat, hold, Vec::new()), form }
    }

    pub fn origin(&self) -> &Origin {
        &self.origin
    }

    /// About what it takes in memory.
    pub fn bytes(&self) -> usize {
        self.answer.bytes()
            + match &self.form {
                Form::Api(splitter, body) => splitter.pending() + body.len(),
                Form::Site(lines) => lines.bytes(),
            }
    }

    /// Whether no words have been found in a site's answer.
    pub fn is_strange(&self) -> bool {
        matches!(&self.form, Form::Site(lines) if !lines.has_words)
    }

    /// Takes more of it, and gives what may be shown. That has as many lines as it had when it came.
    pub fn push(
        &mut self,
        guard: &mut Guard<'_>,
        text: &str,
        is_events: bool,
    ) -> Result<String, Stop> {
        match &mut self.form {
            Form::Api(splitter, _) if is_events => {
                for frame in splitter.push(text.as_bytes()) {
                    self.answer.push(frame, true);
                }
            }
            Form::Api(_, body) => body.extend(text.as_bytes()),
            Form::Site(lines) => lines.push(text, false, &mut self.answer),
        }
        if self.answer.is_due() {
            guard.look_at(&self.origin, &mut self.answer)?;
        }
        Ok(self.release())
    }

    /// Judges and records all of it, and gives the rest. One that `is_cut` has broken off.
    pub fn end(&mut self, guard: &mut Guard<'_>, is_cut: bool) -> Result<String, Stop> {
        match &mut self.form {
            _ if is_cut => _ = self.answer.cut(),
            Form::Api(_, body) if !body.is_empty() => self.answer.push_body(mem::take(body)),
            Form::Api(splitter, _) => {
                splitter.finish().into_iter().for_each(|frame| self.answer.push(frame, true));
            }
            Form::Site(lines) => lines.push("", true, &mut self.answer),
        }
        guard.judge_answer(&self.origin, &mut self.answer)?;
        Ok(self.release())
    }

    fn release(&mut self) -> String {
        match &mut self.form {
            Form::Api(..) => String::from_utf8_lossy(&self.answer.release()).into(),
            Form::Site(lines) => lines.release(&mut self.answer),
        }
    }
}
