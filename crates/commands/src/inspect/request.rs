//! Has one HTTP request judged, and sends it on; start at [`answer`].

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper::header::{self, HeaderValue};
use hyper::upgrade::{self, OnUpgrade};
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use percent_encoding::percent_decode_str;
use picket_agents::json::Json;
use picket_event::json::repair;
use picket_proxy::http::{self, Fate, READ_BYTES};
use picket_proxy::{Api, Endpoint, Guard, Origin, Passed, provider_at};
use tokio::time::timeout;
use url::Url;

use super::connection::Connection;
use super::headers;
use super::target::Target;
use crate::carrier::body::{self, Body, Held};
use crate::carrier::refusal::Refusal;
use crate::carrier::upstream::{Base, Outbound, drop_hop_headers};
use crate::carrier::{Limits, model};
use crate::resident::server::{self, TIMEOUTS, text};

/// For a request whose body is passed on as it comes, which takes as long as it is large.
const UPLOAD_TIME: Duration = Duration::from_hours(24);

/// A request while it is judged.
struct Call {
    origin: Origin,
    target: Target,
    /// As a server would understand it.
    path: String,
    /// Whose it is, if the host is known to serve models.
    provider: Option<&'static str>,
    /// If the path is one of a model API.
    endpoint: Option<Endpoint>,
    limits: Limits,
    base: Base,
    outbound: Outbound,
    /// The start of the body, and whether that is all of it.
    body: Held,
    is_whole: bool,
}

/// What the rules have made of it.
enum Way {
    Redirect(String, u16),
    Server,
    Model(Endpoint, Passed),
}

pub(super) async fn answer(
    connection: Arc<Connection>,
    target: Target,
    mut request: Request<Incoming>,
) -> Response<Body> {
    let (client, waits) =
        (upgrade::on(&mut request), request.headers().contains_key(header::EXPECT));
    let (head, body) = request.into_parts();
    let (host, mut body, mut api) = (target.host.clone(), Some(body), None);
    let handle = async {
        let call = Call::new(&connection, target, head)?;
        api = call.endpoint.map(|it| it.api);
        call.handle(&connection, client, &mut body).await
    };
    let refusal = match handle.await {
        Ok(response) => return response,
        Err(refusal) => refusal,
    };
    if let Some(body) = body.as_mut().filter(|_| !matches!(refusal, Refusal::TooSlow)) {
        discard(waits, body).await;
    }
    // That a server is down is the agent's business. This it cannot mend, and may well hide.
    if let Refusal::Upstream(cause) = &refusal
        && cause.contains("certificate")
    {
        let message = format!(
            "cannot verify `{host}`: {cause}; `--upstream-ca FILE` adds a private authority"
        );
        connection.proxy.carrier.desk.output.complain("bad_certificate", &message);
    }
    refuse(&refusal, api)
}

/// A client that is cut off while it writes never sees its status. One that `waits` has written nothing.
pub(super) async fn discard(waits: bool, body: &mut Incoming) {
    if !waits {
        _ = timeout(TIMEOUTS.body, server::discard(body)).await;
    }
}

/// The client takes it for the server's answer, so it says who is speaking.
pub(super) fn refuse(refusal: &Refusal, api: Option<Api>) -> Response<Body> {
    let message = match refusal {
        Refusal::Stopped(stop) => stop.message.clone(),
        other => format!("Picket's proxy: {other}"),
    };
    match api.map(|api| api.error(refusal.status(), &message)) {
        Some(error) => refusal.response_with("application/json", error.to_string()),
        None => refusal.response_with("text/plain; charset=utf-8", message + "\n"),
    }
}

