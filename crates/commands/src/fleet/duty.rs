//! Keeps a command that stays running in step with the fleet's server; start at [`start`].

use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use picket_fleet::endpoint::{Endpoint, Round, SyncError};
use picket_fleet::protocol::Bundle;
use picket_host::Places;
use picket_records::Level;

use super::{survey, trouble};
use crate::resident::Resident;

/// After so long, a backlog makes way for the next look at the bundle.
const UPLOADING: Duration = Duration::from_secs(25);

/// Syncs at each `interval` while the machine is enrolled, which it may come to be at any time.
///
/// The thread is never joined: a round can be cut off anywhere.
pub(crate) fn start<R: Resident>(resident: &Arc<R>, interval: Duration, after_round: fn(&R)) {
    let resident = Arc::clone(resident);
    thread::spawn(move || {
        let mut told = None;
        loop {
            let (output, began) = (resident.output(), Instant::now());
            let trouble = match round() {
                Ok(round) => {
                    let bundle = round.as_ref().and_then(|it| it.bundle.as_ref());
                    after_round(&resident);
                    if let Some(bundle) =
                        bundle.filter(|_| round.as_ref().is_some_and(|it| it.is_new))
                    {
                        output.say(
                            Level::Info,
                            "bundle_activated",
                            &format!("bundle {} is in force", bundle.serial),
                        );
                    }
                    round.as_ref().and_then(trouble)
                }
                Err(error) => Some(error.to_string()),
            };
            match &trouble {
                _ if trouble == told => {}
                Some(cause) => output.say(
                    Level::Warn,
                    "sync_failing",
                    &format!("{cause}; the last good rules stay in force"),
                ),
                None => {
                    output.say(Level::Info, "sync_mended", "syncing with the server works again");
                }
            }
            told = trouble;
            // Machines that started together must not stay in step.
            thread::sleep(
                interval.mul_f64(0.9 + fastrand::f64() / 5.0).saturating_sub(began.elapsed()),
            );
        }
    });
}

fn round() -> Result<Option<Round>, SyncError> {
    let Some(endpoint) = Endpoint::open(&Places::here())? else { return Ok(None) };
    let survey = |bundle: Option<&Bundle>| survey::status(endpoint.enrolment.kind, bundle);
    endpoint.sync(Some(Instant::now() + UPLOADING), survey).map(Some)
}
