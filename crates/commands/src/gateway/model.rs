//! One request to a model, as its caller may make it and is charged for it; start at [`exchange`].

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;

use hyper::Response;
use picket_host::outbox::Usage;
use picket_proxy::{Endpoint, Origin};

use super::request::Call;
use crate::carrier::body::Body;
use crate::carrier::model::{self, Meter};
use crate::carrier::refusal::Refusal;

/// For an answer that does not say how many tokens it took.
const BYTES_PER_TOKEN: usize = 4;

/// `place` is the upstream's, and `path` is decoded.
pub(super) async fn exchange(
    mut call: Call,
    place: usize,
    endpoint: Endpoint,
    path: &str,
) -> Result<Response<Body>, Refusal> {
    let (gateway, began) = (Arc::clone(&call.gateway), Instant::now());
    let (carrier, upstream) = (Arc::clone(&gateway.carrier), &gateway.config.upstreams[place]);
    (call.origin.provider, call.origin.server_url) =
        (upstream.name.clone(), upstream.base.join(&call.outbound.path));
    let limits = carrier.limits;
    let judged = carrier.desk.ask(move |guard| {
        let Call { caller, origin, outbound, body, .. } = &mut call;
        let is_granted = |it: &Origin| {
            caller.as_ref().map_or(Ok(()), |caller| caller.grant.check(&it.provider, &it.model))
        };
        let passed =
            model::judge(guard, limits, endpoint, origin, outbound, &body.bytes, is_granted);
        passed.map(|it| (call, it))
    });
    let (Call { caller, origin, mut outbound, body, .. }, mut passed) = judged.await??;
    let url = outbound.address(upstream, passed.relay.as_ref())?;
    let sent = passed.body.take().map_or_else(|| body.bytes.clone(), Into::into);
    let request_bytes = body.bytes.len();
    let response = carrier.client.send(outbound, &url, sent, limits.silence).await?;
    drop(body);
    let charge = move |origin: &Origin, tokens: Option<[u64; 2]>, answer_bytes: usize| {
        let guess = [request_bytes, answer_bytes].map(|bytes| (bytes / BYTES_PER_TOKEN) as u64);
        let [input_tokens, output_tokens] = tokens.unwrap_or(guess);
        let tokens = input_tokens.saturating_add(output_tokens);
        gateway.metrics.tokens.fetch_add(tokens, Ordering::Relaxed);
        if let Some(caller) = &caller {
            caller.charge(tokens);
        }
        let usage = Usage {
            provider: origin.provider.clone(),
            model: picket_event::text::preview(&origin.model),
            input_tokens,
            output_tokens,
            duration_ms: began.elapsed().as_millis().try_into().unwrap_or(u64::MAX),
            ..Usage::default()
        };
        gateway.note_usage(caller.as_deref(), usage);
    };
    // To count tokens takes none.
    let is_free = !endpoint.has_answer && path.to_ascii_lowercase().ends_with("tokens");
    let meter = (!is_free).then(|| Box::new(charge) as Meter);
    model::answer(carrier, endpoint, origin, passed, response, meter).await
}
