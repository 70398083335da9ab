//! Reads and makes the bodies of requests and responses; start at [`read`].

use std::borrow::Cow;
use std::io::{self, Read};
use std::sync::Arc;
use std::time::Duration;

use flate2::read::{MultiGzDecoder, ZlibDecoder};
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Full};
use hyper::body::{Body as _, Bytes, Incoming};
use hyper::header::{self, HeaderValue};
use hyper::{Response, StatusCode};
use ruzstd::decoding::StreamingDecoder;
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::timeout;

use super::Gateway;
use super::refusal::Refusal;

pub(super) type Body = UnsyncBoxBody<Bytes, hyper::Error>;

/// A body, and its share of the room for all of them.
#[derive(Debug)]
pub(super) struct Held {
    pub(super) bytes: Bytes,
    _room: Option<OwnedSemaphorePermit>,
}

pub(super) fn whole(bytes: impl Into<Bytes>) -> Body {
    Full::new(bytes.into()).map_err(|never| match never {}).boxed_unsync()
}

pub(super) fn response(
    status: u16,
    media_type: &'static str,
    bytes: impl Into<Bytes>,
) -> Response<Body> {
    let mut response = Response::new(whole(bytes));
    *response.status_mut() = StatusCode::from_u16(status).unwrap_or_default();
    response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static(media_type));
    response
}

/// Room is taken as the bytes come, so a slow sender holds only what it has sent.
pub(super) async fn read(
    gateway: &Gateway,
    body: &mut Incoming,
    time: Duration,
) -> Result<Held, Refusal> {
    let limit = gateway.config.body_bytes;
    if body.size_hint().lower() > limit as u64 {
        return Err(Refusal::TooLarge(limit));
    }
    let (mut chunks, mut room) = (Vec::<Bytes>::new(), None::<OwnedSemaphorePermit>);
    let gather = async {
        while let Some(frame) = body.frame().await {
            let frame = frame.map_err(|_| Refusal::Invalid("the body is cut short".into()))?;
            let Ok(chunk) = frame.into_data() else { continue };
            let more = Arc::clone(&gateway.room)
                .try_acquire_many_owned(u32::try_from(chunk.len()).unwrap_or(u32::MAX));
            let mut more = more.map_err(|_| Refusal::Busy)?;
            room.take().into_iter().for_each(|held| more.merge(held));
            if room.insert(more).num_permits() > limit {
                return Err(Refusal::TooLarge(limit));
            }
            chunks.push(chunk);
        }
        Ok(())
    };
    timeout(time, gather).await.map_err(|_| Refusal::TooSlow)??;
    let bytes = if chunks.len() == 1 { chunks.remove(0) } else { chunks.concat().into() };
    Ok(Held { bytes, _room: room })
}

/// The same for an upstream's answer, whose faults are the upstream's.
pub(super) async fn read_answer(gateway: &Gateway, mut body: Incoming) -> Result<Held, Refusal> {
    read(gateway, &mut body, gateway.config.silence).await.map_err(|refusal| match refusal {
        Refusal::TooSlow => Refusal::Silent,
        Refusal::Busy => Refusal::Busy,
        other => Refusal::Upstream(other.to_string()),
    })
}

/// The bytes without their `Content-Encoding`. There are none if that is not known.
pub(super) fn decoded<'b>(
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
