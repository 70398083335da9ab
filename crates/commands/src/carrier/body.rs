//! Reads and makes the bodies of requests and responses; start at [`read`].

use std::borrow::Cow;
use std::io::{self, Read};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use flate2::read::{MultiGzDecoder, ZlibDecoder};
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Full};
use hyper::body::{Body as _, Bytes, Frame, Incoming};
use hyper::header::{self, HeaderValue};
use hyper::{Response, StatusCode};
use ruzstd::decoding::StreamingDecoder;
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::timeout;

use super::Carrier;
use super::refusal::Refusal;

pub(crate) type Body = UnsyncBoxBody<Bytes, hyper::Error>;

/// A body, and its share of the room for all of them.
#[derive(Debug, Default)]
pub(crate) struct Held {
    pub(crate) bytes: Bytes,
    _room: Option<OwnedSemaphorePermit>,
}

pub(crate) fn whole(bytes: impl Into<Bytes>) -> Body {
    Full::new(bytes.into()).map_err(|never| match never {}).boxed_unsync()
}

pub(crate) fn response(
    status: u16,
    media_type: &'static str,
    bytes: impl Into<Bytes>,
) -> Response<Body> {
    let mut response = Response::new(whole(bytes));
    *response.status_mut() = StatusCode::from_u16(status).unwrap_or_default();
    response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static(media_type));
    response
}

pub(crate) async fn read(
    carrier: &Carrier,
    body: &mut Incoming,
    time: Duration,
) -> Result<Held, Refusal> {
    let limit = carrier.limits.body_bytes;
    let (held, is_whole) = read_up_to(carrier, body, limit, time).await?;
    if is_whole { Ok(held) } else { Err(Refusal::TooLarge(limit)) }
}

/// It stops soon after `limit`, and tells whether that is all. Room is taken as the bytes come, so a
/// slow sender holds only what it has sent.
pub(crate) async fn read_up_to(
    carrier: &Carrier,
    body: &mut Incoming,
    limit: usize,
    time: Duration,
) -> Result<(Held, bool), Refusal> {
    if body.size_hint().lower() > limit as u64 {
        return Ok((Held::default(), false));
    }
    let (mut chunks, mut room) = (Vec::<Bytes>::new(), None::<OwnedSemaphorePermit>);
    let gather = async {
        while let Some(frame) = body.frame().await {
            let frame = frame.map_err(|_| Refusal::Invalid("the body is cut short".into()))?;
            let Ok(chunk) = frame.into_data() else { continue };
            let more = Arc::clone(&carrier.room)
                .try_acquire_many_owned(u32::try_from(chunk.len()).unwrap_or(u32::MAX));
            let mut more = more.map_err(|_| Refusal::Busy)?;
            room.take().into_iter().for_each(|held| more.merge(held));
            chunks.push(chunk);
            if room.insert(more).num_permits() > limit {
                return Ok(false);
            }
        }
        Ok::<_, Refusal>(true)
    };
    let is_whole = timeout(time, gather).await.map_err(|_| Refusal::TooSlow)??;
    let bytes = if chunks.len() == 1 { chunks.remove(0) } else { chunks.concat().into() };
    Ok((Held { bytes, _room: room }, is_whole))
}

/// A body whose start has been read, as it came.
pub(crate) fn resumed(start: Held, rest: Incoming) -> Body {
    Resumed { start: Some(start).filter(|it| !it.bytes.is_empty()), rest }.boxed_unsync()
}

/// The same for an upstream's answer, whose faults are the upstream's.
pub(crate) async fn read_answer(carrier: &Carrier, mut body: Incoming) -> Result<Held, Refusal> {
    read(carrier, &mut body, carrier.limits.silence).await.map_err(|refusal| match refusal {
        Refusal::TooSlow => Refusal::Silent,
        Refusal::Busy => Refusal::Busy,
        other => Refusal::Upstream(other.to_string()),
    })
}

/// The bytes without their `Content-Encoding`. There are none if that is not known.
pub(crate) fn decoded<'b>(
    bytes: &'b [u8],
    encoding: &str,
    limit: usize,
) -> Result<Option<Cow<'b, [u8]>>, Refusal> {
    let mut plain = Vec::new();
    let mut take = |reader: &mut dyn Read| reader.take(limit as u64 + 1).read_to_end(&mut plain);
    let read = match &*encoding.trim().to_ascii_lowercase() {
        "" | "identity" => return Ok(Some(bytes.into())),
        "gzip" | "x-gzip" => take(&mut MultiGzDecoder::new(bytes)),
        "deflate" => take(&mut ZlibDecoder::new(bytes)),
        "zstd" => {
            // What follows the first frame would go unread.
            let mut rest = bytes;
            let read = StreamingDecoder::new(&mut rest)
                .map_err(io::Error::other)
                .and_then(|mut it| take(&mut it));
            read.and_then(|size| {
                if rest.is_empty() || size > limit {
                    Ok(size)
                } else {
                    Err(io::Error::other("it has several frames"))
                }
            })
        }
        _ => return Ok(None),
    };
    match read {
        Ok(size) if size > limit => Err(Refusal::TooLarge(limit)),
        Ok(_) => Ok(Some(plain.into())),
        Err(error) => Err(Refusal::Invalid(format!("the body cannot be decompressed: {error}"))),
    }
}

struct Resumed {
    start: Option<Held>,
    rest: Incoming,
}

impl hyper::body::Body for Resumed {
    type Data = Bytes;
    type Error = hyper::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, hyper::Error>>> {
        match self.start.take() {
            Some(start) => Poll::Ready(Some(Ok(Frame::data(start.bytes)))),
            None => Pin::new(&mut self.rest).poll_frame(context),
        }
    }
}
