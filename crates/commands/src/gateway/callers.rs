//! Who may call, which models, and how much; start at [`identify`].

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{SystemTime, UNIX_EPOCH};

use hyper::header::HeaderMap;
use picket_fleet::protocol::{Bundle, McpGrant};
use picket_rules::policy::{Person, fits};
use sha2::{Digest, Sha256};

use crate::carrier::refusal::Refusal;
use crate::carrier::upstream::{KEY_HEADERS, Outbound, TOKEN_HEADER};
use crate::resident::locked;

const MINUTE: u64 = 60;
const DAY: u64 = 24 * 60 * MINUTE;

/// A token's SHA-256, so that the time of a look-up says nothing of the token.
pub(super) type Token = [u8; 32];

#[derive(Debug)]
pub(super) struct Caller {
    pub(super) user: Arc<Person>,
    pub(super) grant: Grant,
    pub(super) spent: Arc<Mutex<Spent>>,
    /// The first second since 1970 at which its token is refused.
    pub(super) expires: u64,
}

/// The callers that a fleet's server names. A gateway that has a roster is open to nobody else but
/// those in its own settings.
#[derive(Debug, Default)]
pub(super) struct Roster {
    /// That of the bundle which they are from.
    digest: String,
    callers: HashMap<Token, Arc<Caller>>,
}

/// What is not set has no limit.
#[derive(Clone, Debug, Default)]
pub(super) struct Grant {
    /// Patterns of `UPSTREAM/MODEL`.
    pub(super) models: Option<Vec<String>>,
    pub(super) requests: Option<u64>,
    pub(super) tokens: Option<u64>,
    pub(super) mcp: Option<Vec<McpGrant>>,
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
    roster: Option<&Roster>,
    request: &mut Outbound,
) -> Result<Option<Arc<Caller>>, Refusal> {
    if callers.is_empty() && roster.is_none() {
        return Ok(None);
    }
    let of = |token: &str| {
        let token = digest(token.strip_prefix("Bearer ").unwrap_or(token).trim());
        callers.get(&token).or_else(|| roster?.callers.get(&token)).filter(|it| now() < it.expires)
    };
    let in_header = |headers: &HeaderMap, name: &str| of(headers.get(name)?.to_str().ok()?);
    let mut found = request.query_key().and_then(of).inspect(|_| request.drop_query_key());
    for name in [TOKEN_HEADER].into_iter().chain(KEY_HEADERS) {
        found = in_header(&request.headers, name)
            .inspect(|_| _ = request.headers.remove(name))
            .or(found);
    }
    found.cloned().map(Some).ok_or(Refusal::Token)
}

/// Whether a name can be part of a path.
pub(super) fn is_plain(name: &str) -> bool {
    !name.starts_with('.')
        && name.chars().all(|it| it.is_ascii_alphanumeric() || "-_.@+'".contains(it))
}

impl Roster {
    /// Takes the callers of a bundle. What each has spent stays spent.
    pub(super) fn update(&mut self, bundle: &Bundle) {
        if self.digest == bundle.digest {
            return;
        }
        let spent: HashMap<_, _> =
            self.callers.values().map(|it| (&it.user.name, &it.spent)).collect();
        let mut callers = HashMap::new();
        for caller in bundle.content.callers.iter().filter(|it| is_plain(&it.person.email)) {
            let (email, groups) = (caller.person.email.clone(), caller.person.groups.clone());
            let spent = spent.get(&email).map_or_else(Arc::default, |it| Arc::clone(it));
            let user = Arc::new(Person { name: email.clone(), email, groups });
            let grant = Grant {
                models: Some(caller.models.clone()),
                requests: caller.limits.requests_per_minute.map(Into::into),
                tokens: caller.limits.tokens_per_day.map(Into::into),
                mcp: Some(caller.mcp.clone()),
            };
            for token in &caller.tokens {
                let (user, spent) = (Arc::clone(&user), Arc::clone(&spent));
                let expires = token.expires.try_into().unwrap_or(0);
                let caller = Arc::new(Caller { user, grant: grant.clone(), spent, expires });
                callers.extend(read_token(&token.sha256).map(|token| (token, caller)));
            }
        }
        *self = Self { digest: bundle.digest.clone(), callers };
    }
}

pub(super) fn read_token(digits: &str) -> Option<Token> {
    hex::decode(digits).ok()?.try_into().ok()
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
            mcp: self.mcp,
        }
    }

    /// Whether it covers an MCP server or, if one is named, that tool of it.
    pub(super) fn check_tool(&self, server: &str, tool: Option<&str>) -> Result<(), Refusal> {
        let covers = |it: &McpGrant| {
            it.server_id == server
                && tool.is_none_or(|tool| {
                    it.tools.is_empty() || it.tools.iter().any(|it| fits(it, tool))
                })
        };
        let refusal = || {
            Refusal::Tool(picket_event::text::preview(
                &[server].into_iter().chain(tool).collect::<Vec<_>>().join("/"),
            ))
        };
        self.mcp.as_ref().is_none_or(|all| all.iter().any(covers)).then_some(()).ok_or_else(refusal)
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
