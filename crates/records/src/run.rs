//! Which process wrote a record, and on which machine; start at [`Run`].
//!
//! Every hook needs the run's id, but few write a record, so the endpoint is worked out on first use.

use std::env;
use std::hash::{BuildHasher, RandomState};
use std::sync::OnceLock;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

/// One process of Picket.
#[derive(Clone, Debug)]
pub struct Run {
    id: String,
    endpoint: OnceLock<Endpoint>,
}

impl Run {
    /// A run that starts now.
    pub fn start() -> Self {
        let time = Timestamp::now().strftime("%Y%m%dT%H%M%S.%N");
        // The system's random source keys this hasher, and asking for it cannot fail.
        let random = RandomState::new().hash_one(());
        Self { id: format!("run-{time}-{random:016x}"), endpoint: OnceLock::new() }
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn user_and_machine(&self) -> (&str, &str) {
        (&self.endpoint().username, &self.endpoint().hostname)
    }

    pub(crate) fn endpoint(&self) -> &Endpoint {
        self.endpoint.get_or_init(Endpoint::here)
    }
}

#[derive(Clone, Debug, JsonSchema, Serialize)]
pub(crate) struct Endpoint {
    hostname: String,
    os: &'static str,
    arch: &'static str,
    username: String,
    uid: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    device_id: Option<String>,
}

impl Endpoint {
    fn here() -> Self {
        let (uid, listed_name) = account();
        Self {
            hostname: gethostname::gethostname().to_string_lossy().into_owned(),
            os: go_spelling(env::consts::OS),
            arch: go_spelling(env::consts::ARCH),
            username: listed_name
                .or_else(|| first_set(&["USER", "LOGNAME", "USERNAME"]))
                .unwrap_or_default(),
            uid,
            device_id: first_set(&["PICKET_DEVICE_ID", "NUMBAT_DEVICE_ID"]),
        }
    }
}

/// Records name platforms as Go does, which is what their receivers already expect.
fn go_spelling(name: &'static str) -> &'static str {
    match name {
        "macos" => "darwin",
        "x86" => "386",
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        same => same,
    }
}

fn first_set(variables: &[&str]) -> Option<String> {
    let values = variables.iter().filter_map(|name| env::var(name).ok());
    values.map(|value| value.trim().to_owned()).find(|value| !value.is_empty())
}

/// The user's id and, if `/etc/passwd` lists it, name. `getpwuid` would load name-service
/// libraries, which a static executable cannot do and which may wait for the network.
#[cfg(unix)]
fn account() -> (String, Option<String>) {
    let uid = rustix::process::getuid().as_raw().to_string();
    let accounts = std::fs::read("/etc/passwd").unwrap_or_default();
    let name = String::from_utf8_lossy(&accounts).lines().find_map(|line| {
        let mut fields = line.split(':');
        let name = fields.next()?;
        (fields.nth(1)? == uid).then(|| name.to_owned())
    });
    (uid, name)
}

#[cfg(not(unix))]
fn account() -> (String, Option<String>) {
    (String::new(), None)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_is_the_time_and_a_random_number() {
        let runs = [Run::start(), Run::start()];
        let (time, random) = runs[0].id().rsplit_once('-').unwrap();
        let shape = time.replace(|char: char| char.is_ascii_digit(), "0");
        assert_eq!(shape, "run-00000000T000000.000000000");
        assert_eq!(hex::decode(random).unwrap().len(), 8);
        assert!(!runs[1].id().ends_with(random));
    }
}
