//! Checks one HTTP request, reads its body and gives its status; start at [`answer`].

use std::sync::Arc;

use http_body_util::{BodyExt, Full};
use hyper::body::{Body, Bytes, Incoming};
use hyper::header::{self, HeaderValue};
use hyper::http::request::Parts;
use hyper::{Method, Request, Response, StatusCode};
use picket_sources::otlp::{DecodeError, Encoding};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};
use tokio::time::timeout;

use super::Shared;
use crate::resident::server::{Service, Timeouts, discard, text};

/// One body, on the wire and again once it is decompressed.
pub(super) const BODY_BYTES: usize = 4 << 20;
/// All the bodies that are arriving or waiting to be judged.
pub(super) const HELD_BYTES: usize = 8 * BODY_BYTES;
/// What a request counts for besides its body, so that empty ones are bounded too.
const REQUEST_BYTES: u32 = 4 << 10;

/// A body that waits to be judged.
#[derive(Debug)]
pub(super) struct Job {
    pub(super) body: Vec<u8>,
    pub(super) encoding: Encoding,
    pub(super) is_gzipped: bool,
    /// Takes the number of log records that gave no event.
    pub(super) reply: oneshot::Sender<Result<u64, Refusal>>,
    /// Its share of [`HELD_BYTES`].
    _room: OwnedSemaphorePermit,
}

/// Why a request is not accepted. No message quotes it.
#[derive(Debug, thiserror::Error)]
pub(super) enum Refusal {
    #[error("only /v1/logs, /v1/traces and /v1/metrics are served")]
    Path,
    #[error("only POST is served")]
    Method,
    #[error("a request from a web page, which has an Origin header, is not accepted")]
    WebPage,
    #[error("the Content-Type must be application/x-protobuf or application/json")]
    ContentType,
    #[error("the Content-Encoding must be gzip or identity")]
    ContentEncoding,
    #[error("the body is larger than {} MiB; send smaller batches", BODY_BYTES >> 20)]
    TooLarge,
    #[error("the body did not arrive in time")]
    TooSlow,
    #[error("the body is cut short")]
    Cut,
    #[error("the body is not valid gzip")]
    Gzip,
    #[error(transparent)]
    Undecodable(#[from] DecodeError),
    #[error("too many requests are waiting; try again")]
    Busy,
    #[error("records cannot be written or delivered; try again")]
    Output,
    #[error("Picket met a fault of its own in this request")]
    Fault,
}

impl Refusal {
    fn status(&self) -> StatusCode {
        match self {
            Self::Cut | Self::Gzip | Self::Undecodable(_) => StatusCode::BAD_REQUEST,
            Self::WebPage => StatusCode::FORBIDDEN,
            Self::Path => StatusCode::NOT_FOUND,
            Self::Method => StatusCode::METHOD_NOT_ALLOWED,
            Self::TooSlow => StatusCode::REQUEST_TIMEOUT,
            Self::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Self::ContentType | Self::ContentEncoding => StatusCode::UNSUPPORTED_MEDIA_TYPE,
            Self::Fault => StatusCode::INTERNAL_SERVER_ERROR,
            Self::Busy | Self::Output => StatusCode::SERVICE_UNAVAILABLE,
        }
    }
}

impl Service for Shared {
    type Body = Full<Bytes>;

    async fn answer(self: Arc<Self>, request: Request<Incoming>) -> Response<Full<Bytes>> {
        answer(request, &self).await
    }

    fn timeouts(&self) -> Timeouts {
        self.timeouts
    }
}

/// The response is in the request's encoding, or else in protobuf.
async fn answer(request: Request<Incoming>, shared: &Shared) -> Response<Full<Bytes>> {
    let (head, body) = request.into_parts();
    let encoding = Encoding::of(text(&head.headers, &header::CONTENT_TYPE));
    let outcome = handle(&head, encoding, body, shared).await;
    let encoding = encoding.unwrap_or(Encoding::Protobuf);
    let (status, body) = match outcome {
        Ok(unmapped) => (StatusCode::OK, encoding.accepted(unmapped)),
        Err(refusal) => {
            let (status, cause) = (refusal.status(), refusal.to_string());
            // Agents hide their exporters' errors, so this is where a person learns of them.
            let message = format!("a request was refused with {}: {cause}", status.as_u16());
            shared.output.complain("request_refused", &message);
            (status, encoding.refused(&cause))
        }
    };
    let mut response = Response::new(Full::from(body));
    *response.status_mut() = status;
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(encoding.content_type()));
    if status == StatusCode::METHOD_NOT_ALLOWED {
        headers.insert(header::ALLOW, HeaderValue::from_static("POST"));
    }
    response
}

