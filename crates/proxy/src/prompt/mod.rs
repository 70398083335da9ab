//! Judges a request to a model; start at [`Prompt::read`], then [`Guard::judge_prompt`].
//!
//! An agent sends its whole conversation at each turn. So a request is taken apart, and what became
//! of each part is remembered by its digest. Rules see only the new parts, and the old ones are
//! changed exactly as they were before, which keeps the model's prompt cache valid.

mod parts;

use std::slice;
use std::sync::{Arc, PoisonError};

use picket_agents::json::{Json, SyntaxError};
use picket_engine::{Redactor, Relay, Route, Verdict};
use picket_event::{Actor, Event, EventType};
use rustc_hash::FxHashMap;
use serde_json::Value;
use xxhash_rust::xxh3::{xxh3_64_with_seed, xxh3_128_with_seed};

use self::parts::{Kind, Part};
use crate::calls::{self, Calls};
use crate::edit::{self, Change};
use crate::guard::stop;
use crate::{Guard, Origin, Stop};

/// What the model reads in place of a part that was blocked. It never changes, for the prompt cache.
const NOTICE: &str =
    "[A security rule has withheld this content. Do not try to get it another way.]";
/// What scripts get of the first prompt and of the system prompt.
const CONTEXT_BYTES: usize = 8 << 10;
/// About what it takes to remember a part that is not changed.
const KNOWN_BYTES: usize = 96;

/// A request's body.
#[derive(Debug)]
pub struct Prompt<'a> {
    body: &'a str,
    model: Json<'a>,
    user: Json<'a>,
    parts: Vec<Part<'a>>,
    is_signed: bool,
}

/// A request that may go on.
#[derive(Debug, Default)]
pub struct Passed {
    /// If it has changed.
    pub body: Option<String>,
    pub relay: Option<Relay>,
    /// What stands in the conversation for something that was redacted.
    pub placeholders: Vec<String>,
    /// Whether a rule could change or stop the words of the answer.
    pub watches_answer: bool,
}

/// What became of a part.
#[derive(Clone, Debug)]
pub(crate) enum Known {
    /// With the changes to each of its strings, if there are any.
    Passed(Option<Arc<[Vec<Change>]>>),
    /// In the request with this digest.
    Blocked(u128),
}

/// A request while it is judged.
struct Turn<'a> {
    prompt: &'a Prompt<'a>,
    origin: &'a Origin,
    digests: Vec<u128>,
    /// It is the same for a client's retry.
    digest: u128,
    /// The last part that a person or the model has said.
    last_word: Option<usize>,
    known: Vec<Option<Known>>,
    /// Its blocked parts have been recorded already.
    is_retry: bool,
}

impl<'a> Prompt<'a> {
    pub fn read(body: &'a str) -> Result<Self, SyntaxError> {
        let none = Json::default();
        let mut prompt =
            Self { body, model: none, user: none, parts: Vec::new(), is_signed: false };
        Json::parse(body)?.each_member(|key, value| match key {
            "model" => prompt.model = value,
            "user" => prompt.user = value,
            _ => parts::parts(key, value, &mut prompt.parts),
        });
        Ok(prompt)
    }

    /// A change would break the request's signature. So a rewrite is only reported, and what was
    /// blocked is refused for as long as the conversation holds it.
    #[must_use]
    pub fn signed(self, is_signed: bool) -> Self {
        Self { is_signed, ..self }
    }

    /// Whether it has nothing that any of the APIs is known to read.
    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    /// Adds what the body says to what the path and the headers have.
    pub fn complete(&self, origin: &mut Origin) {
        let first =
            |kind| self.parts.iter().filter(move |it| it.kind == kind).flat_map(|it| &it.strings);
        let start = |mut text: String| {
            text.truncate(text.floor_char_boundary(CONTEXT_BYTES));
            text
        };
        let opening =
            self.parts.iter().take_while(|it| !matches!(it.kind, Kind::Assistant | Kind::Call));
        let opening: Vec<_> =
            opening.filter(|it| it.kind == Kind::User).flat_map(|it| &it.strings).collect();
        if origin.model.is_empty() {
            origin.model = self.model.text().into();
        }
        if origin.session_id.is_empty() {
            // A system prompt may hold the time. An application without tools has no conversations
            // to tell apart, and would otherwise leave a log for each request.
            let is_agent = self.parts.iter().any(|it| it.kind == Kind::Definition);
            let message = first(Kind::User).next().filter(|_| is_agent);
            let words = [self.user.raw(), message.map_or("", |it| it.raw())];
            let digest = words.iter().fold(0, |seed, it| xxh3_64_with_seed(it.as_bytes(), seed));
            origin.session_id = format!("derived-{digest:016x}");
        }
        origin.task = start(edit::lines(opening.last().copied()));
        origin.instructions = start(edit::lines(first(Kind::System)));
    }
}