impl Call {
    fn new(
        connection: &Connection,
        target: Target,
        head: hyper::http::request::Parts,
    ) -> Result<Self, Refusal> {
        let hosts = head.headers.get_all(header::HOST).iter().map(HeaderValue::as_bytes);
        // A shared server would pass it on to the host that it names, which no rule has seen.
        if !hosts.chain(head.uri.host().map(str::as_bytes)).all(|it| target.is_named_by(it)) {
            return Err(Refusal::Misdirected);
        }
        let invalid = || Refusal::Invalid("the request's address is not valid".into());
        let base = Base::parse(&target.origin()).ok_or_else(invalid)?;
        let url = Url::parse(&base.join(head.uri.path())).ok();
        let url = url.filter(|_| head.uri.path().starts_with('/')).ok_or_else(invalid)?;
        let path = percent_decode_str(url.path()).decode_utf8_lossy().into_owned();

        let (proxy, mut origin) = (&connection.proxy, (connection.caller)());
        origin.agent = origin.agent.or(Origin::client(text(&head.headers, &header::USER_AGENT)));
        let endpoint = Endpoint::of_any_cloud(&path);
        let of_flag = endpoint.filter(|_| target.is_among(&proxy.options.model_hosts));
        let provider = provider_at(&target.host).or(of_flag.map(|it| it.api.provider().as_str()));

        let mut outbound = Outbound::new(head.method, &head.uri, head.headers);
        outbound.is_signed = headers::is_signed(&outbound.headers, &head.uri);
        outbound.extensions = head.extensions;
        outbound.headers.remove(header::PROXY_AUTHORIZATION);
        outbound.headers.remove("proxy-connection");
        let (limits, body) = (proxy.carrier.limits, Held::default());
        Ok(Self {
            origin,
            target,
            path,
            provider,
            endpoint,
            limits,
            base,
            outbound,
            body,
            is_whole: true,
        })
    }

    /// It leaves the `body` there unless it has begun to send it.
    async fn handle(
        mut self,
        connection: &Arc<Connection>,
        client: OnUpgrade,
        body: &mut Option<Incoming>,
    ) -> Result<Response<Body>, Refusal> {
        let (carrier, Limits { body_bytes, silence, .. }) =
            (&connection.proxy.carrier, self.limits);
        // After a change to HTTP/2, requests would pass unread.
        let upgrade = self.outbound.headers.remove(header::UPGRADE);
        let upgrade = upgrade
            .filter(|it| !it.as_bytes().to_ascii_lowercase().windows(2).any(|it| it == b"h2"));
        // So would prompts in a WebSocket. Codex goes on by POST.
        if upgrade.is_some() && (self.is_for_known_model() || self.path.ends_with("/v1/responses"))
        {
            return Err(Refusal::Upgrade);
        }
        self.outbound.headers.extend(upgrade.clone().map(|it| (header::UPGRADE, it)));
        let limit = if self.endpoint.is_some() { body_bytes } else { READ_BYTES };
        if let Some(body) = body {
            (self.body, self.is_whole) = body::read_up_to(carrier, body, limit, silence).await?;
        }
        let judged = carrier.desk.ask(move |guard| self.judge(guard).map(|way| (self, way)));
        let (Self { origin, base, mut outbound, body: start, is_whole, .. }, way) =
            judged.await??;
        let url = outbound.url(&base);
        match way {
            Way::Redirect(location, status) => return redirect(&location, status),
            Way::Model(endpoint, passed) => {
                let wants_events = text(&outbound.headers, &header::ACCEPT) == "text/event-stream";
                let mut response =
                    carrier.client.send(outbound, &url, start.bytes.clone(), silence).await?;
                drop(start);
                // A stream that does not name its type would be held until its end.
                if wants_events {
                    let media_type = response.headers_mut().entry(header::CONTENT_TYPE);
                    media_type.or_insert(HeaderValue::from_static("text/event-stream"));
                }
                return model::answer(
                    Arc::clone(carrier),
                    endpoint,
                    origin,
                    passed,
                    response,
                    None,
                )
                .await;
            }
            Way::Server => {}
        }
        if !outbound.is_signed {
            drop_hop_headers(&mut outbound.headers);
        }
        if let Some(protocol) = &upgrade {
            outbound.headers.insert(header::CONNECTION, HeaderValue::from_static("Upgrade"));
            outbound.headers.insert(header::UPGRADE, protocol.clone());
        }
        let (sent, time) = match body.take_if(|_| !is_whole) {
            Some(rest) => (body::resumed(start, rest), UPLOAD_TIME),
            None => (body::whole(start.bytes.clone()), silence),
        };
        let mut response = carrier.client.forward(outbound, &url, sent, time).await?;
        if response.status() != StatusCode::SWITCHING_PROTOCOLS {
            drop_hop_headers(response.headers_mut());
        } else if upgrade.is_some() {
            let server =
                upgrade::on(&mut response).await.map_err(|it| Refusal::Upstream(it.to_string()))?;
            tokio::spawn(Arc::clone(connection).join(client, TokioIo::new(server)));
        } else {
            return Err(Refusal::Upstream(
                "it changes to a protocol that was not asked for".into(),
            ));
        }
        Ok(response.map(BodyExt::boxed_unsync))
    }