async fn handle(
    head: &Parts,
    encoding: Option<Encoding>,
    mut body: Incoming,
    shared: &Shared,
) -> Result<u64, Refusal> {
    let (reply, verdict) = oneshot::channel();
    let received = timeout(shared.timeouts.body, async {
        let job = receive(head, encoding, &mut body, &shared.room, reply).await;
        // A client that asks before it sends is still listening.
        if job.is_ok() || !head.headers.contains_key(header::EXPECT) {
            discard(&mut body).await;
        }
        job
    });
    match received.await.map_err(|_| Refusal::TooSlow)?? {
        Some(job) => shared.queue.push(job),
        None => return Ok(0),
    }
    verdict.await.unwrap_or(Err(Refusal::Fault))
}

/// There is no job for traces and metrics.
async fn receive(
    Parts { method, uri, headers, .. }: &Parts,
    encoding: Option<Encoding>,
    body: &mut Incoming,
    room: &Arc<Semaphore>,
    reply: oneshot::Sender<Result<u64, Refusal>>,
) -> Result<Option<Job>, Refusal> {
    let is_logs = match uri.path() {
        "/v1/logs" => true,
        "/v1/traces" | "/v1/metrics" => false,
        _ => return Err(Refusal::Path),
    };
    if method != Method::POST {
        return Err(Refusal::Method);
    }
    // A browser sends it with every POST, even when a page's own name has been made to lead here.
    if headers.contains_key(header::ORIGIN) {
        return Err(Refusal::WebPage);
    }
    let encoding = encoding.ok_or(Refusal::ContentType)?;
    if !is_logs {
        return Ok(None);
    }
    let is_gzipped = match text(headers, &header::CONTENT_ENCODING).to_ascii_lowercase().as_str() {
        "" | "identity" => false,
        "gzip" => true,
        _ => return Err(Refusal::ContentEncoding),
    };
    let (body, room) = read(body, room).await?;
    Ok(Some(Job { body, encoding, is_gzipped, reply, _room: room }))
}

/// Room is taken as bytes arrive, so a client that only announces a large body holds none.
async fn read(
    body: &mut Incoming,
    room: &Arc<Semaphore>,
) -> Result<(Vec<u8>, OwnedSemaphorePermit), Refusal> {
    let take = |bytes| Arc::clone(room).try_acquire_many_owned(bytes).map_err(|_| Refusal::Busy);
    let announced = usize::try_from(body.size_hint().lower()).ok().filter(|it| *it <= BODY_BYTES);
    let mut bytes = Vec::with_capacity(announced.ok_or(Refusal::TooLarge)?);
    let mut held = take(REQUEST_BYTES)?;
    while let Some(frame) = body.frame().await {
        let data = frame.map_err(|_| Refusal::Cut)?.into_data().unwrap_or_default();
        let more =
            u32::try_from(data.len()).ok().filter(|_| bytes.len() + data.len() <= BODY_BYTES);
        held.merge(take(more.ok_or(Refusal::TooLarge)?)?);
        bytes.extend_from_slice(&data);
    }
    Ok((bytes, held))
}

#[cfg(test)]
mod tests {
    use std::thread;
    use std::time::Duration;

    use picket_host::records::RecordOptions;

    use super::*;
    use crate::resident::server::received;

    const POST: &str = "POST /v1/logs HTTP/1.1\r\nContent-Type: application/json\r\n";
    const SOON: Duration = Duration::from_millis(20);
    const NEVER: Timeouts = Timeouts {
        headers: Duration::MAX,
        body: Duration::MAX,
        response: Duration::MAX,
        idle: Duration::MAX,
    };

    fn shared(timeouts: Timeouts) -> Shared {
        Shared { timeouts, ..Shared::open(&RecordOptions::default(), true).unwrap() }
    }

    #[test]
    fn a_client_that_stalls_is_cut_off() {
        let received = |timeouts, sent: &str| received(&Arc::new(shared(timeouts)), sent);
        assert_eq!(received(Timeouts { headers: SOON, ..NEVER }, POST), "");
        let slow = received(
            Timeouts { body: SOON, ..NEVER },
            &format!("{POST}Content-Length: 2\r\n\r\n{{"),
        );
        assert!(slow.starts_with("HTTP/1.1 408"), "{slow}");
        let idle = received(Timeouts { idle: SOON, ..NEVER }, "GET / HTTP/1.1\r\n\r\n");
        assert!(idle.starts_with("HTTP/1.1 404") && !idle.contains("connection: close"), "{idle}");
    }

    #[test]
    fn a_body_with_no_room_is_to_be_sent_again_and_one_that_is_lost_is_a_fault() {
        let request = format!("{POST}Connection: close\r\nContent-Length: 2\r\n\r\n{{}}");
        let shared = Arc::new(shared(NEVER));
        let room = shared.room.available_permits();
        shared.room.forget_permits(room);
        assert!(received(&shared, &request).starts_with("HTTP/1.1 503"));

        shared.room.add_permits(room);
        thread::scope(|scope| {
            scope.spawn(|| drop(shared.queue.take(shared.queue.change_crew())));
            assert!(received(&shared, &request).starts_with("HTTP/1.1 500"));
        });
        assert_eq!(shared.room.available_permits(), room);
    }
}
