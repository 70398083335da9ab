//! The ends of a period, and the times that are held to it; start at [`since`].

use std::path::Path;

use jiff::Timestamp;
use jiff::civil::{Date, Time};
use jiff::tz::Offset;
use picket_history::observation;

use crate::policy;

const DAY: i64 = 24 * 3600 * 1_000_000_000;
const FORMS: &str = "write `2h` or `3d` for so long ago, `2030-01-31`, or `2030-01-31T18:00:00Z`";

/// In nanoseconds since 1970. A day counts from its start, in UTC.
pub fn since(text: &str) -> Result<i64, &'static str> {
    day(text).or_else(|| moment(text)).ok_or(FORMS)
}

/// The same, but a day counts to its end.
pub fn until(text: &str) -> Result<i64, &'static str> {
    day(text).and_then(|start| start.checked_add(DAY - 1)).or_else(|| moment(text)).ok_or(FORMS)
}

/// An event's own time.
pub(crate) fn parse(text: &str) -> Option<i64> {
    text.parse::<Timestamp>().ok()?.as_nanosecond().try_into().ok()
}

/// When a file was last written, which stands for the time of its events that have none.
pub(crate) fn of_file(path: &Path) -> Option<i64> {
    Timestamp::try_from(path.metadata().ok()?.modified().ok()?)
        .ok()?
        .as_nanosecond()
        .try_into()
        .ok()
}

fn day(text: &str) -> Option<i64> {
    let start = Date::strptime("%Y-%m-%d", text).ok()?.to_datetime(Time::midnight());
    Offset::UTC.to_timestamp(start).ok()?.as_nanosecond().try_into().ok()
}

fn moment(text: &str) -> Option<i64> {
    if let Some(time) = parse(text) {
        return Some(time);
    }
    let ago = policy::length(text).ok()?.as_nanos().try_into().ok()?;
    observation::now().checked_sub(ago)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_day_is_whole_and_a_length_is_so_long_ago() {
        assert_eq!([since("1970-01-02"), until("1970-01-02")], [Ok(DAY), Ok(2 * DAY - 1)]);
        assert_eq!(until("1970-01-02T01:00:00+01:00"), Ok(DAY));
        let (days, hours) = (since("2d").unwrap(), since("24h").unwrap());
        assert!(days <= hours - DAY && hours <= observation::now() - DAY);
        for text in ["", "d", "-1d", "yesterday", "9999-01-01", "2030-02-31", "2030-01-31T18:00"] {
            assert_eq!([since(text), until(text)], [Err(FORMS); 2], "{text}");
        }
    }
}
