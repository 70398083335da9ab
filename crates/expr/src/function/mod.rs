//! The operators and functions that expressions call; start at [`Function::call`].
//!
//! They mean what they do in cel-go, which existing rules are written for. Each pays the [`Meter`]
//! before it works, so the step budget bounds time and memory, and each borrows its result from its
//! arguments where it can.

mod arithmetic;
mod builder;
mod compare;
mod convert;
mod format;
mod list;
mod lookup;
mod network;
mod options;
mod path;
#[cfg(test)]
mod tests;
mod text;
mod time;

use std::cmp::Ordering;

use picket_event::{LIMITS, words};

pub use self::compare::equal;
use self::compare::{order, text_bytes};
pub(crate) use self::list::sort_by;
pub(crate) use self::lookup::map;
pub use self::network::Network;
pub use self::time::parse_duration;
use crate::{Fault, Meter, Value};

/// The most arguments that any function takes, its receiver included.
pub const MAX_ARGUMENTS: usize = 4;

words! {
    /// An operator or function that evaluates all of its arguments first.
    pub enum Function {
        Negate = "-_",
        Add = "+",
        Subtract = "-",
        Multiply = "*",
        Divide = "/",
        Remainder = "%",
        Equal = "==",
        NotEqual = "!=",
        Less = "<",
        LessOrEqual = "<=",
        Greater = ">",
        GreaterOrEqual = ">=",
        In = "in",
        /// Whether a text is an address in the [`Network`] that another spells.
        InNetwork = "<<=",
        /// An item of a list, or by name a value of a map or a member of a record.
        Index = "[]",
        /// Whether a map has the key, or a record's member of that name is not empty.
        Has = "has",
        Size = "size",

        ToBool = "bool",
        ToBytes = "bytes",
        ToDouble = "double",
        ToDuration = "duration",
        ToInt = "int",
        ToText = "string",
        ToTimestamp = "timestamp",
        ToUint = "uint",
        TypeOf = "type",

        GetDate = "getDate",
        GetDayOfMonth = "getDayOfMonth",
        GetDayOfWeek = "getDayOfWeek",
        GetDayOfYear = "getDayOfYear",
        GetFullYear = "getFullYear",
        GetHours = "getHours",
        GetMilliseconds = "getMilliseconds",
        GetMinutes = "getMinutes",
        GetMonth = "getMonth",
        GetSeconds = "getSeconds",

        CanonicalPath = "canonical_path",
        CharAt = "charAt",
        Contains = "contains",
        EndsWith = "endsWith",
        Format = "format",
        IndexOf = "indexOf",
        Join = "join",
        LastIndexOf = "lastIndexOf",
        LowerAscii = "lowerAscii",
        /// With a pattern that is only known at run time.
        Matches = "matches",
        Quote = "strings.quote",
        Replace = "replace",
        Split = "split",
        StartsWith = "startsWith",
        Substring = "substring",
        Trim = "trim",
        UpperAscii = "upperAscii",

        /// The values of the options that have one of these names.
        FlagValues = "flag_values",
        HasFlag = "has_flag",
        /// Of a command. An effect has them as a member.
        Operands = "operands",

        Distinct = "distinct",
        Flatten = "flatten",
        Range = "lists.range",
        /// Of a list or of text.
        Reverse = "reverse",
        Slice = "slice",
        Sort = "sort",
    }
}