impl Guard<'_> {
    /// Judges each new tool result, and then the request with all that is new in it.
    pub fn judge_prompt(&mut self, origin: &Origin, prompt: &Prompt<'_>) -> Result<Passed, Stop> {
        let mut turn = Turn::new(prompt, origin, self);
        let mut new: Vec<_> =
            (0..turn.known.len()).filter(|at| turn.known[*at].is_none()).collect();
        let answered = new.iter().filter(|at| prompt.parts[**at].kind == Kind::Result);
        let calls: Vec<_> = answered.map(|at| (*at, turn.call_of(*at))).collect();
        let mut results: Vec<_> = (calls.iter())
            .map(|(at, calls)| {
                let event = turn.result(*at, calls, self.run_id());
                let verdict = self.judge(origin, slice::from_ref(&event));
                (*at, event, verdict)
            })
            .collect();
        results.retain(|(.., verdict)| {
            !verdict.matches.is_empty() || !verdict.gaps.is_empty() || self.emits_events()
        });
        let mut refusal = None;
        for (at, event, mut verdict) in results.extract_if(.., |it| stop(&it.2).is_some()) {
            turn.block(self, &[at], &event, &mut verdict);
            // The conversation has gone on, so the client has had its error from an earlier gateway.
            if turn.known[at].is_none() || turn.last_word <= Some(at) || prompt.is_signed {
                refusal = refusal.or(stop(&verdict));
            }
        }
        refusal.map_or(Ok(()), Err)?;
        new.retain(|at| turn.known[*at].is_none());

        let event = turn.request(&new, self.run_id());
        let mut verdict = self.judge(origin, slice::from_ref(&event));
        if let Some(stop) = stop(&verdict) {
            let culprits = turn.culprits(self, &new, &stop.rule_id);
            turn.block(self, &culprits, &event, &mut verdict);
            return Err(stop);
        }
        let last_text = new
            .iter()
            .rfind(|at| !matches!(prompt.parts[**at].kind, Kind::System | Kind::Definition));
        let of_result =
            |at| results[results.binary_search_by_key(&at, |it| it.0).ok()?].2.redactor(0);
        for &at in &new {
            let mut redactor = of_result(at).unwrap_or_default();
            let Redactor { whole, erasures } = verdict.redactor(0).unwrap_or_default();
            redactor.whole = redactor.whole.or(whole.filter(|_| last_text == Some(&at)));
            let more: Vec<_> =
                erasures.into_iter().filter(|it| !redactor.erasures.contains(it)).collect();
            redactor.erasures.extend(more);
            let changes = changes(&prompt.parts[at], &redactor).filter(|_| !prompt.is_signed);
            turn.known[at] = Some(Known::Passed(changes));
        }
        let is_changed = |at: &usize| matches!(turn.known[*at], Some(Known::Passed(Some(_))));
        let relay = match verdict.route(0) {
            Some(Route::Relay(relay)) if !prompt.is_signed => Some(relay),
            _ => None,
        };
        let mut is_waived = has_waiver(&verdict);
        for (at, event, own) in &mut results {
            // The request holds the results, and one match is one finding.
            for found in &mut verdict.matches {
                found.is_finding &= own.matches.iter().all(|it| it.rule.id() != found.rule.id());
            }
            is_waived |= has_waiver(own);
            self.record(slice::from_ref(event), own, is_changed(at))?;
        }
        self.record(
            slice::from_ref(&event),
            &mut verdict,
            relay.is_some() || new.iter().any(is_changed),
        )?;
        // A pause ends, and what it let through must then be judged.
        if !is_waived {
            turn.remember(self, &new);
        }
        Ok(Passed { watches_answer: self.watches_answers, ..turn.passed(relay) })
    }
}

