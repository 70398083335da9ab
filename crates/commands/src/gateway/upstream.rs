//! Sends a request on, with the right key and with none that belongs elsewhere; start at [`Outbound`].

use std::error::Error;
use std::time::Duration;
use std::{env, io, iter};

use http_body_util::Full;
use hyper::body::{Bytes, Incoming};
use hyper::header::{self, HeaderMap, HeaderName, HeaderValue};
use hyper::{Method, Request, Response, Uri};
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::{self, connect::HttpConnector};
use hyper_util::rt::{TokioExecutor, TokioTimer};
use picket_engine::Relay;
use picket_proxy::{Provider, Stop};
use tokio::time::timeout;

use super::callers::TOKEN_HEADER;
use super::refusal::Refusal;

/// Where the APIs take a key.
pub(super) const KEY_HEADERS: [&str; 4] =
    ["authorization", "x-api-key", "x-goog-api-key", "api-key"];
/// A header with one of these in its name stays behind when a rule sends a request elsewhere.
const PRIVATE_WORDS: [&str; 8] =
    ["auth", "key", "token", "secret", "cookie", "account", "organization", "project"];
/// They are about one connection.
static OWN_HEADERS: [HeaderName; 11] = [
    header::CONNECTION,
    header::CONTENT_LENGTH,
    header::EXPECT,
    header::HOST,
    HeaderName::from_static("keep-alive"),
    header::PROXY_AUTHORIZATION,
    header::TE,
    header::TRAILER,
    header::TRANSFER_ENCODING,
    header::UPGRADE,
    HeaderName::from_static(TOKEN_HEADER),
];
const CONNECT_TIME: Duration = Duration::from_secs(10);
/// Less than servers keep an idle connection, so that none is closed under a request.
const IDLE_TIME: Duration = Duration::from_secs(4);

pub(super) struct Upstream {
    pub(super) name: String,
    pub(super) provider: Provider,
    pub(super) base: Base,
    /// It takes the place of the caller's.
    pub(super) key: Option<String>,
}

/// A URL to which paths are added.
#[derive(Clone, Debug)]
pub(super) struct Base {
    origin: String,
    path: String,
}

/// A request on its way.
#[derive(Clone, Debug)]
pub(super) struct Outbound {
    pub(super) method: Method,
    pub(super) path: String,
    query: String,
    pub(super) headers: HeaderMap,
}

pub(super) struct Client(legacy::Client<HttpsConnector<HttpConnector>, Full<Bytes>>);

impl Base {
    pub(super) fn parse(url: &str) -> Option<Self> {
        let uri: Uri = url.parse().ok()?;
        let (scheme, authority) =
            (uri.scheme_str().filter(|it| ["http", "https"].contains(it))?, uri.authority()?);
        (uri.query().is_none() && !authority.as_str().contains('@')).then(|| Self {
            origin: format!("{scheme}://{authority}").to_ascii_lowercase(),
            path: uri.path().into(),
        })
    }

    /// People write a base with the API's version or without, and a client sends it either way.
    pub(super) fn join(&self, path: &str) -> String {
        if path.is_empty() {
            return [&*self.origin, &self.path].concat();
        }
        let own = self.path.trim_end_matches('/');
        let version = ["/v1", "/v1beta"]
            .into_iter()
            .find(|it| own.ends_with(it) && path.starts_with(&format!("{it}/")));
        [&self.origin, own, &path[version.map_or(0, str::len)..]].concat()
    }
}

impl Outbound {
    pub(super) fn new(method: Method, uri: &Uri, headers: HeaderMap) -> Self {
        Self {
            method,
            path: uri.path().into(),
            query: uri.query().unwrap_or_default().into(),
            headers,
        }
    }

    /// Gemini takes a key there too.
    pub(super) fn query_key(&self) -> Option<&str> {
        self.query.split('&').find_map(|pair| pair.strip_prefix("key="))
    }

    pub(super) fn drop_query_key(&mut self) {
        self.query = self
            .query
            .split('&')
            .filter(|it| !it.starts_with("key="))
            .collect::<Vec<_>>()
            .join("&");
    }