impl Function {
    /// The function's value for these arguments, the receiver first.
    ///
    /// What most rules call is answered here, and the rest out of line.
    #[inline]
    pub fn call<'a>(self, arguments: &[Value<'a>], meter: &Meter<'a>) -> Result<Value<'a>, Fault> {
        use Value::{Bool, Int, List, Text};
        match (self, arguments) {
            (Self::Equal, &[left, right]) => equal(left, right, meter).map(Bool),
            (Self::NotEqual, &[left, right]) => Ok(Bool(!equal(left, right, meter)?)),
            (Self::In, &[item, within]) => lookup::is_in(item, within, meter).map(Bool),
            (Self::Index, &[within, key]) => lookup::index(within, key, meter),
            (Self::Size, &[value]) => lookup::size(value, meter).map(int),
            (Self::Slice, &[List(items), Int(start), Int(end)]) => {
                items.slice(position(start)?, position(end)?).map(List).ok_or(Fault::OutOfRange)
            }
            (Self::Add, &[Int(left), Int(right)]) => {
                left.checked_add(right).map(Int).ok_or(Fault::Overflow)
            }
            (Self::StartsWith, &[Text(whole), Text(part)]) => {
                meter.read(part.len()).map(|()| Bool(whole.starts_with(part)))
            }
            (Self::EndsWith, &[Text(whole), Text(part)]) => {
                meter.read(part.len()).map(|()| Bool(whole.ends_with(part)))
            }
            (Self::Contains, &[Text(whole), Text(part)]) => {
                text::contains(whole, part, meter).map(Bool)
            }
            (Self::CanonicalPath, &[Text(path)]) => path::canonical(path, meter).map(Text),
            _ => self.call_other(arguments, meter),
        }
    }

    fn call_other<'a>(
        self,
        arguments: &[Value<'a>],
        meter: &Meter<'a>,
    ) -> Result<Value<'a>, Fault> {
        use Value::{Bool, Duration, List, Record, Text, Timestamp};
        let ordered = |left, right, holds: fn(Ordering) -> bool| {
            meter.read(text_bytes(left).len().min(text_bytes(right).len()))?;
            match order(left, right) {
                Err(Fault::Unordered) => Ok(Bool(false)),
                ordering => ordering.map(holds).map(Bool),
            }
        };
        match (self, arguments) {
            (Self::Less, &[left, right]) => ordered(left, right, Ordering::is_lt),
            (Self::LessOrEqual, &[left, right]) => ordered(left, right, Ordering::is_le),
            (Self::Greater, &[left, right]) => ordered(left, right, Ordering::is_gt),
            (Self::GreaterOrEqual, &[left, right]) => ordered(left, right, Ordering::is_ge),
            (Self::Negate, &[value]) => arithmetic::negate(value),
            (
                Self::Add | Self::Subtract | Self::Multiply | Self::Divide | Self::Remainder,
                &[left, right],
            ) => arithmetic::apply(self, left, right, meter),
            (Self::InNetwork, &[Text(address), Text(network)]) => {
                Ok(Bool(Network::parse(network).is_some_and(|it| it.contains(address))))
            }
            (Self::Has, &[within, key]) => lookup::has(within, key, meter).map(Bool),

            (Self::ToBool, &[value]) => convert::to_bool(value),
            (Self::ToBytes, &[value]) => convert::to_bytes(value),
            (Self::ToDouble, &[value]) => convert::to_double(value, meter),
            (Self::ToDuration, &[value]) => convert::to_duration(value, meter),
            (Self::ToInt, &[value]) => convert::to_int(value, meter),
            (Self::ToText, &[value]) => convert::to_text(value, meter).map(Text),
            (Self::ToTimestamp, &[value]) => convert::to_timestamp(value, meter),
            (Self::ToUint, &[value]) => convert::to_uint(value, meter),
            (Self::TypeOf, &[value]) => Ok(Value::Type(value.kind())),

            (Self::Format, &[Text(template), List(values)]) => {
                format::format(template, values, meter).map(Text)
            }
            (Self::Range, &[Value::Int(count)]) => list::range(count),

            // The others are methods, of whichever family their receiver is.
            (_, &[Text(receiver), ref rest @ ..]) => text::method(self, receiver, rest, meter),
            (_, &[List(receiver), ref rest @ ..]) => list::method(self, receiver, rest, meter),
            (_, &[Record(receiver), ref rest @ ..]) => options::method(self, receiver, rest, meter),
            (_, &[Duration(duration)]) => time::duration_part(self, duration),
            (_, &[Timestamp(utc)]) => time::timestamp_part(self, utc),
            (_, &[Timestamp(utc), Text(zone)]) => {
                time::timestamp_part(self, time::in_zone(utc, zone, meter)?)
            }
            _ => Err(Fault::WrongType),
        }
    }
}

/// A length or position as a value. Nothing in memory is too long for one.
#[inline]
fn int(count: usize) -> Value<'static> {
    Value::Int((count as u64).cast_signed())
}

/// An argument that must not be negative.
#[inline]
fn position(number: i64) -> Result<usize, Fault> {
    usize::try_from(number).map_err(|_| Fault::OutOfRange)
}

/// The depth of what is inside a value at `depth`. Variables let a rule build values that are
/// deeper than its own tree, so every walk over one counts.
fn deeper(depth: usize) -> Result<usize, Fault> {
    if depth < LIMITS.expression_nesting { Ok(depth + 1) } else { Err(Fault::Nesting) }
}
