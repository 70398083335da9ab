//! The scripts that have failed in hooks lately; start at [`problems`].

use picket_history::observation;
use picket_host::{Places, scripts};
use picket_script::Tally;

use super::report::{self, Level, Problem};

/// How long a failure is shown, in nanoseconds.
const DAY: i64 = 24 * 3600 * 1_000_000_000;

pub(super) fn problems() -> Vec<Problem> {
    let tallies = Places::here().sessions(None).map(|folder| scripts::stores(&folder).tallies());
    let warning = |message: &str, fix| Level::Warning.problem("script_failed", message, fix);
    let tallies = match tallies.transpose() {
        Ok(tallies) => tallies.unwrap_or_default(),
        Err(error) => {
            let message = format!("the count of scripts' failures is not known: {error}");
            return vec![warning(&message, "look at `sessions/stores` in Picket's folder")];
        }
    };
    let recent = tallies.into_iter().filter(|(_, it)| it.last_time > observation::now() - DAY);
    let problem = |(rule, Tally { errors, timeouts, last, last_time })| {
        let time = report::time(u64::try_from(last_time / 1_000_000).unwrap_or_default());
        let counts = format!("errors: {errors}, timeouts: {timeouts}");
        let message = format!("the script of rule `{rule}` failed at {time} ({counts}): {last}");
        warning(&message, "mend the script; this warning ends a day after its last failure")
    };
    recent.map(problem).collect()
}
