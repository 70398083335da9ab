//! A moment as the API and the database write it; start at [`Time`].

use std::borrow::Cow;
use std::fmt;
use std::time::Duration;

use jiff::Timestamp;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

pub(crate) const HOUR: Duration = Duration::from_hours(1);
pub(crate) const DAY: Duration = Duration::from_hours(24);
pub(crate) const WEEK: Duration = Duration::from_hours(7 * 24);
/// The start of 2200, in milliseconds. Up to there, a time fits in nanoseconds too.
const LATEST: i64 = 7_258_118_400_000;

/// Milliseconds since 1970. Its text always has the same length, and so sorts as it does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Time(i64);

impl Time {
    pub(crate) fn now() -> Self {
        Self::at(Timestamp::now().as_millisecond())
    }

    /// A time that is out of range is taken for the nearest that is not.
    pub(crate) fn at(milliseconds: i64) -> Self {
        Self(milliseconds.clamp(0, LATEST))
    }

    pub(crate) fn at_nanosecond(nanoseconds: i64) -> Self {
        Self::at(nanoseconds / 1_000_000)
    }

    pub(crate) fn parse(text: &str) -> Option<Self> {
        text.parse().ok().map(|it: Timestamp| Self::at(it.as_millisecond()))
    }

    pub(crate) fn seconds(self) -> i64 {
        self.0 / 1000
    }

    pub(crate) fn nanoseconds(self) -> i64 {
        self.0 * 1_000_000
    }

    pub(crate) fn after(self, length: Duration) -> Self {
        Self::at(self.0.saturating_add(milliseconds(length)))
    }

    pub(crate) fn before(self, length: Duration) -> Self {
        Self::at(self.0 - milliseconds(length))
    }

    /// The start of its hour, day or week in UTC. Such a week starts on a Thursday, as 1970 did.
    pub(crate) fn floor(self, span: Duration) -> Self {
        Self(self.0 - self.0 % milliseconds(span))
    }

    /// What the ids of that moment start with.
    pub(crate) fn key(self) -> String {
        format!("{:011x}", self.0)
    }
}

fn milliseconds(length: Duration) -> i64 {
    length.as_millis().try_into().unwrap_or(i64::MAX)
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.3}", Timestamp::from_millisecond(self.0).unwrap_or_default())
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let time = Self::parse(&String::deserialize(deserializer)?);
        time.ok_or_else(|| de::Error::custom("write a time such as 2030-01-31T18:00:00Z"))
    }
}

impl JsonSchema for Time {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Time".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "format": "date-time"})
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_and_keys_sort_as_times_do_and_are_read_back() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let [a, b] = [(); 2].map(|()| Time::at(random.i64(..) >> random.u32(0..40)));
            assert_eq!(a.to_string().cmp(&b.to_string()), a.cmp(&b));
            assert_eq!(a.key().cmp(&b.key()), a.cmp(&b));
            assert_eq!(Time::parse(&a.to_string()), Some(a));
            assert_eq!(Time::at_nanosecond(a.nanoseconds()), a);
        }
    }
}
