//! One request to a model, and its answer; start at [`exchange`].

use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use http_body_util::BodyExt;
use hyper::Response;
use hyper::body::Incoming;
use hyper::header;
use picket_event::json::repair;
use picket_host::outbox::Usage;
use picket_proxy::{Answer, Api, Endpoint, Guard, Origin, Passed, Prompt};

use super::Gateway;
use super::body::{self, Body};
use super::callers::Caller;
use super::refusal::Refusal;
use super::request::Call;
use super::stream::{self, Filter};
use crate::resident::locked;
use crate::resident::server::text;

/// For an answer that does not say how many tokens it took.
const BYTES_PER_TOKEN: usize = 4;

/// An answer on its way. The caller is charged for it when this is dropped, however it has ended.
struct Watched {
    gateway: Arc<Gateway>,
    caller: Option<Arc<Caller>>,
    api: Api,
    shared: Arc<(Origin, Mutex<Answer>)>,
    request_bytes: usize,
    began: Instant,
}

#[derive(Clone, Copy)]
enum Step {
    Look,
    End,
    Cut,
}

/// `place` is the upstream's, and `path` is decoded.
pub(super) async fn exchange(
    mut call: Call,
    place: usize,
    endpoint: Endpoint,
    path: &str,
) -> Result<Response<Body>, Refusal> {
    let (gateway, began) = (Arc::clone(&call.gateway), Instant::now());
    let (config, upstream) = (&gateway.config, &gateway.config.upstreams[place]);
    (call.origin.provider, call.origin.server_url) =
        (upstream.name.clone(), upstream.base.join(&call.outbound.path));
    call.origin.model =
        model_in(path).filter(|_| endpoint.api == Api::Gemini).map_or("", |it| &path[it]).into();
    let (call, passed) =
        gateway.desk.ask(move |guard| judge(guard, &mut call).map(|it| (call, it))).await??;
    let Call { caller, mut origin, mut outbound, body, .. } = call;
    if let Some(model) = passed.relay.as_ref().and_then(|it| it.model.as_ref()) {
        origin.model.clone_from(model);
        if let Some(old) = model_in(&outbound.path).filter(|_| endpoint.api == Api::Gemini) {
            outbound.path.replace_range(old, model);
        }
    }
    let url = outbound.address(upstream, passed.relay.as_ref())?;
    let changed = passed.body.inspect(|_| _ = outbound.headers.remove(header::CONTENT_ENCODING));
    let (sent, request_bytes) =
        (changed.map_or_else(|| body.bytes.clone(), Into::into), body.bytes.len());
    let response = gateway.client.send(outbound, &url, sent, config.silence).await?;
    drop(body);
    // To count tokens takes none.
    if !response.status().is_success()
        || !endpoint.has_answer && path.to_ascii_lowercase().ends_with("tokens")
    {
        return Ok(response.map(BodyExt::boxed_unsync));
    }
    let answer = Answer::new(
        endpoint.api,
        passed.watches_answer.then_some(config.hold_back),
        passed.placeholders,
    );
    let shared = Arc::new((origin, answer.into()));
    let watched = Watched {
        gateway: Arc::clone(&gateway),
        caller,
        api: endpoint.api,
        shared,
        request_bytes,
        began,
    };
    let is_plain = matches!(text(response.headers(), &header::CONTENT_ENCODING), "" | "identity");
    if !endpoint.has_answer {
        Ok(response.map(BodyExt::boxed_unsync))
    } else if is_plain && stream::is_stream(response.headers()) {
        stream::respond(Arc::clone(&gateway), response, watched, config.silence, true).await
    } else {
        watched.whole(response).await
    }
}

/// Gemini names the model in the path.
fn model_in(path: &str) -> Option<std::ops::Range<usize>> {
    let end = path.rfind(':').or_else(|| path.to_ascii_lowercase().rfind("%3a"))?;
    Some(path[..end].rfind('/')? + 1..end)
}

fn judge(guard: &mut Guard<'_>, call: &mut Call) -> Result<Passed, Refusal> {
    let Call { gateway, caller, origin, outbound, body } = call;
    let encoding = text(&outbound.headers, &header::CONTENT_ENCODING);
    let is_granted = |it: &Origin| {
        caller.as_ref().map_or(Ok(()), |caller| caller.grant.check(&it.provider, &it.model))
    };
    let Some(bytes) = body::decoded(&body.bytes, encoding, gateway.config.body_bytes)? else {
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
    Ok(guard.judge_prompt(origin, &prompt)?)
}

impl Watched {
    /// An answer that is not streamed, or is compressed although that was not asked for.
    async fn whole(self, response: Response<Incoming>) -> Result<Response<Body>, Refusal> {
        let (mut head, source) = response.into_parts();
        let (stored, limit) =
            (body::read_answer(&self.gateway, source).await?, self.gateway.config.body_bytes);
        let shared = Arc::clone(&self.shared);
        let judged = self.gateway.desk.ask(move |guard| {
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
        self.gateway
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
            let (mut answer, limit) = (locked(&self.shared.1), self.gateway.config.body_bytes);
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
        let guess = [self.request_bytes, bytes].map(|bytes| (bytes / BYTES_PER_TOKEN) as u64);
        let [input_tokens, output_tokens] = tokens.unwrap_or(guess);
        let (tokens, origin) = (input_tokens.saturating_add(output_tokens), &self.shared.0);
        self.gateway.metrics.tokens.fetch_add(tokens, Ordering::Relaxed);
        self.caller.iter().for_each(|caller| caller.charge(tokens));
        let usage = Usage {
            provider: origin.provider.clone(),
            model: picket_event::text::preview(&origin.model),
            input_tokens,
            output_tokens,
            duration_ms: self.began.elapsed().as_millis().try_into().unwrap_or(u64::MAX),
            ..Usage::default()
        };
        self.gateway.note_usage(self.caller.as_deref(), usage);
    }
}
