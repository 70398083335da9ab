//! Checks one request and finds where it goes; start at [`handle`].

use std::sync::Arc;
use std::time::Duration;

use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper::header::{self, HeaderMap};
use hyper::{Request, Response};
use percent_encoding::percent_decode_str;
use picket_event::SourceType;
use picket_proxy::{Endpoint, Origin, Provider};
use tokio::time::timeout;
use tokio_rustls::TlsAcceptor;

use super::callers::{self, Caller};
use super::{Gateway, mcp, model};
use crate::carrier::body::{self, Body, Held};
use crate::carrier::refusal::Refusal;
use crate::carrier::upstream::{Outbound, Upstream};
use crate::resident::output::Output;
use crate::resident::server::{Service, TIMEOUTS, discard, text};
use crate::resident::{Resident, locked, sender};

/// Where clients name their sessions.
const SESSION_HEADERS: [&str; 5] =
    ["x-claude-code-session-id", "session-id", "x-session-id", "x-bf-session-id", "mcp-session-id"];

/// A request that has been let in.
pub(super) struct Call {
    pub(super) gateway: Arc<Gateway>,
    pub(super) caller: Option<Arc<Caller>>,
    pub(super) origin: Origin,
    pub(super) outbound: Outbound,
    pub(super) body: Held,
}

impl Resident for Gateway {
    fn output(&self) -> &Output {
        &self.carrier.desk.output
    }
}

impl Service for Gateway {
    type Body = Body;

    const CONNECTIONS: u32 = 4096;
    const DRAIN: Duration = Duration::from_secs(30);
    const CANCELS: bool = true;

    async fn answer(self: Arc<Self>, request: Request<Incoming>) -> Response<Body> {
        let (head, mut body) = request.into_parts();
        match head.uri.path() {
            "/readyz" if !self.carrier.desk.output.is_ready() => {
                return body::response(503, "text/plain", "not ready\n");
            }
            "/healthz" | "/readyz" => return body::response(200, "text/plain", "ok\n"),
            _ => {}
        }
        let path = percent_decode_str(head.uri.path()).decode_utf8_lossy();
        let (endpoint, waits) = (Endpoint::of(&path), head.headers.contains_key(header::EXPECT));
        let provider = endpoint.map_or_else(|| guess(&path, &head.headers), |it| it.api.provider());
        let outbound = Outbound::new(head.method, &head.uri, head.headers);
        let response = match handle(&self, outbound, &path, (provider, endpoint), &mut body).await {
            Ok(response) => response,
            Err(refusal) => {
                if !waits && !matches!(refusal, Refusal::TooSlow) {
                    _ = timeout(TIMEOUTS.body, discard(&mut body)).await;
                }
                if refusal.status() >= 500 {
                    self.carrier.desk.output.complain("request_failed", &refusal.to_string());
                }
                refusal.response(provider)
            }
        };
        let other = if path.starts_with("/mcp/") { "mcp" } else { "other" };
        self.metrics
            .count(endpoint.map_or(other, |it| it.api.as_str()), response.status().as_u16());
        response
    }

    fn tls(&self) -> Option<&TlsAcceptor> {
        self.config.tls.as_ref()
    }
}

/// `path` is decoded, and only says what is asked for. What goes on is the one that was sent.
async fn handle(
    gateway: &Arc<Gateway>,
    mut outbound: Outbound,
    path: &str,
    (provider, endpoint): (Provider, Option<Endpoint>),
    body: &mut Incoming,
) -> Result<Response<Body>, Refusal> {
    let config = &gateway.config;
    let caller =
        callers::identify(&config.callers, locked(&gateway.roster).as_ref(), &mut outbound)?;
    let holds_keys =
        config.upstreams.iter().any(|it| it.key.is_some()) || !config.servers.is_empty();
    if caller.is_none() && holds_keys {
        sender::check(&outbound.headers)?;
    }
    if path == "/metrics" {
        return Ok(body::response(
            200,
            "text/plain; version=0.0.4",
            gateway.metrics.render(&gateway.carrier),
        ));
    } else if text(&outbound.headers, &header::UPGRADE).eq_ignore_ascii_case("websocket") {
        return Err(Refusal::Upgrade);
    } else if path.split(['/', '\\']).any(|part| part == "." || part == "..") {
        return Err(Refusal::Path);
    }
    let server = path
        .strip_prefix("/mcp/")
        .map(|name| config.servers.iter().position(|it| it.name == name.trim_end_matches('/')));
    let place = match server {
        Some(place) => place,
        None => choose(&config.upstreams, provider, &mut outbound.path),
    };
    let place = place.ok_or(Refusal::Path)?;
    caller.as_deref().map_or(Ok(()), Caller::admit)?;
    let session =
        SESSION_HEADERS.iter().find_map(|name| outbound.headers.get(*name)?.to_str().ok());
    let origin = Origin {
        source_type: SourceType::Gateway,
        agent: Origin::client(text(&outbound.headers, &header::USER_AGENT)),
        user: caller.as_ref().map(|it| Arc::clone(&it.user)),
        session_id: session.unwrap_or_default().into(),
        ..Origin::default()
    };
    let body = body::read(&gateway.carrier, body, config.limits.body_time).await?;
    let call = Call { gateway: Arc::clone(gateway), caller, origin, outbound, body };
    match endpoint.filter(|_| !call.body.bytes.is_empty()) {
        _ if server.is_some() => Box::pin(mcp::exchange(call, place)).await,
        Some(endpoint) => model::exchange(call, place, endpoint, path).await,
        None => Box::pin(pass(call, place)).await,
    }
}

/// A path may start with an upstream's name, which is then taken off.
fn choose(upstreams: &[Upstream], provider: Provider, path: &mut String) -> Option<usize> {
    let first = path.split('/').nth(1).unwrap_or_default();
    let named = upstreams.iter().position(|it| it.name == first);
    named
        .inspect(|at| _ = path.drain(..=upstreams[*at].name.len()))
        .or_else(|| upstreams.iter().position(|it| it.provider == provider))
}

/// Whose API a path is of, if it is not one that Picket reads.
fn guess(path: &str, headers: &HeaderMap) -> Provider {
    if headers.contains_key("anthropic-version")
        || headers.contains_key("x-api-key")
        || path.starts_with("/api/")
    {
        Provider::Anthropic
    } else if headers.contains_key("x-goog-api-key") || path.contains("/v1beta/") {
        Provider::Gemini
    } else {
        Provider::OpenAi
    }
}

/// What Picket does not read. With a held key, that could be anybody's files or stored answers.
async fn pass(
    Call { gateway, caller, origin, mut outbound, body }: Call,
    place: usize,
) -> Result<Response<Body>, Refusal> {
    let upstream = &gateway.config.upstreams[place];
    let is_limited = upstream.key.is_some() || caller.is_some_and(|it| it.grant.models.is_some());
    let subject = outbound.path.split('/').find(|it| !["", "v1", "v1beta"].contains(it));
    let lists_models = outbound.method.is_safe() && subject == Some("models");
    if is_limited && !lists_models {
        return Err(Refusal::Unreadable);
    } else if !body.bytes.is_empty() {
        let cause =
            format!("requests to `{}` are not read", picket_event::text::preview(&outbound.path));
        gateway
            .carrier
            .desk
            .ask(move |guard| guard.unverified(&origin, "unknown_route", &cause, false))
            .await??;
    }
    let url = outbound.address(upstream, None)?;
    let response = gateway
        .carrier
        .client
        .send(outbound, &url, body.bytes, gateway.config.limits.silence)
        .await?;
    Ok(response.map(BodyExt::boxed_unsync))
}