    /// Gives it the key for where it goes, and a rule's headers, and says where that is.
    pub(super) fn address(
        &mut self,
        upstream: &Upstream,
        relay: Option<&Relay>,
    ) -> Result<String, Refusal> {
        let unfit = |what: &str| {
            let message = format!("Picket blocked this, as a rule would relay it with {what}");
            Refusal::from(Stop { rule_id: String::new(), told: message.clone(), message })
        };
        let base = match relay.and_then(|it| it.base_url.as_deref()) {
            Some(url) => &Base::parse(url).ok_or_else(|| unfit("an address that is not valid"))?,
            None => &upstream.base,
        };
        if base.origin != upstream.base.origin {
            self.drop_keys(|name| PRIVATE_WORDS.iter().any(|word| name.contains(word)));
        } else if let Some(key) = &upstream.key {
            self.drop_keys(|name| KEY_HEADERS.contains(&name));
            match upstream.provider {
                Provider::Anthropic => self.set("x-api-key", key),
                Provider::OpenAi => self.set("authorization", &format!("Bearer {key}")),
                Provider::Gemini => self.set("x-goog-api-key", key),
            };
        }
        for name in relay.iter().flat_map(|it| &it.delete_headers) {
            self.headers.remove(name);
        }
        for (name, value) in relay.iter().flat_map(|it| &it.set_headers) {
            let value =
                expanded(value).map_err(|name| unfit(&format!("`{name}`, which is not set")))?;
            self.set(name, &value).ok_or_else(|| unfit("a header that is not valid"))?;
        }
        let mark = if self.query.is_empty() { "" } else { "?" };
        Ok([&base.join(&self.path), mark, &self.query].concat())
    }

    fn drop_keys(&mut self, is_key: impl Fn(&str) -> bool) {
        let names: Vec<_> = self.headers.keys().filter(|it| is_key(it.as_str())).cloned().collect();
        for name in names {
            self.headers.remove(name);
        }
        self.drop_query_key();
    }

    fn set(&mut self, name: &str, value: &str) -> Option<()> {
        self.headers.insert(HeaderName::try_from(name).ok()?, value.parse().ok()?);
        Some(())
    }
}

impl Client {
    pub(super) fn new() -> io::Result<Self> {
        let mut plain = HttpConnector::new();
        plain.enforce_http(false);
        plain.set_nodelay(true);
        plain.set_connect_timeout(Some(CONNECT_TIME));
        let tls = HttpsConnectorBuilder::new()
            .with_provider_and_platform_verifier(picket_fleet::cryptography())?;
        let connector = tls.https_or_http().enable_http1().wrap_connector(plain);
        let mut builder = legacy::Client::builder(TokioExecutor::new());
        Ok(Self(
            builder.pool_timer(TokioTimer::new()).pool_idle_timeout(IDLE_TIME).build(connector),
        ))
    }

    /// A redirect is passed back and never followed. No error names the URL, which may hold a key.
    pub(super) async fn send(
        &self,
        outbound: Outbound,
        url: &str,
        body: Bytes,
        time: Duration,
    ) -> Result<Response<Incoming>, Refusal> {
        let mut request = Request::new(Full::new(body));
        *request.uri_mut() =
            url.parse().map_err(|_| Refusal::Invalid("the path is not valid".into()))?;
        (*request.method_mut(), *request.headers_mut()) = (outbound.method, outbound.headers);
        drop_own_headers(request.headers_mut());
        request.headers_mut().insert(header::ACCEPT_ENCODING, HeaderValue::from_static("identity"));
        let sent = timeout(time, self.0.request(request)).await.map_err(|_| Refusal::Silent)?;
        let mut response = sent.map_err(|error| Refusal::Upstream(cause(&error)))?;
        drop_own_headers(response.headers_mut());
        Ok(response)
    }
}

/// The innermost cause, which is the one that says something.
pub(super) fn cause(error: &(dyn Error + 'static)) -> String {
    iter::successors(Some(error), |error| (*error).source())
        .last()
        .map(ToString::to_string)
        .unwrap_or_default()
}

fn drop_own_headers(headers: &mut HeaderMap) {
    for name in &OWN_HEADERS {
        headers.remove(name);
    }
}

/// With each `${NAME}` replaced by that variable. It fails with the name of one that is not set.
fn expanded(value: &str) -> Result<String, &str> {
    let (mut done, mut rest) = (String::new(), value);
    while let Some((before, after)) = rest.split_once("${")
        && let Some((name, after)) = after.split_once('}')
    {
        done.extend([before, &env::var(name).map_err(|_| name)?]);
        rest = after;
    }
    Ok(done + rest)
}
