//! `picket enroll`, `sync` and `unenroll`; start at [`enroll`].

pub(crate) mod duty;
pub mod service;
mod survey;

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use picket_agents::Agent;
use picket_event::text::printable;
use picket_fleet::endpoint::{Endpoint, Round, SyncError};
use picket_fleet::protocol::{Application, ClientKind};
use picket_host::Places;
use picket_records::Run;

use crate::terminal::{self, count};
use crate::{Error, policy};

#[derive(Debug)]
pub struct Options {
    pub url: String,
    pub key: String,
    pub is_gateway: bool,
    /// With none, all that are found.
    pub agents: Vec<&'static Agent>,
    pub ca_file: Option<PathBuf>,
    pub installs_service: bool,
    pub yes: bool,
}

/// Joins a fleet, takes its bundle, and installs hooks that enforce it.
pub fn enroll(options: &Options) -> Result<(), Error> {
    let (places, mut out) = (Places::here(), io::stdout());
    if let Ok(Some(earlier)) = Endpoint::open(&places) {
        let question =
            format!("This machine is enrolled with {}. Enrol it anew?", earlier.enrolment.url);
        terminal::confirm(&question, options.yes)?;
    }
    let read =
        |path: &PathBuf| fs::read_to_string(path).map_err(|it| Error::cannot("read", path, it));
    let application = Application {
        key: options.key.trim().into(),
        hostname: Run::start().user_and_machine().1.into(),
        os: std::env::consts::OS.into(),
        kind: if options.is_gateway { ClientKind::Gateway } else { ClientKind::Endpoint },
        version: env!("CARGO_PKG_VERSION").into(),
    };
    let authorities = options.ca_file.as_ref().map(read).transpose()?;
    let endpoint = Endpoint::enrol(&places, &options.url, authorities, &application)?;
    let (url, admission) = (&endpoint.enrolment.url, &endpoint.enrolment.admission);
    writeln!(out, "Enrolled with {url} as {}.", printable(&admission.client_id))?;
    writeln!(
        out,
        "Only bundles signed with {} are taken.",
        printable(&admission.bundle_public_key)
    )?;
    report(&round(&endpoint)?)?;
    if options.is_gateway {
        return Ok(writeln!(
            out,
            "\n`picket gateway` now takes its rules and its callers from the server."
        )?);
    }
    let guarded = policy::guard_for_fleet(&options.agents);
    // So that the console shows the hooks at once.
    round(&endpoint)?;
    if options.installs_service {
        writeln!(out)?;
        service::install()?;
    } else {
        writeln!(out, "\nTo get new rules and to deliver findings, run one of these:")?;
        writeln!(out, "  picket service install  keeps `picket watch` running for you")?;
        writeln!(out, "  picket sync             does it once")?;
    }
    guarded
}

/// Runs one round. It fails if the server cannot be reached, or its bundle is refused.
pub fn sync() -> Result<(), Error> {
    let message = "this machine is not enrolled; run `picket enroll URL --key KEY`";
    let endpoint = Endpoint::open(&Places::here())?.ok_or_else(|| Error::Failed(message.into()))?;
    let round = round(&endpoint)?;
    endpoint.problems(&round.progress).iter().try_for_each(|it| terminal::warn(it))?;
    report(&round)
}

/// Leaves the fleet, once what waits has had a last chance to be delivered.
pub fn unenroll(yes: bool) -> Result<(), Error> {
    let places = Places::here();
    if !places.fleet_folder().is_some_and(|folder| folder.exists()) {
        return Ok(writeln!(io::stdout(), "This machine is not enrolled.")?);
    }
    terminal::confirm("Stop enforcing the fleet's rules?", yes)?;
    if let Ok(Some(endpoint)) = Endpoint::open(&places) {
        let last = endpoint.sync(None, survey::farewell).map(|round| round.progress.failure);
        if let Some(cause) = last.unwrap_or_else(|error| Some(error.to_string())) {
            terminal::warn(&format!(
                "the server was not told, and what waited for it is dropped: {cause}"
            ))?;
        }
    }
    Endpoint::leave(&places)?;
    Ok(writeln!(
        io::stdout(),
        "Left the fleet. The hooks stay; `picket init` gives them a policy that blocks."
    )?)
}

fn round(endpoint: &Endpoint) -> Result<Round, SyncError> {
    endpoint.sync(None, |bundle| survey::status(endpoint.enrolment.kind, bundle))
}

fn report(round: &Round) -> Result<(), Error> {
    let mut out = io::stdout();
    if let Some(bundle) = &round.bundle {
        let verb = if round.is_new { "is now" } else { "stays" };
        let rules = count(bundle.content.rules.len(), "custom rule");
        writeln!(out, "Bundle {} {verb} in force, with {rules}.", bundle.serial)?;
    }
    if round.uploaded > 0 {
        writeln!(out, "Delivered {}.", count(round.uploaded, "event"))?;
    }
    trouble(round).map_or(Ok(()), |message| Err(Error::Failed(message)))
}

/// What has gone wrong in a round, as a sentence.
fn trouble(Round { progress, .. }: &Round) -> Option<String> {
    let refusal =
        progress.refusal.as_ref().map(|why| format!("the server's bundle was refused: {why}"));
    progress.failure.clone().or(refusal)
}

impl From<SyncError> for Error {
    fn from(error: SyncError) -> Self {
        match error {
            SyncError::Address(_) => Self::Usage(error.to_string()),
            _ => Self::Failed(error.to_string()),
        }
    }
}