impl<'a> Turn<'a> {
    fn new(prompt: &'a Prompt<'a>, origin: &'a Origin, guard: &Guard<'_>) -> Self {
        let user = origin.user.as_ref().map_or("", |user| &user.name);
        let chain = |seed, text: &str| xxh3_64_with_seed(text.as_bytes(), seed);
        // What is known of a signed part does not hold for one that can be changed.
        let seed = chain(chain(guard.seed, user), &origin.session_id) ^ u64::from(prompt.is_signed);
        let mut repeats = FxHashMap::default();
        let digest = |part: &Part<'_>| {
            let texts = part.strings.iter().map(|it| it.raw()).chain([part.id.raw()]);
            let digest = texts.fold(part.kind as u128, |so_far, text| {
                so_far.rotate_left(1) ^ xxh3_128_with_seed(text.as_bytes(), seed)
            });
            // The same words said again are a new message.
            digest.wrapping_add(*repeats.entry(digest).and_modify(|it| *it += 1).or_insert(0))
        };
        let digests: Vec<_> = prompt.parts.iter().map(digest).collect();
        let is_said = |part: &Part<'_>| !matches!(part.kind, Kind::System | Kind::Definition);
        let said = digests.iter().zip(&prompt.parts).filter(|(_, part)| is_said(part));
        let digest = said.fold(0, |all: u128, (digest, _)| all.rotate_left(1) ^ digest);
        let last_word = prompt.parts.iter().rposition(|it| is_said(it) && it.kind != Kind::Result);

