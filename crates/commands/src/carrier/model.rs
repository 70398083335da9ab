//! Has a request to a model judged, and its answer; start at [`judge`], then [`answer`].

use std::ops::Range;
use std::sync::{Arc, Mutex};

use http_body_util::BodyExt;
use hyper::Response;
use hyper::body::Incoming;
use hyper::header;
use percent_encoding::percent_decode_str;
use picket_event::json::repair;
use picket_proxy::{Answer, Api, Endpoint, Guard, Origin, Passed, Prompt};

use super::body::{self, Body};
use super::refusal::Refusal;
use super::stream::{self, Filter};
use super::upstream::Outbound;
use super::{Carrier, Limits};
use crate::resident::locked;
use crate::resident::server::text;

/// They stand where a path has its model, which the body names in their place.
const NO_MODELS: [&str; 2] = ["v1internal", "count-tokens"];

/// Is told an answer's tokens, if the API has said, and its size, however it has ended.
pub(crate) type Meter = Box<dyn FnOnce(&Origin, Option<[u64; 2]>, usize) + Send + Sync>;

/// An answer on its way.
struct Watched {
    carrier: Arc<Carrier>,
    api: Api,
    shared: Arc<(Origin, Mutex<Answer>)>,
    meter: Option<Meter>,
}

#[derive(Clone, Copy)]
enum Step {
    Look,
    End,
    Cut,
}

/// It gives the origin and the request their model, but leaves the rest of a relay to be done.
pub(crate) fn judge(
    guard: &mut Guard<'_>,
    limits: Limits,
    endpoint: Endpoint,
    origin: &mut Origin,
    outbound: &mut Outbound,
    body: &[u8],
    is_granted: impl Fn(&Origin) -> Result<(), Refusal>,
) -> Result<Passed, Refusal> {
    let path = percent_decode_str(&outbound.path).decode_utf8_lossy();
    origin.model = model_in(endpoint.api, &path).map_or("", |it| &path[it]).into();
    let encoding = text(&outbound.headers, &header::CONTENT_ENCODING);
    let Some(bytes) = body::decoded(body, encoding, limits.body_bytes)? else {
        is_granted(origin)?;
        guard.unverified(
            origin,
            "unknown_encoding",
            "the request's encoding is not known",
            false,
        )?;
        return Ok(Passed::default());
    };
    // No server takes what is not JSON, unless it is more lenient than this and reads what was not judged.
    let text = repair(&bytes);
    let prompt = Prompt::read(&text)
        .map_err(|error| Refusal::Invalid(format!("the body cannot be read: {error}")))?;
    prompt.complete(origin);
    is_granted(origin)?;
    let passed = guard.judge_prompt(origin, &prompt.signed(outbound.is_signed))?;
    if let Some(model) = passed.relay.as_ref().and_then(|it| it.model.as_ref()) {
        origin.model.clone_from(model);
        if let Some(old) = model_in(endpoint.api, &outbound.path) {
            outbound.path.replace_range(old, model);
        }
    }
    if passed.body.is_some() {
        outbound.headers.remove(header::CONTENT_ENCODING);
    }
    Ok(passed)
}

/// What the client gets of the upstream's response.
pub(crate) async fn answer(
    carrier: Arc<Carrier>,
    endpoint: Endpoint,
    origin: Origin,
    passed: Passed,
    response: Response<Incoming>,
    meter: Option<Meter>,
) -> Result<Response<Body>, Refusal> {
    if !response.status().is_success() {
        return Ok(response.map(BodyExt::boxed_unsync));
    }
    let (Limits { hold_back, silence, .. }, headers) = (carrier.limits, response.headers());
    let answer =
        Answer::new(endpoint.api, passed.watches_answer.then_some(hold_back), passed.placeholders);
    let shared = Arc::new((origin, answer.into()));
    let watched = Watched { carrier: Arc::clone(&carrier), api: endpoint.api, shared, meter };
    let is_plain = matches!(text(headers, &header::CONTENT_ENCODING), "" | "identity");
    if !endpoint.has_answer {
        Ok(response.map(BodyExt::boxed_unsync))
    } else if is_plain && (stream::is_stream(headers) || stream::is_binary(headers)) {
        stream::respond(carrier, response, watched, silence, true).await
    } else {
        watched.whole(response).await
    }
}

