//! Reads a request in protobuf; start at [`decode`].
//!
//! `prost` builds whatever it is given, so a first walk over the bytes, which allocates nothing,
//! holds them to the limits. The same walk mends text that is not UTF-8: one emoji that an agent cut
//! in half would otherwise cost every record of the batch.

use opentelemetry_proto::tonic::collector::logs::v1::ExportLogsServiceRequest;
use prost::Message as _;
use prost::encoding::{WireType, decode_key, decode_varint};

use super::limits::{Budget, DecodeError, Limit};
use crate::lines::replace_invalid;

pub(super) fn decode(body: &mut [u8]) -> Result<ExportLogsServiceRequest, DecodeError> {
    walk(Message::Request, body, 0, &mut Budget::default())?;
    ExportLogsServiceRequest::decode(&*body).map_err(|_| DecodeError::Protobuf)
}

/// What a length-delimited field holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Message {
    Request,
    ResourceLogs,
    Resource,
    EntityRef,
    ScopeLogs,
    Scope,
    Record,
    KeyValue,
    Value,
    Array,
    KeyValueList,
    Text,
}

impl Message {
    /// What the field with this number holds, and what each one counts toward.
    fn field(self, number: u32) -> Option<(Self, Option<Limit>)> {
        Some(match (self, number) {
            (Self::Request, 1) => (Self::ResourceLogs, Some(Limit::Resources)),
            (Self::ResourceLogs, 1) => (Self::Resource, None),
            (Self::ResourceLogs, 2) => (Self::ScopeLogs, Some(Limit::Scopes)),
            (Self::Resource, 3) => (Self::EntityRef, Some(Limit::Values)),
            (Self::EntityRef, 3 | 4) => (Self::Text, Some(Limit::Values)),
            (Self::ScopeLogs, 1) => (Self::Scope, None),
            (Self::ScopeLogs, 2) => (Self::Record, Some(Limit::Records)),
            (Self::Resource | Self::KeyValueList, 1) | (Self::Scope, 3) | (Self::Record, 6) => {
                (Self::KeyValue, Some(Limit::Values))
            }
            (Self::Record, 5) | (Self::Array, 1) => (Self::Value, Some(Limit::Values)),
            (Self::KeyValue, 2) => (Self::Value, None),
            (Self::Value, 5) => (Self::Array, None),
            (Self::Value, 6) => (Self::KeyValueList, None),
            (Self::KeyValue | Self::Value, 1) | (Self::Record, 3 | 12) => (Self::Text, None),
            _ => return None,
        })
    }
}

/// `depth` is the number of values around `bytes`.
fn walk(
    message: Message,
    mut bytes: &mut [u8],
    depth: usize,
    budget: &mut Budget,
) -> Result<(), DecodeError> {
    let (depth, mut attributes) = (depth + usize::from(message == Message::Value), 0);
    Limit::Depth.check(depth)?;
    while !bytes.is_empty() {
        let ((number, content), rest) = first_field(bytes).ok_or(DecodeError::Protobuf)?;
        bytes = rest;
        let Some((content, (inner, limit))) = content.zip(message.field(number)) else { continue };
        limit.map_or(Ok(()), |limit| budget.spend(limit))?;
        attributes += usize::from(inner == Message::KeyValue);
        Limit::Attributes.check(attributes)?;
        match inner {
            Message::Text => replace_invalid(content),
            _ => walk(inner, content, depth, budget)?,
        }
    }
    Ok(())
}

/// A field's number and, if it is length-delimited, its content.
type Field<'a> = (u32, Option<&'a mut [u8]>);

/// With the bytes after it.
fn first_field(bytes: &mut [u8]) -> Option<(Field<'_>, &mut [u8])> {
    let mut rest = &*bytes;
    let (number, wire_type) = decode_key(&mut rest).ok()?;
    let length = match wire_type {
        WireType::LengthDelimited => usize::try_from(decode_varint(&mut rest).ok()?).ok()?,
        WireType::Varint => decode_varint(&mut rest).map(|_| 0).ok()?,
        WireType::SixtyFourBit => size_of::<u64>(),
        WireType::ThirtyTwoBit => size_of::<u32>(),
        WireType::StartGroup | WireType::EndGroup => return None,
    };
    let head = bytes.len() - rest.len();
    let (content, rest) = bytes[head..].split_at_mut_checked(length)?;
    Some(((number, (wire_type == WireType::LengthDelimited).then_some(content)), rest))
}
