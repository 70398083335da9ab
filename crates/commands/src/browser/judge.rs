//! Judges each thing that the extension asks about; start at [`Tabs::answer`].

use std::collections::VecDeque;
use std::sync::Mutex;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC};
use picket_agents::json::Json;
use picket_event::SourceType;
use picket_proxy::page::Stream;
use picket_proxy::{Api, Endpoint, Guard, Origin, Prompt, Stop};

use super::rules;
use super::wire::{Ask, Chunk, End, Place, Reply, Request, Shape};
use crate::resident::locked;

/// How many answers are followed at once, and how much each may hold. A tab that closes says nothing,
/// so the one that has been silent for longest makes room.
const STREAMS: usize = 32;
const STREAM_BYTES: usize = 32 << 20;
const NEW_SHAPE: &str =
    "This site's requests have a form that Picket does not know, so it has checked all their text.";
const NO_RELAY: &str =
    "Picket blocked this: A rule sends it to another model or server, which a browser cannot do.";
/// What a page's `encodeURIComponent` escapes.
const URI_COMPONENT: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'!')
    .remove(b'~')
    .remove(b'*')
    .remove(b'\'')
    .remove(b'(')
    .remove(b')');

/// What is known of a browser's tabs.
pub(super) struct Tabs {
    /// A browser numbers its tabs anew at each start.
    run_id: String,
    streams: Mutex<VecDeque<(String, Stream)>>,
}

impl Tabs {
    pub(super) fn new() -> Self {
        Self { run_id: picket_records::Run::start().id().into(), streams: Mutex::default() }
    }

    pub(super) fn answer(&self, guard: &mut Guard<'_>, ask: Ask) -> Reply {
        let reply = match ask {
            Ask::Status => {
                Ok(Reply { status: Some(rules::status(guard.rulebook())), ..Reply::default() })
            }
            Ask::Prompt(request) => self.request(guard, *request),
            Ask::Answer(chunk) => self.chunk(guard, chunk),
            Ask::Unreadable { place, cause, is_limit } => {
                unverified(guard, &self.origin(place), "unreadable_request", &cause, is_limit)
            }
        };
        reply.unwrap_or_else(|stop| Reply { stop: Some(stop.message), ..Reply::default() })
    }

    fn origin(&self, Place { tab, site, url, provider }: Place) -> Origin {
        Origin {
            source_type: SourceType::Extension,
            session_id: format!("{site}-{tab}-{}", self.run_id),
            agent_name: site,
            provider,
            server_url: url,
            ..Origin::default()
        }
    }

    fn request(&self, guard: &mut Guard<'_>, request: Request) -> Result<Reply, Stop> {
        let Request { place, exchange, text, is_form, shape } = request;
        let origin = self.origin(place);
        let url = percent_encoding::percent_decode_str(&origin.server_url).decode_utf8_lossy();
        let endpoint = Endpoint::of(&url).filter(|_| shape.prompt.is_empty());
        let prompt = endpoint.and_then(|_| Prompt::read(&text).ok()).filter(|it| !it.is_empty());
        let (reply, stream) = match endpoint.zip(prompt) {
            Some((endpoint, prompt)) => to_api(guard, origin, endpoint, &prompt)?,
            None => to_site(guard, origin, &text, is_form, shape)?,
        };
        let has_answer = stream.map(|stream| self.keep(exchange, stream)).is_some();
        Ok(Reply { has_answer, ..reply })
    }

    fn chunk(&self, guard: &mut Guard<'_>, chunk: Chunk) -> Result<Reply, Stop> {
        let Chunk { exchange, text, is_events, end } = chunk;
        let Some(mut stream) = self.take(&exchange) else {
            return Ok(Reply::failed("the start of this answer is no longer known".into()));
        };
        if stream.bytes() + text.len() > STREAM_BYTES {
            return Ok(Reply::failed(format!(
                "an answer is larger than {} MiB",
                STREAM_BYTES >> 20
            )));
        }
        let (mut text, mut reply) = (stream.push(guard, &text, is_events)?, Reply::default());
        if let Some(end) = end {
            text += &stream.end(guard, end == End::Cut)?;
            if end == End::Whole && stream.is_strange() {
                let cause = "the site's answer has a form that Picket does not know";
                reply = unverified(guard, stream.origin(), "unknown_shape", cause, false)?;
            }
        } else {
            self.keep(exchange, stream);
        }
        Ok(Reply { text: Some(text), ..reply })
    }

