//! The secret that opens the debug API, since the guarded agent can reach loopback too; see [`Token`].

use hyper::header::{self, HeaderMap};
use subtle::ConstantTimeEq;

use super::request::Refusal;
use crate::resident::server::text;

/// It lasts as long as the process, and is only in its memory.
pub(super) struct Token(String);

impl Token {
    pub(super) fn new() -> Result<Self, getrandom::Error> {
        let mut bytes = [0; 32];
        getrandom::fill(&mut bytes).map(|()| Self(hex::encode(bytes)))
    }

    pub(super) fn as_str(&self) -> &str {
        &self.0
    }

    pub(super) fn check(&self, headers: &HeaderMap) -> Result<(), Refusal> {
        let (scheme, given) =
            text(headers, &header::AUTHORIZATION).split_once(' ').unwrap_or_default();
        let is_same = bool::from(given.trim().as_bytes().ct_eq(self.0.as_bytes()));
        if is_same && scheme.eq_ignore_ascii_case("bearer") { Ok(()) } else { Err(Refusal::Token) }
    }
}
