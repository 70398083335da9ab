//! Checks one HTTP request and gives it to its route; start at [`handle`].
//!
//! Routes read files and wait for scripts, so they run on other threads, a few at a time.

use std::collections::BTreeMap;
use std::io;
use std::ops::RangeInclusive;
use std::sync::Arc;

use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::header::{self, HeaderValue};
use hyper::http::request::Parts;
use hyper::{Method, Request, Response, StatusCode};
use picket_event::text::preview;
use picket_history::observation;
use picket_host::scripts;
use picket_script::LIMITS;
use serde::Serialize;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::spawn_blocking;
use tokio::time::timeout;

use super::{Shared, api, console, findings, graph, rules, search, sessions};
use crate::resident::sender::{self, Foreign};
use crate::resident::server::{Service, TIMEOUTS, discard};

/// JSON may spend several bytes on one of a script's.
const BODY_BYTES: usize = 4 * LIMITS.source_bytes;
/// A list ends early once it has so much JSON.
const LIST_BYTES: usize = 8 << 20;
const JSON: &str = "application/json";

/// Of every response. The page runs only its own files, talks only to this server, and has no frame.
/// The browser itself writes `style` attributes when a person types over text in the editor.
const HEADERS: [(&str, &str); 7] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; style-src-attr 'unsafe-inline'; \
         img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    // With `no-referrer` a browser may send the page's own POST with `Origin: null`.
    ("referrer-policy", "same-origin"),
    ("cache-control", "no-store"),
];

type Route = fn(&Shared, &Query) -> Result<Vec<u8>, Refusal>;

/// Those of `GET`, each with its parameters.
const ROUTES: [(&str, &[&str], Route); 7] = [
    ("status", &[], |shared, _| json(&status(shared))),
    ("sessions", &["limit"], |shared, query| json(&sessions::list(shared, query)?)),
    ("timeline", &["session", "limit", "skip"], |shared, it| {
        json(&sessions::timeline(shared, it)?)
    }),
    ("graph", &["session", "limit"], |shared, query| json(&graph::graph(shared, query)?)),
    ("findings", &["session", "rule", "id", "limit"], |shared, it| {
        json(&findings::list(shared, it)?)
    }),
    ("search", &["q", "topk"], |shared, query| json(&search::search(shared, query)?)),
    ("rules", &[], |shared, _| json(&rules::list(shared)?)),
];

/// A permit for each request that may be worked on. Scripts and searches have their own, so a slow one
/// delays no other route.
#[derive(Debug)]
pub(super) struct Room {
    readers: Arc<Semaphore>,
    searches: Arc<Semaphore>,
    scripts: Arc<Semaphore>,
}

impl Default for Room {
    fn default() -> Self {
        let [readers, searches, scripts] = [4, 1, 2].map(|permits| Semaphore::new(permits).into());
        Self { readers, searches, scripts }
    }
}