    fn keep(&self, exchange: String, stream: Stream) {
        let mut streams = locked(&self.streams);
        streams.push_front((exchange, stream));
        streams.truncate(STREAMS);
    }

    fn take(&self, exchange: &str) -> Option<Stream> {
        let mut streams = locked(&self.streams);
        let at = streams.iter().position(|(its, _)| its == exchange)?;
        streams.remove(at).map(|(_, stream)| stream)
    }
}

fn to_api(
    guard: &mut Guard<'_>,
    mut origin: Origin,
    Endpoint { api, has_answer }: Endpoint,
    prompt: &Prompt<'_>,
) -> Result<(Reply, Option<Stream>), Stop> {
    if api == Api::Gemini {
        let last = origin.server_url.rsplit('/').next().unwrap_or_default();
        origin.model = last.split([':', '%']).next().unwrap_or_default().into();
    }
    prompt.complete(&mut origin);
    let mut passed = guard.judge_prompt(&origin, prompt)?;
    // Only the body can be changed here, and Gemini has its model in the path.
    if passed.relay.as_ref().is_some_and(|it| it.base_url.is_some() || api == Api::Gemini) {
        return Ok((Reply { stop: Some(NO_RELAY.into()), ..Reply::default() }, None));
    }
    let reply = Reply { text: passed.body.take(), ..Reply::default() };
    Ok((reply, has_answer.then(|| Stream::of_api(origin, api, passed))))
}

fn to_site(
    guard: &mut Guard<'_>,
    mut origin: Origin,
    body: &str,
    is_form: bool,
    Shape { field, prompt, deltas, wholes }: Shape,
) -> Result<(Reply, Option<Stream>), Stop> {
    let json = Json::parse(body).ok().filter(|_| prompt != [""]);
    origin.model = json.unwrap_or_default().get(&["model"]).text().into();
    // Some clients call anything a form.
    let has_fields = body.split('&').all(|pair| pair.is_empty() || pair.contains('='));
    let (text, is_strange) = if is_form && has_fields && json.is_none() {
        judge_form(guard, &origin, body, &field, &prompt)?
    } else {
        let mut sent = guard.judge_page(&origin, &[body], &prompt)?;
        (sent.bodies.pop().flatten(), sent.is_strange)
    };
    let reply = Reply { text, warning: is_strange.then(|| NEW_SHAPE.into()), ..Reply::default() };
    let has_answer = !deltas.is_empty() || !wholes.is_empty();
    Ok((reply, has_answer.then(|| Stream::of_site(guard, origin, deltas, wholes))))
}

/// Judges the value of `field`, or all the values if there is none. Only those that change are
/// encoded again.
fn judge_form(
    guard: &mut Guard<'_>,
    origin: &Origin,
    body: &str,
    field: &str,
    paths: &[String],
) -> Result<(Option<String>, bool), Stop> {
    let mut pairs: Vec<String> = body.split('&').map(Into::into).collect();
    let decoded = |(at, pair): (usize, &str)| {
        form_urlencoded::parse(pair.as_bytes()).into_owned().next().map(|it| (at, it))
    };
    let mut read: Vec<_> = body.split('&').enumerate().filter_map(decoded).collect();
    if read.iter().any(|(_, (name, _))| name == field) {
        read.retain(|(_, (name, _))| name == field);
    }
    let values: Vec<_> = read.iter().map(|(_, (_, value))| &**value).collect();
    let sent = guard.judge_page(origin, &values, paths)?;
    let changed = read.iter().zip(&sent.bodies).filter_map(|(it, new)| Some((it.0, new.as_ref()?)));
    for (at, new) in changed {
        let name = pairs[at].split('=').next().unwrap_or_default();
        let value = percent_encoding::utf8_percent_encode(new, URI_COMPONENT);
        pairs[at] = format!("{name}={value}");
    }
    Ok((sent.bodies.iter().any(Option::is_some).then(|| pairs.join("&")), sent.is_strange))
}

/// Records that something was not read, and follows the policy.
fn unverified(
    guard: &mut Guard<'_>,
    origin: &Origin,
    code: &str,
    cause: &str,
    is_limit: bool,
) -> Result<Reply, Stop> {
    guard.unverified(origin, code, cause, is_limit)?;
    Ok(Reply {
        warning: Some(format!("Picket has not checked this: {cause}.")),
        ..Reply::default()
    })
}
