//! Whether an enrolled machine is in step with its server; start at [`problems`].

use jiff::Timestamp;
use picket_fleet::endpoint::Endpoint;
use picket_fleet::protocol::ClientKind;
use picket_host::Places;

use super::report::{Level, Problem};
use crate::policy::shown_time;

/// A laptop that has slept needs a round or two.
const STALE_SECONDS: i64 = 3600;

/// A gateway guards other machines' agents, so it needs none of its own.
pub(super) fn is_gateway() -> bool {
    matches!(Endpoint::open(&Places::here()), Ok(Some(it)) if it.enrolment.kind == ClientKind::Gateway)
}

pub(super) fn problems() -> Vec<Problem> {
    let endpoint = match Endpoint::open(&Places::here()) {
        Ok(None) => return Vec::new(),
        Ok(Some(endpoint)) => endpoint,
        Err(error) => {
            return vec![Level::Error.problem(
                "bad_enrolment",
                &error.to_string(),
                "run `picket enroll` again",
            )];
        }
    };
    let (progress, tell) = (endpoint.progress(), "tell your administrator");
    let warning = |code, message: &str, fix| Level::Warning.problem(code, message, fix);
    let absent = endpoint.bundle().is_none().then(|| {
        Level::Error.problem(
            "no_bundle",
            "this machine has no bundle from its server",
            "run `picket sync`",
        )
    });
    let refused = progress.refusal.as_ref().map(|why| {
        warning("bundle_refused", &format!("the server's bundle was refused: {why}"), tell)
    });
    let unsynced = match &progress.failure {
        Some(cause) => Some(warning(
            "sync_failing",
            cause,
            "`picket sync` tries again; findings wait until it works",
        )),
        None => (Timestamp::now().as_second() - progress.synced > STALE_SECONDS).then(|| {
            let message =
                format!("this machine has not synced since {}", shown_time(progress.synced));
            warning("sync_idle", &message, "run `picket service install`")
        }),
    };
    let others =
        endpoint.problems(&progress).into_iter().map(|it| warning("sync_incomplete", &it, tell));
    [absent, refused, unsynced].into_iter().flatten().chain(others).collect()
}
