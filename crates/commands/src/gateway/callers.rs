//! Who may call, which models, and how much; start at [`identify`].

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{SystemTime, UNIX_EPOCH};

use hyper::header::HeaderMap;
use picket_proxy::User;
use picket_rules::policy::fits;
use sha2::{Digest, Sha256};

use super::refusal::Refusal;
use super::upstream::{KEY_HEADERS, Outbound};
use crate::resident::locked;

/// With its token here, a caller can send a provider's key of its own in the usual place.
pub(super) const TOKEN_HEADER: &str = "x-picket-token";
const MINUTE: u64 = 60;
const DAY: u64 = 24 * 60 * MINUTE;

/// A token's SHA-256, so that the time of a look-up says nothing of the token.
pub(super) type Token = [u8; 32];

#[derive(Debug)]
pub(super) struct Caller {
    pub(super) user: Arc<User>,
    pub(super) grant: Grant,
    pub(super) spent: Arc<Mutex<Spent>>,
}

/// What is not set has no limit.
#[derive(Clone, Debug, Default)]
pub(super) struct Grant {
    /// Patterns of `UPSTREAM/MODEL`.
    pub(super) models: Option<Vec<String>>,
    pub(super) requests: Option<u64>,
    pub(super) tokens: Option<u64>,
}

/// The requests of this minute and the tokens of this day.
#[derive(Debug, Default)]
pub(super) struct Spent {
    requests: Count,
    tokens: Count,
}

#[derive(Debug, Default)]
struct Count {
    window: u64,
    count: u64,
}

pub(super) fn digest(token: &str) -> Token {
    Sha256::digest(token).into()
}

/// Finds the caller, if there are any, and takes its token out of the request.
pub(super) fn identify(
    callers: &HashMap<Token, Arc<Caller>>,
    request: &mut Outbound,
) -> Result<Option<Arc<Caller>>, Refusal> {
    if callers.is_empty() {
        return Ok(None);
    }
    let of =
        |token: &str| callers.get(&digest(token.strip_prefix("Bearer ").unwrap_or(token).trim()));
    let in_header = |headers: &HeaderMap, name: &str| of(headers.get(name)?.to_str().ok()?);
    let mut found = request.query_key().and_then(of).inspect(|_| request.drop_query_key());
    for name in [TOKEN_HEADER].into_iter().chain(KEY_HEADERS) {
        found = in_header(&request.headers, name)
            .inspect(|_| _ = request.headers.remove(name))
            .or(found);
    }
    found.cloned().map(Some).ok_or(Refusal::Token)
}

impl Grant {
    /// Models add up, and the lowest limit wins.
    pub(super) fn with(self, other: &Self) -> Self {
        let lowest = |limits: [Option<u64>; 2]| limits.into_iter().flatten().min();
        Self {
            models: [self.models, other.models.clone()]
                .into_iter()
                .flatten()
                .reduce(|a, b| [a, b].concat()),
            requests: lowest([self.requests, other.requests]),
            tokens: lowest([self.tokens, other.tokens]),
        }
    }

    pub(super) fn check(&self, upstream: &str, model: &str) -> Result<(), Refusal> {
        let name = format!("{upstream}/{model}");
        let is_granted =
            self.models.as_ref().is_none_or(|all| all.iter().any(|it| fits(it, &name)));
        if is_granted { Ok(()) } else { Err(Refusal::Model(picket_event::text::preview(&name))) }
    }
}

impl Caller {
    /// Counts a request, unless a limit is spent.
    pub(super) fn admit(&self) -> Result<(), Refusal> {
        let (mut spent, now) = (locked(&self.spent), now());
        let Spent { requests, tokens } = &mut *spent;
        if self.grant.tokens.is_some_and(|limit| *tokens.at(now / DAY) >= limit) {
            return Err(Refusal::Limit("tokens for today", DAY - now % DAY));
        } else if self.grant.requests.is_some_and(|limit| *requests.at(now / MINUTE) >= limit) {
            return Err(Refusal::Limit("requests for this minute", MINUTE - now % MINUTE));
        }
        *requests.at(now / MINUTE) += 1;
        Ok(())
    }

    pub(super) fn charge(&self, tokens: u64) {
        let mut spent = locked(&self.spent);
        let count = spent.tokens.at(now() / DAY);
        *count = count.saturating_add(tokens);
    }
}

impl Count {
    fn at(&mut self, window: u64) -> &mut u64 {
        if self.window != window {
            *self = Self { window, count: 0 };
        }
        &mut self.count
    }
}

fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs()
}