    fn is_for_known_model(&self) -> bool {
        self.provider.is_some() && self.endpoint.is_some()
    }

    fn judge(&mut self, guard: &mut Guard<'_>) -> Result<Way, Refusal> {
        let (sent, bytes) = (self.outbound.headers.clone(), self.body.bytes.clone());
        let server_url = self.base.join(&self.outbound.path);
        let is_post = self.outbound.method == Method::POST && !(self.is_whole && bytes.is_empty());
        // A conversation is sent whole at each turn, and only as a prompt is it judged part by part.
        let is_prompt = is_post && self.is_for_known_model();
        if is_prompt && !self.is_whole {
            return Err(Refusal::TooLarge(self.limits.body_bytes));
        } else if self.provider.is_some() && sent.contains_key(header::UPGRADE) {
            let cause = format!("a WebSocket to `{}` is not read", self.target.host);
            guard.unverified(&self.origin, "unknown_route", &cause, false)?;
        }
        let plain = if is_prompt { None } else { self.plain(guard, &bytes)? };
        let names_model = |body: &[u8]| {
            let text = repair(body);
            Json::parse(&text)
                .is_ok_and(|it| !it.get(&["model", "messages", "contents", "request"]).is_empty())
        };
        let endpoint = self
            .endpoint
            .filter(|_| is_prompt || is_post && plain.as_deref().is_some_and(names_model));

        let (method, url) = (self.outbound.method.clone(), self.outbound.url(&self.base));
        let request = http::Request {
            method: method.as_str(),
            url: &url,
            host: &self.target.host,
            port: self.target.port,
            path: &self.path,
            headers: headers::fields(&sent),
            body: plain.as_deref(),
            is_signed: self.outbound.is_signed,
        };
        let fate = guard.judge_request(&self.origin, &request, |relay| {
            if let Some(other) = self.outbound.relay(&self.base, relay)? {
                self.base = self.outbound.move_below(other);
            }
            Ok(())
        });
        match fate? {
            Fate::Redirect { url, status_code } => return Ok(Way::Redirect(url, status_code)),
            Fate::Onward(changed) => self.change_body(changed),
        }
        let Some(endpoint) = endpoint else { return Ok(Way::Server) };

        let Self { origin, outbound, body, limits, .. } = self;
        origin.provider = self.provider.unwrap_or(endpoint.api.provider().as_str()).into();
        origin.server_url = server_url;
        let mut passed =
            model::judge(guard, *limits, endpoint, origin, outbound, &body.bytes, |_| Ok(()))?;
        if let Some(relay) = &passed.relay
            && let Some(other) = outbound.relay(&self.base, relay)?
        {
            self.base = other;
        }
        self.change_body(passed.body.take().map(Into::into));
        Ok(Way::Model(endpoint, passed))
    }

    /// The body without its encoding, unless it is too large or that cannot be undone.
    fn plain<'b>(
        &self,
        guard: &mut Guard<'_>,
        bytes: &'b [u8],
    ) -> Result<Option<Cow<'b, [u8]>>, Refusal> {
        let encoding = match text(&self.outbound.headers, &header::CONTENT_ENCODING) {
            _ if !self.is_whole => return Ok(None),
            // It only puts lines between the pieces of a signed upload.
            "aws-chunked" => "",
            encoding => {
                if bytes.is_empty() {
                    ""
                } else {
                    encoding
                }
            }
        };
        let cause = match body::decoded(bytes, encoding, self.limits.body_bytes) {
            Ok(Some(plain)) => return Ok(Some(plain)),
            Err(Refusal::TooLarge(_)) => return Ok(None),
            Ok(None) => "the request's encoding is not known".into(),
            Err(refusal) => refusal.to_string(),
        };
        guard.unverified(&self.origin, "unknown_encoding", &cause, false)?;
        Ok(None)
    }

    fn change_body(&mut self, changed: Option<Vec<u8>>) {
        let Some(bytes) = changed else { return };
        self.outbound.headers.remove(header::CONTENT_ENCODING);
        self.outbound.headers.insert(header::CONTENT_LENGTH, bytes.len().into());
        self.body.bytes = bytes.into();
    }
}

fn redirect(location: &str, status: u16) -> Result<Response<Body>, Refusal> {
    let unfit =
        |_| Refusal::Invalid("a rule would redirect it to an address that is not valid".into());
    let mut response = body::response(status, "text/plain", "");
    response.headers_mut().insert(header::LOCATION, location.parse().map_err(unfit)?);
    Ok(response)
}
