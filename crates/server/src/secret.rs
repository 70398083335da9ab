//! Ids, tokens and their digests; start at [`token`].

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use schemars::JsonSchema;
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::time::Time;

pub(crate) fn random<const BYTES: usize>() -> [u8; BYTES] {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).expect("the system gives random bytes");
    bytes
}

/// It is shown once, and only its [`digest`] is kept. Masking knows it by its prefix and its length.
pub(crate) fn token(prefix: &str) -> String {
    format!("{prefix}_{}", BASE64_URL_SAFE_NO_PAD.encode(random::<32>()))
}

/// A token is random enough to need no slow hash.
pub(crate) fn digest(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}

pub(crate) fn id(prefix: &str) -> String {
    format!("{prefix}_{}", hex::encode(random::<8>()))
}

/// An id that sorts by the time.
pub(crate) fn timely_id(time: Time) -> String {
    time.key() + &hex::encode(random::<8>())
}

/// An id that is always the same for the same parts.
pub(crate) fn fingerprint(parts: &[&str]) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hex::encode(&hasher.finalize()[..12])
}

/// Something new, with the secret that goes with it.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "New{T}")]
pub(crate) struct Shown<T> {
    #[serde(flatten)]
    pub(crate) item: T,
    /// It is never shown again.
    pub(crate) secret: String,
}

/// The same as it is stored.
#[derive(Serialize)]
pub(crate) struct Hashed<'a, T> {
    #[serde(flatten)]
    item: &'a T,
    hash: String,
}

impl<T> Shown<T> {
    pub(crate) fn new(prefix: &str, item: T) -> Self {
        Self { item, secret: token(prefix) }
    }
}

impl<'a, T> Hashed<'a, T> {
    pub(crate) fn of(Shown { item, secret }: &'a Shown<T>) -> Self {
        Self { item, hash: digest(secret) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::access::{API_TOKEN, CLIENT_TOKEN};

    #[test]
    fn a_token_that_turns_up_in_a_command_is_masked() {
        for prefix in [API_TOKEN, CLIENT_TOKEN, "pke", "pkl", "pkw"] {
            assert_eq!(picket_records::mask(&format!("echo {}", token(prefix))), "echo [redacted]");
        }
    }
}