/// Google and Amazon name the model in the path.
fn model_in(api: Api, path: &str) -> Option<Range<usize>> {
    let lower = path.to_ascii_lowercase();
    if api == Api::Bedrock {
        let place = lower.find("/model/")? + "/model/".len()..path.rfind('/')?;
        return (!place.is_empty()).then_some(place);
    } else if api != Api::Gemini && !lower.ends_with("rawpredict") {
        return None;
    }
    let end = path.rfind(':').or_else(|| lower.rfind("%3a"))?;
    Some(path[..end].rfind('/')? + 1..end).filter(|it| !NO_MODELS.contains(&&lower[it.clone()]))
}

impl Watched {
    /// An answer that is not streamed, or is compressed although that was not asked for.
    async fn whole(self, response: Response<Incoming>) -> Result<Response<Body>, Refusal> {
        let (mut head, source) = response.into_parts();
        let (stored, limit) =
            (body::read_answer(&self.carrier, source).await?, self.carrier.limits.body_bytes);
        let shared = Arc::clone(&self.shared);
        let judged = self.carrier.desk.ask(move |guard| {
            let (origin, mut answer) = (&shared.0, locked(&shared.1));
            let decoded =
                body::decoded(&stored.bytes, text(&head.headers, &header::CONTENT_ENCODING), limit);
            let Some(bytes) = decoded.map_err(|it| Refusal::Upstream(it.to_string()))? else {
                guard.unverified(
                    origin,
                    "unknown_encoding",
                    "the answer's encoding is not known",
                    false,
                )?;
                return Ok(Response::from_parts(head, body::whole(stored.bytes.clone())));
            };
            head.headers.remove(header::CONTENT_ENCODING);
            answer.push_body(bytes.into_owned());
            guard.judge_answer(origin, &mut answer)?;
            Ok(Response::from_parts(head, body::whole(answer.release())))
        });
        judged.await?
    }

    async fn have_judged(&self, step: Step) -> Result<Vec<u8>, Refusal> {
        let shared = Arc::clone(&self.shared);
        self.carrier
            .desk
            .ask(move |guard| {
                let (origin, answer) = (&shared.0, &mut *locked(&shared.1));
                match step {
                    Step::Look => guard.look_at(origin, answer),
                    Step::End => guard.judge_answer(origin, answer),
                    Step::Cut => guard.judge_answer(origin, answer.cut()),
                }
            })
            .await??;
        Ok(locked(&self.shared.1).release())
    }
}

impl Filter for Watched {
    async fn push(&mut self, frames: Vec<Vec<u8>>) -> Result<Vec<u8>, Refusal> {
        {
            let (mut answer, limit) = (locked(&self.shared.1), self.carrier.limits.body_bytes);
            for frame in frames {
                answer.push(frame, true);
            }
            if answer.bytes() > limit {
                return Err(Refusal::Upstream(format!("its answer is larger than {limit} bytes")));
            } else if !answer.is_due() {
                return Ok(answer.release());
            }
        }
        self.have_judged(Step::Look).await
    }

    async fn end(&mut self, is_cut: bool) -> Result<Vec<u8>, Refusal> {
        self.have_judged(if is_cut { Step::Cut } else { Step::End }).await
    }

    fn error(&self, refusal: &Refusal) -> String {
        self.api.stream_error(refusal.status(), &refusal.to_string())
    }

    fn heartbeat(&self) -> &'static [u8] {
        // Google's SDKs take a comment for the start of an error.
        if self.api == Api::Gemini { b"\n" } else { b": held by Picket\n\n" }
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        // A judge may still have it, if the client has left.
        let known = self.shared.1.try_lock().map(|answer| (answer.tokens(), answer.bytes()));
        let (tokens, bytes) = known.unwrap_or_default();
        if let Some(meter) = self.meter.take() {
            meter(&self.shared.0, tokens, bytes);
        }
    }
}