        let (mut memory, mut is_retry) =
            (guard.ledger.known.lock().unwrap_or_else(PoisonError::into_inner), false);
        let recall = |(at, key): (usize, &u128)| match memory.get(*key) {
            // Only a later turn gets the notice. The same one is refused again.
            Some(Known::Blocked(turn))
                if turn == digest
                    || prompt.is_signed
                    || is_said(&prompt.parts[at]) && last_word <= Some(at) =>
            {
                is_retry |= turn == digest;
                None
            }
            known => known,
        };
        let known = digests.iter().enumerate().map(recall).collect();
        Self { prompt, origin, digests, digest, last_word, known, is_retry }
    }

    /// The call that a result answers, as far as the conversation has it.
    fn call_of(&self, at: usize) -> Calls {
        let (result, earlier) = (&self.prompt.parts[at], &self.prompt.parts[..at]);
        let is_it = |it: &&Part<'_>| {
            it.kind == Kind::Call
                && it.id == result.id
                && (result.name.is_empty() || it.name == result.name)
        };
        let Part { name, input, .. } =
            earlier.iter().rev().take(picket_agents::MAX_TARGETS).find(is_it).unwrap_or(result);
        Calls::of(&name.text(), &if input.is_string() { input.text() } else { input.raw().into() })
    }

    fn result<'e>(&self, at: usize, calls: &'e Calls, run_id: &str) -> Event<'e>
    where
        'a: 'e,
    {
        let part = &self.prompt.parts[at];
        let context = Event { tool_call_id: part.id.text(), ..self.origin.event(run_id) };
        let (mut events, _) = calls::describe(calls, self.origin.agent, &context);
        calls::result(events.swap_remove(events.len() - 1), context, &part.strings)
    }

    /// The request, as if it held only these parts.
    fn request(&self, places: &[usize], run_id: &str) -> Event<'a> {
        let parts = places.iter().map(|at| &self.prompt.parts[*at]);
        let system = parts.clone().filter(|it| it.kind == Kind::System).flat_map(|it| &it.strings);
        let mut event = Event {
            event_type: EventType::LlmRequest,
            actor: Some(Actor::User),
            ..self.origin.message(run_id)
        };
        event.attributes.insert("system_prompt".into(), edit::lines(system).into());
        event.set_whole_message(edit::lines(parts.flat_map(|it| &it.strings)).into());
        event
    }

    /// The new parts for which a rule has blocked the request.
    fn culprits(&self, guard: &mut Guard<'_>, new: &[usize], rule_id: &str) -> Vec<usize> {
        let mut suspicion = |places: &[usize]| {
            let verdict = guard.preview(self.origin, &self.request(places, guard.run_id()));
            let has = |matches: &[picket_engine::Match<'_>]| {
                matches.iter().any(|it| it.rule.id() == rule_id)
            };
            (has(&verdict.matches), has(&verdict.passed))
        };
        // The model was refused, or nothing could be checked. Neither is a message's fault.
        if rule_id.is_empty() || suspicion(&[]).0 {
            return Vec::new();
        }
        let suspects: Vec<_> = new.iter().map(|at| (*at, suspicion(&[*at]))).collect();
        let is_said =
            |at: &usize| !matches!(self.prompt.parts[*at].kind, Kind::System | Kind::Definition);
        let proven: Vec<_> = suspects.iter().filter(|it| it.1.0).map(|it| it.0).collect();
        // A script or a scan does not say which part it minded, nor does a match that takes several.
        let asked: Vec<_> =
            suspects.iter().filter(|it| it.1.1).map(|it| it.0).filter(is_said).collect();
        let all: Vec<_> = new.iter().copied().filter(is_said).collect();
        [proven, asked, all].into_iter().find(|it| !it.is_empty()).unwrap_or_default()
    }

    fn block(
        &mut self,
        guard: &mut Guard<'_>,
        places: &[usize],
        event: &Event<'_>,
        verdict: &mut Verdict<'_>,
    ) {
        if !self.is_retry {
            _ = guard.record(slice::from_ref(event), verdict, false);
        }
        // What could only not be checked is tried again.
        if verdict.stopping().is_some_and(|found| found.failure.is_none()) {
            for at in places {
                self.known[*at] = Some(Known::Blocked(self.digest));
            }
            self.remember(guard, places);
        }
    }

    fn remember(&self, guard: &Guard<'_>, places: &[usize]) {
        let mut memory = guard.ledger.known.lock().unwrap_or_else(PoisonError::into_inner);
        for (at, known) in places.iter().filter_map(|at| Some((*at, self.known[*at].as_ref()?))) {
            let size = |changes: &Vec<Change>| {
                changes.iter().map(|it| KNOWN_BYTES + it.1.len()).sum::<usize>()
                    + size_of::<Vec<Change>>()
            };
            let more =
                if let Known::Passed(Some(all)) = known { all.iter().map(size).sum() } else { 0 };
            memory.insert(self.digests[at], known.clone(), KNOWN_BYTES + more);
        }
    }

    fn passed(&self, relay: Option<Relay>) -> Passed {
        let (Prompt { body, model, parts, .. }, mut all, mut placeholders) =
            (self.prompt, Vec::new(), Vec::new());
        for (part, known) in parts.iter().zip(&self.known) {
            match known {
                Some(Known::Passed(Some(changes))) => {
                    for (string, changes) in part.strings.iter().zip(&**changes) {
                        all.extend(edit::within(body, *string, changes));
                        placeholders.extend(changes.iter().map(|(_, text)| text.clone()));
                    }
                }
                Some(Known::Blocked(_)) => {
                    let is_encoded = part.kind == Kind::Call && part.input.is_string();
                    let notice = Value::from(if is_encoded { "{}" } else { NOTICE }).to_string();
                    all.extend(
                        part.strings.iter().map(|it| (edit::place(body, *it), notice.clone())),
                    );
                }
                _ => {}
            }
        }
        if let Some(new) =
            relay.as_ref().and_then(|it| it.model.as_deref()).filter(|_| model.is_string())
        {
            all.push((edit::place(body, *model), Value::from(new).to_string()));
        }
        placeholders.sort();
        placeholders.dedup();
        Passed {
            body: (!all.is_empty()).then(|| edit::splice(body, all)),
            relay,
            placeholders,
            watches_answer: false,
        }
    }
}

/// What a redactor changes in each string of a part, if it changes any. A script's text for the
/// whole part takes the place of each.
fn changes(part: &Part<'_>, redactor: &Redactor<'_>) -> Option<Arc<[Vec<Change>]>> {
    if redactor.whole.is_none() && redactor.erasures.is_empty() {
        return None;
    }
    let of =
        |string: &Json<'_>| edit::redactions(&string.text(), redactor, part.kind != Kind::Call);
    Some(part.strings.iter().map(of).collect::<Arc<[_]>>())
        .filter(|all| all.iter().any(|it| !it.is_empty()))
}

fn has_waiver(verdict: &Verdict<'_>) -> bool {
    verdict
        .matches
        .iter()
        .any(|it| it.waiver.as_ref().is_some_and(|it| it.by == picket_engine::WaivedBy::Pause))
}
