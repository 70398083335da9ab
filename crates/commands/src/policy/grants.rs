//! What `allow` and `pause` share: lengths of time, and their file; start at [`edit`].
//!
//! They are kept apart from the policy, which a person edits and may share between machines.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use picket_expr::function::parse_duration;
use picket_history::{GrantFile, Grants, JournalError};

use super::picket_home;
use crate::{Error, terminal};

/// Reads a length of time such as `10m`, or a number of days such as `7d`.
pub fn length(text: &str) -> Result<Duration, &'static str> {
    let length = match text.strip_suffix('d') {
        Some(days) => {
            days.parse::<u16>().ok().map(|it| SignedDuration::from_hours(i64::from(it) * 24))
        }
        None => parse_duration(text),
    };
    let length = length.filter(|length| *length >= SignedDuration::from_secs(1));
    length
        .map(SignedDuration::unsigned_abs)
        .ok_or("write a length such as `90s`, `10m`, `2h` or `7d`")
}

/// The pause and the grants that have not ended.
pub(crate) fn in_force(file: &GrantFile) -> Result<Grants, Error> {
    edit_file(file, false, |_| {})
}

/// When something that starts now ends, in seconds since 1970.
pub(super) fn end(length: Duration, longest: Duration) -> Result<i64, Error> {
    if length > longest {
        let hours = longest.as_secs() / 3600;
        return Err(Error::Usage(format!(
            "the longest is `{hours}h`; for more, change the policy"
        )));
    }
    Ok(Timestamp::now().as_second() + length.as_secs().cast_signed())
}

/// Gives what is left after the change.
pub(super) fn edit(create: bool, change: impl FnOnce(&mut Grants)) -> Result<Grants, Error> {
    edit_file(&GrantFile::in_folder(&picket_home()?), create, change)
}

fn edit_file(
    file: &GrantFile,
    create: bool,
    change: impl FnOnce(&mut Grants),
) -> Result<Grants, Error> {
    let mut left = Grants::default();
    let edited = file.edit(Timestamp::now().as_second(), create, |grants| {
        change(grants);
        left = grants.clone();
    });
    let message = |error| format!("`{}`: {error}", file.path.display());
    match edited {
        Ok(()) => {}
        Err(error @ JournalError::Damaged) => terminal::warn(&message(error))?,
        Err(error) => return Err(Error::Failed(format!("cannot use {}", message(error)))),
    }
    Ok(left)
}
