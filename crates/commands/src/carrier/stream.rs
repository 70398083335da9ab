//! Passes a stream of events on as a [`Filter`] lets them go; start at [`respond`].

use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::task::{Context, Poll};
use std::time::Duration;

use http_body_util::BodyExt;
use hyper::Response;
use hyper::body::{Bytes, Frame, Incoming};
use hyper::header::{self, HeaderMap};
use picket_proxy::sse::Splitter;
use tokio::sync::mpsc;
use tokio::time::{Instant, timeout_at};

use super::body::Body;
use super::eventstream::{self, Transcoder};
use super::refusal::Refusal;
use super::{Carrier, upstream};
use crate::resident::server::text;

/// A client hears something this often while frames are held, or it might take the stream for dead.
const HEARTBEAT: Duration = Duration::from_secs(15);

/// Judges the frames of one stream. Each step gives the bytes that may be sent.
pub(crate) trait Filter: Send + 'static {
    fn push(
        &mut self,
        frames: Vec<Vec<u8>>,
    ) -> impl Future<Output = Result<Vec<u8>, Refusal>> + Send;
    /// It is called once, unless a step has failed.
    fn end(&mut self, is_cut: bool) -> impl Future<Output = Result<Vec<u8>, Refusal>> + Send;
    /// What the stream's clients take for an error, and what they pass over.
    fn error(&self, refusal: &Refusal) -> String;
    fn heartbeat(&self) -> &'static [u8];
}

struct Stream<F> {
    carrier: Arc<Carrier>,
    source: Incoming,
    splitter: Splitter,
    /// It takes the splitter's place in one of Amazon's streams.
    transcoder: Option<Transcoder>,
    filter: F,
    silence: Duration,
    sent: Instant,
    is_over: bool,
    /// It follows what was left to send.
    failure: Option<Refusal>,
}

pub(crate) fn is_stream(headers: &HeaderMap) -> bool {
    text(headers, &header::CONTENT_TYPE).to_ascii_lowercase().starts_with("text/event-stream")
}

pub(super) fn is_binary(headers: &HeaderMap) -> bool {
    text(headers, &header::CONTENT_TYPE).to_ascii_lowercase().starts_with(eventstream::MEDIA_TYPE)
}

/// If it `waits`, the head goes with the first bytes, so that a block until then has its own status.
pub(crate) async fn respond(
    carrier: Arc<Carrier>,
    response: Response<Incoming>,
    filter: impl Filter,
    silence: Duration,
    waits: bool,
) -> Result<Response<Body>, Refusal> {
    let ((head, source), (sender, receiver)) = (response.into_parts(), mpsc::channel(1));
    carrier.streams.fetch_add(1, Ordering::Relaxed);
    let (splitter, sent) = (Splitter::default(), Instant::now());
    let mut stream = Box::new(Stream {
        carrier,
        source,
        splitter,
        transcoder: is_binary(&head.headers).then(Transcoder::default),
        filter,
        silence,
        sent,
        is_over: false,
        failure: None,
    });
    if waits && let Some(first) = stream.next().await? {
        _ = sender.try_send(first);
    }
    tokio::spawn(async move {
        loop {
            let next = tokio::select! {
                next = stream.next() => next,
                () = sender.closed() => break,
            };
            match next {
                Ok(Some(bytes)) if sender.send(bytes.clone()).await.is_err() => break,
                Ok(Some(_)) => {}
                Ok(None) => return,
                Err(refusal) => {
                    _ = sender.send(stream.error(&refusal)).await;
                    return;
                }
            }
        }
        // The client has left, but what it was sent is still judged and counted.
        if !stream.is_over {
            _ = stream.filter.end(true).await;
        }
    });
    Ok(Response::from_parts(head, Received(receiver).boxed_unsync()))
}

impl<F: Filter> Stream<F> {
    async fn next(&mut self) -> Result<Option<Bytes>, Refusal> {
        while !self.is_over {
            let mut bytes = self.step().await?;
            if let Some(transcoder) = &mut self.transcoder {
                bytes = transcoder.restore(&bytes);
            } else if bytes.is_empty() && !self.is_over && self.sent.elapsed() >= HEARTBEAT {
                bytes = self.filter.heartbeat().into();
            }
            if !bytes.is_empty() {
                self.sent = Instant::now();
                return Ok(Some(bytes.into()));
            }
        }
        self.failure.take().map_or(Ok(None), Err)
    }

    fn error(&self, refusal: &Refusal) -> Bytes {
        match self.transcoder {
            Some(_) => eventstream::exception(refusal.status(), &refusal.to_string()).into(),
            None => self.filter.error(refusal).into(),
        }
    }

    async fn step(&mut self) -> Result<Vec<u8>, Refusal> {
        let limit = self.carrier.limits.body_bytes;
        let pending = self.transcoder.as_ref().map_or(self.splitter.pending(), Transcoder::pending);
        self.failure = match timeout_at(Instant::now() + self.silence, self.source.frame()).await {
            _ if pending > limit => {
                Some(Refusal::Upstream(format!("an event is larger than {limit} bytes")))
            }
            Ok(Some(Ok(frame))) => {
                let bytes = frame.into_data().unwrap_or_default();
                let frames = match &mut self.transcoder {
                    Some(transcoder) => transcoder.push(&bytes),
                    None => Some(self.splitter.push(&bytes)),
                };
                match frames {
                    Some(frames) => return self.filter.push(frames).await,
                    None => Some(Refusal::Upstream("its stream is malformed".into())),
                }
            }
            Ok(Some(Err(error))) => Some(Refusal::Upstream(upstream::cause(&error))),
            Err(_) => Some(Refusal::Silent),
            Ok(None) if self.transcoder.is_some() && pending > 0 => {
                Some(Refusal::Upstream("its stream ends inside a message".into()))
            }
            Ok(None) => None,
        };
        self.is_over = true;
        let last = self.splitter.finish().filter(|_| self.failure.is_none());
        let bytes = self.filter.push(last.into_iter().collect()).await?;
        Ok([bytes, self.filter.end(self.failure.is_some()).await?].concat())
    }
}

impl<F> Drop for Stream<F> {
    fn drop(&mut self) {
        self.carrier.streams.fetch_sub(1, Ordering::Relaxed);
    }
}

struct Received(mpsc::Receiver<Bytes>);

impl hyper::body::Body for Received {
    type Data = Bytes;
    type Error = hyper::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, hyper::Error>>> {
        self.0.poll_recv(context).map(|bytes| bytes.map(|it| Ok(Frame::data(it))))
    }
}