/// Why a request gets no answer.
#[derive(Debug, thiserror::Error)]
pub(super) enum Refusal {
    #[error(transparent)]
    Foreign(#[from] Foreign),
    #[error(
        "the token is missing or wrong; open the link that `picket watch` printed as it started"
    )]
    Token,
    #[error("nothing is served here; the page is at /debug")]
    Path,
    #[error("only {0} is served here")]
    Method(&'static str),
    #[error("{0}")]
    Invalid(String),
    #[error("no log holds that session")]
    NoSession,
    #[error("the body is larger than {} MiB", BODY_BYTES >> 20)]
    TooLarge,
    #[error("the body did not arrive in time")]
    TooSlow,
    #[error("other scripts are still running; try again")]
    Busy,
    #[error("cannot read the log: {0}")]
    Log(#[from] io::Error),
    #[error("Picket met a fault of its own in this request")]
    Fault,
}

impl Refusal {
    fn status(&self) -> StatusCode {
        match self {
            Self::Invalid(_) => StatusCode::BAD_REQUEST,
            Self::Token => StatusCode::UNAUTHORIZED,
            Self::Foreign(_) => StatusCode::FORBIDDEN,
            Self::Path | Self::NoSession => StatusCode::NOT_FOUND,
            Self::Method(_) => StatusCode::METHOD_NOT_ALLOWED,
            Self::TooSlow => StatusCode::REQUEST_TIMEOUT,
            Self::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Self::Busy => StatusCode::TOO_MANY_REQUESTS,
            Self::Log(_) | Self::Fault => StatusCode::INTERNAL_SERVER_ERROR,
        }
    }
}

impl Service for Shared {
    type Body = Full<Bytes>;

    async fn answer(self: Arc<Self>, request: Request<Incoming>) -> Response<Full<Bytes>> {
        let (head, mut body) = request.into_parts();
        let outcome = handle(self, &head, &mut body).await;
        // A client that asks before it sends is still listening.
        if !matches!(outcome, Err(Refusal::TooSlow)) && !head.headers.contains_key(header::EXPECT) {
            _ = timeout(TIMEOUTS.body, discard(&mut body)).await;
        }
        let (status, media_type, content) = match &outcome {
            Ok((media_type, content)) => (StatusCode::OK, *media_type, content.clone()),
            Err(refusal) => {
                let problem = json(&api::Problem { error: refusal.to_string() });
                (refusal.status(), JSON, problem.unwrap_or_default().into())
            }
        };
        let own = match outcome {
            Err(Refusal::Token) => Some(("www-authenticate", "Bearer")),
            Err(Refusal::Method(method)) => Some(("allow", method)),
            _ => None,
        };
        let mut response = Response::new(Full::new(content));
        *response.status_mut() = status;
        for (name, value) in HEADERS.into_iter().chain([("content-type", media_type)]).chain(own) {
            response.headers_mut().insert(name, HeaderValue::from_static(value));
        }
        response
    }

    fn stop(&self) {
        self.schedule.stop();
    }
}

/// Gives the media type and the content. The page's files hold nothing of the user's, and need no token.
async fn handle(
    shared: Arc<Shared>,
    Parts { method, uri, headers, .. }: &Parts,
    body: &mut Incoming,
) -> Result<(&'static str, Bytes), Refusal> {
    sender::check(headers)?;
    let only = |name| match method.as_str() {
        given if given == name || name == "GET" && method == Method::HEAD => Ok(()),
        _ => Err(Refusal::Method(name)),
    };
    let path = uri.path().trim_end_matches('/');
    let Some(name) = path.strip_prefix("/debug/api/") else {
        let file = picket_web::DEBUG_PAGE.iter().find(|(its, ..)| *its == path);
        let &(_, media_type, content) = file.ok_or(Refusal::Path)?;
        return only("GET").map(|()| (media_type, content.into()));
    };
    shared.token.check(headers)?;
    let content = if name == "script" {
        only("POST")?;
        let script = read(body).await?;
        let room =
            Arc::clone(&shared.room.scripts).try_acquire_owned().map_err(|_| Refusal::Busy)?;
        aside(room, move || json(&console::run(&shared, script))).await?
    } else {
        let (_, parameters, route) =
            ROUTES.into_iter().find(|it| it.0 == name).ok_or(Refusal::Path)?;
        only("GET")?;
        let query = Query::parse(uri.query().unwrap_or_default(), parameters)?;
        let room = if name == "search" { &shared.room.searches } else { &shared.room.readers };
        let room = Arc::clone(room).acquire_owned().await;
        aside(room.map_err(|_| Refusal::Fault)?, move || route(&shared, &query)).await?
    };
    Ok((JSON, content.into()))
}

/// The room is held until the work ends, even if its client has left.
async fn aside(
    room: OwnedSemaphorePermit,
    work: impl FnOnce() -> Result<Vec<u8>, Refusal> + Send + 'static,
) -> Result<Vec<u8>, Refusal> {
    let done = spawn_blocking(move || {
        let _room = room;
        work()
    });
    done.await.unwrap_or(Err(Refusal::Fault))
}

async fn read(body: &mut Incoming) -> Result<api::Script, Refusal> {
    let read = timeout(TIMEOUTS.body, Limited::new(body, BODY_BYTES).collect()).await;
    let bytes = match read.map_err(|_| Refusal::TooSlow)? {
        Ok(body) => body.to_bytes(),
        Err(error) if error.is::<LengthLimitError>() => return Err(Refusal::TooLarge),
        Err(_) => return Err(Refusal::Invalid("the body is cut short".into())),
    };
    serde_json::from_slice(&bytes).map_err(|error| {
        let cause = preview(&error.to_string());
        Refusal::Invalid(format!("the body must be JSON with the text `script`: {cause}"))
    })
}

fn status(shared: &Shared) -> api::Status {
    let identity = scripts::identity(&shared.encoder.run);
    api::Status {
        api_version: api::VERSION,
        version: env!("CARGO_PKG_VERSION").into(),
        user: identity.user,
        device: identity.device,
        started: shared.started.to_string(),
        now: observation::now().to_string(),
        runs_periodic_rules: shared.schedule.progress().values().all(|it| !it.is_elsewhere),
    }
}

fn json(value: &impl Serialize) -> Result<Vec<u8>, Refusal> {
    serde_json::to_vec(value).map_err(|_| Refusal::Fault)
}

/// The first items, at most `limit` and no more than an answer has room for, and whether any is left.
pub(super) fn bounded<T: Serialize>(
    items: impl IntoIterator<Item = T>,
    limit: usize,
) -> (Vec<T>, bool) {
    let (mut items, mut kept, mut bytes) = (items.into_iter(), Vec::new(), 0);
    while kept.len() < limit
        && bytes < LIST_BYTES
        && let Some(item) = items.next()
    {
        bytes += json(&item).map_or(0, |it| it.len());
        kept.push(item);
    }
    (kept, items.next().is_some())
}

/// A request's parameters. One that is empty counts as absent.
#[derive(Debug)]
pub(super) struct Query(BTreeMap<String, String>);

impl Query {
    /// A misspelt filter is refused, since its answer would look right.
    fn parse(text: &str, known: &[&str]) -> Result<Self, Refusal> {
        let pairs: BTreeMap<_, _> = form_urlencoded::parse(text.as_bytes()).into_owned().collect();
        match pairs.keys().find(|name| !known.contains(&name.as_str())) {
            Some(name) => {
                Err(Refusal::Invalid(format!("there is no parameter `{}`", preview(name))))
            }
            None => Ok(Self(pairs)),
        }
    }

    pub(super) fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str).filter(|text| !text.is_empty())
    }

    pub(super) fn number(
        &self,
        name: &str,
        usual: usize,
        range: RangeInclusive<usize>,
    ) -> Result<usize, Refusal> {
        let Some(text) = self.text(name) else { return Ok(usual) };
        text.parse().ok().filter(|number| range.contains(number)).ok_or_else(|| {
            Refusal::Invalid(format!(
                "`{name}` is a number from {} to {}",
                range.start(),
                range.end()
            ))
        })
    }
}
