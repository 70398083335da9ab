//! Amazon's binary streams, shown to the rules as server-sent events; start at [`Transcoder`].
//!
//! A message is its length, its headers' length, a checksum, the headers, a payload of JSON and another
//! checksum. One that no rule has changed goes on as it came.

use std::collections::VecDeque;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::Crc;
use picket_proxy::sse;
use serde_json::{Value, json};

pub(super) const MEDIA_TYPE: &str = "application/vnd.amazon.eventstream";
const PRELUDE_BYTES: usize = 12;
const CHECKSUM_BYTES: usize = 4;
const STRING_HEADER: u8 = 7;

#[derive(Debug, Default)]
pub(super) struct Transcoder {
    unread: Vec<u8>,
    /// Those whose frames have been given out, and have not come back yet.
    waiting: VecDeque<Vec<u8>>,
}

/// The parts of a message.
struct Message<'a> {
    headers: &'a [u8],
    data: Vec<u8>,
    /// `InvokeModel` has the model's own event in Base64, under `bytes`.
    is_wrapped: bool,
}

impl Transcoder {
    /// A frame for each message that these bytes complete. There are none if one is malformed.
    pub(super) fn push(&mut self, bytes: &[u8]) -> Option<Vec<Vec<u8>>> {
        self.unread.extend_from_slice(bytes);
        let (mut rest, mut frames) = (&self.unread[..], Vec::new());
        while let Some((message, after)) = number(rest).and_then(|it| rest.split_at_checked(it)) {
            frames.push(Message::read(message)?.frame());
            self.waiting.push_back(message.into());
            rest = after;
        }
        self.unread.drain(..self.unread.len() - rest.len());
        Some(frames)
    }

    /// The size of the message that has begun.
    pub(super) fn pending(&self) -> usize {
        self.unread.len()
    }

    /// The messages for frames that have come back, which they do in order.
    pub(super) fn restore(&mut self, frames: &[u8]) -> Vec<u8> {
        let restored = |frame: Vec<u8>| {
            let original = self.waiting.pop_front()?;
            let Some(message) = Message::read(&original).filter(|it| it.frame() != frame) else {
                return Some(original);
            };
            let mut data = sse::data(&frame);
            if message.is_wrapped {
                data = json!({"bytes": BASE64_STANDARD.encode(data)}).to_string();
            }
            Some(encode(message.headers, data.as_bytes()))
        };
        sse::Splitter::default().push(frames).into_iter().filter_map(restored).flatten().collect()
    }
}

impl<'a> Message<'a> {
    fn read(message: &'a [u8]) -> Option<Self> {
        let inner = message.get(PRELUDE_BYTES..message.len().checked_sub(CHECKSUM_BYTES)?)?;
        let (headers, payload) = inner.split_at_checked(number(&message[4..])?)?;
        let outer: Value = serde_json::from_slice(payload).unwrap_or_default();
        let wrapped = outer["bytes"].as_str().map(|it| BASE64_STANDARD.decode(it));
        let wrapped = wrapped.transpose().ok()?;
        Some(Self {
            headers,
            is_wrapped: wrapped.is_some(),
            data: wrapped.unwrap_or(payload.into()),
        })
    }

    fn frame(&self) -> Vec<u8> {
        let line = self.data.iter().map(|it| if matches!(it, b'\n' | b'\r') { &b' ' } else { it });
        b"data: ".iter().chain(line).chain(b"\n\n").copied().collect()
    }
}

/// What ends a stream so that the SDKs raise an error. They do not try again after the first kind.
pub(super) fn exception(status: u16, message: &str) -> Vec<u8> {
    let kind = if status == 403 { "validationException" } else { "internalServerException" };
    let mut headers = Vec::new();
    for (name, value) in [
        (":message-type", "exception"),
        (":exception-type", kind),
        (":content-type", "application/json"),
    ] {
        let [name_bytes, value_bytes] = [name, value].map(|it| length(it.len())[3]);
        let parts = [&[name_bytes], name.as_bytes(), &[STRING_HEADER, 0, value_bytes]];
        headers.extend(parts.concat().into_iter().chain(value.bytes()));
    }
    encode(&headers, json!({"message": message}).to_string().as_bytes())
}

fn encode(headers: &[u8], payload: &[u8]) -> Vec<u8> {
    let checked = |bytes: Vec<u8>| {
        let mut crc = Crc::new();
        crc.update(&bytes);
        [&bytes[..], &crc.sum().to_be_bytes()].concat()
    };
    let total = PRELUDE_BYTES + headers.len() + payload.len() + CHECKSUM_BYTES;
    let prelude = checked([length(total), length(headers.len())].concat());
    checked([&prelude, headers, payload].concat())
}

fn number(bytes: &[u8]) -> Option<usize> {
    bytes.first_chunk().map(|it| u32::from_be_bytes(*it) as usize)
}

fn length(bytes: usize) -> [u8; 4] {
    u32::try_from(bytes).unwrap_or(u32::MAX).to_be_bytes()
}
